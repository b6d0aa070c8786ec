//! todoman completes a repeating task by closing it and adding a copy for the next time, under a new UID. The reminder
//! goes on as its own task, so that copy is deleted.

use anyhow::Result;

use super::link::Link;
use super::report::{Kind, Moved};
use super::round::Round;
use super::send::Outgoing;
use crate::ical::Task;
use crate::reminder::{Reminder, Shared};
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
        for uid in self.store.mirrored_namesakes(&task.details.message)? {
            let Some(text) = self.store.mirrored_by_uid(&uid)?.and_then(|original| original.link) else { continue };
            let Some(mut reminder) = self.store.by_uid(&uid, self.view.now)? else { continue };
            let series = Link::read(&text, self.context)?.agreed;
            if reminder.next().is_none() || !goes_on_with(&series, &times) {
                continue;
            }
            if let Some(done) = series.done_before(first) {
                self.advance(&mut reminder, done, first)?;
                let moved =
                    Moved { id: None, message: format!("a copy of {}", task.details.message), change: Kind::Removed };
                self.outgoing.push(Outgoing::Delete { name: item.name.clone(), etag, is_foreign: false, moved });
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Several may have been completed since the last sync, each but the first as a task that never came here.
    fn advance(&mut self, reminder: &mut Reminder, done: Instant, next: Instant) -> Result<()> {
        let now = self.view.now;
        let old = reminder.shared(&[], None, now);
        let mut new = old.clone();
        new.advance(done, next, now);
        if new != old {
            reminder.adopt(&new, now)?;
            self.store.update(reminder)?;
            self.take_log(reminder, &new, None)?;
        }
        Ok(())
    }
}

/// Whether some times are occurrences of a series in a row, and not its first.
fn goes_on_with(Shared { schedule, zone, .. }: &Shared, times: &[Instant]) -> bool {
    let starts_earlier = schedule.all(zone).next().is_some_and(|start| start.at < times[0]);
    let own = schedule.after(times[0] - SECOND, zone).map(|next| next.at);
    starts_earlier && own.take(times.len()).eq(times.iter().copied())
}
