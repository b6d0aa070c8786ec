//! Working days, moves, offsets and cycles, worked out a day at a time from a list of holidays.

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};
use fastrand::Rng;

use super::wording::{either, nth_weekday, ordinal};
use super::{WEEK, is_nth, is_weekday, some_nth};

/// England's bank holidays that fall on a weekday or that have a substitute, from late 2026 to the horizon and past it.
const HOLIDAYS: &str = "2026-12-25 2026-12-26 2026-12-28 2027-01-01 2027-03-26 2027-03-29 2027-05-03 2027-05-31 \
    2027-08-30 2027-12-25 2027-12-26 2027-12-27 2027-12-28 2028-01-01 2028-01-03 2028-04-14 2028-04-17 2028-05-01 \
    2028-05-29 2028-08-28";

#[derive(Clone, Debug, PartialEq)]
pub enum Working {
    EveryNth(usize),
    /// Below zero counts from the end.
    NthOfTheMonth(i32),
    /// A day of the month, or else the next working day (1) or the one before (-1).
    Rolled(u32, i64),
    /// Some working days from a day of the month.
    FromADay(u32, i64),
    /// Some working days from an nth weekday.
    FromAWeekday(i32, Weekday, i64),
    /// Days on and days off.
    Cycle(i64, i64),
}

pub fn is_holiday(day: NaiveDate) -> bool {
    static ALL: std::sync::LazyLock<Vec<NaiveDate>> =
        std::sync::LazyLock::new(|| HOLIDAYS.split_whitespace().map(|day| day.parse().unwrap()).collect());
    ALL.contains(&day)
}

fn is_working(day: NaiveDate) -> bool {
    is_weekday(day) && !is_holiday(day)
}

pub fn is_near_a_day_off(day: NaiveDate) -> bool {
    (-1..=1).any(|by| !is_working(day + TimeDelta::days(by)))
}

/// The working days after a day, or before it for a negative way.
fn working_days_from(day: NaiveDate, way: i64) -> impl Iterator<Item = NaiveDate> {
    (1..).map(move |by| day + TimeDelta::days(by * way.signum())).filter(|other| is_working(*other))
}

impl Working {
    pub fn draw(rng: &mut Rng) -> Self {
        let (day, way) = ([1, 3, 15, 25, 28][rng.usize(..5)], [-1, 1][rng.usize(..2)]);
        match rng.u8(..8) {
            0 => Self::EveryNth(1),
            1 => Self::EveryNth(rng.usize(2..12)),
            2 => Self::NthOfTheMonth([1, 2, 5, -1][rng.usize(..4)]),
            3 | 4 => Self::Rolled(day, way),
            5 => Self::FromADay(day, way * rng.i64(2..8)),
            6 => Self::FromAWeekday(some_nth(rng), WEEK[rng.usize(..7)], way * rng.i64(2..5)),
            _ => [Self::Cycle(21, 7), Self::Cycle(4, 3), Self::Cycle(14, 14)][rng.usize(..3)].clone(),
        }
    }

    pub fn could_have(&self, day: NaiveDate) -> bool {
        let nearby = || (-20..=20).map(|by| day + TimeDelta::days(by));
        let lands_here =
            |from: NaiveDate, by: i64| working_days_from(from, by).nth(by.unsigned_abs() as usize - 1) == Some(day);
        match *self {
            Self::Cycle(..) => true,
            _ if !is_working(day) => false,
            Self::EveryNth(_) => true,
            Self::NthOfTheMonth(nth) => {
                let others = working_days_from(day, -i64::from(nth)).take_while(|other| other.month() == day.month());
                others.count() + 1 == nth.unsigned_abs() as usize
            }
            Self::Rolled(number, way) => {
                day.day() == number
                    || nearby().any(|from| from.day() == number && !is_working(from) && lands_here(from, way))
            }
            Self::FromADay(number, by) => nearby().any(|from| from.day() == number && lands_here(from, by)),
            Self::FromAWeekday(nth, weekday, by) => {
                nearby().any(|from| is_nth(from, nth, weekday) && lands_here(from, by))
            }
        }
    }

    pub fn is_in_turn(&self, day: NaiveDate, first: NaiveDate) -> bool {
        match *self {
            Self::EveryNth(nth @ 2..) => {
                working_days_from(first, 1).take_while(|other| *other <= day).count() % nth == 0
            }
            Self::Cycle(on, off) => (day - first).num_days() % (on + off) < on,
            _ => true,
        }
    }

    pub fn words(&self, of_months: &str, rng: &mut Rng) -> String {
        let noun = either!(rng, "working day", "work day", "workday");
        let offset = |by: i64| format!("{} {noun}s {}", by.abs(), if by < 0 { "before" } else { "after" });
        match *self {
            Self::EveryNth(1) => either!(rng, "every {noun}", "on {noun}s", "each {noun}"),
            Self::EveryNth(nth) => format!("every {nth} {noun}s"),
            Self::NthOfTheMonth(nth) => {
                let which = if nth < 0 { "last".into() } else { ordinal(nth as u32) };
                either!(rng, "the {which} {noun} {of_months}", "monthly on the {which} {noun}")
            }
            Self::Rolled(day, way) => {
                let (day, (beside, side, edge)) =
                    (ordinal(day), if way < 0 { ("previous", "before", "last") } else { ("next", "after", "first") });
                either!(
                    rng,
                    "monthly on the {day} or the {beside} {noun}",
                    "on the {day} {of_months}, or the {noun} {side}",
                    "the {day} {of_months} or the {beside} {noun} if it falls on a weekend or holiday",
                    "the {edge} {noun} on or {side} the {day} {of_months}",
                )
            }
            Self::FromADay(day, by) => format!("{} the {} {of_months}", offset(by), ordinal(day)),
            Self::FromAWeekday(nth, day, by) => {
                format!("{} the {} {of_months}", offset(by), nth_weekday(nth, day, rng))
            }
            Self::Cycle(on, off) => {
                either!(
                    rng,
                    "{on} days on, {off} days off",
                    "{on} on {off} off",
                    "daily for {on} days then {off} days off"
                )
            }
        }
    }
}
