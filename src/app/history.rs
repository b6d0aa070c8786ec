//! The history, a page at a time, and the occurrences in it that went unanswered.

use anyhow::Result;

use crate::reminder::{Entry, Outcome, Reminder, ReminderId, unanswered};
use crate::store::{HistoryRow, Store};
use crate::zone::Instant;

const PAGE_ROWS: u32 = 1000;

#[derive(Default)]
pub struct Missed {
    /// The places in the history of those that fired and were replaced without an answer, in order.
    pub places: Vec<i64>,
    /// How many more passed while no tick ran, and so have no row.
    pub never_shown: u64,
}

/// Newest first. No lock is held between pages, so a slow reader never keeps a tick from writing.
pub fn rows(store: &Store, id: Option<ReminderId>, since: Option<Instant>) -> impl Iterator<Item = Result<HistoryRow>> {
    let next = move |page: &Result<Vec<HistoryRow>>| {
        let last = page.as_ref().ok()?.get(PAGE_ROWS as usize - 1)?;
        Some(store.history(id, since, last.place, PAGE_ROWS))
    };
    let pages = std::iter::successors(Some(store.history(id, since, i64::MAX, PAGE_ROWS)), next);
    pages.flat_map(|page| page.map_or_else(|error| vec![Err(error)], |rows| rows.into_iter().map(Ok).collect()))
}

/// An imported event expects no answer, so it is never missed.
pub fn missed(store: &Store, id: Option<ReminderId>, since: Option<Instant>, now: Instant) -> Result<Missed> {
    let reminders: Box<dyn Iterator<Item = Reminder>> = match id {
        Some(id) => Box::new([store.get(id, now)?].into_iter()),
        None => Box::new(store.salvage_reminders(now).flatten()),
    };
    let mut missed = Missed::default();
    for reminder in reminders.filter(|reminder| !reminder.origin.is_event) {
        let rows = store.history(Some(reminder.id), None, i64::MAX, u32::MAX)?;
        let (places, history): (Vec<i64>, Vec<Entry>) = rows.iter().rev().map(|row| (row.place, row.entry)).unzip();
        let waiting = reminder.waiting().map(|fired| fired.due);
        missed.places.extend(
            unanswered(&history).into_iter().filter(|index| history[*index].due != waiting).map(|index| places[index]),
        );
        let counted = history.iter().filter(|entry| Some(entry.at) >= since && entry.outcome != Outcome::TakenBack);
        missed.never_shown += counted.map(|entry| u64::from(entry.missed)).sum::<u64>();
    }
    missed.places.sort_unstable();
    Ok(missed)
}
