//! The optional config file.

use std::io::{ErrorKind, Read};
use std::path::Path;

use chrono::NaiveTime;
use serde::{Deserialize, Deserializer, Serialize, de};
use toml::Spanned;

use crate::base::english::Dial;
use crate::base::problem::{Problem, refuse};
use crate::phrase;
use crate::reminder::{Quiet, Via};
use crate::schedule::{DateOrder, Defaults, DstGap, ShortMonth, Span};

const MAX_BYTES: u64 = 1024 * 1024;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "time_of_day")]
    default_time: Option<NaiveTime>,
    date_order: Option<DateOrder>,
    clock: Dial,
    dst_gap: DstGap,
    short_month: ShortMonth,
    via: Option<Spanned<Vec<Via>>>,
    command: Option<Spanned<Vec<String>>>,
    command_timeout: Option<Spanned<u32>>,
    pub bus_address: Option<String>,
    #[serde(deserialize_with = "length")]
    snooze: Option<Span>,
    pub sound: Sound,
    #[serde(deserialize_with = "quiet_hours")]
    pub quiet: Option<Quiet>,
}

/// What a desktop notification asks its server to play.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "WrittenSound", into = "WrittenSound")]
pub enum Sound {
    Off,
    /// From the desktop's sound theme.
    Named(String),
    File(String),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "sound must be true, false, the name of a theme's sound, or the full path of a file")]
enum WrittenSound {
    Switch(bool),
    Text(String),
}

impl Default for Sound {
    fn default() -> Self {
        Self::Named("message-new-instant".into())
    }
}

impl TryFrom<WrittenSound> for Sound {
    type Error = &'static str;

    fn try_from(written: WrittenSound) -> Result<Self, Self::Error> {
        let is_name =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        match written {
            WrittenSound::Switch(true) => Ok(Self::default()),
            WrittenSound::Switch(false) => Ok(Self::Off),
            WrittenSound::Text(text) if ["off", "none", "no", "false", ""].contains(&text.to_lowercase().as_str()) => {
                Ok(Self::Off)
            }
            WrittenSound::Text(text) if ["on", "yes", "true"].contains(&text.to_lowercase().as_str()) => {
                Ok(Self::default())
            }
            WrittenSound::Text(path) if path.starts_with('/') && !path.contains(char::is_control) => {
                Ok(Self::File(path))
            }
            WrittenSound::Text(name) if is_name(&name) => Ok(Self::Named(name)),
            WrittenSound::Text(_) => Err("sound must be a name like \"bell\", or a full path that starts with /"),
        }
    }
}

impl From<Sound> for WrittenSound {
    fn from(sound: Sound) -> Self {
        match sound {
            Sound::Off => Self::Switch(false),
            Sound::Named(text) | Sound::File(text) => Self::Text(text),
        }
    }
}

fn length<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Span>, D::Error> {
    let wanted = || de::Error::custom("snooze must be a length of time in quotes, like \"10m\" or \"1 hour\"");
    let text = String::deserialize(deserializer).map_err(|_| wanted())?;
    phrase::read_span(&text).map(Some).map_err(|_| wanted())
}

/// Takes `"23:00-07:00"` and `"11pm to 7am"`.
fn quiet_hours<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Quiet>, D::Error> {
    let text = String::deserialize(deserializer)?.to_lowercase();
    let ends = ["-", "–", "—", " to "].into_iter().find_map(|between| text.split_once(between));
    // "11-7" would be read as most of the day.
    let is_open = |end: &str| end.trim().parse::<u32>().is_ok_and(|hour| (1..=12).contains(&hour));
    let ends = ends.filter(|(from, to)| !(is_open(from) && is_open(to)));
    let quiet = ends.and_then(|(from, to)| Some(Quiet { from: phrase::read_time(from)?, to: phrase::read_time(to)? }));
    let quiet = quiet.filter(|quiet| quiet.from != quiet.to);
    quiet.map(Some).ok_or_else(|| de::Error::custom("quiet must be two different times of day, like \"23:00-07:00\""))
}

/// Takes `"8am"`, `"08:00"` and TOML's own unquoted `08:00:00`.
fn time_of_day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<NaiveTime>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "default_time must be a time of day, like \"08:30\" or \"8:30am\"")]
    enum Written {
        Text(String),
        Bare(toml::value::Datetime),
    }
    let text = match Written::deserialize(deserializer)? {
        Written::Text(text) => text,
        Written::Bare(time) => time.to_string(),
    };
    let time = phrase::read_time(&text);
    time.map(Some)
        .ok_or_else(|| de::Error::custom(format!("\"{text}\" is not a time of day, like \"08:30\" or \"8:30am\"")))
}

impl Config {
    /// A missing file means the defaults.
    pub fn load(path: &Path) -> Result<Self, Problem> {
        let mut text = String::new();
        match std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text)) {
            Ok(length) if length as u64 > MAX_BYTES => Err(refuse(format!("{} is over 1 MiB", path.display()))),
            Ok(_) => Self::parse(&text).map_err(|(cause, bytes)| located(path, &text, &cause, bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(refuse(format!("cannot read {}: {error}", path.display()))
                .hint("the config file is TOML, saved as UTF-8")),
        }
    }

    fn parse(text: &str) -> Result<Self, (String, std::ops::Range<usize>)> {
        let config: Self = toml::from_str(text)
            .map_err(|error| (error.message().replace("unknown field", "unknown key"), error.span().unwrap_or(0..0)))?;
        let has_program = config.command().first().is_some_and(|program| !program.is_empty());
        let fault = match (&config.via, &config.command, &config.command_timeout) {
            (Some(via), ..) if via.get_ref().is_empty() => ("via needs at least one channel", via.span()),
            (_, Some(command), _) if !has_program => ("command needs a program", command.span()),
            (Some(via), None, _) if via.get_ref().contains(&Via::Command) => {
                ("the command channel needs command = [\"program\", \"argument\"]", via.span())
            }
            (.., Some(timeout)) if !(1..=120).contains(timeout.get_ref()) => {
                ("command_timeout must be 1 to 120 seconds", timeout.span())
            }
            _ => return Ok(config),
        };
        Err((fault.0.into(), fault.1))
    }

    pub fn defaults(&self) -> Defaults {
        Defaults {
            time: self.default_time.unwrap_or(Defaults::default().time),
            date_order: self.date_order,
            dial: self.clock,
            dst_gap: self.dst_gap,
            short_month: self.short_month,
        }
    }

    /// The length of a snooze that names none.
    pub fn snooze(&self) -> Span {
        self.snooze.unwrap_or(Span::seconds(600))
    }

    pub fn via(&self) -> &[Via] {
        self.via.as_ref().map_or(&[Via::Desktop], |via| via.get_ref())
    }

    pub fn command(&self) -> &[String] {
        self.command.as_ref().map_or(&[], |command| command.get_ref())
    }

    pub fn command_timeout(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.command_timeout.as_ref().map_or(20, |seconds| *seconds.get_ref()).into())
    }
}

fn located(path: &Path, text: &str, cause: &str, bytes: std::ops::Range<usize>) -> Problem {
    let at = text.floor_char_boundary(bytes.start);
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let number = text[..start].matches('\n').count() + 1;
    let within = |byte: usize| line.floor_char_boundary(byte.saturating_sub(start));
    refuse(format!("{}, line {number}: {cause}", path.display())).mark(line, within(at)..within(bytes.end))
}
