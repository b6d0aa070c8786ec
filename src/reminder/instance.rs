//! A changed instance of another program's series. It is a reminder of its own, and takes over what the user had done
//! to its occurrence. Throughout, `at` is the time of that occurrence in the series.

use super::effects::Resolution;
use super::{Act, Aim, Reminder, Serial, State, Target, Verb};
use crate::base::problem::Problem;
use crate::schedule::{Key, Occurrence};
use crate::zone::Instant;

impl Reminder {
    /// Whether the series has yet to ring for an occurrence, or is waiting for an answer to it and is not paused.
    pub fn is_open_at(&self, at: Instant) -> bool {
        let timeline = self.derived.unpaused();
        timeline.off_calendar.iter().any(|ring| ring.is_first() && self.at(ring.scheduled) == at)
            || timeline.on_calendar_at(self, at).is_some()
            || self.is_waiting_for(at) && self.pause_at(self.derived.derived_at).is_none()
    }

    fn is_waiting_for(&self, at: Instant) -> bool {
        self.waiting_ring().is_some_and(|ring| self.at(ring.scheduled) == at)
    }

    /// Whether a stop, a skip or a pause of the series covers an instance that is now `due`.
    pub fn silences_instance(&self, at: Instant, due: Instant, now: Instant) -> bool {
        self.state(now) == State::Stopped || self.skips_instance(at, due) || self.pause_at(due).is_some()
    }

    /// Whether a pause of the series has held what fell due at this time, to ring when the pause ends.
    pub fn holds(&self, due: Instant) -> bool {
        self.schedule.is_rare() && self.pause_at(due).is_some()
    }

    /// Whether the user has done the occurrence of an instance that is still on its day.
    pub fn has_done_instance(&self, at: Instant, due: Instant) -> bool {
        self.derived.effects.resolution_at(at) == Some(Resolution::Done) && self.day(at) == self.day(due)
    }

    /// Ends an occurrence because of what became of its instance. That is a skip with no row in the history.
    pub(super) fn drop_occurrence(&mut self, key: Key, now: Instant) {
        self.add_answer(Act::Skip(Target { key, was_due: false }), None, now, now);
    }

    /// The answers of `drop_occurrence` that are in force, each with the time of its occurrence. The skips from
    /// release 0.2 look the same, but are of times that the schedule has.
    pub(super) fn drops(&self) -> Vec<(Serial, Instant)> {
        let mut drops = Vec::new();
        for answer in self.ledger.in_force() {
            if let (Act::Skip(target), None) = (&answer.act, answer.entry) {
                drops.push((answer.serial, self.at(target.key.time)));
            }
        }
        drops
    }

    /// Drops an occurrence if it is open, since a reminder for its instance stands for it. Says whether it was.
    pub fn leave_to_its_instance(&mut self, at: Instant, now: Instant) -> bool {
        if !self.is_open_at(at) {
            return false;
        }
        let key = match self.derived.effects.occurrences.get(&at) {
            Some(occurrence) => occurrence.key,
            None => self.schedule.key(self.moment_at(at), &self.zone),
        };
        self.drop_occurrence(key, now);
        self.settle(now);
        true
    }

    /// A skip holds for an instance that has moved within its day.
    fn skips_instance(&self, at: Instant, due: Instant) -> bool {
        let was_dropped = !self.schedule.has(at, &self.zone) && self.drops().iter().any(|(_, dropped)| *dropped == at);
        self.is_skipped(at) && !was_dropped && self.day(at) == self.day(due)
    }

    /// Does to a new instance what the user had done to its series: a skip, a pause, a snooze or a move.
    pub fn take_over_from(&mut self, series: &Self, at: Instant, now: Instant) -> Result<(), Problem> {
        let due = self.schedule.anchor().resolve(&self.zone);
        if series.skips_instance(at, due.at) && due.at > now {
            self.skip_next(now)?;
        } else if let Some(waiting) = series.waiting()
            && series.is_waiting_for(at)
            && due.at <= now
        {
            self.wait_unannounced(waiting.snoozed_until, now);
        } else {
            if due.at == at {
                self.take_the_users_time(series, due, now);
            }
            self.follow_pause_of(series, now)?;
        }
        Ok(())
    }

    /// Moves an instance whose time has not changed to where the user had moved or postponed its occurrence.
    fn take_the_users_time(&mut self, series: &Self, due: Occurrence, now: Instant) {
        let mut own_rings = series.derived.unpaused().off_calendar.iter();
        if let Some(ring) = own_rings.find(|ring| series.at(ring.scheduled) == due.at && ring.rings != due.at)
            && let Some(pending) = self.pending()
        {
            let act = Act::Move { target: self.target_of(&pending, now), to: self.moment_at(ring.rings) };
            self.add_answer(act, None, now, now);
            self.settle(now);
        }
    }

    fn follow_pause_of(&mut self, series: &Self, now: Instant) -> Result<(), Problem> {
        let Some(pause) = self.next().and_then(|next| series.pause_at(next)) else { return Ok(()) };
        if pause.is_over(now) {
            return Ok(());
        }
        if pause.until.is_some() && !series.schedule.is_rare() {
            return self.skip_next(now);
        }
        let from = if pause.begins > now { Some(self.moment_at(pause.begins)) } else { None };
        self.pause(from, pause.until.map(|until| self.moment_at(until)), now)?;
        Ok(())
    }

    fn skip_next(&mut self, now: Instant) -> Result<(), Problem> {
        if let Ok(coming) = self.target(Aim::Next, Verb::Skip, now) {
            self.skip(coming, now)?;
        }
        Ok(())
    }
}
