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
    HeadsUp,
    Done,
    Snoozed,
    Skipped,
    Unskipped,
    Moved,
    Paused,
    Resumed,
    Stopped,
    /// Brought back by `undo` after a later occurrence had replaced it.
    Missed,
    /// Shown under a clock that was running ahead.
    TakenBack,
    /// A change made here gave way to one made elsewhere. The row's remark says what it was.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: ReminderId,
    pub outcome: Outcome,
    /// The occurrence that it is about.
    pub due: Option<Instant>,
    pub at: Instant,
    /// How many earlier occurrences passed unshown.
    pub missed: u32,
    /// For a firing that stood for earlier times too: the first of them.
    pub since: Option<Instant>,
    /// The end of a snooze, a pause or a skip, or the time moved to. A firing has one if it had been put off.
    pub until: Option<Instant>,
}

impl Entry {
    /// Whether it deals with the occurrence due at a time, so that nothing more is owed to it.
    pub(super) fn answers(&self, due: Option<Instant>) -> bool {
        match self.outcome {
            Outcome::Done | Outcome::Moved => self.due == due,
            Outcome::Skipped => self.due <= due && due <= self.until.or(self.due),
            _ => false,
        }
    }
}

impl Reminder {
    pub(super) fn entry(&self, outcome: Outcome, due: Option<Instant>, at: Instant) -> Entry {
        Entry { id: self.id, outcome, due, at, missed: 0, since: None, until: None }
    }
}

/// The indexes of the first firing of each occurrence that was never answered, in one reminder's history, oldest first.
pub fn unanswered(history: &[Entry]) -> Vec<usize> {
    let mut open: Vec<usize> = Vec::new();
    let mut waiting = None;
    for (index, entry) in history.iter().enumerate() {
        match entry.outcome {
            Outcome::Fired if waiting == entry.due => {}
            Outcome::Fired => {
                waiting = entry.due;
                open.push(index);
            }
            Outcome::Missed => open.push(index),
            Outcome::Stopped => open.retain(|fired| history[*fired].due != waiting),
            Outcome::Done | Outcome::Moved | Outcome::Skipped => {
                open.retain(|fired| !entry.answers(history[*fired].due))
            }
            _ => {}
        }
    }
    open
}
