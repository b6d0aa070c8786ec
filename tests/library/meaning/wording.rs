//! A meaning in English, in one of the many ways and orders that people use.

use chrono::Weekday::{Fri, Mon, Wed};
use chrono::{Datelike, NaiveDate, Weekday};
use fastrand::Rng;

use super::{Days, End, Except, Meaning, Part, Times, WEEK};

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// One of some ways to say it.
macro_rules! either {
    ($rng:expr, $($way:literal),+ $(,)?) => {{
        let ways = [$(format!($way)),+];
        ways[$rng.usize(..ways.len())].clone()
    }};
}
pub(super) use either;

pub fn words(meaning: &Meaning, rng: &mut Rng) -> String {
    worded(meaning, meaning.parts.len() == 1, rng)
}

/// Words that another schedule will stand beside.
pub fn words_to_join(meaning: &Meaning, rng: &mut Rng) -> String {
    worded(meaning, false, rng)
}

fn worded(meaning: &Meaning, is_alone: bool, rng: &mut Rng) -> String {
    let times_first = rng.u8(..4) == 0;
    let order = if times_first { Order::TimesFirst } else { Order::DaysFirst };
    let parts: Vec<String> = meaning.parts.iter().map(|each| part(each, order, is_alone, rng)).collect();
    let mut limits = match (meaning.start, meaning.end) {
        (Some(first), Some(End::Until(last))) if rng.bool() => {
            let (first, last) = (date(first, false, rng), date(last, true, rng));
            vec![either!(rng, "from {first} to {last}", "between {first} and {last}", "from {first} through {last}")]
        }
        (start, end) => {
            start.map(|start| start_words(start, rng)).into_iter().chain(end.map(|end| end_words(end, rng))).collect()
        }
    };
    // Of one part, the limits can stand between its days and its times.
    if let ([Part { days: only, times: Times::At(minutes) }], true) = (&meaning.parts[..], is_alone && rng.u8(..3) == 0)
    {
        limits.extend((!meaning.except.is_empty()).then(|| exception_words(&meaning.except, rng) + ","));
        let clocks: Vec<String> = minutes.iter().map(|minutes| clock(*minutes, rng)).collect();
        let times = clocks.join(&either!(rng, " and ", " and at ", " and again at "));
        return format!("{} {} at {times}", days(only, is_alone, rng), limits.join(" "));
    }
    let mut text = list(parts, rng);
    if let Some(limit) = limits.pop_if(|limit| !limit.contains("times") && rng.u8(..4) == 0) {
        text = format!("{limit}, {text}");
    }
    if !meaning.except.is_empty() {
        limits.push(exception_words(&meaning.except, rng));
    }
    rng.shuffle(&mut limits);
    for limit in limits {
        text += if rng.bool() { ", " } else { " " };
        text += &limit;
    }
    text
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    DaysFirst,
    TimesFirst,
}

pub(super) fn part(part: &Part, order: Order, is_alone: bool, rng: &mut Rng) -> String {
    let days = days(&part.days, is_alone, rng);
    let times = match &part.times {
        Times::At(minutes) => {
            let clocks = list(minutes.iter().map(|minutes| clock(*minutes, rng)).collect(), rng);
            either!(rng, "at {clocks}", "at {clocks}", "@ {clocks}")
        }
        Times::Window { from, to, step } => {
            let (from, to) = (clock(*from, rng), clock(*to, rng));
            let step = match step {
                30 => either!(rng, "every 30 minutes", "every half hour", "every 30 min"),
                60 => either!(rng, "every hour", "hourly"),
                _ => either!(rng, "every 2 hours", "every other hour", "every two hours"),
            };
            either!(
                rng,
                "{step} from {from} to {to}",
                "{step} between {from} and {to}",
                "from {from} until {to} {step}"
            )
        }
    };
    match &part.days {
        _ if order == Order::TimesFirst => format!("{times} {days}"),
        Days::Once(dates) if dates.len() > 1 => {
            either!(rng, "{days} {times}", "{days}, each {times}", "{days}, all {times}")
        }
        _ => format!("{days} {times}"),
    }
}

