//! Clauses about which days: lengths from now, dates, weekdays, months and periods.

use chrono::Weekday;

use super::length::{self, length};
use super::time::RANGE;
use super::{date, fill, months, pick, twice};
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Days, Parts, Period, Point, Shift, Time, WEEKEND, WORKDAYS};
use crate::phrase::words;
use crate::schedule::Span;

pub fn clause(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let days = need!(fragment(c)?);
    // A day that is listed after another is a second one-off.
    let link = c.tokens()[..start].iter().rev().find(|token| token.word != "on").map(|token| token.word.as_str());
    let is_complete = !parts.main.days.is_empty() && parts.main.days.shift.is_none();
    match parts.main.days.merged(&days).filter(|_| !(is_complete && link == Some("and"))) {
        Some(merged) => parts.main.days = merged,
        None if is_complete && matches!(link, Some("and" | ",")) => {
            parts.earlier.push(std::mem::replace(&mut parts.main, Point { days, times: Vec::new() }))
        }
        None => return Err(twice(c, start, "the day")),
    }
    let mut point = Point::default();
    iso_time(c, start, &mut point, &mut parts.zone)?;
    if !point.times.is_empty() {
        super::time::add(&mut parts.main, point).ok_or_else(|| twice(c, start, "the time"))?;
    }
    Ok(Some(()))
}

/// Reads the time and offset that follow, if the days read since `start` were an ISO 8601 date.
pub fn iso_time(c: &mut Cursor, start: usize, point: &mut Point, zone: &mut Option<String>) -> Parsed<()> {
    need!(c.text[c.since(start)].get(..4).filter(|year| year.bytes().all(|byte| byte.is_ascii_digit())));
    let (clock, offset) = need!(c.attempt(date::iso_time)?);
    point.times = vec![Time { clock: Some(clock), part: None }];
    offset.map_or(Ok(Some(())), |offset| fill(c, start, zone, offset, "the zone"))
}

/// One run of words about days.
pub fn fragment(c: &mut Cursor) -> Parsed<Days> {
    let start = c.at;
    let readers: [fn(&mut Cursor) -> Parsed<Days>; 8] =
        [relative, dates, offset, pick::picks, weekdays, months::list, |c| Ok(counted_period(c)), year];
    for read in readers {
        if let Some(days) = c.attempt(read)? {
            return Ok(Some(Days { bytes: c.since(start), ..days }));
        }
    }
    Ok(None)
}

/// Not a list or a range: in "between Feb 1 and Feb 5" or "from March to June", the second is the end.
pub fn single(c: &mut Cursor) -> Parsed<Days> {
    let start = c.at;
    let days = if let Some(dates) = c.attempt(date::dates)? {
        Days { dates, ..Days::default() }
    } else if let Some(month) = c.month() {
        Days { months: vec![month], year: date::year(c)?, ..Days::default() }
    } else if let Some((day, _)) = c.maybe(|c| c.take(|token| words::weekday(&token.word)).filter(|_| c.sees(RANGE))) {
        Days { weekdays: vec![day], ..Days::default() }
    } else {
        need!(fragment(c)?)
    };
    Ok(days.is_single().then(|| Days { bytes: c.since(start), ..days }))
}

pub fn is_days(c: &mut Cursor) -> bool {
    !matches!(fragment(c), Ok(None))
}

pub fn is_written_date(c: &mut Cursor) -> bool {
    date::dates(c).is_ok_and(|dates| dates.is_some())
}

fn relative(c: &mut Cursor) -> Parsed<Days> {
    if c.eat("right now|right away|now") {
        return Ok(Some(Days { offset: Some(Span::default()), ..Days::default() }));
    }
    if c.eat("at the same time|at this time|same time|this time") {
        let months = |months| Span { months, ..Span::default() };
        let spans = [
            ("tomorrow", Span::days(1)),
            ("next week", Span::days(7)),
            ("next month", months(1)),
            ("next year", months(12)),
        ];
        return Ok(c.choose(&spans).map(|span| Days { offset: Some(span), ..Days::default() }));
    }
    c.maybe(|c| c.expect("later").filter(|()| c.sees("today at")));
    let days =
        need!(c.choose(&[("today", 0), ("tomorrow", 1), ("day after tomorrow|overmorrow", 2), ("yesterday", -1),]));
    Ok(Some(Days { relative: Some(days), shift: a_week_on(c), ..Days::default() }))
}

/// The British "friday week" and "tomorrow fortnight".
fn a_week_on(c: &mut Cursor) -> Option<Shift> {
    c.choose(&[("week|after next", 7), ("fortnight", 14)]).map(|days| Shift::After(Span::days(days)))
}

fn dates(c: &mut Cursor) -> Parsed<Days> {
    let mut dates = need!(c.list(",|and|on", date::dates)?).concat();
    // In "3 March and 5 April 2028" the year is of both.
    let year = dates.last().and_then(|date| date.year);
    dates.iter_mut().for_each(|date| date.year = date.year.or(year));
    Ok(Some(Days { dates, ..Days::default() }))
}

