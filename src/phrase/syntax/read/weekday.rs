//! Weekdays: one, a list or a range, and those beside another day.

use chrono::Weekday;

use super::day::{a_week_on, fragment, is_written_date, narrowed};
use super::time::{self, RANGE};
use super::{Clause, IN_EXCEPTION, working};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::tree::{Day, Period, Pick, Shift, WEEKEND, WORKDAYS, Which};
use crate::schedule::Span;

/// `the Monday after 15 March`, which lies in the seven days beside it, or `after the first Friday`.
pub fn beside(c: &mut Cursor) -> Parsed<Day> {
    let start = c.at;
    need!(that c.eat("first|last") || c.follows(start, "the"));
    let (weekday, _) = need!(c.take(|token| words::weekday(&token.word)).filter(|(_, is_plural)| !is_plural));
    let named = c.said(start, Day::Weekdays(vec![weekday], Which::Bare));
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
    let shifts = if is_after { [nearest, nearest + 6] } else { [nearest + 6, nearest] }.map(shift);
    let [first, last] = shifts.map(|shift| c.said(start, Day::Shifted(date.clone().into(), vec![shift])).into());
    Ok(Some(Day::Within(named.into(), c.said(start, Day::Range(first, last)).into())))
}

pub fn which(c: &mut Cursor) -> Which {
    c.choose(&[("next", Which::Next), ("this coming|this|coming", Which::This)]).unwrap_or(Which::Bare)
}

pub fn days(c: &mut Cursor) -> Parsed<Day> {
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
pub fn named_weekdays(c: &mut Cursor) -> Option<(Vec<Weekday>, bool)> {
    let (mut days, mut is_plural) = weekday_run(c)?;
    let mut has_commas = false;
    while let Some((more, is_more_plural)) = c.maybe(|c| {
        // ", and" goes on only with a list that has commas already.
        (has_commas || !c.sees(", and")).then_some(())?;
        has_commas |= c.sees(",");
        c.skip(if c.has_passed(IN_EXCEPTION) || c.has_passed("done") { ",|and|/|+|on|or|nor" } else { ",|and|/|+|on" });
        let (more, is_more_plural) = weekday_run(c)?;
        let stands_alone = match (is_plural, is_more_plural) {
            (true, false) => time::is_day_part(c.word()) || c.sees("this|next"),
            (false, true) => c.has_passed("other"),
            _ => false,
        };
        let has_a_date = !is_more_plural
            && c.peek(|c| {
                c.skip(",|the");
                is_written_date(c) || c.ordinal().is_some()
            });
        (!stands_alone && !has_a_date && !c.sees("if")).then_some((more, is_more_plural))
    }) {
        days.extend(more.into_iter().filter(|day| !days.contains(day)).collect::<Vec<_>>());
        is_plural |= is_more_plural;
    }
    Some((days, is_plural))
}

/// One weekday, a range of them, or a word for several.
fn weekday_run(c: &mut Cursor) -> Option<(Vec<Weekday>, bool)> {
    let groups = [(working::WEEKDAY, &WORKDAYS[..]), ("m - f", &WORKDAYS), ("weekends|weekend day|weekend", &WEEKEND)];
    c.maybe(|c| c.expect("a").filter(|()| c.follows(c.at - 1, "on|is|its") && c.sees("weekend|weekday")));
    if let Some(group) = c.choose(&groups) {
        return Some((group.to_vec(), true));
    }
    // A letter is a weekday only beside a slash, as in "M/W/F".
    let letters = [("m", Weekday::Mon), ("t", Weekday::Tue), ("week", Weekday::Wed), ("f", Weekday::Fri)];
    let is_beside_a_slash = c.follows(c.at, "/") || c.ahead(1).is_some_and(|next| next.word == "/");
    if is_beside_a_slash && c.ahead(0).is_some_and(|token| token.bytes.len() == 1) {
        return c.choose(&letters).map(|day| (vec![day], false));
    }
    let one = |c: &mut Cursor| c.take(|token| words::weekday(&token.word));
    let between = c.eat("between");
    let announced = between || c.eat("from");
    // After done, "on a Sunday" is any Sunday, where "on Sunday" is the coming one.
    c.maybe(|c| c.expect("a").filter(|()| c.has("done") && c.follows(c.at - 1, "on|or")));
    let is_any = c.has("done") && c.follows(c.at, "a");
    let (first, is_plural) = one(c).map(|(day, is_plural)| (day, is_plural || is_any))?;
    let last = c.maybe(|c| {
        c.expect(if between { "and" } else { RANGE })?;
        let last = one(c)?;
        let has_a_date = c.peek(|c| {
            c.skip(",|the");
            is_written_date(c)
        });
        (!has_a_date).then_some(last)
    });
    let run = std::iter::successors(Some(first), |day| last.filter(|(last, _)| last != day).map(|_| day.succ()));
    (last.is_some() || !announced).then(|| (run.collect(), is_plural || last.is_some()))
}

/// In a monthly repeat, "but only on weekdays" leaves the other days out.
pub fn only_on_some_weekdays(c: &mut Cursor) -> Option<Vec<Clause>> {
    c.expect("but only on|only on").filter(|()| c.has_passed("month|monthly"))?;
    let start = c.at;
    let (kept, _) = named_weekdays(c).filter(|_| c.at_end() || c.sees(",|until|from|starting"))?;
    let others: Vec<Weekday> = WORKDAYS.into_iter().chain(WEEKEND).filter(|day| !kept.contains(day)).collect();
    let names_days = c.tokens()[..start].iter().any(|token| matches!(token.kind, Kind::Ordinal(_)));
    (names_days && !others.is_empty())
        .then(|| vec![Clause::Except, Clause::Days(c.said(start, Day::Weekdays(others, Which::Plural)))])
}
