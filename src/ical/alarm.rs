//! Alarms as warnings.

use calcard::icalendar::{
    ICalendarComponent, ICalendarDuration, ICalendarParameterName, ICalendarParameterValue,
    ICalendarProperty as Property, ICalendarRelated, ICalendarValue,
};
use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::item::{Item, Stamp, text_of};
use crate::reminder::MAX_WARNINGS;
use crate::schedule::{Span, in_range};
use crate::zone::{Instant, Zone};

#[derive(Debug)]
pub struct Alarm {
    trigger: Trigger,
    /// How many more times it goes off, and how far apart.
    repeats: (i32, TimeDelta),
}

#[derive(Debug)]
enum Trigger {
    FromStart(Offset),
    FromEnd(Offset),
    At(Stamp),
    Unreadable,
}

/// Days keep the wall clock, and the rest is elapsed time.
#[derive(Clone, Copy, Debug)]
struct Offset {
    days: TimeDelta,
    rest: TimeDelta,
}

pub const AFTER_IT_IS_DUE: &str = "an alarm after it is due";

/// Apple's programs date an alarm that is set by place in this year.
const NO_REAL_YEAR: i32 = 1976;

impl Offset {
    fn of(duration: &ICalendarDuration) -> Option<Self> {
        let rest = delta(&ICalendarDuration { weeks: 0, days: 0, ..duration.clone() })?;
        Some(Self { days: delta(duration)? - rest, rest })
    }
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
                Offset::of(offset).map(Trigger::FromEnd)
            }
            Some(ICalendarValue::Duration(offset)) => Offset::of(offset).map(Trigger::FromStart),
            Some(ICalendarValue::PartialDateTime(at)) => {
                Stamp::plain(at).filter(|at| at.written().year() != NO_REAL_YEAR).map(Trigger::At)
            }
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

    pub fn fixed_time(&self) -> Option<&Stamp> {
        if let Trigger::At(at) = &self.trigger { Some(at) } else { None }
    }

    /// The wall-clock time that it is counted from, with an all-day item at midnight, and how far from that it is.
    fn place(&self, item: &Item, zone: &Zone) -> Option<(NaiveDateTime, Offset)> {
        let start = || Some(item.start.as_ref().or(item.end.as_ref())?.wall_in(zone));
        match &self.trigger {
            Trigger::FromStart(offset) => Some((start()?, *offset)),
            Trigger::FromEnd(offset) => {
                let end = item.end.as_ref().map(|end| end.wall_in(zone));
                Some((end.or_else(|| Some(start()? + item.duration.unwrap_or_default()))?, *offset))
            }
            Trigger::At(at) => Some((at.wall_in(zone), Offset { days: TimeDelta::zero(), rest: TimeDelta::zero() })),
            Trigger::Unreadable => None,
        }
    }

    /// How long before `due` it first goes off: the whole days of that, which keep the wall clock, and all of it.
    pub fn lead(&self, item: &Item, due: NaiveDateTime, zone: &Zone) -> Option<(TimeDelta, TimeDelta)> {
        let (base, Offset { days, rest }) = self.place(item, zone)?;
        let is_all_day = matches!(item.start.as_ref().or(item.end.as_ref()), Some(Stamp::Date(_)));
        Some(match self.trigger {
            Trigger::At(_) if is_whole_days(due - base) => (due - base, due - base),
            Trigger::At(_) => (TimeDelta::zero(), zone.instant(due) - zone.instant(base)),
            // An all-day item is due at a time of day: "a day before" is a day before that, and "15 hours before" 09:00.
            _ if is_all_day => {
                let lead =
                    due - if is_whole_days(rest) { base.date().and_time(due.time()) } else { base } - days - rest;
                (lead, lead)
            }
            _ => (due - base - days, due - base - days - rest),
        })
    }

    /// When it first goes off, if it names a time of day.
    fn time(&self, item: &Item, zone: &Zone) -> Option<NaiveDateTime> {
        let (base, Offset { days, rest }) = self.place(item, zone)?;
        let is_all_day = matches!(item.start.as_ref().or(item.end.as_ref()), Some(Stamp::Date(_)));
        let is_by_days = is_all_day && is_whole_days(rest) && !matches!(self.trigger, Trigger::At(_));
        Some(base + days + rest).filter(|time| !is_by_days && in_range(time))
    }
}

fn is_whole_days(delta: TimeDelta) -> bool {
    delta.num_seconds() % 86_400 == 0
}

/// The latest alarm at a fixed time.
pub fn last_fixed(item: &Item) -> Option<&Stamp> {
    item.alarms.iter().filter_map(Alarm::fixed_time).max_by_key(|at| at.written())
}

/// The time of the latest alarm on a day.
pub fn last_on(item: &Item, day: NaiveDate, zone: &Zone) -> Option<NaiveTime> {
    item.alarms
        .iter()
        .filter_map(|alarm| alarm.time(item, zone))
        .filter(|time| time.date() == day)
        .max()
        .map(|time| time.time())
}

pub fn first_after(item: &Item, now: Instant, zone: &Zone) -> Option<Instant> {
    item.alarms
        .iter()
        .filter_map(|alarm| alarm.time(item, zone))
        .map(|time| zone.instant(time))
        .filter(|at| *at > now)
        .min()
}

/// The leads of an item's alarms that come before `due`. The others are added to `losses`.
pub fn warnings(item: &Item, due: NaiveDateTime, zone: &Zone, losses: &mut Vec<String>) -> Vec<Span> {
    let mut leads = Vec::new();
    for alarm in &item.alarms {
        let Some((in_days, lead)) = alarm.lead(item, due, zone) else {
            losses.push("an alarm that is not set by time".into());
            continue;
        };
        if !item.rules.is_empty() && alarm.fixed_time().is_some_and(|at| at.wall_in(zone).date() != due.date()) {
            losses.push("an alarm at a fixed time, which does not repeat with it".into());
            continue;
        }
        for lead in (0..=alarm.repeats.0).map(|repeat| lead - alarm.repeats.1 * repeat) {
            let days = in_days.min(lead).num_days().max(0);
            match u32::try_from(lead.num_seconds() - days * 86_400) {
                _ if lead < TimeDelta::zero() => losses.push(AFTER_IT_IS_DUE.into()),
                // The reminder itself is this alarm.
                _ if lead < TimeDelta::minutes(1) => {}
                Ok(seconds) => leads.push(Span { months: 0, days: days as u32, seconds }),
                Err(_) => losses.push("an alarm over a century before it".into()),
            }
            losses.dedup();
        }
    }
    leads.sort_by_key(|lead| lead.rough_seconds());
    leads.dedup();
    if leads.len() > MAX_WARNINGS {
        losses.push(format!("its alarms beyond the nearest {MAX_WARNINGS}"));
        leads.truncate(MAX_WARNINGS);
    }
    leads
}
