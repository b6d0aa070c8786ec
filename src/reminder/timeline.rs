//! The times at which a reminder rings.
//!
//! The *calendar* is the occurrences that the schedule of a series gives. A timeline is that calendar with holes cut in
//! it, and with some rings off the calendar, such as those of moves and snoozes.

use std::ops::RangeInclusive;

use chrono::TimeDelta;

use super::Reminder;
use crate::schedule::{Moment, Occurrence, Occurrences};
use crate::zone::{Instant, SECOND};

/// Missed occurrences are counted only up to this number.
pub const MAX_MISSED: u32 = 999;

/// A stretch of time, with both its ends.
pub type Stretch = RangeInclusive<Instant>;

/// One time at which an occurrence rings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ring {
    /// The time that the schedule gives the occurrence, which identifies it.
    pub scheduled: Moment,
    /// The scheduled time, unless the occurrence was moved or kept.
    pub due_moment: Moment,
    /// `due_moment` as an instant. Once the occurrence is shown, a change of zone no longer moves this.
    pub due: Instant,
    /// When it is to be shown. That is later than `due` after a snooze or a pause.
    pub rings: Instant,
    pub(super) cause: Cause,
    /// How many earlier occurrences passed unshown before an edit kept this one.
    pub(super) missed: u32,
    pub(super) is_shown: bool,
}

/// Why an occurrence rings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// It has fallen due.
    Due,
    /// It was snoozed before it was due.
    Postponed,
    /// It is waiting, and was snoozed.
    Again,
}

/// Consecutive rings, which one notification or one answer deals with together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overdue {
    pub first: Ring,
    pub last: Ring,
    /// How many have never been shown, not counting the last. It stops at `MAX_MISSED`.
    pub missed: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    /// The calendar rings from this time on. With `None`, it does not ring at all.
    pub opens: Option<Instant>,
    /// The stretches in which the calendar does not ring.
    pub holes: Vec<Stretch>,
    /// The rings that do not come from the calendar, in order.
    pub off_calendar: Vec<Ring>,
}

/// Merges the rings on a timeline's calendar with those off it, in order.
pub(super) struct Rings<'a> {
    reminder: &'a Reminder,
    calendar: Option<Occurrences<'a>>,
    /// A ring that was taken from the calendar, and has to wait for an earlier one off it.
    peeked: Option<Ring>,
    holes: &'a [Stretch],
    off_calendar: &'a [Ring],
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

    /// Whether it is the end of a snooze.
    pub(super) fn is_snooze(&self) -> bool {
        self.cause != Cause::Due
    }

    /// What rings are sorted by.
    pub(super) fn order(&self) -> (Instant, Instant) {
        (self.rings, self.due)
    }
}

impl From<Ring> for Overdue {
    fn from(only: Ring) -> Self {
        Self { first: only, last: only, missed: only.missed }
    }
}

impl Timeline {
    /// The rings from an instant on.
    pub(super) fn rings<'a>(&'a self, reminder: &'a Reminder, from: Instant) -> Rings<'a> {
        let first = self.off_calendar.partition_point(|ring| ring.rings < from);
        Rings { off_calendar: &self.off_calendar[first..], ..self.calendar_rings(reminder, from) }
    }

    fn calendar_rings<'a>(&'a self, reminder: &'a Reminder, from: Instant) -> Rings<'a> {
        let calendar = self.opens.map(|opens| reminder.schedule.after(opens.max(from) - SECOND, &reminder.zone));
        Rings { reminder, calendar, peeked: None, holes: &self.holes, off_calendar: &[] }
    }

    /// The first ring on the calendar from an instant on.
    pub(super) fn first_on_calendar(&self, reminder: &Reminder, from: Instant) -> Option<Ring> {
        self.calendar_rings(reminder, from).next()
    }

    /// The ring that the calendar has at this very instant.
    pub(super) fn on_calendar_at(&self, reminder: &Reminder, at: Instant) -> Option<Ring> {
        self.first_on_calendar(reminder, at).filter(|ring| ring.rings == at)
    }

    /// The last ring on the calendar within a stretch.
    pub(super) fn last_on_calendar(&self, reminder: &Reminder, within: Stretch) -> Option<Ring> {
        let within = self.opens?.max(*within.start())..=*within.end();
        last_within(within, |from| self.calendar_rings(reminder, from), |ring| ring.rings)
    }

    pub(super) fn unshown_snoozes(&self) -> Vec<Ring> {
        let mut snoozes = Vec::new();
        for ring in &self.off_calendar {
            if ring.is_snooze() && !ring.is_shown {
                snoozes.push(*ring);
            }
        }
        snoozes
    }

    /// Whether the occurrence with this scheduled time is still to ring off the calendar.
    pub(super) fn has_unshown_ring_of(&self, scheduled: Moment) -> bool {
        self.off_calendar.iter().any(|ring| ring.scheduled == scheduled && !ring.is_shown)
    }

    pub(super) fn sort(&mut self) {
        self.off_calendar.sort_by_key(Ring::order);
    }
}

impl Rings<'_> {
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
        match self.off_calendar.split_first() {
            Some((first, rest)) if on_calendar.is_none_or(|next| first.rings <= next.rings) => {
                self.peeked = on_calendar;
                self.off_calendar = rest;
                Some(*first)
            }
            _ => on_calendar,
        }
    }
}

/// The first and the last ring within a stretch, and a count of the rest. `rings_from` gives the rings from an instant
/// on. Once the count reaches `MAX_MISSED`, the last ring is searched for from the end instead.
pub(super) fn rings_within<I>(within: Stretch, rings_from: impl Fn(Instant) -> I) -> Option<Overdue>
where
    I: Iterator<Item = Ring>,
{
    let (from, through) = within.into_inner();
    let mut rings = rings_from(from).take_while(|ring| ring.rings <= through);
    let mut found = Overdue::from(rings.next()?);
    for ring in rings {
        // The ring that was the last so far is missed, unless its occurrence has been shown before.
        found.missed += u32::from(found.last.is_first()) + ring.missed;
        found.last = ring;
        if found.missed >= MAX_MISSED {
            found.last = last_within(ring.rings..=through, &rings_from, |each| each.rings).unwrap_or(ring);
            found.missed = MAX_MISSED;
            break;
        }
    }
    Some(found)
}

/// The last item within a stretch, of a sequence that can only be read forwards from some instant.
///
/// It reads the last hour of the stretch, then the last four hours, and so on until it finds an item. The cost thus
/// does not depend on how long the stretch is.
pub(super) fn last_within<T, I: Iterator<Item = T>>(
    within: Stretch,
    items_from: impl Fn(Instant) -> I,
    time_of: impl Fn(&T) -> Instant,
) -> Option<T> {
    let (start, end) = within.into_inner();
    if start > end {
        return None;
    }
    // Most often there is an item at the very end.
    if let Some(item) = items_from(end).next()
        && time_of(&item) == end
    {
        return Some(item);
    }
    let mut reach = TimeDelta::hours(1);
    loop {
        let begin = if end - start > reach { end - reach } else { start };
        let found = items_from(begin).take_while(|item| time_of(item) <= end).last();
        if found.is_some() || begin == start {
            return found;
        }
        reach = reach * 4;
    }
}
