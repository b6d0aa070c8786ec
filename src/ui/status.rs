//! The line of `status`, and its other forms.

use anyhow::Result;
use serde_json::json;

use super::Ui;
use crate::app::look::status::Status;
use crate::base::text::{markup, one_line, shorten};
use crate::reminder::Reminder;
use crate::zone::{Instant, Viewpoint};

/// How much of a message the line has.
const MESSAGE_CHARS: usize = 24;
const PROBLEM_CHARS: usize = 60;
const MOST_IN_A_TOOLTIP: usize = 10;

impl Ui {
    pub(crate) fn status(&mut self, status: &Status, view: &Viewpoint) -> Result<()> {
        if self.json {
            let next = status.next.as_ref().map(|next| super::json::reminder(next, view));
            return self.value(&json!({
                "waiting": status.waiting.len(),
                "overdue": status.overdue.len(),
                "next": next,
                "problem": status.problem,
            }));
        }
        let line = line(status, view);
        if line.is_empty() { Ok(()) } else { self.line(line) }
    }

    /// Writes the JSON that a custom module of waybar reads.
    pub(crate) fn waybar(&mut self, status: &Status, view: &Viewpoint) -> Result<()> {
        let class = match status {
            Status { problem: Some(_), .. } => "problem",
            Status { overdue, .. } if !overdue.is_empty() => "overdue",
            Status { waiting, .. } if !waiting.is_empty() => "waiting",
            Status { next: Some(_), .. } => "upcoming",
            Status { next: None, .. } => "none",
        };
        let text = markup(&line(status, view));
        let tooltip = markup(&tooltip(status, view));
        self.value(&json!({ "text": text, "tooltip": tooltip, "class": class }))
    }
}

/// Like `1 waiting: Pills · next: Pay rent, Fri 17:00`.
fn line(status: &Status, view: &Viewpoint) -> String {
    let name = |reminder: &Reminder| shorten(&one_line(&reminder.details.message), MESSAGE_CHARS).into_owned();
    let mut parts = Vec::new();
    if let Some(problem) = &status.problem {
        parts.push(format!("nudj has a problem: {}", shorten(&one_line(problem), PROBLEM_CHARS)));
    }
    for (label, all) in [("waiting", &status.waiting), ("overdue", &status.overdue)] {
        match &all[..] {
            [] => {}
            [only] => parts.push(format!("1 {label}: {}", name(only))),
            several => parts.push(format!("{} {label}", several.len())),
        }
    }
    if let Some(next) = &status.next
        && let Some(at) = next.next()
    {
        let at = view.zone.wall(at);
        let when = match (at.date() - view.today()).num_days() {
            0 => view.clock_format.time(at.time()).to_string(),
            1..7 => format!("{} {}", at.format("%a"), view.clock_format.time(at.time())),
            _ => view.day(at.date()),
        };
        parts.push(format!("next: {}, {when}", name(next)));
    }
    parts.join(" · ")
}

/// Gives a line for any problem, for each of the first reminders that are waiting or overdue, and for the next one.
fn tooltip(status: &Status, view: &Viewpoint) -> String {
    let mut lines = Vec::new();
    for reminder in status.waiting.iter().take(MOST_IN_A_TOOLTIP) {
        lines.push(tooltip_line("Waiting", reminder, reminder.waiting().map(|waiting| waiting.due), view));
    }
    for reminder in status.overdue.iter().take(MOST_IN_A_TOOLTIP - lines.len()) {
        lines.push(tooltip_line("Overdue", reminder, reminder.next(), view));
    }
    if let Some(reminder) = &status.next {
        lines.push(tooltip_line("Next", reminder, reminder.next(), view));
    }
    if let Some(problem) = &status.problem {
        lines.insert(0, one_line(problem).into_owned());
    }
    lines.join("\n")
}

fn tooltip_line(label: &str, reminder: &Reminder, at: Option<Instant>, view: &Viewpoint) -> String {
    let at = at.map(|at| view.instant(at)).unwrap_or_default();
    format!("{label}: #{} {}, {at}", reminder.id, shorten(&one_line(&reminder.details.message), 80))
}
