//! A repeat that counts from each `done`.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate, Weekday, WeekdaySet};

use super::{MAX_COUNT, Span, in_range};
use crate::base::problem::{Problem, refuse};

/// Written as its length, and then ` on:WEEKDAYS` and ` left:COUNT` for each that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AfterDone {
    pub length: Span,
    /// If there are any, it waits for the first of these once the length has passed.
    pub weekdays: WeekdaySet,
    /// How many occurrences are still to be answered, if it has an end.
    pub left: Option<u32>,
}

impl From<Span> for AfterDone {
    fn from(length: Span) -> Self {
        Self { length, weekdays: WeekdaySet::EMPTY, left: None }
    }
}

impl AfterDone {
    /// The days that it could be due on, soonest first, when it is done on a day.
    pub fn days_after(self, done: NaiveDate) -> impl Iterator<Item = NaiveDate> {
        let days = self.length.after_date(done).into_iter().flat_map(|first| first.iter_days()).take_while(in_range);
        days.filter(move |day| self.weekdays.is_empty() || self.weekdays.contains(day.weekday()))
    }

    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split(' ');
        let mut repeat = Self::from(fields.next()?.parse::<Span>().ok()?);
        for field in fields {
            match field.split_once(':')? {
                ("on", days) => {
                    repeat.weekdays = WeekdaySet::EMPTY;
                    for day in days.split(',') {
                        repeat.weekdays.insert(day.parse().ok()?);
                    }
                }
                ("left", left) if let Ok(left @ ..=MAX_COUNT) = left.parse() => repeat.left = Some(left),
                _ => return None,
            }
        }
        Some(repeat)
    }
}

impl fmt::Display for AfterDone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.length)?;
        for (index, day) in self.weekdays.iter(Weekday::Mon).enumerate() {
            write!(f, "{}{day}", if index == 0 { " on:" } else { "," })?;
        }
        if let Some(left) = self.left {
            write!(f, " left:{left}")?;
        }
        Ok(())
    }
}

impl FromStr for AfterDone {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        Self::parse(text).ok_or_else(|| refuse(format!("\"{text}\" is not a repeat after done")))
    }
}

serde_plain::derive_serialize_from_display!(AfterDone);
serde_plain::derive_deserialize_from_fromstr!(AfterDone, "a repeat after done");
