//! The record: what became of each occurrence that has come.
//!
//! A miss is not written down as it happens. It is an occurrence of the schedule that no answer names, so an answer
//! that is entered later, or that arrives from another machine, takes it away. Only when the schedule changes do the
//! unanswered times of the old one go into the ledger.

use std::collections::{BTreeMap, HashSet};

use chrono::{NaiveDateTime, TimeDelta};
use serde::Serialize;

use super::effects::{OccurrenceState, Resolution, Suspension};
use super::{Act, Answer, Outcome, Reminder, Ring};
use crate::schedule::{Key, Moment, Occurrence};
use crate::zone::{DAY, Instant, SECOND};

/// One occurrence in the record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recorded {
    pub due: Instant,
    pub fate: Fate,
    /// When it was answered.
    pub at: Option<Instant>,
    /// The reminder's message at the time.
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

/// What `Key::identity` gives. It is the same for the keys that one occurrence has under different schedules.
type Identity = (NaiveDateTime, Option<(usize, usize)>);

/// What the ledger says about which occurrences belong among the unanswered ones.
#[derive(Default)]
struct Mentions {
    /// The due and scheduled times that an answer has dealt with.
    answered_times: HashSet<Instant>,
    /// The occurrences that are answered, or have been listed already.
    accounted_for: HashSet<Identity>,
    /// The occurrences that came under earlier schedules, or that a stop dropped.
    earlier: Vec<Key>,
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
        let current = self.current_ring(now);
        let mut unanswered = self.unanswered(from, now);
        // The current occurrence is listed once, at the due time that its notification gave.
        if let Some(current) = current {
            unanswered.retain(|_, scheduled| self.at(*scheduled) != self.at(current.scheduled));
            unanswered.remove(&self.at(current.due_moment));
            unanswered.insert(current.due, current.scheduled);
        }
        for (&due, &scheduled) in unanswered.range(from..) {
            let is_current = current.is_some_and(|current| current.due == due);
            let (fate, at) = if is_current && (self.waiting().is_some() || self.pause_at(now).is_none()) {
                (Fate::Waiting, None)
            } else if let Some(at) = self.skipped_at(due, scheduled) {
                (Fate::Skipped, Some(at))
            } else if self.origin.is_event || is_current || self.was_passed_over(due) {
                continue;
            } else {
                (Fate::Missed, None)
            };
            // A rename holds the message that the reminder had before it.
            let message = match renames.iter().find(|rename| rename.at >= due) {
                Some(rename) => rename.message.clone(),
                None => self.details.message.clone(),
            };
            record.push(Recorded { due, fate, at, message, scheduled });
        }
        record.sort_by_key(|recorded| (recorded.due, recorded.at));
        record
    }

    /// When a skip of several covered an occurrence, if one did and the occurrence has not been moved since.
    fn skipped_at(&self, due: Instant, scheduled: Moment) -> Option<Instant> {
        let effects = &self.derived.effects;
        let skipped_at = effects.skips.iter().rfind(|skip| skip.stretch.contains(&due)).map(|skip| skip.answered_at);
        match effects.occurrences.get(&self.at(scheduled)) {
            Some(occurrence) if occurrence.resolution == Resolution::Skipped => skipped_at.or(occurrence.answered_at),
            Some(occurrence) if occurrence.is_moved() => None,
            _ => skipped_at,
        }
    }

    /// A row for each occurrence that a `done` or a single `skip` names.
    fn answered(&self, from: Instant, now: Instant) -> Vec<Recorded> {
        let mut rows: Vec<Recorded> = Vec::new();
        let mut seen = HashSet::new();
        // The dones go first, because a done wins over a skip of the same occurrence.
        for (outcome, fate) in [(Outcome::Done, Fate::Done), (Outcome::Skipped, Fate::Skipped)] {
            for answer in self.ledger.in_force() {
                if answer.outcome() != Some(outcome) {
                    continue;
                }
                let Some((due, scheduled)) = self.due_and_scheduled(answer) else { continue };
                if due < from || (fate == Fate::Skipped && (due > now || self.is_unskipped(answer, scheduled))) {
                    continue;
                }
                // Each `done` of a repeat after done gets a row, even if two machines gave it the same due time.
                let is_another_done = fate == Fate::Done
                    && self.schedule.after_done().is_some()
                    && !ends_with_a_row_for(&rows, due, answer.at);
                if seen.insert(self.at(scheduled)) || is_another_done {
                    rows.push(Recorded { due, fate, at: Some(answer.at), message: answer.message.clone(), scheduled });
                }
            }
        }
        rows
    }

    /// The due time and the scheduled time of the one occurrence that a `done` or a `skip` is for.
    fn due_and_scheduled(&self, answer: &Answer) -> Option<(Instant, Moment)> {
        let due = answer.entry_due()?;
        let key = match &answer.act {
            Act::Done(target) | Act::Skip(target) => target.key,
            Act::Note => return Some((due, self.moment_at(due))),
            _ => return None,
        };
        let scheduled = self.counterpart(&key);
        // Like a miss, it keeps its day and its time of day when the machine is in another zone.
        if self.schedule.is_series()
            && let Some(occurrence) = self.derived.effects.occurrences.get(&self.at(scheduled))
            && !occurrence.is_moved()
        {
            return Some((self.at(key.time), scheduled));
        }
        Some((due, scheduled))
    }

    fn is_unskipped(&self, skip: &Answer, scheduled: Moment) -> bool {
        skip.act != Act::Note && self.derived.effects.resolution_at(self.at(scheduled)) == Some(Resolution::Open)
    }

    /// The due times up to now that no `done` or single `skip` names, each with its scheduled time. They come from
    /// earlier schedules, from the present one, and from the occurrences that answers have changed. Some may be before
    /// `from`.
    fn unanswered(&self, from: Instant, now: Instant) -> BTreeMap<Instant, Moment> {
        let derived_from = self.record_derived_from();
        let mut mentions = self.mentions(derived_from);
        let mut times = self.unanswered_under_earlier_schedules(&mut mentions, derived_from, now);
        let occurrences = &self.derived.effects.occurrences;
        for next in self.series_between(from.max(derived_from), now) {
            if occurrences.get(&next.at).is_none_or(|state| state.is_on_calendar() && state.is_unanswered()) {
                times.insert(next.at, next.moment);
            }
        }
        for (&scheduled, occurrence) in occurrences {
            let due = self.at(occurrence.due);
            let is_skipped_with_others = occurrence.resolution == Resolution::Skipped
                && !mentions.answered_times.contains(&due)
                && !mentions.accounted_for.contains(&occurrence.key.identity());
            let exists = !occurrence.is_on_calendar() || scheduled >= derived_from;
            let is_unanswered = if self.schedule.is_series() {
                occurrence.is_unanswered_off_calendar()
            } else {
                self.expired_one_off() == Some(occurrence.due)
            };
            if due <= now && (is_unanswered || (is_skipped_with_others && exists)) {
                times.insert(due, occurrence.scheduled);
            }
        }
        times
    }

    /// The times that the schedule has from one instant through another, if it is a series that has not been ended.
    pub(super) fn series_between(&self, from: Instant, through: Instant) -> impl Iterator<Item = Occurrence> {
        let is_running = self.schedule.is_series() && !self.timing.is_ended;
        let times = if is_running { Some(self.schedule.after(from - SECOND, &self.zone)) } else { None };
        times.into_iter().flatten().take_while(move |next| next.at <= through)
    }

    fn mentions(&self, derived_from: Instant) -> Mentions {
        let mut mentions = Mentions::default();
        let retracted = self.ledger.retracted();
        for answer in self.ledger.answers() {
            if retracted.contains(&answer.serial) {
                if let Some(key) = self.reopened_by_retracting(answer, derived_from) {
                    mentions.earlier.push(key);
                }
                continue;
            }
            match answer.act {
                Act::Passed { ref times, .. } => mentions.earlier.extend_from_slice(times),
                Act::Stop { dropped: Some(target), .. } if self.schedule.is_series() => {
                    mentions.earlier.push(target.key);
                }
                Act::Done(target) | Act::Skip(target) => {
                    if let Some(due) = answer.entry_due() {
                        mentions.answered_times.insert(due);
                    }
                    mentions.answered_times.insert(self.at(target.key.time));
                    mentions.accounted_for.insert(target.key.identity());
                }
                Act::Note if matches!(answer.outcome(), Some(Outcome::Done | Outcome::Skipped | Outcome::Moved)) => {
                    if let Some(due) = answer.entry_due() {
                        mentions.answered_times.insert(due);
                    }
                }
                _ => {}
            }
        }
        mentions
    }

    /// The occurrence of an earlier schedule that is unanswered again now that this answer is retracted. The times
    /// that were stored for that schedule can lack it, since it was answered then.
    fn reopened_by_retracting(&self, answer: &Answer, derived_from: Instant) -> Option<Key> {
        let due = answer.entry_due()?;
        let is_closing = matches!(answer.outcome(), Some(Outcome::Done | Outcome::Skipped));
        if !is_closing || !self.schedule.is_series() || due >= derived_from {
            return None;
        }
        match answer.act.target() {
            Some(target) if target.was_due => Some(target.key),
            Some(_) => None,
            None => Some(Key::exact(self.moment_at(due))),
        }
    }

    /// Two machines can have known one occurrence under different schedules, so each is listed only once, and not at
    /// all if the present schedule accounts for it.
    fn unanswered_under_earlier_schedules(
        &self,
        mentions: &mut Mentions,
        derived_from: Instant,
        now: Instant,
    ) -> BTreeMap<Instant, Moment> {
        let mut times = BTreeMap::new();
        let current = self.current_ring(now).map(|ring| self.at(ring.scheduled));
        for key in &mentions.earlier {
            let due = self.at(key.time);
            let scheduled = self.scheduled_at(key);
            let is_in_the_present_schedule = match self.derived.effects.occurrences.get(&scheduled) {
                Some(occurrence) if occurrence.is_unanswered_off_calendar() || occurrence.is_moved() => true,
                _ => scheduled >= derived_from && self.schedule.has(scheduled, &self.zone),
            };
            // A clock that was ahead may have stored times that are only now coming.
            let is_over = due <= now && current != Some(scheduled);
            if !is_over || is_in_the_present_schedule || mentions.answered_times.contains(&due) {
                continue;
            }
            if mentions.accounted_for.insert(key.identity()) {
                times.insert(due, key.time);
            }
        }
        times
    }

    /// From this time on, the record follows from the present schedule.
    pub(super) fn record_derived_from(&self) -> Instant {
        let mut from = self.timing.opens.reached_at(&self.zone).max(self.origin.created_at);
        for answer in self.ledger.in_force() {
            if let Act::Passed { through, .. } = answer.act
                && answer.at <= self.derived.derived_at
            {
                from = from.max(through + SECOND);
            }
        }
        from
    }

    /// Whether a pause, a stop or a snooze silenced a time, or it may have an answer that this machine lacks. Such a
    /// time is no miss.
    pub(super) fn was_passed_over(&self, due: Instant) -> bool {
        let effects = &self.derived.effects;
        effects.pauses.iter().any(|pause| self.was_paused(due, pause))
            || effects.stops.iter().any(|stop| stop.covered().contains(&due))
            || effects.snoozed_over.iter().any(|stretch| *stretch.start() < due && due <= *stretch.end())
            || effects.occurrences.values().any(|occurrence| self.is_snoozed_over(due, occurrence))
            || self.delivery.gaps.iter().any(|gap| (gap.from..gap.to).contains(&due))
    }

    fn was_paused(&self, due: Instant, pause: &Suspension) -> bool {
        let had_begun = due >= pause.begins && (pause.has_known_start() || due >= self.at(self.timing.opens));
        if !had_begun || !pause.covered().contains(&due) {
            return false;
        }
        // The last occurrence in the pause of a rare reminder was held, and rang when the pause ended.
        let next = self.schedule.after(due, &self.zone).next();
        let was_held = self.schedule.is_rare() && next.is_none_or(|next| pause.is_over(next.at));
        !was_held
    }

    /// Whether the snooze that is in force for an earlier occurrence silences a time.
    fn is_snoozed_over(&self, due: Instant, earlier: &OccurrenceState) -> bool {
        let Some(snooze) = earlier.snooze else { return false };
        snooze.passes_over && self.at(earlier.due) < due && due <= self.at(snooze.until)
    }

    /// A ring for an occurrence in the record, by which it can be answered.
    pub(super) fn ring_of(&self, recorded: &Recorded) -> Ring {
        Ring { scheduled: recorded.scheduled, ..Ring::on_time(self.moment_at(recorded.due).resolve(&self.zone)) }
    }

    /// The last occurrence in the record up to a time, and the first after it. It looks ever further back, so that it
    /// does not build the record of a frequent series for all its years.
    pub(super) fn recorded_around(&self, at: Instant, now: Instant) -> (Option<Recorded>, Option<Recorded>) {
        let earliest = self.origin.created_at.min(self.at(self.timing.opens)) - DAY;
        let mut reach = TimeDelta::hours(1);
        loop {
            let mut record = self.record(at - reach, now);
            let after = record.split_off(record.partition_point(|recorded| recorded.due <= at));
            if !record.is_empty() || at - reach < earliest {
                return (record.pop(), after.into_iter().next());
            }
            reach = reach * 8;
        }
    }
}

/// Whether one of the last rows, which have this due time, was answered at this time.
fn ends_with_a_row_for(rows: &[Recorded], due: Instant, at: Instant) -> bool {
    let mut same_due = rows.iter().rev().take_while(|row| row.due == due);
    same_due.any(|row| row.at == Some(at))
}
