//! Days, or times on them, that a series leaves out.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::days::gives;
use super::{Frequency, MAX_SHIFT, Rule, Until, in_range};
use crate::base::problem::{Problem, refuse};
use crate::zone::DAY;

/// Written `FROM/RULE/SHIFT/FIRST/LAST`, where the last two are the ends of `seconds`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exception {
    /// Its first day, from which an interval is counted.
    pub from: NaiveDate,
    /// The days, with a day as its end if it has one.
    pub rule: Rule,
    /// Days added to each day that the rule picks.
    pub shift: i32,
    /// Counted from the start of each of those days. A night runs past 24 hours.
    pub seconds: RangeInclusive<u32>,
}

impl Exception {
    pub const ALL_DAY: RangeInclusive<u32> = 0..=86_399;

    pub fn last_day(&self) -> Option<NaiveDate> {
        match self.rule.until {
            Some(Until::Day(day)) => Some(day),
            _ => None,
        }
    }

    /// Its dates, if it is every day from one to another.
    pub fn dates(&self) -> Option<RangeInclusive<NaiveDate>> {
        let is_every_day = self.rule.endless() == Rule::new(Frequency::Daily, 1);
        self.last_day().filter(|_| is_every_day).map(|last| self.from..=last)
    }

    fn falls_on(&self, day: NaiveDate) -> bool {
        self.from <= day
            && self.last_day().is_none_or(|last| day <= last)
            && gives(&self.rule, self.from - DAY * self.shift, self.shift, day)
    }

    /// The last time of the unbroken stretch that covers this one, if there is one.
    pub(super) fn covers_through(&self, wall: NaiveDateTime) -> Option<NaiveDateTime> {
        let covers = |day: &NaiveDate| {
            let seconds = (wall - NaiveDateTime::from(*day)).num_seconds() as u32;
            self.seconds.contains(&seconds) && self.falls_on(*day)
        };
        let day = [wall.date(), wall.date() - DAY].into_iter().find(covers)?;
        let last_day = self.dates().filter(|_| self.seconds == Self::ALL_DAY).map_or(day, |dates| *dates.end());
        Some(NaiveDateTime::from(last_day) + TimeDelta::seconds((*self.seconds.end()).into()))
    }

    pub(super) fn is_sound(&self) -> bool {
        in_range(&self.from)
            && self.rule.frequency >= Frequency::Daily
            && self.rule.count.is_none()
            && self.rule.until.is_some() == self.last_day().is_some_and(|last| in_range(&last))
            && (-MAX_SHIFT..=MAX_SHIFT).contains(&self.shift)
            && *self.seconds.end() < 2 * 86_400
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}/{}/{}", self.from, self.rule, self.shift, self.seconds.start(), self.seconds.end())
    }
}

impl FromStr for Exception {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let read = || {
            let [from, rule, shift, first, last] = text.split('/').collect::<Vec<_>>()[..] else { return None };
            Some(Self {
                from: from.parse().ok()?,
                rule: rule.parse().ok()?,
                shift: shift.parse().ok()?,
                seconds: first.parse().ok()?..=last.parse().ok()?,
            })
        };
        read().ok_or_else(|| refuse(format!("\"{text}\" is not an exception")))
    }
}
