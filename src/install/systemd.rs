//! A systemd user timer and its service.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Installed, Job, Scheduler, complaint, run};
use crate::base::problem::{fail, refuse};
use crate::system::context::folders;

const SERVICE: &str = "nudj.service";
const TIMER: &str = "nudj.timer";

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

fn folder() -> Result<PathBuf> {
    Ok(folders()?.config_dir().join("systemd/user"))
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
    let arguments = job.words().map(|word| quote(word).replace('$', "$$"))[1..].join(" ");
    let program = quote(&job.program);
    let tzdir = job.tzdir.as_ref().map(|folder| format!("Environment={}\n", quote(&format!("TZDIR={folder}"))));
    let service = format!(
        "\
[Unit]
Description=Show the nudj reminders that are due

[Service]
Type=oneshot
{}ExecStart={program} {arguments}
TimeoutStartSec=5min
# Keeps the lines about each start out of the journal, and what tick prints in it.
LogLevelMax=notice
SyslogLevel=notice
",
        tzdir.unwrap_or_default()
    );
    Ok(vec![(folder()?.join(SERVICE), service), (folder()?.join(TIMER), TIMER_TEXT.into())])
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    let output = run("systemctl", &[&["--user"], arguments].concat(), b"").context("cannot run systemctl")?;
    anyhow::ensure!(output.status.success(), "systemctl --user {} failed: {}", arguments.join(" "), complaint(&output));
    Ok(())
}

pub fn is_running() -> bool {
    systemctl(&["show-environment"]).is_ok()
}

fn is_enabled() -> bool {
    systemctl(&["is-enabled", TIMER]).and_then(|()| systemctl(&["is-active", TIMER])).is_ok()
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
    if !changes.is_empty() || !is_enabled() {
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", "--now", TIMER])?;
        changes.push(format!("enabled and started {TIMER}"));
    }
    Ok(changes)
}

pub fn uninstall() -> Result<Vec<String>> {
    let folder = folder()?;
    let files = [folder.join("timers.target.wants").join(TIMER), folder.join(TIMER), folder.join(SERVICE)];
    let exists = |path: &&PathBuf| path.symlink_metadata().is_ok();
    let has_manager = files.iter().any(|path| exists(&path)) && is_running();
    let mut changes = Vec::new();
    if has_manager && files[1].exists() {
        systemctl(&["disable", "--now", TIMER])?;
        changes.push(format!("stopped and disabled {TIMER}"));
    }
    for path in files.iter().filter(exists) {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        changes.push(format!("removed {}", path.display()));
    }
    if has_manager {
        systemctl(&["daemon-reload"])?;
    }
    Ok(changes)
}

pub fn installed() -> Result<Option<Installed>> {
    let Ok(service) = fs::read_to_string(folder()?.join(SERVICE)) else { return Ok(None) };
    let settings =
        service.lines().filter_map(|line| line.strip_prefix("ExecStart=").or(line.strip_prefix("Environment=")));
    let words = shlex::split(&settings.collect::<Vec<_>>().join(" ").replace("%%", "%").replace("$$", "$"));
    let job = words.and_then(|words| Job::from_words(&words));
    Ok(Some(Installed { scheduler: Scheduler::Systemd, job, is_enabled: is_enabled() }))
}
