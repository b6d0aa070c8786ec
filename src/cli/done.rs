use anyhow::Result;

use super::act;
use crate::reminder::{Entry, Reminder, ReminderId, State};
use crate::store::Store;
use crate::system::context::Context;
use crate::ui::Ui;

/// Acknowledge what fired or is due
///
/// It finishes a one-off, and a series goes on. On a series with nothing waiting it changes nothing, so typing it twice
/// is safe. To drop an occurrence without doing it, use `skip`; to end a series, `stop`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj done           # the last one fired", "nudj done 4 7", "nudj done 4 --early"))]
pub struct Args {
    /// The reminders [default: the last one fired]
    #[arg(value_name = "ID")]
    ids: Vec<ReminderId>,

    /// Complete the coming occurrence, so that it does not fire
    #[arg(long, requires = "ids")]
    early: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let now = view.now;
        let choose = |store: &Store| match self.ids[..] {
            [] => Ok(vec![act::last_fired(store, "done", now)?]),
            _ => act::by_ids(store, &self.ids, now),
        };
        let is_named = !self.ids.is_empty();
        let outcomes = act::apply(context, choose, |reminder| {
            // Without an id, a one-off that was given a new time since it fired is not what is meant.
            if is_named || reminder.progress.waiting.is_some() { reminder.done(self.early, now) } else { Ok(None) }
        })?;
        let detail = |entry: &Entry| entry.due.map(|due| format!("due   {}", view.instant(due)));
        let unchanged = |reminder: &Reminder| match (reminder.id, reminder.progress.state) {
            (id, State::Active) => {
                format!(
                    "#{id} has nothing waiting, so nothing changed; to complete the coming one: nudj done {id} --early"
                )
            }
            (id, state) => format!("#{id} is {state} and has nothing waiting, so nothing changed"),
        };
        act::report(&outcomes, &view, ui, "Done ", detail, unchanged)
    }
}
