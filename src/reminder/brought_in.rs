//! What an import does to a reminder, beyond an edit.

use super::{Acted, Entry, Fate, Fired, Reminder, Start, State};
use crate::schedule::{Counterparts, Occurrence, Schedule};
use crate::zone::{Instant, SECOND, Zone};

impl Reminder {
    /// Has a past occurrence wait for an answer, without a notification. If an alarm is still to come, it rings then.
    pub fn wait_for(&mut self, open: Occurrence, alarm: Option<Instant>, now: Instant) {
        if self.state(now) == State::Stopped {
            return;
        }
        self.revive();
        self.close_through(now);
        let (key, snoozed_until) = (open.moment, alarm.map(|at| self.moment_at(at)));
        self.progress.set_waiting(Some(Fired { key, due: open.at, rang: key, told_at: now, nags: 0, snoozed_until }));
        self.progress.last = Some(key);
        self.settle(now);
    }

    /// Takes the occurrences before an instant as completed elsewhere, be they to come, overdue or waiting.
    pub fn complete_before(&mut self, open: Instant, now: Instant) {
        if let Some(fired) = self.waiting().filter(|fired| self.at(fired.key) < open) {
            self.answer_waiting(fired, Fate::Done, now);
        }
        self.close_through(open - SECOND);
        self.settle(now);
    }

    /// Has a time that has passed fire all the same.
    pub fn fall_due(&mut self, overdue: Occurrence, now: Instant) {
        self.revive();
        self.slot_mut(overdue.moment).fate = Fate::Open;
        self.settle(now);
    }

    /// An edit that the user did not watch: what it moves into the past still fires if it had not, and only then.
    pub fn reschedule_unseen(&mut self, schedule: Schedule, zone: Zone, now: Instant) -> Option<Entry> {
        let old = self.clone();
        let start = Start { named: Some(schedule.anchor().instant(&zone)), ..Start::default() };
        let moved = self.reschedule(schedule, zone, start, now);
        let counterparts = Counterparts::new((&old.schedule, &old.zone), (&self.schedule, &self.zone));
        let coming = old.coming(now).filter(|_| self.schedule.is_series() && self.state(now) == State::Active);
        let passed = coming.and_then(|turn| counterparts.of(turn.key)).map(|key| key.resolve(&self.zone));
        if let Some(passed) = passed.filter(|passed| passed.at <= now && self.schedule.has(passed.at, &self.zone)) {
            self.fall_due(passed, now);
        }
        let has_had_its_turn = !self.schedule.is_series() && old.pending().is_none();
        let Some(due) = self.schedule.due().filter(|due| has_had_its_turn && self.at(*due) <= now) else {
            return moved;
        };
        self.close_through(now);
        self.progress.set_waiting(old.waiting().map(|fired| Fired { key: due, due: self.at(due), rang: due, ..fired }));
        self.settle(now);
        None
    }

    /// Opens again a one-off that its source had ended, unless the user answered it or it is an event that is over.
    pub fn reinstate(&mut self, now: Instant) {
        let Some(only) = self.schedule.due().map(|due| due.resolve(&self.zone)) else { return };
        if self.state(now) != State::Finished || self.is_answered(only) || self.progress.last_done.is_some() {
            return;
        }
        if only.at > now {
            self.revive();
            self.progress.open_from = Some(only.moment);
            self.settle(now);
        } else if !self.origin.is_event {
            self.wait_for(only, None, now);
        }
    }

    /// Does to a changed instance what the pause of its series would have done.
    pub fn follow_pause_of(&mut self, series: &Self, now: Instant) -> Acted {
        let is_in_it = series.paused_time().zip(self.next()).is_some_and(|(paused, next)| paused.contains(&next));
        match series.progress.pause().filter(|_| is_in_it) {
            None => Ok(None),
            Some(pause) if pause.until.is_none() || series.schedule.is_rare() => self.pause(pause, now),
            Some(_) => self.skip_next(now),
        }
    }

    /// Whether the calendar's occurrence at an instant is still to fire.
    pub fn is_to_fire(&self, at: Instant) -> bool {
        let rings = self.slot(self.moment_at(at)).map_or(at, |slot| self.at(slot.rings()));
        self.turns_ignoring_pause(Some(rings)).next().is_some_and(|turn| self.at(turn.key) == at)
    }

    pub fn is_skipped(&self, at: Instant) -> bool {
        self.progress.skips.iter().any(|skip| (self.at(skip.first)..=self.at(skip.last)).contains(&at))
    }
}
