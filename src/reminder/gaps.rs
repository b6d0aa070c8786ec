//! The stretches of time for which this machine does not know what became of the occurrences.

use chrono::TimeDelta;

use super::{Act, Gap, Reminder};
use crate::zone::{DAY, Instant};

impl Reminder {
    /// The time after which it has every answer, if it lacks some.
    pub fn complete_since(&self) -> Option<Instant> {
        self.delivery.gaps.iter().map(|gap| gap.to).max()
    }

    /// Notes a gap if another copy has had to leave out an answer that this one lacks, and says whether it did.
    pub(super) fn note_what_is_missing(&mut self, theirs: &Self) -> bool {
        let Some(to) = theirs.complete_since() else { return false };
        if Some(to) <= self.complete_since() {
            return false;
        }
        let answer_times = self.ledger.answers().iter().map(|answer| answer.at);
        let last_known = answer_times.filter(|at| *at <= to).max();
        if last_known == Some(to) {
            return false;
        }
        self.delivery.gaps.push(Gap { from: last_known.unwrap_or(self.origin.created_at), to });
        true
    }

    /// Notes that the answers since it last changed are lost. The latest occurrence stays due all the same.
    pub fn note_lost_answers(&mut self, now: Instant) {
        let from = self.waiting().map_or(self.delivery.changed_at, |waiting| waiting.due);
        if self.schedule.is_series()
            && let Some(overdue) = self.overdue(now)
            && overdue.last.due > from
        {
            self.delivery.gaps.push(Gap { from, to: overdue.last.due });
            self.settle(now);
        }
    }

    /// The stretches of time for which the record may lack answers or misses. They are the noted gaps, and the times
    /// since the reminder was added that neither an old schedule nor the present one accounts for.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut known = Vec::new();
        for answer in self.ledger.in_force() {
            if let Act::Passed { from, through, .. } = answer.act {
                known.push((from, through));
            }
        }
        known.push((self.record_derived_from(), Instant::MAX_UTC));
        known.sort_unstable();
        let has_a_record = self.schedule.is_series() && !self.origin.is_event;
        let mut gaps = self.delivery.gaps.clone();
        let mut reached = self.origin.created_at;
        for (from, through) in known {
            // A change of zone can move the wall-clock start of the calendar by up to a day, which is no gap.
            let is_the_start = gaps.is_empty() && reached == self.timing.set_at && from - reached <= DAY;
            if from > reached + TimeDelta::minutes(1) && has_a_record && !is_the_start {
                gaps.push(Gap { from: reached, to: from });
            }
            reached = reached.max(through);
        }
        gaps.sort_by_key(|gap| gap.from);
        gaps
    }
}
