//! The optional config file.

mod days_off;
mod follow;
mod ntfy;
mod stray;
mod sync;
mod values;
mod write;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::NaiveTime;
use serde::Deserialize;
use toml::Spanned;
use toml::de::DeTable;

pub use days_off::DayOff;
pub use follow::{Follow, REFRESH_MINUTES};
pub use ntfy::Ntfy;
pub use sync::Sync;
pub use values::Sound;
use values::Summary;
pub use write::ConfigEditor;

use crate::base::english::ClockFormat;
use crate::base::problem::{Problem, refuse};
use crate::holidays::Region;
use crate::reminder::{Quiet, Via};
use crate::schedule::{DateOrder, Defaults, DstGap, ShortMonth, Span};
use crate::system::files::{decoded, with_home};

const MAX_BYTES: u64 = 1024 * 1024;

const USUAL_COMMAND_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "values::time_of_day")]
    default_time: Option<NaiveTime>,
    date_order: Option<DateOrder>,
    clock: ClockFormat,
    dst_gap: DstGap,
    short_month: ShortMonth,
    via: Option<Spanned<Vec<Via>>>,
    command: Option<Spanned<Vec<String>>>,
    command_timeout: Option<Spanned<u32>>,
    pub bus_address: Option<String>,
    #[serde(deserialize_with = "values::snoozes")]
    snooze: Vec<String>,
    /// The nag that a new reminder gets.
    #[serde(deserialize_with = "values::nag")]
    pub nag: Option<Span>,
    #[serde(deserialize_with = "values::summary")]
    summary: Summary,
    pub sound: Sound,
    #[serde(deserialize_with = "values::quiet_hours")]
    pub quiet: Option<Quiet>,
    #[serde(deserialize_with = "days_off::region")]
    pub holidays: Option<Region>,
    #[serde(deserialize_with = "days_off::entries")]
    pub days_off: Vec<DayOff>,
    pub sync: Option<Sync>,
    pub ntfy: Option<Ntfy>,
    #[serde(deserialize_with = "follow::tables")]
    pub follow: BTreeMap<String, Follow>,
    /// A table has been left out for its fault, so that sync, the phone or the followed sources have stopped.
    #[serde(skip)]
    pub has_lost_a_table: bool,
}

/// What is wrong with the text of a config file, and where.
struct ConfigFault {
    cause: String,
    bytes: Range<usize>,
}

