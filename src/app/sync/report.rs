//! What a sync did.

use serde::Serialize;

use crate::app::follow::Refreshed;
use crate::app::phone::Tally;
use crate::base::problem::Problem;
use crate::reminder::{Reminder, ReminderId, State};
use crate::zone::Instant;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub sent: Vec<Moved>,
    pub received: Vec<Moved>,
    pub followed: Vec<Refreshed>,
    /// The edits that gave way to later ones.
    pub overruled: Vec<String>,
    /// What could not be synced, and will be tried again.
    #[serde(serialize_with = "causes")]
    pub problems: Vec<Problem>,
    /// If ntfy is set up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<Tally>,
    /// The server had an older copy than it has had, so it is taken to be restored from a backup.
    #[serde(skip)]
    pub has_met_an_older_copy: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Moved {
    /// `None` if there is no such reminder here.
    pub id: Option<ReminderId>,
    pub message: String,
    pub change: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Changed,
    Done,
    Stopped,
    Removed,
}

serde_plain::derive_display_from_serialize!(Kind);

fn causes<S: serde::Serializer>(problems: &[Problem], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(problems.iter().map(|problem| &problem.cause))
}

impl Kind {
    pub(super) fn of_step(from: &Reminder, to: &Reminder, now: Instant) -> Self {
        if to.state(now) == State::Stopped && from.state(now) != State::Stopped {
            Self::Stopped
        } else if to.last_done() > from.last_done() {
            Self::Done
        } else {
            Self::Changed
        }
    }
}

impl Moved {
    pub(super) fn new(reminder: &Reminder, change: Kind) -> Self {
        Self { id: Some(reminder.id), message: reminder.details.message.clone(), change }
    }
}
