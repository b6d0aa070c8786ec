//! The database file as a whole: its identity, its size and its soundness.

use std::fs;

use anyhow::Result;

use super::Store;

impl Store {
    /// Returns the id that tells this store's exports from another's.
    pub(crate) fn id(&self) -> Result<String> {
        Ok(self.db.query_row("SELECT id FROM store", [], |row| row.get(0))?)
    }

    /// A number that changes whenever another process commits.
    pub(crate) fn version(&self) -> Result<i64> {
        Ok(self.db.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    /// Whether the disk has room for the file four times over. If that cannot be found out, it has not.
    pub(crate) fn has_ample_room(&self) -> bool {
        let Some(path) = self.db.path() else { return false };
        let Ok(disk) = rustix::fs::statvfs(path) else { return false };
        let Ok(file) = fs::metadata(path) else { return false };
        let free_bytes = disk.f_bavail.saturating_mul(disk.f_frsize);
        free_bytes / 4 > file.len()
    }

    /// What SQLite finds wrong with the file.
    pub(crate) fn damage(&self) -> Result<Vec<String>> {
        let mut statement = self.db.prepare("PRAGMA integrity_check(5)")?;
        let lines = statement.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
        Ok(lines.into_iter().filter(|line| line != "ok").collect())
    }

    /// Rewrites the file without its free pages, which still hold what was deleted. It must not be called within a
    /// transaction.
    pub(crate) fn vacuum(&self) -> Result<()> {
        Ok(self.db.execute_batch("VACUUM")?)
    }
}
