//! The times that a rule names and that do not exist, for the heads-up that the `tell` policies give.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::{DstGap, Moment, Rule, Schedule, Series, ShortMonth, Skip, Times, Walls};
use crate::zone::{ClockChange, DAY, Instant, SECOND, Zone};

/// A series that fires this soon after a clock change needs no heads-up for it.
const SOON: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Absence {
    /// When it would have been due: at its time on the month's last day, or at the clock change.
    pub at: Instant,
    pub lacking: Lacking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lacking {
    /// The month of `stand_in` has fewer days than `day`.
    Day { day: i32, stand_in: NaiveDate },
    /// The clocks jump over this time.
    Time(NaiveDateTime),
}

impl Schedule {
    /// Those later than `after` and up to `through`, in order.
    pub fn absences(&self, after: Instant, through: Instant, zone: &Zone) -> Vec<Absence> {
        let by_the_clock = self.series().iter().filter(|series| series.rule.elapsed_step().is_none());
        let mut found: Vec<_> =
            by_the_clock.flat_map(|series| self.absences_of(series, after, through, zone)).collect();
        found.sort_by_key(|absence| absence.at);
        found.dedup_by_key(|absence| absence.at);
        found
    }

    fn absences_of(&self, series: &Series, after: Instant, through: Instant, zone: &Zone) -> Vec<Absence> {
        let mut found = Vec::new();
        if self.short_month() == ShortMonth::Tell {
            found.extend(self.missing_days(series, after, through, zone));
        }
        if self.dst_gap == DstGap::Tell {
            found.extend(zone.changes(after, through).filter_map(|change| self.missing_time(series, change, zone)));
        }
        found.retain(|absence| after < absence.at && absence.at <= through);
        if let Some(end) = (!found.is_empty()).then(|| series.end(self.dst_gap, zone)).flatten() {
            found.retain(|absence| absence.at <= end);
        }
        found
    }

    /// The days that the `last-day` policy would add.
    fn missing_days(&self, series: &Series, after: Instant, through: Instant, zone: &Zone) -> Vec<Absence> {
        let (anchor, rule) = (series.origin(zone).date(), series.full_rule(zone));
        if rule.skip != Skip::Omit || !rule.meets_short_months() {
            return Vec::new();
        }
        let rule = rule.unmoved();
        let shift = TimeDelta::days(series.shift.into());
        let from = zone.wall(after).date() - shift;
        // The anchor is the first day that exists, so "monthly on the 31st" added in February starts before it.
        let start = if rule.interval == 1 { anchor.min(from) } else { anchor };
        let midnight = Times::List(vec![NaiveTime::MIN]);
        let days = |rule, from: NaiveDate| {
            Walls::new(rule, Some(&midnight), start.into(), from.into()).map(|wall| wall.date())
        };
        let is_missing = |date: &NaiveDate| {
            let next_real = days(&rule, *date).next();
            next_real != Some(*date) && next_real.is_none_or(|real| real >= anchor)
        };
        let day = rule.month_days.iter().map(|day| day.abs()).max().unwrap_or(31);
        let time = series.times_of_day(zone)[0];
        let clamped = Rule { skip: Skip::Backward, ..rule.endless() };
        days(&clamped, from)
            .take_while(|date| *date + shift <= zone.wall(through).date())
            .filter(is_missing)
            .map(|date| (date, Moment::Wall(date.and_time(time) + shift).resolve(zone)))
            .filter(|(_, stand_in)| !self.excludes(*stand_in, zone))
            .filter(|(_, stand_in)| series.excepted_through(stand_in.moment.wall(zone)).is_none())
            .map(|(date, stand_in)| Absence { at: stand_in.at, lacking: Lacking::Day { day, stand_in: date } })
            .collect()
    }

    fn missing_time(&self, series: &Series, change: ClockChange, zone: &Zone) -> Option<Absence> {
        let wall = series.times_in_gap(change, zone).next()?;
        let fires_soon = self.after(change.at - SECOND, zone).next().is_some_and(|next| next.at - change.at <= SOON);
        let is_wanted = !fires_soon && !self.excludes(Moment::Wall(wall).resolve(zone), zone);
        is_wanted.then_some(Absence { at: change.at, lacking: Lacking::Time(wall) })
    }
}

impl Series {
    /// Its times that one clock change jumps over.
    pub(super) fn times_in_gap(&self, change: ClockChange, zone: &Zone) -> impl Iterator<Item = NaiveDateTime> {
        let start = change.wall_before();
        let end = start + TimeDelta::seconds((change.to - change.from).into()).min(DAY);
        let jumped = self.walls(zone, start).take_while(move |wall| *wall < end);
        jumped.filter(|wall| self.excepted_through(*wall).is_none())
    }
}
