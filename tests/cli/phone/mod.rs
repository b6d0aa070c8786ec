//! The phone, against a real ntfy server.

mod faults;
mod machines;
mod server;
mod setup;

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::deadline::wait_for;
use crate::home::{Home, NOTHING, winter};
use server::{Ntfy, TOPIC, instant};

/// Has the server and a machine reach a time, and the machine run a command.
#[track_caller]
fn at(ntfy: &Ntfy, home: &Home, time: &str, line: &str) -> Value {
    ntfy.at(time);
    home.at(time).json(line)
}

fn answers(home: &Home) -> Vec<String> {
    let history = home.json("history");
    let is_an_answer = |row: &&Value| row["outcome"] == "done" || row["outcome"] == "snoozed";
    let time = |time: &Value| time.as_str().unwrap()[5..16].to_owned();
    let rows = history.as_array().unwrap().iter().rev().filter(is_an_answer);
    rows.map(|row| format!("{} {} at {}", row["outcome"].as_str().unwrap(), time(&row["due"]), time(&row["at"])))
        .collect()
}

/// The one test on the real clock, which takes a minute and a half.
#[test]
#[ignore = "needs ntfy"]
fn the_server_rings_a_reminder_and_its_snooze_with_no_machine_on_and_the_presses_arrive() {
    let ntfy = Ntfy::on_its_own_clock("");
    let home = Home::new();
    let run = |line: &str| home.at(&Utc::now().to_rfc3339()).json(line);
    ntfy.point(&home, "snooze = \"10s\"", "");
    // The machine's clock stands still for these two commands, so the reminder is not yet due however long they take.
    let began = Utc::now();
    let due = began + TimeDelta::seconds(18);
    home.at(&began.to_rfc3339()).ok(&format!("add Tea --when @{}", due.timestamp()));
    assert_eq!(home.json("sync")["phone"]["scheduled"], 1);
    assert_eq!(home.processes("nudj"), 0);
    let delivered = || -> Vec<Value> {
        let answer = crate::relay::pass_on(ntfy.relay.port, &format!("GET /{TOPIC}/json?poll=1 HTTP/1.1\r\n\r\n"));
        answer.split_once("\r\n\r\n").unwrap().1.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    // This only spares the server a minute of polling. Its own record says when it rang.
    std::thread::sleep((due + TimeDelta::seconds(58) - Utc::now()).to_std().unwrap_or_default());
    wait_for(|| !delivered().is_empty());
    assert!(delivered()[0]["time"].as_i64().unwrap() >= due.timestamp() + 58);
    for (count, label) in [(1, "Snooze"), (2, "Done")] {
        wait_for(|| delivered().len() == count);
        ntfy.press(&delivered()[count - 1], label);
    }
    wait_for(|| {
        ntfy.held().iter().any(|event| event["message"].as_str().is_some_and(|text| text.starts_with("done ")))
    });
    run("sync");
    assert_eq!(home.column("history", "outcome"), ["done", "snoozed"]);
    assert_eq!((run("tick")["fired"].take(), delivered().len()), (json!([]), 2));
}

#[test]
#[ignore = "needs ntfy"]
fn a_machine_that_is_on_rings_on_time_and_one_that_was_off_sends_nothing_again() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&["Pill daily at 11am --urgent --note 'with food'", "Rent 14 Jan 6pm --warn 2h"]);
    home.ok("sync").says("Phone: 4 scheduled");
    ntfy.relay.requests();
    home.ok("sync");
    assert_eq!(ntfy.relay.requests(), ["GET"]);
    at(&ntfy, &home, "01-13 11:00", "tick");
    let pill = ntfy.screen().remove(0);
    assert_eq!((&pill["priority"], &pill["message"]), (&json!(5), &json!("due Wed 13 Jan 11:00\nwith food")));
    for back in ["01-14 16:30", "01-15 09:00"] {
        assert_ne!(at(&ntfy, &home, back, "tick")["fired"], json!([]));
    }
    assert_eq!(ntfy.rings(), ["01-13 11:00 Pill", "01-14 11:01 Pill", "01-14 16:01 Rent", "01-14 18:01 Rent"]);
}

