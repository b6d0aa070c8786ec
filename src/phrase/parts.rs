//! What a phrase says, before it is set against the present time.

use std::ops::Range;

use chrono::Weekday;

use crate::schedule::{Frequency, Span};

pub const WORKDAYS: [Weekday; 5] = [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri];
pub const WEEKEND: [Weekday; 2] = [Weekday::Sat, Weekday::Sun];

pub const HALF_DAY: u32 = 43_200;
pub const WHOLE_DAY: u32 = 86_400;

#[derive(Clone, Debug, Default)]
pub struct Parts {
    pub main: Point,
    /// The others of several one-offs, as in "today at 5pm and tomorrow at 9am".
    pub earlier: Vec<Point>,
    pub start: Option<Point>,
    pub end: Option<End>,
    /// There is an "every", with or without a unit.
    pub every: bool,
    /// A repeat in days, weeks, months or years.
    pub cadence: Option<(Frequency, u32)>,
    /// A repeat in minutes.
    pub step: Option<u32>,
    /// "Twice a day": how many times each period must hold.
    pub per_period: Option<(u32, Range<usize>)>,
    pub window: Option<(Clock, Clock)>,
    /// Minutes past the hour, as in "every hour at quarter past".
    pub past_the_hour: Vec<u32>,
    pub after_done: Option<Span>,
    /// "Or the last day": for months without the day named.
    pub or_last_day: bool,
    /// Each with the last day, if it is a range of dates.
    pub except: Vec<(Days, Option<Days>)>,
    pub zone: Option<String>,
}

impl Parts {
    pub fn repeats(&self) -> bool {
        let days = &self.main.days;
        self.every
            || self.cadence.is_some()
            || self.step.is_some()
            || days.plural
            || days.of_any_month
            || (days.weekdays.len() > 1 || days.picks.len() > 1) && days.period.is_none() && days.months.is_empty()
            || matches!(self.end, Some(End::For(span)) if span.seconds == 0 && days.is_empty())
    }
}

#[derive(Clone, Debug)]
pub enum End {
    Until(Box<Point>),
    For(Span),
    Count(u32, Counted),
}

/// How surely "3 times" is a total, since some people use it for "3 times a day".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    InAll,
    Bare,
    /// As in "daily 3 times".
    AfterAdverb,
}

/// Days and times of day.
#[derive(Clone, Debug, Default)]
pub struct Point {
    pub days: Days,
    pub times: Vec<Time>,
}

