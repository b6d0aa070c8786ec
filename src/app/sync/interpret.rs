//! Works out the reminder that a task on the server stands for. What another program has done to the task becomes
//! answers and edits here, so that the merge need not know who made them.

use chrono::TimeDelta;

use super::link::{ServerCopy, TaskLink};
use super::outside_change::{Age, OutsideChange};
use super::payload::Payload;
use crate::base::problem::{Problem, fail};
use crate::base::text::fingerprint;
use crate::ical::{Earlier, Snapshot, Task, TaskStatus};
use crate::reminder::{Origin, Reminder, ScheduleStart};
use crate::schedule::{Moment, Setting};
use crate::system::context::Context;
use crate::zone::Instant;

/// The link for a new copy of a task, or `None` for another program's task that has no date. `known` is the link of the
/// last sync.
///
/// It starts from the latest reminder and snapshot that are known for the task, and applies to that reminder whatever
/// differs between that snapshot and the task as it is now. For example, if the payload's snapshot is open and the task
/// is completed, the reminder gets a `done`.
pub(super) fn interpret(
    task: &Task,
    body: &str,
    known: Option<&TaskLink>,
    setting: &Setting,
    context: &Context,
) -> Result<Option<TaskLink>, Problem> {
    if let Some(fault) = &task.fault
        && task.snapshot.status == TaskStatus::Open
    {
        return Err(fail(fault));
    }
    let Some(Baseline { payload, mut copy, has_a_payload }) = Baseline::of(task, known, setting, context)? else {
        return Ok(None);
    };
    let Payload { mut reminder, snapshot: before } = payload;
    let now = setting.now;
    let is_ours = copy.digest.is_some();

    // Some properties mean something else in a task that nudj wrote, so it is read again with that in mind.
    let earlier = Earlier {
        was_floating: is_ours && matches!(before.due, Some(Moment::Wall(_))),
        had_our_due: is_ours && !copy.is_from_before_0_3,
        snoozes: &before.snoozes,
    };
    let reread = Task::read_again(body, &earlier, setting)?;
    let lag = match (task.snapshot.due, reread.as_ref().and_then(|reread| reread.snapshot.due)) {
        (Some(on_the_phone), Some(here)) => here.instant(reminder.zone()) - on_the_phone.instant(reminder.zone()),
        _ => TimeDelta::zero(),
    };
    let task = reread.as_ref().unwrap_or(task);

    // A program that does not stamp its change leaves the stamp of the last write, which says nothing of the change.
    let changed_at = task.changed_at.filter(|&at| {
        let is_possible = at <= now && (!is_ours || at >= reminder.origin.created_at);
        is_possible && Some(at) != before.stamped_at
    });
    let age = match age_of(task, &before, now) {
        // A payload that is older is dealt with by the merge, which goes by its versions.
        Age::Older if has_a_payload => Age::Unaware,
        age => age,
    };
    let counter = reminder.ledger().counter;
    let has_lost_a_write = task.snapshot.stamped_at == before.stamped_at
        && known.and_then(TaskLink::their_reminder).is_some_and(|known| known.ledger().counter > counter);
    let mut change = OutsideChange {
        reminder: &mut reminder,
        before: &before,
        task,
        is_ours,
        is_timed: is_ours && changed_at.is_some(),
        age,
        at: changed_at.unwrap_or(now),
        now,
        lag,
    };
    change.apply();

    let has_changed = reminder.ledger().counter != counter;
    let has_lost_its_alarms = !task.has_alarms() && !before.warn.is_empty() && !reminder.details.warn.is_empty();
    copy.is_stale |= (is_ours && (!has_a_payload || has_changed || age == Age::Unaware))
        || age == Age::Older
        || (has_lost_its_alarms && task.snapshot.status == TaskStatus::Open);
    copy.body = Some(body.to_owned());
    let theirs = Some(Payload { reminder, snapshot: task.snapshot.clone() });
    Ok(Some(TaskLink { theirs, copy, released: None, has_gone_back: age == Age::Older || has_lost_a_write }))
}

/// What a task is compared with, to find what another program has changed.
struct Baseline {
    payload: Payload,
    copy: ServerCopy,
    /// The task itself still has a payload, which no program has stripped.
    has_a_payload: bool,
}

impl Baseline {
    /// The task's own payload if this machine has not read that yet, or else what the last sync made of the task, or
    /// else the task itself without its answers.
    fn of(
        task: &Task,
        known: Option<&TaskLink>,
        setting: &Setting,
        context: &Context,
    ) -> Result<Option<Self>, Problem> {
        let text = task.payload.as_deref().unwrap_or_default();
        // A task that was copied in another program has the payload of its original, which does not count.
        let own = Payload::read(text, context)?.filter(|payload| task.has_uid(&payload.reminder.origin.uid));
        let has_a_payload = own.is_some();
        let digest = fingerprint(text.as_bytes());
        let (mut copy, last_read) = match known {
            Some(link) => (link.copy.clone(), link.theirs.clone()),
            None => (ServerCopy::default(), None),
        };
        let payload = if let Some(own) = own
            && (last_read.is_none() || copy.digest.as_ref() != Some(&digest))
        {
            // It may be an old one that a phone has written back, and then the merge keeps what is newer.
            copy.digest = Some(digest);
            copy.is_from_before_0_3 = Payload::is_version_1(text);
            copy.is_stale = false;
            own
        } else if let Some(last_read) = last_read {
            last_read
        } else if let Some(unanswered) = unanswered(task, setting) {
            unanswered
        } else {
            return Ok(None);
        };
        Ok(Some(Self { payload, copy, has_a_payload }))
    }
}

/// Compares the stamps of a task with that of the copy before it. A stamp from the future is not believed.
fn age_of(task: &Task, before: &Snapshot, now: Instant) -> Age {
    let Some(written_at) = before.stamped_at else { return Age::Newer };
    if written_at > now {
        return Age::Newer;
    }
    if task.snapshot.stamped_at.is_some_and(|at| at < written_at) {
        Age::Older
    } else if task.snapshot.status != before.status && task.changed_at.is_some_and(|at| at < written_at) {
        Age::Unaware
    } else {
        Age::Newer
    }
}

/// Another program's task as it was before anyone answered it, or `None` if it has no date.
fn unanswered(task: &Task, setting: &Setting) -> Option<Payload> {
    let (schedule, zone) = task.timing.clone()?;
    let first = schedule.all(&zone).next();
    let origin = Origin::new(task.uid.clone(), setting.now);
    let mut reminder = Reminder::new(origin, task.details.clone(), schedule, zone, ScheduleStart::default());
    if let Some(first) = first {
        reminder.open_at(first, setting.now);
    }
    let snapshot = Snapshot {
        status: TaskStatus::Open,
        instances: Vec::new(),
        snoozes: Vec::new(),
        stamped_at: None,
        ..task.snapshot.clone()
    };
    Some(Payload { reminder, snapshot })
}
