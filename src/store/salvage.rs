//! Reads a whole table a page of rows at a time, stepping over what is damaged.
//!
//! No lock is held between pages, so a slow reader of the output never keeps a tick from writing.

use std::collections::VecDeque;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, Row};

use super::{Store, StoredRow, caught_up, history, row};
use crate::base::problem::{Problem, fail};
use crate::reminder::Reminder;
use crate::zone::Instant;

const PAGE_ROWS: usize = 500;

/// Past damage, each id is tried this many times before the step doubles.
const TRIES_OF_A_STEP: u32 = 2000;

pub const HOW_TO_REPAIR: &str = "to set it aside and keep all that can be read: nudj doctor --repair";

/// Whether SQLite found the file itself at fault.
pub fn is_damage(error: &anyhow::Error) -> bool {
    let mut codes = error.chain().filter_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    codes.any(|code| matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub(super) struct Rows<'a, T, F> {
    db: &'a Connection,
    table: &'a str,
    sql: String,
    read: F,
    page: VecDeque<Result<T, Problem>>,
    /// `None` once the table has ended.
    after: Option<i64>,
    /// How many tries in a row have found nothing but damage.
    failures: u32,
    is_damaged: bool,
}

/// The rows in order of id. Each damaged table gives one problem among them.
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
        let place = statement.column_count() - 1;
        let mut rows = statement.query([after])?;
        let mut last = after;
        while let Some(row) = rows.next()? {
            // A damaged page can give rows out of order, which would be read again and again.
            if let Some(next) = row.get(place).ok().filter(|next| *next > last) {
                self.page.push_back((self.read)(row));
                (last, self.after, self.failures) = (next, Some(next), 0);
            }
        }
        if last == after {
            self.after = None;
        }
        Ok(())
    }

    fn step_over(&mut self, error: &anyhow::Error) {
        if !is_damage(error) {
            self.after = None;
            return self.page.push_back(Err(Problem::from(error)));
        }
        if !std::mem::replace(&mut self.is_damaged, true) {
            let cause = format!("the database is damaged, and a part of its {} cannot be read", self.table);
            self.page.push_back(Err(fail(cause).hint(HOW_TO_REPAIR)));
        }
        let step = 2i64.checked_pow(self.failures / TRIES_OF_A_STEP);
        self.after = self.after.zip(step).and_then(|(after, step)| after.checked_add(step));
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
    pub fn salvage_reminders(&self, now: Instant) -> impl Iterator<Item = Result<Reminder, Problem>> {
        let read =
            move |row: &Row| row::read(row, self).map(|each| caught_up(each, now)).map_err(row::BadRow::into_problem);
        rows(&self.db, "reminders", &row::COLUMNS, read)
    }

    /// Oldest first.
    pub fn salvage_history(&self) -> impl Iterator<Item = Result<StoredRow, Problem>> {
        let read = |row: &Row| {
            history::stored_row(row).map_err(|error| fail(format!("a row of the history cannot be read: {error}")))
        };
        rows(&self.db, "history", history::COLUMNS, read)
    }
}
