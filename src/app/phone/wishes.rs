//! What this machine would have the server hold, and how much of the day's quota each thing may take.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use chrono::{NaiveTime, TimeDelta};

use super::compose::{Composer, Part};
use super::names;
use crate::channel::WordedNotice;
use crate::channel::ntfy::{Address, Message};
use crate::reminder::{Call, Notice, NoticeKind, Reminder, Via};
use crate::store::{Published, Store, Which};
use crate::system::context::Context;
use crate::zone::{DAY, Instant, Viewpoint};

/// How long after its time a copy is scheduled for, so that a machine which is on can replace it.
pub const LAG: TimeDelta = TimeDelta::minutes(1);

/// More reminders than this at one time are one digest, as on the other channels.
const MOST_SINGLY: usize = 5;

/// ntfy.sh takes 250 messages a day. The rest are left for presses and for what has to be called off.
const QUOTA: usize = 230;

/// What a notification that is scheduled may yet cost: its publication on time, an answer, and its successor's copy.
const RESERVED: usize = 3;

/// Nothing is scheduled for after the first day once so many are spent, so that the day's own can still be sent.
const QUOTA_FOR_LATER: usize = 150;

/// The first of these is served first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Real,
    /// A nag, or an occurrence of a repeat of an hour or less.
    Spare,
}

pub struct Wish {
    pub message: Message,
    pub covers: Vec<String>,
    /// The time of the notification itself.
    pub at: Instant,
    pub rank: Rank,
    /// When one of its reminders was last edited or answered.
    pub edited_at: Instant,
}

pub struct Wishes {
    /// In the order in which they are served.
    pub coming: Vec<Wish>,
    /// The ids of the notifications whose time has come, and that are still the news.
    pub standing: HashSet<String>,
    pub horizon: Instant,
}

/// How many messages the server has had today, as far as this machine knows.
pub struct Quota {
    pub spent: usize,
    /// For the real notifications of the next day.
    reserved: usize,
    now: Instant,
}

impl Rank {
    pub fn of(reminder: &Reminder, kind: NoticeKind) -> Self {
        let is_frequent = reminder.schedule().repeats_within_the_hour() && !reminder.details.urgent;
        if kind == NoticeKind::Nag || is_frequent { Self::Spare } else { Self::Real }
    }
}

impl Quota {
    /// `now` is by the server's clock, whose day begins at midnight UTC.
    pub fn of(store: &Store, published: &BTreeMap<String, Published>, now: Instant) -> Result<Self> {
        let is_near = |record: &&Published| now < record.rings_at && record.rings_at < now + DAY;
        let real = published.values().filter(is_near).filter(|record| !record.content.starts_with(SPARE)).count();
        let spent = store.count_phone_events(now.date_naive().and_time(NaiveTime::MIN).and_utc())?;
        Ok(Self { spent, reserved: real * RESERVED, now })
    }

    pub fn allows(&self, rank: Rank, at: Instant) -> bool {
        match rank {
            Rank::Real if at < self.now + DAY => self.spent < QUOTA,
            Rank::Real => self.spent < QUOTA_FOR_LATER,
            // A spare one that is scheduled costs as much again later.
            Rank::Spare if at > self.now + LAG => self.spent + self.reserved < QUOTA / 3,
            Rank::Spare => self.spent + self.reserved < QUOTA,
        }
    }
}

/// Marks the content of a message that is of that rank.
const SPARE: &str = "spare-";

impl Wish {
    pub fn rings_at(&self) -> Instant {
        self.at + LAG
    }

    pub fn record(&self, expires_at: Option<Instant>) -> Published {
        let mark = if self.rank == Rank::Spare { SPARE } else { "" };
        let content = format!("{mark}{}", names::digest(&[&self.message.json()]));
        Published { content, covers: self.covers.clone(), rings_at: self.rings_at(), expires_at }
    }
}

pub fn is_for_the_phone(reminder: &Reminder, context: &Context) -> bool {
    let own = &reminder.details.via;
    if own.is_empty() { context.config().via() } else { own }.contains(&Via::Ntfy)
}

/// When quiet hours let a notification through.
fn released_at(reminder: &Reminder, call: &Call, context: &Context) -> Instant {
    let zone = context.zones.machine().unwrap_or_default();
    let wall = zone.wall(call.at);
    match context.config().quiet {
        Some(quiet) if quiet.contains(wall.time()) && reminder.waits_out_quiet_hours(call.kind) => {
            let day = if quiet.to > wall.time() { wall.date() } else { wall.date() + DAY };
            zone.instant(day.and_time(quiet.to))
        }
        _ => call.at,
    }
}

pub fn wishes(store: &Store, address: &Address, context: &Context) -> Result<Wishes> {
    let (now, view) = (context.now(), context.view()?);
    let horizon = now + super::config(context)?.ahead;
    let mut reminders = BTreeMap::new();
    store.read(|| {
        store.in_order_of_waking(now, |wake, reminder| {
            reminders.insert(reminder.id, reminder);
            wake <= horizon
        })?;
        // One that has had its warning, or is waiting, may have nothing more to do for long.
        for which in [Which::Waiting, Which::Warned] {
            store.each_readable(which, now, |reminder| drop(reminders.insert(reminder.id, reminder)))?;
        }
        Ok(())
    })?;
    let mut standing = HashSet::new();
    let mut by_time: BTreeMap<(Instant, bool), Vec<Part>> = BTreeMap::new();
    for reminder in reminders.values().filter(|reminder| is_for_the_phone(reminder, context)) {
        for call in reminder.calls_through(horizon, now) {
            if call.at <= now {
                standing.insert(names::of_call(reminder, &call, address));
            }
            let at = released_at(reminder, &call, context);
            if at <= now || at > horizon || call.kind == NoticeKind::Warning && at >= call.due {
                continue;
            }
            let notice = Notice::new(call.kind, call.due);
            let status = WordedNotice::new(reminder, &notice, &Viewpoint { now: at, ..view.clone() }).status;
            let parts = by_time.entry((at, reminder.details.urgent)).or_default();
            // Of all that quiet hours have held, only the latest comes.
            parts.pop_if(|last| {
                last.reminder.id == reminder.id && last.call.kind == call.kind && last.call.at < call.at
            });
            parts.push(Part { reminder, call, status });
        }
    }
    let composer = Composer::new(address, context.config());
    let mut coming = Vec::new();
    for ((at, _), parts) in by_time {
        for parts in parts.chunks(if parts.len() > MOST_SINGLY { parts.len() } else { 1 }) {
            let message = Message { delay: Some((at + LAG).timestamp().to_string()), ..composer.of_reminders(parts) };
            let rank = parts.iter().map(|part| Rank::of(part.reminder, part.call.kind)).min().unwrap_or(Rank::Real);
            // A ledger's counter keeps up with the clock.
            let counter = parts.iter().map(|part| part.reminder.ledger().counter).max();
            let edited_at = counter.and_then(Instant::from_timestamp_secs).unwrap_or_default();
            coming.push(Wish { message, covers: composer.ids(parts), at, rank, edited_at });
        }
    }
    coming.sort_by_key(|wish| (wish.rank, wish.at));
    Ok(Wishes { coming, standing, horizon })
}
