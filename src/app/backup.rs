//! The JSON backup: everything in a store. `docs/import-export.md` describes the format.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::app::import::Report;
use crate::base::problem::{Problem, refuse};
use crate::reminder::{Entry, Reminder, ReminderId};
use crate::schedule::in_range;
use crate::store::{BadRow, Store, Which};
use crate::system::zones::Zones;
use crate::zone::Instant;

const FORMAT: &str = "nudj-backup";
const VERSION: u32 = 1;

/// Leaves room above for new ids.
const MAX_ID: i64 = 1 << 53;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Backup {
    format: String,
    version: u32,
    /// The highest id ever given, so that a restored store does not reuse that of a deleted reminder.
    last_id: ReminderId,
    reminders: Vec<Reminder>,
    /// Oldest first.
    history: Vec<Entry>,
}

impl Backup {
    /// Also returns what is wrong with the reminders that could not be read, which are left out.
    pub fn of(store: &Store) -> Result<(Self, Vec<Problem>)> {
        store.read(|| {
            // At the dawn of time no pause has ended, so each reminder is read just as it is stored.
            let (good, bad): (Vec<_>, Vec<_>) =
                store.all(Which::All, Instant::MIN_UTC)?.into_iter().partition(Result::is_ok);
            let reminders: Vec<Reminder> = good.into_iter().flatten().collect();
            let ids: HashSet<ReminderId> = reminders.iter().map(|reminder| reminder.id).collect();
            let history = store
                .history(None, None)?
                .into_iter()
                .rev()
                .map(|(entry, _)| entry)
                .filter(|entry| ids.contains(&entry.id));
            let backup = Self {
                format: FORMAT.into(),
                version: VERSION,
                last_id: store.last_id()?,
                reminders,
                history: history.collect(),
            };
            Ok((backup, bad.into_iter().filter_map(Result::err).map(BadRow::into_problem).collect()))
        })
    }

    pub fn parse(bytes: &[u8], zones: &Zones) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Head {
            format: Option<String>,
            version: Option<u32>,
        }
        let unreadable = |error: serde_json::Error| {
            let cause = if error.is_eof() { "the backup is truncated" } else { "it is not a valid nudj backup" };
            refuse(format!("{cause}: {error}")).hint("make one with: nudj export --format json")
        };
        match serde_json::from_slice(bytes).map_err(unreadable)? {
            Head { format, .. } if format.as_deref() != Some(FORMAT) => {
                return Err(
                    refuse("it is JSON, but not a nudj backup").hint("make one with: nudj export --format json")
                );
            }
            Head { version, .. } if version != Some(VERSION) => {
                return Err(refuse(format!("this nudj reads backups of version {VERSION} only")).hint("upgrade nudj"));
            }
            _ => {}
        }
        let mut backup: Self = serde_json::from_slice(bytes).map_err(unreadable)?;
        let (mut ids, mut uids) = (HashSet::new(), HashSet::new());
        for reminder in &mut backup.reminders {
            let id = reminder.id;
            let about = |problem: Problem| Problem { cause: format!("#{id} in the backup: {problem}"), ..problem };
            reminder.zone = zones.of(reminder.schedule.zone.as_deref()).map_err(about)?;
            reminder.check().map_err(about)?;
            if !(1..=MAX_ID).contains(&id.0) || !ids.insert(id) || !uids.insert(reminder.uid.clone()) {
                return Err(about(refuse("its id or uid is out of range or used twice")));
            }
        }
        let fits = |entry: &Entry| {
            ids.contains(&entry.id) && [Some(entry.at), entry.due, entry.until].iter().flatten().all(in_range)
        };
        if !backup.history.iter().all(fits) || !(0..=MAX_ID).contains(&backup.last_id.0) {
            return Err(refuse("the backup's history or last_id does not fit its reminders"));
        }
        Ok(backup)
    }

    /// Keeps the ids in an empty store. In a used one, it adds under new ids the reminders that are not there.
    pub fn restore(self, store: &Store, tags: &[String], report: &mut Report) -> Result<()> {
        let is_empty = !store.any(Which::All)?;
        let mut new_ids = HashMap::new();
        for mut reminder in self.reminders {
            if store.has_uid(&reminder.uid)? {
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
}
