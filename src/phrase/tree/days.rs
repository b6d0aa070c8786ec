//! What a phrase says about days.

use chrono::Weekday;

use super::Said;
use crate::holidays::DayKind;
use crate::schedule::{Move, Span};

pub const WORKDAYS: [Weekday; 5] = [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri];
pub const WEEKEND: [Weekday; 2] = [Weekday::Sat, Weekday::Sun];

pub type Days = Said<Day>;

#[derive(Clone, Debug, PartialEq)]
pub enum Day {
    /// This many days from today.
    Today(i64),
    /// "In 3 days", "in 2 hours". An empty span is "now".
    In(Span),
    /// "3 Fridays from now".
    InWeekdays(u32, Weekday),
    /// "In 3 working days".
    InWorkdays(u32, DayKind),
    /// "Working days", "holidays".
    Kind(DayKind),
    /// "The first working day of the week", or the last.
    EdgeOfWeek {
        is_first: bool,
    },
    /// In the order that they were typed.
    Weekdays(Vec<Weekday>, Which),
    Picks(Vec<Pick>),
    Dates(Vec<Date>),
    Months(Vec<Month>, Which),
    Years(Vec<i32>),
    /// "Next week" is `(Week, 1)`.
    Period(Period, i32),
    /// The week, from Monday, that holds a day.
    WeekOf(Box<Days>),
    /// "Of the month" and "of every quarter" are plural. "The end of the quarter" is bare: whichever comes first.
    Each(Period, Which),
    /// From one day of each month to another, over the month's end if need be.
    Run(u32, u32),
    /// From one date of each year to another.
    Season(Date, Date),
    /// From one day to another, once.
    Range(Box<Days>, Box<Days>),
    /// "Friday 15 January", "Friday the 13th".
    On(Weekday, Box<Days>),
    /// Those of the first that are in the second.
    Within(Box<Days>, Box<Days>),
    /// "A week and a day before" is one shift, and "7 days and 1 day before" several.
    Shifted(Box<Days>, Vec<Shift>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    Bare,
    /// "Fridays", "weekdays", "mon-fri": a repeat even without "every".
    Plural,
    This,
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shift {
    After(Span),
    Before(Span),
    Moved(Move),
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
    /// Counted among weekdays or working days.
    Workday(i32, DayKind),
    WeekendDay(i32),
    /// The Saturday and Sunday of a weekend that lies wholly in the month.
    Weekend(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub year: Option<i32>,
    pub month: u32,
    pub day: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Month {
    pub year: Option<i32>,
    pub month: u32,
}

impl Pick {
    pub fn position(self) -> i32 {
        let (Self::Day(nth)
        | Self::Weekday(nth, _)
        | Self::Workday(nth, _)
        | Self::WeekendDay(nth)
        | Self::Weekend(nth)) = self;
        nth
    }
}

impl Day {
    /// Whether it is whole weeks, months or years, in which other days can lie.
    pub fn is_stretch(&self) -> bool {
        match self {
            Self::Months(..) | Self::Years(_) | Self::Period(..) | Self::Each(..) => true,
            Self::Run(..) | Self::Season(..) | Self::Range(..) | Self::WeekOf(_) => true,
            Self::Within(days, _) => days.value.is_stretch(),
            _ => false,
        }
    }

    /// Whether it is tied to the calendar, and so cannot come round. A date without a year can go either way.
    pub fn is_dated(&self) -> bool {
        match self {
            Self::Today(_) | Self::In(_) | Self::InWeekdays(..) | Self::InWorkdays(..) => true,
            Self::Dates(_) | Self::Years(_) | Self::Period(..) | Self::Range(..) | Self::WeekOf(_) => true,
            Self::Picks(_) | Self::Each(..) | Self::Run(..) | Self::Season(..) | Self::Kind(_) => false,
            Self::EdgeOfWeek { .. } => false,
            Self::Weekdays(_, which) => matches!(which, Which::This | Which::Next),
            Self::Months(months, which) => *which != Which::Bare || months.iter().any(|month| month.year.is_some()),
            Self::On(_, days) | Self::Shifted(days, _) => days.value.is_dated(),
            Self::Within(days, within) => days.value.is_dated() || within.value.is_dated(),
        }
    }

    /// Whether it names one day or one stretch, and not a list or a pattern.
    pub fn is_single(&self) -> bool {
        match self {
            Self::Today(_) | Self::In(_) | Self::InWeekdays(..) | Self::InWorkdays(..) => true,
            Self::Period(..) | Self::Range(..) | Self::WeekOf(_) => true,
            Self::Run(..) | Self::Season(..) | Self::Kind(_) => false,
            Self::EdgeOfWeek { .. } => true,
            Self::Weekdays(days, which) => days.len() == 1 && *which != Which::Plural,
            Self::Picks(picks) => picks.len() == 1 && !matches!(picks[0], Pick::Weekend(_)),
            Self::Dates(dates) => dates.len() == 1,
            Self::Months(months, _) => months.len() == 1,
            Self::Years(years) => years.len() == 1,
            Self::Each(_, which) => *which == Which::Bare,
            Self::On(_, days) => days.value.is_single(),
            Self::Shifted(days, shifts) => days.value.is_single() && shifts.len() == 1,
            Self::Within(days, within) => days.value.is_single() && within.value.is_single(),
        }
    }

    /// Whether it is like "Fridays" or "working days", which are a repeat even without "every".
    pub fn is_plural(&self) -> bool {
        matches!(self, Self::Weekdays(_, Which::Plural) | Self::Kind(_))
    }

    /// What it is, before any shift or stretch.
    pub fn core(&self) -> &Self {
        match self {
            Self::On(_, days) | Self::Shifted(days, _) | Self::Within(days, _) => days.value.core(),
            _ => self,
        }
    }

    /// Whether it is "now" or a length in hours or minutes, which leaves no time of day to choose.
    pub fn gives_the_time(&self) -> bool {
        matches!(self, Self::In(span) if span.seconds > 0 || *span == Span::default())
    }

    /// The dates, if it is only dates without a year.
    pub fn yearless_dates(&self) -> Option<&[Date]> {
        match self {
            Self::Dates(dates) if dates.iter().all(|date| date.year.is_none()) => Some(dates),
            _ => None,
        }
    }

    /// The month and the year, if any, of a single date or month.
    pub fn month(&self) -> Option<Month> {
        match self {
            Self::Dates(dates) if dates.len() == 1 => Some(Month { year: dates[0].year, month: dates[0].month }),
            Self::Months(months, Which::Bare) if months.len() == 1 => Some(months[0]),
            Self::On(_, days) => days.value.month(),
            _ => None,
        }
    }
}

impl Days {
    /// The days that both say, if each says something that the other leaves open, or both say the same.
    pub fn refined(&self, other: &Self) -> Option<Self> {
        let bytes = self.bytes.start.min(other.bytes.start)..self.bytes.end.max(other.bytes.end);
        let same = (self.value == other.value).then(|| self.value.clone());
        let value = same.or_else(|| self.narrowed_by(other)).or_else(|| other.narrowed_by(self))?;
        Some(Self { value, bytes })
    }

    fn narrowed_by(&self, other: &Self) -> Option<Day> {
        let within = |stretch: Day| Day::Within(self.clone().into(), Self { value: stretch, ..other.clone() }.into());
        let is_a_day = other.value.is_single() && !other.value.is_stretch() && !other.value.gives_the_time();
        match (&self.value, &other.value) {
            (Day::Weekdays(_, Which::Bare | Which::Plural), Day::In(span)) => {
                let is_weeks = *span == Span::days(span.days) && span.days > 0 && span.days % 7 == 0;
                is_weeks.then(|| within(Day::Period(Period::Week, span.days as i32 / 7)))
            }
            (Day::Picks(_), Day::In(Span { months: months @ 1.., days: 0, seconds: 0 })) => {
                Some(within(Day::Period(Period::Month, *months as i32)))
            }
            (Day::Weekdays(days, which), Day::Dates(_) | Day::Today(_) | Day::InWeekdays(..) | Day::InWorkdays(..))
                if is_a_day =>
            {
                (days.len() == 1 && *which != Which::Plural).then(|| Day::On(days[0], other.clone().into()))
            }
            (Day::Weekdays(days, which), _) if is_a_day && matches!(other.value.core(), Day::Picks(_)) => {
                let is_numbered = matches!(other.value.core(), Day::Picks(picks) if matches!(picks[0], Pick::Day(_)));
                let is_one = days.len() == 1 && *which != Which::Plural;
                (is_numbered && is_one).then(|| Day::On(days[0], other.clone().into()))
            }
            (Day::Weekdays(_, Which::Bare | Which::Plural) | Day::Kind(_), Day::Within(picks, _)) if !is_a_day => {
                picks.value.is_stretch().then(|| within(other.value.clone()))
            }
            (Day::On(weekday, date), Day::Years(years)) if date.value.is_single() && years.len() == 1 => {
                let dates = vec![Date { year: Some(years[0]), ..date.value.yearless_dates()?[0] }];
                Some(Day::On(*weekday, Self { value: Day::Dates(dates), bytes: date.bytes.clone() }.into()))
            }
            (Day::Dates(_) | Day::Months(_, Which::Bare), Day::Years(_) | Day::Period(Period::Year, _)) => {
                Some(within(other.value.clone()))
            }
            (days, stretch) if stretch.is_stretch() && !days.is_dated() => {
                let can_lie_in_it = !days.is_stretch() || matches!(days.core(), Day::Run(..));
                can_lie_in_it.then(|| within(stretch.clone()))
            }
            _ => None,
        }
    }
}
