use anyhow::Result;

use super::names::{self, Among};
use crate::app;
use crate::app::change::{remove, remove_forever};
use crate::reminder::State;
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Delete reminders and their history
///
/// `nudj undo` brings them back. To end a reminder and keep it, use `stop`; to acknowledge one occurrence, `done`.
#[derive(clap::Args)]
#[command(visible_alias = "delete", before_help = examples!("nudj rm 4", "nudj rm 4 7", "nudj rm --finished", "nudj rm 4 --forever"))]
pub struct Args {
    /// The reminders, by id or by a part of the message
    #[arg(value_name = "ID", required_unless_present = "finished")]
    ids: Vec<String>,

    /// Every reminder that is finished; stopped ones stay
    #[arg(long, conflicts_with = "ids")]
    finished: bool,

    /// Also erase them from what `undo` keeps, even if they were removed before
    #[arg(long)]
    forever: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let mut ids = names::ids(&self.ids, Among::All, context)?;
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        if self.finished {
            store.each_readable(Which::All, view.now, |each| {
                ids.extend((each.state(view.now) == State::Finished).then_some(each.id))
            })?;
        }
        if ids.is_empty() {
            ui.note("nothing is finished, so nothing changed");
            return if ui.json { ui.value(&ids) } else { Ok(()) };
        }
        let removed =
            if self.forever { remove_forever(&store, &ids, view.now) } else { remove(&store, &ids, view.now) }?;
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
