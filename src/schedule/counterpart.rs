//! Which occurrence of a new schedule stands for one of the schedule that it replaces (calendar rule 10).

use std::collections::BTreeSet;

use chrono::{NaiveDate, NaiveTime};

use super::{Frequency, Moment, Schedule, Series};
use crate::zone::{DAY, Zone};

/// Pairs the occurrences of two schedules by their day, and within a day by their order or nearness.
pub struct Counterparts<'a> {
    old: Side<'a>,
    new: Side<'a>,
}

struct Side<'a> {
    schedule: &'a Schedule,
    zone: &'a Zone,
}

impl<'a> Counterparts<'a> {
    pub fn new(old: (&'a Schedule, &'a Zone), new: (&'a Schedule, &'a Zone)) -> Self {
        let side = |(schedule, zone)| Side { schedule, zone };
        Self { old: side(old), new: side(new) }
    }

    /// The new time on the same day, if there is one that clearly takes its place.
    pub fn of(&self, moment: Moment) -> Option<Moment> {
        let wall = moment.wall(self.old.zone);
        let (old, new) = (self.old.times_on(wall.date())?, self.new.times_on(wall.date())?);
        let time = match old.iter().position(|time| *time == wall.time()) {
            _ if new.contains(&wall.time()) && old.len() != new.len() => wall.time(),
            Some(index) if old.len() == new.len() => new[index],
            _ => {
                let candidate = nearest(&new, wall.time())?;
                let rival = nearest(&old, candidate)?;
                let is_mutual = (candidate - wall.time()).abs() <= (candidate - rival).abs();
                is_mutual.then_some(candidate)?
            }
        };
        Some(Moment::Wall(wall.date().and_time(time)))
    }

    /// The ends of a stretch of old occurrences under the new schedule. A day that it covers whole stays whole.
    pub fn of_stretch(&self, first: Moment, last: Moment) -> (Moment, Moment) {
        let (from, to) = (first.wall(self.old.zone), last.wall(self.old.zone));
        let covers = |day: NaiveDate| {
            let times = self.old.times_on(day).unwrap_or_default();
            !times.is_empty() && times.iter().all(|time| (from..=to).contains(&day.and_time(*time)))
        };
        let end_of_day = Moment::Wall(self.new.zone.wall(self.new.zone.end_of(to.date())));
        (
            if covers(from.date()) { Moment::Wall(from.date().into()) } else { self.of(first).unwrap_or(first) },
            if covers(to.date()) { end_of_day } else { self.of(last).unwrap_or(last) },
        )
    }
}

impl Side<'_> {
    /// The times that it has on a day, or would have if its one rule picked that day. A repeat within the day has none.
    fn times_on(&self, day: NaiveDate) -> Option<Vec<NaiveTime>> {
        let Self { schedule, zone } = self;
        if schedule.series().iter().any(|series| series.rule.frequency < Frequency::Daily) {
            return None;
        }
        let singles = schedule.singles().map(|moment| moment.wall(zone)).filter(|wall| wall.date() == day);
        let singles: Vec<_> = singles.collect();
        let series = self.series_on(day).into_iter().filter(|series| singles.is_empty() || series.falls_on(day, zone));
        let of_series = series.flat_map(|series| series.times_of_day(zone));
        Some(Vec::from_iter(BTreeSet::from_iter(of_series.chain(singles.iter().map(|wall| wall.time())))))
    }

    /// Of several series, one that is over a week from its start counts only where no other has the day.
    fn series_on(&self, day: NaiveDate) -> Vec<&Series> {
        let Self { schedule, zone } = self;
        let has_ended = |series: &Series| series.until(zone).is_some_and(|end| end < zone.start_of(day));
        let mut found: Vec<_> = schedule.series().iter().collect();
        if found.len() > 1 {
            found.retain(|series| series.falls_on(day, zone) && !has_ended(series));
        }
        let has_begun = |series: &&Series| series.anchor.wall(zone).date() <= day + DAY * 7;
        if found.iter().any(has_begun) {
            found.retain(has_begun);
        }
        found
    }
}

/// The earlier of two that are equally near.
fn nearest(times: &[NaiveTime], to: NaiveTime) -> Option<NaiveTime> {
    times.iter().copied().min_by_key(|time| (*time - to).abs())
}
