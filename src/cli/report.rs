use anyhow::Result;

use crate::app::history::Query;
use crate::app::report::report;
use crate::system::context::Context;
use crate::ui::Ui;

/// Show what was done, skipped and missed
///
/// For each reminder it gives the counts and the missed times, and on a terminal a grid of days. A dose that was
/// entered later, or answered on another machine, is not missed. It says where its record has a gap.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj report", "nudj report pills --since 3 months ago", "nudj report --tag health"))]
pub(super) struct Args {
    /// Only these reminders, by id or by words of the message
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Only those with this tag
    #[arg(long, value_name = "TAG", conflicts_with = "ids")]
    tag: Option<String>,

    /// From this day or time on, like 1 January or 3 months ago [default: the last 30 days]
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    since: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let query = Query::new(&self.ids, self.tag.as_deref(), &self.since.join(" "), context)?;
        ui.report(&report(&query, context)?, &context.view()?)
    }
}
