//! One marked line for each job in the user's crontab. Every other byte is left as it was.

use std::io::ErrorKind;

use anyhow::{Context, Result};

use super::{Installed, Job, SYNC, Scheduler, TICK, complaint, needs_no_quotes, run};
use crate::base::problem::fail;
use crate::system::context::variable;

const MARK: &str = " # added by nudj install";

/// Quotes for the shell and then for cron, where a raw `%` ends the command.
fn quote(word: &str) -> String {
    if needs_no_quotes(word) {
        return word.to_owned();
    }
    // Crons differ over a backslash before another or before a `%`, so the quotes are closed after each.
    format!("'{}'", word.replace('\'', "'\"'\"'").replace('\\', "\\''").replace('%', "\\%"))
}

/// The crontab lines of a job: one for the tick, and one for the sync if there is one.
pub(super) fn lines(job: &Job) -> Vec<String> {
    let mut lines = vec![line(job, "* * * * *", &TICK)];
    match job.sync_minutes {
        Some(minutes @ ..60) => lines.push(line(job, &format!("*/{minutes} * * * *"), &SYNC)),
        Some(minutes) => lines.push(line(job, &format!("0 */{} * * *", minutes / 60), &SYNC)),
        None => {}
    }
    lines
}

fn line(job: &Job, times: &str, command: &[&str]) -> String {
    let tzdir = match &job.tzdir {
        Some(folder) => format!("TZDIR={} ", quote(folder)),
        None => String::new(),
    };
    let words: Vec<String> = job.words(command).into_iter().map(quote).collect();
    format!("{times} {tzdir}{}{MARK}", words.join(" "))
}

/// How many minutes apart one of our lines syncs.
fn sync_minutes(line: &[u8]) -> Option<u32> {
    let command = str::from_utf8(line).ok()?.trim_end().strip_suffix(MARK)?.strip_suffix(&SYNC.join(" "))?;
    let (unit, step) = match command.strip_prefix("0 ") {
        Some(hours) => (60, hours),
        None => (1, command),
    };
    step.strip_prefix("*/")?.split(' ').next()?.parse::<u32>().ok()?.checked_mul(unit)
}

fn is_ours(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(MARK.as_bytes())
}

/// The crontab, or `None` where there is no `crontab` program.
fn read() -> Result<Option<Vec<u8>>> {
    let output = match run("crontab", &["-l"], b"") {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        output => output.context("cannot run crontab")?,
    };
    let said = complaint(&output);
    // The first is what Vixie cron and cronie say of an empty crontab, and the second what BusyBox says.
    let is_empty = said.contains("no crontab for") || said.contains("can't open") && said.contains("No such file");
    if output.status.success() || is_empty && output.stdout.is_empty() {
        return Ok(Some(output.stdout));
    }
    Err(fail(format!("cannot read the crontab, so it was left as it is: {said}"))
        .hint("check that `crontab -l` works")
        .into())
}

/// Puts the job's lines in place of ours, or with no job takes ours out. It returns a line for each change.
pub(super) fn set(job: Option<&Job>) -> Result<Vec<String>> {
    let old = match (read()?, job) {
        (Some(old), _) => old,
        (None, None) => return Ok(Vec::new()),
        (None, Some(_)) => {
            let missing = fail("there is no crontab program on PATH");
            return Err(missing.hint("install cron, or have another scheduler run `nudj tick` each minute").into());
        }
    };
    let mut ours = Vec::new();
    let mut new = Vec::new();
    for line in old.split_inclusive(|byte| *byte == b'\n') {
        if is_ours(line) {
            ours.push(String::from_utf8_lossy(line).trim_end().to_owned());
        } else {
            new.extend(line);
        }
    }
    let wanted = job.map(lines).unwrap_or_default();
    if ours == wanted {
        return Ok(Vec::new());
    }
    for line in &wanted {
        if !new.is_empty() && !new.ends_with(b"\n") {
            new.push(b'\n');
        }
        new.extend(line.bytes());
        new.push(b'\n');
    }
    let output = run("crontab", &["-"], &new).context("cannot run crontab")?;
    anyhow::ensure!(output.status.success(), "crontab refused the change: {}", complaint(&output));
    let removed = ours.iter().map(|line| format!("removed from the crontab: {line}"));
    Ok(removed.chain(wanted.iter().map(|line| format!("added to the crontab: {line}"))).collect())
}

pub(super) fn installed() -> Result<Option<Installed>> {
    let crontab = read()?.unwrap_or_default();
    let lines: Vec<&[u8]> = crontab.split(|byte| *byte == b'\n').collect();
    let Some(index) = lines.iter().position(|line| is_ours(line) && sync_minutes(line).is_none()) else {
        return Ok(None);
    };
    let line = String::from_utf8_lossy(lines[index]).replace("\\%", "%");
    let minutes = lines.iter().find_map(|line| sync_minutes(line));
    let job = shlex::split(line.trim_start_matches(['#', ' '])).and_then(|words| Job::from_words(&words, minutes));
    let mut environment = bare_environment();
    for line in &lines[..index] {
        if let Some(variable) = read_variable(line) {
            environment.push(variable);
        }
    }
    let mut ours = String::new();
    for line in &lines {
        if is_ours(line) {
            ours += String::from_utf8_lossy(line).trim_end();
            ours.push('\n');
        }
    }
    let is_enabled = !line.trim_start().starts_with('#');
    Ok(Some(Installed {
        scheduler: Scheduler::Cron,
        job,
        is_enabled,
        texts: vec![("crontab".into(), ours)],
        environment,
        has_own_bus: false,
    }))
}

/// What cron gives every job.
pub(crate) fn bare_environment() -> Vec<(String, String)> {
    let mut environment = Vec::new();
    for name in ["HOME", "LOGNAME"] {
        if let Some(value) = variable(name)
            && let Ok(value) = value.into_string()
        {
            environment.push((name.into(), value));
        }
    }
    environment.push(("PATH".into(), "/usr/bin:/bin".into()));
    environment
}

/// Reads a line like `PATH = "/opt/bin"`, which sets a variable for the jobs below it.
fn read_variable(line: &[u8]) -> Option<(String, String)> {
    let (name, value) = str::from_utf8(line).ok()?.split_once('=')?;
    let name = name.trim();
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return None;
    }
    Some((name.into(), value.trim().trim_matches(['"', '\'']).into()))
}
