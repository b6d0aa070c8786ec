//! The `outbox` table: sends that timed out and may have arrived.

use anyhow::Result;

use super::Store;
use crate::reminder::ReminderId;
use crate::zone::Instant;

impl Store {
    /// Waits 1, 2, 4, 8 and then 15 minutes before sending again.
    pub fn back_off(&self, id: ReminderId, now: Instant) -> Result<()> {
        let sql = "INSERT INTO outbox (reminder, retry_at, attempts) VALUES (?1, ?2 + 60, 1)
            ON CONFLICT DO UPDATE SET retry_at = ?2 + 60 * min(1 << min(attempts, 4), 15), attempts = attempts + 1";
        self.db.prepare_cached(sql)?.execute([id.0, now.timestamp()])?;
        Ok(())
    }

    pub fn clear_outbox(&self, id: ReminderId) -> Result<()> {
        self.db.prepare_cached("DELETE FROM outbox WHERE reminder = ?1")?.execute([id.0])?;
        Ok(())
    }
}
