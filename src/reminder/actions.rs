//! Giving an answer to the occurrence that the picker chose: done, snooze and move.

use super::timeline::{Timeline, run};
use super::{Act, Answer, CLOCK_TOLERANCE, Entry, Outcome, Overdue, Picked, Reminder, Ring, State};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Occurrence, Span};
use crate::zone::{Instant, SECOND};

/// An action's history row, or `None` if there was nothing to change.
pub type Acted = Result<Option<Entry>, Problem>;

#[derive(Clone, Copy, Debug)]
pub enum SnoozeEnd {
    At(Moment),
    /// From now, or for an occurrence that is not due, from when it would ring.
    After(Span),
}

impl Reminder {
    /// Adds an answer of the user's. One that could not be read back is refused.
    pub(super) fn answer(&mut self, act: Act, mut entry: Entry, at: Instant, now: Instant) -> Result<Entry, Problem> {
        if self.schedule().has_no_date() {
            entry.due = None;
        }
        if !Answer::new(0, at, act.clone(), Some(entry), String::new()).is_in_range() {
            let hint = format!("give an earlier time; to end it for good: nudj stop {}", self.id);
            return Err(refuse("that is too far ahead").hint(hint));
        }
        let owed = self.warnings_owed(now);
        self.add(act, Some(entry), at, now);
        self.settle(now);
        self.forgo_new_warnings(&owed, now);
        Ok(entry)
    }

    pub fn unavailable(&self, verb: &str, now: Instant) -> Problem {
        let (id, state) = (self.id, self.state(now));
        refuse(format!("#{id} is {state}, so there is nothing to {verb}")).hint(match state {
            State::Paused | State::Stopped => format!("to start it again: nudj resume {id}"),
            State::Active | State::Finished => format!("to give it a new time: nudj edit {id} --when tomorrow"),
        })
    }

    /// `at` is when it was done.
    pub fn done(&mut self, picked: Picked, at: Instant, now: Instant) -> Result<Entry, Problem> {
        let ring = picked.ring();
        let mut entry = Entry::new(Outcome::Done, Some(ring.due));
        if let Picked::Occurrence(run) = picked {
            entry.missed = run.missed;
        }
        self.answer(Act::Done(self.target_of(&ring, now)), entry, at, now)
    }

    pub fn snooze(&mut self, picked: Picked, end: SnoozeEnd, now: Instant) -> Result<Entry, Problem> {
        if self.state(now) != State::Active {
            return Err(self.unavailable("snooze", now));
        }
        let target = self.target_of(&picked.ring(), now);
        let has_no_date = self.schedule().has_no_date();
        let from = match (picked, self.delivery.shown) {
            (Picked::Occurrence(coming), _) if !target.was_due => coming.last.rings,
            // A clock that is a little behind must not end the snooze before the cursor.
            (_, Some(shown)) if shown.told_at <= now + CLOCK_TOLERANCE => now.max(shown.told_at),
            _ => now,
        };
        let until = match end {
            SnoozeEnd::At(moment) => Some(moment),
            SnoozeEnd::After(span) => span.after(from, &self.zone),
        };
        let until = until.ok_or_else(|| refuse("that is too far ahead").hint("use a shorter time"))?;
        if self.at(until) <= from {
            let id = self.id;
            return Err(refuse(format!("a snooze only postpones, and that is not later than #{id} would fire"))
                .hint(format!("give a later time, or bring it forward with: nudj move {id} --to ...")));
        }
        let entry = Entry { until: Some(self.at(until)), ..Entry::new(Outcome::Snoozed, Some(picked.ring().due)) };
        let until = self.past_the_cursor(until);
        let act = match picked {
            _ if has_no_date => Act::Move { target, to: until },
            Picked::Warning(_) => Act::SnoozeWarning { key: target.key, until },
            Picked::Occurrence(_) => {
                Act::Snooze { target, until, passes_over: self.schedule.repeats_within_the_hour() }
            }
        };
        self.answer(act, entry, now, now)
    }

    /// The occurrence that will ring before the snooze of an earlier one ends, and so replace it.
    pub fn replacement_of_snooze(&self, due: Instant) -> Option<Ring> {
        let snooze = self.outlook.snoozes.iter().find(|snooze| snooze.due == due)?;
        self.rings(due + SECOND).take_while(|ring| ring.rings <= snooze.rings).find(|ring| ring.due > due)
    }

    /// The coming occurrences of a short repeat that wait out a snooze.
    pub fn passed_over_by_snooze(&self, now: Instant) -> Option<Overdue> {
        let snooze = self.outlook.snoozes.last().filter(|_| self.schedule.repeats_within_the_hour())?;
        let calendar = Timeline { opens: Some(now.max(snooze.due) + SECOND), ..Timeline::default() };
        run(now..=snooze.rings, |from| calendar.rings(self, from))
    }

    pub fn move_to(&mut self, picked: Picked, to: Occurrence, now: Instant) -> Acted {
        let ring = picked.ring();
        let is_snoozed = self.outlook.snoozes.iter().any(|snooze| snooze.scheduled == ring.scheduled);
        if to.at == ring.due && ring.rings == ring.due && !is_snoozed {
            return Ok(None);
        }
        if self.schedule.is_series() {
            self.refuse_if_taken(&ring, to.at)?;
        }
        let act = Act::Move { target: self.target_of(&ring, now), to: self.past_the_cursor(to.moment) };
        let entry = Entry { until: Some(to.at), ..Entry::new(Outcome::Moved, Some(ring.due)) };
        self.answer(act, entry, now, now).map(Some)
    }

    /// A moved occurrence must ring at its new time, and by itself.
    fn refuse_if_taken(&self, moved: &Ring, at: Instant) -> Result<(), Problem> {
        let id = self.id;
        let is_another = |ring: &Ring| ring.scheduled != moved.scheduled;
        if self.rings(at).take_while(|ring| ring.rings == at).any(|ring| is_another(&ring)) {
            return Err(refuse(format!("#{id} already fires then"))
                .hint(format!("give another time, or drop this one: nudj skip {id} next")));
        }
        if self.pause_at(at).is_some() {
            return Err(refuse(format!("#{id} is paused then"))
                .hint(format!("give another time, or end the pause: nudj resume {id}")));
        }
        Ok(())
    }
}
