//! What a tick has to tell the user about a reminder, and what changes once it has.

use chrono::TimeDelta;
use serde::Serialize;

use super::{Entry, Outcome, Reminder, Retry, State, Waiting};
use crate::schedule::Moment;
use crate::zone::{Instant, SECOND};

pub const MAX_MISSED: u32 = 999;
const MAX_RETRY_MINUTES: i64 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Due,
    Warning,
    Nag,
    Snoozed,
}

serde_plain::derive_display_from_serialize!(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notice {
    pub kind: Kind,
    pub due: Instant,
    pub missed: u32,
    /// The latest occurrence that this one notice stands for.
    covers: Option<Moment>,
    snoozed_until: Option<Instant>,
}

impl Reminder {
    fn warnings(&self, due: Instant) -> impl Iterator<Item = Instant> {
        let times = self.details.warn.iter().filter_map(move |lead| lead.before(due, &self.zone));
        times.filter(|at| *at > self.progress.warned_at)
    }

    fn nag_at(&self) -> Option<Instant> {
        self.instant(self.details.nag?.after(self.progress.waiting?.told_at, &self.zone))
    }

    /// The first time at which a tick has something to do. The store indexes it.
    pub fn wake_at(&self) -> Option<Instant> {
        if self.progress.state != State::Active {
            return self.paused_until();
        }
        let wake = self.snoozed_until().or_else(|| {
            let due = self.pending().map(|pending| pending.at);
            due.into_iter().flat_map(|due| self.warnings(due)).chain(due).chain(self.nag_at()).min()
        })?;
        Some(self.progress.retry.map_or(wake, |retry| retry.at.max(wake)))
    }

    /// The one thing to tell the user now, however much has piled up.
    pub fn notice(&self, now: Instant) -> Option<Notice> {
        self.wake_at().filter(|wake| *wake <= now && self.progress.state == State::Active)?;
        let pending = self.pending();
        let passed = pending.filter(|pending| pending.at <= now);
        let waiting = self.progress.waiting.map(|waiting| waiting.due);
        let snoozed_until = self.snoozed_until();
        let (kind, due) = match (snoozed_until, passed, pending) {
            (Some(until), ..) => (Kind::Snoozed, waiting.or(pending.map(|pending| pending.at)).unwrap_or(until)),
            (_, Some(passed), _) => (Kind::Due, passed.at),
            (.., Some(coming)) if self.warnings(coming.at).any(|at| at <= now) => (Kind::Warning, coming.at),
            _ => (Kind::Nag, waiting?),
        };
        let mut notice = Notice { kind, due, missed: 0, covers: passed.map(|passed| passed.moment), snoozed_until };
        if let Some(passed) = passed {
            // What a snooze passed over was not missed.
            let after = snoozed_until.map_or(passed.at, |until| until.max(passed.at - SECOND));
            for later in self.calendar(after).take_while(|later| later.at <= now).take(MAX_MISSED as usize) {
                notice.missed += 1;
                notice.covers = Some(later.moment);
            }
        }
        Some(notice)
    }

    /// The history row for a notice that was accepted.
    pub fn record_of(&self, notice: Notice, now: Instant) -> Entry {
        let outcome = match notice.kind {
            Kind::Due | Kind::Snoozed => Outcome::Fired,
            Kind::Warning => Outcome::Warned,
            Kind::Nag => Outcome::Nagged,
        };
        Entry { missed: notice.missed, until: notice.snoozed_until, ..self.entry(outcome, Some(notice.due), now) }
    }

    /// Moves on from a notice that a channel accepted.
    pub fn delivered(&mut self, notice: Notice, now: Instant) {
        if matches!(notice.kind, Kind::Due | Kind::Snoozed) {
            self.progress.waiting = Some(Waiting { due: notice.due, told_at: now });
            self.progress.snoozed_until = None;
        }
        if notice.covers.is_some() {
            self.progress.last = notice.covers;
            self.progress.next = self.first_after(now);
        }
        // A warning also stands for a nag that is due with it.
        if self.nag_at().is_some_and(|at| at <= now)
            && let Some(waiting) = &mut self.progress.waiting
        {
            waiting.told_at = now;
        }
        self.progress.warned_at = now;
        self.settle(now);
    }

    /// Waits 1, 2, 4, 8 and then 15 minutes before sending again what may have arrived.
    pub fn timed_out(&mut self, now: Instant) {
        let attempts = self.progress.retry.map_or(0, |retry| retry.attempts);
        let delay = TimeDelta::minutes((1 << attempts.min(4)).min(MAX_RETRY_MINUTES));
        self.settle(now);
        self.progress.retry = Some(Retry { at: now + delay, attempts: attempts.saturating_add(1) });
    }

    /// Undoes what was done under a clock that ran ahead (delivery step 8). `future` is that history, oldest first.
    pub fn take_back(&mut self, future: &[Entry], now: Instant) {
        let was_spent = |entry: &&Entry| match entry.outcome {
            Outcome::Fired => true,
            Outcome::Done | Outcome::Skipped => entry.due.is_some_and(|due| due > now),
            _ => false,
        };
        let spent = future.iter().find(was_spent);
        let progress = &mut self.progress;
        (progress.warned_at, progress.changed_at) = (progress.warned_at.min(now), now);
        progress.last.take_if(|last| last.instant(&self.zone) > now);
        if let Some(waiting) = &mut progress.waiting {
            waiting.told_at = waiting.told_at.min(now);
        }
        if spent.is_some() || future.iter().any(|entry| entry.outcome == Outcome::Snoozed) {
            progress.snoozed_until = None;
        }
        if progress.state != State::Stopped {
            match spent.and_then(|entry| Some((entry.due?, entry.until))) {
                Some((due, snoozed_until)) => self.restore(due, snoozed_until, now),
                None if self.schedule.is_series() && self.pending().is_none_or(|pending| pending.at > now) => {
                    self.progress.next = self.first_after(now);
                }
                None => {}
            }
        }
        self.settle(now);
    }

    fn restore(&mut self, due: Instant, snoozed_until: Option<Instant>, now: Instant) {
        if self.repeats_after_done() {
            self.schedule.anchor = Moment::Wall(self.zone.wall(due));
        }
        let had_fired = snoozed_until.is_some() && due <= now;
        self.progress.snoozed_until = snoozed_until.map(Moment::Instant);
        self.progress.waiting = had_fired.then_some(Waiting { due, told_at: now });
        self.progress.last = None;
        self.progress.next = self.first_after(if had_fired { now } else { now.min(due - SECOND) });
    }
}
