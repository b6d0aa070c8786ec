//! How far apart the occurrences of a schedule are.

use chrono::TimeDelta;

use super::{Frequency, Schedule, Series, Times};
use crate::zone::{Instant, Zone};

/// How many occurrences are looked at. That is two years of a monthly series, and some days of an hourly window.
const SAMPLE: usize = 25;

impl Schedule {
    /// The mean time from one occurrence to the next, by the wall clock. A list of dates has none.
    pub fn usual_repeat(&self, zone: &Zone) -> Option<TimeDelta> {
        let endless = self.unbounded()?;
        let times: Vec<_> = endless.all(zone).take(SAMPLE).map(|each| each.moment.naive()).collect();
        let gaps = times.len().checked_sub(1).filter(|gaps| *gaps > 0)?;
        Some((times[gaps] - times[0]) / gaps as i32)
    }

    /// Whether it is nothing but repeats of an hour or less. Times of day that were listed are no such repeat.
    pub fn repeats_within_the_hour(&self) -> bool {
        let is_short = |series: &Series| match (&series.times, series.rule.frequency) {
            (Some(Times::Window { minutes, .. }), _) => *minutes <= 60,
            (None, Frequency::Minutely) => series.rule.interval <= 60,
            (None, Frequency::Hourly) => series.rule.interval == 1,
            _ => false,
        };
        self.has_rule() && self.extra.is_empty() && self.series().iter().all(is_short)
    }

    /// Whether it differs from another only in when its series began, which changes nothing from `now` on.
    pub fn goes_on_like(&self, other: &Self, now: Instant, zone: &Zone) -> bool {
        let mut with_their_starts = self.clone();
        for (own, theirs) in with_their_starts.series_mut().iter_mut().zip(other.series()) {
            own.anchor = theirs.anchor;
        }
        with_their_starts == *other
            && self.end(zone) == other.end(zone)
            && self.after(now, zone).take(SAMPLE).eq(other.after(now, zone).take(SAMPLE))
    }
}
