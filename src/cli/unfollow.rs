use anyhow::Result;
use serde_json::json;

use super::install::update_the_sync_job;
use crate::app::follow;
use crate::base::english::count;
use crate::base::text::one_line;
use crate::system::context::Context;
use crate::ui::Ui;

/// Stop following a source, and remove its reminders
#[derive(clap::Args)]
#[command(before_help = examples!("nudj unfollow work"))]
pub(super) struct Args {
    /// The source, as `nudj follow` lists it
    name: String,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let removed = follow::stop(&self.name, context)?;
        update_the_sync_job(&context.later()?)?;
        if ui.json {
            return ui.value(&json!({ "name": self.name, "removed": removed }));
        }
        ui.line(format_args!("Unfollowed {}: {} removed", one_line(&self.name), count(removed, "reminder")))
    }
}
