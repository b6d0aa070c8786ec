//! Days counted within a month: `the 1st and 15th`, `last friday of march`, `first business day`, `end of the month`.

use chrono::Weekday;

use super::{IN_EXCEPTION, date, day, months, weekday, working};
use crate::base::english::ordinal;
use crate::holidays::DayKind;
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::tree::{Day, Days, Period, Pick, Which};

pub fn picks(c: &mut Cursor) -> Parsed<Day> {
    let start = c.at;
    if c.eat("month end") {
        return Ok(Some(Day::Picks(vec![Pick::Day(-1)])));
    }
    if let Some(day) = c.choose(&[("end of", -1), ("start of|beginning of", 1), ("middle of|mid", 15)]) {
        let picks = c.said(start, Day::Picks(vec![Pick::Day(day)]));
        let scoped = c.attempt(|c| scope(c, picks.clone(), true))?;
        return Ok(scoped.or_else(|| c.sees("every").then_some(picks.value)));
    }
    let listed = c.list(&format!("{}|the|on", separators(c)), |c| {
        // In "the 1st and 3 March" the second is a date.
        if c.at > start && day::is_written_date(c) { Ok(None) } else { group(c) }
    });
    let picks = need!(listed?).concat();
    let picks = c.said(start, Day::Picks(picks));
    Ok(Some(c.attempt(|c| scope(c, picks.clone(), false))?.unwrap_or(picks.value)))
}

fn separators(c: &Cursor) -> &'static str {
    // The "and" of "between the 1st and the 5th" makes no list.
    if c.follows(c.at, "between") || c.follows(c.at.saturating_sub(1), "between") {
        return "/";
    }
    if c.has_passed(IN_EXCEPTION) { ",|and|/|or" } else { ",|and|/" }
}

/// `first`, `last`, `second to last`, `first 3`.
fn positions(c: &mut Cursor) -> Parsed<Vec<i32>> {
    let opens_a_range = c.follows(c.at, "from|between") || c.follows(c.at.saturating_sub(1), "from|between");
    c.eat("the");
    let nth = match c.choose(&[("last but one|next to last|next last", -2), ("last", -1)]) {
        Some(from_the_end) => from_the_end,
        None => need!(c.ordinal()).min(1000) as i32,
    };
    // "The 25th to the last" is a range of days.
    let to_last = nth <= 5 && !opens_a_range && c.eat("to last|to the last");
    if nth > 0 && (to_last || c.eat("from last|from the last|from the end|last")) {
        return Ok(Some(vec![-nth]));
    }
    let counts = |c: &mut Cursor| {
        c.sees("day|weekends") || working::sees_counted_kind(c) || words::weekday(c.word()).is_some_and(|day| day.1)
    };
    let how_many = c.maybe(|c| c.number().filter(|count| nth.abs() == 1 && (2..=28).contains(count) && counts(c)));
    Ok(Some((1..=how_many.unwrap_or(1) as i32).map(|index| index * nth).collect()))
}

/// Whether a bare number here is a day of the month: "on 15", "monthly 15", "fri 22", but not "1st of every month 15".
pub fn expects_a_day(c: &Cursor) -> bool {
    let before = &c.tokens()[..c.at];
    let has_a_day = before
        .iter()
        .any(|token| matches!(token.kind, Kind::Ordinal(_)) || matches!(token.word.as_str(), "last" | "of"));
    let is_one_off = before.len() == 1 && words::weekday(&before[0].word).is_some_and(|(_, plural)| !plural);
    let is_no_bare_hour = c.ahead(0).is_some_and(|token| matches!(token.kind, Kind::Number { value: 13.., .. }));
    is_one_off && is_no_bare_hour && c.ahead(1).is_none_or(|next| next.word != "-")
        || c.follows(c.at, "on|the")
        || !has_a_day && c.follows(c.at, "month|monthly")
}

/// "On day 15" and "on the 1 and 15" count days without an ordinal's ending.
fn numbered_days(c: &mut Cursor) -> Option<Vec<i32>> {
    let is_expected = expects_a_day(c);
    (c.eat("day|date") || is_expected).then_some(())?;
    c.peek(Cursor::number)?;
    c.list(",|and", |c| Ok(date::day_number(c).map(|day| day as i32))).ok()?
}

/// The 15 of "the 1st and 15" is a day too, where the 9 of "the 1st, 9" is an hour.
fn further_day(c: &mut Cursor) -> Option<i32> {
    let is_joined = c.eat(", and|and");
    (is_joined || c.eat(",")).then_some(())?;
    c.peek(Cursor::number).filter(|_| !day::is_written_date(c))?;
    date::day_number(c).filter(|day| is_joined || *day > 12 || c.sees("and|,")).map(|day| day as i32)
}

