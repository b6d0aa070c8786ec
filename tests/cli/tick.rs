//! What a tick delivers and records.

use std::fs;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::json;

use crate::deadline::wait_for;
use crate::home::{Home, NOTHING, winter};

#[test]
fn a_due_reminder_fires_once_and_gets_exactly_one_next_occurrence() {
    let home = Home::new();
    home.ok("add 'Send the status report' every friday at 5pm");
    assert_eq!(home.tick("01-15 16:59"), NOTHING);
    let ran = home
        .at("01-15 17:00")
        .ok("-v tick --via stdout")
        .says("#1: due Fri 15 Jan 17:00; delivered via stdout; next: Fri 22 Jan 17:00");
    assert_eq!(ran.stdout, "#1 Send the status report (due Fri 15 Jan 17:00)\n");
    assert_eq!(home.tick("01-15 17:00"), NOTHING);
    assert_eq!(home.next(1), winter("01-22 17:00"));
}

#[test]
fn thirty_days_away_give_one_notification_that_counts_the_missed() {
    let home = Home::new();
    home.ok("add Pill daily at 8am");
    home.ok("add Stretch every minute");
    home.at("02-12 12:00").ok("tick --via stdout").says("29 missed").says("999 or more missed");
    assert_eq!(home.next(1), winter("02-13 08:00"));
    let row = &home.json("history 1")[0];
    assert_eq!(
        json!([row["due"], row["at"], row["missed"]]),
        json!([winter("02-12 08:00"), winter("02-12 12:00"), 29])
    );
}

#[test]
fn a_series_that_starts_ten_years_back_has_no_backlog() {
    let home = Home::new();
    home.ok("add Pill daily at 8am starting 2017-01-14").says("over a year ago");
    assert_eq!(home.tick("01-13 10:00"), NOTHING);
}

#[test]
fn idle_and_dry_ticks_write_nothing_to_the_database() {
    let home = Home::new();
    home.ok("add Pill 11am");
    let before = fs::read(home.db()).unwrap();
    let idle = home.ok("tick");
    assert_eq!(idle.stdout + &idle.stderr, "");
    home.at("01-13 11:00").ok("tick --dry-run").says("would show #1 Pill");
    assert_eq!(fs::read(home.db()).unwrap(), before);
}

#[test]
fn what_no_channel_accepts_stays_due() {
    let home = Home::new();
    home.ok("add Pill now");
    let report = home.run("--json tick").exits(1).says("cannot reach a notification server").json();
    assert_eq!((&report["fired"], &report["failed"][0]["id"]), (&json!([]), &json!(1)));
    home.shell("$0 tick --via stdout >/dev/full").exits(1).says("No space left");
    home.shell("$0 --json tick --via stdout >/dev/full").exits(1).says("No space left");
    home.ok("tick --via desktop,stdout").says("#1 Pill").says("warning: desktop");
    assert_eq!(home.column("list", "waiting"), [winter("01-13 10:00")]);
}

#[test]
fn two_hundred_reminders_after_a_month_are_one_digest_and_urgent_ones_come_singly() {
    let home = Home::new();
    home.add_many(200);
    home.ok("add Insulin 11am --urgent");
    home.channel("echo \"$NUDJ_TITLE\" >>titles; cat >input; echo \"$NUDJ_BODY\" >body", "summary = false");
    home.at("02-13 12:00").ok("tick");
    assert_eq!(home.read("titles"), "Insulin\n200 reminders\n");
    assert!(
        home.read("body").contains("#10 r10 (1 hour late, due Sat 13 Feb 11:00, 31 missed before)\n• and 190 more")
    );
    assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(&home.read("input")).unwrap().len(), 200);
    assert_eq!(home.column("history", "id").len(), 201);
    assert_eq!(home.column("list", "next").iter().filter(|next| **next == winter("02-14 11:00")).count(), 200);
}

#[test]
fn five_reminders_come_singly() {
    let home = Home::new();
    home.add_many(5);
    home.channel("echo \"$NUDJ_TITLE\" >>titles", "");
    home.at("01-13 11:00").ok("tick");
    assert_eq!(home.read("titles"), "r1\nr2\nr3\nr4\nr5\n");
}

