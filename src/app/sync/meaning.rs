//! What a task on the server means as a reminder. What another program has done to it becomes answers and edits here,
//! so that the merge need not know who made them.

use super::link::{Link, ServerCopy};
use super::payload::Payload;
use super::step::{Age, Step};
use crate::base::problem::{Problem, fail};
use crate::base::text::fingerprint;
use crate::ical::{Earlier, Snapshot, Task, TaskStatus};
use crate::reminder::{Origin, Reminder, Start};
use crate::schedule::{Moment, Setting};
use crate::system::context::Context;
use crate::zone::Instant;

/// The link that a new copy of a task gives. `None` for another program's task that has no date.
pub fn meaning(
    task: &Task,
    body: &str,
    known: Option<&Link>,
    setting: &Setting,
    context: &Context,
) -> Result<Option<Link>, Problem> {
    if let Some(fault) = task.fault.as_ref().filter(|_| task.face.status == TaskStatus::Open) {
        return Err(fail(fault));
    }
    let text = task.payload.as_deref().unwrap_or_default();
    // A task that was copied in another program has the payload of its original.
    let payload = Payload::read(text, context)?.filter(|payload| task.has_uid(&payload.reminder.origin.uid));
    let has_a_payload = payload.is_some();
    let digest = fingerprint(text.as_bytes());
    let mut copy = known.map(|link| link.copy.clone()).unwrap_or_default();
    let Payload { mut reminder, face: before } = match (payload, known.and_then(|link| link.theirs.clone())) {
        // It may be an old one that a phone has written back, and then the merge keeps what is newer.
        (Some(payload), known) if known.is_none() || copy.digest.as_ref() != Some(&digest) => {
            let is_released = Payload::is_of_a_released_version(text);
            copy = ServerCopy { digest: Some(digest), is_released, is_stale: false, ..copy };
            payload
        }
        (_, Some(known)) => known,
        (_, None) => match untouched(task, setting) {
            Some(payload) => payload,
            None => return Ok(None),
        },
    };
    let is_ours = copy.digest.is_some();
    let earlier = Earlier {
        was_floating: is_ours && matches!(before.due, Some(Moment::Wall(_))),
        had_our_due: is_ours && !copy.is_released,
        snoozes: &before.snoozes,
    };
    let reread = Task::read_again(body, &earlier, setting)?;
    let [on_the_phone, here] = [Some(task), reread.as_ref()].map(|task| Some(task?.face.due?.instant(reminder.zone())));
    let lag = here.zip(on_the_phone).map(|(here, on_the_phone)| here - on_the_phone).unwrap_or_default();
    let task = reread.as_ref().unwrap_or(task);
    // A program that does not stamp its change leaves the stamp of the last write.
    let is_possible = |at: &Instant| *at <= setting.now && (!is_ours || *at >= reminder.origin.created_at);
    let stamp = task.changed_at.filter(|at| is_possible(at) && Some(*at) != before.stamped_at);
    let is_before_the_copy = |at: Option<Instant>| {
        at.zip(before.stamped_at).is_some_and(|(at, written)| at < written && written <= setting.now)
    };
    let age = match is_before_the_copy(task.face.stamped_at) {
        true if !has_a_payload => Age::Older,
        false if task.face.status == before.status || !is_before_the_copy(task.changed_at) => Age::Newer,
        _ => Age::Unaware,
    };
    let counter = reminder.ledger().counter;
    let has_lost_a_write = task.face.stamped_at == before.stamped_at
        && known.and_then(Link::their_reminder).is_some_and(|known| known.ledger().counter > counter);
    let (at, is_timed, now) = (stamp.unwrap_or(setting.now), is_ours && stamp.is_some(), setting.now);
    Step { reminder: &mut reminder, before: &before, task, is_ours, is_timed, age, at, now, lag }.apply();
    let has_changed = reminder.ledger().counter != counter;
    let has_lost_its_alarms = !task.has_alarms() && !before.warn.is_empty() && !reminder.details.warn.is_empty();
    copy.is_stale |= is_ours && (!has_a_payload || has_changed)
        || age == Age::Older
        || age == Age::Unaware && is_ours
        || has_lost_its_alarms && task.face.status == TaskStatus::Open;
    copy.body = Some(body.to_owned());
    let theirs = Some(Payload { reminder, face: task.face.clone() });
    Ok(Some(Link { theirs, copy, released: None, has_gone_back: age == Age::Older || has_lost_a_write }))
}

/// Another program's task, as it was before anyone answered it.
fn untouched(task: &Task, setting: &Setting) -> Option<Payload> {
    let (schedule, zone) = task.timing.clone()?;
    let first = schedule.all(&zone).next();
    let origin = Origin::new(task.uid.clone(), setting.now);
    let mut reminder = Reminder::new(origin, task.details.clone(), schedule, zone, Start::default());
    if let Some(first) = first {
        reminder.open_at(first, setting.now);
    }
    let face = Snapshot {
        status: TaskStatus::Open,
        instances: Vec::new(),
        snoozes: Vec::new(),
        stamped_at: None,
        ..task.face.clone()
    };
    Some(Payload { reminder, face })
}
