//! A schedule's occurrences: those of its series and its single times together, less what it excludes.

use std::iter::Peekable;

use super::stream::Stream;
use super::{Occurrence, Schedule};
use crate::zone::{Instant, Zone};

/// The occurrences later than some instant, in order. A time that several series give comes once.
pub struct Occurrences<'a> {
    schedule: &'a Schedule,
    zone: &'a Zone,
    after: Instant,
    streams: Vec<Peekable<Stream<'a>>>,
    /// The times that come from no rule, latest first, so that the next one can be popped.
    singles: Vec<Occurrence>,
}

impl<'a> Occurrences<'a> {
    pub(super) fn new(schedule: &'a Schedule, after: Instant, zone: &'a Zone) -> Self {
        let mut singles: Vec<_> = schedule.singles().map(|moment| moment.resolve(zone)).collect();
        singles.sort_by_key(|occurrence| std::cmp::Reverse(occurrence.at));
        let mut streams = Vec::with_capacity(schedule.series().len());
        for series in schedule.series() {
            streams.push(Stream::new(series, schedule.dst_gap, after, zone).peekable());
        }
        Self { schedule, zone, after, streams, singles }
    }

    /// Takes the earliest of the next single time and the next time of each series. A single time wins a tie.
    fn earliest(&mut self) -> Option<Occurrence> {
        let heads = self.streams.iter_mut().filter_map(|stream| Some((stream.peek()?.at, stream)));
        let Some((at, stream)) = heads.min_by_key(|(at, _)| *at) else { return self.singles.pop() };
        match self.singles.last() {
            Some(single) if single.at <= at => self.singles.pop(),
            _ => stream.next(),
        }
    }
}

impl Iterator for Occurrences<'_> {
    type Item = Occurrence;

    fn next(&mut self) -> Option<Occurrence> {
        loop {
            let next = self.earliest()?;
            if next.at > self.after && !self.schedule.excludes(next, self.zone) {
                self.after = next.at;
                return Some(next);
            }
        }
    }
}
