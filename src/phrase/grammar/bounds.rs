//! Clauses that limit a series: its start, its end, and its exceptions.

use super::time::RANGE;
use super::{date, day, fill, length, time};
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Date, Days, End, Parts, Pick, Point};
use crate::phrase::words;
use crate::schedule::{MAX_COUNT, Span};

pub fn start(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let between = c.eat("between");
    if !between {
        need!((!c.sees("start of|beginning of")).then_some(()));
        let plainly = c.eat("starting|beginning|start|as of|as from|with effect from|first on|first at|first dose");
        need!((c.eat("from") || plainly).then_some(()));
        // "From now until friday" only says where the end is counted from.
        if !plainly && c.maybe(|c| c.expect("now").filter(|()| c.sees(RANGE) || c.at_end())).is_some() {
            return Ok(Some(()));
        }
    }
    // "From monday to friday" is a range of weekdays.
    let is_range = |c: &mut Cursor| day::named_weekdays(c).is_some_and(|days| days.plural && days.weekdays.len() > 1);
    if c.peek(is_range) {
        return Ok((!between).then_some(()));
    }
    let point = need!(point(c, parts, false)?);
    c.eat("onwards");
    fill(c, start, &mut parts.start, point, "the start")?;
    if between {
        need!(c.expect("and|-|to"));
        return finish(c, c.at, parts);
    }
    Ok(Some(()))
}

pub fn until(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let opened = parts.start.as_ref().unwrap_or(&parts.main);
    let has_date = !opened.days.dates.is_empty();
    if c.eat("up until|until|through to|through|up to|ending") {
        c.eat("and including|by");
    } else if c.eat("to") || (has_date || parts.start.is_some()) && c.eat("-") {
        // A dash may only be setting off a time: "Jan 15 - 5pm".
        need!(
            (c.tokens()[start].word == "to" || c.peek(|c| is_days(c) || date::day_number(c).is_some())).then_some(())
        );
    } else {
        return Ok(None);
    }
    // The 12 of "Feb 1 to 12" is a day.
    if has_date && let Some(day) = c.maybe(|c| (!c.peek(is_days)).then(|| date::day_number(c)).flatten()) {
        let days = Days { picks: vec![Pick::Day(day as i32)], bytes: c.since(start), ..Days::default() };
        return fill(c, start, &mut parts.end, End::Until(Box::new(Point { days, times: Vec::new() })), "the end");
    }
    finish(c, start, parts)
}

fn is_days(c: &mut Cursor) -> bool {
    !matches!(day::fragment(c), Ok(None))
}

fn finish(c: &mut Cursor, start: usize, parts: &mut Parts) -> Parsed<()> {
    let Some(point) = point(c, parts, true)? else { return Err(c.unexpected()) };
    fill(c, start, &mut parts.end, End::Until(Box::new(point)), "the end")
}

pub fn days_of_a_month(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let [first, last] = need!(within_a_month(c)?).map(|days| Point { days, times: Vec::new() });
    fill(c, start, &mut parts.start, first, "the start")?;
    fill(c, start, &mut parts.end, End::Until(Box::new(last)), "the end")
}

