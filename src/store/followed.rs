//! What is known of the followed sources and their items.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::Store;
use crate::reminder::{Details, FOLLOWED, Reminder, ReminderId, State};
use crate::zone::Instant;

/// How a source was last read.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SourceState {
    /// When it was last read whole, or found to be unchanged.
    pub refreshed_at: Option<Instant>,
    /// The version that the reminders were last brought up to.
    pub merged: Option<SourceVersion>,
    pub merged_at: Option<Instant>,
    /// A digest of its table in the config file at that time, and of the machine's zone.
    pub settings: String,
    /// The tags and warnings that its reminders were given.
    pub extras: Option<Details>,
    /// What could not be read of its items.
    pub faults: Vec<String>,
    pub failure: Option<String>,
    /// The scheduled job leaves it alone until then.
    pub retry_at: Option<Instant>,
    pub empty_since: Option<Instant>,
}

/// What tells whether the content of a source has changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct SourceVersion {
    pub digest: String,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

/// An item that has become a reminder.
pub(crate) struct Followed {
    /// The uid of its reminder, which never changes.
    pub uid: String,
    /// The UID that it last had in its source. A changed instance of a series has neither this nor a likeness.
    pub source_uid: Option<String>,
    /// A digest of its text and time.
    pub likeness: Option<String>,
    /// The user has removed its reminder.
    pub is_removed: bool,
}

/// The start of the uids of a source's reminders.
pub(crate) fn uid_prefix(source: &str) -> String {
    format!("{FOLLOWED}{source}/")
}

fn uid_range(source: &str) -> [String; 2] {
    [uid_prefix(source), format!("{}{}", uid_prefix(source), char::MAX)]
}

impl Store {
    pub(crate) fn source_state(&self, name: &str) -> Result<SourceState> {
        let sql = "SELECT state FROM sources WHERE name = ?1";
        let text: Option<String> = self.db.query_row(sql, [name], |row| row.get(0)).optional()?;
        Ok(text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }

    pub(crate) fn set_source_state(&self, name: &str, state: &SourceState) -> Result<()> {
        self.db.execute("INSERT OR REPLACE INTO sources VALUES (?1, ?2)", [name, &serde_json::to_string(state)?])?;
        Ok(())
    }

    /// Has the next refresh read each source whole, since a reminder that was put back has missed what changed.
    pub(super) fn forget_versions_of_sources(&self) -> Result<()> {
        self.db.prepare_cached("UPDATE sources SET state = json_remove(state, '$.merged')")?.execute([])?;
        Ok(())
    }

    /// The names of the sources that have active or paused reminders.
    pub(crate) fn sources_in_use(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT substr(uid, length(?1) + 1, instr(uid, '/') - length(?1) - 1) FROM reminders
            WHERE uid > ?1 AND uid < ?1 || char(1114111) AND state = 'running'";
        Ok(self.db.prepare(sql)?.query_map([FOLLOWED], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn followed(&self, source: &str) -> Result<Vec<Followed>> {
        let sql = "SELECT uid, source_uid, likeness, is_removed FROM followed WHERE uid >= ?1 AND uid < ?2";
        let mut statement = self.db.prepare(sql)?;
        let rows = statement.query_and_then(uid_range(source), |row| {
            Ok(Followed { uid: row.get(0)?, source_uid: row.get(1)?, likeness: row.get(2)?, is_removed: row.get(3)? })
        })?;
        rows.collect()
    }

    pub(crate) fn note_followed(&self, uid: &str, source_uid: &str, likeness: &str) -> Result<()> {
        let sql = "INSERT INTO followed (uid, source_uid, likeness) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET source_uid = ?2, likeness = ?3";
        self.db.prepare_cached(sql)?.execute(params![uid, source_uid, likeness])?;
        Ok(())
    }

    /// Keeps a refresh from bringing back a followed reminder that the user removes. One that had finished is not
    /// noted, so that it can come back if its source gives it a new time.
    pub(super) fn note_removal_of_followed(&self, reminder: &Reminder) -> Result<()> {
        if reminder.origin.followed_source().is_some()
            && reminder.state(reminder.delivery().changed_at) != State::Finished
        {
            let sql =
                "INSERT INTO followed (uid, is_removed) VALUES (?1, true) ON CONFLICT DO UPDATE SET is_removed = true";
            self.db.prepare_cached(sql)?.execute([&reminder.origin.uid])?;
        }
        Ok(())
    }

    /// The id and the uid of each of a source's reminders, with whether it is active or paused.
    pub(crate) fn reminders_of(&self, source: &str) -> Result<Vec<(ReminderId, String, bool)>> {
        let sql = "SELECT id, uid, state = 'running' FROM reminders WHERE uid >= ?1 AND uid < ?2";
        let mut statement = self.db.prepare(sql)?;
        let rows = statement
            .query_and_then(uid_range(source), |row| Ok((ReminderId(row.get(0)?), row.get(1)?, row.get(2)?)))?;
        rows.collect()
    }

    pub(crate) fn forget_source(&self, name: &str) -> Result<()> {
        self.db.execute("DELETE FROM sources WHERE name = ?1", [name])?;
        self.db.execute("DELETE FROM followed WHERE uid >= ?1 AND uid < ?2", uid_range(name))?;
        Ok(())
    }
}
