//! Rewrites a series as RRULEs that any calendar program can follow.

use std::collections::BTreeMap;

use chrono::{Datelike, TimeDelta, Timelike};

use crate::reminder::Reminder;
use crate::schedule::{Cycle, Frequency, Moment, Rule, Schedule, Series, Skip, Until, time_at};
use crate::zone::{DAY, Zone};

/// A cycle that needs more series than this would clutter a calendar, so its times are listed instead.
const MOST_PIECES: u32 = 14;

/// One RRULE, and the series that it is a part of.
pub(super) struct PlainRule<'a> {
    /// It has a single series, with no list of times, no shift, no count and no exceptions.
    pub schedule: Schedule,
    pub whole: &'a Series,
}

impl PlainRule<'_> {
    pub(super) fn series(&self) -> &Series {
        &self.schedule.series()[0]
    }
}

/// The rules that together give the days and times of all the series, each up to its end. Exceptions are not applied.
/// It is `None` if some series cannot be written so.
pub(super) fn plain_rules<'a>(reminder: &Reminder, series: &'a [Series]) -> Option<Vec<PlainRule<'a>>> {
    let dst_gap = reminder.schedule().dst_gap;
    let zone = reminder.zone();
    let mut all = Vec::new();
    for whole in series {
        let end = [whole.end(dst_gap, zone), reminder.falls_silent_at()].into_iter().flatten().min();
        for piece in without_cycle(whole, zone)? {
            for (anchor, mut rule) in anchored_rules(&piece, zone)? {
                rule.until = end.map(|end| Until::Moment(Moment::Instant(end)));
                let schedule = Schedule { dst_gap, ..Schedule::by_rule(anchor, rule, zone) };
                all.push(PlainRule { schedule, whole });
            }
        }
    }
    Some(all)
}

/// Series with standard rules that together give the days of one series, and may begin before it.
///
/// "4 days on, 4 off" is four series of every 8 days. A cycle of whole weeks takes a week at a time, so "21 days on, 7
/// off" is three series of every fourth week.
fn without_cycle(series: &Series, zone: &Zone) -> Option<Vec<Series>> {
    if series.rule.is_standard() {
        return Some(vec![series.clone()]);
    }
    let cycle = series.rule.cycle?;
    let only_a_cycle = Rule { cycle: Some(Cycle { counts: None, ..cycle }), ..Rule::new(Frequency::Daily, 1) };
    let step = if cycle.length().is_multiple_of(7) { 7 } else { 1 };
    if series.rule.endless() != only_a_cycle || cycle.on.div_ceil(step) > MOST_PIECES {
        return None;
    }
    let anchor = series.anchor.wall(zone);
    let days_into_cycle = cycle.days_into(series.origin(zone).date());
    let mut pieces = Vec::new();
    for offset in (0..cycle.on).step_by(step as usize) {
        let start = anchor + TimeDelta::days(i64::from(offset) - days_into_cycle);
        let mut rule = Rule::new(Frequency::Daily, cycle.length());
        if step == 7 {
            rule = Rule { week_start: start.weekday(), ..Rule::new(Frequency::Weekly, cycle.length() / 7) };
            for day in start.date().iter_days().take((cycle.on - offset).min(7) as usize) {
                rule.weekdays.push(day.weekday().into());
            }
        }
        pieces.push(Series { anchor: Moment::Wall(start), rule, shift: 0, ..series.clone() });
    }
    Some(pieces)
}

/// The endless rules of one series, each with its start.
///
/// An RRULE has every hour of BYHOUR with the same minutes. So "08:00, 12:30 and 20:00" needs two: one that starts at
/// 08:00 with BYHOUR=8,20, and one that starts at 12:30.
fn anchored_rules(series: &Series, zone: &Zone) -> Option<Vec<(Moment, Rule)>> {
    let anchor = series.anchor.wall(zone);
    let shifted = series.full_rule(zone).endless().shifted(series.shift.into())?;
    let mut all = Vec::new();
    for rule in without_skip(shifted)? {
        let Some(times) = &series.times else {
            all.push((series.anchor, rule));
            continue;
        };
        let mut groups: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for offset in times.offsets() {
            let is_next_day = offset >= 86_400;
            // BYSETPOS would count the times as well as the days, so under it each time has a rule to itself.
            let alone = if rule.positions.is_empty() { None } else { Some(offset) };
            groups.entry((is_next_day, alone, offset % 3600)).or_default().push(offset);
        }
        for ((is_next_day, ..), offsets) in groups {
            let mut rule = rule.shifted(is_next_day.into())?;
            let day = if is_next_day && rule.interval > 1 { anchor.date() + DAY } else { anchor.date() };
            if offsets.len() > 1 {
                rule.hours = offsets.iter().map(|offset| time_at(*offset).hour() as i32).collect();
            }
            all.push((Moment::Wall(day.and_time(time_at(offsets[0]))), rule));
        }
    }
    Some(all)
}

/// The same days without the SKIP of RFC 7529, which few programs know. "The 31st or the last day" is the last day, and
/// "the 30th or the last day" is the last of the 28th to the 30th.
fn without_skip(rule: Rule) -> Option<Vec<Rule>> {
    let plain = Rule { skip: Skip::Omit, ..rule.clone() };
    if rule.skip == Skip::Omit || !rule.meets_short_months() {
        return Some(vec![plain]);
    }
    let (&late, early) = rule.month_days.split_last()?;
    let only_days =
        rule.weekdays.is_empty() && rule.positions.is_empty() && rule.year_days.is_empty() && rule.weeks.is_empty();
    if rule.skip != Skip::Backward || !only_days || late < 29 || early.iter().any(|day| !(1..28).contains(day)) {
        return None;
    }
    if late == 31 {
        return Some(vec![Rule { month_days: [early, &[-1]].concat(), ..plain }]);
    }
    // BYSETPOS picks the last time of a whole period, so that must hold one month, with one time a day.
    let has_one_month = rule.frequency == Frequency::Monthly || rule.months.len() == 1;
    if !has_one_month || rule.names_times() {
        return None;
    }
    let mut rules = Vec::new();
    if !early.is_empty() {
        rules.push(Rule { month_days: early.to_vec(), ..plain.clone() });
    }
    rules.push(Rule { month_days: (28..=late).collect(), positions: vec![-1], ..plain });
    Some(rules)
}
