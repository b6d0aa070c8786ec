//! What is to come: the calendar, less what is skipped, with moves, snoozes and the pause applied.

use std::ops::RangeInclusive;

use chrono::TimeDelta;

use super::{Delay, Life, Reminder, Slot};
use crate::schedule::{Moment, Occurrence, Occurrences};
use crate::zone::{Instant, SECOND};

/// Counts of occurrences stop here.
pub const MAX_MISSED: u32 = 999;

pub(super) type Stretch = RangeInclusive<Instant>;

/// One time at which an occurrence is to fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    pub key: Moment,
    pub due: Instant,
    pub rings: Instant,
    /// When it would ring if no pause held it.
    pub(super) unheld: Instant,
    pub(super) cause: Cause,
    /// The unshown occurrences that it already stands for.
    pub(super) missed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    Due,
    /// It was snoozed before it fired.
    Postponed,
    /// It is waiting, and was snoozed.
    Again,
}

/// The turns within a stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub first: Turn,
    pub last: Turn,
    /// How many have never fired, not counting the last. It stops at `MAX_MISSED`.
    pub missed: u32,
}

/// Turns in the order in which they ring.
pub struct Turns<'a> {
    reminder: &'a Reminder,
    calendar: Option<Occurrences<'a>>,
    peeked: Option<Occurrence>,
    /// Where the calendar has nothing to fire.
    holes: Vec<Stretch>,
    /// The turns that are not the calendar's, latest first.
    apart: Vec<Turn>,
}

impl Turn {
    fn new(key: Moment, due: Instant, rings: Instant, cause: Cause) -> Self {
        Self { key, due, rings, unheld: rings, cause, missed: 0 }
    }
}

impl Turns<'_> {
    /// Jumps over a hole instead of stepping through it, so that a year's pause of a minutely repeat costs nothing.
    fn next_on_calendar(&mut self) -> Option<Occurrence> {
        loop {
            let next = self.calendar.as_mut()?.next()?;
            let Some(hole) = self.holes.iter().find(|hole| hole.contains(&next.at)) else { return Some(next) };
            let (Reminder { schedule, zone, .. }, end) = (self.reminder, *hole.end());
            if end > next.at {
                self.calendar = (end < Instant::MAX_UTC).then(|| schedule.after(end, zone));
            }
        }
    }
}

impl Iterator for Turns<'_> {
    type Item = Turn;

    fn next(&mut self) -> Option<Turn> {
        let scheduled = self.peeked.take().or_else(|| self.next_on_calendar());
        match self.apart.pop_if(|apart| scheduled.is_none_or(|scheduled| apart.rings <= scheduled.at)) {
            Some(apart) => {
                self.peeked = scheduled;
                Some(apart)
            }
            None => scheduled.map(|next| Turn::new(next.moment, next.at, next.at, Cause::Due)),
        }
    }
}

impl Reminder {
    /// The instant from which the calendar's occurrences are still open.
    pub(super) fn opens_at(&self) -> Option<Instant> {
        self.progress.open_from.map(|moment| moment.reached_at(&self.zone))
    }

    /// The stretches in which the calendar's own occurrences are skipped or set apart.
    pub(super) fn holes(&self) -> impl Iterator<Item = Stretch> {
        let skips = self.progress.skips.iter().map(|skip| self.at(skip.first)..=self.at(skip.last));
        skips.chain(self.progress.slots.iter().map(|slot| self.at(slot.key)).map(|key| key..=key))
    }

    pub(super) fn slot_turn(&self, slot: &Slot) -> Turn {
        let cause = if matches!(slot.delay, Some(Delay::Snoozed(_))) { Cause::Postponed } else { Cause::Due };
        Turn { missed: slot.missed, ..Turn::new(slot.key, self.at(slot.due), self.at(slot.rings()), cause) }
    }

