//! How an answer names its occurrence, and finds it again after the schedule is edited (calendar rule 10).
//!
//! Say that pills are due at 08:00 and 20:00, the first is marked done, and the times are then changed to 09:00 and
//! 21:00. The answer's key says "the first of two on that day", so it now applies to 09:00.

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
    /// It is `None` for a repeat in minutes or hours, and for a time that is not an occurrence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    place: Option<PlaceInDay>,
}

/// Where an occurrence stood among the times of its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PlaceInDay {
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

    /// A value for telling whether two keys name one occurrence: the day and "nth of so many", or else the exact time.
    /// It stays the same when the times of day are edited, as long as their number does.
    pub fn identity(&self) -> (NaiveDateTime, Option<(usize, usize)>) {
        match self.place {
            Some(PlaceInDay { nth, of, .. }) => (self.time.naive().date().into(), Some((nth, of))),
            None => (self.time.naive(), None),
        }
    }

    pub fn was_alone_on_its_day(&self) -> bool {
        self.place.is_some_and(|place| place.of == 1)
    }
}

impl Schedule {
    /// The key of the occurrence that is scheduled at a time.
    pub fn key(&self, time: Moment, zone: &Zone) -> Key {
        let Moment::Wall(wall) = time else { return Key::exact(time) };
        let times = self.times_on(wall.date(), zone);
        let Some(nth) = times.iter().position(|each| *each == wall.time()) else { return Key::exact(time) };
        let previous = times[..nth].last().copied();
        let next = times.get(nth + 1).copied();
        Key { time, place: Some(PlaceInDay { nth, of: times.len(), previous, next }) }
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
        for single in self.singles() {
            let single = single.wall(zone);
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

    /// The series whose times of day count on a day. A lone series always counts. Of several, those count that fall on
    /// the day and have not ended; one that begins over a week later counts only if no other does.
    fn series_on(&self, day: NaiveDate, zone: &Zone) -> Vec<&Series> {
        let mut begun = Vec::new();
        let mut not_begun = Vec::new();
        for series in self.series() {
            if self.series().len() > 1 {
                let has_ended = series.until(zone).is_some_and(|end| end < zone.start_of(day));
                if has_ended || !series.falls_on(day, zone) {
                    continue;
                }
            }
            if series.anchor.wall(zone).date() <= day + DAY * 7 { begun.push(series) } else { not_begun.push(series) }
        }
        if begun.is_empty() { not_begun } else { begun }
    }
}
