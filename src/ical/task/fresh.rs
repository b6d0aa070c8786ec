//! Writes a reminder as one VTODO.

use calcard::icalendar::{ICalendarEntry, ICalendarParameter, ICalendarProperty as Property, ICalendarRelated};

use super::{PAYLOAD, SNOOZE, TaskStatus};
use crate::base::text::{lines, one_line};
use crate::ical::parts::{Part, parts};
use crate::ical::write::{Lines, duration, trigger, zone_id};
use crate::reminder::{Reminder, Showing, State};
use crate::schedule::{Frequency, Moment, Rule, Span};
use crate::zone::Instant;

/// Servers refuse a rule that ends after very many times, so one with more than this is left to the payload.
const MOST_COUNTED: usize = 1000;

/// A phone's nag has to have an end.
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
fn rule(reminder: &Reminder, showing: Showing, now: Instant) -> Option<Rule> {
    let (schedule, zone) = (reminder.schedule(), reminder.zone());
    (showing.is_on_calendar && schedule.series().len() == 1 && schedule.has(showing.due, zone)).then_some(())?;
    let (parts, None) = parts(reminder, now) else { return None };
    let [Part { rule: Some(rule), extra, excluded, .. }] = &parts[..] else { return None };
    let is_ahead = |moment: &Moment| moment.instant(zone) > showing.due;
    let is_added = |moment: &Moment| is_ahead(moment) && Some(moment.instant(zone)) != reminder.snoozed_until();
    let has_a_hole = reminder.silences().any(|silence| *silence.start() > showing.due);
    let is_by_the_clock = schedule.goes_by_the_clock() || rule.frequency < Frequency::Daily;
    if extra.iter().any(is_added)
        || excluded.iter().any(is_ahead)
        || has_a_hole
        || rule.names_times()
        || !is_by_the_clock
    {
        return None;
    }
    if rule.count.is_none() && rule.until.is_none() {
        return Some(rule.clone());
    }
    let end = reminder.falls_silent_at().unwrap_or(Instant::MAX_UTC);
    let count = 1 + schedule.after(showing.due, zone).take_while(|next| next.at <= end).take(MOST_COUNTED).count();
    (count <= MOST_COUNTED).then(|| Rule { count: Some(count as u32), ..rule.endless() })
}

/// A whole calendar, with a stand-in for the payload.
pub fn fresh(reminder: &Reminder, now: Instant) -> String {
    let showing = reminder.showing(now);
    let (schedule, zone, status) = (reminder.schedule(), reminder.zone(), TaskStatus::of(reminder, now));
    let due = match status {
        _ if schedule.has_no_date() => None,
        TaskStatus::Open => showing.map(|showing| schedule.moment_at(showing.due, zone)),
        TaskStatus::Completed | TaskStatus::Cancelled => {
            schedule.due().or(reminder.last_turn(now)).or(Some(schedule.anchor()))
        }
    };
    let zone_id = schedule.zone.as_ref().map(|_| zone_id(zone));
    let mut out = Lines::default();
    out.calendar(|out| {
        if let (Some(id), Some(due @ Moment::Wall(_))) = (zone_id.as_deref().filter(|id| *id != "UTC"), due) {
            out.zone(id, zone, due.instant(zone).min(now), now);
        }
        out.within("VTODO", |out| {
            out.text(Property::Uid, one_line(&reminder.origin.uid));
            out.time(Property::Created, Moment::Instant(reminder.origin.created_at), None);
            out.time(Property::Dtstamp, Moment::Instant(now), None);
            out.time(Property::LastModified, Moment::Instant(now), None);
            out.details(&reminder.details);
            write_status(out, status, reminder.last_done().unwrap_or(now));
            out.text(Property::Other(PAYLOAD.into()), "0");
            let Some(due) = due else { return };
            out.time(Property::Dtstart, due, zone_id.as_deref());
            out.time(Property::Due, due, zone_id.as_deref());
            if let Some(rule) = showing.and_then(|showing| rule(reminder, showing, now)) {
                out.text(Property::Rrule, rule.to_string());
            }
            if status == TaskStatus::Open {
                if let Some(until) = showing.and_then(|showing| reminder.end_of_a_warnings_snooze(showing.due, now)) {
                    out.0 += &format!("{SNOOZE}:{}\r\n", until.format("%Y%m%dT%H%M%SZ"));
                }
                alarms(out, reminder, showing.and_then(|showing| showing.snoozed_until));
            }
        });
    });
    out.0
}

/// A completed task that has nothing but its UID and a payload.
pub fn marker(uid: &str, payload: &str, now: Instant) -> String {
    let mut out = Lines::default();
    out.calendar(|out| {
        out.within("VTODO", |out| {
            out.text(Property::Uid, one_line(uid));
            out.time(Property::Dtstamp, Moment::Instant(now), None);
            out.text(Property::Summary, "Erased");
            write_status(out, TaskStatus::Completed, now);
            out.text(Property::Other(PAYLOAD.into()), payload);
        });
    });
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

/// As here, nags end when the occurrence expires, or halfway to the next.
fn most_nags(reminder: &Reminder, nag: Span) -> i64 {
    let repeat = reminder.schedule().usual_repeat(reminder.zone()).filter(|_| !reminder.schedule().is_rare());
    let lengths = repeat
        .map(|repeat| repeat.num_seconds() / 2)
        .into_iter()
        .chain(reminder.details.expire.map(Span::rough_seconds));
    let limit = reminder.details.nag_limit.unwrap_or(MOST_NAGS).into();
    lengths.map(|seconds| (seconds - 1) / nag.rough_seconds().max(1)).fold(limit, i64::min)
}

fn alarms(out: &mut Lines, reminder: &Reminder, snoozed_until: Option<Instant>) {
    let details = &reminder.details;
    let alarm = |out: &mut Lines, trigger: &dyn Fn(&mut Lines)| {
        out.within("VALARM", |out| {
            out.text(Property::Action, "DISPLAY");
            out.text(Property::Description, lines(&details.message));
            trigger(out);
        });
    };
    for lead in details.warn.iter().chain([&Span::default()]) {
        alarm(out, &|out| {
            let from_the_end = ICalendarParameter::related(ICalendarRelated::End);
            out.entry(ICalendarEntry::new(Property::Trigger).with_param(from_the_end).with_value(trigger(*lead)));
            if let Some(nag) = details.nag.filter(|nag| *lead == Span::default() && most_nags(reminder, *nag) > 0) {
                out.text(Property::Duration, duration(nag));
                out.text(Property::Repeat, most_nags(reminder, nag).to_string());
            }
        });
    }
    if let Some(until) = snoozed_until {
        alarm(out, &|out| out.0 += &until.format("TRIGGER;VALUE=DATE-TIME:%Y%m%dT%H%M%SZ\r\n").to_string());
    }
}
