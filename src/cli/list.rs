use anyhow::Result;

use super::exit::fail_with;
use super::notes::note_silence;
use crate::app::look::list::{ListQuery, ReminderListing};
use crate::channel::remark_on_waiting;
use crate::system::context::Context;
use crate::system::job_file::{Failure, Stamp, Trouble};
use crate::ui::list::ListRow;
use crate::ui::{Ui, json, records};
use crate::zone::Viewpoint;

/// List reminders, soonest first
///
/// What has fired and is not answered comes first, and stays until it is. When piped, each reminder is one line of
/// tab-separated id, message, next time, schedule and status.
#[derive(clap::Args, Default)]
#[command(visible_aliases = ["ls", "search"], before_help = examples!("nudj list", "nudj list rent", "nudj list --tag health --waiting"))]
pub(super) struct Args {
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
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let query = ListQuery {
            text: &self.text.join(" ").to_lowercase(),
            tags: &self.tag,
            has_ended_ones: self.all,
            is_only_waiting: self.waiting,
            most: self.count.map(|count| count as usize),
        };
        if ui.json {
            let listing = query.run(context, |reminder| json::text(&json::reminder(&reminder, &view)))?;
            ui.array(&listing.rows)?;
            finish(&listing, context, &view, ui)
        } else if ui.is_terminal() {
            let listing = query.run(context, |reminder| ListRow::new(&reminder, &view))?;
            print_table(&listing.rows, &query, ui)?;
            finish(&listing, context, &view, ui)
        } else {
            let listing = query.run(context, |reminder| {
                let remark = remark_on_waiting(&reminder, &view).map(|remark| format!("#{}: {remark}", reminder.id));
                (records::record(&reminder, &view), remark)
            })?;
            for (record, _) in &listing.rows {
                ui.raw(record)?;
            }
            for remark in listing.rows.iter().filter_map(|(_, remark)| remark.as_ref()) {
                ui.note(remark);
            }
            finish(&listing, context, &view, ui)
        }
    }
}

fn print_table(rows: &[ListRow], query: &ListQuery, ui: &mut Ui) -> Result<()> {
    if rows.is_empty() && query.is_filtered() {
        ui.note("no reminder matches");
    } else if rows.is_empty() {
        ui.note("no reminders; add one with: nudj add \"Tea\" in 4 minutes");
    } else if query.has_ended_ones || query.most.is_some() || query.is_filtered() {
        ui.list(&Vec::from_iter(rows))?;
    } else {
        ui.list_without_the_oldest(rows)?;
    }
    Ok(())
}

/// Warns of whatever keeps reminders from the user. A job that fails in the background has no other way to say so.
fn finish<T>(listing: &ReminderListing<T>, context: &Context, view: &Viewpoint, ui: &mut Ui) -> Result<()> {
    mention_failure(context, view, ui);
    if context.config().sync_minutes().is_some()
        && let Some(Failure { since, cause, .. }) = context.job_file().of_sync().failure()
    {
        ui.warning(format!("sync has been failing since {}: {cause}; see: nudj sync", view.instant(since)));
    }
    if !listing.stopped_by_sync.is_empty() {
        let ids: Vec<String> = listing.stopped_by_sync.iter().map(ToString::to_string).collect();
        ui.note(format!(
            "sync has stopped what was deleted on the server; to go on with it: nudj resume {}",
            ids.join(" ")
        ));
    }
    for problem in &listing.left_behind {
        ui.note(format!("{problem}; {}", problem.hints.join("; ")));
    }
    if !listing.rows.is_empty() {
        note_silence(context, view, ui);
    }
    fail_with(&listing.bad_rows, ui)
}

/// Warns that ticks are failing. That there is no desktop is said only once, since on a server it stays so.
fn mention_failure(context: &Context, view: &Viewpoint, ui: &mut Ui) {
    let job_file = context.job_file();
    let Some(Failure { since, trouble, cause }) = job_file.failure() else { return };
    if trouble != Trouble::NoDesktop {
        ui.warning(format!("tick has been failing since {}: {cause}", view.instant(since)));
        ui.hint("see how to mend it with: nudj doctor");
    } else if job_file.stamp(Stamp::NoDesktopMentioned) != Some(since) {
        job_file.set_stamp(Stamp::NoDesktopMentioned, since);
        ui.note(format!("there has been no desktop since {}, so its reminders wait for one", view.instant(since)));
        ui.hint("if there is one, or to use mail or a phone instead: nudj doctor");
    }
}
