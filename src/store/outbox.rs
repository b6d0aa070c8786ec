//! The `outbox` table: the notices that are pending for each channel, and when a channel that failed is retried.

use anyhow::Result;
use rusqlite::{OptionalExtension, Row, params};

use super::Store;
use super::field::{ColumnValue, instant, required};
use crate::reminder::{Notice, ReminderId, Via};
use crate::system::retry;
use crate::zone::Instant;

/// A notice that is pending for one channel.
#[derive(Clone, Debug)]
pub(crate) struct PendingNotice {
    pub id: ReminderId,
    pub via: Via,
    pub notice: Notice,
    /// Whether another channel has accepted it. Until then the reminder is still due, and the row only delays the
    /// retry.
    pub has_fired: bool,
    /// The last try timed out.
    pub may_have_arrived: bool,
    retry_at: Option<Instant>,
}

impl PendingNotice {
    pub(crate) fn is_due_for_a_retry(&self, now: Instant) -> bool {
        self.retry_at.is_none_or(|at| retry::is_channel_due(at, now))
    }
}

/// Reads the notice in a row of `outbox` or of `screen`.
pub(super) fn notice(row: &Row) -> Result<Notice> {
    Ok(Notice {
        kind: required(ColumnValue(row.get_ref("kind")?).text())?,
        due: required(ColumnValue(row.get_ref("due_at")?).instant())?,
        missed: row.get("missed")?,
        remark: row.get("remark")?,
        absence: None,
        overdue: None,
    })
}

impl Store {
    pub(crate) fn has_pending(&self) -> Result<bool> {
        Ok(self.db.prepare("SELECT 1 FROM outbox")?.exists([])?)
    }

    pub(crate) fn outbox(&self) -> Result<Vec<PendingNotice>> {
        let mut statement = self.db.prepare("SELECT * FROM outbox")?;
        let rows = statement.query_and_then([], |row| {
            let field = |name: &str| row.get_ref(name).map(ColumnValue);
            Ok(PendingNotice {
                id: ReminderId(row.get("reminder")?),
                via: required(field("channel")?.text())?,
                notice: notice(row)?,
                has_fired: row.get("has_fired")?,
                may_have_arrived: row.get("may_have_arrived")?,
                retry_at: field("retry_at")?.instant()?,
            })
        })?;
        rows.collect()
    }

    /// Notes that a notice which another channel has accepted is pending for this one. Any back-off goes on.
    pub(crate) fn add_pending(&self, id: ReminderId, via: Via, notice: &Notice) -> Result<()> {
        self.put_in_outbox(id, via, notice)?;
        let sql = "UPDATE outbox SET has_fired = true WHERE reminder = ? AND channel = ? AND due_at = ?";
        self.db.prepare_cached(sql)?.execute(params![id.0, via.to_string(), notice.due.timestamp()])?;
        Ok(())
    }

    /// Notes that a channel has failed, and puts off its retry, for longer after each failure.
    pub(crate) fn back_off(
        &self,
        id: ReminderId,
        via: Via,
        notice: &Notice,
        may_have_arrived: bool,
        now: Instant,
    ) -> Result<()> {
        self.put_in_outbox(id, via, notice)?;
        let channel = via.to_string();
        let due = notice.due.timestamp();
        let sql = "SELECT attempts FROM outbox WHERE reminder = ? AND channel = ? AND due_at = ?";
        let failures =
            self.db.prepare_cached(sql)?.query_row(params![id.0, channel, due], |row| row.get(0)).optional()?;
        let retry_at = retry::channel_retry_at(failures.unwrap_or(0), now).timestamp();
        let sql = "UPDATE outbox SET retry_at = ?, attempts = attempts + 1, may_have_arrived = ?
            WHERE reminder = ? AND channel = ? AND due_at = ?";
        self.db.prepare_cached(sql)?.execute(params![retry_at, may_have_arrived, id.0, channel, due])?;
        Ok(())
    }

    /// Ends a channel's back-off, since it has just accepted something else. The next tick retries all that is pending.
    pub(crate) fn end_back_off(&self, via: Via) -> Result<()> {
        self.db.execute("UPDATE outbox SET retry_at = NULL WHERE channel = ?1", [via.to_string()])?;
        Ok(())
    }

    /// Adds a row or updates its notice. It adds nothing for a reminder that has been removed.
    fn put_in_outbox(&self, id: ReminderId, via: Via, Notice { kind, due, missed, remark, .. }: &Notice) -> Result<()> {
        let sql = "INSERT INTO outbox (reminder, channel, due_at, kind, missed, remark)
            SELECT id, ?2, ?3, ?4, ?5, ?6 FROM reminders WHERE id = ?1
            ON CONFLICT DO UPDATE SET kind = ?4, missed = ?5, remark = ?6";
        let values = params![id.0, via.to_string(), due.timestamp(), kind.to_string(), missed, remark];
        self.db.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    pub(crate) fn take_out_of_outbox(&self, id: ReminderId, via: Via, due: Instant) -> Result<()> {
        let sql = "DELETE FROM outbox WHERE reminder = ? AND channel = ? AND due_at = ?";
        self.db.prepare_cached(sql)?.execute(params![id.0, via.to_string(), due.timestamp()])?;
        Ok(())
    }

    /// When a nag was last shown, of any reminder.
    pub(crate) fn last_nag(&self) -> Result<Option<Instant>> {
        let seconds = self.db.query_row("SELECT at FROM last_nag", [], |row| row.get(0)).optional()?;
        seconds.map(instant).transpose()
    }

    pub(crate) fn set_last_nag(&self, at: Instant) -> Result<()> {
        self.db
            .prepare_cached("INSERT OR REPLACE INTO last_nag (rowid, at) VALUES (1, ?1)")?
            .execute([at.timestamp()])?;
        Ok(())
    }
}
