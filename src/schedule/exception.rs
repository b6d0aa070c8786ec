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
    /// The days that it covers. Its UNTIL, if it has one, is a day and not a time.
    pub rule: Rule,
    /// Days added to each day that the rule picks.
    pub shift: i32,
    /// The times that it covers, in seconds from the start of each of those days. A night runs past 24 hours.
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
        let last = self.last_day()?;
        let is_every_day = self.rule.endless() == Rule::new(Frequency::Daily, 1);
        is_every_day.then_some(self.from..=last)
    }

    fn falls_on(&self, day: NaiveDate) -> bool {
        self.from <= day
            && self.last_day().is_none_or(|last| day <= last)
            && gives(&self.rule, self.from - DAY * self.shift, self.shift, day)
    }

    /// If it covers this time, the last time up to which it covers without a break. For "except 1 to 14 August" and
    /// any time in those days that is the last second of 14 August, so a series can jump there in one step.
    pub(super) fn covers_through(&self, wall: NaiveDateTime) -> Option<NaiveDateTime> {
        // A time in the small hours may belong to the night that began on the day before.
        let day = [wall.date(), wall.date() - DAY].into_iter().find(|day| self.covers_from(*day, wall))?;
        let last_day = match self.dates() {
            Some(dates) if self.seconds == Self::ALL_DAY => *dates.end(),
            _ => day,
        };
        Some(NaiveDateTime::from(last_day) + TimeDelta::seconds((*self.seconds.end()).into()))
    }

    /// Whether the exception has a stretch that begins on `day` and holds this time.
    fn covers_from(&self, day: NaiveDate, wall: NaiveDateTime) -> bool {
        let seconds = (wall - NaiveDateTime::from(day)).num_seconds() as u32;
        self.seconds.contains(&seconds) && self.falls_on(day)
    }

    fn parse(text: &str) -> Option<Self> {
        let fields: Vec<&str> = text.split('/').collect();
        let [from, rule, shift, first, last] = fields[..] else { return None };
        Some(Self {
            from: from.parse().ok()?,
            rule: rule.parse().ok()?,
            shift: shift.parse().ok()?,
            seconds: first.parse().ok()?..=last.parse().ok()?,
        })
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
        Self::parse(text).ok_or_else(|| refuse(format!("\"{text}\" is not an exception")))
    }
}
