//! The set of a reminder's answers: the one way into it, and which of them have to be loaded.

use std::collections::HashSet;

use super::{Act, Answer, Entry, Outcome, Reminder, Serial};
use crate::schedule::Moment;
use crate::zone::{DAY, Instant};

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// In the order of their serials.
    answers: Vec<Answer>,
    /// The highest counter of any answer or version of the reminder.
    pub counter: i64,
    /// If there is one, only the answers that can still matter are loaded, and the calendar is over before it.
    pub settled: Option<Moment>,
    /// Those that have been added since it was loaded.
    added: Vec<Serial>,
}

impl Ledger {
    pub fn new(mut answers: Vec<Answer>, counter: i64, settled: Option<Moment>) -> Self {
        answers.sort_by_key(|answer| answer.serial);
        answers.dedup_by_key(|answer| answer.serial);
        let counter = answers.last().map_or(counter, |last| counter.max(last.serial.counter));
        Self { answers, counter, settled, added: Vec::new() }
    }

    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    pub fn get(&self, serial: Serial) -> Option<&Answer> {
        let index = self.answers.binary_search_by_key(&serial, |answer| answer.serial).ok()?;
        Some(&self.answers[index])
    }

    /// The answers that the store does not have yet.
    pub fn added(&self) -> impl Iterator<Item = &Answer> {
        self.added.iter().filter_map(|serial| self.get(*serial))
    }

    /// Says whether it was new.
    pub fn insert(&mut self, answer: Answer) -> bool {
        let Err(index) = self.answers.binary_search_by_key(&answer.serial, |own| own.serial) else { return false };
        self.counter = self.counter.max(answer.serial.counter);
        self.added.push(answer.serial);
        self.answers.insert(index, answer);
        true
    }

    /// The answers that count, in order: those that are neither retracted nor retractions.
    pub fn in_force(&self) -> impl Iterator<Item = &Answer> {
        let retracted = self.retracted();
        self.answers
            .iter()
            .filter(move |answer| !matches!(answer.act, Act::Retract(_)) && !retracted.contains(&answer.serial))
    }

    /// A retraction comes after its answer, so going backwards settles each one before it is needed.
    pub fn retracted(&self) -> HashSet<Serial> {
        let mut retracted = HashSet::new();
        for answer in self.answers.iter().rev() {
            if let Act::Retract(serial) = answer.act
                && !retracted.contains(&answer.serial)
            {
                retracted.insert(serial);
            }
        }
        retracted
    }

    /// The counter for a change made now.
    pub(super) fn count(&mut self, now: Instant) -> i64 {
        self.counter = (self.counter + 1).max(now.timestamp());
        self.counter
    }
}

impl Reminder {
    /// The one way in which an answer given here enters the ledger. The caller settles the reminder afterwards.
    pub(super) fn add(&mut self, act: Act, entry: Option<Entry>, at: Instant, now: Instant) {
        let answer = Answer::new(self.ledger.count(now), at, act, entry, self.details.message.clone());
        self.ledger.insert(answer);
    }

    /// Makes answers no longer count. The whole ledger has to be loaded, since older answers can matter again.
    pub fn retract(&mut self, serials: &[Serial], now: Instant) {
        debug_assert!(self.ledger.settled.is_none());
        let retracted = self.ledger.retracted();
        for serial in serials {
            if self.ledger.get(*serial).is_some() && !retracted.contains(serial) {
                self.add(Act::Retract(*serial), None, now, now);
            }
        }
        self.settle(now);
    }

    /// Takes all the stored answers in place of those that can still matter.
    pub fn take_whole_ledger(&mut self, mut stored: Vec<Answer>) {
        let added = std::mem::take(&mut self.ledger.added);
        stored.append(&mut self.ledger.answers);
        self.ledger = Ledger { added, ..Ledger::new(stored, self.ledger.counter, None) };
        self.derive(self.outlook.derived_at);
    }

