//! What another program's data does to a reminder, beyond an edit or an answer.

use super::effects::DueSource;
use super::{Act, Aim, Field, Outcome, Reminder, Ring, ScheduleStart, State, Verb};
use crate::base::problem::Problem;
use crate::schedule::{Occurrence, Schedule};
use crate::zone::{Instant, SECOND, Zone};

/// When another program moves a task's due time on, the occurrences in between are marked as done. If there are more
/// than this, they are skipped instead.
const MOST_COMPLETED: usize = 20;

impl Reminder {
    /// Opens the calendar of a new reminder at a time, which may be past or ahead.
    pub fn open_at(&mut self, first: Occurrence, now: Instant) {
        self.timing.opens = first.moment;
        self.settle(now);
    }

    /// Makes one occurrence that has passed overdue, without those between it and now.
    pub fn fall_due(&mut self, overdue: Occurrence, now: Instant) {
        if self.schedule.is_series() {
            self.keep_due(overdue, now);
        } else {
            self.timing.opens = overdue.moment;
        }
        self.settle(now);
    }

    /// Makes an occurrence overdue that its source has put back, unless it was there `before` the change.
    pub fn fall_due_again(&mut self, back: Occurrence, before: &Self, now: Instant) {
        let was_there = !before.timing.is_ended && before.schedule.has(back.at, &before.zone);
        // A task still has to be done, but a meeting that has rung is not announced again.
        let was_announced = self.origin.is_event && before.delivery.shown_for(back.moment).is_some();
        if !was_there && !was_announced && self.overdue(now).is_none() {
            self.fall_due(back, now);
        }
    }

    /// Keeps the first overdue occurrence of another program's task, and drops the later overdue ones.
    pub fn keep_only_the_first_overdue(&mut self, now: Instant) {
        if self.schedule.is_series()
            && let Some(overdue) = self.overdue(now)
        {
            self.timing.opens = self.moment_at(now + SECOND);
            self.keep(&self.clone(), &overdue.first.into(), now);
            self.settle(now);
        }
    }

    /// Makes what is overdue wait for an answer, without a notification. If an `alarm` is still to come, it rings then.
    pub fn wait_unannounced(&mut self, alarm: Option<Instant>, now: Instant) {
        let Some(overdue) = self.overdue(now) else { return };
        self.note_shown(&overdue.last, 0, now);
        if let Some(alarm) = alarm {
            let target = self.target_of(&overdue.last, now);
            self.add_answer(Act::Snooze { target, until: self.moment_at(alarm), passes_over: false }, None, now, now);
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
        let mut open: Vec<Ring> = Vec::new();
        if let Some(waiting) = self.waiting_ring()
            && within.contains(&waiting.due)
        {
            open.push(waiting);
        }
        let unshown = self.unpaused_rings(*within.start()).take_while(|ring| within.contains(&ring.rings));
        open.extend(unshown.take(MOST_COMPLETED + 1));
        if open.len() > MOST_COMPLETED {
            self.skip_within(open[0].due..=*within.end(), now)?;
            return Ok(());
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
            let due = answer.entry_due();
            let scheduled = answer.act.target().map(|target| self.scheduled_at(&target.key));
            let is_closing = matches!(answer.act, Act::Done(_) | Act::Skip(_))
                || (answer.act == Act::Note && answer.outcome() == Some(Outcome::Done));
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

    /// Takes a schedule that another program has changed. Nobody is there to be warned of a loss, so an occurrence that
    /// the change moves into the past still rings, unless it already has.
    pub fn reschedule_unseen(&mut self, schedule: Schedule, zone: Zone, now: Instant) {
        // The other program has changed something else, so a move by the user has to stay.
        if schedule == self.schedule && !self.timing.is_ended && self.origin.source.is_some() {
            return;
        }
        let old = self.clone();
        let start = ScheduleStart { named: Some(schedule.anchor().instant(&zone)), ..ScheduleStart::default() };
        self.reschedule(schedule, zone, start, now);
        // The counter moves on with every edit, so this means that the schedule was as good as the same.
        if self.ledger.counter == old.ledger.counter {
            return;
        }
        if self.schedule.is_series() {
            self.take_back_drops(&old, now);
            self.ring_what_moved_into_the_past(&old, now);
            // A task's changed date is a single time of its schedule, and takes the place of what was waiting.
            let is_postponed = !self.schedule.extra.is_subset(&old.schedule.extra);
            if self.origin.is_event || is_postponed {
                self.go_by_the_calendar(now);
            }
        } else if self.current(now).is_some() && old.pending().is_none() && !old.schedule.is_series() {
            self.do_not_ring_again(&old, now);
        }
    }

    /// Reopens the coming occurrences that were dropped with their instances, and that the schedule has again.
    fn take_back_drops(&mut self, old: &Self, now: Instant) {
        let mut drops = Vec::new();
        for (serial, scheduled) in self.drops() {
            let is_back = self.schedule.has(scheduled, &self.zone) && !old.schedule.has(scheduled, &old.zone);
            if is_back && scheduled > now {
                drops.push(serial);
            }
        }
        self.retract(&drops, now);
    }

    /// Makes the coming occurrence of the `old` series overdue, if the new series has it at a time that has passed.
    fn ring_what_moved_into_the_past(&mut self, old: &Self, now: Instant) {
        if !old.schedule.is_series() || self.state(now) == State::Paused {
            return;
        }
        let Some(coming) = old.coming(now) else { return };
        let moved = self.counterpart(&old.target_of(&coming, now).key).resolve(&self.zone);
        if moved.at <= now && self.schedule.has(moved.at, &self.zone) {
            self.fall_due(moved, now);
        }
    }

    /// Silences a single time that has passed, where the `old` reminder had nothing left to show. It waits for an
    /// answer if the old one did, or if it is a task that has been reopened and was never done here.
    fn do_not_ring_again(&mut self, old: &Self, now: Instant) {
        let is_reopened = old.timing.is_ended && !self.origin.is_event && self.last_done().is_none();
        if old.waiting().is_some() || is_reopened {
            self.wait_unannounced(None, now);
        } else {
            self.timing.opens = self.moment_at(now + SECOND);
            self.settle(now);
        }
    }

    /// An edit normally keeps an unanswered occurrence as it was, but a meeting is what its calendar says. So an
    /// instance that has been cancelled is over, even if it was waiting or the user had moved it, and one that is now
    /// later rings then.
    fn go_by_the_calendar(&mut self, now: Instant) {
        for (scheduled, occurrence) in self.derived.effects.occurrences.clone() {
            if !occurrence.is_unanswered_off_calendar() {
                continue;
            }
            if !self.schedule.has(scheduled, &self.zone) {
                self.drop_occurrence(occurrence.key, now);
            } else if occurrence.placement == DueSource::Kept && scheduled > now {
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
            self.store_unanswered_times(now);
        }
        self.timing.is_ended = true;
        self.give_a_version(&Field::Schedule, now);
        self.settle(now);
    }

    /// Starts a reminder again from now, after the calendar that it came from had ended it.
    pub(super) fn open_again(&mut self, now: Instant) {
        self.restart_the_timing(ScheduleStart::default(), now);
        self.give_a_version(&Field::Schedule, now);
        self.settle(now);
    }
}
