//! Dates: `3 March`, `Sept 21st, 2028`, `25/12/2027`, ISO 8601, and holidays with a fixed day.

use chrono::{DateTime, Datelike, NaiveDate, Timelike};

use super::{Clause, Found, IN_EXCEPTION, length, time, zone};
use crate::base::english;
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::{Clock, Date, Day, Form, Time};
use crate::schedule::DateOrder;

/// One way of writing a date, or several days of one month.
pub fn dates(c: &mut Cursor) -> Parsed<Vec<Date>> {
    let start = c.at;
    for read in [year_first, numeric, month_first, day_first, holiday] {
        if let Some(dates) = c.attempt(read)? {
            dates.iter().try_for_each(|date| check(c, start, *date))?;
            return Ok(Some(dates));
        }
    }
    Ok(None)
}

pub fn check(c: &Cursor, start: usize, date: Date) -> Result<(), Refusal> {
    const A_LEAP_YEAR: i32 = 2000;
    let on = |day| NaiveDate::from_ymd_opt(date.year.unwrap_or(A_LEAP_YEAR), date.month, day);
    if on(date.day).is_some() && date.year != Some(0) {
        return Ok(());
    }
    let hint = match (28..=31).rev().find(|day| on(*day).is_some()) {
        Some(last) if date.year != Some(0) => {
            let year = date.year.map(|year| format!(" {year}")).unwrap_or_default();
            format!("the days of {}{year} run from 1 to {last}", english::month(date.month))
        }
        _ => "write it like 2027-03-04 or 4 March 2027".into(),
    };
    Err(c.wrong(start, "there is no such date").hint(hint))
}

/// `2027/Mar/04`.
fn year_first(c: &mut Cursor) -> Parsed<Vec<Date>> {
    let (year, _) = need!(c.digits().filter(|(_, digits)| *digits == 4 && c.eat_glued("/|-")));
    let (month, (day, _)) = (need!(c.month()), need!(c.joined("/|-")));
    Ok(Some(vec![Date { year: Some(year as i32), month, day }]))
}

fn numeric(c: &mut Cursor) -> Parsed<Vec<Date>> {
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
        (1 | 2, None) if sign == "/" || (sign == "." && first > 23) => None,
        _ => return Ok(None),
    };
    let (day_first, month_first) = (Date { year, month: second, day: first }, Date { year, month: first, day: second });
    let date = match c.date_order() {
        _ if first > 12 || first == second || first == 0 || second == 0 => day_first,
        _ if second > 12 => month_first,
        Some(DateOrder::DayFirst) => day_first,
        Some(DateOrder::MonthFirst) => month_first,
        None => {
            let year = year.map(|year| format!(" {year}")).unwrap_or_default();
            let spell = |date: Date| format!("{} {}{year}", date.day, english::month(date.month));
            return Err(c
                .ambiguous(start, &[spell(month_first), spell(day_first)])
                .hint("to settle this for good, set date_order = \"dmy\" or \"mdy\" in the config file"));
        }
    };
    Ok(Some(vec![date]))
}

/// Whether `3rd` or `the 3rd` comes next.
pub fn sees_ordinal(c: &mut Cursor) -> bool {
    c.peek(|c| {
        c.eat("the");
        c.ordinal().is_some()
    })
}

/// A day of the month, as long as it is not the start of a time, a length or a count.
pub fn day_number(c: &mut Cursor) -> Option<u32> {
    let is_ordinal = sees_ordinal(c);
    c.maybe(|c| {
        day_after_month(c)
            .filter(|_| is_ordinal || !c.sees("x|noon|midnight|in the|past") && c.peek(length::unit).is_none())
    })
}

/// Straight after a month's name a number is more surely a day: "March 8 in the morning".
fn day_after_month(c: &mut Cursor) -> Option<u32> {
    c.maybe(|c| {
        c.eat("the");
        if let Some(day) = c.ordinal() {
            return Some(day);
        }
        let (day, _) = c.digits().filter(|(_, digits)| *digits <= 2)?;
        let continues = c.sees("am|pm|oclock|times") || c.peek(|c| c.joined(":|.").is_some() || c.eat_glued("a|p|h|x"));
        (!continues).then_some(day)
    })
}

fn month_first(c: &mut Cursor) -> Parsed<Vec<Date>> {
    let month = need!(c.month());
    c.eat_glued("-|/");
    let mut days = vec![need!(day_after_month(c))];
    while let Some(day) = c.maybe(further_day) {
        days.push(day);
    }
    let year = year(c)?;
    Ok(Some(days.into_iter().map(|day| Date { year, month, day }).collect()))
}

/// "March 3, 9" has a time in it, so a further day needs "and", an ending like "th", or to be no bare hour.
fn further_day(c: &mut Cursor) -> Option<u32> {
    let is_joined = c.eat(", and|and") || c.has_passed(IN_EXCEPTION) && c.eat("or");
    (is_joined || c.eat(",")).then_some(())?;
    let is_ordinal = sees_ordinal(c);
    let day = day_number(c)?;
    let is_of_its_own =
        c.sees("of|-|to") || c.peek(|c| c.month().is_some() || c.take(|token| words::weekday(&token.word)).is_some());
    (!is_of_its_own && (is_joined || is_ordinal || day > 12 || c.sees("and|,"))).then_some(day)
}

