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
    /// The first day of an "on" stretch.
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

    /// How many days before this one its round of a cycle of calendar days began.
    pub fn days_into(self, day: NaiveDate) -> i64 {
        (day - self.from).num_days().rem_euclid(self.length().into())
    }

    /// Whether a day is in an "on" stretch. A day of a kind that is not counted never is.
    pub(super) fn is_on(self, day: NaiveDate, workdays: &Workdays) -> bool {
        let passed = match self.counts {
            None => (day - self.from).num_days(),
            Some(kind) if !workdays.is(kind, day) => return false,
            Some(DayKind::Working) => self.working_days_until(day, workdays),
            Some(_) => self.working_days_until(day, &Workdays::default()),
        };
        passed.rem_euclid(self.length().into()) < self.on.into()
    }

    fn working_days_until(self, day: NaiveDate, workdays: &Workdays) -> i64 {
        workdays.working_days_before(day) - workdays.working_days_before(self.from)
    }

    fn parse(text: &str) -> Option<Self> {
        let fields: Vec<&str> = text.split(',').collect();
        let [from, on, off, ref rest @ ..] = fields[..] else { return None };
        let counts = match rest {
            [] => None,
            [kind] if let Ok(kind @ (DayKind::Weekday | DayKind::Working)) = kind.parse() => Some(kind),
            _ => return None,
        };
        let cycle = Self { from: from.parse().ok()?, on: on.parse().ok()?, off: off.parse().ok()?, counts };
        let allowed = 1..=MAX_CYCLE_DAYS;
        (in_range(&cycle.from) && allowed.contains(&cycle.on) && allowed.contains(&cycle.off)).then_some(cycle)
    }
}

impl fmt::Display for Cycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.from, self.on, self.off)?;
        if let Some(kind) = self.counts {
            write!(f, ",{kind}")?;
        }
        Ok(())
    }
}

impl FromStr for Cycle {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        Self::parse(text).ok_or_else(|| refuse(format!("\"{text}\" is not a cycle")))
    }
}
