//! The shapes of `--json`. Every field is always present, and fields are only ever added.

use std::io;

use chrono::{DateTime, FixedOffset};
use serde::Serialize;
use serde_json::ser::Formatter;

use crate::app::undo;
use crate::base::text::is_active;
use crate::phrase::describe;
use crate::reminder::{Entry, Outcome, Reminder, ReminderId, State, Via};
use crate::schedule::{DstGap, Rule, ShortMonth, Span};
use crate::store::HistoryRow;
use crate::zone::{self, Viewpoint};

pub(crate) type JsonTime = DateTime<FixedOffset>;

#[derive(Serialize)]
pub(crate) struct ReminderJson<'a> {
    id: ReminderId,
    message: &'a str,
    state: State,
    schedule: String,
    zone: Option<String>,
    next: Option<JsonTime>,
    note: Option<&'a str>,
    tags: &'a [String],
    urgent: bool,
    warn: &'a [Span],
    nag: Option<Span>,
    waiting: Option<JsonTime>,
    snoozed_until: Option<JsonTime>,
    paused_until: Option<JsonTime>,
    rrule: Option<String>,
    dst_gap: DstGap,
    short_month: ShortMonth,
    uid: &'a str,
    created: JsonTime,
    paused_from: Option<JsonTime>,
    last_done: Option<JsonTime>,
    nag_limit: Option<u32>,
    expire: Option<Span>,
    unanswered: Option<JsonTime>,
    via: &'a [Via],
    holidays: Option<&'a str>,
    since: Option<i32>,
    years: Option<i32>,
    key: Option<&'a str>,
    url: Option<&'a str>,
    location: Option<&'a str>,
    follows: Option<&'a str>,
}

pub(crate) fn reminder<'a>(reminder: &'a Reminder, view: &Viewpoint) -> ReminderJson<'a> {
    let Reminder { details, origin, .. } = reminder;
    let schedule = reminder.schedule();
    let local = |at| view.zone.local(at);
    let (paused_from, paused_until) = reminder.pause_ahead(view.now).unwrap_or_default();
    ReminderJson {
        id: reminder.id,
        message: &details.message,
        state: reminder.state(view.now),
        schedule: describe(schedule, reminder.zone(), view.now, view.clock_format),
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
        last_done: reminder.last_done().map(local),
        nag_limit: details.nag_limit,
        expire: details.expire,
        unanswered: reminder.earlier_unanswered().map(local),
        via: &details.via,
        holidays: schedule.region(),
        since: schedule.since,
        years: reminder.anniversary(),
        key: origin.key(),
        url: details.link(),
        location: details.location.as_deref(),
        follows: origin.followed_source(),
    }
}

pub(crate) fn reminders<'a>(all: impl IntoIterator<Item = &'a Reminder>, view: &Viewpoint) -> Vec<ReminderJson<'a>> {
    all.into_iter().map(|each| reminder(each, view)).collect()
}

#[derive(Default, Serialize)]
pub(crate) struct UndoneJson<'a> {
    command: Option<&'a str>,
    at: Option<JsonTime>,
    restored: Vec<ReminderJson<'a>>,
    removed: Vec<ReminderJson<'a>>,
}

pub(crate) fn undone<'a>(report: Option<&'a undo::UndoReport>, view: &Viewpoint) -> UndoneJson<'a> {
    let Some(report) = report else { return UndoneJson::default() };
    UndoneJson {
        command: Some(&report.change.command),
        at: Some(view.zone.local(report.change.at)),
        restored: reminders(report.restored.iter().flatten(), view),
        removed: reminders(report.removed.iter().flatten(), view),
    }
}

#[derive(Serialize)]
pub(crate) struct EntryJson<'a> {
    id: ReminderId,
    message: &'a str,
    due: Option<JsonTime>,
    at: JsonTime,
    outcome: Outcome,
    missed: u32,
    until: Option<JsonTime>,
    remark: Option<&'a str>,
}

pub(crate) fn entry<'a>(
    HistoryRow { id, at, entry, message, remark, .. }: &'a HistoryRow,
    view: &Viewpoint,
) -> EntryJson<'a> {
    let local = |at| view.zone.local(at);
    let Entry { outcome, due, missed, until } = *entry;
    EntryJson {
        id: *id,
        message,
        due: due.map(local),
        at: local(*at),
        outcome,
        missed,
        until: until.map(local),
        remark: remark.as_deref(),
    }
}

/// One value as text, for an array that is sorted after its values are made.
pub(crate) fn text(value: &ReminderJson) -> String {
    let mut bytes = Vec::with_capacity(768);
    write(&mut bytes, value).expect("a reminder can be written to memory");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

pub(super) fn write(out: impl io::Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, TerminalSafe))?)
}

/// Escapes every character that a terminal would act on. serde_json by itself escapes only the first 32.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(fragment.as_bytes());
        }
        for piece in fragment.split_inclusive(is_active) {
            let text = piece.strip_suffix(is_active).unwrap_or(piece);
            out.write_all(text.as_bytes())?;
            if let Some(active) = piece[text.len()..].chars().next() {
                write!(out, "\\u{:04x}", u32::from(active))?;
            }
        }
        Ok(())
    }
}
