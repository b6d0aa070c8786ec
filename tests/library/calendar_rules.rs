//! One test for each calendar rule in `docs/schedules.md`.

use chrono::TimeDelta;
use nudj::phrase::{self, Previous, Reading};
use nudj::reminder::Reminder;
use nudj::schedule::{DstGap, Moment, ShortMonth};

use crate::support::*;

fn rule(rule: &str, start: &str) -> Reading {
    phrase::read_rule(rule, start, &setting(), None).unwrap()
}

fn read_at(now: &str, text: &str) -> Reading {
    phrase::read(text, &setting_at(now, NEW_YORK), None).unwrap()
}

fn fire(reminder: &mut Reminder, now: &str) {
    let notices = reminder.notices(instant(now));
    assert_eq!(notices.len(), 1);
    reminder.delivered(&notices, instant(now));
}

fn edited(reminder: &Reminder, now: &str, text: &str) -> Reading {
    phrase::read(text, &setting_at(now, NEW_YORK), Some(Previous::of(reminder, instant(now)))).unwrap()
}

#[test]
fn rule_1_the_wall_clock_is_kept_across_a_clock_change() {
    let reading = read("every friday at 5pm starting 12 march");
    assert_eq!(instants(&reading, 2), ["2027-03-12T17:00:00-05:00", "2027-03-19T17:00:00-04:00"].map(instant));
    assert_eq!(walls(&read("daily at 12:00 am and 12:00 pm"), 2), ["2027-01-13 12:00", "2027-01-14 00:00"]);
}

#[test]
fn rule_2_the_next_occurrence_is_later_than_both_the_last_and_now() {
    let mut daily = reminder(read("daily at 8am"), instant(NOW));
    fire(&mut daily, "2027-02-20T12:00:00-05:00");
    assert_eq!(daily.next(), Some(instant("2027-02-21T08:00:00-05:00")));
    assert_eq!(walls(&rule("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO", "2073-01-01"), 1), ["2112-02-29 09:00"]);
}

#[test]
fn rule_3_a_date_that_does_not_exist_is_skipped() {
    let mut reading = read("monthly from 31 january");
    assert_eq!(walls(&reading, 3), ["2027-01-31 09:00", "2027-03-31 09:00", "2027-05-31 09:00"]);
    reading.schedule.set_short_month(ShortMonth::LastDay, &reading.zone);
    assert_eq!(walls(&reading, 3), ["2027-01-31 09:00", "2027-02-28 09:00", "2027-03-31 09:00"]);
    assert_eq!(walls(&read("every 29 feb or the last day"), 2), ["2027-02-28 09:00", "2028-02-29 09:00"]);
    let forward = rule("RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=FORWARD", "31 january");
    assert_eq!(walls(&forward, 3), ["2027-01-31 09:00", "2027-03-01 09:00", "2027-03-31 09:00"]);
    assert_eq!(walls(&read_at("2027-01-31T10:00:00-05:00", "in a month"), 2), ["2027-02-28 10:00"]);
}

#[test]
fn rule_4_a_time_in_a_gap_is_skipped_and_uses_up_no_count() {
    let mut reading = read("daily at 2:30am and 3am from 14 march, 3 times in all");
    assert_eq!(walls(&reading, 9), ["2027-03-14 03:00", "2027-03-15 02:30", "2027-03-15 03:00"]);
    reading.schedule.dst_gap = DstGap::Shift;
    assert_eq!(walls(&reading, 9), ["2027-03-14 03:00", "2027-03-14 03:30", "2027-03-15 02:30"]);
    assert_eq!(walls(&read("14 march 2:30am"), 2), ["2027-03-14 03:30"]);
}

#[test]
fn rule_5_a_note_is_given_exactly_when_something_will_be_skipped() {
    let noted = |text| notes(&read(text), instant(NOW)).iter().any(|note| note.contains("skipped"));
    for text in ["monthly on the 30th", "monthly on the 29th", "every sunday at 2:30am", "5th friday of every month"] {
        assert!(noted(text), "{text}");
    }
    let harmless = [
        "every 31 january",
        "monthly on the 31st until feb 20",
        "every monday at 2:30am",
        "daily at 2:30am for 9 days",
    ];
    for text in harmless {
        assert!(!noted(text), "{text}");
    }
}

