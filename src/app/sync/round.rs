//! One pass over the items that need attention, within one transaction. It changes the reminders and works out what to
//! write to the server, but makes no request.

use anyhow::Result;
use chrono::TimeDelta;

use super::Options;
use super::report::{SyncReport, left_alone};
use super::send::ServerWrite;
use crate::base::english::count;
use crate::base::problem::{Problem, fail};
use crate::reminder::ReminderId;
use crate::schedule::Setting;
use crate::store::{DAYS_KEPT, Mirrored, Presence, Store};
use crate::system::config::Sync;
use crate::system::context::Context;
use crate::zone::{Instant, Viewpoint};

/// A sync stops or deletes no more than this many unless it is forced.
const MOST_AT_ONCE: usize = 10;

pub(super) struct Round<'a> {
    pub store: &'a Store,
    pub context: &'a Context,
    pub config: &'a Sync,
    pub options: Options,
    pub setting: Setting,
    pub view: Viewpoint,
    /// This store has not synced with the list before.
    pub is_first: bool,
    pub report: &'a mut SyncReport,
    pub writes: Vec<ServerWrite>,
    /// The items that are gone from the server, and whose reminders are stopped unless there are too many.
    pub to_stop: Vec<Mirrored>,
    /// The reminders that another machine has erased.
    pub to_erase: Vec<ReminderId>,
}

/// What a round leaves to be done outside its transaction.
pub(super) struct RoundResult {
    pub writes: Vec<ServerWrite>,
    pub to_erase: Vec<ReminderId>,
    /// Too many tasks were gone from the list, so their reminders go on until the user gives `--force` or `--resend`.
    pub awaits_a_decision: bool,
}

/// What becomes of a reminder whose task is gone from the server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfGone {
    /// It is put in `to_stop`, to be decided on once the round knows how many there are.
    Count,
    Stop,
    /// The server has lost the task, so it is sent again.
    Send,
}

impl Round<'_> {
    pub(super) fn run(mut self) -> Result<RoundResult> {
        let now = self.view.now;
        let names = self.store.mirrored_to_examine(now)?;
        for name in &names {
            self.identify(name)?;
        }
        for name in &names {
            if let Some(item) = self.store.mirrored(name)? {
                self.isolate(name, |round| round.examine(item, IfGone::Count))?;
            }
        }
        let awaits_a_decision = !self.decide_on_missing_tasks()?;
        for id in self.store.unmirrored()? {
            self.isolate(&format!("#{id}"), |round| round.offer(round.store.get(id, now)?))?;
        }
        self.limit_deletions_of_foreign_tasks()?;
        Ok(RoundResult { writes: self.writes, to_erase: self.to_erase, awaits_a_decision })
    }

    /// Runs the work on one item. A problem with that item is reported and its changes to the store are rolled back, so
    /// that the other items still sync. Any other error ends the round.
    fn isolate(&mut self, name: &str, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let store = self.store;
        if let Err(error) = store.attempt(|| work(self)) {
            let problem = error.downcast::<Problem>()?;
            self.report.problems.push(left_alone(name, &problem));
        }
        Ok(())
    }

    /// When to forget the link of a reminder that is removed now. It is kept for as long as `undo` can bring the
    /// reminder back, and until then it keeps a restored server or machine from bringing it back.
    pub(super) fn forget_at(&self) -> Instant {
        self.view.now + TimeDelta::days(DAYS_KEPT)
    }

    /// Stops the reminders whose tasks are gone, or sends them again if the server seems to be restored from a backup.
    ///
    /// If too many would be stopped, it stops none and returns false. In a first sync even one is too many, since a
    /// task that is missing from a different list was not deleted by the user.
    fn decide_on_missing_tasks(&mut self) -> Result<bool> {
        let gone = std::mem::take(&mut self.to_stop);
        let most = if self.is_first { 0 } else { MOST_AT_ONCE };
        let if_gone = if self.options.force {
            IfGone::Stop
        } else if self.report.has_met_an_older_copy {
            IfGone::Send
        } else if gone.len() <= most {
            IfGone::Stop
        } else {
            let reminders = count(gone.len(), "reminder");
            let problem = fail(format!("{reminders} would be stopped, as the list no longer has them, so none was"))
                .hint("if they were deleted on purpose: nudj sync --force")
                .hint("if the list is new or was emptied, to put them on it: nudj sync --resend");
            self.report.problems.push(problem);
            return Ok(false);
        };
        for item in gone {
            let name = item.name.clone();
            self.isolate(&name, |round| round.examine(item, if_gone))?;
        }
        Ok(true)
    }

    /// Deletes none of the tasks of other programs if too many would go at once. An `undo` of a first sync would
    /// otherwise empty a list that they have filled.
    fn limit_deletions_of_foreign_tasks(&mut self) -> Result<()> {
        let how_many = self.writes.iter().filter(|write| write.deletes_a_foreign_task()).count();
        if how_many <= MOST_AT_ONCE || self.options.force {
            return Ok(());
        }
        let spared: Vec<ServerWrite> = self.writes.extract_if(.., |write| write.deletes_a_foreign_task()).collect();
        if self.options.resend {
            for deletion in spared {
                // With nothing known of it, the next sync reads it as a new task.
                let forgotten = Mirrored { name: deletion.name, ..Mirrored::default() };
                self.store.set_mirrored(&forgotten, Presence::OnServer, None)?;
            }
            return Ok(());
        }
        let cause =
            format!("{how_many} tasks of other programs would be deleted, as they were removed here, so none was");
        let problem = fail(cause)
            .hint("to delete them: nudj sync --force")
            .hint("to keep them, and have the next sync bring them back: nudj sync --resend");
        self.report.problems.push(problem);
        Ok(())
    }
}
