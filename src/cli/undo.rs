use anyhow::Result;

use crate::app::undo::{self, UndoReport, UndoTarget};
use crate::base::english::count;
use crate::reminder::Reminder;
use crate::store::{DAYS_KEPT, Loaded};
use crate::system::context::Context;
use crate::ui::{Ui, json};
use crate::zone::Viewpoint;

/// How many of a large change's reminders are printed.
const MOST_PRINTED: usize = 20;

/// Take back your last change, or one from the list
///
/// Repeat it to go further back, for up to 30 days. It takes only what you did on this machine, never what a sync
/// brought. What has been shown since is not shown again, and what fell due meanwhile still fires. `nudj redo` makes
/// the change again.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj undo", "nudj undo --list", "nudj undo 12"))]
pub(super) struct Args {
    /// The change with this number in the list, unless a later one has touched its reminders
    #[arg(value_name = "N")]
    number: Option<i64>,

    /// Show the changes, newest first, and change nothing
    #[arg(long, conflicts_with = "number")]
    list: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if self.list {
            return ui.journal(&undo::list(context)?, &context.view()?);
        }
        reverse(self.number.map_or(UndoTarget::Own, UndoTarget::Numbered), context, ui)
    }
}

pub(super) fn reverse(which: UndoTarget, context: &Context, ui: &mut Ui) -> Result<()> {
    let view = context.view()?;
    let report = undo::reverse(which, context)?;
    if ui.json {
        ui.value(&json::undone(report.as_ref(), &view))?;
    }
    match (report, which) {
        (None, UndoTarget::Undo) => ui.note("there is nothing to redo"),
        (None, _) => {
            ui.note(format!("there is nothing to undo; it reaches back {DAYS_KEPT} days, to your own changes"))
        }
        (Some(report), _) if report.is_of_an_erasure() => {
            ui.note(format!("`{}` cannot be undone, so there is nothing to undo of it", report.change.command));
            ui.hint("to reverse the change before that, repeat: nudj undo");
        }
        (Some(report), _) => {
            if !ui.json {
                print(&report, &view, ui)?;
            }
            for id in &report.back_already {
                ui.note(format!("a sync or an import has brought one of them back already, as #{id}"));
            }
            if !report.removed.is_empty() && !report.is_redone {
                ui.hint("to have that back: nudj redo");
            }
        }
    }
    Ok(())
}

fn print(
    UndoReport { change, is_redone, restored, removed, .. }: &UndoReport,
    view: &Viewpoint,
    ui: &mut Ui,
) -> Result<()> {
    let verb = if *is_redone { "Redid" } else { "Undid" };
    ui.line(format_args!("{verb} `{}` from {}", change.command, view.when(change.at)))?;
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
