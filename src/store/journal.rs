//! The journal: each change with the rows that it replaced and the answers that it added, for `undo` and `redo`.

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::{OptionalExtension, Params, params};

use super::field::{ColumnValue, instant, list, parse};
use super::{Loaded, Store, history, row};
use crate::reminder::{Reminder, ReminderId, Serial};
use crate::zone::Instant;

/// How many days back `undo` reaches.
pub(crate) const DAYS_KEPT: i64 = 30;

/// The age of a change is measured from the change that was made this many changes ago, and not from the clock. A few
/// changes under a wrong clock thus cannot empty the journal. Old changes are also looked for once in this many.
const CHANGES_AGO: i64 = 20;

/// The command under which an erasure is journalled.
pub(crate) const ERASURE: &str = "rm --forever";

/// The command under which the changes from a followed source are journalled. They are in the journal only so that an
/// `undo` of something else leaves them in place.
pub(crate) const REFRESH: &str = "refresh";

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub number: i64,
    /// The command that made it, like `done`.
    pub command: String,
    pub at: Instant,
    /// The change that an `undo` or a `redo` reversed.
    pub reverses: Option<i64>,
    pub is_undone: bool,
}

/// What a change did to one reminder.
pub(crate) enum Touch {
    Added,
    /// It changed the reminder, and added the answers with these serials.
    Changed(Vec<Serial>),
    Removed,
}

/// A `Touch` without its answers, as the `effect` column of `touched` holds it.
#[derive(Clone, Copy)]
pub(super) enum TouchKind {
    Added,
    Changed,
    Removed,
}

impl TouchKind {
    fn as_sql(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }
}

impl Store {
    /// Runs `work`, within a transaction, as one change that `undo` can reverse. One that writes nothing is not kept.
    pub(crate) fn journal<T>(
        &self,
        command: &str,
        reverses: Option<i64>,
        now: Instant,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let change = self.db.query_row("SELECT coalesce(max(id), 0) + 1 FROM changes", [], |row| row.get(0))?;
        self.change.set(Some(change));
        self.is_refreshing.set(command == REFRESH);
        let result = work();
        self.change.set(None);
        let result = result?;
        if self.db.prepare("SELECT 1 FROM touched WHERE change = ?1")?.exists([change])? {
            let sql = "INSERT INTO changes (id, command, at, reverses) VALUES (?, ?, ?, ?)";
            self.db.execute(sql, params![change, command, now.timestamp(), reverses])?;
            if change % CHANGES_AGO == 0 {
                self.drop_old_changes()?;
            }
        }
        Ok(result)
    }

    fn drop_old_changes(&self) -> Result<()> {
        let sql = "WITH recent AS (SELECT at FROM changes ORDER BY id DESC LIMIT 1 OFFSET ?1)
            DELETE FROM changes WHERE id < (
                SELECT id FROM changes WHERE at BETWEEN (SELECT at - ?2 FROM recent) AND (SELECT at FROM recent) ORDER BY id LIMIT 1
            )";
        if self.db.execute(sql, [CHANGES_AGO, TimeDelta::days(DAYS_KEPT).num_seconds()])? > 0 {
            for table in ["former_reminders", "former_history"] {
                self.db.execute(&format!("DELETE FROM {table} WHERE change < (SELECT min(id) FROM changes)"), [])?;
            }
        }
        Ok(())
    }

    /// Notes that the change in progress touches a reminder. Returns the number of the change if this is its first
    /// touch of that reminder, and so the time to copy the row.
    pub(super) fn touch(&self, id: ReminderId, kind: TouchKind) -> Result<Option<i64>> {
        let Some(change) = self.change.get() else { return Ok(None) };
        let sql = "SELECT 1 FROM former_reminders WHERE id = ?1";
        if self.is_refreshing.get() && !self.db.prepare_cached(sql)?.exists([id.0])? {
            return Ok(None);
        }
        let sql = "INSERT OR IGNORE INTO touched (change, reminder, effect) VALUES (?1, ?2, ?3)";
        let is_the_first = self.db.prepare_cached(sql)?.execute(params![change, id.0, kind.as_sql()])? > 0;
        Ok(is_the_first.then_some(change))
    }

