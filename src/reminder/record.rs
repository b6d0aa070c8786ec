//! The record: what became of each occurrence that has come.
//!
//! A miss is not written down as it happens. It is an occurrence of the schedule that no answer names, so an answer
//! that is entered later, or that arrives from another machine, takes it away. Only when the schedule changes do the
//! unanswered times of the old one go into the ledger.

use std::collections::{BTreeMap, HashSet};

use chrono::TimeDelta;
use serde::Serialize;

use super::effects::{Place, Status};
use super::{Act, Answer, Gap, Outcome, Reminder};
use crate::schedule::{Key, Moment};
use crate::zone::{DAY, Instant, SECOND};

/// The most unanswered times that are kept of one old schedule. That is ten years of a daily one.
const MOST_PASSED: usize = 4000;

/// The most times of an old schedule that are looked through for those.
const MOST_SEARCHED: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recorded {
    pub due: Instant,
    pub fate: Fate,
    /// When it was answered.
    pub at: Option<Instant>,
    /// As it then was.
    pub message: String,
    pub(super) scheduled: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Done,
    Skipped,
    Missed,
    Waiting,
}

impl Recorded {
    pub fn is_answered(&self) -> bool {
        matches!(self.fate, Fate::Done | Fate::Skipped)
    }
}

impl Reminder {
    /// The occurrences that were due from an instant until now, and those done ahead of their time, in order.
    ///
    /// What a pause, a stop or a snooze passed over was never due. The whole ledger has to be loaded.
    pub fn record(&self, from: Instant, now: Instant) -> Vec<Recorded> {
        let mut record = self.answered(from, now);
        let renames: Vec<&Answer> = self.ledger.in_force().filter(|answer| answer.act == Act::Rename).collect();
        let current = self.current(now).map(|current| current.last);
        let mut unanswered = self.unanswered(from, now);
        if let Some(current) = current {
            unanswered.retain(|_, scheduled| self.at(*scheduled) != self.at(current.scheduled));
            unanswered.remove(&self.at(current.due_moment));
            unanswered.insert(current.due, current.scheduled);
        }
        for (due, scheduled) in unanswered.range(from..) {
            let is_current = current.is_some_and(|current| current.due == *due);
            let (fate, at) = match self.skipped_at(*due, *scheduled) {
                _ if is_current && (self.waiting().is_some() || self.pause_at(now).is_none()) => (Fate::Waiting, None),
                Some(at) => (Fate::Skipped, Some(at)),
                None if self.origin.is_event || is_current || self.was_passed_over(*due) => continue,
                None => (Fate::Missed, None),
            };
            let message =
                renames.iter().find(|rename| rename.at >= *due).map_or(&self.details.message, |it| &it.message);
            record.push(Recorded { due: *due, fate, at, message: message.clone(), scheduled: *scheduled });
        }
        record.sort_by_key(|recorded| (recorded.due, recorded.at));
        record
    }

    /// When a skip of several covered an occurrence, if one did and it has not been moved since.
    fn skipped_at(&self, due: Instant, scheduled: Moment) -> Option<Instant> {
        let effects = &self.outlook.effects;
        let skip = effects.skips.iter().rfind(|(skipped, _)| skipped.contains(&due)).map(|(_, at)| *at);
        match effects.occurrences.get(&self.at(scheduled)) {
            Some(answered) if answered.status == Status::Skipped => skip.or(answered.answered_at),
            Some(answered) if answered.place == Place::Moved => None,
            _ => skip,
        }
    }

    /// A row for each occurrence that a `done` or a `skip` names.
    fn answered(&self, from: Instant, now: Instant) -> Vec<Recorded> {
        let mut rows: Vec<Recorded> = Vec::new();
        let mut seen = HashSet::new();
        // Done beats a skip of the same occurrence.
        for (outcome, fate) in [(Outcome::Done, Fate::Done), (Outcome::Skipped, Fate::Skipped)] {
            for answer in self.ledger.in_force().filter(|answer| answer.outcome() == Some(outcome)) {
                let Some(mut due) = answer.entry.and_then(|entry| entry.due) else { continue };
                let scheduled = match &answer.act {
                    Act::Done(target) | Act::Skip(target) => self.counterpart(&target.key),
                    Act::Note => self.moment_at(due),
                    _ => continue,
                };
                let occurrence = self.outlook.effects.occurrences.get(&self.at(scheduled));
                // Like a miss, it keeps its day and its time of day when the machine is in another zone.
                if let Some(target) = answer.act.target().filter(|_| self.schedule.is_series())
                    && occurrence.is_some_and(|it| it.place != Place::Moved)
                {
                    due = self.at(target.key.time);
                }
                if due < from {
                    continue;
                }
                let status = occurrence.map(|it| it.status);
                if fate == Fate::Skipped && (due > now || answer.act != Act::Note && status == Some(Status::Open)) {
                    continue;
                }
                // Each `done` of a repeat after done is a dose of its own.
                let is_another_dose = fate == Fate::Done
                    && self.schedule.after_done().is_some()
                    && rows.iter().rev().take_while(|row| row.due == due).all(|row| row.at != Some(answer.at));
                if seen.insert(self.at(scheduled)) || is_another_dose {
                    rows.push(Recorded { due, fate, at: Some(answer.at), message: answer.message.clone(), scheduled });
                }
            }
        }
        rows
    }

