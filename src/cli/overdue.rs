use anyhow::Result;

use crate::app;
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::Ui;

/// List what is past its time and not answered, oldest first
///
/// When piped or with --json, it has the form of `nudj list`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj overdue"))]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let status = app::status::read(&app::open(context, Access::Existing)?, context.now())?;
        let mut all = [status.waiting, status.overdue].concat();
        all.sort_by_key(|each| (each.waiting().map(|waiting| waiting.due).or(each.next()), each.id));
        all.dedup_by_key(|each| each.id);
        ui.reminders(&all, "nothing is overdue", &context.view()?)
    }
}
