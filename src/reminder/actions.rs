//! What a user can do to a reminder. Each action gives its history row, or `None` if there was nothing to change.

use super::{Details, Entry, Outcome, Reminder, State};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Occurrence, Repeat, Schedule, Span};
use crate::zone::{Instant, SECOND, Zone};

pub type Acted = Result<Option<Entry>, Problem>;

impl Reminder {
    pub(super) fn acted(
        &mut self,
        outcome: Outcome,
        due: Option<Instant>,
        until: Option<Instant>,
        now: Instant,
    ) -> Acted {
        self.settle(now);
        Ok(Some(Entry { until, ..self.entry(outcome, due, now) }))
    }

    pub(super) fn unavailable(&self, verb: &str) -> Problem {
        let (id, state) = (self.id, self.progress.state);
        refuse(format!("#{id} is {state}, so there is nothing to {verb}")).hint(match state {
            State::Paused | State::Stopped => format!("to start it again: nudj resume {id}"),
            State::Active | State::Finished => format!("to give it a new time: nudj edit {id} --when tomorrow"),
        })
    }

    /// Gives the pending occurrence, and any that have passed, their turn without firing.
    fn pass(&mut self, now: Instant) {
        self.progress.last = self.progress.next;
        self.progress.next = self.first_after(now);
        self.progress.warned_at = now;
    }

    /// Acknowledges what fired or is due; with `early`, the coming occurrence.
    pub fn done(&mut self, early: bool, now: Instant) -> Acted {
        let is_series = self.schedule.is_series();
        let is_paused = self.progress.state == State::Paused;
        if early && is_series && is_paused {
            return Err(self.unavailable("complete early"));
        }
        let waiting = self.progress.waiting.map(|waiting| waiting.due);
        let snoozed = waiting.filter(|_| self.progress.snoozed_until.is_some());
        if snoozed.is_some() && self.pending().is_some_and(|pending| pending.at <= now) {
            self.pass(now);
        }
        let is_due = |pending: &Occurrence| pending.at <= now && !is_paused;
        let completed = self.pending().filter(|pending| early || !is_series || is_due(pending));
        let Some(due) = completed.map(|completed| completed.at).or(waiting) else { return Ok(None) };
        if completed.is_some() {
            self.pass(now);
        }
        (self.progress.waiting, self.progress.snoozed_until) = (None, None);
        if let Repeat::AfterDone(span) = self.schedule.repeat {
            self.count_from(span, now);
        }
        self.acted(Outcome::Done, Some(due), None, now)
    }

    /// Starts a repeat after done again. A count in days keeps its time of day.
    fn count_from(&mut self, span: Span, now: Instant) {
        let time = self.schedule.anchor.wall(&self.zone).time();
        let next = match span.seconds {
            0 => span.after_date(self.zone.wall(now).date()).map(|day| Moment::Wall(day.and_time(time))),
            _ => span.after(now, &self.zone),
        };
        self.schedule.anchor = next.unwrap_or(self.schedule.anchor);
        (self.progress.next, self.progress.last, self.progress.warned_at) = (next, None, now);
    }

    /// What a snooze is counted from: now for what fired or is due, and otherwise the time at which it would fire.
    pub fn snooze_base(&self, now: Instant) -> Instant {
        self.next(now).filter(|_| self.progress.waiting.is_none()).map_or(now, |next| next.max(now))
    }

    pub fn snooze(&mut self, until: Occurrence, now: Instant) -> Acted {
        if matches!(self.progress.state, State::Paused | State::Stopped) {
            return Err(self.unavailable("snooze"));
        }
        if until.at <= self.snooze_base(now) {
            let id = self.id;
            return Err(refuse(format!("a snooze only postpones, and that is not later than #{id} would fire"))
                .hint(format!("give a later time, or move it with: nudj edit {id} --when ...")));
        }
        if self.pending().is_some_and(|pending| pending.at <= now) {
            match (self.progress.snoozed_until, self.progress.waiting) {
                (Some(_), Some(_)) => self.pass(now),
                // What is due replaces what was waiting.
                _ => self.progress.waiting = None,
            }
        }
        let due = self.progress.waiting.map(|waiting| waiting.due).or(self.pending().map(|pending| pending.at));
        let due = due.ok_or_else(|| self.unavailable("snooze"))?;
        self.progress.snoozed_until = Some(until.moment);
        self.acted(Outcome::Snoozed, Some(due), Some(until.at), now)
    }

