//! What is unanswered comes back, and what is stale does not.

use chrono::{DateTime, TimeDelta};
use serde_json::json;

use crate::home::{Home, NOTHING, winter};

#[test]
fn the_summary_comes_once_a_day_with_what_is_urgent_and_newest_first() {
    let home =
        Home::with(&["Old 11am", "Rent monthly on the 13th at noon", "Visa 10:30am --urgent", "Gym wednesdays 6pm"]);
    home.tick("01-13 18:00");
    assert_eq!(home.whole_tick("01-14 08:59"), NOTHING);
    assert_eq!(home.whole_tick("01-14 09:00"), ["3 summary 0", "2 summary 0", "1 summary 0"]);
    assert_eq!(home.whole_tick("01-14 09:01"), NOTHING);
    home.refuses("done").says("3 reminders were shown at once");
    home.ok("done 1 2 3");
    assert_eq!(home.whole_tick("01-15 09:00"), NOTHING);
    home.tick("01-20 08:00");
    assert_eq!(home.whole_tick("01-20 18:00"), ["4 due 0", "4 summary 1"]);
    assert_eq!(home.whole_tick("01-21 09:00"), NOTHING);
}

#[test]
fn the_summary_has_its_own_time_or_none_and_reaches_each_channel_with_its_own_reminders() {
    let home = Home::with(&["Shared now", "Private now --via stdout"]);
    for (setting, time, told) in
        [("false", "01-14 23:00", ""), ("\"7am\"", "01-15 06:59", ""), ("\"7am\"", "01-15 07:00", "Shared")]
    {
        home.channel("echo \"$NUDJ_TITLE: $NUDJ_BODY\" >told", &format!("summary = {setting}"));
        home.at("01-13 10:00").ok("tick");
        home.write("told", "");
        let printed = home.at(time).ok("tick").stdout;
        assert_eq!(home.read("told").starts_with("Still waiting: • #1 Shared (waiting since"), !told.is_empty());
        assert_eq!(printed.contains("Private"), !told.is_empty());
        assert!(!home.read("told").contains("Private"));
    }
}

#[test]
fn an_expired_occurrence_neither_rings_nor_waits_and_is_missed() {
    let home = Home::with(&["Standup weekdays 11am --expire 30m", "Bus 11am --expire 30m", "Pill daily at 11am"]);
    home.at("01-13 11:20").ok("tick --via stdout").says("#1 Standup (20 minutes late, due Wed 13 Jan 11:00)");
    assert_eq!(home.at("01-13 11:30").column("list --waiting", "id"), [3]);
    assert_eq!(home.json("show 2")["state"], "finished");
    assert_eq!(home.whole_tick("01-14 09:00"), ["1 summary 1", "2 summary 1"]);
    assert_eq!(home.tick("01-16 21:00"), ["3 due 2"]);
    assert_eq!(home.next(1), winter("01-18 11:00"));
    home.ok("report 1").says("3 due: 0 done, 3 missed");
    home.ok("done 2 jan 13");
    home.ok("report 2").says("1 due: 1 done, 0 missed");
    home.refuses("add Plants 3 days after done --expire 1h").says("cannot expire");
}

#[test]
fn a_snooze_outlasts_an_expiry() {
    let home = Home::with(&["Call 11am --expire 30m"]);
    home.tick("01-13 11:00");
    home.ok("snooze --for 2h");
    assert_eq!(home.tick("01-13 13:00"), ["1 snoozed 0"]);
    assert_eq!(home.at("01-13 13:30").json("show 1")["state"], "finished");
}

#[test]
fn the_last_dose_of_an_ended_course_does_not_ring_beside_the_next_course() {
    let home = Home::with(&["'40 mg' daily at 11am until jan 14", "'30 mg' daily at 11am starting jan 15"]);
    assert_eq!(home.tick("01-15 11:00"), ["2 due 0"]);
    home.ok("report 1").says("2 due: 0 done, 2 missed");
}

#[test]
fn a_month_that_replaces_an_unanswered_one_names_it() {
    let home = Home::with(&["Rent monthly on the 1st"]);
    home.tick("02-01 09:00");
    let words = "the one of Mon 1 Feb 09:00 was not answered";
    home.at("03-01 09:00").ok("done 1").says(words);
    home.ok("undo");
    home.ok("tick --via stdout").says(words);
    home.ok("list").says(words);
    assert_eq!(home.json("show 1")["unanswered"], winter("02-01 09:00"));
    home.ok("done rent").says("nudj done 1 Feb 1 9:00am");
    home.ok("done 1 Feb 1 9:00am");
    home.ok("report --since jan 1").says("2 done, 0 missed");
}

#[test]
fn a_month_that_a_pause_puts_off_to_the_next_due_day_is_named_as_unanswered() {
    let home = Home::with(&["Rent monthly on the 1st"]);
    home.ok("pause rent --until mar 1");
    let words = "the one of Mon 1 Feb 09:00 was not answered";
    home.at("03-01 09:00").ok("tick --via stdout").says(words);
    home.ok("list").says(words);
    home.ok("done rent").says("nudj done 1 Feb 1 9:00am");
    home.ok("done 1 Feb 1 9:00am");
    home.ok("report --since jan 1").says("2 done, 0 missed");
}

