use anyhow::Result;
use chrono::Datelike;

use super::fail_with;
use crate::app;
use crate::base::english::{self, count};
use crate::base::problem::refuse;
use crate::phrase;
use crate::schedule::Setting;
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::calendar::{Agenda, Slot};
use crate::zone::{DAY, Instant, SECOND, Viewpoint};

const MAX_OCCURRENCES: usize = 2_000_000;

/// Show the days ahead as they will really happen, with skips, pauses and snoozes applied
///
/// When piped, each occurrence is one line of tab-separated id, message and due time.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj agenda", "nudj agenda --to friday", "nudj agenda --from 1 Feb --to 14 Feb --tag work"))]
pub struct Args {
    /// The first day to show [default: today]
    #[arg(long, value_name = "DATE", num_args = 1..)]
    pub from: Vec<String>,

    /// The last day to show [default: the seventh]
    #[arg(long, value_name = "DATE", num_args = 1..)]
    pub to: Vec<String>,

    #[command(flatten)]
    pub rows: Rows,
}

#[derive(clap::Args)]
pub struct Rows {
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
pub struct Tomorrow {
    #[command(flatten)]
    rows: Rows,
}

/// Show the agenda of the next seven days
#[derive(clap::Args)]
#[command(before_help = examples!("nudj week", "nudj week --tag work"))]
pub struct Week {
    #[command(flatten)]
    rows: Rows,
}

impl Tomorrow {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        Args { from: vec!["tomorrow".into()], to: vec!["tomorrow".into()], rows: self.rows }.run(context, ui)
    }
}

impl Week {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        Args { from: Vec::new(), to: Vec::new(), rows: self.rows }.run(context, ui)
    }
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        self.run_after(Agenda::default(), context, ui)
    }

    /// Adds to an agenda that has only what is waiting.
    pub fn run_after(self, mut agenda: Agenda, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let (start, end) = self.days(context, &view)?;
        let (now, last_day) = (view.now, view.zone.wall(end).date());
        if end < now {
            return Err(refuse(format!("{} is in the past", english::date(last_day)))
                .hint("for the past: nudj history")
                .into());
        }
        let mut overdue = 0;
        // A script counts on one row for each occurrence.
        let shows_warnings = self.rows.warnings || ui.is_terminal() && !ui.json;
        let bad_rows = app::open(context, Access::Existing)?.each_readable(Which::Live, now, |reminder| {
            if !reminder.details.has_tags(&self.rows.tag) {
                return;
            }
            let (index, before) = (agenda.reminders.len(), agenda.slots.len());
            // One notification will stand for all that is overdue, and for what is due this second.
            let is_overdue = reminder.next().is_some_and(|next| next < now);
            let from = if is_overdue { now + SECOND } else { now };
            let times =
                reminder.forecast(from.max(start)).take_while(|at| *at <= end).take(MAX_OCCURRENCES + 1 - before);
            agenda.slots.extend(times.map(|at| Slot { at, reminder: index, warns_of: None }));
            if shows_warnings && agenda.slots.len() <= MAX_OCCURRENCES {
                for (at, due) in reminder.warnings_within(start..=end, now) {
                    agenda.slots.push(Slot { at, reminder: index, warns_of: Some(due) });
                }
            }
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

    fn days(&self, context: &Context, view: &Viewpoint) -> Result<(Instant, Instant)> {
        let read =
            |words: &[String], now| phrase::read_stretch(&words.join(" "), &Setting { now, ..context.setting()? });
        let start = if self.from.is_empty() { view.now } else { view.now.max(*read(&self.from, view.now)?.start()) };
        if self.to.is_empty() {
            return Ok((start, view.zone.end_of(view.zone.wall(start).date() + DAY * 6)));
        }
        // In "--from monday --to friday" the weekday comes after the start, even when typed on a Wednesday.
        let (soonest, from_the_start) = (*read(&self.to, view.now)?.end(), read(&self.to, start).map(|it| *it.end()));
        let is_a_weekday = |later: &Instant| {
            view.zone.wall(*later).weekday() == view.zone.wall(soonest).weekday() && *later - start <= DAY * 8
        };
        match from_the_start.ok().filter(is_a_weekday) {
            _ if soonest >= start || self.from.is_empty() => Ok((start, soonest)),
            Some(later) => Ok((start, later)),
            None => Err(refuse("--to is before --from").hint("give both as dates").into()),
        }
    }
}
