//! The `[follow.NAME]` tables.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, de};

/// How often the scheduled job refreshes a source.
pub const REFRESH_MINUTES: u32 = 15;

const MOST_NAME_CHARS: usize = 40;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Follow {
    /// An address, which may be a secret, or a path.
    pub source: Option<String>,
    pub command: Vec<String>,
    pub tags: Vec<String>,
    pub warn: Vec<String>,
    pub user: Option<String>,
    pub password_command: Vec<String>,
    pub ca_file: Option<PathBuf>,
}

// This shows no field, since the source may be a secret.
impl std::fmt::Debug for Follow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Follow").finish_non_exhaustive()
    }
}

impl Follow {
    pub fn check(&self, name: &str) -> Result<(), String> {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_".contains(c));
        if !is_plain || !(1..=MOST_NAME_CHARS).contains(&name.trim().chars().count()) {
            return Err(format!("the name of a source is up to {MOST_NAME_CHARS} letters, digits, spaces, - and _"));
        }
        let has_command = !self.command.is_empty();
        if self.source.is_some() == has_command {
            return Err(format!("follow.{name} needs either a source or a command"));
        }
        let has_password = !self.password_command.is_empty();
        if self.user.is_some() != has_password {
            return Err(format!("follow.{name} needs both user and password_command, or neither"));
        }
        Ok(())
    }
}

pub(super) fn tables<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Follow>, D::Error> {
    let all = BTreeMap::<String, Follow>::deserialize(deserializer)?;
    for (name, follow) in &all {
        follow.check(name).map_err(de::Error::custom)?;
    }
    Ok(all)
}
