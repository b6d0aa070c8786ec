//! `list` for a pipe: one line of tab-separated id, message, next time, schedule and status.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use super::Ui;
use super::reminders::{rfc3339, schedule_of, status};
use crate::base::text::one_line;
use crate::reminder::Reminder;
use crate::zone::{Instant, Viewpoint};

/// What wants attention comes first, and then the soonest.
pub type Rank = (bool, Instant);

pub fn rank(reminder: &Reminder, next: Option<Instant>, now: Instant) -> Rank {
    (!reminder.wants_attention(now), next.unwrap_or(Instant::MAX_UTC))
}

pub(super) fn record(reminder: &Reminder, view: &Viewpoint) -> impl Display {
    fmt::from_fn(move |f| {
        let (next, message) = (reminder.next(), one_line(&reminder.details.message));
        let (schedule, status) = (schedule_of(reminder, view), status(reminder, next, view.now));
        write!(f, "{}\t{message}\t{}\t{schedule}\t{status}", reminder.id, rfc3339(next, view))
    })
}

/// The lines are made as the rows are read, so that the reminders need not all be kept.
#[derive(Default)]
pub struct Records {
    text: String,
    lines: Vec<(Rank, Range<usize>)>,
}

impl Records {
    pub fn add(&mut self, reminder: &Reminder, view: &Viewpoint) {
        let (start, next) = (self.text.len(), reminder.next());
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "{}", record(reminder, view));
        self.lines.push((rank(reminder, next, view.now), start..self.text.len()));
    }

    /// Returns how many lines there were.
    pub fn print(mut self, most: usize, ui: &mut Ui) -> anyhow::Result<usize> {
        self.lines.sort_by_key(|(rank, _)| *rank);
        self.lines.iter().take(most).try_for_each(|(_, bytes)| ui.raw(&self.text[bytes.clone()]))?;
        Ok(self.lines.len())
    }
}
