//! Changing a reminder's definition, while keeping what the change does not mention (calendar rule 10).

use chrono::{NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};

use super::effects::{Place, Status};
use super::{Act, Details, Entry, Field, Outcome, Overdue, Reminder};
use crate::schedule::{DstGap, Exception, Key, Moment, Occurrence, Repeat, Schedule, ShortMonth};
use crate::zone::{DAY, Instant, SECOND, Zone};

/// What goes with a schedule, and is edited and synced with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timing {
    pub set_at: Instant,
    /// The schedule's times before this were never due.
    pub opens: Moment,
    /// A start that the user named, if it was ahead.
    pub start: Option<Moment>,
    /// Answers with a counter up to this one were for a one-off's earlier time, or for a schedule of another kind.
    pub answers_after: i64,
    /// The calendar that it was imported from has ended it.
    pub is_ended: bool,
}

/// How a new schedule begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Start {
    /// It fires at this very second, as "now" does.
    pub includes_now: bool,
    /// The start that was named, if one was.
    pub named: Option<Instant>,
}

/// Something that an edit could not keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Snooze,
    /// It was to begin at this time, and now begins sooner.
    Start(Instant),
    /// This occurrence of today's is now at a time that has passed.
    Today(Instant),
    /// This occurrence was answered, skipped or moved ahead of its time, and its day now has none.
    Answer(Instant),
}

impl Timing {
    pub fn new(schedule: &Schedule, zone: &Zone, start: Start, now: Instant) -> Self {
        Self {
            set_at: now,
            opens: schedule.moment_at(if start.includes_now { now } else { now + SECOND }, zone),
            start: start.named.filter(|named| *named > now).map(|named| schedule.moment_at(named, zone)),
            answers_after: 0,
            is_ended: false,
        }
    }
}

impl Reminder {
    /// Changes everything but the schedule, and leaves the next occurrence as it is, even overdue.
    pub fn set_details(&mut self, details: Details, now: Instant) {
        if details == self.details {
            return;
        }
        let before = self.clone();
        if details.message != self.details.message {
            self.add(Act::Rename, None, now, now);
        }
        if details.warn != self.details.warn {
            self.forgo_warnings(now);
        }
        self.details = details;
        self.give_versions(&before, now);
        self.settle(now);
    }

