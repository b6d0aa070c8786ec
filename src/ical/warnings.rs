//! When the alarms of an item go off, and which warnings a reminder gets for them.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::alarm::{Alarm, AlarmTrigger, Offset};
use super::item::CalendarItem;
use super::value::TimeValue;
use crate::reminder::MAX_WARNINGS;
use crate::schedule::{Span, in_range};
use crate::zone::{Instant, Zone};

pub(super) const AFTER_IT_IS_DUE: &str = "an alarm after it is due";

/// How long before the due time an alarm first goes off. It is negative for an alarm after that time.
pub(super) struct AlarmLead {
    pub total: TimeDelta,
    /// How much of the total may be counted in calendar days, which keep the wall clock when the clocks change.
    by_calendar: TimeDelta,
}

impl Alarm {
    /// The wall-clock time that it is counted from, and how far from that it is. An all-day item is at midnight here.
    fn base_and_offset(&self, item: &CalendarItem, zone: &Zone) -> Option<(NaiveDateTime, Offset)> {
        match &self.trigger {
            AlarmTrigger::FromStart(offset) => Some((start_of(item)?.wall_in(zone), *offset)),
            AlarmTrigger::FromEnd(offset) => {
                let end = match &item.end {
                    Some(end) => end.wall_in(zone),
                    None => start_of(item)?.wall_in(zone) + item.duration.unwrap_or_default(),
                };
                Some((end, *offset))
            }
            AlarmTrigger::At(at) => Some((at.wall_in(zone), Offset::default())),
            AlarmTrigger::NotByTime => None,
        }
    }

    pub(super) fn lead(&self, item: &CalendarItem, due: NaiveDateTime, zone: &Zone) -> Option<AlarmLead> {
        let (base, Offset { days, rest }) = self.base_and_offset(item, zone)?;
        Some(match self.trigger {
            AlarmTrigger::At(_) if is_whole_days(due - base) => {
                AlarmLead { total: due - base, by_calendar: due - base }
            }
            AlarmTrigger::At(_) => {
                AlarmLead { total: zone.instant(due) - zone.instant(base), by_calendar: TimeDelta::zero() }
            }
            // An all-day item starts at midnight, but its reminder is due at a time of day. "A day before" means a day
            // before that time. "15 hours before" is how calendars say 09:00 on the day before, so it counts from
            // midnight.
            _ if starts_on_a_date(item) => {
                let base = if is_whole_days(rest) { base.date().and_time(due.time()) } else { base };
                let total = due - base - days - rest;
                AlarmLead { total, by_calendar: total }
            }
            _ => AlarmLead { total: due - base - days - rest, by_calendar: due - base - days },
        })
    }

    /// When it first goes off. An alarm that is whole days from an all-day item names no time of day, and gives `None`.
    fn time(&self, item: &CalendarItem, zone: &Zone) -> Option<NaiveDateTime> {
        let (base, Offset { days, rest }) = self.base_and_offset(item, zone)?;
        if starts_on_a_date(item) && is_whole_days(rest) && self.fixed_time().is_none() {
            return None;
        }
        Some(base + days + rest).filter(in_range)
    }
}

/// The start of an item, or the DUE of a task that has no start.
fn start_of(item: &CalendarItem) -> Option<&TimeValue> {
    item.start.as_ref().or(item.end.as_ref())
}

fn starts_on_a_date(item: &CalendarItem) -> bool {
    matches!(start_of(item), Some(TimeValue::Date(_)))
}

fn is_whole_days(delta: TimeDelta) -> bool {
    delta.num_seconds() % 86_400 == 0
}

/// The latest alarm at a fixed time.
pub(super) fn last_fixed(item: &CalendarItem) -> Option<&TimeValue> {
    item.alarms.iter().filter_map(Alarm::fixed_time).max_by_key(|at| at.written())
}

fn alarm_times(item: &CalendarItem, zone: &Zone) -> impl Iterator<Item = NaiveDateTime> {
    item.alarms.iter().filter_map(|alarm| alarm.time(item, zone))
}

/// The time of the latest alarm on a day.
pub(super) fn last_on(item: &CalendarItem, day: NaiveDate, zone: &Zone) -> Option<NaiveTime> {
    let last = alarm_times(item, zone).filter(|time| time.date() == day).max()?;
    Some(last.time())
}

/// The first alarm that is still to come.
pub(super) fn first_after(item: &CalendarItem, now: Instant, zone: &Zone) -> Option<Instant> {
    alarm_times(item, zone).map(|time| zone.instant(time)).filter(|at| *at > now).min()
}

/// The warnings for those of an item's alarms that come before `due`. The others are added to `losses`.
pub(super) fn warnings(item: &CalendarItem, due: NaiveDateTime, zone: &Zone, losses: &mut Vec<String>) -> Vec<Span> {
    let mut warnings = Vec::new();
    for alarm in &item.alarms {
        let Some(first) = alarm.lead(item, due, zone) else {
            losses.push("an alarm that is not set by time".into());
            continue;
        };
        if !item.rules.is_empty() && alarm.fixed_time().is_some_and(|at| at.wall_in(zone).date() != due.date()) {
            losses.push("an alarm at a fixed time, which does not repeat with it".into());
            continue;
        }
        for repeat in 0..=alarm.repeats {
            let lead = first.total - alarm.interval * repeat;
            // An alarm in the last minute needs no warning, since the reminder itself rings then.
            if lead < TimeDelta::zero() {
                losses.push(AFTER_IT_IS_DUE.into());
            } else if lead >= TimeDelta::minutes(1) {
                let days = first.by_calendar.min(lead).num_days().max(0);
                match u32::try_from(lead.num_seconds() - days * 86_400) {
                    Ok(seconds) => warnings.push(Span { months: 0, days: days as u32, seconds }),
                    Err(_) => losses.push("an alarm over a century before it".into()),
                }
            }
            losses.dedup();
        }
    }
    warnings.sort_by_key(|lead| lead.rough_seconds());
    warnings.dedup();
    if warnings.len() > MAX_WARNINGS {
        losses.push(format!("its alarms beyond the nearest {MAX_WARNINGS}"));
        warnings.truncate(MAX_WARNINGS);
    }
    warnings
}
