//! Clauses that limit a series: its start and its end.

use super::time::RANGE;
use super::{date, day, fill, length, months, time};
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Counted, Date, Days, End, Parts, Pick, Point};
use crate::phrase::words;
use crate::schedule::{MAX_COUNT, Span};

pub fn start(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let between = c.eat("between");
    if !between {
        need!((!c.sees("start of|beginning of")).then_some(()));
        let plainly = c.eat("starting|beginning|start|as of|as from|with effect from|first on|first at|first dose");
        need!((c.eat("from") || plainly).then_some(()));
        // "From now until friday" only says where the end is counted from.
        if !plainly && c.maybe(|c| c.expect("now").filter(|()| c.sees(RANGE) || c.at_end())).is_some() {
            return Ok(Some(()));
        }
    }
    // "From monday to friday" is a range of weekdays, where "starting monday" and "from monday until" are a start.
    let may_be_range =
        between || c.at == start + 1 && c.follows(c.at, "from") && c.ahead(1).is_some_and(|next| next.word != "until");
    let is_range = |c: &mut Cursor| day::named_weekdays(c).is_some_and(|days| days.plural && days.weekdays.len() > 1);
    if may_be_range && c.peek(is_range) {
        return Ok((!between).then_some(()));
    }
    let point = need!(point(c, parts, false)?);
    c.eat("onwards");
    fill(c, start, &mut parts.start, point, "the start")?;
    if between {
        need!(c.expect("and|-|to"));
        return finish(c, c.at, parts);
    }
    Ok(Some(()))
}

pub fn until(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let opened = parts.start.as_ref().unwrap_or(&parts.main);
    let has_date = !opened.days.dates.is_empty();
    let joins_months = months::just_before(c, start, &parts.main.days).is_some()
        && c.peek(|c| c.eat("-") && (day::is_written_date(c) || c.month().is_some()));
    if c.eat("up until|until|through to|through|up to|ending") {
        c.eat("and including|by");
    } else if c.eat("to") || (has_date || parts.start.is_some() || joins_months) && c.eat("-") {
        // A dash may only be setting off a time: "Jan 15 - 5pm".
        need!(
            (c.tokens()[start].word == "to" || c.peek(|c| day::is_days(c) || date::day_number(c).is_some()))
                .then_some(())
        );
    } else {
        return Ok(None);
    }
    // The 12 of "Feb 1 to 12" is a day.
    if has_date && let Some(day) = c.maybe(|c| (!c.peek(day::is_days)).then(|| date::day_number(c)).flatten()) {
        let days = Days { picks: vec![Pick::Day(day as i32)], bytes: c.since(start), ..Days::default() };
        return fill(c, start, &mut parts.end, End::Until(Box::new(Point { days, times: Vec::new() })), "the end");
    }
    finish(c, start, parts)?;
    months::start_at_the_one_before(c, start, parts);
    Ok(Some(()))
}

fn finish(c: &mut Cursor, start: usize, parts: &mut Parts) -> Parsed<()> {
    let Some(point) = point(c, parts, true)? else { return Err(c.unexpected()) };
    fill(c, start, &mut parts.end, End::Until(Box::new(point)), "the end")
}

pub fn days_of_a_month(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let [first, last] = need!(within_a_month(c)?).map(|days| Point { days, times: Vec::new() });
    fill(c, start, &mut parts.start, first, "the start")?;
    fill(c, start, &mut parts.end, End::Until(Box::new(last)), "the end")
}

/// `from 1 to 12 February`.
pub fn within_a_month(c: &mut Cursor) -> Parsed<[Days; 2]> {
    let start = c.at;
    let between = c.eat("between");
    c.eat("from");
    let first = need!(date::day_number(c));
    need!((c.eat("to|-|through") || between && c.eat("and") || c.at > start + 1 && c.eat("until")).then_some(()));
    let last = need!(date::day_number(c).filter(|last| *last > first));
    c.eat("of");
    let month = need!(c.month());
    let year = date::year(c)?;
    date::check(c, start, Date { year, month, day: last })?;
    let on = |day| Days { dates: vec![Date { year, month, day }], bytes: c.since(start), ..Days::default() };
    Ok(Some([on(first), on(last)]))
}

