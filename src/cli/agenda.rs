use anyhow::Result;

use super::exit::fail_with;
use crate::app::look::agenda::AgendaQuery;
use crate::base::english::count;
use crate::system::context::Context;
use crate::ui::Ui;

/// Show the days ahead as they will really happen, with skips, pauses and snoozes applied
///
/// When piped, each occurrence is one line of tab-separated id, message and due time.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj agenda", "nudj agenda --to friday", "nudj agenda --from 1 Feb --to 14 Feb --tag work"))]
pub(super) struct Args {
    /// The first day to show [default: today]
    #[arg(long, value_name = "DATE", num_args = 1..)]
    pub from: Vec<String>,

    /// The last day to show [default: the seventh]
    #[arg(long, value_name = "DATE", num_args = 1..)]
    pub to: Vec<String>,

    #[command(flatten)]
    pub rows: RowFlags,
}

#[derive(clap::Args)]
pub(super) struct RowFlags {
    /// Only those with this tag; repeat it to need several
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub tag: Vec<String>,

    /// Give each warning a row also when piped or with --json, as on a terminal
    #[arg(long)]
    warnings: bool,
}

/// Show tomorrow's agenda
#[derive(clap::Args)]
#[command(before_help = examples!("nudj tomorrow", "nudj tomorrow --tag work"))]
pub(super) struct Tomorrow {
    #[command(flatten)]
    rows: RowFlags,
}

/// Show the agenda of the next seven days
#[derive(clap::Args)]
#[command(before_help = examples!("nudj week", "nudj week --tag work"))]
pub(super) struct Week {
    #[command(flatten)]
    rows: RowFlags,
}

impl Tomorrow {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        print(&self.rows.query("tomorrow", "tomorrow", ui), context, ui)
    }
}

impl Week {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        print(&self.rows.query("", "", ui), context, ui)
    }
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        print(&self.rows.query(&self.from.join(" "), &self.to.join(" "), ui), context, ui)
    }
}

impl RowFlags {
    pub(super) fn query<'a>(&'a self, from: &'a str, to: &'a str, ui: &Ui) -> AgendaQuery<'a> {
        // A script counts on one row for each occurrence.
        let has_warnings = self.warnings || ui.is_terminal() && !ui.json;
        AgendaQuery { from, to, tags: &self.tag, has_warnings, has_what_is_waiting: false }
    }
}

pub(super) fn print(query: &AgendaQuery, context: &Context, ui: &mut Ui) -> Result<()> {
    let view = context.view()?;
    let agenda = query.run(&view, context)?;
    ui.agenda(&agenda, &view)?;
    if agenda.rows.is_empty() && ui.is_terminal() {
        ui.note(format!("nothing is due through {}", view.day(view.zone.wall(agenda.end).date())));
    }
    if agenda.overdue > 0 {
        ui.note(format!("the next tick will also show {}; see: nudj list", count(agenda.overdue, "overdue reminder")));
    }
    fail_with(&agenda.bad_rows, ui)
}
