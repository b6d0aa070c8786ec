//! Writes a reminder as one VTODO.

use calcard::icalendar::{ICalendarEntry, ICalendarParameter, ICalendarProperty as Property, ICalendarRelated};

use super::{PAYLOAD, SNOOZE, TaskStatus};
use crate::base::text::one_line;
use crate::ical::lines::{Lines, UTC_TIME, duration, trigger};
use crate::ical::parts::{EventTimes, parts};
use crate::ical::write_zone::{write_zone, zone_id};
use crate::reminder::{ListedOccurrence, Reminder, State};
use crate::schedule::{Frequency, Moment, Rule, Span};
use crate::zone::Instant;

/// Servers refuse a rule that ends after very many times, so one with more than this is left to the payload.
const MOST_COUNTED: usize = 1000;

/// How often a phone nags if the reminder sets no limit. An alarm's REPEAT has to be a number.
const MOST_NAGS: u32 = 20;

impl TaskStatus {
    pub fn of(reminder: &Reminder, now: Instant) -> Self {
        match reminder.state(now) {
            State::Active | State::Paused => Self::Open,
            State::Finished => Self::Completed,
            State::Stopped => Self::Cancelled,
        }
    }
}

/// The RRULE that gives exactly its times from the one shown, if there is one that phones can follow.
fn rule(reminder: &Reminder, listed_occurrence: ListedOccurrence, now: Instant) -> Option<Rule> {
    let schedule = reminder.schedule();
    let zone = reminder.zone();
    if !listed_occurrence.is_on_calendar || schedule.series().len() != 1 || !schedule.has(listed_occurrence.due, zone) {
        return None;
    }
    let (parts, None) = parts(reminder, now) else { return None };
    let [EventTimes { rule: Some(rule), extra, excluded, .. }] = &parts[..] else { return None };
    // A task gets no RDATE or EXDATE, so nothing may be added or left out ahead. A snooze is written as an alarm.
    let is_ahead = |moment: &Moment| moment.instant(zone) > listed_occurrence.due;
    let adds = extra.iter().any(|moment| is_ahead(moment) && Some(moment.instant(zone)) != reminder.snoozed_until());
    let leaves_out =
        excluded.iter().any(is_ahead) || reminder.silences().any(|silence| *silence.start() > listed_occurrence.due);
    let is_by_the_clock = schedule.goes_by_the_clock() || rule.frequency < Frequency::Daily;
    if adds || leaves_out || rule.names_times() || !is_by_the_clock {
        return None;
    }
    if rule.count.is_none() && rule.until.is_none() {
        return Some(rule.clone());
    }
    let end = reminder.falls_silent_at().unwrap_or(Instant::MAX_UTC);
    let count =
        1 + schedule.after(listed_occurrence.due, zone).take_while(|next| next.at <= end).take(MOST_COUNTED).count();
    (count <= MOST_COUNTED).then(|| Rule { count: Some(count as u32), ..rule.endless() })
}

/// A calendar with the reminder as its one task, and a placeholder for the payload.
pub(super) fn fresh(reminder: &Reminder, now: Instant) -> String {
    let listed_occurrence = reminder.listed_occurrence(now);
    let schedule = reminder.schedule();
    let zone = reminder.zone();
    let status = TaskStatus::of(reminder, now);
    let due = match status {
        _ if schedule.has_no_date() => None,
        TaskStatus::Open => listed_occurrence.map(|listed_occurrence| schedule.moment_at(listed_occurrence.due, zone)),
        TaskStatus::Completed | TaskStatus::Cancelled => {
            schedule.due().or(reminder.last_occurrence(now)).or(Some(schedule.anchor()))
        }
    };
    let zone_id = if schedule.zone.is_some() { Some(zone_id(zone)) } else { None };
    let mut out = Lines::default();
    out.begin_calendar();
    if let Some(id) = &zone_id
        && id != "UTC"
        && let Some(due @ Moment::Wall(_)) = due
    {
        write_zone(&mut out, id, zone, due.instant(zone).min(now), now);
    }
    out.begin("VTODO");
    out.text(Property::Uid, one_line(&reminder.origin.uid));
    out.time(Property::Created, Moment::Instant(reminder.origin.created_at), None);
    out.time(Property::Dtstamp, Moment::Instant(now), None);
    out.time(Property::LastModified, Moment::Instant(now), None);
    out.details(&reminder.details);
    write_status(&mut out, status, reminder.last_done().unwrap_or(now));
    out.text(Property::Other(PAYLOAD.into()), "0");
    if let Some(due) = due {
        out.time(Property::Dtstart, due, zone_id.as_deref());
        out.time(Property::Due, due, zone_id.as_deref());
        if let Some(listed_occurrence) = listed_occurrence
            && let Some(rule) = rule(reminder, listed_occurrence, now)
        {
            out.text(Property::Rrule, rule.to_string());
        }
        if status == TaskStatus::Open
            && let Some(listed_occurrence) = listed_occurrence
        {
            write_alarms(&mut out, reminder, listed_occurrence, now);
        }
    }
    out.end("VTODO");
    out.end("VCALENDAR");
    out.0
}

