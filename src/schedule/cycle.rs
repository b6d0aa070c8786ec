//! Some days on and some off, in turn.

use std::fmt;
use std::str::FromStr;

use chrono::NaiveDate;

use super::in_range;
use crate::base::problem::{Problem, refuse};
use crate::holidays::{DayKind, Workdays};

/// The longest that either half of a cycle can be.
pub const MAX_CYCLE_DAYS: u32 = 1000;

/// Written `FROM,ON,OFF`, and then the kind of day if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// Day 1.
    pub from: NaiveDate,
    pub on: u32,
    pub off: u32,
    /// Only weekdays or working days are counted: "every 10 working days" is 1 of them on and 9 off.
    pub counts: Option<DayKind>,
}

impl Cycle {
    pub fn length(self) -> u32 {
        self.on + self.off
    }

    pub(super) fn is_on(self, day: NaiveDate, workdays: &Workdays) -> bool {
        let between = |days: &Workdays| days.working_days_before(day) - days.working_days_before(self.from);
        let passed = match self.counts {
            None => (day - self.from).num_days(),
            Some(kind) if !workdays.is(kind, day) => return false,
            Some(DayKind::Working) => between(workdays),
            Some(_) => between(&Workdays::default()),
        };
        passed.rem_euclid(self.length().into()) < self.on.into()
    }
}

impl fmt::Display for Cycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.from, self.on, self.off)?;
        self.counts.map_or(Ok(()), |kind| write!(f, ",{kind}"))
    }
}

impl FromStr for Cycle {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let days = |text: &str| text.parse().ok().filter(|days| (1..=MAX_CYCLE_DAYS).contains(days));
        let read = || {
            let [from, on, off, ref counts @ ..] = text.split(',').collect::<Vec<_>>()[..] else { return None };
            let counts = match counts {
                [] => None,
                [kind] => Some(kind.parse().ok().filter(|kind| matches!(kind, DayKind::Weekday | DayKind::Working))?),
                _ => return None,
            };
            Some(Self { from: from.parse().ok().filter(in_range)?, on: days(on)?, off: days(off)?, counts })
        };
        read().ok_or_else(|| refuse(format!("\"{text}\" is not a cycle")))
    }
}
