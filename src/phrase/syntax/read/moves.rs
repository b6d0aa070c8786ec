//! Days that are moved onto a working day: `3 working days before the 25th`, `or the next working day`.

use chrono::Weekday;

use super::day::{fragment, narrowed};
use super::working::{DAY_OFF, counted_kind, holidays};
use super::{Clause, Item, ParsedClauses, date, one};
use crate::holidays::DayKind;
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::lex::words;
use crate::phrase::tree::{Day, Moving, Shift};
use crate::schedule::{MAX_MOVE, Move, Way};

/// `3 working days before`, `the weekday after`, `the first working day on or after`, `the nearest working day to`.
pub(super) fn offset(c: &mut TokenCursor) -> Parsed<Move> {
    let start = c.at;
    let has_article = c.eat("the") || c.follows(start, "the") || c.sees("a");
    let is_nearest = c.eat("nearest|closest");
    let count = if is_nearest { None } else { c.number() };
    // "First" has to go with a move forwards and "last" with one backwards. It is 0 if neither is said.
    let direction = c.choose(&[("first|next", 1), ("last", -1), ("a", 0)]).unwrap_or(0);
    // "Working days from 1 March" is a repeat with a start.
    need!(that has_article || c.at > start);
    let onto = need!(counted_kind(c));
    let ways = [
        ("on or after", Way::Next),
        ("on or before", Way::Previous),
        ("nearest to|nearest|closest to", Way::Nearest),
        ("after|from|next", Way::By(1)),
        ("before|prior to|ahead of|preceding", Way::By(-1)),
    ];
    let way = need!(if is_nearest { c.choose(&[("to", Way::Nearest)]) } else { c.choose(&ways) });
    let way = match (way, count, direction) {
        (Way::By(_), Some(count), _) if !(1..=MAX_MOVE as u32).contains(&count) => {
            return Err(c
                .wrong(start, "that is too far to move a day")
                .hint(format!("use 1 to {MAX_MOVE} working days")));
        }
        (Way::By(sign), Some(count), 0) => Way::By(sign * count as i32),
        (Way::Next | Way::By(1), None, 0 | 1)
        | (Way::Previous | Way::By(-1), None, 0 | -1)
        | (Way::Nearest, None, 0) => way,
        _ => return Ok(None),
    };
    Ok(Some(Move { way, onto }))
}

/// An offset, and the days that it is from.
pub(super) fn moved_days(c: &mut TokenCursor) -> Parsed<Day> {
    let moved = need!(offset(c)?);
    // "3 working days from now" is read in `counted.rs`.
    let is_from_now = c.sees("now") || c.sees("today") && moved.way == Way::By(1);
    need!(that !is_from_now);
    let days = need!(narrowed(c, fragment)?);
    Ok(Some(Day::Shifted(days.into(), vec![Shift::Moved(moved)])))
}

/// What a day has to be for it to be moved.
#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Weekend,
    Holiday,
    Either,
}

/// `or the next working day`, `if that is a weekend, the Friday before`, `or the day after if it is a holiday`.
///
/// It has a destination, and may have a condition before or after that. The two have to agree. "The next weekday if it
/// is a holiday" is refused, as that weekday could be a holiday too.
pub(super) fn clause(c: &mut TokenCursor, earlier: &[Item]) -> ParsedClauses {
    need!(that !earlier.is_empty());
    let start = c.at;
    let own_weekday = latest_weekday(c);
    let before = c.maybe(|c| leading_condition(c, own_weekday));
    let is_of_the_result = c.sees("moved");
    let is_led = c.skip(
        "or|else|otherwise|moved|move|moving|shifted|shift|shifting|rolled|roll|rolling|pushed|push|brought|bring",
    );
    if before.is_some() {
        c.skip(",|then|in which case|use|move|shift|roll");
    }
    c.skip("it|forward|back|to|on|the");
    let (way, onto) = match c.maybe(destination) {
        Some(destination) => destination,
        None => need!(named_destination(c, own_weekday, before)),
    };
    c.eat("instead");
    let after = if before.is_none() { c.maybe(|c| trailing_condition(c, own_weekday)) } else { None };
    // With only a comma before it, as in "monthly on the 1st, next working day", it needs a condition or a repeat to be
    // a move.
    let is_set_off =
        c.follows(start, ",|then") && (after.is_some() || onto.is_some() && c.has_passed("every|monthly|yearly"));
    need!(that is_led || before.is_some() || is_set_off);
    let condition = before.or(after);
    let onto = match (onto, condition) {
        (Some(DayKind::Weekday), None | Some(Condition::Weekend)) => DayKind::Weekday,
        (Some(DayKind::Working), _) => DayKind::Working,
        (None, Some(Condition::Holiday)) => DayKind::NotHoliday,
        (None, None) => return Ok(None),
        _ => {
            let unclear = c.wrong(start, "the day that it is moved to could be a day off as well");
            let other = if way == Way::Next { "or the next working day" } else { "or the working day before" };
            return Err(unclear.did_you_mean(c.since(start), other));
        }
    };
    let spares_weekends = onto == DayKind::Working && condition == Some(Condition::Holiday);
    one(Clause::Moved(Moving { moved: Move { way, onto }, spares_weekends, is_of_the_result }))
}

