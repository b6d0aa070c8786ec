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
    pub fn status(&mut self, status: &Status, view: &Viewpoint) -> Result<()> {
        if self.json {
            let next = status.next.as_ref().map(|next| super::json::reminder(next, view));
            return self
                .value(&json!({ "waiting": status.waiting.len(), "overdue": status.overdue.len(), "next": next, "problem": status.problem }));
        }
        let line = line(status, view);
        if line.is_empty() { Ok(()) } else { self.line(line) }
    }

    pub fn waybar(&mut self, status: &Status, view: &Viewpoint) -> Result<()> {
        let waiting = status.waiting.iter().map(|each| ("Waiting", each, each.waiting().map(|fired| fired.due)));
        let overdue = status.overdue.iter().map(|each| ("Overdue", each, each.next()));
        let next = status.next.iter().map(|each| ("Next", each, each.next()));
        let row = |(label, reminder, at): (&str, &Reminder, Option<Instant>)| {
            let at = at.map(|at| view.instant(at)).unwrap_or_default();
            format!("{label}: #{} {}, {at}", reminder.id, shorten(&one_line(&reminder.details.message), 80))
        };
        let mut tooltip = Vec::from_iter(status.problem.as_deref().map(|problem| one_line(problem).into_owned()));
        tooltip.extend(waiting.chain(overdue).take(MOST_IN_A_TOOLTIP).chain(next).map(row));
        let class = match status {
            Status { problem: Some(_), .. } => "problem",
            Status { overdue, .. } if !overdue.is_empty() => "overdue",
            Status { waiting, .. } if !waiting.is_empty() => "waiting",
            Status { next: Some(_), .. } => "upcoming",
            Status { next: None, .. } => "none",
        };
        self.value(
            &json!({ "text": markup(&line(status, view)), "tooltip": markup(&tooltip.join("\n")), "class": class }),
        )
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
    if let Some((next, at)) = status.next.as_ref().and_then(|next| Some((next, view.zone.wall(next.next()?)))) {
        let when = match (at.date() - view.today()).num_days() {
            0 => view.clock_format.time(at.time()).to_string(),
            1..7 => format!("{} {}", at.format("%a"), view.clock_format.time(at.time())),
            _ => view.day(at.date()),
        };
        parts.push(format!("next: {}, {when}", name(next)));
    }
    parts.join(" · ")
}
