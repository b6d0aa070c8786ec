use anyhow::Result;

use crate::app;
use crate::app::change::{remove, remove_forever};
use crate::reminder::ReminderId;
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Delete reminders and their history
///
/// `nudj undo` brings them back. To end a reminder and keep it, use `stop`; to acknowledge one occurrence, `done`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj rm 4", "nudj rm 4 7", "nudj rm 4 --forever"))]
pub struct Args {
    /// The reminders
    #[arg(value_name = "ID", required = true)]
    ids: Vec<ReminderId>,

    /// Also erase them from what `undo` keeps, even if they were removed before
    #[arg(long)]
    forever: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        let removed = if self.forever {
            remove_forever(&store, &self.ids, view.now)
        } else {
            remove(&store, &self.ids, view.now)
        }?;
        if ui.json {
            return ui.value(&json::reminders(removed.iter().filter_map(|(_, reminder)| reminder.as_ref()), &view));
        }
        for (id, reminder) in &removed {
            match reminder {
                Some(reminder) => ui.headline("Removed ", reminder)?,
                None => ui.line(format_args!("Removed #{id}"))?,
            }
        }
        if !self.forever {
            ui.hint("this can be undone with: nudj undo");
        }
        Ok(())
    }
}