/// `in 3 days`, `45 minutes from now`, `a week from`, `the day before`.
fn offset(c: &mut Cursor) -> Parsed<Days> {
    let start = c.at;
    let announced = c.eat("in|after|within|+");
    c.eat("about|exactly|another");
    if c.eat("a few|few|several") {
        return Err(c.wrong(start, "that is not an exact length of time").hint("give a number, like in 3 hours"));
    }
    if let Some(count) = c.maybe(|c| c.number().or_else(|| c.choose(&[("a|next", 1)])).filter(|_| c.eat(pick::WORKDAY)))
    {
        c.eat("from now|from today|later|time");
        return Ok(Some(Days { workdays: Some(count), ..Days::default() }));
    }
    let unnumbered = c.peek(|c| length::unit(c).is_some() && c.sees("after|before|on") && !c.sees("after next"));
    if announced && let Some(number) = c.maybe(|c| c.digits().filter(|(_, digits)| *digits < 4 && c.at_end())) {
        return Err(c.ambiguous(start, &["minutes", "hours", "days"].map(|unit| format!("in {} {unit}", number.0))));
    }
    let (span, _) = need!(if unnumbered { length::interval(c)? } else { length(c)? });
    c.eat("time");
    if c.eat("ago") {
        return Err(c.wrong(start, "that is in the past").hint(format!("did you mean: in {}", span.english())));
    }
    let is_weeks = !announced && span.days % 7 == 0 && span == Span::days(span.days);
    let shift = if c.eat("from now|later|hence|after now") {
        None
    } else if c.eat("before|prior to") {
        Some(Shift::Before(span))
    } else if c.eat("from|after")
        || is_weeks && (c.eat("on") || c.sees("today|tomorrow") || words::weekday(c.word()).is_some())
    {
        Some(Shift::After(span))
    } else {
        None
    };
    Ok(Some(Days { offset: shift.is_none().then_some(span), shift, ..Days::default() }))
}

fn weekdays(c: &mut Cursor) -> Parsed<Days> {
    let next = c.eat("next");
    let this = !next && c.eat("this coming|this|coming");
    // "Next weekend" is one period; "weekends" and "every weekend" are two weekdays.
    let after_every = c.tokens()[..c.at].iter().any(|token| matches!(token.word.as_str(), "every" | "except"));
    if (next || this || !after_every) && c.eat("weekend|over the weekend") {
        return Ok(Some(Days { period: Some((Period::Weekend, 0)), next, ..Days::default() }));
    }
    let days = need!(named_weekdays(c));
    let shift = days.is_single().then(|| a_week_on(c)).flatten();
    let period = (this || next).then_some((Period::Week, next.into())).filter(|_| !days.is_single());
    Ok(Some(Days { next: next && period.is_none(), this, shift, period, ..days }))
}

/// `friday`, `mon/wed/fri`, `mon-fri`, `weekdays and saturdays`.
pub fn named_weekdays(c: &mut Cursor) -> Option<Days> {
    let mut days = Days::default();
    let one = |c: &mut Cursor| c.take(|token| words::weekday(&token.word));
    while let Some((more, plural)) = c.maybe(|c| {
        if !days.weekdays.is_empty() {
            // In "every other friday and every monday" the two differ.
            let has_other = c.tokens().iter().any(|token| token.word == "other");
            c.skip(if has_other { ",|and|/|+|on" } else { ",|and|/|+|on|every" });
        }
        if let Some(group) = c.choose(&[
            (pick::WORKDAY, &WORKDAYS[..]),
            ("m - f", &WORKDAYS),
            ("weekends|weekend day|weekend", &WEEKEND),
        ]) {
            return Some((group.to_vec(), true));
        }
        let (first, plural) = one(c)?;
        let last = c.maybe(|c| {
            c.expect(RANGE)?;
            one(c).filter(|_| !c.peek(|c| (c.skip(",|the"), is_written_date(c)).1))
        });
        let range = std::iter::successors(Some(first), |day| last.filter(|(last, _)| last != day).map(|_| day.succ()));
        Some((range.collect::<Vec<Weekday>>(), plural || last.is_some()))
    }) {
        days.add_weekdays(more);
        days.plural |= plural;
    }
    (!days.is_empty()).then_some(days)
}

pub fn period(c: &mut Cursor) -> Option<Period> {
    c.choose(&[("week", Period::Week), ("month", Period::Month), ("quarter", Period::Quarter), ("year", Period::Year)])
}

/// `next week`, `this month`, `the week after next`.
fn counted_period(c: &mut Cursor) -> Option<Days> {
    c.eat("in|during");
    let period = match c.choose(&[("this coming|next|coming", 1), ("this", 0), ("last", -1)]) {
        Some(shift) => (period(c)?, shift),
        None => (period(c)?, c.expect("after next").map(|()| 2)?),
    };
    Some(Days { period: Some(period), ..Days::default() })
}

fn year(c: &mut Cursor) -> Parsed<Days> {
    need!(c.expect("in|during"));
    Ok(date::year(c)?.map(|year| Days { year: Some(year), ..Days::default() }))
}
