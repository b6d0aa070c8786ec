//! The clause that leaves days out of a repeat.

use super::bounds::within_a_month;
use super::{date, day};
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Date, Days, Parts};

/// `except sundays`, `but not in august`, `except 25 December`.
pub fn clause(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    need!(c.expect("except for|except|but not|not|apart from|other than|but"));
    let is_but = c.tokens()[c.at - 1].word == "but";
    let exceptions = c.list(",|and|or", exception)?;
    match exceptions {
        Some(exceptions) => parts.except.extend(exceptions),
        None if is_but => return Ok(None),
        None => return Err(c.unexpected()),
    }
    Ok(Some(()))
}

fn exception(c: &mut Cursor) -> Parsed<(Days, Option<Days>)> {
    c.skip("on|the|at|over");
    if let Some([first, last]) = c.attempt(range_of_dates)? {
        return Ok(Some((first, Some(last))));
    }
    let start = c.at;
    let mut days = match c.attempt(date::dates)? {
        Some(dates) => Days { dates, ..Days::default() },
        None if c.sees("weekend") => need!(day::named_weekdays(c)),
        None => need!(day::fragment(c)?),
    };
    // In "except monday next week" and "except friday 15 Jan", what follows the weekday says which one.
    if !days.weekdays.is_empty() && !days.plural {
        let which =
            c.attempt(|c| Ok(day::fragment(c)?.filter(|more| more.period.is_some() || !more.dates.is_empty())))?;
        days = need!(days.merged(&which.unwrap_or_default()));
    }
    Ok(Some((Days { bytes: c.since(start), ..days }, None)))
}

/// `24 Dec to 2 Jan`, `Dec 24-26`. A bare "until" is left to end the series.
fn range_of_dates(c: &mut Cursor) -> Parsed<[Days; 2]> {
    if let Some(range) = c.attempt(within_a_month)? {
        return Ok(Some(range));
    }
    let start = c.at;
    let (between, from) = (c.eat("between"), c.eat("from"));
    let first = need!(date::dates(c)?.filter(|dates| dates.len() == 1))[0];
    need!((c.eat("to|-|through") || between && c.eat("and") || from && c.eat("until")).then_some(()));
    let last = match date::dates(c)?.as_deref() {
        Some([last]) => *last,
        Some(_) => return Ok(None),
        None => Date { day: need!(date::day_number(c)), ..first },
    };
    date::check(c, start, last)?;
    Ok(Some([first, last].map(|date| Days { dates: vec![date], bytes: c.since(start), ..Days::default() })))
}