    /// The due times that no `done` or single `skip` names, each with its scheduled time.
    fn unanswered(&self, from: Instant, now: Instant) -> BTreeMap<Instant, Moment> {
        let mut times = BTreeMap::new();
        let occurrences = &self.outlook.effects.occurrences;
        let derived_from = self.record_derived_from();
        let retracted = self.ledger.retracted();
        let (mut named, mut turns, mut passed) = (HashSet::new(), HashSet::new(), Vec::new());
        for answer in self.ledger.answers() {
            let due = answer.entry.and_then(|entry| entry.due);
            match (&answer.act, answer.outcome()) {
                // The times of an old schedule leave out those that were answered then.
                (act, Some(Outcome::Done | Outcome::Skipped)) if retracted.contains(&answer.serial) => {
                    let was_due = act.target().is_none_or(|target| target.was_due) && self.schedule.is_series();
                    if let Some(due) = due.filter(|due| was_due && *due < derived_from) {
                        passed.push(act.target().map_or(Key::exact(self.moment_at(due)), |target| target.key));
                    }
                }
                _ if retracted.contains(&answer.serial) => {}
                (Act::Passed { times, .. }, _) => passed.extend(times),
                (Act::Stop { dropped: Some(target), .. }, _) if self.schedule.is_series() => passed.push(target.key),
                (Act::Done(target) | Act::Skip(target), _) => {
                    named.extend(due.into_iter().chain([self.at(target.key.time)]));
                    turns.insert(target.key.turn());
                }
                (Act::Note, Some(Outcome::Done | Outcome::Skipped | Outcome::Moved)) => named.extend(due),
                _ => {}
            }
        }
        let current = self.current(now).map(|current| self.at(current.last.scheduled));
        // Two machines can have known one occurrence under different schedules.
        for key in passed {
            let scheduled = self.at(self.counterpart(&key));
            let is_listed_below = match occurrences.get(&scheduled) {
                Some(answered) if answered.is_apart() || answered.place == Place::Moved => true,
                _ => scheduled >= derived_from && self.schedule.has(scheduled, &self.zone),
            };
            // A clock that was ahead may have closed the old schedule after times that are only now coming.
            let is_over = self.at(key.time) <= now && current != Some(scheduled);
            if is_over && !is_listed_below && !named.contains(&self.at(key.time)) && turns.insert(key.turn()) {
                times.insert(self.at(key.time), key.time);
            }
        }
        if self.schedule.is_series() && !self.timing.is_ended {
            let calendar = self.schedule.after(from.max(derived_from) - SECOND, &self.zone);
            for next in calendar.take_while(|next| next.at <= now) {
                let answered = occurrences.get(&next.at);
                if answered.is_none_or(|it| it.place == Place::OnTheCalendar && it.status <= Status::Dropped) {
                    times.insert(next.at, next.moment);
                }
            }
        }
        for (scheduled, occurrence) in occurrences {
            let due = self.at(occurrence.due);
            let is_in_a_skip = occurrence.status == Status::Skipped
                && !named.contains(&due)
                && !turns.contains(&occurrence.key.turn());
            let exists = occurrence.place != Place::OnTheCalendar || *scheduled >= derived_from;
            let is_unanswered = if self.schedule.is_series() {
                occurrence.is_apart()
            } else {
                self.expired_one_off() == Some(occurrence.due)
            };
            if due <= now && (is_unanswered || is_in_a_skip && exists) {
                times.insert(due, occurrence.scheduled);
            }
        }
        times
    }

    /// From this time on, the record follows from the present schedule.
    fn record_derived_from(&self) -> Instant {
        let mut from = self.timing.opens.reached_at(&self.zone).max(self.origin.created_at);
        for answer in self.ledger.in_force() {
            if let Act::Passed { through, .. } = answer.act
                && answer.at <= self.outlook.derived_at
            {
                from = from.max(through + SECOND);
            }
        }
        from
    }

    /// Whether a time was in a pause, a stop or a snooze that passed over it, or may have an answer that is not here.
    fn was_passed_over(&self, due: Instant) -> bool {
        let effects = &self.outlook.effects;
        let is_in_a_pause = effects.pauses.iter().any(|pause| {
            // The last occurrence in the pause of a rare reminder was held, and rang.
            let next = self.schedule.after(due, &self.zone).next();
            let was_held = self.schedule.is_rare() && next.is_none_or(|next| pause.is_over(next.at));
            let has_a_start = pause.covers_from > Instant::MIN_UTC || due >= self.at(self.timing.opens);
            pause.covered().contains(&due) && due >= pause.begins && has_a_start && !was_held
        });
        let mut snoozed_over = effects.snoozed_over.clone();
        for occurrence in effects.occurrences.values() {
            if let Some(snooze) = occurrence.snooze.filter(|snooze| snooze.passes_over) {
                snoozed_over.push(self.at(occurrence.due)..=self.at(snooze.until));
            }
        }
        is_in_a_pause
            || effects.stops.iter().any(|stop| stop.covered().contains(&due))
            || snoozed_over.iter().any(|stretch| stretch.contains(&due) && *stretch.start() != due)
            || self.delivery.gaps.iter().any(|gap| (gap.from..gap.to).contains(&due))
    }

