use anyhow::Result;

use super::flags::BacklogFlags;
use crate::app::remove::Remove;
use crate::reminder::Reminder;
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Delete reminders and their history
///
/// `nudj undo` brings them back. To end a reminder and keep it, use `stop`; to acknowledge one occurrence, `done`.
#[derive(clap::Args)]
#[command(visible_alias = "delete", before_help = examples!("nudj rm 4", "nudj rm 4 7 10-15", "nudj rm --finished", "nudj rm 4 --forever"))]
pub(super) struct Args {
    /// The reminders, by id or by words of the message
    #[arg(value_name = "ID", required_unless_present_any = ["finished", "tag", "waiting", "older_than"])]
    #[arg(conflicts_with_all = ["waiting", "older_than"])]
    ids: Vec<String>,

    /// Every reminder with this tag
    #[arg(long, value_name = "TAG", conflicts_with = "ids")]
    tag: Option<String>,

    /// Every reminder that is finished; stopped ones stay
    #[arg(long, conflicts_with_all = ["ids", "waiting", "older_than"])]
    finished: bool,

    #[command(flatten)]
    backlog: BacklogFlags,

    /// Also erase them from what `undo` keeps, even if they were removed before
    #[arg(long)]
    forever: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let backlog = self.backlog.read(&view)?;
        let remove = Remove {
            words: &self.ids,
            tag: self.tag.as_deref(),
            finished: self.finished,
            backlog,
            forever: self.forever,
        };
        let removed = remove.run(context)?;
        if removed.is_empty() {
            ui.note(if self.finished {
                "nothing is finished, so nothing changed"
            } else {
                "nothing has been waiting for that long, so nothing changed"
            });
        }
        let readable: Vec<&Reminder> = removed.iter().filter_map(|(_, reminder)| reminder.as_ref()).collect();
        if ui.json {
            return ui.value(&json::reminders(readable, &view));
        }
        ui.headlines("Removed ", &readable)?;
        for (id, _) in removed.iter().filter(|(_, reminder)| reminder.is_none()) {
            ui.line(format_args!("Removed #{id}"))?;
        }
        if !self.forever && !removed.is_empty() {
            ui.hint("this can be undone with: nudj undo");
        }
        Ok(())
    }
}
