//! Which occurrence an answer is for, and `done`.

use chrono::TimeDelta;

use super::timeline::{Cause, Run, latest, run};
use super::{Entry, Fate, Fired, Outcome, Reminder, State, Turn};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{AfterDone, Moment, Occurrence, Repeat};
use crate::zone::{Instant, SECOND};

/// An action's history row, or `None` if there was nothing to change.
pub type Acted = Result<Option<Entry>, Problem>;

/// The occurrence that an answer names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Only the reminder is named.
    Current,
    /// The one that a notification showed as due at this time, and no other.
    Fired(Instant),
    /// The one that a warning announced for this time, and no other.
    Warned(Instant),
}

impl Reminder {
    /// Runs an action of the user's. A warning whose time has passed is not given for an occurrence that only now
    /// becomes the next.
    pub(super) fn act(&mut self, now: Instant, action: impl FnOnce(&mut Self) -> Acted) -> Acted {
        let mut changed = self.clone();
        let announced = changed.announced(now);
        let entry = action(&mut changed)?;
        if entry.is_some() {
            changed.keep_warnings_of(announced, now);
            changed.settle(now);
            *self = changed;
        }
        Ok(entry)
    }

    pub(super) fn unavailable(&self, verb: &str, now: Instant) -> Problem {
        let (id, state) = (self.id, self.state(now));
        refuse(format!("#{id} is {state}, so there is nothing to {verb}")).hint(match state {
            State::Paused | State::Stopped => format!("to start it again: nudj resume {id}"),
            State::Active | State::Finished => format!("to give it a new time: nudj edit {id} --when tomorrow"),
        })
    }

    /// The waiting occurrence, if it is the one aimed at.
    pub(super) fn aimed_waiting(&self, aim: Aim) -> Option<Fired> {
        self.waiting().filter(|fired| aim == Aim::Current || aim == Aim::Fired(fired.due))
    }

    /// Whether the occurrence that a notification showed can still be answered.
    pub fn awaits(&self, aim: Aim, now: Instant) -> bool {
        match aim {
            Aim::Current => true,
            Aim::Fired(_) => self.aimed_waiting(aim).is_some(),
            Aim::Warned(due) => self.warned_turn(due).is_some() && self.state(now) != State::Stopped,
        }
    }

    /// The occurrences that are due and have not fired: overdue, or kept back by a snooze or a pause.
    pub(super) fn unshown(&self, now: Instant) -> Option<Run> {
        let new = |turn: &Turn| turn.cause != Cause::Again;
        // Of what a pause passes over, only what it would keep can still be answered.
        let overdue = match self.schedule.is_rare() {
            true => run(None, now, |from| self.turns_ignoring_pause(from).filter(new)),
            false => run(None, now, |from| self.turns(from).filter(new)),
        };
        let delayed = self.turns_ignoring_pause(Some(now + SECOND)).find(new).filter(|turn| turn.due <= now);
        overdue.or(delayed.map(|turn| Run { first: turn, last: turn, missed: turn.missed }))
    }

    /// Answers the waiting occurrence. What its snooze has not yet passed over comes back.
    pub(super) fn answer_waiting(&mut self, fired: Fired, fate: Fate, now: Instant) {
        if let Some(until) = fired.snoozed_until {
            self.close_through(self.at(until).min(now));
        }
        self.progress.set_waiting(None);
        self.slot_mut(fired.key).fate = fate;
    }

    /// Answers an occurrence that has not fired. If it is due, it replaces all before it.
    pub(super) fn answer_turn(&mut self, turn: &Turn, fate: Fate, now: Instant) {
        if turn.due <= now {
            self.close_turn(&Turn { unheld: turn.unheld.min(now), ..*turn });
        }
        self.slot_mut(turn.key).fate = fate;
    }

    /// Acknowledges what is due or waiting, or else the one time of a reminder that is not a series.
    /// Aimed at a warning, it completes that occurrence early. `at` is when it was done.
    pub fn done(&mut self, aim: Aim, at: Instant, now: Instant) -> Acted {
        // With a count, typing it twice must not take two doses.
        let may_be_early = aim == Aim::Current && !self.schedule.is_series() && !self.is_counted();
        self.complete(aim, may_be_early, at, now)
    }

    fn complete(&mut self, aim: Aim, may_be_early: bool, at: Instant, now: Instant) -> Acted {
        if at < self.origin.created_at && self.schedule.is_series() {
            return Err(refuse(format!("#{} was added after that time", self.id)).hint("give a later time"));
        }
        self.act(now, |this| {
            if let Aim::Warned(due) = aim {
                let Some(turn) = this.warned_turn(due) else { return Ok(None) };
                this.answer_turn(&turn, Fate::Done, now);
                return Ok(Some(this.completed(this.entry(Outcome::Done, Some(turn.due), at))));
            }
            let unshown = this.unshown(now).filter(|_| aim == Aim::Current);
            let waiting = this.aimed_waiting(aim);
            let current = unshown.map(|run| run.last.due).or(waiting.map(|fired| fired.due));
            if at < now
                && current.is_none_or(|due| at < due)
                && let Some(meant) = this.meant_at(at, now).filter(|meant| Some(meant.at) != current)
            {
                return this.done_late(meant, at, now);
            }
            let mut entry = this.entry(Outcome::Done, current, at);
            if let Some(run) = unshown {
                this.answer_turn(&run.last, Fate::Done, now);
                this.progress.set_waiting(None);
                (entry.missed, entry.since) = (run.missed, (run.missed > 0).then_some(run.first.due));
            } else if let Some(fired) = waiting {
                this.answer_waiting(fired, Fate::Done, now);
            } else if let Some(only) = this.pending().filter(|_| may_be_early) {
                this.answer_turn(&only, Fate::Done, now);
                entry.due = Some(only.due);
            } else {
                return Ok(None);
            }
            Ok(Some(this.completed(entry)))
        })
    }

