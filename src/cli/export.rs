use anyhow::Result;

use super::exit::fail_with;
use crate::app::export::{CalendarExport, Exporter};
use crate::system::context::Context;
use crate::ui::Ui;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ExportFormat {
    /// What is to come, as iCalendar events for other programs
    Ics,
    /// A backup of everything, history included, for `nudj import`
    Json,
}

/// Write the reminders to standard output, as a calendar or a backup
#[derive(clap::Args)]
#[command(before_help = examples!("nudj export > reminders.ics", "nudj export --format json > backup.json"))]
pub(super) struct Args {
    /// The format [default: ics, or json with --json]
    #[arg(long)]
    format: Option<ExportFormat>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let export = Exporter::open(context)?;
        if self.format.map_or(ui.json, |format| format == ExportFormat::Json) {
            let backup = export.backup();
            ui.value(&backup)?;
            return fail_with(&backup.into_problems(), ui);
        }
        let CalendarExport { text, losses, bad_rows } = export.calendar(context.now());
        if ui.json {
            ui.value(&text)?
        } else {
            ui.raw(&text)?
        }
        for loss in &losses {
            ui.note(loss);
        }
        fail_with(&bad_rows, ui)
    }
}
