//! A systemd user timer and its service, for each job.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Installed, Job, SYNC, Scheduler, TICK, bare_environment, complaint, run};
use crate::base::problem::{fail, refuse};
use crate::system::context::folders;

const SERVICE: &str = "nudj.service";
const TIMER: &str = "nudj.timer";
const SYNC_SERVICE: &str = "nudj-sync.service";
const SYNC_TIMER: &str = "nudj-sync.timer";

/// The manager always names a bus of its own, which need not be the desktop's.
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

/// The manager is asked, because it does not see the shell's `XDG_CONFIG_HOME`.
fn folder() -> Result<PathBuf> {
    let search_path = systemctl(&["show", "--property=UnitPath", "--value"]).ok().and_then(|path| shlex::split(&path));
    // The first of them is beside the folder for the user's own units.
    let first = search_path.into_iter().flatten().next();
    match first.as_deref().and_then(|first| first.strip_suffix(".control")) {
        Some(folder) => Ok(folder.into()),
        None => Ok(folders()?.home_dir().join(".config/systemd/user")),
    }
}

fn quote(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return word.to_owned();
    }
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
}

pub fn units(job: &Job) -> Result<Vec<(PathBuf, String)>> {
    if job.program.contains(['"', '\'', '\\']) {
        let cause = format!("systemd cannot run a program whose path has quotes or backslashes: {}", job.program);
        return Err(refuse(cause).hint("move it, or use: nudj install --scheduler cron").into());
    }
    // systemd expands `$` in the arguments, but not in the program.
    let start = |command: &[&str]| {
        let arguments: Vec<String> =
            job.words(command)[1..].iter().map(|word| quote(word).replace('$', "$$")).collect();
        let tzdir = job.tzdir.as_ref().map(|folder| format!("Environment={}\n", quote(&format!("TZDIR={folder}"))));
        format!("{}ExecStart={} {}", tzdir.unwrap_or_default(), quote(&job.program), arguments.join(" "))
    };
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
        start(&TICK)
    );
    let folder = folder()?;
    let sync = job.sync_minutes.into_iter().flat_map(|minutes| sync_units(&start(&SYNC), minutes));
    let units = [(SERVICE, service), (TIMER, TIMER_TEXT.into())].into_iter().chain(sync);
    Ok(units.map(|(name, text)| (folder.join(name), text)).collect())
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

fn sync_minutes() -> Option<u32> {
    let timer = fs::read_to_string(folder().ok()?.join(SYNC_TIMER)).ok().filter(|_| is_enabled(SYNC_TIMER))?;
    timer
        .lines()
        .find_map(|line| line.strip_prefix("Description=Run nudj sync every ")?.strip_suffix(" min")?.parse().ok())
}

/// Returns what it printed.
fn systemctl(arguments: &[&str]) -> Result<String> {
    let output = run("systemctl", &[&["--user"], arguments].concat(), b"").context("cannot run systemctl")?;
    anyhow::ensure!(output.status.success(), "systemctl --user {} failed: {}", arguments.join(" "), complaint(&output));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn is_running() -> bool {
    systemctl(&["show-environment"]).is_ok()
}

fn is_enabled(timer: &str) -> bool {
    systemctl(&["is-enabled", timer]).and_then(|_| systemctl(&["is-active", timer])).is_ok()
}

pub fn install(job: &Job) -> Result<Vec<String>> {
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
    let timers = Vec::from_iter([TIMER].into_iter().chain(job.sync_minutes.map(|_| SYNC_TIMER)));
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

pub fn uninstall() -> Result<Vec<String>> {
    Ok([remove(SERVICE, TIMER)?, remove(SYNC_SERVICE, SYNC_TIMER)?].concat())
}

fn remove(service: &str, timer: &str) -> Result<Vec<String>> {
    let folder = folder()?;
    let files = [folder.join("timers.target.wants").join(timer), folder.join(timer), folder.join(service)];
    let exists = |path: &&PathBuf| path.symlink_metadata().is_ok();
    let has_manager = files.iter().any(|path| exists(&path)) && is_running();
    let mut changes = Vec::new();
    if has_manager && files[1].exists() {
        systemctl(&["disable", "--now", timer])?;
        changes.push(format!("stopped and disabled {timer}"));
    }
    for path in files.iter().filter(exists) {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        changes.push(format!("removed {}", path.display()));
    }
    if has_manager {
        // It fails for a unit that is not in a failed state, which is what is wanted.
        let _ = [service, timer].map(|unit| systemctl(&["reset-failed", unit]));
        systemctl(&["daemon-reload"])?;
    }
    Ok(changes)
}

pub fn installed() -> Result<Option<Installed>> {
    let Ok(service) = fs::read_to_string(folder()?.join(SERVICE)) else { return Ok(None) };
    let settings =
        service.lines().filter_map(|line| line.strip_prefix("ExecStart=").or(line.strip_prefix("Environment=")));
    let words = shlex::split(&settings.collect::<Vec<_>>().join(" ").replace("%%", "%").replace("$$", "$"));
    let has_own_bus = words.iter().flatten().any(|word| word == OWN_BUS);
    let job = words.and_then(|words| Job::from_words(&words, sync_minutes()));
    let folder = folder()?;
    let read = |name| Some((folder.join(name), fs::read_to_string(folder.join(name)).ok()?));
    let texts = [SERVICE, TIMER, SYNC_SERVICE, SYNC_TIMER].into_iter().filter_map(read).collect();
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
    let unquoted =
        |value: &str| value.strip_prefix("$'").and_then(|rest| rest.strip_suffix('\'')).unwrap_or(value).to_owned();
    let variables =
        listed.lines().filter_map(|line| line.split_once('=')).map(|(name, value)| (name.into(), unquoted(value)));
    bare_environment().into_iter().chain(variables).collect()
}
