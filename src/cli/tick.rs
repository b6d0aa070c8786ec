use anyhow::Result;
use chrono::{TimeDelta, Timelike};

use super::flags::one_of;
use super::{Reported, fail_with};
use crate::app;
use crate::app::tick::{Console, Report, Tick, has_work};
use crate::base::english::count;
use crate::base::problem::{Problem, fail};
use crate::channel::Channels;
use crate::reminder::Via;
use crate::store::Access;
use crate::system::config::Config;
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Show what is due, and schedule one next occurrence for each
///
/// `nudj install` has this run each minute. However long the machine was off, a reminder gives one notification, and it
/// stays due until a channel accepts that. When stdout is a terminal, it is a channel too.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj tick", "nudj tick --via desktop,stdout", "nudj tick --dry-run"))]
pub struct Args {
    /// The channels to use [default: `via` in the config file, or desktop]
    #[arg(long, value_name = "CHANNEL", value_delimiter = ',', value_parser = one_of::<Via>(&["desktop", "stdout", "command"]))]
    via: Vec<Via>,

    /// Print what is due, and send and change nothing
    #[arg(long, conflicts_with = "linger")]
    dry_run: bool,

    /// Also wait for what falls due before the next whole minute, and show it on the second
    #[arg(long)]
    linger: bool,

    /// Print a failure only when it is new, so that cron mails it once
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        // A broken config file must not silence reminders.
        let default = Config::default();
        let (config, mut faults) = match context.config() {
            Ok(config) => (config, Vec::new()),
            Err(problem) => {
                (&default, vec![problem.hint("until it is mended, reminders are delivered by the defaults")])
            }
        };
        let mut report = Report::default();
        faults.extend(self.work(context, config, &mut report, ui).as_ref().err().map(Problem::from));
        if self.dry_run && !ui.json {
            report.fired.iter().try_for_each(|item| ui.line(format!("would show {}", ui.item(item))))?;
        }
        let has_failed = !faults.is_empty() || !report.failed.is_empty();
        let printed = ui.finish_tick(&report);
        let problems: Vec<Problem> = report.problems.into_iter().chain(faults).collect();
        let is_news = self.dry_run || report.gave_way || remember(&problems, !report.fired.is_empty(), context);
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

    fn work(&self, context: &Context, config: &Config, report: &mut Report, ui: &mut Ui) -> Result<()> {
        if !context.db.try_exists()? {
            let missing = fail(format!("there is no database at {}", context.db.display()));
            return if context.db_is_explicit { Err(missing.hint("`nudj add` creates it").into()) } else { Ok(()) };
        }
        let store = app::open(context, Access::Existing)?;
        let heartbeat = context.heartbeat();
        let view = || {
            // Cron does not see TZ, so a bad one must not fail only the ticks that do.
            let zone = context.display_zone().or_else(|_| context.zones.machine()).unwrap_or_default();
            Viewpoint { now: context.now(), zone, dial: config.defaults().dial }
        };
        if self.dry_run {
            return Tick { store: &store, view: &view(), report, console: ui }.preview();
        }
        heartbeat.beat(context.now());
        let mut via = if self.via.is_empty() { config.via().to_vec() } else { self.via.clone() };
        via.extend(ui.is_terminal().then_some(Via::Stdout));
        config.bus_address.iter().for_each(|address| context.default_bus(address));
        let mut channels = Channels::new(&via, config.command(), config.command_timeout());
        let minute_end = context.now() + TimeDelta::seconds(60 - i64::from(context.now().second()));
        // Each pass wakes at least a second later than the last, within one minute.
        for _ in 0..=60 {
            if has_work(&store, context.now())? {
                Tick { store: &store, view: &view(), report, console: ui }.deliver(&heartbeat, &mut channels)?;
            } else {
                ui.trace(format_args!("nothing is due"));
            }
            let coming = self.linger.then(|| store.next_wake(context.now())).transpose()?.flatten();
            let Some(wake) = coming.filter(|wake| *wake < minute_end) else { break };
            ui.trace(format_args!("waiting {} seconds", (wake - context.now()).num_seconds()));
            context.sleep_until(wake);
        }
        Ok(())
    }
}

/// Keeps or clears the last failure, and says whether there is a new one.
fn remember(problems: &[Problem], has_delivered: bool, context: &Context) -> bool {
    let heartbeat = context.heartbeat();
    if !problems.is_empty() {
        let causes: Vec<&str> = problems.iter().map(|problem| problem.cause.as_str()).collect();
        return heartbeat.record_failure(&causes.join("; "), context.now());
    }
    // An idle tick tries no channel, so it shows nothing about one.
    if heartbeat.failure().is_some_and(|failure| has_delivered || !Via::is_named_in(&failure.cause)) {
        heartbeat.clear_failure();
    }
    false
}
