use anyhow::Result;

use super::exit::Reported;
use crate::app::follow::Refreshed;
use crate::app::sync::{self, Options, SyncReport, SyncRun, Transfer};
use crate::app::sync_job::{self, Trigger};
use crate::base::english::count;
use crate::base::problem::{Fault, Problem};
use crate::base::text::shorten;
use crate::dav::TaskList;
use crate::system::context::Context;
use crate::system::relaunch::detach;
use crate::ui::Ui;

/// How many reminders of each list are named.
const MOST_PRINTED: usize = 20;

/// Progress is shown from this many items on.
const LEAST_FOR_PROGRESS: usize = 20;

/// Sync both ways with a CalDAV task list, for other machines and a phone
///
/// `--setup` writes the [sync] table that it needs in the config file. `nudj install` then has it run every few
/// minutes, and after each change. It also reads the presses on a phone that `nudj phone` has set up, schedules what is
/// coming there, and refreshes what `nudj follow` follows.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj sync --setup https://cloud.example.org/", "nudj sync", "nudj sync --dry-run"))]
pub(super) struct Args {
    /// Print what would be sent and received, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Go on, though that stops or deletes more than ten
    #[arg(long)]
    force: bool,

    /// Put back what is gone from one side, in place of stopping or deleting it on the other
    #[arg(long, conflicts_with = "force")]
    resend: bool,

    /// Run as the scheduled job does: for at most three minutes, and printing only a failure that is new
    #[arg(short, long)]
    quiet: bool,

    /// What a command starts after its change
    #[arg(long, hide = true)]
    on_demand: bool,

    /// What a tick starts each minute while something is waiting
    #[arg(long, hide = true, requires = "on_demand")]
    if_replies: bool,

    #[command(flatten)]
    setup: super::setup::Args,
}

impl Args {
    pub(super) fn run(self, context: &Context, list: Option<&dyn TaskList>, ui: &mut Ui) -> Result<()> {
        if let Some(url) = &self.setup.url {
            return self.setup.run(url, context, ui);
        }
        let trigger = match self {
            Self { on_demand: true, .. } => Trigger::Change,
            Self { quiet: true, .. } => Trigger::Scheduler,
            _ => Trigger::User,
        };
        if trigger == Trigger::Change {
            detach();
        }
        if context.config().sync_minutes().is_none() {
            // Only the user is told that there is nothing to sync. A job can outlive its table in the config file, and
            // a fault in that file is for the tick to report.
            if trigger == Trigger::User {
                sync::config(context)?;
            }
            return Ok(());
        }
        if self.if_replies && !crate::app::phone::has_new_replies(context)? {
            return Ok(());
        }
        if let Some(list) = &context.config().sync {
            crate::dav::checked_url(&list.url)?;
        }
        let mut report = SyncReport::default();
        let Some(outcome) = self.sync(trigger, context, list, ui, &mut report)? else { return Ok(()) };
        ui.progress("");
        if let Err(error) = outcome {
            let problem = Problem::from(&error);
            if problem.fault == Fault::Input && trigger == Trigger::User {
                return Err(problem.into());
            }
            report.problems.insert(0, problem);
        }
        let has_moved = !report.sent.is_empty() || !report.received.is_empty() || !report.followed.is_empty();
        let is_news = self.dry_run || sync_job::remember(&report.problems, trigger, context);
        if trigger == Trigger::User && (ui.json || has_moved || report.problems.is_empty()) {
            self.print(&report, context, ui)?;
        }
        if is_news {
            for problem in report.problems.iter().take(MOST_PRINTED) {
                ui.problem(problem);
            }
        }
        if report.problems.is_empty() { Ok(()) } else { Err(Reported.into()) }
    }

    /// Takes the lock and runs the sync. The outer error is a failure to start, and the inner one that of the sync.
    /// Returns `None` if the work was left to another sync.
    fn sync(
        &self,
        trigger: Trigger,
        context: &Context,
        list: Option<&dyn TaskList>,
        ui: &Ui,
        report: &mut SyncReport,
    ) -> Result<Option<Result<()>>> {
        let _lock = if self.dry_run {
            None
        } else {
            crate::app::create_the_database(context)?;
            let Some(lock) = sync_job::wait_for_the_lock(context, trigger, || ui.progress("waiting for another sync"))?
            else {
                return Ok(None);
            };
            Some(lock)
        };
        let progress = |stage: &str, done: usize, all: usize| {
            if all >= LEAST_FOR_PROGRESS {
                ui.progress(&format!("{stage} {done} of {all} tasks"));
            }
        };
        let options = Options { is_dry_run: self.dry_run, force: self.force, resend: self.resend };
        Ok(Some(SyncRun { context, options, trigger, progress: &progress }.run(list, report)))
    }

    fn print(&self, report: &SyncReport, context: &Context, ui: &mut Ui) -> Result<()> {
        if ui.json {
            return ui.value(report);
        }
        let heading = if self.dry_run { "Would sync" } else { "Synced" };
        if context.config().sync.is_some() || context.config().ntfy.is_some() {
            ui.line(format_args!("{heading}: {} sent, {} received", report.sent.len(), report.received.len()))?;
        }
        for Refreshed { name, added, updated, removed } in &report.followed {
            ui.line(format_args!("{heading} {name}: {added} added, {updated} updated, {removed} removed"))?;
        }
        if let Some(phone) = &report.phone
            && phone.scheduled + phone.withdrawn > 0
        {
            ui.line(format_args!("Phone: {} scheduled, {} withdrawn", phone.scheduled, phone.withdrawn))?;
        }
        print_list("Sent:", self.lines_of(&report.sent), ui)?;
        print_list("Received:", self.lines_of(&report.received), ui)?;
        print_list("Edited on both sides; `nudj history` keeps what gave way:", report.overruled.clone(), ui)?;
        if report.has_met_an_older_copy {
            ui.note("the server had older copies, as after a restore; what is newer here stands");
        }
        Ok(())
    }

    fn lines_of(&self, all: &[Transfer]) -> Vec<String> {
        let mut lines = Vec::new();
        for Transfer { id, message, change } in all {
            // The ids that a dry run gives are not kept.
            let id = match id {
                Some(id) if !self.dry_run => format!("#{id} "),
                _ => String::new(),
            };
            lines.push(format!("{:7}  {id}{}", change.to_string(), shorten(message, 60)));
        }
        lines
    }
}

/// Prints the first lines under a heading, and the number of the others. With no lines it prints nothing.
fn print_list(heading: &str, mut lines: Vec<String>, ui: &mut Ui) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    if lines.len() > MOST_PRINTED {
        let others = lines.len() - MOST_PRINTED;
        lines.truncate(MOST_PRINTED);
        lines.push(format!("and {}", count(others, "other")));
    }
    ui.changes(heading, &lines)
}