    fn turns_apart(&self) -> Vec<Turn> {
        let again = self.waiting().and_then(|fired| {
            let until = self.at(fired.snoozed_until?);
            Some(Turn::new(fired.key, fired.due, until, Cause::Again))
        });
        again.into_iter().chain(self.progress.open_slots().map(|slot| self.slot_turn(slot))).collect()
    }

    /// The stretches that snoozes pass over.
    pub(super) fn snoozed_time(&self) -> Vec<Stretch> {
        let stretch = |turn: Turn| match turn.cause {
            Cause::Due => None,
            Cause::Postponed => Some(turn.due..=turn.rings),
            Cause::Again => Some(Instant::MIN_UTC..=turn.rings),
        };
        self.turns_apart().into_iter().filter_map(stretch).collect()
    }

    /// The turns that ring from an instant on, or all of them, outside the given stretches.
    pub(super) fn turns_outside(&self, silences: Vec<Stretch>, from: Option<Instant>) -> Turns<'_> {
        let mut turns = Turns { reminder: self, calendar: None, peeked: None, holes: silences, apart: Vec::new() };
        if matches!(self.progress.life, Life::Ended(_)) {
            return turns;
        }
        let is_passed_over =
            |turn: &Turn| turn.cause == Cause::Due && turns.holes.iter().any(|hole| hole.contains(&turn.rings));
        turns.apart = self.turns_apart();
        turns.apart.retain(|turn| Some(turn.rings) >= from && !is_passed_over(turn));
        turns.apart.sort_by_key(|turn| std::cmp::Reverse((turn.rings, turn.due)));
        if let Some(opens) = self.opens_at() {
            let start = from.map_or(opens, |from| from.max(opens));
            turns.calendar = Some(self.schedule.after(start - SECOND, &self.zone));
            turns.holes.extend(self.holes().filter(|hole| *hole.end() >= start));
        }
        turns
    }

    pub(super) fn turns_ignoring_pause(&self, from: Option<Instant>) -> Turns<'_> {
        self.turns_outside(self.snoozed_time(), from)
    }

    /// The turns as they will really ring, from an instant on or from the oldest that is overdue.
    pub fn turns(&self, from: Option<Instant>) -> Turns<'_> {
        let mut turns = self.turns_ignoring_pause(from);
        if let Some(paused) = self.paused_time() {
            turns.apart.retain(|turn| !paused.contains(&turn.rings));
            turns.apart.extend(self.held().filter(|held| Some(held.rings) >= from));
            turns.apart.sort_by_key(|turn| std::cmp::Reverse((turn.rings, turn.due)));
            turns.holes.push(paused);
        }
        turns
    }

    pub fn first_turn(&self) -> Option<Turn> {
        self.turns(None).next()
    }

    /// The first occurrence that has not fired, overdue or not.
    pub fn pending(&self) -> Option<Turn> {
        self.turns_ignoring_pause(None).find(|turn| turn.cause != Cause::Again)
    }

    /// The first occurrence that is still to fire and is not due yet. Under a pause with no end, it is the one that
    /// would come if the pause ended now.
    pub(super) fn coming(&self, now: Instant) -> Option<Turn> {
        let is_new = |turn: &Turn| turn.cause != Cause::Again && turn.due > now;
        let from = Some(now + SECOND);
        self.turns(from).find(is_new).or_else(|| self.turns_ignoring_pause(from).find(is_new))
    }

    /// The turns whose time has come.
    pub(super) fn overdue(&self, now: Instant) -> Option<Run> {
        run(None, now, |from| self.turns(from))
    }

    /// When it will next fire, which is in the past if it is overdue.
    pub fn next(&self) -> Option<Instant> {
        self.first_turn().map(|turn| turn.rings)
    }

    /// Which anniversary is waiting, or else is next.
    pub fn anniversary(&self) -> Option<i32> {
        self.schedule.since?;
        let due = self.waiting().map(|fired| fired.due).or_else(|| Some(self.pending()?.due))?;
        self.schedule.years_at(due, &self.zone)
    }

    /// The times at which it will really fire from an instant on.
    pub fn forecast(&self, from: Instant) -> impl Iterator<Item = Instant> {
        // A held occurrence can ring with the next one, as one notification.
        let mut previous = None;
        self.turns(Some(from)).map(|turn| turn.rings).filter(move |at| previous.replace(*at) != Some(*at))
    }

    /// The forecast, after the latest occurrence that is overdue.
    pub fn upcoming(&self, now: Instant) -> impl Iterator<Item = Instant> {
        self.overdue(now).map(|overdue| overdue.last.rings).into_iter().chain(self.forecast(now + SECOND))
    }

    /// Every stretch with an end in which the calendar's own occurrences do not fire.
    pub fn silences(&self) -> impl Iterator<Item = Stretch> {
        let paused = self.paused_time().filter(|paused| *paused.end() < Instant::MAX_UTC);
        self.holes().chain(self.snoozed_time()).chain(paused)
    }

    /// The last instant before a pause with no end.
    pub fn falls_silent_at(&self) -> Option<Instant> {
        let pause = self.progress.pause().filter(|pause| pause.until.is_none())?;
        Some(self.at(pause.from?) - SECOND)
    }

    /// The first coming time at which the calendar itself fires.
    pub fn goes_on_at(&self, now: Instant) -> Option<Instant> {
        self.turns(Some(now + SECOND)).next_on_calendar().map(|next| next.at)
    }

    /// The coming times at which it fires that are not the calendar's own.
    pub fn rings_apart(&self, now: Instant) -> impl Iterator<Item = Instant> {
        self.turns(Some(now + SECOND)).apart.into_iter().rev().map(|turn| turn.rings)
    }

    /// The end of the first snooze that will ring.
    pub fn snoozed_until(&self) -> Option<Instant> {
        let mut snoozed = self.turns_apart().into_iter().filter(|turn| turn.cause != Cause::Due);
        let first = snoozed.next().into_iter().chain(snoozed).min_by_key(|turn| turn.rings)?;
        let is_dropped = self.paused_time().is_some_and(|paused| {
            let is_held = self.held().is_some_and(|held| held.key == first.key);
            paused.contains(&first.rings) && *paused.end() < Instant::MAX_UTC && !is_held
        });
        (!is_dropped).then_some(first.rings)
    }
}

