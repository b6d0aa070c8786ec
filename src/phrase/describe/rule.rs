//! The days of one rule in English.

use chrono::Weekday;

use crate::base::english::{self, list};
use crate::holidays::DayKind;
use crate::phrase::lex::words::ordinal_word;
use crate::phrase::tree::{WEEKEND, WORKDAYS};
use crate::schedule::{ByDay, Frequency, Rule, Skip};

pub(in crate::phrase) fn every(interval: u32, unit: &str) -> String {
    if interval == 1 { format!("every {unit}") } else { format!("every {interval} {unit}s") }
}

pub(super) fn noun(kind: DayKind) -> &'static str {
    match kind {
        DayKind::Weekday => "weekday",
        DayKind::Working => "working day",
        DayKind::NotWorking => "non-working day",
        DayKind::Holiday => "holiday",
        DayKind::NotHoliday => "day that is no holiday",
    }
}

/// Describes a rule that repeats in minutes or hours.
pub(super) fn within_the_day(rule: &Rule) -> String {
    let hourly = rule.frequency == Frequency::Hourly;
    let mut text = every(rule.interval, if hourly { "hour" } else { "minute" });
    if !rule.minutes.is_empty() {
        append!(text, " at {}", list(rule.minutes.iter().map(|minute| format!(":{minute:02}")), "and"));
    }
    if !rule.seconds.is_empty() {
        append!(text, " at second {}", list(&rule.seconds, "and"));
    }
    if !rule.hours.is_empty() {
        let mut windows = Vec::new();
        for run in rule.hours.chunk_by(|a, b| a + 1 == *b) {
            windows.push(format!("from {:02}:00 to {:02}:59", run[0], run[run.len() - 1]));
        }
        append!(text, " {}", list(windows, "and"));
    }
    text += &limits(rule);
    if !rule.positions.is_empty() {
        text += &positions(rule);
    }
    text
}

/// Describes the days of a rule that repeats in days, weeks, months or years.
pub(super) fn days(rule: &Rule) -> String {
    let plain = plain_weekdays(rule);
    match rule.frequency {
        Frequency::Daily if let (Some(kind), 1, []) = (rule.among, rule.interval, &rule.month_days[..]) => {
            format!("every {}{}", noun(kind), in_months(rule))
        }
        Frequency::Weekly if rule.interval == 1 && plain == WORKDAYS => format!("every weekday{}", in_months(rule)),
        Frequency::Weekly if rule.interval == 1 => format!("every {}{}", weekdays(&plain), in_months(rule)),
        Frequency::Weekly => every(rule.interval, "week") + &limits(rule),
        Frequency::Monthly if rule.interval > 1 || !(1..=6).contains(&rule.months.len()) => {
            format!("{} on {}{}", every(rule.interval, "month"), within_a_month(rule), in_months(rule))
        }
        Frequency::Monthly | Frequency::Yearly => {
            let months = months(&rule.months);
            let years = every(rule.interval, "year");
            let only_days = rule.weekdays.is_empty() && rule.year_days.is_empty() && rule.weeks.is_empty();
            match (&rule.month_days[..], rule.months.len()) {
                ([day @ 1..=31], 1) if only_days => format!("{years} on {day} {months}"),
                ([_, _, _, ..], 1) if only_days && let Some(run) = run_of_days(rule) => run,
                (_, 1..) => format!("{years} on {} of {months}", within_a_month(rule)),
                ([], 0) => format!("{years} on {}", within_a_month(rule)),
                (_, 0) => format!("{years} on {} of each month", within_a_month(rule)),
            }
        }
        _ => run_of_days(rule).unwrap_or_else(|| every(rule.interval, "day") + &limits(rule)),
    }
}

/// Returns the first and last of a rule's days of the month, if they are unbroken and are best described as a range.
/// That takes three days or more, except in a daily rule.
fn run(rule: &Rule) -> Option<(i32, i32)> {
    let is_unbroken = rule.month_days.windows(2).all(|pair| pair[0] + 1 == pair[1]);
    match rule.month_days[..] {
        [first, .., last] if is_unbroken && (last - first > 1 || rule.frequency == Frequency::Daily) => {
            Some((first, last))
        }
        [only] if rule.frequency == Frequency::Daily => Some((only, only)),
        _ => None,
    }
}

