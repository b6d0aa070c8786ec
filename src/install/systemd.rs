//! A systemd user timer and its service, for each job.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Installed, Job, SYNC, Scheduler, TICK, bare_environment, complaint, needs_no_quotes, run};
use crate::base::problem::{fail, refuse};
use crate::system::context::folders;

const SERVICE: &str = "nudj.service";
const TIMER: &str = "nudj.timer";
const SYNC_SERVICE: &str = "nudj-sync.service";
const SYNC_TIMER: &str = "nudj-sync.timer";

/// Has the tick prefer the configured bus. The manager always gives its services a bus, which need not be the
/// desktop's.
const OWN_BUS: &str = "--own-bus";

const TIMER_TEXT: &str = "\
[Unit]
Description=Run nudj tick each minute

[Timer]
# In UTC, because a local calendar is silent for the hour that repeats in autumn.
OnCalendar=*-*-* *:*:00 UTC
AccuracySec=1s
OnClockChange=true
# A backstop that no setting of the clock can delay.
OnActiveSec=5s
OnUnitActiveSec=2min

[Install]
WantedBy=timers.target
";

/// The folder for the user's own units. The manager is asked, because it does not see the shell's `XDG_CONFIG_HOME`.
fn folder() -> Result<PathBuf> {
    // The first folder that the manager searches is the wanted one with `.control` added.
    if let Ok(search_path) = systemctl(&["show", "--property=UnitPath", "--value"])
        && let Some(searched) = shlex::split(&search_path)
        && let Some(first) = searched.first()
        && let Some(folder) = first.strip_suffix(".control")
    {
        return Ok(folder.into());
    }
    Ok(folders()?.home_dir().join(".config/systemd/user"))
}

fn quote(word: &str) -> String {
    if needs_no_quotes(word) {
        return word.to_owned();
    }
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
}

/// The lines of a service that run one of nudj's commands.
fn start_lines(job: &Job, command: &[&str]) -> String {
    let environment = match &job.tzdir {
        Some(folder) => format!("Environment={}\n", quote(&format!("TZDIR={folder}"))),
        None => String::new(),
    };
    // systemd expands `$` in the arguments, but not in the program.
    let arguments: Vec<String> = job.words(command)[1..].iter().map(|word| quote(word).replace('$', "$$")).collect();
    format!("{environment}ExecStart={} {}", quote(&job.program), arguments.join(" "))
}

/// The path and the text of each unit file of a job.
pub(super) fn units(job: &Job) -> Result<Vec<(PathBuf, String)>> {
    if job.program.contains(['"', '\'', '\\']) {
        let cause = format!("systemd cannot run a program whose path has quotes or backslashes: {}", job.program);
        return Err(refuse(cause).hint("move it, or use: nudj install --scheduler cron").into());
    }
    let service = format!(
        "\
[Unit]
Description=Show the nudj reminders that are due

[Service]
Type=oneshot
{} {OWN_BUS}
TimeoutStartSec=5min
# The processes that wait for a popup's buttons, and a mailer's children, outlive the tick.
KillMode=process
# A tick that cannot deliver says so once, and tries again. It should not leave the manager degraded.
SuccessExitStatus=1
# Keeps what tick prints in the journal, but not the lines about each start and about those processes.
LogLevelMax=err
SyslogLevel=err
",
        start_lines(job, &TICK)
    );
    let folder = folder()?;
    let mut units = vec![(folder.join(SERVICE), service), (folder.join(TIMER), TIMER_TEXT.into())];
    if let Some(minutes) = job.sync_minutes {
        for (name, text) in sync_units(&start_lines(job, &SYNC), minutes) {
            units.push((folder.join(name), text));
        }
    }
    Ok(units)
}

