//! The shapes of `--json`. Every field is always present, and fields are only ever added.

use chrono::{DateTime, FixedOffset};
use serde::Serialize;

use crate::phrase::describe;
use crate::reminder::{Entry, Outcome, Reminder, ReminderId, State};
use crate::schedule::{DstGap, ShortMonth, Skip, Span};
use crate::zone::{self, Viewpoint};

pub type Time = DateTime<FixedOffset>;

#[derive(Serialize)]
pub struct ReminderJson<'a> {
    id: ReminderId,
    message: &'a str,
    state: State,
    schedule: String,
    zone: Option<String>,
    next: Option<Time>,
    note: Option<&'a str>,
    tags: &'a [String],
    urgent: bool,
    warn: &'a [Span],
    nag: Option<Span>,
    waiting: Option<Time>,
    snoozed_until: Option<Time>,
    paused_until: Option<Time>,
    rrule: Option<String>,
    dst_gap: DstGap,
    short_month: ShortMonth,
    uid: &'a str,
    created: Time,
}

pub fn reminder<'a>(reminder: &'a Reminder, view: &Viewpoint) -> ReminderJson<'a> {
    let Reminder { details, schedule, progress, .. } = reminder;
    let local = |at| view.zone.local(at);
    let clamps = schedule.rule().is_some_and(|rule| rule.skip == Skip::Backward);
    ReminderJson {
        id: reminder.id,
        message: &details.message,
        state: progress.state,
        schedule: describe(schedule, &reminder.zone, view.now, view.dial),
        zone: schedule.zone.as_deref().map(zone::label),
        next: reminder.next(view.now).map(local),
        note: details.note.as_deref(),
        tags: &details.tags,
        urgent: details.urgent,
        warn: &details.warn,
        nag: details.nag,
        waiting: progress.waiting.map(|waiting| local(waiting.due)),
        snoozed_until: reminder.snoozed_until().map(local),
        paused_until: reminder.paused_until().map(local),
        rrule: schedule.rule().map(ToString::to_string),
        dst_gap: schedule.dst_gap,
        short_month: if clamps { ShortMonth::LastDay } else { ShortMonth::Skip },
        uid: &reminder.uid,
        created: local(reminder.created_at),
    }
}

pub fn reminders<'a>(all: impl IntoIterator<Item = &'a Reminder>, view: &Viewpoint) -> Vec<ReminderJson<'a>> {
    all.into_iter().map(|each| reminder(each, view)).collect()
}

#[derive(Serialize)]
pub struct EntryJson<'a> {
    id: ReminderId,
    message: &'a str,
    due: Option<Time>,
    at: Time,
    outcome: Outcome,
    missed: u32,
    until: Option<Time>,
}

pub fn history<'a>(rows: &'a [(Entry, String)], view: &Viewpoint) -> Vec<EntryJson<'a>> {
    let local = |at| view.zone.local(at);
    let json = |(entry, message): &'a (Entry, String)| EntryJson {
        id: entry.id,
        message,
        due: entry.due.map(local),
        at: local(entry.at),
        outcome: entry.outcome,
        missed: entry.missed,
        until: entry.until.map(local),
    };
    rows.iter().map(json).collect()
}
