//! Every change by the user goes through here. It is one transaction, it is in the history, and `undo` can reverse it.

use anyhow::Result;

use super::command_words::AnswerCommand;
use super::last_shown::{find_with_uid, last_shown};
use crate::reminder::{Aim, CLOCK_TOLERANCE, Entry, Reminder, ReminderId};
use crate::store::{Selection, Store};
use crate::zone::{Instant, Viewpoint};

/// Which reminders an action is for.
pub(crate) enum Choice<'a> {
    Ids(&'a [ReminderId]),
    /// The occurrence of the last notification, even if it is answered: a second `done` must not move on to another.
    /// The command is for the hints of a refusal.
    LastShown(AnswerCommand),
    /// These occurrences, each with its reminder's id and uid. One whose reminder has been removed is left out.
    Occurrences(&'a [(ReminderId, &'a str, Aim)]),
    /// The active and paused reminders that pass a test.
    Matching(&'a dyn Fn(&Reminder) -> bool),
}

/// What an action did to one reminder.
pub(crate) enum ChangeStep {
    /// It changed the reminder, and this is its row in the history.
    Changed(Entry),
    /// It changed nothing, for this reason.
    Unchanged(String),
}

impl ChangeStep {
    /// `why_not` gives the reason when there is no entry.
    pub(crate) fn of(entry: Option<Entry>, why_not: impl FnOnce() -> String) -> Self {
        match entry {
            Some(entry) => Self::Changed(entry),
            None => Self::Unchanged(why_not()),
        }
    }
}

/// A reminder as it is after an action.
pub(crate) struct ChangeOutcome {
    pub reminder: Reminder,
    pub step: ChangeStep,
}

/// Runs `work` as one transaction and one change in the journal. `command` is the name that `undo --list` shows.
pub(crate) fn commit<T>(store: &Store, command: &str, now: Instant, work: impl FnOnce() -> Result<T>) -> Result<T> {
    store.write(|| {
        take_back(store, now)?;
        store.journal(command, None, now, work)
    })
}

/// Mends the reminders that were changed under a clock that ran ahead, and returns their ids.
pub(crate) fn take_back(store: &Store, now: Instant) -> Result<Vec<ReminderId>> {
    let mut mended = Vec::new();
    for reminder in store.all(Selection::FromTheFuture(now), now)?.into_iter().flatten() {
        mended.push(reminder.id);
        take_back_one(reminder, store, now)?;
    }
    Ok(mended)
}

/// Mends one reminder, if it was last changed under a clock that was ahead of this one.
///
/// [`take_back`] leaves alone those that were also added later than `now`, since a clock that has fallen back by years
/// would have it take back everything. But one that is being answered or refreshed has to work under this clock.
pub(crate) fn take_back_if_ahead(reminder: Reminder, store: &Store, now: Instant) -> Result<Reminder> {
    if reminder.delivery().changed_at <= now + CLOCK_TOLERANCE {
        return Ok(reminder);
    }
    let id = reminder.id;
    take_back_one(reminder, store, now)?;
    store.get(id, now)
}

fn take_back_one(reminder: Reminder, store: &Store, now: Instant) -> Result<()> {
    let mut reminder = store.with_whole_ledger(reminder)?;
    let log: Vec<(Instant, Entry)> = store.log_of(reminder.id)?.iter().map(|row| (row.at, row.entry)).collect();
    reminder.take_back(&log, now);
    store.take_back_log(reminder.id, now)?;
    store.update(&reminder)
}

/// Applies an action to the chosen reminders. One refusal undoes them all. If the last notification's reminder has been
/// removed, there are no outcomes.
pub(crate) fn apply(
    store: &Store,
    command: &str,
    choice: Choice,
    view: &Viewpoint,
    mut action: impl FnMut(&mut Reminder, Aim) -> Result<ChangeStep>,
) -> Result<Vec<ChangeOutcome>> {
    commit(store, command, view.now, || {
        let mut outcomes = Vec::new();
        for (reminder, aim) in choose(store, choice, view)? {
            let mut reminder = take_back_if_ahead(reminder, store, view.now)?;
            let step = action(&mut reminder, aim)?;
            if let ChangeStep::Changed(_) = step {
                store.update(&reminder)?;
            }
            outcomes.push(ChangeOutcome { reminder, step });
        }
        Ok(outcomes)
    })
}

fn choose(store: &Store, choice: Choice, view: &Viewpoint) -> Result<Vec<(Reminder, Aim)>> {
    let now = view.now;
    let mut chosen = Vec::new();
    match choice {
        Choice::Ids(ids) => {
            for id in ids {
                chosen.push((store.get(*id, now)?, Aim::Current));
            }
        }
        Choice::Matching(is_wanted) => {
            store.each_readable(Selection::Live, now, |reminder| {
                if is_wanted(&reminder) {
                    chosen.push((reminder, Aim::Current));
                }
            })?;
        }
        Choice::Occurrences(occurrences) => {
            for (id, uid, aim) in occurrences {
                if let Some(reminder) = find_with_uid(store, *id, uid, now)? {
                    chosen.push((reminder, *aim));
                }
            }
        }
        Choice::LastShown(command) => {
            if let Some(occurrence) = last_shown(store, command, view)? {
                chosen.push(occurrence);
            }
        }
    }
    Ok(chosen)
}