/// Beside other parts, a date without a year could be one more of their yearly ones.
pub(super) fn days(days: &Days, is_alone: bool, rng: &mut Rng) -> String {
    let of_months = either!(rng, "of every month", "of each month", "of the month");
    match days {
        Days::EveryNthDay(1) => either!(rng, "daily", "every day", "each day"),
        Days::EveryNthDay(2) => either!(rng, "every other day", "every 2 days", "on alternate days"),
        Days::EveryNthDay(count) => format!("every {count} days"),
        Days::EveryNthWeek(1, days) if days[..] == WEEK[..5] => {
            either!(rng, "weekdays", "every weekday", "mon-fri", "monday to friday")
        }
        Days::EveryNthWeek(1, days) if days[..] == WEEK[5..] => {
            either!(rng, "weekends", "on weekends", "every weekend")
        }
        Days::EveryNthWeek(1, days)
            if days.len() > 1 && days.iter().all(|day| [Mon, Wed, Fri].contains(day)) && rng.bool() =>
        {
            format!("every {}", days.iter().map(|day| day.to_string()[..1].to_owned()).collect::<Vec<_>>().join("/"))
        }
        Days::EveryNthWeek(1, days) => {
            let (each, plural) = (weekdays(days, "", rng), weekdays(days, "s", rng));
            either!(rng, "every {each}", "each {each}", "{plural}", "on {plural}", "weekly on {each}")
        }
        Days::EveryNthWeek(count, days) => match (count, weekdays(days, "", rng)) {
            (2, days) => either!(rng, "every other {days}", "every 2 weeks on {days}", "fortnightly on {days}"),
            (6, days) => either!(rng, "every sixth {days}", "every 6 weeks on {days}"),
            (_, days) => format!("every {count} weeks on {days}"),
        },
        Days::WeekdayInMonths(day, months) => {
            let (day, months) =
                (weekdays(&[*day], "", rng), list(months.iter().map(|number| month(*number, rng)).collect(), rng));
            either!(rng, "every {day} in {months}", "each {day} during {months}")
        }
        Days::OfTheMonth(numbers) => {
            let named =
                numbers.iter().map(|number| if *number < 0 { "last day".into() } else { ordinal(*number as u32) });
            let days = list(named.collect(), rng);
            either!(rng, "monthly on the {days}", "every month on the {days}", "on the {days} {of_months}")
        }
        Days::FirstFew(count) => {
            let last = ordinal(*count);
            either!(
                rng,
                "the first {count} days {of_months}",
                "the 1st to {last} {of_months}",
                "monthly from the 1st to the {last}"
            )
        }
        Days::NthWeekday(number, day) => {
            let which = nth_weekday(*number, *day, rng);
            either!(rng, "the {which} {of_months}", "monthly on the {which}", "every {which} of the month")
        }
        Days::DayBeforeNthWeekday(number, day) => {
            format!("the day before the {} {of_months}", nth_weekday(*number, *day, rng))
        }
        Days::LastWeekday => either!(rng, "the last weekday {of_months}", "monthly on the last weekday"),
        Days::Working(working) => working.words(&of_months, rng),
        Days::Yearly(dates) => {
            let is_day_first = rng.bool();
            let dates = list(dates.iter().map(|(month, day)| day_of(*month, *day, is_day_first, rng)).collect(), rng);
            either!(rng, "every {dates}", "every year on {dates}", "annually on {dates}")
        }
        Days::Once(days) => {
            let (is_day_first, year) = (rng.bool(), if is_alone { "" } else { " 2027" });
            let dates = days.iter().map(|day| day_of(day.month(), day.day(), is_day_first, rng)).collect();
            format!("on {}{year}", list(dates, rng))
        }
    }
}

fn start_words(day: NaiveDate, rng: &mut Rng) -> String {
    let (before, day) = (date(day.pred_opt().unwrap(), false, rng), date(day, false, rng));
    either!(rng, "starting {day}", "from {day}", "beginning on {day}", "after {before}")
}

fn end_words(end: End, rng: &mut Rng) -> String {
    match end {
        End::Until(day) => {
            let (after, day) = (date(day.succ_opt().unwrap(), false, rng), date(day, false, rng));
            either!(rng, "until {day}", "till {day}", "ending {day}", "before {after}")
        }
        End::Weeks(weeks) => format!("for {weeks} weeks"),
        End::Count(count) => either!(rng, "{count} times in all", "for {count} times", "for a total of {count} times"),
    }
}

