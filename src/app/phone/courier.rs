//! A tick's work with the ntfy server: it publishes what the phone has not had.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;

use super::board::{Board, IMMINENT, snooze_in};
use super::compose::{Composer, Part};
use super::names;
use super::wishes::{LAG, Quota, Rank};
use crate::base::problem::Problem;
use crate::channel::ntfy::Topic;
use crate::channel::{Notification, Rejection, RejectionKind};
use crate::reminder::{CLOCK_TOLERANCE, Call, NoticeKind, Reminder};
use crate::store::{Published, Store};
use crate::system::context::Context;
use crate::zone::Instant;

/// For all that one pass of a tick has to send.
pub const TIME_ALLOWED: Duration = Duration::from_secs(8);

/// Machines that sync publish with this delay, the least that there is. Two that tick at once then replace each other's.
const DELAY_AMONG_MACHINES: &str = "10s";

/// How far two clocks may be apart when they time one event.
const SLACK: TimeDelta = TimeDelta::seconds(5);

pub struct Courier<'a> {
    context: &'a Context,
    /// An alarm may be about the loss of it.
    store: Option<&'a Store>,
    topic: Topic,
    board: Board,
    published: BTreeMap<String, Published>,
    /// How far the server's clock is ahead.
    skew: TimeDelta,
}

/// Whatever fails once would fail, or hang, for every reminder. The next try looks first, so it doubles nothing.
fn rejection(problem: impl Into<Problem>) -> Rejection {
    RejectionKind::Frozen.because(problem.into().cause)
}

impl<'a> Courier<'a> {
    /// Looks at what the server holds.
    pub fn call(context: &'a Context, store: Option<&'a Store>) -> Result<Self, Rejection> {
        let topic = super::connect(context, Some(TIME_ALLOWED)).map_err(rejection)?;
        let poll = topic.poll().map_err(|outage| rejection(outage.problem))?;
        let published = store.map(Store::published).transpose().map_err(|error| rejection(&error))?.unwrap_or_default();
        let (board, skew) = (Board::of(&poll, &topic.address), poll.at - context.now());
        Ok(Self { context, store, topic, board, published, skew })
    }

    /// Whether the phone has had a notification, from the server or from another machine, or is about to. A pending copy
    /// counts too, unless a message of the notification's own is going to replace it.
    pub fn has(&self, reminder: &Reminder, kind: NoticeKind, due: Instant, goes_singly: bool) -> bool {
        let call = reminder.latest_call(kind, due, self.context.now());
        let id = names::of_call(reminder, &call, &self.topic.address);
        let since = self.since(reminder, &call);
        // This machine's clock is fast, and the copy will ring at the right time.
        if call.at > self.board.now + CLOCK_TOLERANCE && self.board.pending(&id).is_some() {
            return true;
        }
        let replaces_its_copy = goes_singly && Rank::of(reminder, kind) == Rank::Real;
        let mut digests = self.published.iter().filter(|(own, record)| **own != id && record.covers.contains(&id));
        self.has_rung(&id, since, replaces_its_copy) || digests.any(|(digest, _)| self.has_rung(digest, since, false))
    }

    /// By the server's clock, the time from which a message with a call's id stands for that call.
    fn since(&self, reminder: &Reminder, call: &Call) -> Instant {
        match reminder.details.nag.filter(|_| call.kind == NoticeKind::Nag) {
            // Machines do not nag in step, so one is enough in each interval. The first message may have come a little late.
            Some(nag) => {
                let interval = TimeDelta::seconds(nag.rough_seconds());
                self.board.now - interval + (LAG * 2).min(interval / 2)
            }
            None => call.at + self.skew.min(TimeDelta::zero()) - SLACK,
        }
    }

    fn has_rung(&self, id: &str, since: Instant, replaces_its_copy: bool) -> bool {
        let now = self.board.now;
        let is_forgotten =
            |record: &Published| record.rings_at >= since && record.expires_at.is_some_and(|at| at <= now);
        if self.published.get(id).is_some_and(is_forgotten) {
            return true;
        }
        let Some(slot) = self.board.slots.get(id) else { return false };
        let is_coming = slot.pending.as_ref().is_some_and(|pending| {
            let reach = if replaces_its_copy { IMMINENT } else { LAG + IMMINENT };
            // To publish would call off a snooze that no sync has read yet.
            snooze_in(pending).is_some() || pending.time <= now + reach
        });
        is_coming || slot.rang_at.max(slot.left_at.filter(|_| !slot.was_deleted)) >= Some(since)
    }

    pub fn send(&self, notification: &Notification) -> Result<(), Rejection> {
        let (context, now) = (self.context, self.board.now);
        let composer = Composer::new(&self.topic.address, context.config());
        let parts: Vec<Part> =
            notification.reminders.iter().map(|(reminder, items)| Part::told(reminder, items, notification)).collect();
        let is_a_bulletin = notification.is_bulletin || parts.is_empty();
        let mut message = if is_a_bulletin {
            let today = context.zones.machine().unwrap_or_default().wall(context.now()).date();
            composer.of_a_bulletin(notification, &parts, &today.to_string())
        } else {
            composer.of_reminders(&parts)
        };
        // Another machine may have sent the same digest or bulletin. An alarm and a test are each machine's own.
        let is_sent = match parts.iter().map(|part| self.since(part.reminder, &part.call)).max() {
            Some(_) if is_a_bulletin => self.has_rung(&message.sequence_id, Instant::MIN_UTC, false),
            Some(since) if parts.len() > 1 => self.has_rung(&message.sequence_id, since, false),
            _ => false,
        };
        if is_sent {
            return Ok(());
        }
        let is_spare = |part: &Part| Rank::of(part.reminder, part.call.kind) == Rank::Spare;
        if let Some(store) = self.store.filter(|_| !is_a_bulletin && parts.iter().all(is_spare)) {
            let quota = Quota::of(store, &self.published, now).map_err(|error| rejection(&error))?;
            if !quota.allows(Rank::Spare, now) {
                return Err(RejectionKind::NotNow.because("the day's quota is kept for other reminders"));
            }
        }
        message.delay =
            context.config().sync.as_ref().filter(|_| !parts.is_empty()).map(|_| DELAY_AMONG_MACHINES.into());
        let event = self.topic.publish(&message).map_err(|outage| rejection(outage.problem))?;
        let Some(store) = self.store else { return Ok(()) };
        let record = Published {
            content: String::new(),
            covers: composer.ids(&parts),
            rings_at: event.time,
            expires_at: Some(event.expires),
        };
        // The phone has it whether or not this can be noted, and the next poll shows it.
        let _ = store.write(|| {
            store.note_phone_event(&event.id, false, now)?;
            if message.sequence_id.starts_with(names::NOTE) {
                Ok(())
            } else {
                store.note_published(&message.sequence_id, &record)
            }
        });
        Ok(())
    }
}