#[test]
#[ignore = "needs ntfy"]
fn presses_while_the_machine_is_off_are_answers_to_their_own_occurrences_at_their_own_times() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&["Pill daily at 11am and 11pm", "Drops 9 hours after done"]);
    home.ok("sync");
    let first = ntfy.at("01-13 11:05").screen().remove(0);
    ntfy.at("01-13 19:30").press_the_last("Done");
    ntfy.at("01-13 23:05").press(&first, "Done");
    for time in ["01-13 23:10", "01-13 23:25", "01-13 23:40"] {
        ntfy.at(time).press_the_last("Snooze 10m");
    }
    assert_eq!(ntfy.at("01-13 23:55").screen()[0]["actions"].as_array().unwrap().len(), 1);
    ntfy.press_the_last("Done");
    at(&ntfy, &home, "01-14 03:00", "sync");
    let done: Vec<String> = answers(&home).into_iter().filter(|answer| answer.starts_with("done")).collect();
    assert_eq!(
        done,
        ["done 01-13T19:00 at 01-13T19:30", "done 01-13T11:00 at 01-13T23:05", "done 01-13T23:00 at 01-13T23:55"]
    );
    assert_eq!((home.next(2), home.tick("01-14 03:00")), (json!(winter("01-14 04:30")), vec![]));
    let before = answers(&home);
    home.ok("sync");
    assert_eq!(answers(&home), before);
    home.ok(&format!("undo {}", home.column("undo --list", "number")[0]));
    home.ok("sync");
    assert_eq!(answers(&home), NOTHING);
}

#[test]
#[ignore = "needs ntfy"]
fn a_snooze_on_the_phone_holds_the_nags_and_rings_once() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&["Pill 11am --nag 5m"]);
    home.ok("sync");
    at(&ntfy, &home, "01-13 11:00", "tick");
    ntfy.at("01-13 11:02").press_the_last("Snooze");
    at(&ntfy, &home, "01-13 11:05", "tick");
    assert_eq!(at(&ntfy, &home, "01-13 11:06", "sync")["phone"], json!({ "scheduled": 0, "withdrawn": 0 }));
    assert_eq!(home.json("show 1")["snoozed_until"], winter("01-13 11:12"));
    for time in ["01-13 11:10", "01-13 11:12", "01-13 11:17"] {
        at(&ntfy, &home, time, "tick");
    }
    assert_eq!(ntfy.rings(), ["01-13 11:00 Pill", "01-13 11:12 Pill", "01-13 11:17 Pill"]);
}

#[test]
#[ignore = "needs ntfy"]
fn a_change_replaces_or_calls_off_what_is_scheduled_and_an_answer_clears_the_phone() {
    let ntfy = Ntfy::start();
    let lines = ["A noon", "B noon", "C noon", "D noon", "E noon", "F 11am", "G 11am", "H 11am"]
        .map(|line| format!("Task{line}"));
    let home = ntfy.machine(&lines.each_ref().map(String::as_str));
    home.ok("sync");
    at(&ntfy, &home, "01-13 11:00", "tick");
    for change in ["edit 1 --message New", "edit 2 1pm", "pause 3", "rm 4", "rm 5 --forever", "done 6", "snooze 7 3h"] {
        home.ok(change);
    }
    home.ok("sync");
    assert_eq!(ntfy.screen().iter().map(|it| &it["title"]).collect::<Vec<_>>(), ["TaskH"]);
    assert_eq!(ntfy.at("01-13 15:00").rings()[3..], ["01-13 12:01 New", "01-13 13:01 TaskB", "01-13 14:01 TaskG"]);
    // The server has forgotten them by now, and the phone has not.
    at(&ntfy, &home, "01-15 10:00", "done 1 2 7 8");
    home.ok("sync");
    assert_eq!(ntfy.screen().len(), 0);
}

#[test]
#[ignore = "needs ntfy"]
fn once_it_is_installed_a_change_is_sent_at_once_and_a_press_is_read_by_the_next_tick() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&[]);
    home.ok("install --scheduler cron").says("`nudj sync` every 5 minutes");
    home.ok("add Pill 10:02am");
    wait_for(|| ntfy.held().len() == 2 && home.processes("--on-demand") == 0);
    at(&ntfy, &home, "01-13 10:02", "tick --linger");
    ntfy.press_the_last("Done");
    at(&ntfy, &home, "01-13 10:03", "tick --linger");
    wait_for(|| answers(&home).len() == 1 && home.processes("--on-demand") == 0);
}

