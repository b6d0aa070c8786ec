//! Checks everything that stands between a due reminder and the user.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context as _, Result};
use chrono::{Datelike, TimeDelta};
use serde::{Deserialize, Serialize};

use super::repair::{damage, loss, newest_copy};
use crate::base::english::{self, count};
use crate::base::problem::{Problem, fail};
use crate::channel::{Notification, RejectionKind};
use crate::dav::TaskList;
use crate::holidays::WorkdaysKey;
use crate::install::{Installed, Scheduler, bare_environment};
use crate::reminder::{NoticeKind, Via};
use crate::store::{self, Access, Copies, HOW_TO_REPAIR, Which};
use crate::system::context::Context;
use crate::system::job_file::{Stamp, Trouble};
use crate::system::relaunch::this_program;
use crate::zone::Viewpoint;

/// A tick may be a minute away and take a while, so only what is later than this is a problem.
const OVERDUE_AFTER: TimeDelta = TimeDelta::minutes(3);

/// The name of the check of the CalDAV server.
const SERVER: &str = "server";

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
    let clock_format = context.config().defaults().clock_format;
    let view = Viewpoint { now: context.now(), zone: context.display_zone().unwrap_or_default(), clock_format };
    let installed = Scheduler::ALL.into_iter().find_map(|scheduler| scheduler.installed().transpose()).transpose();
    let channels = as_scheduled(
        context,
        installed.as_ref().ok().and_then(Option::as_ref),
        if notify { Trial::Notify } else { Trial::All },
    );
    let sync_job = sync_job(installed.as_ref().ok().and_then(Option::as_ref), context, &view);
    let mut checks = vec![
        check("database", found(database(context)), "make it writable, or restore a backup with `nudj import`"),
        check("config", config_file(context, &view), "correct that line, or remove it"),
        check("zone", zone(context), "install the tzdata package"),
        check("scheduler", found(installed.and_then(|installed| scheduler(installed, context))), "nudj install"),
        check(
            "last tick",
            last_tick(context, &view),
            "check that the scheduler is running; it ticks within a minute of `nudj install`",
        ),
        check("reminders", found(reminders(context, &view)), "mend the other problems, or see why with: nudj tick -v"),
    ];
    checks.extend(
        holidays(context, &view).map(|finding| check("holidays", finding, "upgrade nudj, or list them in days_off")),
    );
    checks.extend(
        copies(context, &view).map(|finding| check("copies", finding, "make room on the disk, or see: nudj tick -v")),
    );
    checks.extend(context.job_file().stuck_holder(view.now).map(|problem| check("lock", Err(problem), "")));
    checks.extend(sync_job.map(|finding| check("sync", finding, "see why with: nudj sync")));
    let is_well = |found: &Check| found.ok || found.name == SERVER;
    let got_through = notify && channels.as_ref().is_ok_and(|channels| channels.iter().all(is_well));
    let out_of_reach = channels.as_deref().ok().and_then(out_of_reach);
    checks.extend(channels.unwrap_or_else(|error| vec![check("channels", found(Err(error)), "reinstall nudj")]));
    checks.extend(out_of_reach.map(|problem| check("reach", Err(problem), "")));
    match context.job_file().failure() {
        Some(failure) if got_through && failure.trouble < Trouble::Other => context.job_file().clear_failure(),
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

fn config_file(context: &Context, view: &Viewpoint) -> Finding {
    let path = context.config_path.display();
    match (context.config_fault(), context.config().quiet) {
        (Some(fault), _) => Err(fault),
        (None, Some(quiet)) => Ok(format!(
            "{path}; quiet from {} to {}",
            view.clock_format.time(quiet.from),
            view.clock_format.time(quiet.to)
        )),
        (None, None) if context.config_path.exists() => Ok(path.to_string()),
        (None, None) => Ok(format!("none at {path}; using the defaults")),
    }
}

/// The problem, if no channel that leads to a person works. Stdout leads only to a scheduler's log.
fn out_of_reach(channels: &[Check]) -> Option<Problem> {
    let is_named =
        |check: &&Check| [Via::Desktop, Via::Command, Via::Ntfy].iter().any(|via| check.name == via.to_string());
    if channels.iter().filter(is_named).any(|check| check.ok) {
        return None;
    }
    let causes: Vec<String> =
        channels.iter().filter(is_named).map(|it| format!("{}: {}", it.name, it.detail)).collect();
    let cause =
        if causes.is_empty() { "stdout only goes to cron's mail or the journal".into() } else { causes.join("; ") };
    let problem = fail(format!("no reminder could reach you now ({cause})"));
    Some(problem.hint("with no desktop, use `nudj phone`, or set `via` and `command` in the config file for mail"))
}

/// The same for the job that is installed.
pub fn reach(installed: Option<&Installed>, context: &Context) -> Option<Problem> {
    out_of_reach(&as_scheduled(context, installed, Trial::Channels).ok()?)
}

/// What is tried in the job's environment.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trial {
    Channels,
    /// The sync server too.
    All,
    /// And a test is sent through each channel.
    Notify,
}

