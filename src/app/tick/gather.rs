//! Reads what is due or owed, and decides what waits and which channels the rest is for.

use std::collections::HashMap;

use anyhow::Result;
use chrono::TimeDelta;

use super::Tick;
use super::outgoing::{Outgoing, Stop};
use crate::app::change::take_back;
use crate::reminder::{Notice, Reminder, ReminderId, Via};
use crate::schedule::Span;
use crate::store::{Owed, Which};
use crate::zone::Instant;

/// Nags share one notification in this time, unless a reminder asks for a shorter nag.
const NAG_SPACING: TimeDelta = TimeDelta::minutes(5);

/// The channels of a tick.
#[derive(Clone, Debug)]
pub struct Routes {
    /// For a reminder that names none. Each gets every notification, however often it has to be tried.
    pub configured: Vec<Via>,
    /// Named on the command line, in place of all others. Each is tried once.
    pub named: Vec<Via>,
    pub stdout: Stdout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdout {
    /// It is then a channel too.
    Terminal,
    Other,
    /// Nobody reads it, so what it is owed waits for another tick.
    Unread,
}

impl Routes {
    fn channels_of<'a>(&'a self, own: &'a [Via]) -> &'a [Via] {
        if own.is_empty() { &self.configured } else { own }
    }

    fn stops(&self, own: &[Via]) -> Vec<Stop> {
        let lasting = if self.named.is_empty() { self.channels_of(own) } else { &[] };
        let stop = |via: Via| {
            let is_lasting = lasting.contains(&via);
            let is_tried = self.named.contains(&via) || via == Via::Stdout && self.stdout == Stdout::Terminal;
            (is_lasting || is_tried).then_some(Stop {
                via,
                is_lasting,
                is_backlog: false,
                is_resting: self.is_shut(via),
            })
        };
        Via::ALL.into_iter().filter_map(stop).collect()
    }

    /// Whether a channel gets the notifications of a reminder with these channels of its own.
    pub(super) fn leads_to(&self, via: Via, own: &[Via]) -> bool {
        if self.named.is_empty() { self.channels_of(own) } else { &self.named }.contains(&via)
    }

    pub(super) fn uses(&self, via: Via) -> bool {
        self.named.is_empty() || self.named.contains(&via)
    }

    pub(super) fn is_shut(&self, via: Via) -> bool {
        via == Via::Stdout && self.stdout == Stdout::Unread
    }
}

impl Tick<'_> {
    /// The letters to send, soonest first. It also mends the effects of a wrong clock.
    pub(super) fn gather(&mut self) -> Result<Vec<Outgoing>> {
        let (store, now) = (self.store, self.view.now);
        for id in take_back(store, now)? {
            self.console.trace(format_args!("#{id}: took back what was done under a clock that ran ahead"));
        }
        let (mut queue, mut idle) = (Vec::new(), Vec::new());
        store.each(Which::Awake(now), now, |loaded| {
            match loaded.map(|reminder| Outgoing::fresh(reminder, self.view)) {
                Ok(Ok(outgoing)) => queue.push(outgoing),
                Ok(Err(reminder)) => idle.push(reminder),
                Err(bad) => self.report.add_bad_row(bad),
            }
        })?;
        for mut reminder in idle {
            reminder.settle(now);
            store.advance(&reminder)?;
            self.console.trace(format_args!("#{}: is {} with nothing due yet", reminder.id, reminder.state(now)));
        }
        self.hold_back(&mut queue)?;
        queue.iter_mut().for_each(|outgoing| outgoing.stops = self.routes.stops(&outgoing.reminder.details.via));
        self.add_the_outbox(&mut queue)?;
        for outgoing in &queue {
            for Stop { via, .. } in outgoing.stops.iter().filter(|stop| stop.is_resting) {
                self.console.trace(format_args!("#{}: waits for the next try of {via}", outgoing.reminder.id));
                self.report.has_rested = true;
            }
        }
        queue.retain(|outgoing| outgoing.stops.iter().any(|stop| !stop.is_resting));
        queue.sort_by_cached_key(|outgoing| (outgoing.head().due, outgoing.reminder.id));
        Ok(queue)
    }

