//! The three-way merge of two versions of a reminder.

use std::collections::{BTreeMap, BTreeSet};

use super::{Shared, is_answer};
use crate::reminder::{Details, Fate, Skipped, Slot};
use crate::schedule::{Counterparts, Moment};
use crate::zone::Instant;

/// Something of ours that gave way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict {
    Message,
    Note,
    Urgent,
    Warnings,
    Nag,
    Channels,
    Schedule,
    Standing,
    Pause,
    /// What was done with the occurrence due at this time.
    Occurrence(Instant),
}

struct Sides<'a> {
    base: Option<&'a Shared>,
    ours: &'a Shared,
    theirs: &'a Shared,
    conflicts: Vec<Conflict>,
}

/// Keeps each side's changes since `base`. Where both changed one thing, or with no base where they differ, theirs
/// stands.
pub fn merge(base: Option<&Shared>, ours: &Shared, theirs: &Shared) -> (Shared, Vec<Conflict>) {
    let mut sides = Sides { base, ours, theirs, conflicts: Vec::new() };
    let timing = sides.with_the_schedule();
    let (nag, nag_limit) = sides.field(Conflict::Nag, |it| (it.details.nag, it.details.nag_limit));
    let mut details = Details {
        message: sides.field(Conflict::Message, |it| it.details.message.clone()),
        note: sides.field(Conflict::Note, |it| it.details.note.clone()),
        tags: Vec::new(),
        urgent: sides.field(Conflict::Urgent, |it| it.details.urgent),
        warn: sides.field(Conflict::Warnings, |it| it.details.warn.clone()),
        nag,
        nag_limit,
        via: sides.field(Conflict::Channels, |it| it.details.via.clone()),
    };
    details.add_tags(&sides.set(|it| it.details.tags.clone()));
    let mut log = sides.set(|it| it.log.clone());
    if log != theirs.log {
        log.sort_by_key(|row| row.at);
    }
    let has_undone = |side: &Shared, other: &Shared| {
        base.is_some_and(|base| base.last_done == other.last_done) && side.last_done < other.last_done
    };
    let is_undone = has_undone(ours, theirs) || has_undone(theirs, ours);
    let mut merged = Shared {
        details,
        schedule: timing.schedule.clone(),
        zone: timing.zone.clone(),
        standing: sides.field(Conflict::Standing, |it| it.standing),
        pause: sides.field(Conflict::Pause, |it| it.pause),
        skips: sides.set(|it| it.skips_on(timing)),
        marks: sides.marks(timing),
        last_done: if is_undone { ours.last_done.min(theirs.last_done) } else { ours.last_done.max(theirs.last_done) },
        log,
        position: timing.position,
    };
    sides.let_skips_win(&mut merged);
    (merged, sides.conflicts)
}

impl<'a> Sides<'a> {
    fn field<T: PartialEq>(&mut self, name: Conflict, of: impl Fn(&Shared) -> T) -> T {
        let (base, ours, theirs) = (self.base.map(&of), of(self.ours), of(self.theirs));
        if base.as_ref() == Some(&theirs) {
            return ours;
        }
        if ours != theirs && base != Some(ours) {
            self.conflicts.push(name);
        }
        theirs
    }

    /// What either side added, less what either removed.
    fn set<T: PartialEq>(&self, of: impl Fn(&Shared) -> Vec<T>) -> Vec<T> {
        let (base, ours, mut all) = (self.base.map(&of).unwrap_or_default(), of(self.ours), of(self.theirs));
        all.retain(|item| ours.contains(item) || !base.contains(item));
        for item in ours {
            if !base.contains(&item) && !all.contains(&item) {
                all.push(item);
            }
        }
        all
    }