fn day_first(c: &mut Cursor) -> Parsed<Vec<Date>> {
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
    let short_year = c.maybe(|c| c.joined("-|/").filter(|(_, digits)| signed && *digits == 2));
    let year = if let Some((year, _)) = short_year { Some(2000 + year as i32) } else { year(c)? };
    Ok(Some(days.into_iter().map(|day| Date { year, month, day }).collect()))
}

pub fn holiday(c: &mut Cursor) -> Parsed<Vec<Date>> {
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

pub fn year(c: &mut Cursor) -> Parsed<i32> {
    c.attempt(|c| {
        let _ = c.eat_glued("-|/") || c.eat(",|of|in");
        let start = c.at;
        let first = if c.has_passed("since") && c.has("year|yearly") { 1000 } else { 1900 };
        let (year, _) = need!(c.digits().filter(|(year, digits)| *digits == 4 && *year >= first && !c.sees("hour|h")));
        if (2100..2400).contains(&year) && year % 100 < 60 && c.at_end() && !c.text.contains(':') {
            return Err(
                c.ambiguous(start, &[format!("at {}:{:02}", year / 100, year % 100), format!("{year} at 09:00")])
            );
        }
        Ok(Some(year as i32))
    })
}

/// Four digits are a year and not a time where they are no round time, or where a bound or an exception is expected.
pub fn bare_year(c: &mut Cursor) -> Option<i32> {
    // `date` prints the year after a time with seconds.
    let follows_seconds = c.tokens()[..c.at].windows(3).any(|three| three[0].word == ":" && three[2].word == ":");
    let is_expected = follows_seconds
        || c.follows(c.at, "in|during|of|for|until|through|from|between|starting|since|after|before|to|except|and|-");
    let is_at = c.follows(c.at, "at");
    let first = if c.follows(c.at, "since") { 1000 } else { 2000 };
    let (year, _) = c.digits().filter(|(year, digits)| *digits == 4 && (first..2200).contains(year))?;
    let is_round_time = year % 100 < 60 && year % 5 == 0;
    let is_listed = c.follows(c.at - 1, "and|to|-");
    let follows_a_year = c.at > 2 && matches!(c.tokens()[c.at - 3].kind, Kind::Number { value: 2021..2100, digits: 4 });
    let is_year = !is_round_time && year > 2020 && year < 2100
        || is_expected && !time::has_step(c) && (!is_listed || follows_a_year);
    (is_year && !is_at && !c.sees("hour|h|/|.") && c.peek(|c| c.joined("-").is_none_or(|(_, digits)| digits == 4)))
        .then_some(year as i32)
}

/// `in 2028`, `2028 and 2030`.
pub fn years(c: &mut Cursor) -> Parsed<Day> {
    if c.eat("in the year|in") {
        let first = need!(year(c)?);
        let more = c.attempt(|c| if c.skip(",|and") { c.list(",|and", |c| Ok(bare_year(c))) } else { Ok(None) })?;
        return Ok(Some(Day::Years([vec![first], more.unwrap_or_default()].concat())));
    }
    Ok(c.list(",|and", |c| Ok(bare_year(c)))?.map(Day::Years))
}

/// `@1805112000`: seconds since 1970.
pub fn timestamp(c: &mut Cursor) -> Found {
    let start = c.at;
    need!(that c.text[c.since(start)] == *"@" && c.eat("at") && c.glued());
    let (_, 9..=11) = need!(c.digits()) else { return Ok(None) };
    let seconds = need!(c.text[c.since(start + 1)].parse().ok());
    let utc = need!(DateTime::from_timestamp_secs(seconds));
    c.offsets.push(c.said(start, "UTC".to_owned()));
    let date = Date { year: Some(utc.year()), month: utc.month(), day: utc.day() };
    let seconds = (utc.minute() * 60 + utc.second()) as i32;
    let clock = Clock { hour: utc.hour(), seconds, form: Form::TwentyFour, bytes: c.since(start) };
    Ok(Some(vec![Clause::Days(c.said(start, Day::Dates(vec![date]))), Clause::times(vec![Time::Clock(clock, None)])]))
}

/// The time that follows an ISO 8601 date, which is on the 24-hour clock, and its offset.
pub fn iso_time(c: &mut Cursor) -> Parsed<(Clock, Option<String>)> {
    let with_t = c.eat_glued("t");
    let start = c.at;
    let (first, digits) = need!(c.digits());
    let (hour, minute, second) = match digits {
        6 if with_t => (first / 10_000, first / 100 % 100, first % 100),
        4 if with_t => (first / 100, first % 100, 0),
        2 => {
            let minute = need!(c.joined(":").map(|(minute, _)| minute).or(with_t.then_some(0)));
            (first, minute, c.joined(":").map_or(0, |(second, _)| second))
        }
        _ => return Ok(None),
    };
    let has_seconds = c.at - start > 3;
    if has_seconds {
        // Reminders are kept to the second.
        c.joined(".");
    }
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
