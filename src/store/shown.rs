//! The `shown` table: what the latest notifications were about.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use super::field::{ColumnValue, required};
use crate::reminder::{NoticeKind, ReminderId};
use crate::zone::Instant;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LastShown {
    pub id: ReminderId,
    pub uid: String,
    pub kind: NoticeKind,
    pub due: Instant,
}

impl Store {
    /// Empties the table. A tick calls this only before its first notification, since all of its notifications count as
    /// shown together.
    pub(crate) fn forget_shown(&self) -> Result<()> {
        self.db.execute("DELETE FROM shown", [])?;
        Ok(())
    }

    pub(crate) fn note_shown(&self, LastShown { id, uid, kind, due }: &LastShown) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO shown (reminder, uid, kind, due_at) VALUES (?, ?, ?, ?)";
        self.db.prepare_cached(sql)?.execute(params![id.0, uid, kind.to_string(), due.timestamp()])?;
        Ok(())
    }

    pub(crate) fn last_shown(&self) -> Result<Vec<LastShown>> {
        let mut statement = self.db.prepare("SELECT * FROM shown ORDER BY reminder")?;
        let rows = statement.query_and_then([], |row| {
            Ok(LastShown {
                id: ReminderId(row.get("reminder")?),
                uid: row.get("uid")?,
                kind: required(ColumnValue(row.get_ref("kind")?).text())?,
                due: required(ColumnValue(row.get_ref("due_at")?).instant())?,
            })
        })?;
        rows.collect()
    }
}
