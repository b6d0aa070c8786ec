//! The schedulers that run `nudj tick` each minute, and `nudj sync` as a job of its own.

mod cron;
pub(crate) mod desktop_entry;
mod systemd;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context as _, Result};
use serde::Serialize;

pub(crate) use cron::bare_environment;

use crate::base::problem::refuse;
use crate::base::text::one_line;
use crate::system::context::variable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scheduler {
    Systemd,
    Cron,
}

serde_plain::derive_display_from_serialize!(Scheduler);

const TICK: [&str; 3] = ["tick", "--linger", "--quiet"];
const SYNC: [&str; 2] = ["sync", "--quiet"];

/// The command that a scheduler runs. Its paths are absolute, because a scheduler has no `XDG_*` variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Job {
    pub program: String,
    pub db: String,
    pub config: String,
    pub tzdir: Option<String>,
    /// How many minutes apart a second job syncs, if one does.
    pub sync_minutes: Option<u32>,
}

/// What a scheduler has installed.
#[derive(Debug)]
pub(crate) struct Installed {
    pub scheduler: Scheduler,
    /// It is `None` if the job was edited beyond recognition.
    pub job: Option<Job>,
    pub is_enabled: bool,
    /// The files or crontab lines as they are now, for comparing with [`Scheduler::plan`].
    pub texts: Vec<(PathBuf, String)>,
    /// The variables that the scheduler gives the job.
    pub environment: Vec<(String, String)>,
    /// The job runs with `--own-bus`, so it prefers the configured `bus_address` to the bus in those variables.
    pub has_own_bus: bool,
}

impl Job {
    pub(crate) fn new(db: &Path, config: &Path, sync_minutes: Option<u32>) -> Result<Self> {
        let program = path_text(&program()?)?;
        let db = path_text(db)?;
        let config = path_text(config)?;
        let tzdir = match variable("TZDIR") {
            Some(folder) => Some(path_text(&std::path::absolute(folder)?)?),
            None => None,
        };
        Ok(Self { program, db, config, tzdir, sync_minutes })
    }

    /// The command line that runs one of nudj's commands.
    fn words<'a>(&'a self, command: &[&'a str]) -> Vec<&'a str> {
        [&[&self.program, "--db", &self.db, "--config", &self.config], command].concat()
    }

    /// Reads a job back from the words of an installed command line.
    fn from_words(words: &[String], sync_minutes: Option<u32>) -> Option<Self> {
        let after = |flag: &str| words.iter().skip_while(|word| *word != flag).nth(1).cloned();
        Some(Self {
            program: words.iter().find(|word| word.starts_with('/'))?.clone(),
            db: after("--db")?,
            config: after("--config")?,
            tzdir: words.iter().find_map(|word| word.strip_prefix("TZDIR=")).map(str::to_owned),
            sync_minutes,
        })
    }
}

impl Scheduler {
    pub(crate) const ALL: [Self; 2] = [Self::Systemd, Self::Cron];

    /// A systemd timer where a user manager runs, and otherwise cron.
    pub(crate) fn best() -> Self {
        if systemd::is_running() { Self::Systemd } else { Self::Cron }
    }

    /// What `install` would write: where, and the text.
    pub(crate) fn plan(self, job: &Job) -> Result<Vec<(PathBuf, String)>> {
        match self {
            Self::Systemd => systemd::units(job),
            Self::Cron => Ok(vec![("crontab".into(), cron::lines(job).join("\n") + "\n")]),
        }
    }

    /// Installs the job, and returns a line for each change that it made.
    pub(crate) fn install(self, job: &Job) -> Result<Vec<String>> {
        match self {
            Self::Systemd => systemd::install(job),
            Self::Cron => cron::set(Some(job)),
        }
    }

    pub(crate) fn uninstall(self) -> Result<Vec<String>> {
        match self {
            Self::Systemd => systemd::uninstall(),
            Self::Cron => cron::set(None),
        }
    }

    /// Whether its job can be stopped from here. Under `sudo -u` a user's systemd manager runs, but does not answer.
    pub(crate) fn is_in_reach(self) -> bool {
        self == Self::Cron || systemd::is_running()
    }

    pub(crate) fn installed(self) -> Result<Option<Installed>> {
        match self {
            Self::Systemd => systemd::installed(),
            Self::Cron => cron::installed(),
        }
    }
}

/// The path by which this program was run. Under Homebrew or Nix that is a link, whose target an upgrade deletes.
fn program() -> Result<PathBuf> {
    let real = std::env::current_exe().context("cannot find the path of this program")?;
    let typed = std::env::args_os().next().unwrap_or_default();
    for place in which::which_all(typed).into_iter().flatten() {
        if let Ok(place) = std::path::absolute(place)
            && place.canonicalize().is_ok_and(|target| target == real)
        {
            return Ok(place);
        }
    }
    Ok(real)
}

fn path_text(path: &Path) -> Result<String> {
    match path.to_str() {
        Some(text) if !text.contains(char::is_control) => Ok(text.to_owned()),
        _ => Err(refuse(format!("a scheduler cannot be given the path {path:?}"))
            .hint("use one that is UTF-8, without line breaks or other control characters")
            .into()),
    }
}

/// Whether a word means the same without quotes, to the shell, to cron and to systemd.
fn needs_no_quotes(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c))
}

/// Runs a program from PATH. Its messages are in English, so that they can be recognised.
fn run(program: &str, arguments: &[&str], input: &[u8]) -> std::io::Result<Output> {
    let mut command = Command::new(program);
    command.args(arguments).env("LC_ALL", "C").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    let sent = match child.stdin.take() {
        Some(mut stdin) => stdin.write_all(input),
        None => Ok(()),
    };
    let output = child.wait_with_output()?;
    // A program that fails may not have read its input, and its own message then says more than a broken pipe.
    if output.status.success() {
        sent?;
    }
    Ok(output)
}

/// What a program wrote to stderr, on one line, and its exit status.
fn complaint(output: &Output) -> String {
    format!("{} ({})", one_line(String::from_utf8_lossy(&output.stderr).trim()), output.status)
}
