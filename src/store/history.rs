//! The `history` table: each reminder's ledger, and the log of its notifications.

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, Row, params};

use super::Store;
use super::field::{Field, given, json, list, seconds, text};
use crate::reminder::{Act, Answer, CLOCK_TOLERANCE, Entry, Outcome, Reminder, ReminderId, Serial};
use crate::zone::Instant;

/// How many notifications of each reminder are kept at least. Its answers are all kept.
pub const LOG_ROWS: u32 = 1000;

/// A trim reads a reminder's whole log. This is a prime, so that no habit of answering keeps missing it.
const REVISIONS_BETWEEN_TRIMS: i64 = 31;

pub(super) const COLUMNS: &str =
    "id, reminder, outcome, due_at, at, missed, until_at, remark, message, serial, act, is_retracted";

/// A row that `history` shows.
#[derive(Clone, Debug)]
pub struct HistoryRow {
    /// A later row has a higher one.
    pub place: i64,
    pub id: ReminderId,
    pub at: Instant,
    pub entry: Entry,
    /// As it then was.
    pub message: String,
    pub remark: Option<String>,
}

/// Any row of the table, as a backup has it.
#[derive(Clone, Debug)]
pub struct StoredRow {
    pub id: ReminderId,
    pub at: Instant,
    pub entry: Option<Entry>,
    pub message: String,
    pub remark: Option<String>,
    pub answer: Option<(Serial, Act)>,
    pub is_retracted: bool,
}

/// Where a reminder's rows are.
#[derive(Clone, Copy)]
pub(super) enum Place {
    History,
    /// With the change that removed it.
    Journal(i64),
}

impl Place {
    fn table(self) -> &'static str {
        match self {
            Self::History => "history",
            Self::Journal(_) => "former_history",
        }
    }

    /// The condition that picks its rows from that table.
    fn rows(self) -> String {
        match self {
            Self::History => "true".into(),
            Self::Journal(change) => format!("change = {change}"),
        }
    }
}

