//! The times at which a reminder rings: its calendar, less some holes, and with some rings of their own.

use std::ops::RangeInclusive;

use chrono::TimeDelta;

use super::Reminder;
use crate::schedule::{Moment, Occurrence, Occurrences};
use crate::zone::{Instant, SECOND};

/// Counts of occurrences stop here.
pub const MAX_MISSED: u32 = 999;

pub type Stretch = RangeInclusive<Instant>;

/// One time at which an occurrence rings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ring {
    pub scheduled: Moment,
    /// The scheduled time, unless it was moved.
    pub due_moment: Moment,
    pub due: Instant,
    /// Later than `due` after a snooze or a pause.
    pub rings: Instant,
    pub(super) cause: Cause,
    /// The unshown occurrences that it already stands for.
    pub(super) missed: u32,
    pub(super) is_shown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    Due,
    /// It was snoozed before it was due.
    Postponed,
    /// It is waiting, and was snoozed.
    Again,
}

/// The rings within a stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overdue {
    pub first: Ring,
    pub last: Ring,
    /// How many have never been shown, not counting the last. It stops at `MAX_MISSED`.
    pub missed: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    /// The calendar counts from here on. With `None`, nothing of it does.
    pub opens: Option<Instant>,
    /// Where the calendar has nothing to ring.
    pub holes: Vec<Stretch>,
    /// The rings that are not the calendar's, in order.
    pub apart: Vec<Ring>,
}

/// Rings, in order.
pub struct Rings<'a> {
    reminder: &'a Reminder,
    calendar: Option<Occurrences<'a>>,
    peeked: Option<Ring>,
    holes: &'a [Stretch],
    pub(super) apart: &'a [Ring],
}

impl Ring {
    pub(super) fn on_time(Occurrence { moment, at }: Occurrence) -> Self {
        Self {
            scheduled: moment,
            due_moment: moment,
            due: at,
            rings: at,
            cause: Cause::Due,
            missed: 0,
            is_shown: false,
        }
    }

    /// Whether it is the first that the user hears of its occurrence.
    pub(super) fn is_first(&self) -> bool {
        self.cause != Cause::Again
    }
}

impl From<Ring> for Overdue {
    fn from(only: Ring) -> Self {
        Self { first: only, last: only, missed: only.missed }
    }
}

impl Timeline {
    /// Those from an instant on.
    pub fn rings<'a>(&'a self, reminder: &'a Reminder, from: Instant) -> Rings<'a> {
        let calendar = self.opens.map(|opens| reminder.schedule.after(opens.max(from) - SECOND, &reminder.zone));
        let first_apart = self.apart.partition_point(|ring| ring.rings < from);
        Rings { reminder, calendar, peeked: None, holes: &self.holes, apart: &self.apart[first_apart..] }
    }

    /// The last of the calendar's own rings within a stretch.
    pub fn last_on_calendar(&self, reminder: &Reminder, within: Stretch) -> Option<Ring> {
        let within = self.opens?.max(*within.start())..=*within.end();
        latest(within, |from| self.rings(reminder, from).on_calendar(), |ring| ring.rings)
    }

    pub fn sort(&mut self) {
        self.apart.sort_by_key(|ring| (ring.rings, ring.due));
    }
}

impl Rings<'_> {
    pub(super) fn on_calendar(self) -> Self {
        Self { apart: &[], ..self }
    }

    /// Jumps over a hole instead of stepping through it, so that a year's pause of a minutely repeat costs nothing.
    fn next_on_calendar(&mut self) -> Option<Ring> {
        loop {
            let next = self.calendar.as_mut()?.next()?;
            let Some(hole) = self.holes.iter().find(|hole| hole.contains(&next.at)) else {
                return Some(Ring::on_time(next));
            };
            if *hole.end() == Instant::MAX_UTC {
                self.calendar = None;
            } else if *hole.end() > next.at {
                self.calendar = Some(self.reminder.schedule.after(*hole.end(), &self.reminder.zone));
            }
        }
    }
}

impl Iterator for Rings<'_> {
    type Item = Ring;

    fn next(&mut self) -> Option<Ring> {
        let on_calendar = self.peeked.take().or_else(|| self.next_on_calendar());
        match self.apart.split_first() {
            Some((apart, rest)) if on_calendar.is_none_or(|next| apart.rings <= next.rings) => {
                self.peeked = on_calendar;
                self.apart = rest;
                Some(*apart)
            }
            _ => on_calendar,
        }
    }
}

/// The rings within a stretch. `rings` gives those from an instant on.
pub(super) fn run<I: Iterator<Item = Ring>>(within: Stretch, rings: impl Fn(Instant) -> I) -> Option<Overdue> {
    let (from, through) = within.into_inner();
    let mut all = rings(from).take_while(|ring| ring.rings <= through);
    let mut run = Overdue::from(all.next()?);
    for ring in all {
        run.missed += u32::from(run.last.is_first()) + ring.missed;
        run.last = ring;
        if run.missed >= MAX_MISSED {
            run.last = latest(ring.rings..=through, &rings, |each| each.rings).unwrap_or(ring);
            run.missed = MAX_MISSED;
            break;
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
    if start > end {
        return None;
    }
    // Most often it is the end itself.
    if let Some(at_the_end) = from(end).next().filter(|item| time(item) == end) {
        return Some(at_the_end);
    }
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
