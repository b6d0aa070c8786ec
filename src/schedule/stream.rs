//! The occurrences of one series. Its wall-clock times are put in a zone, and then its end and its exceptions apply.

use std::collections::VecDeque;

use chrono::TimeDelta;

use super::{DstGap, Moment, Occurrence, Series, Walls, in_range};
use crate::zone::{DAY, Instant, Resolved, SECOND, Zone};

/// A series counts as over once its exceptions have covered this many stretches in a row. That is 13 years of a daily
/// repeat, in which every date falls on every weekday, except for 29 February.
const MOST_JUMPS: usize = 5000;

/// The occurrences of a series in order, from the instant that it was made with or a little before.
pub(super) struct Stream<'a> {
    series: &'a Series,
    zone: &'a Zone,
    gap: DstGap,
    generator: Generator<'a>,
    until: Option<Instant>,
    remaining: Option<u32>,
}

enum Generator<'a> {
    Elapsed { next: Instant, step: TimeDelta },
    WallClock(Box<ZonedWalls<'a>>),
}

/// Gives each wall-clock time its instant, and yields them in the order of those instants.
///
/// When the clocks go from 02:00 to 03:00 and the policy is to shift, 02:30 happens at 03:30, which is later than
/// 03:15. So shifted times wait in a queue until the ordinary times have caught up with them.
struct ZonedWalls<'a> {
    walls: Walls<'a>,
    /// Times that were shifted out of a gap and are not yet yielded.
    shifted: VecDeque<Occurrence>,
    /// The next ordinary time, or the first shifted time of a later gap.
    ahead: Option<Occurrence>,
}

impl Series {
    /// When the rule's COUNT or UNTIL ends it.
    pub fn end(&self, gap: DstGap, zone: &Zone) -> Option<Instant> {
        if self.rule.count.is_none() {
            return self.until(zone);
        }
        let last = Stream::new(self, gap, self.start().instant(zone) - SECOND, zone).last()?;
        Some(last.at)
    }
}

impl<'a> Stream<'a> {
    pub(super) fn new(series: &'a Series, gap: DstGap, after: Instant, zone: &'a Zone) -> Self {
        let rule = &series.rule;
        let until = series.until(zone);
        if let Some(step) = rule.elapsed_step() {
            let first = series.anchor.instant(zone);
            let passed = ((after - first).num_seconds().div_euclid(step.num_seconds()) + 1).max(0);
            let remaining = rule.count.map(|count| count.saturating_sub(passed.try_into().unwrap_or(u32::MAX)));
            let generator = Generator::Elapsed { next: first + TimeDelta::seconds(step.num_seconds() * passed), step };
            return Self { series, zone, gap, generator, until, remaining };
        }
        // What a COUNT has used up depends on the dates and times that were skipped, so it is counted from the start.
        let from = if rule.count.is_some() {
            series.start().wall(zone)
        } else {
            // The lower offset reaches back to times in a gap that has just passed.
            let offset = zone.offset_at(after).min(zone.offset_at(after - DAY));
            after.naive_utc() + TimeDelta::seconds(offset.into())
        };
        let zoned = ZonedWalls { walls: series.walls(zone, from), shifted: VecDeque::new(), ahead: None };
        Self { series, zone, gap, generator: Generator::WallClock(Box::new(zoned)), until, remaining: rule.count }
    }

    /// The next one within the rule's COUNT and UNTIL.
    fn generate(&mut self) -> Option<Occurrence> {
        let found = match &mut self.generator {
            _ if self.remaining == Some(0) => None,
            Generator::Elapsed { next, step } => {
                let at = std::mem::replace(next, *next + *step);
                in_range(&at).then_some(Occurrence { moment: Moment::Instant(at), at })
            }
            Generator::WallClock(zoned) => zoned.next(self.zone, self.gap),
        };
        let Some(found) = found.filter(|found| self.until.is_none_or(|until| found.at <= until)) else {
            self.remaining = Some(0);
            return None;
        };
        if let Some(remaining) = &mut self.remaining {
            *remaining -= 1;
        }
        Some(found)
    }
}

impl Iterator for Stream<'_> {
    type Item = Occurrence;

    fn next(&mut self) -> Option<Occurrence> {
        if self.series.except.is_empty() {
            return self.generate();
        }
        for _ in 0..MOST_JUMPS {
            let found = self.generate()?;
            let Some(through) = self.series.excepted_through(found.moment.wall(self.zone)) else { return Some(found) };
            match &mut self.generator {
                Generator::WallClock(zoned) => zoned.walls.skip_through(through),
                Generator::Elapsed { next, step } => {
                    let behind = (Moment::Wall(through).reached_at(self.zone) - *next).num_seconds();
                    let steps = (behind.div_euclid(step.num_seconds()) + 1).max(0);
                    *next += TimeDelta::seconds(step.num_seconds() * steps);
                }
            }
        }
        self.remaining = Some(0);
        None
    }
}

impl ZonedWalls<'_> {
    fn next(&mut self, zone: &Zone, gap: DstGap) -> Option<Occurrence> {
        while self.ahead.is_none() {
            let Some(wall) = self.walls.next() else { break };
            let moment = Moment::Wall(wall);
            match (zone.resolve(wall), gap) {
                (Resolved::Gap(_), DstGap::Tell | DstGap::Skip) => continue,
                (Resolved::Gap(at), DstGap::Shift) => {
                    let queue_is_of_an_earlier_gap = self.shifted.back().is_some_and(|last| at - last.at > DAY);
                    let occurrence = Occurrence { moment, at };
                    if queue_is_of_an_earlier_gap {
                        self.ahead = Some(occurrence)
                    } else {
                        self.shifted.push_back(occurrence)
                    }
                }
                (Resolved::Once(at) | Resolved::Twice(at), _) => self.ahead = Some(Occurrence { moment, at }),
            }
            self.walls.extend_horizon();
        }
        // A shifted time that lands on an ordinary one is dropped, so that the two count once.
        let ahead = self.ahead.map(|ahead| ahead.at);
        match self.shifted.pop_front_if(|shifted| ahead.is_none_or(|ahead| shifted.at <= ahead)) {
            Some(shifted) if Some(shifted.at) != ahead => Some(shifted),
            _ => self.ahead.take(),
        }
    }
}
