//! Finds the times at which a zone's clocks are changed.

use chrono::{DateTime, NaiveDateTime, NaiveTime, TimeDelta};

use super::{Instant, Zone};

const WEEK: i64 = 7 * 86_400;

/// How far apart the cache probes, in seconds. No zone of the IANA database has changed its offset twice in this time.
const CACHE_STEP: i64 = 3 * 86_400;

/// The cache is filled in blocks of this many seconds, which is about a year.
const CACHE_BLOCK: i64 = 122 * CACHE_STEP;

/// A change of offset, in seconds east of UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockChange {
    pub at: Instant,
    pub from: i32,
    pub to: i32,
}

impl ClockChange {
    /// What the clocks read as they are changed.
    pub fn wall_before(&self) -> NaiveDateTime {
        self.at.naive_utc() + TimeDelta::seconds(self.from.into())
    }

    /// Whether the clocks are put forward over a time of day.
    pub(crate) fn jumps_over(&self, time: NaiveTime) -> bool {
        let after_the_change = (time - self.wall_before().time()).num_seconds().rem_euclid(86_400);
        after_the_change < i64::from(self.to - self.from)
    }
}

impl Zone {
    /// The changes of offset after `from`, found by probing each week. The last week is searched whole, so a change up
    /// to a week after `to` may be among them.
    pub fn changes(&self, from: Instant, to: Instant) -> impl Iterator<Item = ClockChange> {
        let weeks = (from.timestamp()..to.timestamp()).step_by(WEEK as usize);
        weeks.filter_map(|start| self.change_between(start, start + WEEK))
    }

    /// The same as [`Self::changes`], for a caller that asks about decades for each of many reminders. Each year is
    /// searched only once, and its changes are kept with the zone.
    pub(crate) fn cached_changes(&self, from: Instant, to: Instant) -> Vec<ClockChange> {
        let start = from.timestamp();
        let weeks = (to.timestamp() - start + WEEK - 1).div_euclid(WEEK);
        let end = start + weeks * WEEK;
        let mut cache = self.0.changes_by_block.borrow_mut();
        let mut known = Vec::new();
        for block in start.div_euclid(CACHE_BLOCK)..=end.div_euclid(CACHE_BLOCK) {
            for change in cache.entry(block).or_insert_with(|| self.changes_in_block(block)) {
                if start < change.at.timestamp() && change.at.timestamp() <= end {
                    known.push(*change);
                }
            }
        }
        // `changes` finds at most one change a week, so the two can differ only if some are less than a week apart.
        if known.windows(2).any(|pair| (pair[1].at - pair[0].at).num_seconds() < WEEK) {
            return self.changes(from, to).collect();
        }
        known
    }

    fn changes_in_block(&self, block: i64) -> Vec<ClockChange> {
        let mut changes = Vec::new();
        let first = block * CACHE_BLOCK;
        let mut offset = self.offset(first);
        for start in (first..first + CACHE_BLOCK).step_by(CACHE_STEP as usize) {
            let end = start + CACHE_STEP;
            if self.offset(end) != offset
                && let Some(change) = self.change_between(start, end)
            {
                offset = change.to;
                changes.push(change);
            }
        }
        changes
    }

    /// Bisects for the change after one timestamp and up to another, if their offsets differ.
    fn change_between(&self, mut early: i64, mut late: i64) -> Option<ClockChange> {
        let from = self.offset(early);
        let to = self.offset(late);
        if from == to {
            return None;
        }
        while late - early > 1 {
            let middle = early.midpoint(late);
            if self.offset(middle) == from { early = middle } else { late = middle }
        }
        Some(ClockChange { at: DateTime::from_timestamp(late, 0)?, from, to })
    }
}
