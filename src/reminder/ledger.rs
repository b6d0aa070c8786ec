//! The set of a reminder's answers, and the ways to add to it.

use std::collections::HashSet;

use super::{Act, Answer, Entry, Reminder, Serial};
use crate::schedule::Moment;
use crate::zone::Instant;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// In the order of their serials.
    answers: Vec<Answer>,
    /// The highest counter of any answer or version of the reminder.
    pub counter: i64,
    /// In a short ledger, the time before which every occurrence is over. It is `None` if all the answers are loaded.
    pub settled: Option<Moment>,
    /// The answers that have been added since the ledger was loaded.
    added: Vec<Serial>,
}

impl Ledger {
    pub fn new(mut answers: Vec<Answer>, mut counter: i64, settled: Option<Moment>) -> Self {
        answers.sort_by_key(|answer| answer.serial);
        answers.dedup_by_key(|answer| answer.serial);
        if let Some(last) = answers.last() {
            counter = counter.max(last.serial.counter);
        }
        Self { answers, counter, settled, added: Vec::new() }
    }

    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    pub fn get(&self, serial: Serial) -> Option<&Answer> {
        let index = self.search(serial).ok()?;
        Some(&self.answers[index])
    }

    /// The index of the answer with a serial, or else the index at which it belongs.
    fn search(&self, serial: Serial) -> Result<usize, usize> {
        self.answers.binary_search_by_key(&serial, |answer| answer.serial)
    }

    /// The answers that the store does not have yet.
    pub fn added(&self) -> impl Iterator<Item = &Answer> {
        self.added.iter().filter_map(|serial| self.get(*serial))
    }

    /// Adds an answer unless the ledger has it, and says whether it was new.
    pub fn insert(&mut self, answer: Answer) -> bool {
        let Err(index) = self.search(answer.serial) else { return false };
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

    /// The answers that a retraction has cancelled, where that retraction is not cancelled itself.
    ///
    /// A retraction comes after what it retracts. So going backwards, it is known by the time that one is reached
    /// whether it counts.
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

    /// Takes the counter for a change that is made now. `Serial` says why it is chosen so.
    pub(super) fn next_counter(&mut self, now: Instant) -> i64 {
        self.counter = (self.counter + 1).max(now.timestamp());
        self.counter
    }
}

impl Reminder {
    /// The one way in which an answer given here enters the ledger. The caller settles the reminder afterwards.
    pub(super) fn add_answer(&mut self, act: Act, entry: Option<Entry>, at: Instant, now: Instant) {
        let answer = Answer::new(self.ledger.next_counter(now), at, act, entry, self.details.message.clone());
        self.ledger.insert(answer);
    }

    /// Makes answers no longer count. The whole ledger has to be loaded, since older answers can matter again.
    pub fn retract(&mut self, serials: &[Serial], now: Instant) {
        debug_assert!(self.ledger.settled.is_none());
        let retracted = self.ledger.retracted();
        for serial in serials {
            if self.ledger.get(*serial).is_some() && !retracted.contains(serial) {
                self.add_answer(Act::Retract(*serial), None, now, now);
            }
        }
        self.settle(now);
    }

    /// Replaces a short ledger by all the stored answers. Those that were added since it was loaded stay.
    pub fn take_whole_ledger(&mut self, mut stored: Vec<Answer>) {
        let added = std::mem::take(&mut self.ledger.added);
        stored.append(&mut self.ledger.answers);
        self.ledger = Ledger { added, ..Ledger::new(stored, self.ledger.counter, None) };
        self.derive(self.derived.derived_at);
    }
}
