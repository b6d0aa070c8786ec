//! A changed instance meets what the user has done to its series, and a refresh meets a wrong clock.

use serde_json::json;

use super::{coming, feed, following, refresh};
use crate::home::{Home, NOTHING, winter};

const SERIES: &str = "a Standup 14T0930 RRULE:FREQ=DAILY;COUNT=2";
const MOVED: &str = "a Standup 15T1100 RECURRENCE-ID:20270115T093000";
const RENAMED: &str = "a Demo 14T0930 RECURRENCE-ID:20270114T093000";

#[test]
fn an_instance_that_moved_while_it_was_silenced_rings_at_its_new_time_once_that_is_lifted() {
    for (silence, lift) in [
        ("pause 1 --until jan 25", "resume 1"),
        ("pause 1 --until jan 25", "undo"),
        ("pause 1", "resume 1"),
        ("stop 1", "resume 1"),
        ("skip 1 jan 15", "skip 1 jan 15 --undo"),
        ("skip 1 jan 15", "undo"),
    ] {
        let home = following(&[SERIES]);
        home.ok("edit 1 --urgent");
        home.ok(silence);
        for _ in 0..2 {
            refresh(&home, &[SERIES, MOVED]);
            assert!(!coming(&home).concat().contains("15T"), "{silence}");
        }
        home.ok(lift);
        home.ok("sync");
        assert_eq!(coming(&home), ["1 Standup 14T09:30", "2 Standup 15T11:00"], "{silence}, {lift}");
        assert_eq!(home.json("show 2")["urgent"], true);
    }
}

#[test]
fn a_new_title_for_one_instance_keeps_its_snooze_its_nag_and_the_users_move() {
    for (answer, rings) in [("snooze 1 2h", "2 snoozed 0"), ("edit 1 --nag 2h", "2 nag 0")] {
        let home = following(&[SERIES]);
        assert_eq!(home.tick("01-14 09:30"), ["1 due 0"]);
        home.ok(answer);
        refresh(home.at("01-14 09:31"), &[SERIES, RENAMED]);
        assert_eq!(home.tick("01-14 11:00"), NOTHING);
        assert_eq!(home.tick("01-14 11:31"), [rings]);
    }
    let home = following(&[SERIES]);
    home.ok("move 1 jan 14 --to 9am");
    refresh(&home, &[SERIES, RENAMED]);
    assert_eq!(coming(&home), ["2 Demo 14T09:00", "1 Standup 15T09:30"]);
}

#[test]
fn an_instance_that_is_done_does_not_come_back_with_a_new_title() {
    let home = following(&[SERIES]);
    home.tick("01-14 09:30");
    home.ok("done 1");
    refresh(home.at("01-14 09:35"), &[SERIES, RENAMED]);
    assert_eq!(home.column("list --all", "id"), [1]);
}

#[test]
fn what_a_refresh_added_under_a_fast_clock_rings_in_time_once_the_clock_is_right() {
    let home = following(&[SERIES]);
    home.write("work.ics", feed(&[SERIES, "r Review 15T1500 RRULE:FREQ=WEEKLY"]));
    home.at("03-13 10:00").ok("sync");
    home.tick("03-13 10:00");
    home.tick("01-13 10:30");
    home.ok("sync");
    assert_eq!(home.next(2), winter("01-15 15:00"));
    assert!(home.tick("01-15 15:00").contains(&"2 due 0".to_owned()));
}

/// A monthly task and its first child, as Taskwarrior exports them.
fn rent(home: &Home, mask: &str, status: &str, day: u32) {
    let tasks = json!([
        {"uuid": "r", "status": "recurring", "description": "Rent", "due": "20270114T150000Z", "recur": "monthly", "mask": mask},
        {"uuid": "c", "status": status, "description": "Rent", "due": format!("202701{day}T150000Z"), "parent": "r", "imask": 0},
    ]);
    home.write("tasks.json", tasks.to_string());
    home.ok("follow --command 'cat tasks.json' --name tasks");
}

#[test]
fn a_completion_that_is_undone_in_the_source_comes_back_and_the_users_own_stays() {
    let home = Home::new();
    rent(&home, "-", "pending", 14);
    rent(&home, "+", "completed", 14);
    assert_eq!(home.next(1), winter("02-14 10:00"));
    rent(&home, "-", "pending", 14);
    assert_eq!(home.tick("01-14 10:00"), ["1 due 0"]);
    home.ok("done 1");
    rent(home.at("01-16 10:00"), "-", "pending", 14);
    assert_eq!((home.waiting(1), home.next(1)), (json!(null), json!(winter("02-14 10:00"))));
}

#[test]
fn a_task_that_is_postponed_after_it_rang_is_not_recorded_as_done() {
    let home = Home::new();
    rent(&home, "-", "pending", 14);
    for (rings, day) in [("01-14 10:00", 16), ("01-16 10:00", 18)] {
        assert_eq!(home.tick(rings), ["1 due 0"]);
        rent(&home, "-", "pending", day);
        assert_eq!((home.waiting(1), home.next(1)), (json!(null), json!(winter(&format!("01-{day} 10:00")))));
    }
    home.tick("01-18 10:00");
    rent(&home, "+", "completed", 18);
    assert_eq!(home.column("history", "outcome").iter().filter(|outcome| **outcome == "done").count(), 1);
}

#[test]
fn a_flight_gives_no_advice_on_a_task_that_its_source_will_move() {
    let home = Home::new();
    let task = json!([{"uuid": "f", "status": "pending", "description": "Check in", "due": "20270116T200000Z"}]);
    home.write("tasks.json", task.to_string());
    home.ok("follow --command 'cat tasks.json' --name tasks");
    home.tick("01-13 10:00");
    home.set("NUDJ_MACHINE_ZONE", "Europe/Berlin");
    assert_eq!(home.tick("01-14 10:00"), NOTHING);
    home.ok("sync");
    assert_eq!(home.next(1), "2027-01-16T21:00:00+01:00");
}
