//! A tick's work with the ntfy server: it publishes what the phone has not had.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;

use super::compose::{Composer, MessagePart, parts_of};
use super::copies::{COPY_DELAY, Importance};
use super::ids;
use super::plan::rang_before_expiry;
use super::quota::Quota;
use super::reply::is_a_snooze;
use super::server_state::{IMMINENT, ServerState};
use crate::base::problem::Problem;
use crate::channel::ntfy::{Event, Topic};
use crate::channel::{Notification, Rejection, RejectionKind};
use crate::reminder::{CLOCK_TOLERANCE, Notice, NoticeKind, Reminder, TimedNotice};
use crate::store::{PhoneEvent, Published, Store};
use crate::system::context::Context;
use crate::zone::Instant;

/// The time limit on all that one pass of a tick has to send.
pub(crate) const TIME_ALLOWED: Duration = Duration::from_secs(8);

/// Machines that sync publish with this delay, the least that the server takes. If two tick at once, the second's
/// message then replaces the first's, and the phone rings once.
const DELAY_AMONG_MACHINES: &str = "10s";

/// How far two clocks may be apart when they time one event.
const SLACK: TimeDelta = TimeDelta::seconds(5);

/// Whether a notice is going to be sent as a message of its own, or in a digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    Single,
    Digest,
}

/// What a tick does about a copy that is due to ring within the next minute.
#[derive(Clone, Copy)]
enum PendingCopy {
    /// It publishes now, and so replaces the copy.
    Replace,
    /// It publishes nothing, and lets the copy ring.
    LetRing,
}

pub(crate) struct Publisher<'a> {
    context: &'a Context,
    /// `None` for an alarm, which may be about the loss of the database, and for a test.
    store: Option<&'a Store>,
    topic: Topic,
    server: ServerState,
    published: BTreeMap<String, Published>,
    /// How far the server's clock is ahead of this machine's.
    skew: TimeDelta,
}

/// Every failure counts as a frozen channel, since what fails once would fail or hang for each reminder. Even after a
/// time-out a retry cannot ring twice, because it polls first.
fn rejection(problem: impl Into<Problem>) -> Rejection {
    RejectionKind::Frozen.because(problem.into().cause)
}

impl<'a> Publisher<'a> {
    /// Connects to the server, and polls it.
    pub(crate) fn connect(context: &'a Context, store: Option<&'a Store>) -> Result<Self, Rejection> {
        let topic = super::connect(context, Some(TIME_ALLOWED)).map_err(rejection)?;
        let poll = topic.poll().map_err(|outage| rejection(outage.problem))?;
        let published = match store {
            Some(store) => store.published().map_err(|error| rejection(&error))?,
            None => BTreeMap::new(),
        };
        let server = ServerState::of(&poll, &topic.address);
        Ok(Self { context, store, topic, server, published, skew: poll.at - context.now() })
    }

    /// Whether the phone has had a notice, from a copy or from another machine, or is about to have it. A pending copy
    /// counts too, unless the notice is going to replace it with a message of its own.
    pub(crate) fn has_delivered(&self, reminder: &Reminder, notice: &Notice, packing: Packing) -> bool {
        let timed = reminder.timed_notice(notice.kind, notice.due, self.context.now());
        let id = ids::of_notice(reminder, &timed, &self.topic.address);
        // If this machine's clock is fast, the copy will ring at the right time.
        if timed.at > self.server.now + CLOCK_TOLERANCE && self.server.pending(&id).is_some() {
            return true;
        }
        let since = self.counts_from(reminder, &timed);
        // A digest has another id, so it would not replace the copy. An optional notice is not worth a second message.
        let is_essential = Importance::of(reminder, notice.kind) == Importance::Essential;
        let copy = if packing == Packing::Single && is_essential { PendingCopy::Replace } else { PendingCopy::LetRing };
        if self.has_rung(&id, since, copy) {
            return true;
        }
        for (digest_id, record) in &self.published {
            if *digest_id != id && record.covers.contains(&id) && self.has_rung(digest_id, since, PendingCopy::LetRing)
            {
                return true;
            }
        }
        false
    }

