//! What is known of the CalDAV list, and of each item in it.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{OptionalExtension, Row, params};

use super::Store;
use super::field::seconds;
use crate::reminder::ReminderId;
use crate::zone::Instant;

const COLUMNS: &str = "name, uid, etag, newer, is_gone, link, examined";

/// What changes whenever the row of a reminder does.
const STATE_OF_ROW: &str = "reminders.id || '/' || revision || '/' || changed_at";

/// One item of the list.
#[derive(Clone, Debug, Default)]
pub struct Mirrored {
    pub name: String,
    pub uid: Option<String>,
    /// Of the latest copy that was read or written. `None` if that is not known.
    pub etag: Option<String>,
    /// What the server has that is not merged yet.
    pub news: Option<News>,
    /// The last merge, as `app::sync` writes it.
    pub link: Option<String>,
    /// It has had a reminder here. Unlike the link, that is remembered after `rm --forever`.
    pub was_linked: bool,
}

#[derive(Clone, Debug)]
pub enum News {
    Body(String),
    Gone,
}

fn read(row: &Row) -> rusqlite::Result<Mirrored> {
    let news = row.get::<_, Option<String>>(3)?.map(News::Body).or(row.get::<_, bool>(4)?.then_some(News::Gone));
    let was_linked = row.get::<_, Option<String>>(6)?.is_some();
    Ok(Mirrored { name: row.get(0)?, uid: row.get(1)?, etag: row.get(2)?, news, link: row.get(5)?, was_linked })
}

impl Store {
    /// The address of the list that was last synced, and its token.
    pub fn mirrored_list(&self) -> Result<Option<(String, Option<String>)>> {
        Ok(self.db.query_row("SELECT url, token FROM mirror_list", [], |row| row.try_into()).optional()?)
    }

    pub fn set_mirrored_list(&self, url: &str, token: Option<&str>) -> Result<()> {
        self.db.execute("INSERT OR REPLACE INTO mirror_list VALUES (1, ?1, ?2)", params![url, token])?;
        Ok(())
    }

    /// The ETag of each item that is taken to be on the server.
    pub fn mirrored_etags(&self) -> Result<BTreeMap<String, Option<String>>> {
        let mut statement = self.db.prepare("SELECT name, etag FROM mirror WHERE is_there")?;
        Ok(statement.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub fn mirrored(&self, name: &str) -> Result<Option<Mirrored>> {
        let mut statement = self.db.prepare_cached(&format!("SELECT {COLUMNS} FROM mirror WHERE name = ?1"))?;
        Ok(statement.query_row([name], read).optional()?)
    }

    pub fn mirrored_by_uid(&self, uid: &str) -> Result<Option<Mirrored>> {
        let mut statement = self.db.prepare_cached(&format!("SELECT {COLUMNS} FROM mirror WHERE uid = ?1"))?;
        Ok(statement.query_row([uid], read).optional()?)
    }

    /// The names of the items whose time has come, or whose reminder has changed, come or gone. Those that have had a
    /// reminder are first.
    pub fn mirrored_to_examine(&self, now: Instant) -> Result<Vec<String>> {
        let mut statement = self.db.prepare(&format!(
            "SELECT name FROM mirror LEFT JOIN reminders USING (uid)
             WHERE look_at <= ?1 OR examined IS NOT {STATE_OF_ROW} ORDER BY examined IS NULL, reminders.id, name"
        ))?;
        Ok(statement.query_map([now.timestamp()], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The reminders that have no item, but for imported events that are over.
    pub fn unmirrored(&self) -> Result<Vec<ReminderId>> {
        let mut statement = self.db.prepare(
            "SELECT id FROM reminders WHERE NOT (is_event AND state = 'finished')
             AND NOT EXISTS (SELECT 1 FROM mirror WHERE mirror.uid = reminders.uid) ORDER BY id",
        )?;
        Ok(statement.query_map([], |row| row.get(0).map(ReminderId))?.collect::<Result<_, _>>()?)
    }

    /// The series that have been stopped since some time, and whose items are gone.
    pub fn stopped_without_item(&self, since: Instant) -> Result<Vec<ReminderId>> {
        let mut statement = self.db.prepare(
            "SELECT id FROM reminders JOIN mirror USING (uid)
             WHERE changed_at > ?1 AND state = 'stopped' AND (series IS NOT NULL OR after_done IS NOT NULL) AND NOT is_there",
        )?;
        Ok(statement.query_map([since.timestamp()], |row| row.get(0).map(ReminderId))?.collect::<Result<_, _>>()?)
    }

    /// The uids of the reminders with a message that have an item.
    pub fn mirrored_namesakes(&self, message: &str) -> Result<Vec<String>> {
        let sql = "SELECT uid FROM reminders JOIN mirror USING (uid) WHERE message = ?1 AND link IS NOT NULL";
        Ok(self.db.prepare_cached(sql)?.query_map([message], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Saves an item, to be examined again at `look_at` or when its reminder changes. `is_there` is whether the
    /// server has it.
    pub fn set_mirrored(&self, item: &Mirrored, is_there: bool, look_at: Option<Instant>) -> Result<()> {
        let Mirrored { name, uid, etag, news, link, was_linked } = item;
        let newer = if let Some(News::Body(body)) = news { Some(body) } else { None };
        let sql = format!(
            "INSERT OR REPLACE INTO mirror ({COLUMNS}, is_there, look_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6,
             iif(?7, coalesce((SELECT {STATE_OF_ROW} FROM reminders WHERE uid = ?2), ''), NULL), ?8, ?9)"
        );
        let is_gone = matches!(news, Some(News::Gone));
        let values = params![name, uid, etag, newer, is_gone, link, was_linked, is_there, seconds(look_at)];
        self.db.prepare_cached(&sql)?.execute(values)?;
        Ok(())
    }

    /// Notes that the server has taken an item. The reminder may have changed or been erased meanwhile.
    pub fn note_sent(&self, name: &str, etag: Option<&str>, link: &str, look_at: Option<Instant>) -> Result<()> {
        let sql = "UPDATE mirror SET etag = ?2, link = iif(link IS NULL, NULL, ?3), is_there = true, look_at = ?4
                   WHERE name = ?1";
        self.db.prepare_cached(sql)?.execute(params![name, etag, link, seconds(look_at)])?;
        Ok(())
    }

    pub fn drop_mirrored(&self, name: &str) -> Result<()> {
        self.db.prepare_cached("DELETE FROM mirror WHERE name = ?1")?.execute([name])?;
        Ok(())
    }

    /// Erases the copies of a reminder, removed or not, and keeps what is needed to delete its item.
    pub(super) fn erase_mirrored(&self, id: ReminderId) -> Result<()> {
        let sql = "UPDATE mirror SET link = NULL, newer = NULL
                   WHERE uid IN (SELECT uid FROM reminders WHERE id = ?1 UNION SELECT uid FROM former_reminders WHERE id = ?1)";
        self.db.execute(sql, [id.0])?;
        Ok(())
    }
}
