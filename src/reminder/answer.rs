//! One fact in a reminder's ledger. These types are serialised as they are, to the database, the backup and the server.
//! Serials are digests of that form, so no field or variant can be renamed.

use std::fmt;
use std::hash::Hasher;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Entry, Outcome};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Key, Moment, in_range};
use crate::zone::Instant;

/// Names an answer or an edit, and orders it among the others of its reminder on every machine.
///
/// The counter is above every one that the machine has seen for that reminder, so a change comes after all that it
/// knew of, whatever the clock reads. It is also at least the clock's seconds, so of two changes that did not know of
/// each other the later one usually comes last. The digest of what was changed settles a tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Serial {
    pub counter: i64,
    pub digest: u32,
}

impl Serial {
    pub fn new(counter: i64, content: &impl Serialize) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(&serde_json::to_vec(content).unwrap_or_default());
        let hash = hasher.finish();
        Self { counter, digest: (hash ^ (hash >> 32)) as u32 }
    }
}

impl fmt::Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:08x}", self.counter, self.digest)
    }
}

impl FromStr for Serial {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let (counter, digest) = text.split_once('-').unwrap_or_default();
        match (counter.parse(), u32::from_str_radix(digest, 16)) {
            // The limit leaves room for later counters, so that adding to one never overflows.
            (Ok(counter @ 0..=0xffff_ffff_ffff), Ok(digest)) => Ok(Self { counter, digest }),
            _ => Err(refuse(format!("\"{text}\" is not a serial"))),
        }
    }
}

serde_plain::derive_serialize_from_display!(Serial);
serde_plain::derive_deserialize_from_fromstr!(Serial, "a serial");

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub serial: Serial,
    /// When it was given or, for `done --at`, when the thing was done.
    pub at: Instant,
    pub act: Act,
    /// What `history` says of it. The answers that nudj adds for its own bookkeeping have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<Entry>,
    /// The reminder's message at the time.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

/// The occurrence that an answer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub key: Key,
    /// Whether its time had come when it was answered. If so, the answer also ends the unanswered occurrences before
    /// it. An early answer leaves those as they are.
    pub was_due: bool,
}

/// What an answer does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Act {
    Done(Target),
    Skip(Target),
    /// Skips all within a stretch of time. `current` is the waiting or overdue occurrence, if that is among them.
    SkipAll {
        from: Key,
        through: Key,
        current: Option<Target>,
    },
    Unskip {
        from: Moment,
        through: Moment,
    },
    /// If it `passes_over` later occurrences, those do not ring while it lasts.
    Snooze {
        target: Target,
        until: Moment,
        passes_over: bool,
    },
    SnoozeWarning {
        key: Key,
        until: Moment,
    },
    Move {
        target: Target,
        to: Moment,
    },
    Pause {
        start: PauseStart,
        until: Option<Moment>,
    },
    Resume,
    /// `dropped` is the occurrence that was waiting or overdue.
    Stop {
        dropped: Option<Target>,
        is_for_a_deleted_task: bool,
    },
    /// Another answer no longer counts. A retraction can be retracted too.
    Retract(Serial),
    /// An edit has kept an unanswered occurrence at its old time. `missed` earlier ones had passed unshown.
    Keep {
        key: Key,
        due: Moment,
        missed: u32,
    },
    /// A change of holidays has given another day to an occurrence that was shown or answered.
    Follow {
        from: Moment,
        to: Moment,
    },
    /// The times that had come and were not done under a schedule that has since changed. The list is complete from
    /// `from` through `through`.
    Passed {
        times: Vec<Key>,
        from: Instant,
        through: Instant,
    },
    /// The message was changed. The answer has the old one.
    Rename,
    /// The last `done` under release 0.2 or earlier, whose history may have lost it.
    WasDone,
    /// It has no effect, and only carries a row of the history.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum PauseStart {
    /// It begins at once. Every ring before `passes_over_from` had been shown on the machine that paused it.
    Now {
        passes_over_from: Instant,
    },
    At(Moment),
    /// It began under release 0.2 or earlier, which did not keep the time.
    Unknown,
}

impl Act {
    pub fn target(&self) -> Option<Target> {
        match self {
            Self::Done(target) | Self::Skip(target) | Self::Snooze { target, .. } | Self::Move { target, .. } => {
                Some(*target)
            }
            Self::SkipAll { current: target, .. } | Self::Stop { dropped: target, .. } => *target,
            _ => None,
        }
    }

    /// Whether it pauses, stops or resumes the whole reminder.
    pub(super) fn changes_state(&self) -> bool {
        matches!(self, Self::Pause { .. } | Self::Resume | Self::Stop { .. })
    }
}

impl Answer {
    pub fn new(counter: i64, at: Instant, act: Act, entry: Option<Entry>, message: String) -> Self {
        Self { serial: Serial::new(counter, &(at, &act, entry)), at, act, entry, message }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        Some(self.entry?.outcome)
    }

    /// The due time that its history row gives.
    pub(super) fn entry_due(&self) -> Option<Instant> {
        self.entry?.due
    }

    /// Whether all its times can be written down and read back.
    pub fn is_in_range(&self) -> bool {
        let is_the_act_in_range = match &self.act {
            Act::SkipAll { from, through, .. } => from.time.is_in_range() && through.time.is_in_range(),
            Act::Unskip { from, through } => from.is_in_range() && through.is_in_range(),
            Act::Snooze { until: time, .. } | Act::SnoozeWarning { until: time, .. } | Act::Move { to: time, .. } => {
                time.is_in_range()
            }
            Act::Pause { start: PauseStart::Now { passes_over_from }, .. } if !in_range(passes_over_from) => false,
            Act::Pause { start: PauseStart::At(from), .. } if !from.is_in_range() => false,
            Act::Pause { until, .. } => until.is_none_or(Moment::is_in_range),
            Act::Passed { from, through, .. } => in_range(from) && in_range(through),
            _ => true,
        };
        is_the_act_in_range && in_range(&self.at) && self.entry.is_none_or(|entry| entry.is_in_range())
    }
}
