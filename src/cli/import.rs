use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;

use crate::app;
use crate::app::backup::Backup;
use crate::app::import::{Merger, Report};
use crate::base::problem::{Problem, refuse};
use crate::ical::Calendars;
use crate::reminder::Details;
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::Ui;

const MAX_BYTES: u64 = 256 * 1024 * 1024;

/// Progress is shown after each this many items.
const PROGRESS_STEP: usize = 2000;

/// Bring in iCalendar files, or restore a backup
///
/// Importing again updates what was imported before, and keeps its history and any `stop`. Past items never fire. The
/// whole import happens or none of it, and the report names whatever could not be carried over.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj import birthdays.ics --tag birthday",
    "nudj import --dry-run work.ics",
    "nudj import backup.json",
))]
pub struct Args {
    /// An .ics file or a JSON backup; - is standard input
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// Print the report, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Add this tag to everything imported
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        Details {
            message: "tags".into(),
            tags: self.tag.iter().map(|tag| tag.trim().into()).collect(),
            ..Details::default()
        }
        .check()?;
        let report = self.import(context, ui);
        ui.progress("");
        self.print(&report?, ui)
    }

    /// Reads every file before it touches the store.
    fn import(&self, context: &Context, ui: &Ui) -> Result<Report> {
        let setting = context.setting()?;
        let progress = |stage: &str, done: usize| {
            if done > 0 && done.is_multiple_of(PROGRESS_STEP) {
                ui.progress(&format!("{stage} {done} items"));
            }
        };
        let (mut calendars, mut backups) = (Calendars::new(&setting), Vec::new());
        for path in &self.files {
            let named = |problem: Problem| Problem { cause: format!("{}: {problem}", path.display()), ..problem };
            let bytes = read(path).map_err(named)?;
            let content = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
            match content.first() {
                Some(b'{') => backups.push(Backup::parse(content, context).map_err(named)?),
                _ => calendars.read(content, |done| progress("read", done)).map_err(named)?,
            }
        }
        let store = app::open(context, if self.dry_run { Access::Existing } else { Access::Create })?;
        let mut report = Report::default();
        let work = || {
            backups.into_iter().try_for_each(|backup| backup.restore(&store, &self.tag, &mut report))?;
            let (events, problems) = calendars.into_events();
            let mut merger = Merger { store: &store, tags: &self.tag, now: context.now(), report: &mut report };
            for (done, mut event) in events.enumerate() {
                progress("stored", done);
                merger.report.problems.append(&mut event.problems);
                merger.merge(event)?;
            }
            report.problems.extend(problems);
            Ok(())
        };
        if self.dry_run { store.read(work) } else { app::change::commit(&store, "import", context.now(), work) }
            .map(|()| report)
    }

    fn print(&self, report: &Report, ui: &mut Ui) -> Result<()> {
        if ui.json {
            return ui.value(report);
        }
        let Report { added, updated, unchanged, left_out, problems } = report;
        let heading = if self.dry_run { "Would import" } else { "Imported" };
        ui.line(format_args!("{heading}: {added} added, {updated} updated, {unchanged} unchanged"))?;
        let reasons = [
            (left_out.past, "past"),
            (left_out.completed, "completed"),
            (left_out.cancelled, "cancelled"),
            (left_out.undated, "undated"),
            (left_out.unreadable, "unreadable"),
        ];
        let reasons: Vec<String> =
            reasons.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}")).collect();
        if !reasons.is_empty() {
            ui.line(format_args!("Left out: {}", reasons.join(", ")))?;
        }
        if problems.is_empty() { Ok(()) } else { ui.changes("Not carried over:", problems) }
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    let mut fill = || -> io::Result<u64> {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            match file.metadata()?.len() {
                length if length > MAX_BYTES => return Ok(length),
                _ => Box::new(file),
            }
        };
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes).map(|length| length as u64)
    };
    match fill() {
        Ok(..=MAX_BYTES) => Ok(bytes),
        Ok(_) => {
            Err(refuse("it is larger than 256 MiB").hint("export a shorter range of dates, or one calendar at a time"))
        }
        Err(error) => Err(refuse(format!("cannot be read: {error}")).hint("name an .ics file or a JSON backup")),
    }
}
