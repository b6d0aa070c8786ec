//! The one report of the commands that act on reminders.

use anyhow::Result;

use crate::app::answer::AnswerReport;
use crate::app::change::{ChangeOutcome, ChangeStep};
use crate::base::english::count;
use crate::reminder::{Entry, MAX_MISSED, Overdue, Reminder, ReminderId};
use crate::ui::reminders::{MOST_IN_FULL, NAMED_OF_MANY, stretch};
use crate::ui::{Ui, json};
use crate::zone::Viewpoint;

/// What is said of one reminder that an action changed.
#[derive(Default)]
pub struct Said {
    /// Printed under the heading.
    pub lines: Vec<String>,
    pub notes: Vec<String>,
    pub hint: Option<String>,
}

/// Prints what changed under a heading, and gives a note for what did not.
pub fn print(
    report: &AnswerReport,
    verb: &str,
    said: impl Fn(&Reminder, &Entry, &Viewpoint) -> Said,
    view: &Viewpoint,
    ui: &mut Ui,
) -> Result<()> {
    if ui.json {
        ui.value(&json::reminders(report.outcomes.iter().map(|outcome| &outcome.reminder), view))?;
    }
    if report.outcomes.len() > MOST_IN_FULL {
        return print_in_short(report, verb, said, view, ui);
    }
    for ChangeOutcome { reminder, step } in &report.outcomes {
        let said = match step {
            ChangeStep::Changed(entry) => said(reminder, entry, view),
            ChangeStep::Unchanged(why) => {
                ui.note(why);
                continue;
            }
        };
        if !ui.json {
            ui.headline(verb, reminder)?;
            for line in &said.lines {
                ui.hanging("  ", line)?;
            }
            ui.next_line(reminder, view)?;
        }
        for note in &said.notes {
            ui.note(note);
        }
        if let Some(hint) = &said.hint {
            ui.hint(hint);
        }
    }
    for note in &report.notes {
        ui.note(note);
    }
    Ok(())
}

fn print_in_short(
    report: &AnswerReport,
    verb: &str,
    said: impl Fn(&Reminder, &Entry, &Viewpoint) -> Said,
    view: &Viewpoint,
    ui: &mut Ui,
) -> Result<()> {
    let (mut changed, mut notes) = (Vec::new(), report.notes.clone());
    for ChangeOutcome { reminder, step } in &report.outcomes {
        match step {
            ChangeStep::Changed(entry) => {
                changed.push(reminder);
                notes.extend(said(reminder, entry, view).notes);
            }
            ChangeStep::Unchanged(why) => notes.push(why.clone()),
        }
    }
    if !ui.json {
        ui.headlines(verb, &changed)?;
    }
    for note in notes.iter().take(NAMED_OF_MANY) {
        ui.note(note);
    }
    if notes.len() > NAMED_OF_MANY {
        ui.note(format!("and {}", count(notes.len() - NAMED_OF_MANY, "other note")));
    }
    Ok(())
}

/// Like `3 occurrences of #4, Thu 14 Jan 09:00 through Sat 16 Jan 09:00`.
pub fn occurrences(run: &Overdue, id: ReminderId, view: &Viewpoint) -> String {
    let more = if run.missed == MAX_MISSED { " or more" } else { "" };
    format!("{}{more} of #{id}, {}", count(run.missed + 1, "occurrence"), stretch(run.first.due, run.last.due, view))
}
