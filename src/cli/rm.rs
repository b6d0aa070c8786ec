use anyhow::Result;

use super::act;
use crate::app;
use crate::reminder::ReminderId;
use crate::store::{Access, Loaded};
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Delete reminders and their history for good
///
/// This cannot be undone. To end a reminder and keep it, use `stop`; to acknowledge one occurrence, `done`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj rm 4", "nudj rm 4 7"))]
pub struct Args {
    /// The reminders
    #[arg(value_name = "ID", required = true)]
    ids: Vec<ReminderId>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        let removed: Vec<Loaded> = store.write(|| act::distinct(&self.ids).map(|id| store.remove(id)).collect())?;
        if ui.json {
            return ui.value(&json::reminders(removed.iter().flatten(), &view));
        }
        removed.iter().try_for_each(|loaded| match loaded {
            Ok(reminder) => ui.headline("Removed ", reminder),
            Err(bad) => ui.line(format_args!("Removed #{}", bad.id)),
        })
    }
}
