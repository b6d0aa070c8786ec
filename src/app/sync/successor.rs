//! todoman completes a repeating task by closing it and adding a copy for the next time, under a new UID. The reminder
//! goes on as its own task, so that copy is deleted.

use anyhow::Result;

use super::report::{Kind, Moved};
use super::round::Round;
use super::send::Outgoing;
use crate::ical::Task;
use crate::reminder::{Outcome, Reminder};
use crate::store::Mirrored;
use crate::zone::{Instant, SECOND};

/// How many of a task's first times have to be those of the series.
const COMPARED: usize = 3;

impl Round<'_> {
    /// Whether a new task is only the later part of a series that is here. If it comes before the completion that it
    /// follows, it is left for a later sync.
    pub(super) fn is_successor(&mut self, item: &Mirrored, task: &Task) -> Result<bool> {
        let Some((schedule, zone)) = task.timing.as_ref().filter(|(schedule, _)| schedule.has_rule()) else {
            return Ok(false);
        };
        let times: Vec<Instant> = schedule.all(zone).take(COMPARED).map(|next| next.at).collect();
        let (Some(&first), Some(etag)) = (times.first(), item.etag.clone()) else { return Ok(false) };
        let now = self.view.now;
        for uid in self.store.mirrored_namesakes(&task.details.message)? {
            let Some(reminder) = self.store.by_uid(&uid, now)? else { continue };
            if reminder.next().is_none() || !goes_on_with(&reminder, &times) {
                continue;
            }
            let mut reminder = self.store.with_whole_ledger(reminder)?;
            let entries = reminder.ledger().in_force().filter_map(|answer| answer.entry);
            let done = entries.filter(|entry| entry.outcome == Outcome::Done).filter_map(|entry| entry.due);
            if let Some(done) = done.filter(|due| *due < first).max() {
                // Several may have been completed since the last sync, each but the first as a task that never came here.
                reminder.complete_between(done, first, now, now)?;
                self.store.update(&reminder)?;
                let moved =
                    Moved { id: None, message: format!("a copy of {}", task.details.message), change: Kind::Removed };
                self.outgoing.push(Outgoing::Delete {
                    name: item.name.clone(),
                    etag,
                    is_foreign: false,
                    kept: None,
                    moved,
                });
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// Whether some times are occurrences of a series in a row, and not its first.
fn goes_on_with(reminder: &Reminder, times: &[Instant]) -> bool {
    let (schedule, zone) = (reminder.schedule(), reminder.zone());
    let starts_earlier = schedule.all(zone).next().is_some_and(|start| start.at < times[0]);
    let own = schedule.after(times[0] - SECOND, zone).map(|next| next.at);
    starts_earlier && own.take(times.len()).eq(times.iter().copied())
}