    /// The time, by the server's clock, from which a message counts as the delivery of a notice. The id alone does not
    /// say, because an occurrence keeps it through its nags and snoozes.
    fn counts_from(&self, reminder: &Reminder, timed: &TimedNotice) -> Instant {
        if timed.kind == NoticeKind::Nag
            && let Some(nag) = reminder.details.nag
        {
            // Machines do not nag in step, so any message within the last interval will do. The interval is shortened a
            // little, or a first message that came late would be taken for the first nag.
            let interval = TimeDelta::seconds(nag.rough_seconds());
            return self.server.now - interval + (COPY_DELAY * 2).min(interval / 2);
        }
        timed.at + self.skew.min(TimeDelta::zero()) - SLACK
    }

    /// Whether a message with this id has reached the phone since a time, or is about to.
    fn has_rung(&self, id: &str, since: Instant, copy: PendingCopy) -> bool {
        let now = self.server.now;
        if let Some(record) = self.published.get(id)
            && rang_before_expiry(record, now) >= Some(since)
        {
            return true;
        }
        let Some(state) = self.server.by_id.get(id) else { return false };
        if let Some(pending) = &state.pending {
            let longest_wait = match copy {
                PendingCopy::Replace => IMMINENT,
                PendingCopy::LetRing => COPY_DELAY + IMMINENT,
            };
            // To publish over a snooze would call it off before any sync has read it.
            if is_a_snooze(pending) || pending.time <= now + longest_wait {
                return true;
            }
        }
        // A message that was cleared or answered has been on the phone. One that was deleted may never have got there.
        state.rang_at >= Some(since) || (!state.was_deleted && state.dismissed_at >= Some(since))
    }

    pub(crate) fn send(&self, notification: &Notification) -> Result<(), Rejection> {
        let context = self.context;
        let composer = Composer::new(&self.topic.address, context.config());
        let parts = parts_of(notification);
        let mut message;
        if notification.is_bulletin || parts.is_empty() {
            let today = context.machine_today();
            message = composer.of_a_bulletin(notification, &parts, &today.to_string());
            // Another machine may have sent the same bulletin. An alarm or a test has no parts, and is each machine's
            // own.
            if !parts.is_empty() && self.has_rung(&message.sequence_id, Instant::MIN_UTC, PendingCopy::LetRing) {
                return Ok(());
            }
        } else {
            message = composer.of_reminders(&parts);
            if parts.len() > 1 && self.has_digest_rung(&message.sequence_id, &parts) {
                return Ok(());
            }
            self.check_quota(&parts)?;
        }
        if context.config().sync.is_some() && !parts.is_empty() {
            message.delay = Some(DELAY_AMONG_MACHINES.into());
        }
        let event = self.topic.publish(&message).map_err(|outage| rejection(outage.problem))?;
        // The phone has the message whether or not this can be recorded, and the next poll shows that.
        let _ = self.record(&message.sequence_id, &event, composer.ids(&parts));
        Ok(())
    }

    /// Whether another machine has sent the same digest.
    fn has_digest_rung(&self, id: &str, parts: &[MessagePart]) -> bool {
        let since = parts.iter().map(|part| self.counts_from(part.reminder, &part.timed)).max();
        since.is_some_and(|since| self.has_rung(id, since, PendingCopy::LetRing))
    }

    /// Rejects an optional message if the day's quota is short. An essential one is always tried.
    fn check_quota(&self, parts: &[MessagePart]) -> Result<(), Rejection> {
        let Some(store) = self.store else { return Ok(()) };
        if Importance::of_parts(parts) == Importance::Essential {
            return Ok(());
        }
        let quota = Quota::of(store, &self.published, self.server.now).map_err(|error| rejection(&error))?;
        if !quota.allows(Importance::Optional, self.server.now) {
            return Err(RejectionKind::NotNow.because("the day's quota is kept for other reminders"));
        }
        Ok(())
    }

    /// Counts a published message against the quota. If it can be answered, it gets a record, so that a sync clears it
    /// later.
    fn record(&self, id: &str, event: &Event, covers: Vec<String>) -> Result<()> {
        let Some(store) = self.store else { return Ok(()) };
        let record =
            Published { content: String::new(), covers, rings_at: event.time, expires_at: Some(event.expires) };
        store.write(|| {
            store.note_phone_event(&event.id, PhoneEvent::Seen, self.server.now)?;
            if !id.starts_with(ids::NOTE_PREFIX) {
                store.note_published(id, &record)?;
            }
            Ok(())
        })
    }
}
