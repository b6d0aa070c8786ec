//! Keeps what is stored in step with the zone rules and the holidays that it was worked out from.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use super::Store;
use crate::holidays::{Workdays, WorkdaysKey};
use crate::reminder::Reminder;

/// The row of `zones` that stands for the holidays. The machine's zone has the empty name.
const HOLIDAYS: &str = "(holidays)";

impl Store {
    pub(super) fn note_calendars(&self, reminder: &Reminder) -> Result<()> {
        let name = reminder.schedule().zone.as_deref().unwrap_or_default();
        let mut statement = self.db.prepare_cached("INSERT OR IGNORE INTO zones VALUES (?1, ?2)")?;
        if statement.execute([name, reminder.zone().fingerprint()])? > 0 && name.is_empty() {
            self.note_machine_zone()?;
        }
        if let Some(workdays) = reminder.schedule().workdays() {
            statement.execute([HOLIDAYS, &self.holidays.fingerprint()])?;
            let region = &workdays.key().to_string();
            if !self.db.prepare_cached("SELECT 1 FROM holidays WHERE region = ?1")?.exists([region])? {
                self.db.execute("INSERT INTO holidays VALUES (?1, ?2)", [region, &workdays.snapshot()])?;
            }
        }
        Ok(())
    }

    /// Those in use that are not as they were when the cached instants were worked out, with their new fingerprints.
    pub fn changed_calendars(&self) -> Result<Vec<(String, String)>> {
        let mut statement = self.db.prepare_cached("SELECT name, fingerprint FROM zones")?;
        let known = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let changed = known.collect::<Result<Vec<(String, String)>, _>>()?.into_iter().filter_map(|(name, old)| {
            // What cannot be read is reported elsewhere, and changes nothing here.
            let new = match name.as_str() {
                HOLIDAYS => Some(self.holidays.fingerprint()).filter(|_| self.holidays.fault().is_none())?,
                "" => self.zones.machine().ok()?.fingerprint().to_owned(),
                name => self.zones.get(name).ok()?.fingerprint().to_owned(),
            };
            (new != old).then_some((name, new))
        });
        Ok(changed.collect())
    }

    /// The days that a region's stored occurrences were worked out from, and those of today if they differ. While the
    /// days off cannot be read, the stored ones stand.
    pub(super) fn workdays(&self, region: &str) -> Result<(Workdays, Option<Workdays>)> {
        if let Some(known) = self.known_workdays.borrow().get(region) {
            return Ok(known.clone());
        }
        let key = WorkdaysKey::from_stored(region);
        let (today, sql) = (self.holidays.of(&key), "SELECT snapshot FROM holidays WHERE region = ?1");
        let stored: Option<String> = self.db.query_row(sql, [region], |row| row.get(0)).optional()?;
        let both = match stored.filter(|stored| *stored != today.snapshot()) {
            Some(stored) => (Workdays::from_snapshot(&key, &stored), self.holidays.fault().is_none().then_some(today)),
            None => (today, None),
        };
        self.known_workdays.borrow_mut().insert(region.to_owned(), both.clone());
        Ok(both)
    }

    pub(super) fn follow_calendars(&self) -> Result<()> {
        // Another process may have done this since the last transaction.
        self.known_workdays.borrow_mut().clear();
        for (name, fingerprint) in self.changed_calendars()? {
            if name == HOLIDAYS {
                self.follow_holidays()?
            } else {
                self.follow_zone(&name)?;
                if name.is_empty() {
                    self.note_machine_zone()?;
                }
            }
            self.db.execute("UPDATE zones SET fingerprint = ?2 WHERE name = ?1", [name, fingerprint])?;
        }
        Ok(())
    }

    /// Notes the machine's zone, and the one that it has left if it has changed.
    fn note_machine_zone(&self) -> Result<()> {
        let sql =
            "UPDATE machine SET left_zone = nullif(coalesce(left_zone, zone), ?1), zone = ?1 WHERE zone IS NOT ?1";
        self.db.prepare_cached(sql)?.execute([self.zones.machine()?.name()])?;
        Ok(())
    }

    /// The zone that the machine has left, if the user has not been told what that does.
    pub fn left_zone(&self) -> Result<Option<String>> {
        Ok(self.db.query_row("SELECT left_zone FROM machine", [], |row| row.get(0))?)
    }

    pub fn forget_left_zone(&self) -> Result<()> {
        self.db.execute("UPDATE machine SET left_zone = NULL", [])?;
        Ok(())
    }

    fn follow_zone(&self, name: &str) -> Result<()> {
        let (mut derived, mut answered) = (Vec::new(), Vec::new());
        self.select("state = 'running' AND coalesce(zone, '') = ?1", [name], |loaded| match loaded {
            Ok(reminder) if reminder.ledger().settled.is_some() => answered.push(reminder),
            Ok(reminder) => derived.push((reminder.id, reminder.wake_at(), reminder.waiting().is_some())),
            Err(_) => {}
        })?;
        // Which answers can still matter depends on the zone too.
        for reminder in answered {
            self.update(&self.with_whole_ledger(reminder)?)?;
        }
        let mut statement = self.db.prepare("UPDATE reminders SET wake_at = ?2, is_waiting = ?3 WHERE id = ?1")?;
        for (id, wake, is_waiting) in derived {
            statement.execute(params![id.0, wake.map(|at| at.timestamp()), is_waiting])?;
        }
        Ok(())
    }

    /// A reminder follows the change as it is read, so it only has to be written.
    fn follow_holidays(&self) -> Result<()> {
        let mut all = Vec::new();
        self.select("holidays IS NOT NULL", [], |loaded| all.extend(loaded))?;
        self.db.execute("DELETE FROM holidays", [])?;
        self.known_workdays.borrow_mut().clear();
        for reminder in &all {
            self.update(reminder)?;
        }
        Ok(())
    }
}