    /// Copies a row that is about to change. The copy is made in SQL, so that an unreadable row has one too.
    fn keep_former_row(&self, id: ReminderId, kind: TouchKind) -> Result<()> {
        let Some(change) = self.touch(id, kind)? else { return Ok(()) };
        let sql = &format!(
            "INSERT INTO former_reminders (change, {0}) SELECT ?1, {0} FROM reminders WHERE id = ?2",
            *row::COLUMNS
        );
        self.db.prepare_cached(sql)?.execute([change, id.0])?;
        Ok(())
    }

    pub(super) fn journal_update(&self, reminder: &Reminder) -> Result<()> {
        let Some(change) = self.change.get() else { return Ok(()) };
        self.keep_former_row(reminder.id, TouchKind::Changed)?;
        let sql = "UPDATE touched SET answers = concat_ws(',', answers, ?3) WHERE change = ?1 AND reminder = ?2 AND ?3 NOTNULL";
        let added = list(reminder.ledger().added().map(|answer| answer.serial));
        self.db.prepare_cached(sql)?.execute(params![change, reminder.id.0, added])?;
        Ok(())
    }

    pub(super) fn journal_removal(&self, id: ReminderId) -> Result<()> {
        let Some(change) = self.change.get() else { return Ok(()) };
        self.keep_former_row(id, TouchKind::Removed)?;
        let sql = "INSERT INTO former_history SELECT ?1, * FROM history WHERE reminder = ?2";
        self.db.prepare_cached(sql)?.execute([change, id.0])?;
        Ok(())
    }

    fn select_changes(&self, condition: &str, values: impl Params) -> Result<Vec<Change>> {
        let mut statement = self.db.prepare(&format!("SELECT * FROM changes WHERE {condition} ORDER BY id DESC"))?;
        let changes = statement.query_and_then(values, |row| {
            Ok(Change {
                number: row.get("id")?,
                command: row.get("command")?,
                at: instant(row.get("at")?)?,
                reverses: row.get("reverses")?,
                is_undone: row.get("is_undone")?,
            })
        })?;
        changes.collect()
    }

    /// Returns the changes of the last `DAYS_KEPT` days, newest first.
    pub(crate) fn changes(&self, now: Instant) -> Result<Vec<Change>> {
        self.select_changes("at >= ?1", [(now - TimeDelta::days(DAYS_KEPT)).timestamp()])
    }

