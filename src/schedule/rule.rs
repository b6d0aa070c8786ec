//! A recurrence rule: RFC 5545 section 3.3.10, with the SKIP of RFC 7529, and with working days and cycles.

use std::borrow::Cow;

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};

use super::{Cycle, Moment, Move};
use crate::holidays::{DayKind, Workdays};
use crate::zone::{Instant, Zone};

/// The most occurrences that COUNT may ask for.
pub const MAX_COUNT: u32 = 100_000;

/// The most days by which a series or an exception can shift the days of its rule.
pub const MAX_SHIFT: i32 = 366;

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

/// The parts of an RRULE, and nudj's own. An empty list stands for a part that was not given.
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
    /// The days that `among`, `cycle` and `moved` go by. They are not a part of the rule's text.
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

    /// The day on which a picked day falls once the rule's move, if any, is applied.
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

    /// Whether BYSETPOS counts its times of day as well as its days.
    pub fn has_days_that_depend_on_times(&self) -> bool {
        !self.positions.is_empty() && self.names_times()
    }

    pub fn forget_times(&mut self) {
        self.hours.clear();
        self.minutes.clear();
        self.seconds.clear();
    }

    /// The step of a plain interval in minutes or hours, which runs on elapsed time.
    pub fn elapsed_step(&self) -> Option<TimeDelta> {
        let unit = match self.frequency {
            Frequency::Minutely => 60,
            Frequency::Hourly => 3600,
            _ => return None,
        };
        if self.names_days() || self.names_times() || !self.months.is_empty() || !self.positions.is_empty() {
            return None;
        }
        Some(TimeDelta::seconds(unit * i64::from(self.interval)))
    }

    /// The same rule with the days that it takes from its start written out: FREQ=WEEKLY from a Friday gains BYDAY=FR.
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

    /// Whether it names a day that some months lack. The rule must come from [`Self::with_days_of`].
    pub fn meets_short_months(&self) -> bool {
        self.frequency >= Frequency::Monthly && self.month_days.iter().any(|day| day.abs() > 28)
    }

    /// The same rule without its COUNT and UNTIL.
    pub fn endless(&self) -> Self {
        Self { count: None, until: None, ..self.clone() }
    }

    /// The rule whose days all fall `days` later, if one can say that. "Every Monday" shifts to "every Tuesday" and
    /// "the 5th" to "the 6th", but no rule says the day after "the 28th" or after "the first Monday".
    ///
    /// The rule must come from [`Self::with_days_of`]. Its end is not shifted.
    pub fn shifted(&self, days: i64) -> Option<Self> {
        let mut rule = self.clone();
        if days == 0 {
            return Some(rule);
        }
        if !self.is_standard() || !self.year_days.is_empty() || !self.weeks.is_empty() {
            return None;
        }
        if self.frequency <= Frequency::Weekly && self.months.is_empty() && self.month_days.is_empty() {
            for by in &mut rule.weekdays {
                by.day = weekday_after(by.day, days);
            }
            rule.week_start = weekday_after(rule.week_start, days);
        } else if self.weekdays.is_empty() && !self.month_days.is_empty() {
            for day in &mut rule.month_days {
                let moved = i32::try_from(i64::from(*day) + days).ok()?;
                let in_every_month = (1..=28).contains(day) && (1..=28).contains(&moved);
                if !in_every_month {
                    return None;
                }
                *day = moved;
            }
        } else {
            return None;
        }
        Some(rule)
    }
}

fn weekday_after(mut day: Weekday, days: i64) -> Weekday {
    for _ in 0..days.rem_euclid(7) {
        day = day.succ();
    }
    day
}