fn sync_units(start: &str, minutes: u32) -> [(&'static str, String); 2] {
    let service = format!(
        "\
[Unit]
Description=Sync nudj with its servers

[Service]
Type=oneshot
{start}
TimeoutStartSec=6min
# A tick that it starts, for what has just arrived, outlives it.
KillMode=process
SuccessExitStatus=1 2
LogLevelMax=err
SyslogLevel=err
"
    );
    let times = match minutes {
        ..60 => format!("*:0/{minutes}"),
        60..1440 => format!("0/{}:0", minutes / 60),
        _ => "0:0".into(),
    };
    let timer = format!(
        "\
[Unit]
Description=Run nudj sync every {minutes} min

[Timer]
# By the calendar, because a timer that counts from the last run stands still in a suspend.
OnCalendar=*-*-* {times}:30 UTC
OnClockChange=true
OnActiveSec=10s
AccuracySec=10s

[Install]
WantedBy=timers.target
"
    );
    [(SYNC_SERVICE, service), (SYNC_TIMER, timer)]
}

/// How many minutes apart the installed timer syncs, as its description says. It is `None` unless that timer is
/// running.
fn sync_minutes() -> Option<u32> {
    let timer = fs::read_to_string(folder().ok()?.join(SYNC_TIMER)).ok()?;
    if !is_enabled(SYNC_TIMER) {
        return None;
    }
    timer
        .lines()
        .find_map(|line| line.strip_prefix("Description=Run nudj sync every ")?.strip_suffix(" min")?.parse().ok())
}

/// Runs `systemctl --user`, and returns what it printed.
fn systemctl(arguments: &[&str]) -> Result<String> {
    let output = run("systemctl", &[&["--user"], arguments].concat(), b"").context("cannot run systemctl")?;
    anyhow::ensure!(output.status.success(), "systemctl --user {} failed: {}", arguments.join(" "), complaint(&output));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub(super) fn is_running() -> bool {
    systemctl(&["show-environment"]).is_ok()
}

fn is_enabled(timer: &str) -> bool {
    systemctl(&["is-enabled", timer]).is_ok() && systemctl(&["is-active", timer]).is_ok()
}

pub(super) fn install(job: &Job) -> Result<Vec<String>> {
    let units = units(job)?;
    if !is_running() {
        return Err(fail("no systemd user manager is running")
            .hint("use cron instead: nudj install --scheduler cron")
            .into());
    }
    fs::create_dir_all(folder()?)?;
    let mut changes = Vec::new();
    for (path, text) in units {
        if fs::read(&path).ok().is_none_or(|old| old != text.as_bytes()) {
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
            changes.push(format!("wrote {}", path.display()));
        }
    }
    let timers: &[&str] = if job.sync_minutes.is_some() { &[TIMER, SYNC_TIMER] } else { &[TIMER] };
    if !changes.is_empty() || !timers.iter().all(|timer| is_enabled(timer)) {
        systemctl(&["daemon-reload"])?;
        for timer in timers {
            systemctl(&["enable", "--now", timer])?;
            changes.push(format!("enabled and started {timer}"));
        }
    }
    if job.sync_minutes.is_none() {
        changes.extend(remove(SYNC_SERVICE, SYNC_TIMER)?);
    }
    Ok(changes)
}

pub(super) fn uninstall() -> Result<Vec<String>> {
    Ok([remove(SERVICE, TIMER)?, remove(SYNC_SERVICE, SYNC_TIMER)?].concat())
}

fn remove(service: &str, timer: &str) -> Result<Vec<String>> {
    let folder = folder()?;
    let files = [folder.join("timers.target.wants").join(timer), folder.join(timer), folder.join(service)];
    let has_manager = files.iter().any(|path| path.symlink_metadata().is_ok()) && is_running();
    let mut changes = Vec::new();
    if has_manager && folder.join(timer).exists() {
        systemctl(&["disable", "--now", timer])?;
        changes.push(format!("stopped and disabled {timer}"));
    }
    for path in &files {
        if path.symlink_metadata().is_err() {
            continue;
        }
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        changes.push(format!("removed {}", path.display()));
    }
    if has_manager {
        for unit in [service, timer] {
            // This fails if the unit had not failed, and then there was nothing to reset.
            let _ = systemctl(&["reset-failed", unit]);
        }
        systemctl(&["daemon-reload"])?;
    }
    Ok(changes)
}

pub(super) fn installed() -> Result<Option<Installed>> {
    let Ok(service) = fs::read_to_string(folder()?.join(SERVICE)) else { return Ok(None) };
    let settings =
        service.lines().filter_map(|line| line.strip_prefix("ExecStart=").or(line.strip_prefix("Environment=")));
    let words = shlex::split(&settings.collect::<Vec<_>>().join(" ").replace("%%", "%").replace("$$", "$"));
    let has_own_bus = words.iter().flatten().any(|word| word == OWN_BUS);
    let job = words.and_then(|words| Job::from_words(&words, sync_minutes()));
    let folder = folder()?;
    let mut texts = Vec::new();
    for name in [SERVICE, TIMER, SYNC_SERVICE, SYNC_TIMER] {
        let path = folder.join(name);
        if let Ok(text) = fs::read_to_string(&path) {
            texts.push((path, text));
        }
    }
    Ok(Some(Installed {
        scheduler: Scheduler::Systemd,
        job,
        is_enabled: is_enabled(TIMER),
        texts,
        environment: environment(),
        has_own_bus,
    }))
}

/// What the manager gives its services. It writes a value with special characters as `$'...'`.
fn environment() -> Vec<(String, String)> {
    let listed = systemctl(&["show-environment"]).unwrap_or_default();
    let mut environment = bare_environment();
    for line in listed.lines() {
        let Some((name, value)) = line.split_once('=') else { continue };
        let unquoted = value.strip_prefix("$'").and_then(|rest| rest.strip_suffix('\''));
        environment.push((name.into(), unquoted.unwrap_or(value).into()));
    }
    environment
}
