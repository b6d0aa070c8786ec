//! The occurrences that went unanswered.

use anyhow::Result;

use crate::reminder::{Entry, Outcome, Reminder, ReminderId, unanswered};
use crate::store::{Store, Which};
use crate::zone::Instant;

#[derive(Default)]
pub struct Missed {
    /// Those that fired and were replaced without an answer, newest first, with their messages.
    pub rows: Vec<(Entry, String)>,
    /// How many more passed while no tick ran, and so have no row.
    pub never_shown: u64,
}

/// An imported event expects no answer, so it is never missed.
pub fn missed(store: &Store, id: Option<ReminderId>, since: Option<Instant>, now: Instant) -> Result<Missed> {
    store.read(|| {
        let reminders: Vec<Reminder> = match id {
            Some(id) => vec![store.get(id, now)?],
            None => store.all(Which::All, now)?.into_iter().flatten().collect(),
        };
        let mut missed = Missed::default();
        for reminder in reminders.iter().filter(|reminder| !reminder.origin.is_event) {
            let history = store.history_of(reminder.id)?;
            let is_recent = |entry: &&Entry| Some(entry.at) >= since;
            let waiting = reminder.waiting().map(|fired| fired.due);
            let replaced = unanswered(&history);
            let replaced = replaced.iter().filter(is_recent).filter(|entry| entry.due != waiting);
            missed.rows.extend(replaced.map(|entry| (*entry, reminder.details.message.clone())));
            let counted = history.iter().filter(is_recent).filter(|it| it.outcome != Outcome::TakenBack);
            missed.never_shown += counted.map(|entry| u64::from(entry.missed)).sum::<u64>();
        }
        missed.rows.sort_by_key(|(entry, _)| std::cmp::Reverse((entry.at, entry.id)));
        Ok(missed)
    })
}
