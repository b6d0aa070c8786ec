//! How far a reminder has come. A reminder takes this only through `Reminder::restore`, which checks it.
//!
//! Times that follow the calendar are moments, so that a change of zone neither repeats nor loses anything.

use serde::Serialize;

use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, in_range};
use crate::zone::{Instant, Zone};

/// How far a change of zone can move a wall-clock time against an instant.
const ZONE_SPREAD: chrono::TimeDelta = chrono::TimeDelta::hours(26);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub life: Life,
    /// The calendar's occurrences before this have had their turn. `None` when all of them have.
    pub open_from: Option<Moment>,
    /// The latest occurrence that has had its turn.
    pub last: Option<Moment>,
    /// In the order in which they were made.
    pub skips: Vec<Skipped>,
    pub slots: Vec<Slot>,
    /// Warnings up to this time are not given.
    pub warned_through: Moment,
    /// The latest warning given.
    pub warning: Option<Warning>,
    /// Heads-ups up to this time are not given.
    pub heads_up_through: Moment,
    pub last_done: Option<Instant>,
    /// The latest clock reading under which it changed.
    pub changed_at: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Running { waiting: Option<Fired>, pause: Option<Pause> },
    Ended(Why),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    /// Nothing is to come, and nothing is waiting.
    Finished,
    Stopped,
}

/// What the user is told that a reminder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Paused,
    Stopped,
    Finished,
}

serde_plain::derive_display_from_serialize!(State);

/// An occurrence that fired and is not answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fired {
    /// Its scheduled time, which with the reminder's uid names an occurrence wherever it is moved.
    pub key: Moment,
    pub due: Instant,
    /// When it was last to fire: later than `due` after a snooze or a pause.
    pub rang: Moment,
    /// When the user was last told of it.
    pub told_at: Instant,
    /// How many times it has nagged since it rang.
    pub nags: u32,
    pub snoozed_until: Option<Moment>,
}

/// It stays here after its end until another pause or schedule takes its place, so that a wrong clock cannot end it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pause {
    /// `None` covers what was overdue too.
    pub from: Option<Moment>,
    /// `None` lasts until `resume`.
    pub until: Option<Moment>,
}

/// The calendar's occurrences from `first` through `last` do not fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub first: Moment,
    pub last: Moment,
}

/// One occurrence that is set apart from the calendar, and takes the place of its key there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub key: Moment,
    /// The key, unless it was moved.
    pub due: Moment,
    pub delay: Option<Delay>,
    /// How many earlier occurrences passed unshown before it was set apart.
    pub missed: u32,
    pub fate: Fate,
}

/// Why an occurrence fires later than it is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    Snoozed(Moment),
    /// Kept back by a pause.
    Held(Moment),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Still to fire.
    Open,
    /// It has had its turn, and is not answered.
    Passed,
    Done,
    Skipped,
}

/// Notice that was given of a coming occurrence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    pub key: Moment,
    /// The due time that it named.
    pub due: Instant,
    pub told_at: Instant,
    pub snoozed_until: Option<Moment>,
}

impl Delay {
    pub fn until(self) -> Moment {
        let (Self::Snoozed(until) | Self::Held(until)) = self;
        until
    }
}

impl Slot {
    pub fn new(key: Moment) -> Self {
        Self { key, due: key, delay: None, missed: 0, fate: Fate::Open }
    }

    /// When it fires, unless a pause is in the way.
    pub fn rings(&self) -> Moment {
        self.delay.map_or(self.due, Delay::until)
    }
}

impl Progress {
    pub fn waiting(&self) -> Option<Fired> {
        match self.life {
            Life::Running { waiting, .. } => waiting,
            Life::Ended(_) => None,
        }
    }

    pub fn pause(&self) -> Option<Pause> {
        match self.life {
            Life::Running { pause, .. } => pause,
            Life::Ended(_) => None,
        }
    }

    /// Does nothing to one that has ended.
    pub(super) fn set_waiting(&mut self, fired: Option<Fired>) {
        if let Life::Running { waiting, .. } = &mut self.life {
            *waiting = fired;
        }
    }

    /// Does nothing to one that has ended.
    pub(super) fn set_pause(&mut self, new: Option<Pause>) {
        if let Life::Running { pause, .. } = &mut self.life {
            *pause = new;
        }
    }

    pub(super) fn open_slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| slot.fate == Fate::Open)
    }

    /// Checks what the types cannot.
    pub(super) fn check(&self, zone: &Zone) -> Result<(), Problem> {
        let (waiting, warning) = (self.waiting(), self.warning);
        let instants = [self.last_done, Some(self.changed_at)]
            .into_iter()
            .chain([waiting.map(|fired| fired.due), waiting.map(|fired| fired.told_at)])
            .chain([warning.map(|warning| warning.due), warning.map(|warning| warning.told_at)]);
        let is_early = |until: Moment, due: Instant| until.instant(zone) + ZONE_SPREAD < due;
        let is_empty = self.open_from.is_none() && waiting.is_none() && self.open_slots().next().is_none();
        let cause = if !instants.flatten().all(|at| in_range(&at)) {
            "a time is out of range"
        } else if matches!(self.life, Life::Running { .. }) && is_empty {
            "it is active, but nothing is waiting or to come"
        } else if waiting.is_some_and(|fired| fired.snoozed_until.is_some_and(|until| is_early(until, fired.due)))
            || self.open_slots().any(|slot| is_early(slot.rings(), slot.due.instant(zone)))
        {
            "a snooze ends before its occurrence is due"
        } else {
            return Ok(());
        };
        Err(refuse(cause))
    }
}