#[test]
fn the_last_thousand_notifications_of_each_reminder_are_kept() {
    let home = Home::new();
    home.add_many(2);
    let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
                INSERT INTO history (reminder, outcome, at, missed, message) SELECT 1, 'fired', 1700000000, i, 'r1' FROM n";
    home.sql().execute(fill, []).unwrap();
    home.tick("01-13 11:00");
    let missed = home.column("history 1", "missed");
    assert_eq!((missed.len(), &missed[0], &missed[999]), (1000, &json!(0), &json!(2)));
    assert_eq!(home.column("history 2", "missed").len(), 1);
}

#[test]
fn one_bad_row_does_not_hold_up_the_others() {
    let home = Home::new();
    home.add_many(2);
    home.sql()
        .execute("UPDATE reminders SET due = NULL, series = '2027-01-13T10:00:00 FREQ=NEVER' WHERE id = 1", [])
        .unwrap();
    home.at("01-13 11:00").run("tick --via stdout").exits(1).says("#2 r2").says("#1 cannot be read");
    home.run("list --all").exits(1).says("r2").says("#1 cannot be read");
    home.ok("rm 1");
    home.ok("tick");
}

#[test]
fn linger_waits_only_for_what_is_due_within_the_minute() {
    let home = Home::new();
    for line in ["add A now", "add B in 1 second", "add C in 2 seconds", "add D in 1 minute"] {
        home.ok(line);
    }
    assert_eq!(home.json("tick --linger --via stdout")["fired"].as_array().unwrap().len(), 3);
    assert_eq!(home.column("history -n 1", "at"), ["2027-01-13T10:00:02-05:00"]);
}

#[test]
fn linger_holds_no_lock_and_reads_again() {
    // It is frozen in its wait, so that the commands below may take as long as they like. If the signal may have come too
    // late for that, all is set up again.
    let mut frozen = None;
    wait_for(|| {
        let home = Home::with(&["Tea in 4 seconds"]);
        let began = Instant::now();
        let mut waiting = home.start("-v tick --linger --via stdout");
        wait_for(|| waiting.stderr_so_far().contains("waiting 4 seconds"));
        waiting.signal(Signal::STOP);
        let is_in_time = began.elapsed() < Duration::from_secs(4);
        frozen = Some((home, waiting));
        is_in_time
    });
    let (home, mut waiting) = frozen.unwrap();
    home.ok("stop 1");
    home.ok("add Other now");
    assert_eq!(home.tick("01-13 10:00"), ["2 due 0"]);
    waiting.signal(Signal::CONT);
    assert_eq!(waiting.finish().exits(0).stdout, "");
}

#[test]
fn quiet_prints_a_failure_only_when_it_is_new() {
    let home = Home::new();
    home.ok("add Pill now");
    home.ok("add Rent 11am");
    home.run("tick --quiet").exits(1).says("cannot reach");
    assert_eq!(home.at("01-13 11:00").run("tick --quiet").exits(1).stderr, "");
    home.ok("list").says("no desktop since Wed 13 Jan 10:00").says("nudj doctor");
    assert_eq!(home.tick("01-13 11:01").len(), 2);
    assert_eq!(home.ok("list").stderr, "");
    home.ok("add Again now");
    home.run("tick --quiet").exits(1).says("cannot reach");
}

#[test]
fn add_and_list_say_when_no_tick_has_run_lately() {
    let home = Home::new();
    home.ok("add Pill daily").says("no tick has run yet");
    home.ok("tick");
    assert_eq!(home.ok("add Rent daily").stderr, "");
    home.at("01-13 12:00").ok("list").says("the last tick ran 2 hours ago");
}

#[test]
fn a_change_that_falls_due_before_the_next_tick_starts_one_only_where_a_scheduler_lingers() {
    let home = Home::with(&["Later march 2040"]);
    home.channel("echo \"$NUDJ_TITLE\" >>shown", "");
    home.set("NUDJ_NOW", "").ok("tick");
    home.ok("add Unwatched now");
    assert_eq!((home.processes("--on-demand"), home.read("shown")), (0, String::new()));
    home.ok("tick --linger");
    home.ok("add Tea in 1 second");
    wait_for(|| home.read("shown") == "Unwatched\nTea\n" && home.processes("--on-demand") == 0);
}

#[test]
fn with_no_desktop_list_says_so_once_in_plain_words() {
    let home = Home::with(&["Pill now"]);
    home.run("tick").exits(1).says("no desktop session is running");
    home.ok("list").says("there has been no desktop since");
    home.at("01-13 10:01").run("tick").exits(1).says("cannot reach a notification server");
    assert_eq!(home.ok("list").stderr, "");
}
