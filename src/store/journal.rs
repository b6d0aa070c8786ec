//! The journal: each change by the user with the rows that it replaced, for `undo`.

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::{OptionalExtension, params};

use super::field::instant;
use super::{Store, row};
use crate::reminder::{CLOCK_TOLERANCE, Entry, Reminder, ReminderId};
use crate::zone::Instant;

pub const CHANGES_KEPT: i64 = 100;
pub const DAYS_KEPT: i64 = 30;

const ERASURE: &str = "rm --forever";

const HISTORY_COLUMNS: &str = "id, reminder, outcome, due_at, at, missed, since_at, until_at, remark";

#[derive(Clone, Debug)]
pub struct Change {
    id: i64,
    /// Like `done`.
    pub command: String,
    pub at: Instant,
    history_after: i64,
    history_last: i64,
}

fn oldest_kept(now: Instant) -> i64 {
    (now - TimeDelta::days(DAYS_KEPT)).timestamp()
}

impl Store {
    /// Runs `work`, within a transaction, as one change that `undo` can reverse. One that writes nothing is not kept.
    pub fn journal<T>(&self, command: &str, now: Instant, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let change = self.db.query_row("SELECT coalesce(max(id), 0) + 1 FROM changes", [], |row| row.get(0))?;
        let history_after = self.last_history_id()?;
        self.change.set(Some(change));
        let result = work();
        self.change.set(None);
        let result = result?;
        if self.db.prepare("SELECT 1 FROM touched WHERE change = ?1")?.exists([change])? {
            let sql = "INSERT INTO changes (id, command, at, history_after, history_last) VALUES (?, ?, ?, ?, ?)";
            self.db.execute(sql, params![change, command, now.timestamp(), history_after, self.last_history_id()?])?;
            // A change goes with all those before it, since it could not be undone across a hole.
            let sql = "DELETE FROM changes WHERE id <= (SELECT max(id) FROM changes WHERE at < ?1)
                OR id <= (SELECT id FROM changes ORDER BY id DESC LIMIT 1 OFFSET ?2)";
            self.db.execute(sql, [oldest_kept(now), CHANGES_KEPT])?;
            self.drop_former_rows("change < (SELECT min(id) FROM changes)")?;
        }
        Ok(result)
    }

    fn last_history_id(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'history'";
        Ok(self.db.query_row(sql, [], |row| row.get(0))?)
    }

    fn drop_former_rows(&self, condition: &str) -> Result<()> {
        let sql =
            format!("DELETE FROM former_reminders WHERE {condition}; DELETE FROM former_history WHERE {condition}");
        Ok(self.db.execute_batch(&sql)?)
    }

    /// Notes that the change in progress touches a reminder, and returns that change if it had not before.
    pub(super) fn touch(&self, id: ReminderId) -> Result<Option<i64>> {
        let Some(change) = self.change.get() else { return Ok(None) };
        let sql = "INSERT OR IGNORE INTO touched (change, reminder) VALUES (?1, ?2)";
        Ok((self.db.prepare_cached(sql)?.execute([change, id.0])? > 0).then_some(change))
    }

    /// Copies a row that is about to change. The copy is made in SQL, so that an unreadable row has one too.
    pub(super) fn keep_former_row(&self, id: ReminderId) -> Result<()> {
        let Some(change) = self.touch(id)? else { return Ok(()) };
        let sql = "INSERT INTO former_reminders SELECT ?1, * FROM reminders WHERE id = ?2";
        self.db.prepare_cached(sql)?.execute([change, id.0])?;
        Ok(())
    }

    pub(super) fn keep_former_history(&self, id: ReminderId) -> Result<()> {
        let Some(change) = self.change.get() else { return Ok(()) };
        let sql = "INSERT INTO former_history SELECT ?1, * FROM history WHERE reminder = ?2";
        self.db.prepare_cached(sql)?.execute([change, id.0])?;
        Ok(())
    }

    /// The latest change that can still be undone.
    pub fn last_change(&self, now: Instant) -> Result<Option<Change>> {
        let mut statement = self.db.prepare("SELECT * FROM changes ORDER BY id DESC LIMIT 1")?;
        let mut changes = statement.query_and_then([], |row| -> Result<Change> {
            Ok(Change {
                id: row.get("id")?,
                command: row.get("command")?,
                at: instant(row.get("at")?)?,
                history_after: row.get("history_after")?,
                history_last: row.get("history_last")?,
            })
        })?;
        Ok(changes.next().transpose()?.filter(|change| change.at.timestamp() >= oldest_kept(now)))
    }

    pub fn touched_by(&self, change: &Change) -> Result<Vec<ReminderId>> {
        let mut statement = self.db.prepare("SELECT reminder FROM touched WHERE change = ?1")?;
        Ok(statement.query_map([change.id], |row| row.get(0).map(ReminderId))?.collect::<Result<_, _>>()?)
    }

