//! One VALARM, as it is written.

use calcard::icalendar::{
    ICalendarComponent, ICalendarDuration, ICalendarParameterName, ICalendarParameterValue,
    ICalendarProperty as Property, ICalendarRelated, ICalendarValue,
};
use chrono::{Datelike, TimeDelta};

use super::value::{TimeValue, first_value, length_of, text_of};

/// Apple's programs date an alarm that is set by place in this year.
const NO_REAL_YEAR: i32 = 1976;

const MOST_REPEATS: i64 = 100;

#[derive(Debug)]
pub(super) struct Alarm {
    pub trigger: AlarmTrigger,
    /// How many more times it goes off after the first.
    pub repeats: i32,
    /// How far apart those times are.
    pub interval: TimeDelta,
}

#[derive(Debug)]
pub(super) enum AlarmTrigger {
    FromStart(Offset),
    FromEnd(Offset),
    At(TimeValue),
    /// It is set by place, or cannot be read.
    NotByTime,
}

/// How long after the start or the end of its item an alarm is. The days keep the wall clock, and the rest is elapsed
/// time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Offset {
    pub days: TimeDelta,
    pub rest: TimeDelta,
}

impl Offset {
    fn of(duration: &ICalendarDuration) -> Option<Self> {
        let rest = length_of(&ICalendarDuration { weeks: 0, days: 0, ..duration.clone() })?;
        Some(Self { days: length_of(duration)? - rest, rest })
    }
}

impl Alarm {
    /// It is `None` for the placeholder that Apple's programs write to mean "no alarm".
    pub(super) fn read(alarm: &ICalendarComponent) -> Option<Self> {
        if alarm.property(&Property::Action).is_some_and(|action| text_of(action).eq_ignore_ascii_case("NONE")) {
            return None;
        }
        let trigger = read_trigger(alarm).unwrap_or(AlarmTrigger::NotByTime);
        if let Some(ICalendarValue::Duration(interval)) = first_value(alarm, Property::Duration)
            && let Some(interval) = length_of(interval)
        {
            let repeats = first_value(alarm, Property::Repeat).and_then(ICalendarValue::as_integer).unwrap_or(0);
            return Some(Self { trigger, repeats: repeats.clamp(0, MOST_REPEATS) as i32, interval });
        }
        Some(Self { trigger, repeats: 0, interval: TimeDelta::zero() })
    }

    pub(super) fn fixed_time(&self) -> Option<&TimeValue> {
        if let AlarmTrigger::At(at) = &self.trigger { Some(at) } else { None }
    }
}

fn read_trigger(alarm: &ICalendarComponent) -> Option<AlarmTrigger> {
    if alarm.has_property(&Property::Proximity) || alarm.has_property(&Property::Other("X-APPLE-PROXIMITY".into())) {
        return None;
    }
    let entry = alarm.property(&Property::Trigger)?;
    match entry.values.first()? {
        ICalendarValue::Duration(duration) => {
            let offset = Offset::of(duration)?;
            match entry.parameter(&ICalendarParameterName::Related) {
                Some(ICalendarParameterValue::Related(ICalendarRelated::End)) => Some(AlarmTrigger::FromEnd(offset)),
                _ => Some(AlarmTrigger::FromStart(offset)),
            }
        }
        ICalendarValue::PartialDateTime(at) => {
            let at = TimeValue::plain(at)?;
            (at.written().year() != NO_REAL_YEAR).then_some(AlarmTrigger::At(at))
        }
        _ => None,
    }
}
