//! Reads and checks a backup of any version, whose fields may come in any order.

use std::collections::HashSet;
use std::{fmt, io};

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::entries::{ReminderOfVersion2, WrittenReminder, WrittenRow};
use super::spool::Spool;
use super::v1::ReminderV1;
use super::{FORMAT, VERSION};
use crate::base::problem::{Problem, fail, refuse};
use crate::reminder::{Reminder, ReminderId};
use crate::system::context::Context;

const HOW_TO_MAKE_ONE: &str = "make one with: nudj export --format json";

/// The highest id that a backup may have, which leaves room for new ones.
const MAX_ID: i64 = 1 << 53;

pub(crate) struct Backup {
    /// The highest id ever given, so that a restored store does not reuse that of a deleted reminder.
    pub(super) last_id: ReminderId,
    pub(super) reminders: Vec<Reminder>,
    pub(super) history: Spool,
    /// It is of an earlier version, whose history is not a ledger yet.
    pub(super) is_from_before_0_3: bool,
}

/// The top-level fields of the file that have been read so far.
struct BackupFields<'a> {
    format: Option<String>,
    version: Option<u32>,
    last_id: Option<ReminderId>,
    /// They are kept as text, since the version may come after them.
    reminders: Option<Vec<Box<RawValue>>>,
    has_history: bool,
    /// The name of a field that is unknown, or that is there twice.
    unknown: Option<String>,
    history: HistoryReader<'a>,
}

/// Checks each row of the history as it is parsed, and passes it to the spool.
struct HistoryReader<'a> {
    spool: Spool,
    progress: &'a dyn Fn(&str, usize),
    /// Why the spool could not be written, which is no fault of the file.
    failure: Option<io::Error>,
}

fn invalid(error: impl fmt::Display) -> Problem {
    refuse(format!("it is not a valid nudj backup: {error}")).hint(HOW_TO_MAKE_ONE)
}

fn no_room(error: io::Error) -> Problem {
    fail(format!("cannot keep its history in a temporary file: {error}"))
}

impl Backup {
    /// Reads and checks all of a backup, without touching the store.
    pub(crate) fn read(
        stream: impl io::Read,
        context: &Context,
        progress: &dyn Fn(&str, usize),
    ) -> Result<Self, Problem> {
        let history = HistoryReader { spool: Spool::new(&context.db).map_err(no_room)?, progress, failure: None };
        let mut fields = BackupFields {
            format: None,
            version: None,
            last_id: None,
            reminders: None,
            has_history: false,
            unknown: None,
            history,
        };
        let mut json = serde_json::Deserializer::from_reader(stream);
        let outcome = json.deserialize_map(&mut fields).and_then(|()| json.end());
        if let Some(failure) = fields.history.failure.take() {
            return Err(no_room(failure));
        }
        // A later version may well fail to parse, so this comes before any error of parsing.
        if fields.version > Some(VERSION) {
            return Err(refuse(format!("this nudj reads backups up to version {VERSION}")).hint("upgrade nudj"));
        }
        if let Err(error) = outcome {
            if error.is_eof() {
                return Err(refuse(format!("the backup is truncated: {error}")).hint(HOW_TO_MAKE_ONE));
            }
            return Err(invalid(error));
        }
        if fields.format.as_deref() != Some(FORMAT) {
            return Err(refuse("it is JSON, but not a nudj backup").hint(HOW_TO_MAKE_ONE));
        }
        fields.check(context)
    }
}

impl BackupFields<'_> {
    fn check(self, context: &Context) -> Result<Backup, Problem> {
        if let Some(name) = self.unknown {
            return Err(invalid(format!("unknown field \"{name}\"")));
        }
        let Self {
            version: Some(version @ 1..),
            last_id: Some(last_id),
            reminders: Some(written),
            has_history: true,
            ..
        } = self
        else {
            return Err(invalid("a field is missing"));
        };
        let history = self.history.spool;
        let mut reminders = Vec::with_capacity(written.len());
        let mut ids = HashSet::new();
        let mut uids = HashSet::new();
        for text in written {
            let reminder = read_reminder(text.get(), version, &history, context)?;
            let id = reminder.id;
            if !(1..=MAX_ID).contains(&id.0) || !ids.insert(id) || !uids.insert(reminder.origin.uid.clone()) {
                return Err(about_reminder(id, refuse("its id or uid is out of range or used twice")));
            }
            reminders.push(reminder);
        }
        if !history.summaries.keys().all(|id| ids.contains(id)) || !(0..=MAX_ID).contains(&last_id.0) {
            return Err(refuse("the backup's history or last_id does not fit its reminders"));
        }
        Ok(Backup { last_id, reminders, history, is_from_before_0_3: version < 3 })
    }
}

fn read_reminder(json: &str, version: u32, history: &Spool, context: &Context) -> Result<Reminder, Problem> {
    let (id, restored) = match version {
        1 => {
            let written: ReminderV1 = serde_json::from_str(json).map_err(invalid)?;
            let summary = history.summaries.get(&written.id).copied().unwrap_or_default();
            (written.id, written.restore(summary, &context.zones))
        }
        2 => {
            let written: ReminderOfVersion2 = serde_json::from_str(json).map_err(invalid)?;
            (written.id, written.restore(context))
        }
        _ => {
            let written: WrittenReminder = serde_json::from_str(json).map_err(invalid)?;
            (written.id, written.restore(context))
        }
    };
    let mut reminder = restored.map_err(|problem| about_reminder(id, problem))?;
    reminder.details.check().map_err(|problem| about_reminder(id, problem))?;
    reminder.id = id;
    Ok(reminder)
}

fn about_reminder(id: ReminderId, problem: Problem) -> Problem {
    Problem { cause: format!("#{id} in the backup: {problem}"), ..problem }
}

impl<'de> Visitor<'de> for &mut BackupFields<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            match name.as_str() {
                "format" => self.format = Some(map.next_value()?),
                "version" => self.version = Some(map.next_value()?),
                "last_id" => self.last_id = Some(map.next_value()?),
                "reminders" if self.reminders.is_none() => self.reminders = Some(map.next_value()?),
                "history" if !self.has_history => {
                    map.next_value_seed(&mut self.history)?;
                    self.has_history = true;
                }
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    self.unknown = Some(name);
                }
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut HistoryReader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for &mut HistoryReader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of history rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while let Some(row) = rows.next_element::<WrittenRow>()? {
            if !row.is_in_range() {
                return Err(de::Error::custom("a time in its history is out of range"));
            }
            (self.progress)("read", self.spool.rows);
            if let Err(error) = self.spool.push(row.into()) {
                self.failure = Some(error);
                return Err(de::Error::custom("its history cannot be kept"));
            }
        }
        Ok(())
    }
}