impl Config {
    /// Reads the keys that have no fault, and also returns the first fault. A missing file means the defaults.
    pub fn load(path: &Path) -> (Self, Option<Problem>) {
        let text = match read_text(path) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => return (Self::default(), None),
            Err(error) => {
                let problem = refuse(format!("cannot read {}: {error}", path.display()));
                return (Self::default(), Some(problem.hint("the config file is TOML, saved as UTF-8")));
            }
        };
        if text.len() as u64 > MAX_BYTES {
            return (Self::default(), Some(refuse(format!("{} is over 1 MiB", path.display()))));
        }
        let fault = match Self::parse(&text) {
            Ok(config) => return (config, None),
            Err(fault) => fault.located(path, &text),
        };
        let Ok(mut document) = text.parse() else { return (Self::salvaged(&text), Some(fault)) };
        stray::move_to_the_top(&mut document);
        let tidied = document.to_string();
        match Self::parse(&tidied) {
            Ok(config) => (config, None),
            Err(_) if tidied == text => (Self::salvaged(&text), Some(fault)),
            // The lines of the tidied text are not those of the file, so the first fault of the file is the one to name.
            Err(_) => {
                (Self::salvaged(&tidied), Some(fault.hint("a key that is of no [table] goes above the first one")))
            }
        }
    }

    /// The config without the keys that have a fault, so that one slip does not turn off the user's channels. The keys
    /// are added to an empty table one by one, and each is kept if the whole is still valid with it.
    fn salvaged(text: &str) -> Self {
        let (mut table, _) = DeTable::parse_recoverable(text);
        let mut entries = Vec::from_iter(std::mem::take(table.get_mut()));
        // `via` goes last, because it is valid only once the `command` or the `[ntfy]` that it names is there.
        entries.sort_by_key(|(key, _)| key.get_ref() == "via");
        let mut salvaged = Self::default();
        let mut has_lost_a_table = false;
        for (key, value) in entries {
            let is_a_table = ["sync", "ntfy", "follow"].contains(&key.get_ref().as_ref());
            let mut trial = table.clone();
            trial.get_mut().insert(key, value);
            if let Ok(config) = Self::deserialize(toml::Deserializer::from(trial.clone()))
                && config.check().is_ok()
            {
                table = trial;
                salvaged = config;
            } else {
                has_lost_a_table |= is_a_table;
            }
        }
        Self { has_lost_a_table, ..salvaged }
    }

    fn parse(text: &str) -> Result<Self, ConfigFault> {
        let config: Self = toml::from_str(text).map_err(|error| ConfigFault {
            cause: error.message().replace("unknown field", "unknown key"),
            bytes: error.span().unwrap_or(0..0),
        })?;
        config.check()?;
        Ok(config)
    }

    /// Checks the keys of the channels, which depend on each other.
    fn check(&self) -> Result<(), ConfigFault> {
        let has_program = self.command().first().is_some_and(|program| !program.is_empty());
        let (cause, bytes) = match (&self.via, &self.command, &self.command_timeout) {
            (Some(via), ..) if via.get_ref().is_empty() => ("via needs at least one channel", via.span()),
            (_, Some(command), _) if !has_program => ("command needs a program", command.span()),
            (Some(via), None, _) if via.get_ref().contains(&Via::Command) => {
                ("the command channel needs command = [\"program\", \"argument\"]", via.span())
            }
            (Some(via), ..) if via.get_ref().contains(&Via::Ntfy) && self.ntfy.is_none() => {
                ("the ntfy channel needs an [ntfy] table with a url", via.span())
            }
            (.., Some(timeout)) if !(1..=120).contains(timeout.get_ref()) => {
                ("command_timeout must be 1 to 120 seconds", timeout.span())
            }
            _ => return Ok(()),
        };
        Err(ConfigFault { cause: cause.into(), bytes })
    }

    pub fn defaults(&self) -> Defaults {
        Defaults {
            time: self.default_time.unwrap_or(Defaults::default().time),
            date_order: self.date_order,
            clock_format: self.clock,
            dst_gap: self.dst_gap,
            short_month: self.short_month,
        }
    }

    /// The lengths or times of the Snooze buttons. The first is also the default of `nudj snooze`.
    pub fn snoozes(&self) -> Vec<String> {
        if self.snooze.is_empty() { vec!["10m".into()] } else { self.snooze.clone() }
    }

    /// The time of day of the summary, unless that is turned off.
    pub fn summary(&self) -> Option<NaiveTime> {
        match self.summary {
            Summary::Usual => Some(self.defaults().time),
            Summary::At(time) => Some(time),
            Summary::Off => None,
        }
    }

    /// How many minutes apart a job should run `nudj sync`, if there is any work for one.
    pub fn sync_minutes(&self) -> Option<u32> {
        let for_servers = match (&self.sync, &self.ntfy) {
            (Some(sync), _) => Some(sync.minutes),
            (None, Some(_)) => Some(sync::usual_minutes()),
            (None, None) => None,
        };
        if self.follow.is_empty() {
            return for_servers;
        }
        Some(for_servers.unwrap_or(REFRESH_MINUTES).min(REFRESH_MINUTES))
    }

    pub fn via(&self) -> &[Via] {
        match &self.via {
            Some(via) => via.get_ref(),
            None => &[Via::Desktop],
        }
    }

    pub fn command(&self) -> &[String] {
        match &self.command {
            Some(command) => command.get_ref(),
            None => &[],
        }
    }

    pub fn command_timeout(&self) -> Duration {
        match &self.command_timeout {
            Some(seconds) => Duration::from_secs((*seconds.get_ref()).into()),
            None => USUAL_COMMAND_TIMEOUT,
        }
    }
}

/// Reads at most one byte more than the limit, which is enough to tell that a file is too large.
fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    decoded(File::open(path)?).take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
        io::Error::other(format!("line {line} is not UTF-8"))
    })
}

impl ConfigFault {
    /// The fault as the user is to read it: with the number of its line, and that line with the place marked.
    ///
    /// The problem goes to logs and notifications, and an address can be a secret. So an address is left out of the
    /// cause, and a line that may have one is not shown.
    fn located(&self, path: &Path, text: &str) -> Problem {
        let at = text.floor_char_boundary(self.bytes.start);
        let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let number = text[..line_start].matches('\n').count() + 1;
        let words: Vec<&str> =
            self.cause.split(' ').map(|word| if word.contains("://") { "…" } else { word }).collect();
        let problem = refuse(format!("{}, line {number}: {}", path.display(), words.join(" ")));
        let may_have_a_secret = line.contains("://") || line.trim_start().starts_with("url") || line.contains("token");
        if may_have_a_secret {
            return problem;
        }
        let from = line.floor_char_boundary(at - line_start);
        let to = line.floor_char_boundary(self.bytes.end.saturating_sub(line_start));
        problem.mark(line, from..to)
    }
}

/// Resolves a path that the config file gives. A relative one starts from that file's folder.
pub fn path_in(config_path: &Path, path: &Path) -> PathBuf {
    config_path.with_file_name("").join(with_home(path))
}
