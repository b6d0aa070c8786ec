//! The clause that leaves days out of a repeat.

use super::bounds::within_a_month;
use super::{date, day};
use crate::base::problem::Problem;
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Date, Days, Parts};

/// `except sundays`, `but not in august`, `except 25 December`.
pub fn clause(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    need!(c.expect("except for|except|but not|not|apart from|other than|but"));
    let is_but = c.follows(c.at, "but");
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
    if let Some([first, last]) = c.attempt(range)? {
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
    let days = Days { bytes: c.since(start), ..days };
    check_what_follows(c, &days)?;
    Ok(Some((days, None)))
}

/// Refuses words that could belong to the exception as well as to the series.
fn check_what_follows(c: &mut Cursor, days: &Days) -> Result<(), Problem> {
    let start = c.at;
    let narrows = |c: &mut Cursor| {
        c.maybe(|c| c.expect(",").filter(|()| c.sees("in|during|this|next")));
        day::fragment(c).ok()?.filter(|more| !more.months.is_empty() || more.period.is_some() || more.year.is_some())
    };
    let extends = |c: &mut Cursor| c.expect("to").filter(|()| day::is_days(c));
    if days.is_only_weekdays() && c.maybe(narrows).is_some() || !days.plural && c.maybe(extends).is_some() {
        return Err(c
            .wrong(start, "does this limit the reminder, or what is left out?")
            .hint("to limit the reminder, put it before the exception, like: daily in June except fridays")
            .hint("to leave days out, give their dates, like: except 4 June, 7 to 11 June"));
    }
    Ok(())
}

/// `24 Dec to 2 Jan`, `Dec 24-26`, `tomorrow to friday`. A bare "until" is left to end the series.
fn range(c: &mut Cursor) -> Parsed<[Days; 2]> {
    if let Some(range) = c.attempt(within_a_month)? {
        return Ok(Some(range));
    }
    let (between, from) = (c.eat("between"), c.eat("from"));
    let mut first = need!(edge(c)?);
    need!((c.eat("to|-|through") || between && c.eat("and") || from && c.eat("until")).then_some(()));
    let start = c.at;
    let last = match (c.attempt(edge)?, &first.dates[..]) {
        (Some(last), _) if first.dates.is_empty() || last.picks.is_empty() || !comes_round(&last) => last,
        (_, [first]) => {
            c.at = start;
            c.eat("the");
            let last = next_with_day(*first, need!(date::day_number(c)));
            date::check(c, start, last)?;
            Days { dates: vec![last], bytes: c.since(start), ..Days::default() }
        }
        _ => return Ok(None),
    };
    // "Monday to Friday" and "June to August" are left out each time, so they are not one range.
    need!((!comes_round(&first) || !first.months.is_empty() && !comes_round(&last)).then_some(()));
    first.share_year_of(&last);
    Ok(Some([first, last]))
}

fn edge(c: &mut Cursor) -> Parsed<Days> {
    c.eat("the");
    let start = c.at;
    let days = need!(day::single(c)?.filter(|days| days.offset.is_none()));
    // The weekday of "friday 15 Jan" is checked against its date.
    let dates = if days.weekdays.is_empty() { None } else { c.attempt(date::dates)? };
    let days = need!(days.merged(&Days { dates: dates.unwrap_or_default(), ..Days::default() }));
    Ok(days.is_single().then(|| Days { bytes: c.since(start), ..days }))
}

/// Whether it is only a weekday, a month or a day of the month.
fn comes_round(days: &Days) -> bool {
    Days { weekdays: Vec::new(), months: Vec::new(), picks: Vec::new(), ..days.clone() }.is_empty()
}

/// The 2 of "Dec 24 to 2" is in January.
fn next_with_day(first: Date, day: u32) -> Date {
    let month = if day < first.day { first.month % 12 + 1 } else { first.month };
    Date { year: first.year.map(|year| year + i32::from(month < first.month)), month, day }
}
