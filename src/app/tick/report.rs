//! What a tick did.

use serde::Serialize;

use super::queue::{QueueEntry, SendState};
use crate::base::problem::Problem;
use crate::channel::WordedNotice;
use crate::store::BadRow;
use crate::system::job_file::Trouble;

#[derive(Debug, Default)]
pub(crate) struct TickReport {
    /// The notices that fired, apart from those that stdout has had as a channel.
    pub fired: Vec<WordedNotice>,
    /// The notices that no channel accepted.
    pub failed: Vec<Failed>,
    /// Everything that went wrong, each once, even where another channel made up for it.
    pub problems: Vec<(Problem, Trouble)>,
    /// Another tick held the lock, so this one has learnt nothing about the channels.
    pub gave_way: bool,
    /// A channel has accepted something.
    pub(super) has_delivered: bool,
    /// Something was left for a later tick, because its channel is backing off or is not read.
    pub(super) has_deferred: bool,
    /// The present pass has emptied the `shown` table, so its further notifications are added to what is there.
    pub(super) has_replaced_last_shown: bool,
}

/// A row of `failed` in the JSON of `tick`.
#[derive(Debug, Serialize)]
pub(crate) struct Failed {
    #[serde(flatten)]
    pub notice: WordedNotice,
    pub error: String,
}

impl TickReport {
    pub(super) fn add_entry(&mut self, entry: QueueEntry) {
        match entry.state {
            SendState::Fired => self.fired.extend(entry.worded),
            SendState::Unsent if !entry.errors.is_empty() && entry.is_a_delivery() => {
                for notice in entry.worded {
                    self.failed.push(Failed { notice, error: entry.errors.join("; ") });
                }
            }
            SendState::Unsent | SendState::FiredBefore | SendState::Printed => {}
        }
    }

    pub(super) fn add_bad_row(&mut self, BadRow { id, message, problem }: BadRow) {
        self.failed.push(Failed { notice: WordedNotice::unreadable(id, message), error: problem.cause.clone() });
        self.add_problem(*problem, Trouble::Other);
    }

    pub(crate) fn add_problem(&mut self, problem: Problem, trouble: Trouble) {
        if !self.problems.iter().any(|(known, _)| *known == problem) {
            self.problems.push((problem, trouble));
        }
    }
}