/// From a row that starts with `COLUMNS`.
pub(super) fn stored_row(row: &Row) -> Result<StoredRow> {
    let field = |index: usize| row.get_ref(index).map(Field);
    let entry = match field(2)?.text()? {
        Some(outcome) => {
            Some(Entry { outcome, due: field(3)?.instant()?, missed: row.get(5)?, until: field(6)?.instant()? })
        }
        None => None,
    };
    Ok(StoredRow {
        id: ReminderId(row.get(1)?),
        at: given(field(4)?.instant())?,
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
    /// An answer that is there already is left as it is.
    pub fn add_row(&self, row: &StoredRow) -> Result<()> {
        self.add_row_in(Place::History, row)
    }

    fn add_row_in(&self, place: Place, row: &StoredRow) -> Result<()> {
        let sql = match place {
            Place::History => "INSERT OR IGNORE INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            Place::Journal(change) => {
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
    pub fn log(&self, reminder: &Reminder, entry: Entry, at: Instant) -> Result<()> {
        self.add_row(&StoredRow::logged(reminder, entry, at))
    }

    pub fn log_overruled(&self, reminder: &Reminder, what: &str, at: Instant) -> Result<()> {
        let row = StoredRow::logged(reminder, Entry::new(Outcome::Overruled, None), at);
        self.add_row(&StoredRow { remark: Some(what.to_owned()), ..row })
    }

    /// Stores the answers that a reminder has gained since it was loaded.
    pub(super) fn save_answers(&self, place: Place, reminder: &Reminder) -> Result<()> {
        let ledger = reminder.ledger();
        for Answer { serial, at, act, entry, message } in ledger.added().cloned() {
            let answer = Some((serial, act));
            self.add_row_in(
                place,
                &StoredRow { id: reminder.id, at, entry, message, remark: None, answer, is_retracted: false },
            )?;
        }
        // Only a whole ledger has retractions.
        if ledger.added().next().is_some() && ledger.answers().iter().any(|it| matches!(it.act, Act::Retract(_))) {
            let (table, rows) = (place.table(), place.rows());
            let sql = format!(
                "UPDATE {table} SET is_retracted = NOT is_retracted WHERE {rows} AND reminder = ?1 AND serial IS NOT NULL
                 AND is_retracted <> (serial IN (SELECT value FROM json_each(?2)))"
            );
            self.db.execute(&sql, params![reminder.id.0, json(Some(&ledger.retracted()))?])?;
        }
        Ok(())
    }

    /// Makes an answer of a row that a released format had in its history.
    pub(super) fn make_an_answer_of(&self, place: Place, row: i64, answer: &Answer) -> Result<()> {
        let sql = format!("UPDATE {} SET serial = ?2, act = ?3 WHERE {} AND id = ?1", place.table(), place.rows());
        self.db.prepare_cached(&sql)?.execute(params![row, answer.serial.to_string(), json(Some(&answer.act))?])?;
        Ok(())
    }

    /// The reminder with all its answers, and not only those that can still matter.
    pub fn with_whole_ledger(&self, mut reminder: Reminder) -> Result<Reminder> {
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
    pub fn trim_log(&self, reminder: &Reminder) -> Result<()> {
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

    /// The rows that `history` shows, of those that meet the rest of a query.
    fn shown_rows(&self, place: Place, rest: &str, values: impl Params) -> Result<Vec<HistoryRow>> {
        let (table, rows) = (place.table(), place.rows());
        let sql =
            format!("SELECT {COLUMNS} FROM {table} WHERE {rows} AND outcome NOTNULL AND NOT is_retracted AND {rest}");
        let mut statement = self.db.prepare_cached(&sql)?;
        let mut rows = statement.query(values)?;
        let mut shown = Vec::new();
        while let Some(row) = rows.next()? {
            if let StoredRow { id, at, entry: Some(entry), message, remark, .. } = stored_row(row)? {
                shown.push(HistoryRow { place: row.get(0)?, id, at, entry, message, remark });
            }
        }
        Ok(shown)
    }

    /// The newest rows before a place in the history, of some reminders or of all.
    pub fn history(
        &self,
        ids: Option<&[ReminderId]>,
        since: Option<Instant>,
        before: i64,
        limit: u32,
    ) -> Result<Vec<HistoryRow>> {
        let (condition, ids) = match ids {
            None => ("?1 IS NULL", rusqlite::types::Value::Null),
            Some([only]) => ("reminder = ?1", only.0.into()),
            Some(ids) => ("+reminder IN (SELECT value FROM json_each('[' || ?1 || ']'))", list(ids)),
        };
        let rest = format!("{condition} AND at >= ?2 AND id < ?3 ORDER BY id DESC LIMIT ?4");
        self.shown_rows(
            Place::History,
            &rest,
            params![ids, since.map_or(i64::MIN, |since| since.timestamp()), before, limit],
        )
    }

    /// One reminder's rows, oldest first.
    pub(super) fn rows_in(&self, place: Place, id: ReminderId) -> Result<Vec<HistoryRow>> {
        self.shown_rows(place, "reminder = ?1 ORDER BY id", [id.0])
    }

    pub(super) fn log_rows(&self, place: Place, id: ReminderId) -> Result<Vec<HistoryRow>> {
        self.shown_rows(place, "reminder = ?1 AND serial IS NULL ORDER BY id", [id.0])
    }

    /// One reminder's rows that are no answers, oldest first.
    pub fn log_of(&self, id: ReminderId) -> Result<Vec<HistoryRow>> {
        self.log_rows(Place::History, id)
    }

    /// Marks a reminder's notifications from the future as taken back. A firing whose time has come by now is not
    /// repeated, so it stands, and is dated now.
    pub fn take_back_log(&self, id: ReminderId, now: Instant) -> Result<()> {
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
