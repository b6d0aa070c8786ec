use anyhow::Result;
use serde::Serialize;

use super::names::{self, Among};
use crate::app;
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Show one reminder, its next occurrences and its recent history
#[derive(clap::Args)]
#[command(before_help = examples!("nudj show 4"))]
pub struct Args {
    /// The reminder, by id or by a part of the message
    id: String,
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
        let id = names::one(&self.id, Among::All, context)?;
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        let reminder = store.get(id, view.now)?;
        let times: Vec<_> = reminder.upcoming(view.now).take(SHOWN as usize).collect();
        let history = store.history(Some(id), None, i64::MAX, SHOWN)?;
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
