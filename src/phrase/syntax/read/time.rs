//! Clauses about the time of day: lists of times, parts of the day, windows and minutes past the hour.

use super::clock::{clock, minutes_from_the_hour, plain};
use super::{Clause, Cue, Item, ParsedClauses, date, day, length, one, pick};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::lex::token::{Kind, Token};
use crate::phrase::lex::words;
use crate::phrase::syntax::clause::Facet;
use crate::phrase::tree::{Clock, Day, DayPart, Form, Time};

/// The words between the two ends of a range.
pub(super) const RANGE: &str = "to|-|until|through";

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
pub(super) struct TimeWords {
    pub times: Vec<Time>,
    /// "This evening".
    pub is_today: bool,
    /// "Mornings".
    pub is_plural: bool,
}

pub(super) fn clause(c: &mut TokenCursor, earlier: &[Item]) -> ParsedClauses {
    let start = c.at;
    // With no day before it, `2h` is a length of time.
    let is_length = c.peek(|c| matches!(length::length(c), Ok(Some(_))) && !c.sees("past|to|before|after"));
    let follows_days = earlier.iter().any(|item| matches!(item.facet(), Facet::Days | Facet::Repeat));
    need!(that !is_a_day(c) && (!is_length || follows_days || c.peek(time_in_hours)));
    let TimeWords { times, is_today, is_plural } = need!(times(c)?);
    let clause = Clause::Times { times, is_plural };
    if is_today { Ok(Some(vec![Clause::Days(c.said(start, Day::Today(0))), clause])) } else { one(clause) }
}

/// The numbers of "on 15", "3 and 10 November" and "except 2028" are not times.
pub(super) fn is_a_day(c: &mut TokenCursor) -> bool {
    pick::expects_a_day(c) && date::sees_day_number(c) || day::is_written_date(c) || date::sees_bare_year(c)
}

/// `1730 hours` or `17h30`, but not `17h30m`.
fn time_in_hours(c: &mut TokenCursor) -> bool {
    let Some((_, digits)) = c.digits() else { return false };
    digits == 4 || c.joined("h").is_some() && !c.sees("m|minute")
}

/// `at 7`, `7 in the morning`, `this evening at 7`, `mornings and evenings`.
pub(super) fn times(c: &mut TokenCursor) -> Parsed<TimeWords> {
    // The "at" of "at 8 and 5" announces each time of the list.
    let is_listed = c.follows(c.at, ",|and|/") && c.has_passed("at") && !c.sees("in");
    let cue = Cue::announced_if(c.eat("at") || eat_in_for_at(c) || is_listed && !c.is_at(length::length));
    c.eat("about|exactly");
    let mut found = TimeWords::default();
    let Some(first) = day_part(c, &mut found) else {
        let clock = need!(clock(c, cue)?);
        let part = day_part(c, &mut found);
        return Ok(Some(TimeWords { times: vec![Time::Clock(clock, part)], ..found }));
    };
    if let Some(clock) = c.attempt(clock_of_one_part)? {
        return Ok(Some(TimeWords { times: vec![Time::Clock(clock, Some(first))], ..found }));
    }
    // In "morning and evening at 8" the clock belongs to both, so it is left to be a clause of its own.
    let mut times = vec![Time::Part(first)];
    while let Some(part) = c.maybe(|c| if c.skip(",|and|/") { day_part(c, &mut found) } else { None }) {
        times.push(Time::Part(part));
    }
    Ok(Some(TimeWords { times, ..found }))
}

/// The clock after a part of the day, unless it begins a window or a list of bare hours, which are all in that part.
fn clock_of_one_part(c: &mut TokenCursor) -> Parsed<Clock> {
    need!(that !is_a_day(c) && !c.is_at(window));
    let cue = Cue::announced_if(c.eat("at"));
    let found = need!(clock(c, cue)?);
    need!(that !c.peek(further_bare_hour));
    Ok(Some(found))
}

/// The `and 9` of `evening at 7 and 9`.
fn further_bare_hour(c: &mut TokenCursor) -> bool {
    if !c.skip(",|and") || c.sees("at") || is_a_day(c) {
        return false;
    }
    let is_bare = matches!(clock(c, Cue::Announced), Ok(Some(Clock { form: Form::Bare, .. })));
    is_bare && day_part(c, &mut TimeWords::default()).is_none()
}

/// "Friday in 17:00" is a time, where "in 1:30" alone may be a length.
fn eat_in_for_at(c: &mut TokenCursor) -> bool {
    let after_the_hour = c.word_ahead(2);
    (matches!(after_the_hour, "oclock" | "am" | "pm") || after_the_hour == ":" && c.at > 0) && c.eat("in")
}

pub(super) fn is_day_part(word: &str) -> bool {
    DAY_PARTS.iter().any(|(words, plural, _)| *plural == word || words.split('|').any(|each| each == word))
}

