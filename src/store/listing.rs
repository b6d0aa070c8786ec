//! A fast read for plain listings, which takes most rows from their cached columns without decoding them.

use anyhow::Result;

use super::{Loaded, Store, Which, caught_up, row};
use crate::reminder::ReminderId;
use crate::zone::{DAY, Instant};

pub enum Listed<'a> {
    /// Active, not put off, and not fired in the last day. The schedule is on the 24-hour clock.
    Quiet {
        id: ReminderId,
        message: &'a str,
        next: Instant,
        schedule: &'a str,
    },
    Other(Box<Loaded>),
}

impl Store {
    /// Visits the live reminders in order of id.
    pub fn listing(&self, now: Instant, mut visit: impl FnMut(Listed)) -> Result<()> {
        self.read(|| {
            let is_cache_current = self.changed_zones()?.is_empty();
            let mut statement = self.db.prepare(&format!(
                "SELECT id, message, wake_at, CASE WHEN state = 'active' AND snoozed_until IS NULL AND retry_at IS NULL
                     AND (told_at IS NULL OR told_at <= ?1) THEN description END
                 FROM reminders WHERE {}",
                Which::Live.condition().0
            ))?;
            let mut rows = statement.query([(now - DAY).timestamp()])?;
            while let Some(row) = rows.next()? {
                let id = ReminderId(row.get(0)?);
                let text = |index| row.get_ref(index).ok()?.as_str().ok();
                let next = row.get(2).ok().and_then(|seconds| row::instant(seconds).ok());
                match (text(1), next, text(3)) {
                    (Some(message), Some(next), Some(schedule)) if is_cache_current => {
                        visit(Listed::Quiet { id, message, next, schedule });
                    }
                    _ => self.select("id = ?1", [id.0], |loaded| {
                        visit(Listed::Other(Box::new(loaded.map(|reminder| caught_up(reminder, now)))));
                    })?,
                }
            }
            Ok(())
        })
    }
}
