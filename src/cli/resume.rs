use anyhow::Result;

use super::act;
use crate::reminder::{ReminderId, State};
use crate::store::Store;
use crate::system::context::Context;
use crate::ui::Ui;

/// Start stopped or paused reminders again
///
/// A series goes on from its first occurrence after now, with no backlog.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj resume 4", "nudj resume --tag work", "nudj resume --all"))]
#[command(group = clap::ArgGroup::new("which").required(true).args(["ids", "all", "tag"]))]
pub struct Args {
    /// The reminders
    #[arg(value_name = "ID")]
    ids: Vec<ReminderId>,

    /// Every paused reminder
    #[arg(long)]
    all: bool,

    /// Every paused reminder with this tag
    #[arg(long, value_name = "TAG")]
    tag: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let choose = |store: &Store| match self.ids[..] {
            [] => act::in_state(store, State::Paused, self.tag.as_deref(), view.now),
            _ => act::by_ids(store, &self.ids, view.now),
        };
        let outcomes = act::apply(context, choose, |reminder| reminder.resume(view.now))?;
        if outcomes.is_empty() {
            ui.note("nothing is paused, so nothing changed");
        }
        act::report(
            &outcomes,
            &view,
            ui,
            "Resumed ",
            |_| None,
            |each| format!("#{} is already active, so nothing changed", each.id),
        )
    }
}
