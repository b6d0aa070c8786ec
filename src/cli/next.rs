use anyhow::Result;

use crate::app;
use crate::system::context::Context;
use crate::ui::Ui;

/// Show the reminder that rings next
///
/// When piped or with --json, it has the form of `nudj list`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj next"))]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let next = app::look::status::next(context)?;
        ui.reminders(next.as_slice(), "nothing is to come", &context.view()?)
    }
}
