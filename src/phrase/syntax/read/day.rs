//! Clauses about which days: lengths from now, dates, weekdays, months and periods.

use super::time::{self, RANGE};
use super::{Clause, Found, IN_EXCEPTION, counted, date, months, pick, weekday, working};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::words;
use crate::phrase::tree::{Cadence, Date, Day, Days, Month, Period, Shift, Which};
use crate::schedule::Span;

pub fn clause(c: &mut Cursor) -> Found {
    let start = c.at;
    let is_named = c.is_at(date::holiday);
    let days = need!(fragment(c)?);
    // "Except Christmas" is each Christmas.
    let is_yearly = is_named && c.has_passed(IN_EXCEPTION) && days.value.yearless_dates().is_some();
    let is_counted = matches!(days.value, Day::In(_) | Day::InWeekdays(..) | Day::InWorkdays(..));
    let mut clauses = vec![if days.value.is_stretch() { Clause::Within(days) } else { Clause::Days(days) }];
    clauses.extend(
        (is_counted && (c.follows(c.at, "later") || c.tokens()[start].word == "after" && c.follows(start, "then")))
            .then_some(Clause::Thereafter),
    );
    clauses.extend(is_yearly.then_some(Clause::Cadence(Cadence::YEARLY)));
    clauses.extend(time::after_iso_date(c, start)?.map(|time| Clause::times(vec![time])));
    Ok(Some(clauses))
}

/// "The next morning" and "the day after" count from the part before, or else from today.
pub fn the_next_day(c: &mut Cursor) -> Found {
    let start = c.at;
    c.skip("on|the");
    let is_found = if c.eat("day after") {
        !c.is_at(|c| narrowed(c, fragment))
    } else {
        c.eat("next") && (time::is_day_part(c.word()) || c.eat("day"))
    };
    Ok(is_found.then(|| vec![Clause::Days(c.said(start, Day::Today(1))), Clause::Thereafter]))
}

/// One run of words about days.
pub fn fragment(c: &mut Cursor) -> Parsed<Days> {
    let start = c.at;
    let readers: [fn(&mut Cursor) -> Parsed<Day>; 12] = [
        relative,
        dates,
        week_of,
        weekday::beside,
        working::moved_days,
        counted::day,
        pick::picks,
        working::days,
        weekday::days,
        months::list,
        |c| Ok(counted_period(c)),
        date::years,
    ];
    let found = readers.into_iter().find_map(|read| c.attempt(read).transpose()).transpose()?;
    Ok(found.map(|day| c.said(start, day)))
}

/// Not a list or a range: in "between Feb 1 and Feb 5" or "from March to June", the second is the end.
pub fn single(c: &mut Cursor) -> Parsed<Days> {
    let start = c.at;
    let one_weekday = |c: &mut Cursor| {
        let which = weekday::which(c);
        let (day, _) = c.take(|token| words::weekday(&token.word)).filter(|(_, is_plural)| !is_plural)?;
        (c.sees(RANGE) || c.sees("and") && c.has_passed("between")).then(|| Day::Weekdays(vec![day], which))
    };
    let day = if let Some(dates) = c.attempt(date::dates)? {
        Day::Dates(dates)
    } else if let Some(month) = c.month() {
        Day::Months(vec![Month { month, year: date::year(c)? }], Which::Bare)
    } else if let Some(year) = c.maybe(date::bare_year) {
        Day::Years(vec![year])
    } else if let Some(weekday) = c.maybe(one_weekday) {
        weekday
    } else {
        need!(fragment(c)?).value
    };
    Ok(day.is_single().then(|| c.said(start, day)))
}

/// Days with the words that narrow them: "Friday 15 January", "Tuesday of next week".
pub fn narrowed(c: &mut Cursor, read: fn(&mut Cursor) -> Parsed<Days>) -> Parsed<Days> {
    c.skip("on|the");
    let mut days = need!(read(c)?);
    while let Some(narrower) = c.attempt(|c| {
        c.skip(",|the|of");
        let more = need!(single(c)?.filter(|more| more.value != days.value && !c.sees("every|of every")));
        // In "starting 1 February, Monday to Friday" the weekday is not that of the date.
        let opens_a_range = matches!(more.value, Day::Weekdays(..)) && c.sees("to|-|through");
        Ok(days.refined(&more).filter(|_| !opens_a_range))
    })? {
        days = narrower;
    }
    Ok(Some(days))
}

