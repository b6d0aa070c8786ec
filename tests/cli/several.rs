//! One reminder with several series, one-offs and exceptions.

use serde_json::{Value, json};

use crate::home::{Home, NOTHING, winter};

const GYM: &str = "Gym mondays 7am and wednesdays 6pm except the 20th, and on jan 22 at noon";

fn agenda(home: &Home) -> Vec<Value> {
    home.column("agenda --to jan 31", "due")
}

fn times(all: &[&str]) -> Vec<Value> {
    all.iter().map(|time| json!(winter(time))).collect()
}

#[test]
fn each_series_fires_and_times_that_coincide_fire_once() {
    let home = Home::with(&["Stretch every friday and monthly on the 15th and 16th"]);
    assert_eq!(home.tick("01-15 09:00").len(), 1);
    assert_eq!(home.tick("01-15 09:01"), NOTHING);
    assert_eq!(home.tick("01-16 09:00").len(), 1);
    assert_eq!(home.next(1), winter("01-22 09:00"));
    assert_eq!(home.json("show 1")["rrule"], Value::Null);
}

#[test]
fn skips_and_moves_stay_on_their_days_through_an_edit() {
    let home = Home::with(&["Gym mondays 7am and wednesdays 6pm"]);
    home.ok("skip 1 jan 18");
    home.ok("move 1 jan 20 --to 8pm");
    home.ok("edit 1 --when mondays 8am and wednesdays 5pm");
    assert_eq!(agenda(&home), times(&["01-13 17:00", "01-20 20:00", "01-25 08:00", "01-27 17:00"]));
    home.refuses("edit 1 --when 9pm").says("different times on different days");
}

#[test]
fn an_edit_keeps_a_time_left_out_on_a_date_and_names_a_pattern_that_it_drops() {
    let home = Home::with(&["Pill daily at 8am and 8pm except tomorrow morning and the 16th"]);
    home.ok("edit 1 --when daily at 7am and 9pm").says("the 16th");
    assert_eq!(agenda(&home)[..3], times(&["01-13 21:00", "01-14 21:00", "01-15 07:00"]));
    home.ok("skip 1 --undo tomorrow");
    assert_eq!(agenda(&home)[1], winter("01-14 07:00"));
}

#[test]
fn skip_takes_a_run_of_weekdays_or_a_part_of_a_day() {
    let home = Home::with(&["Pill daily at 8am and 8pm"]);
    home.ok("skip 1 tomorrow morning");
    home.ok("skip 1 friday to tuesday");
    assert_eq!(agenda(&home)[..3], times(&["01-13 20:00", "01-14 20:00", "01-20 08:00"]));
}

#[test]
fn a_backup_and_a_calendar_export_give_the_same_times() {
    let home = Home::with(&[
        GYM,
        "Rent the day before the last friday of every month",
        "Bins fridays and monthly on the 15th",
    ]);
    let before = home.column("agenda --to 2028", "due");
    assert!(before.contains(&json!(winter("01-22 12:00"))) && !before.contains(&json!(winter("01-20 18:00"))));
    for format in ["json", "ics"] {
        let other = Home::new();
        let file = other.write("moved", home.ok(&format!("export --format {format}")).stdout);
        other.ok(&format!("import {}", file.display()));
        assert_eq!(other.column("agenda --to 2028", "due"), before, "{format}");
    }
}

#[test]
fn a_missing_day_of_any_series_gives_its_heads_up() {
    let home = Home::with(&["Pay every monday and monthly on the 31st"]);
    home.tick("02-22 09:00");
    home.at("02-28 09:00").ok("tick --via stdout").says("February has no 31st");
}

#[test]
fn a_moved_one_off_beside_a_series_stays_one_through_an_edit() {
    let home = Home::with(&["Bins every other tuesday at 7pm and tomorrow at 5pm"]);
    home.ok("move 1 --to friday 6pm");
    home.ok("edit 1 --when 8pm");
    assert_eq!(agenda(&home), times(&["01-15 18:00", "01-19 20:00"]));
}

#[test]
fn an_edit_names_a_one_off_that_it_drops_and_does_not_guess_a_time() {
    let home = Home::with(&["Gym mondays 7am, wednesdays 8pm and feb 3 at 5pm"]);
    home.refuses("edit 1 --when tuesdays and thursdays").says("name the times");
    home.ok("edit 1 --when wednesdays").says("also had Wed 3 Feb 17:00").says("every Wednesday at 20:00");
}

#[test]
fn a_pause_keeps_the_monthly_occurrence_beside_a_weekly_one() {
    let home = Home::with(&["Pay monthly on the 20th at 9am and fridays at 5pm"]);
    home.ok("pause 1 --until jan 25").says("that of Wed 20 Jan 09:00 fires Mon 25 Jan 09:00");
    assert_eq!(home.tick("01-22 17:00"), NOTHING);
    assert_eq!(home.tick("01-25 09:00").len(), 1);
    assert_eq!(home.waiting(1), winter("01-20 09:00"));
    assert_eq!(home.next(1), winter("01-29 17:00"));
}
