//! Clauses about the time of day: lists of times, parts of the day, windows and minutes past the hour.

use super::clock::{clock, minutes_from_the_hour, plain};
use super::{day, fill, length, twice};
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Clock, DayPart, Days, Parts, Point, Time};
use crate::phrase::token::Kind;

pub const RANGE: &str = "to|-|until|through";

pub fn clause(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    // With no day before it, `2h` is a length of time and `10 minutes before` belongs to what follows.
    let is_length = c.peek(|c| length::length(c).is_ok_and(|found| found.is_some()) && !c.sees("past|to"));
    if is_length && parts.main.days.is_empty() && !parts.repeats() && !is_time_in_hours(c) {
        return Ok(None);
    }
    // The numbers of "on 15" and of "3 and 10 November" are days.
    if super::pick::expects_a_day(c) && c.peek(super::date::day_number).is_some() || c.peek(day::is_written_date) {
        return Ok(None);
    }
    let found = need!(times(c)?);
    add(&mut parts.main, found).map(Some).ok_or_else(|| twice(c, start, "the time or day"))
}

/// `1730 hours`, or a `17h30` with more to come.
fn is_time_in_hours(c: &mut Cursor) -> bool {
    c.peek(|c| c.digits().is_some_and(|(_, digits)| digits == 4 || c.joined("h").is_some() && !c.sees("m|minute")))
}

/// Joins "7" and "tomorrow morning" into one time, wherever in the phrase each stands.
pub fn add(point: &mut Point, found: Point) -> Option<()> {
    point.days = if found.days.is_empty() { point.days.clone() } else { point.days.merged(&found.days)? };
    if point.times.is_empty() {
        point.times = found.times;
        return Some(());
    }
    let only_parts = |times: &[Time]| times.iter().all(|time| time.clock.is_none());
    let (parts, clocks) =
        if only_parts(&point.times) { (&point.times, &found.times) } else { (&found.times, &point.times) };
    let pairs_up = parts.len() == 1 || parts.len() == clocks.len();
    if !only_parts(parts) || !pairs_up || clocks.iter().any(|time| time.part.is_some()) {
        return None;
    }
    let paired = clocks.iter().zip(parts.iter().cycle());
    point.times = paired.map(|(clock, part)| Time { clock: clock.clock.clone(), part: part.part }).collect();
    Some(())
}

/// A list of times. "This evening" and "mornings" say something of the days too.
pub fn times(c: &mut Cursor) -> Parsed<Point> {
    let start = c.at;
    let mut days = Days::default();
    let mut announced = false;
    let mut times = need!(c.list(",|and|again|then|/", |c| {
        announced |= c.eat("at") || eat_in_for_at(c, start > 0);
        c.eat("about|exactly");
        let mut said = days.clone();
        let time = need!(time(c, announced, &mut said)?);
        days = said;
        Ok(Some(time))
    })?);
    // "Morning and evening at 8" has a clock that belongs to both.
    if let [.., before, Time { clock: Some(clock), part: Some(_) }] = times.as_slice()
        && before.clock.is_none()
        && c.since(start).end == clock.bytes.end
    {
        let clock = clock.clone();
        times.iter_mut().for_each(|time| time.clock = time.clock.take().or_else(|| Some(clock.clone())));
    }
    // "Evening, 7:30" is one time with a comma in it.
    if let [Time { clock: None, part: Some(part) }, Time { clock: Some(clock), part: None }]
    | [Time { clock: Some(clock), part: None }, Time { clock: None, part: Some(part) }] = &times[..]
        && part.offset_of(clock).is_some()
        && c.tokens()[start..c.at].iter().all(|token| token.word != "and")
    {
        times = vec![Time { clock: Some(clock.clone()), part: Some(*part) }];
    }
    days.bytes = c.since(start);
    Ok(Some(Point { days, times }))
}

/// "Friday in 17:00" is a time, where "in 1:30" alone may be a length.
fn eat_in_for_at(c: &mut Cursor, after_a_day: bool) -> bool {
    let after_the_hour = c.ahead(2).map_or("", |token| &token.word);
    (matches!(after_the_hour, "oclock" | "am" | "pm") || after_the_hour == ":" && after_a_day) && c.eat("in")
}

