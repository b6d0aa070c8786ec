//! A schedule's occurrences: those of its series and its single times together, less what it excludes.

use std::iter::Peekable;

use super::{Occurrence, Schedule, Stream};
use crate::zone::{Instant, Zone};

/// Strictly increasing, so times that coincide come once, and all later than the instant that it was made with.
pub struct Occurrences<'a> {
    schedule: &'a Schedule,
    zone: &'a Zone,
    after: Instant,
    streams: Vec<Peekable<Stream<'a>>>,
    /// Latest first.
    singles: Vec<Occurrence>,
}

impl<'a> Occurrences<'a> {
    pub(super) fn new(schedule: &'a Schedule, after: Instant, zone: &'a Zone) -> Self {
        let mut singles: Vec<_> = schedule.singles().map(|moment| moment.resolve(zone)).collect();
        singles.sort_by_key(|occurrence| std::cmp::Reverse(occurrence.at));
        let stream = |series| Stream::new(series, schedule.dst_gap, after, zone).peekable();
        Self { schedule, zone, after, streams: schedule.series().iter().map(stream).collect(), singles }
    }

    fn earliest(&mut self) -> Option<Occurrence> {
        let heads = self.streams.iter_mut().filter_map(|stream| Some((stream.peek()?.at, stream)));
        match heads.min_by_key(|(at, _)| *at) {
            Some((at, stream)) => self.singles.pop_if(|single| single.at <= at).or_else(|| stream.next()),
            None => self.singles.pop(),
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
