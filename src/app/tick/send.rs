//! Sends a queue through the channels, one notification at a time.
//!
//! No transaction is open while a channel is at work, so the user can answer or edit a reminder meanwhile. Each
//! notification therefore has three steps: check that its entries are still due, hand it over, and record the result.

use std::fmt;

use anyhow::{Context as _, Result};

use super::batch::{self, Batch};
use super::queue::{Queue, QueueEntry, SendState};
use super::screen::SentPopup;
use super::{NOTHING_SENT, Tick};
use crate::app::phone::Publisher;
use crate::base::problem::fail;
use crate::channel::{Receipt, Rejection, RejectionKind};
use crate::reminder::Via;
use crate::system::job_file::{Lock, Trouble};

/// On a disk with room to spare, recording this many entries is proof enough that the rest can be recorded.
const REHEARSED_WITH_ROOM: usize = 1000;

impl Tick<'_> {
    /// Sends a queue and adds it to the report. Returns the channels that have not accepted all of their entries.
    pub(super) fn send_queue(&mut self, mut queue: Queue, lock: &Lock) -> Result<Vec<Via>> {
        let is_for_the_desktop = queue.entries.iter().any(|entry| entry.is_ready_for(Via::Desktop));
        let mut popups = None;
        if (is_for_the_desktop || self.is_screen_out_of_date()?)
            && let Ok(server) = self.channels.server()
        {
            popups = Some(self.plan_popups(&mut queue.entries, &server).context(NOTHING_SENT)?);
        }
        if queue.entries.iter().all(QueueEntry::is_kept_open) && popups.as_ref().is_none_or(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let any_popup = if popups.is_some() { Some(SentPopup::default()) } else { None };
        self.rehearse(&queue, any_popup.as_ref()).context(NOTHING_SENT)?;

        // What was sent before an error still has to be reported.
        let sent = self.send_through_each_channel(&mut queue, popups, lock);
        let mut unfinished = Vec::new();
        for entry in queue.entries {
            if entry.is_kept_open() {
                continue;
            }
            for destination in &entry.destinations {
                if !unfinished.contains(&destination.via) {
                    unfinished.push(destination.via);
                }
            }
            self.report.add_entry(entry);
        }
        sent?;
        Ok(unfinished)
    }

    /// Records the queue as if it had been accepted, and undoes that. What cannot be recorded, as on a full disk, must
    /// not be sent, or it would be sent again each minute.
    fn rehearse(&self, queue: &Queue, popup: Option<&SentPopup>) -> Result<()> {
        let how_many = if self.store.has_ample_room() { REHEARSED_WITH_ROOM } else { queue.entries.len() };
        self.store.rehearse(|| {
            for entry in queue.entries.iter().take(how_many) {
                self.record(entry, entry.destinations[0].via, popup)?;
            }
            Ok(())
        })
    }

    /// `popups` are the batches for the desktop, if it has a notification server.
    fn send_through_each_channel(
        &mut self,
        queue: &mut Queue,
        mut popups: Option<Vec<Batch>>,
        lock: &Lock,
    ) -> Result<()> {
        for via in Via::ALL {
            if via == Via::Ntfy {
                self.send_to_the_phone(queue, lock)?;
                continue;
            }
            let batches = if via == Via::Desktop
                && let Some(popups) = popups.take()
            {
                popups
            } else {
                batch::batches(&queue.entries, via)
            };
            for batch in batches {
                lock.show_progress();
                self.send(queue, batch, via, None)?;
            }
        }
        Ok(())
    }

    /// Sends one notification. `publisher` is given for the phone.
    pub(super) fn send(
        &mut self,
        queue: &mut Queue,
        batch: Batch,
        via: Via,
        publisher: Option<&Publisher>,
    ) -> Result<()> {
        let batch = self.still_due(queue, batch, via)?;
        if batch.is_empty() {
            return Ok(());
        }
        let notification = queue.notification(&batch, self.view.now);
        let mut popup = None;
        if via == Via::Desktop
            && let Ok(server) = self.channels.server()
        {
            popup = Some(SentPopup::new(&notification, &server));
        }
        let write = || match publisher {
            Some(publisher) => publisher.send(&notification),
            None => self.console.deliver(&notification.notices).map_err(|error| error.to_string().into()),
        };
        match self.channels.send(via, &notification, write) {
            Ok(receipt) => self.accepted(queue, batch, via, receipt, popup.as_ref()),
            Err(rejection) => self.rejected(queue, &batch, via, &rejection),
        }
    }

    /// The entries of a batch that are still to be sent, brought up to date. An earlier send may have taken long enough
    /// for the user to answer or edit them.
    pub(super) fn still_due(&self, queue: &mut Queue, mut batch: Batch, via: Via) -> Result<Batch> {
        if self.store.version()? == queue.version {
            return Ok(batch);
        }
        self.store.read(|| {
            for index in &batch {
                self.refresh(&mut queue.entries[*index])?;
            }
            Ok(())
        })?;
        batch.retain(|index| queue.entries[*index].is_ready_for(via));
        Ok(batch)
    }

    /// Gives an entry the changes that were made to its reminder. If it is no longer due, it loses all its
    /// destinations.
    fn refresh(&self, entry: &mut QueueEntry) -> Result<()> {
        if entry.is_a_bulletin() || self.store.is_unchanged(&entry.reminder)? {
            return Ok(());
        }
        match self.reread(entry)? {
            Some(reread) => {
                entry.reminder = reread.reminder;
                entry.notices = reread.notices;
                entry.worded = reread.worded;
                entry.is_recorded = reread.is_recorded;
            }
            None => {
                self.console.trace(format_args!("#{}: changed meanwhile, and is no longer due", entry.reminder.id));
                entry.destinations.clear();
                entry.errors.clear();
            }
        }
        Ok(())
    }

    /// Notes, in the database and in the queue, that a channel has accepted a batch.
    pub(super) fn accepted(
        &mut self,
        queue: &mut Queue,
        mut batch: Batch,
        via: Via,
        receipt: Receipt,
        popup: Option<&SentPopup>,
    ) -> Result<()> {
        let entries = &mut queue.entries;
        self.report.has_delivered = true;
        // Rows are written in the order of the table, which is faster for a large digest.
        batch.sort_by_key(|index| entries[*index].reminder.id);
        let counts_as_last_shown = batch.iter().any(|index| entries[*index].counts_as_last_shown(via));
        let recorded = self.store.write(|| {
            if counts_as_last_shown && !self.report.has_replaced_last_shown {
                self.store.forget_shown()?;
            }
            // The channel works again, so nothing that is pending for it has to back off any longer.
            if self.report.has_deferred {
                self.store.end_back_off(via)?;
            }
            for index in &batch {
                self.record(&entries[*index], via, popup)?;
            }
            Ok(())
        });
        // This lets a popup's process look for its rows in the database.
        drop(receipt);
        self.report.has_replaced_last_shown |= counts_as_last_shown;
        for index in batch {
            self.trace_delivery(&entries[index], via);
            entries[index].mark_accepted(via);
        }
        recorded.context("a notification was sent but could not be recorded")
    }

    fn trace_delivery(&self, entry: &QueueEntry, via: Via) {
        // The next time is worked out only if the trace is printed.
        let next = fmt::from_fn(|f| match entry.reminder.next() {
            Some(at) => f.write_str(&self.view.instant(at)),
            None => f.write_str("none"),
        });
        let status = &entry.worded[0].status;
        self.console.trace(format_args!("#{}: {status}; delivered via {via}; next: {next}", entry.reminder.id));
    }

    /// Notes that a channel has rejected a batch, and starts the back-off for those entries that need one.
    pub(super) fn rejected(
        &mut self,
        queue: &mut Queue,
        batch: &[usize],
        via: Via,
        rejection: &Rejection,
    ) -> Result<()> {
        let error = format!("{via}: {}", rejection.cause);
        for index in batch {
            let entry = &queue.entries[*index];
            self.console.trace(format_args!("#{}: {}; stays due: {error}", entry.reminder.id, entry.worded[0].status));
        }
        let trouble = match rejection.kind {
            RejectionKind::NotNow => return Ok(()),
            RejectionKind::NoDesktop => Trouble::NoDesktop,
            RejectionKind::Failed | RejectionKind::Frozen | RejectionKind::TimedOut => Trouble::Channel,
        };
        self.report.add_problem(fail(&error), trouble);

        let may_have_arrived = rejection.kind == RejectionKind::TimedOut;
        let mut backing_off = Vec::new();
        for index in batch {
            let entry = &mut queue.entries[*index];
            entry.errors.push(error.clone());
            // A bulletin is not worth the risk of a repeat, so it counts as sent.
            if may_have_arrived && entry.is_a_bulletin() {
                entry.remove_destination(via);
            }
            if needs_back_off(entry, via, rejection) {
                backing_off.push(*index);
            }
        }
        if backing_off.is_empty() {
            return Ok(());
        }
        self.store.write(|| {
            for index in backing_off {
                let entry = &queue.entries[index];
                self.store.back_off(entry.reminder.id, via, entry.head(), may_have_arrived, self.view.now)?;
            }
            Ok(())
        })
    }
}

/// Whether a channel that has rejected an entry has to wait before its next try. A command and ntfy back off after any
/// failure that is retried. The desktop and stdout are cheap to try, so they back off only after a time-out: the
/// notification may have arrived, and would then be shown again each minute. That danger also holds for a channel that
/// is tried only once, if no other has accepted the entry, because it then stays due.
fn needs_back_off(entry: &QueueEntry, via: Via, rejection: &Rejection) -> bool {
    let may_have_arrived = rejection.kind == RejectionKind::TimedOut;
    if entry.ready_for(via).is_some_and(|destination| destination.is_retried) {
        may_have_arrived || matches!(via, Via::Command | Via::Ntfy)
    } else {
        may_have_arrived && entry.state == SendState::Unsent && !entry.is_a_bulletin()
    }
}
