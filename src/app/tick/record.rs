//! Writes to the database that a channel has accepted an entry of the queue.

use anyhow::Result;

use super::Tick;
use super::queue::QueueEntry;
use super::screen::SentPopup;
use crate::reminder::Via;
use crate::store::LastShown;
use crate::zone::Instant;

impl Tick<'_> {
    /// Records that a channel has accepted an entry. `popup` is the one that shows it, if the channel is the desktop.
    pub(super) fn record(&self, entry: &QueueEntry, via: Via, popup: Option<&SentPopup>) -> Result<()> {
        let id = entry.reminder.id;
        if entry.counts_as_last_shown(via) {
            let head = entry.head();
            let uid = entry.reminder.origin.uid.clone();
            self.store.note_shown(&LastShown { id, uid, kind: head.kind, due: head.due })?;
        }
        if let Some(popup) = popup {
            self.note_on_screen(entry, popup)?;
        }
        if !entry.is_a_delivery() {
            return Ok(());
        }
        if entry.is_recorded || entry.destinations.iter().any(|destination| destination.is_in_outbox) {
            for notice in &entry.notices {
                self.store.take_out_of_outbox(id, via, notice.due)?;
            }
        }
        if entry.is_recorded { Ok(()) } else { self.record_first_delivery(entry, via) }
    }

    /// When the first channel accepts an entry, the reminder moves on to its next occurrence, the history gets the
    /// notices, and the outbox gets a row for each other channel that is retried.
    ///
    /// If the user has changed the reminder during the send, that change wins. Say that they gave it a new message, so
    /// that the same occurrence is still due. It has been shown all the same, so the changed reminder is moved past it
    /// and does not fire again. If they gave it another time instead, it is left as they stored it.
    fn record_first_delivery(&self, entry: &QueueEntry, via: Via) -> Result<()> {
        let store = self.store;
        let reminder = &entry.reminder;
        let was_unchanged = store.advance(reminder)?;
        if !was_unchanged {
            if store.load(reminder.id)?.is_none() {
                return Ok(());
            }
            if let Some(reread) = self.reread(entry)? {
                store.advance(&reread.reminder)?;
            }
        }
        for notice in &entry.notices {
            store.log(reminder, notice.entry(), self.view.now)?;
        }
        for other in &entry.destinations {
            if other.is_retried && other.via != via {
                for notice in &entry.notices {
                    store.add_pending(reminder.id, other.via, notice)?;
                }
            }
        }
        if entry.is_nag() {
            store.set_last_nag(self.view.now)?;
        }
        store.trim_log(reminder)
    }

    /// The entry made anew from the stored reminder, or `None` if that no longer has the same thing to say.
    pub(super) fn reread(&self, entry: &QueueEntry) -> Result<Option<QueueEntry>> {
        let now = self.view.now;
        let head = entry.head();
        let Some(reminder) = self.store.find(entry.reminder.id, now)? else { return Ok(None) };
        if entry.is_recorded {
            if !reminder.still_stands(head.kind, head.due, Instant::MAX_UTC, now) {
                return Ok(None);
            }
            return Ok(Some(QueueEntry::recorded(reminder, entry.notices.clone(), &self.view)));
        }
        let notices = reminder.notices(now);
        if notices.first().is_none_or(|first| first.kind != head.kind || first.due != head.due) {
            return Ok(None);
        }
        Ok(Some(QueueEntry::fresh(reminder, notices, &self.view)))
    }
}
