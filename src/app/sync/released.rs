//! The payloads and links that release 0.2 wrote, which are only read. That release compared each side with the state
//! at the last sync, and had neither a ledger nor versions for fields.

use serde::Deserialize;

use crate::app::backup::{WrittenRow, WrittenSchedule};
use crate::base::problem::Problem;
use crate::ical::Snapshot;
use crate::reminder::{Delivery, Details, Origin, Reminder, Serial};
use crate::schedule::{Moment, Schedule};
use crate::store::released::{FateV2, Notes, PauseV2, ProgressV2, Skipped, SlotV2, StateV2, WaitingV2};
use crate::system::context::Context;
use crate::zone::{Instant, Zone};

/// The counters for the versions of fields that have changed since the last sync under that release. The server's is
/// higher, so that its changes win, as they did then.
pub(super) const OUR_CHANGES: i64 = 1;
pub(super) const THEIR_CHANGES: i64 = 2;

#[derive(Deserialize)]
pub(super) struct PayloadV1 {
    pub origin: Origin,
    pub version: VersionV1,
    #[serde(rename = "face")]
    pub snapshot: Snapshot,
}

#[derive(Deserialize)]
pub(super) struct LinkV1 {
    pub body: Option<String>,
    /// The reminder as the server had it.
    pub theirs: VersionV1,
    /// The reminder as this machine had it just after the sync.
    pub seen: SharedState,
    pub is_stale: bool,
}

#[derive(Deserialize)]
pub(super) struct VersionV1 {
    pub shared: SharedState,
    /// It is empty for a task that no nudj had written.
    pub writes: Vec<String>,
}

/// All of a reminder that was synced.
#[derive(Deserialize)]
pub(super) struct SharedState {
    details: Details,
    schedule: WrittenSchedule,
    standing: StateV2,
    pause: Option<PauseV2>,
    skips: Vec<Skipped>,
    /// An unanswered one is `Fate::Open`, whether or not it had rung.
    #[serde(rename = "marks")]
    occurrences: Vec<SlotV2>,
    last_done: Option<Instant>,
    log: Vec<WrittenRow>,
    position: Position,
}

/// How far the machine that wrote it had come.
#[derive(Deserialize)]
struct Position {
    opens: Option<Moment>,
    waiting: Option<Moment>,
    heads_up_through: Option<Moment>,
}

/// The answers that `earlier` has and `later` lacks, among those that stand for a state and not for a row of the
/// history. Release 0.2 took back an answer, a skip or a pause by leaving it out, so these have to be retracted.
pub(super) fn left_out(earlier: &Reminder, later: &Reminder) -> Vec<Serial> {
    let mut serials = Vec::new();
    for answer in earlier.ledger().in_force() {
        if answer.entry.is_none() && !later.ledger().in_force().any(|kept| kept.serial == answer.serial) {
            serials.push(answer.serial);
        }
    }
    serials
}

impl SharedState {
    /// Converts it to a reminder with a ledger, by way of the `ProgressV2` that the same release kept in its database.
    pub(super) fn restore(
        mut self,
        origin: Origin,
        written_at: Instant,
        context: &Context,
    ) -> Result<Reminder, Problem> {
        let (schedule, zone) = self.schedule.restore(context)?;
        let Position { opens, waiting, heads_up_through } = self.position;
        let waiting = waiting.map(|key| take_waiting(key, &mut self.occurrences, &zone));
        for occurrence in &mut self.occurrences {
            if occurrence.fate == FateV2::Open && has_rung(occurrence, opens, &schedule, &zone) {
                occurrence.fate = FateV2::Passed;
            }
        }
        let start = schedule.moment_at(written_at, &zone);
        let progress = ProgressV2 {
            state: self.standing,
            waiting,
            pause: self.pause,
            open_from: if self.standing == StateV2::Finished { None } else { opens },
            last: None,
            skips: self.skips,
            slots: self.occurrences,
            warned_through: start,
            warning: None,
            heads_up_through: heads_up_through.unwrap_or(start),
            last_done: self.last_done,
            changed_at: written_at,
        };
        self.details.check()?;
        let mut parts = progress.convert(origin, self.details, schedule, &zone);
        let mut notes = Notes::default();
        for row in self.log {
            if let Some(entry) = row.entry() {
                parts.ledger.insert(notes.answer(row.at, entry, &parts.details.message));
            }
        }
        parts.delivery = Delivery::new(parts.schedule.moment_at(context.now(), &zone), context.now());
        Reminder::restore(parts, zone)
    }
}

/// Whether an occurrence of a series was to ring before `opens`, the first time that had not rung yet.
fn has_rung(occurrence: &SlotV2, opens: Option<Moment>, schedule: &Schedule, zone: &Zone) -> bool {
    let ring = occurrence.snoozed_until.or(occurrence.held_until).unwrap_or(occurrence.due);
    schedule.is_series() && opens.is_none_or(|opens| ring.instant(zone) < opens.instant(zone))
}

/// Builds the waiting occurrence. Its snooze and its move were kept with the other occurrences, so they are taken from
/// there, and that entry is closed.
fn take_waiting(key: Moment, occurrences: &mut [SlotV2], zone: &Zone) -> WaitingV2 {
    let due = key.instant(zone);
    let mut waiting = WaitingV2 { key, due, rang: key, told_at: due, nags: 0, snoozed_until: None };
    if let Some(entry) = occurrences.iter_mut().find(|each| each.key.instant(zone) == due && each.fate == FateV2::Open)
    {
        entry.fate = FateV2::Passed;
        waiting.due = entry.due.instant(zone);
        waiting.snoozed_until = entry.snoozed_until;
    }
    waiting
}
