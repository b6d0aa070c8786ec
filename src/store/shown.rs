//! The `shown` table: what the latest notifications were about.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use super::field::{Field, given};
use crate::reminder::{NoticeKind, ReminderId};
use crate::zone::Instant;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LastShown {
    pub id: ReminderId,
    pub uid: String,
    pub kind: NoticeKind,
    pub due: Instant,
}

impl Store {
    /// Comes before the first notification of a tick, since those of one tick count as shown together.
    pub fn forget_shown(&self) -> Result<()> {
        self.db.execute("DELETE FROM shown", [])?;
        Ok(())
    }

    pub fn note_shown(&self, LastShown { id, uid, kind, due }: &LastShown) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO shown (reminder, uid, kind, due_at) VALUES (?, ?, ?, ?)";
        self.db.prepare_cached(sql)?.execute(params![id.0, uid, kind.to_string(), due.timestamp()])?;
        Ok(())
    }

    pub fn last_shown(&self) -> Result<Vec<LastShown>> {
        let mut statement = self.db.prepare("SELECT * FROM shown ORDER BY reminder")?;
        let rows = statement.query_and_then([], |row| {
            Ok(LastShown {
                id: ReminderId(row.get("reminder")?),
                uid: row.get("uid")?,
                kind: given(Field(row.get_ref("kind")?).text())?,
                due: given(Field(row.get_ref("due_at")?).instant())?,
            })
        })?;
        rows.collect()
    }
}
