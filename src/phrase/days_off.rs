//! The dates of the config file's `days_off`. They mean the same whenever they are read.

use chrono::{Datelike, NaiveDate};

use super::tree::{Date, Day, DayOrRange};
use super::{check_length, syntax};
use crate::holidays::OWN_YEARS;

/// Reads a date or a range of dates, and returns each of its days. One without a year stands for every year.
pub fn read_days_off(text: &str) -> Option<Vec<NaiveDate>> {
    check_length(text).ok()?;
    let DayOrRange { first, last } = syntax::stretch(text, None).ok()?.root;
    if !first.times.is_empty() {
        return None;
    }
    match (first.days?.value, last) {
        (Day::Dates(dates), None) => {
            let mut all = Vec::new();
            for date in dates {
                all.extend(range(date, date)?);
            }
            Some(all)
        }
        (Day::Season(first, last), None) => range(first, last),
        (Day::Range(first, last), None) => range(only_date(&first.value)?, only_date(&last.value)?),
        (first, Some(last)) => range(only_date(&first)?, only_date(&last.value)?),
        _ => None,
    }
}

fn only_date(day: &Day) -> Option<Date> {
    match day {
        Day::Dates(dates) if dates.len() == 1 => Some(dates[0]),
        _ => None,
    }
}

fn range(first: Date, last: Date) -> Option<Vec<NaiveDate>> {
    let years_apart = i32::from((last.month, last.day) < (first.month, first.day));
    let (first_year, last_year) = match (first.year, last.year) {
        (None, None) => {
            let mut all = Vec::new();
            for year in OWN_YEARS {
                all.extend(days(first, year, last, year + years_apart));
            }
            return Some(all);
        }
        (Some(year), None) => (year, year + years_apart),
        (None, Some(year)) => (year - years_apart, year),
        (Some(first_year), Some(last_year)) => (first_year, last_year),
    };
    if !OWN_YEARS.contains(&last_year) || last_year - first_year > 1 {
        return None;
    }
    let all = days(first, first_year, last, last_year);
    if all.is_empty() { None } else { Some(all) }
}

/// Lists the days from one date to another. They are compared as numbers, because either end may be 29 February in a
/// year that has none.
fn days(first: Date, first_year: i32, last: Date, last_year: i32) -> Vec<NaiveDate> {
    let Some(start) = NaiveDate::from_ymd_opt(first_year, first.month, 1) else { return Vec::new() };
    let mut all = Vec::new();
    for day in start.iter_days() {
        let numbers = (day.year(), day.month(), day.day());
        if numbers < (first_year, first.month, first.day) {
            continue;
        }
        if numbers > (last_year, last.month, last.day) {
            break;
        }
        all.push(day);
    }
    all
}
