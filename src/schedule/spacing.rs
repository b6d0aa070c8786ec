//! How far apart the occurrences of a schedule are.

use chrono::{Months, NaiveDateTime, TimeDelta};

use super::{Frequency, Moment, Repeat, Schedule, Series, Times};
use crate::zone::{Instant, Zone};

/// How many occurrences are looked at. That is two years of a monthly series, and some days of an hourly window.
const SAMPLE: usize = 25;

impl Schedule {
    /// The mean time from one occurrence to the next, by the wall clock. A list of dates has none.
    pub fn usual_repeat(&self, zone: &Zone) -> Option<TimeDelta> {
        let endless = self.unbounded()?;
        let times: Vec<_> = endless.all(zone).take(SAMPLE).map(|each| each.moment.naive()).collect();
        if times.len() < 2 {
            return None;
        }
        let gaps = times.len() - 1;
        Some((times[gaps] - times[0]) / gaps as i32)
    }

    /// Whether all its occurrences come from repeats of an hour or less. A list of times of day does not count as one,
    /// however close they are.
    pub fn repeats_within_the_hour(&self) -> bool {
        self.has_rule() && self.extra.is_empty() && self.series().iter().all(Series::repeats_within_the_hour)
    }

    /// The minutes between the times of the first series that repeats within the day, if one does.
    pub fn step_minutes(&self) -> Option<u32> {
        self.series().iter().find_map(Series::step_minutes)
    }

    /// The same schedule without the series that are over, unless they all are.
    pub fn without_ended_series(&self, now: Instant, zone: &Zone) -> Self {
        let goes_on = |series: &Series| series.end(self.dst_gap, zone).is_none_or(|end| end > now);
        let mut schedule = self.clone();
        if let Repeat::Series(all) = &mut schedule.repeat
            && all.iter().any(goes_on)
        {
            all.retain(goes_on);
        }
        schedule
    }

    /// Moves its start back by whole repeats to before `then`, unless that would change anything from `now` on.
    pub fn begin_before(&mut self, then: Instant, now: Instant, zone: &Zone) {
        let mut earlier = self.clone();
        for series in earlier.series_mut() {
            series.anchor = series.anchor_before(then, zone).unwrap_or(series.anchor);
        }
        // Each series is compared alone, since another may hide its new times, as one step of a taper does the next's.
        let alone = |series: &Series| Self { repeat: Repeat::Series(vec![series.clone()]), ..self.clone() };
        let mut pairs = earlier.series().iter().zip(self.series());
        if earlier.is_sound() && pairs.all(|(new, old)| alone(new).goes_on_like(&alone(old), now, zone)) {
            *self = earlier;
        }
    }

    /// Whether two schedules differ only in when their series began, and have the same occurrences from `now` on.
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
    fn step_minutes(&self) -> Option<u32> {
        match (&self.times, self.rule.frequency) {
            (Some(Times::Window { minutes, .. }), _) => Some(*minutes),
            (None, Frequency::Minutely) => Some(self.rule.interval),
            (None, Frequency::Hourly) => Some(self.rule.interval.saturating_mul(60)),
            _ => None,
        }
    }

    fn repeats_within_the_hour(&self) -> bool {
        self.step_minutes().is_some_and(|minutes| minutes <= 60)
    }

    /// The anchor moved back by whole repeats to before `then`. It is `None` if the anchor is no later than that
    /// already.
    fn anchor_before(&self, then: Instant, zone: &Zone) -> Option<Moment> {
        let ahead = self.anchor.instant(zone) - then;
        if ahead <= TimeDelta::zero() {
            return None;
        }
        if let Some(step) = self.rule.elapsed_step() {
            let back = TimeDelta::seconds(multiple_above(ahead.num_seconds(), step.num_seconds()));
            return self.anchor.instant(zone).checked_sub_signed(back).map(Moment::Instant);
        }
        let wall = self.anchor.wall(zone);
        let interval = i64::from(self.rule.interval);
        let days = ahead.num_days();
        // Counting each month as 28 days may go back too far, but never too little.
        let months = days / 28;
        let earlier = match self.rule.frequency {
            Frequency::Yearly => months_before(wall, multiple_above(months, 12 * interval)),
            Frequency::Monthly => months_before(wall, multiple_above(months, interval)),
            Frequency::Weekly => days_before(wall, multiple_above(days, 7 * interval)),
            _ => days_before(wall, multiple_above(days, interval)),
        };
        earlier.map(Moment::Wall)
    }
}

/// The least multiple of `step` that is greater than `number`.
fn multiple_above(number: i64, step: i64) -> i64 {
    (number / step + 1) * step
}

fn days_before(wall: NaiveDateTime, days: i64) -> Option<NaiveDateTime> {
    wall.checked_sub_signed(TimeDelta::try_days(days)?)
}

fn months_before(wall: NaiveDateTime, months: i64) -> Option<NaiveDateTime> {
    wall.checked_sub_months(Months::new(months.try_into().ok()?))
}
