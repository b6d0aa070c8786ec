use anyhow::Result;

use super::act;
use crate::phrase;
use crate::reminder::{Entry, ReminderId};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::reminders::stretch;

/// Drop the next occurrence, or those on a day
///
/// The rest of the series stays, and the occurrence does not count as done. To have it later instead, use `snooze`; for
/// a longer break, `pause`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj skip 4", "nudj skip 4 25 December", "nudj skip 4 24 Dec to 2 Jan", "nudj skip 4 --undo"))]
pub struct Args {
    /// The reminder
    id: ReminderId,

    /// The day, time, or range of days [default: only the next occurrence]
    date: Vec<String>,

    /// Put back the latest skip, or what was skipped on that day
    #[arg(long)]
    undo: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (view, setting) = (context.view()?, context.setting()?);
        let days = (!self.date.is_empty()).then(|| phrase::read_stretch(&self.date.join(" "), &setting)).transpose()?;

        let outcomes = act::apply(
            context,
            |store| act::by_ids(store, &[self.id], view.now),
            |reminder| match self.undo {
                true => reminder.unskip(days.clone(), view.now),
                false => reminder.skip(days.clone(), view.now),
            },
        )?;
        let (verb, label) = if self.undo { ("Put back ", "from") } else { ("Skipped ", "skip") };
        let detail = |entry: &Entry| {
            entry.due.map(|first| format!("{label}  {}", stretch(first, entry.until.unwrap_or(first), &view)))
        };
        act::report(&outcomes, &view, ui, verb, detail, |_| String::new())
    }
}
