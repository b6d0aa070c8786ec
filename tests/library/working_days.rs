//! Working days, moves and cycles under the calendar rules.

use chrono::{Datelike, NaiveDate, TimeDelta};
use nudj::holidays::{DayKind, Region, Workdays, WorkdaysKey};
use nudj::phrase::{self, Reading};
use nudj::schedule::{Series, Setting};

use crate::support::{Judged, instant, notes, setting, walls};

fn setting_in(region: &str) -> Setting {
    Setting { region: Some(region.into()), ..setting() }
}

fn read(region: &str, text: &str) -> Reading {
    phrase::read(text, &setting_in(region), None).unwrap_or_else(|problem| panic!("{text}: {problem}"))
}

fn days(region: &str, text: &str, count: usize) -> String {
    walls(&read(region, text), count).iter().map(|wall| &wall[2..10]).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_region_has_its_own_weekend_and_its_worked_weekend_days() {
    assert_eq!(days("IL", "every working day", 4), "27-01-14 27-01-17 27-01-18 27-01-19");
    assert_eq!(days("IL", "first working day of every week", 2), "27-01-17 27-01-24");
    assert_eq!(days("IL", "every weekday", 3), "27-01-14 27-01-15 27-01-18");
    let china = Workdays::new(&WorkdaysKey::from_stored("CN"), &Default::default());
    assert!(china.is(DayKind::Working, NaiveDate::from_ymd_opt(2025, 1, 26).unwrap()));
}

#[test]
fn two_days_that_are_moved_onto_one_fire_once() {
    let text = "monthly on the 1st, 2nd and 3rd or the next working day, starting 1 May, 3 times";
    assert_eq!(days("GB-ENG", text, 9), "27-05-04 27-06-01 27-06-02");
}

#[test]
fn a_day_within_the_bounds_is_not_lost_by_being_moved_outside_them() {
    let quarterly = "every 3 months on the 1st or the working day before, starting 1 May";
    assert_eq!(days("US", quarterly, 3), "27-04-30 27-07-30 27-11-01");
    assert_eq!(days("US", "monthly on the 1st or the next working day from 1 April to 1 May", 9), "27-04-01 27-05-03");
    assert_eq!(days("US", "monthly on the 3rd or the next working day from 1 April to 1 May", 9), "27-04-05");
    assert_eq!(
        days("US", "monthly on the 1st or the working day before, except in May", 4),
        "27-02-01 27-03-01 27-04-01 27-06-01"
    );
}

#[test]
fn a_move_for_holidays_alone_can_land_on_a_weekend() {
    let text = "fridays, or the next day if it is a holiday, from 19 March";
    assert_eq!(days("GB-ENG", text, 3), "27-03-19 27-03-27 27-04-02");
}

#[test]
fn other_wordings_mean_the_same() {
    for (text, plain) in [
        (
            "monthly on the 1st unless it's a weekend, then the next business day",
            "monthly on the 1st or the next banking day",
        ),
        ("monthly on the 1st, next business day", "monthly on the 1st or the next bank day"),
        ("1st of the month unless it's a weekend, then monday", "monthly on the 1st or the next weekday"),
        ("every monday, or tuesday if monday is a holiday", "mondays or the next day if it is a holiday"),
        ("mondays, tuesday if it's a holiday", "mondays or the next day if it is a holiday"),
        ("every friday unless it's a holiday, then thursday", "fridays or the day before if it is a holiday"),
        ("fridays, previous workday if holiday", "fridays or the working day before"),
        (
            "monthly on the 31st or the previous work day",
            "monthly on the 31st or the last day or the working day before",
        ),
        ("3 weeks on, 1 off", "21 on 7 off"),
        ("21 days then a 7 day break", "21 on 7 off"),
        ("week on week off started monday", "7 on 7 off since 11 Jan"),
        ("2 weeks after done on the weekend", "14 days after done on sat or sun"),
        ("3 March, born 1961", "every year on 3 March since 1961"),
    ] {
        assert_eq!(read("US", text).schedule, read("US", plain).schedule, "{text}");
    }
}

#[test]
fn any_repeat_can_be_offset() {
    assert_eq!(days("US", "2 days before every other friday", 2), "27-01-20 27-02-03");
    assert_eq!(days("US", "the working day before every holiday", 2), "27-01-15 27-02-12");
    assert_eq!(days("US", "5 working days after the end of every quarter", 2), "27-04-07 27-07-08");
    assert_eq!(days("US", "260 working days before the 1st of every month", 1), "27-01-15");
}

#[test]
fn a_cycle_is_counted_from_its_first_day_however_long_ago() {
    assert_eq!(days("US", "2 days on, 3 days off since 1 Jan 1927", 4), days("US", "2 on 3 off since 1 Jan 2027", 4));
    assert_eq!(days("US", "2 days on, 3 days off, for 2 cycles", 9), "27-01-14 27-01-15 27-01-19 27-01-20");
    assert_eq!(days("US", "mon and thu, 1 week on, 2 weeks off from 18 Jan", 3), "27-01-18 27-01-21 27-02-08");
}

#[test]
fn working_days_are_counted_as_a_walk_counts_them() {
    for code in ["US", "IL", "CN", "NP"] {
        let (workdays, first) = (
            Workdays::new(&WorkdaysKey::from_stored(code), &Default::default()),
            NaiveDate::from_yo_opt(2024, 1).unwrap(),
        );
        let mut walked = 0;
        for day in first.iter_days().take(2000) {
            assert_eq!(workdays.working_days_before(day) - workdays.working_days_before(first), walked, "{code} {day}");
            walked += i64::from(workdays.is(DayKind::Working, day));
        }
    }
}

#[test]
fn a_search_from_any_time_finds_what_a_walk_from_the_start_does() {
    let phrases = [
        "monthly on the 1st and 31st or the working day before at 8am and 8pm",
        "every 5 days or the nearest working day",
        "30 working days after the 15th of every month",
        "30 working days before the last friday of every month, 20 times",
        "every 7 working days",
        "every 2 hours from 10pm to 4am on working days",
    ];
    for text in phrases {
        let Reading { schedule, zone, first, .. } = read("DE-BY", text);
        let all: Vec<_> = schedule.all(&zone).take(120).map(|each| each.at).collect();
        let times = (0..).map(|step| first.at + TimeDelta::hours(step * 17));
        let judged = Judged::default();
        for time in times.take_while(|time| time < all.last().unwrap()).take(600) {
            let found = schedule.after(time, &zone).next().map(|next| next.at);
            assert_eq!(found, all.iter().copied().find(|at| *at > time), "{text} after {time}");
            judged.count();
        }
        judged.assert_at_least(50);
        let stored: Series = schedule.series()[0].to_string().parse().unwrap();
        assert_eq!(stored.to_string(), schedule.series()[0].to_string());
    }
}

#[test]
fn past_the_last_known_year_only_weekends_are_off_and_a_note_says_so() {
    let last_year = Region::find("LK").unwrap().last_year;
    let reading = read("LK", "every working day");
    let far = instant(&format!("{}-12-24T23:00:00Z", last_year + 3));
    let weekdays =
        reading.schedule.after(far, &reading.zone).take(10).map(|each| each.at.weekday().number_from_monday());
    assert_eq!(weekdays.sum::<u32>(), 30);
    assert!(notes(&reading, setting().now)[0].contains(&format!("known only through {last_year}")));
}

#[test]
fn what_cannot_be_meant_is_refused_with_its_cause() {
    for (text, cause) in [
        ("the 27th working day of every month", "never occurs"),
        ("every working day or the next working day", "a working day already"),
        ("monthly on the 1st or the next working day if it is a holiday", "from a weekend too"),
        ("monthly on the 1st or the next working day except 1 May", "that day is moved"),
        ("monthly on the 1st at 9am and the 15th at 5pm or the next working day", "of one part, or of all"),
        ("300 working days before the 1st of every month", "too far"),
        ("every tuesday, wednesday if monday is a holiday", "does not fit"),
        ("6 hours after done, up to 3 times a day", "no limit for each day"),
        ("21 on 7 off, repeat 6 times", "more than one way"),
        ("21 on 7 off x6", "more than one way"),
        ("yearly since 1961", "on which day"),
        ("7 days off", "how long is it on"),
        ("1 month on, 1 month off", "whole days"),
        ("every 3rd working day", "more than one way"),
        ("daily at 7am, holidays at 9am", "in place of"),
        ("3 working days after done", "not counted in working days"),
    ] {
        let problem = phrase::read(text, &setting_in("US"), None).expect_err(text);
        assert!(problem.cause.contains(cause), "{text}: {problem}");
    }
    let own_part = phrase::read_rule("FREQ=DAILY;X-NUDJ-AMONG=WORKING", "", &setting(), None);
    assert!(own_part.unwrap_err().cause.contains("unknown rule part"));
}
