//! What a phrase says about days.

use chrono::Weekday;

use super::Said;
use crate::holidays::DayKind;
use crate::schedule::{Move, Span};

pub(crate) const WORKDAYS: [Weekday; 5] = [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri];
pub(crate) const WEEKEND: [Weekday; 2] = [Weekday::Sat, Weekday::Sun];

pub(crate) type Days = Said<Day>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Day {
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
    /// The period that a day is counted in. It is `Plural` in "of the month" and "of every quarter", which mean each
    /// one. It is `Bare` in "the end of the quarter", which means the first to come.
    Each(Period, Which),
    /// From one day of each month to another, over the month's end if need be.
    Run(u32, u32),
    /// From one date of each year to another.
    Season(Date, Date),
    /// From one day to another, once.
    Range(Box<Days>, Box<Days>),
    /// "Friday 15 January", "Friday the 13th".
    On(Weekday, Box<Days>),
    /// The days of the first that lie in the second: "Fridays in June".
    Within(Box<Days>, Box<Days>),
    /// Days counted from other days. "A week and a day before" is one shift, and "7 days and 1 day before" several.
    Shifted(Box<Days>, Vec<Shift>),
}

/// Which of the weekdays or months of that name are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Which {
    /// "Friday", with nothing to say which.
    Bare,
    /// "Fridays", "weekdays", "mon-fri": a repeat even without "every".
    Plural,
    This,
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shift {
    After(Span),
    Before(Span),
    Moved(Move),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Period {
    Week,
    Weekend,
    Month,
    Quarter,
    Year,
}

/// A day within a month. Negative numbers count from its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pick {
    Day(i32),
    Weekday(i32, Weekday),
    /// Counted among weekdays or working days.
    Workday(i32, DayKind),
    WeekendDay(i32),
    /// The Saturday and Sunday of a weekend that lies wholly in the month.
    Weekend(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Date {
    pub year: Option<i32>,
    pub month: u32,
    pub day: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Month {
    pub year: Option<i32>,
    pub month: u32,
}

impl Pick {
    pub(crate) fn position(self) -> i32 {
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
    pub(crate) fn is_stretch(&self) -> bool {
        match self {
            Self::Months(..) | Self::Years(_) | Self::Period(..) | Self::Each(..) => true,
            Self::Run(..) | Self::Season(..) | Self::Range(..) | Self::WeekOf(_) => true,
            Self::Within(days, _) => days.value.is_stretch(),
            _ => false,
        }
    }

    /// Whether it is tied to the calendar, and so cannot recur. A date without a year counts as dated, though a
    /// yearly repeat can still use it.
    pub(crate) fn is_dated(&self) -> bool {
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
    pub(crate) fn is_single(&self) -> bool {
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
    pub(crate) fn is_plural(&self) -> bool {
        matches!(self, Self::Weekdays(_, Which::Plural) | Self::Kind(_))
    }

    /// The days without the shifts and stretches around them: the "Friday" of "the day before each Friday in June".
    pub(crate) fn core(&self) -> &Self {
        match self {
            Self::On(_, days) | Self::Shifted(days, _) | Self::Within(days, _) => days.value.core(),
            _ => self,
        }
    }

    /// Whether it is "now" or a length in hours or minutes, which leaves no time of day to choose.
    pub(crate) fn gives_the_time(&self) -> bool {
        matches!(self, Self::In(span) if span.seconds > 0 || *span == Span::default())
    }

    /// The dates, if it is only dates without a year.
    pub(crate) fn yearless_dates(&self) -> Option<&[Date]> {
        match self {
            Self::Dates(dates) if dates.iter().all(|date| date.year.is_none()) => Some(dates),
            _ => None,
        }
    }

    /// The month and the year, if any, of a single date or month.
    pub(crate) fn month(&self) -> Option<Month> {
        match self {
            Self::Dates(dates) if dates.len() == 1 => Some(Month { year: dates[0].year, month: dates[0].month }),
            Self::Months(months, Which::Bare) if months.len() == 1 => Some(months[0]),
            Self::On(_, days) => days.value.month(),
            _ => None,
        }
    }
}

impl Days {
    /// The days that two clauses name together, like "Friday" and "next week". It is `None` unless they say the same,
    /// or one says what the other leaves open.
    pub(crate) fn refined(&self, other: &Self) -> Option<Self> {
        let value = if self.value == other.value {
            self.value.clone()
        } else {
            self.narrowed_by(other).or_else(|| other.narrowed_by(self))?
        };
        let bytes = self.bytes.start.min(other.bytes.start)..self.bytes.end.max(other.bytes.end);
        Some(Self { value, bytes })
    }

    /// One direction of `refined`: `other` says which of these days are meant.
    fn narrowed_by(&self, other: &Self) -> Option<Day> {
        let within = |stretch: Day| Day::Within(self.clone().into(), Self { value: stretch, ..other.clone() }.into());
        let is_a_day = other.value.is_single() && !other.value.is_stretch() && !other.value.gives_the_time();
        match (&self.value, &other.value) {
            // "Friday in 2 weeks".
            (Day::Weekdays(_, Which::Bare | Which::Plural), Day::In(span)) => {
                let is_weeks = *span == Span::days(span.days) && span.days > 0 && span.days % 7 == 0;
                if is_weeks { Some(within(Day::Period(Period::Week, span.days as i32 / 7))) } else { None }
            }
            // "The 15th in 2 months".
            (Day::Picks(_), Day::In(Span { months: months @ 1.., days: 0, seconds: 0 })) => {
                Some(within(Day::Period(Period::Month, *months as i32)))
            }
            // "Friday 15 January".
            (Day::Weekdays(..), Day::Dates(_) | Day::Today(_) | Day::InWeekdays(..) | Day::InWorkdays(..))
                if is_a_day =>
            {
                self.as_weekday_of(other)
            }
            // "Friday the 13th".
            (Day::Weekdays(..), _) if is_a_day && let Day::Picks(picks) = other.value.core() => match picks[0] {
                Pick::Day(_) => self.as_weekday_of(other),
                _ => None,
            },
            // "Fridays" and "the 1st to the 7th in June".
            (Day::Weekdays(_, Which::Bare | Which::Plural) | Day::Kind(_), Day::Within(inner, _)) if !is_a_day => {
                if inner.value.is_stretch() {
                    Some(within(other.value.clone()))
                } else {
                    None
                }
            }
            // "Friday 15 January" and "2027".
            (Day::On(weekday, date), Day::Years(years)) if date.value.is_single() && years.len() == 1 => {
                let dates = vec![Date { year: Some(years[0]), ..date.value.yearless_dates()?[0] }];
                Some(Day::On(*weekday, Self { value: Day::Dates(dates), bytes: date.bytes.clone() }.into()))
            }
            // "3 March next year".
            (Day::Dates(_) | Day::Months(_, Which::Bare), Day::Years(_) | Day::Period(Period::Year, _)) => {
                Some(within(other.value.clone()))
            }
            // "Fridays in June".
            (days, stretch) if stretch.is_stretch() && !days.is_dated() => {
                let can_lie_in_it = !days.is_stretch() || matches!(days.core(), Day::Run(..));
                if can_lie_in_it { Some(within(stretch.clone())) } else { None }
            }
            _ => None,
        }
    }

    /// If this is one weekday in the singular, the other day with that weekday attached.
    fn as_weekday_of(&self, day: &Self) -> Option<Day> {
        match &self.value {
            Day::Weekdays(weekdays, _) if self.value.is_single() => Some(Day::On(weekdays[0], day.clone().into())),
            _ => None,
        }
    }
}