pub fn exception_words(all: &[Except], rng: &mut Rng) -> String {
    let lead = either!(rng, "except", "excluding", "but not", "apart from", "skipping");
    let each = all.iter().map(|except| match *except {
        Except::Weekday(day) => weekdays(&[day], "s", rng),
        Except::Evenings(day) => format!("{} evenings", weekdays(&[day], "", rng)),
        Except::Date(day) => date(day, true, rng),
        Except::Dates(first, last) => {
            let (first, last) = (date(first, false, rng), date(last, true, rng));
            either!(rng, "{first} to {last}", "{first} - {last}", "{first} through {last}")
        }
        Except::DayOfMonth(number) => {
            let day = ordinal(number);
            // "The 3rd and 9 May" is two days in May.
            if all.len() == 1 {
                either!(rng, "the {day}", "on the {day}")
            } else {
                either!(rng, "on the {day} of the month", "the {day} of each month")
            }
        }
        Except::NthWeekday(number, day) => format!("the {} of the month", nth_weekday(number, day, rng)),
        Except::Month(number) => format!("in {}", month(number, rng)),
        Except::ThisMonth(number) => {
            let month = month(number, rng);
            either!(rng, "this {month}", "in {month} 2027")
        }
        Except::Holidays => either!(rng, "holidays", "on public holidays", "bank holidays"),
        Except::EachYear(month, day) => format!("{} every year", day_of(month, day, rng.bool(), rng)),
    });
    format!("{lead} {}", each.collect::<Vec<_>>().join(" and "))
}

fn list(mut items: Vec<String>, rng: &mut Rng) -> String {
    let last = items.pop().unwrap();
    if items.is_empty() { last } else { format!("{} {} {last}", items.join(", "), either!(rng, "and", "and", "&")) }
}

pub(super) fn weekdays(days: &[Weekday], ending: &str, rng: &mut Rng) -> String {
    let length = if ending.is_empty() && rng.u8(..3) == 0 { 3 } else { 9 };
    let name =
        |day: &Weekday| WEEKDAYS[day.num_days_from_monday() as usize].chars().take(length).collect::<String>() + ending;
    list(days.iter().map(name).collect(), rng)
}

pub(super) fn nth_weekday(number: i32, day: Weekday, rng: &mut Rng) -> String {
    let which = match number {
        -1 => "last".into(),
        _ if rng.bool() => ordinal(number as u32),
        _ => ["first", "second", "third", "fourth"][number as usize - 1].into(),
    };
    format!("{which} {}", weekdays(&[day], "", rng))
}

pub(super) fn month(number: u32, rng: &mut Rng) -> String {
    MONTHS[number as usize - 1].chars().take(if rng.bool() { 3 } else { 9 }).collect()
}

pub(super) fn ordinal(number: u32) -> String {
    let ending = match number {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

fn day_of(number: u32, day: u32, is_day_first: bool, rng: &mut Rng) -> String {
    let (month, nth) = (month(number, rng), ordinal(day));
    if is_day_first {
        either!(rng, "{day} {month}", "{nth} {month}", "{nth} of {month}")
    } else {
        either!(rng, "{month} {day}", "{month} {nth}")
    }
}

fn date(date: NaiveDate, needs_year: bool, rng: &mut Rng) -> String {
    let day = day_of(date.month(), date.day(), rng.bool(), rng);
    match rng.u8(..6) {
        0 => date.to_string(),
        1 => format!("{day} {}", date.year()),
        _ if needs_year => format!("{day} {}", date.year()),
        _ => day,
    }
}

pub(super) fn clock(minutes: u32, rng: &mut Rng) -> String {
    let (hour, minute) = (minutes / 60, minutes % 60);
    let (short, half) = ((hour + 11) % 12 + 1, if hour < 12 { "am" } else { "pm" });
    match (hour, minute) {
        (12, 0) => either!(rng, "noon", "12pm", "12:00"),
        (_, 0) => either!(rng, "{short}{half}", "{short} {half}", "{hour:02}:00"),
        _ => either!(rng, "{short}:{minute:02}{half}", "{short}.{minute:02} {half}", "{hour:02}:{minute:02}"),
    }
}
