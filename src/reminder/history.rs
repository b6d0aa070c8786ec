//! One row of a reminder's history.

use serde::{Deserialize, Serialize};

use super::{Reminder, ReminderId};
use crate::zone::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Fired,
    Warned,
    Nagged,
    Done,
    Snoozed,
    Skipped,
    Unskipped,
    Paused,
    Resumed,
    Stopped,
    /// Recorded under a clock that was running ahead.
    TakenBack,
}

serde_plain::derive_display_from_serialize!(Outcome);
serde_plain::derive_fromstr_from_deserialize!(Outcome);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: ReminderId,
    pub outcome: Outcome,
    /// The occurrence that it is about.
    pub due: Option<Instant>,
    pub at: Instant,
    pub missed: u32,
    /// The end of a snooze or a pause. A firing has one if it ended a snooze.
    pub until: Option<Instant>,
}

impl Reminder {
    pub(super) fn entry(&self, outcome: Outcome, due: Option<Instant>, at: Instant) -> Entry {
        Entry { id: self.id, outcome, due, at, missed: 0, until: None }
    }
}
