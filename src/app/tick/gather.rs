//! Fills the queue with what is due and what is pending in the outbox, and leaves out what has to wait.

use std::collections::HashMap;

use anyhow::Result;
use chrono::TimeDelta;

use super::Tick;
use super::queue::{Destination, QueueEntry};
use crate::app::change::take_back;
use crate::reminder::{Reminder, ReminderId};
use crate::store::{PendingNotice, Selection};
use crate::zone::Instant;

/// Nags share one notification in this time, unless a reminder asks for a shorter nag.
const NAG_SPACING: TimeDelta = TimeDelta::minutes(5);

impl Tick<'_> {
    /// The entries to send, soonest first. It first takes back what was shown under a clock that ran ahead.
    pub(super) fn gather(&mut self) -> Result<Vec<QueueEntry>> {
        for id in take_back(self.store, self.view.now)? {
            self.console.trace(format_args!("#{id}: took back what was done under a clock that ran ahead"));
        }
        let mut entries = self.read_due()?;
        self.hold_back(&mut entries)?;
        for entry in &mut entries {
            entry.destinations = self.routes.destinations(&entry.reminder.details.via);
        }
        self.add_outbox(&mut entries)?;
        for entry in &entries {
            for Destination { via, is_deferred, .. } in &entry.destinations {
                if *is_deferred {
                    self.console.trace(format_args!("#{}: waits for the next try of {via}", entry.reminder.id));
                    self.report.has_deferred = true;
                }
            }
        }
        entries.retain(|entry| entry.destinations.iter().any(|destination| !destination.is_deferred));
        entries.sort_by_cached_key(|entry| (entry.head().due, entry.reminder.id));
        Ok(entries)
    }

    /// An entry for each reminder that has notices now. A reminder can also wake with nothing to say, as when its pause
    /// ends. That one is stored with its next time of waking.
    fn read_due(&mut self) -> Result<Vec<QueueEntry>> {
        let now = self.view.now;
        let mut entries = Vec::new();
        let mut idle = Vec::new();
        self.store.each(Selection::Awake(now), now, |loaded| match loaded {
            Ok(reminder) => {
                let notices = reminder.notices(now);
                if notices.is_empty() {
                    idle.push(reminder);
                } else {
                    entries.push(QueueEntry::fresh(reminder, notices, &self.view));
                }
            }
            Err(bad) => self.report.add_bad_row(bad),
        })?;
        for mut reminder in idle {
            reminder.settle(now);
            self.store.advance(&reminder)?;
            self.console.trace(format_args!("#{}: is {} with nothing due yet", reminder.id, reminder.state(now)));
        }
        Ok(entries)
    }

    /// Takes out the entries that have to wait for the end of quiet hours, or for the next shared nag. They stay due.
    pub(super) fn hold_back(&self, entries: &mut Vec<QueueEntry>) -> Result<()> {
        let now = self.view.now;
        for entry in entries.extract_if(.., |entry| self.waits_out_quiet_hours(entry)) {
            self.console.trace(format_args!("#{}: waits for the end of quiet hours", entry.reminder.id));
        }
        let has_just_nagged = self.store.last_nag()?.is_some_and(|last| last <= now && now - last < NAG_SPACING);
        if has_just_nagged && !entries.iter().any(is_a_short_nag) {
            for entry in entries.extract_if(.., |entry| entry.is_nag()) {
                self.console.trace(format_args!("#{}: waits for the next shared nag", entry.reminder.id));
            }
        }
        Ok(())
    }

    fn waits_out_quiet_hours(&self, entry: &QueueEntry) -> bool {
        self.is_quiet && entry.reminder.waits_out_quiet_hours(entry.head().kind)
    }

    /// Brings the outbox into the queue. Each of its rows is one of three things:
    ///
    /// - No channel has accepted the occurrence. It is then still due and has an entry, and the row only says how long
    ///   the channel backs off.
    /// - Another channel has accepted it, as when the popup was shown and the mail failed. It gets an entry for the one
    ///   channel.
    /// - It has been answered or replaced since. The row is dropped.
    fn add_outbox(&self, entries: &mut Vec<QueueEntry>) -> Result<()> {
        let outbox = self.store.outbox()?;
        if outbox.is_empty() {
            return Ok(());
        }
        let mut index_by_id: HashMap<ReminderId, usize> = HashMap::with_capacity(entries.len());
        for (index, entry) in entries.iter().enumerate() {
            index_by_id.insert(entry.reminder.id, index);
        }
        let mut channels_to_retry = Vec::new();
        for row in outbox {
            match index_by_id.get(&row.id).copied() {
                Some(index) if entries[index].head().due == row.notice.due => {
                    self.apply_back_off(&mut entries[index], &row);
                }
                index => {
                    let queued = index.map(|index| &entries[index].reminder);
                    let Some(entry) = self.entry_for_retry(&row, queued) else {
                        self.store.take_out_of_outbox(row.id, row.via, row.notice.due)?;
                        continue;
                    };
                    if !self.routes.allows(row.via) || self.waits_out_quiet_hours(&entry) {
                        continue;
                    }
                    entries.push(entry);
                }
            }
            let may_retry = row.is_due_for_a_retry(self.view.now) && !self.routes.is_unread(row.via);
            if may_retry && !channels_to_retry.contains(&row.via) {
                channels_to_retry.push(row.via);
            }
        }
        // When the back-off of one row is over, all that is pending for its channel goes in the same try.
        for entry in entries {
            for destination in &mut entry.destinations {
                if destination.is_in_outbox && channels_to_retry.contains(&destination.via) {
                    destination.is_deferred = false;
                }
            }
        }
        Ok(())
    }

    /// The entry for a row of the outbox, or `None` if its occurrence is answered or replaced, or its channel is no
    /// longer wanted. `queued` is its reminder as another entry of the queue is about to leave it, which is newer than
    /// the stored one.
    fn entry_for_retry(&self, row: &PendingNotice, queued: Option<&Reminder>) -> Option<QueueEntry> {
        let now = self.view.now;
        let reminder = match queued {
            Some(reminder) => reminder.clone(),
            None => self.store.find(row.id, now).ok()??,
        };
        let is_wanted = self.routes.usual_channels(&reminder.details.via).contains(&row.via);
        let notice = &row.notice;
        if !row.has_fired || !is_wanted || !reminder.still_stands(notice.kind, notice.due, Instant::MAX_UTC, now) {
            return None;
        }
        // It stays deferred until `add_outbox` finds that the channel's back-off is over. The exception for a channel
        // that the user names is the same as in `apply_back_off`.
        let is_deferred = self.routes.named.is_empty() || row.may_have_arrived;
        let mut entry = QueueEntry::recorded(reminder, vec![notice.clone()], &self.view);
        entry.destinations.push(Destination { via: row.via, is_retried: true, is_in_outbox: true, is_deferred });
        Some(entry)
    }

    /// Notes on an entry that is still due that a channel has failed to take it before.
    fn apply_back_off(&self, entry: &mut QueueEntry, row: &PendingNotice) {
        let Some(destination) = entry.destination_mut(row.via) else { return };
        destination.is_in_outbox = true;
        // A channel that the user names is tried at once, unless that could show the same thing each minute.
        let obeys_back_off = destination.is_retried || row.may_have_arrived;
        if obeys_back_off && !row.is_due_for_a_retry(self.view.now) {
            destination.is_deferred = true;
        }
    }
}

fn is_a_short_nag(entry: &QueueEntry) -> bool {
    entry.is_nag() && entry.reminder.details.nag.is_some_and(|nag| nag.rough_seconds() < NAG_SPACING.num_seconds())
}
