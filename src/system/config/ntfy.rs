//! The `[ntfy]` table.

use std::path::PathBuf;

use chrono::TimeDelta;
use serde::{Deserialize, Deserializer, de};

use crate::phrase;

/// A server takes a delay of up to three days.
const MOST_AHEAD: TimeDelta = TimeDelta::hours(71);

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ntfy {
    /// The address of the topic, which is a secret.
    pub url: String,
    pub token_command: Option<Vec<String>>,
    /// How far ahead notifications are scheduled on the server.
    #[serde(default = "usually_ahead", deserialize_with = "ahead")]
    pub ahead: TimeDelta,
    /// Whether the messages and notes of reminders are sent, or only their ids and times.
    #[serde(default = "yes")]
    pub text: bool,
    pub ca_file: Option<PathBuf>,
}

// This shows no field, since the url is a secret.
impl std::fmt::Debug for Ntfy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ntfy").finish_non_exhaustive()
    }
}

fn usually_ahead() -> TimeDelta {
    TimeDelta::hours(48)
}

fn yes() -> bool {
    true
}

fn ahead<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TimeDelta, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum WrittenAhead {
        Switch(bool),
        Length(String),
    }
    let length = match WrittenAhead::deserialize(deserializer) {
        Ok(WrittenAhead::Switch(true)) => Some(usually_ahead()),
        Ok(WrittenAhead::Switch(false)) => Some(TimeDelta::zero()),
        Ok(WrittenAhead::Length(text)) => {
            phrase::read_span(&text).ok().map(|span| TimeDelta::seconds(span.rough_seconds()))
        }
        Err(_) => None,
    };
    match length {
        Some(length) if length <= TimeDelta::days(3) => Ok(length.min(MOST_AHEAD)),
        _ => Err(de::Error::custom("ahead must be a length of up to 3 days, like \"48h\", or false")),
    }
}
