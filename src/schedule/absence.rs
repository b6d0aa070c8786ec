//! Finds the occurrences that are skipped because their day or time does not exist, like 31 April, or 02:30 on the
//! night when the clocks go forward. Under the `tell` policies the user gets a heads-up for each.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::{DstGap, Moment, Rule, Schedule, Series, ShortMonth, Skip, Walls};
use crate::zone::{ClockChange, DAY, Instant, SECOND, Zone};

/// A series that is due this soon after a clock change needs no heads-up for it.
const SOON: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Absence {
    /// When it would have been due: at its time on the month's last day, or at the clock change.
    pub at: Instant,
    pub lacking: Lacking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lacking {
    /// The month has fewer days than `day`. `stand_in` is the day that the `last-day` policy would take instead.
    Day { day: i32, stand_in: NaiveDate },
    /// The clocks jump over this time.
    Time(NaiveDateTime),
}

impl Schedule {
    /// The absences later than `after` and up to `through`, in order.
    pub fn absences(&self, after: Instant, through: Instant, zone: &Zone) -> Vec<Absence> {
        let mut found = Vec::new();
        for series in self.series() {
            if series.rule.elapsed_step().is_none() {
                found.extend(self.absences_of(series, after, through, zone));
            }
        }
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
        // Finding the end of a counted series means stepping through it, so that is done only when needed.
        if !found.is_empty()
            && let Some(end) = series.end(self.dst_gap, zone)
        {
            found.retain(|absence| absence.at <= end);
        }
        found
    }

    /// The days that the `last-day` policy would add.
    fn missing_days(&self, series: &Series, after: Instant, through: Instant, zone: &Zone) -> Vec<Absence> {
        let anchor = series.origin(zone).date();
        let rule = series.full_rule(zone);
        if rule.skip != Skip::Omit || !rule.meets_short_months() {
            return Vec::new();
        }
        let rule = rule.unmoved();
        let shift = TimeDelta::days(series.shift.into());
        let from = zone.wall(after).date() - shift;
        // The anchor is the first day that exists, so "monthly on the 31st" added in February starts before it.
        let start = if rule.interval == 1 { anchor.min(from) } else { anchor };
        let day = rule.month_days.iter().map(|day| day.abs()).max().unwrap_or(31);
        let time = series.times_of_day(zone)[0];
        let with_last_days = Rule { skip: Skip::Backward, ..rule.endless() };
        let mut found = Vec::new();
        for date in Walls::midnights(&with_last_days, start, from).map(|wall| wall.date()) {
            if date + shift > zone.wall(through).date() {
                break;
            }
            // The date is not missing if the rule gives it anyway, or if it is in a month before the series begins.
            if let Some(real) = Walls::midnights(&rule, start, date).next()
                && (real.date() == date || real.date() < anchor)
            {
                continue;
            }
            let stand_in = Moment::Wall(date.and_time(time) + shift).resolve(zone);
            if !self.excludes(stand_in, zone) && !series.excepts(stand_in.moment.wall(zone)) {
                found.push(Absence { at: stand_in.at, lacking: Lacking::Day { day, stand_in: date } });
            }
        }
        found
    }

    fn missing_time(&self, series: &Series, change: ClockChange, zone: &Zone) -> Option<Absence> {
        let wall = series.times_in_gap(change, zone).next()?;
        let is_due_soon = self.after(change.at - SECOND, zone).next().is_some_and(|next| next.at - change.at <= SOON);
        if is_due_soon || self.excludes(Moment::Wall(wall).resolve(zone), zone) {
            return None;
        }
        Some(Absence { at: change.at, lacking: Lacking::Time(wall) })
    }
}

impl Series {
    /// Its times that one clock change jumps over.
    pub(super) fn times_in_gap(&self, change: ClockChange, zone: &Zone) -> impl Iterator<Item = NaiveDateTime> {
        let start = change.wall_before();
        let end = start + TimeDelta::seconds((change.to - change.from).into()).min(DAY);
        let jumped = self.walls(zone, start).take_while(move |wall| *wall < end);
        jumped.filter(|wall| !self.excepts(*wall))
    }
}
