//! What is known of the ntfy server. Its times are by that server's clock, and none of it has a reminder's text.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::params;

use super::Store;
use super::field::{instant, seconds};
use crate::zone::Instant;

/// An event is remembered for longer than the 84 hours that a reply lasts on the server, so that none is taken twice.
const EVENTS_KEPT: TimeDelta = TimeDelta::days(5);

/// A message that this machine has put on the server, or that it found there with just the content it would have sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Published {
    /// A hash of what it says and when it rings.
    pub content: String,
    /// The ids of the notifications that it stands for: its own id or, for a digest of several, theirs.
    pub covers: Vec<String>,
    pub rings_at: Instant,
    /// When the server forgets it. `None` until the server is known to have taken it.
    pub expires_at: Option<Instant>,
}

/// What nudj has done with a message on the server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PhoneEvent {
    /// It only counts towards the quota.
    Seen,
    /// It is a press that has been dealt with, and is not to be read again.
    Taken,
}

impl Store {
    /// Returns the published messages by their ids.
    pub(crate) fn published(&self) -> Result<BTreeMap<String, Published>> {
        let mut statement = self.db.prepare("SELECT id, content, covers, rings_at, expires_at FROM phone_messages")?;
        let rows = statement.query_and_then([], |row| {
            let covers = row.get::<_, String>(2)?.split(',').map(String::from).collect();
            let expires_at = row.get::<_, Option<i64>>(4)?.map(instant).transpose()?;
            Ok((row.get(0)?, Published { content: row.get(1)?, covers, rings_at: instant(row.get(3)?)?, expires_at }))
        })?;
        rows.collect()
    }

    pub(crate) fn note_published(
        &self,
        id: &str,
        Published { content, covers, rings_at, expires_at }: &Published,
    ) -> Result<()> {
        let values = params![id, content, covers.join(","), rings_at.timestamp(), seconds(*expires_at)];
        self.db.prepare_cached("INSERT OR REPLACE INTO phone_messages VALUES (?, ?, ?, ?, ?)")?.execute(values)?;
        Ok(())
    }

    pub(crate) fn forget_published(&self, id: &str) -> Result<()> {
        self.db.prepare_cached("DELETE FROM phone_messages WHERE id = ?1")?.execute([id])?;
        Ok(())
    }

    /// The events that have been seen, each with whether it has been taken as a press.
    pub(crate) fn phone_events(&self) -> Result<HashMap<String, bool>> {
        let mut statement = self.db.prepare("SELECT id, is_taken FROM phone_events")?;
        Ok(statement.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn note_phone_event(&self, id: &str, event: PhoneEvent, now: Instant) -> Result<()> {
        let is_taken = event == PhoneEvent::Taken;
        let sql = "INSERT INTO phone_events VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET is_taken = is_taken OR ?3";
        self.db.prepare_cached(sql)?.execute(params![id, now.timestamp(), is_taken])?;
        Ok(())
    }

    pub(crate) fn drop_old_phone_events(&self, now: Instant) -> Result<()> {
        self.db.execute("DELETE FROM phone_events WHERE seen_at < ?1", [(now - EVENTS_KEPT).timestamp()])?;
        Ok(())
    }

    pub(crate) fn count_phone_events(&self, since: Instant) -> Result<usize> {
        let sql = "SELECT count(*) FROM phone_events WHERE seen_at >= ?1";
        Ok(self.db.query_row(sql, [since.timestamp()], |row| row.get::<_, u32>(0))? as usize)
    }
}
