//! The `screen` table: what has been on the desktop, in which popup, and when it comes again.

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::params;

use super::Store;
use super::field::{Field, given, seconds};
use super::outbox::notice;
use crate::reminder::{CLOCK_TOLERANCE, Notice, NoticeKind, Reminder, ReminderId};
use crate::zone::Instant;

/// How long after it was first shown something comes again, while the desktop has put it out of sight.
const COMES_AGAIN_AFTER: [TimeDelta; 2] = [TimeDelta::minutes(5), TimeDelta::minutes(30)];

/// Tells one login, and one run of a notification server, from another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Desk {
    pub bus: String,
    pub server: String,
}

#[derive(Clone, Debug)]
pub struct OnScreen {
    pub id: ReminderId,
    pub notice: Notice,
    /// It is in the summary, or in the heads-up about the zone.
    pub is_bulletin: bool,
    pub shown_at: Instant,
    pub popup: Option<i64>,
    /// How many of its times for coming again are over.
    pub repeats: u32,
    pub again_at: Option<Instant>,
    pub awaits_unlock: bool,
}

impl OnScreen {
    pub fn new(id: ReminderId, notice: Notice, now: Instant) -> Self {
        let (popup, again_at) = (None, None);
        Self { id, notice, is_bulletin: false, shown_at: now, popup, repeats: 0, again_at, awaits_unlock: false }
    }

    pub fn is_to_come_again(&self, now: Instant) -> bool {
        self.again_at.is_some_and(|at| at <= now)
    }

    /// Notes that it has just come again. A time that passed while the machine slept is not made up for.
    pub fn has_come_again(&mut self, now: Instant) {
        self.again_at = None;
        if self.shown_at == now {
            return;
        }
        let passed = COMES_AGAIN_AFTER.iter().filter(|wait| self.shown_at + **wait <= now).count();
        self.repeats = (self.repeats + 1).max(passed as u32);
    }

    /// Notes that the desktop has taken it down by itself. A nag, a warning or a bulletin has its own next time.
    pub fn goes_out_of_sight(&mut self, reminder: &Reminder, now: Instant) {
        let is_waiting = reminder.waiting().is_some_and(|waiting| waiting.due == self.notice.due);
        if self.is_bulletin || !is_waiting || reminder.is_nagging(now) {
            return;
        }
        self.awaits_unlock |= self.repeats == 0;
        self.again_at = COMES_AGAIN_AFTER.get(self.repeats as usize).map(|wait| self.shown_at + *wait);
    }
}

impl Store {
    pub fn desk(&self) -> Result<Desk> {
        let read = |row: &rusqlite::Row| Ok(Desk { bus: row.get(0)?, server: row.get(1)? });
        Ok(self.db.query_row("SELECT bus, server FROM machine", [], read)?)
    }

    /// Has all that was on another desk come again on this one.
    pub fn move_to_desk(&self, desk: &Desk, now: Instant) -> Result<()> {
        self.db.execute("UPDATE machine SET bus = ?, server = ?", [&desk.bus, &desk.server])?;
        self.db.execute("DELETE FROM screen WHERE is_bulletin", [])?;
        let sql = "UPDATE screen SET popup = NULL, shown_at = ?1, repeats = 0, again_at = ?1, awaits_unlock = false";
        self.db.execute(sql, [now.timestamp()])?;
        Ok(())
    }

    pub fn screen(&self) -> Result<Vec<OnScreen>> {
        let mut statement = self.db.prepare_cached("SELECT * FROM screen")?;
        let rows = statement.query_and_then([], |row| {
            let field = |name: &str| row.get_ref(name).map(Field);
            Ok(OnScreen {
                id: ReminderId(row.get("reminder")?),
                notice: notice(row)?,
                is_bulletin: row.get("is_bulletin")?,
                shown_at: given(field("shown_at")?.instant())?,
                popup: row.get("popup")?,
                repeats: row.get("repeats")?,
                again_at: field("again_at")?.instant()?,
                awaits_unlock: row.get("awaits_unlock")?,
            })
        })?;
        rows.collect()
    }

    /// Adds nothing for a reminder that has been removed.
    pub fn put_on_screen(&self, row: &OnScreen) -> Result<()> {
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

    pub fn take_off_screen(&self, row: &OnScreen) -> Result<()> {
        let sql = "DELETE FROM screen WHERE reminder = ? AND due_at = ? AND is_bulletin = ?";
        self.db.prepare_cached(sql)?.execute(params![row.id.0, row.notice.due.timestamp(), row.is_bulletin])?;
        Ok(())
    }

    /// A bulletin takes the place of the last one of its kind, and of any that is half a day old.
    pub fn forget_bulletins(&self, kind: NoticeKind, now: Instant) -> Result<()> {
        let sql = "DELETE FROM screen WHERE is_bulletin AND (kind = ?1 OR shown_at < ?2)";
        self.db.execute(sql, params![kind.to_string(), (now - TimeDelta::hours(12)).timestamp()])?;
        Ok(())
    }

    pub fn forget_popup(&self, popup: i64) -> Result<()> {
        self.db.execute("DELETE FROM screen WHERE popup = ?1", [popup])?;
        Ok(())
    }

    /// Whether a popup still has anything that no later one has taken over.
    pub fn has_popup(&self, popup: i64) -> Result<bool> {
        Ok(self.db.prepare_cached("SELECT 1 FROM screen WHERE popup = ?1")?.exists([popup])?)
    }

    /// Whether it is time for anything to come again, and whether any of that is urgent.
    pub fn returns_to_screen(&self, now: Instant) -> Result<(bool, bool)> {
        let sql = "SELECT count(*) > 0, coalesce(max(urgent), false) FROM screen JOIN reminders ON id = reminder
                   WHERE again_at NOTNULL AND again_at <= ?1";
        Ok(self.db.query_row(sql, [now.timestamp()], |row| row.try_into())?)
    }

    pub fn awaits_an_unlock(&self) -> Result<bool> {
        Ok(self.db.prepare("SELECT 1 FROM screen WHERE awaits_unlock")?.exists([])?)
    }

    /// Has what was waiting for an unlock come again as soon as it can.
    pub fn note_lock(&self, now: Instant) -> Result<()> {
        let sql = "UPDATE screen SET again_at = ?1, awaits_unlock = false WHERE awaits_unlock";
        self.db.execute(sql, [now.timestamp()])?;
        Ok(())
    }

    /// What was shown under a clock that ran ahead counts from now.
    pub fn take_back_screen(&self, now: Instant) -> Result<()> {
        let sql = "UPDATE screen SET again_at = again_at - shown_at + ?1, shown_at = ?1 WHERE shown_at > ?2";
        self.db.prepare_cached(sql)?.execute([now.timestamp(), (now + CLOCK_TOLERANCE).timestamp()])?;
        Ok(())
    }
}
