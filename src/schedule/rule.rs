//! A recurrence rule: RFC 5545 section 3.3.10, with the SKIP of RFC 7529, and with working days and cycles.

use std::borrow::Cow;

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};

use super::days::{period_of, period_start};
use super::{Cycle, Moment, Move};
use crate::holidays::{DayKind, Workdays};
use crate::zone::{Instant, Zone};

/// The most occurrences that COUNT may ask for.
pub const MAX_COUNT: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Frequency {
    Minutely,
    Hourly,
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

/// A weekday, or the nth of them in a month or year; negative counts from the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByDay {
    pub nth: Option<i32>,
    pub day: Weekday,
}

impl From<Weekday> for ByDay {
    fn from(day: Weekday) -> Self {
        Self { nth: None, day }
    }
}

/// The end of a series, which is included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// The whole of a local day.
    Day(NaiveDate),
    Moment(Moment),
}

impl Until {
    pub fn instant(self, zone: &Zone) -> Instant {
        match self {
            Self::Day(day) => zone.end_of(day),
            Self::Moment(moment) => moment.instant(zone),
        }
    }
}

/// What becomes of a day that a month does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    Omit,
    Backward,
    Forward,
}

/// An empty list is a part that was not given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub frequency: Frequency,
    pub interval: u32,
    pub count: Option<u32>,
    pub until: Option<Until>,
    pub months: Vec<i32>,
    pub weeks: Vec<i32>,
    pub year_days: Vec<i32>,
    pub month_days: Vec<i32>,
    pub weekdays: Vec<ByDay>,
    pub hours: Vec<i32>,
    pub minutes: Vec<i32>,
    pub seconds: Vec<i32>,
    pub positions: Vec<i32>,
    pub week_start: Weekday,
    pub skip: Skip,
    /// Only days of this kind are picked, and so only they are counted by `positions`.
    pub among: Option<DayKind>,
    pub cycle: Option<Cycle>,
    /// Applied last, after a series' shift.
    pub moved: Option<Move>,
    /// What the last three go by. It is not a part of the rule's text.
    pub workdays: Workdays,
}

impl Rule {
    pub fn new(frequency: Frequency, interval: u32) -> Self {
        Self {
            frequency,
            interval,
            count: None,
            until: None,
            months: Vec::new(),
            weeks: Vec::new(),
            year_days: Vec::new(),
            month_days: Vec::new(),
            weekdays: Vec::new(),
            hours: Vec::new(),
            minutes: Vec::new(),
            seconds: Vec::new(),
            positions: Vec::new(),
            week_start: Weekday::Mon,
            skip: Skip::Omit,
            among: None,
            cycle: None,
            moved: None,
            workdays: Workdays::default(),
        }
    }

    /// Whether it has only the parts of an RRULE.
    pub fn is_standard(&self) -> bool {
        self.among.is_none() && self.cycle.is_none() && self.moved.is_none()
    }

    /// Where a day that it picks ends up.
    pub fn place(&self, day: NaiveDate) -> NaiveDate {
        self.moved.map_or(day, |moved| moved.of(day, &self.workdays))
    }

    pub fn unmoved(&self) -> Self {
        Self { moved: None, ..self.clone() }
    }

    fn names_days(&self) -> bool {
        let lists = [&self.year_days, &self.month_days, &self.weeks];
        self.among.is_some() || !self.weekdays.is_empty() || lists.iter().any(|list| !list.is_empty())
    }

    pub fn names_times(&self) -> bool {
        !(self.hours.is_empty() && self.minutes.is_empty() && self.seconds.is_empty())
    }

    /// The step of a plain interval in minutes or hours, which runs on elapsed time.
    pub fn elapsed_step(&self) -> Option<TimeDelta> {
        let unit = match self.frequency {
            Frequency::Minutely => 60,
            Frequency::Hourly => 3600,
            _ => return None,
        };
        let plain = !self.names_days() && !self.names_times() && self.months.is_empty() && self.positions.is_empty();
        plain.then(|| TimeDelta::seconds(unit * i64::from(self.interval)))
    }

    /// The same rule with the days that it takes from its start written out.
    pub fn with_days_of(&self, start: NaiveDate) -> Cow<'_, Self> {
        if self.names_days() || self.frequency < Frequency::Weekly {
            return Cow::Borrowed(self);
        }
        let mut rule = self.clone();
        if self.frequency == Frequency::Weekly {
            rule.weekdays.push(start.weekday().into());
        } else {
            rule.month_days.push(start.day() as i32);
            if self.frequency == Frequency::Yearly && self.months.is_empty() {
                rule.months.push(start.month() as i32);
            }
        }
        Cow::Owned(rule)
    }

    /// Whether it names a day that some months lack. Needs the days written out.
    pub fn meets_short_months(&self) -> bool {
        self.frequency >= Frequency::Monthly && self.month_days.iter().any(|day| day.abs() > 28)
    }

    /// The first day of the week, month or year that holds a date. For a shorter period it is the date itself.
    pub fn start_of_period(&self, date: NaiveDate) -> NaiveDate {
        period_start(self, period_of(self, date)).unwrap_or(date)
    }

    /// The same rule without its COUNT and UNTIL.
    pub fn endless(&self) -> Self {
        Self { count: None, until: None, ..self.clone() }
    }

    /// The rule whose days all fall `days` later, if there is one. Needs the days written out; the end is left as is.
    pub fn shifted(&self, days: i64) -> Option<Self> {
        let mut rule = self.clone();
        if days == 0 {
            return Some(rule);
        }
        if !self.is_standard() {
            return None;
        }
        let turn = |day: Weekday| (0..days.rem_euclid(7)).fold(day, |day, _| day.succ());
        if self.frequency <= Frequency::Weekly && self.months.is_empty() && self.month_days.is_empty() {
            rule.weekdays.iter_mut().for_each(|by| by.day = turn(by.day));
            rule.week_start = turn(rule.week_start);
        } else if self.weekdays.is_empty() && !self.month_days.is_empty() {
            for day in &mut rule.month_days {
                let moved = i32::try_from(i64::from(*day) + days).ok()?;
                let in_every_month = (1..=28).contains(day) && (1..=28).contains(&moved);
                *day = in_every_month.then_some(moved)?;
            }
        } else {
            return None;
        }
        (self.year_days.is_empty() && self.weeks.is_empty()).then_some(rule)
    }
}
