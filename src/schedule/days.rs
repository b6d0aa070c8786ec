//! The days that a rule picks, one period at a time.
//!
//! Periods are numbered so that the one holding any date is found by arithmetic. For a rule in minutes or hours the
//! period here is the day.

use chrono::{Datelike, Days, NaiveDate, Weekday};

use super::{ByDay, Frequency, Rule, Skip};
use crate::zone::DAY;

impl Rule {
    /// The first day of the week, month or year that holds a date. For a shorter period it is the date itself.
    pub fn start_of_period(&self, date: NaiveDate) -> NaiveDate {
        period_start(self, period_of(self, date)).unwrap_or(date)
    }
}

/// The number of the period that holds a date.
pub(super) fn period_of(rule: &Rule, date: NaiveDate) -> i64 {
    let day = i64::from(date.num_days_from_ce());
    match rule.frequency {
        Frequency::Weekly => (day - first_day_of_weeks(rule)).div_euclid(7),
        Frequency::Monthly => i64::from(date.year()) * 12 + i64::from(date.month0()),
        Frequency::Yearly if !rule.weeks.is_empty() => week_year(date, rule.week_start).into(),
        Frequency::Yearly => date.year().into(),
        _ => day,
    }
}

/// The first day of a period.
pub(super) fn period_start(rule: &Rule, period: i64) -> Option<NaiveDate> {
    let from_number = |day: i64| NaiveDate::from_num_days_from_ce_opt(day.try_into().ok()?);
    match rule.frequency {
        Frequency::Weekly => from_number(period * 7 + first_day_of_weeks(rule)),
        Frequency::Monthly => {
            NaiveDate::from_ymd_opt(period.div_euclid(12).try_into().ok()?, period.rem_euclid(12) as u32 + 1, 1)
        }
        Frequency::Yearly if !rule.weeks.is_empty() => week_one(period.try_into().ok()?, rule.week_start),
        Frequency::Yearly => NaiveDate::from_yo_opt(period.try_into().ok()?, 1),
        _ => from_number(period),
    }
}

/// The number of the first day of the era on which one of the rule's weeks starts. Day 1 was a Monday.
fn first_day_of_weeks(rule: &Rule) -> i64 {
    1 + i64::from(rule.week_start.num_days_from_monday())
}

/// Week one is the first with four days in the year, so it holds 4 January.
fn week_one(year: i32, start: Weekday) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year, 1, 4)?.week(start).checked_first_day()
}

/// The year that a date's week is counted in, which is the year of the week's fourth day.
fn week_year(date: NaiveDate, start: Weekday) -> i32 {
    (date.week(start).first_day() + Days::new(3)).year()
}

/// Whether a rule gives a date once its days are shifted and moved. The interval is counted both ways from `origin`,
/// which is the anchor without the shift. The rule must come from [`Rule::with_days_of`].
pub(super) fn gives(rule: &Rule, origin: NaiveDate, shift: i32, date: NaiveDate) -> bool {
    days_moved_onto(rule, date).any(|day| picks(rule, origin, day - DAY * shift))
}

/// The days that the rule's move would put on a date, in order. Without a move that is the date itself.
pub(super) fn days_moved_onto(rule: &Rule, date: NaiveDate) -> impl Iterator<Item = NaiveDate> {
    let (first, last) = match rule.moved {
        Some(moved) => moved.sources(date, &rule.workdays).into_inner(),
        None => (date, date),
    };
    first.iter_days().take_while(move |day| *day <= last).filter(move |day| rule.place(*day) == date)
}

fn picks(rule: &Rule, origin: NaiveDate, date: NaiveDate) -> bool {
    let period = period_of(rule, date);
    if (period - period_of(rule, origin)) % i64::from(rule.interval) != 0 {
        return false;
    }
    let Some(start) = period_start(rule, period) else { return false };
    let Some(end) = period_start(rule, period + 1) else { return false };
    let mut days = Vec::new();
    pick(rule, start, end, &mut days);
    if rule.positions.is_empty() { days.contains(&date) } else { select(&rule.positions, &days).contains(&date) }
}

/// Fills `days`, in order, with those picked from `start` up to but not including `end`.
pub(super) fn pick(rule: &Rule, start: NaiveDate, end: NaiveDate, days: &mut Vec<NaiveDate>) {
    pick_by_date(rule, start, end, days);
    if let Some(kind) = rule.among {
        days.retain(|day| rule.workdays.is(kind, *day));
    }
    if let Some(cycle) = rule.cycle {
        days.retain(|day| cycle.is_on(*day, &rule.workdays));
    }
}