/// The last weekday that the phrase has named so far, which is the one to be moved.
fn latest_weekday(c: &TokenCursor) -> Option<Weekday> {
    let (day, _) = c.passed().iter().rev().find_map(|token| words::weekday(&token.word))?;
    Some(day)
}

/// `next working day`, `Friday before`, `day after`. Gives the way, and the kind of day if the words name one.
fn destination(c: &mut TokenCursor) -> Option<(Way, Option<DayKind>)> {
    let ways = [("next", Way::Next), ("previous|preceding|prior", Way::Previous), ("nearest|closest", Way::Nearest)];
    let named = c.choose(&ways);
    let edge = c.choose(&[("first", Way::Next), ("last", Way::Previous)]);
    let weekend_edge = c.choose(&[("monday", Way::Next), ("friday", Way::Previous)]);
    let onto = if weekend_edge.is_some() { Some(DayKind::Weekday) } else { counted_kind(c) };
    if onto.is_none() {
        c.expect("day")?;
    }
    let beside = c.choose(&[("after|afterwards|thereafter", Way::Next), ("before|prior", Way::Previous)]);
    if beside.is_some() {
        c.eat("to it|to that|it|that");
        // In "or the working day before the 20th" it is another day that is moved.
        if date::sees_ordinal(c) {
            return None;
        }
    }
    let way = named.or(beside)?;
    let all_agree = [edge, weekend_edge, beside].into_iter().flatten().all(|other| other == way);
    all_agree.then_some((way, onto))
}

/// The `tuesday` of `mondays, or tuesday if that is a holiday`, and the `monday` of `unless it is a weekend, then
/// monday`.
fn named_destination(
    c: &mut TokenCursor,
    own: Option<Weekday>,
    condition: Option<Condition>,
) -> Option<(Way, Option<DayKind>)> {
    match (c.weekday()?.0, own) {
        (day, Some(own)) if day == own.succ() => Some((Way::Next, None)),
        (day, Some(own)) if day == own.pred() => Some((Way::Previous, None)),
        (Weekday::Mon, None) if condition.is_some() => Some((Way::Next, Some(DayKind::Weekday))),
        (Weekday::Fri, None) if condition.is_some() => Some((Way::Previous, Some(DayKind::Weekday))),
        _ => None,
    }
}

fn leading_condition(c: &mut TokenCursor, own: Option<Weekday>) -> Option<Condition> {
    c.eat("but|and|or");
    c.expect("if|when|whenever|in case of|unless|except when|except if")?;
    condition(c, own)
}

fn trailing_condition(c: &mut TokenCursor, own: Option<Weekday>) -> Option<Condition> {
    c.eat(",");
    c.expect("if|when|whenever")?;
    condition(c, own)
}

/// What follows the "if": `it falls on a weekend or a holiday`, `Monday is not a working day`.
fn condition(c: &mut TokenCursor, own: Option<Weekday>) -> Option<Condition> {
    c.accept(|c| matches!(c.weekday(), Some((day, _)) if Some(day) == own));
    c.skip("it|its|that|thats|this|they|the day|the date|day|date|is|are|falls|fall|lands|land|on");
    if c.eat("not|isnt") {
        c.eat("a");
        let kind = counted_kind(c)?;
        return Some(if kind == DayKind::Weekday { Condition::Weekend } else { Condition::Either });
    }
    let Ok(Some(all)) = c.list("or|/|and", kind_of_day_off) else { return None };
    let are_the_same = all.iter().all(|other| *other == all[0]);
    Some(if are_the_same { all[0] } else { Condition::Either })
}

fn kind_of_day_off(c: &mut TokenCursor) -> Parsed<Condition> {
    c.skip("on|a|the");
    if c.eat("weekend day|weekends|weekend|saturday or a sunday|saturday or sunday|saturday / sunday") {
        Ok(Some(Condition::Weekend))
    } else if c.eat(DAY_OFF) {
        Ok(Some(Condition::Either))
    } else if holidays(c) {
        Ok(Some(Condition::Holiday))
    } else {
        Ok(None)
    }
}
