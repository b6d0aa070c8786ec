//! Weekdays: one, a list or a range, and those beside another day.

use chrono::Weekday;

use super::day::{a_week_on, fragment, is_written_date, narrowed};
use super::time::{self, RANGE};
use super::{Clause, IN_EXCEPTION, ParsedClauses, RangeOpener, working};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::lex::token::Token;
use crate::phrase::tree::{Day, Period, Pick, Shift, WEEKEND, WORKDAYS, Which};
use crate::schedule::Span;

/// A weekday beside another day. What it comes to depends on the other day:
///
/// - `the Monday after the first Friday` is always three days after that.
/// - `the Monday after the 15th of the month` is the Monday among the 16th to the 22nd.
/// - `the Monday after 15 March` is the Monday in the range from 16 to 22 March.
pub(super) fn beside(c: &mut TokenCursor) -> Parsed<Day> {
    let start = c.at;
    need!(that c.eat("first|last") || c.follows(start, "the"));
    let weekday = need!(c.singular_weekday());
    let named = c.said(start, Day::Weekdays(vec![weekday], Which::Bare));
    // `nearest` is 0 if the weekday may be the other day itself, and otherwise 1.
    let ways = [("after", (true, 1)), ("before", (false, 1)), ("on or after", (true, 0)), ("on or before", (false, 0))];
    let (is_after, nearest) = need!(c.choose(&ways));
    let shift = |days| if is_after { Shift::After(Span::days(days)) } else { Shift::Before(Span::days(days)) };
    let date = need!(narrowed(c, fragment)?);
    match date.value.core() {
        Day::Picks(picks) if let [Pick::Weekday(_, other)] = picks[..] => {
            let days = if is_after { weekday.days_since(other) } else { other.days_since(weekday) };
            return Ok(Some(Day::Shifted(date.into(), vec![shift(if days == 0 { 7 * nearest } else { days })])));
        }
        Day::Picks(picks) if let [Pick::Day(day)] = picks[..] => {
            let is_of_each_month =
                matches!(&date.value, Day::Within(_, each) if each.value == Day::Each(Period::Month, Which::Plural));
            need!(that is_of_each_month || matches!(date.value, Day::Picks(_)) && c.has("month|monthly"));
            let first = if is_after { day + nearest as i32 } else { day - nearest as i32 - 6 };
            if !(1..=22).contains(&first) {
                return Err(c
                    .wrong(start, "those seven days are not always in one month")
                    .hint("count from another day"));
            }
            return Ok(Some(Day::Within(named.into(), c.said(start, Day::Run(first as u32, first as u32 + 6)).into())));
        }
        _ => {}
    }
    let may_repeat = c.has("every|yearly|monthly") && !c.has_passed("until|from|starting");
    need!(that matches!(date.value, Day::Dates(_)) && date.value.is_single() && !may_repeat);
    let shifted = |days| Box::new(c.said(start, Day::Shifted(date.clone().into(), vec![shift(days)])));
    let range = if is_after {
        Day::Range(shifted(nearest), shifted(nearest + 6))
    } else {
        Day::Range(shifted(nearest + 6), shifted(nearest))
    };
    Ok(Some(Day::Within(named.into(), c.said(start, range).into())))
}

pub(super) fn which(c: &mut TokenCursor) -> Which {
    c.choose(&[("next", Which::Next), ("this coming|this|coming", Which::This)]).unwrap_or(Which::Bare)
}

/// Weekdays, or a weekend, with any "this" or "next" before them.
pub(super) fn days(c: &mut TokenCursor) -> Parsed<Day> {
    let start = c.at;
    let which = which(c);
    // "Next weekend" is one period; "weekends" and "every weekend" are two weekdays.
    let repeats = c.has("every|weekdays|weekly|fortnightly|other|done") && !c.follows(start.saturating_sub(1), "over");
    if (which != Which::Bare || !repeats && !c.has_passed(IN_EXCEPTION)) && c.eat("weekend") {
        return Ok(Some(Day::Period(Period::Weekend, (which == Which::Next).into())));
    }
    let (days, is_plural) = need!(named_weekdays(c));
    let day = Day::Weekdays(days, if is_plural && which == Which::Bare { Which::Plural } else { which });
    Ok(Some(if day.is_single() { a_week_on(c, start, day) } else { day }))
}

