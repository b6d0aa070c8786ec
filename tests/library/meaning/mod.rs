//! Schedules as plain data, drawn at random, and their times worked out day by day. It shares no code with nudj.

mod shared;
mod wording;
mod working;

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta, Weekday};
use fastrand::Rng;

pub use shared::said_once;
pub use wording::{exception_words, words, words_to_join};
pub use working::Working;

const WEEK: [Weekday; 7] =
    [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri, Weekday::Sat, Weekday::Sun];

fn today() -> NaiveDate {
    NaiveDate::from_ymd_opt(2027, 1, 13).unwrap()
}

fn now() -> NaiveDateTime {
    today().and_hms_opt(10, 0, 0).unwrap()
}

/// Times are compared up to the end of this day.
pub fn horizon() -> NaiveDate {
    NaiveDate::from_ymd_opt(2028, 6, 30).unwrap()
}

#[derive(Clone, Debug)]
pub struct Meaning {
    pub parts: Vec<Part>,
    pub start: Option<NaiveDate>,
    pub end: Option<End>,
    pub except: Vec<Except>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub days: Days,
    pub times: Times,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Days {
    EveryNthDay(i64),
    EveryNthWeek(i64, Vec<Weekday>),
    WeekdayInMonths(Weekday, Vec<u32>),
    /// Below zero counts from the end.
    OfTheMonth(Vec<i32>),
    FirstFew(u32),
    NthWeekday(i32, Weekday),
    DayBeforeNthWeekday(i32, Weekday),
    LastWeekday,
    Working(Working),
    /// Months and days.
    Yearly(Vec<(u32, u32)>),
    Once(Vec<NaiveDate>),
}

/// In minutes of the day.
#[derive(Clone, Debug, PartialEq)]
pub enum Times {
    At(Vec<u32>),
    Window { from: u32, to: u32, step: u32 },
}

#[derive(Clone, Copy, Debug)]
pub enum End {
    Until(NaiveDate),
    Weeks(i64),
    Count(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Except {
    Weekday(Weekday),
    Evenings(Weekday),
    Date(NaiveDate),
    Dates(NaiveDate, NaiveDate),
    DayOfMonth(u32),
    NthWeekday(i32, Weekday),
    Month(u32),
    ThisMonth(u32),
    EachYear(u32, u32),
    Holidays,
}

fn is_nth(day: NaiveDate, nth: i32, weekday: Weekday) -> bool {
    let is_last = (day + TimeDelta::days(7)).month() != day.month();
    day.weekday() == weekday && if nth < 0 { is_last } else { (day.day() as i32 - 1) / 7 + 1 == nth }
}

fn is_weekday(day: NaiveDate) -> bool {
    day.weekday().number_from_monday() <= 5
}

impl Days {
    /// Whether it would have a day, if it left out no day or week.
    fn could_have(&self, day: NaiveDate) -> bool {
        let tomorrow = day + TimeDelta::days(1);
        match self {
            Self::EveryNthDay(_) => true,
            Self::EveryNthWeek(_, weekdays) => weekdays.contains(&day.weekday()),
            Self::WeekdayInMonths(weekday, months) => day.weekday() == *weekday && months.contains(&day.month()),
            Self::OfTheMonth(days) => days.contains(&(day.day() as i32)) || days.contains(&-1) && tomorrow.day() == 1,
            Self::FirstFew(count) => day.day() <= *count,
            Self::NthWeekday(nth, weekday) => is_nth(day, *nth, *weekday),
            Self::DayBeforeNthWeekday(nth, weekday) => is_nth(tomorrow, *nth, *weekday),
            Self::Working(working) => working.could_have(day),
            Self::LastWeekday => {
                is_weekday(day) && tomorrow.iter_days().find(|later| is_weekday(*later)).unwrap().month() != day.month()
            }
            Self::Yearly(dates) => dates.contains(&(day.month(), day.day())),
            Self::Once(dates) => dates.contains(&day),
        }
    }

    fn is_in_turn(&self, day: NaiveDate, first: NaiveDate) -> bool {
        let monday = |day: NaiveDate| day - TimeDelta::days(day.weekday().num_days_from_monday().into());
        match self {
            Self::EveryNthDay(interval) => (day - first).num_days() % interval == 0,
            Self::EveryNthWeek(interval, _) => (monday(day) - monday(first)).num_weeks() % interval == 0,
            Self::Working(working) => working.is_in_turn(day, first),
            _ => true,
        }
    }
}

impl Times {
    fn minutes(&self) -> Vec<u32> {
        match self {
            Self::At(minutes) => minutes.clone(),
            Self::Window { from, to, step } => (*from..=*to).step_by(*step as usize).collect(),
        }
    }
}

impl Except {
    fn covers(&self, wall: NaiveDateTime) -> bool {
        let day = wall.date();
        match *self {
            Self::Weekday(weekday) => day.weekday() == weekday,
            Self::Evenings(weekday) => day.weekday() == weekday && wall >= day.and_hms_opt(17, 0, 0).unwrap(),
            Self::Date(date) => day == date,
            Self::Dates(first, last) => first <= day && day <= last,
            Self::DayOfMonth(number) => day.day() == number,
            Self::NthWeekday(nth, weekday) => is_nth(day, nth, weekday),
            Self::Month(month) => day.month() == month,
            Self::ThisMonth(month) => day.month() == month && day.year() == 2027,
            Self::EachYear(month, number) => (day.month(), day.day()) == (month, number),
            Self::Holidays => working::is_holiday(day),
        }
    }

    pub fn draw(rng: &mut Rng) -> Self {
        let (weekday, date) = (WEEK[rng.usize(..7)], some_date(rng, 2..200));
        match rng.u8(..10) {
            0 => Self::Weekday(weekday),
            1 => Self::Evenings(weekday),
            2 => Self::Date(date),
            3 => Self::Dates(date, date + TimeDelta::days(rng.i64(2..20))),
            4 => Self::DayOfMonth(rng.u32(1..=28)),
            5 => Self::NthWeekday(some_nth(rng), weekday),
            6 => Self::Month(rng.u32(1..=12)),
            7 => Self::ThisMonth(rng.u32(2..=12)),
            8 => Self::Holidays,
            _ => Self::EachYear(date.month(), date.day()),
        }
    }
}

fn some_date(rng: &mut Rng, days_ahead: std::ops::Range<i64>) -> NaiveDate {
    today() + TimeDelta::days(rng.i64(days_ahead))
}

fn some_nth(rng: &mut Rng) -> i32 {
    [1, 2, 3, 4, -1][rng.usize(..5)]
}

/// From one to `most` of the choices, in their order.
fn some_of<T: Copy>(rng: &mut Rng, choices: &[T], most: usize) -> Vec<T> {
    let how_many = rng.usize(1..=most);
    let mut indexes = rng.choose_multiple(0..choices.len(), how_many);
    indexes.sort_unstable();
    indexes.into_iter().map(|index| choices[index]).collect()
}

impl Part {
    pub fn draw(rng: &mut Rng, may_be_once: bool) -> Self {
        let weekday = WEEK[rng.usize(..7)];
        let days = match rng.u8(..if may_be_once { 22 } else { 19 }) {
            0 | 1 => Days::EveryNthDay(1),
            2 => Days::EveryNthDay(rng.i64(2..6)),
            3..=5 => Days::EveryNthWeek(1, some_of(rng, &WEEK, 3)),
            6 => Days::EveryNthWeek(1, if rng.bool() { WEEK[..5].to_vec() } else { WEEK[5..].to_vec() }),
            7 => Days::EveryNthWeek([2, 2, 3, 6][rng.usize(..4)], some_of(rng, &WEEK, 2)),
            8 => Days::OfTheMonth(some_of(rng, &[1, 3, 10, 15, 22, 28, -1], 2)),
            9 => Days::NthWeekday(some_nth(rng), weekday),
            10 => [Days::FirstFew(rng.u32(2..6)), Days::LastWeekday][rng.usize(..2)].clone(),
            11 => Days::Yearly(some_of(rng, &[(1, 31), (3, 3), (4, 30), (7, 31), (10, 15)], 3)),
            12 => Days::WeekdayInMonths(weekday, some_of(rng, &[2, 3, 5, 6, 9, 12], 2)),
            13 => Days::DayBeforeNthWeekday(some_nth(rng), weekday),
            14..=18 => Days::Working(Working::draw(rng)),
            _ => Days::Once((0..rng.i64(1..4)).map(|nth| some_date(rng, nth * 40 + 2..nth * 40 + 40)).collect()),
        };
        let (from, step) = (rng.u32(6..14) * 60, [30, 60, 120][rng.usize(..3)]);
        let times = match rng.u8(..6) {
            0 if !matches!(days, Days::Once(_)) => Times::Window { from, to: from + rng.u32(3..9) * 60, step },
            _ => Times::At(some_of(rng, &[360, 450, 480, 615, 720, 840, 1050, 1140, 1305], 2)),
        };
        Self { days, times }
    }

    /// An interval is counted from the first time that the part could have.
    fn times(&self, start: Option<NaiveDate>) -> Vec<NaiveDateTime> {
        let start = start.filter(|_| !matches!(self.days, Days::Once(_))).unwrap_or(today());
        let days = start.iter_days().take_while(|day| *day <= horizon()).filter(|day| self.days.could_have(*day));
        let on = |day: NaiveDate| {
            self.times.minutes().into_iter().map(move |at| day.and_hms_opt(at / 60, at % 60, 0).unwrap())
        };
        let mut all: Vec<NaiveDateTime> = days.flat_map(on).filter(|wall| *wall > now()).collect();
        let first = all.first().map_or(start, |first| first.date());
        all.retain(|wall| self.days.is_in_turn(wall.date(), first));
        all
    }
}

impl Meaning {
    /// One in which every part and every exception makes a difference.
    pub fn draw(rng: &mut Rng) -> Self {
        loop {
            let how_many = [1, 1, 2, 2, 3][rng.usize(..5)];
            let start = (rng.u8(..3) == 0).then(|| some_date(rng, 2..90));
            let end = match rng.u8(..8) {
                0 | 1 => Some(End::Until(some_date(rng, 100..340))),
                2 => Some(End::Weeks(rng.i64(2..30))),
                3 => Some(End::Count(rng.usize(4..30))),
                _ => None,
            };
            let except: Vec<Except> = (0..[0, 0, 1, 1, 2][rng.usize(..5)]).map(|_| Except::draw(rng)).collect();
            let is_plain = start.is_none() && end.is_none() && except.is_empty();
            let parts = (0..how_many).map(|index| Part::draw(rng, (index > 0 || how_many == 1) && is_plain)).collect();
            let meaning = Self { parts, start, end, except };
            if meaning.all_of_it_counts() {
                return meaning;
            }
        }
    }

    pub fn of(parts: Vec<Part>) -> Self {
        Self { parts, start: None, end: None, except: Vec::new() }
    }

    /// Whether two parts have their days or a time in common.
    pub fn says_twice(&self) -> bool {
        let alike =
            |a: &Part, b: &Part| a.days == b.days || a.times.minutes().iter().any(|at| b.times.minutes().contains(at));
        (1..self.parts.len()).any(|index| self.parts[..index].iter().any(|earlier| alike(earlier, &self.parts[index])))
    }

    /// Whether a yearly date has none of the times.
    pub fn has_a_date_that_never_comes(&self) -> bool {
        let dates: Vec<_> = self.times().iter().map(|wall| (wall.month(), wall.day())).collect();
        self.parts
            .iter()
            .any(|part| matches!(&part.days, Days::Yearly(own) if own.iter().any(|it| !dates.contains(it))))
    }

    fn all_of_it_counts(&self) -> bool {
        let (mut lesser, times) = (Vec::new(), self.times());
        for index in 0..self.parts.len() {
            lesser.push(self.clone());
            lesser.last_mut().unwrap().parts.remove(index);
        }
        for index in 0..self.except.len() {
            lesser.push(self.clone());
            lesser.last_mut().unwrap().except.remove(index);
        }
        lesser.extend(self.start.map(|_| Self { start: None, ..self.clone() }));
        lesser.extend(self.end.map(|_| Self { end: None, ..self.clone() }));
        let fires = |part: &Part| part.times(self.start).iter().any(|wall| times.binary_search(wall).is_ok());
        let bounds = self.start.into_iter().chain(times.last().map(|last| last.date()).filter(|_| self.end.is_some()));
        let has_a_move = self.parts.iter().any(|part| matches!(part.days, Days::Working(Working::Rolled(..))));
        // Whether a bound or a month is of the day before or after it is moved has tests of its own.
        let is_of_a_month = |except: &Except| matches!(except, Except::Month(_));
        let last = if let Some(End::Until(last)) = self.end { Some(last) } else { None };
        let is_near_a_move =
            bounds.chain(last).any(working::is_near_a_day_off) || matches!(self.end, Some(End::Weeks(_)));
        if has_a_move && (is_near_a_move || self.except.iter().any(is_of_a_month)) {
            return false;
        }
        self.parts.iter().all(fires) && lesser.iter().all(|lesser| lesser.times() != times)
    }

    pub fn times(&self) -> Vec<NaiveDateTime> {
        let mut all: Vec<NaiveDateTime> = self.parts.iter().flat_map(|part| part.times(self.start)).collect();
        all.sort_unstable();
        all.dedup();
        let first_day = all.first().map_or(today(), |first| first.date());
        all.retain(|wall| !self.except.iter().any(|except| except.covers(*wall)));
        match self.end {
            Some(End::Until(last)) => all.retain(|wall| wall.date() <= last),
            Some(End::Weeks(weeks)) => all.retain(|wall| wall.date() < first_day + TimeDelta::weeks(weeks)),
            Some(End::Count(count)) => all.truncate(count),
            None => {}
        }
        all
    }
}
