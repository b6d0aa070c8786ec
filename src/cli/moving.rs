use anyhow::Result;

use super::act::{self, Said};
use super::names::{self, Among};
use crate::app::change::{Choice, Outcome};
use crate::phrase;
use crate::reminder::{Entry, Reminder};
use crate::system::context::Context;
use crate::ui::Ui;

/// Move one occurrence, earlier or later
///
/// The rest of the series stays, and the warnings move with it. A time alone keeps its day, and a day alone keeps its
/// time. To change every occurrence, use `edit`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj move 4 --to thursday",
    "nudj move 4 next --to 3pm",
    "nudj move 4 25 December --to 23 December 5pm",
))]
pub struct Args {
    /// The reminder, by id or by a part of the message
    id: String,

    /// The day or time of the occurrence, or `next` [default: what has just fired, or else the next]
    date: Vec<String>,

    /// Its new time, in English
    #[arg(long, value_name = "PHRASE", num_args = 1.., required = true)]
    to: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let id = names::one(&self.id, Among::Live, context)?;
        let (view, setting) = (context.view()?, context.setting()?);
        let words = self.date.join(" ");
        let is_next = words.eq_ignore_ascii_case("next");
        let within = (!words.is_empty() && !is_next).then(|| phrase::read_stretch(&words, &setting)).transpose()?;
        let mut notes = Vec::new();
        let outcomes = act::apply(context, "move", Choice::Ids(&[id]), |reminder, _| {
            let (key, due) = match &within {
                Some(within) => reminder.one_to_move(within, view.now),
                None if is_next => reminder.next_to_move(view.now),
                None => reminder.current_to_move(view.now),
            }?;
            let (to, readings) = phrase::read_destination(&self.to.join(" "), &setting, due)?;
            notes = readings;
            reminder.move_to((key, due), act::in_zone(to, reminder.zone()), view.now)
        })?;
        let changed = |reminder: &Reminder, entry: &Entry| {
            let ends = [("from", entry.due), ("to  ", entry.until)].into_iter();
            let lines = ends.filter_map(|(label, at)| Some(format!("{label}  {}", view.instant(at?)))).collect();
            let waiting = reminder.waiting().map(|fired| format!("{} is still waiting", view.instant(fired.due)));
            let was_due = words.is_empty() && entry.due <= Some(view.now) && reminder.schedule().is_series();
            let hint = was_due.then(|| format!("to move the coming one: nudj move {} next --to ...", reminder.id));
            Said { lines, notes: waiting.into_iter().collect(), hint }
        };
        let unchanged = |outcome: &Outcome| format!("#{} is already due then, so nothing changed", outcome.reminder.id);
        act::report(&outcomes, &view, ui, "Moved ", changed, unchanged)?;
        notes.iter().for_each(|note| ui.note(&note.text));
        Ok(())
    }
}
