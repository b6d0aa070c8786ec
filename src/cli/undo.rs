use anyhow::Result;

use crate::app;
use crate::app::undo::Report;
use crate::base::english::count;
use crate::reminder::Reminder;
use crate::store::{Access, CHANGES_KEPT, DAYS_KEPT, Loaded};
use crate::system::context::Context;
use crate::ui::{Ui, json};
use crate::zone::Viewpoint;

/// How many of a large change's reminders are printed.
const MOST_PRINTED: usize = 20;

/// Take back the last change, yours or a sync's
///
/// Repeat it to go further back: 100 changes or 30 days. What has been shown since is not shown again, and what fell
/// due meanwhile still fires.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj undo"))]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let report = app::undo::undo(&app::open(context, Access::Existing)?, view.now)?;
        if ui.json {
            ui.value(&json::undone(report.as_ref(), &view))?;
        }
        match report {
            None => {
                ui.note(format!("there is nothing to undo; it reaches back {CHANGES_KEPT} changes or {DAYS_KEPT} days"))
            }
            Some(Report { change, restored, removed }) if restored.is_empty() && removed.is_empty() => {
                ui.note(format!("`{}` cannot be undone, so there is nothing to undo of it", change.command));
                ui.hint("to reverse the change before that, repeat: nudj undo");
            }
            Some(_) if ui.json => {}
            Some(report) => print(&report, &view, ui)?,
        }
        Ok(())
    }
}

fn print(Report { change, restored, removed }: &Report, view: &Viewpoint, ui: &mut Ui) -> Result<()> {
    ui.line(format_args!("Undid `{}` from {}", change.command, view.when(change.at)))?;
    print_all("Restored ", restored, ui, |ui, verb, reminder| {
        ui.summary(verb, reminder, view)?;
        ui.standing(reminder, view)
    })?;
    print_all("Removed ", removed, ui, Ui::headline)
}

fn print_all(
    verb: &str,
    all: &[Loaded],
    ui: &mut Ui,
    print_one: impl Fn(&mut Ui, &str, &Reminder) -> Result<()>,
) -> Result<()> {
    for loaded in all.iter().take(MOST_PRINTED) {
        match loaded {
            Ok(reminder) => print_one(ui, verb, reminder)?,
            Err(bad) => ui.line(format_args!("{verb}#{}", bad.id))?,
        }
    }
    match all.len().saturating_sub(MOST_PRINTED) {
        0 => Ok(()),
        rest => ui.line(format_args!("{verb}{}", count(rest, "more reminder"))),
    }
}
