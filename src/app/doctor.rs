//! Checks everything that stands between a due reminder and the user.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::base::english::{self, count};
use crate::base::problem::{Problem, fail};
use crate::channel::{Channels, Notification};
use crate::install::{Installed, Scheduler};
use crate::reminder::Via;
use crate::store::{Access, Which};
use crate::system::config::Config;
use crate::system::context::{Context, variable};
use crate::zone::Viewpoint;

/// A tick may be a minute away and take a while, so only what is later than this is a problem.
const OVERDUE_AFTER: TimeDelta = TimeDelta::minutes(3);

#[derive(Debug, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    pub fix: Option<String>,
}

type Finding = Result<String, Problem>;

fn check(name: impl ToString, finding: Finding, usual_fix: &str) -> Check {
    let fix = finding.as_ref().err().map(|problem| problem.hints.first().map_or(usual_fix, String::as_str).to_owned());
    Check { name: name.to_string(), ok: finding.is_ok(), detail: finding.unwrap_or_else(|problem| problem.cause), fix }
}

fn found(result: Result<String>) -> Finding {
    result.map_err(|error| Problem::from(&error))
}

pub fn examine(context: &Context, notify: bool) -> Vec<Check> {
    let config = context.config();
    let dial = config.as_ref().map(|config| config.defaults().dial).unwrap_or_default();
    let view = Viewpoint { now: context.now(), zone: context.display_zone().unwrap_or_default(), dial };
    let path = context.config_path.display();
    let config_file = config.map(|_| {
        if context.config_path.exists() { path.to_string() } else { format!("none at {path}; using the defaults") }
    });
    let mut checks = vec![
        check("database", found(database(context)), "make it writable, or restore a backup with `nudj import`"),
        check("config", config_file, "correct that line, or remove it"),
        check("zone", zone(context), "install the tzdata package"),
        check("scheduler", found(scheduler(context)), "nudj install"),
        check(
            "last tick",
            last_tick(context, &view),
            "check that the scheduler is running; it ticks within a minute of `nudj install`",
        ),
        check("reminders", found(reminders(context, &view)), "mend the other problems, or see why with: nudj tick -v"),
    ];
    let channels = channels_as_scheduled(context, notify);
    let got_through = notify && channels.as_ref().is_ok_and(|channels| channels.iter().all(|channel| channel.ok));
    checks.extend(channels.unwrap_or_else(|error| vec![check("channels", found(Err(error)), "reinstall nudj")]));
    match context.heartbeat().failure() {
        Some(failure) if got_through && Via::is_named_in(&failure.cause) => context.heartbeat().clear_failure(),
        Some(failure) => {
            let cause = format!("since {}: {}", view.instant(failure.since), failure.cause);
            checks.push(check(
                "failure",
                Err(fail(cause)),
                "mend that; this clears when a tick or `nudj doctor --notify` gets through",
            ));
        }
        None => {}
    }
    checks
}

fn database(context: &Context) -> Result<String> {
    let path = context.db.display();
    if !context.db.try_exists()? {
        return Err(fail(format!("none at {path}")).hint("`nudj add` or `nudj install` creates it").into());
    }
    let store = super::open(context, Access::Existing)?;
    let damage = store.damage()?;
    anyhow::ensure!(damage.is_empty(), "{path} is damaged: {}", damage.join("; "));
    store.rehearse(|| Ok(())).map_err(|error| error.context(format!("cannot write to {path}")))?;
    Ok(format!("{path}, sound and writable"))
}

fn zone(context: &Context) -> Finding {
    let (machine, shown) = (context.zones.machine()?, context.display_zone()?);
    let version = context.zones.version().unwrap_or("of an unknown version".into());
    let mut detail = format!("{}, tzdata {version}", machine.name());
    if !machine.same_rules(&shown) {
        detail += &format!("; TZ is {}, so what you add here is pinned to that", shown.name());
    }
    Ok(detail)
}

