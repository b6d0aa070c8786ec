//! Two machines with one list.

use serde_json::json;

use super::server::Server;
use super::{agenda, outcomes, sync};
use crate::home::{NOTHING, winter};

pub const KINDS: [&str; 16] = [
    "tomorrow 5pm --warn 1h --note 'a, b; c\\d'",
    "daily at 9am --nag 10m --nag-limit 3 --tag health,x",
    "daily at 8:15am and 6:40pm --urgent",
    "3 days after done",
    "3 hours after done, 4 times",
    "mondays 7am and wednesdays 6pm",
    "every 3 hours from 9am to 6pm on weekdays Europe/Berlin",
    "every 36 hours",
    "monthly on the 15th or the next working day --holidays US",
    "monthly on the 31st --short-month last-day --warn 1month",
    "21 days on, 7 days off",
    "every year on 15 January since 1961",
    "jan 14 and jan 20",
    "every friday at 5pm, 6 times",
    "daily at 2:30am until 2080-01-01",
    "weekdays except the 15th",
];

#[test]
#[ignore = "needs a CalDAV server"]
fn every_kind_of_reminder_arrives_with_the_same_agenda() {
    let server = Server::start();
    let (a, b) = (server.machine(&[]), server.machine(&["Own tomorrow"]));
    for (n, kind) in KINDS.iter().enumerate() {
        a.ok(&format!("add 'Köln 薬 <{n}>' {kind}"));
    }
    let acts = [
        "skip 2 jan 20 to jan 25",
        "move 6 --to tomorrow 3pm",
        "pause 7 --for 9d",
        "snooze 1 --for 2h",
        "stop 8",
        "done 4",
    ];
    for act in acts {
        a.ok(act);
    }
    assert_eq!(a.json("sync --dry-run")["sent"].as_array().unwrap().len(), 16);
    assert_eq!(server.names(), NOTHING);
    assert_eq!(sync(&[&a, &b, &a, &b, &a]), [(16, 0), (1, 16), (0, 1), (0, 0), (0, 0)]);
    assert_eq!(agenda(&a), agenda(&b));
    for field in ["message", "schedule", "note", "tags", "warn", "nag", "urgent", "state", "next"] {
        let [ours, theirs] = [&a, &b].map(|home| {
            let mut values: Vec<String> = home.column("list --all", field).iter().map(ToString::to_string).collect();
            values.sort();
            values
        });
        assert_eq!(ours, theirs);
    }
    assert_eq!(outcomes(&b).len(), acts.len());
}

