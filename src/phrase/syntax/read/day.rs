//! Clauses about which days: lengths from now, dates, weekdays, months and periods.

use super::time::{self, RANGE};
use super::{Clause, IN_EXCEPTION, ParsedClauses, counted, date, length, months, moves, pick, range, weekday, working};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::tree::{Cadence, Day, Days, Month, Period, Shift, Which};
use crate::schedule::Span;

pub(super) fn clause(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    let is_named = c.is_at(date::holiday);
    let days = need!(fragment(c)?);
    // "Except Christmas" is each Christmas.
    let is_yearly = is_named && c.has_passed(IN_EXCEPTION) && days.value.yearless_dates().is_some();
    let is_counted = matches!(days.value, Day::In(_) | Day::InWeekdays(..) | Day::InWorkdays(..));
    let mut clauses = vec![if days.value.is_stretch() { Clause::Within(days) } else { Clause::Days(days) }];
    // "2 weeks later" and "then after 2 weeks" count from the part before.
    let is_later = c.follows(c.at, "later") || c.tokens()[start].word == "after" && c.follows(start, "then");
    if is_counted && is_later {
        clauses.push(Clause::Thereafter);
    }
    if is_yearly {
        clauses.push(Clause::Cadence(Cadence::YEARLY));
    }
    if let Some(time) = time::after_iso_date(c, start)? {
        clauses.push(Clause::times(vec![time]));
    }
    Ok(Some(clauses))
}

/// "The next morning" and "the day after" count from the part before, or else from today.
pub(super) fn the_next_day(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    c.skip("on|the");
    let is_found = if c.eat("day after") {
        !c.is_at(|c| narrowed(c, fragment))
    } else {
        c.eat("next") && (time::is_day_part(c.word()) || c.eat("day"))
    };
    need!(that is_found);
    Ok(Some(vec![Clause::Days(c.said(start, Day::Today(1))), Clause::Thereafter]))
}

/// One way of naming days. "Friday 15 January" is two fragments, which `narrowed` puts together.
pub(super) fn fragment(c: &mut TokenCursor) -> Parsed<Days> {
    let start = c.at;
    let readers: [fn(&mut TokenCursor) -> Parsed<Day>; 12] = [
        relative,
        dates,
        week_of,
        weekday::beside,
        moves::moved_days,
        counted::day,
        pick::picks,
        working::days,
        weekday::days,
        months::list,
        counted_period,
        date::years,
    ];
    for read in readers {
        if let Some(day) = c.attempt(read)? {
            return Ok(Some(c.said(start, day)));
        }
    }
    Ok(None)
}

/// One day or stretch, and not a list or a range. In "between Feb 1 and Feb 5" or "from March to June" it stops before
/// the second.
pub(super) fn single(c: &mut TokenCursor) -> Parsed<Days> {
    let start = c.at;
    let day = if let Some(dates) = c.attempt(date::dates)? {
        Day::Dates(dates)
    } else if let Some(month) = c.month() {
        Day::Months(vec![Month { month, year: date::year(c)? }], Which::Bare)
    } else if let Some(year) = c.maybe(date::bare_year) {
        Day::Years(vec![year])
    } else if let Some(weekday) = c.maybe(weekday_before_a_range) {
        weekday
    } else {
        need!(fragment(c)?).value
    };
    need!(that day.is_single());
    Ok(Some(c.said(start, day)))
}

/// The "Monday" of "from Monday to Friday", which `fragment` would read as five weekdays.
fn weekday_before_a_range(c: &mut TokenCursor) -> Option<Day> {
    let which = weekday::which(c);
    let day = c.singular_weekday()?;
    let opens_a_range = c.sees(RANGE) || c.sees("and") && c.has_passed("between");
    if opens_a_range { Some(Day::Weekdays(vec![day], which)) } else { None }
}

/// Days with the words that narrow them: "Friday 15 January", "Tuesday of next week".
pub(super) fn narrowed(c: &mut TokenCursor, read: fn(&mut TokenCursor) -> Parsed<Days>) -> Parsed<Days> {
    c.skip("on|the");
    let mut days = need!(read(c)?);
    while let Some(narrower) = c.attempt(|c| narrow_once(c, &days))? {
        days = narrower;
    }
    Ok(Some(days))
}