/// `friday`, `mon/wed/fri`, `mon-fri`, `weekdays and saturdays`, and whether they are plural.
pub(super) fn named_weekdays(c: &mut TokenCursor) -> Option<(Vec<Weekday>, bool)> {
    let (mut days, mut is_plural) = weekday_run(c)?;
    let mut has_commas = false;
    // ", and" goes on with a list only if that has commas already.
    while has_commas || !c.sees(", and") {
        has_commas |= c.sees(",");
        let Some((more, is_more_plural)) = c.maybe(|c| further_weekdays(c, is_plural)) else { break };
        for day in more {
            if !days.contains(&day) {
                days.push(day);
            }
        }
        is_plural |= is_more_plural;
    }
    Some((days, is_plural))
}

/// The next weekdays of a list, unless they begin another clause.
fn further_weekdays(c: &mut TokenCursor, is_list_plural: bool) -> Option<(Vec<Weekday>, bool)> {
    let or_means_and = c.has_passed(IN_EXCEPTION) || c.has_passed("done");
    c.skip(if or_means_and { ",|and|/|+|on|or|nor" } else { ",|and|/|+|on" });
    let (days, is_plural) = weekday_run(c)?;
    let stands_alone = match (is_list_plural, is_plural) {
        // "Weekdays and Saturday morning".
        (true, false) => time::is_day_part(c.word()) || c.sees("this|next"),
        // "Every other Monday and Fridays".
        (false, true) => c.has_passed("other"),
        _ => false,
    };
    let has_a_date = !is_plural && c.peek(date_or_ordinal);
    if stands_alone || has_a_date || c.sees("if") { None } else { Some((days, is_plural)) }
}

fn written_date(c: &mut TokenCursor) -> bool {
    c.skip(",|the");
    is_written_date(c)
}

fn date_or_ordinal(c: &mut TokenCursor) -> bool {
    written_date(c) || c.ordinal().is_some()
}

/// One weekday, a range of them, or a word for several.
fn weekday_run(c: &mut TokenCursor) -> Option<(Vec<Weekday>, bool)> {
    if c.sees("a weekend|a weekday") && c.follows(c.at, "on|is|its") {
        c.eat("a");
    }
    let groups = [(working::WEEKDAY, &WORKDAYS[..]), ("m - f", &WORKDAYS), ("weekends|weekend day|weekend", &WEEKEND)];
    if let Some(group) = c.choose(&groups) {
        return Some((group.to_vec(), true));
    }
    // A letter is a weekday only beside a slash, as in "M/W/F". The lexer has read the W as "week".
    if c.sees_single_letter() && (c.follows(c.at, "/") || c.word_ahead(1) == "/") {
        let day = c.choose(&[("m", Weekday::Mon), ("t", Weekday::Tue), ("week", Weekday::Wed), ("f", Weekday::Fri)])?;
        return Some((vec![day], false));
    }
    let opener = RangeOpener::read(c);
    // After done, "on a Sunday" is any Sunday, where "on Sunday" is the coming one.
    let is_after_done = c.has("done");
    if is_after_done && c.follows(c.at, "on|or") {
        c.eat("a");
    }
    let is_any = is_after_done && c.follows(c.at, "a");
    let (first, is_plural) = c.weekday()?;
    match c.maybe(|c| last_of_a_range(c, opener)) {
        Some(last) => Some((weekdays_through(first, last), true)),
        None if opener == RangeOpener::None => Some((vec![first], is_plural || is_any)),
        None => None,
    }
}

/// The `to friday` of `monday to friday`. With a date after it, the weekday is one day and ends a range of dates.
fn last_of_a_range(c: &mut TokenCursor, opener: RangeOpener) -> Option<Weekday> {
    c.expect(if opener == RangeOpener::Between { "and" } else { RANGE })?;
    let (last, _) = c.weekday()?;
    if c.peek(written_date) { None } else { Some(last) }
}

fn weekdays_through(first: Weekday, last: Weekday) -> Vec<Weekday> {
    let mut days = vec![first];
    let mut day = first;
    while day != last {
        day = day.succ();
        days.push(day);
    }
    days
}

/// In a monthly repeat, "but only on weekdays" leaves the other days out.
pub(super) fn only_on_some_weekdays(c: &mut TokenCursor) -> ParsedClauses {
    need!(that c.eat("but only on|only on") && c.has_passed("month|monthly"));
    need!(that c.passed().iter().any(Token::is_ordinal));
    let start = c.at;
    let (kept, _) = need!(named_weekdays(c));
    need!(that c.at_end() || c.sees(",|until|from|starting"));
    let others: Vec<Weekday> = WORKDAYS.into_iter().chain(WEEKEND).filter(|day| !kept.contains(day)).collect();
    need!(that !others.is_empty());
    Ok(Some(vec![Clause::Except, Clause::Days(c.said(start, Day::Weekdays(others, Which::Plural)))]))
}