    /// The answers that can still matter. With these alone, it derives the same until the clock is set back, an answer
    /// is retracted, or another machine's answers come in. Each of those loads the whole ledger first.
    pub fn short_ledger(&self) -> Ledger {
        if self.ledger.answers.is_empty() {
            return self.ledger.clone();
        }
        let settled = self.settled_before();
        let first_switch = self.first_switch_that_matters(settled);
        let last_done = self.outlook.effects.last_done.map(|(_, serial)| serial);
        let mut answers = Vec::new();
        for answer in self.ledger.in_force() {
            let is_needed = Some(answer.serial) == last_done
                || answer.at > self.outlook.derived_at && answer.outcome() == Some(Outcome::Done)
                || answer.act.is_a_switch() && first_switch.is_some_and(|first| answer.serial >= first)
                || self.still_matters(answer, settled);
            if is_needed {
                answers.push(Answer { message: String::new(), ..answer.clone() });
            }
        }
        Ledger::new(answers, self.ledger.counter, Some(self.moment_at(settled)))
    }

    /// The time before which every occurrence is over.
    fn settled_before(&self) -> Instant {
        let outlook = &self.outlook;
        let mut settled = outlook.derived_at;
        let open = outlook.unpaused().apart.iter().chain(&outlook.timeline.apart).chain(&outlook.snoozes);
        let unanswered = self.waiting().map(|waiting| waiting.ring).into_iter().chain(outlook.replaced);
        for ring in open.copied().chain(self.pending()).chain(unanswered) {
            settled = settled.min(self.at(ring.due_moment));
        }
        // An occurrence that was moved earlier keeps its place on the calendar empty, so what ended it is still needed.
        for (key, occurrence) in outlook.effects.occurrences.iter().rev() {
            if *key >= settled {
                settled = settled.min(self.at(occurrence.due));
            }
        }
        self.ledger.settled.map_or(settled, |earlier| settled.max(self.at(earlier)))
    }

    /// Pauses, stops and resumes act on each other, so all from this one on are kept.
    fn first_switch_that_matters(&self, settled: Instant) -> Option<Serial> {
        let effects = &self.outlook.effects;
        let mut serials = Vec::new();
        for pause in &effects.pauses {
            // What a pause has held rings up to a day after its end.
            if pause.until.is_none_or(|until| until + DAY >= settled) {
                serials.push(pause.serial);
            }
        }
        for stop in &effects.stops {
            if stop.until.is_none_or(|until| until + DAY >= settled) {
                serials.push(stop.serial);
            }
        }
        serials.into_iter().min()
    }

    fn still_matters(&self, answer: &Answer, settled: Instant) -> bool {
        let effects = &self.outlook.effects;
        if matches!(answer.act, Act::Passed { .. } | Act::Rename | Act::WasDone | Act::Note) {
            return false;
        }
        if let Some(repeat) = self.schedule.after_done() {
            let is_since_the_count = effects.counted_by.is_none_or(|serial| answer.serial >= serial);
            return repeat.left.is_some() || is_since_the_count || answer.at > self.outlook.derived_at;
        }
        if !self.schedule.is_series() {
            return true;
        }
        let key = match &answer.act {
            Act::SkipAll { through, .. } if self.at(self.counterpart(through)) >= settled => return true,
            Act::Unskip { through, .. } => return self.at(*through) >= settled,
            Act::SnoozeWarning { key, .. } => return self.at(self.counterpart(key)) >= settled,
            Act::Follow { from, .. } => *from,
            Act::Keep { key, .. } => self.counterpart(key),
            Act::Stop { .. } => return false,
            act => match act.target() {
                // A skip of a day's only time covers the whole day.
                Some(target) if self.zone.end_of(target.key.time.wall(&self.zone).date()) >= settled => {
                    if matches!(act, Act::Skip(_)) && target.key.was_alone_on_its_day() {
                        return true;
                    }
                    self.counterpart(&target.key)
                }
                Some(target) => self.counterpart(&target.key),
                None => return false,
            },
        };
        let key = self.at(key);
        effects.occurrences.get(&key).is_some_and(|occurrence| key.max(self.at(occurrence.due)) >= settled)
    }
}
