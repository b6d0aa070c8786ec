//! Numbers, lists, dates and times as English words.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike, Weekday};
use serde::Deserialize;

pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// How times of day are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "i64")]
pub enum ClockFormat {
    Twelve,
    #[default]
    TwentyFour,
}

impl TryFrom<i64> for ClockFormat {
    type Error = &'static str;

    fn try_from(hours: i64) -> Result<Self, Self::Error> {
        match hours {
            12 => Ok(Self::Twelve),
            24 => Ok(Self::TwentyFour),
            _ => Err("clock must be 12 or 24"),
        }
    }
}

impl ClockFormat {
    /// `17:30` or `5:30pm`, with seconds only when there are some.
    pub fn time(self, time: NaiveTime) -> impl Display {
        fmt::from_fn(move |f| {
            let (pm, hour) = time.hour12();
            match self {
                Self::Twelve => write!(f, "{hour}:{:02}", time.minute())?,
                Self::TwentyFour => write!(f, "{:02}:{:02}", time.hour(), time.minute())?,
            }
            if time.second() != 0 {
                write!(f, ":{:02}", time.second())?;
            }
            match self {
                Self::Twelve => f.write_str(if pm { "pm" } else { "am" }),
                Self::TwentyFour => Ok(()),
            }
        })
    }
}

pub fn weekday(day: Weekday) -> &'static str {
    WEEKDAYS[day.num_days_from_monday() as usize]
}

/// The name of month 1 to 12.
pub fn month(number: u32) -> &'static str {
    MONTHS[number as usize - 1]
}

/// `15 Jan 2027`, which a phrase reads back as the same day.
pub fn date(date: NaiveDate) -> String {
    format!("{} {} {}", date.day(), &month(date.month())[..3], date.year())
}

/// `24 Dec 2027 to 2 Jan 2028`, or one date.
pub fn dates(first: NaiveDate, last: NaiveDate) -> String {
    if first == last { date(first) } else { format!("{} to {}", date(first), date(last)) }
}

/// `1 day`, `2 days`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// `1st`, `22nd`.
pub fn ordinal(number: i32) -> String {
    let suffix = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

/// `a, b and c`.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// The candidate that `word` is most likely a misspelling of. It may be one edit away, or two if the word has over five
/// letters. Of equally near candidates the longest wins, and then the first.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let allowed = if length > 5 { 2 } else { 1 };
    let mut near = Vec::new();
    for candidate in candidates {
        if candidate.chars().count().abs_diff(length) > allowed {
            continue;
        }
        let distance = strsim::osa_distance(&word, &candidate.to_lowercase());
        if distance <= allowed {
            near.push((distance, candidate));
        }
    }
    let (_, best) = near.into_iter().min_by_key(|(distance, candidate)| (*distance, Reverse(candidate.len())))?;
    Some(best)
}