    /// The due times of the occurrences that were still open, or still to come, at an instant, and are missed by now.
    pub fn missed_since(&self, since: Instant, now: Instant) -> Vec<Instant> {
        let (before, _) = self.recorded_around(since, now);
        let was_open = |before: &Recorded| {
            let ring = self.ring_of(before);
            let successor = if self.schedule.is_rare() { None } else { self.successor(&ring) };
            successor.into_iter().chain(self.end_of_its_time(&ring)).all(|end| end > since)
                && self.outlook.effects.stops.iter().all(|stop| stop.begins < before.due)
        };
        let record = before.filter(was_open).into_iter().chain(self.record(since + SECOND, now));
        record.filter(|recorded| recorded.fate == Fate::Missed).map(|recorded| recorded.due).collect()
    }

    /// The due time of the latest occurrence, if that is missed.
    pub fn just_missed(&self, now: Instant) -> Option<Instant> {
        self.recorded_around(now, now).0.filter(|latest| latest.fate == Fate::Missed).map(|latest| latest.due)
    }

    /// Notes that the answers since it last changed are lost. The latest occurrence stays due all the same.
    pub fn note_lost_answers(&mut self, now: Instant) {
        let from = self.waiting().map_or(self.delivery.changed_at, |waiting| waiting.due);
        if let Some(latest) = self.overdue(now).filter(|run| self.schedule.is_series() && run.last.due > from) {
            self.delivery.gaps.push(Gap { from, to: latest.last.due });
            self.settle(now);
        }
    }

    /// The last occurrence in the record up to a time, and the first after it.
    pub(super) fn recorded_around(&self, at: Instant, now: Instant) -> (Option<Recorded>, Option<Recorded>) {
        let mut reach = TimeDelta::hours(1);
        loop {
            let mut record = self.record(at - reach, now);
            let after = record.split_off(record.partition_point(|recorded| recorded.due <= at));
            let has_looked_far_enough = at - reach < self.origin.created_at.min(self.at(self.timing.opens)) - DAY;
            if !record.is_empty() || has_looked_far_enough {
                return (record.pop(), after.into_iter().next());
            }
            reach = reach * 8;
        }
    }

    /// Puts the unanswered times up to now into the ledger, before the schedule or its holidays change.
    pub(super) fn close_the_record(&mut self, now: Instant) {
        debug_assert!(self.ledger.settled.is_none());
        if self.origin.is_event {
            return;
        }
        let mut from = self.record_derived_from().min(now);
        while self.schedule.after(from, &self.zone).nth(MOST_SEARCHED).is_some_and(|next| next.at <= now) {
            from += (now - from) / 2;
        }
        // What is paused, skipped or moved goes in too, since that can be undone.
        let mut times = Vec::new();
        if self.schedule.is_series() && !self.timing.is_ended {
            for next in self.schedule.after(from - SECOND, &self.zone).take_while(|next| next.at <= now) {
                let status = self.outlook.effects.occurrences.get(&next.at).map(|it| it.status);
                if !matches!(status, Some(Status::Done | Status::Vacated)) {
                    times.push(self.schedule.key(next.moment, &self.zone));
                }
            }
        }
        if times.len() > MOST_PASSED {
            times.retain(|key| !self.was_passed_over(self.at(key.time)));
        }
        if times.len() > MOST_PASSED {
            times.drain(..times.len() - MOST_PASSED);
            from = self.at(times[0].time);
        }
        self.add(Act::Passed { times, from, through: now }, None, now, now);
    }

    /// The stretches of time for which the record may lack answers or misses.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut known = Vec::new();
        for answer in self.ledger.in_force() {
            if let Act::Passed { from, through, .. } = answer.act {
                known.push((from, through));
            }
        }
        known.push((self.record_derived_from(), Instant::MAX_UTC));
        known.sort_unstable();
        let mut gaps = self.delivery.gaps.clone();
        let mut reached = self.origin.created_at;
        for (from, through) in known {
            // A zone can move the wall-clock start of the calendar by a day, which is no gap.
            let is_a_start = gaps.is_empty() && reached == self.timing.set_at && from - reached <= DAY;
            let has_a_record = self.schedule.is_series() && !self.origin.is_event;
            if from > reached + TimeDelta::minutes(1) && has_a_record && !is_a_start {
                gaps.push(Gap { from: reached, to: from });
            }
            reached = reached.max(through);
        }
        gaps.sort_by_key(|gap| gap.from);
        gaps
    }
}
