//! The days that a rule picks, one period at a time.
//!
//! Periods are numbered so that the one holding any date is found by arithmetic. For a rule in minutes or hours the
//! period here is the day.

use chrono::{Datelike, Days, NaiveDate, Weekday};

use super::walls::select;
use super::{Frequency, Rule, Skip};
use crate::zone::DAY;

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

/// Day 1 of the era was a Monday.
fn first_day_of_weeks(rule: &Rule) -> i64 {
    1 + i64::from(rule.week_start.num_days_from_monday())
}

/// Week one is the first with four days in the year, so it holds 4 January.
fn week_one(year: i32, start: Weekday) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year, 1, 4)?.week(start).checked_first_day()
}

fn week_year(date: NaiveDate, start: Weekday) -> i32 {
    (date.week(start).first_day() + Days::new(3)).year()
}

/// Whether a rule gives a date once its days are shifted and moved. Its interval is counted both ways from `origin`,
/// which is before the shift. Needs the days written out.
pub(super) fn gives(rule: &Rule, origin: NaiveDate, shift: i32, date: NaiveDate) -> bool {
    let sources = rule.moved.map_or(date..=date, |moved| moved.sources(date, &rule.workdays));
    let mut days = sources.start().iter_days().take_while(|day| day <= sources.end());
    days.any(|day| rule.place(day) == date && picks(rule, origin, day - DAY * shift))
}

fn picks(rule: &Rule, origin: NaiveDate, date: NaiveDate) -> bool {
    let period = period_of(rule, date);
    let is_its_turn = (period - period_of(rule, origin)) % i64::from(rule.interval) == 0;
    let (true, Some(start), Some(end)) = (is_its_turn, period_start(rule, period), period_start(rule, period + 1))
    else {
        return false;
    };
    let mut days = Vec::new();
    pick(rule, start, end, &mut days);
    if rule.positions.is_empty() { days.contains(&date) } else { select(&rule.positions, &days).contains(&date) }
}

/// Fills `days`, in order, with those picked from `start` up to but not including `end`.
pub(super) fn pick(rule: &Rule, start: NaiveDate, end: NaiveDate, days: &mut Vec<NaiveDate>) {
    pick_by_date(rule, start, end, days);
    if !rule.is_standard() {
        days.retain(|day| rule.among.is_none_or(|kind| rule.workdays.is(kind, *day)));
        days.retain(|day| rule.cycle.is_none_or(|cycle| cycle.is_on(*day, &rule.workdays)));
    }
}

fn pick_by_date(rule: &Rule, start: NaiveDate, end: NaiveDate, days: &mut Vec<NaiveDate>) {
    days.clear();
    if rule.frequency == Frequency::Weekly && rule.months.is_empty() && !rule.weekdays.is_empty() {
        // The commonest rule of all needs no search.
        days.extend(rule.weekdays.iter().map(|by| start + Days::new(by.day.days_since(rule.week_start).into())));
        return days.sort_unstable();
    }
    let weeks_in_period = (end - start).num_weeks() as u32;
    let moves_days = rule.skip != Skip::Omit && rule.meets_short_months();
    let mut date = start;
    while date < end {
        if !rule.months.is_empty() && !rule.months.contains(&(date.month() as i32)) {
            date = date + Days::new((u32::from(date.num_days_in_month()) - date.day0()).into());
            continue;
        }
        let in_weeks =
            rule.weeks.is_empty() || counted(&rule.weeks, (date - start).num_weeks() as u32 + 1, weeks_in_period);
        let in_year = rule.year_days.is_empty() || counted(&rule.year_days, date.ordinal(), days_in_year(date));
        if in_weeks && in_year {
            let in_month =
                rule.month_days.is_empty() || counted(&rule.month_days, date.day(), date.num_days_in_month().into());
            if in_month && on_weekday(rule, date) {
                days.push(date);
            }
            if moves_days {
                days.extend(stand_in(rule, date).filter(|day| on_weekday(rule, *day)));
            }
        }
        let Some(next) = date.succ_opt() else { break };
        date = next;
    }
    if moves_days {
        days.sort();
        days.dedup();
    }
}

/// At either end of a month, the day that RFC 7529 SKIP puts in place of one that lies beyond that end.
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

fn on_weekday(rule: &Rule, date: NaiveDate) -> bool {
    let weekday = date.weekday();
    rule.weekdays.is_empty()
        || rule.weekdays.iter().filter(|by| by.day == weekday).any(|by| {
            by.nth.is_none_or(|nth| {
                let (day, length) = if rule.frequency == Frequency::Monthly || !rule.months.is_empty() {
                    (date.day(), date.num_days_in_month().into())
                } else {
                    (date.ordinal(), days_in_year(date))
                };
                nth == day.div_ceil(7) as i32 || nth == -(((length - day) / 7 + 1) as i32)
            })
        })
}

/// Whether a list names the nth of `length`, counting from the start or, below zero, from the end.
fn counted(list: &[i32], nth: u32, length: u32) -> bool {
    list.contains(&(nth as i32)) || list.contains(&(nth as i32 - length as i32 - 1))
}

fn days_in_year(date: NaiveDate) -> u32 {
    if date.leap_year() { 366 } else { 365 }
}
