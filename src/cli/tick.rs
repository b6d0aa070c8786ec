use anyhow::Result;

use super::exit::{Reported, fail_with};
use super::flags::channel;
use crate::app::tick::{Mode, Routes, Stdout, TickReport, TickRun, remember};
use crate::base::english::count;
use crate::base::problem::Problem;
use crate::reminder::Via;
use crate::system::config::Config;
use crate::system::context::Context;
use crate::system::job_file::Trouble;
use crate::system::relaunch::detach;
use crate::ui::Ui;

/// Show what is due, and schedule one next occurrence for each
///
/// `nudj install` has this run each minute. However long the machine was off, a reminder gives one notification, and it
/// stays due until a channel accepts that. When stdout is a terminal, it is a channel too.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj tick", "nudj tick --via desktop,stdout", "nudj tick --dry-run"))]
pub(super) struct Args {
    /// Try these channels once, in place of the configured ones and each reminder's own
    #[arg(long, value_name = "CHANNEL", value_delimiter = ',', value_parser = channel())]
    via: Vec<Via>,

    /// Print what is due, and send and change nothing
    #[arg(long, conflicts_with = "linger")]
    dry_run: bool,

    /// Also wait for what falls due before the next scheduled tick, and show it on the second
    #[arg(long)]
    linger: bool,

    /// Print a failure only when it is new, so that cron mails it once
    #[arg(short, long)]
    quiet: bool,

    /// Prefer `bus_address` to the bus that the environment names, which a systemd manager always sets
    #[arg(long, hide = true)]
    own_bus: bool,

    /// What a command starts when its change falls due before the next scheduled tick
    #[arg(long, hide = true)]
    on_demand: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if self.on_demand {
            detach();
        }
        context.choose_bus(self.own_bus || self.on_demand);
        let routes = self.routes(context.config(), ui);
        let mode = self.mode();
        let mut report = TickReport::default();
        let outcome = TickRun { context, routes, mode, report: &mut report, console: ui }.run();
        // Faults are reported only after the run, since a broken config file must not silence reminders.
        let faults = faults_of(context);
        let has_failed = outcome.is_err() || !faults.is_empty() || !report.failed.is_empty();
        for fault in faults {
            report.add_problem(fault, Trouble::Other);
        }
        if let Err(error) = &outcome {
            report.add_problem(Problem::from(error), Trouble::Fatal);
        }
        if self.dry_run && !ui.json {
            for notice in &report.fired {
                ui.line(format!("would show {}", ui.notice_line(notice)))?;
            }
        }
        let printed = ui.finish_tick(&report);
        // Nobody reads an on-demand tick, so a failure is left for the next scheduled one to report.
        let is_news = self.dry_run || self.on_demand || report.gave_way || remember(&report, context);
        let problems: Vec<Problem> = report.problems.into_iter().map(|(problem, _)| problem).collect();
        if self.quiet && !is_news {
            return if has_failed { Err(Reported.into()) } else { printed };
        }
        if !has_failed {
            for problem in &problems {
                ui.warning(&problem.cause);
            }
            return printed;
        }
        let failed = fail_with(&problems, ui);
        if !report.failed.is_empty() {
            let how_many = count(report.failed.len(), "reminder");
            ui.hint(format!("{how_many} still due, to be shown when this is mended; see: nudj doctor"));
        }
        failed
    }

    fn mode(&self) -> Mode {
        match self {
            Self { dry_run: true, .. } => Mode::Preview,
            Self { on_demand: true, .. } => Mode::OnDemand,
            Self { linger: true, .. } => Mode::Linger,
            _ => Mode::Once,
        }
    }

    fn routes(&self, config: &Config, ui: &Ui) -> Routes {
        let stdout = if self.on_demand {
            Stdout::Unread
        } else if ui.is_terminal() {
            Stdout::Terminal
        } else {
            Stdout::Other
        };
        Routes { configured: config.via().to_vec(), named: self.via.clone(), stdout }
    }
}

/// Returns what is wrong with the config file and with the days off.
fn faults_of(context: &Context) -> Vec<Problem> {
    let mut faults = Vec::new();
    if let Some(fault) = context.config_fault() {
        faults.push(fault.hint("until it is mended, the default stands in for that"));
    }
    if let Some(fault) = context.holidays.fault() {
        faults.push(fault.hint("until then, ticks go by the days off that were last read"));
    }
    faults
}