#[test]
#[ignore = "needs ntfy"]
fn many_at_once_are_one_digest_and_quiet_hours_hold_what_they_hold_here() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&["Pill daily at 11am"; 6]);
    ntfy.point(&home, "quiet = \"23:00-07:00\"", "ahead = \"30h\"");
    home.ok("add Flight tomorrow 8am --warn 3h");
    home.ok("sync");
    at(&ntfy, &home, "01-13 11:00", "tick");
    ntfy.at("01-13 11:05").press_the_last("Done");
    at(&ntfy, &home, "01-13 11:06", "sync");
    assert_eq!(answers(&home).len(), 6);
    at(&ntfy, &home, "01-14 12:00", "tick");
    assert_eq!(
        ntfy.rings(),
        ["01-13 11:01 6 reminders", "01-14 07:01 Flight", "01-14 08:01 Flight", "01-14 11:01 6 reminders"]
    );
}

#[test]
#[ignore = "needs ntfy"]
fn any_text_stays_text_and_none_is_sent_if_the_user_says_so() {
    let ntfy = Ntfy::start();
    let (message, note) = ("\"薬\\".repeat(200), "\"\\\n".repeat(600));
    let home = ntfy.machine(&[&format!("'{message}' 11am --note '{note}'")]);
    at(&ntfy, &home, "01-13 11:00", "tick");
    ntfy.press_the_last("Snooze");
    assert!(message.starts_with(ntfy.at("01-13 11:10").screen()[0]["title"].as_str().unwrap().trim_end_matches('…')));
    ntfy.point(&home, "", "text = false");
    home.ok("add Secret noon --note Secret --warn 10m");
    for (time, line) in [("01-13 11:30", "sync"), ("01-13 12:00", "tick")] {
        at(&ntfy, &home, time, line);
    }
    assert!(
        ntfy.rings().ends_with(&["01-13 12:00 Reminder #2".into()])
            && !json!(ntfy.held()).to_string().contains("Secret")
    );
}

#[test]
#[ignore = "needs ntfy"]
fn a_week_of_twenty_a_day_with_nags_stays_within_the_quota_and_rings_each() {
    let ntfy = Ntfy::start();
    let lines: Vec<String> =
        (0..20).map(|n| format!("Dose{n} daily at {}:{:02} --nag 5m", 11 + n / 2, n % 2 * 30)).collect();
    let home = ntfy.machine(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    home.ok("sync");
    for (day, dose) in (0..7).flat_map(|day| (0..20).map(move |dose| (day, dose))) {
        let due = instant("01-13 11:00") + TimeDelta::days(day) + TimeDelta::minutes(30 * dose);
        let time = |minutes: i64| (due + TimeDelta::minutes(minutes)).to_rfc3339();
        let before = ntfy.rings().len();
        at(&ntfy, &home, &time(0), "tick");
        assert!(ntfy.rings()[before..].iter().any(|ring| ring.ends_with(&format!("Dose{dose}"))), "{}", time(0));
        // Each is nagged of until just before the next.
        for minutes in [5, 10, 15, 20, 25] {
            at(&ntfy, &home, &time(minutes), "tick");
        }
        if dose % 2 == 0 {
            ntfy.press_the_last("Done")
        } else {
            drop(home.ok(&format!("done {}", dose + 1)))
        }
        home.ok("sync");
    }
    let taken = ntfy.state().taken.clone();
    println!("{taken:?}");
    assert!(taken.values().all(|count| *count < 250) && taken.values().any(|count| *count > 150), "{taken:?}");
    assert_eq!(answers(&home).len(), 140);
}

#[test]
#[ignore = "needs ntfy"]
fn a_snooze_on_the_phone_gives_way_to_a_later_one_follows_an_edit_and_holds_off_expiry() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&["Rent 11am", "'Warfarin 5mg' 11am", "Standup daily at 11am --expire 5m"]);
    at(&ntfy, &home, "01-13 11:00", "tick");
    for message in ntfy.at("01-13 11:02").screen() {
        ntfy.press(&message, "Snooze");
    }
    at(&ntfy, &home, "01-13 11:06", "snooze 1 3h");
    home.ok("edit 2 --message 'Warfarin 2mg'");
    home.ok("sync");
    let rings = ntfy.at("01-13 15:00").rings();
    assert_eq!(rings[3..], ["01-13 11:12 Standup", "01-13 11:13 Warfarin 2mg", "01-13 14:07 Rent"]);
}

#[test]
#[ignore = "needs ntfy"]
fn a_dose_that_was_done_on_the_phone_counts_though_an_edit_came_before_the_sync() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&["Ibuprofen 4 hours after done"]);
    home.ok("sync");
    ntfy.at("01-13 14:05").press_the_last("Done");
    at(&ntfy, &home, "01-13 15:00", "edit 1 --when 6 hours after done");
    home.ok("sync");
    assert_eq!(home.next(1), winter("01-13 20:05"));
}
