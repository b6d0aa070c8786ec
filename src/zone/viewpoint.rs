//! Words for an instant, as seen from the user's zone and the present time.

use chrono::{Datelike, NaiveDate, NaiveDateTime};

use super::{Instant, Zone};
use crate::base::english::{ClockFormat, count, month};

/// The reader's place in time: what is needed to say "Fri 15 Jan 17:00 (in 2 days)".
#[derive(Clone, Debug)]
pub struct Viewpoint {
    pub now: Instant,
    pub zone: Zone,
    pub clock_format: ClockFormat,
}

impl Viewpoint {
    pub fn today(&self) -> NaiveDate {
        self.zone.wall(self.now).date()
    }

    /// `Fri 15 Jan`, with the year unless it is this one.
    pub fn day(&self, date: NaiveDate) -> String {
        let day = format!("{} {} {}", date.weekday(), date.day(), &month(date.month())[..3]);
        if date.year() == self.today().year() { day } else { format!("{day} {}", date.year()) }
    }

    pub fn wall(&self, wall: NaiveDateTime) -> String {
        format!("{} {}", self.day(wall.date()), self.clock_format.time(wall.time()))
    }

    pub fn instant(&self, at: Instant) -> String {
        self.wall(self.zone.wall(at))
    }

    /// `in 2 days`, `5 minutes ago` or `now`.
    pub fn relative(&self, at: Instant) -> String {
        match (at - self.now).num_seconds() {
            0 => "now".into(),
            1.. => format!("in {}", self.distance(at)),
            _ => format!("{} ago", self.distance(at)),
        }
    }

    /// How far a time is from now, like `2 days`. Days are counted on the calendar.
    pub fn distance(&self, at: Instant) -> String {
        let seconds = (at - self.now).num_seconds().abs();
        let days = (self.zone.wall(at).date() - self.today()).num_days().abs();
        // Each unit is rounded to the nearest, and a month is taken as 30.4 days.
        let minutes = (seconds + 30) / 60;
        let hours = (seconds + 1800) / 3600;
        match seconds {
            0..60 => count(seconds, "second"),
            _ if minutes == 60 => count(1, "hour"),
            _ if minutes < 100 => count(minutes, "minute"),
            _ if hours < 24 || days == 0 => count(hours, "hour"),
            _ if days <= 90 => count(days, "day"),
            _ if days < 700 => count((days * 10 + 152) / 304, "month"),
            _ => count((days + 182) / 365, "year"),
        }
    }

    /// `Fri 15 Jan 17:00 (in 2 days)`.
    pub fn when(&self, at: Instant) -> String {
        format!("{} ({})", self.instant(at), self.relative(at))
    }
}