#[test]
#[ignore = "needs a CalDAV server"]
fn every_machine_rings_and_done_on_one_stops_the_nag_of_another() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Pill daily at 11am --nag 10m"]), server.machine(&[]));
    sync(&[&a, &b]);
    assert_eq!(a.tick("01-13 11:00"), ["1 due 0"]);
    assert_eq!(sync(&[&a, b.at("01-13 11:01")]), [(0, 0); 2]);
    assert_eq!(b.tick("01-13 11:02"), ["1 due 0"]);
    a.at("01-13 11:05").ok("snooze 1 --for 1h");
    sync(&[&a, b.at("01-13 11:06")]);
    assert_eq!(b.tick("01-13 12:04"), NOTHING);
    assert_eq!([&a, &b].map(|home| home.tick("01-13 12:05")), [["1 snoozed 0"]; 2]);
    a.at("01-13 12:06").ok("done 1");
    sync(&[&a, b.at("01-13 12:07")]);
    assert_eq!(b.tick("01-13 12:30"), NOTHING);
    assert_eq!(b.column("history -n 1", "at"), [winter("01-13 12:06")]);
    a.at("01-13 12:31").ok("undo");
    sync(&[&a, b.at("01-13 12:32")]);
    assert!(!outcomes(&b).contains(&"done".into()));
    assert_eq!(b.tick("01-13 12:50"), ["1 nag 0"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_task_stays_due_until_halfway_to_the_next_time() {
    let server = Server::start();
    let a = server.machine(&["Pill daily at 11am"]);
    for (time, due) in [("01-13 10:00", "0113"), ("01-13 22:59", "0113"), ("01-13 23:00", "0114")] {
        a.tick(time);
        a.ok("sync");
        assert!(server.only().contains(&format!("DUE:2027{due}T110000")), "{time}");
    }
    assert!(server.only().contains("RRULE:FREQ=DAILY"));
    a.ok("skip 1 friday");
    a.ok("sync");
    assert!(!server.only().contains("RRULE"));
}

#[test]
#[ignore = "needs a CalDAV server"]
fn offline_changes_to_different_things_all_survive() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Gym daily at 6pm --tag old"]), server.machine(&[]));
    sync(&[&a, &b]);
    a.ok("edit 1 --when daily at 7pm --tag a");
    a.ok("skip 1 jan 15");
    b.ok("edit 1 --message Swim --tag b");
    b.ok("skip 1 jan 14");
    sync(&[&a, &b, &a]);
    for home in [&a, &b] {
        assert_eq!(home.column("agenda --to jan 16", "due"), ["01-13 19:00", "01-16 19:00"].map(winter));
        assert_eq!(
            (&home.json("show 1")["message"], &home.json("show 1")["tags"]),
            (&json!("Swim"), &json!(["old", "a", "b"]))
        );
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn of_two_changes_to_one_thing_the_later_stands_and_the_other_is_in_the_history() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Gym tomorrow"]), server.machine(&[]));
    sync(&[&a, &b]);
    b.at("01-13 10:01").ok("edit 1 --message First");
    a.at("01-13 10:02").ok("edit 1 --message Second");
    a.ok("sync");
    b.at("01-13 10:03").ok("sync").says("had the message \"First\"");
    assert_eq!(b.column("history", "remark"), ["the message \"First\""]);
    assert_eq!(b.json("show 1")["message"], "Second");
    b.ok(&format!("undo {}", b.column("undo --list", "number")[0]));
    sync(&[&b, &a]);
    assert_eq!(a.json("show 1")["message"], "First");
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_removal_stops_it_elsewhere_unless_it_was_edited() {
    let server = Server::start();
    let (a, b) = (server.machine(&["One tomorrow 1pm", "Two tomorrow 2pm", "Three tomorrow 3pm"]), server.machine(&[]));
    sync(&[&a, &b]);
    let id = |word| b.column(&format!("list --all {word}"), "id").remove(0);
    b.ok(&format!("edit {} --note early", id("Two")));
    b.ok("sync");
    b.ok(&format!("edit {} --note late", id("Three")));
    a.ok("rm 1 2 3");
    sync(&[&a, &b, &a]);
    assert_eq!(a.column("list --all", "message"), ["Two", "Three"]);
    assert_eq!(b.column("list --all One", "state"), ["stopped"]);
    assert_eq!(sync(&[&a, &b]), [(0, 0); 2]);
    b.ok(&format!("resume {}", id("One")));
    sync(&[&b, &a]);
    assert_eq!(agenda(&a).len(), 3);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn an_emptied_or_different_list_stops_nothing_until_the_user_says_how_to_go_on() {
    let server = Server::start();
    let a = server.machine(&["Pill daily at 11am"; 11]);
    a.ok("sync");
    server.empty();
    for _ in 0..2 {
        a.run("sync").exits(1).says("11 reminders would be stopped").says("--force");
    }
    a.ok("list").says("sync has been failing");
    a.ok("sync --resend");
    assert_eq!(server.names().len(), 11);
    server.point(&a, server.port, &server.make_list(), "");
    a.run("sync").exits(1).says("--resend");
    server.point(&a, server.port, &server.list, "");
    assert_eq!(sync(&[&a]), [(0, 0)]);
    server.empty();
    a.ok("sync --force");
    assert_eq!(a.column("list", "id").len(), 0);
    a.ok(&format!("undo {}", a.column("undo --list", "number")[0]));
    assert_eq!(sync(&[&a]), [(11, 0)]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn an_excluded_tag_keeps_a_reminder_off_the_server_and_a_task_off_the_machine() {
    let server = Server::start();
    let a = server.machine(&["Secret tomorrow --tag Private", "Open tomorrow"]);
    server.point(&a, server.port, &server.list, "exclude_tags = [\"private\"]");
    server.add_task("t", "SUMMARY:Theirs|DUE:20270120T100000|CATEGORIES:private");
    assert_eq!(sync(&[&a]), [(1, 0)]);
    let b = server.machine(&[]);
    b.ok("sync");
    for (change, message) in
        [("edit Open --tag private", "Open"), ("edit Open --untag private --message Opened", "Opened")]
    {
        b.ok(change);
        sync(&[&b, &a]);
        assert_eq!(a.json("show 2")["message"], message);
    }
    a.ok("edit 2 --tag private");
    a.ok("sync");
    assert_eq!(server.names(), ["t.ics"]);
    assert_eq!(a.column("list", "message"), ["Secret", "Opened"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn what_is_removed_for_ever_leaves_no_copy_and_a_restored_backup_doubles_nothing() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Hushhush tomorrow", "Rent monthly on the 1st"]), server.machine(&[]));
    a.ok("sync");
    a.ok("rm 1 --forever");
    assert!(!String::from_utf8_lossy(&std::fs::read(a.db()).unwrap()).contains("Hushhush"));
    a.ok("sync");
    b.write("backup.json", a.ok("export --format json").stdout);
    b.ok("import backup.json");
    assert_eq!(sync(&[&b]), [(0, 0)]);
    let tasks = format!("{:?}", server.backup());
    assert!(tasks.matches("SUMMARY:Rent").count() == 1 && !tasks.contains("Hushhush"), "{tasks}");
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_snooze_from_another_zone_brings_nothing_forward_and_a_stop_in_between_ends_a_nag() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Call daily at 3pm --nag 10m"]), server.machine(&[]));
    b.set("NUDJ_MACHINE_ZONE", "Europe/Berlin");
    sync(&[&a, &b]);
    assert_eq!(b.tick("01-14 09:00"), ["1 due 0"]);
    b.ok("snooze 1 --for 1h");
    a.tick("01-14 09:00");
    sync(&[&b, &a]);
    assert_eq!(a.tick("01-14 15:00"), ["1 due 0"]);
    b.at("01-14 15:01").ok("stop 1");
    b.ok("resume 1");
    sync(&[&b, a.at("01-14 15:02")]);
    assert_eq!(a.tick("01-14 15:30"), NOTHING);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_machine_that_was_off_during_an_edit_rings_by_the_new_schedule() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Pill daily at 9am"]), server.machine(&[]));
    sync(&[&a, &b]);
    a.ok("edit 1 7pm");
    sync(&[&a, b.at("01-15 14:00")]);
    assert_eq!(b.json("tick --via stdout")["fired"][0]["due"], winter("01-14 19:00"));
    assert_eq!(b.tick("01-15 19:00"), ["1 due 0"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_repeat_after_done_counts_from_the_latest_answer_whoever_syncs_first() {
    for is_reversed in [false, true] {
        let server = Server::start();
        let (a, b) = (server.machine(&["Dose 4 hours after done"]), server.machine(&[]));
        sync(&[&a, &b]);
        a.tick("01-13 14:00");
        a.at("01-13 14:05").ok("skip 1");
        a.ok("edit 1 --note Elsewhere");
        b.at("01-13 17:00").ok("done 1");
        a.at("01-13 17:00");
        sync(&if is_reversed { [&b, &a, &b] } else { [&a, &b, &a] });
        for home in [&a, &b] {
            assert_eq!(home.tick("01-13 18:05"), NOTHING);
            assert_eq!(home.next(1), winter("01-13 21:00"));
        }
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn an_edit_elsewhere_loses_no_done_and_a_skip_brings_back_nothing_that_was_removed() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Pill daily at 11am"]), server.machine(&[]));
    sync(&[&a, &b]);
    a.tick("01-13 11:00");
    b.at("01-13 11:05").ok("done 1");
    a.at("01-14 09:00").ok("edit 1 daily at 10am");
    a.tick("01-14 10:00");
    sync(&[&a, b.at("01-14 10:00"), &a]);
    assert_eq!(a.json("report")[0]["occurrences"][0]["outcome"], "done");
    assert_eq!(a.column("history --missed", "due").len(), 0);
    a.ok("rm 1");
    b.ok("skip 1 friday");
    sync(&[&b, &a, &b, &a]);
    assert_eq!((a.json("list --all"), b.column("list --all", "state")), (json!([]), vec![json!("stopped")]));
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_bare_undo_never_takes_what_a_sync_brought() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Theirs tomorrow"]), server.machine(&["Own tomorrow"]));
    sync(&[&a, &b]);
    assert_eq!(b.json("undo")["removed"][0]["message"], "Own");
    b.ok("undo").says("nothing to undo");
    sync(&[&b, &a]);
    assert_eq!(a.column("list", "message"), ["Theirs"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_machine_that_joins_after_more_answers_than_a_task_holds_reports_the_gap() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Eye drops every 2 hours"]), server.machine(&[]));
    let start = chrono::DateTime::parse_from_rfc3339(&winter("01-13 10:01")).unwrap();
    let time = |dose: i64| (start + chrono::TimeDelta::hours(2 * dose)).to_rfc3339();
    for dose in 1..=900 {
        a.at(&time(dose)).ok("done 1");
    }
    sync(&[&a, b.at(&time(900))]);
    let report = b.json("report --since 2027-01-01")[0].take();
    let outcomes: Vec<_> = report["occurrences"].as_array().unwrap().iter().map(|it| &it["outcome"]).collect();
    assert!(outcomes.len() > 450 && outcomes.iter().all(|outcome| *outcome == "done"), "{}", outcomes.len());
    assert_eq!(report["gaps"][0]["from"], winter("01-13 10:00"));
    b.ok("report --since 2027-01-01").says("the record may lack answers");
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_past_dose_answered_before_an_edit_on_one_machine_and_after_it_on_another_is_one_dose() {
    let server = Server::start();
    let (laptop, desktop) = (server.machine(&["Pill daily at 8am"]), server.machine(&[]));
    sync(&[&laptop, &desktop]);
    laptop.at("01-15 12:00").ok("done 1 yesterday");
    desktop.at("01-15 12:00").ok("edit 1 --when daily at 11am");
    desktop.ok("done 1 yesterday");
    sync(&[&laptop, &desktop, &laptop]);
    let report = laptop.json("report");
    let outcomes: Vec<_> = report[0]["occurrences"].as_array().unwrap().iter().map(|each| &each["outcome"]).collect();
    assert_eq!(outcomes, ["done", "waiting"]);
}
