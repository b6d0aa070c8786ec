//! One marked line for each job in the user's crontab. Every other byte is left as it was.

use std::io::ErrorKind;

use anyhow::{Context, Result};

use super::{Installed, Job, SYNC, Scheduler, TICK, complaint, run};
use crate::base::problem::fail;
use crate::system::context::variable;

const MARK: &str = " # added by nudj install";

/// Quotes for the shell and then for cron, where a raw `%` ends the command.
fn quote(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return word.to_owned();
    }
    // Crons differ over a backslash before another or before a `%`, so the quotes are closed after each.
    format!("'{}'", word.replace('\'', "'\"'\"'").replace('\\', "\\''").replace('%', "\\%"))
}

pub fn lines(job: &Job) -> Vec<String> {
    let tzdir = job.tzdir.as_deref().map(|folder| format!("TZDIR={} ", quote(folder))).unwrap_or_default();
    let line = |times: &str, command: &[&str]| {
        let words: Vec<String> = job.words(command).into_iter().map(quote).collect();
        format!("{times} {tzdir}{}{MARK}", words.join(" "))
    };
    let sync = job.sync_minutes.map(|minutes| match minutes {
        ..60 => line(&format!("*/{minutes} * * * *"), &SYNC),
        _ => line(&format!("0 */{} * * *", minutes / 60), &SYNC),
    });
    [line("* * * * *", &TICK)].into_iter().chain(sync).collect()
}

/// How many minutes apart one of our lines syncs.
fn sync_minutes(line: &[u8]) -> Option<u32> {
    let command = str::from_utf8(line).ok()?.trim_end().strip_suffix(MARK)?.strip_suffix(&SYNC.join(" "))?;
    let (unit, step) = command.strip_prefix("0 ").map_or((1, command), |hours| (60, hours));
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

/// Puts the job's lines in place of ours, or takes ours out.
pub fn set(job: Option<&Job>) -> Result<Vec<String>> {
    let old = match (read()?, job) {
        (Some(old), _) => old,
        (None, None) => return Ok(Vec::new()),
        (None, Some(_)) => {
            let missing = fail("there is no crontab program on PATH");
            return Err(missing.hint("install cron, or have another scheduler run `nudj tick` each minute").into());
        }
    };
    let (ours, others): (Vec<&[u8]>, Vec<&[u8]>) =
        old.split_inclusive(|byte| *byte == b'\n').partition(|line| is_ours(line));
    let ours: Vec<String> = ours.iter().map(|line| String::from_utf8_lossy(line).trim_end().to_owned()).collect();
    let wanted = job.map(lines).unwrap_or_default();
    if ours == wanted {
        return Ok(Vec::new());
    }
    let mut new = others.concat();
    for line in &wanted {
        new.extend(new.last().is_some_and(|last| *last != b'\n').then_some(b'\n'));
        new.extend(line.bytes().chain([b'\n']));
    }
    let output = run("crontab", &["-"], &new).context("cannot run crontab")?;
    anyhow::ensure!(output.status.success(), "crontab refused the change: {}", complaint(&output));
    let removed = ours.iter().map(|line| format!("removed from the crontab: {line}"));
    Ok(removed.chain(wanted.iter().map(|line| format!("added to the crontab: {line}"))).collect())
}

pub fn installed() -> Result<Option<Installed>> {
    let crontab = read()?.unwrap_or_default();
    let lines: Vec<&[u8]> = crontab.split(|byte| *byte == b'\n').collect();
    let Some(index) = lines.iter().position(|line| is_ours(line) && sync_minutes(line).is_none()) else {
        return Ok(None);
    };
    let line = String::from_utf8_lossy(lines[index]).replace("\\%", "%");
    let minutes = lines.iter().find_map(|line| sync_minutes(line));
    let job = shlex::split(line.trim_start_matches(['#', ' '])).and_then(|words| Job::from_words(&words, minutes));
    let mut environment = bare_environment();
    environment.extend(lines[..index].iter().filter_map(|line| setting(str::from_utf8(line).ok()?)));
    let ours = lines.iter().filter(|line| is_ours(line));
    let ours: Vec<String> = ours.map(|line| format!("{}\n", String::from_utf8_lossy(line).trim_end())).collect();
    let is_enabled = !line.trim_start().starts_with('#');
    Ok(Some(Installed {
        scheduler: Scheduler::Cron,
        job,
        is_enabled,
        texts: vec![("crontab".into(), ours.concat())],
        environment,
        has_own_bus: false,
    }))
}

/// What cron gives every job.
pub fn bare_environment() -> Vec<(String, String)> {
    let own =
        ["HOME", "LOGNAME"].into_iter().filter_map(|name| Some((name.into(), variable(name)?.into_string().ok()?)));
    own.chain([("PATH".into(), "/usr/bin:/bin".into())]).collect()
}

/// A line like `PATH = "/opt/bin"`, which holds for the jobs below it.
fn setting(line: &str) -> Option<(String, String)> {
    let (name, value) = line.split_once('=')?;
    let name = Some(name.trim())
        .filter(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))?;
    Some((name.into(), value.trim().trim_matches(['"', '\'']).into()))
}
