//! The misses in the record: those that are news since some time, and keeping them when the schedule changes.

use super::effects::Resolution;
use super::{Act, Fate, Recorded, Reminder};
use crate::zone::{Instant, SECOND};

/// The most unanswered times that are kept of one old schedule. That is ten years of a daily one.
const MOST_PASSED: usize = 4000;

/// The most times of an old schedule that are looked through for those.
const MOST_SEARCHED: usize = 100_000;

impl Reminder {
    /// The due times of the occurrences that were still open, or still to come, at an instant, and are missed by now.
    pub fn missed_since(&self, since: Instant, now: Instant) -> Vec<Instant> {
        let mut missed = Vec::new();
        if let (Some(before), _) = self.recorded_around(since, now)
            && before.fate == Fate::Missed
            && self.was_still_open(&before, since)
        {
            missed.push(before.due);
        }
        for recorded in self.record(since + SECOND, now) {
            if recorded.fate == Fate::Missed {
                missed.push(recorded.due);
            }
        }
        missed
    }

    /// Whether an unanswered occurrence had not yet been replaced at some time, nor expired, nor ever been stopped.
    fn was_still_open(&self, recorded: &Recorded, at: Instant) -> bool {
        let ring = self.ring_of(recorded);
        let is_replaced = !self.schedule.is_rare() && self.successor(&ring).is_some_and(|next| next <= at);
        let has_expired = self.expiry_by_setting(&ring).is_some_and(|end| end <= at);
        let is_stopped = self.derived.effects.stops.iter().any(|stop| stop.begins >= recorded.due);
        !is_replaced && !has_expired && !is_stopped
    }

    /// The due time of the latest occurrence, if that is missed.
    pub fn just_missed(&self, now: Instant) -> Option<Instant> {
        match self.recorded_around(now, now) {
            (Some(latest), _) if latest.fate == Fate::Missed => Some(latest.due),
            _ => None,
        }
    }

    /// Puts the unanswered times up to now into the ledger. This is done before the schedule or its holidays change,
    /// since they could not be worked out afterwards.
    pub(super) fn store_unanswered_times(&mut self, now: Instant) {
        debug_assert!(self.ledger.settled.is_none());
        if self.origin.is_event {
            return;
        }
        let mut from = self.record_derived_from().min(now);
        while self.schedule.after(from, &self.zone).nth(MOST_SEARCHED).is_some_and(|next| next.at <= now) {
            from += (now - from) / 2;
        }
        // What is paused, skipped or moved goes in too, since that can be undone.
        let mut times = Vec::new();
        for next in self.series_between(from, now) {
            if !matches!(self.derived.effects.resolution_at(next.at), Some(Resolution::Done | Resolution::Vacated)) {
                times.push(self.schedule.key(next.moment, &self.zone));
            }
        }
        // If there are too many, those that are no misses go first, and then the oldest.
        if times.len() > MOST_PASSED {
            times.retain(|key| !self.was_passed_over(self.at(key.time)));
        }
        if times.len() > MOST_PASSED {
            times.drain(..times.len() - MOST_PASSED);
            from = self.at(times[0].time);
        }
        self.add_answer(Act::Passed { times, from, through: now }, None, now, now);
    }
}
