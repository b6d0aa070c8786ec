//! What release 0.2.0 stored opens whole. `tests/fixtures/0.2.0/make` says how the files were made.

use serde_json::{Value, json};

use crate::home::{Home, winter};

pub const DATABASE: &[u8] = include_bytes!("../../fixtures/0.2.0/reminders.db");
pub const TASKS: &str = include_str!("../../fixtures/0.2.0/tasks.ics");

/// What that release said of its files.
pub fn said(what: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("../../fixtures/0.2.0/said.json")).unwrap()[what].take()
}

/// Without the fields that are new since.
fn list(home: &Home) -> Value {
    let mut list = home.json("list --all");
    for reminder in list.as_array_mut().unwrap() {
        reminder.as_object_mut().unwrap().retain(|field, _| {
            !["expire", "unanswered", "key", "url", "location", "follows"].contains(&field.as_str())
        });
    }
    list
}

fn with_the_database() -> Home {
    let home = Home::new();
    home.at("01-15 10:00").write(".local/share/nudj/reminders.db", DATABASE);
    home
}

#[test]
fn the_database_and_the_backup_say_what_that_release_said_of_them() {
    let restored = Home::new();
    restored.at("01-15 10:00").write("backup.json", include_str!("../../fixtures/0.2.0/backup.json"));
    restored.ok("import backup.json");
    for home in [with_the_database(), restored] {
        assert_eq!(list(&home), said("list"));
        assert_eq!(home.json("agenda --to feb 12"), said("agenda"));
        assert_eq!(home.json("history"), said("history"));
        let report = home.json("report 1");
        let outcomes: Vec<&Value> =
            report[0]["occurrences"].as_array().unwrap().iter().map(|it| &it["outcome"]).collect();
        assert_eq!(json!(outcomes), json!(["done", "missed", "waiting"]));
        assert_eq!(home.tick("01-15 11:00"), ["1 snoozed 0"]);
        assert_eq!(home.json("add New now")["id"], 12);
    }
}

#[test]
fn undo_reaches_back_across_the_upgrade() {
    let home = with_the_database();
    for command in ["rm", "edit", "done"] {
        assert_eq!(home.json("undo")["command"], command);
    }
    assert_eq!(list(&home), said("undone"));
    assert_eq!(std::fs::read(home.path(".local/share/nudj/reminders.db.format-2")).unwrap(), DATABASE);
    home.ok("redo");
    assert_eq!(home.json("show 4")["last_done"], winter("01-15 09:00"));
}
