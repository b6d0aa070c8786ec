use anyhow::Result;
use serde::Serialize;

use crate::app;
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Show one reminder, its next occurrences and its recent history
#[derive(clap::Args)]
#[command(before_help = examples!("nudj show 4"))]
pub struct Args {
    /// The reminder, by id or by words of the message
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

const SHOWN: u32 = 5;

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    reminder: json::ReminderJson<'a>,
    occurrences: Vec<json::Time>,
    history: Vec<json::EntryJson<'a>>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let (reminder, history) = app::history::show(&self.ids, SHOWN, context)?;
        let times: Vec<_> = reminder.upcoming(view.now).take(SHOWN as usize).collect();
        if !ui.json {
            return ui.details(&reminder, &times, &history, &view);
        }
        ui.value(&Shown {
            reminder: json::reminder(&reminder, &view),
            occurrences: times.iter().map(|at| view.zone.local(*at)).collect(),
            history: history.iter().map(|row| json::entry(row, &view)).collect(),
        })
    }
}
