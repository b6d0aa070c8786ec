//! Clauses that limit a series: its start and its end.

use super::time::RANGE;
use super::{Clause, Cue, IN_EXCEPTION, ParsedClauses, date, day, length, months, one, time, weekday, working};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::tree::{Counted, Day, Days, End, Point, Start, Starting, Time};
use crate::schedule::{MAX_COUNT, Span};

/// `starting Friday`, `from 3 March`, `since 1961`, `after Christmas`.
pub(super) fn start(c: &mut TokenCursor) -> ParsedClauses {
    if c.eat("since") {
        let point = need!(point(c)?);
        need!(that point.days.is_some());
        return one(Clause::Start(Start { point, how: Starting::Since }));
    }
    if c.eat("starting after|after") {
        let point = Point::on(need!(edge(c)?));
        return one(Clause::Start(Start { point, how: Starting::After }));
    }
    if c.sees("start of|beginning of") {
        return Ok(None);
    }
    // "From Monday to Friday" is a range of weekdays, where "from Monday until" has a start.
    let is_weekdays = c.sees("from")
        && c.ahead(2).is_some_and(|link| link.word != "until")
        && c.peek(weekday::named_weekdays).is_some();
    let plainly = c.eat(
        "start date|starting|beginning|start|as of|as from|with effect from|first on|first at|first dose|first one|first time",
    );
    need!(that !is_weekdays && c.eat("from") || plainly);
    // "From now until Friday" only says where the end is counted from.
    if !plainly && c.accept(|c| c.eat("now") && c.eat(RANGE)) {
        return one(Clause::End(End::Until(need!(point(c)?))));
    }
    one(Clause::Start(Start { point: need!(point(c)?), how: Starting::On }))
}

/// `until Friday`, `through June`, `before 3 March`.
pub(super) fn end(c: &mut TokenCursor) -> ParsedClauses {
    if c.eat("ending before|before") {
        return one(Clause::End(End::Before(need!(edge(c)?))));
    }
    if c.eat("between now and|up until|until|through to|through|up to|ending|end on|end date|no later than|last one|last dose|last time") {
        c.eat("and including|by");
    } else {
        // After an exception, "to" could as well make a range of it.
        need!(that !c.has_passed(IN_EXCEPTION) && c.eat("to"));
    }
    let start = c.at;
    let Some(point) = point(c)? else { return Err(c.unexpected()) };
    // "Every 8 hours until 2030" could end this evening or in some years. A window's end does not come here.
    if time::has_step(c)
        && c.at == start + 1
        && let Ok(digits) = c.typed(start).parse()
        && let Some(readings) = date::time_and_year(digits)
    {
        return Err(c.ambiguous(start, &readings));
    }
    one(Clause::End(End::Until(point)))
}

/// The day that follows the word "after" or "before". There is none in "after the 15th", which could be in each month,
/// or in "after 2 days", which is a day and no bound.
fn edge(c: &mut TokenCursor) -> Parsed<Days> {
    let days = need!(day::narrowed(c, day::single)?);
    let recurs = !days.value.is_dated() && matches!(days.value.core(), Day::Picks(_)) && days.value.month().is_none();
    let is_in_a_month = matches!(&days.value, Day::Within(_, month) if month.value.month().is_some());
    need!(that !recurs || is_in_a_month && !c.has("year|yearly"));
    need!(that !matches!(days.value, Day::In(_)));
    Ok(Some(days))
}

/// One day, a time, or both in either order. It stops before words that belong to the repeat, as in "from Feb 1 on
/// mondays".
pub(super) fn point(c: &mut TokenCursor) -> Parsed<Point> {
    c.skip("with|on|the");
    if let Some((time, is_today)) = c.attempt(own_time)? {
        let days = if is_today { Some(c.said(c.at - 1, Day::Today(0))) } else { c.attempt(day_after_a_time)? };
        return Ok(Some(Point { days, times: vec![time] }));
    }
    let start = c.at;
    let days = c.attempt(|c| {
        c.eat("at");
        day::narrowed(c, day::single)
    })?;
    let mut point = Point::on(need!(days));
    if let Some(time) = time::after_iso_date(c, start)? {
        point.times.push(time);
    } else if let Some(time) = c.attempt(time_after_a_day)? {
        point.times.push(time);
    }
    Ok(Some(point))
}

fn day_after_a_time(c: &mut TokenCursor) -> Parsed<Days> {
    c.eat("at");
    // In "from 9am Monday to Friday" the weekdays are the repeat's.
    let is_list = c.peek(weekday::named_weekdays).is_some_and(|(days, _)| days.len() > 1);
    need!(that !is_list || c.has_passed("between"));
    day::narrowed(c, day::single)
}

fn time_after_a_day(c: &mut TokenCursor) -> Parsed<Time> {
    let follows_a_comma = c.eat(",");
    let (time, is_today) = need!(own_time(c)?);
    need!(that !is_today);
    // After a comma, a time that has more words after it is the repeat's.
    need!(that !follows_a_comma || c.at_end() || c.sees(RANGE));
    Ok(Some(time))
}