/// The turns from `from` through `through`. `turns` gives those from an instant on.
pub(super) fn run<I: Iterator<Item = Turn>>(
    from: Option<Instant>,
    through: Instant,
    turns: impl Fn(Option<Instant>) -> I,
) -> Option<Run> {
    let mut within = turns(from).take_while(|turn| turn.rings <= through);
    let first = within.next()?;
    let mut run = Run { first, last: first, missed: first.missed };
    for turn in within {
        run.missed += u32::from(run.last.cause != Cause::Again) + turn.missed;
        run.last = turn;
        if run.missed >= MAX_MISSED {
            let found = latest(turn.rings..=through, |from| turns(Some(from)), |turn| turn.rings);
            return Some(Run { first, last: found.unwrap_or(turn), missed: MAX_MISSED });
        }
    }
    Some(run)
}

/// The last item in a stretch of a sequence that can only be read forwards. It looks ever further back from the end.
pub(super) fn latest<T, I: Iterator<Item = T>>(
    within: Stretch,
    from: impl Fn(Instant) -> I,
    time: impl Fn(&T) -> Instant,
) -> Option<T> {
    let (start, end) = within.into_inner();
    let mut reach = TimeDelta::hours(1);
    loop {
        let begin = if end - start > reach { end - reach } else { start };
        let found = from(begin).take_while(|item| time(item) <= end).last();
        if found.is_some() || begin == start {
            return found;
        }
        reach = reach * 4;
    }
}
