//! A length of time: calendar months and days, which keep the wall clock, and elapsed seconds, which do not.

use std::fmt;
use std::str::FromStr;

use chrono::{Days, Months, NaiveDate, TimeDelta};

use super::{Moment, in_range};
use crate::base::english::count;
use crate::base::problem::{Problem, refuse};
use crate::zone::{Instant, Zone};

/// Written `1mo2d3h4m5s`, leaving out what is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub months: u32,
    pub days: u32,
    pub seconds: u32,
}

impl Span {
    pub const fn days(days: u32) -> Self {
        Self { months: 0, days, seconds: 0 }
    }

    pub const fn seconds(seconds: u32) -> Self {
        Self { months: 0, days: 0, seconds }
    }

    /// About how long it is, for comparing.
    pub fn rough_seconds(self) -> i64 {
        (i64::from(self.months) * 30 + i64::from(self.days)) * 86_400 + i64::from(self.seconds)
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        Some(Self {
            months: self.months.checked_add(other.months)?,
            days: self.days.checked_add(other.days)?,
            seconds: self.seconds.checked_add(other.seconds)?,
        })
    }

    /// The months and days after a date. A month from 31 January is the last day of February.
    pub fn after_date(self, date: NaiveDate) -> Option<NaiveDate> {
        date.checked_add_months(Months::new(self.months))?
            .checked_add_days(Days::new(self.days.into()))
            .filter(in_range)
    }

    pub fn before_date(self, date: NaiveDate) -> Option<NaiveDate> {
        date.checked_sub_months(Months::new(self.months))?
            .checked_sub_days(Days::new(self.days.into()))
            .filter(in_range)
    }

    /// This long after an instant: a wall-clock time for whole days, and otherwise an instant.
    pub fn after(self, start: Instant, zone: &Zone) -> Option<Moment> {
        let wall = zone.wall(start);
        let moved = self.after_date(wall.date())?.and_time(wall.time());
        if self.seconds == 0 && moved != wall {
            return Some(Moment::Wall(moved));
        }
        let base = if moved == wall { start } else { zone.instant(moved) };
        let end = base + TimeDelta::seconds(self.seconds.into());
        in_range(&end).then_some(Moment::Instant(end))
    }

    pub fn before(self, end: Instant, zone: &Zone) -> Option<Instant> {
        let wall = zone.wall(end);
        let moved = self.before_date(wall.date())?.and_time(wall.time());
        let base = if moved == wall { end } else { zone.instant(moved) };
        Some(base - TimeDelta::seconds(self.seconds.into()))
    }

    /// The amounts that are not zero, each with its symbol and its noun.
    fn fields(self) -> impl Iterator<Item = (u32, &'static str, &'static str)> {
        [
            (self.months, "mo", "month"),
            (self.days, "d", "day"),
            (self.seconds / 3600, "h", "hour"),
            (self.seconds / 60 % 60, "m", "minute"),
            (self.seconds % 60, "s", "second"),
        ]
        .into_iter()
        .filter(|(amount, ..)| *amount > 0)
    }

    /// `1 hour 30 minutes`.
    pub fn english(self) -> String {
        self.fields().map(|(amount, _, noun)| count(amount, noun)).collect::<Vec<_>>().join(" ")
    }

    fn parse(text: &str) -> Option<Self> {
        let amounts = text.split(char::is_alphabetic).filter(|part| !part.is_empty());
        let symbols = text.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty());
        let mut sum = Self::default();
        for (amount, symbol) in amounts.zip(symbols) {
            let amount: u32 = amount.parse().ok()?;
            let term = match symbol {
                "mo" => Self { months: amount, ..Self::default() },
                "d" => Self::days(amount),
                "h" => Self::seconds(amount.checked_mul(3600)?),
                "m" => Self::seconds(amount.checked_mul(60)?),
                "s" => Self::seconds(amount),
                _ => return None,
            };
            sum = sum.checked_add(term)?;
        }
        (sum != Self::default()).then_some(sum)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (amount, symbol, _) in self.fields() {
            write!(f, "{amount}{symbol}")?;
        }
        Ok(())
    }
}

impl FromStr for Span {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        Self::parse(text).ok_or_else(|| refuse(format!("\"{text}\" is not a length of time")))
    }
}

serde_plain::derive_serialize_from_display!(Span);
serde_plain::derive_deserialize_from_fromstr!(Span, "a length of time");