    /// The coming occurrences that the snooze keeps from firing.
    pub fn passed_over(&self, now: Instant) -> impl Iterator<Item = Instant> {
        let until = self.snoozed_until();
        let own = if self.progress.waiting.is_some() { SECOND } else { chrono::TimeDelta::zero() };
        let later = self.pending().into_iter().flat_map(move |pending| self.calendar((pending.at - own).max(now)));
        later.map(|next| next.at).take_while(move |at| Some(*at) <= until)
    }

    pub fn pause(&mut self, until: Option<Occurrence>, now: Instant) -> Acted {
        let end = until.map(|until| until.moment);
        match self.progress.state {
            State::Stopped | State::Finished => return Err(self.unavailable("pause")),
            State::Paused if self.progress.paused_until == end => return Ok(None),
            State::Active | State::Paused => {}
        }
        (self.progress.state, self.progress.paused_until) = (State::Paused, end);
        self.acted(Outcome::Paused, None, until.map(|until| until.at), now)
    }

    pub fn stop(&mut self, now: Instant) -> Acted {
        let progress = &mut self.progress;
        if progress.state == State::Stopped {
            return Ok(None);
        }
        progress.state = State::Stopped;
        self.end(now);
        self.acted(Outcome::Stopped, None, None, now)
    }

    pub fn resume(&mut self, now: Instant) -> Acted {
        match self.progress.state {
            State::Active => return Ok(None),
            State::Paused => self.end_pause(now),
            State::Stopped | State::Finished => {
                (self.progress.next, self.progress.warned_at) = (self.first_after(now), now);
                if let (None, Repeat::AfterDone(span)) = (self.progress.next, &self.schedule.repeat) {
                    self.count_from(*span, now);
                }
                if self.progress.next.is_none() {
                    let id = self.id;
                    return Err(refuse(format!("#{id} has no occurrence left"))
                        .hint(format!("to give it a new time: nudj edit {id} --when tomorrow")));
                }
                self.progress.state = State::Active;
            }
        }
        self.acted(Outcome::Resumed, None, None, now)
    }

    /// Finishes it, as when the calendar that it came from says that it is over.
    pub fn end(&mut self, now: Instant) {
        (self.progress.next, self.progress.waiting, self.progress.snoozed_until) = (None, None, None);
        self.settle(now);
    }

    /// Changes everything but the schedule, and leaves the next occurrence as it is, even overdue.
    pub fn set_details(&mut self, details: Details, now: Instant) {
        if details.warn != self.details.warn {
            self.progress.warned_at = now;
        }
        self.details = details;
        self.settle(now);
    }

    /// Starts on a new schedule, whose first occurrence is `next`. A stop or a pause stays in force.
    pub fn set_schedule(&mut self, schedule: Schedule, zone: Zone, next: Option<Moment>, now: Instant) {
        (self.schedule, self.zone) = (schedule, zone);
        let is_series = self.schedule.is_series();
        let progress = &mut self.progress;
        progress.next = next.filter(|_| progress.state != State::Stopped);
        progress.last.take_if(|last| {
            !is_series || next.is_some_and(|next| next.instant(&self.zone) <= last.instant(&self.zone))
        });
        progress.waiting.take_if(|_| !is_series);
        progress.skips.clear();
        (progress.snoozed_until, progress.warned_at) = (None, now);
        self.settle(now);
    }

    /// Takes a changed version of the same schedule, keeping what is overdue, skipped, snoozed or waiting.
    pub fn adjust_schedule(&mut self, schedule: Schedule, zone: Zone, now: Instant) {
        let before = self.pending();
        (self.schedule, self.zone) = (schedule, zone);
        if self.progress.state != State::Stopped && before.is_none_or(|before| before.at > now) {
            let next = self.first_after(now);
            if next != self.progress.next {
                let is_postponed = self.progress.waiting.is_none();
                self.progress.snoozed_until.take_if(|_| is_postponed);
                (self.progress.next, self.progress.warned_at) = (next, now);
            }
        }
        self.settle(now);
    }
}
