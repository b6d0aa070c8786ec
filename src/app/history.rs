//! Reads the history a page at a time, and finds the occurrences that went unanswered.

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

/// Which part of the history is wanted: that of some reminders or of all, and from when.
pub(crate) struct Query {
    store: Store,
    ids: Option<Vec<ReminderId>>,
    pub since: Option<Instant>,
    now: Instant,
}

#[derive(Default)]
pub(crate) struct Missed {
    /// The occurrences that fired and were replaced without an answer, newest first.
    pub rows: Vec<HistoryRow>,
    /// How many more passed while no tick ran.
    pub never_shown: usize,
}

/// Reads the rows of a query, with one request to the store for each page.
struct PagedRows<'a> {
    query: &'a Query,
    page: std::vec::IntoIter<HistoryRow>,
    /// The place of the last row of a full page. It is `None` after the last page, and after an error.
    next_page_before: Option<i64>,
}

impl Iterator for PagedRows<'_> {
    type Item = Result<HistoryRow>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(row) = self.page.next() {
            return Some(Ok(row));
        }
        let before = self.next_page_before.take()?;
        let Query { store, ids, since, .. } = self.query;
        let rows = match store.history(ids.as_deref(), *since, before, PAGE_ROWS) {
            Ok(rows) => rows,
            Err(error) => return Some(Err(error)),
        };
        self.next_page_before = rows.get(PAGE_ROWS as usize - 1).map(|last| last.place);
        self.page = rows.into_iter();
        self.page.next().map(Ok)
    }
}

impl Query {
    /// `since` is a phrase like "last week", or is empty for the whole history.
    pub(crate) fn new(words: &[String], tag: Option<&str>, since: &str, context: &Context) -> Result<Self> {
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

    /// The rows, newest first. No lock is held between pages, so a slow reader never keeps a tick from writing.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<HistoryRow>> {
        PagedRows { query: self, page: Vec::new().into_iter(), next_page_before: Some(i64::MAX) }
    }

    pub(crate) fn is_of_all(&self) -> bool {
        self.ids.is_none()
    }

    /// The reminders of the query, each with its whole ledger.
    pub(super) fn reminders(&self) -> Box<dyn Iterator<Item = Result<Reminder>> + '_> {
        let whole = |reminder| self.store.with_whole_ledger(reminder);
        match &self.ids {
            Some(ids) => Box::new(ids.iter().map(move |id| whole(self.store.get(*id, self.now)?))),
            None => Box::new(self.store.salvage_reminders(self.now).flatten().map(whole)),
        }
    }

    pub(crate) fn missed(&self) -> Result<Missed> {
        let mut missed = Missed::default();
        for reminder in self.reminders() {
            self.add_misses(&reminder?, &mut missed)?;
        }
        missed.rows.sort_by_key(|row| std::cmp::Reverse((row.at, row.place)));
        Ok(missed)
    }

    /// Adds the missed occurrences of one reminder.
    ///
    /// A miss is listed with the row of its first firing. A row is made up for a miss that is older than what the log
    /// keeps, and for one whose answer was undone. Any other miss was never shown, and is only counted.
    fn add_misses(&self, reminder: &Reminder, missed: &mut Missed) -> Result<()> {
        let log = self.store.log_of(reminder.id)?;
        let is_trimmed = log.len() >= LOG_ROWS as usize;
        let trimmed_before = if is_trimmed { Some(log[0].at) } else { None };
        let mut firings = HashMap::new();
        for row in &log {
            if row.entry.outcome == Outcome::Fired {
                firings.entry(row.entry.due).or_insert(row);
            }
        }
        let once_answered: HashSet<_> = reminder.ledger().answers().iter().filter_map(|it| it.entry?.due).collect();
        let from = self.since.unwrap_or(reminder.origin.created_at);
        for recorded in reminder.record(from, self.now) {
            if recorded.fate != Fate::Missed {
                continue;
            }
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
pub(crate) fn show(words: &[String], rows: u32, context: &Context) -> Result<(Reminder, Vec<HistoryRow>)> {
    let Query { store, ids, now, .. } = Query::new(words, None, "", context)?;
    let Some([id]) = ids.as_deref() else {
        return Err(refuse("`show` takes one reminder").hint("like: nudj show 4").into());
    };
    Ok((store.get(*id, now)?, store.history(Some(&[*id]), None, i64::MAX, rows)?))
}
