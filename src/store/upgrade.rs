//! The part of the upgrade to format 3 that needs zones and schedules. `released` has the rules.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::params;

use super::field::{ColumnValue, list, required};
use super::history::HistoryTable;
use super::released::{self, Notes, ProgressV2, ReplayOrder};
use super::{Store, row};
use crate::reminder::{Act, Answer, Entry, Ledger, Parts, Reminder, ReminderId, Serial};
use crate::zone::{Instant, Zone};

/// A reminder as it was before a change in the journal or, with no change, as it is.
struct Stage {
    change: Option<i64>,
    parts: Parts,
    zone: Zone,
}

/// For each change, the history rows that it wrote: those with an id above the first number, through the second.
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

    /// Reads the ranges that the migration has left in `touched.answers`, and clears that column for the serials.
    fn take_history_ranges(&self) -> Result<BTreeMap<ReminderId, HistoryRanges>> {
        let mut ranges: BTreeMap<ReminderId, HistoryRanges> = BTreeMap::new();
        let mut statement = self.db.prepare("SELECT reminder, change, answers FROM touched")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let range: String = row.get(2)?;
            let (after, last) = range.split_once(',').unwrap_or_default();
            let of_reminder = ranges.entry(ReminderId(row.get(0)?)).or_default();
            of_reminder.insert(row.get(1)?, (after.parse()?, last.parse()?));
        }
        self.db.execute("UPDATE touched SET answers = NULL", [])?;
        Ok(ranges)
    }

    /// Converts a reminder and the journal's copies of it.
    ///
    /// Each change in the journal gets the answers that lead from the stage before it to the next stage, so that `undo`
    /// reverses it like any other. For example, if the copy before change 7 is not paused and the next stage is, change
    /// 7 is given the pause. If the stage after that is running again, the next change is given a retraction of it.
    fn upgrade_reminder(&self, id: ReminderId, ranges: HistoryRanges) -> Result<()> {
        let mut stages = self.stages(id)?;
        let Some(last) = stages.pop() else { return Ok(()) };
        let table = last.change.map_or(HistoryTable::Current, HistoryTable::Journal);
        let notes = self.make_notes(table, id)?;
        let mut ledger = Ledger::default();
        let mut previous_change = None;
        for stage in stages.iter().chain([&last]) {
            let mut added = step_to(&mut ledger, stage.parts.ledger.answers(), stage.parts.origin.created_at);
            if let Some(change) = previous_change
                && let Some((after, through)) = ranges.get(&change)
            {
                for (row, note) in &notes {
                    if row > after && row <= through {
                        added.push(note.serial);
                    }
                }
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
        self.finish_upgrade(table, id, Parts { ledger, ..last.parts }, last.zone, notes)
    }

    /// Returns the stages of a reminder, oldest first. A copy in the journal that cannot be read is left out. If the
    /// reminder's own row cannot be read, there are none: the row stays, and each command reports it as it did before.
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
            let progress: Result<ProgressV2> = required(ColumnValue(row.get_ref("delivery")?).json());
            let definition = row::definition(row, self);
            let (Ok(progress), Ok((origin, details, schedule))) = (progress, definition) else {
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
    fn make_notes(&self, table: HistoryTable, id: ReminderId) -> Result<Vec<(i64, Answer)>> {
        let mut notes = Notes::default();
        let mut made = Vec::new();
        for row in self.log_rows(table, id)? {
            if !row.entry.outcome.is_the_users() {
                continue;
            }
            let note = notes.answer(row.at, row.entry, &row.message);
            self.make_an_answer_of(table, row.place, &note)?;
            made.push((row.place, note));
        }
        Ok(made)
    }

    /// Adds what only the history knows, which is the misses and what was last shown, and stores the reminder.
    fn finish_upgrade(
        &self,
        table: HistoryTable,
        id: ReminderId,
        mut parts: Parts,
        zone: Zone,
        notes: Vec<Answer>,
    ) -> Result<()> {
        let history: Vec<(Instant, Entry)> = self.rows_in(table, id)?.iter().map(|row| (row.at, row.entry)).collect();
        if let Some(misses) = released::misses_in(&history, &parts, &zone) {
            parts.ledger.insert(misses);
        }
        if parts.delivery.shown.is_none() {
            parts.delivery.shown = released::last_shown_in(&history, &parts.schedule, &zone);
        }
        let Ok(mut reminder) = Reminder::restore(parts, zone) else { return Ok(()) };
        reminder.id = id;
        self.save_answers(table, &reminder)?;
        reminder.take_whole_ledger(notes);
        let change = if let HistoryTable::Journal(change) = table { Some(change) } else { None };
        row::convert(&self.db, change, id, &reminder)
    }

    /// Finishes a reminder of a released backup, once that and its history are in the store.
    pub(crate) fn upgrade_restored(&self, id: ReminderId) -> Result<()> {
        let Some(Ok(reminder)) = self.load(id)? else { return Ok(()) };
        let notes = self.make_notes(HistoryTable::Current, id)?.into_iter().map(|(_, note)| note).collect();
        let zone = reminder.zone().clone();
        self.finish_upgrade(HistoryTable::Current, id, self.with_whole_ledger(reminder)?.into_parts(), zone, notes)
    }
}

/// Adds to a ledger what leaves just the `wanted` answers in force, and returns the serials of what it added.
fn step_to(ledger: &mut Ledger, wanted: &[Answer], at: Instant) -> Vec<Serial> {
    let is_wanted = |serial: Serial| wanted.iter().any(|answer| answer.serial == serial);
    let retracted = ledger.retracted();
    let mut to_retract = Vec::new();
    for answer in ledger.in_force() {
        if !is_wanted(answer.serial) {
            to_retract.push(answer.serial);
        }
    }
    // A wanted answer that an earlier stage retracted comes back by the retraction of that retraction.
    for answer in ledger.answers() {
        if matches!(answer.act, Act::Retract(of) if is_wanted(of)) && !retracted.contains(&answer.serial) {
            to_retract.push(answer.serial);
        }
    }
    let mut added = Vec::new();
    for serial in to_retract {
        let counter = (ledger.counter + 1).max(ReplayOrder::Retraction as i64);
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