fn pick_by_date(rule: &Rule, start: NaiveDate, end: NaiveDate, days: &mut Vec<NaiveDate>) {
    days.clear();
    if rule.frequency == Frequency::Weekly && rule.months.is_empty() && !rule.weekdays.is_empty() {
        // The commonest rule of all needs no search.
        days.extend(rule.weekdays.iter().map(|by| start + Days::new(by.day.days_since(rule.week_start).into())));
        days.sort_unstable();
        return;
    }
    if rule.frequency == Frequency::Monthly && names_only_month_days(rule) {
        // Nor does a rule like "monthly on the 1st and the 15th".
        let length = i32::from(start.num_days_in_month());
        for &nth in &rule.month_days {
            let day = if nth > 0 { nth } else { length + 1 + nth };
            days.extend(u32::try_from(day).ok().and_then(|day| start.with_day(day)));
        }
        days.sort_unstable();
        days.dedup();
        return;
    }
    let weeks_in_period = (end - start).num_weeks() as u32;
    let has_stand_ins = has_stand_ins(rule);
    let mut date = start;
    while date < end {
        if !rule.months.is_empty() && !rule.months.contains(&(date.month() as i32)) {
            date = date + Days::new((u32::from(date.num_days_in_month()) - date.day0()).into());
            continue;
        }
        let in_weeks =
            rule.weeks.is_empty() || names_nth(&rule.weeks, (date - start).num_weeks() as u32 + 1, weeks_in_period);
        let in_year = rule.year_days.is_empty() || names_nth(&rule.year_days, date.ordinal(), days_in_year(date));
        if in_weeks && in_year {
            let in_month =
                rule.month_days.is_empty() || names_nth(&rule.month_days, date.day(), date.num_days_in_month().into());
            if in_month && on_weekday(rule, date) {
                days.push(date);
            }
            if has_stand_ins
                && let Some(day) = stand_in(rule, date)
                && on_weekday(rule, day)
            {
                days.push(day);
            }
        }
        let Some(next) = date.succ_opt() else { break };
        date = next;
    }
    if has_stand_ins {
        days.sort();
        days.dedup();
    }
}

fn names_only_month_days(rule: &Rule) -> bool {
    let has_others = [&rule.months, &rule.weeks, &rule.year_days].iter().any(|list| !list.is_empty());
    !rule.month_days.is_empty() && rule.weekdays.is_empty() && !has_others && !has_stand_ins(rule)
}

fn has_stand_ins(rule: &Rule) -> bool {
    rule.skip != Skip::Omit && rule.meets_short_months()
}

/// The day that RFC 7529's SKIP puts in place of one that a month lacks. For "the 31st" and 30 April it is 30 April
/// under BACKWARD, and 1 May under FORWARD. It is `None` unless `date` is the end of the month that the rule runs past.
fn stand_in(rule: &Rule, date: NaiveDate) -> Option<NaiveDate> {
    let length = i32::from(date.num_days_in_month());
    let backward = rule.skip == Skip::Backward;
    if date.day() as i32 == length && rule.month_days.iter().any(|day| *day > length) {
        Some(if backward { date } else { date + DAY })
    } else if date.day() == 1 && rule.month_days.iter().any(|day| *day < -length) {
        Some(if backward { date - DAY } else { date })
    } else {
        None
    }
}

/// Whether BYDAY allows a date.
fn on_weekday(rule: &Rule, date: NaiveDate) -> bool {
    let weekday = date.weekday();
    rule.weekdays.is_empty() || rule.weekdays.iter().any(|by| by.day == weekday && has_number(rule, *by, date))
}

/// Whether a date is the nth of its weekday that BYDAY asks for, like the -1 of `-1FR`. The count is within the month
/// if the rule is monthly or names months, and otherwise within the year.
fn has_number(rule: &Rule, by: ByDay, date: NaiveDate) -> bool {
    let Some(nth) = by.nth else { return true };
    let (day, length) = if rule.frequency == Frequency::Monthly || !rule.months.is_empty() {
        (date.day(), date.num_days_in_month().into())
    } else {
        (date.ordinal(), days_in_year(date))
    };
    let from_start = day.div_ceil(7) as i32;
    let from_end = ((length - day) / 7 + 1) as i32;
    nth == from_start || nth == -from_end
}

/// Whether a list names the nth of `length`, counting from the start or, below zero, from the end.
fn names_nth(list: &[i32], nth: u32, length: u32) -> bool {
    list.contains(&(nth as i32)) || list.contains(&(nth as i32 - length as i32 - 1))
}

fn days_in_year(date: NaiveDate) -> u32 {
    if date.leap_year() { 366 } else { 365 }
}

/// The indexes that BYSETPOS names in a set of this size, in order.
pub(super) fn indexes(positions: &[i32], size: usize) -> Vec<usize> {
    let mut indexes = Vec::new();
    for &position in positions {
        let nth = position.unsigned_abs() as usize;
        if (1..=size).contains(&nth) {
            indexes.push(if position > 0 { nth - 1 } else { size - nth });
        }
    }
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}

/// The members of a set that BYSETPOS names, in order.
pub(super) fn select<T: Copy>(positions: &[i32], set: &[T]) -> Vec<T> {
    indexes(positions, set.len()).into_iter().map(|index| set[index]).collect()
}
