//! Moving a day by working days: to the next if it is none, or by a number of them.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use chrono::NaiveDate;

use crate::base::problem::{Problem, refuse};
use crate::holidays::{DayKind, Workdays};

/// The most working days by which a rule's days can be moved, which is about a year.
pub const MAX_MOVE: i32 = 260;

/// It never puts two days out of order, though it may put them together. Written like `NEXT,WORKING` or `-3,WEEKDAY`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub way: Way,
    /// What it lands on. It is one of the kinds that most days are of.
    pub onto: DayKind,
}

/// The first three leave a day that is already of the kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Next,
    Previous,
    /// The earlier of two that are equally near.
    Nearest,
    By(i32),
}

const WAYS: [(&str, Way); 3] = [("NEXT", Way::Next), ("PREVIOUS", Way::Previous), ("NEAREST", Way::Nearest)];

impl Move {
    /// Whether it moves only a day that is not of the kind.
    pub fn is_if_need_be(self) -> bool {
        !matches!(self.way, Way::By(_))
    }

    pub fn of(self, day: NaiveDate, workdays: &Workdays) -> NaiveDate {
        let step = |nth| workdays.step(self.onto, day, nth).unwrap_or(day);
        match self.way {
            Way::By(nth) => step(nth),
            _ if workdays.is(self.onto, day) => day,
            Way::Next => step(1),
            Way::Previous => step(-1),
            Way::Nearest if step(1) - day < day - step(-1) => step(1),
            Way::Nearest => step(-1),
        }
    }

    /// No day before these is moved as far as `day`, and none after them is moved back to it.
    pub(super) fn sources(self, day: NaiveDate, workdays: &Workdays) -> RangeInclusive<NaiveDate> {
        let step = |from, nth| workdays.step(self.onto, from, nth).unwrap_or(from);
        let centre = if let Way::By(nth) = self.way { step(day, -nth) } else { day };
        step(centre, -1)..=step(centre, 1)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.way {
            Way::By(nth) => write!(f, "{nth},{}", self.onto),
            way => {
                write!(f, "{},{}", WAYS.iter().find(|(_, each)| *each == way).map_or("", |(name, _)| name), self.onto)
            }
        }
    }
}

impl FromStr for Move {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let read = || {
            let (way, onto) = text.split_once(',')?;
            let by = || way.parse().ok().filter(|nth| (-MAX_MOVE..=MAX_MOVE).contains(nth)).map(Way::By);
            let way = WAYS.iter().find(|(name, _)| *name == way).map(|(_, way)| *way).or_else(by)?;
            let onto = onto.parse().ok().filter(|kind| !matches!(kind, DayKind::Holiday | DayKind::NotWorking))?;
            Some(Self { way, onto })
        };
        read().ok_or_else(|| refuse(format!("\"{text}\" is not a move")))
    }
}