fn scheduler(context: &Context) -> Result<String> {
    let installed = Scheduler::ALL.into_iter().find_map(|scheduler| scheduler.installed().transpose()).transpose()?;
    let Some(Installed { scheduler, job, is_enabled }) = installed else {
        anyhow::bail!("none is installed, so nothing runs `nudj tick`");
    };
    let job = job.ok_or_else(|| fail(format!("the {scheduler} job was changed, and cannot be understood")))?;
    let runs = rustix::fs::access(&job.program, rustix::fs::Access::EXEC_OK).is_ok();
    anyhow::ensure!(runs, "{scheduler} runs {}, which no longer exists", job.program);
    anyhow::ensure!(is_enabled, "the {scheduler} job is not enabled and running");
    let same = |theirs: &str, ours: &Path| {
        ours == theirs
            || ours.canonicalize().is_ok_and(|ours| Path::new(theirs).canonicalize().is_ok_and(|theirs| theirs == ours))
    };
    anyhow::ensure!(same(&job.db, &context.db), "{scheduler} ticks another database, {}", job.db);
    anyhow::ensure!(same(&job.config, &context.config_path), "{scheduler} uses another config file, {}", job.config);
    Ok(format!("{scheduler} runs {}", job.program))
}

fn last_tick(context: &Context, view: &Viewpoint) -> Finding {
    let heartbeat = context.heartbeat();
    let last = view.when(heartbeat.last_tick().ok_or_else(|| fail("no tick has run yet"))?);
    if heartbeat.is_stale(view.now) { Err(fail(last)) } else { Ok(last) }
}

fn reminders(context: &Context, view: &Viewpoint) -> Result<String> {
    let (mut coming, mut overdue) = (0, Vec::new());
    let bad_rows = super::open(context, Access::Existing)?.each_readable(Which::All, view.now, |reminder| {
        let next = reminder.next();
        coming += usize::from(next.is_some());
        overdue.extend(next.filter(|next| view.now - *next > OVERDUE_AFTER).map(|_| format!("#{}", reminder.id)));
    })?;
    if let Some(problem) = bad_rows.into_iter().next() {
        return Err(problem.into());
    }
    let some = english::list(overdue.iter().take(5), "and");
    anyhow::ensure!(overdue.is_empty(), "{}, such as {some}", count(overdue.len(), "overdue reminder"));
    Ok(format!("{coming} scheduled, none overdue"))
}

/// Asks a copy of this program, run with as little as cron gives a job, what it finds.
fn channels_as_scheduled(context: &Context, notify: bool) -> Result<Vec<Check>> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .envs(["HOME", "LOGNAME"].into_iter().filter_map(|name| Some((name, variable(name)?))));
    command.current_dir(variable("HOME").filter(|home| Path::new(home).is_dir()).unwrap_or("/".into()));
    command.arg("--db").arg(&context.db).arg("--config").arg(&context.config_path);
    command.args(["doctor", "--channels-only"]).args(notify.then_some("--notify"));
    Ok(serde_json::from_slice(&command.stdin(Stdio::null()).output()?.stdout)?)
}

/// Probes each channel in the present environment, and with `notify` sends a test through it.
pub fn channels(context: &Context, notify: bool) -> Vec<Check> {
    let default = Config::default();
    let config = context.config().unwrap_or(&default);
    config.bus_address.iter().for_each(|address| context.default_bus(address));
    let test = Notification {
        title: "nudj test".into(),
        body: "Reminders can reach you here.".into(),
        ..Notification::default()
    };
    let examine = |via: Via| {
        let mut channel = Channels::new(&[via], config.command(), config.command_timeout());
        let detail = channel.probe(via).map_err(|rejection| fail(rejection.cause))?;
        if !notify || via == Via::Stdout {
            return Ok(detail);
        }
        channel
            .send(&test, |_| Ok(()))
            .rejections
            .pop()
            .map_or(Ok(format!("{detail}; sent a test")), |cause| Err(fail(cause)))
    };
    let fix = |via: Via| match via {
        Via::Desktop => {
            "start a notification server. If one is running, a scheduler cannot find its bus: put the value of \
             $DBUS_SESSION_BUS_ADDRESS in the config file as bus_address. With no desktop, set via = [\"command\"]"
        }
        _ => "correct `command` in the config file, and give the program's full path",
    };
    config.via().iter().map(|via| check(via, examine(*via), fix(*via))).collect()
}
