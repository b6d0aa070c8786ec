//! Clauses about the time of day: lists of times, parts of the day, windows and minutes past the hour.

use super::clock::{clock, minutes_from_the_hour, plain};
use super::{Clause, Found, date, day, length, pick};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::token::{Kind, Token};
use crate::phrase::lex::words;
use crate::phrase::tree::{Clock, Day, DayPart, Form, Time};

pub const RANGE: &str = "to|-|until|through";

/// Each part of the day with its plural.
const DAY_PARTS: [(&str, &str, DayPart); 6] = [
    ("first thing in the morning|first thing|morning|am", "mornings", DayPart::Morning),
    ("lunch time|lunch", "lunchtimes", DayPart::Lunch),
    ("afternoon|pm", "afternoons", DayPart::Afternoon),
    ("evening|eve", "evenings", DayPart::Evening),
    ("night", "nights", DayPart::Night),
    ("end of day|end of the day|end of business|close of business|close of play", "ends of days", DayPart::EndOfDay),
];

/// One time, or several parts of the day.
#[derive(Default)]
pub struct Times {
    pub times: Vec<Time>,
    /// "This evening".
    pub is_today: bool,
    /// "Mornings".
    pub is_plural: bool,
}

pub fn clause(c: &mut Cursor, follows_days: bool) -> Found {
    let start = c.at;
    // With no day before it, `2h` is a length of time.
    let is_length = c.peek(|c| length::length(c).is_ok_and(|found| found.is_some()) && !c.sees("past|to|before|after"));
    need!(that !is_a_day(c) && (!is_length || follows_days || is_time_in_hours(c)));
    let Times { times, is_today, is_plural } = need!(times(c)?);
    let today = is_today.then(|| Clause::Days(c.said(start, Day::Today(0))));
    Ok(Some(today.into_iter().chain([Clause::Times { times, is_plural }]).collect()))
}

/// The numbers of "on 15", "3 and 10 November" and "except 2028" are not times.
pub fn is_a_day(c: &mut Cursor) -> bool {
    pick::expects_a_day(c) && c.peek(date::day_number).is_some()
        || day::is_written_date(c)
        || c.peek(date::bare_year).is_some()
}

/// `1730 hours`, or a `17h30` with more to come.
fn is_time_in_hours(c: &mut Cursor) -> bool {
    c.peek(|c| c.digits().is_some_and(|(_, digits)| digits == 4 || c.joined("h").is_some() && !c.sees("m|minute")))
}

pub fn times(c: &mut Cursor) -> Parsed<Times> {
    // The "at" of a list stands for all of it.
    let is_listed = c.follows(c.at, ",|and|/") && c.has_passed("at") && !c.sees("in");
    let announced =
        c.eat("at") || eat_in_for_at(c) || is_listed && c.peek(length::length).is_ok_and(|length| length.is_none());
    c.eat("about|exactly");
    let mut found = Times::default();
    let Some(first) = day_part(c, &mut found) else {
        let clock = need!(clock(c, announced)?);
        let part = day_part(c, &mut found);
        return Ok(Some(Times { times: vec![Time::Clock(clock, part)], ..found }));
    };
    if let Some(clock) = c.attempt(clock_of_one_part)? {
        return Ok(Some(Times { times: vec![Time::Clock(clock, Some(first))], ..found }));
    }
    // In "morning and evening at 8" the clock belongs to both, so it is left to be a clause of its own.
    let mut times = vec![Time::Part(first)];
    while let Some(part) = c.maybe(|c| c.skip(",|and|/").then(|| day_part(c, &mut found))?) {
        times.push(Time::Part(part));
    }
    Ok(Some(Times { times, ..found }))
}

/// The clock after a part of the day, unless it begins a window or a list of bare hours, which are all in that part.
fn clock_of_one_part(c: &mut Cursor) -> Parsed<Clock> {
    need!(that !is_a_day(c) && !c.is_at(window));
    let announced = c.eat("at");
    let found = need!(clock(c, announced)?);
    let is_listed = c.peek(|c| {
        c.skip(",|and")
            && !c.sees("at")
            && !is_a_day(c)
            && clock(c, true).is_ok_and(|more| more.is_some_and(|more| more.form == Form::Bare))
            && day_part(c, &mut Times::default()).is_none()
    });
    Ok((!is_listed).then_some(found))
}

/// "Friday in 17:00" is a time, where "in 1:30" alone may be a length.
fn eat_in_for_at(c: &mut Cursor) -> bool {
    let after_the_hour = c.ahead(2).map_or("", |token| &token.word);
    (matches!(after_the_hour, "oclock" | "am" | "pm") || after_the_hour == ":" && c.at > 0) && c.eat("in")
}

pub fn is_day_part(word: &str) -> bool {
    DAY_PARTS.iter().any(|(words, plural, _)| *plural == word || words.split('|').any(|each| each == word))
}

