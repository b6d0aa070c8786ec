//! The `history` table: each reminder's ledger, and the log of its notifications.

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, Row, params};

use super::Store;
use super::field::{ColumnValue, json, list, required, seconds, text};
use crate::reminder::{Act, Answer, CLOCK_TOLERANCE, Entry, Outcome, Reminder, ReminderId, Serial};
use crate::zone::Instant;

/// How many notifications of each reminder are kept at least. Its answers are all kept.
pub(crate) const LOG_ROWS: u32 = 1000;

/// A trim reads a reminder's whole log, so it is done only when the revision is a multiple of this. It is a prime so
/// that a regular pattern of ticks and answers cannot step over the multiples for ever.
const REVISIONS_BETWEEN_TRIMS: i64 = 31;

pub(super) const COLUMNS: &str =
    "id, reminder, outcome, due_at, at, missed, until_at, remark, message, serial, act, is_retracted";

/// A row that `history` shows.
#[derive(Clone, Debug)]
pub(crate) struct HistoryRow {
    /// The row's position in the history. A later row has a higher one.
    pub place: i64,
    pub id: ReminderId,
    pub at: Instant,
    pub entry: Entry,
    /// The message that the reminder had at the time.
    pub message: String,
    pub remark: Option<String>,
}

/// Any row of the table, as a backup has it.
#[derive(Clone, Debug)]
pub(crate) struct StoredRow {
    pub id: ReminderId,
    pub at: Instant,
    pub entry: Option<Entry>,
    pub message: String,
    pub remark: Option<String>,
    pub answer: Option<(Serial, Act)>,
    pub is_retracted: bool,
}

/// Which table has a reminder's history rows.
#[derive(Clone, Copy)]
pub(super) enum HistoryTable {
    /// The reminder exists, so they are in `history`.
    Current,
    /// The change with this number removed the reminder, so they are in the journal.
    Journal(i64),
}

impl HistoryTable {
    fn name(self) -> &'static str {
        match self {
            Self::Current => "history",
            Self::Journal(_) => "former_history",
        }
    }

    /// Returns the SQL condition that picks the right change's rows from the table.
    fn condition(self) -> String {
        match self {
            Self::Current => "true".into(),
            Self::Journal(change) => format!("change = {change}"),
        }
    }
}

/// Reads a row that starts with `COLUMNS`.
pub(super) fn stored_row(row: &Row) -> Result<StoredRow> {
    let field = |index: usize| row.get_ref(index).map(ColumnValue);
    let entry = match field(2)?.text()? {
        Some(outcome) => {
            Some(Entry { outcome, due: field(3)?.instant()?, missed: row.get(5)?, until: field(6)?.instant()? })
        }
        None => None,
    };
    Ok(StoredRow {
        id: ReminderId(row.get(1)?),
        at: required(field(4)?.instant())?,
        entry,
        remark: row.get(7)?,
        message: row.get(8)?,
        answer: field(9)?.text()?.zip(field(10)?.json()?),
        is_retracted: row.get(11)?,
    })
}

impl StoredRow {
    fn logged(reminder: &Reminder, entry: Entry, at: Instant) -> Self {
        let message = reminder.details.message.clone();
        Self { id: reminder.id, at, entry: Some(entry), message, remark: None, answer: None, is_retracted: false }
    }
}

impl Store {
    /// Adds a row, unless it is an answer that the history has already.
    pub(crate) fn add_row(&self, row: &StoredRow) -> Result<()> {
        self.add_row_in(HistoryTable::Current, row)
    }

