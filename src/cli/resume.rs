use anyhow::Result;

use super::act::{self, Explanation};
use crate::app::answer::{Chosen, resume};
use crate::system::context::Context;
use crate::ui::Ui;

/// Start stopped or paused reminders again
///
/// A series goes on from its first occurrence after now, with no backlog but what a pause has kept for it. A pause that
/// has not begun is called off.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj resume 4", "nudj resume --tag work", "nudj resume --all"))]
#[command(group = clap::ArgGroup::new("which").required(true).args(["ids", "all", "tag"]))]
pub(super) struct Args {
    /// The reminders, by id or by words of the message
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
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let report =
            resume(Chosen { words: &self.ids, tag: self.tag.as_deref(), all: self.all, ..Chosen::default() }, context)?;
        act::print(&report, "Resumed ", |_, _, _| Explanation::default(), &context.view()?, ui)
    }
}
