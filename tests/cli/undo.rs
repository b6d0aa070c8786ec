//! `undo`, and `rm --forever`.

use serde_json::{Value, json};

use crate::home::{Home, NOTHING, winter};

/// All that the user can see of the reminders.
fn contents(home: &Home) -> [Value; 4] {
    ["list --all", "agenda --to march", "history", "report"].map(|line| home.json(line))
}

#[test]
fn undo_reverses_every_command_one_after_another() {
    let home = Home::with(&["Pill daily at 11am --tag a", "Rent jan 31", "Plants 3 days after done --tag a"]);
    home.write("week.ics", include_str!("../fixtures/week.ics"));
    home.tick("01-13 11:00");
    let lines = [
        "snooze 1",
        "done 1 3",
        "skip 1 friday",
        "skip 1 --undo",
        "move 1 next --to noon",
        "edit 2 --message Tax --when mondays",
        "pause --tag a --for 3 days",
        "resume --all",
        "import week.ics",
        "stop 2",
        "rm 1 2 4",
        "add New now",
    ];
    let mut states = Vec::new();
    for line in lines {
        states.push(contents(&home));
        home.ok(line);
    }
    for (line, state) in lines.iter().zip(states).rev() {
        home.ok("undo").says(&format!("Undid `{}", line.split(' ').next().unwrap()));
        assert_eq!(contents(&home), state, "{line}");
    }
    home.ok("done").says("Done #1");
}

#[test]
fn undo_says_what_it_restored_and_passes_over_commands_that_changed_nothing() {
    let home = Home::new();
    home.ok("undo").says("nothing to undo");
    home.ok("add Pill daily at 8am");
    home.ok("rm 1").says("nudj undo");
    home.refuses("done 1").says("no reminder #1");
    home.ok("snooze --all");
    home.ok("undo").says("Restored #1  Pill").says("next  Thu 14 Jan 08:00");
    assert_eq!(home.json("undo")["removed"][0]["id"], 1);
    assert_eq!(home.json("undo"), json!({ "command": null, "at": null, "restored": [], "removed": [] }));
}

#[test]
fn undo_repeats_no_notification_and_loses_nothing_that_fell_due() {
    let home = Home::with(&["Pill daily at 8am", "Call friday", "Rent friday"]);
    home.ok("edit 1 --when 9am");
    home.ok("edit 2 --message Ring");
    home.ok("rm 3");
    assert_eq!(home.tick("01-15 10:00"), ["1 due 1", "2 due 0"]);
    for _ in 0..3 {
        home.ok("undo");
    }
    assert_eq!(home.tick("01-15 10:01"), ["3 due 0"]);
    assert_eq!(home.column("list --waiting", "message"), ["Pill", "Call", "Rent"]);
    assert_eq!(home.next(1), winter("01-16 08:00"));
}

#[test]
fn an_undone_skip_that_a_later_dose_has_replaced_counts_as_missed() {
    let home = Home::with(&["Pill daily at 8am"]);
    home.ok("skip 1");
    home.tick("01-15 08:00");
    home.ok("undo");
    assert_eq!(home.tick("01-15 08:01"), NOTHING);
    assert_eq!(home.column("history --missed", "due"), [winter("01-14 08:00")]);
}

#[test]
fn undo_reaches_back_thirty_days_however_many_changes_they_had() {
    let home = Home::with(&["0 march"]);
    for n in 1..=101 {
        home.ok(&format!("edit 1 --message {n}"));
    }
    home.at("02-12 10:01").ok("undo").says("nothing to undo");
    for _ in 0..101 {
        home.at("02-12 10:00").ok("undo").says("Undid");
    }
    assert_eq!(home.column("list", "message"), ["0"]);
}

#[test]
fn rm_forever_leaves_no_trace_in_the_file() {
    let home = Home::with(&["Keep march", "Secret-one now", "Secret-two now"]);
    home.tick("01-13 10:00");
    for line in ["pause --all", "rm 3", "rm 2 3 --forever"] {
        home.ok(line);
    }
    assert!(!String::from_utf8_lossy(&std::fs::read(home.db()).unwrap()).contains("Secret"));
    home.ok("undo").says("cannot be undone");
    assert_eq!(home.json("undo")["command"], "pause");
    assert_eq!(home.column("list --all", "message"), ["Keep"]);
    home.refuses("rm 3 --forever").says("no reminder #3");
}

#[test]
fn an_unreadable_row_is_never_listed_as_active_and_its_removal_can_be_undone() {
    let home = Home::with(&["Pill daily"]);
    home.sql().execute("UPDATE reminders SET due = NULL, series = '2027-01-13T10:00:00 FREQ=NEVER'", []).unwrap();
    assert_eq!(home.run("list").exits(1).says("#1 cannot be read").stdout, "");
    home.ok("rm 1");
    home.ok("undo").says("Restored #1");
    home.run("list").exits(1).says("#1 cannot be read");
}
