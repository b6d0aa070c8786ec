use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use crate::app::import::{Import, Report};
use crate::app::options::DetailOptions;
use crate::base::english::count;
use crate::reminder::Details;
use crate::system::context::Context;
use crate::ui::Ui;

/// Progress is shown after each this many items.
const PROGRESS_STEP: usize = 2000;

/// Bring in calendars, contacts' birthdays or Taskwarrior's tasks, or restore a backup
///
/// Importing again updates what was imported before, and keeps its history and any `stop`. An overdue task comes in as
/// waiting. The whole import happens or none of it, and the report names whatever could not be carried over.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj import contacts.vcf --tag birthday --warn 7d",
    "nudj import --dry-run work.ics",
    "nudj import tasks.json    # from `task export`",
    "nudj import backup.json",
))]
pub struct Args {
    /// An .ics or .vcf file, a Taskwarrior export or a JSON backup; - is standard input
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// Print the report, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Add this tag to everything imported
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,

    /// Add these warnings to everything imported, like 7d,1d
    #[arg(long, value_name = "LEADS", value_delimiter = ',')]
    warn: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let options = DetailOptions { tag: self.tag.clone(), warn: self.warn.clone(), ..DetailOptions::default() };
        let extras = options.apply(Details { message: "any".into(), ..Details::default() }, context.config())?;
        let progress = |stage: &str, done: usize| {
            if done > 0 && done.is_multiple_of(PROGRESS_STEP) {
                ui.progress(&format!("{stage} {done} items"));
            }
        };
        let report =
            Import { files: &self.files, extras: &extras, is_dry_run: self.dry_run, progress: &progress }.run(context);
        ui.progress("");
        self.print(&report?, ui)
    }

    fn print(&self, report: &Report, ui: &mut Ui) -> Result<()> {
        if ui.json {
            return ui.value(report);
        }
        let Report { added, updated, unchanged, waiting, different, left_out, replaced, problems } = report;
        let heading = if self.dry_run { "Would import" } else { "Imported" };
        let different =
            if *different > 0 { format!(", {different} different and kept as they are") } else { String::new() };
        ui.line(format_args!("{heading}: {added} added, {updated} updated, {unchanged} unchanged{different}"))?;
        if *waiting > 0 {
            ui.line(format_args!("Waiting: {}; see: nudj list --waiting", count(waiting, "overdue task")))?;
        }
        let reasons = [
            (left_out.past, "past"),
            (left_out.completed, "completed"),
            (left_out.cancelled, "cancelled"),
            (left_out.undated, "undated"),
            (left_out.unreadable, "unreadable"),
            (left_out.removed, "removed"),
        ];
        let reasons: Vec<String> =
            reasons.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}")).collect();
        if !reasons.is_empty() {
            ui.line(format_args!("Left out: {}", reasons.join(", ")))?;
        }
        let lists = [("Replaced:", replaced), ("Not carried over:", problems)];
        lists
            .into_iter()
            .filter(|(_, lines)| !lines.is_empty())
            .try_for_each(|(heading, lines)| ui.changes(heading, lines))
    }
}