/// The time of a bound, and whether it is like "this evening". A window, a list of times or "mornings" is the repeat's.
fn own_time(c: &mut TokenCursor) -> Parsed<(Time, bool)> {
    let has_day = c.at > 0 && !c.follows(c.at, "from|between|starting|beginning|until|to|through|-|and");
    if time::is_a_day(c) || has_day && c.is_at(time::window) {
        return Ok(None);
    }
    let found = need!(time::times(c)?);
    let is_listed =
        has_day && c.peek(|c| c.skip(",|and|/|again|then|also|plus") && !time::is_a_day(c) && c.is_at(time::times));
    Ok(match &found.times[..] {
        [only] if !found.is_plural && !is_listed => Some((only.clone(), found.is_today)),
        _ => None,
    })
}

/// An end that is given as a length or a count: `for 6 weeks`, `3 times`, `x4`, `the next 3 fridays`.
pub(super) fn extent(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    let announced = c.eat("for a total of|for|ending after|end after|a total of|total of|total|x|up to|lasting|over");
    c.eat("just|only");
    if c.eat("the rest of|the remainder of") {
        let stretch = need!(current_stretch(c)?);
        return one(Clause::End(End::Until(Point::on(c.said(start, stretch)))));
    }
    let is_next = c.eat("the next|next|the coming");
    if let Some(times) = c.maybe(|c| count(c, start)) {
        return count_clause(c, start, times, Cue::announced_if(announced));
    }
    if c.sees_number() {
        need!(that announced || is_next || c.word_ahead(1) == "cycles");
    } else {
        // "For next week" is that week, where "for the next week" is seven days.
        let names_a_period = is_next && !c.follows(c.at - 1, "the");
        need!(that announced && !names_a_period);
    }
    if let Some(end) = c.maybe(counted_days) {
        return one(Clause::End(end));
    }
    let (span, _) = need!(if is_next { length::interval(c)? } else { length::length(c)? });
    one(Clause::End(End::For(span)))
}

/// What follows "the rest of": `the week`, `today`, `March`, `2027`.
fn current_stretch(c: &mut TokenCursor) -> Parsed<Day> {
    c.eat("the|this");
    if let Some(period) = day::period(c) {
        return Ok(Some(Day::Period(period, 0)));
    }
    if c.eat("day|today") {
        return Ok(Some(Day::Today(0)));
    }
    let months = c.attempt(months::list)?;
    let years = c.attempt(date::years)?;
    Ok(months.or(years).filter(Day::is_single))
}

/// `3 times`, `twice`, `x4`. The clause began at token `start`.
fn count(c: &mut TokenCursor, start: usize) -> Option<u32> {
    let is_bare_x = c.at == start + 1 && c.tokens()[start].word == "x";
    if c.follows(start, "daily|weekly|monthly|yearly") && c.eat("once") {
        return Some(1);
    }
    if let Some(named) = c.choose(&[("twice", 2), ("thrice", 3)]) {
        return Some(named);
    }
    let number = c.number()?;
    c.eat("more");
    let is_a_count = c.eat("times|time|x") || c.sees("in all|in total") || is_bare_x && !length::sees_unit(c);
    is_a_count.then_some(number)
}

/// The clause for the count just read. It is announced by a word like "for".
fn count_clause(c: &mut TokenCursor, start: usize, times: u32, cue: Cue) -> ParsedClauses {
    if !(1..=MAX_COUNT).contains(&times) {
        return Err(c.wrong(start, "that count is out of range").hint(format!("use 1 to {MAX_COUNT} times")));
    }
    if c.peek(|c| c.eat("a|an|per|in a|/") && length::unit(c).is_some()) {
        return Err(c
            .wrong(start, "there can be no limit for each day or week")
            .hint("name the times, or give a count in all"));
    }
    // After a cycle, "x6" and "for 6 times" could count cycles.
    let is_a_total = cue == Cue::Announced && (!c.has("off|break") || c.has("total"));
    let clause = if c.eat("in all|in total|total|only|altogether|left") || is_a_total {
        Clause::End(End::Count(times, Counted::InAll))
    } else if !c.follows(start, "daily|weekly|monthly|yearly") {
        Clause::End(End::Count(times, Counted::Bare))
    } else if c.at == start + 1 {
        // "Daily twice", with the count in one word, is twice a day.
        Clause::PerPeriod(times)
    } else {
        Clause::End(End::Count(times, Counted::AfterAdverb))
    };
    one(clause)
}

/// `3 fridays`, `10 working days`, `6 cycles`, `5 nights`. But for cycles, the word after the number is left unread, so
/// that it also says which days or times.
fn counted_days(c: &mut TokenCursor) -> Option<End> {
    let number = c.number()?;
    c.eat("consecutive|more");
    if c.sees("weekends") || c.sees_plural_weekday() {
        Some(End::For(Span::days(number.saturating_mul(7))))
    } else if let Some(kind) = c.peek(working::counted_kind) {
        Some(End::ForWorkdays(number, kind))
    } else if c.eat("cycles|cycle|rounds|packs") {
        Some(End::ForCycles(number))
    } else if c.sees("nights|mornings|afternoons|evenings") {
        Some(End::For(Span::days(number)))
    } else {
        None
    }
}
