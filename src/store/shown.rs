//! The `shown` table: what the latest notifications were about.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use super::field::{Field, given};
use crate::reminder::{Kind, ReminderId};
use crate::zone::Instant;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shown {
    pub id: ReminderId,
    pub uid: String,
    pub kind: Kind,
    pub due: Instant,
    pub at: Instant,
}

impl Store {
    /// Forgets the notifications of any other second. Those of one tick count as shown together.
    pub fn start_showing(&self, at: Instant) -> Result<()> {
        self.db.prepare_cached("DELETE FROM shown WHERE at <> ?1")?.execute([at.timestamp()])?;
        Ok(())
    }

    pub fn note_shown(&self, Shown { id, uid, kind, due, at }: &Shown) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO shown (reminder, uid, kind, due_at, at) VALUES (?, ?, ?, ?, ?)";
        self.db.prepare_cached(sql)?.execute(params![id.0, uid, kind.to_string(), due.timestamp(), at.timestamp()])?;
        Ok(())
    }

    pub fn last_shown(&self) -> Result<Vec<Shown>> {
        let mut statement = self.db.prepare("SELECT * FROM shown ORDER BY reminder")?;
        let rows = statement.query_and_then([], |row| {
            Ok(Shown {
                id: ReminderId(row.get("reminder")?),
                uid: row.get("uid")?,
                kind: given(Field(row.get_ref("kind")?).text())?,
                due: given(Field(row.get_ref("due_at")?).instant())?,
                at: given(Field(row.get_ref("at")?).instant())?,
            })
        })?;
        rows.collect()
    }
}
