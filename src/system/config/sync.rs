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
    if let Ok(text) = String::deserialize(deserializer)
        && let Ok(span) = phrase::read_span(&text)
    {
        let minutes = span.rough_seconds() / 60;
        // Cron can count minutes within an hour, or whole hours, but not 90 minutes.
        if (1..=DAY_MINUTES).contains(&minutes) && (minutes < 60 || minutes % 60 == 0) {
            return Ok(minutes as u32);
        }
    }
    Err(de::Error::custom("every must be 1 to 59 minutes or 1 to 24 hours, in quotes, like \"5m\" or \"1 hour\""))
}

impl Sync {
    pub fn excludes(&self, details: &Details) -> bool {
        self.exclude_tags.iter().any(|tag| details.has_tag(tag))
    }
}
