//! `nudj tick`: shows what is due. `docs/delivery.md` gives the reasons for the order of its steps.
//!
//! A run (`run.rs`) makes one pass, or several if it lingers. A pass reads what is due into a queue with one entry for
//! each reminder (`gather.rs`), groups the entries into notifications (`batch.rs`), hands each notification to its
//! channel (`send.rs`), and records what the channel has accepted (`record.rs`).
//!
//! The daily summary and the heads-ups about several reminders at once are called *bulletins*. Each has a queue of its
//! own, which is sent in the same way.

mod alarm;
mod batch;
mod failure;
mod gather;
mod heads_up;
mod phone;
mod queue;
mod record;
mod report;
mod routes;
mod run;
mod screen;
mod send;
mod summary;

use std::{fmt, io};

use anyhow::{Context as _, Result};

pub(crate) use failure::remember;
pub(crate) use report::TickReport;
pub(crate) use routes::{Routes, Stdout};
pub(crate) use run::{Mode, TickRun};

use crate::channel::{Channels, WordedNotice};
use crate::store::{Selection, Store};
use crate::system::context::Context;
use crate::system::job_file::Lock;
use crate::zone::Viewpoint;
use queue::{Queue, QueueEntry};

const NOTHING_SENT: &str = "cannot write to the database, so nothing was sent";

/// Takes the output that a tick writes while it runs, and that cannot wait for its report.
pub(crate) trait Console {
    /// Says what is being done, and why.
    fn trace(&self, text: fmt::Arguments);

    /// Writes notices to stdout at once. Only a write that succeeded counts as a delivery.
    fn deliver(&mut self, notices: &[&WordedNotice]) -> io::Result<()>;
}

/// All that the steps of one pass share. The time in `view` stands still during the pass.
struct Tick<'a> {
    context: &'a Context,
    store: &'a Store,
    view: Viewpoint,
    routes: &'a Routes,
    channels: &'a mut Channels,
    /// Whether the pass is within the quiet hours.
    is_quiet: bool,
    report: &'a mut TickReport,
    console: &'a mut dyn Console,
}

impl Tick<'_> {
    /// Sends what is due, what is pending in the outbox, and the heads-ups.
    fn deliver(&mut self, lock: &Lock) -> Result<()> {
        let store = self.store;
        let queue = store.write(|| Queue::new(self.gather()?, store)).context(NOTHING_SENT)?;
        self.send_queue(queue, lock)?;
        self.announce_zone_change(lock)?;
        self.announce_stopped_reminders(lock)
    }

    /// Reports what is due, and changes nothing.
    fn preview(&mut self) -> Result<()> {
        let now = self.view.now;
        let mut entries = Vec::new();
        // Every live reminder is read, because the index is out of date if a zone has changed.
        for loaded in self.store.all(Selection::Live, now)? {
            match loaded {
                Ok(reminder) => {
                    let notices = reminder.notices(now);
                    if !notices.is_empty() {
                        entries.push(QueueEntry::fresh(reminder, notices, &self.view));
                    }
                }
                Err(bad) => self.report.add_bad_row(bad),
            }
        }
        self.hold_back(&mut entries)?;
        for entry in entries {
            self.report.fired.extend(entry.worded);
        }
        self.report.fired.sort_by_key(|notice| notice.due);
        Ok(())
    }
}
