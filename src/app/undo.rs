//! Reversing a change. The reversal is a change of its own, so nothing that it removes is gone, and `redo` reverses it.

use anyhow::Result;

use super::change::take_back;
use crate::base::problem::refuse;
use crate::reminder::{Reminder, ReminderId};
use crate::store::{Access, Change, DAYS_KEPT, ERASURE, Loaded, REFRESH, Store, Touch};
use crate::system::context::Context;
use crate::zone::Instant;

// The names under which the journal stores these changes.
const UNDO: &str = "undo";
const REDO: &str = "redo";
const SYNC: &str = "sync";

/// Which change is reversed.
#[derive(Clone, Copy)]
pub(crate) enum UndoTarget {
    /// The latest that the user made on this machine.
    Own,
    /// The latest `undo`.
    Undo,
    Numbered(i64),
}

pub(crate) struct UndoReport {
    /// The change that was undone or, if `is_redone`, made again.
    pub change: Change,
    pub is_redone: bool,
    /// The reminders that were changed or put back, as they are now.
    pub restored: Vec<Loaded>,
    /// The reminders that were removed, as they were.
    pub removed: Vec<Loaded>,
    /// Those that had been removed, and that a sync or an import has brought back under these ids.
    pub back_already: Vec<ReminderId>,
}

pub(crate) struct ListedChange {
    pub change: Change,
    pub messages: Vec<String>,
}

/// The changes that are in force, newest first.
pub(crate) fn list(context: &Context) -> Result<Vec<ListedChange>> {
    let store = super::open(context, Access::Existing)?;
    store.read(|| {
        let mut listed = Vec::new();
        for change in store.changes(context.now())? {
            if is_in_force(&change) {
                listed.push(ListedChange { messages: store.messages_of(&change)?, change });
            }
        }
        Ok(listed)
    })
}

/// Whether a change is one that `undo` can reverse. A `redo` is not: it puts the change that was undone back in force.
/// Nor is the refresh of a followed source.
fn is_in_force(change: &Change) -> bool {
    !change.is_undone && change.command != REDO && change.command != REFRESH
}

/// Reverses a change. Returns `None` if there is none to reverse.
pub(crate) fn reverse(which: UndoTarget, context: &Context) -> Result<Option<UndoReport>> {
    let store = super::open(context, Access::Existing)?;
    let now = context.now();
    store.write(|| {
        let changes = store.changes(now)?;
        let Some(change) = choose(which, &changes, &store)? else { return Ok(None) };
        take_back(&store, now)?;
        let undone = changes.iter().find(|undone| Some(undone.number) == change.reverses);
        let mut report = UndoReport {
            change: undone.unwrap_or(change).clone(),
            is_redone: change.command == UNDO,
            restored: Vec::new(),
            removed: Vec::new(),
            back_already: Vec::new(),
        };
        let command = if report.is_redone { REDO } else { UNDO };
        let restored =
            store.journal(command, Some(change.number), now, || reverse_change(&store, change, &mut report, now))?;
        store.mark_as_undone(change.number)?;
        if let Some(undone) = change.reverses {
            store.mark_as_redone(undone)?;
        }
        // A reminder that was removed under a clock that ran ahead comes back with times in the future.
        take_back(&store, now)?;
        for id in restored {
            if let Some(loaded) = store.load(id)? {
                report.restored.push(loaded);
            }
        }
        Ok(Some(report))
    })
}

fn choose<'a>(which: UndoTarget, changes: &'a [Change], store: &Store) -> Result<Option<&'a Change>> {
    let mut in_force = changes.iter().filter(|change| is_in_force(change));
    let change = match which {
        UndoTarget::Own => return Ok(in_force.find(|change| change.command != UNDO && change.command != SYNC)),
        UndoTarget::Undo => in_force.find(|change| change.command == UNDO),
        UndoTarget::Numbered(number) => {
            let Some(change) = in_force.find(|change| change.number == number) else {
                let cause = format!("there is no change {number} of the last {DAYS_KEPT} days that is not undone");
                return Err(refuse(cause).hint("to see them: nudj undo --list").into());
            };
            Some(change)
        }
    };
    let Some(change) = change else { return Ok(None) };
    for later in &store.changes_after(change)? {
        // A later change and its `undo` cancel out. And `redo` ignores a later sync, as a bare `undo` does.
        let undoes_a_later_change = later.reverses > Some(change.number);
        let is_sync_before_redo = matches!(which, UndoTarget::Undo) && later.command == SYNC;
        let is_harmless = !is_in_force(later) || undoes_a_later_change || is_sync_before_redo;
        if !is_harmless {
            let Change { number, command, .. } = later;
            return Err(refuse(format!("a later `{command}` has changed the same reminder"))
                .hint(format!("to reverse that first: nudj undo {number}"))
                .into());
        }
    }
    Ok(Some(change))
}

/// Returns the ids of the reminders that are there afterwards.
fn reverse_change(store: &Store, change: &Change, report: &mut UndoReport, now: Instant) -> Result<Vec<ReminderId>> {
    let mut restored = Vec::new();
    for (id, touch) in store.touched_by(change)? {
        match (touch, store.load(id)?) {
            (Touch::Added, Some(_)) => report.removed.push(store.remove(id)?),
            (Touch::Removed, None) => match store.put_back(id)? {
                Some(twin) => report.back_already.push(twin),
                None => {
                    // The time at which it wakes depends on the zone as it is now.
                    if let Some(Ok(reminder)) = store.load(id)? {
                        store.update(&reminder)?;
                    }
                    restored.push(id);
                }
            },
            (Touch::Changed(answers), Some(current)) => {
                let mut reminder = store.with_whole_ledger(current.map_err(|bad| bad.into_problem())?)?;
                reminder.catch_up(now);
                let before = as_before(change.number, &reminder, store)?;
                let after = as_before(change.number + 1, &reminder, store)?;
                reminder.reverse(&before, &after, &answers, change.at, now);
                store.update(&reminder)?;
                restored.push(id);
            }
            _ => {}
        }
    }
    Ok(restored)
}

/// The reminder as it was before the change with this number. If the journal has no readable copy, it is as it is now.
fn as_before(number: i64, current: &Reminder, store: &Store) -> Result<Reminder> {
    match store.former(current.id, number)? {
        Some(Ok(former)) => Ok(former),
        _ => Ok(current.clone()),
    }
}

impl UndoReport {
    pub(crate) fn is_of_an_erasure(&self) -> bool {
        self.change.command == ERASURE
    }
}
