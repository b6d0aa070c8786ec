//! The `history` table.

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, params};

use super::Store;
use super::row::{instant, parse};
use crate::reminder::{Entry, ReminderId};
use crate::zone::{DAY, Instant};

/// How many rows are kept for each reminder.
pub const HISTORY_ROWS: u32 = 1000;

impl Store {
    pub fn record(&self, entry: &Entry) -> Result<()> {
        let seconds = |at: Option<Instant>| at.map(|at| at.timestamp());
        let Entry { id, outcome, due, at, missed, until } = *entry;
        self.db
            .prepare_cached(
                "INSERT OR FAIL INTO history (reminder, outcome, due_at, at, missed, until_at) VALUES (?, ?, ?, ?, ?, ?)",
            )?
            .execute(params![id.0, outcome.to_string(), seconds(due), at.timestamp(), missed, seconds(until)])?;
        let sql = "SELECT id FROM history WHERE reminder = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2";
        let too_old: Option<i64> =
            self.db.prepare_cached(sql)?.query_row(params![id.0, HISTORY_ROWS], |row| row.get(0)).optional()?;
        if let Some(too_old) = too_old {
            self.db.prepare_cached("DELETE FROM history WHERE reminder = ?1 AND id <= ?2")?.execute([id.0, too_old])?;
        }
        Ok(())
    }

    fn entries(&self, rest: &str, values: impl Params) -> Result<Vec<(Entry, String)>> {
        let mut statement = self.db.prepare_cached(&format!(
            "SELECT reminder, outcome, due_at, at, missed, until_at, message
             FROM history JOIN reminders ON reminders.id = reminder {rest}"
        ))?;
        let rows = statement.query_and_then(values, |row| {
            let optional = |index| row.get::<_, Option<i64>>(index)?.map(instant).transpose();
            let entry = Entry {
                id: ReminderId(row.get(0)?),
                outcome: parse(row.get_ref(1)?.as_str()?)?,
                due: optional(2)?,
                at: instant(row.get(3)?)?,
                missed: row.get(4)?,
                until: optional(5)?,
            };
            Ok((entry, row.get(6)?))
        })?;
        rows.collect()
    }

    /// Rows with their reminders' messages, newest first.
    pub fn history(&self, id: Option<ReminderId>, limit: Option<u32>) -> Result<Vec<(Entry, String)>> {
        let condition = if id.is_some() { "reminder = ?1" } else { "?1 IS NULL" };
        let rest = format!("WHERE {condition} ORDER BY history.id DESC LIMIT ?2");
        self.entries(&rest, params![id.map(|id| id.0), limit.map_or(-1, i64::from)])
    }

    /// The reminder that most recently fired or nagged.
    pub fn last_fired(&self) -> Result<Option<ReminderId>> {
        let rows = self.entries("WHERE outcome IN ('fired', 'nagged') ORDER BY history.id DESC LIMIT 1", [])?;
        Ok(rows.first().map(|(entry, _)| entry.id))
    }

    /// Marks a reminder's rows from more than a day ahead as taken back, and returns them as they were, oldest first.
    pub fn take_back_history(&self, id: ReminderId, now: Instant) -> Result<Vec<Entry>> {
        const FUTURE: &str = "WHERE reminder = ?1 AND at > ?2 AND outcome NOT IN ('taken-back', 'stopped', 'paused')";
        let values = [id.0, (now + DAY).timestamp()];
        let rows = self.entries(&format!("{FUTURE} ORDER BY history.id"), values)?;
        self.db.prepare_cached(&format!("UPDATE history SET outcome = 'taken-back' {FUTURE}"))?.execute(values)?;
        Ok(rows.into_iter().map(|(entry, _)| entry).collect())
    }
}