fn day_part(c: &mut Cursor, found: &mut Times) -> Option<DayPart> {
    c.maybe(|c| {
        // "At pm" has lost its hour.
        if c.sees("at am|at pm") || c.sees("am|pm") && c.follows(c.at, "at|and|,") {
            return None;
        }
        let is_today = c.eat("later this|this");
        if !is_today {
            c.eat("in the|in|at the|at|by");
        }
        let (_, plural, part) = DAY_PARTS.into_iter().find(|(words, plural, _)| c.eat(words) || c.eat(plural))?;
        found.is_today |= is_today;
        found.is_plural |= c.follows(c.at, plural);
        Some(part)
    })
}

/// The time that follows, if the days read since `start` were an ISO 8601 date. Its offset is kept in the cursor.
pub fn after_iso_date(c: &mut Cursor, start: usize) -> Parsed<Time> {
    need!(c.text[c.since(start)].get(..5).filter(|year| year[..].bytes().take(4).all(|byte| byte.is_ascii_digit())));
    let (clock, offset) = need!(c.attempt(date::iso_time)?);
    c.offsets.extend(offset.map(|offset| c.said(start, offset)));
    Ok(Some(Time::Clock(clock, None)))
}

/// `between 9 and 17`, `from 9am to 5pm`, `9-5`.
pub fn window(c: &mut Cursor) -> Parsed<Time> {
    let between = c.eat("between the hour of|between");
    let opened = between || c.eat("from");
    // "Ten to six" is one time, unless the phrase has a step that needs a window.
    if !opened && !has_step(c) && c.peek(minutes_from_the_hour).is_some() {
        return Ok(None);
    }
    let edge = |c: &mut Cursor| -> Parsed<Clock> {
        if is_a_day(c) {
            return Ok(None);
        }
        let numbered = c.attempt(|c| Ok(plain(c, false)?.filter(|_| !c.sees("past"))))?;
        let clock = need!(if numbered.is_some() { numbered } else { clock(c, false)? });
        let part = c.maybe(|c| c.sees("in|at").then(|| day_part(c, &mut Times::default()))?);
        Ok(Some(part.map_or(clock.clone(), |part| part.settle(clock))))
    };
    // The "8-12" of "Feb 1-5 and 8-12" may be days.
    let start = c.at;
    let follows_days = !opened && c.follows(start, ",|and") && follows_a_range_of_days(c);
    let from = need!(edge(c)?);
    // ISO 8601 and a spaced `-0500` are an offset from UTC.
    let offset = c.sees("-") && !c.glued() && c.ahead(1).is_some_and(|token| token.glued);
    need!(that !offset && (c.eat(RANGE) || between && c.eat("and")));
    let to = need!(edge(c)?);
    if follows_days && from.bytes.len() <= 2 && to.bytes.len() <= 2 {
        return Err(c.wrong(start, "are those days or hours?").hint("name their month, or give am and pm"));
    }
    Ok(Some(Time::Window(from, to, None)))
}

/// Whether the words before the last joint end like "Feb 1-5".
fn follows_a_range_of_days(c: &Cursor) -> bool {
    let before = &c.tokens()[..c.at];
    let before =
        &before[..before.iter().rposition(|token| token.word != "," && token.word != "and").map_or(0, |last| last + 1)];
    let is_a_number = |token: &Token| matches!(token.kind, Kind::Number { .. } | Kind::Ordinal(_));
    match before {
        [.., month, first, _, last] => words::month(&month.word).is_some() && is_a_number(first) && is_a_number(last),
        _ => false,
    }
}

pub fn has_step(c: &Cursor) -> bool {
    let words: Vec<&str> = c.tokens().iter().map(|token| token.word.as_str()).collect();
    let is_unit = |word: &&str| matches!(*word, "hour" | "h" | "minute" | "m");
    words.contains(&"hourly")
        || words.split(|word| *word == "every").skip(1).any(|rest| rest.iter().take(4).any(is_unit))
}

/// `on the hour`, `at quarter past`, `at :15 and :45`.
pub fn past_the_hour(c: &mut Cursor) -> Found {
    let minutes = c.list(",|and", |c| {
        c.skip("at|on|the");
        Ok(minute_of_the_hour(c))
    });
    Ok(minutes?.map(|minutes| vec![Clause::Minutes(minutes)]))
}

fn minute_of_the_hour(c: &mut Cursor) -> Option<u32> {
    if c.follows(c.at, "the")
        && let Some(minute) = c.choose(&[("hour|top of the hour", 0), ("half hour", 30)])
    {
        return Some(minute);
    }
    if c.eat("xx :|minute") || !c.glued() && c.eat(":") {
        return c.number().filter(|minute| *minute < 60);
    }
    let minutes = minutes_from_the_hour(c)?;
    let an_hour_follows =
        c.sees("noon|midnight") || c.ahead(0).is_some_and(|token| matches!(token.kind, Kind::Number { .. }));
    let said_the_hour = c.eat("the hour");
    (said_the_hour || has_step(c) && !an_hour_follows).then_some(minutes.rem_euclid(60) as u32)
}
