//! Reads a whole table a page of rows at a time, stepping over what is damaged.
//!
//! No lock is held between pages, so a slow reader of the output never keeps a tick from writing.

use std::collections::VecDeque;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, Row};

use super::query::caught_up;
use super::{Store, StoredRow, history, row};
use crate::base::problem::{Problem, fail};
use crate::reminder::Reminder;
use crate::zone::Instant;

const PAGE_ROWS: usize = 500;

/// How many tries in a row may find only damage before the step between the ids that are tried doubles.
const TRIES_OF_A_STEP: u32 = 2000;

pub(crate) const HOW_TO_REPAIR: &str = "to set it aside and keep all that can be read: nudj doctor --repair";

/// Whether SQLite found the file itself at fault.
pub(crate) fn is_damage(error: &anyhow::Error) -> bool {
    for cause in error.chain() {
        if let Some(error) = cause.downcast_ref::<rusqlite::Error>()
            && let Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) = error.sqlite_error_code()
        {
            return true;
        }
    }
    false
}

pub(super) struct Rows<'a, T, F> {
    db: &'a Connection,
    table: &'a str,
    sql: String,
    read: F,
    page: VecDeque<Result<T, Problem>>,
    /// The id after which the next page starts, or `None` once the table has ended.
    after: Option<i64>,
    /// How many tries in a row have found nothing but damage.
    failures: u32,
    is_damaged: bool,
}

/// Returns a table's rows in order of id. If the table is damaged, one problem among them says so.
pub(super) fn rows<'a, T, F>(db: &'a Connection, table: &'a str, columns: &str, read: F) -> Rows<'a, T, F>
where
    F: Fn(&Row) -> Result<T, Problem>,
{
    // With `>`, SQLite would first seek the row before, which may be on a damaged page.
    let sql =
        format!("SELECT {columns}, rowid AS place FROM {table} WHERE rowid >= ?1 + 1 ORDER BY rowid LIMIT {PAGE_ROWS}");
    Rows { db, table, sql, read, page: VecDeque::new(), after: Some(0), failures: 0, is_damaged: false }
}

impl<T, F: Fn(&Row) -> Result<T, Problem>> Rows<'_, T, F> {
    fn read_page(&mut self, after: i64) -> Result<()> {
        let mut statement = self.db.prepare_cached(&self.sql)?;
        let rowid_column = statement.column_count() - 1;
        let mut rows = statement.query([after])?;
        let mut last = after;
        while let Some(row) = rows.next()? {
            // A damaged page can give rows out of order, which would be read again and again.
            if let Ok(rowid) = row.get::<_, i64>(rowid_column)
                && rowid > last
            {
                self.page.push_back((self.read)(row));
                last = rowid;
                self.after = Some(rowid);
                self.failures = 0;
            }
        }
        if last == after {
            self.after = None;
        }
        Ok(())
    }

    /// Moves on after a page could not be read. Any error but damage ends the table.
    ///
    /// Nothing tells where the damage ends, so the ids after it are tried: 2,000 in steps of one, 2,000 in steps of
    /// two, then of four, and so on. A small gap thus costs no readable row, and damage that runs to the end of the
    /// table is left when the id overflows.
    fn step_over(&mut self, error: &anyhow::Error) {
        if !is_damage(error) {
            self.after = None;
            self.page.push_back(Err(Problem::from(error)));
            return;
        }
        if !self.is_damaged {
            self.is_damaged = true;
            let cause = format!("the database is damaged, and a part of its {} cannot be read", self.table);
            self.page.push_back(Err(fail(cause).hint(HOW_TO_REPAIR)));
        }
        let step = 2i64.checked_pow(self.failures / TRIES_OF_A_STEP);
        self.after = match (self.after, step) {
            (Some(after), Some(step)) => after.checked_add(step),
            _ => None,
        };
        self.failures += 1;
    }
}

impl<T, F: Fn(&Row) -> Result<T, Problem>> Iterator for Rows<'_, T, F> {
    type Item = Result<T, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.page.is_empty() {
            if let Err(error) = self.read_page(self.after?) {
                self.step_over(&error);
            }
        }
        self.page.pop_front()
    }
}

impl Store {
    /// Every reminder as it stands at `now`, or why one cannot be read.
    pub(crate) fn salvage_reminders(&self, now: Instant) -> impl Iterator<Item = Result<Reminder, Problem>> {
        let read = move |row: &Row| caught_up(row::read(row, self), now);
        rows(&self.db, "reminders", &row::COLUMNS, read)
    }

    /// Returns every row of the history, oldest first, or why one cannot be read.
    pub(crate) fn salvage_history(&self) -> impl Iterator<Item = Result<StoredRow, Problem>> {
        let read = |row: &Row| {
            history::stored_row(row).map_err(|error| fail(format!("a row of the history cannot be read: {error}")))
        };
        rows(&self.db, "history", history::COLUMNS, read)
    }
}