/// Describes a rule that keeps to a range of days in the month, like "every day from the 1st to the 5th of every
/// month".
fn run_of_days(rule: &Rule) -> Option<String> {
    let (first, last) = run(rule)?;
    if first <= 0 || rule.interval != 1 || !rule.year_days.is_empty() {
        return None;
    }
    let plain = plain_weekdays(rule);
    let days = if plain.is_empty() { rule.among.map_or("day", noun).into() } else { weekdays(&plain) };
    Some(match rule.months[..] {
        [_] => format!("every {days} from {first} {0} to {last} {0} every year", months(&rule.months)),
        _ => format!(
            "every {days} from the {} to the {} of every month{}",
            english::ordinal(first),
            english::ordinal(last),
            in_months(rule)
        ),
    })
}

/// Describes the days of an exception that repeats.
pub(super) fn days_left_out(rule: &Rule) -> String {
    let plain = plain_weekdays(rule);
    let in_months = if rule.months.is_empty() { String::new() } else { format!(" in {}", months(&rule.months)) };
    match (rule.frequency, rule.interval) {
        (Frequency::Daily, 1) if !rule.month_days.is_empty() => days(rule),
        (Frequency::Daily, 1) if let Some(kind) = rule.among => format!("{}s{in_months}", noun(kind)),
        (Frequency::Daily, 1) => in_months.trim_start().to_owned(),
        (Frequency::Weekly, 1) => format!("every {}{in_months}", weekdays(&plain)),
        (Frequency::Monthly, 1)
            if rule.months.is_empty() && !rule.weekdays.is_empty() && !rule.month_days.is_empty() =>
        {
            format!("every {}", within_a_month(rule))
        }
        (Frequency::Monthly, 1) if rule.months.is_empty() && run(rule).is_none_or(|(first, _)| first < 0) => {
            format!("{} of the month", within_a_month(rule))
        }
        (Frequency::Monthly, 1) if !rule.months.is_empty() => {
            format!("{} of {} every year", within_a_month(rule), months(&rule.months))
        }
        (Frequency::Yearly, 1) if let ([day @ 1..=31], []) = (&rule.month_days[..], &plain[..]) => {
            format!("{day} {} every year", months(&rule.months))
        }
        _ => days(rule),
    }
}

/// Describes a rule's days as they follow an offset, as in "2 days before *the last Saturday of every month*".
pub(super) fn counted_from(rule: &Rule) -> String {
    match (rule.frequency, &rule.months[..]) {
        (Frequency::Daily, _) if rule.among.is_some() || rule.weekdays.is_empty() => days(rule),
        (Frequency::Daily | Frequency::Weekly, _) => {
            format!("{}{}, {}", within_a_month(rule), in_months(rule), every(rule.interval, "week"))
        }
        (Frequency::Yearly, [_, ..]) => {
            format!("{} of {}, {}", within_a_month(rule), months(&rule.months), every(rule.interval, "year"))
        }
        (_, [_, ..]) if rule.interval == 1 => {
            format!("{} of {}, every year", within_a_month(rule), months(&rule.months))
        }
        (_, []) => format!("{} of {}", within_a_month(rule), every(rule.interval, "month")),
        (_, _) => format!("{} of {}, {}", within_a_month(rule), months(&rule.months), every(rule.interval, "month")),
    }
}

/// Describes the days and months that a rule keeps to, like " on Monday in March". It is empty if there are none.
pub(super) fn limits(rule: &Rule) -> String {
    if rule.weekdays.is_empty() && rule.month_days.is_empty() && rule.year_days.is_empty() && rule.among.is_none() {
        return in_months(rule);
    }
    format!(" on {}{}", within_a_month(rule), in_months(rule))
}

/// The weekdays that a rule names, without their positions in the month.
fn plain_weekdays(rule: &Rule) -> Vec<Weekday> {
    rule.weekdays.iter().map(|by| by.day).collect()
}

fn in_months(rule: &Rule) -> String {
    match rule.months.len() {
        0 | 12 => String::new(),
        ..=6 => format!(" in {}", months(&rule.months)),
        _ => {
            let others: Vec<i32> = (1..=12).filter(|month| !rule.months.contains(month)).collect();
            format!(" except in {}", months(&others))
        }
    }
}

fn months(numbers: &[i32]) -> String {
    list(numbers.iter().map(|month| english::month(*month as u32)), "and")
}

fn weekdays(days: &[Weekday]) -> String {
    let unbroken = days.windows(2).all(|pair| pair[0].succ() == pair[1]);
    match days {
        [first, _, _, .., last] if unbroken => format!("{} to {}", english::weekday(*first), english::weekday(*last)),
        _ => list(days.iter().copied().map(english::weekday), "and"),
    }
}

