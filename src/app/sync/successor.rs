//! todoman completes a repeating task by closing it and adding a copy for the next time, under a new UID. The reminder
//! goes on as its own task, so that copy is deleted.

use anyhow::Result;

use super::report::Transfer;
use super::round::Round;
use super::send::{ServerWrite, WriteKind};
use crate::ical::Task;
use crate::reminder::{Outcome, Reminder};
use crate::store::Mirrored;
use crate::zone::{Instant, SECOND};

/// How many of a task's first times have to be those of the series.
const COMPARED: usize = 3;

impl Round<'_> {
    /// Says whether a new task is only the later part of a series that is here, and so is not to become a reminder.
    ///
    /// Such a task is deleted once the completion that it follows has arrived. If it comes before that completion, it
    /// is left for a later sync.
    pub(super) fn absorb_successor(&mut self, item: &Mirrored, task: &Task) -> Result<bool> {
        let Some((schedule, zone)) = &task.timing else { return Ok(false) };
        if !schedule.has_rule() {
            return Ok(false);
        }
        let times: Vec<Instant> = schedule.all(zone).take(COMPARED).map(|next| next.at).collect();
        let (Some(&first), Some(etag)) = (times.first(), item.etag.clone()) else { return Ok(false) };
        let now = self.view.now;
        for uid in self.store.mirrored_namesakes(&task.details.message)? {
            let Some(reminder) = self.store.by_uid(&uid, now)? else { continue };
            if reminder.next().is_none() || !goes_on_with(&reminder, &times) {
                continue;
            }
            let mut reminder = self.store.with_whole_ledger(reminder)?;
            if let Some(done) = last_done_before(&reminder, first) {
                // The user may have completed several occurrences since the last sync. All but the first of those were
                // copies that this machine never saw.
                reminder.complete_between(done, first, now, now)?;
                self.store.update(&reminder)?;
                let moved = Transfer::removed(format!("a copy of {}", task.details.message));
                let kind = WriteKind::Delete { etag, is_foreign: false, kept_link: None };
                self.writes.push(ServerWrite { name: item.name.clone(), kind, moved });
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// The due time of the latest occurrence before `end` that is done.
fn last_done_before(reminder: &Reminder, end: Instant) -> Option<Instant> {
    let mut last = None;
    for answer in reminder.ledger().in_force() {
        if let Some(entry) = answer.entry
            && entry.outcome == Outcome::Done
            && let Some(due) = entry.due
            && due < end
        {
            last = last.max(Some(due));
        }
    }
    last
}

/// Whether the times are consecutive occurrences of a series that began before them.
fn goes_on_with(reminder: &Reminder, times: &[Instant]) -> bool {
    let schedule = reminder.schedule();
    let zone = reminder.zone();
    let starts_earlier = schedule.all(zone).next().is_some_and(|start| start.at < times[0]);
    let own = schedule.after(times[0] - SECOND, zone).map(|next| next.at);
    starts_earlier && own.take(times.len()).eq(times.iter().copied())
}
