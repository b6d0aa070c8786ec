//! A changed instance of another program's series. It is a reminder of its own, and takes over what the user had done
//! to its occurrence. Throughout, `at` is the time of that occurrence in the series.

use super::{Act, Aim, Reminder, State, Verb};
use crate::base::problem::Problem;
use crate::schedule::Occurrence;
use crate::zone::Instant;

impl Reminder {
    /// Whether the series has yet to ring for an occurrence, or is waiting for an answer to it.
    pub fn is_open_at(&self, at: Instant) -> bool {
        let timeline = self.derived.unpaused();
        timeline.off_calendar.iter().any(|ring| ring.is_first() && self.at(ring.scheduled) == at)
            || timeline.on_calendar_at(self, at).is_some()
            || self.is_waiting_for(at)
    }

    fn is_waiting_for(&self, at: Instant) -> bool {
        self.waiting_ring().is_some_and(|ring| self.at(ring.scheduled) == at)
    }

    /// Whether a stop, a skip or a pause of the series would keep an instance that is now `due` from ever ringing.
    pub fn silences_instance(&self, at: Instant, due: Instant, now: Instant) -> bool {
        let is_paused = self.pause_at(due).is_some() && !self.schedule.is_rare();
        self.state(now) == State::Stopped || self.skips_instance(at, due) || is_paused
    }

    /// A skip holds for an instance that has moved within its day.
    fn skips_instance(&self, at: Instant, due: Instant) -> bool {
        self.is_skipped(at) && self.day(at) == self.day(due)
    }

    /// Does to a new instance what the user had done to its series: a stop, a skip, a pause, a snooze or a move.
    pub fn take_over_from(&mut self, series: &Self, at: Instant, now: Instant) -> Result<(), Problem> {
        let due = self.schedule.anchor().resolve(&self.zone);
        if series.state(now) == State::Stopped {
            self.stop(now)?;
        } else if series.skips_instance(at, due.at) && due.at > now {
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
