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

/// Takes `"10m"` and `["10m", "tomorrow"]`. A length is given in its short form.
pub fn snoozes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        One(String),
        Several(Vec<String>),
    }
    let wanted =
        || de::Error::custom("snooze must be a length of time or a list, like \"10m\" or [\"10m\", \"tomorrow\"]");
    let texts = match Written::deserialize(deserializer).map_err(|_| wanted())? {
        Written::One(text) => vec![text],
        Written::Several(texts) => texts,
    };
    let setting = Setting::neutral();
    let read = |text: String| match phrase::read_span(&text) {
        Ok(length) => Ok(length.to_string()),
        Err(_) if phrase::read_moment(&text, &setting, setting.defaults.time).is_ok() => Ok(text),
        Err(_) => Err(wanted()),
    };
    texts.into_iter().map(read).collect()
}

pub fn nag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Span>, D::Error> {
    let wanted = || de::Error::custom("nag must be a minute or more in quotes, like \"10m\"; for none, leave it out");
    let text = String::deserialize(deserializer).map_err(|_| wanted())?;
    phrase::read_span(&text).ok().filter(|nag| nag.rough_seconds() >= 60).map(Some).ok_or_else(wanted)
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Summary {
    #[default]
    Usual,
    At(NaiveTime),
    Off,
}

pub fn summary<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Summary, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "summary must be a time of day, like \"08:30\", or false")]
    enum Written {
        Switch(bool),
        Time(#[serde(deserialize_with = "time_of_day")] Option<NaiveTime>),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::Switch(false) => Summary::Off,
        Written::Time(Some(time)) => Summary::At(time),
        Written::Switch(true) | Written::Time(None) => Summary::Usual,
    })
}

/// Takes `"23:00-07:00"` and `"11pm to 7am"`.
pub fn quiet_hours<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Quiet>, D::Error> {
    let read = |text: String| {
        let (from, to) = ["-", "–", "—", " to "].into_iter().find_map(|between| text.split_once(between))?;
        let quiet = Quiet { from: phrase::read_time(from)?, to: phrase::read_time(to)? };
        // "10:00-7:00" is more likely a night than 21 hours, so it has to say which.
        let is_open = |end: &str| !end.trim().starts_with('0') && !end.contains(char::is_alphabetic);
        let is_unclear = quiet.from > quiet.to && quiet.from.hour() <= 12 && is_open(from);
        (quiet.from != quiet.to && !is_unclear).then_some(quiet)
    };
    let quiet = String::deserialize(deserializer).ok().and_then(|text| read(text.to_lowercase()));
    let wanted = "quiet must be a range of times, like \"23:00-07:00\" or \"11pm-7am\"; for none, leave it out";
    quiet.map(Some).ok_or_else(|| de::Error::custom(wanted))
}

/// Takes `"8am"`, `"08:00"` and TOML's own unquoted `08:00:00`.
pub fn time_of_day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<NaiveTime>, D::Error> {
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
