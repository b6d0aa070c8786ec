//! Adding, reading, editing and removing, and the store under them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::home::{Home, NOTHING, winter};

#[test]
fn add_says_what_it_understood_and_what_it_will_skip() {
    let ran = Home::new().ok("add 'Pay rent' monthly on the 31st");
    let said = "Added #1  Pay rent\n  every month on the 31st at 09:00\n  next  Sun 31 Jan 09:00 (in 18 days), Wed 31 Mar, Mon 31 May\n";
    assert_eq!(ran.stdout, said);
    ran.says("note: months without a 31st are skipped, with a heads-up\nhint: to use their last day instead: nudj edit 1 --short-month last-day");
}

#[test]
fn bad_input_is_refused_with_a_hint_and_creates_no_database() {
    let home = Home::new();
    let long = |bytes| "x".repeat(bytes);
    let bad = [
        ("add ' ' tomorrow".to_owned(), "the message is empty"),
        ("add x ''".into(), "incomplete"),
        ("add x feb 30".into(), "no such date"),
        ("add x yesterday".into(), "in the past"),
        ("add x 5pm --tz Mars/Olympus".into(), "unknown time zone"),
        ("add x 5pm london time --tz Asia/Tokyo".into(), "but --tz says Asia/Tokyo"),
        ("add x --rrule 'FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30'".into(), "never occurs"),
        ("add x --rrule 'FREQ=DAILY;COUNT=100001'".into(), "COUNT cannot be"),
        ("add x 5pm --nag 30s".into(), "at most once a minute"),
        ("add x 5pm --warn soon".into(), "not a length of time"),
        ("add every friday at 5pm".into(), "no message"),
        (format!("add {} 5pm", long(4097)), "message is longer than"),
        (format!("add x 5pm --note {}", long(65_537)), "note is longer than"),
        (format!("add x '5pm{}'", " ".repeat(1024)), "schedule is longer than"),
        ("show 1".into(), "no reminder #1"),
        ("stop 1".into(), "no reminder #1"),
        ("history 1".into(), "no reminder #1"),
    ];
    for (line, cause) in bad {
        home.refuses(&line).says(cause).says("hint: ");
    }
    home.refuses("when daily -n 100001").says("is not in 1..=100000");
    home.set("NUDJ_NOW", "noon").refuses("list").says("NUDJ_NOW");
    home.at("01-13 10:00").set("TZ", "Europe/Berln").refuses("list").says("did you mean Europe/Berlin");
    assert!(!home.db().exists());
}

#[test]
fn the_message_is_kept_as_typed_and_shown_without_control_characters() {
    let home = Home::new();
    let message = "Robert'); DROP TABLE reminders;-- \x1b]0;x\x07\ttomorrow\n💊";
    crate::home::Ran::of(home.command("add").args([message, "5pm"])).exits(0);
    assert_eq!(home.json("show 1")["message"], message);
    home.at("01-14 10:00");
    for line in ["list", "show 1", "tick --via stdout", "history"] {
        assert!(!home.ok(line).says("DROP TABLE").stdout.contains(['\x1b', '\x07']), "{line}");
    }
}

#[test]
fn list_is_one_record_a_line_when_piped_soonest_first() {
    let home = Home::new();
    home.ok("add Later friday 5pm");
    home.ok("add Sooner daily at 11am");
    let records = "2\tSooner\t2027-01-13T11:00:00-05:00\tevery day at 11:00\toverdue\n\
                   1\tLater\t2027-01-15T17:00:00-05:00\tonce on 15 Jan 2027 at 17:00\tactive\n";
    assert_eq!(home.at("01-13 12:00").ok("").stdout, records);
}

#[test]
fn the_cached_listing_says_what_the_full_one_does() {
    let home = Home::new();
    let schedules = [
        "daily",
        "11am",
        "every 2 weeks from feb 1",
        "in 30 hours",
        "hourly --nag 5m",
        "mondays --warn 4d",
        "1 day after done",
        "daily noon UTC",
        "fridays",
        "weekdays",
    ];
    for schedule in schedules {
        home.ok(&format!("add x {schedule}"));
    }
    home.ok("snooze 9");
    home.ok("pause 10 --until jan 20");
    for (time, zone) in
        [("01-13 12:00", "UTC"), ("01-14 12:00", "UTC"), ("01-15 13:00", "Asia/Tokyo"), ("02-05 12:00", "UTC")]
    {
        home.at(time).set("NUDJ_MACHINE_ZONE", zone);
        for _ in ["before a tick", "after it"] {
            assert_eq!(home.ok("list").stdout, home.ok("list x").stdout);
            home.tick(time);
        }
    }
}

