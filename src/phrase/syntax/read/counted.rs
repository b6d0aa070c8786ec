//! Days counted by a length, from now or from another day.

use super::day::{fragment, narrowed};
use super::length::{self, length};
use super::{Clause, Cue, ParsedClauses, moves, one, working};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::tree::{Day, Shift};
use crate::schedule::Span;

/// `in 3 days`, `45 minutes from now`, `3 fridays from now`, `a week from friday`, `the day before 3 March`.
pub(super) fn day(c: &mut TokenCursor) -> Parsed<Day> {
    let start = c.at;
    let announced = c.eat("in|after|within|+|now +|now plus");
    // The "+03" that `date` prints after a time is a zone.
    let is_a_zone = c.follows(c.at, "+") && c.has_passed(":") && !c.is_at(length);
    need!(that !is_a_zone);
    c.eat("about|exactly|another");
    if c.eat("a few|few|several") {
        return Err(c.wrong(start, "that is not an exact length of time").hint("give a number, like in 3 hours"));
    }
    if let Some(day) = c.maybe(|c| counted_weekdays(c, Cue::announced_if(announced))) {
        return Ok(Some(day));
    }
    if announced && let Some(number) = c.maybe(closing_number) {
        return Err(c.ambiguous(start, &["minutes", "hours", "days"].map(|unit| format!("in {number} {unit}"))));
    }
    let listed = if announced { None } else { c.attempt(listed_lengths)? };
    let spans = match listed {
        Some(spans) => spans,
        None => vec![need!(one_length(c)?)],
    };
    let span = spans[0];
    c.eat("time");
    if c.eat("ago") {
        let ahead = format!("in {}", span.english());
        return Err(c.wrong(start, "that is in the past").did_you_mean(c.since(start), &ahead));
    }
    // "21 days on" is half of a cycle.
    if c.sees("on") && c.has("off") {
        return Ok(None);
    }
    // In British English, "a week on Friday" and "two weeks tomorrow" count from that day.
    let is_weeks = !announced && span.days % 7 == 0 && span == Span::days(span.days);
    let shift: fn(Span) -> Shift = if c.eat("from now|later|hence|after now") {
        return Ok(Some(Day::In(span)));
    } else if c.eat("before|prior to|ahead of") {
        Shift::Before
    } else if c.eat("from|after") || is_weeks && (c.eat("on") || c.sees("today|tomorrow") || c.sees_weekday()) {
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

/// The 5 of "in 5", which ends the phrase without a unit. Four digits are a year.
fn closing_number(c: &mut TokenCursor) -> Option<u32> {
    let (number, digits) = c.digits()?;
    (digits < 4 && c.at_end()).then_some(number)
}

/// A length. Its amount is left out in "the day before" and "the week after".
fn one_length(c: &mut TokenCursor) -> Parsed<Span> {
    let is_unnumbered = c.peek(|c| length::unit(c).is_some() && c.sees("after|before|on") && !c.sees("after next"));
    let (span, _) = need!(if is_unnumbered { length::interval(c)? } else { length(c)? });
    Ok(Some(span))
}

/// "2 weeks, 1 week and 1 day before" is three lengths, where "a week and a day before" is one.
fn listed_lengths(c: &mut TokenCursor) -> Parsed<Vec<Span>> {
    let start = c.at;
    let is_one_length = c.peek(|c| length(c).is_ok() && c.sees("before|prior to|ahead of|after"));
    let all = need!(c.list(",|and", length::one_term)?);
    need!(that all.len() > 1 && c.sees("before|prior to|ahead of|after"));
    let has_a_comma = c.passed()[start..].iter().any(|token| token.word == ",");
    need!(that has_a_comma || !is_one_length);
    Ok(Some(all))
}

/// `3 fridays from now`, `in 2 working days`, `next working day`. They are announced by "in" or the like.
fn counted_weekdays(c: &mut TokenCursor, cue: Cue) -> Option<Day> {
    let is_the_next = c.sees("next");
    let count = match c.number() {
        Some(count) => count,
        None if c.eat("a|next") && working::sees_counted_kind(c) => 1,
        None => return None,
    };
    let day = match working::counted_kind(c) {
        Some(kind) => Day::InWorkdays(count, kind),
        None => Day::InWeekdays(count, c.weekday()?.0),
    };
    let is_from_now = c.eat("from now|from today|later|time|hence");
    let ends_the_phrase = matches!(day, Day::InWorkdays(..)) && c.at_end();
    (is_from_now || cue == Cue::Announced || is_the_next || ends_the_phrase).then_some(day)
}

/// The `2 days before` of `2 days before every other friday`.
pub(super) fn before_a_repeat(c: &mut TokenCursor) -> ParsedClauses {
    let shift = match c.attempt(moves::offset)? {
        Some(moved) => Shift::Moved(moved),
        None => {
            let is_bare = (c.eat("the") || c.at == 0) && c.sees("day|week");
            let (span, _) = need!(if is_bare { length::interval(c)? } else { length(c)? });
            need!(c.choose(&[("before|prior to|ahead of", Shift::Before(span)), ("after", Shift::After(span))]))
        }
    };
    need!(that c.sees("every") && !c.sees("every time|every done"));
    one(Clause::Offset(shift))
}
