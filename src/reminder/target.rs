//! Picking the occurrence that an answer is for, whether it comes from a command, a button, a phone or an import.

use chrono::TimeDelta;

use super::effects::Resolution;
use super::{Act, Fate, Overdue, Reminder, Ring, State, Stretch, Target, Waiting};
use crate::schedule::{Key, Moment};
use crate::zone::{DAY, Instant};

/// What the user has said about which occurrence they mean.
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

/// The answer that is about to be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// It holds the time at which the thing was done.
    Done(Instant),
    Skip,
    Snooze,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picked {
    /// The answer is for the last of these rings. Those before it passed unshown.
    Occurrence(Overdue),
    /// A snooze is for the warning of this occurrence, so that it never moves the deadline.
    Warning(Ring),
}

/// Why no occurrence could be picked.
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
            Self::Occurrence(overdue) => overdue.last,
            Self::Warning(ring) => *ring,
        }
    }
}

impl Reminder {
    /// Picks the occurrence that an answer is for.
    ///
    /// Most aims name it. With `Aim::Current` the user has named only the reminder, and the verb decides. Each verb
    /// takes the first of these that there is:
    ///
    /// ```text
    /// done     the unshown one that is due, the waiting one (`done_at` has the details)
    /// skip     the waiting one, the unshown one that is due, the coming one
    /// snooze   the unshown one that is due, the warning that was shown last, the waiting one, the coming one
    /// move     the unshown one that is due, the waiting one if it is recent, the coming one, the waiting one
    /// ```
    ///
    /// For example, rent is due on the 1st, and May's has been shown and never answered. On 22 May, `done` and `skip`
    /// are for May's. `move` is for June's, since May's was shown three weeks ago. If a warning for June's has been
    /// shown, `snooze` puts off that warning, and the due time stays.
    ///
    /// A `done` that names an earlier time or occurrence needs the whole ledger.
    pub fn target(&self, aim: Aim, verb: Verb, now: Instant) -> Result<Picked, NoTarget> {
        if let Some(only) = self.undated_ring() {
            // The summary shows a reminder that has no date with the time at which it was added.
            let is_meant = matches!(aim, Aim::Current | Aim::Next) || aim == Aim::Shown(self.origin.created_at);
            return if is_meant { Ok(Picked::Occurrence(only.into())) } else { Err(NoTarget::Nothing) };
        }
        if verb == Verb::Snooze
            && let Some(warned) = self.warning_to_snooze(aim, now)
        {
            return Ok(Picked::Warning(warned));
        }
        let waiting = self.waiting().map(Waiting::alone);
        let coming = || self.coming(now).map(Overdue::from);
        let picked = match (aim, verb) {
            (Aim::Current, Verb::Done(at)) => Some(self.done_at(at, now)?),
            (Aim::Current, Verb::Skip) => waiting.or_else(|| self.unshown(now)).or_else(coming),
            (Aim::Current, Verb::Snooze) => self.current(now).or_else(coming),
            (Aim::Current, Verb::Move) => self.meant_by_a_move(now),
            (Aim::Due, _) => self.current(now),
            (Aim::Next, Verb::Done(at)) => Some(self.done_early(at, now)?),
            (Aim::Next, _) => coming(),
            (Aim::Shown(due), _) => waiting.filter(|waiting| waiting.last.due == due),
            (Aim::Warned(due), _) => self.announced(due).map(Overdue::from),
            (Aim::Within(from, through), _) => Some(self.only_within(from..=through, verb, now)?.into()),
            (Aim::Listed(listed), _) => Some(self.listed(listed, verb, now)?.into()),
        };
        picked.map(Picked::Occurrence).ok_or(NoTarget::Nothing)
    }

    /// The occurrence whose warning a snooze is for, if it is for a warning.
    fn warning_to_snooze(&self, aim: Aim, now: Instant) -> Option<Ring> {
        match aim {
            Aim::Current if self.unshown(now).is_none() => self.warning_shown_last(now),
            Aim::Warned(due) if due > now => self.announced(due),
            _ => None,
        }
    }

