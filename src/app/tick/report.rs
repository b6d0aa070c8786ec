//! What a tick did.

use serde::Serialize;

use super::outgoing::{Fate, Outgoing, Role};
use crate::base::problem::Problem;
use crate::channel::WordedNotice;
use crate::reminder::NoticeKind;
use crate::store::BadRow;
use crate::system::job_file::Trouble;

#[derive(Debug, Default)]
pub struct Report {
    /// What fired, but for that which was written to stdout as a delivery.
    pub fired: Vec<WordedNotice>,
    /// What no channel accepted.
    pub failed: Vec<Failed>,
    /// Everything that went wrong, each once, even where another channel made up for it.
    pub problems: Vec<(Problem, Trouble)>,
    pub has_delivered: bool,
    /// The present pass has made something what a bare `done` means.
    pub(super) has_shown: bool,
    /// A channel that failed lately was not tried.
    pub has_rested: bool,
    /// Another tick held the lock, so this one knows nothing.
    pub gave_way: bool,
}

#[derive(Debug, Serialize)]
pub struct Failed {
    #[serde(flatten)]
    pub item: WordedNotice,
    pub error: String,
}

impl Report {
    pub(super) fn add_outgoing(&mut self, Outgoing { items, fate, errors, role, .. }: Outgoing) {
        match fate {
            Fate::Fired => self.fired.extend(items),
            Fate::Unsent if !errors.is_empty() && matches!(role, Role::News) => {
                self.failed.extend(items.into_iter().map(|item| Failed { item, error: errors.join("; ") }));
            }
            Fate::Unsent | Fate::FiredBefore | Fate::Printed => {}
        }
    }

    pub(super) fn add_bad_row(&mut self, BadRow { id, message, problem }: BadRow) {
        let (note, status, is_late) = Default::default();
        let item = WordedNotice {
            url: None,
            location: None,
            small_print: None,
            id,
            message,
            due: None,
            missed: 0,
            kind: NoticeKind::Due,
            note,
            urgent: false,
            years: None,
            status,
            is_late,
        };
        self.failed.push(Failed { item, error: problem.cause.clone() });
        self.add_problem(*problem, Trouble::Other);
    }

    pub fn add_problem(&mut self, problem: Problem, trouble: Trouble) {
        if !self.problems.iter().any(|(known, _)| *known == problem) {
            self.problems.push((problem, trouble));
        }
    }
}
