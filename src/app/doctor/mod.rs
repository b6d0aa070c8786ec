//! Checks everything that stands between a due reminder and the user.

mod as_job;
mod check;
mod reminders;

use std::path::Path;

use anyhow::Result;

pub(crate) use as_job::{Trial, as_job, reach};

use super::repair::{damage, loss, newest_copy};
use crate::base::english::count;
use crate::base::problem::fail;
use crate::install::{Installed, Scheduler};
use crate::store::{self, Access, Copies, HOW_TO_REPAIR};
use crate::system::context::Context;
use crate::system::job_file::{Stamp, Trouble};
use crate::zone::Viewpoint;
use as_job::{SERVER, ask_the_job, out_of_reach};
use check::{Check, Finding, finding_of};
use reminders::{holidays, reminders};

/// Runs every check. With `notify`, it also sends a test through each channel.
pub(crate) fn examine(context: &Context, notify: bool) -> Vec<Check> {
    let clock_format = context.config().defaults().clock_format;
    let view = Viewpoint { now: context.now(), zone: context.display_zone().unwrap_or_default(), clock_format };
    let installed = find_installed();
    let job = match &installed {
        Ok(job) => job.as_ref(),
        Err(_) => None,
    };
    let job_checks = ask_the_job(context, job, if notify { Trial::Notify } else { Trial::All });
    let sync_job = sync_job(job, context, &view);

    let mut checks = vec![
        Check::new(
            "database",
            finding_of(database(context)),
            "make it writable, or restore a backup with `nudj import`",
        ),
        Check::new("config", config_file(context, &view), "correct that line, or remove it"),
        Check::new("zone", zone(context), "install the tzdata package"),
        Check::new("scheduler", finding_of(scheduler(installed, context)), "nudj install"),
        Check::new(
            "last tick",
            last_tick(context, &view),
            "check that the scheduler is running; it ticks within a minute of `nudj install`",
        ),
        Check::new(
            "reminders",
            finding_of(reminders(context, view.now)),
            "mend the other problems, or see why with: nudj tick -v",
        ),
    ];
    if let Some(finding) = holidays(context, &view) {
        checks.push(Check::new("holidays", finding, "upgrade nudj, or list them in days_off"));
    }
    if let Some(finding) = copies(context, &view) {
        checks.push(Check::new("copies", finding, "make room on the disk, or see: nudj tick -v"));
    }
    if let Some(problem) = context.job_file().stuck_holder(view.now) {
        checks.push(Check::new("lock", Err(problem), ""));
    }
    if let Some(finding) = sync_job {
        checks.push(Check::new("sync", finding, "see why with: nudj sync"));
    }

    let mut test_got_through = false;
    match job_checks {
        Ok(job_checks) => {
            test_got_through = notify && job_checks.iter().all(|check| check.ok || check.name == SERVER);
            let unreachable = out_of_reach(&job_checks);
            checks.extend(job_checks);
            if let Some(problem) = unreachable {
                checks.push(Check::new("reach", Err(problem), ""));
            }
        }
        Err(error) => checks.push(Check::new("channels", finding_of(Err(error)), "reinstall nudj")),
    }
    if let Some(failure) = context.job_file().failure() {
        // A test that got through shows that a failure to deliver is over. It says nothing of any other failure.
        if test_got_through && failure.trouble < Trouble::Other {
            context.job_file().clear_failure();
        } else {
            let problem = fail(format!("since {}: {}", view.instant(failure.since), failure.cause));
            let fix = "mend that; this clears when a tick or `nudj doctor --notify` gets through";
            checks.push(Check::new("failure", Err(problem), fix));
        }
    }
    checks
}