pub fn is_written_date(c: &mut Cursor) -> bool {
    c.peek(date::dates).is_ok_and(|dates| dates.is_some())
}

fn relative(c: &mut Cursor) -> Parsed<Day> {
    let start = c.at;
    let adds_a_length = c.peek(|c| c.eat("now +|now plus") && c.is_at(super::length::length));
    if !adds_a_length && c.eat("right now|right away|now") {
        return Ok(Some(Day::In(Span::default())));
    }
    if c.eat("at the same time|at this time|same time|this time") {
        let months = |months| Span { months, ..Span::default() };
        let spans = [
            ("tomorrow", Span::days(1)),
            ("next week", Span::days(7)),
            ("next month", months(1)),
            ("next year", months(12)),
        ];
        return Ok(c.choose(&spans).map(Day::In));
    }
    c.maybe(|c| c.expect("later").filter(|()| c.sees("today at")));
    let days =
        need!(c.choose(&[("today", 0), ("tomorrow", 1), ("day after tomorrow|overmorrow", 2), ("yesterday", -1)]));
    Ok(Some(a_week_on(c, start, Day::Today(days))))
}

/// The British "friday week" and "tomorrow fortnight".
pub fn a_week_on(c: &mut Cursor, start: usize, day: Day) -> Day {
    let days = c.said(start, day);
    match c.choose(&[("week|after next", 7), ("fortnight", 14)]) {
        Some(later) => Day::Shifted(days.into(), vec![Shift::After(Span::days(later))]),
        None => days.value,
    }
}

fn dates(c: &mut Cursor) -> Parsed<Day> {
    let (first, mut has_a_year) = (c.at, false);
    let separators = if c.has_passed(IN_EXCEPTION) { ",|and|on|or" } else { ",|and|on" };
    let listed = c.list(separators, |c| {
        let is_first = c.at == first;
        let dates = need!(date::dates(c)?);
        // In "19 April 2027 and 26 May every year" the second is not of that year.
        let stands_alone = super::range::goes_on(c) || has_a_year && c.sees("every year|yearly");
        has_a_year |= dates[0].year.is_some();
        Ok((is_first || !stands_alone).then_some(dates))
    });
    let dates = need!(listed?).concat();
    let mut months: Vec<Month> = dates.iter().map(|date| Month { year: date.year, month: date.month }).collect();
    months::share_years(&mut months);
    Ok(Some(Day::Dates(
        dates.into_iter().zip(months).map(|(date, Month { year, .. })| Date { year, ..date }).collect(),
    )))
}

/// `the week of 15 March`.
fn week_of(c: &mut Cursor) -> Parsed<Day> {
    c.eat("in the");
    need!(
        c.expect("week of|week beginning|week starting")
            .filter(|()| !c.follows(c.at - 2, "every|other|a|per|next|this"))
    );
    let day = need!(narrowed(c, single)?);
    Ok(matches!(day.value.core(), Day::Dates(_) | Day::Picks(_)).then(|| Day::WeekOf(day.into())))
}

pub fn period(c: &mut Cursor) -> Option<Period> {
    c.choose(&[("week", Period::Week), ("month", Period::Month), ("quarter", Period::Quarter), ("year", Period::Year)])
}

/// `next week`, `this month`, `the week after next`.
fn counted_period(c: &mut Cursor) -> Option<Day> {
    c.eat("in|all of|all");
    match c.choose(&[("this coming|next|coming", 1), ("this", 0), ("last", -1)]) {
        Some(count) => Some(Day::Period(period(c)?, count)),
        None => Some(Day::Period(period(c)?, c.expect("after next").map(|()| 2)?)),
    }
}
