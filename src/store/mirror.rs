//! What is known of the CalDAV list, and of each item in it.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{OptionalExtension, Row, params};

use super::Store;
use super::field::seconds;
use crate::reminder::{FOLLOWED, ReminderId};
use crate::zone::Instant;

const COLUMNS: &str = "name, uid, etag, newer, is_gone, link, examined, erased_one_added_at, is_marked";

/// An SQL expression whose value changes whenever a reminder's row does. The `examined` column holds the value that a
/// sync last saw.
const STATE_OF_ROW: &str = "reminders.id || '/' || revision || '/' || changed_at";

/// One item of the list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mirrored {
    pub name: String,
    pub uid: Option<String>,
    /// The ETag of the latest copy that was read or written, if it is known.
    pub etag: Option<String>,
    /// What the server has that is not merged yet.
    pub news: Option<News>,
    /// The last merge, as `app::sync` writes it.
    pub link: Option<String>,
    /// Whether it has had a reminder here. If so, it is examined whenever that reminder changes or is removed.
    pub was_linked: bool,
    pub erasure: Option<Erasure>,
}

/// All that is remembered of a reminder after `rm --forever`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Erasure {
    /// When it had been added.
    pub added: Instant,
    /// Whether the server has been sent the erasure marker, which takes the place of the task.
    pub is_marked: bool,
}

/// What is known of the list as a whole.
pub(crate) struct MirroredList {
    pub url: String,
    pub token: Option<String>,
    /// When all of it was last listed.
    pub listed_at: Option<Instant>,
}

/// A change to an item on the server.
#[derive(Clone, Debug)]
pub(crate) enum News {
    Body(String),
    Gone,
}

fn read(row: &Row) -> rusqlite::Result<Mirrored> {
    let is_gone: bool = row.get(4)?;
    let news = match row.get(3)? {
        Some(body) => Some(News::Body(body)),
        None if is_gone => Some(News::Gone),
        None => None,
    };
    let was_linked = row.get::<_, Option<String>>(6)?.is_some();
    let is_marked = row.get(8)?;
    let added = optional_instant(row, 7)?;
    let erasure = added.map(|added| Erasure { added, is_marked });
    Ok(Mirrored {
        name: row.get(0)?,
        uid: row.get(1)?,
        etag: row.get(2)?,
        news,
        link: row.get(5)?,
        was_linked,
        erasure,
    })
}

fn optional_instant(row: &Row, index: usize) -> rusqlite::Result<Option<Instant>> {
    let seconds: Option<i64> = row.get(index)?;
    Ok(seconds.and_then(Instant::from_timestamp_secs))
}

/// Whether the server has an item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    OnServer,
    Absent,
}

impl Store {
    /// The list that was last synced.
    pub(crate) fn mirrored_list(&self) -> Result<Option<MirroredList>> {
        let list =
            |row: &Row| Ok(MirroredList { url: row.get(0)?, token: row.get(1)?, listed_at: optional_instant(row, 2)? });
        Ok(self.db.query_row("SELECT url, token, listed_at FROM mirror_list", [], list).optional()?)
    }

    pub(crate) fn set_mirrored_list(&self, MirroredList { url, token, listed_at }: &MirroredList) -> Result<()> {
        self.db.execute(
            "INSERT OR REPLACE INTO mirror_list VALUES (1, ?1, ?2, ?3)",
            params![url, token, seconds(*listed_at)],
        )?;
        Ok(())
    }

    /// Has the next round examine every task that has a reminder.
    pub(crate) fn doubt_all_mirrored(&self) -> Result<()> {
        self.db.execute("UPDATE mirror SET look_at = 0 WHERE is_there AND examined NOTNULL", [])?;
        Ok(())
    }