    /// Gives a new schedule the coming exceptions of this one, unless it names its own. Returns the days that it
    /// thereby loses.
    pub fn pass_on_exceptions(&self, schedule: &mut Schedule, zone: &Zone, now: Instant) -> Vec<NaiveDate> {
        let today = self.zone.wall(now).date();
        let days = self.schedule.excluded_days.range(today..).copied();
        if !schedule.has_rule() {
            return Vec::new();
        }
        // One that comes round, like "except the 13th", is part of the pattern that the edit replaces.
        let is_coming = |exception: &&Exception| exception.last_day().is_some_and(|last| last >= today);
        let own = self.schedule.series().iter().flat_map(|series| &series.except);
        for exception in own.filter(is_coming) {
            schedule.leave_out(exception, zone);
        }
        if schedule.excluded.is_empty() {
            let coming = self.schedule.excluded.iter().filter(|moment| self.at(**moment) > now);
            let keys = coming.map(|moment| self.schedule.key(Moment::Wall(moment.wall(&self.zone)), &self.zone));
            schedule.excluded = keys.map(|key| schedule.counterpart(&key, zone)).collect();
        }
        if schedule.excluded_days.is_empty() {
            schedule.excluded_days.extend(days);
            return Vec::new();
        }
        days.filter(|day| !schedule.excluded_days.contains(day)).collect()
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
    pub fn reschedule(&mut self, schedule: Schedule, zone: Zone, start: Start, now: Instant) {
        if schedule.goes_on_like(self.schedule(), now, &zone) && !start.includes_now && !self.timing.is_ended {
            return;
        }
        let old = self.clone();
        let owed = self.warnings_owed(now);
        if old.schedule.is_series() || schedule.is_series() {
            self.close_the_record(now);
        }
        let timing = Timing::new(&schedule, &zone, start, now);
        self.timing = Timing { answers_after: old.timing.answers_after, ..timing };
        self.schedule = schedule;
        self.zone = zone;
        if self.schedule.is_series() {
            self.take_over_as_a_series(&old, start, now);
        } else if self.schedule.after_done().is_some() && old.schedule.after_done().is_some() && start.named.is_none() {
            self.take_over_the_count(&old, now);
        } else {
            self.take_over_as_one_time(&old, start, now);
        }
        self.give_a_version(&Field::Schedule, now);
        self.settle(now);
        self.forgo_new_warnings(&owed, now);
    }

    fn take_over_as_a_series(&mut self, old: &Self, start: Start, now: Instant) {
        if start.named.is_none() {
            self.timing.start = old.timing.start.filter(|start| old.at(*start) > now);
        }
        if !old.schedule.is_series() {
            self.timing.answers_after = self.ledger.counter;
        }
        let waiting = old.waiting().map(|waiting| Overdue { missed: 0, ..waiting.ring.into() });
        for unanswered in waiting.iter().chain(&old.unshown(now)) {
            self.keep(old, unanswered, now);
        }
        self.reach_back_to_a_short_month(old, now);
        // A start that was not asked for would silence the series if the clock is ahead and is then set right.
        if start.named.is_none() && self.timing.start.is_none() {
            self.schedule.begin_before(self.origin.created_at, now, &self.zone);
        }
        // A policy that is changed because of a heads-up gives the occurrence that it was about.
        for absence in old.schedule.absences(now - DAY, now, &old.zone) {
            let Some(stand_in) = self.schedule.after(absence.at - SECOND, &self.zone).next() else { continue };
            if stand_in.at <= now
                && stand_in.at - absence.at <= TimeDelta::hours(1)
                && absence.at > old.origin.created_at
            {
                self.keep_due(stand_in, now);
            }
        }
    }

    /// Has an occurrence of the `old` schedule stay as it is, whatever its time under the new one.
    pub(super) fn keep(&mut self, old: &Self, unanswered: &Overdue, now: Instant) {
        let key = old.target_of(&unanswered.last, now).key;
        self.add(Act::Keep { key, due: unanswered.last.due_moment, missed: unanswered.missed }, None, now, now);
    }

    /// Has a time of the schedule be due, though it is before the calendar opens.
    pub(super) fn keep_due(&mut self, occurrence: Occurrence, now: Instant) {
        let key = self.schedule.key(occurrence.moment, &self.zone);
        self.add(Act::Keep { key, due: occurrence.moment, missed: 0 }, None, now, now);
    }

    /// "Monthly on the 31st" added in February is anchored in March. Under `last-day` it begins in February after all.
    fn reach_back_to_a_short_month(&mut self, old: &Self, now: Instant) {
        if self.schedule.short_month() != ShortMonth::LastDay {
            return;
        }
        let named_start = old.timing.start.map(|start| old.at(start) - SECOND).filter(|start| *start > now);
        let from = named_start.unwrap_or((now - DAY).max(old.origin.created_at));
        let pairs = self.schedule.series_mut().iter_mut().zip(old.schedule.series());
        for (series, before) in pairs.filter(|(series, before)| series.anchor == before.anchor) {
            let told = Schedule { dst_gap: DstGap::Skip, ..Repeat::Series(vec![before.clone()]).into() };
            if let Some(absence) = told.absences(from, old.at(before.anchor), &old.zone).first() {
                series.anchor = old.moment_at(absence.at);
            }
        }
    }

    /// A repeat after done goes on counting from its latest answer, even one that another machine has yet to send.
    fn take_over_the_count(&mut self, old: &Self, now: Instant) {
        let Repeat::AfterDone(named, repeat) = &mut self.schedule.repeat else { return };
        let named = *named;
        repeat.left = repeat.left.map(|left| left + old.outlook.effects.used.len() as u32);
        let Some(counted) = self.due_after_done(&self.replay(now)) else { return };
        let has_the_same_time = old.schedule().due() == Some(named) && named == counted;
        let due = old.waiting().map_or(named, |waiting| waiting.ring.due_moment);
        let is_apart = old.outlook.effects.occurrences.contains_key(&self.at(counted));
        if !has_the_same_time && (due != counted || is_apart) {
            self.add(Act::Keep { key: Key::exact(counted), due, missed: 0 }, None, now, now);
        }
    }

    fn take_over_as_one_time(&mut self, old: &Self, start: Start, now: Instant) {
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
        if let Some(waiting) = old.waiting().filter(|_| !old.schedule.is_series()) {
            let entry = Entry { until: Some(self.at(due)), ..Entry::new(Outcome::Moved, Some(waiting.due)) };
            self.add(Act::Note, Some(entry), now, now);
        }
        self.timing.answers_after = self.ledger.counter;
    }

    /// What it had `before` an edit, and the edit could not keep.
    pub fn losses(&self, before: &Self, now: Instant) -> Vec<Loss> {
        let mut losses = Vec::new();
        if before.snoozed_until().is_some() && self.snoozed_until().is_none() {
            losses.push(Loss::Snooze);
        }
        if !self.schedule.is_series() || !before.schedule.is_series() {
            return losses;
        }
        if let Some(start) = before.timing.start.map(|start| before.at(start)).filter(|start| *start > now)
            && self.next().is_some_and(|next| next < self.zone.start_of(self.day(start)))
        {
            losses.push(Loss::Start(start));
        }
        if let Some(coming) = before.coming(now).filter(|ring| ring.due_moment == ring.scheduled)
            && self.at(self.counterpart(&before.target_of(&coming, now).key)) <= now
        {
            losses.push(Loss::Today(coming.due));
        }
        let mut answered = before.skips_ahead(now);
        for (scheduled, occurrence) in before.outlook.effects.occurrences.range(now + SECOND..) {
            if occurrence.status == Status::Done || occurrence.place == Place::Moved || occurrence.snooze.is_some() {
                answered.push(*scheduled..=*scheduled);
            }
        }
        for stretch in answered {
            let days = self.zone.start_of(self.day(*stretch.start()))..=self.zone.end_of(self.day(*stretch.end()));
            let first = self.schedule.after(*days.start() - SECOND, &self.zone).next();
            let loss = Loss::Answer(*stretch.start());
            if first.is_none_or(|first| !days.contains(&first.at)) && !losses.contains(&loss) {
                losses.push(loss);
            }
        }
        losses
    }

    fn day(&self, at: Instant) -> NaiveDate {
        self.zone.wall(at).date()
    }
}
