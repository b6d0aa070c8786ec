//! The JSON backup: everything in a store. `docs/import-export.md` describes the format.

mod common;
mod v1;
mod v2;
mod v2_schedule;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(super) use v1::digest;

use crate::app::import::Report;
use crate::base::problem::{Problem, refuse};
use crate::reminder::{Entry, Kind, Outcome, Reminder, ReminderId};
use crate::schedule::in_range;
use crate::store::{Shown, Store, Which};
use crate::system::context::Context;
use crate::zone::Instant;
use common::File;

const FORMAT: &str = "nudj-backup";
const VERSION: u32 = 2;
const HOW_TO_MAKE_ONE: &str = "make one with: nudj export --format json";

/// Leaves room above for new ids.
const MAX_ID: i64 = 1 << 53;

/// The backup of a store, and what is wrong with the reminders that could not be read, which are left out.
pub fn export(store: &Store) -> Result<(impl Serialize, Vec<Problem>)> {
    store.read(|| {
        let mut reminders = Vec::new();
        // At the dawn of time nothing has closed by itself, so each reminder is read just as it is stored.
        let bad_rows =
            store.each_readable(Which::All, Instant::MIN_UTC, |each| reminders.push(v2::Reminder::from(&each)))?;
        let ids: HashSet<ReminderId> = reminders.iter().map(|reminder| reminder.id).collect();
        let entries = store.history(None, None, None)?.into_iter().rev().map(|(entry, _)| entry);
        let history = entries.filter(|entry| ids.contains(&entry.id)).map(Into::into).collect();
        Ok((File { format: FORMAT.into(), version: VERSION, last_id: store.last_id()?, reminders, history }, bad_rows))
    })
}

/// A backup of any version, read and checked.
pub struct Backup {
    last_id: ReminderId,
    reminders: Vec<Reminder>,
    /// Oldest first.
    history: Vec<Entry>,
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(bytes).map_err(|error| {
        let cause = if error.is_eof() { "the backup is truncated" } else { "it is not a valid nudj backup" };
        refuse(format!("{cause}: {error}")).hint(HOW_TO_MAKE_ONE)
    })
}

impl Backup {
    pub fn parse(bytes: &[u8], context: &Context) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Head {
            format: Option<String>,
            version: Option<u32>,
        }
        let head: Head = decode(bytes)?;
        match head.version {
            _ if head.format.as_deref() != Some(FORMAT) => {
                Err(refuse("it is JSON, but not a nudj backup").hint(HOW_TO_MAKE_ONE))
            }
            Some(1) => Self::of(decode(bytes)?, |each: v1::Reminder, history| {
                let id = each.id;
                (id, each.restore(history.get(&id).map_or(&[], Vec::as_slice), &context.zones))
            }),
            Some(VERSION) => Self::of(decode(bytes)?, |each: v2::Reminder, _| (each.id, each.restore(context))),
            _ => Err(refuse(format!("this nudj reads backups up to version {VERSION}")).hint("upgrade nudj")),
        }
    }

    fn of<R>(
        file: File<R>,
        restore: impl Fn(R, &HashMap<ReminderId, Vec<Entry>>) -> (ReminderId, Result<Reminder, Problem>),
    ) -> Result<Self, Problem> {
        let history: Vec<Entry> = file.history.into_iter().map(Into::into).collect();
        let mut by_id: HashMap<ReminderId, Vec<Entry>> = HashMap::new();
        history.iter().for_each(|entry| by_id.entry(entry.id).or_default().push(*entry));
        let (mut reminders, mut ids, mut uids) = (Vec::new(), HashSet::new(), HashSet::new());
        for (id, restored) in file.reminders.into_iter().map(|each| restore(each, &by_id)) {
            let about = |problem: Problem| Problem { cause: format!("#{id} in the backup: {problem}"), ..problem };
            let mut reminder = restored.map_err(about)?;
            reminder.details.check().map_err(about)?;
            if !(1..=MAX_ID).contains(&id.0) || !ids.insert(id) || !uids.insert(reminder.origin.uid.clone()) {
                return Err(about(refuse("its id or uid is out of range or used twice")));
            }
            reminder.id = id;
            reminders.push(reminder);
        }
        let fits = |entry: &Entry| {
            let times = [Some(entry.at), entry.due, entry.since, entry.until];
            ids.contains(&entry.id) && times.iter().flatten().all(in_range)
        };
        if !history.iter().all(fits) || !(0..=MAX_ID).contains(&file.last_id.0) {
            return Err(refuse("the backup's history or last_id does not fit its reminders"));
        }
        Ok(Self { last_id: file.last_id, reminders, history })
    }

    /// Keeps the ids in an empty store. In a used one, it adds under new ids the reminders that are not there.
    pub fn restore(self, store: &Store, tags: &[String], report: &mut Report) -> Result<()> {
        let is_empty = !store.any(Which::All)?;
        if is_empty && store.last_shown()?.is_empty() {
            self.last_shown().try_for_each(|shown| store.note_shown(&shown))?;
        }
        let mut new_ids = HashMap::new();
        for mut reminder in self.reminders {
            if store.has_uid(&reminder.origin.uid)? {
                report.unchanged += 1;
                continue;
            }
            let old_id = if is_empty { reminder.id } else { std::mem::take(&mut reminder.id) };
            reminder.details.add_tags(tags);
            reminder.details.check()?;
            store.insert(&mut reminder)?;
            new_ids.insert(old_id, reminder.id);
            report.added += 1;
        }
        for entry in self.history {
            new_ids.get(&entry.id).map(|id| store.record(&Entry { id: *id, ..entry })).transpose()?;
        }
        if is_empty { store.reserve_ids(self.last_id) } else { Ok(()) }
    }

    /// The last notifications in its history, so that a bare `done` means the same after a restore.
    fn last_shown(&self) -> impl Iterator<Item = Shown> {
        let uids: HashMap<_, _> = self.reminders.iter().map(|each| (each.id, &each.origin.uid)).collect();
        let told = self.history.iter().filter(|entry| entry.outcome.is_notification());
        let latest = told.clone().next_back().map(|entry| entry.at);
        told.filter(move |entry| Some(entry.at) == latest).filter_map(move |entry| {
            let kind = match entry.outcome {
                Outcome::Warned => Kind::Warning,
                Outcome::HeadsUp => Kind::HeadsUp,
                _ => Kind::Due,
            };
            Some(Shown { id: entry.id, uid: uids.get(&entry.id)?.to_string(), kind, due: entry.due? })
        })
    }
}
