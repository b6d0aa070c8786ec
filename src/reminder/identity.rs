//! What identifies a reminder: its id on this machine, and its origin everywhere.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::problem::{Problem, refuse};
use crate::zone::Instant;

/// The number by which the user names a reminder. It is never reused, and is 0 until the store gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ReminderId(pub i64);

impl fmt::Display for ReminderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for ReminderId {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let digits = text.strip_prefix('#').unwrap_or(text);
        match digits.parse() {
            Ok(id) => Ok(Self(id)),
            Err(_) => Err(refuse("an id is a number; `nudj list` shows them")),
        }
    }
}

/// Where a reminder came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// Identifies it across stores and calendar files.
    pub uid: String,
    /// A digest of the calendar item that it was imported from.
    pub source: Option<String>,
    /// It is another program's calendar event, which nobody is expected to tick off.
    pub is_event: bool,
    pub created_at: Instant,
}

/// The uid of a reminder that was added with a key is this and the key, so it is the same on every machine.
const KEYED: &str = "nudj-key-";

/// The uid of a followed item is this, the name of its source, a slash and a name within the source.
pub const FOLLOWED: &str = "nudj-follow-";

impl Origin {
    /// The name of the source that it follows.
    pub fn followed_source(&self) -> Option<&str> {
        let (source, _) = self.uid.strip_prefix(FOLLOWED)?.split_once('/')?;
        Some(source)
    }

    pub fn with_key(key: &str, created_at: Instant) -> Self {
        Self::new(format!("{KEYED}{key}"), created_at)
    }

    pub fn key(&self) -> Option<&str> {
        self.uid.strip_prefix(KEYED)
    }

    /// The origin of a reminder that the user adds, as opposed to an imported one.
    pub fn new(uid: String, created_at: Instant) -> Self {
        Self { uid, source: None, is_event: false, created_at }
    }
}
