//! What a phrase says, before it is set against the present time.

mod days;
mod time;

pub(crate) use days::{Date, Day, Days, Month, Period, Pick, Shift, WEEKEND, WORKDAYS, Which};
pub(crate) use time::{Clock, DayPart, Form, HALF_DAY, Time, WHOLE_DAY};

use crate::holidays::DayKind;
use crate::schedule::{AfterDone, Frequency, Move, Span};

/// A range of bytes in the text of the phrase.
pub(crate) type Bytes = std::ops::Range<usize>;

/// A value, and where the phrase says it. Parts that share a clause have the same bytes for it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Said<T> {
    pub value: T,
    pub bytes: Bytes,
}

/// One reading of a whole schedule.
#[derive(Clone, Debug)]
pub(crate) enum When {
    /// One-offs and series. The reminder has the occurrences of all of them.
    Parts(Vec<Part>),
    AfterDone {
        repeat: AfterDone,
        first: Point,
        /// The phrase says "forever". Without that, an edit keeps the count of the old schedule.
        is_endless: bool,
    },
}

/// A one-off or a series. "Mondays at 9am and Fridays at 5pm" has two parts.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub link: Link,
    pub what: What,
    pub bytes: Bytes,
}

/// How a part follows the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    And,
    /// There is no "and", so on its days it might be meant to replace the other: "daily at 7am, Sundays at 9am".
    Comma,
    /// It begins when the other is over.
    Then,
    /// "Two weeks later". It is like `Then`, and the length is counted from the other's last occurrence.
    Later,
}

#[derive(Clone, Debug)]
pub(crate) enum What {
    Once(Point),
    Series(Box<SeriesClauses>),
}

/// Days and times of day, at least one of the two.
#[derive(Clone, Debug, Default)]
pub(crate) struct Point {
    pub days: Option<Days>,
    pub times: Vec<Time>,
}

impl Point {
    pub(crate) fn on(days: Days) -> Self {
        Self { days: Some(days), times: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SeriesClauses {
    pub cadence: Option<Said<Cadence>>,
    /// Minutes between its times within a day.
    pub step: Option<u32>,
    /// Minutes past the hour, as in "every hour at quarter past".
    pub minutes: Vec<u32>,
    /// "Twice a day": how many times each period must hold.
    pub per_period: Option<Said<u32>>,
    /// No word says that it repeats: it is a list of days, or stands beside a repeat.
    pub is_inferred: bool,
    pub days: Option<Days>,
    pub times: Vec<Time>,
    pub start: Option<Start>,
    pub end: Option<Said<End>>,
    pub except: Vec<Said<ExceptClause>>,
    /// "21 days on, 7 days off".
    pub cycle: Option<Said<Turns>>,
    pub moved: Option<Said<Moving>>,
}

impl SeriesClauses {
    /// Whether they are for an edit's previous schedule. A cadence that is in no word then stands for its repeat.
    pub(crate) fn is_amendment(&self) -> bool {
        self.cadence.as_ref().is_some_and(|cadence| cadence.bytes.is_empty())
    }
}

/// A cycle of days on and days off. "Every 10 working days" is 1 working day on and 9 off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turns {
    pub on: u32,
    pub off: u32,
    /// The kind of day that is counted, if not every day is.
    pub counts: Option<DayKind>,
}

/// Where an occurrence goes when it falls on a day off: "or the next working day".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moving {
    pub moved: Move,
    /// The phrase moves holidays only, so an occurrence on a weekend stays there.
    pub spares_weekends: bool,
    /// The clause starts with "moved". After "the day before the 25th" it then applies to the 24th, not the 25th.
    pub is_of_the_result: bool,
}

/// A repeat in days, weeks, months or years.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cadence {
    pub frequency: Frequency,
    pub interval: u32,
}

impl Cadence {
    pub(crate) const DAILY: Self = Self::each(Frequency::Daily);
    pub(crate) const WEEKLY: Self = Self::each(Frequency::Weekly);
    pub(crate) const MONTHLY: Self = Self::each(Frequency::Monthly);
    pub(crate) const YEARLY: Self = Self::each(Frequency::Yearly);

    const fn each(frequency: Frequency) -> Self {
        Self { frequency, interval: 1 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Start {
    pub point: Point,
    pub how: Starting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Starting {
    /// "Starting Friday".
    On,
    /// As the first half of a range, whose year may be given at its other end.
    Range,
    /// "Since Friday": on the latest such day that has come.
    Since,
    /// "After Friday".
    After,
}

#[derive(Clone, Debug)]
pub(crate) enum End {
    Never,
    Until(Point),
    Before(Days),
    For(Span),
    ForWorkdays(u32, DayKind),
    ForCycles(u32),
    Count(u32, Counted),
}

/// How surely "3 times" is a total, since some people use it for "3 times a day".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Counted {
    /// "3 times in all", "for 3 times".
    InAll,
    /// "3 times", with nothing to say which is meant.
    Bare,
    /// As in "daily 3 times".
    AfterAdverb,
}

/// What a series leaves out. Without days it applies to every day, and without times to the whole day.
#[derive(Clone, Debug)]
pub(crate) struct ExceptClause {
    pub cadence: Option<Cadence>,
    pub has_every: bool,
    pub days: Option<Days>,
    pub times: Vec<Time>,
}

/// One day or time, or from one day to another.
#[derive(Clone, Debug)]
pub(crate) struct DayOrRange {
    pub first: Point,
    pub last: Option<Days>,
}