    /// The later changes that touched any of a change's reminders, newest first.
    pub(crate) fn changes_after(&self, change: &Change) -> Result<Vec<Change>> {
        let condition = "id IN (SELECT change FROM touched WHERE change > ?1
            AND reminder IN (SELECT reminder FROM touched WHERE change = ?1))";
        self.select_changes(condition, [change.number])
    }

    pub(crate) fn mark_as_undone(&self, number: i64) -> Result<()> {
        self.db.execute("UPDATE changes SET is_undone = true WHERE id = ?1", [number])?;
        Ok(())
    }

    pub(crate) fn mark_as_redone(&self, number: i64) -> Result<()> {
        self.db.execute("UPDATE changes SET is_undone = false WHERE id = ?1", [number])?;
        Ok(())
    }

    pub(crate) fn last_change_of(&self, id: ReminderId) -> Result<i64> {
        Ok(self.db.query_row("SELECT max(change) FROM touched WHERE reminder = ?1", [id.0], |row| row.get(0))?)
    }

    pub(crate) fn touched_by(&self, change: &Change) -> Result<Vec<(ReminderId, Touch)>> {
        let mut statement = self.db.prepare("SELECT reminder, effect, answers FROM touched WHERE change = ?1")?;
        let rows = statement.query_and_then([change.number], |row| {
            let touch = match row.get_ref(1)?.as_str()? {
                "added" => Touch::Added,
                "removed" => Touch::Removed,
                _ => Touch::Changed(ColumnValue(row.get_ref(2)?).list(parse)?),
            };
            Ok((ReminderId(row.get(0)?), touch))
        })?;
        rows.collect()
    }

    /// The messages of a change's reminders, as they were just after it or, for one that it removed, just before.
    pub(crate) fn messages_of(&self, change: &Change) -> Result<Vec<String>> {
        let sql = "SELECT coalesce(
                (SELECT message FROM former_reminders WHERE id = reminder AND change >= ?1 + (effect <> 'removed') ORDER BY change),
                (SELECT message FROM reminders WHERE id = reminder), ''
            ) FROM touched WHERE change = ?1";
        Ok(self.db.prepare_cached(sql)?.query_map([change.number], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// A reminder as it was before the first change from this one on that touched it.
    pub(crate) fn former(&self, id: ReminderId, from_change: i64) -> Result<Option<Loaded>> {
        let sql =
            format!("SELECT {} FROM former_reminders WHERE id = ?1 AND change >= ?2 ORDER BY change", *row::COLUMNS);
        let mut statement = self.db.prepare_cached(&sql)?;
        Ok(statement.query_row([id.0, from_change], |row| Ok(row::read(row, self))).optional()?)
    }

    /// Puts back a reminder and its history as they were when it was last removed. If a sync or an import has brought
    /// it back under another id, nothing changes and that id is returned.
    pub(crate) fn put_back(&self, id: ReminderId) -> Result<Option<ReminderId>> {
        let sql = "SELECT max(change), (SELECT id FROM reminders WHERE uid = former.uid) FROM former_reminders AS former WHERE id = ?1";
        let (change, other_id): (i64, Option<i64>) =
            self.db.prepare_cached(sql)?.query_row([id.0], |row| row.try_into())?;
        if other_id.is_some() {
            return Ok(other_id.map(ReminderId));
        }
        let sql = format!(
            "INSERT INTO reminders ({0}) SELECT {0} FROM former_reminders WHERE change = ?1 AND id = ?2",
            *row::COLUMNS
        );
        self.db.prepare_cached(&sql)?.execute([change, id.0])?;
        let sql = format!(
            "INSERT INTO history SELECT {} FROM former_history WHERE change = ?1 AND reminder = ?2",
            history::COLUMNS
        );
        self.db.prepare_cached(&sql)?.execute([change, id.0])?;
        self.touch(id, TouchKind::Added)?;
        self.forget_versions_of_sources()?;
        Ok(None)
    }

    /// The uid of a reminder that is in the store or in the journal.
    pub(crate) fn uid_of(&self, id: ReminderId) -> Result<Option<String>> {
        let sql = "SELECT uid FROM reminders WHERE id = ?1 UNION SELECT uid FROM former_reminders WHERE id = ?1";
        Ok(self.db.query_row(sql, [id.0], |row| row.get(0)).optional()?)
    }

    /// The ids that a reminder has, or had before it was removed.
    pub(crate) fn ids_of(&self, uid: &str) -> Result<Vec<ReminderId>> {
        let sql = "SELECT id FROM reminders WHERE uid = ?1 UNION SELECT id FROM former_reminders WHERE uid = ?1";
        Ok(self.db.prepare(sql)?.query_map([uid], |row| row.get(0).map(ReminderId))?.collect::<Result<_, _>>()?)
    }

    /// Takes a reminder out of the journal and the mirror, and returns whether any change had touched it.
    pub(crate) fn forget(&self, id: ReminderId) -> Result<bool> {
        self.erase_mirrored(id)?;
        self.db.execute("DELETE FROM former_reminders WHERE id = ?1", [id.0])?;
        self.db.execute("DELETE FROM former_history WHERE reminder = ?1", [id.0])?;
        let was_known = self.db.execute("DELETE FROM touched WHERE reminder = ?1", [id.0])? > 0;
        let sql = "DELETE FROM changes WHERE command <> ?1 AND id NOT IN (SELECT change FROM touched)";
        self.db.execute(sql, [ERASURE])?;
        Ok(was_known)
    }

    /// Adds a change that restores nothing, so that an `undo` meant for an erasure does not reverse something else.
    pub(crate) fn note_erasure(&self, now: Instant) -> Result<()> {
        self.db.execute("INSERT INTO changes (command, at) VALUES (?1, ?2)", params![ERASURE, now.timestamp()])?;
        Ok(())
    }
}
