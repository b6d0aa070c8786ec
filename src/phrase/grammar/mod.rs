//! Reads a phrase as clauses in any order. Every token must belong to one, or the phrase is refused.

mod bounds;
mod clock;
mod date;
mod day;
mod except;
mod length;
mod months;
mod pick;
mod repeat;
mod time;
mod zone;

use super::cursor::{Cursor, Parsed, need};
use super::parts::{Parts, Point};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{DateOrder, Span};

/// Words that add nothing wherever they stand.
const FILLERS: &str = ",|please|um|uh|ok|okay|remind me|sharp|exactly|only|once|just|always|forever|indefinitely|onwards|inclusive|repeat|\
    after that|thereafter|from now on|from then on|local time|my time";

/// Words that add nothing, but promise that more will follow.
const LINKS: &str = "and|then|on a|on|the|of|at|about|by|due|also|set for";

type Clause = fn(&mut Cursor, &mut Parts) -> Parsed<()>;

/// Earlier clauses win where two begin alike: "3 days after done" is not "3 days after" a date.
const CLAUSES: [Clause; 16] = [
    |c, _| Ok(c.expect("from now on|from then on")),
    |c, parts| Ok(c.expect("or the last day|or last day").inspect(|()| parts.or_last_day = true)),
    repeat::after_done,
    repeat::times_per_period,
    repeat::every,
    months::season,
    bounds::length,
    bounds::days_of_a_month,
    time::window,
    bounds::start,
    bounds::until,
    except::clause,
    zone::clause,
    time::past_the_hour,
    time::clause,
    day::clause,
];

pub fn parse(text: &str, date_order: Option<DateOrder>) -> Result<Parts, Problem> {
    let mut c = Cursor::new(text, date_order);
    let mut parts = Parts::default();
    let mut said_something = false;
    clock::refuse_if_alone_and_ambiguous(&mut c)?;
    'phrase: while !c.at_end() {
        for clause in CLAUSES {
            if c.attempt(|c| clause(c, &mut parts))?.is_some() {
                said_something = true;
                continue 'phrase;
            }
        }
        let more = |c: &mut Cursor| {
            c.peek(|c| {
                c.skip(FILLERS);
                !c.at_end()
            })
        };
        let dash = |c: &mut Cursor| said_something && !c.glued() && c.eat("-") && !c.glued();
        if !c.eat(FILLERS) && c.maybe(|c| ((c.eat(LINKS) || dash(c)) && more(c)).then_some(())).is_none() {
            return Err(c.unexpected());
        }
    }
    join_weekdays(&mut parts);
    if !parts.earlier.is_empty() && !share_times(&mut parts) {
        let problem = refuse(match parts.repeats() {
            true => "a repeat has one pattern of days, with the same times on each",
            false => "days listed like this can only be one-offs, with a time for each or one at the end",
        });
        return Err(problem.mark(text, 0..text.len()).hint("add a reminder for each"));
    }
    if said_something { Ok(parts) } else { Err(c.unexpected()) }
}

/// "Every Monday at 9am and Friday at 9am" is one repeat, since the times are the same.
fn join_weekdays(parts: &mut Parts) {
    let times = |point: &Point| -> Vec<_> {
        point
            .times
            .iter()
            .map(|time| (time.clock.as_ref().map(|clock| (clock.offset(), clock.form)), time.part))
            .collect()
    };
    let points = || parts.earlier.iter().chain([&parts.main]);
    let is_alike = |point: &Point| point.days.is_only_weekdays() && times(point) == times(&parts.main);
    if (parts.repeats() || points().any(|point| point.days.plural)) && points().all(is_alike) {
        for point in parts.earlier.drain(..) {
            parts.main.days.add_weekdays(point.days.weekdays);
            parts.main.days.plural = true;
        }
    }
}

/// Gives the 5pm of "today and tomorrow at 5pm" to both days, and says whether the days are all one-offs.
fn share_times(parts: &mut Parts) -> bool {
    for point in parts.earlier.iter_mut().filter(|point| point.times.is_empty()) {
        point.times.clone_from(&parts.main.times);
    }
    let fits = |point: &Point| !point.days.plural && point.times.is_empty() == parts.main.times.is_empty();
    !parts.repeats() && parts.after_done.is_none() && parts.start.is_none() && parts.earlier.iter().all(fits)
}

/// A phrase that is only a length of time, like `1h30m` or `2 days`.
pub fn parse_span(text: &str) -> Result<Span, Problem> {
    let mut c = Cursor::new(text, None);
    let whole = c.attempt(|c| {
        let (span, _) = need!(length::length(c)?);
        Ok(c.at_end().then_some(span))
    })?;
    whole.filter(|span| *span != Span::default()).ok_or_else(|| {
        refuse(format!("\"{text}\" is not a length of time")).hint("give an amount and a unit, like 10m, 1h30m or 7d")
    })
}

/// A phrase that is only a zone.
pub fn parse_zone(text: &str) -> Result<String, Problem> {
    let mut c = Cursor::new(text, None);
    let name = zone::zone(&mut c, true)?;
    name.filter(|_| c.at_end()).ok_or_else(|| crate::zone::names::unknown(text))
}

/// Fills a slot that a phrase may fill only once.
fn fill<T>(c: &Cursor, start: usize, slot: &mut Option<T>, value: T, what: &str) -> Parsed<()> {
    if slot.replace(value).is_some() { Err(twice(c, start, what)) } else { Ok(Some(())) }
}

fn twice(c: &Cursor, start: usize, what: &str) -> Problem {
    c.wrong(start, format!("{what} is given twice")).hint("keep one of them, or add two reminders")
}
