//! The kinds of transaction: one that commits, and several whose writes are thrown away.

use anyhow::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::Store;

impl Store {
    /// Runs `work` as one transaction, after bringing the cached instants up to date with the zones and holidays.
    pub(crate) fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        prepare_to_write(&self.db)?;
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        self.follow_calendars()?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Runs `work` on one unchanging view of the store, and keeps nothing that it writes.
    pub(crate) fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = self.db.unchecked_transaction()?;
        work()
    }

    /// Runs `work` and keeps nothing that it writes, as a dry run needs. Unlike `read`, it takes the write lock first,
    /// so that its writes cannot fail because another process is writing too.
    pub(crate) fn dry_run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        work()
    }

    /// Runs `work` inside the current transaction. If it fails, its writes are undone and the transaction goes on.
    pub(crate) fn attempt(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.db.execute_batch("SAVEPOINT attempt")?;
        if let Err(error) = work() {
            // The error of the work is the one to report, even if the rollback fails too.
            let _ = self.db.execute_batch("ROLLBACK TO attempt; RELEASE attempt");
            return Err(error);
        }
        Ok(self.db.execute_batch("RELEASE attempt")?)
    }

    /// Proves that `work` could be committed, and keeps none of it.
    ///
    /// Its pages are flushed to the file, which fails on a full disk, and are then rolled back. The counter in `probe`
    /// gives the transaction something to commit, so that the commit is tested too.
    pub(crate) fn rehearse(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.write(|| {
            self.db.execute_batch("UPDATE probe SET writes = writes + 1; SAVEPOINT rehearsal")?;
            work()?;
            self.db.cache_flush()?;
            Ok(self.db.execute_batch("ROLLBACK TO rehearsal")?)
        })
    }
}

/// Sets the pragmas that only matter to a write. They are not set on opening, since an idle tick has no use for them.
///
/// The default rollback journal stays: WAL writes files on each idle open, and fails reads on a full disk. With it,
/// only EXTRA syncs the journal's removal, without which a power cut can undo a commit.
pub(super) fn prepare_to_write(db: &Connection) -> Result<()> {
    let settings = [
        "synchronous = EXTRA",
        "secure_delete = ON",
        "foreign_keys = ON",
        "temp_store = MEMORY",
        "cache_size = -65536",
    ];
    for setting in settings {
        db.execute_batch(&format!("PRAGMA {setting}"))?;
    }
    Ok(())
}
