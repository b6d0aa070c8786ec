//! Tasks.org and others complete an occurrence by advancing DUE, each with arithmetic of its own.

use chrono::{Datelike, NaiveDateTime, TimeDelta, Timelike};

use crate::reminder::Reminder;
use crate::schedule::{Frequency, Moment, Rule, Schedule};
use crate::zone::{Instant, SECOND, Zone};

/// How many occurrences are searched for the one that was meant.
const MOST_SEARCHED: usize = 1000;

/// Tasks.org keeps no seconds.
pub fn minute_of(at: Instant) -> Instant {
    at - TimeDelta::seconds(at.second().into())
}

/// The occurrence that a program meant, if the step of DUE from `was` to `is` is one that it would make by the `rule`.
/// Any other step is the user's. `zone` is that of the task's times.
pub fn advanced_to(reminder: &Reminder, rule: &Rule, zone: &Zone, was: Instant, is: Instant) -> Option<Instant> {
    let later_than = |at: Instant| reminder.schedule().after(at, reminder.zone()).map(|next| next.at);
    if minute_of(is) <= was {
        return None;
    }
    if let Some(exact) = later_than(minute_of(is) - SECOND).next().filter(|at| minute_of(*at) == minute_of(is)) {
        return Some(exact);
    }
    if !is_a_step(rule, zone.wall(minute_of(was)), zone.wall(minute_of(is)), zone) {
        return None;
    }
    let mut nearest: Option<Instant> = None;
    for at in later_than(was).take(MOST_SEARCHED) {
        if nearest.is_some_and(|nearest| (nearest - is).abs() <= (at - is).abs()) {
            break;
        }
        nearest = Some(at);
    }
    nearest
}

/// The occurrence that DUE has reached, if it has been put on the day of a later one or past it. A task that is postponed
/// and then ticked keeps its new time of day, and to take that for a move would give two doses on one day.
pub fn carried_to(reminder: &Reminder, rule: &Rule, was: Instant, is: Instant) -> Option<Instant> {
    let zone = reminder.zone();
    let reach = if rule.frequency >= Frequency::Daily { zone.end_of(zone.wall(is).date()) } else { is };
    reminder.schedule().after(was, zone).map(|next| next.at).take(MOST_SEARCHED).take_while(|at| *at <= reach).last()
}

/// Tasks.org counts by the phone's clock, whatever zone the task had. From the last day of a month it goes to the last
/// day of the next, where others go to the last day that there is.
fn is_a_step(rule: &Rule, was: NaiveDateTime, is: NaiveDateTime, zone: &Zone) -> bool {
    let gives_it = |rule: Rule| {
        let rule = rule.endless().with_days_of(was.date()).into_owned();
        Schedule::by_rule(Moment::Wall(was), rule, zone).has(zone.instant(is), zone)
    };
    let months = (is.year() - was.year()) * 12 + is.month() as i32 - was.month() as i32;
    let period = rule.interval as i32 * if rule.frequency == Frequency::Yearly { 12 } else { 1 };
    let is_between_month_ends = rule.frequency >= Frequency::Monthly
        && rule.weekdays.is_empty()
        && was.day().min(is.day()) >= 28
        && months > 0
        && months % period == 0;
    was.time() == is.time() && (is_between_month_ends || gives_it(rule.clone()) || gives_it(as_tasks_org_keeps(rule)))
}

/// It drops BYDAY from a rule that is neither weekly nor monthly.
pub fn as_tasks_org_keeps(rule: &Rule) -> Rule {
    match rule.frequency {
        Frequency::Weekly | Frequency::Monthly => rule.clone(),
        _ => Rule { weekdays: Vec::new(), ..rule.clone() },
    }
}
