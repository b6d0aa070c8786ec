//! The one picker: which occurrence an answer is for, whether it comes from a command, a button, a phone or an import.

use chrono::TimeDelta;

use super::effects::Status;
use super::{Act, Fate, Overdue, Recorded, Reminder, Ring, State, Target};
use crate::schedule::{Key, Moment};
use crate::zone::{DAY, Instant, SECOND};

/// What an answer says of its occurrence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Nothing: only the reminder is named.
    Current,
    /// The one that is due or waiting, however near the next is.
    Due,
    /// The first that is not due yet.
    Next,
    /// The one that a notification showed as due at this time, and no other.
    Shown(Instant),
    /// The one that a warning announced for this time, and no other.
    Warned(Instant),
    /// The only one from the first time through the second.
    Within(Instant, Instant),
    /// A task list showed this one. That may be an old one, or already the next, so the time of the answer counts too.
    Listed(Instant),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// With the time at which it was done.
    Done(Instant),
    Skip,
    Snooze,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picked {
    /// The last of the run is the one, and those before it passed unshown.
    Occurrence(Overdue),
    /// A snooze is for the warning of this occurrence, so that it never moves the deadline.
    Warning(Ring),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoTarget {
    Nothing,
    /// The one that is meant, which was due at this time, has been answered.
    Answered(Instant),
    /// More than one is within the time that was named. These are two of them.
    Several(Instant, Instant),
    /// It could be a late answer to one, or an early answer to the next.
    Ambiguous {
        earlier: Instant,
        next: Instant,
    },
}

impl Picked {
    pub fn ring(&self) -> Ring {
        match self {
            Self::Occurrence(run) => run.last,
            Self::Warning(ring) => *ring,
        }
    }
}

impl Reminder {
    /// A `done` that names an earlier time or occurrence needs the whole ledger.
    pub fn target(&self, aim: Aim, verb: Verb, now: Instant) -> Result<Picked, NoTarget> {
        if let Some(only) = self.undated_ring() {
            // The summary shows it with the time at which it was added.
            let is_meant = matches!(aim, Aim::Current | Aim::Next) || aim == Aim::Shown(self.origin.created_at);
            return if is_meant { Ok(Picked::Occurrence(only.into())) } else { Err(NoTarget::Nothing) };
        }
        let waiting = self.waiting().map(|waiting| Overdue { missed: 0, ..waiting.ring.into() });
        let coming = || self.coming(now).map(Overdue::from);
        let run = match (aim, verb) {
            (Aim::Current, Verb::Done(at)) => Some(self.done_at(at, now)?),
            (Aim::Current, Verb::Skip) => waiting.or_else(|| self.unshown(now)).or_else(coming),
            (Aim::Current, Verb::Snooze) => match (self.unshown(now), self.warning_told_last(now)) {
                (None, Some(warned)) => return Ok(Picked::Warning(warned)),
                (unshown, _) => unshown.or(waiting).or_else(coming),
            },
            (Aim::Current, Verb::Move) => {
                // A move of "the rent" three weeks on is for next month's.
                let is_fresh = self.waiting().is_some_and(|it| now - it.told_at < DAY || it.snoozed_until.is_some());
                let fresh = if is_fresh { waiting } else { None };
                self.unshown(now).or(fresh).or_else(coming).or(waiting)
            }
            (Aim::Due, _) => self.current(now),
            (Aim::Next, Verb::Done(at)) => Some(self.done_early(at, now)?),
            (Aim::Next, _) => coming(),
            (Aim::Shown(due), _) => waiting.filter(|waiting| waiting.last.due == due),
            (Aim::Warned(due), _) => match self.announced(due) {
                Some(warned) if verb == Verb::Snooze && warned.due > now => return Ok(Picked::Warning(warned)),
                warned => warned.map(Overdue::from),
            },
            (Aim::Within(from, through), _) => Some(self.only_within(from, through, verb, now)?.into()),
            (Aim::Listed(listed), _) => Some(self.listed(listed, verb, now)?),
        };
        run.map(Picked::Occurrence).ok_or(NoTarget::Nothing)
    }

    /// Whether the occurrence that a notification showed can still be answered.
    pub fn awaits(&self, aim: Aim, now: Instant) -> bool {
        self.target(aim, Verb::Done(now), now).is_ok()
    }

    /// An occurrence as an answer names it.
    pub(super) fn target_of(&self, ring: &Ring, now: Instant) -> Target {
        let key = match self.outlook.effects.occurrences.get(&self.at(ring.scheduled)) {
            Some(answered) => answered.key,
            None if ring.due < self.at(self.timing.opens) => self.key_under_an_old_schedule(ring.scheduled),
            None => self.schedule.key(ring.scheduled, &self.zone),
        };
        Target { key, was_due: ring.is_shown || ring.due <= now }
    }

    /// A machine that had not heard of the edit answers it by this key, and the two answers must meet.
    fn key_under_an_old_schedule(&self, scheduled: Moment) -> Key {
        for answer in self.ledger.in_force() {
            if let Act::Passed { times, .. } = &answer.act
                && let Some(key) = times.iter().find(|key| key.time == scheduled)
            {
                return *key;
            }
        }
        self.schedule.key(scheduled, &self.zone)
    }

    /// The due time of an occurrence that is done and not yet due.
    pub fn done_ahead(&self, now: Instant) -> Option<Instant> {
        let done = self.outlook.effects.occurrences.values().filter(|it| it.status == Status::Done);
        let is_shown = |due| self.delivery.shown.is_some_and(|shown| shown.due_moment == due);
        done.filter(|it| !is_shown(it.due)).map(|it| self.at(it.due)).find(|due| *due > now)
    }

    /// The occurrence that was done at some time.
    ///
    /// It is the one before that time, unless the next is near. A dose taken in the last quarter of the wait could be
    /// the earlier one taken late, or the next one taken early, and a wrong guess costs a dose or doubles one. If the
    /// next has come by now, the user is speaking of that. If it has not, they have to say. Once the earlier one is
    /// answered, the whole second half of the wait belongs to the next.
    fn done_at(&self, at: Instant, now: Instant) -> Result<Overdue, NoTarget> {
        let current = self.current(now);
        if !self.schedule.is_series() {
            // With a count, typing it twice must not take two doses.
            let is_counted = self.schedule.after_done().is_some_and(|repeat| repeat.left.is_some());
            let early = if is_counted { None } else { self.pending().map(Overdue::from) };
            return current.or(early).ok_or(NoTarget::Nothing);
        }
        if at < now && current.is_none_or(|current| at < current.last.due) {
            return self.done_earlier(at, now);
        }
        let current = current.ok_or(NoTarget::Nothing)?;
        match self.coming(now) {
            Some(next) if is_in_the_last_part(4, at, current.last.due, next.due) => {
                Err(NoTarget::Ambiguous { earlier: current.last.due, next: next.due })
            }
            _ => Ok(current),
        }
    }

    fn done_earlier(&self, at: Instant, now: Instant) -> Result<Overdue, NoTarget> {
        let (before, after) = self.recorded_around(at, now);
        let meant = match (before, after.filter(|after| after.due <= now)) {
            (Some(before), Some(after)) => {
                let parts = if before.is_answered() { 2 } else { 4 };
                if is_in_the_last_part(parts, at, before.due, after.due) { after } else { before }
            }
            (before, after) => before.or(after).ok_or(NoTarget::Nothing)?,
        };
        match self.current(now) {
            _ if meant.is_answered() => Err(NoTarget::Answered(meant.due)),
            Some(current) if meant.fate == Fate::Waiting => Ok(current),
            _ => Ok(self.ring_of(&meant).into()),
        }
    }

    pub(super) fn ring_of(&self, recorded: &Recorded) -> Ring {
        Ring { scheduled: recorded.scheduled, ..Ring::on_time(self.moment_at(recorded.due).resolve(&self.zone)) }
    }

    /// Twice in a row it takes only one occurrence.
    fn done_early(&self, at: Instant, now: Instant) -> Result<Overdue, NoTarget> {
        if !self.schedule.is_series() {
            let is_counted = self.schedule.after_done().is_some_and(|repeat| repeat.left.is_some());
            let just_done = self.last_done().filter(|last| is_counted && (at - *last).abs() < TimeDelta::minutes(1));
            return match (self.current(now), just_done) {
                (Some(current), _) => Ok(current),
                (None, Some(last)) => Err(NoTarget::Answered(last)),
                (None, None) => self.pending().map(Overdue::from).ok_or(NoTarget::Nothing),
            };
        }
        if let Some(due) = self.done_ahead(now) {
            return Err(NoTarget::Answered(due));
        }
        if self.state(now) == State::Paused && !self.schedule.is_rare() {
            return Err(NoTarget::Nothing);
        }
        self.unpaused_rings(now + SECOND).find(|ring| ring.due > now).map(Overdue::from).ok_or(NoTarget::Nothing)
    }

    fn only_within(&self, from: Instant, through: Instant, verb: Verb, now: Instant) -> Result<Ring, NoTarget> {
        let within = from..=through;
        let mut found: Vec<Ring> = self.unpaused_rings(from).take_while(|ring| ring.rings <= through).take(2).collect();
        if found.is_empty() {
            // One that was moved, postponed or held can be named by any of its times.
            let outlook = &self.outlook;
            let mut apart = outlook.timeline.apart.iter().chain(&outlook.unpaused().apart).chain(&outlook.snoozes);
            let is_named = |ring: &&Ring| {
                ring.is_first() && [ring.due, ring.rings, self.at(ring.scheduled)].iter().any(|at| within.contains(at))
            };
            found.extend(apart.find(is_named));
        }
        if let Some(waiting) = self.waiting().filter(|waiting| within.contains(&waiting.due)) {
            found.push(waiting.ring);
        }
        let (mut answered, mut skipped) = (None, Vec::new());
        if matches!(verb, Verb::Done(_) | Verb::Skip) {
            for recorded in self.record(from, now).iter().take_while(|recorded| recorded.due <= through) {
                if recorded.is_answered() {
                    answered = Some(recorded.due);
                } else if found.iter().all(|ring| self.at(ring.scheduled) != self.at(recorded.scheduled)) {
                    found.push(self.ring_of(recorded));
                }
                if recorded.fate == Fate::Skipped && verb != Verb::Skip {
                    skipped.push(self.ring_of(recorded));
                }
            }
        }
        // What was skipped can be done after all.
        if found.is_empty() {
            found = skipped;
        }
        found.sort_by_key(|ring| ring.due);
        match found[..] {
            [only] => Ok(only),
            [] => Err(answered.map_or(NoTarget::Nothing, NoTarget::Answered)),
            [first, second, ..] => Err(NoTarget::Several(first.due, second.due)),
        }
    }

    /// A phone cannot be asked, so where the time of its answer does not settle it, it meant what it showed.
    fn listed(&self, listed: Instant, verb: Verb, now: Instant) -> Result<Overdue, NoTarget> {
        let shown = self.only_within(listed, listed, verb, now);
        let is_as_scheduled = shown.is_ok_and(|ring| ring.rings == self.at(ring.scheduled));
        let Verb::Done(at) = verb else { return shown.map(Overdue::from) };
        if !is_as_scheduled || !self.schedule.is_series() {
            return shown.map(Overdue::from);
        }
        let (before, _) = self.recorded_around(at, now);
        match before.filter(|before| !before.is_answered() && self.state(at) == State::Active) {
            Some(before) if listed <= at || !is_in_the_last_part(4, at, before.due, listed) => {
                Ok(self.ring_of(&before).into())
            }
            _ => shown.map(Overdue::from),
        }
    }
}

/// Whether a time is in the last of so many equal parts of the wait from one occurrence to the next.
fn is_in_the_last_part(parts: i32, at: Instant, earlier: Instant, next: Instant) -> bool {
    next - at <= (next - earlier) / parts
}
