//! The JSON backup.

use serde_json::json;

use crate::home::Home;

/// A store with something in every field, and a deleted last id.
fn used() -> Home {
    let home = Home::new();
    let lines = [
        "add Gone now",
        "add Pill daily at 11am and 6:40pm except 25 dec --note n --tag a --urgent --warn 1h --nag 5m",
        "add Plants 3 days after done",
        "add Standup every 45 minutes from 9am to 5pm Europe/Berlin",
        "add Call jan 20 and feb 3",
        "add Last now",
        "rm 1 6",
        "pause 4 --until march",
        "stop 5",
        "move 2 saturday 11am --to saturday noon",
    ];
    for line in lines {
        home.ok(line);
    }
    home.tick("01-13 11:00");
    home.ok("snooze 2");
    home.ok("skip 2 friday");
    home.write("backup.json", home.ok("export --format json").stdout);
    home
}

#[test]
fn a_backup_restores_an_empty_store_exactly_and_adds_nothing_the_second_time() {
    let (old, new) = (used(), Home::new());
    let restore = format!("import {:?}", old.path("backup.json"));
    assert_eq!(new.at("01-13 11:00").json(&restore)["added"], 4);
    assert_eq!(new.json(&restore)["added"], 0);
    for line in ["export", "list --all", "history", "agenda"] {
        assert_eq!(new.json(line), old.json(line), "{line}");
    }
    assert_eq!(new.tick("01-13 11:10"), ["2 snoozed 0"]);
    assert_eq!(new.json("add New now")["id"], 7);
}

#[test]
fn a_backup_merges_into_a_used_store_under_new_ids() {
    let (old, new) = (used(), Home::new());
    new.ok("add First tomorrow");
    new.ok("add Second tomorrow");
    new.ok(&format!("import {:?}", old.path("backup.json")));
    assert_eq!([1, 2, 3].map(|id| new.json(&format!("show {id}"))["message"].clone()), ["First", "Second", "Pill"]);
    assert_eq!(new.column("history 3", "outcome"), ["skipped", "snoozed", "fired", "moved"]);
}

#[test]
fn a_truncated_newer_or_inconsistent_backup_is_refused() {
    let (old, new) = (used(), Home::new());
    new.write("bad.json", &old.read("backup.json")[..400]);
    new.refuses("import bad.json").says("truncated");
    let changes = [
        ("/version", json!(4), "upgrade"),
        ("/reminders/0/timing/set_at", json!("0000-01-01T00:00:00Z"), "#2 in the backup: a time is out of range"),
        ("/reminders/0/timing/set_at", json!("+12000-01-01T00:00:00Z"), "expected a date and time"),
        ("/reminders/0/details/nag", json!("1s"), "#2 in the backup: a nag repeats"),
        ("/reminders/1/id", json!(2), "twice"),
        ("/history/0/id", json!(99), "history"),
    ];
    for (pointer, value, cause) in changes {
        let mut backup = old.json("export");
        *backup.pointer_mut(pointer).unwrap() = value;
        new.write("bad.json", backup.to_string());
        new.refuses("import bad.json").says(cause);
    }
}
