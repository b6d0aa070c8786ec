//! Decides whether a task has to be written after a merge, and with what.

use anyhow::Result;

use super::advance::minute_of;
use super::link::{ServerCopy, TaskLink};
use super::report::{SyncChange, Transfer};
use super::round::Round;
use super::send::{ServerWrite, WriteKind};
use super::{EVERY_SYNC, payload};
use crate::base::text::fingerprint;
use crate::ical::{Patch, Task, TaskStatus};
use crate::reminder::{CLOCK_TOLERANCE, Reminder};
use crate::store::{Mirrored, Presence};
use crate::zone::Instant;

impl Round<'_> {
    /// Saves the link of an item, and queues a write if the server's copy is out of date.
    pub(super) fn save_and_send(&mut self, item: Mirrored, mut link: TaskLink, reminder: &Reminder) -> Result<()> {
        let now = self.view.now;
        let on_server = match &link.copy.body {
            Some(body) => Task::read(body, &self.setting)?,
            None => None,
        };
        let is_there = link.copy.body.is_some();
        // A task that nudj writes shows one occurrence, and has to move on to the next at this time.
        let moves_on_at = reminder.listed_occurrence(now).and_then(|listed_occurrence| listed_occurrence.lasts_until);
        let mut look_at = if is_there && !link.is_foreign() { moves_on_at } else { None };
        link.copy.known_edits = reminder.edits();
        if needs_writing(&link, on_server.as_ref(), reminder, now) {
            let write = self.put(&item, &link, on_server.as_ref(), reminder, moves_on_at)?;
            // A write without an ETag could replace someone else's change, so it waits until the task is read again.
            if item.etag.is_some() || !is_there {
                self.writes.push(write);
            }
            look_at = EVERY_SYNC;
        }
        let item = Mirrored { news: None, link: Some(link.text()?), was_linked: true, ..item };
        let presence = if is_there { Presence::OnServer } else { Presence::Absent };
        self.store.set_mirrored(&item, presence, look_at)
    }

    /// The write that puts a reminder on the server. It keeps the properties of the task there that nudj does not use.
    fn put(
        &self,
        item: &Mirrored,
        link: &TaskLink,
        on_server: Option<&Task>,
        reminder: &Reminder,
        look_at: Option<Instant>,
    ) -> Result<ServerWrite> {
        let their_details = link.their_reminder().map(|theirs| &theirs.details);
        let patched = Patch { reminder, over: on_server.zip(their_details), setting: &self.setting }.apply()?;
        let payload = payload::text_of(reminder, &patched.snapshot)?;
        let body = patched.with_payload(&payload);
        let sent = ServerCopy {
            body: Some(body.clone()),
            digest: Some(fingerprint(payload.as_bytes())),
            known_edits: link.copy.known_edits.clone(),
            ..ServerCopy::default()
        };
        let change = match link.their_reminder() {
            Some(theirs) if link.copy.body.is_some() => SyncChange::between(theirs, reminder, self.view.now),
            _ => SyncChange::Added,
        };
        let link = TaskLink::text_once_sent(payload, sent)?;
        let kind = WriteKind::Put { etag: item.etag.clone(), body, link, look_at };
        Ok(ServerWrite { name: item.name.clone(), kind, moved: Transfer::new(reminder, change) })
    }
}

fn needs_writing(link: &TaskLink, on_server: Option<&Task>, reminder: &Reminder, now: Instant) -> bool {
    let is_open = TaskStatus::of(reminder, now) == TaskStatus::Open;
    let (Some(task), Some(theirs)) = (on_server, link.their_reminder()) else {
        // A reminder that was never sent is always sent. One whose task was deleted is sent only while it is open.
        return link.theirs.is_none() || is_open;
    };
    if reminder.has_news_for(theirs) || link.copy.is_stale {
        return true;
    }
    // Another program has completed one occurrence, and the series goes on.
    if is_open && task.snapshot.status == TaskStatus::Completed && reminder.schedule().is_series() {
        return true;
    }
    // The passing of time is no reason to write a task that no nudj has written.
    if link.is_foreign() {
        return false;
    }
    let is_a_past_event = !is_open && task.snapshot.status == TaskStatus::Open && reminder.origin.is_event;
    is_a_past_event || shows_the_wrong_occurrence(task, reminder, now)
}

/// DUE is only moved forwards, so that machines in different zones do not keep rewriting each other's task. The
/// exception is a task that was written under a clock that ran ahead.
fn shows_the_wrong_occurrence(task: &Task, reminder: &Reminder, now: Instant) -> bool {
    let Some(listed_occurrence) = reminder.listed_occurrence(now) else { return false };
    let Some(listed) = task.snapshot.due else { return true };
    let listed = minute_of(listed.instant(reminder.zone()));
    let due = minute_of(listed_occurrence.due);
    let is_from_the_future = task.snapshot.stamped_at > Some(now + CLOCK_TOLERANCE);
    due > listed || (due < listed && is_from_the_future)
}
