//! What another program's data does to a reminder, beyond an edit or an answer.

use super::effects::Place;
use super::{Act, Acted, Aim, Field, Outcome, Reminder, Ring, Start, State, Target, Timing, Verb};
use crate::base::problem::Problem;
use crate::schedule::{Occurrence, Schedule};
use crate::zone::{Instant, SECOND, Zone};

/// How many occurrences one step of a due time can complete. More are skipped instead.
const MOST_COMPLETED: usize = 20;

impl Reminder {
    /// Has the calendar of a new reminder open at a time, which may be past or ahead.
    pub fn open_at(&mut self, first: Occurrence, now: Instant) {
        self.timing.opens = first.moment;
        self.settle(now);
    }

    /// Has a time that has passed be due all the same, and none between it and now.
    pub fn fall_due(&mut self, overdue: Occurrence, now: Instant) {
        if self.schedule.is_series() {
            self.keep_due(overdue, now);
        } else {
            self.timing.opens = overdue.moment;
        }
        self.settle(now);
    }

    /// Has the first overdue occurrence of another program's task stay due, and none of the later ones.
    pub fn keep_only_the_first_overdue(&mut self, now: Instant) {
        if let Some(overdue) = self.overdue(now).filter(|_| self.schedule.is_series()) {
            self.timing.opens = self.moment_at(now + SECOND);
            self.keep(&self.clone(), &overdue.first.into(), now);
            self.settle(now);
        }
    }

    /// Has what is overdue wait for an answer, without a notification. If an `alarm` is still to come, it rings then.
    pub fn wait_unannounced(&mut self, alarm: Option<Instant>, now: Instant) {
        let Some(overdue) = self.overdue(now) else { return };
        self.note_shown(&overdue.last, 0, now);
        if let Some(alarm) = alarm {
            let target = self.target_of(&overdue.last, now);
            self.add(Act::Snooze { target, until: self.moment_at(alarm), passes_over: false }, None, now, now);
        }
        self.settle(now);
    }

    /// Takes the unanswered occurrences within a stretch as completed elsewhere, be they to come, overdue or waiting.
    pub fn complete_between(
        &mut self,
        after: Instant,
        before: Instant,
        at: Instant,
        now: Instant,
    ) -> Result<(), Problem> {
        let within = after + SECOND..=before - SECOND;
        let waiting = self.waiting().map(|waiting| waiting.ring).filter(|ring| within.contains(&ring.due));
        let unshown = self.unpaused_rings(*within.start()).take_while(|ring| within.contains(&ring.rings));
        let open: Vec<Ring> = waiting.into_iter().chain(unshown.take(MOST_COMPLETED + 1)).collect();
        if open.len() > MOST_COMPLETED {
            return self.skip_within(open[0].due..=*within.end(), now).map(drop);
        }
        for ring in open {
            if let Ok(picked) = self.target(Aim::Within(ring.due, ring.due), Verb::Done(at), now) {
                self.done(picked, at, now)?;
            }
        }
        Ok(())
    }

    /// Takes back the answers to the occurrence that a task list showed, as when its task is ticked open again.
    pub fn reopen(&mut self, listed: Instant, now: Instant) {
        let mut answers = Vec::new();
        for answer in self.ledger.in_force() {
            let due = answer.entry.and_then(|entry| entry.due);
            let scheduled = answer.act.target().map(|target| self.at(self.counterpart(&target.key)));
            let is_closing = matches!(answer.act, Act::Done(_) | Act::Skip(_))
                || answer.act == Act::Note && answer.outcome() == Some(Outcome::Done);
            if is_closing && (due == Some(listed) || scheduled == Some(listed) || self.schedule.is_one_off()) {
                answers.push(answer.serial);
            }
        }
        self.retract(&answers, now);
        if self.timing.is_ended {
            self.open_again(now);
        }
        let is_before_the_calendar = listed < self.at(self.timing.opens) && self.schedule.has(listed, &self.zone);
        if is_before_the_calendar && self.current(now).is_none() {
            self.keep_due(self.moment_at(listed).resolve(&self.zone), now);
            self.settle(now);
        }
    }

