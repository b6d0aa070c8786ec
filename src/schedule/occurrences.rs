//! A schedule's occurrences: the zone applied last, then the bounds, the extra dates and the exclusions.

use std::collections::VecDeque;

use chrono::TimeDelta;

use super::{DstGap, Moment, Occurrence, Repeat, Rule, Schedule, Times, Walls, in_range};
use crate::zone::{DAY, Instant, Resolved, Zone};

/// Strictly increasing, and all later than the instant that it was made with.
pub struct Occurrences<'a> {
    schedule: &'a Schedule,
    zone: &'a Zone,
    after: Instant,
    source: Source<'a>,
    until: Option<Instant>,
    remaining: Option<u32>,
    peeked: Option<Occurrence>,
    /// Latest first.
    extra: Vec<Occurrence>,
}

enum Source<'a> {
    Single(Option<Occurrence>),
    Elapsed { next: Instant, step: TimeDelta },
    Calendar(Box<Calendar<'a>>),
}

struct Calendar<'a> {
    walls: Walls<'a>,
    /// Times shifted out of a gap, which may land after times that follow them on the clock.
    shifted: VecDeque<Occurrence>,
    ahead: Option<Occurrence>,
}

impl<'a> Occurrences<'a> {
    pub(super) fn new(schedule: &'a Schedule, after: Instant, zone: &'a Zone) -> Self {
        let mut extra: Vec<_> = schedule.extra.iter().map(|moment| moment.resolve(zone)).collect();
        extra.sort_by_key(|occurrence| std::cmp::Reverse(occurrence.at));
        let source = Source::Single(None);
        let mut all = Self { schedule, zone, after, source, until: None, remaining: None, peeked: None, extra };
        match &schedule.repeat {
            Repeat::Rule { rule, times } => all.start_rule(rule, times.as_ref()),
            Repeat::Never | Repeat::AfterDone(_) => all.source = Source::Single(Some(schedule.anchor.resolve(zone))),
        }
        all
    }

    fn start_rule(&mut self, rule: &'a Rule, times: Option<&Times>) {
        let (anchor, zone) = (self.schedule.anchor, self.zone);
        self.until = rule.until.map(|until| until.instant(zone));
        self.remaining = rule.count;
        if let Some(step) = rule.elapsed_step() {
            let first = anchor.instant(zone);
            let passed = ((self.after - first).num_seconds().div_euclid(step.num_seconds()) + 1).max(0);
            self.remaining = rule.count.map(|count| count.saturating_sub(passed.try_into().unwrap_or(u32::MAX)));
            self.source = Source::Elapsed { next: first + TimeDelta::seconds(step.num_seconds() * passed), step };
            return;
        }
        let anchor = anchor.wall(zone);
        // What a COUNT has used up depends on the dates and times that were skipped, so it is counted from the start.
        let from = if rule.count.is_some() {
            anchor
        } else {
            // The lower offset reaches back to times in a gap that has just passed.
            let offset = zone.offset_at(self.after).min(zone.offset_at(self.after - DAY));
            self.after.naive_utc() + TimeDelta::seconds(offset.into())
        };
        let walls = Walls::new(rule, times, anchor, from);
        self.source = Source::Calendar(Box::new(Calendar { walls, shifted: VecDeque::new(), ahead: None }));
    }

    /// The next one from the anchor or rule, within its COUNT and UNTIL.
    fn generate(&mut self) -> Option<Occurrence> {
        let found = match &mut self.source {
            _ if self.remaining == Some(0) => None,
            Source::Single(only) => only.take(),
            Source::Elapsed { next, step } => {
                let at = std::mem::replace(next, *next + *step);
                in_range(&at).then_some(Occurrence { moment: Moment::Instant(at), at })
            }
            Source::Calendar(calendar) => calendar.next(self.zone, self.schedule.dst_gap),
        };
        let found = found.filter(|found| self.until.is_none_or(|until| found.at <= until));
        self.remaining = if found.is_some() { self.remaining.map(|left| left - 1) } else { Some(0) };
        found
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

impl Iterator for Occurrences<'_> {
    type Item = Occurrence;

    fn next(&mut self) -> Option<Occurrence> {
        loop {
            let generated = self.peeked.take().or_else(|| self.generate());
            let next = match self.extra.pop_if(|extra| generated.is_none_or(|generated| extra.at <= generated.at)) {
                Some(extra) => {
                    self.peeked = generated;
                    extra
                }
                None => generated?,
            };
            if next.at > self.after && !self.schedule.excludes(next, self.zone) {
                self.after = next.at;
                return Some(next);
            }
        }
    }
}