    /// The side whose schedule stands. A repeat after done that both have done counts from the later time.
    fn with_the_schedule(&mut self) -> &'a Shared {
        let (ours, theirs) = (self.ours, self.theirs);
        let length = |side: &Shared| side.schedule.after_done().map(|repeat| repeat.length);
        let is_done_again = |side: &Shared| side.last_done > self.base.and_then(|base| base.last_done);
        if length(ours).is_some() && length(ours) == length(theirs) && is_done_again(ours) && is_done_again(theirs) {
            return if ours.last_done > theirs.last_done { ours } else { theirs };
        }
        if self.field(Conflict::Schedule, |it| it.schedule.clone()) == theirs.schedule { theirs } else { ours }
    }

    fn marks(&mut self, timing: &Shared) -> BTreeMap<Moment, Slot> {
        let base = self.base.map(|base| base.marks_on(timing)).unwrap_or_default();
        let (ours, theirs) = (self.ours.marks_on(timing), self.theirs.marks_on(timing));
        let is_new = |mark: &&Slot| self.base.is_none_or(|base| base.marks.get(&mark.key) != Some(mark));
        let is_superseded = timing.schedule.after_done().is_some() && timing.last_done > self.ours.last_done;
        if ours.is_empty() && !is_superseded {
            let dropped = self.ours.marks.values().filter(is_new);
            self.conflicts.extend(dropped.map(|mark| Conflict::Occurrence(self.ours.at(mark.due))));
        }
        let weight = |mark: Option<&Slot>| mark.map(|mark| (mark.fate == Fate::Done, is_answer(mark)));
        let mut merged = BTreeMap::new();
        for key in BTreeSet::from_iter(ours.keys().chain(theirs.keys())) {
            let (base, ours, theirs) = (base.get(key), ours.get(key), theirs.get(key));
            let is_contested = ours != base && theirs != base && ours != theirs;
            let keeps_ours = if is_contested { weight(ours) > weight(theirs) } else { ours != base };
            // Done is what a snooze or a move was leading to.
            if is_contested && !keeps_ours && theirs.is_some_and(|mark| mark.fate != Fate::Done) {
                self.conflicts.push(Conflict::Occurrence(timing.at(*key)));
            }
            merged.extend(if keeps_ours { ours } else { theirs }.map(|mark| (*key, *mark)));
        }
        merged
    }

    /// One side may have moved or put off an occurrence that the other has skipped.
    fn let_skips_win(&mut self, merged: &mut Shared) {
        let [ours, theirs] = [self.ours, self.theirs].map(|side| (side.marks_on(merged), side.skips_on(merged)));
        for mark in merged.marks.clone().into_values().filter(|mark| !is_answer(mark)) {
            let has_the_mark = |(marks, _): &(BTreeMap<_, _>, _)| marks.get(&mark.key) == Some(&mark);
            let is_beside =
                |skip: &Skipped| [&ours, &theirs].iter().any(|side| has_the_mark(side) && side.1.contains(skip));
            let covers = |skip: &Skipped| {
                [mark.key, mark.due]
                    .iter()
                    .any(|it| (merged.at(skip.first)..=merged.at(skip.last)).contains(&merged.at(*it)))
            };
            if merged.skips.iter().any(|skip| covers(skip) && !is_beside(skip)) {
                merged.add_mark(Slot { fate: Fate::Skipped, ..mark });
                self.conflicts.extend(has_the_mark(&ours).then(|| Conflict::Occurrence(merged.at(mark.due))));
            }
        }
    }
}

impl Shared {
    /// Whether its skips and marks mean the same under another's schedule.
    fn has_the_times_of(&self, other: &Self) -> bool {
        let is_single = !self.schedule.is_series() && !other.schedule.is_series();
        self.schedule == other.schedule || is_single && self.schedule.due() == other.schedule.due()
    }

    /// Pairs its occurrences with another's, as an edit does. Only series have such pairs.
    fn counterparts<'a>(&'a self, other: &'a Self) -> Option<Counterparts<'a>> {
        (self.schedule.is_series() && other.schedule.is_series())
            .then(|| Counterparts::new((&self.schedule, &self.zone), (&other.schedule, &other.zone)))
    }

    pub(super) fn skips_on(&self, other: &Self) -> Vec<Skipped> {
        if self.has_the_times_of(other) {
            return self.skips.clone();
        }
        let Some(counterparts) = self.counterparts(other) else { return Vec::new() };
        let stretches = self.skips.iter().map(|skip| counterparts.of_stretch(skip.first, skip.last));
        stretches.map(|(first, last)| Skipped { first, last }).collect()
    }

    pub(super) fn marks_on(&self, other: &Self) -> BTreeMap<Moment, Slot> {
        if self.has_the_times_of(other) {
            return self.marks.clone();
        }
        let Some(counterparts) = self.counterparts(other) else { return BTreeMap::new() };
        let carried = |mark: &Slot| {
            let key = other.moment_at(other.at(counterparts.of(mark.key).unwrap_or(mark.key)));
            let is_overtaken = mark.delay.is_some_and(|delay| self.at(delay.until()) <= other.at(key));
            let due = if mark.due == mark.key { key } else { mark.due };
            (!is_overtaken || due != key).then_some((key, Slot { key, due, ..*mark }))
        };
        self.marks.values().filter_map(carried).collect()
    }
}
