//! Days counted within a month: `the 1st and 15th`, `last friday of march`, `first business day`, `end of the month`.

use chrono::Weekday;

use super::{IN_EXCEPTION, date, day, months, weekday, working};
use crate::base::english::ordinal;
use crate::holidays::DayKind;
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::lex::token::{Kind, Token};
use crate::phrase::lex::words;
use crate::phrase::tree::{Day, Days, Period, Pick, Which};

/// How the days before a "of the month" or the like were named.
#[derive(Clone, Copy, PartialEq)]
enum PickedBy {
    /// "The 15th", "the last Friday".
    Position,
    /// "The start of", "the middle of", "the end of".
    Edge,
}

pub(super) fn picks(c: &mut TokenCursor) -> Parsed<Day> {
    let start = c.at;
    if c.eat("month end") {
        return Ok(Some(Day::Picks(vec![Pick::Day(-1)])));
    }
    if let Some(day) = c.choose(&[("end of", -1), ("start of|beginning of", 1), ("middle of|mid", 15)]) {
        let picks = c.said(start, Day::Picks(vec![Pick::Day(day)]));
        let scoped = c.attempt(|c| scope(c, picks.clone(), PickedBy::Edge))?;
        return Ok(if scoped.is_none() && c.sees("every") { Some(picks.value) } else { scoped });
    }
    let listed = c.list(&format!("{}|the|on", separators(c)), |c| {
        // In "the 1st and 3 March" the second is a date.
        if c.at > start && day::is_written_date(c) { Ok(None) } else { group(c) }
    })?;
    let picks = c.said(start, Day::Picks(need!(listed).concat()));
    let scoped = c.attempt(|c| scope(c, picks.clone(), PickedBy::Position))?;
    Ok(Some(scoped.unwrap_or(picks.value)))
}

/// Whether one of the last two words is one of the choices, which allows for a "the" after it.
fn closely_follows(c: &TokenCursor, choices: &str) -> bool {
    c.follows(c.at, choices) || c.follows(c.at.saturating_sub(1), choices)
}

fn separators(c: &TokenCursor) -> &'static str {
    // The "and" of "between the 1st and the 5th" makes no list.
    if closely_follows(c, "between") {
        return "/";
    }
    if c.has_passed(IN_EXCEPTION) { ",|and|/|or" } else { ",|and|/" }
}

/// `first`, `last`, `second to last`, `first 3`. Negative positions count from the end.
fn positions(c: &mut TokenCursor) -> Parsed<Vec<i32>> {
    let opens_a_range = closely_follows(c, "from|between");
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
    if nth.abs() == 1
        && let Some(count) = c.maybe(how_many)
    {
        return Ok(Some((1..=count).map(|index| index * nth).collect()));
    }
    Ok(Some(vec![nth]))
}

/// The 3 of "the first 3 days".
fn how_many(c: &mut TokenCursor) -> Option<i32> {
    let count @ 2..=28 = c.number()? else { return None };
    let counts_days = c.sees("day|weekends") || working::sees_counted_kind(c) || c.sees_plural_weekday();
    counts_days.then_some(count as i32)
}

/// Whether a bare number here is a day of the month: "on 15", "monthly 15", "fri 22", but not "1st of every month 15".
pub(super) fn expects_a_day(c: &TokenCursor) -> bool {
    if c.follows(c.at, "on|the") {
        return true;
    }
    if c.follows(c.at, "month|monthly") {
        return !c.passed().iter().any(names_a_day);
    }
    let follows_one_weekday = matches!(c.passed(), [only] if matches!(words::weekday(&only.word), Some((_, false))));
    let is_over_twelve = matches!(c.ahead(0), Some(Token { kind: Kind::Number { value: 13.., .. }, .. }));
    follows_one_weekday && is_over_twelve && c.word_ahead(1) != "-"
}

fn names_a_day(token: &Token) -> bool {
    token.is_ordinal() || token.word == "last" || token.word == "of"
}

/// "On day 15" and "on the 1 and 15" count days without an ordinal's ending.
fn numbered_days(c: &mut TokenCursor) -> Parsed<Vec<Pick>> {
    need!(that c.eat("day|date") || expects_a_day(c));
    need!(that c.sees_number());
    c.list(",|and", |c| Ok(Some(Pick::Day(need!(date::day_number(c)) as i32))))
}

/// The 15 of "the 1st and 15" is a day too, where the 9 of "the 1st, 9" is an hour.
fn further_day(c: &mut TokenCursor) -> Option<i32> {
    let is_joined = c.eat(", and|and");
    if !is_joined {
        c.expect(",")?;
    }
    if !c.sees_number() || day::is_written_date(c) {
        return None;
    }
    let day = date::day_number(c)?;
    (is_joined || day > 12 || c.sees("and|,")).then_some(day as i32)
}

/// Positions that all count the same thing: the `1st and 3rd` of `the 1st and 3rd Friday`.
fn listed_positions(c: &mut TokenCursor) -> Parsed<Vec<i32>> {
    let mut previous: Option<i32> = None;
    let listed = c.list(separators(c), |c| {
        need!(that previous.is_none() || !day::is_written_date(c));
        let found = need!(positions(c)?);
        // In "the 15th and the last Friday" only the last counts Fridays, so the list ends before it.
        let counts_other_days = matches!(previous, Some(6..)) && found[0] <= 5 && !c.sees("of|,|and");
        need!(that !counts_other_days);
        previous = Some(found[0]);
        Ok(Some(found))
    })?;
    let mut positions = need!(listed).concat();
    while let Some(day) = c.maybe(further_day) {
        positions.push(day);
    }
    Ok(Some(positions))
}

