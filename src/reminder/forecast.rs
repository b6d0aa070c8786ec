//! Questions about the rings that are still to come.

use super::effects::OccurrenceState;
use super::{Reminder, Ring, Stretch};
use crate::zone::{Instant, SECOND};

impl Reminder {
    /// The rings that have not been shown, from an instant on.
    pub(super) fn rings(&self, from: Instant) -> impl Iterator<Item = Ring> {
        self.derived.timeline.rings(self, from)
    }

    /// The first ring of each occurrence that has not been shown, as if no pause were in force or ahead.
    pub(super) fn unpaused_rings(&self, from: Instant) -> impl Iterator<Item = Ring> {
        self.derived.unpaused().rings(self, from).filter(Ring::is_first)
    }

    /// The rings of the occurrences that are not due yet.
    pub(super) fn rings_ahead(&self, now: Instant) -> impl Iterator<Item = Ring> {
        self.rings(now + SECOND).filter(move |ring| ring.is_first() && ring.due > now)
    }

    /// When it will next ring, which is in the past if it is overdue.
    pub fn next(&self) -> Option<Instant> {
        Some(self.derived.first?.rings)
    }

    /// The first occurrence that has not been shown, overdue or not.
    pub fn pending(&self) -> Option<Ring> {
        self.unpaused_rings(Instant::MIN_UTC).next()
    }

    /// The first occurrence that is not due yet. Under a pause with no end, it is the one that would come if the pause
    /// ended now.
    pub(super) fn coming(&self, now: Instant) -> Option<Ring> {
        self.rings_ahead(now).next().or_else(|| self.coming_unpaused(now))
    }

    /// The first occurrence that is not due yet, even if a pause is going to pass over it.
    pub(super) fn coming_unpaused(&self, now: Instant) -> Option<Ring> {
        self.unpaused_rings(now + SECOND).find(|ring| ring.due > now)
    }

    /// The times at which it will really ring from an instant on.
    pub fn forecast(&self, from: Instant) -> impl Iterator<Item = Instant> {
        // An occurrence that a pause held can ring with the next one. That is one notification, so it is given once.
        let mut previous = None;
        self.rings(from).map(|ring| ring.rings).filter(move |at| previous.replace(*at) != Some(*at))
    }

    /// The latest ring that is overdue, if any, and then the forecast.
    pub fn upcoming(&self, now: Instant) -> impl Iterator<Item = Instant> {
        let overdue = self.overdue(now).map(|overdue| overdue.last.rings);
        overdue.into_iter().chain(self.forecast(now + SECOND))
    }

    /// The stretches in which the calendar does not ring, except for a pause with no end.
    pub fn silences(&self) -> impl Iterator<Item = Stretch> {
        self.derived.timeline.holes.iter().filter(|hole| *hole.end() < Instant::MAX_UTC).cloned()
    }

    /// The first coming time at which the calendar itself rings.
    pub fn goes_on_at(&self, now: Instant) -> Option<Instant> {
        Some(self.derived.timeline.first_on_calendar(self, now + SECOND)?.rings)
    }

    /// The coming times at which it rings off the calendar.
    pub fn rings_off_calendar(&self, now: Instant) -> impl Iterator<Item = Instant> {
        self.derived.timeline.off_calendar.iter().map(|ring| ring.rings).filter(move |at| *at > now)
    }

    /// The moved occurrences of a repeat that are still to ring, each as its scheduled time and its due time.
    pub fn moves(&self) -> Vec<(Instant, Instant)> {
        let mut moves = Vec::new();
        if self.schedule.is_one_off() {
            return moves;
        }
        for ring in &self.derived.unpaused().off_calendar {
            let scheduled = self.at(ring.scheduled);
            let is_moved = self.derived.effects.occurrences.get(&scheduled).is_some_and(OccurrenceState::is_moved);
            if ring.is_first() && is_moved && scheduled != ring.due {
                moves.push((scheduled, ring.due));
            }
        }
        moves
    }
}
