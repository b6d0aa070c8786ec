//! What a phrase says, before it is set against the present time.

mod days;
mod time;

pub use days::{Date, Day, Days, Month, Period, Pick, Shift, WEEKEND, WORKDAYS, Which};
pub use time::{Clock, DayPart, Form, HALF_DAY, Time, WHOLE_DAY};

use crate::holidays::DayKind;
use crate::schedule::{AfterDone, Frequency, Move, Span};

pub type Bytes = std::ops::Range<usize>;

/// A value, and where the phrase says it. Parts that share a clause have the same bytes for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Said<T> {
    pub value: T,
    pub bytes: Bytes,
}

#[derive(Clone, Debug)]
pub enum When {
    /// One-offs and series, all of which fire.
    Parts(Vec<Part>),
    AfterDone {
        repeat: AfterDone,
        first: Point,
        /// It says "forever", where an edit would otherwise keep the count.
        is_endless: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Part {
    pub link: Link,
    pub what: What,
    pub bytes: Bytes,
}

/// How a part follows the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    And,
    /// With no "and", so it might be meant in place of the other on its days.
    Comma,
    /// It begins when the other is over.
    Then,
    /// "Two weeks later": the same, and its length is counted from the other's last time.
    Later,
}

#[derive(Clone, Debug)]
pub enum What {
    Once(Point),
    Series(Box<Series>),
}

/// Days and times of day, at least one of the two.
#[derive(Clone, Debug, Default)]
pub struct Point {
    pub days: Option<Days>,
    pub times: Vec<Time>,
}

#[derive(Clone, Debug)]
pub struct Series {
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
    pub except: Vec<Said<Exception>>,
    pub cycle: Option<Said<Turns>>,
    pub moved: Option<Said<Moving>>,
}

/// Days on and days off. "Every 10 working days" is 1 of those on and 9 off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turns {
    pub on: u32,
    pub off: u32,
    pub counts: Option<DayKind>,
}

/// "Or the next working day".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moving {
    pub moved: Move,
    /// It was said of holidays only.
    pub spares_weekends: bool,
    /// It starts with "moved", so after "the day before the 25th" it is about the 24th.
    pub is_of_the_result: bool,
}

/// A repeat in days, weeks, months or years.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cadence {
    pub frequency: Frequency,
    pub interval: u32,
}

impl Cadence {
    pub const DAILY: Self = Self::each(Frequency::Daily);
    pub const WEEKLY: Self = Self::each(Frequency::Weekly);
    pub const MONTHLY: Self = Self::each(Frequency::Monthly);
    pub const YEARLY: Self = Self::each(Frequency::Yearly);

    const fn each(frequency: Frequency) -> Self {
        Self { frequency, interval: 1 }
    }
}

#[derive(Clone, Debug)]
pub struct Start {
    pub point: Point,
    pub how: Starting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Starting {
    On,
    /// As the first half of a range, whose year may be given at its other end.
    Range,
    /// On the latest such day.
    Since,
    After,
}

#[derive(Clone, Debug)]
pub enum End {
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
pub enum Counted {
    InAll,
    Bare,
    /// As in "daily 3 times".
    AfterAdverb,
}

/// What a series leaves out. No days is every day, and no times is the whole day.
#[derive(Clone, Debug)]
pub struct Exception {
    pub cadence: Option<Cadence>,
    pub has_every: bool,
    pub days: Option<Days>,
    pub times: Vec<Time>,
}

/// One day or time, or from one day to another.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub first: Point,
    pub last: Option<Days>,
}
