//! The `history` table.

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, params};

use super::Store;
use super::field::{Field, given, seconds};
use crate::reminder::{CLOCK_TOLERANCE, Entry, ReminderId};
use crate::zone::Instant;

/// How many rows are kept for each reminder.
const HISTORY_ROWS: u32 = 1000;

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

    pub(super) fn entries(&self, rest: &str, values: impl Params) -> Result<Vec<(Entry, String)>> {
        let mut statement = self.db.prepare_cached(&format!(
            "SELECT reminder, outcome, due_at, at, missed, since_at, until_at, message
             FROM history JOIN reminders ON reminders.id = reminder {rest}"
        ))?;
        let rows = statement.query_and_then(values, |row| {
            let field = |name: &str| row.get_ref(name).map(Field);
            let entry = Entry {
                id: ReminderId(row.get("reminder")?),
                outcome: given(field("outcome")?.text())?,
                due: field("due_at")?.instant()?,
                at: given(field("at")?.instant())?,
                missed: row.get("missed")?,
                since: field("since_at")?.instant()?,
                until: field("until_at")?.instant()?,
            };
            Ok((entry, row.get("message")?))
        })?;
        rows.collect()
    }

    /// Rows with their reminders' messages, newest first.
    pub fn history(
        &self,
        id: Option<ReminderId>,
        since: Option<Instant>,
        limit: Option<u32>,
    ) -> Result<Vec<(Entry, String)>> {
        let condition = if id.is_some() { "reminder = ?1" } else { "?1 IS NULL" };
        let rest = format!("WHERE {condition} AND at >= ?2 ORDER BY history.id DESC LIMIT ?3");
        let since = since.map_or(i64::MIN, |since| since.timestamp());
        self.entries(&rest, params![id.map(|id| id.0), since, limit.map_or(-1, i64::from)])
    }

    /// One reminder's rows, oldest first.
    pub fn history_of(&self, id: ReminderId) -> Result<Vec<Entry>> {
        Ok(self.history(Some(id), None, None)?.into_iter().rev().map(|(entry, _)| entry).collect())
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