/// Positions, and what they count.
fn group(c: &mut TokenCursor) -> Parsed<Vec<Pick>> {
    let start = c.at;
    if let Some(days) = c.attempt(numbered_days)? {
        return checked(c, start, days, 31, "day");
    }
    let positions = need!(listed_positions(c)?);
    // "The 13th Friday" is Friday the 13th. "The 13th Friday of March" counts Fridays, and is refused.
    let may_count_weekdays = positions.iter().all(|nth| nth.abs() <= 5) || matches!(c.word_ahead(1), "of" | "in");
    let each = |pick: fn(i32) -> Pick| positions.iter().copied().map(pick).collect();
    if let Some(kind) = working::counted_kind(c) {
        let (most, noun) = if kind == DayKind::Working { (27, "working day") } else { (23, "weekday") };
        checked(c, start, positions.iter().map(|nth| Pick::Workday(*nth, kind)).collect(), most, noun)
    } else if c.eat("weekend day") {
        checked(c, start, each(Pick::WeekendDay), 10, "weekend day")
    } else if c.eat("full weekend|weekends|weekend") {
        checked(c, start, each(Pick::Weekend), 4, "whole weekend")
    } else if c.sees("week of|week in") {
        c.eat("week");
        Err(c
            .wrong(start, "a week of a month may begin on the 1st or on a Monday")
            .hint("name days, like the first 7 days"))
    } else if may_count_weekdays
        && !c.sees("from|between")
        && let Some((days, _)) = c.maybe(weekday::named_weekdays)
    {
        let mut picks = Vec::new();
        for nth in &positions {
            for day in &days {
                picks.push(Pick::Weekday(*nth, *day));
            }
        }
        checked(c, start, picks, 5, "of any weekday")
    } else if c.eat("day|date") || positions != [-1] || c.sees("of") {
        checked(c, start, each(Pick::Day), 31, "day")
    } else {
        // "Last" alone is no day. It may begin "last week".
        Ok(None)
    }
}

/// Refuses a position beyond `most`, which is how many of the `noun` a month can have.
fn checked(c: &TokenCursor, start: usize, picks: Vec<Pick>, most: i32, noun: &str) -> Parsed<Vec<Pick>> {
    for pick in &picks {
        let nth = pick.position().abs();
        if !(1..=most).contains(&nth) {
            return Err(c
                .wrong(start, format!("no month has a {} {noun}", ordinal(nth)))
                .hint(format!("use 1st to {}, or last", ordinal(most))));
        }
    }
    Ok(Some(picks))
}

/// Reads what the picks are counted in, like "of March" or "of next quarter", and gives the picks within that.
fn scope(c: &mut TokenCursor, picks: Days, picked_by: PickedBy) -> Parsed<Day> {
    let is_edge = picked_by == PickedBy::Edge;
    let is_linked = c.eat("of|in") || is_edge;
    let start = c.at;
    if let Some(months) = c.attempt(months::list)? {
        return Ok(Some(within(c, start, picks, months)));
    }
    need!(that is_linked);
    if is_edge && let Some(year) = date::year(c)? {
        let stretch = counted_in(c, start, Period::Year, Day::Years(vec![year]));
        return Ok(Some(within(c, start, picks, stretch)));
    }
    let count = c.choose(&[("this|the current", 0), ("the next|next", 1)]);
    let is_every = count.is_none() && c.eat("every");
    c.eat("the|a");
    c.eat("calendar|business");
    let period = need!(day::period(c));
    // "Every month" is a clause of its own.
    if is_every && period == Period::Month {
        return Ok(None);
    }
    let which = if is_every || !is_edge && period != Period::Year { Which::Plural } else { Which::Bare };
    let Day::Picks(picked) = &picks.value else { return Ok(None) };
    let is_middle = is_edge && picked[0] == Pick::Day(15);
    if period == Period::Week
        && let Some(day) = day_of_the_week(picked, picked_by, which)
    {
        return Ok(Some(match count {
            Some(count) => within(c, start, Days { value: day, ..picks }, Day::Period(period, count)),
            None => day,
        }));
    }
    if period == Period::Week || is_middle && period != Period::Month {
        return Err(c.wrong(start, "that does not name one day").hint("name the weekday or the date"));
    }
    let stretch = match count {
        None => Day::Each(period, which),
        Some(count) if period == Period::Month => Day::Period(period, count),
        Some(count) => counted_in(c, start, period, Day::Period(period, count)),
    };
    Ok(Some(within(c, start, picks, stretch)))
}

/// The only picks that a week has: its start, its end, and its first or last working day.
fn day_of_the_week(picks: &[Pick], picked_by: PickedBy, which: Which) -> Option<Day> {
    match (picks, picked_by) {
        ([Pick::Day(1)], PickedBy::Edge) => Some(Day::Weekdays(vec![Weekday::Mon], which)),
        ([Pick::Day(-1)], PickedBy::Edge) => Some(Day::Weekdays(vec![Weekday::Fri], which)),
        ([Pick::Workday(nth @ (1 | -1), DayKind::Working)], _) => Some(Day::EdgeOfWeek { is_first: *nth == 1 }),
        _ => None,
    }
}

/// Days within a stretch that was read from token `start` on.
fn within(c: &TokenCursor, start: usize, days: Days, stretch: Day) -> Day {
    Day::Within(days.into(), c.said(start, stretch).into())
}

/// A stretch in which picks are counted once for the whole period, and not in each of its months.
fn counted_in(c: &TokenCursor, start: usize, period: Period, stretch: Day) -> Day {
    within(c, start, c.said(start, Day::Each(period, Which::Bare)), stretch)
}
