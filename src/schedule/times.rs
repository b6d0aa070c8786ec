//! Times of day that one RRULE cannot say.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use chrono::{NaiveTime, Timelike};

use crate::base::problem::{Problem, refuse};

/// Replaces the time of day on each day that a rule picks. Written `08:15:00,18:40:00` or `09:00:00-17:00:00/45`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Times {
    /// Exactly these times, in order. BYHOUR and BYMINUTE would give every hour with every minute.
    List(Vec<NaiveTime>),
    /// Includes its end and restarts each day. An end before the start is on the next day.
    Window { from: NaiveTime, to: NaiveTime, minutes: u32 },
}

impl Times {
    /// Seconds from the start of the day, in order. Those of an overnight window run past 24 hours.
    pub fn offsets(&self) -> Vec<u32> {
        match self {
            Self::List(times) => times.iter().map(Timelike::num_seconds_from_midnight).collect(),
            Self::Window { from, to, minutes } => {
                let end = to.num_seconds_from_midnight() + if to < from { 86_400 } else { 0 };
                (from.num_seconds_from_midnight()..=end).step_by(*minutes as usize * 60).collect()
            }
        }
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some((range, minutes)) = text.split_once('/') {
            let (from, to) = range.split_once('-')?;
            let minutes: NonZeroU32 = minutes.parse().ok()?;
            return Some(Self::Window { from: from.parse().ok()?, to: to.parse().ok()?, minutes: minutes.get() });
        }
        let mut times: Vec<NaiveTime> = Vec::new();
        for time in text.split(',') {
            times.push(time.parse().ok()?);
        }
        times.is_sorted().then_some(Self::List(times))
    }
}

/// The time of day that an offset from midnight falls on.
pub fn time_at(offset: u32) -> NaiveTime {
    NaiveTime::MIN + chrono::TimeDelta::seconds(offset.into())
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(times) => f.write_str(&times.iter().map(NaiveTime::to_string).collect::<Vec<_>>().join(",")),
            Self::Window { from, to, minutes } => write!(f, "{from}-{to}/{minutes}"),
        }
    }
}

impl FromStr for Times {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        Self::parse(text).ok_or_else(|| refuse(format!("\"{text}\" is not a list of times or a window")))
    }
}

serde_plain::derive_serialize_from_display!(Times);
serde_plain::derive_deserialize_from_fromstr!(Times, "a list of times or a window");