#[test]
fn json_fields_are_present_even_when_empty() {
    let added = Home::new().json("add Tea in 4 minutes");
    for field in ["zone", "note", "nag", "waiting", "snoozed_until", "paused_until", "rrule"] {
        assert_eq!(added.get(field), Some(&Value::Null), "{field}");
    }
    assert_eq!(
        (&added["id"], &added["state"], &added["next"]),
        (&json!(1), &json!("active"), &json!(winter("01-13 10:04")))
    );
}

#[test]
fn only_an_edit_of_the_schedule_moves_the_next_occurrence() {
    let home = Home::new();
    home.ok("add Pill every 2 days at 08:00");
    assert_eq!(home.tick("01-14 08:00"), ["1 due 0"]);
    assert_eq!(home.json("edit 1 --when every 5 days")["next"], winter("01-19 08:00"));
    assert_eq!(home.at("01-20 10:00").json("edit 1 --message Pills --urgent")["next"], winter("01-19 08:00"));
    home.ok("edit 1 --rrule 'FREQ=DAILY;INTERVAL=10;COUNT=1'");
    assert_eq!(home.json("show 1")["occurrences"], json!(["01-19 08:00", "01-24 08:00"].map(winter)));
    assert_eq!(home.column("history 1", "outcome"), ["fired"]);
    home.refuses("edit 1 --message New --when fridy").says("unknown word \"fridy\"");
    home.refuses("edit 1").says("nothing to change");
}

#[test]
fn edit_changes_policies_and_zones_and_removes_each_option() {
    let home = Home::new();
    home.ok("add Rent monthly on the 31st from february --note n --tag a,b --urgent --warn 1d --nag 1h");
    home.ok("edit 1 --when monthly on the 31st starting 31 jan --short-month last-day");
    assert_eq!(home.json("show 1")["occurrences"][1], winter("02-28 09:00"));
    assert_eq!(home.json("edit 1 --tz 'berlin time'")["next"], winter("01-31 03:00"));
    assert_eq!(home.json("edit 1 --untag A")["tags"], json!(["b"]));
    let bare = home.json("edit 1 --no-tz --no-note --no-tags --no-urgent --no-warn --no-nag");
    let fields = ["zone", "note", "tags", "urgent", "warn", "nag", "next"].map(|field| bare[field].clone());
    assert_eq!(json!(fields), json!([null, null, [], false, [], null, winter("01-31 09:00")]));
}

#[test]
fn stop_keeps_a_reminder_and_rm_never_frees_its_id() {
    let home = Home::new();
    home.ok("add Pill daily at 8am");
    home.refuses("stop 1 2").says("no reminder #2");
    home.ok("stop 1");
    assert_eq!(home.tick("01-20 12:00"), NOTHING);
    assert_eq!((home.json("list"), home.column("list --all", "state")), (json!([]), vec![json!("stopped")]));
    assert_eq!(home.column("resume 1", "next"), [winter("01-21 08:00")]);
    home.ok("resume 1").says("already active");
    home.ok("rm 1");
    assert_eq!(home.json("history"), json!([]));
    assert_eq!(home.json("add New tomorrow")["id"], 2);
}

#[test]
fn reading_creates_nothing_and_the_first_add_creates_a_private_file() {
    let home = Home::new();
    for line in ["list", "ls", "history", "agenda", "cal", "when daily", "tick"] {
        home.ok(line);
    }
    home.run("export").exits(1).says("no database");
    assert!(!home.path(".local").exists());
    home.run("tick --db missing.db").exits(1).says("no database");
    home.ok("add x now");
    assert_eq!(fs::metadata(home.db()).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_newer_or_foreign_file_is_refused_and_left_untouched() {
    let home = Home::new();
    home.ok("add x now");
    home.sql().pragma_update(None, "user_version", 99).unwrap();
    let foreign = rusqlite::Connection::open(home.path("other.db")).unwrap();
    foreign.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (x)").unwrap();
    drop(foreign);
    for (path, cause) in
        [(home.db(), "newer nudj"), (home.path("other.db"), "not a nudj"), (home.write("notes", "milk"), "not a nudj")]
    {
        let before = fs::read(&path).unwrap();
        for line in ["add x now", "list", "tick"] {
            home.run(&format!("{line} --db {path:?}")).exits(1).says(cause);
        }
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn a_closed_pipe_is_silent_and_a_full_one_is_not() {
    let home = Home::new();
    assert_eq!(home.shell("$0 when -n 100000 every minute | head -1").stderr, "");
    home.shell("$0 when daily >/dev/full").exits(1).says("cannot write");
}
