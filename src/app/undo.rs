//! Reversing a change. The reversal is a change of its own, so nothing that it removes is gone, and `redo` reverses it.

use anyhow::Result;

use super::change::take_back;
use crate::base::problem::refuse;
use crate::reminder::ReminderId;
use crate::store::{Access, Change, DAYS_KEPT, ERASURE, Loaded, REFRESH, Store, Touch};
use crate::system::context::Context;
use crate::zone::Instant;

const UNDO: &str = "undo";
const REDO: &str = "redo";
const SYNC: &str = "sync";

/// Which change is reversed.
#[derive(Clone, Copy)]
pub enum Which {
    /// The latest that the user made on this machine.
    Own,
    /// The latest `undo`.
    Undo,
    Numbered(i64),
}

pub struct Report {
    /// The change that was undone or, if `is_redone`, made again.
    pub change: Change,
    pub is_redone: bool,
    /// As they are now.
    pub restored: Vec<Loaded>,
    /// As they were.
    pub removed: Vec<Loaded>,
    /// Those that had been removed, and that a sync or an import has brought back under these ids.
    pub back_already: Vec<ReminderId>,
}

pub struct Listed {
    pub change: Change,
    pub messages: Vec<String>,
}

/// The changes that are in force, newest first.
pub fn list(context: &Context) -> Result<Vec<Listed>> {
    let store = super::open(context, Access::Existing)?;
    store.read(|| {
        let changes = store.changes(context.now())?.into_iter().filter(is_in_force);
        changes.map(|change| Ok(Listed { messages: store.messages_of(&change)?, change })).collect()
    })
}

/// A `redo` is not one itself: it puts the change that was undone back in force.
fn is_in_force(change: &Change) -> bool {
    !change.is_undone && change.command != REDO && change.command != REFRESH
}

/// `None` if there is no such change.
pub fn reverse(which: Which, context: &Context) -> Result<Option<Report>> {
    let store = super::open(context, Access::Existing)?;
    let now = context.now();
    store.write(|| {
        let changes = store.changes(now)?;
        let Some(change) = choose(which, &changes, &store)? else { return Ok(None) };
        take_back(&store, now)?;
        let undone = changes.iter().find(|undone| Some(undone.number) == change.reverses);
        let mut report = Report {
            change: undone.unwrap_or(change).clone(),
            is_redone: change.command == UNDO,
            restored: Vec::new(),
            removed: Vec::new(),
            back_already: Vec::new(),
        };
        let command = if report.is_redone { REDO } else { UNDO };
        let restored =
            store.journal(command, Some(change.number), now, || reverse_change(&store, change, &mut report, now))?;
        store.set_undone(change.number, true)?;
        if let Some(undone) = change.reverses {
            store.set_undone(undone, false)?;
        }
        // What was removed under a wrong clock comes back with the marks of it.
        take_back(&store, now)?;
        for id in restored {
            report.restored.extend(store.load(id)?);
        }
        Ok(Some(report))
    })
}

fn choose<'a>(which: Which, changes: &'a [Change], store: &Store) -> Result<Option<&'a Change>> {
    let mut in_force = changes.iter().filter(|change| is_in_force(change));
    let change = match which {
        Which::Own => return Ok(in_force.find(|change| change.command != UNDO && change.command != SYNC)),
        Which::Undo => in_force.find(|change| change.command == UNDO),
        Which::Numbered(number) => Some(in_force.find(|change| change.number == number).ok_or_else(|| {
            refuse(format!("there is no change {number} of the last {DAYS_KEPT} days that is not undone"))
                .hint("to see them: nudj undo --list")
        })?),
    };
    let Some(change) = change else { return Ok(None) };
    for later in store.changes_after(change)?.iter().filter(|later| is_in_force(later)) {
        // An `undo` of a later change has cancelled that, and `redo` goes past a sync as a bare `undo` does.
        let is_harmless = later.reverses > Some(change.number) || matches!(which, Which::Undo) && later.command == SYNC;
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
fn reverse_change(store: &Store, change: &Change, report: &mut Report, now: Instant) -> Result<Vec<ReminderId>> {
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
                let before = store.former(id, change.number)?.and_then(Result::ok).unwrap_or_else(|| reminder.clone());
                let after =
                    store.former(id, change.number + 1)?.and_then(Result::ok).unwrap_or_else(|| reminder.clone());
                reminder.reverse(&before, &after, &answers, change.at, now);
                store.update(&reminder)?;
                restored.push(id);
            }
            _ => {}
        }
    }
    Ok(restored)
}

impl Report {
    pub fn is_of_an_erasure(&self) -> bool {
        self.change.command == ERASURE
    }
}
