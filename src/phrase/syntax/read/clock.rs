//! One clock time: `5pm`, `17:30`, `17h30`, `1730`, `five thirty`, `quarter to 6`, `noon`.

use super::length;
use crate::base::english;
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::words;
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::{Clock, Form};

/// `announced` is true after "at", where a number is more surely a time.
pub fn clock(c: &mut Cursor, announced: bool) -> Parsed<Clock> {
    let start = c.at;
    if c.eat("half")
        && let Some(hour @ 1..=12) = c.number()
    {
        let before = if hour == 1 { 12 } else { hour - 1 };
        return Err(c.ambiguous(start, &[format!("half past {hour}"), format!("half past {before}")]));
    }
    c.at = start;
    let could_be_an_hour =
        !announced && c.peek(|c| c.digits().is_some_and(|(hour, digits)| hour <= 12 && digits > 0) && c.sees("to"));
    let from_the_hour = c.attempt(|c| {
        let minutes = need!(minutes_from_the_hour(c));
        let hour = need!(plain(c, true)?.filter(|hour| hour.seconds == 0));
        if could_be_an_hour {
            let (typed, number) = (&c.text[hour.bytes], -minutes);
            return Err(
                c.ambiguous(start, &[format!("{number} minutes to {typed}"), format!("from {number} to {typed}")])
            );
        }
        if c.tokens()[start..c.at].iter().any(|token| ["before", "after"].contains(&token.word.as_str())) {
            refuse_further_times(c, start, &hour)?;
        }
        Ok(Some(Clock { seconds: minutes * 60, bytes: c.since(start), ..hour }))
    })?;
    if from_the_hour.is_some() {
        return Ok(from_the_hour);
    }
    c.attempt(moved)?.map_or_else(|| c.attempt(|c| plain(c, announced)), |moved| Ok(Some(moved)))
}

/// `2 hours before 5pm`.
fn moved(c: &mut Cursor) -> Parsed<Clock> {
    let start = c.at;
    let (span, _) = need!(length::length(c)?.filter(|(span, _)| span.days == 0 && span.months == 0));
    let sign = need!(c.choose(&[("after", 1), ("before", -1)]));
    let clock = need!(plain(c, false)?);
    let lowest = if clock.form == Form::Midnight { -86_400 } else { 0 };
    if clock.is_open() || !(lowest..86_400).contains(&(i64::from(clock.offset()) + sign * i64::from(span.seconds))) {
        return Err(c.wrong(start, "that does not give one time on the same day").hint("name the time itself"));
    }
    refuse_further_times(c, start, &clock)?;
    Ok(Some(Clock { seconds: clock.seconds + sign as i32 * span.seconds as i32, bytes: c.since(start), ..clock }))
}

/// In `15 minutes before 9am and 2pm` the second time may be moved too.
fn refuse_further_times(c: &mut Cursor, start: usize, first: &Clock) -> Result<(), Refusal> {
    let offset = &c.text[c.since(start).start..first.bytes.start];
    let mut times = vec![&c.text[first.bytes.clone()]];
    let further = |c: &mut Cursor| {
        need!(that c.skip(",|and") && !super::time::is_a_day(c) && c.peek(length::length).is_ok_and(|it| it.is_none()));
        plain(c, true)
    };
    while let Some(next) = c.attempt(further)? {
        times.push(&c.text[next.bytes]);
    }
    if times.len() == 1 {
        return Ok(());
    }
    let readings = [format!(" and {offset}"), " and at ".into()].map(|link| format!("{offset}{}", times.join(&link)));
    Err(c.ambiguous(start, &readings))
}

/// `quarter past`, `ten to`, `20 minutes after`: signed minutes.
pub fn minutes_from_the_hour(c: &mut Cursor) -> Option<i32> {
    let (minutes, surely_minutes) = match c.choose(&[("a quarter|quarter", 15), ("half", 30)]) {
        Some(named) => (named, true),
        None => {
            let minutes = c.number().filter(|minutes| *minutes < 60)? as i32;
            (minutes, c.eat("minute") || matches!(minutes, 5 | 10 | 20 | 25))
        }
    };
    let sign = c
        .choose(&[("past|after", 1), ("to|before", -1)])
        .or_else(|| (minutes == 15 && c.eat("until|of")).then_some(-1))?;
    (sign > 0 || surely_minutes).then_some(sign * minutes)
}

