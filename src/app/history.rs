//! The history, a page at a time, and the occurrences in it that went unanswered.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::names::{Among, Names, Prefer};
use crate::base::problem::refuse;
use crate::phrase;
use crate::reminder::{Entry, Fate, Outcome, Reminder, ReminderId};
use crate::store::{Access, HistoryRow, LOG_ROWS, Store};
use crate::system::context::Context;
use crate::zone::Instant;

const PAGE_ROWS: u32 = 1000;

/// Some reminders, or all, from some time on.
pub struct Query {
    store: Store,
    ids: Option<Vec<ReminderId>>,
    pub since: Option<Instant>,
    now: Instant,
}

#[derive(Default)]
pub struct Missed {
    /// The occurrences that fired and were replaced without an answer, newest first.
    pub rows: Vec<HistoryRow>,
    /// How many more passed while no tick ran.
    pub never_shown: usize,
}

impl Query {
    /// `since` is a phrase, or nothing.
    pub fn new(words: &[String], tag: Option<&str>, since: &str, context: &Context) -> Result<Self> {
        let store = super::open(context, Access::Existing)?;
        let now = context.now();
        let names = Names { store: &store, among: Among::All, prefer: Prefer::Waiting, now };
        let ids = match tag {
            Some(tag) => Some(names.tagged(tag)?),
            None if words.is_empty() => None,
            None => Some(names.read(words)?.ids),
        };
        for id in ids.iter().flatten() {
            store.get(*id, now)?;
        }
        let since = if since.is_empty() { None } else { Some(*phrase::read_past(since, &context.setting()?)?.start()) };
        Ok(Self { store, ids, since, now })
    }

    /// Newest first. No lock is held between pages, so a slow reader never keeps a tick from writing.
    pub fn rows(&self) -> impl Iterator<Item = Result<HistoryRow>> {
        let page_before = |place| self.store.history(self.ids.as_deref(), self.since, place, PAGE_ROWS);
        let next = move |page: &Result<Vec<HistoryRow>>| {
            Some(page_before(page.as_ref().ok()?.get(PAGE_ROWS as usize - 1)?.place))
        };
        let pages = std::iter::successors(Some(page_before(i64::MAX)), next);
        pages.flat_map(|page| page.map_or_else(|error| vec![Err(error)], |rows| rows.into_iter().map(Ok).collect()))
    }

    pub fn is_of_all(&self) -> bool {
        self.ids.is_none()
    }

    /// Each with its whole ledger.
    pub(super) fn reminders(&self) -> Box<dyn Iterator<Item = Result<Reminder>> + '_> {
        let whole = |reminder| self.store.with_whole_ledger(reminder);
        match &self.ids {
            Some(ids) => Box::new(ids.iter().map(move |id| whole(self.store.get(*id, self.now)?))),
            None => Box::new(self.store.salvage_reminders(self.now).flatten().map(whole)),
        }
    }

    pub fn missed(&self) -> Result<Missed> {
        let mut missed = Missed::default();
        for reminder in self.reminders() {
            self.add_misses(&reminder?, &mut missed)?;
        }
        missed.rows.sort_by_key(|row| std::cmp::Reverse((row.at, row.place)));
        Ok(missed)
    }

    /// A miss has the row of its first firing. One that the log is too short for, or whose answer was undone, has a
    /// row of its own.
    fn add_misses(&self, reminder: &Reminder, missed: &mut Missed) -> Result<()> {
        let log = self.store.log_of(reminder.id)?;
        let trimmed_before = log.first().filter(|_| log.len() >= LOG_ROWS as usize).map(|row| row.at);
        let mut firings: HashMap<_, _> = log
            .iter()
            .rev()
            .filter(|row| row.entry.outcome == Outcome::Fired)
            .map(|row| (row.entry.due, row))
            .collect();
        let once_answered: HashSet<_> = reminder.ledger().answers().iter().filter_map(|it| it.entry?.due).collect();
        let from = self.since.unwrap_or(reminder.origin.created_at);
        for recorded in reminder.record(from, self.now).into_iter().filter(|recorded| recorded.fate == Fate::Missed) {
            let due = recorded.due;
            if let Some(firing) = firings.remove(&Some(due)) {
                missed.rows.push(firing.clone());
            } else if Some(due) < trimmed_before || once_answered.contains(&due) {
                let entry = Entry::new(Outcome::Missed, Some(due));
                missed.rows.push(HistoryRow {
                    place: 0,
                    id: reminder.id,
                    at: due,
                    entry,
                    message: recorded.message,
                    remark: None,
                });
            } else {
                missed.never_shown += 1;
            }
        }
        Ok(())
    }
}

/// The one reminder that some words name, with its latest rows.
pub fn show(words: &[String], rows: u32, context: &Context) -> Result<(Reminder, Vec<HistoryRow>)> {
    let Query { store, ids, now, .. } = Query::new(words, None, "", context)?;
    let Some([id]) = ids.as_deref() else {
        return Err(refuse("`show` takes one reminder").hint("like: nudj show 4").into());
    };
    Ok((store.get(*id, now)?, store.history(Some(&[*id]), None, i64::MAX, rows)?))
}