    /// Completes the coming occurrence of a series, unless one is already done ahead of its time.
    pub fn done_early(&mut self, at: Instant, now: Instant) -> Acted {
        if !self.schedule.is_series() {
            let is_just_done = self.progress.last_done.is_some_and(|last| (at - last).abs() < TimeDelta::minutes(1));
            return self.complete(Aim::Current, !(self.is_counted() && is_just_done), at, now);
        }
        if self.state(now) == State::Paused && !self.schedule.is_rare() {
            return Err(self.unavailable("complete early", now));
        }
        self.act(now, |this| {
            let mut ahead = this.turns_ignoring_pause(Some(now + SECOND));
            let coming = ahead.find(|turn| turn.due > now).filter(|_| this.done_ahead(now).is_none());
            let Some(coming) = coming else { return Ok(None) };
            this.answer_turn(&coming, Fate::Done, now);
            Ok(Some(this.completed(this.entry(Outcome::Done, Some(coming.due), at))))
        })
    }

    /// The due time of an occurrence that is done and not yet due.
    pub fn done_ahead(&self, now: Instant) -> Option<Instant> {
        let done = self.progress.slots.iter().filter(|slot| slot.fate == Fate::Done);
        done.map(|slot| self.at(slot.due)).find(|due| *due > now)
    }

    /// The occurrence of a series that a `done` at an earlier time was for: the one before that time, unless the next
    /// has come since and was much nearer.
    fn meant_at(&self, at: Instant, now: Instant) -> Option<Occurrence> {
        let after = |from: Instant| self.schedule.after(from - SECOND, &self.zone);
        let since = self.origin.created_at..=at;
        let can_have_one = self.schedule.is_series() && !since.is_empty();
        let before = can_have_one.then(|| latest(since, after, |each| each.at)).flatten()?;
        let Some(next) = after(at + SECOND).next().filter(|next| next.at <= now) else { return Some(before) };
        let gap: TimeDelta = next.at - before.at;
        let early_by = if self.is_answered(before) { gap / 2 } else { gap / 4 };
        Some(if next.at - at <= early_by { next } else { before })
    }

    pub(super) fn is_answered(&self, occurrence: Occurrence) -> bool {
        match self.slot(occurrence.moment).map(|slot| slot.fate) {
            Some(fate) => matches!(fate, Fate::Done | Fate::Skipped),
            None => self.is_skipped(occurrence.at),
        }
    }

    /// Records as done an occurrence that a later one has replaced, and leaves that one as it is.
    fn done_late(&mut self, meant: Occurrence, at: Instant, now: Instant) -> Acted {
        let id = self.id;
        if self.is_answered(meant) {
            if self.waiting().is_none() && self.unshown(now).is_none() {
                return Ok(None);
            }
            return Err(refuse(format!("the occurrence of #{id} before that time is already answered"))
                .hint(format!("for the latest one, leave out --at: nudj done {id}")));
        }
        match self.waiting().filter(|fired| self.at(fired.key) == meant.at) {
            Some(fired) => self.answer_waiting(fired, Fate::Done, now),
            None => self.slot_mut(meant.moment).fate = Fate::Done,
        }
        let due = self.slot(meant.moment).map_or(meant.at, |slot| self.at(slot.due));
        Ok(Some(self.completed(self.entry(Outcome::Done, Some(due), at))))
    }

    fn completed(&mut self, entry: Entry) -> Entry {
        self.progress.last_done = self.progress.last_done.max(Some(entry.at));
        self.use_one();
        self.count_again(self.progress.last_done.unwrap_or(entry.at));
        entry
    }

    /// Whether it is a repeat after done with a count, of which each answer takes one.
    fn is_counted(&self) -> bool {
        self.schedule.after_done().is_some_and(|repeat| repeat.left.is_some())
    }

    /// Takes one from the count of a repeat after done, if it has one.
    pub(super) fn use_one(&mut self) {
        if let Repeat::AfterDone(_, AfterDone { left: Some(left), .. }) = &mut self.schedule.repeat {
            *left = left.saturating_sub(1);
        }
    }

    /// Starts a repeat after done again. A count in days keeps its time of day.
    pub(super) fn count_again(&mut self, from: Instant) {
        let Some(repeat) = self.schedule.after_done() else { return };
        let time = self.schedule.anchor().wall(&self.zone).time();
        let next = match repeat.length.seconds {
            _ if repeat.left == Some(0) => None,
            0 => repeat.days_after(self.zone.wall(from).date()).next().map(|day| Moment::Wall(day.and_time(time))),
            _ => repeat.length.after(from, &self.zone),
        };
        self.schedule.set_due(next.unwrap_or(self.schedule.anchor()));
        (self.progress.open_from, self.progress.last) = (next, None);
        self.progress.slots.clear();
        self.progress.skips.clear();
    }
}
