use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use crate::app::import::Import;
use crate::app::import_report::ImportReport;
use crate::app::options::extra_details;
use crate::base::english::count;
use crate::system::context::Context;
use crate::ui::Ui;

/// How many items there are between two updates of the progress line.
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
pub(super) struct Args {
    /// An .ics or .vcf file, a folder or a zip of those, a Taskwarrior export or a JSON backup; - is standard input
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::AnyPath)]
    files: Vec<PathBuf>,

    /// List what would be added, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    extras: ExtraFlags,
}

#[derive(clap::Args)]
pub(super) struct ExtraFlags {
    /// Add this tag to every item
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub tag: Vec<String>,

    /// Add these warnings to every item, like 7d,1d
    #[arg(long, value_name = "LEADS", value_delimiter = ',')]
    pub warn: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let extras = extra_details(&self.extras.tag, &self.extras.warn, context.config())?;
        let progress = |stage: &str, done: usize| {
            if done > 0 && done.is_multiple_of(PROGRESS_STEP) {
                ui.progress(&format!("{stage} {done} items"));
            }
        };
        let report =
            Import { files: &self.files, extras: &extras, is_dry_run: self.dry_run, progress: &progress }.run(context);
        ui.progress("");
        print_report(if self.dry_run { "Would import" } else { "Imported" }, &report?, ui)
    }
}

pub(super) fn print_report(heading: &str, report: &ImportReport, ui: &mut Ui) -> Result<()> {
    if ui.json {
        return ui.value(report);
    }
    let ImportReport { added, updated, unchanged, waiting, different, left_out, .. } = report;
    let different =
        if *different > 0 { format!(", {different} different and kept as they are") } else { String::new() };
    ui.line(format_args!("{heading}: {added} added, {updated} updated, {unchanged} unchanged{different}"))?;
    if *waiting > 0 {
        ui.line(format_args!("Waiting: {}; see: nudj list --waiting", count(waiting, "overdue task")))?;
    }
    let counts = [
        (left_out.past, "past"),
        (left_out.completed, "completed"),
        (left_out.cancelled, "cancelled"),
        (left_out.undated, "undated"),
        (left_out.unreadable, "unreadable"),
        (left_out.removed, "removed"),
    ];
    let mut reasons = Vec::new();
    for (number, why) in counts {
        if number > 0 {
            reasons.push(format!("{number} {why}"));
        }
    }
    if !reasons.is_empty() {
        ui.line(format_args!("Left out: {}", reasons.join(", ")))?;
    }
    let lists = [
        ("Would add:", report.would_add.as_deref().unwrap_or_default()),
        ("Doubles, of which both will ring:", &report.doubles),
        ("Replaced:", &report.replaced),
        ("Not carried over:", &report.problems),
    ];
    for (heading, lines) in lists {
        if !lines.is_empty() {
            ui.changes(heading, lines)?;
        }
    }
    Ok(())
}
