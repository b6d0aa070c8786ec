use anyhow::Result;

use crate::app;
use crate::system::context::Context;
use crate::ui::Ui;

/// List what is past its time and not answered, oldest first
///
/// When piped or with --json, it has the form of `nudj list`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj overdue"))]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let all = app::look::status::past_due(context)?;
        ui.reminders(&all, "nothing is overdue", &context.view()?)
    }
}