fn narrow_once(c: &mut TokenCursor, days: &Days) -> Parsed<Days> {
    c.skip(",|the|of");
    let more = need!(single(c)?);
    need!(that more.value != days.value && !c.sees("every|of every"));
    // In "starting 1 February, Monday to Friday" the weekday is not that of the date.
    let opens_a_range = matches!(more.value, Day::Weekdays(..)) && c.sees("to|-|through");
    need!(that !opens_a_range);
    Ok(days.refined(&more))
}

/// Whether a valid date comes next.
pub(super) fn is_written_date(c: &mut TokenCursor) -> bool {
    matches!(c.peek(date::dates), Ok(Some(_)))
}

/// `now`, `tomorrow`, `this time next week`.
fn relative(c: &mut TokenCursor) -> Parsed<Day> {
    let start = c.at;
    let adds_a_length = c.peek(|c| c.eat("now +|now plus") && c.is_at(length::length));
    if !adds_a_length && c.eat("right now|right away|now") {
        return Ok(Some(Day::In(Span::default())));
    }
    if c.eat("at the same time|at this time|same time|this time") {
        let spans = [
            ("tomorrow", Span::days(1)),
            ("next week", Span::days(7)),
            ("next month", length::months(1)),
            ("next year", length::months(12)),
        ];
        return Ok(c.choose(&spans).map(Day::In));
    }
    if c.sees("later today at") {
        c.eat("later");
    }
    let days =
        need!(c.choose(&[("today", 0), ("tomorrow", 1), ("day after tomorrow|overmorrow", 2), ("yesterday", -1)]));
    Ok(Some(a_week_on(c, start, Day::Today(days))))
}

/// The British "friday week" and "tomorrow fortnight".
pub(super) fn a_week_on(c: &mut TokenCursor, start: usize, day: Day) -> Day {
    let days = c.said(start, day);
    match c.choose(&[("week|after next", 7), ("fortnight", 14)]) {
        Some(later) => Day::Shifted(days.into(), vec![Shift::After(Span::days(later))]),
        None => days.value,
    }
}

/// A list of dates. Those without a year take it from their neighbours.
fn dates(c: &mut TokenCursor) -> Parsed<Day> {
    let start = c.at;
    let mut has_a_year = false;
    let separators = if c.has_passed(IN_EXCEPTION) { ",|and|on|or" } else { ",|and|on" };
    let listed = c.list(separators, |c| {
        let is_first = c.at == start;
        let dates = need!(date::dates(c)?);
        // In "19 April 2027 and 26 May every year" the second is not of that year.
        let stands_alone = range::goes_on(c) || has_a_year && c.sees("every year|yearly");
        need!(that is_first || !stands_alone);
        has_a_year |= dates[0].year.is_some();
        Ok(Some(dates))
    })?;
    let mut dates = need!(listed).concat();
    let mut months: Vec<Month> = dates.iter().map(|date| Month { year: date.year, month: date.month }).collect();
    months::share_years(&mut months);
    for (date, month) in dates.iter_mut().zip(months) {
        date.year = month.year;
    }
    Ok(Some(Day::Dates(dates)))
}

/// `the week of 15 March`.
fn week_of(c: &mut TokenCursor) -> Parsed<Day> {
    c.eat("in the");
    // In "every week starting 15 March" the week is the repeat's.
    need!(that !c.follows(c.at, "every|other|a|per|next|this"));
    need!(that c.eat("week of|week beginning|week starting"));
    let day = need!(narrowed(c, single)?);
    need!(that matches!(day.value.core(), Day::Dates(_) | Day::Picks(_)));
    Ok(Some(Day::WeekOf(day.into())))
}

pub(super) fn period(c: &mut TokenCursor) -> Option<Period> {
    c.choose(&[("week", Period::Week), ("month", Period::Month), ("quarter", Period::Quarter), ("year", Period::Year)])
}

/// `next week`, `this month`, `the week after next`.
fn counted_period(c: &mut TokenCursor) -> Parsed<Day> {
    c.eat("in|all of|all");
    let count = c.choose(&[("this coming|next|coming", 1), ("this", 0), ("last", -1)]);
    let period = need!(period(c));
    match count {
        Some(count) => Ok(Some(Day::Period(period, count))),
        None if c.eat("after next") => Ok(Some(Day::Period(period, 2))),
        None => Ok(None),
    }
}
