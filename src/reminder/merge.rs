//! Taking changes from another copy of a reminder: from another machine's in a merge, or from an earlier one in an
//! undo.

use std::cmp::Ordering;

use super::versions::overrules;
use super::{Act, Field, Reminder, Serial};
use crate::zone::Instant;

/// What a merge did.
#[derive(Debug, Default)]
pub struct Merged {
    pub has_changed: bool,
    /// The fields that both sides had edited, and in which our edit lost.
    pub ours_overruled: Vec<Field>,
    /// The fields that both sides had edited, and in which their edit lost.
    pub theirs_overruled: Vec<Field>,
}

impl Reminder {
    /// Makes the schedule of a reminder with a key lose its first merge with a copy that was added earlier.
    ///
    /// A script can add the same key on a second machine. That copy has the later versions, so it would otherwise start
    /// the series afresh everywhere, perhaps in another week and without what is waiting.
    pub fn defer_to_an_earlier_copy(&mut self, theirs: &Self) {
        if self.origin.key().is_some() && theirs.origin.created_at < self.origin.created_at {
            self.origin.created_at = theirs.origin.created_at;
            self.versions.set(&Field::Schedule, vec![Serial::default()]);
        }
    }

    /// Merges another machine's copy into this one. The whole ledger has to be loaded.
    ///
    /// The ledger becomes the union of the two ledgers, and each field takes the value that has the later version.
    /// Neither rule needs a common ancestor, so the result does not depend on the order of merges, and merging the same
    /// copy twice does no harm.
    ///
    /// For example, a laptop and a desktop are apart for a day:
    ///
    /// ```text
    ///            laptop (ours)            desktop (theirs)         merged
    /// message    "Rent" at 9:00           "Pay rent" at 11:00      "Pay rent", and ours is overruled
    /// note       "By transfer" at 9:00    not edited               "By transfer"
    /// ledger     May is done              June is skipped          both answers
    /// ```
    ///
    /// Had the desktop synced between 9:00 and 11:00, its message would list the laptop's version among its earlier
    /// ones. It would win just the same, but nothing would be reported as overruled.
    pub fn merge(&mut self, theirs: &Self, now: Instant) -> Merged {
        debug_assert!(self.ledger.settled.is_none());
        let mut merged = Merged::default();
        for field in self.fields(theirs) {
            self.merge_field(field, theirs, &mut merged, now);
        }
        // Sorting by version gives the tags the same order on every machine.
        self.details.tags.sort_by_key(|tag| self.versions.of(&Field::Tag(tag.to_lowercase())).last().copied());
        merged.has_changed |= self.note_what_is_missing(theirs);
        for answer in theirs.ledger.answers() {
            merged.has_changed |= self.ledger.insert(answer.clone());
        }
        self.ledger.counter = self.ledger.counter.max(theirs.ledger.counter);
        self.settle(now);
        merged
    }

    fn merge_field(&mut self, field: Field, theirs: &Self, merged: &mut Merged, now: Instant) {
        let our_versions = self.versions.of(&field);
        let their_versions = theirs.versions.of(&field);
        let differs = !self.agrees_on(&field, theirs);
        // A schedule that differs only in its timing is nothing that the user would miss.
        let differs_visibly = differs && (field != Field::Schedule || self.schedule != theirs.schedule);
        let theirs_wins = match our_versions.last().cmp(&their_versions.last()) {
            Ordering::Less => true,
            Ordering::Equal => differs && self.loses_a_tie(&field, theirs),
            Ordering::Greater => false,
        };
        if !theirs_wins {
            if differs_visibly && overrules(our_versions, their_versions) {
                merged.theirs_overruled.push(field);
            }
            return;
        }
        let overrules_ours = our_versions == their_versions || overrules(their_versions, our_versions);
        if differs_visibly && overrules_ours && !matches!(field, Field::Tag(_)) {
            merged.ours_overruled.push(field.clone());
        }
        if differs {
            self.copy_field(&field, theirs, now);
        }
        self.versions.set(&field, their_versions.to_vec());
        merged.has_changed = true;
    }

    /// Decides between two values with the same version. That happens only if neither has any, as after an upgrade or
    /// two imports of one item.
    fn loses_a_tie(&self, field: &Field, theirs: &Self) -> bool {
        match field {
            Field::Tag(tag) => theirs.details.has_tag(tag),
            // The copy whose calendar opens later knows of more occurrences that are over.
            Field::Schedule if self.schedule == theirs.schedule => {
                theirs.timing.opens.naive() >= self.timing.opens.naive()
            }
            _ => true,
        }
    }

    /// Whether a merge would give another copy an edit, or an answer that is recent enough for it to keep. The answers
    /// that nudj adds for its own bookkeeping are no news by themselves, and go along with the others.
    pub fn has_news_for(&self, theirs: &Self) -> bool {
        if self.versions != theirs.versions || self.details != theirs.details || self.schedule != theirs.schedule {
            return true;
        }
        let complete_since = theirs.complete_since();
        for answer in self.ledger.answers() {
            let is_the_users = answer.entry.is_some() || matches!(answer.act, Act::Retract(_));
            if is_the_users && Some(answer.at) > complete_since && theirs.ledger.get(answer.serial).is_none() {
                return true;
            }
        }
        false
    }

    /// The serials of its edits, and of the last `resume` that came after a stop. An answer to an occurrence is no
    /// edit.
    pub fn edits(&self) -> Vec<Serial> {
        let mut edits = self.versions.all();
        if let Some(resume) = self.ledger.in_force().filter(|answer| answer.act == Act::Resume).last()
            && self.derived.effects.stops.iter().any(|stop| stop.serial < resume.serial)
        {
            edits.push(resume.serial);
        }
        edits
    }

    /// Reverses a change that took a reminder from `before` to `after`, and added some `answers`. A field that has been
    /// edited since stays as it is. The reversal is a change like any other, so it syncs and can itself be reversed.
    pub fn reverse(&mut self, before: &Self, after: &Self, answers: &[Serial], changed_at: Instant, now: Instant) {
        let current = self.clone();
        for field in before.fields(after) {
            if !before.agrees_on(&field, after) && self.agrees_on(&field, after) {
                self.copy_field(&field, before, now);
            }
        }
        if self.origin == after.origin {
            self.origin = before.origin.clone();
        }
        self.give_versions(&current, now);
        self.retract(answers, now);
        // What has been shown since the change is not shown again at its old time.
        if let Some(waiting) = current.waiting()
            && waiting.due > changed_at
            && self.schedule != current.schedule
            && self.schedule.is_series()
            && current.schedule.is_series()
        {
            self.keep(&current, &waiting.ring.into(), now);
            self.settle(now);
        }
    }
}
