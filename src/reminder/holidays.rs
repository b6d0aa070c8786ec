//! A change of holidays moves occurrences, and what has become of each goes with it.

use super::{Act, Field, Reminder};
use crate::holidays::Workdays;
use crate::schedule::{Moment, Schedule};
use crate::zone::{Instant, SECOND};

impl Reminder {
    /// Goes by other days off. An occurrence that was shown or answered does not ring again on its new day, and one that
    /// was not is overdue if that day has passed.
    pub fn follow_holidays(&mut self, workdays: &Workdays) {
        let old = self.clone();
        let now = old.outlook.derived_at;
        let mut schedule = self.schedule.clone();
        schedule.set_workdays(workdays);
        let new_day = |time: Moment| schedule.follow(&old.schedule, time, &old.zone).filter(|new| *new != time);
        // A reminder that is only being read has its record closed by the next write.
        if self.ledger.settled.is_none() && self.has_another_past_under(&schedule, now) {
            self.close_the_record(now);
        }
        if let Some(waiting) = old.waiting().filter(|waiting| new_day(waiting.ring.scheduled).is_some()) {
            self.keep(&old, &waiting.ring.into(), now);
        }
        let recent = old.short_ledger().settled.map_or(now, |settled| old.at(settled)).min(now);
        let mut named: Vec<Moment> =
            old.outlook.effects.occurrences.range(recent..).map(|(_, it)| it.scheduled).collect();
        named.extend(old.last_turn(now).filter(|last| !named.contains(last)));
        for from in named {
            if let Some(to) = new_day(from) {
                self.add(Act::Follow { from, to }, None, now, now);
            }
        }
        let pending =
            old.pending().filter(|ring| !old.outlook.effects.occurrences.contains_key(&old.at(ring.scheduled)));
        let pending = pending.and_then(|ring| new_day(ring.scheduled));
        self.schedule = schedule.clone();
        self.derive(now);
        if let Some(due) = pending.map(|time| time.resolve(&self.zone))
            && Some(due.at) < self.outlook.timeline.opens
            && !self.schedule.leaves_out(due.moment, &self.zone)
            && !self.outlook.effects.occurrences.contains_key(&due.at)
            && old.last_turn(now) != Some(due.moment)
        {
            self.keep_due(due, now);
            self.derive(now);
        }
    }

    fn has_another_past_under(&self, schedule: &Schedule, now: Instant) -> bool {
        let from = self.at(self.timing.opens) - SECOND;
        let past = |schedule: &'_ Schedule| -> Vec<Instant> {
            schedule.after(from, &self.zone).map(|next| next.at).take_while(|at| *at <= now).collect()
        };
        past(schedule) != past(&self.schedule)
    }

    /// The user's change of region. A day that was off and has passed does not fall due for it.
    pub fn change_region(&mut self, workdays: &Workdays, now: Instant) {
        self.settle(now);
        let old = self.clone();
        let owed = self.warnings_owed(now);
        self.close_the_record(now);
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
        self.forgo_new_warnings(&owed, now);
    }
}
