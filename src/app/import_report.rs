//! What an import did.

use serde::Serialize;

use crate::ical::{NoTimes, name};
use crate::phrase::describe;
use crate::reminder::Reminder;
use crate::zone::Viewpoint;

#[derive(Debug, Default, Serialize)]
pub(crate) struct ImportReport {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// The tasks that came in overdue.
    pub waiting: usize,
    /// The reminders that differ between a backup and the store. The store keeps its own version.
    pub different: usize,
    pub left_out: LeftOut,
    /// Those that were added beside a reminder with the same message and time.
    pub doubles: Vec<String>,
    /// In a dry run, each reminder that would be added.
    pub would_add: Option<Vec<String>>,
    /// What each update took the place of.
    pub replaced: Vec<String>,
    /// Everything that could not be carried over, by name.
    pub problems: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct LeftOut {
    pub past: usize,
    pub completed: usize,
    pub cancelled: usize,
    pub undated: usize,
    pub unreadable: usize,
    /// Items of this store's own export whose reminders have been removed since.
    pub removed: usize,
}

impl ImportReport {
    pub(super) fn count_as_added(&mut self, reminder: &Reminder, view: &Viewpoint) {
        self.added += 1;
        if let Some(lines) = &mut self.would_add {
            let schedule = describe(reminder.schedule(), reminder.zone(), view.now, view.clock_format);
            lines.push(format!("{}: {schedule}", name(&reminder.details)));
        }
    }

    /// Counts an item that has no times to ring at, and says why it is left out.
    pub(super) fn leave_out(&mut self, name: &str, reason: NoTimes) {
        let (count, why) = match reason {
            NoTimes::Completed => (&mut self.left_out.completed, "it is completed"),
            NoTimes::Cancelled => (&mut self.left_out.cancelled, "it is cancelled"),
            NoTimes::Undated => (&mut self.left_out.undated, "it has no date"),
            NoTimes::Unreadable => {
                // The reader has already named it among the problems, with its fault.
                self.left_out.unreadable += 1;
                return;
            }
        };
        *count += 1;
        self.problems.push(format!("{name}: left out, as {why}"));
    }
}
