use anyhow::Result;

use super::fail_with;
use super::flags::note_silence;
use crate::context::Context;
use crate::reminder::{Reminder, State};
use crate::store::{Access, Which};
use crate::ui::{Ui, json};
use crate::zone::Instant;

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
        let (now, text) = (view.now, self.text.join(" ").to_lowercase());
        // Records for a pipe are made as the rows are read, so that the reminders need not all be kept.
        let is_piped = !ui.json && !ui.is_terminal();
        let (mut reminders, mut records) = (Vec::new(), Vec::new());
        let which = if self.all { Which::All } else { Which::Live };
        let bad_rows = context.store(Access::Existing)?.each_readable(which, now, |reminder| {
            match self.selects(&reminder, &text, now) {
                false => {}
                true if is_piped => records.push((rank(&reminder, now), Ui::record(&reminder, &view))),
                true => reminders.push(reminder),
            }
        })?;
        records.sort_by_key(|(rank, _)| *rank);
        reminders.sort_by_cached_key(|reminder| rank(reminder, now));
        let is_empty = records.is_empty() && reminders.is_empty();
        if ui.json {
            ui.value(&json::reminders(&reminders, &view))?;
        } else if is_piped {
            records.iter().try_for_each(|(_, record)| ui.line(record))?;
        } else if !is_empty {
            ui.list(&reminders, &view)?;
        } else if self.waiting || !self.tag.is_empty() || !text.is_empty() {
            ui.note("no reminder matches");
        } else {
            ui.note("no reminders; add one with: nudj add \"Tea\" in 4 minutes");
        }
        if let Some(failure) = context.heartbeat().failure() {
            ui.warning(format!("tick has been failing since {}: {}", view.instant(failure.since), failure.cause));
        }
        if !is_empty {
            note_silence(context, &view, ui);
        }
        fail_with(&bad_rows, ui)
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

fn rank(reminder: &Reminder, now: Instant) -> (bool, Instant) {
    (!reminder.wants_attention(now), reminder.next(now).unwrap_or(Instant::MAX_UTC))
}
