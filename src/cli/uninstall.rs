use anyhow::Result;

use super::exit::fail_with;
use crate::base::problem::Problem;
use crate::install::{Scheduler, desktop_entry};
use crate::system::context::Context;
use crate::system::job_file::Stamp;
use crate::ui::Ui;

/// Undo `nudj install`, keeping the reminders
#[derive(clap::Args)]
#[command(before_help = examples!("nudj uninstall"))]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        context.job_file().clear_stamps(&[Stamp::Installed, Stamp::Lingered]);
        context.job_file().of_sync().clear_stamps(&[Stamp::Installed]);
        let mut changes = Vec::new();
        let mut problems = Vec::new();
        for scheduler in Scheduler::ALL {
            match scheduler.uninstall() {
                Ok(made) => changes.extend(made),
                Err(error) => problems.push(Problem::from(&error)),
            }
        }
        match desktop_entry::uninstall() {
            Ok(Some(change)) => changes.push(change),
            Ok(None) => {}
            Err(error) => problems.push(Problem::from(&error)),
        }
        if ui.json {
            ui.value(&serde_json::json!({ "changes": changes }))?;
        } else if !changes.is_empty() {
            ui.changes("Uninstalled; the reminders are kept, but nothing will show them", &changes)?;
        } else if problems.is_empty() {
            ui.line("Nothing was installed")?;
        }
        fail_with(&problems, ui)
    }
}
