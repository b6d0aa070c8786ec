//! The copies that this machine wants to have scheduled on the server.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use chrono::TimeDelta;

use super::compose::{Composer, MessagePart};
use super::ids;
use crate::channel::ntfy::{Address, Message};
use crate::channel::{MOST_SINGLY, WordedNotice};
use crate::reminder::{Notice, NoticeKind, Reminder, ReminderId, TimedNotice, Via};
use crate::store::{Published, Selection, Store};
use crate::system::context::Context;
use crate::zone::{DAY, Instant, Viewpoint};

/// A copy is scheduled for this long after its notification is due, so that a machine which is on can replace it first.
pub(super) const COPY_DELAY: TimeDelta = TimeDelta::minutes(1);

/// The stored content of an optional copy starts with this.
pub(super) const OPTIONAL_PREFIX: &str = "spare-";

/// How strong a message's claim on the day's quota is. The essential ones sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Importance {
    Essential,
    /// A nag, or an occurrence of a series that is not urgent and repeats within the hour.
    Optional,
}

impl Importance {
    pub(super) fn of(reminder: &Reminder, kind: NoticeKind) -> Self {
        let is_frequent = reminder.schedule().repeats_within_the_hour() && !reminder.details.urgent;
        if kind == NoticeKind::Nag || is_frequent { Self::Optional } else { Self::Essential }
    }

    /// A message is essential if any of its parts is.
    pub(super) fn of_parts(parts: &[MessagePart]) -> Self {
        parts.iter().map(|part| Self::of(part.reminder, part.timed.kind)).min().unwrap_or(Self::Essential)
    }
}

/// The copy of one coming notification.
pub(super) struct WantedCopy {
    pub message: Message,
    /// The id of each notice in it, which for a digest differs from the id of the message.
    pub covers: Vec<String>,
    /// When the notification itself is due.
    pub at: Instant,
    pub importance: Importance,
    /// When one of its reminders was last edited or answered.
    pub edited_at: Instant,
}

impl WantedCopy {
    fn new(parts: &[MessagePart], at: Instant, composer: &Composer) -> Self {
        // The counter of a ledger keeps up with the clock's seconds, so it serves as the time of the last change.
        let counter = parts.iter().map(|part| part.reminder.ledger().counter).max();
        Self {
            message: Message { delay: Some((at + COPY_DELAY).timestamp().to_string()), ..composer.of_reminders(parts) },
            covers: composer.ids(parts),
            at,
            importance: Importance::of_parts(parts),
            edited_at: counter.and_then(Instant::from_timestamp_secs).unwrap_or_default(),
        }
    }

    pub(super) fn id(&self) -> &str {
        &self.message.sequence_id
    }

    pub(super) fn rings_at(&self) -> Instant {
        self.at + COPY_DELAY
    }

    /// A hash of the message, by which a later sync can tell whether the copy has changed.
    pub(super) fn content(&self) -> String {
        let prefix = if self.importance == Importance::Optional { OPTIONAL_PREFIX } else { "" };
        format!("{prefix}{}", ids::hash(&[&self.message.json()]))
    }

    /// What the store keeps of the copy. `expires_at` is `None` until the server has confirmed it.
    pub(super) fn record(&self, expires_at: Option<Instant>) -> Published {
        Published { content: self.content(), covers: self.covers.clone(), rings_at: self.rings_at(), expires_at }
    }
}

/// What the server and the phone should have, going by this machine's reminders.
pub(super) struct Wanted {
    /// The essential copies come first, and within each importance the soonest.
    pub copies: Vec<WantedCopy>,
    /// The ids of the notices whose time has come and that are neither answered nor replaced. They stay on the phone.
    pub current: HashSet<String>,
    /// No copy is wanted for a time after this.
    pub horizon: Instant,
}

impl Wanted {
    pub(super) fn read(store: &Store, address: &Address, context: &Context) -> Result<Self> {
        let now = context.now();
        let view = context.view()?;
        let horizon = now + super::config(context)?.ahead;
        let reminders = candidates(store, now, horizon)?;

        let mut current = HashSet::new();
        // The key is a time and whether the reminders are urgent, because urgent ones never share a digest with the
        // rest.
        let mut groups: BTreeMap<(Instant, bool), Vec<MessagePart>> = BTreeMap::new();
        for reminder in reminders.values() {
            if !is_for_the_phone(reminder, context) {
                continue;
            }
            for timed in reminder.timed_notices_through(horizon, now) {
                if timed.at <= now {
                    current.insert(ids::of_notice(reminder, &timed, address));
                }
                let at = after_quiet_hours(reminder, &timed, context);
                let is_too_late_to_warn = timed.kind == NoticeKind::Warning && at >= timed.due;
                if at <= now || at > horizon || is_too_late_to_warn {
                    continue;
                }
                let notice = Notice::new(timed.kind, timed.due);
                let status = WordedNotice::new(reminder, &notice, &Viewpoint { now: at, ..view.clone() }).status;
                let group = groups.entry((at, reminder.details.urgent)).or_default();
                // If quiet hours hold back several notices of one reminder and kind, only the latest is sent.
                group.pop_if(|last| {
                    last.reminder.id == reminder.id && last.timed.kind == timed.kind && last.timed.at < timed.at
                });
                group.push(MessagePart { reminder, timed, status });
            }
        }

        let composer = Composer::new(address, context.config());
        let mut copies = Vec::new();
        for ((at, _), group) in groups {
            let parts_per_message = if group.len() > MOST_SINGLY { group.len() } else { 1 };
            for parts in group.chunks(parts_per_message) {
                copies.push(WantedCopy::new(parts, at, &composer));
            }
        }
        copies.sort_by_key(|copy| (copy.importance, copy.at));
        Ok(Self { copies, current, horizon })
    }
}

/// The reminders that may have a notice on the phone now, or before the horizon.
fn candidates(store: &Store, now: Instant, horizon: Instant) -> Result<BTreeMap<ReminderId, Reminder>> {
    let mut reminders = BTreeMap::new();
    store.read(|| {
        store.in_order_of_waking(now, |wake, reminder| {
            reminders.insert(reminder.id, reminder);
            wake <= horizon
        })?;
        // One that is waiting, or has had its warning, is on the phone even if it does not wake again for long.
        for which in [Selection::Waiting, Selection::Warned] {
            store.each_readable(which, now, |reminder| {
                reminders.insert(reminder.id, reminder);
            })?;
        }
        Ok(())
    })?;
    Ok(reminders)
}

pub(super) fn is_for_the_phone(reminder: &Reminder, context: &Context) -> bool {
    let own = &reminder.details.via;
    let channels = if own.is_empty() { context.config().via() } else { own };
    channels.contains(&Via::Ntfy)
}

/// When a notice is shown: at its own time, or at the end of the quiet hours that it has to wait out.
fn after_quiet_hours(reminder: &Reminder, timed: &TimedNotice, context: &Context) -> Instant {
    let zone = context.zones.machine().unwrap_or_default();
    let wall = zone.wall(timed.at);
    match context.config().quiet {
        Some(quiet) if quiet.contains(wall.time()) && reminder.waits_out_quiet_hours(timed.kind) => {
            let day = if quiet.to > wall.time() { wall.date() } else { wall.date() + DAY };
            zone.instant(day.and_time(quiet.to))
        }
        _ => timed.at,
    }
}