/// Positions, and what they count.
fn group(c: &mut Cursor) -> Parsed<Vec<Pick>> {
    let start = c.at;
    if let Some(days) = c.maybe(numbered_days) {
        return checked(c, start, days.into_iter().map(Pick::Day).collect(), 31, "day");
    }
    // In "the 15th and the last Friday" only the last counts Fridays.
    let mut last: Option<i32> = None;
    let listed = c.list(separators(c), |c| {
        need!(that last.is_none() || !day::is_written_date(c));
        let found = need!(positions(c)?);
        let counts_other_days = last.is_some_and(|last| last > 5) && found[0] <= 5 && !c.sees("of|,|and");
        last = Some(found[0]);
        Ok((!counts_other_days).then_some(found))
    });
    let mut positions = need!(listed?).concat();
    positions.extend(std::iter::from_fn(|| c.maybe(further_day)));
    let counts_weekdays = positions.iter().all(|nth| nth.abs() <= 5)
        || c.ahead(1).is_some_and(|token| matches!(token.word.as_str(), "of" | "in"));
    let each = |pick: fn(i32) -> Pick| positions.iter().map(|nth| pick(*nth)).collect();
    if let Some(kind) = working::counted_kind(c) {
        let (most, noun) = if kind == DayKind::Working { (27, "working day") } else { (23, "weekday") };
        checked(c, start, positions.iter().map(|nth| Pick::Workday(*nth, kind)).collect(), most, noun)
    } else if c.eat("weekend day") {
        checked(c, start, each(Pick::WeekendDay), 10, "weekend day")
    } else if c.eat("full weekend|weekends|weekend") {
        checked(c, start, each(Pick::Weekend), 4, "whole weekend")
    } else if c.sees("week of|week in") {
        c.at += 1;
        Err(c
            .wrong(start, "a week of a month may begin on the 1st or on a Monday")
            .hint("name days, like the first 7 days"))
    } else if let Some((days, _)) =
        c.maybe(|c| (counts_weekdays && !c.sees("from|between")).then(|| weekday::named_weekdays(c))?)
    {
        let cross = positions.iter().flat_map(|nth| days.iter().map(|day| Pick::Weekday(*nth, *day)));
        checked(c, start, cross.collect(), 5, "of any weekday")
    } else if c.eat("day|date") || positions != [-1] || c.sees("of") {
        checked(c, start, each(Pick::Day), 31, "day")
    } else {
        Ok(None)
    }
}

fn checked(c: &Cursor, start: usize, picks: Vec<Pick>, most: i32, noun: &str) -> Parsed<Vec<Pick>> {
    match picks.iter().map(|pick| pick.position().abs()).find(|nth| !(1..=most).contains(nth)) {
        Some(nth) => Err(c
            .wrong(start, format!("no month has a {} {noun}", ordinal(nth)))
            .hint(format!("use 1st to {}, or last", ordinal(most)))),
        None => Ok(Some(picks)),
    }
}

/// The picks in what they are counted in. An edge is "the end of" and the like.
fn scope(c: &mut Cursor, picks: Days, is_edge: bool) -> Parsed<Day> {
    let is_linked = c.eat("of|in") || is_edge;
    let start = c.at;
    let within = |c: &Cursor, days: Days, stretch| Ok(Some(Day::Within(days.into(), c.said(start, stretch).into())));
    if let Some(months) = c.attempt(months::list)? {
        return within(c, picks, months);
    }
    need!(that is_linked);
    if is_edge && let Some(year) = date::year(c)? {
        let year = c.said(start, Day::Years(vec![year]));
        let each = Day::Within(c.said(start, Day::Each(Period::Year, Which::Bare)).into(), year.into());
        return within(c, picks, each);
    }
    let count = c.choose(&[("this|the current", 0), ("the next|next", 1)]);
    let is_every = count.is_none() && c.eat("every");
    c.eat("the|a");
    c.eat("calendar|business");
    let period = need!(day::period(c));
    let which = if is_every || !is_edge && period != Period::Year { Which::Plural } else { Which::Bare };
    let each = c.said(start, Day::Each(period, which));
    match (period, count, &picks.value) {
        // "Every month" is a clause of its own.
        (Period::Month, ..) if is_every => Ok(None),
        (Period::Week, _, Day::Picks(edge)) if is_edge && edge[0] != Pick::Day(15) => {
            let weekday = if edge[0] == Pick::Day(1) { Weekday::Mon } else { Weekday::Fri };
            let days = Days { value: Day::Weekdays(vec![weekday], which), ..picks };
            count.map_or(Ok(Some(days.value.clone())), |count| within(c, days, Day::Period(period, count)))
        }
        (Period::Week, _, Day::Picks(edge)) if let [Pick::Workday(nth @ (1 | -1), DayKind::Working)] = edge[..] => {
            let days = Days { value: Day::EdgeOfWeek { is_first: nth == 1 }, ..picks };
            count.map_or(Ok(Some(days.value.clone())), |count| within(c, days, Day::Period(period, count)))
        }
        (Period::Month, None, _) => within(c, picks, each.value),
        (Period::Month, Some(count), _) => within(c, picks, Day::Period(period, count)),
        (_, _, Day::Picks(edge)) if period == Period::Week || is_edge && edge[0] == Pick::Day(15) => {
            Err(c.wrong(start, "that does not name one day").hint("name the weekday or the date"))
        }
        (_, None, _) => within(c, picks, each.value),
        (_, Some(count), _) => {
            let each = Days { value: Day::Each(period, Which::Bare), ..each };
            within(c, picks, Day::Within(each.into(), c.said(start, Day::Period(period, count)).into()))
        }
    }
}