    /// The notifications of one reminder since a change, oldest first.
    pub fn told_since(&self, change: &Change, id: ReminderId) -> Result<Vec<Entry>> {
        let rest = "WHERE reminder = ?1 AND history.id > ?2 ORDER BY history.id";
        let rows = self.entries(rest, [id.0, change.history_last])?.into_iter();
        Ok(rows.filter(|entry| entry.outcome.is_notification()).collect())
    }

    /// Puts a reminder's row and history back as they were before a change, or deletes it if the change added it.
    pub fn revert(&self, change: &Change, id: ReminderId) -> Result<()> {
        let (keys, columns) = ([change.id, id.0], &*row::COLUMNS);
        let run = |sql: &str, values: &[i64]| self.db.prepare_cached(sql)?.execute(rusqlite::params_from_iter(values));
        let former = "FROM former_reminders WHERE change = ?1 AND id = ?2";
        if !self.db.prepare_cached(&format!("SELECT 1 {former}"))?.exists(keys)? {
            run("DELETE FROM reminders WHERE id = ?1", &[id.0])?;
            return Ok(());
        }
        let sql = "SELECT revision FROM reminders WHERE id = ?1";
        let revision: Option<i64> = self.db.prepare_cached(sql)?.query_row([id.0], |row| row.get(0)).optional()?;
        if revision.is_some() {
            run(&format!("UPDATE reminders SET ({columns}) = (SELECT {columns} {former}) WHERE id = ?2"), &keys)?;
            let written = [id.0, change.history_after, change.history_last];
            run("DELETE FROM history WHERE reminder = ?1 AND id > ?2 AND id <= ?3", &written)?;
        } else {
            run(&format!("INSERT INTO reminders ({columns}) SELECT {columns} {former}"), &keys)?;
            let former = "FROM former_history WHERE change = ?1 AND reminder = ?2";
            run(&format!("INSERT INTO history ({HISTORY_COLUMNS}) SELECT {HISTORY_COLUMNS} {former}"), &keys)?;
        }
        // A tick that is sending must still see that the row has changed.
        run("UPDATE reminders SET revision = max(revision, ?2) + 1 WHERE id = ?1", &[id.0, revision.unwrap_or(0)])?;
        Ok(())
    }

    /// Mends the copies of a reminder that date from a clock that ran ahead, each with its history up to then.
    pub fn mend_former(&self, id: ReminderId, now: Instant, mend: impl Fn(&mut Reminder, &[Entry])) -> Result<()> {
        let mut statement = self.db.prepare_cached(&format!(
            "SELECT {}, change, (SELECT history_after FROM changes WHERE changes.id = change) AS history_after
             FROM former_reminders WHERE id = ?1 AND changed_at > ?2",
            *row::COLUMNS
        ))?;
        let copies = statement.query_map([id.0, (now + CLOCK_TOLERANCE).timestamp()], |copy| {
            Ok((row::read(copy, self), copy.get("change")?, copy.get("history_after")?))
        })?;
        for (former, change, history_after) in copies.collect::<Result<Vec<_>, _>>()? {
            let Ok(mut former) = former else { continue };
            let rest = "WHERE reminder = ?1 AND history.id <= ?2 ORDER BY history.id";
            let history = self.entries(rest, [id.0, history_after])?;
            mend(&mut former, &history);
            row::update_former(&self.db, change, &former)?;
        }
        Ok(())
    }

    pub fn drop_change(&self, change: &Change) -> Result<()> {
        self.db.execute("DELETE FROM changes WHERE id = ?1", [change.id])?;
        self.drop_former_rows(&format!("change = {}", change.id))
    }

    /// Takes a reminder out of every change, and says whether it was in any.
    pub fn forget(&self, id: ReminderId) -> Result<bool> {
        self.erase_mirrored(id)?;
        self.db.execute("DELETE FROM former_reminders WHERE id = ?1", [id.0])?;
        self.db.execute("DELETE FROM former_history WHERE reminder = ?1", [id.0])?;
        let was_known = self.db.execute("DELETE FROM touched WHERE reminder = ?1", [id.0])? > 0;
        let sql = "DELETE FROM changes WHERE command <> ?1 AND id NOT IN (SELECT change FROM touched)";
        self.db.execute(sql, [ERASURE])?;
        Ok(was_known)
    }

    /// Adds a change that restores nothing, so that an `undo` meant for an erasure does not reverse something else.
    pub fn note_erasure(&self, now: Instant) -> Result<()> {
        let sql = "INSERT INTO changes (command, at, history_after, history_last) VALUES (?1, ?2, 0, 0)";
        self.db.execute(sql, params![ERASURE, now.timestamp()])?;
        Ok(())
    }

    /// Rewrites the file without its free pages, which still hold what was deleted. Not within a transaction.
    pub fn vacuum(&self) -> Result<()> {
        Ok(self.db.execute_batch("VACUUM")?)
    }
}
