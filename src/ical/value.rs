//! The values of iCalendar properties: dates and times, durations and texts.

use calcard::common::PartialDateTime;
use calcard::icalendar::{ICalendarComponent, ICalendarDuration, ICalendarEntry, ICalendarProperty, ICalendarValue};
use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use crate::schedule::in_range;
use crate::zone::{Instant, Zone};

/// A duration must be shorter than this, which is about a thousand years.
const MOST_SECONDS: i64 = 366_000 * 86_400;

/// The length of a duration, unless it is too long to compute with.
pub(super) fn length_of(duration: &ICalendarDuration) -> Option<TimeDelta> {
    let &ICalendarDuration { neg, weeks, days, hours, minutes, seconds } = duration;
    let days = i64::from(weeks) * 7 + i64::from(days);
    let seconds = days * 86_400 + i64::from(hours) * 3600 + i64::from(minutes) * 60 + i64::from(seconds);
    if seconds >= MOST_SECONDS {
        return None;
    }
    Some(TimeDelta::seconds(if neg { -seconds } else { seconds }))
}

/// A DATE or DATE-TIME value.
#[derive(Clone, Debug)]
pub(super) enum TimeValue {
    Date(NaiveDate),
    Floating(NaiveDateTime),
    Utc(Instant),
    Zoned(NaiveDateTime, Zone),
}

impl TimeValue {
    /// The date and time as written. A date is its midnight.
    pub(super) fn written(&self) -> NaiveDateTime {
        match self {
            Self::Date(date) => (*date).into(),
            Self::Floating(wall) | Self::Zoned(wall, _) => *wall,
            Self::Utc(at) => at.naive_utc(),
        }
    }

    /// What a clock in `zone` reads then. Dates and floating times are the same everywhere.
    pub(super) fn wall_in(&self, zone: &Zone) -> NaiveDateTime {
        match self {
            Self::Utc(at) => zone.wall(*at),
            Self::Zoned(wall, own) if !own.same_rules(zone) => zone.wall(own.instant(*wall)),
            _ => self.written(),
        }
    }

    /// Reads a value without regard to any TZID. A leap second is taken as the second before it.
    pub(super) fn plain(value: &PartialDateTime) -> Option<Self> {
        let date =
            NaiveDate::from_ymd_opt(value.year?.into(), value.month?.into(), value.day?.into()).filter(in_range)?;
        let Some(hour) = value.hour else { return Some(Self::Date(date)) };
        let wall = date.and_hms_opt(hour.into(), value.minute?.into(), value.second.unwrap_or(0).min(59).into())?;
        Some(match offset_of(value) {
            Some(east) => Self::Utc(wall.and_utc() - TimeDelta::seconds(east.into())),
            None => Self::Floating(wall),
        })
    }
}

/// Seconds east of UTC.
pub(super) fn offset_of(value: &PartialDateTime) -> Option<i32> {
    let seconds = i32::from(value.tz_hour?) * 3600 + i32::from(value.tz_minute.unwrap_or(0)) * 60;
    Some(if value.tz_minus { -seconds } else { seconds })
}

pub(super) fn text_of(entry: &ICalendarEntry) -> &str {
    entry.values.first().and_then(ICalendarValue::as_text).unwrap_or_default().trim()
}

/// The first value of a component's first property of this name.
pub(super) fn first_value(component: &ICalendarComponent, property: ICalendarProperty) -> Option<&ICalendarValue> {
    component.property(&property)?.values.first()
}