/// Returns the noun for the days that a rule's positions (BYSETPOS) count within a month: "weekday", "working day" or
/// "weekend day". Returns `None` if they count anything else.
pub(super) fn counted_days(rule: &Rule) -> Option<&'static str> {
    let by_month =
        rule.frequency == Frequency::Monthly || rule.frequency == Frequency::Yearly && rule.months.len() == 1;
    let alone = by_month
        && !rule.names_times()
        && rule.month_days.is_empty()
        && rule.year_days.is_empty()
        && rule.weeks.is_empty();
    if !alone || rule.positions.is_empty() {
        return None;
    }
    match rule.among {
        Some(kind) => Some(noun(kind)),
        None if rule.weekdays == WORKDAYS.map(ByDay::from) => Some("weekday"),
        None if rule.weekdays == WEEKEND.map(ByDay::from) => Some("weekend day"),
        None => None,
    }
}

/// Describes the days that a rule picks in each period, like "the 1st and 15th" or "the last Friday".
fn within_a_month(rule: &Rule) -> String {
    if let Some(noun) = counted_days(rule) {
        return format!("the {} {noun}", nths(&rule.positions));
    }
    let mut parts = Vec::new();
    if let Some(kind) = rule.among {
        parts.push(format!("{}s", noun(kind)));
    }
    if !rule.weekdays.is_empty() {
        parts.push(weekdays_with_positions(rule));
    }
    match (run(rule), rule.month_days.last()) {
        (Some((first, -1)), _) if first < -1 => parts.push(format!("the last {} days", -first)),
        (Some((first @ 1.., last @ ..=28)), _)
            if rule.months.is_empty() && parts.is_empty() && rule.frequency == Frequency::Monthly =>
        {
            parts.push(format!("the {} to {}", english::ordinal(first), english::ordinal(last)));
        }
        (_, Some(last)) => {
            parts.push(format!("the {}{}", numbered(&rule.month_days), if *last < 0 { " day" } else { "" }))
        }
        (_, None) => {}
    }
    if !rule.year_days.is_empty() {
        parts.push(format!("the {} day of the year", numbered(&rule.year_days)));
    }
    if !rule.weeks.is_empty() {
        let days = if parts.is_empty() { "each day " } else { "" };
        parts.push(format!("{days}in the {} week", numbered(&rule.weeks)));
    }
    parts.join(" ")
}

/// Lists a rule's weekdays, like "the first and third Monday and Friday". Those with a position come first.
fn weekdays_with_positions(rule: &Rule) -> String {
    let mut named = Vec::new();
    let mut plain = Vec::new();
    for same in rule.weekdays.chunk_by(|a, b| a.day == b.day && a.nth.is_some() == b.nth.is_some()) {
        if same[0].nth.is_some() {
            let positions = list(same.iter().filter_map(|by| by.nth).map(nth), "and");
            named.push(format!("the {positions} {}", english::weekday(same[0].day)));
        } else {
            plain.extend(same.iter().map(|by| by.day));
        }
    }
    if plain == WORKDAYS {
        named.push("weekdays".into());
    } else if !plain.is_empty() {
        named.push(weekdays(&plain));
    }
    list(named, "and")
}

/// Lists days or weeks by number, like "1st, 15th and last".
fn numbered(numbers: &[i32]) -> String {
    list(numbers.iter().map(|number| if *number > 0 { english::ordinal(*number) } else { nth(*number) }), "and")
}

/// Lists positions in words, like "first and last".
fn nths(positions: &[i32]) -> String {
    list(positions.iter().copied().map(nth), "and")
}

/// Says what a rule does in a month that lacks its day. It is empty if that month is skipped.
pub(super) fn short_months(rule: &Rule) -> &'static str {
    match rule.skip {
        Skip::Backward if rule.meets_short_months() => " (or the last day)",
        Skip::Forward if rule.meets_short_months() => " (or the next day there is)",
        _ => "",
    }
}

pub(super) fn positions(rule: &Rule) -> String {
    let period = match rule.frequency {
        Frequency::Minutely => "minute",
        Frequency::Hourly => "hour",
        Frequency::Daily => "day",
        Frequency::Weekly => "week",
        Frequency::Monthly => "month",
        Frequency::Yearly => "year",
    };
    format!(", only the {} of these each {period}", nths(&rule.positions))
}

/// `first`, `12th`, `last`, `second to last`.
fn nth(number: i32) -> String {
    let word = match ordinal_word(number.abs()) {
        Some(word) => word.to_owned(),
        None => english::ordinal(number.abs()),
    };
    match number {
        -1 => "last".into(),
        -5..0 => format!("{word} to last"),
        ..0 => format!("{word} last"),
        _ => word,
    }
}
