use anyhow::Result;

use super::fail_with;
use crate::app;
use crate::base::problem::fail;
use crate::ical;
use crate::store::{self, Access};
use crate::system::context::Context;
use crate::ui::Ui;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// What is to come, as iCalendar events for other programs
    Ics,
    /// A backup of everything, history included, for `nudj import`
    Json,
}

/// Write the reminders to standard output, as a calendar or a backup
#[derive(clap::Args)]
#[command(before_help = examples!("nudj export > reminders.ics", "nudj export --format json > backup.json"))]
pub struct Args {
    /// The format [default: ics, or json with --json]
    #[arg(long)]
    format: Option<Format>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let store = app::open(context, Access::Existing)?;
        if !store::has_content(&context.db) {
            let cause = format!("there is no database at {}, so there is nothing to export", context.db.display());
            return Err(fail(cause).into());
        }
        if self.format.map_or(ui.json, |format| format == Format::Json) {
            let backup = app::backup::Export::new(&store);
            ui.value(&backup)?;
            return fail_with(&backup.into_problems(), ui);
        }
        // A damaged store may have lost its id, and is exported all the same.
        let (mut writer, mut bad_rows) = (ical::Writer::new(context.now(), store.id().unwrap_or_default()), Vec::new());
        for row in store.salvage_reminders(context.now()) {
            row.map_or_else(|problem| bad_rows.push(problem), |reminder| writer.add(&reminder));
        }
        let (text, losses) = writer.finish();
        if ui.json {
            ui.value(&text)?
        } else {
            ui.raw(&text)?
        }
        losses.iter().for_each(|loss| ui.note(loss));
        fail_with(&bad_rows, ui)
    }
}
