//! Months named without a day.

use super::{IN_EXCEPTION, date, weekday};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::tree::{Day, Month};

/// The longest range of months, which is ten years.
const MOST_MONTHS: i32 = 120;

/// `in march`, `june to august`, `next april`, `December 2027 and January 2028`.
pub(super) fn list(c: &mut TokenCursor) -> Parsed<Day> {
    c.eat("in|all of");
    let which = weekday::which(c);
    c.eat("the month of|month of");
    let first = c.at;
    let separators = if c.has_passed(IN_EXCEPTION) { ",|and|/|or" } else { ",|and|/" };
    let mut months = need!(c.list(separators, |c| month_or_range(c, first))?).concat();
    share_years(&mut months);
    Ok(Some(Day::Months(months, which)))
}

/// One item of the list that begins at token `list_start`.
fn month_or_range(c: &mut TokenCursor, list_start: usize) -> Parsed<Vec<Month>> {
    let start = c.at;
    let from = need!(month(c)?);
    let Some(to) = c.attempt(|c| if c.eat("to|-|through") { month(c) } else { Ok(None) })? else {
        // In "June and July to 15 August", July begins a range of days and is not in the list.
        need!(that start == list_start || !c.sees("to|-"));
        return Ok(Some(vec![from]));
    };
    match range(from, to) {
        Some(months) => Ok(Some(months)),
        None => Err(c.wrong(start, "a range of months runs forwards, for at most ten years").hint("check the years")),
    }
}

fn month(c: &mut TokenCursor) -> Parsed<Month> {
    let month = need!(c.month());
    need!(that !date::sees_day_number(c));
    Ok(Some(Month { month, year: date::year(c)? }))
}

/// From one month through another. Without years it may pass the end of the year, as "November to February" does.
pub(crate) fn range(first: Month, last: Month) -> Option<Vec<Month>> {
    let mut ends = [first, last];
    share_years(&mut ends);
    let has_years = ends[0].year.is_some();
    let [from, to] = ends.map(months_since_year_zero);
    let length = if has_years { to - from } else { (to - from).rem_euclid(12) };
    if !(0..MOST_MONTHS).contains(&length) {
        return None;
    }
    let mut months = Vec::new();
    for number in from..=from + length {
        months.push(Month { year: has_years.then_some(number / 12), month: number as u32 % 12 + 1 });
    }
    Some(months)
}

fn months_since_year_zero(Month { year, month }: Month) -> i32 {
    year.unwrap_or(0) * 12 + month as i32 - 1
}

/// Gives each month without a year that of its neighbour, the later one if it can. A list runs forwards, so in
/// "December and January 2028" December is in 2027.
pub(super) fn share_years(months: &mut [Month]) {
    for index in (1..months.len()).rev() {
        if let (None, Some(year)) = (months[index - 1].year, months[index].year) {
            months[index - 1].year = Some(year - years_apart(months[index - 1], months[index]));
        }
    }
    for index in 1..months.len() {
        if let (Some(year), None) = (months[index - 1].year, months[index].year) {
            months[index].year = Some(year + years_apart(months[index - 1], months[index]));
        }
    }
}

fn years_apart(earlier: Month, later: Month) -> i32 {
    i32::from(earlier.month > later.month)
}
