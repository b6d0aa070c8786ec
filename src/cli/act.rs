//! Prints the report of the commands that answer reminders: `done`, `skip`, `snooze`, `move`, `pause`, `stop` and
//! `resume`.

use anyhow::Result;

use crate::app::answer::AnswerReport;
use crate::app::change::{ChangeOutcome, ChangeStep};
use crate::base::english::count;
use crate::reminder::{Entry, MAX_MISSED, Overdue, Reminder, ReminderId};
use crate::ui::reminders::{MOST_IN_FULL, NAMED_OF_MANY};
use crate::ui::wording::stretch;
use crate::ui::{Ui, json};
use crate::zone::Viewpoint;

/// What a command says about one reminder that it changed.
#[derive(Default)]
pub(super) struct Explanation {
    /// The lines under the reminder's headline.
    pub lines: Vec<String>,
    pub notes: Vec<String>,
    pub hint: Option<String>,
}

/// Prints each reminder that changed, with what `explain` says about it, and a note for each that did not.
pub(super) fn print(
    report: &AnswerReport,
    verb: &str,
    explain: impl Fn(&Reminder, &Entry, &Viewpoint) -> Explanation,
    view: &Viewpoint,
    ui: &mut Ui,
) -> Result<()> {
    if ui.json {
        ui.value(&json::reminders(report.outcomes.iter().map(|outcome| &outcome.reminder), view))?;
    }
    if report.outcomes.len() > MOST_IN_FULL {
        return print_in_short(report, verb, explain, view, ui);
    }
    for ChangeOutcome { reminder, step } in &report.outcomes {
        let explanation = match step {
            ChangeStep::Changed(entry) => explain(reminder, entry, view),
            ChangeStep::Unchanged(why) => {
                ui.note(why);
                continue;
            }
        };
        if !ui.json {
            ui.headline(verb, reminder)?;
            for line in &explanation.lines {
                ui.hanging("  ", line)?;
            }
            ui.next_line(reminder, view)?;
        }
        for note in &explanation.notes {
            ui.note(note);
        }
        if let Some(hint) = &explanation.hint {
            ui.hint(hint);
        }
    }
    for note in &report.notes {
        ui.note(note);
    }
    Ok(())
}

/// Prints a report of many reminders as their number, the first few headlines and the first few notes.
fn print_in_short(
    report: &AnswerReport,
    verb: &str,
    explain: impl Fn(&Reminder, &Entry, &Viewpoint) -> Explanation,
    view: &Viewpoint,
    ui: &mut Ui,
) -> Result<()> {
    let mut changed = Vec::new();
    let mut notes = report.notes.clone();
    for ChangeOutcome { reminder, step } in &report.outcomes {
        match step {
            ChangeStep::Changed(entry) => {
                changed.push(reminder);
                notes.extend(explain(reminder, entry, view).notes);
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
pub(super) fn occurrences(run: &Overdue, id: ReminderId, view: &Viewpoint) -> String {
    let more = if run.missed == MAX_MISSED { " or more" } else { "" };
    format!("{}{more} of #{id}, {}", count(run.missed + 1, "occurrence"), stretch(run.first.due, run.last.due, view))
}
