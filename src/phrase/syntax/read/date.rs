//! Dates: `3 March`, `Sept 21st, 2028`, `25/12/2027`, ISO 8601, and holidays with a fixed day.

use std::ops::Range;

use chrono::{DateTime, Datelike, NaiveDate, Timelike};

use super::{Clause, IN_EXCEPTION, ParsedClauses, length, time, zone};
use crate::base::english;
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::lex::token::Kind;
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::{Clock, Date, Day, Form, Time};
use crate::schedule::DateOrder;

/// One way of writing a date, or several days of one month.
pub(super) fn dates(c: &mut TokenCursor) -> Parsed<Vec<Date>> {
    let start = c.at;
    for read in [year_first, numeric, month_first, day_first, holiday] {
        if let Some(dates) = c.attempt(read)? {
            for date in &dates {
                check(c, start, *date)?;
            }
            return Ok(Some(dates));
        }
    }
    Ok(None)
}

/// Refuses a date that does not exist. Without a year, 29 February does.
pub(super) fn check(c: &TokenCursor, start: usize, date: Date) -> Result<(), Refusal> {
    const A_LEAP_YEAR: i32 = 2000;
    let on = |day| NaiveDate::from_ymd_opt(date.year.unwrap_or(A_LEAP_YEAR), date.month, day);
    if on(date.day).is_some() && date.year != Some(0) {
        return Ok(());
    }
    let hint = match (28..=31).rev().find(|day| on(*day).is_some()) {
        Some(last) if date.year != Some(0) => {
            format!("the days of {} run from 1 to {last}", month_and_year(date))
        }
        _ => "write it like 2027-03-04 or 4 March 2027".into(),
    };
    Err(c.wrong(start, "there is no such date").hint(hint))
}

/// "March", or "March 2027" if the date has a year.
fn month_and_year(date: Date) -> String {
    let month = english::month(date.month);
    match date.year {
        Some(year) => format!("{month} {year}"),
        None => month.to_string(),
    }
}

/// `2027/Mar/04`.
fn year_first(c: &mut TokenCursor) -> Parsed<Vec<Date>> {
    let Some((year, 4)) = c.digits() else { return Ok(None) };
    need!(that c.eat_glued("/|-"));
    let month = need!(c.month());
    let (day, _) = need!(c.joined("/|-"));
    Ok(Some(vec![Date { year: Some(year as i32), month, day }]))
}

/// `20270304`, `2027-03-04`, `4/3/27`, `25.12`. Where either number could be the month, the setting `date_order`
/// decides.
fn numeric(c: &mut TokenCursor) -> Parsed<Vec<Date>> {
    let start = c.at;
    let (first, digits) = need!(c.digits());
    if digits == 8 {
        return Ok(Some(vec![Date { year: Some(first as i32 / 10_000), month: first / 100 % 100, day: first % 100 }]));
    }
    let sign = c.word().to_owned();
    need!(that matches!(sign.as_str(), "/" | "-" | "."));
    let (second, _) = need!(c.joined(&sign));
    let year = match (digits, c.joined(&sign)) {
        (4, Some((day, _))) => return Ok(Some(vec![Date { year: Some(first as i32), month: second, day }])),
        (1 | 2, Some((year, 4))) => Some(year as i32),
        (1 | 2, Some((year, 2))) => Some(2000 + year as i32),
        // Without a year, "4-3" is a range and "4.03" is a time.
        (1 | 2, None) if sign == "/" || (sign == "." && first > 23) => None,
        _ => return Ok(None),
    };
    let day_first = Date { year, month: second, day: first };
    let month_first = Date { year, month: first, day: second };
    let date = match c.date_order() {
        _ if first > 12 || first == second || first == 0 || second == 0 => day_first,
        _ if second > 12 => month_first,
        Some(DateOrder::DayFirst) => day_first,
        Some(DateOrder::MonthFirst) => month_first,
        None => {
            let spell = |date: Date| format!("{} {}", date.day, month_and_year(date));
            return Err(c
                .ambiguous(start, &[spell(month_first), spell(day_first)])
                .hint("to settle this for good, set date_order = \"dmy\" or \"mdy\" in the config file"));
        }
    };
    Ok(Some(vec![date]))
}

/// Whether `3rd` or `the 3rd` comes next.
pub(super) fn sees_ordinal(c: &mut TokenCursor) -> bool {
    c.peek(ordinal_day).is_some()
}

fn ordinal_day(c: &mut TokenCursor) -> Option<u32> {
    c.eat("the");
    c.ordinal()
}

/// A day of the month, as long as it is not the start of a time, a length or a count. If there is none, the cursor
/// stays.
pub(super) fn day_number(c: &mut TokenCursor) -> Option<u32> {
    if let Some(day) = c.maybe(ordinal_day) {
        return Some(day);
    }
    c.maybe(|c| {
        let day = day_after_month(c)?;
        let begins_something_else = c.sees("x|noon|midnight|in the|past") || length::sees_unit(c);
        if begins_something_else { None } else { Some(day) }
    })
}

