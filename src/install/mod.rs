//! The schedulers that run `nudj tick` each minute, and `nudj sync` as a job of its own.

mod cron;
pub mod desktop_entry;
mod systemd;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context as _, Result};
use serde::Serialize;

pub use cron::bare_environment;

use crate::base::problem::refuse;
use crate::base::text::one_line;
use crate::system::context::variable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Systemd,
    Cron,
}

serde_plain::derive_display_from_serialize!(Scheduler);

const TICK: [&str; 3] = ["tick", "--linger", "--quiet"];
const SYNC: [&str; 2] = ["sync", "--quiet"];

/// The command that a scheduler runs. Its paths are absolute, because a scheduler has no `XDG_*` variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub program: String,
    pub db: String,
    pub config: String,
    pub tzdir: Option<String>,
    /// How many minutes apart a second job syncs, if one does.
    pub sync_minutes: Option<u32>,
}

/// What a scheduler has installed.
#[derive(Debug)]
pub struct Installed {
    pub scheduler: Scheduler,
    /// `None` if it was edited beyond recognition.
    pub job: Option<Job>,
    pub is_enabled: bool,
    /// What is there, in the form in which `plan` gives what should be.
    pub texts: Vec<(PathBuf, String)>,
    /// The variables that the scheduler gives the job.
    pub environment: Vec<(String, String)>,
    /// The job prefers `bus_address` to those.
    pub has_own_bus: bool,
}

impl Job {
    pub fn new(db: &Path, config: &Path, sync_minutes: Option<u32>) -> Result<Self> {
        let text = |path: &Path| {
            path.to_str().filter(|text| !text.contains(char::is_control)).map(str::to_owned).ok_or_else(|| {
                refuse(format!("a scheduler cannot be given the path {path:?}"))
                    .hint("use one that is UTF-8, without line breaks or other control characters")
            })
        };
        Ok(Self {
            program: text(&program()?)?,
            db: text(db)?,
            config: text(config)?,
            tzdir: variable("TZDIR")
                .map(|folder| Ok::<_, anyhow::Error>(text(&std::path::absolute(folder)?)?))
                .transpose()?,
            sync_minutes,
        })
    }

    fn words<'a>(&'a self, command: &[&'a str]) -> Vec<&'a str> {
        [&[&self.program, "--db", &self.db, "--config", &self.config], command].concat()
    }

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
    pub const ALL: [Self; 2] = [Self::Systemd, Self::Cron];

    /// A systemd timer where a user manager runs, and otherwise cron.
    pub fn best() -> Self {
        if systemd::is_running() { Self::Systemd } else { Self::Cron }
    }

    /// What `install` would write: where, and the text.
    pub fn plan(self, job: &Job) -> Result<Vec<(PathBuf, String)>> {
        match self {
            Self::Systemd => systemd::units(job),
            Self::Cron => Ok(vec![("crontab".into(), cron::lines(job).join("\n") + "\n")]),
        }
    }

    /// Returns what it changed, a line each.
    pub fn install(self, job: &Job) -> Result<Vec<String>> {
        match self {
            Self::Systemd => systemd::install(job),
            Self::Cron => cron::set(Some(job)),
        }
    }

    pub fn uninstall(self) -> Result<Vec<String>> {
        match self {
            Self::Systemd => systemd::uninstall(),
            Self::Cron => cron::set(None),
        }
    }

    /// Whether its job can be stopped from here. Under `sudo -u` a user's systemd manager runs, but does not answer.
    pub fn is_in_reach(self) -> bool {
        self == Self::Cron || systemd::is_running()
    }

    pub fn installed(self) -> Result<Option<Installed>> {
        match self {
            Self::Systemd => systemd::installed(),
            Self::Cron => cron::installed(),
        }
    }
}

/// The path by which this program was run. Under Homebrew or Nix that is a link, whose target an upgrade deletes.
fn program() -> Result<PathBuf> {
    let real = std::env::current_exe().context("cannot find the path of this program")?;
    let typed = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let places: Vec<PathBuf> = match typed.components().count() {
        1 => std::env::split_paths(&variable("PATH").unwrap_or_default()).map(|folder| folder.join(&typed)).collect(),
        _ => vec![typed],
    };
    let mut places = places.into_iter().filter_map(|place| std::path::absolute(place).ok());
    Ok(places.find(|place| place.canonicalize().is_ok_and(|target| target == real)).unwrap_or(real))
}

/// Runs a program from PATH. Its messages are in English, so that they can be recognised.
fn run(program: &str, arguments: &[&str], input: &[u8]) -> std::io::Result<Output> {
    let mut command = Command::new(program);
    command.args(arguments).env("LC_ALL", "C").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    let sent = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input));
    let output = child.wait_with_output()?;
    if output.status.success() { sent.map(|()| output) } else { Ok(output) }
}

fn complaint(output: &Output) -> String {
    format!("{} ({})", one_line(String::from_utf8_lossy(&output.stderr).trim()), output.status)
}