    /// An edit that the user did not watch: what it moves into the past still rings if it had not, and only then.
    pub fn reschedule_unseen(&mut self, schedule: Schedule, zone: Zone, now: Instant) {
        // The user may have moved it, and the other program has changed something else.
        if schedule == self.schedule && !self.timing.is_ended && self.origin.source.is_some() {
            return;
        }
        let old = self.clone();
        let start = Start { named: Some(schedule.anchor().instant(&zone)), ..Start::default() };
        self.reschedule(schedule, zone, start, now);
        if self.ledger.counter == old.ledger.counter {
            return;
        }
        if self.schedule.is_series() {
            let coming = old.coming(now).filter(|_| old.schedule.is_series() && self.state(now) != State::Paused);
            let passed = coming.map(|ring| self.counterpart(&old.target_of(&ring, now).key).resolve(&self.zone));
            if let Some(passed) = passed.filter(|passed| passed.at <= now && self.schedule.has(passed.at, &self.zone)) {
                self.fall_due(passed, now);
            }
            if self.origin.is_event {
                self.go_by_the_calendar(now);
            }
        } else if self.current(now).is_some() && old.pending().is_none() && !old.schedule.is_series() {
            let is_open_again = old.timing.is_ended && !self.origin.is_event && self.last_done().is_none();
            if old.waiting().is_some() || is_open_again {
                self.wait_unannounced(None, now);
            } else {
                self.timing.opens = self.moment_at(now + SECOND);
                self.settle(now);
            }
        }
    }

    /// An edit keeps an unanswered dose as it was, but a meeting is what its calendar says. So an instance that has been
    /// cancelled is over, even if it was waiting or the user had moved it, and one that is now later rings then.
    fn go_by_the_calendar(&mut self, now: Instant) {
        for (scheduled, occurrence) in self.outlook.effects.occurrences.clone() {
            if !occurrence.is_apart() {
                continue;
            }
            if !self.schedule.has(scheduled, &self.zone) {
                self.add(Act::Skip(Target { key: occurrence.key, was_due: false }), None, now, now);
            } else if occurrence.place == Place::Kept && scheduled > now {
                self.keep_due(occurrence.scheduled.resolve(&self.zone), now);
            }
        }
        self.settle(now);
    }

    /// Finishes it, as when the calendar that it came from says that it is over.
    pub fn end(&mut self, now: Instant) {
        if self.timing.is_ended {
            return;
        }
        if self.schedule.is_series() {
            self.close_the_record(now);
        }
        self.timing.is_ended = true;
        self.give_a_version(&Field::Schedule, now);
        self.settle(now);
    }

    /// Has a reminder that its calendar had ended go on from now.
    pub(super) fn open_again(&mut self, now: Instant) {
        let timing = Timing::new(&self.schedule, &self.zone, Start::default(), now);
        self.timing = Timing { answers_after: self.timing.answers_after, ..timing };
        self.give_a_version(&Field::Schedule, now);
        self.settle(now);
    }

    /// Does to a changed instance what the pause of its series would have done.
    pub fn follow_pause_of(&mut self, series: &Self, now: Instant) -> Acted {
        let Some(pause) = self.next().and_then(|next| series.pause_at(next)) else { return Ok(None) };
        if pause.until.is_some() && !series.schedule.is_rare() {
            return self.skip_next(now);
        }
        let from = Some(pause.begins).filter(|begins| *begins > now).map(|begins| self.moment_at(begins));
        self.pause(from, pause.until.map(|until| self.moment_at(until)), now)
    }

    /// Skips the coming occurrence, if there is one.
    pub fn skip_next(&mut self, now: Instant) -> Acted {
        match self.target(Aim::Next, Verb::Skip, now) {
            Ok(coming) => self.skip(coming, now).map(Some),
            Err(_) => Ok(None),
        }
    }

    /// Whether the calendar's occurrence at an instant is still to ring.
    pub fn is_to_ring(&self, at: Instant) -> bool {
        let timeline = self.outlook.unpaused();
        timeline.apart.iter().any(|ring| ring.is_first() && self.at(ring.scheduled) == at)
            || timeline.rings(self, at).on_calendar().next().is_some_and(|ring| ring.due == at)
    }
}
