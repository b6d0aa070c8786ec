//! Lengths of time: `20m`, `1.5 hours`, `an hour and a half`, `2 weeks and 3 days`.

use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::refusal::Refusal;
use crate::schedule::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// A unit, and how many of it the word stands for.
pub fn unit(c: &mut Cursor) -> Option<(Unit, f64)> {
    // The letters of "M/W/F" and "M-F" are weekdays.
    let is_a_letter = c.ahead(0).is_some_and(|token| token.bytes.len() == 1 && !token.glued);
    if is_a_letter && c.ahead(1).is_some_and(|next| next.glued && (next.word == "/" || next.word == "-")) {
        return None;
    }
    c.choose(&[
        ("seconds|second", (Unit::Second, 1.0)),
        ("minute|m", (Unit::Minute, 1.0)),
        ("hour|h", (Unit::Hour, 1.0)),
        ("day", (Unit::Day, 1.0)),
        ("week", (Unit::Week, 1.0)),
        ("fortnight", (Unit::Week, 2.0)),
        ("month", (Unit::Month, 1.0)),
        ("quarter", (Unit::Month, 3.0)),
        ("year", (Unit::Year, 1.0)),
    ])
}

fn fraction(c: &mut Cursor) -> Option<f64> {
    let written = |c: &mut Cursor| {
        let (top, (bottom, _)) = (c.number()?, c.joined("/")?);
        (top < bottom).then(|| f64::from(top) / f64::from(bottom))
    };
    c.maybe(written).or_else(|| c.choose(&[("a half|half", 0.5), ("three quarter", 0.75), ("a quarter|quarter", 0.25)]))
}

fn whole(c: &mut Cursor) -> Option<f64> {
    if let Some(named) = c.choose(&[("a couple of|a couple|couple of|couple", 2.0), ("a|an", 1.0)]) {
        return Some(named);
    }
    let integer = f64::from(c.number()?);
    let rest = match c.joined(".") {
        Some((decimals, digits)) => f64::from(decimals) / 10f64.powi(digits as i32),
        None => c.maybe(|c| c.maybe(fraction).or_else(|| c.expect("and").and_then(|()| fraction(c)))).unwrap_or(0.0),
    };
    Some(integer + rest)
}

/// One amount with its unit. After "every", the amount may be left out.
fn term(c: &mut Cursor, amount_optional: bool) -> Option<(f64, Unit)> {
    let of_one = |c: &mut Cursor| {
        let part = fraction(c)?;
        c.skip("of|a|an");
        Some((part, unit(c)?))
    };
    let counted = |c: &mut Cursor| {
        let amount = whole(c)?;
        c.eat("more|consecutive|full");
        Some((amount, unit(c)?))
    };
    let (amount, (unit, size)) = c
        .maybe(of_one)
        .or_else(|| c.maybe(counted))
        .or_else(|| c.maybe(|c| Some((1.0, unit(c).filter(|_| amount_optional)?))))?;
    let more = c.maybe(|c| {
        c.expect("and")?;
        fraction(c).filter(|_| !c.sees("past|to") && c.peek(self::unit).is_none())
    });
    Some(((amount + more.unwrap_or(0.0)) * size, unit))
}

/// A length of time and its smallest unit.
pub fn length(c: &mut Cursor) -> Parsed<(Span, Unit)> {
    terms(c, false)
}

/// The length after "every", where `hour` is one hour.
pub fn interval(c: &mut Cursor) -> Parsed<(Span, Unit)> {
    terms(c, true)
}

/// One amount with its unit, as an item of a list.
pub fn one_term(c: &mut Cursor) -> Parsed<Span> {
    let start = c.at;
    let only = need!(c.maybe(|c| term(c, false)));
    sum(c, start, &[only]).map(Some)
}

fn terms(c: &mut Cursor, amount_optional: bool) -> Parsed<(Span, Unit)> {
    let start = c.at;
    let mut terms = vec![need!(c.maybe(|c| term(c, amount_optional)))];
    while let Some(&(_, last)) = terms.last() {
        // "Every day 8h" has a time of day in it, where "every 1 day 8h" does not.
        let has_amount = c.at > start + 1;
        let joins = |unit: Unit| unit < last && (has_amount || (unit >= Unit::Day) == (last >= Unit::Day));
        let next = c.maybe(|c| {
            c.skip(",|and");
            term(c, false).filter(|(_, unit)| joins(*unit) && !c.sees("past|to|after the hour"))
        });
        let bare_minutes = |c: &mut Cursor| {
            let (minutes, _) = c.glued().then(|| c.digits()).flatten().filter(|(minutes, _)| *minutes < 60)?;
            (last == Unit::Hour).then_some((f64::from(minutes), Unit::Minute))
        };
        let Some(next) = next.or_else(|| c.maybe(bare_minutes)) else { break };
        terms.push(next);
    }
    let span = sum(c, start, &terms)?;
    Ok(terms.last().map(|(_, unit)| (span, *unit)))
}

fn sum(c: &Cursor, start: usize, terms: &[(f64, Unit)]) -> Result<Span, Refusal> {
    let (mut months, mut days, mut seconds) = (0.0, 0.0, 0.0);
    for (amount, unit) in terms {
        match unit {
            Unit::Second => seconds += amount,
            Unit::Minute => seconds += amount * 60.0,
            Unit::Hour => seconds += amount * 3600.0,
            Unit::Day => days += amount,
            Unit::Week => days += amount * 7.0,
            Unit::Month => months += amount,
            Unit::Year => months += amount * 12.0,
        }
    }
    if f64::fract(months) != 0.0 {
        return Err(c.wrong(start, "months differ in length, so a part of one is not exact").hint("use weeks or days"));
    }
    seconds += f64::fract(days) * 86_400.0;
    if months > 12_000.0 || days > 366_000.0 || seconds > 1e9 {
        return Err(c
            .wrong(start, "that is too far ahead")
            .hint("use at most 1000 years, or 30 years' worth of hours"));
    }
    Ok(Span { months: months as u32, days: days as u32, seconds: seconds.round() as u32 })
}
