use anyhow::Result;
use serde::Serialize;

use crate::app;
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Show one reminder, its next occurrences and its recent history
#[derive(clap::Args)]
#[command(before_help = examples!("nudj show 4"))]
pub(super) struct Args {
    /// The reminder, by id or by words of the message
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

/// How many occurrences, and how many rows of the history, are shown.
const SHOWN: u32 = 5;

#[derive(Serialize)]
struct ShowJson<'a> {
    #[serde(flatten)]
    reminder: json::ReminderJson<'a>,
    occurrences: Vec<json::JsonTime>,
    history: Vec<json::EntryJson<'a>>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let (reminder, history) = app::history::show(&self.ids, SHOWN, context)?;
        let times: Vec<_> = reminder.upcoming(view.now).take(SHOWN as usize).collect();
        if !ui.json {
            return ui.details(&reminder, &times, &history, &view);
        }
        ui.value(&ShowJson {
            reminder: json::reminder(&reminder, &view),
            occurrences: times.iter().map(|at| view.zone.local(*at)).collect(),
            history: history.iter().map(|row| json::entry(row, &view)).collect(),
        })
    }
}
