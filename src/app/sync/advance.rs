//! Tasks.org and others complete an occurrence by advancing DUE, each with arithmetic of its own.

use chrono::{Datelike, NaiveDateTime, TimeDelta, Timelike};

use crate::reminder::Reminder;
use crate::schedule::{Frequency, Moment, Rule, Schedule};
use crate::zone::{Instant, SECOND, Zone};

/// How many occurrences are searched for the one that was meant.
const MOST_SEARCHED: usize = 1000;

/// Drops the seconds. Times are compared by the minute, since Tasks.org keeps no seconds.
pub(super) fn minute_of(at: Instant) -> Instant {
    at - TimeDelta::seconds(at.second().into())
}

/// The occurrence that a program meant when it moved DUE from `was` to `is`, if that is a step that it would make by
/// the `rule`. Any other step is a move by the user, and gives `None`. `zone` is that of the task's times.
///
/// A program's arithmetic may miss the occurrence, as when Tasks.org goes from 30 April to 31 May for a reminder on the
/// 30th. The nearest occurrence is then the one that was meant.
pub(super) fn advanced_to(reminder: &Reminder, rule: &Rule, zone: &Zone, was: Instant, is: Instant) -> Option<Instant> {
    if minute_of(is) <= was {
        return None;
    }
    if let Some(exact) = times_after(reminder, minute_of(is) - SECOND).next()
        && minute_of(exact) == minute_of(is)
    {
        return Some(exact);
    }
    if !is_a_step(rule, zone.wall(minute_of(was)), zone.wall(minute_of(is)), zone) {
        return None;
    }
    let mut nearest: Option<Instant> = None;
    for at in times_after(reminder, was).take(MOST_SEARCHED) {
        if nearest.is_some_and(|nearest| (nearest - is).abs() <= (at - is).abs()) {
            break;
        }
        nearest = Some(at);
    }
    nearest
}

/// The occurrence that DUE has reached, if it has been put on the day of a later one or past it. A task that is
/// postponed and then ticked keeps its new time of day, and to take that for a move would give two doses on one day.
pub(super) fn carried_to(reminder: &Reminder, rule: &Rule, was: Instant, is: Instant) -> Option<Instant> {
    let zone = reminder.zone();
    let reach = if rule.frequency >= Frequency::Daily { zone.end_of(zone.wall(is).date()) } else { is };
    times_after(reminder, was).take(MOST_SEARCHED).take_while(|at| *at <= reach).last()
}

fn times_after(reminder: &Reminder, at: Instant) -> impl Iterator<Item = Instant> {
    reminder.schedule().after(at, reminder.zone()).map(|next| next.at)
}

/// Whether some program would go from one wall-clock time to the other by the rule.
///
/// Tasks.org counts by the phone's clock, whatever zone the task had. From the last day of a month it goes to the last
/// day of the next, while others keep the day of the month as far as there is one. So any step between the ends of two
/// months counts, if the rule has that many months between its occurrences.
fn is_a_step(rule: &Rule, was: NaiveDateTime, is: NaiveDateTime, zone: &Zone) -> bool {
    if was.time() != is.time() {
        return false;
    }
    let months = (is.year() - was.year()) * 12 + is.month() as i32 - was.month() as i32;
    let period = rule.interval as i32 * if rule.frequency == Frequency::Yearly { 12 } else { 1 };
    let is_between_month_ends = rule.frequency >= Frequency::Monthly
        && rule.weekdays.is_empty()
        && was.day().min(is.day()) >= 28
        && months > 0
        && months % period == 0;
    is_between_month_ends || leads_to(rule, was, is, zone) || leads_to(&as_tasks_org_keeps(rule), was, is, zone)
}

/// Whether a series that starts at `was` has an occurrence at `is`, however soon the rule ends.
fn leads_to(rule: &Rule, was: NaiveDateTime, is: NaiveDateTime, zone: &Zone) -> bool {
    let rule = rule.endless().with_days_of(was.date()).into_owned();
    Schedule::by_rule(Moment::Wall(was), rule, zone).has(zone.instant(is), zone)
}

/// Tasks.org drops BYDAY from a rule that is neither weekly nor monthly.
pub(super) fn as_tasks_org_keeps(rule: &Rule) -> Rule {
    match rule.frequency {
        Frequency::Weekly | Frequency::Monthly => rule.clone(),
        _ => Rule { weekdays: Vec::new(), ..rule.clone() },
    }
}
