//! Makes the alarms of the server's copy of a task ring when its reminder does.

use chrono::TimeDelta;

use super::document::Component;
use super::{SNOOZE, Task, TaskStatus};
use crate::reminder::{Details, Outcome, Reminder};
use crate::schedule::Moment;
use crate::zone::{Instant, Zone};

const MINUTE: TimeDelta = TimeDelta::minutes(1);
const UTC_TIME: &str = "%Y%m%dT%H%M%SZ";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Warning,
    AtTheDueTime,
    Snooze,
    /// Another program's own, like one that rings each day once the task is overdue.
    Later,
    NotByTime,
}

fn fixed_time(alarm: &Component) -> Option<Instant> {
    alarm.times_from("TRIGGER").next()
}

/// Each alarm of a task, with what it is for.
fn alarms_of<'a>(task: &'a Task, reminder: &Reminder) -> Vec<(&'a Component, Role)> {
    let entries = reminder.ledger().answers().iter().filter_map(|answer| answer.entry);
    let snoozes: Vec<(Instant, Instant)> = entries
        .filter(|entry| entry.outcome == Outcome::Snoozed)
        .filter_map(|entry| entry.due.zip(entry.until))
        .collect();
    // DUE may have been advanced past the alarm of a snooze, and DAVx5 turns that into one that follows every occurrence.
    let is_of_a_snooze = |alarm: &Component, lead: TimeDelta| {
        let is_it = |(due, until): &(Instant, Instant)| {
            fixed_time(alarm) == Some(*until) || (*until - *due + lead).abs() < MINUTE
        };
        snoozes.iter().filter(|(due, until)| until > due).any(is_it)
    };
    let alarms = task.document.task().into_iter().flat_map(|own| &own.inner).filter(|inner| inner.is_alarm());
    let mut roles = Vec::new();
    for (alarm, lead) in alarms.zip(&task.leads) {
        let role = match *lead {
            None => Role::NotByTime,
            Some(lead) if !lead.is_zero() && is_of_a_snooze(alarm, lead) => Role::Snooze,
            Some(lead) if lead >= MINUTE => Role::Warning,
            Some(lead) if lead >= TimeDelta::zero() => Role::AtTheDueTime,
            Some(_) if fixed_time(alarm).is_some() => Role::Snooze,
            Some(_) => Role::Later,
        };
        roles.push((alarm, role));
    }
    roles
}

/// Keeps the alarms of the `old` copy that are still right, and adds those of the `new` one that it lacks. `details` are
/// those that the old copy stands for.
pub fn patch(task: &mut Component, old: &Task, new: &Task, reminder: &Reminder, details: &Details) {
    let zone = reminder.zone();
    let (old_alarms, new_alarms) = (alarms_of(old, reminder), alarms_of(new, reminder));
    let rings = new.face.status == TaskStatus::Open && new.face.due.is_some();
    let has_new_warnings = old.face.warn != new.face.warn;
    let has_a_nag = reminder.details.nag.is_some() || details.nag.is_some();
    // Programs differ on the hour at which a whole day is due, so such a task is given no alarm unasked.
    let lacks_the_due_time =
        !old_alarms.iter().any(|(_, role)| *role == Role::AtTheDueTime) && (!old.is_all_day || has_new_warnings);
    let is_replaced = |role: Role| match role {
        Role::Warning => has_new_warnings,
        Role::AtTheDueTime => has_a_nag || lacks_the_due_time,
        Role::Snooze => true,
        Role::Later | Role::NotByTime => false,
    };
    task.inner.retain(|inner| !inner.is_alarm());
    for (alarm, role) in old_alarms {
        if role == Role::NotByTime && new.face.status == TaskStatus::Open || rings && !is_replaced(role) {
            task.inner.push(moved(alarm, old.face.due.zip(new.face.due), zone));
        }
    }
    task.remove(|name| name.starts_with(SNOOZE));
    for (alarm, role) in new_alarms {
        if is_replaced(role) {
            task.inner.push(alarm.clone());
        }
    }
    if let Some(until) = new.face.snoozes.last() {
        write_snooze(task, *until, new, old.head_start.unwrap_or_default(), zone);
    }
}

/// Apple's programs write alarms at fixed times, which have to go where DUE does.
fn moved(alarm: &Component, dues: Option<(Moment, Moment)>, zone: &Zone) -> Component {
    let mut alarm = alarm.clone();
    if let (Some(at), Some((was, is))) = (fixed_time(&alarm), dues) {
        let at = zone.instant(zone.wall(at) + (is.wall(zone) - was.wall(zone)));
        alarm.remove(|name| name == "TRIGGER");
        alarm.lines.push(format!("TRIGGER;VALUE=DATE-TIME:{}", at.format(UTC_TIME)));
    }
    alarm
}

/// Tasks.org holds its nags only for the plain property. In a series Thunderbird reads only the one that ends in the
/// microseconds of the instance's start, and counts a floating start as UTC.
fn write_snooze(task: &mut Component, until: Instant, new: &Task, head_start: TimeDelta, zone: &Zone) {
    let until = until.format(UTC_TIME).to_string();
    task.set(SNOOZE, &until);
    let due = match new.face.due.filter(|_| new.face.rule.is_some()) {
        Some(Moment::Wall(wall)) => wall.and_utc(),
        Some(due) => due.instant(zone),
        None => return,
    };
    task.set(&format!("{SNOOZE}-{}", (due - head_start).timestamp_micros()), &until);
}