pub(super) fn sees_day_number(c: &mut TokenCursor) -> bool {
    c.peek(day_number).is_some()
}

/// Straight after a month's name a number is more surely a day: "March 8 in the morning".
fn day_after_month(c: &mut TokenCursor) -> Option<u32> {
    if let Some(day) = ordinal_day(c) {
        return Some(day);
    }
    let (day, ..=2) = c.digits()? else { return None };
    let is_a_time_or_count =
        c.sees("am|pm|oclock|times") || c.peek(|c| c.joined(":|.").is_some() || c.eat_glued("a|p|h|x"));
    if is_a_time_or_count { None } else { Some(day) }
}

/// `March 3`, `March 3rd and 9th, 2027`.
fn month_first(c: &mut TokenCursor) -> Parsed<Vec<Date>> {
    let month = need!(c.month());
    c.eat_glued("-|/");
    let mut days = vec![need!(day_after_month(c))];
    while let Some(day) = c.maybe(further_day) {
        days.push(day);
    }
    let year = year(c)?;
    Ok(Some(days.into_iter().map(|day| Date { year, month, day }).collect()))
}

/// "March 3, 9" has a time in it, so a further day must have "and" before it, have an ending like "th", be over 12, or
/// have more of the list after it.
fn further_day(c: &mut TokenCursor) -> Option<u32> {
    let is_joined = c.eat(", and|and") || c.has_passed(IN_EXCEPTION) && c.eat("or");
    if !is_joined {
        c.expect(",")?;
    }
    let is_ordinal = sees_ordinal(c);
    let day = day_number(c)?;
    let begins_another_date = c.sees("of|-|to") || c.peek(TokenCursor::month).is_some() || c.sees_weekday();
    let is_a_day = is_joined || is_ordinal || day > 12 || c.sees("and|,");
    (is_a_day && !begins_another_date).then_some(day)
}

/// `3 March`, `the 3rd and 9th of March 2027`, `3-Mar-27`.
fn day_first(c: &mut TokenCursor) -> Parsed<Vec<Date>> {
    let days = need!(c.list(",|and", |c| Ok(day_number(c)))?);
    // In "the 13th and 2 March" the first is of no month.
    need!(that days.is_sorted());
    let signed = c.eat_glued("-|/");
    c.eat("day of|of");
    let month = need!(c.month());
    // "The 1st of January and July" is a pattern of days, not a date.
    if c.peek(|c| c.skip(",|and|/") && c.month().is_some() && day_number(c).is_none()) {
        return Ok(None);
    }
    let short_year = if signed { c.joined_two_digits("-|/") } else { None };
    let year = match short_year {
        Some(year) => Some(2000 + year as i32),
        None => year(c)?,
    };
    Ok(Some(days.into_iter().map(|day| Date { year, month, day }).collect()))
}

pub(super) fn holiday(c: &mut TokenCursor) -> Parsed<Vec<Date>> {
    let (month, day) = need!(c.choose(&[
        ("christmas eve", (12, 24)),
        ("christmas day|christmas", (12, 25)),
        ("boxing day", (12, 26)),
        ("new year eve", (12, 31)),
        ("new year day|new year", (1, 1)),
        ("valentines day", (2, 14)),
        ("halloween", (10, 31)),
        ("leap day", (2, 29)),
    ]));
    Ok(Some(vec![Date { year: year(c)?, month, day }]))
}

/// The year after a date or a month. If there is none, the cursor stays.
pub(super) fn year(c: &mut TokenCursor) -> Parsed<i32> {
    c.attempt(linked_year)
}

fn linked_year(c: &mut TokenCursor) -> Parsed<i32> {
    if !c.eat_glued("-|/") {
        c.eat(",|of|in");
    }
    let start = c.at;
    // Only an anniversary goes back further. Otherwise "3 March 1730" has a time.
    let earliest = if c.has_passed("since") && c.has("year|yearly") { 1000 } else { 1900 };
    let Some((year, 4)) = c.digits() else { return Ok(None) };
    need!(that year >= earliest && !c.sees("hour|h"));
    // "3 March 2130" could as well have a time.
    if (2100..2400).contains(&year) && year % 100 < 60 && c.at_end() && !c.text.contains(':') {
        return Err(c.ambiguous(start, &[format!("at {}:{:02}", year / 100, year % 100), format!("{year} at 09:00")]));
    }
    Ok(Some(year as i32))
}

/// The numbers that are taken for a year unless they are a round time of day.
const LIKELY_YEARS: Range<u32> = 2021..2100;

