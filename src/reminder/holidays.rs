//! A change of holidays moves occurrences, and what has become of each goes with it.

use super::{Act, Field, Reminder};
use crate::holidays::Workdays;
use crate::schedule::{Moment, Schedule};
use crate::zone::{Instant, SECOND};

impl Reminder {
    /// Takes a new set of days off.
    ///
    /// An occurrence that was shown or answered does not ring again on its new day. One that was not is overdue if its
    /// new day has passed. For example, rent is due on the last working day of the month, and Friday the 30th becomes a
    /// holiday. If the user has already marked it as done, Thursday the 29th is silent. If not, and it is now Thursday
    /// evening, it rings at once.
    pub fn follow_holidays(&mut self, workdays: &Workdays) {
        let old = self.clone();
        let now = old.derived.derived_at;
        let mut schedule = self.schedule.clone();
        schedule.set_workdays(workdays);
        // With a short ledger the reminder is only being read, and the next write stores those times.
        if self.ledger.settled.is_none() && self.past_under(&schedule, now) != self.past_under(&self.schedule, now) {
            self.store_unanswered_times(now);
        }
        if let Some(waiting) = old.waiting_ring()
            && old.new_time_under(&schedule, waiting.scheduled).is_some()
        {
            self.keep(&old, &waiting.into(), now);
        }
        for from in old.recently_shown_or_answered(now) {
            if let Some(to) = old.new_time_under(&schedule, from) {
                self.add_answer(Act::Follow { from, to }, None, now, now);
            }
        }
        self.schedule = schedule;
        self.derive(now);
        self.keep_the_pending_one_due(&old, now);
    }

    /// The time that an occurrence has under the same schedule with other days off, if that is another time.
    fn new_time_under(&self, schedule: &Schedule, time: Moment) -> Option<Moment> {
        schedule.follow(&self.schedule, time, &self.zone).filter(|new| *new != time)
    }

    /// The times that a schedule has from when the calendar opens until now.
    fn past_under(&self, schedule: &Schedule, now: Instant) -> Vec<Instant> {
        let times = schedule.after(self.at(self.timing.opens) - SECOND, &self.zone).map(|next| next.at);
        times.take_while(|at| *at <= now).collect()
    }

    /// The scheduled times of the occurrences whose answers still matter, and of the last one that has come.
    fn recently_shown_or_answered(&self, now: Instant) -> Vec<Moment> {
        let since = match self.short_ledger().settled {
            Some(settled) => self.at(settled).min(now),
            None => now,
        };
        let mut times = Vec::new();
        for (_, occurrence) in self.derived.effects.occurrences.range(since..) {
            times.push(occurrence.scheduled);
        }
        if let Some(last) = self.last_occurrence(now)
            && !times.contains(&last)
        {
            times.push(last);
        }
        times
    }

    /// The first unshown occurrence of the `old` reminder must still ring if its new day is before the calendar opens.
    fn keep_the_pending_one_due(&mut self, old: &Self, now: Instant) {
        let Some(pending) = old.pending() else { return };
        if old.derived.effects.occurrences.contains_key(&old.at(pending.scheduled)) {
            return;
        }
        let Some(new_time) = old.new_time_under(&self.schedule, pending.scheduled) else { return };
        let due = new_time.resolve(&self.zone);
        if Some(due.at) < self.derived.timeline.opens
            && !self.schedule.leaves_out(due.moment, &self.zone)
            && !self.derived.effects.occurrences.contains_key(&due.at)
            && old.last_occurrence(now) != Some(due.moment)
        {
            self.keep_due(due, now);
            self.derive(now);
        }
    }

    /// Takes the days off of a region that the user has chosen. A past day that was off under the old region does not
    /// become overdue.
    pub fn change_region(&mut self, workdays: &Workdays, now: Instant) {
        self.settle(now);
        let old = self.clone();
        let already_overdue = self.overdue_warnings(now);
        self.store_unanswered_times(now);
        if old.overdue(now).is_none() {
            self.timing.opens = self.moment_at(now + SECOND);
            if let Some(waiting) = old.waiting() {
                self.keep(&old, &waiting.ring.into(), now);
            }
            self.derive(now);
        }
        self.follow_holidays(workdays);
        self.give_a_version(&Field::Schedule, now);
        self.settle(now);
        self.drop_newly_overdue_warnings(&already_overdue, now);
    }
}
