//! The checks that run in the scheduled job's environment, which has other variables than the user's shell.
//!
//! `doctor` starts a copy of nudj with that environment, and the copy prints its checks as JSON.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::check::{Check, Finding, finding_of};
use crate::app;
use crate::base::problem::{Problem, fail};
use crate::channel::{Notification, RejectionKind};
use crate::dav::TaskList;
use crate::install::{Installed, bare_environment};
use crate::reminder::Via;
use crate::store::{Access, Selection};
use crate::system::context::Context;
use crate::system::relaunch::this_program;

/// The name of the check of the CalDAV server.
pub(super) const SERVER: &str = "server";

/// What is tried in the job's environment.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Trial {
    /// Only the channels.
    Channels,
    /// The channels and the sync server.
    All,
    /// The same, and a test is sent through each channel.
    Notify,
}

serde_plain::derive_display_from_serialize!(Trial);
serde_plain::derive_fromstr_from_deserialize!(Trial);

/// Runs a copy of this program with the job's environment, and returns what `as_job` finds there.
pub(super) fn ask_the_job(context: &Context, installed: Option<&Installed>, trial: Trial) -> Result<Vec<Check>> {
    let environment = match installed {
        Some(installed) => installed.environment.clone(),
        None => bare_environment(),
    };
    let folder = match environment.iter().rfind(|(name, _)| name == "HOME") {
        Some((_, home)) if Path::new(home).is_dir() => home.as_str(),
        _ => "/",
    };
    let mut command = this_program();
    command.current_dir(folder).env_clear().envs(environment);
    command.arg("--db").arg(&context.db).arg("--config").arg(&context.config_path);
    command.args(["doctor", "--as-job"]).arg(trial.to_string());
    if let Some(installed) = installed {
        if let Some(job) = &installed.job
            && let Some(tzdir) = &job.tzdir
        {
            command.env("TZDIR", tzdir);
        }
        if installed.has_own_bus {
            command.arg("--own-bus");
        }
    }
    let output = command.stdin(Stdio::null()).output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    serde_json::from_slice(&output.stdout).with_context(|| format!("the job cannot start: {}", stderr.trim()))
}

/// Checks what a tick would meet in the present environment.
pub(crate) fn as_job(context: &Context, trial: Trial, has_own_bus: bool) -> Vec<Check> {
    context.choose_bus(has_own_bus);
    let config = context.config();
    let mut checks = Vec::new();
    let mut in_use = config.via().to_vec();
    // The reminders are read here as well as in the shell, to find one whose zone only the job cannot load. A database
    // that cannot be read at all is left to the shell's check.
    if let Ok(store) = app::open(context, Access::Existing)
        && let Ok(bad_rows) =
            store.each_readable(Selection::Live, context.now(), |each| in_use.extend(each.details.via))
        && let Some(problem) = bad_rows.into_iter().next()
    {
        checks.push(Check::new("job", Err(problem), "nudj install"));
    }
    for via in Via::ALL {
        if in_use.contains(&via) {
            checks.push(Check::new(via, channel(via, trial, context), usual_fix(via)));
        }
    }
    if config.sync.is_some() && trial != Trial::Channels {
        checks.push(Check::new(SERVER, server(context), "check url in [sync], and the network"));
    }
    checks
}

fn channel(via: Via, trial: Trial, context: &Context) -> Finding {
    let mut channels = app::channels(context);
    let detail = match via {
        Via::Ntfy => finding_of(app::phone::examine(context))?,
        _ => channels.probe(via).map_err(|rejection| fail(rejection.cause))?,
    };
    if trial != Trial::Notify || via == Via::Stdout {
        return Ok(detail);
    }
    let test = Notification::plain("nudj test", "Reminders can reach you here.", context.now());
    match app::send_plain(via, &test, &mut channels, context) {
        Ok(()) => Ok(format!("{detail}; sent a test")),
        Err(rejection) if rejection.kind == RejectionKind::NotNow => Ok(format!("{detail}; sent no test")),
        Err(rejection) => Err(fail(rejection.cause)),
    }
}

fn usual_fix(via: Via) -> &'static str {
    match via {
        Via::Desktop => {
            "start a notification server. If one is running, a scheduler cannot find its bus: put the value of \
             $DBUS_SESSION_BUS_ADDRESS in the config file as bus_address. With no desktop, set via = [\"command\"]"
        }
        Via::Ntfy => "check url in [ntfy], and the network",
        _ => "correct `command` in the config file, and give the program's full path",
    }
}

fn server(context: &Context) -> Finding {
    let list = app::sync::connect(app::sync::config(context)?, context, None)?;
    list.check().map_err(|outage| outage.problem)?;
    Ok(format!("{} is a task list, and takes the password", list.url))
}

/// The problem to report if none of the checked channels can reach a person. Stdout reaches only a scheduler's log.
pub(super) fn out_of_reach(checks: &[Check]) -> Option<Problem> {
    let reach_a_person = [Via::Desktop.to_string(), Via::Command.to_string(), Via::Ntfy.to_string()];
    let mut causes = Vec::new();
    for check in checks {
        if !reach_a_person.contains(&check.name) {
            continue;
        }
        if check.ok {
            return None;
        }
        causes.push(format!("{}: {}", check.name, check.detail));
    }
    let cause =
        if causes.is_empty() { "stdout only goes to cron's mail or the journal".into() } else { causes.join("; ") };
    let problem = fail(format!("no reminder could reach you now ({cause})"));
    Some(problem.hint("with no desktop, use `nudj phone`, or set `via` and `command` in the config file for mail"))
}

/// The problem to report if the installed job could reach nobody.
pub(crate) fn reach(installed: Option<&Installed>, context: &Context) -> Option<Problem> {
    out_of_reach(&ask_the_job(context, installed, Trial::Channels).ok()?)
}
