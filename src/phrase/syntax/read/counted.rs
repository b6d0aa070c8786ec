//! Days counted by a length, from now or from another day.

use super::day::{fragment, narrowed};
use super::length::{self, length};
use super::{Clause, Found, working};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::words;
use crate::phrase::tree::{Day, Shift};
use crate::schedule::Span;

/// `in 3 days`, `45 minutes from now`, `3 fridays from now`, `a week from friday`, `the day before 3 March`.
pub fn day(c: &mut Cursor) -> Parsed<Day> {
    let start = c.at;
    let announced = c.eat("in|after|within|+|now +|now plus");
    // The "+03" that `date` prints after a time is a zone.
    need!(that!(c.follows(c.at, "+") && c.has_passed(":") && c.peek(length).is_ok_and(|length| length.is_none())));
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
    // "21 days on" is half of a cycle.
    if c.sees("on") && c.has("off") {
        return Ok(None);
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
    let is_the_next = c.sees("next");
    let count = c.number().or_else(|| c.choose(&[("a|next", 1)]).filter(|_| working::sees_counted_kind(c)))?;
    let day = match working::counted_kind(c) {
        Some(kind) => Day::InWorkdays(count, kind),
        None => Day::InWeekdays(count, c.take(|token| words::weekday(&token.word))?.0),
    };
    let is_from_now = c.eat("from now|from today|later|time|hence");
    (is_from_now || announced || is_the_next || matches!(day, Day::InWorkdays(..)) && c.at_end()).then_some(day)
}

/// The `2 days before` of `2 days before every other friday`.
pub fn before_a_repeat(c: &mut Cursor) -> Found {
    let shift = match c.attempt(working::offset)? {
        Some(moved) => Shift::Moved(moved),
        None => {
            let is_bare = (c.eat("the") || c.at == 0) && c.sees("day|week");
            let (span, _) = need!(if is_bare { length::interval(c)? } else { length(c)? });
            need!(c.choose(&[("before|prior to|ahead of", Shift::Before(span)), ("after", Shift::After(span))]))
        }
    };
    let is_a_repeat = c.peek(|c| c.eat("every") && !c.sees("time|done"));
    Ok(is_a_repeat.then(|| vec![Clause::Offset(shift)]))
}
