//! One clock time: `5pm`, `17:30`, `17h30`, `1730`, `five thirty`, `quarter to 6`, `noon`.

use super::{Cue, date, length, time};
use crate::base::english;
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::{Clock, Form};

/// A clock time in any form. It is announced after "at", where a number is more surely a time.
pub(super) fn clock(c: &mut TokenCursor, cue: Cue) -> Parsed<Clock> {
    let start = c.at;
    // "Half six" is 6:30 in Britain and 5:30 in much of Europe.
    if c.eat("half")
        && let Some(hour @ 1..=12) = c.number()
    {
        let before = if hour == 1 { 12 } else { hour - 1 };
        return Err(c.ambiguous(start, &[format!("half past {hour}"), format!("half past {before}")]));
    }
    c.at = start;
    if let Some(clock) = c.attempt(|c| past_or_to_an_hour(c, cue))? {
        return Ok(Some(clock));
    }
    if let Some(clock) = c.attempt(moved)? {
        return Ok(Some(clock));
    }
    c.attempt(|c| plain(c, cue))
}

/// `quarter past 6`, `ten to noon`.
fn past_or_to_an_hour(c: &mut TokenCursor, cue: Cue) -> Parsed<Clock> {
    let start = c.at;
    // Without "at", "10 to 6" could as well be a window.
    let may_be_a_window =
        cue == Cue::Unannounced && c.peek(|c| matches!(c.digits(), Some((..=12, 1..))) && c.sees("to"));
    let minutes = need!(minutes_from_the_hour(c));
    let hour = need!(plain(c, Cue::Announced)?);
    need!(that hour.seconds == 0);
    if may_be_a_window {
        let typed = &c.text[hour.bytes];
        let number = -minutes;
        return Err(c.ambiguous(start, &[format!("{number} minutes to {typed}"), format!("from {number} to {typed}")]));
    }
    if c.passed()[start..].iter().any(|token| token.word == "before" || token.word == "after") {
        refuse_further_times(c, start, &hour)?;
    }
    Ok(Some(Clock { seconds: minutes * 60, bytes: c.since(start), ..hour }))
}

/// `2 hours before 5pm`.
fn moved(c: &mut TokenCursor) -> Parsed<Clock> {
    let start = c.at;
    let (span, _) = need!(length::length(c)?);
    need!(that span.days == 0 && span.months == 0);
    let sign = need!(c.choose(&[("after", 1), ("before", -1)]));
    let clock = need!(plain(c, Cue::Unannounced)?);
    // Midnight is 0, and a time before it is in the evening of the same day.
    let lowest = if clock.form == Form::Midnight { -86_400 } else { 0 };
    if clock.is_open() || !(lowest..86_400).contains(&(i64::from(clock.offset()) + sign * i64::from(span.seconds))) {
        return Err(c.wrong(start, "that does not give one time on the same day").hint("name the time itself"));
    }
    refuse_further_times(c, start, &clock)?;
    Ok(Some(Clock { seconds: clock.seconds + sign as i32 * span.seconds as i32, bytes: c.since(start), ..clock }))
}

/// In `15 minutes before 9am and 2pm` the second time may be moved too.
fn refuse_further_times(c: &mut TokenCursor, start: usize, first: &Clock) -> Result<(), Refusal> {
    let offset = &c.text[c.since(start).start..first.bytes.start];
    let mut times = vec![&c.text[first.bytes.clone()]];
    while let Some(next) = c.attempt(further_time)? {
        times.push(&c.text[next.bytes]);
    }
    if times.len() == 1 {
        return Ok(());
    }
    let all_moved = format!("{offset}{}", times.join(&format!(" and {offset}")));
    let first_moved = format!("{offset}{}", times.join(" and at "));
    Err(c.ambiguous(start, &[all_moved, first_moved]))
}

fn further_time(c: &mut TokenCursor) -> Parsed<Clock> {
    need!(that c.skip(",|and") && !time::is_a_day(c) && !c.is_at(length::length));
    plain(c, Cue::Announced)
}

