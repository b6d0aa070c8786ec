//! The days of one rule with its shift, its move and its cycle.

use super::rule::{self, noun};
use crate::base::english::count;
use crate::holidays::DayKind;
use crate::schedule::{Cycle, Frequency, Move, Rule, Way};

/// Describes a rule's days in full, like "2 days before the 25th of every month moved to the next working day".
pub(super) fn days(rule: &Rule, shift: i32) -> String {
    let mut offsets = String::new();
    if let Some(Move { way: Way::By(nth), onto }) = rule.moved {
        offsets = offset(nth, noun(onto));
    }
    if shift != 0 {
        offsets += &offset(shift, "day");
    }
    let cycle = rule.cycle.map(|cycle| describe_cycle(cycle, rule.frequency));
    if let Some(cycle) = &cycle
        && is_daily(rule)
    {
        return with_moves(offsets + cycle + &rule::limits(rule), rule, shift);
    }
    let days = if offsets.is_empty() { rule::days(rule) } else { offsets + &rule::counted_from(rule) };
    match cycle {
        Some(cycle) => with_moves(days, rule, shift) + ", " + &cycle,
        None => with_moves(days, rule, shift),
    }
}

/// Whether a rule is daily, so that a cycle like "21 days on, 7 days off" can stand in place of "every day".
fn is_daily(rule: &Rule) -> bool {
    rule.frequency == Frequency::Daily && rule.interval == 1 && rule.among.is_none() && rule.month_days.is_empty()
}

pub(super) fn is_every_day(rule: &Rule, shift: i32) -> bool {
    is_daily(rule) && shift == 0 && rule.moved.is_none() && rule::limits(rule).is_empty()
}

/// Describes an offset, with a space after it: `3 working days before `.
fn offset(by: i32, noun: &str) -> String {
    let amount = if by.abs() == 1 { format!("the {noun}") } else { count(by.abs(), noun) };
    format!("{amount} {} ", if by < 0 { "before" } else { "after" })
}

/// Adds what happens to a day that a month lacks, and to one that falls on a day off.
fn with_moves(mut text: String, rule: &Rule, shift: i32) -> String {
    text += rule::short_months(rule);
    let Some(Move { way, onto }) = rule.moved else { return text };
    // After an offset, "or" would not say which day is moved.
    let lead = if shift == 0 { "or" } else { "moved to" };
    let (noun, condition) = if onto == DayKind::NotHoliday { ("day", " if it is a holiday") } else { (noun(onto), "") };
    match way {
        Way::Next => append!(text, " {lead} the next {noun}{condition}"),
        Way::Previous => append!(text, " {lead} the {noun} before{condition}"),
        Way::Nearest => append!(text, " {lead} the nearest {noun}{condition}"),
        Way::By(_) => {}
    }
    text
}

fn describe_cycle(cycle: Cycle, frequency: Frequency) -> String {
    let is_in_weeks = frequency == Frequency::Weekly && cycle.on.is_multiple_of(7) && cycle.off.is_multiple_of(7);
    let length = |days: u32| if is_in_weeks { count(days / 7, "week") } else { count(days, "day") };
    match cycle.counts {
        Some(kind) => rule::every(cycle.length(), noun(kind)),
        None => format!("{} on, {} off", length(cycle.on), length(cycle.off)),
    }
}
