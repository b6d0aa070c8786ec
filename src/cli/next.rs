use anyhow::Result;

use crate::app;
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::Ui;

/// Show the reminder that rings next
///
/// When piped or with --json, it has the form of `nudj list`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj next"))]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let status = app::status::read(&app::open(context, Access::Existing)?, context.now())?;
        let next = status.overdue.into_iter().chain(status.next).min_by_key(|reminder| reminder.next());
        ui.reminders(next.as_slice(), "nothing is to come", &context.view()?)
    }
}
