//! Reads the `recur` field of a Taskwarrior task, like `weekly`, `3d` or `P1Y6M`.

use chrono::Weekday;

use crate::schedule::{ByDay, Frequency, Rule};

/// Each row has some words with spaces between, and the unit and the number of units that they stand for.
const NAMED_PERIODS: [(&str, Frequency, u32); 9] = [
    ("daily", Frequency::Daily, 1),
    ("weekly sennight", Frequency::Weekly, 1),
    ("biweekly fortnight", Frequency::Weekly, 2),
    ("monthly", Frequency::Monthly, 1),
    ("bimonthly", Frequency::Monthly, 2),
    ("quarterly", Frequency::Monthly, 3),
    ("semiannual", Frequency::Monthly, 6),
    ("annual yearly", Frequency::Yearly, 1),
    ("biannual biyearly", Frequency::Yearly, 2),
];

/// In a repeat, `m` is months.
const UNITS: [(&str, Frequency, u32); 7] = [
    ("min mins minute minutes", Frequency::Minutely, 1),
    ("h hr hrs hour hours", Frequency::Hourly, 1),
    ("d da day days", Frequency::Daily, 1),
    ("w wk wks week weeks", Frequency::Weekly, 1),
    ("m mo mos mth mths mnths month months", Frequency::Monthly, 1),
    ("q qtr qtrs qrtrs quarter quarters", Frequency::Monthly, 3),
    ("y yr yrs year years", Frequency::Yearly, 1),
];

pub(super) fn rule(text: &str) -> Option<Rule> {
    if text == "weekdays" {
        let weekdays = [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri].map(ByDay::from).to_vec();
        return Some(Rule { weekdays, ..Rule::new(Frequency::Weekly, 1) });
    }
    let (frequency, interval) = match text.strip_prefix('P') {
        Some(iso) => iso_period(iso)?,
        None => find(&NAMED_PERIODS, text).or_else(|| period(text))?,
    };
    (1..=1_000_000).contains(&interval).then(|| Rule::new(frequency, interval))
}

fn find(table: &[(&str, Frequency, u32)], word: &str) -> Option<(Frequency, u32)> {
    let (_, frequency, size) = table.iter().find(|(words, ..)| words.split(' ').any(|each| each == word))?;
    Some((*frequency, *size))
}

/// Reads an amount and a unit, like `3d`, `2 weeks` or `month`.
fn period(text: &str) -> Option<(Frequency, u32)> {
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (frequency, size) = find(&UNITS, unit)?;
    Some((frequency, if amount.is_empty() { size } else { amount.trim().parse::<u32>().ok()?.checked_mul(size)? }))
}

/// Reads what follows the `P` of an ISO 8601 period, and gives it in its smallest unit: `1Y6M` is 18 months, and
/// `1DT12H` is 36 hours. The units must come largest first, and months do not mix with days.
fn iso_period(text: &str) -> Option<(Frequency, u32)> {
    let (date, time) = text.split_once('T').unwrap_or((text, ""));
    let mut terms = Vec::new();
    for term in date.to_lowercase().split_inclusive(char::is_alphabetic) {
        terms.push(period(term)?);
    }
    for term in time.to_lowercase().split_inclusive(char::is_alphabetic) {
        terms.push(period(&term.replace('m', "min"))?);
    }
    let (mut unit, mut sum) = *terms.first()?;
    for &(smaller, amount) in &terms[1..] {
        let ratio = match (unit, smaller) {
            _ if smaller >= unit => return None,
            (Frequency::Yearly, Frequency::Monthly) => 12,
            _ => minutes_in(unit)? / minutes_in(smaller)?,
        };
        sum = sum.checked_mul(ratio)?.checked_add(amount)?;
        unit = smaller;
    }
    Some((unit, sum))
}

fn minutes_in(unit: Frequency) -> Option<u32> {
    match unit {
        Frequency::Minutely => Some(1),
        Frequency::Hourly => Some(60),
        Frequency::Daily => Some(24 * 60),
        Frequency::Weekly => Some(7 * 24 * 60),
        Frequency::Monthly | Frequency::Yearly => None,
    }
}
