//! The `screen` table: which notices have been on the desktop, in which popup, and when each is shown again.

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::params;

use super::Store;
use super::field::{ColumnValue, required, seconds};
use super::outbox::notice;
use crate::reminder::{CLOCK_TOLERANCE, Notice, NoticeKind, Reminder, ReminderId};
use crate::zone::Instant;

/// When the desktop takes a popup down by itself, its notices are shown again this long after they were first shown.
const COMES_AGAIN_AFTER: [TimeDelta; 2] = [TimeDelta::minutes(5), TimeDelta::minutes(30)];

/// A desktop session. It tells one login, and one run of a notification server, from another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct DesktopSession {
    pub bus: String,
    pub server: String,
}

/// One notice that has been on the desktop, and that the user has not closed.
#[derive(Clone, Debug)]
pub(crate) struct OnScreen {
    pub id: ReminderId,
    pub notice: Notice,
    /// Whether it is part of a bulletin: the daily summary, or the heads-up about a change of zone.
    pub is_bulletin: bool,
    pub shown_at: Instant,
    pub popup: Option<i64>,
    /// How many of the times in `COMES_AGAIN_AFTER` are used up.
    pub repeats: u32,
    pub again_at: Option<Instant>,
    /// Whether it is also shown again once the screen has been locked and unlocked.
    pub awaits_unlock: bool,
}

impl OnScreen {
    pub(crate) fn new(id: ReminderId, notice: Notice, now: Instant) -> Self {
        Self {
            id,
            notice,
            is_bulletin: false,
            shown_at: now,
            popup: None,
            repeats: 0,
            again_at: None,
            awaits_unlock: false,
        }
    }

    pub(crate) fn is_to_come_again(&self, now: Instant) -> bool {
        self.again_at.is_some_and(|at| at <= now)
    }

    /// Notes that it has just been shown again. A time that passed while the machine slept is not made up for.
    pub(crate) fn has_come_again(&mut self, now: Instant) {
        self.again_at = None;
        if self.shown_at == now {
            return;
        }
        let passed = COMES_AGAIN_AFTER.iter().filter(|wait| self.shown_at + **wait <= now).count();
        self.repeats = (self.repeats + 1).max(passed as u32);
    }

    /// Notes that the desktop has taken it down by itself, and sets when it is shown again. A nag, a warning and a
    /// bulletin are not shown again in this way, since each has its own next time.
    pub(crate) fn goes_out_of_sight(&mut self, reminder: &Reminder, now: Instant) {
        let is_waiting = reminder.waiting().is_some_and(|waiting| waiting.due == self.notice.due);
        if self.is_bulletin || !is_waiting || reminder.is_nagging(now) {
            return;
        }
        self.awaits_unlock |= self.repeats == 0;
        self.again_at = COMES_AGAIN_AFTER.get(self.repeats as usize).map(|wait| self.shown_at + *wait);
    }
}

impl Store {
    pub(crate) fn session(&self) -> Result<DesktopSession> {
        let read = |row: &rusqlite::Row| Ok(DesktopSession { bus: row.get(0)?, server: row.get(1)? });
        Ok(self.db.query_row("SELECT bus, server FROM machine", [], read)?)
    }

    /// Notes a new desktop session. All that was on the old one, except bulletins, is to be shown again now.
    pub(crate) fn move_to_session(&self, session: &DesktopSession, now: Instant) -> Result<()> {
        self.db.execute("UPDATE machine SET bus = ?, server = ?", [&session.bus, &session.server])?;
        self.db.execute("DELETE FROM screen WHERE is_bulletin", [])?;
        let sql = "UPDATE screen SET popup = NULL, shown_at = ?1, repeats = 0, again_at = ?1, awaits_unlock = false";
        self.db.execute(sql, [now.timestamp()])?;
        Ok(())
    }

