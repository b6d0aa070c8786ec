//! Heads-ups: notices that a series has passed over a day or a time that does not exist, such as 31 April, or 2:30 on
//! the night when the clocks go forward.

use super::effects::Effects;
use super::timeline::Timeline;
use super::{Reminder, Ring};
use crate::schedule::{Absence, Lacking};
use crate::zone::{DAY, Instant, SECOND};

/// A heads-up that is older than this, as after a long time switched off, is not given.
const OLDEST_HEADS_UP_DAYS: i32 = 366;

/// How far ahead the next heads-up is searched for.
const FURTHEST_HEADS_UP_DAYS: i32 = 30 * 366;

impl Reminder {
    /// The missing days and times up to an instant that have had no heads-up and no answer.
    pub(super) fn absences(&self, through: Instant, now: Instant) -> Vec<Absence> {
        let effects = &self.derived.effects;
        if self.derived.timeline.opens.is_none() || !self.schedule.has_rule() {
            return Vec::new();
        }
        let mut after = self.at(self.delivery.heads_up_through).max(now - DAY * OLDEST_HEADS_UP_DAYS);
        after = after.max(self.schedule_counts_from());
        if let Some(start) = self.timing.start {
            after = after.max(self.at(start) - SECOND);
        }
        if let Some(stop) = effects.stops.last()
            && let Some(resumed) = stop.until
        {
            after = after.max(resumed);
        }
        let mut absences = self.schedule.absences(after, through, &self.zone);
        absences.retain(|absence| !is_answered(absence.at, effects));
        absences
    }

    /// When the next heads-up is given. Only the time up to the next ring is searched, since the tick that shows that
    /// ring searches again.
    pub(super) fn heads_up_at(&self, now: Instant) -> Option<Instant> {
        let end = match self.next() {
            Some(next) => next,
            None => self.schedule.series().iter().filter_map(|series| series.until(&self.zone)).max()?,
        };
        let through = end.min(now + DAY * FURTHEST_HEADS_UP_DAYS);
        self.absences(through, now).into_iter().find_map(|absence| self.notice_time(absence.at, now))
    }

    /// What the schedule lacks at this very instant, if it passes over a missing day or time there.
    pub(super) fn lacking_at(&self, at: Instant) -> Option<Lacking> {
        Some(self.schedule.absences(at - SECOND, at, &self.zone).first()?.lacking)
    }

    /// The heads-up for a missing day waits like an occurrence, until it is answered or a later occurrence is shown.
    pub(super) fn unanswered_heads_up(&self, timeline: &Timeline, effects: &Effects) -> Option<Ring> {
        let missing = self.delivery.missing_day?.resolve(&self.zone);
        let is_replaced =
            timeline.opens? > missing.at || self.delivery.shown.is_some_and(|shown| shown.due > missing.at);
        if is_replaced || is_answered(missing.at, effects) || self.lacking_at(missing.at).is_none() {
            return None;
        }
        Some(Ring { is_shown: true, ..Ring::on_time(missing) })
    }

    /// The missing day, if what is waiting is the heads-up for one.
    pub fn waiting_heads_up(&self) -> Option<Lacking> {
        let due = self.waiting_ring()?.due_moment;
        if Some(due) != self.delivery.missing_day {
            return None;
        }
        self.lacking_at(self.at(due))
    }
}

fn is_answered(at: Instant, effects: &Effects) -> bool {
    effects.is_skipped(at) || effects.occurrences.contains_key(&at)
}