#[test]
fn rule_6_a_time_that_happens_twice_fires_the_first_time() {
    let reading = read("daily at 1:30am from 7 november");
    assert_eq!(instants(&reading, 2), ["2027-11-07T01:30:00-04:00", "2027-11-08T01:30:00-05:00"].map(instant));
}

#[test]
fn rule_7_plain_intervals_run_on_elapsed_time() {
    for start in ["13 march 11pm", "6 november 11pm"] {
        let times = instants(&read(&format!("every 90 minutes starting {start}")), 6);
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] == TimeDelta::minutes(90)), "{times:?}");
    }
    assert!(matches!(read("in 24 hours").first.moment, Moment::Instant(_)));
    assert!(matches!(read("in 1 day").first.moment, Moment::Wall(_)));
    let too_often = phrase::read_rule("FREQ=SECONDLY", "now", &setting(), None).unwrap_err();
    assert!(too_often.cause.contains("at most once a minute"), "{too_often}");
}

#[test]
fn rule_8_the_past_and_the_impossible_are_refused() {
    assert!(phrase::read("today at 9am", &setting(), None).unwrap_err().cause.contains("in the past"));
    for never in
        ["FREQ=MINUTELY;INTERVAL=2;BYMINUTE=1", "FREQ=YEARLY;BYMONTH=3;BYDAY=2SU;BYHOUR=2", "FREQ=DAILY;BYSETPOS=2"]
    {
        assert!(phrase::read_rule(never, "tomorrow", &setting(), None).unwrap_err().cause.contains("never"), "{never}");
    }
    assert_eq!(walls(&rule("FREQ=WEEKLY;BYDAY=MO", "tomorrow"), 1), ["2027-01-18 09:00"]);
}

#[test]
fn rule_9_a_utc_until_is_an_instant_and_a_date_is_a_whole_day() {
    assert_eq!(walls(&rule("FREQ=DAILY;UNTIL=20270115T035959Z", "today 11pm"), 9), ["2027-01-13 23:00"]);
    assert_eq!(walls(&rule("FREQ=DAILY;UNTIL=20270114", "today 11pm"), 9), ["2027-01-13 23:00", "2027-01-14 23:00"]);
}

#[test]
fn rule_10_a_new_interval_counts_from_the_last_occurrence_and_a_time_keeps_the_days() {
    let mut pill = reminder(read("every 2 days at 08:00"), instant(NOW));
    fire(&mut pill, "2027-01-14T08:00:00-05:00");
    let later = "2027-01-15T12:00:00-05:00";
    assert_eq!(walls(&edited(&pill, later, "every 5 days"), 2), ["2027-01-19 08:00", "2027-01-24 08:00"]);
    assert_eq!(walls(&edited(&pill, later, "every 2 weeks 2 times"), 9), ["2027-01-28 08:00", "2027-02-11 08:00"]);
    assert_eq!(walls(&edited(&pill, later, "7pm"), 2), ["2027-01-16 19:00", "2027-01-18 19:00"]);
    let plants = reminder(read("7 days after done at 6pm"), instant(NOW));
    assert_eq!(walls(&edited(&plants, NOW, "10 days after done"), 1), ["2027-01-23 18:00"]);
    let dentist = reminder(read("3 march 3pm"), instant(NOW));
    assert_eq!(walls(&edited(&dentist, later, "4:30pm"), 2), ["2027-03-03 16:30"]);
}

#[test]
fn rule_11_resume_schedules_the_first_occurrence_after_now() {
    let mut daily = reminder(read("daily at 8am"), instant(NOW));
    assert_eq!(daily.resume(instant(NOW)), Ok(None));
    daily.stop(instant(NOW)).unwrap();
    let later = instant("2027-02-01T12:00:00-05:00");
    assert!(daily.resume(later).unwrap().is_some());
    assert_eq!(daily.next(), Some(instant("2027-02-02T08:00:00-05:00")));
}
