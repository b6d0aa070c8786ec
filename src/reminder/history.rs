//! What one row of a reminder's history says.

use serde::{Deserialize, Serialize};

use crate::schedule::in_range;
use crate::zone::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Fired,
    Warned,
    Nagged,
    HeadsUp,
    Done,
    Snoozed,
    Skipped,
    Unskipped,
    Moved,
    Paused,
    Resumed,
    Stopped,
    /// It was replaced without an answer, and the log has no notification of it.
    Missed,
    /// It was shown under a clock that was running ahead.
    TakenBack,
    /// Two machines edited one field, and one edit lost. The row's remark says what that edit was.
    Overruled,
}

serde_plain::derive_display_from_serialize!(Outcome);
serde_plain::derive_fromstr_from_deserialize!(Outcome);

impl Outcome {
    /// Whether it records a notification, as opposed to something that the user did.
    pub fn is_notification(self) -> bool {
        matches!(self, Self::Fired | Self::Warned | Self::Nagged | Self::HeadsUp)
    }

    /// Whether it records something that the user did.
    pub fn is_the_users(self) -> bool {
        !self.is_notification() && !matches!(self, Self::Missed | Self::TakenBack | Self::Overruled)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub outcome: Outcome,
    /// The occurrence that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<Instant>,
    /// How many earlier occurrences passed unshown.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub missed: u32,
    /// The end of a snooze, a pause or a skip, or the time moved to. For a firing that had been put off, it is the
    /// time at which it rang.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Instant>,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl Entry {
    pub fn new(outcome: Outcome, due: Option<Instant>) -> Self {
        Self { outcome, due, missed: 0, until: None }
    }

    pub fn is_in_range(&self) -> bool {
        self.due.iter().chain(&self.until).all(in_range)
    }
}
