use anyhow::Result;

use super::names::{self, Among};
use crate::app;
use crate::base::english::count;
use crate::phrase;
use crate::store::{Access, HistoryRow};
use crate::system::context::Context;
use crate::ui::Ui;

/// Show what fired and what was done about it, newest first
///
/// The last 1,000 rows of each reminder are kept. When piped, each is one line of tab-separated id, message, due time,
/// actual time, outcome and missed count.
#[derive(clap::Args)]
#[command(visible_alias = "log", before_help = examples!("nudj history", "nudj history 4 -n 10", "nudj history --missed --since monday"))]
pub struct Args {
    /// Only this reminder, by id or by a part of the message
    id: Option<String>,

    /// Only from this day or time on, like yesterday, monday or 2 weeks ago
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    since: Vec<String>,

    /// Only what fired and was replaced without an answer
    #[arg(long)]
    missed: bool,

    /// Only the newest rows
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: Option<u32>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let id = self.id.as_deref().map(|word| names::one(word, Among::All, context)).transpose()?;
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        id.map(|id| store.get(id, view.now)).transpose()?;
        let read = || phrase::read_past(&self.since.join(" "), &context.setting()?);
        let since = (!self.since.is_empty()).then(read).transpose()?.map(|since| *since.start());
        let missed = self.missed.then(|| app::history::missed(&store, id, since, view.now)).transpose()?;
        let is_wanted =
            |row: &HistoryRow| missed.as_ref().is_none_or(|missed| missed.places.binary_search(&row.place).is_ok());
        let rows = app::history::rows(&store, id, since).filter(|row| row.as_ref().map_or(true, is_wanted));
        let written = ui.history(rows.take(self.count.map_or(usize::MAX, |count| count as usize)), &view)?;
        let never_shown = missed.map_or(0, |missed| missed.never_shown);
        if written == 0 && ui.is_terminal() && !ui.json {
            ui.note(match (self.missed, since) {
                (true, _) => "nothing that fired went unanswered".into(),
                (false, Some(since)) => format!("nothing has happened since {}", view.instant(since)),
                (false, None) => "nothing has happened yet".into(),
            });
        }
        if never_shown > 0 {
            ui.note(format!(
                "{} passed while no tick ran; they are the missed counts in `nudj history`",
                count(never_shown, "other occurrence")
            ));
        }
        Ok(())
    }
}
