//! Reads and checks a backup of any version, whose fields may come in any order.

use std::collections::HashSet;
use std::{fmt, io};

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::entries::{ReminderOfVersion2, WrittenReminder, WrittenRow};
use super::spool::Spool;
use super::{FORMAT, VERSION, v1};
use crate::base::problem::{Problem, fail, refuse};
use crate::reminder::{Reminder, ReminderId};
use crate::system::context::Context;

const HOW_TO_MAKE_ONE: &str = "make one with: nudj export --format json";

/// Leaves room above for new ids.
const MAX_ID: i64 = 1 << 53;

pub struct Backup {
    /// The highest id ever given, so that a restored store does not reuse that of a deleted reminder.
    pub(super) last_id: ReminderId,
    pub(super) reminders: Vec<Reminder>,
    pub(super) history: Spool,
    /// It is of an earlier version, whose history is not a ledger yet.
    pub(super) is_released: bool,
}

/// The fields of the file, as far as they have come.
struct Fields<'a> {
    format: Option<String>,
    version: Option<u32>,
    last_id: Option<ReminderId>,
    /// As they are written, since the version may come after them.
    reminders: Option<Vec<Box<RawValue>>>,
    has_history: bool,
    unknown: Option<String>,
    history: History<'a>,
}

struct History<'a> {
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
    pub fn read(stream: impl io::Read, context: &Context, progress: &dyn Fn(&str, usize)) -> Result<Self, Problem> {
        let history = History { spool: Spool::new(&context.db).map_err(no_room)?, progress, failure: None };
        let mut fields = Fields {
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
        match (outcome, fields.history.failure.take()) {
            (_, Some(failure)) => Err(no_room(failure)),
            _ if fields.version > Some(VERSION) => {
                Err(refuse(format!("this nudj reads backups up to version {VERSION}")).hint("upgrade nudj"))
            }
            (Err(error), _) if error.is_eof() => {
                Err(refuse(format!("the backup is truncated: {error}")).hint(HOW_TO_MAKE_ONE))
            }
            (Err(error), _) => Err(invalid(error)),
            _ if fields.format.as_deref() != Some(FORMAT) => {
                Err(refuse("it is JSON, but not a nudj backup").hint(HOW_TO_MAKE_ONE))
            }
            _ => fields.check(context),
        }
    }
}

impl Fields<'_> {
    fn check(self, context: &Context) -> Result<Backup, Problem> {
        let Self {
            version: Some(version @ 1..),
            last_id: Some(last_id),
            reminders: Some(written),
            has_history: true,
            unknown: None,
            ..
        } = self
        else {
            return Err(invalid(
                self.unknown.map_or("a field is missing".into(), |name| format!("unknown field \"{name}\"")),
            ));
        };
        let history = self.history.spool;
        let (mut reminders, mut ids, mut uids) = (Vec::with_capacity(written.len()), HashSet::new(), HashSet::new());
        for text in written {
            let (id, restored) = if version == 1 {
                let each: v1::Reminder = serde_json::from_str(text.get()).map_err(invalid)?;
                let gist = history.gists.get(&each.id).copied().unwrap_or_default();
                (each.id, each.restore(gist, &context.zones))
            } else if version == 2 {
                let each: ReminderOfVersion2 = serde_json::from_str(text.get()).map_err(invalid)?;
                (each.id, each.restore(context))
            } else {
                let each: WrittenReminder = serde_json::from_str(text.get()).map_err(invalid)?;
                (each.id, each.restore(context))
            };
            let about = |problem: Problem| Problem { cause: format!("#{id} in the backup: {problem}"), ..problem };
            let mut reminder = restored.map_err(about)?;
            reminder.details.check().map_err(about)?;
            if !(1..=MAX_ID).contains(&id.0) || !ids.insert(id) || !uids.insert(reminder.origin.uid.clone()) {
                return Err(about(refuse("its id or uid is out of range or used twice")));
            }
            reminder.id = id;
            reminders.push(reminder);
        }
        if !history.gists.keys().all(|id| ids.contains(id)) || !(0..=MAX_ID).contains(&last_id.0) {
            return Err(refuse("the backup's history or last_id does not fit its reminders"));
        }
        Ok(Backup { last_id, reminders, history, is_released: version < VERSION })
    }
}

impl<'de> Visitor<'de> for &mut Fields<'_> {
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
                    self.has_history = map.next_value_seed(&mut self.history).map(|()| true)?
                }
                _ => self.unknown = map.next_value().map(|IgnoredAny| Some(name))?,
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut History<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for &mut History<'_> {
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
            self.failure = self.spool.push(row.into()).err();
            if self.failure.is_some() {
                return Err(de::Error::custom("its history cannot be kept"));
            }
        }
        Ok(())
    }
}
