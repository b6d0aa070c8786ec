//! Months named without a day.

use super::{IN_EXCEPTION, date, weekday};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::tree::{Day, Month};

/// The longest range of months, which is ten years.
const MOST_MONTHS: i32 = 120;

/// `in march`, `june to august`, `next april`, `December 2027 and January 2028`.
pub fn list(c: &mut Cursor) -> Parsed<Day> {
    c.eat("in|all of");
    let which = weekday::which(c);
    c.eat("the month of|month of");
    let first = c.at;
    let separators = if c.has_passed(IN_EXCEPTION) { ",|and|/|or" } else { ",|and|/" };
    let listed = c.list(separators, |c| {
        let start = c.at;
        let from = need!(month(c)?);
        let Some(to) = c.attempt(|c| if c.eat("to|-|through") { month(c) } else { Ok(None) })? else {
            // In "June and July to 15 August", July begins a range.
            return Ok((start == first || !c.sees("to|-")).then(|| vec![from]));
        };
        let too_long =
            || c.wrong(start, "a range of months runs forwards, for at most ten years").hint("check the years");
        range(from, to).map(Some).ok_or_else(too_long)
    });
    let mut months = need!(listed?).concat();
    share_years(&mut months);
    Ok(Some(Day::Months(months, which)))
}

fn month(c: &mut Cursor) -> Parsed<Month> {
    let month = need!(c.month().filter(|_| c.peek(date::day_number).is_none()));
    Ok(Some(Month { month, year: date::year(c)? }))
}

/// From one month through another.
pub fn range(first: Month, last: Month) -> Option<Vec<Month>> {
    let mut ends = [first, last];
    share_years(&mut ends);
    let number = |Month { year, month }| year.unwrap_or(0) * 12 + month as i32 - 1;
    let from = number(ends[0]);
    let length = if ends[0].year.is_some() { number(ends[1]) - from } else { (number(last) - from).rem_euclid(12) };
    let month = |number: i32| Month { year: ends[0].year.map(|_| number / 12), month: number as u32 % 12 + 1 };
    (0..MOST_MONTHS).contains(&length).then(|| (from..=from + length).map(month).collect())
}

/// A list runs forwards, so in "December and January 2028" December is of 2027.
pub fn share_years(months: &mut [Month]) {
    for index in (1..months.len()).rev() {
        let (earlier, later) = (months[index - 1], months[index]);
        months[index - 1].year = earlier.year.or(later.year.map(|year| year - i32::from(earlier.month > later.month)));
    }
    for index in 1..months.len() {
        let (earlier, later) = (months[index - 1], months[index]);
        months[index].year = later.year.or(earlier.year.map(|year| year + i32::from(earlier.month > later.month)));
    }
}
