//! A reminder's progress as release 0.2 kept it, in its database, its backup and its tasks.
//!
//! That release kept a cursor, and no answers. `conversion.rs` turns its state into answers that have no row in the
//! history, and `history.rs` its history into answers that do nothing. The serials depend only on the content of the
//! answers, so two machines that upgrade the same reminder get the same ones.
//!
//! The field names are those of the released format, and must not change. Each `expecting` keeps the suffix of a
//! type's name out of the error that a user sees for a malformed backup.

mod conversion;
mod history;

use serde::Deserialize;

pub(super) use conversion::ReplayOrder;
pub(crate) use history::Notes;
pub(super) use history::{last_shown_in, misses_in};

use crate::base::problem::{Problem, refuse};
use crate::reminder::{Details, Origin, Reminder};
use crate::schedule::{Moment, Schedule, in_range};
use crate::zone::{Instant, Zone};

/// How far a change of zone can move a wall-clock time against an instant.
const ZONE_SPREAD: chrono::TimeDelta = chrono::TimeDelta::hours(26);

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Progress")]
pub(crate) struct ProgressV2 {
    pub state: StateV2,
    pub waiting: Option<WaitingV2>,
    pub pause: Option<PauseV2>,
    /// The calendar's occurrences before this were in the past of the cursor. With `None`, all of them were.
    pub open_from: Option<Moment>,
    pub last: Option<Moment>,
    pub skips: Vec<Skipped>,
    /// The occurrences that were set apart from the calendar, by a move, a snooze or an early answer.
    pub slots: Vec<SlotV2>,
    pub warned_through: Moment,
    pub warning: Option<Warned>,
    pub heads_up_through: Moment,
    pub last_done: Option<Instant>,
    pub changed_at: Instant,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StateV2 {
    Running,
    Stopped,
    /// A task says "ended".
    #[serde(alias = "ended")]
    Finished,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Waiting")]
pub(crate) struct WaitingV2 {
    pub key: Moment,
    pub due: Instant,
    pub rang: Moment,
    pub told_at: Instant,
    pub nags: u32,
    pub snoozed_until: Option<Moment>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Pause")]
pub(crate) struct PauseV2 {
    pub from: Option<Moment>,
    pub until: Option<Moment>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Skipped {
    first: Moment,
    last: Moment,
}

/// One occurrence that was set apart from the calendar.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Slot")]
pub(crate) struct SlotV2 {
    pub key: Moment,
    pub due: Moment,
    pub snoozed_until: Option<Moment>,
    pub held_until: Option<Moment>,
    pub missed: u32,
    pub fate: FateV2,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FateV2 {
    Open,
    /// It had rung, and was not answered.
    Passed,
    Done,
    Skipped,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Warned {
    pub key: Moment,
    pub due: Instant,
    pub told_at: Instant,
    pub snoozed_until: Option<Moment>,
}

impl ProgressV2 {
    /// Makes the reminder of a backup. A state that the release could not have written is refused.
    pub(crate) fn restore(
        &self,
        origin: Origin,
        details: Details,
        schedule: Schedule,
        zone: Zone,
    ) -> Result<Reminder, Problem> {
        let mut times = vec![self.changed_at, origin.created_at];
        if let Some(waiting) = self.waiting {
            times.extend([waiting.due, waiting.told_at]);
        }
        if !times.iter().all(in_range) || !schedule.is_sound() {
            return Err(refuse("a time is out of range, or the schedule is an impossible one"));
        }
        self.check(&zone)?;
        Reminder::restore(self.convert(origin, details, schedule, &zone), zone)
    }

    fn check(&self, zone: &Zone) -> Result<(), Problem> {
        if self.state != StateV2::Running && (self.waiting.is_some() || self.pause.is_some()) {
            return Err(refuse("it has ended, but is also waiting or paused"));
        }
        if self.state == StateV2::Running
            && self.open_from.is_none()
            && self.waiting.is_none()
            && self.open_slots().count() == 0
        {
            return Err(refuse("it is active, but nothing is waiting or to come"));
        }
        if self.has_an_early_snooze(zone) {
            return Err(refuse("a snooze ends before its occurrence is due"));
        }
        Ok(())
    }

    /// Whether a snooze ends before its occurrence is due, by more than a change of zone can explain.
    fn has_an_early_snooze(&self, zone: &Zone) -> bool {
        if let Some(waiting) = self.waiting
            && let Some(until) = waiting.snoozed_until
            && until.instant(zone) + ZONE_SPREAD < waiting.due
        {
            return true;
        }
        for slot in self.open_slots() {
            if let Some(until) = slot.snoozed_until.or(slot.held_until)
                && until.instant(zone) + ZONE_SPREAD < slot.due.instant(zone)
            {
                return true;
            }
        }
        false
    }

    fn open_slots(&self) -> impl Iterator<Item = &SlotV2> {
        self.slots.iter().filter(|slot| slot.fate == FateV2::Open)
    }
}
