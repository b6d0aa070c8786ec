//! The entries of a backup's `reminders` and `history`, in versions 2 and 3.

use serde::{Deserialize, Serialize};

use super::schedule::WrittenSchedule;
use crate::base::problem::Problem;
use crate::reminder::{
    Act, Answer, Delivery, Details, Entry, Ledger, Origin, Outcome, Parts, Reminder, ReminderId, Serial, Timing,
    Versions,
};
use crate::schedule::{Moment, in_range};
use crate::store::StoredRow;
use crate::store::released::ProgressV2;
use crate::system::context::Context;
use crate::zone::Instant;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenReminder {
    pub id: ReminderId,
    uid: String,
    source: Option<String>,
    is_event: bool,
    created_at: Instant,
    details: Details,
    schedule: WrittenSchedule,
    timing: Timing,
    versions: Versions,
    counter: i64,
    settled: Option<Moment>,
    answers: Vec<Answer>,
    delivery: Delivery,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReminderOfVersion2 {
    pub id: ReminderId,
    uid: String,
    source: Option<String>,
    is_event: bool,
    created_at: Instant,
    details: Details,
    schedule: WrittenSchedule,
    progress: ProgressV2,
}

/// A row of the history. Earlier versions have none of the last four fields.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenRow {
    id: ReminderId,
    outcome: Option<Outcome>,
    due: Option<Instant>,
    pub at: Instant,
    missed: u32,
    /// Only version 2 has it.
    #[serde(skip_serializing)]
    since: Option<Instant>,
    until: Option<Instant>,
    #[serde(default)]
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<(Serial, Act)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    retracted: bool,
}

impl From<&Reminder> for WrittenReminder {
    fn from(reminder: &Reminder) -> Self {
        let Origin { uid, source, is_event, created_at } = reminder.origin.clone();
        let ledger = reminder.short_ledger();
        Self {
            id: reminder.id,
            uid,
            source,
            is_event,
            created_at,
            details: reminder.details.clone(),
            schedule: reminder.schedule_as_set().clone().into(),
            timing: *reminder.timing(),
            versions: reminder.versions().clone(),
            counter: ledger.counter,
            settled: ledger.settled,
            answers: ledger.answers().to_vec(),
            delivery: reminder.delivery().clone(),
        }
    }
}

impl WrittenReminder {
    pub(super) fn restore(self, context: &Context) -> Result<Reminder, Problem> {
        let Self { uid, source, is_event, created_at, details, timing, versions, delivery, .. } = self;
        let (schedule, zone) = self.schedule.restore(context)?;
        let origin = Origin { uid, source, is_event, created_at };
        let ledger = Ledger::new(self.answers, self.counter, self.settled);
        Reminder::restore(Parts { origin, details, schedule, timing, versions, ledger, delivery }, zone)
    }
}

impl ReminderOfVersion2 {
    pub(super) fn restore(self, context: &Context) -> Result<Reminder, Problem> {
        let Self { uid, source, is_event, created_at, .. } = self;
        let (schedule, zone) = self.schedule.restore(context)?;
        self.progress.restore(Origin { uid, source, is_event, created_at }, self.details, schedule, zone)
    }
}

impl WrittenRow {
    /// It is `None` for a row that has no outcome.
    pub(crate) fn entry(&self) -> Option<Entry> {
        Some(Entry { outcome: self.outcome?, due: self.due, missed: self.missed, until: self.until })
    }

    pub(super) fn is_in_range(&self) -> bool {
        let times = [Some(self.at), self.due, self.since, self.until];
        if !times.iter().flatten().all(in_range) {
            return false;
        }
        let Some((serial, act)) = self.answer.clone() else { return true };
        Answer { serial, at: self.at, act, entry: None, message: String::new() }.is_in_range()
    }
}

impl From<StoredRow> for WrittenRow {
    fn from(StoredRow { id, at, entry, message, remark, answer, is_retracted }: StoredRow) -> Self {
        Self {
            id,
            outcome: entry.map(|entry| entry.outcome),
            due: entry.and_then(|entry| entry.due),
            at,
            missed: entry.map_or(0, |entry| entry.missed),
            since: None,
            until: entry.and_then(|entry| entry.until),
            message,
            remark,
            answer,
            retracted: is_retracted,
        }
    }
}

impl From<WrittenRow> for StoredRow {
    fn from(row: WrittenRow) -> Self {
        let entry = row.entry();
        let WrittenRow { id, at, message, remark, answer, retracted, .. } = row;
        Self { id, at, entry, message, remark, answer, is_retracted: retracted }
    }
}
