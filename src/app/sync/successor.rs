//! todoman completes a repeating task by closing it and adding a copy for the next time, under a new UID. The reminder
//! goes on as its own task, so that copy is deleted.

use anyhow::Result;

use super::link::Link;
use super::report::{Kind, Moved};
use super::round::Round;
use super::send::Outgoing;
use crate::ical::Task;
use crate::reminder::Reminder;
use crate::store::Mirrored;
use crate::zone::{Instant, SECOND};

impl Round<'_> {
    /// Whether a new task is only the later part of a series that is here. If it comes before the completion that it
    /// follows, it is left for a later sync.
    pub(super) fn is_successor(&mut self, item: &Mirrored, task: &Task) -> Result<bool> {
        let Some((schedule, zone)) = task.timing.as_ref().filter(|(schedule, _)| schedule.has_rule()) else {
            return Ok(false);
        };
        let times: Vec<_> = schedule.all(zone).take(3).map(|next| next.at).collect();
        for uid in self.store.mirrored_namesakes(&task.details.message)? {
            let Some(text) = self.store.mirrored_by_uid(&uid)?.and_then(|original| original.link) else { continue };
            let Some(mut reminder) = self.store.by_uid(&uid, self.view.now)? else { continue };
            let series = Link::read(&text, self.context)?.agreed;
            let (Some(first), Some(etag)) = (times.first().copied(), item.etag.clone()) else { break };
            let own = series.schedule.after(first - SECOND, &series.zone).map(|next| next.at);
            let is_later = series.schedule.all(&series.zone).next().is_some_and(|start| start.at < first);
            let is_running = reminder.next().is_some();
            if !is_later
                || !is_running
                || !own.take(3).zip(&times).all(|(own, theirs)| own == *theirs)
                || !series.schedule.has(first, &series.zone)
            {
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
