use anyhow::Result;

use super::agenda;
use crate::app::look::agenda::AgendaQuery;
use crate::system::context::Context;
use crate::ui::Ui;

/// Show what is waiting, and what is still to come today
///
/// When piped or with --json, it has the rows of `nudj agenda`. Those that are waiting come first, with their due
/// times.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj today", "nudj today --tag work"))]
pub(super) struct Args {
    #[command(flatten)]
    rows: agenda::RowFlags,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let query = AgendaQuery { has_what_is_waiting: true, ..self.rows.query("", "today", ui) };
        agenda::print(&query, context, ui)
    }
}
