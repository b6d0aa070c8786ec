//! Moves a day by working days, as in "or the next working day" and "3 working days before".

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use chrono::NaiveDate;

use crate::base::problem::{Problem, refuse};
use crate::holidays::{DayKind, Workdays};

/// The most working days by which a rule's days can be moved, which is about a year.
pub const MAX_MOVE: i32 = 260;

/// Written like `NEXT,WORKING` or `-3,WEEKDAY`. A move keeps days in order, though two may land on the same day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub way: Way,
    /// The kind of day that it lands on. That is never holidays or days off, since a search for one might not end.
    pub onto: DayKind,
}

/// All but `By` leave a day where it is if it is already of the wanted kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Next,
    Previous,
    /// The earlier of two that are equally near.
    Nearest,
    By(i32),
}

impl Move {
    /// Whether it moves only a day that is not of the kind.
    pub fn is_if_need_be(self) -> bool {
        !matches!(self.way, Way::By(_))
    }

    /// The day that a day is moved to.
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

    /// A range that holds every day that could be moved onto `day`. For "or the next working day" and a Monday, it runs
    /// from the Friday before to the Tuesday after.
    pub(super) fn sources(self, day: NaiveDate, workdays: &Workdays) -> RangeInclusive<NaiveDate> {
        let step = |from, nth| workdays.step(self.onto, from, nth).unwrap_or(from);
        let centre = if let Way::By(nth) = self.way { step(day, -nth) } else { day };
        step(centre, -1)..=step(centre, 1)
    }

    fn parse(text: &str) -> Option<Self> {
        let (way, onto) = text.split_once(',')?;
        let way = match way {
            "NEXT" => Way::Next,
            "PREVIOUS" => Way::Previous,
            "NEAREST" => Way::Nearest,
            number
                if let Ok(nth) = number.parse()
                    && (-MAX_MOVE..=MAX_MOVE).contains(&nth) =>
            {
                Way::By(nth)
            }
            _ => return None,
        };
        match onto.parse().ok()? {
            DayKind::Holiday | DayKind::NotWorking => None,
            onto => Some(Self { way, onto }),
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.way {
            Way::Next => write!(f, "NEXT,{}", self.onto),
            Way::Previous => write!(f, "PREVIOUS,{}", self.onto),
            Way::Nearest => write!(f, "NEAREST,{}", self.onto),
            Way::By(nth) => write!(f, "{nth},{}", self.onto),
        }
    }
}

impl FromStr for Move {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        Self::parse(text).ok_or_else(|| refuse(format!("\"{text}\" is not a move")))
    }
}
