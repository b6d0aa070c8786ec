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

/// Serialising it reads the store. What cannot be read is left out, and the file is still whole.
pub struct Export<'a> {
    store: &'a Store,
    written: RefCell<HashSet<ReminderId>>,
    problems: RefCell<Vec<Problem>>,
}

struct Reminders<'a>(&'a Export<'a>);
struct History<'a>(&'a Export<'a>);

impl<'a> Export<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, written: RefCell::default(), problems: RefCell::default() }
    }

    /// What was left out.
    pub fn into_problems(self) -> Vec<Problem> {
        self.problems.into_inner()
    }

    fn kept<T>(&self, row: Result<T, Problem>) -> Option<T> {
        row.map_err(|problem| self.problems.borrow_mut().push(problem)).ok()
    }
}

impl Serialize for Export<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut file = serializer.serialize_struct("Backup", 5)?;
        file.serialize_field("format", FORMAT)?;
        file.serialize_field("version", &VERSION)?;
        file.serialize_field("reminders", &Reminders(self))?;
        let last_id = self.kept(self.store.last_id().map_err(|error| Problem::from(&error)));
        file.serialize_field("last_id", &last_id.max(self.written.borrow().iter().copied().max()).unwrap_or_default())?;
        file.serialize_field("history", &History(self))?;
        file.end()
    }
}

impl Serialize for Reminders<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut array = serializer.serialize_seq(None)?;
        // At the dawn of time nothing has closed by itself, so each reminder is read just as it is stored.
        for reminder in self.0.store.salvage_reminders(Instant::MIN_UTC).filter_map(|row| self.0.kept(row)) {
            self.0.written.borrow_mut().insert(reminder.id);
            array.serialize_element(&WrittenReminder::from(&reminder))?;
        }
        array.end()
    }
}

impl Serialize for History<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = self.0.store.salvage_history().filter_map(|row| self.0.kept(row));
        serializer
            .collect_seq(entries.filter(|entry| self.0.written.borrow().contains(&entry.id)).map(WrittenRow::from))
    }
}
