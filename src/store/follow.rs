//! Keeps each cached `wake_at` in step with the zone rules and the holidays that it was worked out from.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::reminder::Reminder;

/// The row of `zones` that stands for the holidays. The machine's zone has the empty name.
const HOLIDAYS: &str = "(holidays)";

impl Store {
    pub(super) fn note_calendars(&self, reminder: &Reminder) -> Result<()> {
        let name = reminder.schedule().zone.as_deref().unwrap_or_default();
        let mut statement = self.db.prepare_cached("INSERT OR IGNORE INTO zones VALUES (?1, ?2)")?;
        statement.execute([name, reminder.zone().fingerprint()])?;
        if reminder.schedule().workdays().is_some() {
            statement.execute([HOLIDAYS, &self.holidays.fingerprint()])?;
        }
        Ok(())
    }

    /// Those in use that are not as they were when the cached instants were worked out, with their new fingerprints.
    pub fn changed_calendars(&self) -> Result<Vec<(String, String)>> {
        let mut statement = self.db.prepare_cached("SELECT name, fingerprint FROM zones")?;
        let known = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let changed = known.collect::<Result<Vec<(String, String)>, _>>()?.into_iter().filter_map(|(name, old)| {
            // A zone that cannot be read is reported with the reminders that need it.
            let new = match name.as_str() {
                HOLIDAYS => self.holidays.fingerprint(),
                "" => self.zones.machine().ok()?.fingerprint().to_owned(),
                name => self.zones.get(name).ok()?.fingerprint().to_owned(),
            };
            (new != old).then_some((name, new))
        });
        Ok(changed.collect())
    }

    pub(super) fn follow_calendars(&self) -> Result<()> {
        for (name, fingerprint) in self.changed_calendars()? {
            let mut wakes = Vec::new();
            let uses_it = "state = 'running' AND iif(?1 = ?2, holidays IS NOT NULL, coalesce(zone, '') = ?1)";
            self.select(uses_it, [&name, HOLIDAYS], |loaded| {
                wakes.extend(loaded.map(|reminder| (reminder.id, reminder.wake_at())));
            })?;
            let mut statement = self.db.prepare("UPDATE reminders SET wake_at = ?2 WHERE id = ?1")?;
            for (id, wake) in wakes {
                statement.execute(params![id.0, wake.map(|at| at.timestamp())])?;
            }
            self.db.execute("UPDATE zones SET fingerprint = ?2 WHERE name = ?1", [name, fingerprint])?;
        }
        Ok(())
    }
}
