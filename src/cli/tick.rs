use anyhow::Result;

use super::flags::channel;
use super::{Reported, fail_with};
use crate::app::tick::{Mode, Report, Routes, Run, Stdout, remember};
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
pub struct Args {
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
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if self.on_demand {
            detach();
        }
        context.choose_bus(self.own_bus || self.on_demand);
        let (routes, mode, mut report) = (self.routes(context.config(), ui), self.mode(), Report::default());
        let outcome = Run { context, routes, mode, report: &mut report, console: ui }.run();
        // A broken config file must not silence reminders.
        let mut faults = Vec::from_iter(
            context.config_fault().map(|it| it.hint("until it is mended, the default stands in for that")),
        );
        faults.extend(
            context
                .holidays
                .fault()
                .map(|fault| fault.hint("until then, ticks go by the days off that were last read")),
        );
        let has_failed = outcome.is_err() || !faults.is_empty() || !report.failed.is_empty();
        faults.into_iter().for_each(|fault| report.add_problem(fault, Trouble::Other));
        if let Err(error) = &outcome {
            report.add_problem(Problem::from(error), Trouble::Fatal);
        }
        if self.dry_run && !ui.json {
            report.fired.iter().try_for_each(|item| ui.line(format!("would show {}", ui.item(item))))?;
        }
        let printed = ui.finish_tick(&report);
        // Nobody reads an on-demand tick, so a failure is left for the next scheduled one to report.
        let is_news = self.dry_run || self.on_demand || report.gave_way || remember(&report, context);
        let problems: Vec<Problem> = report.problems.into_iter().map(|(problem, _)| problem).collect();
        match (has_failed, is_news || !self.quiet) {
            (true, true) => {
                let failed = fail_with(&problems, ui);
                if !report.failed.is_empty() {
                    let how_many = count(report.failed.len(), "reminder");
                    ui.hint(format!("{how_many} still due, to be shown when this is mended; see: nudj doctor"));
                }
                failed
            }
            (true, false) => Err(Reported.into()),
            (false, true) => {
                problems.iter().for_each(|problem| ui.warning(&problem.cause));
                printed
            }
            (false, false) => printed,
        }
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
        let stdout = match (self.on_demand, ui.is_terminal()) {
            (true, _) => Stdout::Unread,
            (_, true) => Stdout::Terminal,
            _ => Stdout::Other,
        };
        Routes { configured: config.via().to_vec(), named: self.via.clone(), stdout }
    }
}