/// The job of the first scheduler that has one.
fn find_installed() -> Result<Option<Installed>> {
    for scheduler in Scheduler::ALL {
        if let Some(installed) = scheduler.installed()? {
            return Ok(Some(installed));
        }
    }
    Ok(None)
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

fn database(context: &Context) -> Result<String> {
    let path = context.db.display();
    if !store::has_content(&context.db) {
        let what = if context.db.exists() { format!("{path} is empty") } else { format!("none at {path}") };
        return Err(loss(context).unwrap_or(fail(what).hint("`nudj add` or `nudj install` creates it")).into());
    }
    if let Some(damage) = damage(context)? {
        return Err(fail(format!("{path} is damaged: {damage}")).hint(HOW_TO_REPAIR).into());
    }
    let store = super::open(context, Access::Existing)?;
    if let Err(error) = store.rehearse(|| Ok(())) {
        return Err(error.context(format!("cannot write to {path}")));
    }
    Ok(format!("{path}, sound and writable"))
}

/// Checks that the last daily copy was made. Returns `None` before the first tick, which makes the first copy.
fn copies(context: &Context, view: &Viewpoint) -> Option<Finding> {
    let zone = context.zones.machine().ok()?;
    let tried_at = context.job_file().stamp(Stamp::CopyTried)?;
    let tried = zone.wall(tried_at).date();
    let folder = Copies::of(&context.db).folder;
    Some(match newest_copy(context) {
        // An attempt on a day that is still to come was made under a wrong clock, and proves nothing.
        Some(newest) if newest.day >= tried || tried > view.today() => {
            Ok(format!("the newest is of {}, in {}", view.day(newest.day), folder.display()))
        }
        _ => Err(fail(format!("the copy of {} is not in {}", view.day(tried), folder.display()))),
    })
}

fn zone(context: &Context) -> Finding {
    let machine = context.zones.machine()?;
    let shown = context.display_zone()?;
    let version = context.zones.version().unwrap_or("of an unknown version".into());
    let mut detail = format!("{}, tzdata {version}", machine.name());
    if !machine.same_rules(&shown) {
        detail += &format!("; TZ is {}, so what you add here is pinned to that", shown.name());
    }
    Ok(detail)
}

fn scheduler(installed: Result<Option<Installed>>, context: &Context) -> Result<String> {
    let Some(Installed { scheduler, job, is_enabled, texts, .. }) = installed? else {
        anyhow::bail!("none is installed, so nothing runs `nudj tick`");
    };
    let Some(job) = job else {
        return Err(fail(format!("the {scheduler} job was changed, and cannot be understood")).into());
    };
    let runs = rustix::fs::access(&job.program, rustix::fs::Access::EXEC_OK).is_ok();
    anyhow::ensure!(runs, "{scheduler} runs {}, which no longer exists", job.program);
    anyhow::ensure!(is_enabled, "the {scheduler} job is not enabled and running");
    anyhow::ensure!(is_same_file(&job.db, &context.db), "{scheduler} ticks another database, {}", job.db);
    anyhow::ensure!(
        is_same_file(&job.config, &context.config_path),
        "{scheduler} uses another config file, {}",
        job.config
    );
    if scheduler.plan(&job)? != texts {
        let cause = format!("the {scheduler} job is not as this release would write it");
        return Err(fail(cause).hint("run this again: nudj install").into());
    }
    Ok(format!("{scheduler} runs {}", job.program))
}

fn is_same_file(theirs: &str, ours: &Path) -> bool {
    if ours == theirs {
        return true;
    }
    match (ours.canonicalize(), Path::new(theirs).canonicalize()) {
        (Ok(ours), Ok(theirs)) => ours == theirs,
        _ => false,
    }
}

/// Checks the job that runs `nudj sync`. Returns `None` if a sync would have no work.
fn sync_job(installed: Option<&Installed>, context: &Context, view: &Viewpoint) -> Option<Finding> {
    let wanted = context.config().sync_minutes()?;
    let Some(minutes) = installed.and_then(|installed| installed.job.as_ref()?.sync_minutes) else {
        return Some(Err(fail("no job runs `nudj sync`").hint("nudj install")));
    };
    let interval = count(minutes, "minute");
    let job_file = context.job_file().of_sync();
    let finding = if minutes != wanted {
        Err(fail(format!("its job runs every {interval}, not as `every` says")).hint("nudj install"))
    } else if let Some(failure) = job_file.failure() {
        Err(fail(format!("failing since {}: {}", view.instant(failure.since), failure.cause)))
    } else if let Some(last) = job_file.last_tick() {
        Ok(format!("every {interval}; last {}", view.when(last)))
    } else {
        Ok(format!("every {interval}; none has run yet"))
    };
    Some(finding)
}

fn last_tick(context: &Context, view: &Viewpoint) -> Finding {
    let job_file = context.job_file();
    let Some(last) = job_file.last_tick() else { return Err(fail("no tick has run yet")) };
    let last = view.when(last);
    if job_file.is_stale(view.now) { Err(fail(last)) } else { Ok(last) }
}
