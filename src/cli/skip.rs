use anyhow::Result;

use super::act::{self, Said};
use crate::app::change::Outcome;
use crate::phrase;
use crate::reminder::{Entry, Reminder, ReminderId};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::reminders::stretch;

/// Drop the waiting occurrence, the next one, or those on a day
///
/// The rest of the series stays, and the occurrence does not count as done. To have it at another time instead, use
/// `snooze` or `move`; for a longer break, `pause`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj skip           # the last notification",
    "nudj skip 4         # what is waiting, or else the next",
    "nudj skip 4 next",
    "nudj skip 4 24 Dec to 2 Jan",
    "nudj skip 4 --undo",
))]
pub struct Args {
    /// The reminder [default: that of the last notification]
    id: Option<ReminderId>,

    /// A day, a time, a range of days, or `next` [default: what is waiting or due, or else the next occurrence]
    date: Vec<String>,

    /// Put back the latest skip, or what is skipped or excepted on that day
    #[arg(long, requires = "id")]
    undo: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (view, setting) = (context.view()?, context.setting()?);
        let (now, words) = (view.now, self.date.join(" "));
        let is_next = words.eq_ignore_ascii_case("next");
        let days = (!words.is_empty() && !is_next).then(|| phrase::read_stretch(&words, &setting)).transpose()?;
        let command = if self.undo { "skip --undo" } else { "skip" };
        let choice = act::ids_or_last_shown(self.id.as_slice());
        let outcomes = act::apply(context, command, choice, |reminder, aim| match days.clone() {
            days if self.undo => reminder.unskip(days, now),
            Some(days) => reminder.skip_within(days, now),
            None if is_next => reminder.skip_next(now),
            None => reminder.skip(aim, now),
        })?;
        if outcomes.is_empty() {
            ui.note(act::REMOVED);
        }
        let (verb, label) = if self.undo { ("Put back ", "from") } else { ("Skipped ", "skip") };
        let changed = |reminder: &Reminder, entry: &Entry| {
            let dropped = entry.due.map(|first| stretch(first, entry.until.unwrap_or(first), &view));
            let was_due = words.is_empty() && !self.undo && entry.due <= Some(now);
            let has_next = reminder.schedule().is_series() && reminder.next().is_some();
            Said {
                lines: Vec::from_iter(dropped.map(|dropped| format!("{label}  {dropped}"))),
                hint: (was_due && has_next).then(|| format!("to skip the coming one: nudj skip {} next", reminder.id)),
                ..Said::default()
            }
        };
        let unchanged = |Outcome { reminder, .. }: &Outcome| {
            format!("the last notification, of #{}, is no longer waiting, so nothing changed", reminder.id)
        };
        act::report(&outcomes, &view, ui, verb, changed, unchanged)
    }
}
