//! The days of one rule with its shift, its move and its cycle.

use super::rule::{self, noun};
use crate::base::english::count;
use crate::holidays::DayKind;
use crate::schedule::{Cycle, Frequency, Move, Rule, Way};

pub fn days(rule: &Rule, shift: i32) -> String {
    let by_days = (shift != 0).then(|| offset(shift, "day"));
    let by_a_count = rule.moved.and_then(|Move { way, onto }| match way {
        Way::By(nth) => Some(offset(nth, noun(onto))),
        _ => None,
    });
    let offsets: String = by_a_count.into_iter().chain(by_days).collect();
    let days = if offsets.is_empty() { rule::days(rule) } else { offsets + &rule::counted_from(rule) };
    let moved = rule::short_months(rule).to_owned()
        + &rule.moved.and_then(|moved| if_need_be(moved, shift)).unwrap_or_default();
    match rule.cycle.map(|cycle| in_turns(cycle, rule.frequency)) {
        None => days + &moved,
        Some(turns) if is_daily(rule, shift) => turns + &rule::limits(rule) + &moved,
        Some(turns) => format!("{days}{moved}, {turns}"),
    }
}

/// Whether its days need no words but those of its cycle and its months.
fn is_daily(rule: &Rule, shift: i32) -> bool {
    let is_offset = shift != 0 || matches!(rule.moved, Some(Move { way: Way::By(_), .. }));
    rule.frequency == Frequency::Daily
        && rule.interval == 1
        && rule.among.is_none()
        && rule.month_days.is_empty()
        && !is_offset
}

pub fn is_every_day(rule: &Rule, shift: i32) -> bool {
    is_daily(rule, shift) && rule.moved.is_none() && rule::limits(rule).is_empty()
}

/// `3 working days before `.
fn offset(by: i32, noun: &str) -> String {
    let amount = if by.abs() == 1 { format!("the {noun}") } else { count(by.abs(), noun) };
    format!("{amount} {} ", if by < 0 { "before" } else { "after" })
}

fn if_need_be(Move { way, onto }: Move, shift: i32) -> Option<String> {
    // After an offset, "or" would not say which day is moved.
    let lead = if shift == 0 { "or" } else { "moved to" };
    let (noun, condition) = if onto == DayKind::NotHoliday { ("day", " if it is a holiday") } else { (noun(onto), "") };
    match way {
        Way::Next => Some(format!(" {lead} the next {noun}{condition}")),
        Way::Previous => Some(format!(" {lead} the {noun} before{condition}")),
        Way::Nearest => Some(format!(" {lead} the nearest {noun}{condition}")),
        Way::By(_) => None,
    }
}

fn in_turns(cycle: Cycle, frequency: Frequency) -> String {
    let is_in_weeks = frequency == Frequency::Weekly && cycle.on.is_multiple_of(7) && cycle.off.is_multiple_of(7);
    let length = |days: u32| if is_in_weeks { count(days / 7, "week") } else { count(days, "day") };
    match cycle.counts {
        Some(kind) => rule::every(cycle.length(), noun(kind)),
        None => format!("{} on, {} off", length(cycle.on), length(cycle.off)),
    }
}