/// `quarter past`, `ten to`, `20 minutes after`. The minutes are negative before the hour.
pub(super) fn minutes_from_the_hour(c: &mut TokenCursor) -> Option<i32> {
    let (minutes, surely_minutes) = match c.choose(&[("a quarter|quarter", 15), ("half", 30)]) {
        Some(named) => (named, true),
        None => {
            let minutes @ ..60 = c.number()? else { return None };
            (minutes as i32, c.eat("minute") || matches!(minutes, 5 | 10 | 20 | 25))
        }
    };
    if c.eat("past|after") {
        return Some(minutes);
    }
    // "9 to 5" is a window, so only the usual numbers of minutes count before "to".
    let is_before = c.eat("to|before") || minutes == 15 && c.eat("until|of");
    (is_before && surely_minutes).then_some(-minutes)
}

/// The numbers of a time, before it is known that they are one.
struct ClockNumbers {
    hour: u32,
    minute: u32,
    second: Option<u32>,
    /// How many digits the first number has. It is 0 for a number in words.
    digits: usize,
    /// They are written as only a time is, like `5:30` or `five thirty`.
    is_marked: bool,
}

/// A time with no "past" or "to" in it.
///
/// A number is taken for a time unless the words after it show it to be something else: the 5 of "5 March" and "5 days"
/// is none. Numbers that are surely meant as a time but are none, like `25:00`, are refused.
pub(super) fn plain(c: &mut TokenCursor, cue: Cue) -> Parsed<Clock> {
    let start = c.at;
    if let Some((hour, form)) = c.maybe(noon_or_midnight) {
        return Ok(Some(Clock { hour, seconds: 0, form, bytes: c.since(start) }));
    }
    let numbers = need!(clock_numbers(c, cue)?);
    let ClockNumbers { hour, minute, second, digits, is_marked } = numbers;
    let is_announced = cue == Cue::Announced;
    let on_the_dot = c.eat("oclock|o clock");
    let half = am_or_pm(c);
    // "17h", "1730 hours" and "17:30 hrs" are times; "2 hours" is not.
    let in_hours =
        half.is_none() && (c.eat_glued("h") || (digits == 4 || is_marked || is_announced) && c.eat("hour|h"));
    let is_in_doubt = half.is_none() && !on_the_dot && (!is_marked || in_hours);
    if is_in_doubt && c.peek(|c| begins_something_else(c, &numbers, cue)) {
        return Ok(None);
    }
    let seconds = second.unwrap_or(0);
    let is_valid = minute < 60 && seconds < 60 && (hour < 24 || (hour, minute, seconds) == (24, 0, 0));
    let form = match (half, hour) {
        (None, _) if !is_valid && !is_marked && !is_announced => return Ok(None),
        (Some(Form::Pm), 13..24) if !is_marked && digits <= 2 => {
            let meant = format!("{hour}:00");
            return Err(c.wrong(start, "an hour with pm is 1 to 12").did_you_mean(c.since(start), &meant));
        }
        _ if !is_valid => None,
        (Some(Form::Am), 13..) | (Some(Form::Pm), 0 | 24..) => None,
        (Some(Form::Pm), 13..) | (None, 0 | 13..) => Some(Form::TwentyFour),
        (None, _) if digits == 4 || digits == 2 && (hour < 10 || second.is_some()) => Some(Form::TwentyFour),
        _ => Some(half.unwrap_or(Form::Bare)),
    };
    let Some(form) = form else {
        return Err(c.wrong(start, "there is no such time").hint("use 00:00 to 23:59, or 12:00am to 11:59pm"));
    };
    Ok(Some(Clock { hour, seconds: (minute * 60 + seconds) as i32, form, bytes: c.since(start) }))
}

/// `noon`, `high noon`, `12 midnight`.
fn noon_or_midnight(c: &mut TokenCursor) -> Option<(u32, Form)> {
    c.eat("high");
    c.accept(|c| c.number() == Some(12) && c.sees("noon|midnight"));
    c.choose(&[("noon|mid day", (12, Form::Pm)), ("midnight|mid night", (0, Form::Midnight))])
}