    fn meant_by_a_move(&self, now: Instant) -> Option<Overdue> {
        if let Some(unshown) = self.unshown(now) {
            return Some(unshown);
        }
        if let Some(waiting) = self.waiting()
            && (now - waiting.shown_at < DAY || waiting.snoozed_until.is_some())
        {
            return Some(waiting.alone());
        }
        match self.coming(now) {
            Some(coming) => Some(coming.into()),
            None => self.waiting().map(Waiting::alone),
        }
    }

    /// Whether the occurrence that a notification showed can still be answered.
    pub fn awaits(&self, aim: Aim, now: Instant) -> bool {
        self.target(aim, Verb::Done(now), now).is_ok()
    }

    /// How an answer names the occurrence of a ring.
    pub(super) fn target_of(&self, ring: &Ring, now: Instant) -> Target {
        let key = match self.derived.effects.occurrences.get(&self.at(ring.scheduled)) {
            Some(occurrence) => occurrence.key,
            None if ring.due < self.at(self.timing.opens) => self.key_under_an_old_schedule(ring.scheduled),
            None => self.schedule.key(ring.scheduled, &self.zone),
        };
        Target { key, was_due: ring.is_shown || ring.due <= now }
    }

    /// The key that an occurrence had under the schedule that it came from. A machine that has not heard of the edit
    /// answers it by this key, and the two answers have to name the same occurrence.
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
        for occurrence in self.derived.effects.occurrences.values() {
            // After a flight west, an occurrence that was shown and done can be ahead again. That is not done early.
            if occurrence.resolution == Resolution::Done
                && self.delivery.shown_for(occurrence.due).is_none()
                && self.at(occurrence.due) > now
            {
                return Some(self.at(occurrence.due));
            }
        }
        None
    }

    /// The occurrence that was done at the time `at`.
    ///
    /// It is the one before that time, unless the next is near. For example, a pill is due at 8:00 and 20:00, and the
    /// morning's is unanswered:
    ///
    /// - Taken at 11:00, it is the morning's.
    /// - Taken at 19:00, in the last quarter of the wait, it could be the morning's taken late or the evening's taken
    ///   early. A wrong guess would lose a dose or double one, so the user has to say which.
    /// - Taken at 19:00 but entered at 21:00, it is the evening's, since that has come by then.
    fn done_at(&self, at: Instant, now: Instant) -> Result<Overdue, NoTarget> {
        let current = self.current(now);
        if !self.schedule.is_series() {
            // With a limited count it has to be due, so that typing `done` twice does not use up two occurrences.
            let early = if self.has_a_count_after_done() { None } else { self.pending().map(Overdue::from) };
            return current.or(early).ok_or(NoTarget::Nothing);
        }
        if at < now && current.is_none_or(|current| at < current.last.due) {
            return self.done_earlier(at, now);
        }
        let current = current.ok_or(NoTarget::Nothing)?;
        match self.coming(now) {
            Some(next) if LastPart::Quarter.contains(at, current.last.due, next.due) => {
                Err(NoTarget::Ambiguous { earlier: current.last.due, next: next.due })
            }
            _ => Ok(current),
        }
    }

    /// The occurrence in the record that was done at a past time. The last quarter of the wait belongs to the later of
    /// two occurrences, or the whole second half if the earlier one is answered.
    fn done_earlier(&self, at: Instant, now: Instant) -> Result<Overdue, NoTarget> {
        let (before, after) = self.recorded_around(at, now);
        let meant = match (before, after.filter(|after| after.due <= now)) {
            (Some(before), Some(after)) => {
                let part = if before.is_answered() { LastPart::Half } else { LastPart::Quarter };
                if part.contains(at, before.due, after.due) { after } else { before }
            }
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => return Err(NoTarget::Nothing),
        };
        if meant.is_answered() {
            return Err(NoTarget::Answered(meant.due));
        }
        match self.current(now) {
            Some(current) if meant.fate == Fate::Waiting => Ok(current),
            _ => Ok(self.ring_of(&meant).into()),
        }
    }

    /// The occurrence that is done ahead of its time. The same command twice in a row takes only one.
    fn done_early(&self, at: Instant, now: Instant) -> Result<Overdue, NoTarget> {
        if !self.schedule.is_series() {
            if let Some(current) = self.current(now) {
                return Ok(current);
            }
            if let Some(last) = self.last_done()
                && self.has_a_count_after_done()
                && (at - last).abs() < TimeDelta::minutes(1)
            {
                return Err(NoTarget::Answered(last));
            }
            return self.pending().map(Overdue::from).ok_or(NoTarget::Nothing);
        }
        if let Some(due) = self.done_ahead(now) {
            return Err(NoTarget::Answered(due));
        }
        if self.state(now) == State::Paused && !self.schedule.is_rare() {
            return Err(NoTarget::Nothing);
        }
        self.coming_unpaused(now).map(Overdue::from).ok_or(NoTarget::Nothing)
    }

    /// Whether it is a repeat after done with a limited number of occurrences.
    fn has_a_count_after_done(&self) -> bool {
        self.schedule.after_done().is_some_and(|repeat| repeat.left.is_some())
    }

    /// The one unanswered occurrence within a stretch. A `done` or a `skip` can also be for one that was missed.
    fn only_within(&self, within: Stretch, verb: Verb, now: Instant) -> Result<Ring, NoTarget> {
        let mut found = self.open_within(&within);
        let mut answered = None;
        let mut skipped = Vec::new();
        if matches!(verb, Verb::Done(_) | Verb::Skip) {
            for recorded in self.record(*within.start(), now) {
                if recorded.due > *within.end() {
                    break;
                }
                if recorded.is_answered() {
                    answered = Some(recorded.due);
                } else if found.iter().all(|ring| self.at(ring.scheduled) != self.at(recorded.scheduled)) {
                    found.push(self.ring_of(&recorded));
                }
                if recorded.fate == Fate::Skipped && verb != Verb::Skip {
                    skipped.push(self.ring_of(&recorded));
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

    /// The occurrences within a stretch that are waiting or unshown. Two unshown ones are enough to know that there
    /// are several.
    fn open_within(&self, within: &Stretch) -> Vec<Ring> {
        let unshown = self.unpaused_rings(*within.start()).take_while(|ring| ring.rings <= *within.end());
        let mut found: Vec<Ring> = unshown.take(2).collect();
        if found.is_empty()
            && let Some(ring) = self.off_calendar_within(within)
        {
            found.push(ring);
        }
        if let Some(waiting) = self.waiting_ring()
            && within.contains(&waiting.due)
        {
            found.push(waiting);
        }
        found
    }

    /// An occurrence that was moved, postponed or held can be named by its scheduled time, its due time or its ring.
    fn off_calendar_within(&self, within: &Stretch) -> Option<Ring> {
        let derived = &self.derived;
        for rings in [&derived.timeline.off_calendar, &derived.unpaused().off_calendar, &derived.snoozes] {
            for ring in rings {
                let times = [ring.due, ring.rings, self.at(ring.scheduled)];
                if ring.is_first() && times.iter().any(|at| within.contains(at)) {
                    return Some(*ring);
                }
            }
        }
        None
    }

    /// The occurrence for an answer from a task list that showed the one due at `listed`.
    ///
    /// The list may be out of date, or may already show the next occurrence. So a `done` goes to the unanswered
    /// occurrence before the time of the answer, unless that time is shortly before the listed one. A phone cannot be
    /// asked, so in that case and all others it meant what it showed.
    fn listed(&self, listed: Instant, verb: Verb, now: Instant) -> Result<Ring, NoTarget> {
        let shown = self.only_within(listed..=listed, verb, now)?;
        let Verb::Done(at) = verb else { return Ok(shown) };
        if shown.rings != self.at(shown.scheduled) || !self.schedule.is_series() {
            return Ok(shown);
        }
        if let (Some(before), _) = self.recorded_around(at, now)
            && !before.is_answered()
            && self.state(at) == State::Active
            && (listed <= at || !LastPart::Quarter.contains(at, before.due, listed))
        {
            return Ok(self.ring_of(&before));
        }
        Ok(shown)
    }
}

/// The end of the wait from one occurrence to the next, in which a `done` may be an early one for the next.
#[derive(Clone, Copy)]
enum LastPart {
    Half,
    Quarter,
}

impl LastPart {
    fn contains(self, at: Instant, earlier: Instant, next: Instant) -> bool {
        let length = match self {
            Self::Half => (next - earlier) / 2,
            Self::Quarter => (next - earlier) / 4,
        };
        next - at <= length
    }
}
