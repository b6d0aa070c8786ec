//! What a sync did.

use serde::Serialize;

use crate::app::follow::Refreshed;
use crate::app::phone::Tally;
use crate::base::problem::{Problem, fail};
use crate::base::text::shorten;
use crate::reminder::{Reminder, ReminderId, State};
use crate::zone::Instant;

#[derive(Debug, Default, Serialize)]
pub(crate) struct SyncReport {
    pub sent: Vec<Transfer>,
    pub received: Vec<Transfer>,
    pub followed: Vec<Refreshed>,
    /// The edits that lost to later edits of the same field.
    pub overruled: Vec<String>,
    /// What could not be synced, and will be tried again.
    #[serde(serialize_with = "causes")]
    pub problems: Vec<Problem>,
    /// It is `None` unless ntfy is set up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<Tally>,
    /// A task was older than at an earlier sync, so the server is taken to be restored from a backup.
    #[serde(skip)]
    pub has_met_an_older_copy: bool,
}

/// One change that was sent or received.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Transfer {
    /// `None` if there is no such reminder here.
    pub id: Option<ReminderId>,
    pub message: String,
    pub change: SyncChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SyncChange {
    Added,
    Changed,
    Done,
    Stopped,
    Removed,
}

serde_plain::derive_display_from_serialize!(SyncChange);

fn causes<S: serde::Serializer>(problems: &[Problem], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(problems.iter().map(|problem| &problem.cause))
}

impl SyncChange {
    pub(super) fn between(from: &Reminder, to: &Reminder, now: Instant) -> Self {
        if to.state(now) == State::Stopped && from.state(now) != State::Stopped {
            Self::Stopped
        } else if to.last_done() > from.last_done() {
            Self::Done
        } else {
            Self::Changed
        }
    }
}

impl Transfer {
    pub(super) fn new(reminder: &Reminder, change: SyncChange) -> Self {
        Self { id: Some(reminder.id), message: reminder.details.message.clone(), change }
    }

    pub(super) fn removed(message: String) -> Self {
        Self { id: None, message, change: SyncChange::Removed }
    }
}

/// The problem to report for an item that a sync passes over.
pub(super) fn left_alone(name: &str, reason: &Problem) -> Problem {
    let cause = format!("the task {} is left alone, as {reason}", shorten(name, 80));
    Problem { hints: reason.hints.clone(), ..fail(cause) }
}