/// One day, a time, or both. It stops before words that belong to the repeat, as in "from Feb 1 on mondays".
fn point(c: &mut Cursor, parts: &mut Parts, is_end: bool) -> Parsed<Point> {
    let mut point = Point::default();
    loop {
        let has_day = !point.days.is_empty();
        let read = c.attempt(|c| {
            c.skip(if has_day { ",|the|of" } else { "on|the|with" });
            let start = c.at;
            let is_year =
                is_end && !has_day && c.peek(|c| date::year(c).is_ok_and(|year| year.is_some()) && c.at_end());
            if is_year {
                point.days = Days { year: date::year(c)?, bytes: c.since(start), ..Days::default() };
                return Ok(Some(()));
            }
            // A window or a list of times after a date is the repeat's.
            let is_window = has_day && c.peek(|c| matches!(time::window(c, &mut Parts::default()), Ok(Some(()))));
            if point.times.is_empty()
                && !is_window
                && let Some(times) = c.attempt(time::times)?
            {
                let is_own = times.times.len() == 1 && !times.days.plural;
                return Ok(is_own.then(|| time::add(&mut point, times)).flatten());
            }
            let days = need!(day::single(c)?);
            need!((!has_day || !c.sees("every|of every")).then_some(()));
            point.days = need!(point.days.merged(&days));
            day::iso_time(c, start, &mut point, &mut parts.zone)?;
            Ok(Some(()))
        })?;
        if read.is_none() {
            return Ok((!point.days.is_empty() || !point.times.is_empty()).then_some(point));
        }
    }
}

/// `for 6 weeks`, `3 times`, `x4`, `the next 3 fridays`.
pub fn length(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let announced = c.eat("for a total of|for|ending after|end after|a total of|total|x|up to");
    if c.eat("the rest of") {
        c.eat("the|this");
        let days = match day::period(c) {
            Some(period) => Days { period: Some((period, 0)), ..Days::default() },
            None if c.eat("day|today") => Days { relative: Some(0), ..Days::default() },
            None => need!(months::list(c)?),
        };
        let point = Point { days: Days { bytes: c.since(start), ..days }, times: Vec::new() };
        return fill(c, start, &mut parts.end, End::Until(Box::new(point)), "the end");
    }
    let is_next = c.eat("the next|next|the coming");
    let is_bare_x = c.at == start + 1 && c.tokens()[start].word == "x";
    let counted = c.maybe(|c| {
        let times = c.choose(&[("twice", 2), ("thrice", 3)]);
        times.or_else(|| {
            c.number()
                .filter(|_| (c.eat("more"), c.eat("times|time|x")).1 || is_bare_x && c.peek(length::unit).is_none())
        })
    });
    let end = if let Some(times) = counted {
        if !(1..=MAX_COUNT).contains(&times) {
            return Err(c.wrong(start, "that count is out of range").hint(format!("use 1 to {MAX_COUNT} times")));
        }
        let is_after_adverb = c.follows(start, "daily|weekly|monthly|yearly");
        match (c.eat("in all|in total|total|only") || announced, is_after_adverb) {
            (true, _) => End::Count(times, Counted::InAll),
            (_, true) if c.at == start + 1 => {
                return fill(c, start, &mut parts.per_period, (times, c.since(start)), "the repeat");
            }
            (_, true) => End::Count(times, Counted::AfterAdverb),
            _ => End::Count(times, Counted::Bare),
        }
    } else if !announced && (!is_next || c.peek(Cursor::number).is_none()) {
        return Ok(None);
    } else if let Some(weeks) =
        c.maybe(|c| c.number().filter(|_| words::weekday(c.word()).is_some_and(|(_, plural)| plural)))
    {
        End::For(Span::days(weeks.saturating_mul(7)))
    } else if let Some(nights) = c.maybe(|c| c.number().filter(|_| c.sees("nights|mornings|evenings"))) {
        End::For(Span::days(nights))
    } else {
        End::For(need!(if is_next { length::interval(c)? } else { length::length(c)? }).0)
    };
    fill(c, start, &mut parts.end, end, "the end")
}
