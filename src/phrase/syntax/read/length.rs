//! Lengths of time: `20m`, `1.5 hours`, `an hour and a half`, `2 weeks and 3 days`.

use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::refusal::Refusal;
use crate::schedule::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// Whether a unit needs an amount before it. After "every" it does not.
#[derive(Clone, Copy, PartialEq)]
enum AmountIs {
    Required,
    Optional,
}

pub(super) const fn months(months: u32) -> Span {
    Span { months, days: 0, seconds: 0 }
}

/// A unit, and how many of it the word stands for.
pub(super) fn unit(c: &mut TokenCursor) -> Option<(Unit, f64)> {
    // The letters of "M/W/F" and "M-F" are weekdays.
    let is_a_letter = c.sees_single_letter() && !c.glued();
    if is_a_letter && c.glued_ahead(1) && matches!(c.word_ahead(1), "/" | "-") {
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

pub(super) fn sees_unit(c: &mut TokenCursor) -> bool {
    c.peek(unit).is_some()
}

/// `half`, `three quarters`, `1/3`.
fn fraction(c: &mut TokenCursor) -> Option<f64> {
    match c.maybe(written_fraction) {
        Some(fraction) => Some(fraction),
        None => c.choose(&[("a half|half", 0.5), ("three quarter", 0.75), ("a quarter|quarter", 0.25)]),
    }
}

fn written_fraction(c: &mut TokenCursor) -> Option<f64> {
    let top = c.number()?;
    let (bottom, _) = c.joined("/")?;
    if top < bottom { Some(f64::from(top) / f64::from(bottom)) } else { None }
}

/// `an`, `a couple of`, `2`, `1.5`, `1 1/2`, `one and a half`.
fn amount(c: &mut TokenCursor) -> Option<f64> {
    if let Some(named) = c.choose(&[("a couple of|a couple|couple of|couple", 2.0), ("a|an", 1.0)]) {
        return Some(named);
    }
    let integer = f64::from(c.number()?);
    if let Some((decimals, digits)) = c.joined(".") {
        return Some(integer + f64::from(decimals) / 10f64.powi(digits as i32));
    }
    let rest = c.maybe(|c| {
        c.eat("and");
        fraction(c)
    });
    Some(integer + rest.unwrap_or(0.0))
}

/// One amount with its unit.
fn term(c: &mut TokenCursor, amount_is: AmountIs) -> Option<(f64, Unit)> {
    let (amount, (unit, size)) = if let Some(found) = c.maybe(fraction_of_a_unit) {
        found
    } else if let Some(found) = c.maybe(amount_of_units) {
        found
    } else if amount_is == AmountIs::Optional {
        (1.0, unit(c)?)
    } else {
        return None;
    };
    let more = c.maybe(and_a_fraction).unwrap_or(0.0);
    Some(((amount + more) * size, unit))
}

/// `half an hour`.
fn fraction_of_a_unit(c: &mut TokenCursor) -> Option<(f64, (Unit, f64))> {
    let part = fraction(c)?;
    c.skip("of|a|an");
    Some((part, unit(c)?))
}

/// `3 more days`.
fn amount_of_units(c: &mut TokenCursor) -> Option<(f64, (Unit, f64))> {
    let amount = amount(c)?;
    c.eat("more|consecutive|full");
    Some((amount, unit(c)?))
}

/// The `and a half` of `an hour and a half`, unless it begins a time or another term.
fn and_a_fraction(c: &mut TokenCursor) -> Option<f64> {
    c.expect("and")?;
    let part = fraction(c)?;
    if c.sees("past|to") || sees_unit(c) { None } else { Some(part) }
}

/// A length of time and its smallest unit.
pub(crate) fn length(c: &mut TokenCursor) -> Parsed<(Span, Unit)> {
    terms(c, AmountIs::Required)
}

/// The length after "every", where `hour` is one hour.
pub(super) fn interval(c: &mut TokenCursor) -> Parsed<(Span, Unit)> {
    terms(c, AmountIs::Optional)
}

/// One amount with its unit, as an item of a list.
pub(super) fn one_term(c: &mut TokenCursor) -> Parsed<Span> {
    let start = c.at;
    let only = need!(c.maybe(|c| term(c, AmountIs::Required)));
    sum(c, start, &[only]).map(Some)
}

/// Terms with ever smaller units, added up.
fn terms(c: &mut TokenCursor, amount_is: AmountIs) -> Parsed<(Span, Unit)> {
    let start = c.at;
    let first = need!(c.maybe(|c| term(c, amount_is)));
    let (_, mut smallest) = first;
    let mut terms = vec![first];
    loop {
        let mut next = c.maybe(|c| smaller_term(c, start, smallest));
        if next.is_none() && smallest == Unit::Hour {
            next = c.maybe(bare_minutes);
        }
        let Some((amount, unit)) = next else { break };
        terms.push((amount, unit));
        smallest = unit;
    }
    Ok(Some((sum(c, start, &terms)?, smallest)))
}

/// The next term of the length that begins at token `start`.
fn smaller_term(c: &mut TokenCursor, start: usize, previous: Unit) -> Option<(f64, Unit)> {
    let has_amount = c.at > start + 1;
    c.skip(",|and");
    let (amount, unit) = term(c, AmountIs::Required)?;
    // "Every day 8h" has a time of day in it, where "every 1 day 8h" does not.
    let is_a_time_of_day = !has_amount && previous >= Unit::Day && unit < Unit::Day;
    if unit >= previous || is_a_time_of_day || c.sees("past|to|after the hour") {
        return None;
    }
    Some((amount, unit))
}

/// The `30` of `1h30`.
fn bare_minutes(c: &mut TokenCursor) -> Option<(f64, Unit)> {
    if !c.glued() {
        return None;
    }
    let minutes @ ..60 = c.number()? else { return None };
    Some((f64::from(minutes), Unit::Minute))
}

fn sum(c: &TokenCursor, start: usize, terms: &[(f64, Unit)]) -> Result<Span, Refusal> {
    let mut months = 0.0;
    let mut days = 0.0;
    let mut seconds = 0.0;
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