/// Everything said about which days. Each field can be given once, in any order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Days {
    /// Days from today.
    pub relative: Option<i64>,
    /// "In 3 days"; an empty one is "now".
    pub offset: Option<Span>,
    /// "In 3 business days".
    pub workdays: Option<u32>,
    /// "A week from", "2 days before": applied to the rest.
    pub shift: Option<Shift>,
    /// "Next week" is `(Week, 1)`.
    pub period: Option<(Period, i32)>,
    pub weekdays: Vec<Weekday>,
    /// The weekday, weekend or month came with "next".
    pub next: bool,
    /// The weekday came with "this", so it is one day.
    pub this: bool,
    /// "Fridays", "weekdays", "mon-fri": a repeat even without "every".
    pub plural: bool,
    pub picks: Vec<Pick>,
    /// The picks came with "of the month".
    pub of_any_month: bool,
    pub months: Vec<u32>,
    /// The months stand for "of the quarter", so a single day is in whichever comes first.
    pub of_a_quarter: bool,
    pub year: Option<i32>,
    pub dates: Vec<Date>,
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shift {
    After(Span),
    Before(Span),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Period {
    Week,
    Weekend,
    Month,
    Quarter,
    Year,
}

/// A day within a month. Negative numbers count from its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    Day(i32),
    Weekday(i32, Weekday),
    Workday(i32),
    WeekendDay(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub year: Option<i32>,
    pub month: u32,
    pub day: u32,
}

impl Days {
    pub fn is_empty(&self) -> bool {
        *self == Self { bytes: self.bytes.clone(), ..Self::default() }
    }

    /// Whether it is "now" or a length in hours or minutes, which leaves no time of day to choose.
    pub fn gives_the_time(&self) -> bool {
        self.offset.is_some_and(|span| span.seconds > 0 || span == Span::default())
    }

    /// Whether it names one day and not a pattern of them.
    pub fn is_single(&self) -> bool {
        let longest = self.weekdays.len().max(self.picks.len()).max(self.dates.len());
        longest <= 1 && !self.plural && !self.lists_months()
    }

    /// Keeps the weekdays in order, each once.
    pub fn add_weekdays(&mut self, more: Vec<Weekday>) {
        self.weekdays.extend(more);
        self.weekdays.sort_by_key(Weekday::num_days_from_monday);
        self.weekdays.dedup();
    }

    pub fn is_only_weekdays(&self) -> bool {
        !self.weekdays.is_empty() && Self { weekdays: Vec::new(), plural: false, ..self.clone() }.is_empty()
    }

    fn lists_months(&self) -> bool {
        self.months.len() > 1 && !self.of_a_quarter
    }

    /// Splits a list of days or months into single ones.
    pub fn each(&self) -> Vec<Self> {
        let one = || self.clone();
        if self.dates.len() > 1 {
            self.dates.iter().map(|date| Self { dates: vec![*date], ..one() }).collect()
        } else if self.lists_months() {
            self.months.iter().flat_map(|month| Self { months: vec![*month], ..one() }.each()).collect()
        } else if self.picks.len() > 1 {
            self.picks.iter().flat_map(|pick| Self { picks: vec![*pick], ..one() }.each()).collect()
        } else if self.weekdays.len() > 1 {
            self.weekdays.iter().map(|day| Self { weekdays: vec![*day], ..one() }).collect()
        } else {
            vec![one()]
        }
    }

    /// The month and the year, if any, of a single date or month.
    pub fn month_and_year(&self) -> Option<(u32, Option<i32>)> {
        match (&self.dates[..], &self.months[..]) {
            ([date], []) => Some((date.month, date.year)),
            ([], [month]) => Some((*month, self.year)),
            _ => None,
        }
    }

    /// In "June to August 2028" the year is of both, and in "November to February 2028" the first is a year before.
    pub fn share_year_of(&mut self, last: &Self) {
        if let (Some((month, None)), Some((last_month, Some(year)))) = (self.month_and_year(), last.month_and_year()) {
            let slot = self.dates.first_mut().map_or(&mut self.year, |date| &mut date.year);
            *slot = Some(year - i32::from(month > last_month));
        }
    }

    /// Both sets of words together, unless they answer the same question twice.
    pub fn merged(&self, other: &Self) -> Option<Self> {
        fn one<T: Clone + Default + PartialEq>(a: &T, b: &T) -> Option<T> {
            if *a == T::default() { Some(b.clone()) } else { (*b == T::default()).then(|| a.clone()) }
        }
        let merged = Self {
            relative: if self.relative == other.relative {
                self.relative
            } else {
                one(&self.relative, &other.relative)?
            },
            offset: one(&self.offset, &other.offset)?,
            workdays: one(&self.workdays, &other.workdays)?,
            shift: one(&self.shift, &other.shift)?,
            period: one(&self.period, &other.period)?,
            weekdays: one(&self.weekdays, &other.weekdays)?,
            next: self.next || other.next,
            this: self.this || other.this,
            plural: self.plural || other.plural,
            picks: one(&self.picks, &other.picks)?,
            of_any_month: self.of_any_month || other.of_any_month,
            months: one(&self.months, &other.months)?,
            of_a_quarter: self.of_a_quarter || other.of_a_quarter,
            year: one(&self.year, &other.year)?,
            dates: one(&self.dates, &other.dates)?,
            bytes: if self.is_empty() {
                other.bytes.clone()
            } else {
                self.bytes.start.min(other.bytes.start)..self.bytes.end.max(other.bytes.end)
            },
        };
        let counted_from_today =
            [merged.relative.is_some(), merged.offset.is_some(), merged.workdays.is_some(), merged.period.is_some()];
        let dated_twice = !(merged.dates.is_empty() || merged.picks.is_empty() && merged.months.is_empty());
        (counted_from_today.into_iter().filter(|given| *given).count() <= 1 && !dated_twice).then_some(merged)
    }
}

/// A clock time, a part of the day, or both.
#[derive(Clone, Debug)]
pub struct Time {
    pub clock: Option<Clock>,
    pub part: Option<DayPart>,
}

#[derive(Clone, Debug)]
pub struct Clock {
    pub hour: u32,
    /// Added to the hour; negative for "quarter to".
    pub seconds: i32,
    pub form: Form,
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Am,
    Pm,
    /// A leading zero, an hour past 12, or ISO 8601.
    TwentyFour,
    /// An hour from 1 to 12 with nothing to say which half of the day.
    Bare,
    Midnight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DayPart {
    Morning,
    Lunch,
    Afternoon,
    EndOfDay,
    Evening,
    Night,
}

impl Clock {
    /// Seconds from midnight, taking a bare hour as written.
    pub fn offset(&self) -> u32 {
        let hour = match self.form {
            Form::Am => self.hour % 12,
            Form::Pm => self.hour % 12 + 12,
            _ => self.hour,
        };
        let seconds = (hour * 3600) as i32 + self.seconds;
        (if seconds < 0 { seconds + WHOLE_DAY as i32 } else { seconds }) as u32
    }

    /// Whether it could as well be twelve hours later.
    pub fn is_open(&self) -> bool {
        self.form == Form::Bare && self.hour != 12
    }
}

impl DayPart {
    /// Seconds from the start of the day, if the clock time is in this part of it. A night runs past 24 hours.
    pub fn offset_of(self, clock: &Clock) -> Option<u32> {
        let seconds = self.settle(clock.clone()).offset();
        match (self, seconds / 3600) {
            (Self::Night | Self::Evening, 0..6) if self == Self::Night || seconds == 0 => Some(seconds + WHOLE_DAY),
            (Self::Morning, 0..12) | (Self::Lunch, 11..15) | (Self::Afternoon, 12..20) => Some(seconds),
            (Self::Evening | Self::Night | Self::EndOfDay, 15..) => Some(seconds),
            _ => None,
        }
    }

    /// The time that it stands for alone, in hours.
    pub fn hour(self) -> u32 {
        match self {
            Self::Morning => 9,
            Self::Lunch => 12,
            Self::Afternoon => 14,
            Self::EndOfDay => 17,
            Self::Evening => 18,
            Self::Night => 20,
        }
    }

    /// Gives a bare hour the half of the day that this part is in.
    pub fn settle(self, clock: Clock) -> Clock {
        let before_noon = match self {
            Self::Morning => true,
            Self::Lunch => clock.hour == 11,
            Self::Night => clock.hour % 12 < 5,
            _ => false,
        };
        let half = if before_noon { Form::Am } else { Form::Pm };
        Clock { form: if clock.form == Form::Bare { half } else { clock.form }, ..clock }
    }
}
