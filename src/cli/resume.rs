use anyhow::Result;

use super::act::{self, Said};
use super::names::{self, Among};
use crate::app::change::Outcome;
use crate::reminder::Reminder;
use crate::system::context::Context;
use crate::ui::Ui;

/// Start stopped or paused reminders again
///
/// A series goes on from its first occurrence after now, with no backlog but what a pause has kept for it. A pause that
/// has not begun is called off.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj resume 4", "nudj resume --tag work", "nudj resume --all"))]
#[command(group = clap::ArgGroup::new("which").required(true).args(["ids", "all", "tag"]))]
pub struct Args {
    /// The reminders, by id or by a part of the message
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Every paused reminder
    #[arg(long)]
    all: bool,

    /// Every paused reminder with this tag
    #[arg(long, value_name = "TAG")]
    tag: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let ids = names::ids(&self.ids, Among::Resumable, context)?;
        let view = context.view()?;
        let has_pause = |reminder: &Reminder| reminder.pause_ahead(view.now).is_some();
        let group = (&ids[..], self.tag.as_deref());
        let outcomes =
            act::apply_to_group(context, "resume", group, ("paused", &has_pause), |each, _| each.resume(view.now))?;
        if outcomes.is_empty() {
            ui.note("nothing is paused, so nothing changed");
        }
        let unchanged = |outcome: &Outcome| format!("#{} is already active, so nothing changed", outcome.reminder.id);
        act::report(&outcomes, &view, ui, "Resumed ", |_, _| Said::default(), unchanged)
    }
}