/// `5`, `530`, `5:30`, `5:30:15`, `5.30`, `5h30`, `five thirty`.
fn clock_numbers(c: &mut TokenCursor, cue: Cue) -> Parsed<ClockNumbers> {
    let start = c.at;
    let (hour, digits) = need!(c.digits());
    let bare = ClockNumbers { hour, minute: 0, second: None, digits, is_marked: false };
    let numbers = if matches!(digits, 3 | 4) {
        ClockNumbers { hour: hour / 100, minute: hour % 100, ..bare }
    } else if let Some((minute, width)) = c.joined(":") {
        if width != 2 {
            return Err(c.wrong(start, "minutes have two digits").hint("write it like 5:05pm or 17:50"));
        }
        let second = c.joined(":").map(|(second, _)| second);
        ClockNumbers { minute, second, is_marked: true, ..bare }
    } else if let Some(minute) = c.joined_two_digits(".") {
        let expects_a_date = c.follows(start, "on|from|starting|until|through");
        if expects_a_date && (1..24).contains(&hour) && (1..=12).contains(&minute) && !c.sees("am|pm|.") {
            return Err(
                c.ambiguous(start, &[format!("{hour} {}", english::month(minute)), format!("{hour:02}:{minute:02}")])
            );
        }
        ClockNumbers { minute, is_marked: cue == Cue::Announced, ..bare }
    } else if let Some(minute) = c.joined_two_digits("h") {
        ClockNumbers { minute, ..bare }
    } else if let Some(minute) = c.maybe(|c| spoken_minutes(c, digits)) {
        ClockNumbers { minute, is_marked: true, ..bare }
    } else {
        bare
    };
    Ok(Some(numbers))
}

/// `am`, `p m`, or the `p` of `5p`.
fn am_or_pm(c: &mut TokenCursor) -> Option<Form> {
    let half = c.choose(&[("am|a m", Form::Am), ("pm|p m", Form::Pm)]);
    if half.is_none() && c.glued() { c.choose(&[("a", Form::Am), ("p", Form::Pm)]) } else { half }
}

/// The `thirty` of `five thirty`, the `oh five` of `eight oh five`, or the `30` of `5 30 pm`.
fn spoken_minutes(c: &mut TokenCursor, hour_digits: usize) -> Option<u32> {
    if c.eat("oh|o") {
        return c.number().filter(|minutes| *minutes < 10);
    }
    let (minutes, digits) = c.digits()?;
    let is_hour_in_words = hour_digits == 0;
    let fits = if is_hour_in_words { digits == 0 && minutes >= 10 } else { digits == 2 && c.sees("am|pm") };
    (fits && minutes < 60 && !length::sees_unit(c)).then_some(minutes)
}

/// Whether the numbers just read are really the start of a date, a length or a count. It moves the cursor, so run it in
/// a `peek`.
fn begins_something_else(c: &mut TokenCursor, numbers: &ClockNumbers, cue: Cue) -> bool {
    let is_announced = cue == Cue::Announced;
    if c.joined("/|.").is_some() || c.sees("from now|later|ago") {
        return true;
    }
    if numbers.is_marked {
        return false;
    }
    // "4-3-2027".
    if c.accept(|c| c.joined("-").is_some() && c.joined("-").is_some()) {
        return true;
    }
    c.eat_glued("-");
    if c.peek(|c| c.weekday().is_some() && c.sees("from now|from today")) {
        return true;
    }
    let month = c.maybe(|c| {
        c.eat("of");
        c.month()
    });
    if month.is_some() {
        // In "at 5 March 3" the month has a day of its own.
        return !(is_announced && date::day_number(c).is_some());
    }
    // "At 5 day after tomorrow" has no length in it.
    if is_announced && c.sees("day after|day before") {
        return false;
    }
    length::unit(c).is_some() || c.sees("times|business|weekdays|and a half|in all|in total")
}

/// Refuses `17h30` and `12.03` when nothing around them says that they are times.
pub(super) fn refuse_if_alone_and_ambiguous(c: &mut TokenCursor) -> Result<(), Refusal> {
    match c.maybe(readings_of_a_lone_time) {
        Some(readings) => Err(c.ambiguous(0, &readings)),
        None => Ok(()),
    }
}

fn readings_of_a_lone_time(c: &mut TokenCursor) -> Option<Vec<String>> {
    let first @ ..24 = c.number()? else { return None };
    let mut readings = Vec::new();
    if let Some((minutes, 2)) = c.joined("h") {
        readings.push(format!("at {first:02}:{minutes:02}"));
        readings.push(format!("in {first}h{minutes}m"));
    } else {
        let second = c.joined_two_digits(".")?;
        readings.push(format!("at {first:02}:{second:02}"));
        for (day, month) in [(first, second), (second, first)] {
            if (1..=31).contains(&day) && (1..=12).contains(&month) {
                readings.push(format!("{day} {}", english::month(month)));
            }
        }
    }
    (c.at_end() && readings.len() > 1).then_some(readings)
}
