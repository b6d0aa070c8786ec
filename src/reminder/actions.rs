//! Giving an answer to the occurrence that `Reminder::target` picked: done, snooze and move.

use super::timeline::{Timeline, rings_within};
use super::{Act, Answer, CLOCK_TOLERANCE, Entry, Outcome, Overdue, Picked, Reminder, Ring, State};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Occurrence, Span};
use crate::zone::{Instant, SECOND};

/// The history row of an action, or `None` if there was nothing to change.
pub type Acted = Result<Option<Entry>, Problem>;

/// When a snooze ends.
#[derive(Clone, Copy, Debug)]
pub enum SnoozeEnd {
    At(Moment),
    /// This long from now. For an occurrence that is not due, it is this long after it would ring.
    After(Span),
}

impl Reminder {
    /// Adds an answer that the user gave, and settles the reminder. An answer with a time that could not be stored and
    /// read back is refused.
    pub(super) fn add_user_answer(
        &mut self,
        act: Act,
        mut entry: Entry,
        at: Instant,
        now: Instant,
    ) -> Result<Entry, Problem> {
        if self.schedule().has_no_date() {
            entry.due = None;
        }
        if !Answer::new(0, at, act.clone(), Some(entry), String::new()).is_in_range() {
            let hint = format!("give an earlier time; to end it for good: nudj stop {}", self.id);
            return Err(refuse("that is too far ahead").hint(hint));
        }
        let already_overdue = self.overdue_warnings(now);
        self.add_answer(act, Some(entry), at, now);
        self.settle(now);
        self.drop_newly_overdue_warnings(&already_overdue, now);
        Ok(entry)
    }

    /// The refusal of a command that the reminder's state does not allow. `verb` is the command, as the message says
    /// it.
    pub fn unavailable(&self, verb: &str, now: Instant) -> Problem {
        let id = self.id;
        let state = self.state(now);
        refuse(format!("#{id} is {state}, so there is nothing to {verb}")).hint(match state {
            State::Paused | State::Stopped => format!("to start it again: nudj resume {id}"),
            State::Active | State::Finished => format!("to give it a new time: nudj edit {id} --when tomorrow"),
        })
    }

    /// Marks an occurrence as done. `at` is when the thing was done, which can be before `now`.
    pub fn done(&mut self, picked: Picked, at: Instant, now: Instant) -> Result<Entry, Problem> {
        let ring = picked.ring();
        let mut entry = Entry::new(Outcome::Done, Some(ring.due));
        if let Picked::Occurrence(overdue) = picked {
            entry.missed = overdue.missed;
        }
        self.add_user_answer(Act::Done(self.target_of(&ring, now)), entry, at, now)
    }

    pub fn snooze(&mut self, picked: Picked, end: SnoozeEnd, now: Instant) -> Result<Entry, Problem> {
        if self.state(now) != State::Active {
            return Err(self.unavailable("snooze", now));
        }
        let target = self.target_of(&picked.ring(), now);
        let from = match (picked, self.delivery.shown) {
            (Picked::Occurrence(coming), _) if !target.was_due => coming.last.rings,
            // A clock that is a little behind must not end the snooze before the cursor.
            (_, Some(shown)) if shown.shown_at <= now + CLOCK_TOLERANCE => now.max(shown.shown_at),
            _ => now,
        };
        let until = self.end_of_snooze(end, from)?;
        let entry = Entry { until: Some(self.at(until)), ..Entry::new(Outcome::Snoozed, Some(picked.ring().due)) };
        let until = self.past_the_cursor(until);
        let act = match picked {
            // Snoozing a reminder that has no date gives it one.
            _ if self.schedule().has_no_date() => Act::Move { target, to: until },
            Picked::Warning(_) => Act::SnoozeWarning { key: target.key, until },
            Picked::Occurrence(_) => {
                Act::Snooze { target, until, passes_over: self.schedule.repeats_within_the_hour() }
            }
        };
        self.add_user_answer(act, entry, now, now)
    }

    /// When a snooze that begins at `from` ends. An end that is not after `from` is refused.
    fn end_of_snooze(&self, end: SnoozeEnd, from: Instant) -> Result<Moment, Problem> {
        let until = match end {
            SnoozeEnd::At(moment) => Some(moment),
            SnoozeEnd::After(span) => span.after(from, &self.zone),
        };
        let Some(until) = until else { return Err(refuse("that is too far ahead").hint("use a shorter time")) };
        if self.at(until) <= from {
            let id = self.id;
            return Err(refuse(format!("a snooze only postpones, and that is not later than #{id} would fire"))
                .hint(format!("give a later time, or bring it forward with: nudj move {id} --to ...")));
        }
        Ok(until)
    }

    /// The occurrence that will ring before the snooze of the one due at `due` ends, and so replace it.
    pub fn replacement_of_snooze(&self, due: Instant) -> Option<Ring> {
        let snooze = self.derived.snoozes.iter().find(|snooze| snooze.due == due)?;
        self.rings(due + SECOND).take_while(|ring| ring.rings <= snooze.rings).find(|ring| ring.due > due)
    }

    /// The coming occurrences that a snooze silences. It does so only for a repeat of an hour or less.
    pub fn passed_over_by_snooze(&self, now: Instant) -> Option<Overdue> {
        let snooze = self.derived.snoozes.last()?;
        if !self.schedule.repeats_within_the_hour() {
            return None;
        }
        let calendar = Timeline { opens: Some(now.max(snooze.due) + SECOND), ..Timeline::default() };
        rings_within(now..=snooze.rings, |from| calendar.rings(self, from))
    }

    pub fn move_to(&mut self, picked: Picked, to: Occurrence, now: Instant) -> Acted {
        let ring = picked.ring();
        let is_snoozed = self.derived.snoozes.iter().any(|snooze| snooze.scheduled == ring.scheduled);
        if to.at == ring.due && ring.rings == ring.due && !is_snoozed {
            return Ok(None);
        }
        if self.schedule.is_series() {
            self.refuse_if_taken(&ring, to.at)?;
        }
        let act = Act::Move { target: self.target_of(&ring, now), to: self.past_the_cursor(to.moment) };
        let entry = Entry { until: Some(to.at), ..Entry::new(Outcome::Moved, Some(ring.due)) };
        self.add_user_answer(act, entry, now, now).map(Some)
    }

    /// Refuses a move to a time at which another occurrence rings or the reminder is paused.
    fn refuse_if_taken(&self, moved: &Ring, at: Instant) -> Result<(), Problem> {
        let id = self.id;
        let mut rings_then = self.rings(at).take_while(|ring| ring.rings == at);
        if rings_then.any(|ring| ring.scheduled != moved.scheduled) {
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
