//! Changing a reminder's definition, while keeping what the change does not mention. "Edits" in
//! `docs/follow-through.md` lists what is kept.

use chrono::{NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};

use super::{Act, Details, Entry, Field, Outcome, Overdue, Reminder, Waiting};
use crate::schedule::{DstGap, Key, Moment, Occurrence, Repeat, Schedule, ShortMonth};
use crate::zone::{DAY, Instant, SECOND, Zone};

/// When a schedule was set, and from when it counts. It is edited and synced with the schedule, as one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timing {
    /// When the schedule was set.
    #[serde(with = "super::instant_text")]
    pub set_at: Instant,
    /// The schedule's times before this were never due.
    pub opens: Moment,
    /// A start that the user named, if it was ahead.
    pub start: Option<Moment>,
    /// Answers with a counter up to this one are ignored. They were for a one-off's earlier time, or for a schedule of
    /// another kind.
    pub answers_after: i64,
    /// The calendar that it was imported from has ended it.
    pub is_ended: bool,
}

/// How a new schedule begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScheduleStart {
    /// It fires at this very second, as "now" does.
    pub includes_now: bool,
    /// The start that was named, if one was.
    pub named: Option<Instant>,
}

impl Timing {
    pub fn new(schedule: &Schedule, zone: &Zone, start: ScheduleStart, now: Instant) -> Self {
        let opens = if start.includes_now { now } else { now + SECOND };
        let start = match start.named {
            Some(named) if named > now => Some(schedule.moment_at(named, zone)),
            _ => None,
        };
        Self { set_at: now, opens: schedule.moment_at(opens, zone), start, answers_after: 0, is_ended: false }
    }
}

impl Reminder {
    /// Changes everything but the schedule. The next occurrence stays as it is, even if it is overdue.
    pub fn set_details(&mut self, details: Details, now: Instant) {
        if details == self.details {
            return;
        }
        let before = self.clone();
        if details.message != self.details.message {
            self.add_answer(Act::Rename, None, now, now);
        }
        if details.warn != self.details.warn {
            self.drop_past_warnings(now);
        }
        self.details = details;
        self.give_versions(&before, now);
        self.settle(now);
    }

    /// Gives a new schedule the coming exceptions of this one, unless it names its own. Returns the excluded days
    /// that are lost because it does.
    pub fn pass_on_exceptions(&self, schedule: &mut Schedule, zone: &Zone, now: Instant) -> Vec<NaiveDate> {
        if !schedule.has_rule() {
            return Vec::new();
        }
        let today = self.day(now);
        for series in self.schedule.series() {
            for exception in &series.except {
                // One with no last day, like "except the 13th", is part of the pattern that the edit replaces.
                let is_kept = schedule.series().iter().any(|new| new.except.contains(exception));
                if !is_kept && exception.last_day().is_some_and(|last| last >= today) {
                    schedule.leave_out(exception, zone);
                }
            }
        }
        if schedule.excluded.is_empty() {
            let coming = self.schedule.excluded.iter().filter(|time| self.at(**time) > now);
            schedule.excluded = coming.map(|time| self.counterpart_in(schedule, zone, *time)).collect();
        }
        let coming_days = self.schedule.excluded_days.range(today..).copied();
        if schedule.excluded_days.is_empty() {
            schedule.excluded_days.extend(coming_days);
            return Vec::new();
        }
        coming_days.filter(|day| !schedule.excluded_days.contains(day)).collect()
    }

    /// The time of another schedule that stands for a time of this reminder's.
    fn counterpart_in(&self, other: &Schedule, zone: &Zone, time: Moment) -> Moment {
        let key = self.schedule.key(Moment::Wall(time.wall(&self.zone)), &self.zone);
        other.counterpart(&key, zone)
    }

    /// Changes the schedule in a way that touches only its coming times.
    pub(super) fn amend_schedule(&mut self, schedule: Schedule, now: Instant) {
        if schedule != self.schedule {
            self.schedule = schedule;
            self.give_a_version(&Field::Schedule, now);
            self.settle(now);
        }
    }

    /// Takes a new schedule, unless it changes nothing. A stop or a pause stays in force, and answers follow their
    /// occurrences by their keys. The whole ledger has to be loaded.
    pub fn reschedule(&mut self, schedule: Schedule, zone: Zone, start: ScheduleStart, now: Instant) {
        if schedule.goes_on_like(self.schedule(), now, &zone) && !start.includes_now && !self.timing.is_ended {
            return;
        }
        let old = self.clone();
        let already_overdue = self.overdue_warnings(now);
        if old.schedule.is_series() || schedule.is_series() {
            self.store_unanswered_times(now);
        }
        self.schedule = schedule;
        self.zone = zone;
        self.restart_the_timing(start, now);
        if self.schedule.is_series() {
            self.take_over_as_a_series(&old, start, now);
        } else if self.schedule.after_done().is_some() && old.schedule.after_done().is_some() && start.named.is_none() {
            self.take_over_after_done(&old, now);
        } else {
            self.take_over_as_one_time(&old, start, now);
        }
        self.give_a_version(&Field::Schedule, now);
        self.settle(now);
        self.drop_newly_overdue_warnings(&already_overdue, now);
    }

    /// Has the schedule count from now, without bringing back the answers that are ignored.
    pub(super) fn restart_the_timing(&mut self, start: ScheduleStart, now: Instant) {
        let timing = Timing::new(&self.schedule, &self.zone, start, now);
        self.timing = Timing { answers_after: self.timing.answers_after, ..timing };
    }

    /// The start that the user named for the schedule, while that is ahead.
    pub(super) fn start_ahead(&self, now: Instant) -> Option<Instant> {
        let start = self.at(self.timing.start?);
        (start > now).then_some(start)
    }

