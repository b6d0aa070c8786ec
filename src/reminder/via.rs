//! The names of the channels.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Desktop,
    Stdout,
    Command,
}

serde_plain::derive_display_from_serialize!(Via);
serde_plain::derive_fromstr_from_deserialize!(Via);

impl Via {
    /// Whether the cause of a failure is a channel's rejection.
    pub fn is_named_in(cause: &str) -> bool {
        cause.split_once(':').is_some_and(|(name, _)| serde_plain::from_str::<Self>(name).is_ok())
    }
}
