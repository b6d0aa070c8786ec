//! Writes a backup, a page of rows at a time.

use std::cell::RefCell;
use std::collections::HashSet;

use serde::ser::{SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};

use super::entries::{WrittenReminder, WrittenRow};
use super::{FORMAT, VERSION};
use crate::base::problem::Problem;
use crate::reminder::ReminderId;
use crate::store::Store;
use crate::zone::Instant;

/// A backup that reads the store as it is serialised. What cannot be read is left out, and the file is still valid.
pub(crate) struct Export<'a> {
    store: &'a Store,
    /// The reminders that are in the file. The history of any other is left out.
    written: RefCell<HashSet<ReminderId>>,
    problems: RefCell<Vec<Problem>>,
}

struct ReminderArray<'a>(&'a Export<'a>);
struct HistoryArray<'a>(&'a Export<'a>);

impl<'a> Export<'a> {
    pub(crate) fn new(store: &'a Store) -> Self {
        Self { store, written: RefCell::default(), problems: RefCell::default() }
    }

    /// What was left out.
    pub(crate) fn into_problems(self) -> Vec<Problem> {
        self.problems.into_inner()
    }

    fn ok_or_note<T>(&self, row: Result<T, Problem>) -> Option<T> {
        match row {
            Ok(value) => Some(value),
            Err(problem) => {
                self.problems.borrow_mut().push(problem);
                None
            }
        }
    }
}

impl Serialize for Export<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut file = serializer.serialize_struct("Backup", 5)?;
        file.serialize_field("format", FORMAT)?;
        file.serialize_field("version", &VERSION)?;
        file.serialize_field("reminders", &ReminderArray(self))?;
        let last_id = self.ok_or_note(self.store.last_id().map_err(|error| Problem::from(&error)));
        let highest_written = self.written.borrow().iter().copied().max();
        file.serialize_field("last_id", &last_id.max(highest_written).unwrap_or_default())?;
        file.serialize_field("history", &HistoryArray(self))?;
        file.end()
    }
}

impl Serialize for ReminderArray<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut array = serializer.serialize_seq(None)?;
        // Nothing has expired by the earliest time that there is, so each reminder is read just as it is stored.
        for row in self.0.store.salvage_reminders(Instant::MIN_UTC) {
            let Some(reminder) = self.0.ok_or_note(row) else { continue };
            self.0.written.borrow_mut().insert(reminder.id);
            array.serialize_element(&WrittenReminder::from(&reminder))?;
        }
        array.end()
    }
}

impl Serialize for HistoryArray<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut array = serializer.serialize_seq(None)?;
        for row in self.0.store.salvage_history() {
            if let Some(row) = self.0.ok_or_note(row)
                && self.0.written.borrow().contains(&row.id)
            {
                array.serialize_element(&WrittenRow::from(row))?;
            }
        }
        array.end()
    }
}