    /// Carries over from the `old` reminder what a new series keeps: a start that is ahead, and what is unanswered.
    fn take_over_as_a_series(&mut self, old: &Self, start: ScheduleStart, now: Instant) {
        if start.named.is_none() && old.start_ahead(now).is_some() {
            self.timing.start = old.timing.start;
        }
        if !old.schedule.is_series() {
            self.timing.answers_after = self.ledger.counter;
        }
        for unanswered in [old.waiting().map(Waiting::alone), old.unshown(now)].into_iter().flatten() {
            self.keep(old, &unanswered, now);
        }
        self.reach_back_to_a_short_month(old, now);
        // The series is anchored from now on. If the clock is ahead and is then set right, that would silence it, so
        // the anchor goes back unless the user asked for a start.
        if start.named.is_none() && self.timing.start.is_none() {
            self.schedule.begin_before(self.origin.created_at, now, &self.zone);
        }
        self.make_up_for_absences(old, now);
    }

    /// A user who gets a heads-up for a missing day or time may change the policy in answer. The occurrence that the
    /// new policy gives in its place is then due, though it has passed, if the missing time was in the last day.
    fn make_up_for_absences(&mut self, old: &Self, now: Instant) {
        for absence in old.schedule.absences(now - DAY, now, &old.zone) {
            let Some(stand_in) = self.schedule.after(absence.at - SECOND, &self.zone).next() else { continue };
            let is_in_its_place = stand_in.at - absence.at <= TimeDelta::hours(1);
            if is_in_its_place && stand_in.at <= now && absence.at > old.origin.created_at {
                self.keep_due(stand_in, now);
            }
        }
    }

    /// Keeps an unanswered occurrence of the `old` schedule at its due time, whatever time the new schedule gives it.
    pub(super) fn keep(&mut self, old: &Self, unanswered: &Overdue, now: Instant) {
        let key = old.target_of(&unanswered.last, now).key;
        self.add_answer(Act::Keep { key, due: unanswered.last.due_moment, missed: unanswered.missed }, None, now, now);
    }

    /// Makes an occurrence of the schedule due at its time, even if that is before the calendar opens.
    pub(super) fn keep_due(&mut self, occurrence: Occurrence, now: Instant) {
        let key = self.schedule.key(occurrence.moment, &self.zone);
        self.add_answer(Act::Keep { key, due: occurrence.moment, missed: 0 }, None, now, now);
    }

    /// "Monthly on the 31st" added in February is anchored in March. Under `last-day` it begins in February after all.
    fn reach_back_to_a_short_month(&mut self, old: &Self, now: Instant) {
        if self.schedule.short_month() != ShortMonth::LastDay {
            return;
        }
        let from = match old.start_ahead(now) {
            Some(start) if start - SECOND > now => start - SECOND,
            _ => (now - DAY).max(old.origin.created_at),
        };
        for (series, before) in self.schedule.series_mut().iter_mut().zip(old.schedule.series()) {
            if series.anchor != before.anchor {
                continue;
            }
            let alone = Schedule { dst_gap: DstGap::Skip, ..Repeat::Series(vec![before.clone()]).into() };
            if let Some(absence) = alone.absences(from, old.at(before.anchor), &old.zone).first() {
                series.anchor = old.moment_at(absence.at);
            }
        }
    }

    /// Takes over from one repeat after done to another. The earlier answers stay in force, so that the wait goes on
    /// from the latest of them, even one that another machine has yet to send.
    ///
    /// Those answers and the new length give a next time by themselves. If the edit asks for another, or an occurrence
    /// is waiting, that time is kept in its place.
    fn take_over_after_done(&mut self, old: &Self, now: Instant) {
        let Repeat::AfterDone(asked_for, repeat) = &mut self.schedule.repeat else { return };
        let asked_for = *asked_for;
        // The new count is of the occurrences from now on, and the earlier answers will be subtracted from it.
        if let Some(left) = &mut repeat.left {
            *left += old.derived.effects.used.len() as u32;
        }
        let Some(by_the_answers) = self.due_after_done(&self.replay(now)) else { return };
        if old.schedule().due() == Some(asked_for) && asked_for == by_the_answers {
            return;
        }
        let due = old.waiting_ring().map_or(asked_for, |ring| ring.due_moment);
        let is_named_by_an_answer = old.derived.effects.occurrences.contains_key(&self.at(by_the_answers));
        if due != by_the_answers || is_named_by_an_answer {
            self.add_answer(Act::Keep { key: Key::exact(by_the_answers), due, missed: 0 }, None, now, now);
        }
    }

    /// Starts afresh with a single time, or with none. The earlier answers no longer count, unless the time is the
    /// same.
    fn take_over_as_one_time(&mut self, old: &Self, start: ScheduleStart, now: Instant) {
        let Some(due) = self.schedule.due() else {
            self.timing.answers_after = self.ledger.counter;
            return;
        };
        let are_both_one_offs = old.schedule.is_one_off() && self.schedule.is_one_off();
        if are_both_one_offs && old.schedule().due() == Some(due) && !start.includes_now {
            // Only its zone or a policy has changed.
            self.schedule.repeat = old.schedule.repeat.clone();
            self.timing.opens = old.timing.opens;
            return;
        }
        if self.at(due) <= now {
            self.timing.opens = due;
        }
        if let Some(waiting) = old.waiting()
            && !old.schedule.is_series()
        {
            let entry = Entry { until: Some(self.at(due)), ..Entry::new(Outcome::Moved, Some(waiting.due)) };
            self.add_answer(Act::Note, Some(entry), now, now);
        }
        self.timing.answers_after = self.ledger.counter;
    }
}
