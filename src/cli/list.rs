use std::collections::HashSet;

use anyhow::Result;

use super::fail_with;
use super::flags::note_silence;
use crate::app;
use crate::base::problem::Problem;
use crate::channel::remark_on_waiting;
use crate::reminder::Reminder;
use crate::store::{Access, Store, Which};
use crate::system::context::Context;
use crate::system::heartbeat::{Failure, Stamp, Trouble};
use crate::ui::records::{Records, rank};
use crate::ui::{Ui, json};
use crate::zone::{DAY, Instant, Viewpoint};

/// A terminal shows this many of the one-offs that have been waiting for over a day.
const OLD_ONES_SHOWN: usize = 5;

/// List reminders, soonest first
///
/// What has fired and is not answered comes first, and stays until it is. When piped, each reminder is one line of
/// tab-separated id, message, next time, schedule and status.
#[derive(clap::Args, Default)]
#[command(visible_aliases = ["ls", "search"], before_help = examples!("nudj list", "nudj list rent", "nudj list --tag health --waiting"))]
pub struct Args {
    /// Only those with this text in the message or note, in any letter case
    text: Vec<String>,

    /// Include stopped and finished reminders
    #[arg(short, long)]
    all: bool,

    /// Only those with this tag; repeat it to need several
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,

    /// Only those that fired and are not answered
    #[arg(long)]
    waiting: bool,

    /// Only the first so many
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: Option<u32>,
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
        mention_failure(context, &view, ui);
        if context.config().sync_minutes().is_some() {
            mention_sync(&store, context, &view, ui)?;
        }
        for problem in app::follow::left_behind(&store, context)? {
            ui.note(format!("{problem}; {}", problem.hints.join("; ")));
        }
        if !is_empty {
            note_silence(context, &view, ui);
        }
        fail_with(&bad_rows, ui)
    }

    fn most(&self) -> usize {
        self.count.map_or(usize::MAX, |count| count as usize)
    }

    fn is_filtered(&self) -> bool {
        self.waiting || !self.tag.is_empty() || !self.text.is_empty()
    }

    fn each(&self, store: &Store, now: Instant, mut visit: impl FnMut(Reminder)) -> Result<Vec<Problem>> {
        let text = self.text.join(" ").to_lowercase();
        store.each_readable(if self.all { Which::All } else { Which::Live }, now, |reminder| {
            if self.selects(&reminder, &text) {
                visit(reminder);
            }
        })
    }

    /// Prints JSON or a table, and says whether it was empty.
    fn print_whole(&self, store: &Store, view: &Viewpoint, bad_rows: &mut Vec<Problem>, ui: &mut Ui) -> Result<bool> {
        let mut reminders = Vec::new();
        bad_rows.extend(self.each(store, view.now, |reminder| reminders.push(reminder))?);
        reminders.sort_by_cached_key(|reminder| rank(reminder, reminder.next(), view.now));
        reminders.truncate(self.most());
        if ui.json {
            ui.value(&json::reminders(&reminders, view))?;
        } else if !reminders.is_empty() {
            let folded = if self.all || self.count.is_some() || self.is_filtered() {
                0
            } else {
                fold_old(&mut reminders, view.now)
            };
            ui.list(&reminders, view)?;
            if folded > 0 {
                ui.line(format_args!("and {folded} older ones are waiting; see them with: nudj list --waiting"))?;
            }
        } else if self.is_filtered() {
            ui.note("no reminder matches");
        } else {
            ui.note("no reminders; add one with: nudj add \"Tea\" in 4 minutes");
        }
        Ok(reminders.is_empty())
    }

    /// Prints a line for each, and says whether there were none.
    fn print_records(&self, store: &Store, view: &Viewpoint, bad_rows: &mut Vec<Problem>, ui: &mut Ui) -> Result<bool> {
        let mut records = Records::default();
        let mut remarks = Vec::new();
        bad_rows.extend(self.each(store, view.now, |reminder| {
            remarks.extend(remark_on_waiting(&reminder, view).map(|remark| format!("#{}: {remark}", reminder.id)));
            records.add(&reminder, view);
        })?);
        let printed = records.print(self.most(), ui)?;
        for remark in remarks {
            ui.note(remark);
        }
        Ok(printed == 0)
    }

    fn selects(&self, reminder: &Reminder, text: &str) -> bool {
        (!self.waiting || reminder.waiting().is_some())
            && reminder.details.has_tags(&self.tag)
            && (text.is_empty() || reminder.details.mentions(text))
    }
}

/// Takes out all but the newest few of the old waiting reminders that have no next time, and returns how many.
fn fold_old(reminders: &mut Vec<Reminder>, now: Instant) -> usize {
    let is_old = |each: &&Reminder| each.wants_attention(now) && !each.is_pressing(now) && each.next().is_none();
    let mut old: Vec<_> =
        reminders.iter().filter(is_old).map(|each| (each.waiting().map(|it| it.due), each.id)).collect();
    old.sort_unstable();
    // One line in place of one row would hide it for nothing.
    old.truncate(if old.len() > OLD_ONES_SHOWN + 1 { old.len() - OLD_ONES_SHOWN } else { 0 });
    let folded: HashSet<_> = old.into_iter().map(|(_, id)| id).collect();
    reminders.retain(|each| !folded.contains(&each.id));
    folded.len()
}

/// A machine with no desktop is told so once: it is no news at the next `list`.
fn mention_failure(context: &Context, view: &Viewpoint, ui: &mut Ui) {
    let heartbeat = context.heartbeat();
    let Some(Failure { since, trouble, cause }) = heartbeat.failure() else { return };
    if trouble != Trouble::NoDesktop {
        ui.warning(format!("tick has been failing since {}: {cause}", view.instant(since)));
        ui.hint("see how to mend it with: nudj doctor");
    } else if heartbeat.stamp(Stamp::NoDesktopMentioned) != Some(since) {
        heartbeat.set_stamp(Stamp::NoDesktopMentioned, since);
        ui.note(format!("there has been no desktop since {}, so its reminders wait for one", view.instant(since)));
        ui.hint("if there is one, or to use mail or a phone instead: nudj doctor");
    }
}

/// A sync in the background tells nobody, and a phone's "clear completed" can delete the task of a series.
fn mention_sync(store: &Store, context: &Context, view: &Viewpoint, ui: &mut Ui) -> Result<()> {
    if let Some(Failure { since, cause, .. }) = context.heartbeat().of_sync().failure() {
        ui.warning(format!("sync has been failing since {}: {cause}; see: nudj sync", view.instant(since)));
    }
    let stopped: Vec<String> =
        store.stopped_without_item(view.now - DAY * 2)?.iter().map(ToString::to_string).collect();
    if !stopped.is_empty() {
        let ids = stopped.join(" ");
        ui.note(format!("sync has stopped what was deleted on the server; to go on with it: nudj resume {ids}"));
    }
    Ok(())
}
