//! The bulletins about what has happened to several reminders at once: a change of the machine's zone, or a sync that
//! has stopped them.

use anyhow::Result;

use super::Tick;
use super::queue::{Destination, Queue, QueueEntry};
use crate::base::english::count;
use crate::reminder::{Notice, NoticeKind, Reminder, State, Via, ZoneSurprise};
use crate::store::Selection;
use crate::system::job_file::Lock;
use crate::zone::{self, Instant, Zone};

impl Tick<'_> {
    pub(super) fn announce_zone_change(&mut self, lock: &Lock) -> Result<()> {
        let store = self.store;
        let Some(name) = store.left_zone()? else { return Ok(()) };
        let entries = match self.context.zones.get(&name) {
            Ok(old_zone) => store.read(|| self.affected_by_leaving(&old_zone))?,
            // A zone with no name cannot be loaded again, so there is nothing to compare with.
            Err(_) => Vec::new(),
        };
        if self.send_heads_up(entries, lock)? {
            store.write(|| store.forget_left_zone())?;
        }
        Ok(())
    }

    pub(super) fn announce_stopped_reminders(&mut self, lock: &Lock) -> Result<()> {
        let store = self.store;
        let now = self.view.now;
        let mut dealt_with = Vec::new();
        let mut entries = Vec::new();
        for (id, due) in store.unshown_stops()? {
            // There is nothing to say of one that has been resumed or removed since.
            if let Ok(Some(reminder)) = store.find(id, now)
                && reminder.state(now) == State::Stopped
            {
                if self.is_quiet && reminder.waits_out_quiet_hours(NoticeKind::HeadsUp) {
                    continue;
                }
                let lost = match due {
                    Some(due) => format!(", so it will not ring {}", self.view.instant(due)),
                    None => String::new(),
                };
                let remark = format!("deleted or stopped elsewhere{lost}; to go on with it: nudj resume {id}");
                if let Some(entry) = self.heads_up("Sync has stopped reminders", reminder, due.unwrap_or(now), remark) {
                    entries.push(entry);
                }
            }
            dealt_with.push(id);
        }
        if dealt_with.is_empty() || !self.send_heads_up(entries, lock)? {
            return Ok(());
        }
        store.write(|| {
            for id in dealt_with {
                store.forget_unshown_stop(id)?;
            }
            Ok(())
        })
    }

    /// One reminder's entry in a heads-up, or `None` if no channel of this tick takes its notices.
    fn heads_up(&self, title: &str, reminder: Reminder, due: Instant, remark: String) -> Option<QueueEntry> {
        let mut destinations = Vec::new();
        for via in Via::ALL {
            if self.routes.leads_to(via, &reminder.details.via) && !self.routes.is_unread(via) {
                destinations.push(Destination::once(via));
            }
        }
        if destinations.is_empty() {
            return None;
        }
        let notice = Notice::new(NoticeKind::HeadsUp, due).with_remark(remark);
        Some(QueueEntry { destinations, ..QueueEntry::in_bulletin(title, reminder, vec![notice], &self.view) })
    }

    /// Sends a heads-up, and returns whether it can be forgotten. It is kept for the next tick only if the desktop was
    /// its one channel and has not accepted it.
    fn send_heads_up(&mut self, mut entries: Vec<QueueEntry>, lock: &Lock) -> Result<bool> {
        entries.sort_by_key(|entry| entry.head().due);
        let mut destinations = entries.iter().flat_map(|entry| &entry.destinations);
        let is_only_for_the_desktop = !entries.is_empty() && destinations.all(|to| to.via == Via::Desktop);
        let failed = self.send_queue(Queue::new(entries, self.store)?, lock)?;
        Ok(!(is_only_for_the_desktop && failed.contains(&Via::Desktop)))
    }

    /// The entries for the reminders whose next time the user may not expect, now that the machine has left a zone.
    fn affected_by_leaving(&self, old_zone: &Zone) -> Result<Vec<QueueEntry>> {
        let view = &self.view;
        let title = format!("The time zone is now {}", zone::label(self.context.zones.machine()?.name()));
        // The change itself can have made a one-off expire.
        let just_changed = self.store.all(Selection::ChangedSince(view.now), view.now)?.into_iter().flatten();
        let just_expired = just_changed.filter(|reminder| !reminder.is_live());
        let live = self.store.all(Selection::Live, view.now)?.into_iter().flatten();
        let mut entries = Vec::new();
        for reminder in just_expired.chain(live) {
            let Some((due, surprise)) = reminder.surprise_on_leaving(old_zone, view.now) else { continue };
            let id = reminder.id;
            let time = view.instant(due);
            let zone = zone::label(old_zone.name());
            let remark = match surprise {
                ZoneSurprise::Moved { from } => format!(
                    "{} {time} here; for that time in {zone}, which is {} here: nudj edit {id} --tz {zone}",
                    if due > view.now { "rings" } else { "has expired, since it was due" },
                    view.instant(from)
                ),
                ZoneSurprise::LongGap { since } => {
                    format!("next {time}, which is {} after the last", count((due - since).num_hours(), "hour"))
                }
            };
            if let Some(entry) = self.heads_up(&title, reminder, due, remark) {
                entries.push(entry);
            }
        }
        Ok(entries)
    }
}
