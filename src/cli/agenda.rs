use anyhow::Result;

use super::fail_with;
use crate::app;
use crate::base::english::{self, count};
use crate::base::problem::refuse;
use crate::phrase;
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::calendar::{Agenda, Slot};
use crate::zone::{DAY, SECOND};

const MAX_OCCURRENCES: usize = 2_000_000;

/// Show the days ahead as they will really happen, with skips, pauses and snoozes applied
///
/// When piped, each occurrence is one line of tab-separated id, message and due time.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj agenda", "nudj agenda --to friday", "nudj agenda --to end of month"))]
pub struct Args {
    /// The last day to show [default: seven days, starting today]
    #[arg(long, value_name = "DATE", num_args = 1..)]
    to: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let end = match self.to[..] {
            [] => view.zone.end_of(view.today() + DAY * 6),
            _ => *phrase::read_stretch(&self.to.join(" "), &context.setting()?)?.end(),
        };
        let (now, last_day) = (view.now, view.zone.wall(end).date());
        if end < now {
            return Err(refuse(format!("{} is in the past", english::date(last_day)))
                .hint("for the past: nudj history")
                .into());
        }
        let (mut agenda, mut overdue) = (Agenda::default(), 0);
        let bad_rows = app::open(context, Access::Existing)?.each_readable(Which::Live, now, |reminder| {
            let (index, before) = (agenda.reminders.len(), agenda.slots.len());
            // One notification will stand for all that is overdue, and for what is due this second.
            let is_overdue = reminder.next().is_some_and(|next| next < now);
            let from = if is_overdue { now + SECOND } else { now };
            let times = reminder.forecast(from).take_while(|at| *at <= end).take(MAX_OCCURRENCES + 1 - before);
            agenda.slots.extend(times.map(|at| Slot { at, reminder: index }));
            overdue += usize::from(is_overdue);
            if agenda.slots.len() > before {
                agenda.reminders.push((reminder.id, reminder.details.message));
            }
        })?;
        if agenda.slots.len() > MAX_OCCURRENCES {
            return Err(refuse(format!("that is over {MAX_OCCURRENCES} occurrences"))
                .hint("give an earlier --to")
                .into());
        }
        agenda.slots.sort_unstable();
        ui.agenda(&agenda, &view)?;
        if agenda.slots.is_empty() && ui.is_terminal() {
            ui.note(format!("nothing is due through {}", view.day(last_day)));
        }
        if overdue > 0 {
            ui.note(format!("the next tick will also show {}; see: nudj list", count(overdue, "overdue reminder")));
        }
        fail_with(&bad_rows, ui)
    }
}