    pub(crate) fn screen(&self) -> Result<Vec<OnScreen>> {
        let mut statement = self.db.prepare_cached("SELECT * FROM screen")?;
        let rows = statement.query_and_then([], |row| {
            let field = |name: &str| row.get_ref(name).map(ColumnValue);
            Ok(OnScreen {
                id: ReminderId(row.get("reminder")?),
                notice: notice(row)?,
                is_bulletin: row.get("is_bulletin")?,
                shown_at: required(field("shown_at")?.instant())?,
                popup: row.get("popup")?,
                repeats: row.get("repeats")?,
                again_at: field("again_at")?.instant()?,
                awaits_unlock: row.get("awaits_unlock")?,
            })
        })?;
        rows.collect()
    }

    /// Adds or replaces a row. It adds nothing for a reminder that has been removed.
    pub(crate) fn put_on_screen(&self, row: &OnScreen) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO screen SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11 FROM reminders WHERE id = ?1";
        let Notice { kind, due, missed, remark, .. } = &row.notice;
        self.db.prepare_cached(sql)?.execute(params![
            row.id.0,
            due.timestamp(),
            row.is_bulletin,
            kind.to_string(),
            missed,
            remark,
            row.shown_at.timestamp(),
            row.popup,
            row.repeats,
            seconds(row.again_at),
            row.awaits_unlock,
        ])?;
        Ok(())
    }

    pub(crate) fn take_off_screen(&self, row: &OnScreen) -> Result<()> {
        let sql = "DELETE FROM screen WHERE reminder = ? AND due_at = ? AND is_bulletin = ?";
        self.db.prepare_cached(sql)?.execute(params![row.id.0, row.notice.due.timestamp(), row.is_bulletin])?;
        Ok(())
    }

    /// Makes way for a new bulletin, by dropping the last one of its kind and any that is half a day old.
    pub(crate) fn forget_bulletins(&self, kind: NoticeKind, now: Instant) -> Result<()> {
        let sql = "DELETE FROM screen WHERE is_bulletin AND (kind = ?1 OR shown_at < ?2)";
        self.db.execute(sql, params![kind.to_string(), (now - TimeDelta::hours(12)).timestamp()])?;
        Ok(())
    }

    pub(crate) fn forget_popup(&self, popup: i64) -> Result<()> {
        self.db.execute("DELETE FROM screen WHERE popup = ?1", [popup])?;
        Ok(())
    }

    /// Whether a popup still has a notice that no later popup has taken over.
    pub(crate) fn has_popup(&self, popup: i64) -> Result<bool> {
        Ok(self.db.prepare_cached("SELECT 1 FROM screen WHERE popup = ?1")?.exists([popup])?)
    }

    /// Returns whether any notice is due to be shown again, and whether any such notice is urgent.
    pub(crate) fn returns_to_screen(&self, now: Instant) -> Result<(bool, bool)> {
        let sql = "SELECT count(*) > 0, coalesce(max(urgent), false) FROM screen JOIN reminders ON id = reminder
                   WHERE again_at NOTNULL AND again_at <= ?1";
        Ok(self.db.query_row(sql, [now.timestamp()], |row| row.try_into())?)
    }

    pub(crate) fn awaits_an_unlock(&self) -> Result<bool> {
        Ok(self.db.prepare("SELECT 1 FROM screen WHERE awaits_unlock")?.exists([])?)
    }

    /// Notes that the screen is locked. The notices that await an unlock become due, and so are shown as soon as it
    /// ends.
    pub(crate) fn note_lock(&self, now: Instant) -> Result<()> {
        let sql = "UPDATE screen SET again_at = ?1, awaits_unlock = false WHERE awaits_unlock";
        self.db.execute(sql, [now.timestamp()])?;
        Ok(())
    }

    /// Corrects the table after the clock has been set back: a notice dated in the future counts as shown now.
    pub(crate) fn take_back_screen(&self, now: Instant) -> Result<()> {
        let sql = "UPDATE screen SET again_at = again_at - shown_at + ?1, shown_at = ?1 WHERE shown_at > ?2";
        self.db.prepare_cached(sql)?.execute([now.timestamp(), (now + CLOCK_TOLERANCE).timestamp()])?;
        Ok(())
    }
}
