use anyhow::Result;

use super::fail_with;
use super::flags::note_silence;
use crate::app;
use crate::base::english::Dial;
use crate::base::problem::Problem;
use crate::reminder::{Reminder, State};
use crate::store::{Access, Listed, Store, Which};
use crate::system::context::Context;
use crate::ui::records::{Records, rank};
use crate::ui::{Ui, json};
use crate::zone::{Instant, Viewpoint};

/// List reminders, soonest first
///
/// What is nagging, or fired in the last day and is not done, comes first. When piped, each reminder is one line of
/// tab-separated id, message, next time, schedule and status.
#[derive(clap::Args, Default)]
#[command(visible_alias = "ls", before_help = examples!("nudj list", "nudj list rent", "nudj list --tag health --waiting"))]
pub struct Args {
    /// Only those with this text in the message or note, in any letter case
    text: Vec<String>,

    /// Include stopped and finished reminders
    #[arg(short, long)]
    all: bool,

    /// Only those with this tag; repeat it to need several
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,

    /// Only those that fired and are not done
    #[arg(long)]
    waiting: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        let mut bad_rows = Vec::new();
        let is_empty = match ui.json || ui.is_terminal() {
            true => self.print_whole(&store, &view, &mut bad_rows, ui)?,
            false => self.print_records(&store, &view, &mut bad_rows, ui)?,
        };
        if let Some(failure) = context.heartbeat().failure() {
            ui.warning(format!("tick has been failing since {}: {}", view.instant(failure.since), failure.cause));
            ui.hint("see how to mend it with: nudj doctor");
        }
        if !is_empty {
            note_silence(context, &view, ui);
        }
        fail_with(&bad_rows, ui)
    }

    fn is_filtered(&self) -> bool {
        self.waiting || !self.tag.is_empty() || !self.text.is_empty()
    }

    fn each(&self, store: &Store, now: Instant, mut visit: impl FnMut(Reminder)) -> Result<Vec<Problem>> {
        let text = self.text.join(" ").to_lowercase();
        store.each_readable(if self.all { Which::All } else { Which::Live }, now, |reminder| {
            if self.selects(&reminder, &text, now) {
                visit(reminder);
            }
        })
    }

    /// Prints JSON or a table, and says whether it was empty.
    fn print_whole(&self, store: &Store, view: &Viewpoint, bad_rows: &mut Vec<Problem>, ui: &mut Ui) -> Result<bool> {
        let mut reminders = Vec::new();
        bad_rows.extend(self.each(store, view.now, |reminder| reminders.push(reminder))?);
        reminders.sort_by_cached_key(|reminder| rank(reminder, view.now));
        if ui.json {
            ui.value(&json::reminders(&reminders, view))?;
        } else if !reminders.is_empty() {
            ui.list(&reminders, view)?;
        } else if self.is_filtered() {
            ui.note("no reminder matches");
        } else {
            ui.note("no reminders; add one with: nudj add \"Tea\" in 4 minutes");
        }
        Ok(reminders.is_empty())
    }

    /// Prints a line for each, and says whether there were none.
    fn print_records(&self, store: &Store, view: &Viewpoint, bad_rows: &mut Vec<Problem>, ui: &mut Ui) -> Result<bool> {
        let (now, mut records) = (view.now, Records::default());
        if self.all || self.is_filtered() || view.dial != Dial::TwentyFour {
            bad_rows.extend(self.each(store, now, |reminder| records.add(&reminder, view))?);
        } else {
            store.listing(now, |listed| match listed {
                Listed::Quiet { id, message, next, schedule } => records.add_quiet(id, message, next, schedule, view),
                Listed::Other(loaded) => match *loaded {
                    Ok(reminder) if self.selects(&reminder, "", now) => records.add(&reminder, view),
                    Ok(_) => {}
                    Err(bad) => bad_rows.push(bad.into_problem()),
                },
            })?;
        }
        Ok(records.print(ui)? == 0)
    }

    fn selects(&self, reminder: &Reminder, text: &str, now: Instant) -> bool {
        let in_view = match self.waiting {
            true => reminder.progress.waiting.is_some(),
            false => self.all || reminder.progress.state != State::Finished || reminder.wants_attention(now),
        };
        in_view
            && self.tag.iter().all(|tag| reminder.details.has_tag(tag))
            && (text.is_empty() || reminder.details.mentions(text))
    }
}