/// `from 1 to 12 February`.
fn within_a_month(c: &mut Cursor) -> Parsed<[Days; 2]> {
    let start = c.at;
    let between = c.eat("between");
    c.eat("from");
    let first = need!(date::day_number(c));
    need!((c.eat("to|-|through") || between && c.eat("and") || c.at > start + 1 && c.eat("until")).then_some(()));
    let last = need!(date::day_number(c).filter(|last| *last > first));
    c.eat("of");
    let month = need!(c.month());
    let year = date::year(c)?;
    date::check(c, start, Date { year, month, day: last })?;
    let on = |day| Days { dates: vec![Date { year, month, day }], bytes: c.since(start), ..Days::default() };
    Ok(Some([on(first), on(last)]))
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

/// One day, a time, or both. It stops before words that belong to the repeat, as in "from Feb 1 on mondays".
fn point(c: &mut Cursor, parts: &mut Parts, is_end: bool) -> Parsed<Point> {
    let mut point = Point::default();
    loop {
        let has_day = !point.days.is_empty();
        let read = c.attempt(|c| {
            c.skip(if has_day { ",|the|of" } else { "on|the|with" });
            let start = c.at;
            let is_year =
                is_end && !has_day && c.peek(|c| date::year(c).is_ok_and(|year| year.is_some()) && c.at_end());
            if is_year {
                point.days = Days { year: date::year(c)?, bytes: c.since(start), ..Days::default() };
                return Ok(Some(()));
            }
            // A window or a list of times after a date is the repeat's.
            let is_window = has_day && c.peek(|c| matches!(time::window(c, &mut Parts::default()), Ok(Some(()))));
            if point.times.is_empty()
                && !is_window
                && let Some(times) = c.attempt(time::times)?
            {
                let is_own = times.times.len() == 1 && !times.days.plural;
                return Ok(is_own.then(|| time::add(&mut point, times)).flatten());
            }
            let days = match c.attempt(date::dates)? {
                // Not a list or a range: in "between Feb 1 and Feb 5" or "from March to June", the second is the end.
                Some(dates) => Days { dates, bytes: c.since(start), ..Days::default() },
                None => match c.month() {
                    Some(month) => {
                        Days { months: vec![month], year: date::year(c)?, bytes: c.since(start), ..Days::default() }
                    }
                    None => need!(day::fragment(c)?),
                },
            };
            // "The end of the quarter" is one day, though it names four months.
            need!((days.is_single() || !has_day && days.picks.len() == 1).then_some(()));
            need!((!has_day || !c.sees("every|of every")).then_some(()));
            point.days = need!(point.days.merged(&days));
            day::iso_time(c, start, &mut point, &mut parts.zone)?;
            Ok(Some(()))
        })?;
        if read.is_none() {
            return Ok((!point.days.is_empty() || !point.times.is_empty()).then_some(point));
        }
    }
}

/// `for 6 weeks`, `3 times`, `x4`, `the next 3 fridays`.
pub fn length(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let announced = c.eat("for a total of|for|ending after|end after|a total of|total|x|up to");
    if c.eat("the rest of") {
        c.eat("the|this");
        let days = match day::period(c) {
            Some(period) => Days { period: Some((period, 0)), ..Days::default() },
            None if c.eat("day|today") => Days { relative: Some(0), ..Days::default() },
            None => need!(day::months(c)?),
        };
        let point = Point { days: Days { bytes: c.since(start), ..days }, times: Vec::new() };
        return fill(c, start, &mut parts.end, End::Until(Box::new(point)), "the end");
    }
    let is_next = c.eat("the next|next|the coming");
    let is_bare_x = c.at == start + 1 && c.tokens()[start].word == "x";
    let counted = c.maybe(|c| {
        let times = c.choose(&[("twice", 2), ("thrice", 3)]);
        times.or_else(|| {
            c.number()
                .filter(|_| (c.eat("more"), c.eat("times|time|x")).1 || is_bare_x && c.peek(length::unit).is_none())
        })
    });
    let end = if let Some(times) = counted {
        if !(1..=MAX_COUNT).contains(&times) {
            return Err(c.wrong(start, "that count is out of range").hint(format!("use 1 to {MAX_COUNT} times")));
        }
        End::Count { times, in_all: c.eat("in all|in total|total|only") || announced }
    } else if !announced && (!is_next || c.peek(Cursor::number).is_none()) {
        return Ok(None);
    } else if let Some(weeks) =
        c.maybe(|c| c.number().filter(|_| words::weekday(c.word()).is_some_and(|(_, plural)| plural)))
    {
        End::For(Span::days(weeks.saturating_mul(7)))
    } else if let Some(nights) = c.maybe(|c| c.number().filter(|_| c.sees("nights|mornings|evenings"))) {
        End::For(Span::days(nights))
    } else {
        End::For(need!(if is_next { length::interval(c)? } else { length::length(c)? }).0)
    };
    fill(c, start, &mut parts.end, end, "the end")
}

/// `except sundays`, `but not in august`, `except 25 December`.
pub fn except(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    need!(c.expect("except for|except|but not|not|apart from|other than|but"));
    let is_but = c.tokens()[c.at - 1].word == "but";
    let exceptions = c.list(",|and|or", |c| {
        if !is_but {
            c.skip("on|the|at");
        }
        if let Some([first, last]) = c.attempt(range_of_dates)? {
            return Ok(Some((first, Some(last))));
        }
        let start = c.at;
        let dates = c.attempt(date::dates)?.map(|dates| Days { dates, bytes: c.since(start), ..Days::default() });
        Ok(if dates.is_some() { dates } else { day::fragment(c)? }.map(|days| (days, None)))
    })?;
    match exceptions {
        Some(exceptions) => parts.except.extend(exceptions),
        None if is_but => return Ok(None),
        None => return Err(c.unexpected()),
    }
    Ok(Some(()))
}
