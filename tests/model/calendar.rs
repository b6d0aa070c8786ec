//! The kinds of reminder, and their occurrences as `docs/schedules.md` describes them.

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta, TimeZone, Timelike, Weekday};
use chrono_tz::Tz;

use crate::machine::{Instant, ZONES};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Daily,
    TwiceADay,
    TwiceAWeek,
    Monthly,
    EveryMinutes(i64),
    OneOff,
    HoursAfterDone,
    DaysAfterDone,
}

pub const KINDS: [Kind; 10] = [
    Kind::Daily,
    Kind::Daily,
    Kind::TwiceADay,
    Kind::TwiceADay,
    Kind::TwiceAWeek,
    Kind::Monthly,
    Kind::EveryMinutes(60),
    Kind::EveryMinutes(420),
    Kind::HoursAfterDone,
    Kind::DaysAfterDone,
];

pub const WAIT_AFTER_DONE: TimeDelta = TimeDelta::hours(8);

/// An occurrence of a series, which stays the same one through edits, moves and flights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// With the half of the day: 0 or 1.
    OnDay(NaiveDate, u32),
    At(Instant),
}

/// The instant at which a zone's clocks read a time. The model uses no time that a clock change jumps over.
pub fn in_zone(wall: NaiveDateTime, zone: Tz) -> Instant {
    let local = zone.from_local_datetime(&wall).earliest();
    local.unwrap_or_else(|| zone.from_local_datetime(&(wall + TimeDelta::hours(1))).unwrap()).to_utc()
}

impl Kind {
    pub fn is_series(self) -> bool {
        !matches!(self, Self::OneOff | Self::HoursAfterDone | Self::DaysAfterDone)
    }

    /// `hour` is from 6 to 11.
    pub fn phrase(self, hour: u32) -> String {
        match self {
            Self::Daily => format!("daily at {hour}am"),
            Self::TwiceADay => format!("daily at {hour}am and {hour}pm"),
            Self::TwiceAWeek => format!("mondays and fridays at {hour}am"),
            Self::Monthly => format!("monthly on the 13th at {hour}am"),
            Self::EveryMinutes(minutes) => format!("every {minutes} minutes"),
            Self::OneOff => format!("tomorrow at {hour}am"),
            Self::HoursAfterDone => "8 hours after done".to_owned(),
            Self::DaysAfterDone => format!("2 days after done at {hour}am"),
        }
    }

    fn times_on(self, day: NaiveDate) -> u32 {
        match self {
            Self::Daily => 1,
            Self::TwiceADay => 2,
            Self::TwiceAWeek => u32::from(matches!(day.weekday(), Weekday::Mon | Weekday::Fri)),
            Self::Monthly => u32::from(day.day() == 13),
            _ => 0,
        }
    }

    /// The occurrences of a series after it was added and up to a time, with their scheduled times.
    pub fn turns(self, hour: u32, zone: Tz, added: Instant, through: Instant) -> Vec<(Turn, Instant)> {
        let mut turns = Vec::new();
        if let Self::EveryMinutes(minutes) = self {
            let mut at = added + TimeDelta::minutes(minutes);
            while at <= through {
                turns.push((Turn::At(at), at));
                at += TimeDelta::minutes(minutes);
            }
        }
        let last_day = through.with_timezone(&zone).date_naive();
        for day in added.with_timezone(&zone).date_naive().iter_days().take_while(|day| *day <= last_day) {
            for half in 0..self.times_on(day) {
                let at = in_zone(day.and_hms_opt(hour + 12 * half, 0, 0).unwrap(), zone);
                if added < at && at <= through {
                    turns.push((Turn::OnDay(day, half), at));
                }
            }
        }
        turns
    }

    /// The occurrence that was scheduled for a time, in whichever zone and at whichever hour.
    pub fn turn_at(self, due: Instant) -> Option<Turn> {
        if let Self::EveryMinutes(_) = self {
            return Some(Turn::At(due));
        }
        let walls = ZONES.map(|(zone, _)| due.with_timezone(&zone).naive_local());
        let wall = walls.into_iter().find(|wall| wall.minute() == 0)?;
        Some(Turn::OnDay(wall.date(), wall.hour() / 12))
    }
}
