//! Makes the alarms of the server's copy of a task ring when its reminder does.

use chrono::TimeDelta;

use super::document::Component;
use super::{SNOOZE, Task, TaskStatus};
use crate::ical::lines::UTC_TIME;
use crate::reminder::{Details, Outcome, Reminder};
use crate::schedule::Moment;
use crate::zone::{Instant, Zone};

const MINUTE: TimeDelta = TimeDelta::minutes(1);

/// What an alarm is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AlarmRole {
    Warning,
    AtTheDueTime,
    Snooze,
    /// Another program's own, like one that rings each day once the task is overdue.
    Later,
    NotByTime,
}

fn fixed_time(alarm: &Component) -> Option<Instant> {
    alarm.first_time("TRIGGER")
}

/// Each alarm of a task, with what it is for.
fn alarms_of<'a>(task: &'a Task, reminder: &Reminder) -> Vec<(&'a Component, AlarmRole)> {
    let Some(own) = task.document.task() else { return Vec::new() };
    let alarms = own.inner.iter().filter(|inner| inner.is_alarm());
    let mut roles = Vec::new();
    for (alarm, lead) in alarms.zip(&task.leads) {
        let role = match *lead {
            None => AlarmRole::NotByTime,
            Some(lead) if !lead.is_zero() && is_of_a_snooze(alarm, lead, reminder) => AlarmRole::Snooze,
            Some(lead) if lead >= MINUTE => AlarmRole::Warning,
            Some(lead) if lead >= TimeDelta::zero() => AlarmRole::AtTheDueTime,
            Some(_) if fixed_time(alarm).is_some() => AlarmRole::Snooze,
            Some(_) => AlarmRole::Later,
        };
        roles.push((alarm, role));
    }
    roles
}

/// Whether an alarm was written for one of the reminder's snoozes.
///
/// Its lead alone does not tell. Once DUE has been advanced, the alarm of an old snooze is before it and looks like a
/// warning. And DAVx5 rewrites a fixed time as an offset, which is then known only by the length of the snooze.
fn is_of_a_snooze(alarm: &Component, lead: TimeDelta, reminder: &Reminder) -> bool {
    let at = fixed_time(alarm);
    for answer in reminder.ledger().answers() {
        if let Some(entry) = answer.entry
            && entry.outcome == Outcome::Snoozed
            && let (Some(due), Some(until)) = (entry.due, entry.until)
            && until > due
            && (at == Some(until) || (until - due + lead).abs() < MINUTE)
        {
            return true;
        }
    }
    false
}

/// Keeps the alarms of the `old` copy that are still right, and adds those of the `new` one that it lacks. `details`
/// are those that the old copy stands for.
pub(super) fn patch(task: &mut Component, old: &Task, new: &Task, reminder: &Reminder, details: &Details) {
    let zone = reminder.zone();
    let old_alarms = alarms_of(old, reminder);
    let new_alarms = alarms_of(new, reminder);
    let rings = new.snapshot.status == TaskStatus::Open && new.snapshot.due.is_some();
    let has_new_warnings = old.snapshot.warn != new.snapshot.warn;
    let has_a_nag = reminder.details.nag.is_some() || details.nag.is_some();
    // Programs differ on the hour at which a whole day is due, so such a task is given no alarm unasked.
    let lacks_the_due_time =
        !old_alarms.iter().any(|(_, role)| *role == AlarmRole::AtTheDueTime) && (!old.is_all_day || has_new_warnings);
    let is_replaced = |role: AlarmRole| match role {
        AlarmRole::Warning => has_new_warnings,
        AlarmRole::AtTheDueTime => has_a_nag || lacks_the_due_time,
        AlarmRole::Snooze => true,
        AlarmRole::Later | AlarmRole::NotByTime => false,
    };
    task.inner.retain(|inner| !inner.is_alarm());
    for (alarm, role) in old_alarms {
        // An alarm that is set by place needs no due time, so it stays for as long as the task is open.
        let is_kept = match role {
            AlarmRole::NotByTime => new.snapshot.status == TaskStatus::Open,
            _ => rings && !is_replaced(role),
        };
        if is_kept {
            task.inner.push(moved(alarm, old.snapshot.due.zip(new.snapshot.due), zone));
        }
    }
    task.remove_prefixed(SNOOZE);
    for (alarm, role) in new_alarms {
        if is_replaced(role) {
            task.inner.push(alarm.clone());
        }
    }
    if let Some(until) = new.snapshot.snoozes.last() {
        write_snooze(task, *until, new, old.head_start.unwrap_or_default(), zone);
    }
}

/// An alarm, moved as far as DUE has moved if it is at a fixed time, as those of Apple's programs are. `dues` are the
/// old and the new DUE.
fn moved(alarm: &Component, dues: Option<(Moment, Moment)>, zone: &Zone) -> Component {
    let mut alarm = alarm.clone();
    if let (Some(at), Some((was, is))) = (fixed_time(&alarm), dues) {
        let at = zone.instant(zone.wall(at) + (is.wall(zone) - was.wall(zone)));
        alarm.remove(&["TRIGGER"]);
        alarm.lines.push(format!("TRIGGER;VALUE=DATE-TIME:{}", at.format(UTC_TIME)));
    }
    alarm
}

/// Writes the snooze property, and for a series a second form of it.
///
/// Tasks.org stops nagging only for the plain name. In a series Thunderbird reads only the name that ends in the start
/// of the instance, in microseconds since 1970, and it counts a floating start as UTC.
fn write_snooze(task: &mut Component, until: Instant, new: &Task, head_start: TimeDelta, zone: &Zone) {
    let until = until.format(UTC_TIME).to_string();
    task.set(SNOOZE, &until);
    if new.snapshot.rule.is_none() {
        return;
    }
    let due = match new.snapshot.due {
        Some(Moment::Wall(wall)) => wall.and_utc(),
        Some(due) => due.instant(zone),
        None => return,
    };
    task.set(&format!("{SNOOZE}-{}", (due - head_start).timestamp_micros()), &until);
}
