//! `list` for a pipe.

use std::fmt::Write;

use super::wording::{StatusWord, schedule_of};
use crate::base::text::one_line;
use crate::reminder::Reminder;
use crate::zone::Viewpoint;

/// One line of tab-separated id, message, next time, schedule and status.
pub(crate) fn record(reminder: &Reminder, view: &Viewpoint) -> String {
    let next = reminder.next();
    let message = one_line(&reminder.details.message);
    let schedule = schedule_of(reminder, view);
    let time = next.map(|at| view.zone.local(at).to_rfc3339());
    let status = StatusWord::of(reminder, next, view.now).as_str();
    let mut line = String::with_capacity(message.len() + schedule.len() + 48);
    // Writing to a string cannot fail.
    let _ = write!(line, "{}", reminder.id);
    for field in [&message, time.as_deref().unwrap_or("-"), &schedule, status] {
        line.push('\t');
        line.push_str(field);
    }
    line.push('\n');
    line
}