/// Four digits with no month before them, if they are a year and not a time.
///
/// 2028 is a year, as few people would set a reminder for 20:28. A round number like 2030 is a time, unless the word
/// before it calls for a year, as in "until 2030". Even then it is a time in a phrase with a step ("every hour from
/// 2030"), or in a list that does not begin with a year ("0830 and 2030").
pub(super) fn bare_year(c: &mut TokenCursor) -> Option<i32> {
    let start = c.at;
    let earliest = if c.follows(start, "since") { 1000 } else { 2000 };
    let (year, 4) = c.digits()? else { return None };
    if !(earliest..2200).contains(&year) || c.follows(start, "at") || c.sees("hour|h|/|.") {
        return None;
    }
    // "2027-03" goes on as a date, where "2027-2030" is two years.
    if c.peek(|c| c.joined("-")).is_some_and(|(_, digits)| digits != 4) {
        return None;
    }
    let is_likely = LIKELY_YEARS.contains(&year) && !is_round_time(year);
    (is_likely || expects_a_year(c, start)).then_some(year as i32)
}

fn is_round_time(digits: u32) -> bool {
    digits % 100 < 60 && digits.is_multiple_of(5)
}

/// The two readings of an end like 2030, for a repeat that has a step. Other numbers have only one, and give `None`.
pub(super) fn time_and_year(digits: u32) -> Option<[String; 2]> {
    let is_both = LIKELY_YEARS.contains(&digits) && is_round_time(digits);
    is_both.then(|| [format!("{}:{:02}", digits / 100, digits % 100), format!("31 Dec {digits}")])
}

/// Whether the words before token `at` call for a year.
fn expects_a_year(c: &TokenCursor, at: usize) -> bool {
    let before = &c.tokens()[..at];
    // The `date` command prints the year after a time with seconds.
    let follows_seconds = before.windows(3).any(|three| three[0].word == ":" && three[2].word == ":");
    let is_led =
        c.follows(at, "in|during|of|for|until|through|from|between|starting|since|after|before|to|except|and|-");
    let is_listed = c.follows(at, "and|to|-");
    let follows_a_year =
        at >= 2 && matches!(before[at - 2].kind, Kind::Number { value, digits: 4 } if LIKELY_YEARS.contains(&value));
    (follows_seconds || is_led) && !time::has_step(c) && (!is_listed || follows_a_year)
}

pub(super) fn sees_bare_year(c: &mut TokenCursor) -> bool {
    c.peek(bare_year).is_some()
}

/// `in 2028`, `2028 and 2030`.
pub(super) fn years(c: &mut TokenCursor) -> Parsed<Day> {
    if !c.eat("in the year|in") {
        return Ok(bare_years(c)?.map(Day::Years));
    }
    let mut years = vec![need!(year(c)?)];
    if let Some(more) = c.attempt(|c| if c.skip(",|and") { bare_years(c) } else { Ok(None) })? {
        years.extend(more);
    }
    Ok(Some(Day::Years(years)))
}

fn bare_years(c: &mut TokenCursor) -> Parsed<Vec<i32>> {
    c.list(",|and", |c| Ok(bare_year(c)))
}

/// `@1805112000`: seconds since 1970.
pub(super) fn timestamp(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    need!(that c.typed(start) == "@" && c.eat("at") && c.glued());
    let (_, 9..=11) = need!(c.digits()) else { return Ok(None) };
    let seconds = need!(c.typed(start + 1).parse().ok());
    let utc = need!(DateTime::from_timestamp_secs(seconds));
    c.offsets.push(c.said(start, "UTC".to_owned()));
    let date = Date { year: Some(utc.year()), month: utc.month(), day: utc.day() };
    let seconds = (utc.minute() * 60 + utc.second()) as i32;
    let clock = Clock { hour: utc.hour(), seconds, form: Form::TwentyFour, bytes: c.since(start) };
    Ok(Some(vec![Clause::Days(c.said(start, Day::Dates(vec![date]))), Clause::times(vec![Time::Clock(clock, None)])]))
}

/// The time that follows an ISO 8601 date, which is on the 24-hour clock, and its offset.
pub(super) fn iso_time(c: &mut TokenCursor) -> Parsed<(Clock, Option<String>)> {
    let with_t = c.eat_glued("t");
    let start = c.at;
    let (first, digits) = need!(c.digits());
    let (hour, minute, second) = match digits {
        6 if with_t => (first / 10_000, first / 100 % 100, first % 100),
        4 if with_t => (first / 100, first % 100, 0),
        2 => match c.joined(":") {
            Some((minute, _)) => (first, minute, c.joined(":").map_or(0, |(second, _)| second)),
            None if with_t => (first, 0, 0),
            None => return Ok(None),
        },
        _ => return Ok(None),
    };
    let has_seconds = c.at - start > 3;
    if has_seconds {
        // A fraction is dropped, as reminders are kept to the second.
        c.joined(".");
    }
    // A time in English, a window or a list is left for the usual readers.
    if c.sees("am|pm|in the|at night") || !(with_t || has_seconds) && c.sees("-|to|and|,") {
        return Ok(None);
    }
    if hour > 23 || minute > 59 || second > 59 {
        return Ok(None);
    }
    let clock = Clock { hour, seconds: (minute * 60 + second) as i32, form: Form::TwentyFour, bytes: c.since(start) };
    let offset = if c.glued() { c.attempt(zone::offset)? } else { None };
    Ok(Some((clock, offset)))
}