    fn add_row_in(&self, table: HistoryTable, row: &StoredRow) -> Result<()> {
        let sql = match table {
            HistoryTable::Current => "INSERT OR IGNORE INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            HistoryTable::Journal(change) => {
                &format!("INSERT INTO former_history VALUES ({change}, NULL{})", ", ?".repeat(11))
            }
        };
        let StoredRow { id, at, entry, message, remark, answer, is_retracted } = row;
        self.db.prepare_cached(sql)?.execute(params![
            id.0,
            text(entry.map(|entry| entry.outcome)),
            seconds(entry.and_then(|entry| entry.due)),
            at.timestamp(),
            entry.map_or(0, |entry| entry.missed),
            seconds(entry.and_then(|entry| entry.until)),
            remark,
            message,
            text(answer.as_ref().map(|(serial, _)| serial)),
            json(answer.as_ref().map(|(_, act)| act))?,
            is_retracted,
        ])?;
        Ok(())
    }

    /// Logs a notification.
    pub(crate) fn log(&self, reminder: &Reminder, entry: Entry, at: Instant) -> Result<()> {
        self.add_row(&StoredRow::logged(reminder, entry, at))
    }

    /// Logs an edit that lost to another in a sync. `what` says what it was.
    pub(crate) fn log_overruled(&self, reminder: &Reminder, what: &str, at: Instant) -> Result<()> {
        let row = StoredRow::logged(reminder, Entry::new(Outcome::Overruled, None), at);
        self.add_row(&StoredRow { remark: Some(what.to_owned()), ..row })
    }

    /// Stores the answers that a reminder has gained since it was loaded.
    pub(super) fn save_answers(&self, table: HistoryTable, reminder: &Reminder) -> Result<()> {
        let ledger = reminder.ledger();
        for Answer { serial, at, act, entry, message } in ledger.added().cloned() {
            let answer = Some((serial, act));
            let row = StoredRow { id: reminder.id, at, entry, message, remark: None, answer, is_retracted: false };
            self.add_row_in(table, &row)?;
        }
        // A ledger that has a retraction is a whole one, so it tells which of all the rows are retracted now.
        if ledger.added().next().is_some() && ledger.answers().iter().any(|it| matches!(it.act, Act::Retract(_))) {
            let name = table.name();
            let condition = table.condition();
            let sql = format!(
                "UPDATE {name} SET is_retracted = NOT is_retracted WHERE {condition} AND reminder = ?1 AND serial IS NOT NULL
                 AND is_retracted <> (serial IN (SELECT value FROM json_each(?2)))"
            );
            self.db.execute(&sql, params![reminder.id.0, json(Some(&ledger.retracted()))?])?;
        }
        Ok(())
    }

    /// Turns a history row of a released format into an answer, by giving it the answer's serial and act.
    pub(super) fn make_an_answer_of(&self, table: HistoryTable, row: i64, answer: &Answer) -> Result<()> {
        let sql = format!("UPDATE {} SET serial = ?2, act = ?3 WHERE {} AND id = ?1", table.name(), table.condition());
        self.db.prepare_cached(&sql)?.execute(params![row, answer.serial.to_string(), json(Some(&answer.act))?])?;
        Ok(())
    }

    /// The reminder with all its answers, and not only those that can still matter.
    pub(crate) fn with_whole_ledger(&self, mut reminder: Reminder) -> Result<Reminder> {
        if reminder.ledger().settled.is_none() {
            return Ok(reminder);
        }
        let sql = format!("SELECT {COLUMNS} FROM history WHERE reminder = ?1 AND serial NOTNULL");
        let mut answers = Vec::new();
        for row in self.db.prepare_cached(&sql)?.query_and_then([reminder.id.0], stored_row)? {
            if let StoredRow { at, entry, message, answer: Some((serial, act)), .. } = row? {
                answers.push(Answer { serial, at, act, entry, message });
            }
        }
        reminder.take_whole_ledger(answers);
        Ok(reminder)
    }

    /// Now and then, drops a reminder's oldest notifications.
    pub(crate) fn trim_log(&self, reminder: &Reminder) -> Result<()> {
        if reminder.revision % REVISIONS_BETWEEN_TRIMS != 0 {
            return Ok(());
        }
        let id = reminder.id;
        let sql = "SELECT id FROM history WHERE reminder = ?1 AND serial IS NULL ORDER BY id DESC LIMIT 1 OFFSET ?2";
        let too_old: Option<i64> =
            self.db.prepare_cached(sql)?.query_row(params![id.0, LOG_ROWS], |row| row.get(0)).optional()?;
        if let Some(too_old) = too_old {
            let sql = "DELETE FROM history WHERE reminder = ?1 AND serial IS NULL AND id <= ?2 AND remark IS NULL";
            self.db.prepare_cached(sql)?.execute([id.0, too_old])?;
        }
        Ok(())
    }

    /// Returns the rows that `nudj history` shows. `rest` is the end of the query: a further condition and the order.
    fn visible_rows(&self, table: HistoryTable, rest: &str, values: impl Params) -> Result<Vec<HistoryRow>> {
        let name = table.name();
        let condition = table.condition();
        let sql = format!(
            "SELECT {COLUMNS} FROM {name} WHERE {condition} AND outcome NOTNULL AND NOT is_retracted AND {rest}"
        );
        let mut statement = self.db.prepare_cached(&sql)?;
        let mut rows = statement.query(values)?;
        let mut visible = Vec::new();
        while let Some(row) = rows.next()? {
            if let StoredRow { id, at, entry: Some(entry), message, remark, .. } = stored_row(row)? {
                visible.push(HistoryRow { place: row.get(0)?, id, at, entry, message, remark });
            }
        }
        Ok(visible)
    }

    /// Returns up to `limit` rows whose `place` is less than `before`, newest first, of some reminders or of all.
    pub(crate) fn history(
        &self,
        ids: Option<&[ReminderId]>,
        since: Option<Instant>,
        before: i64,
        limit: u32,
    ) -> Result<Vec<HistoryRow>> {
        let (condition, ids) = match ids {
            None => ("?1 IS NULL", rusqlite::types::Value::Null),
            Some([only]) => ("reminder = ?1", only.0.into()),
            // The plus keeps SQLite from using the index by reminder, after which it would have to sort all the rows.
            Some(ids) => ("+reminder IN (SELECT value FROM json_each('[' || ?1 || ']'))", list(ids)),
        };
        let rest = format!("{condition} AND at >= ?2 AND id < ?3 ORDER BY id DESC LIMIT ?4");
        let since = since.map_or(i64::MIN, |since| since.timestamp());
        self.visible_rows(HistoryTable::Current, &rest, params![ids, since, before, limit])
    }

    /// One reminder's rows, oldest first.
    pub(super) fn rows_in(&self, table: HistoryTable, id: ReminderId) -> Result<Vec<HistoryRow>> {
        self.visible_rows(table, "reminder = ?1 ORDER BY id", [id.0])
    }

    pub(super) fn log_rows(&self, table: HistoryTable, id: ReminderId) -> Result<Vec<HistoryRow>> {
        self.visible_rows(table, "reminder = ?1 AND serial IS NULL ORDER BY id", [id.0])
    }

    /// One reminder's rows that are no answers, oldest first.
    pub(crate) fn log_of(&self, id: ReminderId) -> Result<Vec<HistoryRow>> {
        self.log_rows(HistoryTable::Current, id)
    }

    /// Corrects the log after the clock has been set back. Notifications dated in the future are marked as taken back,
    /// since they will be shown again. An occurrence that is due by now is not shown again, so its row stays and is
    /// dated now.
    pub(crate) fn take_back_log(&self, id: ReminderId, now: Instant) -> Result<()> {
        let future = "reminder = ?1 AND serial IS NULL AND at > ?2";
        let early =
            "outcome IN ('warned', 'nagged', 'heads-up') OR outcome = 'fired' AND coalesce(until_at, due_at) > ?3";
        for sql in [
            format!("UPDATE history SET outcome = 'taken-back' WHERE {future} AND ({early})"),
            format!("UPDATE history SET at = ?3 WHERE {future} AND outcome = 'fired'"),
        ] {
            self.db.prepare_cached(&sql)?.execute([id.0, (now + CLOCK_TOLERANCE).timestamp(), now.timestamp()])?;
        }
        Ok(())
    }
}
