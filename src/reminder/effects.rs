//! What the answers in a ledger add up to. `replay` works this out, and `layout` turns it into rings.

use std::collections::{BTreeMap, BTreeSet};

use super::{Serial, Stretch};
use crate::schedule::{Key, Moment};
use crate::zone::{Instant, SECOND};

#[derive(Clone, Debug, Default)]
pub(super) struct Effects {
    /// The occurrences that an answer names, by their scheduled time under the present schedule.
    pub occurrences: BTreeMap<Instant, OccurrenceState>,
    /// The stretches in which the calendar is skipped, oldest answer first.
    pub skips: Vec<SkippedStretch>,
    /// The stretches in which a snooze, which has since ended, kept later occurrences from ringing.
    pub snoozed_over: Vec<Stretch>,
    /// When the snooze of a warning ends, by the scheduled time of its occurrence.
    pub warning_snoozes: BTreeMap<Instant, Instant>,
    pub pauses: Vec<Suspension>,
    pub stops: Vec<Suspension>,
    /// Every ring before this time was shown on a machine that then paused the reminder.
    pub shown_before: Option<Instant>,
    pub replaced_before: ReplacedBefore,
    /// For a repeat after done, the time from which the wait for the next occurrence is measured.
    pub counts_from: Option<Instant>,
    /// For a repeat after done, the `done` or `skip` that last set `counts_from`.
    pub counted_by: Option<Serial>,
    /// For a repeat after done, the answered occurrences. Each uses up one of a limited count.
    pub used: BTreeSet<Instant>,
    pub last_done: Option<(Instant, Serial)>,
    /// The first time at which the reminder derives differently, even if nobody touches it.
    pub changes_at: Option<Instant>,
}

/// What the answers have made of one occurrence.
#[derive(Clone, Copy, Debug)]
pub(super) struct OccurrenceState {
    /// The key that the first answer used. Later answers use the same, so that all follow an edit together.
    pub key: Key,
    pub scheduled: Moment,
    /// The same as `scheduled`, unless it was moved or kept.
    pub due: Moment,
    pub resolution: Resolution,
    /// When it was last answered.
    pub answered_at: Option<Instant>,
    pub placement: DueSource,
    pub snooze: Option<Snoozed>,
    /// How many earlier occurrences passed unshown before an edit kept it.
    pub missed: u32,
}

/// How an occurrence has ended, if it has. When answers disagree, the variant that is listed later wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Resolution {
    Open,
    /// The reminder was stopped while it was unanswered.
    Dropped,
    /// A change of holidays has moved it to another day, or has moved one that was already shown to its day.
    Vacated,
    Skipped,
    Done,
}

/// What gives an occurrence its due time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DueSource {
    /// The schedule does.
    OnCalendar,
    /// The schedule changed while it was unanswered, and it has kept the time that it had.
    Kept,
    /// The user does, with `move`.
    Moved,
}

/// The snooze that is in force for an occurrence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Snoozed {
    pub until: Moment,
    /// Whether the occurrence was already due when it was snoozed.
    pub was_due: bool,
    /// Whether later occurrences stay silent while the snooze lasts.
    pub passes_over: bool,
}

#[derive(Clone, Debug)]
pub(super) struct SkippedStretch {
    pub stretch: Stretch,
    pub answered_at: Instant,
}

/// A pause or a stop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Suspension {
    pub serial: Serial,
    pub begins: Instant,
    /// The first time that it silences. That is before it begins if an occurrence was overdue then.
    pub covers_from: Instant,
    pub until: Option<Instant>,
}

/// The times before which unanswered occurrences are over, because a later one was answered after it fell due. There is
/// one for each way in which an occurrence is laid out. `Replay::close` has an example.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ReplacedBefore {
    /// For the occurrences that simply follow the schedule.
    pub calendar: Option<Instant>,
    /// For those that were kept or snoozed.
    pub others: Option<Instant>,
    /// For those that were moved. A move can put one before an occurrence that is already answered, so only an answer
    /// that was given after its new time replaces it.
    pub moved: Option<Instant>,
}

impl OccurrenceState {
    /// An occurrence that no answer has touched.
    pub(super) fn open(scheduled: Moment) -> Self {
        Self {
            key: Key::exact(scheduled),
            scheduled,
            due: scheduled,
            resolution: Resolution::Open,
            answered_at: None,
            placement: DueSource::OnCalendar,
            snooze: None,
            missed: 0,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.resolution == Resolution::Open
    }

    pub(super) fn is_moved(&self) -> bool {
        self.placement == DueSource::Moved
    }

    pub(super) fn is_on_calendar(&self) -> bool {
        self.placement == DueSource::OnCalendar
    }

    /// Whether it is still open, or was left open by a stop.
    pub(super) fn is_unanswered(&self) -> bool {
        self.resolution <= Resolution::Dropped
    }

    pub(super) fn is_unanswered_off_calendar(&self) -> bool {
        self.is_unanswered() && !self.is_on_calendar()
    }
}

impl Suspension {
    /// The stretch that it silences.
    pub(super) fn covered(&self) -> Stretch {
        match self.until {
            Some(until) => self.covers_from..=until - SECOND,
            None => self.covers_from..=Instant::MAX_UTC,
        }
    }

    pub(super) fn is_over(&self, now: Instant) -> bool {
        self.until.is_some_and(|until| until <= now)
    }

    /// Whether its start is known. Release 0.2 and earlier did not store the start of a pause.
    pub(super) fn has_known_start(&self) -> bool {
        self.covers_from > Instant::MIN_UTC
    }
}

impl ReplacedBefore {
    /// Moves each of the three times on to the one in `other`, where that is later.
    pub(super) fn advance(&mut self, other: Self) {
        self.calendar = self.calendar.max(other.calendar);
        self.others = self.others.max(other.others);
        self.moved = self.moved.max(other.moved);
    }
}

impl Effects {
    pub(super) fn is_stopped(&self) -> bool {
        self.stops.last().is_some_and(|stop| stop.until.is_none())
    }

    /// Whether a time is within a skipped stretch. The skip of a single occurrence is in `occurrences` instead.
    pub(super) fn is_skipped(&self, at: Instant) -> bool {
        self.skips.iter().any(|skip| skip.stretch.contains(&at))
    }

    /// The resolution of the occurrence that is scheduled at a time, if any answer names it.
    pub(super) fn resolution_at(&self, scheduled: Instant) -> Option<Resolution> {
        Some(self.occurrences.get(&scheduled)?.resolution)
    }

    /// Notes that the reminder has to be derived again at this time, if not sooner.
    pub(super) fn change_at(&mut self, at: Instant) {
        self.changes_at = Some(self.changes_at.unwrap_or(at).min(at));
    }
}
