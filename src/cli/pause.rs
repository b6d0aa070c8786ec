use anyhow::Result;
use chrono::NaiveTime;

use super::act;
use crate::phrase;
use crate::reminder::{Entry, ReminderId, State};
use crate::store::Store;
use crate::system::context::Context;
use crate::ui::Ui;

/// Silence reminders for a while
///
/// A series drops what falls in the pause, and a one-off fires when it ends. Unlike `stop`, a pause can end by itself
/// and stays in `list`; unlike `skip`, it covers any number of days.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj pause 4", "nudj pause --tag work --until monday", "nudj pause --all --until 3 March"))]
#[command(group = clap::ArgGroup::new("which").required(true).args(["ids", "all", "tag"]))]
pub struct Args {
    /// The reminders
    #[arg(value_name = "ID")]
    ids: Vec<ReminderId>,

    /// Every active reminder
    #[arg(long)]
    all: bool,

    /// Every active reminder with this tag
    #[arg(long, value_name = "TAG")]
    tag: Option<String>,

    /// End the pause at the start of this day, or at this time [default: at `nudj resume`]
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    until: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (view, setting) = (context.view()?, context.setting()?);
        let read = || phrase::read_moment(&self.until.join(" "), &setting, NaiveTime::MIN);
        let (until, notes) = (!self.until.is_empty()).then(read).transpose()?.unzip();
        let choose = |store: &Store| match self.ids[..] {
            [] => act::in_state(store, State::Active, self.tag.as_deref(), view.now),
            _ => act::by_ids(store, &self.ids, view.now),
        };
        let outcomes = act::apply(context, choose, |reminder| {
            reminder.pause(until.map(|until| act::in_zone(until, &reminder.zone)), view.now)
        })?;
        let detail = |entry: &Entry| {
            Some(
                entry
                    .until
                    .map_or(format!("until nudj resume {}", entry.id), |at| format!("until {}", view.instant(at))),
            )
        };
        act::report(&outcomes, &view, ui, "Paused ", detail, |reminder| format!("#{} is already paused", reminder.id))?;
        notes.into_iter().flatten().for_each(|note| ui.note(note.text));
        for (reminder, _) in outcomes.iter().filter(|(reminder, _)| reminder.schedule.is_series()) {
            let held =
                reminder.snoozed_until().or(reminder.pending().map(|pending| pending.at).filter(|at| *at <= view.now));
            if let Some(at) = held.filter(|at| reminder.paused_until().is_none_or(|end| *at < end)) {
                ui.note(format!(
                    "#{} had something to show at {}, which the pause drops too",
                    reminder.id,
                    view.instant(at)
                ));
            }
        }
        if outcomes.is_empty() {
            ui.note("nothing is active, so nothing changed");
        }
        Ok(())
    }
}
