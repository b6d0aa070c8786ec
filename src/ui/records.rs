//! `list` for a pipe: one line of tab-separated id, message, next time, schedule and status.

use std::fmt::Write;
use std::ops::Range;

use super::Ui;
use super::reminders::{rfc3339, schedule_of, status};
use crate::base::text::one_line;
use crate::reminder::{Reminder, ReminderId};
use crate::zone::{Instant, Viewpoint};

/// What wants attention comes first, and then the soonest.
pub type Rank = (bool, Instant);

pub fn rank(reminder: &Reminder, now: Instant) -> Rank {
    (!reminder.wants_attention(now), reminder.next(now).unwrap_or(Instant::MAX_UTC))
}

/// The lines are made as the rows are read, so that the reminders need not all be kept.
#[derive(Default)]
pub struct Records {
    text: String,
    lines: Vec<(Rank, Range<usize>)>,
}

impl Records {
    pub fn add(&mut self, reminder: &Reminder, view: &Viewpoint) {
        let (next, schedule) = (rfc3339(reminder.next(view.now), view), schedule_of(reminder, view));
        let fields = [&reminder.details.message, &next, &schedule, status(reminder, view.now)];
        self.push(rank(reminder, view.now), reminder.id, fields);
    }

    /// An active reminder with nothing waiting or put off.
    pub fn add_quiet(&mut self, id: ReminderId, message: &str, next: Instant, schedule: &str, view: &Viewpoint) {
        let status = if next < view.now { "overdue" } else { "active" };
        self.push((true, next), id, [message, &rfc3339(Some(next), view), schedule, status]);
    }

    fn push(&mut self, rank: Rank, id: ReminderId, [message, rest @ ..]: [&str; 4]) {
        let start = self.text.len();
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{id}\t{}", one_line(message));
        self.text.extend(rest.into_iter().flat_map(|field| ["\t", field]).chain(["\n"]));
        self.lines.push((rank, start..self.text.len()));
    }

    /// Returns how many lines there were.
    pub fn print(mut self, ui: &mut Ui) -> anyhow::Result<usize> {
        self.lines.sort_by_key(|(rank, _)| *rank);
        self.lines.iter().try_for_each(|(_, bytes)| ui.raw(&self.text[bytes.clone()]))?;
        Ok(self.lines.len())
    }
}
