//! The config file's values that people write in more than one way.

use chrono::{NaiveTime, Timelike};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::phrase;
use crate::reminder::Quiet;
use crate::schedule::{Setting, Span};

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
        let text = match written {
            WrittenSound::Switch(true) => return Ok(Self::default()),
            WrittenSound::Switch(false) => return Ok(Self::Off),
            WrittenSound::Text(text) => text,
        };
        match text.to_lowercase().as_str() {
            "off" | "none" | "no" | "false" | "" => Ok(Self::Off),
            "on" | "yes" | "true" => Ok(Self::default()),
            _ if text.starts_with('/') && !text.contains(char::is_control) => Ok(Self::File(text)),
            _ if text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) => Ok(Self::Named(text)),
            _ => Err("sound must be a name like \"bell\", or a full path that starts with /"),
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

/// Takes `"10m"` and `["10m", "tomorrow"]`. A length is returned in its short form, which is the label of its button.
pub(super) fn snoozes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    const WANTED: &str = "snooze must be a length of time or a list, like \"10m\" or [\"10m\", \"tomorrow\"]";
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum WrittenSnoozes {
        One(String),
        Several(Vec<String>),
    }
    let texts = match WrittenSnoozes::deserialize(deserializer) {
        Ok(WrittenSnoozes::One(text)) => vec![text],
        Ok(WrittenSnoozes::Several(texts)) => texts,
        Err(_) => return Err(de::Error::custom(WANTED)),
    };
    let setting = Setting::neutral();
    let mut snoozes = Vec::new();
    for text in texts {
        if let Ok(length) = phrase::read_span(&text) {
            snoozes.push(length.to_string());
        } else if phrase::read_moment(&text, &setting, setting.defaults.time).is_ok() {
            snoozes.push(text);
        } else {
            return Err(de::Error::custom(WANTED));
        }
    }
    Ok(snoozes)
}

pub(super) fn nag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Span>, D::Error> {
    if let Ok(text) = String::deserialize(deserializer)
        && let Ok(nag) = phrase::read_span(&text)
        && nag.rough_seconds() >= 60
    {
        return Ok(Some(nag));
    }
    Err(de::Error::custom("nag must be a minute or more in quotes, like \"10m\"; for none, leave it out"))
}

/// When the daily summary is sent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Summary {
    /// At `default_time`.
    #[default]
    Usual,
    At(NaiveTime),
    Off,
}

pub(super) fn summary<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Summary, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "summary must be a time of day, like \"08:30\", or false")]
    enum WrittenSummary {
        Switch(bool),
        Time(#[serde(deserialize_with = "time_of_day")] Option<NaiveTime>),
    }
    Ok(match WrittenSummary::deserialize(deserializer)? {
        WrittenSummary::Switch(false) => Summary::Off,
        WrittenSummary::Time(Some(time)) => Summary::At(time),
        WrittenSummary::Switch(true) | WrittenSummary::Time(None) => Summary::Usual,
    })
}

/// Takes `"23:00-07:00"` and `"11pm to 7am"`.
pub(super) fn quiet_hours<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Quiet>, D::Error> {
    if let Ok(text) = String::deserialize(deserializer)
        && let Some(quiet) = read_quiet_hours(&text.to_lowercase())
    {
        return Ok(Some(quiet));
    }
    let wanted = "quiet must be a range of times, like \"23:00-07:00\" or \"11pm-7am\"; for none, leave it out";
    Err(de::Error::custom(wanted))
}

fn read_quiet_hours(text: &str) -> Option<Quiet> {
    let (from, to) = ["-", "–", "—", " to "].into_iter().find_map(|between| text.split_once(between))?;
    let quiet = Quiet { from: phrase::read_time(from)?, to: phrase::read_time(to)? };
    // "10:00-7:00" is more likely meant as a night than as 21 hours. A range like that is refused, unless its start
    // says which half of the day it is in, by a leading zero or by a word such as "am".
    let names_its_half = from.trim().starts_with('0') || from.contains(char::is_alphabetic);
    let is_unclear = quiet.from > quiet.to && quiet.from.hour() <= 12 && !names_its_half;
    if quiet.from == quiet.to || is_unclear { None } else { Some(quiet) }
}

/// Takes `"8am"`, `"08:00"` and TOML's own unquoted `08:00:00`.
pub(super) fn time_of_day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<NaiveTime>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "default_time must be a time of day, like \"08:30\" or \"8:30am\"")]
    enum WrittenTimeOfDay {
        Text(String),
        Bare(toml::value::Datetime),
    }
    let text = match WrittenTimeOfDay::deserialize(deserializer)? {
        WrittenTimeOfDay::Text(text) => text,
        WrittenTimeOfDay::Bare(time) => time.to_string(),
    };
    match phrase::read_time(&text) {
        Some(time) => Ok(Some(time)),
        None => Err(de::Error::custom(format!("\"{text}\" is not a time of day, like \"08:30\" or \"8:30am\""))),
    }
}
