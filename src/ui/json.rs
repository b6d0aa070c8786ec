//! The shapes of `--json`. Every field is always present, and fields are only ever added.

use chrono::{DateTime, FixedOffset};
use serde::Serialize;

use crate::app::undo;
use crate::phrase::describe;
use crate::reminder::{Entry, Outcome, Reminder, ReminderId, State, Via};
use crate::schedule::{DstGap, Rule, ShortMonth, Span};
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
    paused_from: Option<Time>,
    last_done: Option<Time>,
    nag_limit: Option<u32>,
    via: &'a [Via],
    holidays: Option<&'a str>,
    since: Option<i32>,
    years: Option<i32>,
}

pub fn reminder<'a>(reminder: &'a Reminder, view: &Viewpoint) -> ReminderJson<'a> {
    let (Reminder { details, origin, .. }, schedule) = (reminder, reminder.schedule());
    let local = |at| view.zone.local(at);
    let (paused_from, paused_until) = reminder.pause_ahead(view.now).unwrap_or_default();
    ReminderJson {
        id: reminder.id,
        message: &details.message,
        state: reminder.state(view.now),
        schedule: describe(schedule, reminder.zone(), view.now, view.dial),
        zone: schedule.zone.as_deref().map(zone::label),
        next: reminder.next().map(local),
        note: details.note.as_deref(),
        tags: &details.tags,
        urgent: details.urgent,
        warn: &details.warn,
        nag: details.nag,
        waiting: reminder.waiting().map(|waiting| local(waiting.due)),
        snoozed_until: reminder.snoozed_until().map(local),
        paused_until: paused_until.map(local),
        rrule: schedule.only_rule().and_then(Rule::as_standard).map(|rule| rule.to_string()),
        dst_gap: schedule.dst_gap,
        short_month: schedule.short_month(),
        uid: &origin.uid,
        created: local(origin.created_at),
        paused_from: paused_from.map(local),
        last_done: reminder.progress().last_done.map(local),
        nag_limit: details.nag_limit,
        via: &details.via,
        holidays: schedule.region(),
        since: schedule.since,
        years: reminder.anniversary(),
    }
}

pub fn reminders<'a>(all: impl IntoIterator<Item = &'a Reminder>, view: &Viewpoint) -> Vec<ReminderJson<'a>> {
    all.into_iter().map(|each| reminder(each, view)).collect()
}

#[derive(Default, Serialize)]
pub struct UndoneJson<'a> {
    command: Option<&'a str>,
    at: Option<Time>,
    restored: Vec<ReminderJson<'a>>,
    removed: Vec<ReminderJson<'a>>,
}

pub fn undone<'a>(report: Option<&'a undo::Report>, view: &Viewpoint) -> UndoneJson<'a> {
    report.map_or_else(UndoneJson::default, |report| UndoneJson {
        command: Some(&report.change.command),
        at: Some(view.zone.local(report.change.at)),
        restored: reminders(report.restored.iter().flatten(), view),
        removed: reminders(report.removed.iter().flatten(), view),
    })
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
