//! How far apart the occurrences of a schedule are.

use chrono::{Months, TimeDelta};

use super::{Frequency, Moment, Schedule, Series, Times};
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

    /// Moves its start back by whole repeats to before `then`, unless that would change anything from `now` on.
    pub fn begin_before(&mut self, then: Instant, now: Instant, zone: &Zone) {
        let mut earlier = self.clone();
        for series in earlier.series_mut() {
            series.anchor = series.anchor_before(then, zone).unwrap_or(series.anchor);
        }
        if earlier.is_sound() && earlier.goes_on_like(self, now, zone) {
            *self = earlier;
        }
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

impl Series {
    /// `None` if it begins before then already.
    fn anchor_before(&self, then: Instant, zone: &Zone) -> Option<Moment> {
        let ahead = self.anchor.instant(zone) - then;
        if ahead <= TimeDelta::zero() {
            return None;
        }
        // The least multiple of a repeat's length that is more than a distance.
        let whole_repeats = |distance: i64, length: i64| (distance / length + 1) * length;
        if let Some(step) = self.rule.elapsed_step() {
            let back = TimeDelta::seconds(whole_repeats(ahead.num_seconds(), step.num_seconds()));
            return self.anchor.instant(zone).checked_sub_signed(back).map(Moment::Instant);
        }
        let (wall, interval) = (self.anchor.wall(zone), i64::from(self.rule.interval));
        let days_back = |length| wall.checked_sub_signed(TimeDelta::try_days(whole_repeats(ahead.num_days(), length))?);
        let months_back = |length| {
            wall.checked_sub_months(Months::new(whole_repeats(ahead.num_days() / 28, length).try_into().ok()?))
        };
        let earlier = match self.rule.frequency {
            Frequency::Yearly => months_back(12 * interval),
            Frequency::Monthly => months_back(interval),
            Frequency::Weekly => days_back(7 * interval),
            _ => days_back(interval),
        };
        earlier.map(Moment::Wall)
    }
}
