//! The part of the upgrade to format 3 that needs zones and schedules. `released` has the rules.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::params;

use super::field::{Field, given, list};
use super::history::Place;
use super::released::{self, Notes, Order, Progress};
use super::{Store, row};
use crate::reminder::{Act, Answer, Entry, Ledger, Parts, Reminder, ReminderId, Serial};
use crate::zone::{Instant, Zone};

/// A reminder as it was before a change in the journal or, with no change, as it is.
struct Stage {
    change: Option<i64>,
    parts: Parts,
    zone: Zone,
}

/// For each change, the id of the history row before its first, and that of its last.
type HistoryRanges = BTreeMap<i64, (i64, i64)>;

impl Store {
    pub(super) fn upgrade_reminders(&self) -> Result<()> {
        let mut statement = self.db.prepare("SELECT id FROM reminders UNION SELECT id FROM former_reminders")?;
        let ids: Vec<i64> = statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let mut ranges = self.take_history_ranges()?;
        for id in ids.into_iter().map(ReminderId) {
            self.upgrade_reminder(id, ranges.remove(&id).unwrap_or_default())?;
        }
        Ok(())
    }

    /// For each reminder and change, the history rows that the change wrote: after one id, and through another.
    fn take_history_ranges(&self) -> Result<BTreeMap<ReminderId, HistoryRanges>> {
        let mut ranges: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        let mut statement = self.db.prepare("SELECT reminder, change, answers FROM touched")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let range: String = row.get(2)?;
            let (after, last) = range.split_once(',').unwrap_or_default();
            ranges.entry(ReminderId(row.get(0)?)).or_default().insert(row.get(1)?, (after.parse()?, last.parse()?));
        }
        self.db.execute("UPDATE touched SET answers = NULL", [])?;
        Ok(ranges)
    }

    /// Each change in the journal gets the answers that lead from the state before it to the next state, so that `undo`
    /// reverses it like any other.
    fn upgrade_reminder(&self, id: ReminderId, ranges: HistoryRanges) -> Result<()> {
        let mut stages = self.stages(id)?;
        let Some(last) = stages.pop() else { return Ok(()) };
        let place = last.change.map_or(Place::History, Place::Journal);
        let notes = self.make_notes(place, id)?;
        let mut ledger = Ledger::default();
        let mut previous_change = None;
        for stage in stages.iter().chain([&last]) {
            let mut added = step_to(&mut ledger, stage.parts.ledger.answers(), stage.parts.origin.created_at);
            if let Some((change, (after, through))) = previous_change.and_then(|change| ranges.get_key_value(&change)) {
                added
                    .extend(notes.iter().filter(|(row, _)| row > after && row <= through).map(|(_, note)| note.serial));
                let sql = "UPDATE touched SET answers = ?3 WHERE change = ?1 AND reminder = ?2";
                self.db.execute(sql, params![change, id.0, list(added)])?;
            }
            previous_change = stage.change;
        }
        for Stage { change, parts, zone } in stages {
            if let Ok(former) = Reminder::restore(parts, zone) {
                row::convert(&self.db, change, id, &former)?;
            }
        }
        let notes = notes.into_iter().map(|(_, note)| note).collect();
        self.finish_upgrade(place, id, Parts { ledger, ..last.parts }, last.zone, notes)
    }

    /// A row that cannot be read is left out. It stays in the table, and is reported by each command as it was before.
    fn stages(&self, id: ReminderId) -> Result<Vec<Stage>> {
        let columns = &*row::COLUMNS;
        let mut statement = self.db.prepare_cached(&format!(
            "SELECT * FROM (SELECT {columns}, change FROM former_reminders WHERE id = ?1
             UNION ALL SELECT {columns}, NULL FROM reminders WHERE id = ?1) ORDER BY change NULLS LAST"
        ))?;
        let mut rows = statement.query([id.0])?;
        let mut stages = Vec::new();
        while let Some(row) = rows.next()? {
            let change: Option<i64> = row.get("change")?;
            let progress: Result<Progress> = given(Field(row.get_ref("delivery")?).json());
            let (Ok(progress), Ok((origin, details, schedule))) = (progress, row::definition(row, self)) else {
                if change.is_none() {
                    return Ok(Vec::new());
                }
                continue;
            };
            // A zone whose file is missing just now must not cost the reminder its progress.
            let zone = self.zones.of(schedule.zone.as_deref()).unwrap_or_default();
            stages.push(Stage { change, parts: progress.convert(origin, details, schedule, &zone), zone });
        }
        Ok(stages)
    }

    /// Gives a serial to each row of what the user did. Returns the answers, each with the id of its row.
    fn make_notes(&self, place: Place, id: ReminderId) -> Result<Vec<(i64, Answer)>> {
        let mut notes = Notes::default();
        let mut made = Vec::new();
        for row in self.log_rows(place, id)?.into_iter().filter(|row| row.entry.outcome.is_the_users()) {
            let note = notes.answer(row.at, row.entry, &row.message);
            self.make_an_answer_of(place, row.place, &note)?;
            made.push((row.place, note));
        }
        Ok(made)
    }

    fn finish_upgrade(
        &self,
        place: Place,
        id: ReminderId,
        mut parts: Parts,
        zone: Zone,
        notes: Vec<Answer>,
    ) -> Result<()> {
        let history: Vec<(Instant, Entry)> = self.rows_in(place, id)?.iter().map(|row| (row.at, row.entry)).collect();
        if let Some(misses) = released::misses_in(&history, &parts, &zone) {
            parts.ledger.insert(misses);
        }
        if parts.delivery.shown.is_none() {
            parts.delivery.shown = released::last_shown_in(&history, &parts.schedule, &zone);
        }
        let Ok(mut reminder) = Reminder::restore(parts, zone) else { return Ok(()) };
        reminder.id = id;
        self.save_answers(place, &reminder)?;
        reminder.take_whole_ledger(notes);
        let change = if let Place::Journal(change) = place { Some(change) } else { None };
        row::convert(&self.db, change, id, &reminder)
    }

    /// Finishes a reminder of a released backup, once that and its history are in the store.
    pub fn upgrade_restored(&self, id: ReminderId) -> Result<()> {
        let Some(Ok(reminder)) = self.load(id)? else { return Ok(()) };
        let notes = self.make_notes(Place::History, id)?.into_iter().map(|(_, note)| note).collect();
        let zone = reminder.zone().clone();
        self.finish_upgrade(Place::History, id, self.with_whole_ledger(reminder)?.into_parts(), zone, notes)
    }
}

/// Adds to a ledger what leaves just the `wanted` answers in force, and returns the serials of what it added.
fn step_to(ledger: &mut Ledger, wanted: &[Answer], at: Instant) -> Vec<Serial> {
    let is_wanted = |serial: Serial| wanted.iter().any(|answer| answer.serial == serial);
    let retracted = ledger.retracted();
    let mut to_retract: Vec<Serial> = ledger.in_force().map(|it| it.serial).filter(|it| !is_wanted(*it)).collect();
    for answer in ledger.answers() {
        if matches!(answer.act, Act::Retract(of) if is_wanted(of)) && !retracted.contains(&answer.serial) {
            to_retract.push(answer.serial);
        }
    }
    let mut added = Vec::new();
    for serial in to_retract {
        let counter = (ledger.counter + 1).max(Order::Retraction as i64);
        let retraction = Answer::new(counter, at, Act::Retract(serial), None, String::new());
        added.push(retraction.serial);
        ledger.insert(retraction);
    }
    for answer in wanted {
        if ledger.insert(answer.clone()) {
            added.push(answer.serial);
        }
    }
    added
}
