//! Clauses about which days: lengths from now, dates, weekdays, months and periods.

use chrono::Weekday;

use super::length::{self, length};
use super::time::{self, RANGE};
use super::{Clause, Found, IN_EXCEPTION, date, months, pick};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::tree::{Cadence, Date, Day, Days, Month, Period, Pick, Shift, WEEKEND, WORKDAYS, Which};
use crate::schedule::Span;

pub fn clause(c: &mut Cursor) -> Found {
    let start = c.at;
    let is_named = c.is_at(date::holiday);
    let days = need!(fragment(c)?);
    // "Except Christmas" is each Christmas.
    let is_yearly = is_named && c.has_passed(IN_EXCEPTION) && days.value.yearless_dates().is_some();
    let is_counted = matches!(days.value, Day::In(_) | Day::InWeekdays(..));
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

/// In a monthly repeat, "but only on weekdays" leaves the other days out.
pub fn only_on_some_weekdays(c: &mut Cursor) -> Option<Vec<Clause>> {
    c.expect("but only on|only on").filter(|()| c.has_passed("month|monthly"))?;
    let start = c.at;
    let (kept, _) = named_weekdays(c).filter(|_| c.at_end() || c.sees(",|until|from|starting"))?;
    let others: Vec<Weekday> = WORKDAYS.into_iter().chain(WEEKEND).filter(|day| !kept.contains(day)).collect();
    let names_days = c.tokens()[..start].iter().any(|token| matches!(token.kind, Kind::Ordinal(_)));
    (names_days && !others.is_empty())
        .then(|| vec![Clause::Except, Clause::Days(c.said(start, Day::Weekdays(others, Which::Plural)))])
}

/// One run of words about days.
pub fn fragment(c: &mut Cursor) -> Parsed<Days> {
    let start = c.at;
    let readers: [fn(&mut Cursor) -> Parsed<Day>; 10] = [
        relative,
        dates,
        week_of,
        weekday_beside,
        counted,
        pick::picks,
        weekdays,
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
        let which = which(c);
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
    if c.eat("right now|right away|now") {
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
fn a_week_on(c: &mut Cursor, start: usize, day: Day) -> Day {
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

/// `in 3 days`, `45 minutes from now`, `3 fridays from now`, `a week from friday`, `the day before 3 March`.
fn counted(c: &mut Cursor) -> Parsed<Day> {
    let start = c.at;
    let announced = c.eat("in|after|within|+");
    c.eat("about|exactly|another");
    if c.eat("a few|few|several") {
        return Err(c.wrong(start, "that is not an exact length of time").hint("give a number, like in 3 hours"));
    }
    if let Some(day) = c.maybe(|c| counted_weekdays(c, announced)) {
        return Ok(Some(day));
    }
    let unnumbered = c.peek(|c| length::unit(c).is_some() && c.sees("after|before|on") && !c.sees("after next"));
    if announced && let Some(number) = c.maybe(|c| c.digits().filter(|(_, digits)| *digits < 4 && c.at_end())) {
        return Err(c.ambiguous(start, &["minutes", "hours", "days"].map(|unit| format!("in {} {unit}", number.0))));
    }
    let spans = match if announced { None } else { c.attempt(listed_lengths)? } {
        Some(spans) => spans,
        None => vec![need!(if unnumbered { length::interval(c)? } else { length(c)? }).0],
    };
    let span = spans[0];
    c.eat("time");
    if c.eat("ago") {
        let ahead = format!("in {}", span.english());
        return Err(c.wrong(start, "that is in the past").did_you_mean(c.since(start), &ahead));
    }
    let is_weeks = !announced && span.days % 7 == 0 && span == Span::days(span.days);
    let shift: fn(Span) -> Shift = if c.eat("from now|later|hence|after now") {
        return Ok(Some(Day::In(span)));
    } else if c.eat("before|prior to|ahead of") {
        Shift::Before
    } else if c.eat("from|after")
        || is_weeks && (c.eat("on") || c.sees("today|tomorrow") || words::weekday(c.word()).is_some())
    {
        Shift::After
    } else {
        return Ok(Some(Day::In(span)));
    };
    match c.attempt(|c| narrowed(c, fragment))? {
        Some(days) => Ok(Some(Day::Shifted(days.into(), spans.into_iter().map(shift).collect()))),
        // "10 minutes before 3pm" is a time.
        None if span.seconds > 0 => Ok(None),
        None => Err(c.wrong(start, "from or before what?").hint("name the day, like a week from friday")),
    }
}

/// "2 weeks, 1 week and 1 day before" is three lengths, where "a week and a day before" is one.
fn listed_lengths(c: &mut Cursor) -> Parsed<Vec<Span>> {
    let start = c.at;
    let is_one_length = c.peek(|c| length(c).is_ok() && c.sees("before|prior to|ahead of|after"));
    let all = need!(c.list(",|and", length::one_term)?.filter(|all| all.len() > 1));
    let has_a_comma = c.tokens()[start..c.at].iter().any(|token| token.word == ",");
    Ok((c.sees("before|prior to|ahead of|after") && (has_a_comma || !is_one_length)).then_some(all))
}

fn counted_weekdays(c: &mut Cursor, announced: bool) -> Option<Day> {
    let count = c.number().or_else(|| c.choose(&[("a|next", 1)]).filter(|_| c.sees(pick::WORKDAY)))?;
    let is_workdays = c.eat(pick::WORKDAY);
    let days = if is_workdays { WORKDAYS.to_vec() } else { vec![c.take(|token| words::weekday(&token.word))?.0] };
    let is_from_now = c.eat("from now|from today|later|time|hence");
    (is_from_now || announced || is_workdays && c.at_end()).then_some(Day::InWeekdays(count, days))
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

/// `the Monday after 15 March`, which lies in the seven days beside it, or `after the first Friday`.
fn weekday_beside(c: &mut Cursor) -> Parsed<Day> {
    let start = c.at;
    need!((c.eat("first|last") || c.follows(start, "the")).then_some(()));
    let (weekday, _) = need!(c.take(|token| words::weekday(&token.word)).filter(|(_, is_plural)| !is_plural));
    let named = c.said(start, Day::Weekdays(vec![weekday], Which::Bare));
    let is_after = need!(c.choose(&[("after", true), ("before", false)]));
    let shift = |days| if is_after { Shift::After(Span::days(days)) } else { Shift::Before(Span::days(days)) };
    let date = need!(narrowed(c, fragment)?);
    if let Day::Picks(picks) = date.value.core()
        && let [Pick::Weekday(_, other)] = picks[..]
    {
        let days = if is_after { weekday.days_since(other) } else { other.days_since(weekday) };
        return Ok(Some(Day::Shifted(date.into(), vec![shift(if days == 0 { 7 } else { days })])));
    }
    let may_repeat = c.has("every|yearly|monthly") && !c.has_passed("until|from|starting");
    need!((matches!(date.value, Day::Dates(_)) && date.value.is_single() && !may_repeat).then_some(()));
    let shifts = if is_after { [1, 7] } else { [7, 1] }.map(shift);
    let [first, last] = shifts.map(|shift| c.said(start, Day::Shifted(date.clone().into(), vec![shift])).into());
    Ok(Some(Day::Within(named.into(), c.said(start, Day::Range(first, last)).into())))
}

pub fn which(c: &mut Cursor) -> Which {
    c.choose(&[("next", Which::Next), ("this coming|this|coming", Which::This)]).unwrap_or(Which::Bare)
}

fn weekdays(c: &mut Cursor) -> Parsed<Day> {
    let start = c.at;
    let which = which(c);
    // "Next weekend" is one period; "weekends" and "every weekend" are two weekdays.
    let repeats = c.has("every|weekdays|weekly|fortnightly|other") && !c.follows(start.saturating_sub(1), "over");
    if (which != Which::Bare || !repeats && !c.has_passed(IN_EXCEPTION)) && c.eat("weekend") {
        return Ok(Some(Day::Period(Period::Weekend, (which == Which::Next).into())));
    }
    let (days, is_plural) = need!(named_weekdays(c));
    let day = Day::Weekdays(days, if is_plural && which == Which::Bare { Which::Plural } else { which });
    Ok(Some(if day.is_single() { a_week_on(c, start, day) } else { day }))
}

/// `friday`, `mon/wed/fri`, `mon-fri`, `weekdays and saturdays`, and whether they are plural.
pub fn named_weekdays(c: &mut Cursor) -> Option<(Vec<Weekday>, bool)> {
    let (mut days, mut is_plural) = weekday_run(c)?;
    let mut has_commas = false;
    while let Some((more, is_more_plural)) = c.maybe(|c| {
        // ", and" goes on only with a list that has commas already.
        (has_commas || !c.sees(", and")).then_some(())?;
        has_commas |= c.sees(",");
        c.skip(if c.has_passed(IN_EXCEPTION) { ",|and|/|+|on|or|nor" } else { ",|and|/|+|on" });
        let (more, is_more_plural) = weekday_run(c)?;
        let stands_alone = match (is_plural, is_more_plural) {
            (true, false) => time::is_day_part(c.word()) || c.sees("this|next"),
            (false, true) => c.has_passed("other"),
            _ => false,
        };
        let has_a_date =
            !is_more_plural && c.peek(|c| (c.skip(",|the"), is_written_date(c) || c.ordinal().is_some()).1);
        (!stands_alone && !has_a_date).then_some((more, is_more_plural))
    }) {
        days.extend(more.into_iter().filter(|day| !days.contains(day)).collect::<Vec<_>>());
        is_plural |= is_more_plural;
    }
    Some((days, is_plural))
}

/// One weekday, a range of them, or a word for several.
fn weekday_run(c: &mut Cursor) -> Option<(Vec<Weekday>, bool)> {
    let groups = [(pick::WORKDAY, &WORKDAYS[..]), ("m - f", &WORKDAYS), ("weekends|weekend day|weekend", &WEEKEND)];
    c.maybe(|c| c.expect("a").filter(|()| c.follows(c.at - 1, "on|is|its") && c.sees("weekend|weekday")));
    if let Some(group) = c.choose(&groups) {
        return Some((group.to_vec(), true));
    }
    // A letter is a weekday only beside a slash, as in "M/W/F".
    let letters = [("m", Weekday::Mon), ("t", Weekday::Tue), ("week", Weekday::Wed), ("f", Weekday::Fri)];
    let is_beside_a_slash = c.follows(c.at, "/") || c.ahead(1).is_some_and(|next| next.word == "/");
    if is_beside_a_slash && c.ahead(0).is_some_and(|token| token.bytes.len() == 1) {
        return c.choose(&letters).map(|day| (vec![day], false));
    }
    let one = |c: &mut Cursor| c.take(|token| words::weekday(&token.word));
    let between = c.eat("between");
    let announced = between || c.eat("from");
    let (first, is_plural) = one(c)?;
    let last = c.maybe(|c| {
        c.expect(if between { "and" } else { RANGE })?;
        one(c).filter(|_| !c.peek(|c| (c.skip(",|the"), is_written_date(c)).1))
    });
    let run = std::iter::successors(Some(first), |day| last.filter(|(last, _)| last != day).map(|_| day.succ()));
    (last.is_some() || !announced).then(|| (run.collect(), is_plural || last.is_some()))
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