serde_plain::derive_display_from_serialize!(Trial);
serde_plain::derive_fromstr_from_deserialize!(Trial);

fn database(context: &Context) -> Result<String> {
    let path = context.db.display();
    if !store::has_content(&context.db) {
        let what = if context.db.exists() { format!("{path} is empty") } else { format!("none at {path}") };
        return Err(loss(context).unwrap_or(fail(what).hint("`nudj add` or `nudj install` creates it")).into());
    }
    if let Some(damage) = damage(context)? {
        return Err(fail(format!("{path} is damaged: {damage}")).hint(HOW_TO_REPAIR).into());
    }
    super::open(context, Access::Existing)?
        .rehearse(|| Ok(()))
        .map_err(|error| error.context(format!("cannot write to {path}")))?;
    Ok(format!("{path}, sound and writable"))
}

/// Nothing is said before the first tick, which makes the first copy.
fn copies(context: &Context, view: &Viewpoint) -> Option<Finding> {
    let tried = context.zones.machine().ok()?.wall(context.job_file().stamp(Stamp::CopyTried)?).date();
    let folder = Copies::of(&context.db).folder;
    Some(match newest_copy(context) {
        Some(newest) if newest.day >= tried || tried > view.today() => {
            Ok(format!("the newest is of {}, in {}", view.day(newest.day), folder.display()))
        }
        _ => Err(fail(format!("the copy of {} is not in {}", view.day(tried), folder.display()))),
    })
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

/// Nothing is said if no region or day off is in use.
fn holidays(context: &Context, view: &Viewpoint) -> Option<Finding> {
    let config = context.config();
    let mut codes = BTreeSet::from_iter(config.holidays.as_ref().map(|region| region.code.to_owned()));
    // The check of the database names what keeps it from being read.
    let _ = super::open(context, Access::Existing).and_then(|store| {
        store.each_readable(Which::Live, view.now, |each| codes.extend(each.schedule().region().map(str::to_owned)))
    });
    let examine = || {
        let own =
            context.holidays.whole(&WorkdaysKey::default())?.holidays().filter(|(day, _)| *day >= view.today()).count();
        if let Some(unknown) = codes
            .iter()
            .find_map(|code| context.holidays.of(&WorkdaysKey::from_stored(code)).unknown_in(view.today().year()))
        {
            return Err(fail(unknown));
        }
        let own = (!config.days_off.is_empty()).then(|| format!("{} off to come", count(own, "day")));
        let mut parts = vec![english::list(codes.iter().chain(&own), "and")];
        parts.extend(context.holidays.notes());
        Ok(parts.join("; "))
    };
    (!codes.is_empty() || !config.days_off.is_empty()).then(examine)
}

fn scheduler(installed: Option<Installed>, context: &Context) -> Result<String> {
    let Some(Installed { scheduler, job, is_enabled, texts, .. }) = installed else {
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
    if scheduler.plan(&job)? != texts {
        let cause = format!("the {scheduler} job is not as this release would write it");
        return Err(fail(cause).hint("run this again: nudj install").into());
    }
    Ok(format!("{scheduler} runs {}", job.program))
}

/// Nothing is said if a sync would have no work.
fn sync_job(installed: Option<&Installed>, context: &Context, view: &Viewpoint) -> Option<Finding> {
    let (wanted, job_file) = (context.config().sync_minutes()?, context.job_file().of_sync());
    let minutes = installed.and_then(|installed| installed.job.as_ref()?.sync_minutes);
    Some(match (minutes, job_file.failure(), job_file.last_tick()) {
        (None, ..) => Err(fail("no job runs `nudj sync`").hint("nudj install")),
        (Some(minutes), ..) if minutes != wanted => {
            Err(fail(format!("its job runs every {}, not as `every` says", count(minutes, "minute")))
                .hint("nudj install"))
        }
        (_, Some(failure), _) => Err(fail(format!("failing since {}: {}", view.instant(failure.since), failure.cause))),
        (.., Some(last)) => Ok(format!("every {}; last {}", count(wanted, "minute"), view.when(last))),
        (.., None) => Ok(format!("every {}; none has run yet", count(wanted, "minute"))),
    })
}

fn server(context: &Context) -> Finding {
    let list = super::sync::connect(super::sync::config(context)?, context, None)?;
    list.check().map_err(|outage| outage.problem)?;
    Ok(format!("{} is a task list, and takes the password", list.url))
}

fn last_tick(context: &Context, view: &Viewpoint) -> Finding {
    let job_file = context.job_file();
    let last = view.when(job_file.last_tick().ok_or_else(|| fail("no tick has run yet"))?);
    if job_file.is_stale(view.now) { Err(fail(last)) } else { Ok(last) }
}

fn reminders(context: &Context, view: &Viewpoint) -> Result<String> {
    let is_quiet = context.is_quiet();
    let (mut coming, mut overdue) = (0, Vec::new());
    let bad_rows = super::open(context, Access::Existing)?.each_readable(Which::All, view.now, |reminder| {
        let next = reminder.next();
        coming += usize::from(next.is_some());
        let next = next.filter(|_| !(is_quiet && reminder.waits_out_quiet_hours(NoticeKind::Due)));
        overdue.extend(next.filter(|next| view.now - *next > OVERDUE_AFTER).map(|_| format!("#{}", reminder.id)));
    })?;
    if let Some(problem) = bad_rows.into_iter().next() {
        return Err(problem.into());
    }
    let some = english::list(overdue.iter().take(5), "and");
    anyhow::ensure!(overdue.is_empty(), "{}, such as {some}", count(overdue.len(), "overdue reminder"));
    Ok(format!("{coming} scheduled, none overdue"))
}

/// Asks a copy of this program, run with the environment that the job has, what it finds.
fn as_scheduled(context: &Context, installed: Option<&Installed>, trial: Trial) -> Result<Vec<Check>> {
    let environment = installed.map_or_else(bare_environment, |installed| installed.environment.clone());
    let home = environment.iter().rfind(|(name, _)| name == "HOME").map(|(_, home)| home.as_str());
    let mut command = this_program();
    command.current_dir(home.filter(|home| Path::new(home).is_dir()).unwrap_or("/")).env_clear().envs(environment);
    command.envs(installed.and_then(|installed| Some(("TZDIR", installed.job.as_ref()?.tzdir.as_ref()?))));
    command.arg("--db").arg(&context.db).arg("--config").arg(&context.config_path).args(["doctor", "--as-job"]);
    command.arg(trial.to_string()).args(installed.filter(|it| it.has_own_bus).map(|_| "--own-bus"));
    let output = command.stdin(Stdio::null()).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    serde_json::from_slice(&output.stdout).with_context(|| format!("the job cannot start: {}", said.trim()))
}

/// What a tick would meet in the present environment.
pub fn as_job(context: &Context, trial: Trial, has_own_bus: bool) -> Vec<Check> {
    context.choose_bus(has_own_bus);
    let config = context.config();
    let mut in_use = config.via().to_vec();
    let read = super::open(context, Access::Existing).and_then(|store| {
        store.each_readable(Which::Live, context.now(), |reminder| in_use.extend(reminder.details.via))
    });
    // The shell's own check names a database that nobody can read. This one finds a zone that only the job cannot.
    let unreadable = read.into_iter().flatten().next().map(|problem| check("job", Err(problem), "nudj install"));
    let test = Notification::plain("nudj test", "Reminders can reach you here.", context.now());
    let examine = |via: Via| {
        let mut channels = super::channels(context);
        let detail = match via {
            Via::Ntfy => found(super::phone::examine(context))?,
            _ => channels.probe(via).map_err(|rejection| fail(rejection.cause))?,
        };
        match (trial == Trial::Notify && via != Via::Stdout)
            .then(|| super::send_plain(via, &test, &mut channels, context))
        {
            None => Ok(detail),
            Some(Ok(_)) => Ok(format!("{detail}; sent a test")),
            Some(Err(rejection)) if rejection.kind == RejectionKind::NotNow => Ok(format!("{detail}; sent no test")),
            Some(Err(rejection)) => Err(fail(rejection.cause)),
        }
    };
    let fix = |via: Via| match via {
        Via::Desktop => {
            "start a notification server. If one is running, a scheduler cannot find its bus: put the value of \
             $DBUS_SESSION_BUS_ADDRESS in the config file as bus_address. With no desktop, set via = [\"command\"]"
        }
        Via::Ntfy => "check url in [ntfy], and the network",
        _ => "correct `command` in the config file, and give the program's full path",
    };
    let channels = Via::ALL.into_iter().filter(|via| in_use.contains(via));
    let channels: Vec<Check> = channels.map(|via| check(via, examine(via), fix(via))).collect();
    let server = config
        .sync
        .iter()
        .filter(|_| trial != Trial::Channels)
        .map(|_| check(SERVER, server(context), "check url in [sync], and the network"));
    unreadable.into_iter().chain(channels).chain(server).collect()
}
