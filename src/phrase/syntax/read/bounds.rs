//! Clauses that limit a series: its start and its end.

use super::time::RANGE;
use super::{Clause, Found, IN_EXCEPTION, day, length, months, time, weekday, working};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::words;
use crate::phrase::tree::{Counted, Day, Days, End, Point, Start, Starting, Time};
use crate::schedule::{MAX_COUNT, Span};

pub fn start(c: &mut Cursor) -> Found {
    let begin = |point, how| Ok(Some(vec![Clause::Start(Start { point, how })]));
    if let Some(how) = c.choose(&[("since", Starting::Since), ("starting after|after", Starting::After)]) {
        let point = if how == Starting::Since {
            point(c)?
        } else {
            edge(c)?.map(|days| Point { days: Some(days), times: Vec::new() })
        };
        return begin(need!(point.filter(|point| point.days.is_some())), how);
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
    if !plainly && c.maybe(|c| c.expect("now").filter(|()| c.sees(RANGE))).is_some() {
        c.eat(RANGE);
        return Ok(point(c)?.map(|point| vec![Clause::End(End::Until(point))]));
    }
    begin(need!(point(c)?), Starting::On)
}

pub fn end(c: &mut Cursor) -> Found {
    if c.eat("ending before|before") {
        return Ok(edge(c)?.map(|days| vec![Clause::End(End::Before(days))]));
    }
    if c.eat("between now and|up until|until|through to|through|up to|ending|end on|end date|no later than|last one|last dose|last time") {
        c.eat("and including|by");
    } else {
        // After an exception, "to" could as well make a range of it.
        need!(that !c.has_passed(IN_EXCEPTION) && c.eat("to"));
    }
    match point(c)? {
        Some(point) => Ok(Some(vec![Clause::End(End::Until(point))])),
        None => Err(c.unexpected()),
    }
}

/// The day after "after" or "before". "After the 15th" could be in each month, and "after 2 days" is a day itself.
fn edge(c: &mut Cursor) -> Parsed<Days> {
    let days = need!(day::narrowed(c, day::single)?);
    let comes_round =
        !days.value.is_dated() && matches!(days.value.core(), Day::Picks(_)) && days.value.month().is_none();
    let is_in_a_month = matches!(&days.value, Day::Within(_, month) if month.value.month().is_some());
    let is_clear = (!comes_round || is_in_a_month && !c.has("year|yearly")) && !matches!(days.value, Day::In(_));
    Ok(is_clear.then_some(days))
}

/// One day, a time, or both. It stops before words that belong to the repeat, as in "from Feb 1 on mondays".
pub fn point(c: &mut Cursor) -> Parsed<Point> {
    c.skip("with|on|the");
    let (mut days, mut times) = (None, Vec::new());
    if let Some((time, is_today)) = c.attempt(own_time)? {
        days = is_today.then(|| c.said(c.at - 1, Day::Today(0)));
        times.push(time);
    }
    if days.is_none() {
        let start = c.at;
        days = c.attempt(|c| {
            c.eat("at");
            // In "from 9am Monday to Friday" the weekdays are the repeat's.
            let is_list = !times.is_empty()
                && !c.has_passed("between")
                && c.peek(weekday::named_weekdays).is_some_and(|(days, _)| days.len() > 1);
            if is_list { Ok(None) } else { day::narrowed(c, day::single) }
        })?;
        times.extend(if days.is_some() && times.is_empty() { time::after_iso_date(c, start)? } else { None });
    }
    if days.is_some() && times.is_empty() {
        let after = c.attempt(|c| {
            // After a comma, a time that leads on to more is that of the repeat.
            let is_set_off = c.eat(",");
            Ok(own_time(c)?.filter(|(_, is_today)| !is_today && (!is_set_off || c.at_end() || c.sees(RANGE))))
        })?;
        times.extend(after.map(|(time, _)| time));
    }
    Ok((days.is_some() || !times.is_empty()).then_some(Point { days, times }))
}

/// A window, a list of times or "mornings" beside a bound is the repeat's.
fn own_time(c: &mut Cursor) -> Parsed<(Time, bool)> {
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

/// `for 6 weeks`, `3 times`, `x4`, `the next 3 fridays`.
pub fn extent(c: &mut Cursor) -> Found {
    let start = c.at;
    let end = |end| Ok(Some(vec![Clause::End(end)]));
    let announced = c.eat("for a total of|for|ending after|end after|a total of|total of|total|x|up to|lasting|over");
    c.eat("just|only");
    if c.eat("the rest of|the remainder of") {
        c.eat("the|this");
        let day = match day::period(c) {
            Some(period) => Day::Period(period, 0),
            None if c.eat("day|today") => Day::Today(0),
            None => need!(c.attempt(months::list)?.or(c.attempt(super::date::years)?).filter(Day::is_single)),
        };
        return end(End::Until(Point { days: Some(c.said(start, day)), times: Vec::new() }));
    }
    let is_next = c.eat("the next|next|the coming");
    if let Some(times) = c.maybe(|c| count(c, start)) {
        if !(1..=MAX_COUNT).contains(&times) {
            return Err(c.wrong(start, "that count is out of range").hint(format!("use 1 to {MAX_COUNT} times")));
        }
        if c.peek(|c| c.eat("a|an|per|in a|/") && length::unit(c).is_some()) {
            return Err(c
                .wrong(start, "there can be no limit for each day or week")
                .hint("name the times, or give a count in all"));
        }
        let is_after_adverb = c.follows(start, "daily|weekly|monthly|yearly");
        // "X6" and "for 6 times" after a cycle could be of cycles.
        let is_a_total = announced && (!c.has("off|break") || c.has("total"));
        return match (c.eat("in all|in total|total|only|altogether|left") || is_a_total, is_after_adverb) {
            (true, _) => end(End::Count(times, Counted::InAll)),
            (_, true) if c.at == start + 1 => Ok(Some(vec![Clause::PerPeriod(times)])),
            (_, true) => end(End::Count(times, Counted::AfterAdverb)),
            _ => end(End::Count(times, Counted::Bare)),
        };
    }
    // "For next week" is that week, where "for the next week" is seven days.
    let names_a_period = is_next && !c.follows(c.at - 1, "the") || !announced;
    need!(
        (if c.peek(Cursor::number).is_some() {
            announced || is_next || c.ahead(1).is_some_and(|next| next.word == "cycles")
        } else {
            !names_a_period
        })
        .then_some(())
    );
    // The word after the number is left to say which days or times.
    let counted = c.maybe(|c| {
        let number = c.number()?;
        c.eat("consecutive|more");
        if c.sees("weekends") || words::weekday(c.word()).is_some_and(|(_, is_plural)| is_plural) {
            Some(End::For(Span::days(number.saturating_mul(7))))
        } else if let Some(kind) = c.peek(working::counted_kind) {
            Some(End::ForWorkdays(number, kind))
        } else if c.eat("cycles|cycle|rounds|packs") {
            Some(End::ForCycles(number))
        } else {
            c.sees("nights|mornings|afternoons|evenings").then_some(End::For(Span::days(number)))
        }
    });
    match counted {
        Some(counted) => end(counted),
        None => end(End::For(need!(if is_next { length::interval(c)? } else { length::length(c)? }).0)),
    }
}

fn count(c: &mut Cursor, start: usize) -> Option<u32> {
    let is_bare_x = c.at == start + 1 && c.tokens()[start].word == "x";
    let is_once = c.follows(start, "daily|weekly|monthly|yearly") && c.eat("once");
    is_once.then_some(1).or_else(|| c.choose(&[("twice", 2), ("thrice", 3)])).or_else(|| {
        let number = c.number()?;
        c.eat("more");
        (c.eat("times|time|x") || c.sees("in all|in total") || is_bare_x && c.peek(length::unit).is_none())
            .then_some(number)
    })
}