#[test]
fn a_change_of_zone_gives_one_heads_up_for_one_offs_and_long_gaps() {
    let home = Home::with(&["Tablet daily at 8am and 8pm", "Call jan 20 3pm", "Rent monthly", "Tea in 90 hours"]);
    home.ok("add Pinned jan 20 3pm America/New_York");
    home.tick("01-13 20:00");
    home.set("NUDJ_MACHINE_ZONE", "America/Los_Angeles");
    assert_eq!(home.tick("01-13 21:00"), ["2 heads-up 0"]);
    assert_eq!(home.tick("01-13 21:01"), NOTHING);
    home.ok("rm 2");
    home.set("NUDJ_MACHINE_ZONE", "Asia/Tokyo").tick("01-14 18:00");
    home.set("NUDJ_MACHINE_ZONE", "America/Los_Angeles");
    home.at("01-14 19:00")
        .ok("tick --via stdout")
        .says("#1 Tablet (next Fri 15 Jan 20:00, which is 29 hours after the last)");
}

#[test]
fn today_has_what_is_waiting_in_a_pipe_too() {
    let home = Home::with(&["Pill daily at 11am and 8pm"]);
    home.tick("01-13 11:00");
    assert_eq!(home.at("01-13 12:00").column("today", "due"), ["01-13 11:00", "01-13 20:00"].map(winter));
    assert_eq!(home.ok("today").stdout.lines().count(), 2);
}

#[test]
fn the_config_file_gives_new_reminders_a_nag_and_a_bad_value_stops_no_answer() {
    let home = Home::new();
    home.config("nag = \"10m\"\nsnooze = [\"1 hour\", \"tomorrow\"]");
    assert_eq!(
        [home.json("add A now")["nag"].take(), home.json("add B now --no-nag")["nag"].take()],
        [json!("10m"), json!(null)]
    );
    home.config("clock = 13\nsnooze = [\"1 hour\", \"tomorrow\"]\nquiet = oops");
    home.ok("list").says("warning: ").says("1\tA");
    home.ok("done 1");
    assert_eq!(home.column("snooze 2", "next"), [winter("01-13 11:00")]);
    home.refuses("add C tomorrow").says("config.toml, line");
}

#[test]
fn a_year_of_no_answers_gives_one_summary_a_day_at_most_and_a_whole_report() {
    let home =
        Home::with(&["Pill daily at 8pm", "Rent monthly on the 1st", "Bins mondays 8pm --expire 2h", "Call tomorrow"]);
    home.channel("echo \"$(echo $NUDJ_NOW | cut -c1-10) $NUDJ_TITLE\" >>told", "");
    let start = DateTime::parse_from_rfc3339(&winter("01-14 09:00")).unwrap();
    for day in 0..365 {
        for hours in [0, 11, 14] {
            home.at(&(start + TimeDelta::days(day) + TimeDelta::hours(hours)).to_rfc3339()).ok("tick");
        }
    }
    let told = home.read("told");
    let named = ["Pill", "Rent", "Bins", "Call"];
    let (occurrences, others): (Vec<&str>, Vec<&str>) = told.lines().partition(|line| named.contains(&&line[11..]));
    assert_eq!(occurrences.len(), 1 + 365 + 12 + 52 + 1);
    assert!(others.len() >= 364 && others.windows(2).all(|pair| pair[0][..10] != pair[1][..10]));
    let report = home.ok("report --since 2027-01-01");
    report
        .says("366 due: 0 done, 365 missed, 1 waiting")
        .says("12 due: 0 done, 11 missed, 1 waiting")
        .says("52 due: 0 done, 52 missed");
}

#[test]
fn an_evenings_summary_that_was_kept_back_comes_the_next_morning() {
    let home = Home::with(&["Rent now"]);
    home.config("quiet = \"22:00-07:00\"\nsummary = \"22:30\"");
    home.tick("01-13 10:00");
    assert_eq!(home.whole_tick("01-13 22:30"), NOTHING);
    assert_eq!(home.whole_tick("01-14 07:00"), ["1 summary 0"]);
    assert_eq!(home.whole_tick("01-14 21:00"), NOTHING);
}

#[test]
fn what_expired_unseen_is_in_the_first_summary_and_done_says_how_to_record_it() {
    let home = Home::with(&["Rent jan 14 --expire 8h", "Pill daily at 8am --expire 30m"]);
    home.at("01-18 10:00").ok("tick --via stdout").says("#1 Rent (missed Thu 14 Jan 09:00)");
    home.refuses("done pill").says("nudj done 2 Jan 18 8:00am");
    home.refuses("done rent").says("nudj done 1 Jan 14 9:00am");
    home.ok("done rent jan 14");
}

#[test]
fn no_expiry_takes_what_a_pause_has_held_or_a_heads_up_or_hides_behind_a_flight() {
    let home = Home::with(&["Rent jan 14 --expire 8h", "Tax monthly on the 31st from feb 1 --expire 1h"]);
    home.ok("pause 1");
    home.at("01-16 10:00").ok("resume 1");
    assert_eq!(home.tick("01-16 10:00"), ["1 due 0"]);
    home.tick("02-28 09:00");
    assert_eq!(home.at("03-01 08:00").waiting(2), winter("02-28 09:00"));
    home.ok("add Dentist today 3pm --expire 1h");
    home.set("NUDJ_MACHINE_ZONE", "Asia/Tokyo").ok("tick --via stdout").says("#3 Dentist (has expired");
}
