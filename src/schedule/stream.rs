//! The occurrences of one series: the zone applied last, then its end and its exceptions.

use std::collections::VecDeque;

use chrono::TimeDelta;

use super::{DstGap, Moment, Occurrence, Series, Walls, in_range};
use crate::zone::{DAY, Instant, Resolved, Zone};

/// A series is over when its exceptions have taken this many days, or stretches of a day, in a row. That is 13 years of
/// a daily repeat, which any date but a leap day on a given weekday comes round in.
const MOST_JUMPS: usize = 5000;

/// In order, from the instant that it was made with or a little before.
pub(super) struct Stream<'a> {
    series: &'a Series,
    zone: &'a Zone,
    gap: DstGap,
    source: Source<'a>,
    until: Option<Instant>,
    remaining: Option<u32>,
}

enum Source<'a> {
    Elapsed { next: Instant, step: TimeDelta },
    Calendar(Box<Calendar<'a>>),
}

struct Calendar<'a> {
    walls: Walls<'a>,
    /// Times shifted out of a gap, which may land after times that follow them on the clock.
    shifted: VecDeque<Occurrence>,
    ahead: Option<Occurrence>,
}

impl<'a> Stream<'a> {
    pub fn new(series: &'a Series, gap: DstGap, after: Instant, zone: &'a Zone) -> Self {
        let rule = &series.rule;
        let until = series.until(zone);
        if let Some(step) = rule.elapsed_step() {
            let first = series.anchor.instant(zone);
            let passed = ((after - first).num_seconds().div_euclid(step.num_seconds()) + 1).max(0);
            let remaining = rule.count.map(|count| count.saturating_sub(passed.try_into().unwrap_or(u32::MAX)));
            let source = Source::Elapsed { next: first + TimeDelta::seconds(step.num_seconds() * passed), step };
            return Self { series, zone, gap, source, until, remaining };
        }
        // What a COUNT has used up depends on the dates and times that were skipped, so it is counted from the start.
        let from = if rule.count.is_some() {
            series.start().wall(zone)
        } else {
            // The lower offset reaches back to times in a gap that has just passed.
            let offset = zone.offset_at(after).min(zone.offset_at(after - DAY));
            after.naive_utc() + TimeDelta::seconds(offset.into())
        };
        let calendar = Calendar { walls: series.walls(zone, from), shifted: VecDeque::new(), ahead: None };
        Self { series, zone, gap, source: Source::Calendar(Box::new(calendar)), until, remaining: rule.count }
    }

    /// The next one within the rule's COUNT and UNTIL.
    fn generate(&mut self) -> Option<Occurrence> {
        let found = match &mut self.source {
            _ if self.remaining == Some(0) => None,
            Source::Elapsed { next, step } => {
                let at = std::mem::replace(next, *next + *step);
                in_range(&at).then_some(Occurrence { moment: Moment::Instant(at), at })
            }
            Source::Calendar(calendar) => calendar.next(self.zone, self.gap),
        };
        let found = found.filter(|found| self.until.is_none_or(|until| found.at <= until));
        self.remaining = if found.is_some() { self.remaining.map(|left| left - 1) } else { Some(0) };
        found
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
            match &mut self.source {
                Source::Calendar(calendar) => calendar.walls.skip_through(through),
                Source::Elapsed { next, step } => {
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

impl Calendar<'_> {
    fn next(&mut self, zone: &Zone, gap: DstGap) -> Option<Occurrence> {
        while self.ahead.is_none() {
            let Some(wall) = self.walls.next() else { break };
            let moment = Moment::Wall(wall);
            match (zone.resolve(wall), gap) {
                (Resolved::Gap(_), DstGap::Tell | DstGap::Skip) => continue,
                (Resolved::Gap(at), DstGap::Shift) => {
                    let last_of_an_earlier_gap = self.shifted.back().is_some_and(|last| at - last.at > DAY);
                    let occurrence = Occurrence { moment, at };
                    if last_of_an_earlier_gap {
                        self.ahead = Some(occurrence)
                    } else {
                        self.shifted.push_back(occurrence)
                    }
                }
                (Resolved::Once(at) | Resolved::Twice(at), _) => self.ahead = Some(Occurrence { moment, at }),
            }
            self.walls.extend_horizon();
        }
        let ahead = self.ahead.map(|ahead| ahead.at);
        match self.shifted.pop_front_if(|shifted| ahead.is_none_or(|ahead| shifted.at <= ahead)) {
            Some(shifted) if Some(shifted.at) != ahead => Some(shifted),
            _ => self.ahead.take(),
        }
    }
}