/// A time with no "past" or "to" in it.
pub fn plain(c: &mut Cursor, announced: bool) -> Parsed<Clock> {
    let start = c.at;
    c.eat("high");
    c.maybe(|c| c.number().filter(|hour| *hour == 12 && c.sees("noon|midnight")));
    if let Some((hour, form)) =
        c.choose(&[("noon|mid day", (12, Form::Pm)), ("midnight|mid night", (0, Form::Midnight))])
    {
        return Ok(Some(Clock { hour, seconds: 0, form, bytes: c.since(start) }));
    }
    c.at = start;
    let (mut hour, digits) = need!(c.digits());
    let (mut minute, mut second, mut marked) = (0, 0, true);
    let mut has_seconds = false;
    if matches!(digits, 3 | 4) {
        (hour, minute, marked) = (hour / 100, hour % 100, false);
    } else if let Some((minutes, width)) = c.joined(":") {
        if width != 2 {
            return Err(c.wrong(start, "minutes have two digits").hint("write it like 5:05pm or 17:50"));
        }
        minute = minutes;
        if let Some((seconds, _)) = c.joined(":") {
            second = seconds;
            has_seconds = true;
        }
    } else if let Some(minutes) = c.maybe(|c| c.joined(".").filter(|(_, width)| *width == 2)) {
        (minute, marked) = (minutes.0, announced);
        let expects_a_date = c.follows(start, "on|from|starting|until|through");
        if expects_a_date && (1..24).contains(&hour) && (1..=12).contains(&minute) && !c.sees("am|pm|.") {
            return Err(
                c.ambiguous(start, &[format!("{hour} {}", english::month(minute)), format!("{hour:02}:{minute:02}")])
            );
        }
    } else if let Some(minutes) = c.maybe(|c| c.joined("h").filter(|(_, width)| *width == 2)) {
        (minute, marked) = (minutes.0, false);
    } else if let Some(minutes) = c.maybe(|c| spoken_minutes(c, digits == 0)) {
        minute = minutes;
    } else {
        marked = false;
    }
    let on_the_dot = c.eat("oclock|o clock");
    let half = c
        .choose(&[("am|a m", Form::Am), ("pm|p m", Form::Pm)])
        .or_else(|| c.maybe(|c| c.glued().then(|| c.choose(&[("a", Form::Am), ("p", Form::Pm)])).flatten()));
    // "17h", "1730 hours" and "17:30 hrs" are times; "2 hours" is not.
    let in_hours = half.is_none() && (c.eat_glued("h") || (digits == 4 || marked || announced) && c.eat("hour|h"));
    if half.is_none() && !on_the_dot && (!marked || in_hours) && begins_something_else(c, announced, marked) {
        return Ok(None);
    }
    let valid = minute < 60 && second < 60 && (hour < 24 || (hour, minute, second) == (24, 0, 0));
    let form = match (half, hour) {
        (None, _) if !valid && !marked && !announced => return Ok(None),
        (Some(Form::Pm), 13..24) if !marked && digits <= 2 => {
            let meant = format!("{hour}:00");
            return Err(c.wrong(start, "an hour with pm is 1 to 12").did_you_mean(c.since(start), &meant));
        }
        (Some(Form::Am), 13..) | (Some(Form::Pm), 0 | 24..) => None,
        (Some(Form::Pm), 13..) | (None, 0 | 13..) => Some(Form::TwentyFour),
        (None, _) if digits == 4 || digits == 2 && (hour < 10 || has_seconds) => Some(Form::TwentyFour),
        _ => Some(half.unwrap_or(Form::Bare)),
    };
    let Some(form) = form.filter(|_| valid) else {
        return Err(c.wrong(start, "there is no such time").hint("use 00:00 to 23:59, or 12:00am to 11:59pm"));
    };
    Ok(Some(Clock { hour, seconds: (minute * 60 + second) as i32, form, bytes: c.since(start) }))
}

/// The `thirty` of `five thirty`, the `oh five` of `eight oh five`, or the `30` of `5 30 pm`.
fn spoken_minutes(c: &mut Cursor, hour_in_words: bool) -> Option<u32> {
    if c.eat("oh|o") {
        return c.number().filter(|minutes| *minutes < 10);
    }
    let (minutes, digits) = c.digits()?;
    let fits = if hour_in_words { digits == 0 && minutes >= 10 } else { digits == 2 && c.sees("am|pm") };
    (fits && minutes < 60 && c.peek(length::unit).is_none()).then_some(minutes)
}

/// Whether the number just read is really the start of a date, a length or a count.
fn begins_something_else(c: &mut Cursor, announced: bool, marked: bool) -> bool {
    c.peek(|c| {
        if c.joined("/|.").is_some() || c.sees("from now|later|ago") {
            return true;
        }
        if marked {
            return false;
        }
        if c.maybe(|c| c.joined("-").and_then(|_| c.joined("-"))).is_some() {
            return true;
        }
        c.eat_glued("-");
        if c.peek(|c| c.take(|token| words::weekday(&token.word)).is_some() && c.sees("from now|from today")) {
            return true;
        }
        let month = c.maybe(|c| {
            c.eat("of");
            c.month()
        });
        if month.is_some() {
            return !(announced && super::date::day_number(c).is_some());
        }
        let is_day_after = announced && c.sees("day after|day before");
        !is_day_after && (length::unit(c).is_some() || c.sees("times|business|weekdays|and a half|in all|in total"))
    })
}

/// Refuses `17h30` and `12.03` when nothing around them says that they are times.
pub fn refuse_if_alone_and_ambiguous(c: &mut Cursor) -> Result<(), Refusal> {
    let readings = c.maybe(|c| {
        let (first, _) = c.digits().filter(|(hour, _)| *hour < 24)?;
        let as_time = |minutes| format!("at {first:02}:{minutes:02}");
        let readings = if let Some((minutes, 2)) = c.joined("h") {
            vec![as_time(minutes), format!("in {first}h{minutes}m")]
        } else {
            let (second, _) = c.joined(".").filter(|(_, width)| *width == 2)?;
            let dates = [(first, second), (second, first)].into_iter();
            let dates = dates.filter(|(day, month)| (1..=31).contains(day) && (1..=12).contains(month));
            [as_time(second)]
                .into_iter()
                .chain(dates.map(|(day, month)| format!("{day} {}", english::month(month))))
                .collect()
        };
        (c.at_end() && readings.len() > 1).then_some(readings)
    });
    readings.map_or(Ok(()), |readings| Err(c.ambiguous(0, &readings)))
}
