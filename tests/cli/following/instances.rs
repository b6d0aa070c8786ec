//! A changed instance meets what the user has done to its series, and a refresh meets a wrong clock.

use serde_json::json;

use super::{coming, feed, following, refresh};
use crate::home::{Home, NOTHING, winter};
use crate::import::calendar;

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

#[test]
fn an_occurrence_that_the_user_moved_outlasts_a_change_that_its_source_takes_back() {
    for change in [RENAMED, "a Standup 14T1500 RECURRENCE-ID:20270114T093000"] {
        let home = following(&[SERIES]);
        home.ok("move 1 jan 14 --to 9am");
        refresh(&home, &[SERIES, change]);
        refresh(&home, &[SERIES]);
        assert_eq!(coming(&home), ["1 Standup 14T09:00", "1 Standup 15T09:30"], "{change}");
    }
}

#[test]
fn a_meeting_that_is_put_back_while_under_way_rings_unless_it_has() {
    let later = "a Standup 14T1500 RECURRENCE-ID:20270114T093000";
    let cancelled = "a Standup 14T0930 RECURRENCE-ID:20270114T093000 STATUS:CANCELLED";
    for (change, rings_before) in [(later, 0), (cancelled, 0), (RENAMED, 1)] {
        let home = following(&[SERIES, change]);
        assert_eq!(home.tick("01-14 09:30").len(), rings_before);
        refresh(home.at("01-14 09:35"), &[SERIES]);
        assert_eq!([home.tick("01-14 09:35"), home.tick("01-14 15:00")].concat().len(), 1 - rings_before, "{change}");
    }
    let home = following(&["b Call 14T0930", SERIES]);
    refresh(&home, &[SERIES]);
    refresh(home.at("01-14 09:35"), &["b Call 14T0930", SERIES]);
    assert_eq!(home.tick("01-14 09:35").len(), 2);
}

/// Follows a monthly task for the 14th at 09:00, with any changed instances, beside a one-off event.
fn todo(home: &Home, tasks: &[&str]) {
    let mut lines = "BEGIN:VEVENT|UID:x|SUMMARY:Later|DTSTART:20280101T090000|END:VEVENT".to_owned();
    for task in tasks {
        lines += &format!("|BEGIN:VTODO|UID:r|SUMMARY:Rent|{task}|END:VTODO");
    }
    home.write("tasks.ics", calendar(&lines));
    home.ok("follow tasks.ics --name tasks");
}

const RENT: &str = "DUE:20270114T090000|RRULE:FREQ=MONTHLY";
const NOTED: &str = "DUE:20270114T090000|RECURRENCE-ID:20270114T090000|DESCRIPTION:By transfer";

#[test]
fn an_open_task_is_not_lost_by_a_short_absence_or_by_a_later_completion() {
    let february = "DUE:20270214T090000|RECURRENCE-ID:20270214T090000|STATUS:COMPLETED";
    for (meanwhile, after) in [(&[][..], &[RENT][..]), (&[RENT, february], &[RENT, february])] {
        let home = Home::new();
        todo(&home, &[RENT]);
        todo(home.at("01-14 08:50"), meanwhile);
        todo(home.at("01-14 09:05"), after);
        assert_eq!(home.tick("01-14 09:05").len(), 1, "{meanwhile:?}");
    }
    let home = Home::new();
    todo(&home, &[RENT]);
    home.tick("01-14 09:00");
    todo(&home, &[]);
    todo(home.at("01-15 09:00"), &[RENT]);
    home.tick("01-15 09:00");
    assert_eq!(home.column("list --waiting", "message"), ["Rent"]);
}

#[test]
fn a_task_that_is_done_stays_so_when_its_instance_leaves_or_rejoins_its_series() {
    for (before, after) in [(&[RENT][..], &[RENT, NOTED][..]), (&[RENT, NOTED], &[RENT]), (&[RENT], &[])] {
        let home = Home::new();
        todo(&home, before);
        assert_eq!(home.tick("01-14 09:00").len(), 1);
        home.ok("done");
        todo(home.at("01-14 10:00"), after);
        todo(&home, if after.is_empty() { before } else { after });
        assert_eq!((home.tick("01-14 10:00").len(), home.json("list --waiting")), (0, json!([])), "{after:?}");
    }
}

#[test]
fn the_instance_of_a_paused_monthly_task_rings_when_the_pause_is_over() {
    for (resume, rings) in [(true, "01-14 09:00"), (false, "01-20 09:00")] {
        let home = Home::new();
        todo(&home, &[RENT]);
        home.ok("pause rent --until jan 20");
        todo(&home, &[RENT, NOTED]);
        if resume {
            home.ok("resume rent");
        } else {
            assert_eq!(home.tick("01-15 09:00"), NOTHING);
        }
        home.ok("sync");
        assert_eq!(home.tick(rings).len(), 1, "{rings}");
    }
}

#[test]
fn a_task_that_is_moved_earlier_keeps_its_done_and_a_snoozed_instance_rings_once() {
    let home = Home::new();
    todo(&home, &["DUE:20270114T100000|RRULE:FREQ=DAILY"]);
    home.tick("01-14 10:00");
    home.ok("done");
    todo(home.at("01-14 10:30"), &["DUE:20270114T090000|RRULE:FREQ=DAILY"]);
    assert_eq!(home.json("list --waiting"), json!([]));
    assert!(home.column("history", "outcome").contains(&json!("done")));
    home.tick("01-15 09:00");
    home.ok("snooze 2h");
    let noted = "DUE:20270115T090000|RECURRENCE-ID:20270115T090000|DESCRIPTION:By transfer";
    todo(home.at("01-15 09:30"), &["DUE:20270114T090000|RRULE:FREQ=DAILY", noted]);
    assert_eq!(home.tick("01-15 11:00").len(), 1);
}

#[test]
fn an_instance_of_a_series_that_was_paused_while_it_waited_stays_silent() {
    let home = following(&["a Standup 14T0930 RRULE:FREQ=DAILY"]);
    home.tick("01-14 09:30");
    home.ok("pause 1");
    for change in [RENAMED, "a Demo 15T1500 RECURRENCE-ID:20270114T093000"] {
        refresh(home.at("01-14 12:00"), &["a Standup 14T0930 RRULE:FREQ=DAILY", change]);
    }
    assert_eq!(home.tick("01-15 15:00"), NOTHING);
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
