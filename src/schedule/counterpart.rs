//! The name of an occurrence, and which occurrence of a later schedule stands for it (calendar rule 10).

use std::collections::BTreeSet;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};

use super::{Frequency, Moment, Schedule, Series};
use crate::zone::{DAY, Zone};

/// Names an occurrence wherever it is moved, and under any later schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Key {
    /// Its scheduled time.
    pub time: Moment,
    /// A repeat within the day has none, and nor does a time that is no occurrence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    place: Option<Place>,
}

/// Where an occurrence stood among the times of its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    /// Counted from 0.
    nth: usize,
    of: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    previous: Option<NaiveTime>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    next: Option<NaiveTime>,
}

impl Key {
    /// A key that means this very time under every schedule.
    pub fn exact(time: Moment) -> Self {
        Self { time, place: None }
    }

    /// The same for the keys that one occurrence has under schedules with as many times a day.
    pub fn turn(&self) -> (NaiveDateTime, Option<(usize, usize)>) {
        match self.place {
            Some(Place { nth, of, .. }) => (self.time.naive().date().into(), Some((nth, of))),
            None => (self.time.naive(), None),
        }
    }

    pub fn was_alone_on_its_day(&self) -> bool {
        self.place.is_some_and(|place| place.of == 1)
    }
}

impl Schedule {
    pub fn key(&self, time: Moment, zone: &Zone) -> Key {
        let Moment::Wall(wall) = time else { return Key::exact(time) };
        let times = self.times_on(wall.date(), zone);
        let Some(nth) = times.iter().position(|each| *each == wall.time()) else { return Key::exact(time) };
        let previous = times[..nth].last().copied();
        let next = times.get(nth + 1).copied();
        Key { time, place: Some(Place { nth, of: times.len(), previous, next }) }
    }

    /// The time of this schedule that takes the place of a key on its day. If none clearly does, it is the key's own.
    ///
    /// With as many times a day as there were, the first stands for the first, and so on. Otherwise two times stand
    /// for each other only if each is the other's nearest.
    pub fn counterpart(&self, key: &Key, zone: &Zone) -> Moment {
        let (Moment::Wall(wall), Some(place)) = (key.time, key.place) else { return key.time };
        let times = self.times_on(wall.date(), zone);
        if times.len() == place.of && place.nth < place.of {
            return Moment::Wall(wall.date().and_time(times[place.nth]));
        }
        let Some(nearest) = times.into_iter().min_by_key(|time| (*time - wall.time()).abs()) else { return key.time };
        for neighbour in [place.previous, place.next].into_iter().flatten() {
            if (nearest - neighbour).abs() < (nearest - wall.time()).abs() {
                return key.time;
            }
        }
        Moment::Wall(wall.date().and_time(nearest))
    }

    /// The times that it has on a day, or would have if its one rule picked that day. Only a series that goes by days
    /// has any.
    fn times_on(&self, day: NaiveDate, zone: &Zone) -> Vec<NaiveTime> {
        if !self.is_series() || self.series().iter().any(|series| series.rule.frequency < Frequency::Daily) {
            return Vec::new();
        }
        let mut times = BTreeSet::new();
        for single in self.singles().map(|moment| moment.wall(zone)) {
            if single.date() == day {
                times.insert(single.time());
            }
        }
        let has_singles = !times.is_empty();
        for series in self.series_on(day, zone) {
            if !has_singles || series.falls_on(day, zone) {
                times.extend(series.times_of_day(zone));
            }
        }
        Vec::from_iter(times)
    }

    /// Of several series, one that is over a week from its start counts only where no other has the day.
    fn series_on(&self, day: NaiveDate, zone: &Zone) -> Vec<&Series> {
        let has_ended = |series: &Series| series.until(zone).is_some_and(|end| end < zone.start_of(day));
        let mut found: Vec<_> = self.series().iter().collect();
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
