//! The `history` table.

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, Row, params};

use super::Store;
use super::field::{Field, given, seconds};
use crate::reminder::{CLOCK_TOLERANCE, Entry, Outcome, ReminderId};
use crate::zone::Instant;

/// How many rows are kept for each reminder.
const HISTORY_ROWS: u32 = 1000;

pub(super) const ENTRY_COLUMNS: &str = "reminder, outcome, due_at, at, missed, since_at, until_at";

pub struct HistoryRow {
    /// A later row has a higher one.
    pub place: i64,
    pub entry: Entry,
    pub message: String,
    pub remark: Option<String>,
}

/// From a row that starts with `ENTRY_COLUMNS`.
pub(super) fn entry(row: &Row) -> Result<Entry> {
    let field = |index: usize| row.get_ref(index).map(Field);
    Ok(Entry {
        id: ReminderId(row.get(0)?),
        outcome: given(field(1)?.text())?,
        due: field(2)?.instant()?,
        at: given(field(3)?.instant())?,
        missed: row.get(4)?,
        since: field(5)?.instant()?,
        until: field(6)?.instant()?,
    })
}

impl Store {
    pub fn record(&self, entry: &Entry) -> Result<()> {
        let Entry { id, outcome, due, at, missed, since, until } = *entry;
        let sql = "INSERT OR FAIL INTO history (reminder, outcome, due_at, at, missed, since_at, until_at)
                   VALUES (?, ?, ?, ?, ?, ?, ?)";
        let values =
            params![id.0, outcome.to_string(), seconds(due), at.timestamp(), missed, seconds(since), seconds(until)];
        self.db.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    pub fn record_overruled(&self, id: ReminderId, what: &str, at: Instant) -> Result<()> {
        let sql = "INSERT INTO history (reminder, outcome, at, missed, remark) VALUES (?, ?, ?, 0, ?)";
        self.db.execute(sql, params![id.0, Outcome::Overruled.to_string(), at.timestamp(), what])?;
        Ok(())
    }

    /// Deletes the row of something that was undone on another machine.
    pub fn withdraw(&self, entry: &Entry) -> Result<()> {
        let sql = "DELETE FROM history WHERE reminder = ?1 AND outcome = ?2 AND due_at IS ?3 AND at = ?4";
        self.db
            .execute(sql, params![entry.id.0, entry.outcome.to_string(), seconds(entry.due), entry.at.timestamp()])?;
        Ok(())
    }

    /// Drops a reminder's oldest rows. Only a tick does this, so that `undo` has none to bring back.
    pub fn trim_history(&self, id: ReminderId) -> Result<()> {
        let sql = "SELECT id FROM history WHERE reminder = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2";
        let too_old: Option<i64> =
            self.db.prepare_cached(sql)?.query_row(params![id.0, HISTORY_ROWS], |row| row.get(0)).optional()?;
        if let Some(too_old) = too_old {
            self.db.prepare_cached("DELETE FROM history WHERE reminder = ?1 AND id <= ?2")?.execute([id.0, too_old])?;
        }
        Ok(())
    }

    /// `rest` follows a FROM of `history` alone.
    pub(super) fn entries(&self, rest: &str, values: impl Params) -> Result<Vec<Entry>> {
        let mut statement = self.db.prepare_cached(&format!("SELECT {ENTRY_COLUMNS} FROM history {rest}"))?;
        statement.query_and_then(values, entry)?.collect()
    }

    /// The newest rows before a place in the history.
    pub fn history(
        &self,
        id: Option<ReminderId>,
        since: Option<Instant>,
        before: i64,
        limit: u32,
    ) -> Result<Vec<HistoryRow>> {
        let condition = if id.is_some() { "reminder = ?1" } else { "?1 IS NULL" };
        let mut statement = self.db.prepare_cached(&format!(
            "SELECT {ENTRY_COLUMNS}, history.id, message, remark FROM history CROSS JOIN reminders ON reminders.id = reminder
             WHERE {condition} AND at >= ?2 AND history.id < ?3 ORDER BY history.id DESC LIMIT ?4"
        ))?;
        let values = params![id.map(|id| id.0), since.map_or(i64::MIN, |since| since.timestamp()), before, limit];
        let read = |row: &Row| {
            Ok(HistoryRow { entry: entry(row)?, place: row.get(7)?, message: row.get(8)?, remark: row.get(9)? })
        };
        statement.query_and_then(values, read)?.collect()
    }

    /// One reminder's rows, oldest first.
    pub fn history_of(&self, id: ReminderId) -> Result<Vec<Entry>> {
        self.entries("WHERE reminder = ?1 ORDER BY id", [id.0])
    }

    /// Marks a reminder's notifications from the future as taken back, and dates its other rows from there to now.
    pub fn take_back_history(&self, id: ReminderId, now: Instant) -> Result<()> {
        let future = (now + CLOCK_TOLERANCE).timestamp();
        // A firing whose time has come by now is not repeated, so it stands.
        let shown = "UPDATE history SET outcome = 'taken-back' WHERE reminder = ?1 AND at > ?2
            AND (outcome IN ('warned', 'nagged', 'heads-up') OR outcome = 'fired' AND coalesce(until_at, due_at) > ?3)";
        let others = "UPDATE history SET at = ?3, until_at = iif(outcome = 'snoozed' AND due_at <= at, until_at - at + ?3, until_at)
            WHERE reminder = ?1 AND at > ?2 AND outcome <> 'taken-back'";
        for sql in [shown, others] {
            self.db.prepare_cached(sql)?.execute([id.0, future, now.timestamp()])?;
        }
        Ok(())
    }
}
