//! A point in time that either follows a zone's clock or does not.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};

use crate::base::problem::{Problem, refuse};
use crate::zone::{DAY, Instant, Resolved, Zone};

/// The last year that RFC 3339 and RFC 5545 can spell.
const LAST_YEAR: i32 = 9999;

/// Written `2027-01-15T17:00:00`, with a `Z` when it is an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// What a clock reads: it moves with the zone.
    Wall(NaiveDateTime),
    /// Unmoved by a change of zone.
    Instant(Instant),
}

/// One due time, with the instant that it has under the present zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub moment: Moment,
    pub at: Instant,
}

impl Moment {
    pub fn instant(self, zone: &Zone) -> Instant {
        match self {
            Self::Wall(wall) => zone.instant(wall),
            Self::Instant(at) => at,
        }
    }

    /// The first instant at which the clock shows this or a later time. In a gap that is the change itself.
    pub fn reached_at(self, zone: &Zone) -> Instant {
        match self {
            Self::Wall(wall) => match zone.resolve(wall) {
                Resolved::Gap(at) => zone.changes(at - DAY, at).next().map_or(at, |change| change.at),
                Resolved::Once(at) | Resolved::Twice(at) => at,
            },
            Self::Instant(at) => at,
        }
    }

    pub fn wall(self, zone: &Zone) -> NaiveDateTime {
        match self {
            Self::Wall(wall) => wall,
            Self::Instant(at) => zone.wall(at),
        }
    }

    pub fn is_in_range(self) -> bool {
        in_range(&self.naive())
    }

    /// The date and time as written, whether or not it is an instant. It orders moments to within a day without a zone.
    pub fn naive(self) -> NaiveDateTime {
        match self {
            Self::Wall(wall) => wall,
            Self::Instant(at) => at.naive_utc(),
        }
    }

    pub fn resolve(self, zone: &Zone) -> Occurrence {
        Occurrence { moment: self, at: self.instant(zone) }
    }
}

/// `2027-01-15T17:00:00`, with a `Z` for an instant.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wall = self.naive();
        match digits_of(wall) {
            Some(digits) => f.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)?,
            None => write!(f, "{wall:?}")?,
        }
        match self {
            Self::Wall(_) => Ok(()),
            Self::Instant(_) => f.write_str("Z"),
        }
    }
}

/// Writes a time by position, if its year has four digits. A tick writes several for each reminder and an export up to a
/// thousand, and chrono's own way is five times slower.
fn digits_of(wall: NaiveDateTime) -> Option<[u8; 19]> {
    if !in_range(&wall) {
        return None;
    }
    let year = wall.year() as u32;
    let pairs = [year / 100, year % 100, wall.month(), wall.day(), wall.hour(), wall.minute(), wall.second()];
    let mut text = *b"0000-00-00T00:00:00";
    for (at, pair) in [0, 2, 5, 8, 11, 14, 17].into_iter().zip(pairs) {
        text[at] += (pair / 10) as u8;
        text[at + 1] += (pair % 10) as u8;
    }
    Some(text)
}

impl FromStr for Moment {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let digits = text.strip_suffix('Z').unwrap_or(text);
        let Some(wall) = parse_wall(digits) else { return Err(refuse(format!("\"{text}\" is not a date and time"))) };
        Ok(if text.ends_with('Z') { Self::Instant(wall.and_utc()) } else { Self::Wall(wall) })
    }
}

/// Reads `2027-01-15T17:00:00` by position. A listing parses two of these for each reminder, and a format string is
/// several times slower.
fn parse_wall(text: &str) -> Option<NaiveDateTime> {
    if text.len() != 19 {
        return None;
    }
    let field = |from: usize, to: usize| text.get(from..to)?.parse::<u32>().ok();
    let date = NaiveDate::from_ymd_opt(field(0, 4)? as i32, field(5, 7)?, field(8, 10)?)?;
    date.and_hms_opt(field(11, 13)?, field(14, 16)?, field(17, 19)?)
}

/// Whether a date can be written down and computed with.
pub fn in_range(date: &impl Datelike) -> bool {
    (1..=LAST_YEAR).contains(&date.year())
}

serde_plain::derive_serialize_from_display!(Moment);
serde_plain::derive_deserialize_from_fromstr!(Moment, "a date and time");
