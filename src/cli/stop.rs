use anyhow::Result;

use super::act::{self, Explanation};
use crate::app::answer::stop;
use crate::system::context::Context;
use crate::ui::Ui;

/// End reminders, keeping them and their history
///
/// Nothing more fires, and they leave `list` until `resume`. For a break that ends by itself, use `pause`; to
/// acknowledge one occurrence, `done`; to delete, `rm`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj stop 4", "nudj stop 4 7"))]
pub(super) struct Args {
    /// The reminders, by id or by words of the message
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        act::print(&stop(&self.ids, context)?, "Stopped ", |_, _, _| Explanation::default(), &context.view()?, ui)
    }
}
