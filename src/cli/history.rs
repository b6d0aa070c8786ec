use anyhow::Result;

use crate::app;
use crate::reminder::ReminderId;
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Show what fired and what was done about it, newest first
///
/// The last 1,000 rows of each reminder are kept. When piped, each is one line of tab-separated id, message, due time,
/// actual time, outcome and missed count.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj history", "nudj history 4 -n 10"))]
pub struct Args {
    /// Only this reminder
    id: Option<ReminderId>,

    /// Only the newest rows
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: Option<u32>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        self.id.map(|id| store.get(id, view.now)).transpose()?;
        let rows = store.history(self.id, self.count)?;
        if ui.json {
            return ui.value(&json::history(&rows, &view));
        }
        if rows.is_empty() && ui.is_terminal() {
            ui.note("nothing has happened yet");
            return Ok(());
        }
        ui.history(&rows, &view)
    }
}
