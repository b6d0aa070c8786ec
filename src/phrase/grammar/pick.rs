//! Days counted within a month: `the 1st and 15th`, `last friday of march`, `first business day`, `end of the month`.

use chrono::Weekday;

use super::time::RANGE;
use super::{date, day, months};
use crate::base::english::ordinal;
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Days, Period, Pick};
use crate::phrase::token::Kind;
use crate::phrase::words;

pub const WORKDAY: &str = "weekday|weekdays|week day|business day";

pub fn picks(c: &mut Cursor) -> Parsed<Days> {
    let start = c.at;
    let edge = c.choose(&[("end of|month end", -1), ("start of|beginning of", 1), ("middle of|mid", 15)]);
    let picks = match edge {
        Some(day) => vec![Pick::Day(day)],
        None => need!(c.list(",|and|the|on", group)?).concat(),
    };
    let mut days = Days { picks, ..Days::default() };
    if c.tokens()[start].word == "month" {
        return Ok(Some(days));
    }
    let scoped = c.attempt(|c| scope(c, start, &mut days, edge.is_some()))?.is_some();
    if edge.is_some() && !scoped && !c.sees("every") {
        return Ok(None);
    }
    Ok(Some(days))
}

/// `first`, `last`, `second to last`, `the 1st to the 5th`.
fn positions(c: &mut Cursor) -> Parsed<Vec<i32>> {
    c.eat("the");
    if let Some(from_the_end) = c.choose(&[("last but one|next to last|next last", -2), ("last", -1)]) {
        return Ok(Some(vec![from_the_end]));
    }
    let nth = need!(c.ordinal()).min(1000) as i32;
    if c.eat("to last|to the last|from last|from the last|last") {
        return Ok(Some(vec![-nth]));
    }
    let last = c.maybe(|c| {
        c.expect(RANGE)?;
        c.eat("the");
        c.ordinal().filter(|last| (nth as u32..=31).contains(last) && c.sees("of|day|every|monthly"))
    });
    Ok(Some((nth..=last.map_or(nth, |last| last as i32)).collect()))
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

/// Positions, and what they count.
fn group(c: &mut Cursor) -> Parsed<Vec<Pick>> {
    let start = c.at;
    // "On day 15" and "on the 1 and 15" count days without an ordinal's ending.
    let numbered = c.maybe(|c| {
        (expects_a_day(c) | c.eat("day|date")).then_some(())?;
        c.peek(Cursor::number)?;
        c.list(",|and", |c| Ok(date::day_number(c).map(|day| day as i32))).ok()?
    });
    let is_numbered = numbered.is_some();
    let positions = match numbered {
        Some(days) => days,
        None => {
            let mut all = need!(c.list(",|and|/", positions)?).concat();
            // The 15 of "the 1st and 15" is a day too, where the 9 of "the 1st, 9" is an hour.
            while let Some(day) = c.maybe(|c| {
                let is_joined = c.eat(", and|and");
                let day = (is_joined || c.eat(","))
                    .then(|| c.peek(Cursor::number).and_then(|_| date::day_number(c)))
                    .flatten()?;
                (is_joined || day > 12 || c.sees("and|,")).then_some(day as i32)
            }) {
                all.push(day);
            }
            all
        }
    };
    let counts_weekdays = !is_numbered
        && (positions.iter().all(|nth| nth.abs() <= 5)
            || c.ahead(1).is_some_and(|token| matches!(token.word.as_str(), "of" | "in")));
    let each = |pick: fn(i32) -> Pick| positions.iter().map(|nth| pick(*nth)).collect();
    let (picks, most, noun): (Vec<Pick>, i32, &str) = if !is_numbered && c.eat(WORKDAY) {
        (each(Pick::Workday), 23, "weekday")
    } else if c.eat("weekend day") {
        (each(Pick::WeekendDay), 10, "weekend day")
    } else if let Some(days) = c.maybe(|c| counts_weekdays.then(|| day::named_weekdays(c)).flatten()) {
        let cross = positions.iter().flat_map(|nth| days.weekdays.iter().map(|day| Pick::Weekday(*nth, *day)));
        (cross.collect(), 5, "of any weekday")
    } else if c.eat("day|date") || positions != [-1] || c.sees("of") {
        (each(Pick::Day), 31, "day")
    } else {
        return Ok(None);
    };
    if let Some(nth) = positions.iter().find(|nth| !(1..=most).contains(&nth.abs())) {
        return Err(c
            .wrong(start, format!("no month has a {} {noun}", ordinal(nth.abs())))
            .hint(format!("use 1st to {}, or last", ordinal(most))));
    }
    Ok(Some(picks))
}

/// What the picks are counted in. A week, quarter or year is turned into weekdays or months.
fn scope(c: &mut Cursor, start: usize, days: &mut Days, is_edge: bool) -> Parsed<()> {
    let linked = c.eat("of|in") || is_edge;
    if let Some(months) = c.attempt(months::list)? {
        (days.months, days.year, days.next) = (months.months, months.year, months.next);
        return Ok(Some(()));
    }
    need!(linked.then_some(()));
    let before = c.at;
    let shift = c.choose(&[("this|the current", 0), ("the next|next", 1)]);
    let every = shift.is_none() && c.eat("every");
    if shift.is_none() && !every {
        c.eat("the|a");
    }
    c.eat("calendar|business");
    days.year = if is_edge && c.at == before { date::year(c)? } else { None };
    let period = need!(days.year.map(|_| Period::Year).or_else(|| day::period(c)));
    let from_start = days.picks.iter().all(|pick| position(*pick) > 0);
    let from_end = days.picks.iter().all(|pick| position(*pick) < 0);
    let in_the_middle = is_edge && days.picks == [Pick::Day(15)];
    match period {
        Period::Month if every => {
            c.at = before;
            return Ok(Some(()));
        }
        Period::Month => {}
        Period::Week if is_edge && !in_the_middle => {
            days.picks.clear();
            days.weekdays = vec![if from_start { Weekday::Mon } else { Weekday::Fri }];
        }
        Period::Quarter if (from_start || from_end) && !in_the_middle => {
            days.months = if from_start { vec![1, 4, 7, 10] } else { vec![3, 6, 9, 12] };
            days.of_a_quarter = true;
        }
        Period::Year if (from_start || from_end) && !in_the_middle => {
            days.months = vec![if from_start { 1 } else { 12 }]
        }
        _ => return Err(c.wrong(start, "that does not name one day").hint("name the weekday or the date")),
    }
    days.period = shift.map(|shift| (period, shift));
    days.plural = every;
    days.of_any_month = shift.is_none() && !every && !is_edge && period != Period::Year;
    Ok(Some(()))
}

fn position(pick: Pick) -> i32 {
    let (Pick::Day(nth) | Pick::Weekday(nth, _) | Pick::Workday(nth) | Pick::WeekendDay(nth)) = pick;
    nth
}