fn time(c: &mut Cursor, announced: bool, days: &mut Days) -> Parsed<Time> {
    if let Some(part) = day_part(c, days) {
        let clock = c.attempt(|c| {
            let announced = c.eat("at");
            let clock = need!(clock(c, announced)?);
            // In "morning and evening at 8 and 6" the clocks are a list of their own.
            let listed =
                c.peek(|c| c.skip(",|and") && (c.eat("at"), self::clock(c, true)).1.is_ok_and(|more| more.is_some()));
            Ok((!listed).then_some(clock))
        })?;
        return Ok(Some(Time { clock, part: Some(part) }));
    }
    let clock = need!(clock(c, announced)?);
    Ok(Some(Time { clock: Some(clock), part: day_part(c, days) }))
}

pub fn day_part(c: &mut Cursor, days: &mut Days) -> Option<DayPart> {
    c.maybe(|c| {
        let today = c.eat("later this|this");
        if !today {
            c.eat("in the|in|at the|at|by");
        }
        let (part, plural) = c.choose(&[
            ("morning|am", (DayPart::Morning, false)),
            ("mornings", (DayPart::Morning, true)),
            ("lunch time|lunch", (DayPart::Lunch, false)),
            ("afternoon|pm", (DayPart::Afternoon, false)),
            ("afternoons", (DayPart::Afternoon, true)),
            ("evening|eve", (DayPart::Evening, false)),
            ("evenings", (DayPart::Evening, true)),
            ("night", (DayPart::Night, false)),
            ("nights", (DayPart::Night, true)),
            ("end of day|end of the day|end of business|close of business|close of play", (DayPart::EndOfDay, false)),
        ])?;
        days.relative = days.relative.or(today.then_some(0));
        days.plural |= plural;
        Some(part)
    })
}

/// `between 9 and 17`, `from 9am to 5pm`, `9-5`.
pub fn window(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let between = c.eat("between the hour of|between");
    let opened = between || c.eat("from");
    // "Ten to six" is one time, unless the phrase has a step that needs a window.
    if !opened && !has_step(c) && c.peek(minutes_from_the_hour).is_some() {
        return Ok(None);
    }
    let edge = |c: &mut Cursor| -> Parsed<Clock> {
        let numbered = c.attempt(|c| Ok(plain(c, false)?.filter(|_| !c.sees("past"))))?;
        let mut clock = need!(if numbered.is_some() { numbered } else { clock(c, false)? });
        if let Some(part) = c.maybe(|c| c.sees("in|at").then(|| day_part(c, &mut Days::default())).flatten()) {
            clock = part.settle(clock);
        }
        Ok(Some(clock))
    };
    let from = need!(edge(c)?);
    // ISO 8601 and a spaced `-0500` are an offset from UTC.
    let offset = c.sees("-") && !c.glued() && c.ahead(1).is_some_and(|token| token.glued);
    need!((!offset && (c.eat(RANGE) || between && c.eat("and"))).then_some(()));
    need!((!c.peek(day::is_written_date)).then_some(()));
    let to = need!(edge(c)?);
    fill(c, start, &mut parts.window, (from, to), "the window")
}

fn has_step(c: &Cursor) -> bool {
    let words: Vec<&str> = c.tokens().iter().map(|token| token.word.as_str()).collect();
    let is_unit = |word: &&str| matches!(*word, "hour" | "h" | "minute" | "m");
    words.contains(&"hourly")
        || words.split(|word| *word == "every").skip(1).any(|rest| rest.iter().take(4).any(is_unit))
}

/// `on the hour`, `at quarter past`, `at :15 and :45`.
pub fn past_the_hour(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let minutes = need!(c.list(",|and", |c| {
        c.skip("at|on|the");
        Ok(minute_of_the_hour(c))
    })?);
    if !parts.past_the_hour.is_empty() {
        return Err(twice(c, start, "the minute"));
    }
    parts.past_the_hour = minutes;
    Ok(Some(()))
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