    /// Takes out what has to wait for the end of quiet hours, or for the next shared nag. It stays due.
    pub(super) fn hold_back(&self, queue: &mut Vec<Outgoing>) -> Result<()> {
        let now = self.view.now;
        let hold = |outgoing: &Outgoing, why: &str| {
            self.console.trace(format_args!("#{}: waits for {why}", outgoing.reminder.id))
        };
        queue
            .extract_if(.., |outgoing| self.is_hushed(outgoing))
            .for_each(|outgoing| hold(&outgoing, "the end of quiet hours"));
        let is_short = |nag: Span| nag.rough_seconds() < NAG_SPACING.num_seconds();
        let has_short_nag = queue.iter().any(|each| each.is_nag() && each.reminder.details.nag.is_some_and(is_short));
        let has_just_nagged = self.store.last_nag()?.is_some_and(|last| last <= now && now - last < NAG_SPACING);
        if has_just_nagged && !has_short_nag {
            queue
                .extract_if(.., |outgoing| outgoing.is_nag())
                .for_each(|outgoing| hold(&outgoing, "the next shared nag"));
        }
        Ok(())
    }

    fn is_hushed(&self, outgoing: &Outgoing) -> bool {
        self.is_quiet && outgoing.reminder.waits_out_quiet_hours(outgoing.head().kind)
    }

    /// Marks the fresh letters that a channel has failed before, adds those that one is still owed, and drops the rows
    /// whose occurrences were answered or replaced.
    fn add_the_outbox(&self, queue: &mut Vec<Outgoing>) -> Result<()> {
        let (store, now) = (self.store, self.view.now);
        let outbox = store.outbox()?;
        if outbox.is_empty() {
            return Ok(());
        }
        let fresh: HashMap<ReminderId, usize> = (0..).zip(&*queue).map(|(at, each)| (each.reminder.id, at)).collect();
        let mut ripe = Vec::new();
        for owed in outbox {
            match fresh.get(&owed.id).map(|index| &mut queue[*index]) {
                Some(outgoing) if outgoing.head().due == owed.notice.due => self.mark(outgoing, &owed),
                fresh => match self.still_owed(&owed, fresh.map(|outgoing| &outgoing.reminder)) {
                    Some(outgoing) if self.routes.uses(owed.via) && !self.is_hushed(&outgoing) => queue.push(outgoing),
                    Some(_) => continue,
                    None => {
                        store.take_out_of_outbox(owed.id, owed.via, owed.notice.due)?;
                        continue;
                    }
                },
            }
            if owed.is_due_for_a_retry(now) && !self.routes.is_shut(owed.via) && !ripe.contains(&owed.via) {
                ripe.push(owed.via);
            }
        }
        // When a channel is tried again, its whole backlog goes in that one try.
        let stops = queue.iter_mut().flat_map(|outgoing| &mut outgoing.stops);
        stops.filter(|stop| stop.is_backlog && ripe.contains(&stop.via)).for_each(|stop| stop.is_resting = false);
        Ok(())
    }

    /// The letter of an outbox row, unless its occurrence is answered or replaced, or its channel is no longer wanted.
    /// `about_to_be` is its reminder as a fresh letter will leave it.
    fn still_owed(&self, owed: &Owed, about_to_be: Option<&Reminder>) -> Option<Outgoing> {
        let (Notice { kind, due, .. }, now) = (&owed.notice, self.view.now);
        let reminder = about_to_be.cloned().or_else(|| self.store.find(owed.id, now).ok()?)?;
        let is_wanted = self.routes.channels_of(&reminder.details.via).contains(&owed.via);
        if !owed.has_fired || !is_wanted || !reminder.still_stands(*kind, *due, Instant::MAX_UTC, now) {
            return None;
        }
        let is_resting = self.routes.named.is_empty() || owed.may_have_arrived;
        let stop = Stop { via: owed.via, is_lasting: true, is_backlog: true, is_resting };
        Some(Outgoing { stops: vec![stop], ..Outgoing::again(reminder, vec![owed.notice.clone()], self.view) })
    }

    fn mark(&self, outgoing: &mut Outgoing, owed: &Owed) {
        if let Some(stop) = outgoing.stops.iter_mut().find(|stop| stop.via == owed.via) {
            stop.is_backlog = true;
            // A channel that the user names is tried at once, unless that could show the same thing each minute.
            stop.is_resting |= !owed.is_due_for_a_retry(self.view.now) && (stop.is_lasting || owed.may_have_arrived);
        }
    }
}
