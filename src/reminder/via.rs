//! The names of the channels.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Desktop,
    Stdout,
    Command,
    Ntfy,
}

serde_plain::derive_display_from_serialize!(Via);
serde_plain::derive_fromstr_from_deserialize!(Via);

impl Via {
    /// In the order in which they are tried. Stdout is last, so that it is written just before it is recorded.
    pub const ALL: [Self; 4] = [Self::Desktop, Self::Command, Self::Ntfy, Self::Stdout];
}
