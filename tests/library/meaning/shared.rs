//! Meanings in which one run of words is about two parts, or narrows a part from afar.

use chrono::{TimeDelta, Weekday};
use fastrand::Rng;

use super::wording::{Order, clock, days, either, month, part, weekdays};
use super::{Days, Except, Meaning, Part, Times, WEEK, some_date, some_of, today};

pub fn said_once(rng: &mut Rng) -> (Meaning, String) {
    [a_time, a_part_of_the_day, every_year, only_on_weekdays, the_next_day][rng.usize(..5)](rng)
}

fn a_time(rng: &mut Rng) -> (Meaning, String) {
    let minutes = rng.u32(6..22) * 60;
    let weekly = Days::EveryNthWeek(1, some_of(rng, &WEEK, 2));
    let monthly = Days::OfTheMonth(some_of(rng, &[3, 10, 22, -1], 2));
    let (a, b, at) = (days(&weekly, false, rng), days(&monthly, false, rng), clock(minutes, rng));
    let text =
        either!(rng, "{a} and {b} at {at}", "{b} and {a}, at {at}", "at {at} {a} and {b}", "{a} at {at} and {b}");
    (Meaning::of([weekly, monthly].map(|days| Part { days, times: Times::At(vec![minutes]) }).to_vec()), text)
}

fn a_part_of_the_day(rng: &mut Rng) -> (Meaning, String) {
    let (hour, both) = (rng.u32(6..9), Days::Once(vec![today(), today() + TimeDelta::days(1)]));
    let (times, said) = match rng.bool() {
        true => (Times::At(vec![(hour + 12) * 60]), format!("at {hour}")),
        false => (
            Times::Window { from: (hour + 12) * 60, to: 22 * 60, step: 30 },
            format!("every 30 mins from {hour}pm to 10pm"),
        ),
    };
    let text = either!(rng, "{said} tonight and tomorrow night", "this evening and tomorrow evening {said}");
    (Meaning::of(vec![Part { days: both, times }]), text)
}

fn every_year(rng: &mut Rng) -> (Meaning, String) {
    let mut season = |minutes| {
        let (day, first, length) = (WEEK[rng.usize(..7)], rng.u32(..12), rng.u32(2..7));
        let months: Vec<u32> = (first..=first + length).map(|month| month % 12 + 1).collect();
        let (from, to) = (month(months[0], rng), month(months[length as usize], rng));
        let words = format!("{} at {} from {from} through {to}", weekdays(&[day], "s", rng), clock(minutes, rng));
        (Part { days: Days::WeekdayInMonths(day, months), times: Times::At(vec![minutes]) }, words)
    };
    let ((first, a), (second, b)) = (season(16 * 60), season(19 * 60));
    (
        Meaning::of(vec![first, second]),
        either!(rng, "{a}, and {b}, every year", "{a} and {b} each year", "every year, {a} and {b}"),
    )
}

fn the_next_day(rng: &mut Rng) -> (Meaning, String) {
    let day = some_date(rng, 2..200);
    let on = |day, minutes| Part { days: Days::Once(vec![day]), times: Times::At(vec![minutes]) };
    let first = part(&on(day, 19 * 60), Order::DaysFirst, true, rng);
    let text = either!(
        rng,
        "{first} and again at 6:30 the next morning",
        "{first} and the day after at 6:30am",
        "{first}, then 6:30am the following day"
    );
    (Meaning::of(vec![on(day, 19 * 60), on(day + TimeDelta::days(1), 390)]), text)
}

fn only_on_weekdays(rng: &mut Rng) -> (Meaning, String) {
    let monthly = Part { days: Days::OfTheMonth(some_of(rng, &[7, 14, 21, 28], 3)), times: Times::At(vec![22 * 60]) };
    let words = part(&monthly, Order::DaysFirst, true, rng);
    let except = vec![Except::Weekday(Weekday::Sat), Except::Weekday(Weekday::Sun)];
    let text =
        either!(rng, "{words}, but only on weekdays", "{words} only on mon-fri", "{words}, unless it is a weekend");
    (Meaning { except, ..Meaning::of(vec![monthly]) }, text)
}
