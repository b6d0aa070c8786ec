//! Adds, changes and removes reminders, and keeps their ids from being used twice.

use anyhow::Result;

use super::Store;
use super::history::HistoryTable;
use super::journal::TouchKind;
use super::query::no_such_reminder;
use super::row::{self, Loaded};
use crate::reminder::{Reminder, ReminderId};

impl Store {
    /// Stores a new reminder and gives it an id, unless it has one.
    pub(crate) fn insert(&self, reminder: &mut Reminder) -> Result<()> {
        row::insert(&self.db, reminder)?;
        reminder.id = ReminderId(self.db.last_insert_rowid());
        self.touch(reminder.id, TouchKind::Added)?;
        self.save_answers(HistoryTable::Current, reminder)?;
        self.note_calendars(reminder)
    }

    /// Stores a reminder that was read in this transaction, with the answers that it has gained.
    pub(crate) fn update(&self, reminder: &Reminder) -> Result<()> {
        self.journal_update(reminder)?;
        row::update(&self.db, reminder)?;
        self.save_answers(HistoryTable::Current, reminder)?;
        self.note_calendars(reminder)
    }

    /// Stores what a tick has changed. Returns false, and stores nothing, if the reminder was changed or removed since
    /// it was read.
    pub(crate) fn advance(&self, reminder: &Reminder) -> Result<bool> {
        row::advance(&self.db, reminder)
    }

    /// Deletes a reminder, even one that cannot be read, and its history.
    pub(crate) fn remove(&self, id: ReminderId) -> Result<Loaded> {
        let loaded = self.load(id)?.ok_or_else(|| no_such_reminder(id))?;
        self.journal_removal(id)?;
        if let Ok(reminder) = &loaded {
            self.note_removal_of_followed(reminder)?;
        }
        self.db.execute("DELETE FROM reminders WHERE id = ?1", [id.0])?;
        Ok(loaded)
    }

    /// The highest id ever given.
    pub(crate) fn last_id(&self) -> Result<ReminderId> {
        let sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'reminders'";
        Ok(ReminderId(self.db.query_row(sql, [], |row| row.get(0))?))
    }

    /// Makes sure that no id up to this one is given again.
    pub(crate) fn reserve_ids(&self, last: ReminderId) -> Result<()> {
        let last = last.max(self.last_id()?);
        self.db.execute("DELETE FROM sqlite_sequence WHERE name = 'reminders'", [])?;
        self.db.execute("INSERT INTO sqlite_sequence VALUES ('reminders', ?1)", [last.0])?;
        Ok(())
    }
}