/// Reads a part of the day, and notes in `found` whether it is today's or in the plural. If there is none, the cursor
/// stays.
fn day_part(c: &mut TokenCursor, found: &mut TimeWords) -> Option<DayPart> {
    // In "at pm" the hour is missing, so "pm" does not stand for the afternoon.
    if c.sees("at am|at pm") || c.sees("am|pm") && c.follows(c.at, "at|and|,") {
        return None;
    }
    let start = c.at;
    let is_today = c.eat("later this|this");
    if !is_today {
        c.eat("in the|in|at the|at|by");
    }
    for (words, plural, part) in DAY_PARTS {
        if c.eat(words) || c.eat(plural) {
            found.is_today |= is_today;
            found.is_plural |= c.follows(c.at, plural);
            return Some(part);
        }
    }
    c.at = start;
    None
}

/// The time that follows, if the days read since `start` were an ISO 8601 date. Its offset is kept in the cursor.
pub(super) fn after_iso_date(c: &mut TokenCursor, start: usize) -> Parsed<Time> {
    let beginning = need!(c.typed(start).get(..5));
    need!(that beginning.as_bytes()[..4].iter().all(u8::is_ascii_digit));
    let (clock, offset) = need!(c.attempt(date::iso_time)?);
    if let Some(offset) = offset {
        c.offsets.push(c.said(start, offset));
    }
    Ok(Some(Time::Clock(clock, None)))
}

pub(super) fn window_clause(c: &mut TokenCursor) -> ParsedClauses {
    one(Clause::times(vec![need!(window(c)?)]))
}

/// `between 9 and 17`, `from 9am to 5pm`, `9-5`.
pub(super) fn window(c: &mut TokenCursor) -> Parsed<Time> {
    let between = c.eat("between the hour of|between");
    let opened = between || c.eat("from");
    // "Ten to six" is one time, unless the phrase has a step that needs a window.
    if !opened && !has_step(c) && c.peek(minutes_from_the_hour).is_some() {
        return Ok(None);
    }
    // The "8-12" of "Feb 1-5 and 8-12" may be days.
    let start = c.at;
    let follows_days = !opened && c.follows(start, ",|and") && follows_a_range_of_days(c);
    let from = need!(window_edge(c)?);
    // In "9:00 -0500", with a space only before the sign, the second number is an offset from UTC.
    let is_an_offset = c.sees("-") && !c.glued() && c.glued_ahead(1);
    need!(that !is_an_offset && (c.eat(RANGE) || between && c.eat("and")));
    let to = need!(window_edge(c)?);
    if follows_days && from.bytes.len() <= 2 && to.bytes.len() <= 2 {
        return Err(c.wrong(start, "are those days or hours?").hint("name their month, or give am and pm"));
    }
    Ok(Some(Time::Window(from, to, None)))
}

/// One end of a window, with any "in the morning" after it.
fn window_edge(c: &mut TokenCursor) -> Parsed<Clock> {
    need!(that !is_a_day(c));
    // A plain time is tried first, so that the 10 of "10 to 6" is an hour and not minutes.
    let start = c.at;
    let clock = match plain(c, Cue::Unannounced)? {
        Some(clock) if !c.sees("past") => clock,
        _ => {
            c.at = start;
            need!(clock(c, Cue::Unannounced)?)
        }
    };
    if c.sees("in|at")
        && let Some(part) = day_part(c, &mut TimeWords::default())
    {
        return Ok(Some(part.settle(clock)));
    }
    Ok(Some(clock))
}

/// Whether the words before the last joint end like "Feb 1-5".
fn follows_a_range_of_days(c: &TokenCursor) -> bool {
    let Some(last) = c.passed().iter().rposition(|token| token.word != "," && token.word != "and") else {
        return false;
    };
    match &c.passed()[..=last] {
        [.., month, first, _, last] => words::month(&month.word).is_some() && is_a_number(first) && is_a_number(last),
        _ => false,
    }
}

fn is_a_number(token: &Token) -> bool {
    matches!(token.kind, Kind::Number { .. } | Kind::Ordinal(_))
}

/// Whether the phrase seems to repeat within the day: it has "hourly", or hours or minutes within four words of an
/// "every".
pub(super) fn has_step(c: &TokenCursor) -> bool {
    let mut latest_every = None;
    for (index, token) in c.tokens().iter().enumerate() {
        match (token.word.as_str(), latest_every) {
            ("hourly", _) => return true,
            ("every", _) => latest_every = Some(index),
            ("hour" | "h" | "minute" | "m", Some(every)) if index - every <= 4 => return true,
            _ => {}
        }
    }
    c.is_beside_a_step
}

/// `on the hour`, `at quarter past`, `at :15 and :45`.
pub(super) fn past_the_hour(c: &mut TokenCursor) -> ParsedClauses {
    let minutes = need!(c.list(",|and", minute_of_the_hour)?);
    one(Clause::Minutes(minutes))
}

fn minute_of_the_hour(c: &mut TokenCursor) -> Parsed<u32> {
    c.skip("at|on|the");
    if c.follows(c.at, "the")
        && let Some(minute) = c.choose(&[("hour|top of the hour", 0), ("half hour", 30)])
    {
        return Ok(Some(minute));
    }
    if c.eat("xx :|minute") || !c.glued() && c.eat(":") {
        return Ok(c.number().filter(|minute| *minute < 60));
    }
    let minutes = need!(minutes_from_the_hour(c));
    let an_hour_follows = c.sees("noon|midnight") || c.sees_number();
    need!(that c.eat("the hour") || has_step(c) && !an_hour_follows);
    Ok(Some(minutes.rem_euclid(60) as u32))
}
