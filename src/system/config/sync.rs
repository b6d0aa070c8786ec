//! The `[sync]` table.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, de};

use crate::phrase;
use crate::reminder::Details;

const DAY_MINUTES: i64 = 24 * 60;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sync {
    pub url: String,
    pub user: String,
    pub password_command: Vec<String>,
    #[serde(default = "usual_minutes", rename = "every", deserialize_with = "minutes")]
    pub minutes: u32,
    #[serde(default)]
    exclude_tags: Vec<String>,
    pub ca_file: Option<PathBuf>,
}

pub(super) fn usual_minutes() -> u32 {
    5
}

fn minutes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let span = String::deserialize(deserializer).ok().and_then(|text| phrase::read_span(&text).ok());
    let minutes = span.map(|span| span.rough_seconds() / 60).filter(|minutes| (1..=DAY_MINUTES).contains(minutes));
    // Cron cannot count 90 minutes.
    let minutes = minutes.filter(|minutes| *minutes < 60 || minutes % 60 == 0);
    let wanted = "every must be 1 to 59 minutes or 1 to 24 hours, in quotes, like \"5m\" or \"1 hour\"";
    minutes.map(|minutes| minutes as u32).ok_or_else(|| de::Error::custom(wanted))
}

impl Sync {
    pub fn excludes(&self, details: &Details) -> bool {
        self.exclude_tags.iter().any(|tag| details.has_tag(tag))
    }
}
