//! What an import did.

use serde::Serialize;

use crate::ical::{NoTimes, name};
use crate::phrase::describe;
use crate::reminder::Reminder;
use crate::zone::Viewpoint;

#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// The tasks that came in overdue.
    pub waiting: usize,
    /// The reminders that a backup has otherwise than the store, which keeps its own.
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
pub struct LeftOut {
    pub past: usize,
    pub completed: usize,
    pub cancelled: usize,
    pub undated: usize,
    pub unreadable: usize,
    /// They are in this store's own export, and have been removed since.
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

    /// An unreadable item has been named already, with its fault.
    pub(super) fn leave_out(&mut self, name: &str, ended: NoTimes) {
        let (count, why) = match ended {
            NoTimes::Completed => (&mut self.left_out.completed, Some("it is completed")),
            NoTimes::Cancelled => (&mut self.left_out.cancelled, Some("it is cancelled")),
            NoTimes::Undated => (&mut self.left_out.undated, Some("it has no date")),
            NoTimes::Unreadable => (&mut self.left_out.unreadable, None),
        };
        *count += 1;
        self.problems.extend(why.map(|why| format!("{name}: left out, as {why}")));
    }
}
