//! Sources that are read again and again.

mod faults;
mod instances;
mod programs;

use serde_json::json;

use crate::home::{Home, NOTHING, winter};
use crate::import::calendar;

/// Each event is its UID, its summary and its start in January, like `a Standup 14T1000`, and then any other lines.
fn feed(events: &[&str]) -> String {
    let mut lines = vec!["VERSION:2.0".to_owned()];
    for event in events {
        let words: Vec<&str> = event.split(' ').collect();
        lines.push(format!("BEGIN:VEVENT|UID:{}|SUMMARY:{}|DTSTART:202701{}00", words[0], words[1], words[2]));
        lines.extend(words[3..].iter().map(ToString::to_string));
        lines.push("END:VEVENT".into());
    }
    calendar(&lines.join("|"))
}

fn following(events: &[&str]) -> Home {
    let home = Home::new();
    home.write("work.ics", feed(events));
    home.ok("follow work.ics --name work");
    home
}

fn refresh(home: &Home, events: &[&str]) {
    home.write("work.ics", feed(events));
    home.ok("sync");
}

/// What is to ring in January, like `1 Standup 14T10:00`.
fn coming(home: &Home) -> Vec<String> {
    let agenda = home.json("agenda --to 31 jan");
    let line = |row: &serde_json::Value| {
        format!("{} {} {}", row["id"], row["message"].as_str().unwrap(), &row["due"].as_str().unwrap()[8..16])
    };
    agenda.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn items_are_added_moved_and_removed_and_unfollow_takes_them_all() {
    let home = Home::with(&["Own 30 jan"]);
    home.config("# Mine.\nclock = 24\n");
    home.write("work.ics", feed(&["a Standup 14T1000", "b Review 15T1000", "c Lunch 16T1200", "d Old 02T1000"]));
    home.ok("follow work.ics --name work --tag job --warn 10m").says("3 added");
    assert!(home.read(".config/nudj/config.toml").starts_with("# Mine."));
    home.write("work.ics", feed(&["a Standup 14T1100", "c Lunch 16T1200 STATUS:CANCELLED", "e Demo 17T1000"]));
    home.ok("sync --dry-run").says("1 added");
    assert_eq!(home.json("sync")["followed"], json!([{ "name": "work", "added": 1, "updated": 2, "removed": 1 }]));
    assert_eq!(coming(&home), ["2 Standup 14T11:00", "5 Demo 17T10:00", "1 Own 30T09:00"]);
    assert_eq!(
        json!(["tags", "warn", "follows"].map(|field| home.json("show 5")[field].take())),
        json!([["job"], ["10m"], "work"])
    );
    home.ok("follow").says("work").says("2 reminders, refreshed Wed 13 Jan 10:00");
    home.ok("unfollow work").says("4 reminders removed");
    assert_eq!((home.column("list --all", "id"), home.json("follow")), (vec![json!(1)], json!([])));
}

#[test]
fn answers_nags_pauses_and_removals_stay_whatever_becomes_of_the_uids() {
    let events =
        ["Standup 14T1000 RRULE:FREQ=WEEKLY", "Review 15T1000", "Lunch 16T1200", "Gym 17T1000 RRULE:FREQ=WEEKLY"];
    let with_uids =
        |uids: [&str; 4]| uids.iter().zip(events).map(|(uid, event)| format!("{uid} {event}")).collect::<Vec<_>>();
    let home = following(&with_uids(["1", "2", "3", "4"]).iter().map(String::as_str).collect::<Vec<_>>());
    for change in ["skip 1 next", "edit 2 --nag 5m", "rm 3", "pause 4"] {
        home.ok(change);
    }
    for uids in [["w", "x", "y", "z"], ["4", "1", "2", "3"]] {
        refresh(&home, &with_uids(uids).iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(coming(&home), ["2 Review 15T10:00", "1 Standup 21T10:00", "1 Standup 28T10:00"]);
    }
    refresh(&home, &["2 Lunch 18T1200"]);
    refresh(&home, &["2 Lunch 18T1200", "1 Review 19T1000", "3 Gym 17T1000 RRULE:FREQ=WEEKLY"]);
    assert_eq!((coming(&home), home.json("show 2")["nag"].take()), (vec!["2 Review 19T10:00".into()], json!("5m")));
}

#[test]
fn a_changed_instance_is_followed_there_and_back_and_not_past_the_removal_of_its_series() {
    let series = "a Standup 14T1000 RRULE:FREQ=WEEKLY;COUNT=2";
    let home = following(&[series]);
    refresh(&home, &[series, "a Standup 22T1500 RECURRENCE-ID:20270121T100000"]);
    assert_eq!(coming(&home), ["1 Standup 14T10:00", "2 Standup 22T15:00"]);
    refresh(&home, &[series]);
    assert_eq!(coming(&home), ["1 Standup 14T10:00", "1 Standup 21T10:00"]);
    home.ok("rm 1");
    refresh(&home, &[series, "a Standup 15T1500 RECURRENCE-ID:20270114T100000"]);
    assert_eq!(coming(&home), NOTHING);
}

#[test]
fn undo_passes_over_a_refresh_and_leaves_what_it_changed() {
    let home = following(&["a Standup 14T1000"]);
    home.ok("edit 1 --nag 5m");
    refresh(&home, &["a Standup 14T1500"]);
    assert_eq!(home.column("undo --list", "command"), ["edit"]);
    home.ok("undo");
    assert_eq!((home.next(1), home.json("show 1")["nag"].take()), (json!(winter("01-14 15:00")), json!(null)));
}

#[test]
fn a_meeting_that_was_called_between_two_refreshes_rings_and_one_that_has_rung_does_not_again() {
    let home = following(&["a Standup 13T1005"]);
    assert_eq!(home.tick("01-13 10:05"), ["1 due 0"]);
    home.at("01-13 10:15");
    refresh(&home, &["new Standup 13T1005 DESCRIPTION:Agenda", "b Incident 13T1010"]);
    assert_eq!(home.tick("01-13 10:16"), ["2 due 0"]);
}

#[test]
fn what_was_imported_before_is_taken_over_and_a_source_is_followed_once() {
    let home = Home::new();
    home.write("work.ics", feed(&["a Standup 14T1000"]));
    home.ok("import work.ics");
    home.ok("follow work.ics --name work").says("0 added");
    refresh(&home, &["a Standup 14T1100"]);
    assert_eq!(coming(&home), ["1 Standup 14T11:00"]);
    home.refuses("follow work.ics --name again").says("work follows that already");
    home.refuses("follow --command true --name work").says("another source");
    home.refuses("follow work.ics --name a/b");
    home.refuses("unfollow nobody");
}

#[test]
fn the_job_is_added_to_the_scheduler_and_refreshes_every_15_minutes() {
    let home = Home::with(&["Own 30 jan"]);
    home.ok("install --scheduler cron");
    home.write("work.ics", feed(&["a Standup 14T1000"]));
    home.ok("follow work.ics --name work");
    crate::deadline::wait_for(|| home.processes("--on-demand") == 0);
    assert!(home.shell("crontab -l").stdout.contains("*/15"));
    home.write("work.ics", feed(&["a Standup 14T1100"]));
    for (time, next) in [("01-13 10:05", "01-14 10:00"), ("01-13 10:15", "01-14 11:00")] {
        home.at(time).ok("sync --quiet");
        assert_eq!(home.next(2), winter(next));
    }
    home.ok("unfollow work");
    assert!(!home.shell("crontab -l").stdout.contains("*/15"));
}

#[test]
fn a_cancelled_instance_does_not_ring_though_it_was_overdue_waiting_snoozed_or_moved() {
    let series = "a Standup 13T1100 RRULE:FREQ=DAILY;COUNT=2";
    for before in ["list", "tick --via stdout", "snooze 1 1h", "move 1 --to 3pm"] {
        let home = following(&[series]);
        home.ok("edit 1 --nag 5m");
        home.at("01-13 11:00").ok(before);
        refresh(home.at("01-13 11:02"), &[&format!("{series} EXDATE:20270113T110000")]);
        assert_eq!([home.tick("01-13 11:06"), home.tick("01-13 15:00")], [NOTHING; 2], "{before}");
        assert_eq!(home.tick("01-14 11:00"), ["1 due 0"]);
    }
}

#[test]
fn a_series_that_is_moved_to_later_today_rings_then_and_a_new_note_leaves_the_users_move() {
    let home = following(&["a Review 13T1100 RRULE:FREQ=WEEKLY", "b Tax 14T1000"]);
    assert_eq!(home.tick("01-13 11:00"), ["1 due 0"]);
    home.ok("move 2 --to 15 jan");
    home.ok("edit 2 --url https://own.example");
    refresh(home.at("01-13 11:15"), &["a Review 13T1500 RRULE:FREQ=WEEKLY", "b Tax 14T1000 DESCRIPTION:x LOCATION:y"]);
    assert_eq!(home.tick("01-13 15:00"), ["1 due 0"]);
    assert_eq!(
        (home.next(2), home.json("show 2")["url"].take()),
        (json!(winter("01-15 10:00")), json!("https://own.example"))
    );
}

#[test]
fn what_undo_puts_back_is_brought_up_to_date_and_what_has_no_source_is_named() {
    let home = following(&["a Dentist 20T1500", "b Standup 14T1000 RRULE:FREQ=DAILY;UNTIL=20270116"]);
    home.ok("skip 2 16 jan");
    home.ok("rm 1");
    refresh(&home, &["a Dentist 14T1500", "rolled Standup 15T1000 RRULE:FREQ=DAILY;UNTIL=20270116"]);
    home.ok("undo");
    home.ok("sync");
    assert_eq!(coming(&home), ["1 Dentist 14T15:00", "2 Standup 15T10:00"]);
    home.config("");
    home.ok("list").says("nudj follow SOURCE --name work");
}

#[test]
fn a_sources_new_warning_replaces_its_old_one_and_an_old_meeting_does_not_ring() {
    let home = following(&["a Review 14T1000"]);
    for lead in ["10m", "30m"] {
        home.ok(&format!("follow work.ics --name work --warn {lead}"));
        assert_eq!(home.json("show 1")["warn"], json!([lead]));
    }
    assert_eq!(home.tick("01-18 09:00"), NOTHING);
}
