//! Keeps what is stored in step with the zone rules and the holidays that it was worked out from.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use super::Store;
use crate::holidays::{Workdays, WorkdaysKey};
use crate::reminder::Reminder;

/// The row of `zones` that stands for the holidays. The machine's zone has the empty name.
const HOLIDAYS: &str = "(holidays)";

/// The working days of one region.
#[derive(Clone)]
pub(super) struct RegionWorkdays {
    /// The days that the stored occurrences were worked out from.
    pub stored: Workdays,
    /// The days as they are now, if they differ.
    pub changed: Option<Workdays>,
}

impl Store {
    /// Records the zone rules and the holidays that a reminder goes by, unless they are recorded already.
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

    /// Returns the name and the new fingerprint of each zone in use, and of the holidays, if it has changed since the
    /// cached instants were worked out.
    pub(crate) fn changed_calendars(&self) -> Result<Vec<(String, String)>> {
        let mut statement = self.db.prepare_cached("SELECT name, fingerprint FROM zones")?;
        let mut rows = statement.query([])?;
        let mut changed = Vec::new();
        while let Some(row) = rows.next()? {
            let name: String = row.get(0)?;
            let old: String = row.get(1)?;
            if let Some(new) = self.current_fingerprint(&name)
                && new != old
            {
                changed.push((name, new));
            }
        }
        Ok(changed)
    }

    /// Returns `None` for a zone or holidays that cannot be read. That is reported elsewhere, and changes nothing here.
    fn current_fingerprint(&self, name: &str) -> Option<String> {
        match name {
            HOLIDAYS => {
                let fingerprint = self.holidays.fingerprint();
                if self.holidays.fault().is_some() { None } else { Some(fingerprint) }
            }
            "" => Some(self.zones.machine().ok()?.fingerprint().to_owned()),
            name => Some(self.zones.get(name).ok()?.fingerprint().to_owned()),
        }
    }

    /// Returns a region's working days. While the days off cannot be read, the stored ones count as unchanged.
    pub(super) fn workdays(&self, region: &str) -> Result<RegionWorkdays> {
        if let Some(known) = self.known_workdays.borrow().get(region) {
            return Ok(known.clone());
        }
        let key = WorkdaysKey::from_stored(region);
        let current = self.holidays.of(&key);
        let sql = "SELECT snapshot FROM holidays WHERE region = ?1";
        let snapshot: Option<String> = self.db.query_row(sql, [region], |row| row.get(0)).optional()?;
        let workdays = match snapshot {
            Some(snapshot) if snapshot != current.snapshot() => RegionWorkdays {
                stored: Workdays::from_snapshot(&key, &snapshot),
                changed: if self.holidays.fault().is_none() { Some(current) } else { None },
            },
            _ => RegionWorkdays { stored: current, changed: None },
        };
        self.known_workdays.borrow_mut().insert(region.to_owned(), workdays.clone());
        Ok(workdays)
    }

    /// Brings the stored reminders up to date with each zone that has changed, and with the holidays.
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
    pub(crate) fn left_zone(&self) -> Result<Option<String>> {
        Ok(self.db.query_row("SELECT left_zone FROM machine", [], |row| row.get(0))?)
    }

    pub(crate) fn forget_left_zone(&self) -> Result<()> {
        self.db.execute("UPDATE machine SET left_zone = NULL", [])?;
        Ok(())
    }

    /// Works out again the cached columns of the running reminders in a zone whose rules have changed.
    fn follow_zone(&self, name: &str) -> Result<()> {
        let mut derived = Vec::new();
        let mut answered = Vec::new();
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

    /// Stores again each reminder that goes by holidays. Reading a row already adapts it to the new days.
    fn follow_holidays(&self) -> Result<()> {
        let mut all = Vec::new();
        self.select("holidays IS NOT NULL", [], |loaded| {
            if let Ok(reminder) = loaded {
                all.push(reminder);
            }
        })?;
        self.db.execute("DELETE FROM holidays", [])?;
        self.known_workdays.borrow_mut().clear();
        for reminder in &all {
            self.update(reminder)?;
        }
        Ok(())
    }
}