    /// The ETag of each item that is taken to be on the server.
    pub(crate) fn mirrored_etags(&self) -> Result<BTreeMap<String, Option<String>>> {
        let mut statement = self.db.prepare("SELECT name, etag FROM mirror WHERE is_there")?;
        Ok(statement.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn mirrored(&self, name: &str) -> Result<Option<Mirrored>> {
        let mut statement = self.db.prepare_cached(&format!("SELECT {COLUMNS} FROM mirror WHERE name = ?1"))?;
        Ok(statement.query_row([name], read).optional()?)
    }

    pub(crate) fn mirrored_by_uid(&self, uid: &str) -> Result<Option<Mirrored>> {
        let mut statement = self.db.prepare_cached(&format!("SELECT {COLUMNS} FROM mirror WHERE uid = ?1"))?;
        Ok(statement.query_row([uid], read).optional()?)
    }

    /// Returns the names of the items that are due to be examined, or whose reminder was added, changed or removed.
    /// Those that have had a reminder come first.
    pub(crate) fn mirrored_to_examine(&self, now: Instant) -> Result<Vec<String>> {
        let mut statement = self.db.prepare(&format!(
            "SELECT name FROM mirror LEFT JOIN reminders USING (uid)
             WHERE look_at <= ?1 OR examined IS NOT {STATE_OF_ROW} ORDER BY examined IS NULL, reminders.id, name"
        ))?;
        Ok(statement.query_map([now.timestamp()], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Returns the reminders that have no item, except followed ones and imported events that are over.
    pub(crate) fn unmirrored(&self) -> Result<Vec<ReminderId>> {
        let mut statement = self.db.prepare(
            "SELECT id FROM reminders WHERE NOT (is_event AND state = 'finished')
             AND instr(uid, ?1) <> 1 AND NOT EXISTS (SELECT 1 FROM mirror WHERE mirror.uid = reminders.uid) ORDER BY id",
        )?;
        Ok(statement.query_map([FOLLOWED], |row| row.get(0).map(ReminderId))?.collect::<Result<_, _>>()?)
    }

    /// The series that have been stopped since some time, and whose items are gone.
    pub(crate) fn stopped_without_item(&self, since: Instant) -> Result<Vec<ReminderId>> {
        let mut statement = self.db.prepare(
            "SELECT id FROM reminders JOIN mirror USING (uid)
             WHERE changed_at > ?1 AND state = 'stopped' AND (series IS NOT NULL OR after_done IS NOT NULL) AND NOT is_there",
        )?;
        Ok(statement.query_map([since.timestamp()], |row| row.get(0).map(ReminderId))?.collect::<Result<_, _>>()?)
    }

    /// Returns the uids of the reminders that have this message and are linked to an item.
    pub(crate) fn mirrored_namesakes(&self, message: &str) -> Result<Vec<String>> {
        let sql = "SELECT uid FROM reminders JOIN mirror USING (uid) WHERE message = ?1 AND link IS NOT NULL";
        Ok(self.db.prepare_cached(sql)?.query_map([message], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Saves an item, to be examined again at `look_at` or when its reminder changes.
    pub(crate) fn set_mirrored(&self, item: &Mirrored, presence: Presence, look_at: Option<Instant>) -> Result<()> {
        let is_there = presence == Presence::OnServer;
        let Mirrored { name, uid, etag, news, link, was_linked, erasure } = item;
        let newer = if let Some(News::Body(body)) = news { Some(body) } else { None };
        let sql = format!(
            "INSERT OR REPLACE INTO mirror ({COLUMNS}, is_there, look_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6,
             iif(?7, coalesce((SELECT {STATE_OF_ROW} FROM reminders WHERE uid = ?2), ''), NULL), ?8, ?9, ?10, ?11)"
        );
        let is_gone = matches!(news, Some(News::Gone));
        let added = seconds(erasure.map(|erasure| erasure.added));
        let is_marked = erasure.is_some_and(|erasure| erasure.is_marked);
        let values =
            params![name, uid, etag, newer, is_gone, link, was_linked, added, is_marked, is_there, seconds(look_at)];
        self.db.prepare_cached(&sql)?.execute(values)?;
        Ok(())
    }

    /// Notes that the server has taken an item. The reminder may have changed or been erased meanwhile.
    pub(crate) fn note_sent(&self, name: &str, etag: Option<&str>, link: &str, look_at: Option<Instant>) -> Result<()> {
        let sql = "UPDATE mirror SET etag = ?2, link = iif(link IS NULL, NULL, ?3), is_there = true,
                   look_at = iif(link IS NULL, 0, ?4) WHERE name = ?1";
        self.db.prepare_cached(sql)?.execute(params![name, etag, link, seconds(look_at)])?;
        Ok(())
    }

    /// Notes that the task of a removed reminder is gone from the server, and keeps its link until `until`. If the
    /// reminder was erased meanwhile, it gets no link and is examined at once.
    pub(crate) fn note_deleted(&self, name: &str, link: &str, until: Instant) -> Result<()> {
        let sql = "UPDATE mirror SET etag = NULL, newer = NULL, is_gone = false, is_there = false, examined = NULL,
                   link = iif(link IS NULL, NULL, ?2), look_at = iif(link IS NULL, 0, ?3) WHERE name = ?1";
        self.db.prepare_cached(sql)?.execute(params![name, link, until.timestamp()])?;
        Ok(())
    }

    /// Notes that the server has taken the erasure marker of an item.
    pub(crate) fn note_marked(&self, name: &str, etag: Option<&str>) -> Result<()> {
        let sql = "UPDATE mirror SET etag = ?2, is_there = true, is_marked = true, look_at = NULL WHERE name = ?1";
        self.db.prepare_cached(sql)?.execute(params![name, etag])?;
        Ok(())
    }

    pub(crate) fn drop_mirrored(&self, name: &str) -> Result<()> {
        self.db.prepare_cached("DELETE FROM mirror WHERE name = ?1")?.execute([name])?;
        Ok(())
    }

    /// Erases the mirror's copies of a reminder, which may have been removed already, and keeps only what is needed to
    /// tell the other machines. A body that was fetched and not merged loses its ETag, so that it is fetched again.
    pub(super) fn erase_mirrored(&self, id: ReminderId) -> Result<()> {
        let sql = "UPDATE mirror SET link = NULL, etag = iif(newer IS NULL, etag, NULL), newer = NULL, look_at = 0,
                       erased_one_added_at = max(created_at, coalesce(erased_one_added_at, created_at))
                   FROM (SELECT uid, created_at FROM reminders WHERE id = ?1
                       UNION SELECT uid, created_at FROM former_reminders WHERE id = ?1) AS erased
                   WHERE mirror.uid = erased.uid";
        self.db.execute(sql, [id.0])?;
        Ok(())
    }

    /// Notes that a sync has stopped a reminder that was to ring at `due`. The note stays until a tick has shown it.
    pub(crate) fn note_unshown_stop(&self, id: ReminderId, due: Option<Instant>) -> Result<()> {
        self.db
            .prepare_cached("INSERT OR REPLACE INTO untold_stops VALUES (?1, ?2)")?
            .execute(params![id.0, seconds(due)])?;
        Ok(())
    }

    pub(crate) fn unshown_stops(&self) -> Result<Vec<(ReminderId, Option<Instant>)>> {
        let mut statement = self.db.prepare("SELECT reminder, due_at FROM untold_stops")?;
        let stop = |row: &Row| Ok((ReminderId(row.get(0)?), optional_instant(row, 1)?));
        Ok(statement.query_map([], stop)?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn forget_unshown_stop(&self, id: ReminderId) -> Result<()> {
        self.db.prepare_cached("DELETE FROM untold_stops WHERE reminder = ?1")?.execute([id.0])?;
        Ok(())
    }
}