/// What is left on the server of an erased reminder: a completed task with nothing but its UID and a payload.
pub fn marker(uid: &str, payload: &str, now: Instant) -> String {
    let mut out = Lines::default();
    out.begin_calendar();
    out.begin("VTODO");
    out.text(Property::Uid, one_line(uid));
    out.time(Property::Dtstamp, Moment::Instant(now), None);
    out.text(Property::Summary, "Erased");
    write_status(&mut out, TaskStatus::Completed, now);
    out.text(Property::Other(PAYLOAD.into()), payload);
    out.end("VTODO");
    out.end("VCALENDAR");
    out.0
}

fn write_status(out: &mut Lines, status: TaskStatus, done_at: Instant) {
    let word = match status {
        TaskStatus::Open => "NEEDS-ACTION",
        TaskStatus::Completed => "COMPLETED",
        TaskStatus::Cancelled => "CANCELLED",
    };
    out.text(Property::Status, word);
    if status == TaskStatus::Completed {
        out.time(Property::Completed, Moment::Instant(done_at), None);
        out.text(Property::PercentComplete, "100");
    }
}

/// How often a phone should nag. Like nudj's own nags, these end when the occurrence expires, or halfway to the next
/// one of a frequent repeat.
fn most_nags(reminder: &Reminder, nag: Span) -> i64 {
    let nags_within = |seconds: i64| (seconds - 1) / nag.rough_seconds().max(1);
    let mut most = i64::from(reminder.details.nag_limit.unwrap_or(MOST_NAGS));
    if !reminder.schedule().is_rare()
        && let Some(repeat) = reminder.schedule().usual_repeat(reminder.zone())
    {
        most = most.min(nags_within(repeat.num_seconds() / 2));
    }
    if let Some(expire) = reminder.details.expire {
        most = most.min(nags_within(expire.rough_seconds()));
    }
    most
}

/// Writes an alarm for each warning, one at the due time that repeats for the nags, and one for a snooze. The snooze of
/// a warning is a property, since an alarm before the due time would be read back as another warning.
fn write_alarms(out: &mut Lines, reminder: &Reminder, listed_occurrence: ListedOccurrence, now: Instant) {
    let details = &reminder.details;
    if let Some(until) = reminder.end_of_a_warnings_snooze(listed_occurrence.due, now) {
        out.0 += &format!("{SNOOZE}:{}\r\n", until.format(UTC_TIME));
    }
    for lead in details.warn.iter().chain([&Span::default()]) {
        out.begin_alarm(details);
        let from_the_end = ICalendarParameter::related(ICalendarRelated::End);
        out.entry(ICalendarEntry::new(Property::Trigger).with_param(from_the_end).with_value(trigger(*lead)));
        if *lead == Span::default()
            && let Some(nag) = details.nag
            && let repeats @ 1.. = most_nags(reminder, nag)
        {
            out.text(Property::Duration, duration(nag));
            out.text(Property::Repeat, repeats.to_string());
        }
        out.end("VALARM");
    }
    if let Some(until) = listed_occurrence.snoozed_until {
        out.begin_alarm(details);
        out.0 += &format!("TRIGGER;VALUE=DATE-TIME:{}\r\n", until.format(UTC_TIME));
        out.end("VALARM");
    }
}
