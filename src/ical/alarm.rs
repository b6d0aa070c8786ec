//! Alarms as warnings.

use calcard::icalendar::{
    ICalendarComponent, ICalendarDuration, ICalendarParameterName, ICalendarParameterValue,
    ICalendarProperty as Property, ICalendarRelated, ICalendarValue,
};
use chrono::{NaiveDateTime, TimeDelta};

use super::item::{Item, Stamp, text_of};
use crate::reminder::MAX_WARNINGS;
use crate::schedule::Span;
use crate::zone::Zone;

#[derive(Debug)]
pub struct Alarm {
    trigger: Trigger,
    /// How many more times it goes off, and how far apart.
    repeats: (i32, TimeDelta),
}

#[derive(Debug)]
enum Trigger {
    FromStart(TimeDelta),
    FromEnd(TimeDelta),
    At(Stamp),
    Unreadable,
}

/// A duration of at most a thousand years.
pub fn delta(duration: &ICalendarDuration) -> Option<TimeDelta> {
    let &ICalendarDuration { neg, weeks, days, hours, minutes, seconds } = duration;
    let fields = [(weeks, 604_800), (days, 86_400), (hours, 3600), (minutes, 60), (seconds, 1)];
    let seconds: i64 = fields.into_iter().map(|(amount, unit)| i64::from(amount) * unit).sum();
    (seconds < 366_000 * 86_400).then(|| TimeDelta::seconds(if neg { -seconds } else { seconds }))
}

impl Alarm {
    /// `None` for the placeholder that Apple's programs write to mean "no alarm".
    pub fn read(alarm: &ICalendarComponent) -> Option<Self> {
        if alarm.property(&Property::Action).is_some_and(|action| text_of(action).eq_ignore_ascii_case("NONE")) {
            return None;
        }
        let value = |property| alarm.property(&property).and_then(|entry| entry.values.first());
        let related =
            alarm.property(&Property::Trigger).and_then(|entry| entry.parameter(&ICalendarParameterName::Related));
        let trigger = match value(Property::Trigger) {
            _ if alarm.has_property(&Property::Proximity)
                || alarm.has_property(&Property::Other("X-APPLE-PROXIMITY".into())) =>
            {
                None
            }
            Some(ICalendarValue::Duration(offset))
                if related == Some(&ICalendarParameterValue::Related(ICalendarRelated::End)) =>
            {
                delta(offset).map(Trigger::FromEnd)
            }
            Some(ICalendarValue::Duration(offset)) => delta(offset).map(Trigger::FromStart),
            Some(ICalendarValue::PartialDateTime(at)) => Stamp::plain(at).map(Trigger::At),
            _ => None,
        };
        let more = value(Property::Repeat).and_then(ICalendarValue::as_integer).unwrap_or(0).clamp(0, 100) as i32;
        let apart =
            if let Some(ICalendarValue::Duration(apart)) = value(Property::Duration) { delta(apart) } else { None };
        Some(Self {
            trigger: trigger.unwrap_or(Trigger::Unreadable),
            repeats: apart.map_or((0, TimeDelta::zero()), |apart| (more, apart)),
        })
    }
}

/// The leads of an item's alarms that come before `due`. The others are added to `losses`.
pub fn warnings(item: &Item, due: NaiveDateTime, zone: &Zone, losses: &mut Vec<String>) -> Vec<Span> {
    let Some(start) = item.start.as_ref().or(item.end.as_ref()) else { return Vec::new() };
    let start_wall = start.wall_in(zone);
    let end_wall = item.end.as_ref().map_or(start_wall + item.duration.unwrap_or_default(), |end| end.wall_in(zone));
    let whole_days = |delta: TimeDelta| delta.num_seconds() % 86_400 == 0;
    // An all-day item is due at the default time: "a day before" means a day before that, and "15 hours before" 09:00.
    let from = |base: NaiveDateTime, offset: TimeDelta| match start {
        Stamp::Date(_) if whole_days(offset) => base.date().and_time(due.time()) + offset,
        _ => base + offset,
    };
    let mut leads = Vec::new();
    for alarm in &item.alarms {
        let first = match &alarm.trigger {
            Trigger::FromStart(offset) => from(start_wall, *offset),
            Trigger::FromEnd(offset) => from(end_wall, *offset),
            Trigger::At(at) if item.rules.is_empty() || at.wall_in(zone) == due => at.wall_in(zone),
            Trigger::At(_) => {
                losses.push("an alarm at a fixed time, which does not repeat with it".into());
                continue;
            }
            Trigger::Unreadable => {
                losses.push("an alarm that is not set by time".into());
                continue;
            }
        };
        for lead in (0..=alarm.repeats.0).map(|repeat| due - first - alarm.repeats.1 * repeat) {
            match lead.num_seconds() {
                ..0 => losses.push("an alarm after it is due".into()),
                // The reminder itself is this alarm.
                0..60 => {}
                _ if whole_days(lead) => leads.push(Span::days(lead.num_days() as u32)),
                seconds => {
                    leads.push(Span { months: 0, days: lead.num_days() as u32, seconds: (seconds % 86_400) as u32 })
                }
            }
        }
    }
    if leads.len() > MAX_WARNINGS {
        losses.push(format!("its alarms beyond the first {MAX_WARNINGS}"));
        leads.truncate(MAX_WARNINGS);
    }
    leads
}
