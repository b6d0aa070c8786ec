//! A long history, and a database with a damaged page.

use std::os::unix::fs::FileExt;

use crate::deadline::{Running, wait_for};
use crate::home::{Home, NUDJ};

const ROWS: usize = 6000;

/// Six reminders with a thousand rows each, in turn.
fn long_used() -> Home {
    let home = Home::with(&["Pill daily at 11am"; 6]);
    let sql = format!(
        "WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {ROWS})
         INSERT INTO history (reminder, outcome, due_at, at, missed, message)
         SELECT i % 6 + 1, 'fired', 1700000000 + i, 1700000000 + i, 0, 'Pill' FROM n"
    );
    home.sql().execute_batch(&sql).unwrap();
    home
}

/// Overwrites the last leaf of a table, where new rows go, or one in its middle.
fn damage(home: &Home, table: &str, is_last: bool) {
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?1";
    let root: u32 = home.sql().query_row(sql, [table], |row| row.get(0)).unwrap();
    let bytes = std::fs::read(home.db()).unwrap();
    let root = &bytes[(root as usize - 1) * 4096..];
    // The root's header has the number of its cells at 3 and its last child at 8, and their offsets follow at 12.
    let short = |at: usize| usize::from(u16::from_be_bytes([root[at], root[at + 1]]));
    let child = if is_last { 8 } else { short(12 + short(3) / 2 * 2) };
    let page = u32::from_be_bytes(root[child..child + 4].try_into().unwrap());
    let file = std::fs::OpenOptions::new().write(true).open(home.db()).unwrap();
    file.write_all_at(&[0xa5; 4096], u64::from(page - 1) * 4096).unwrap();
}

#[test]
fn a_long_history_is_listed_and_restored_whole_in_any_order_of_fields() {
    let (home, new) = (long_used(), Home::new());
    assert_eq!(home.ok("history").stdout.lines().count(), ROWS);
    assert_eq!(home.column("history -n 2500", "id").len(), 2500);
    // serde_json sorts the keys, which puts the history before the reminders and the version last.
    new.write("backup.json", home.json("export").to_string());
    new.shell("$0 import - <backup.json").exits(0);
    assert_eq!(new.json("export"), home.json("export"));
}

#[test]
fn a_reader_that_has_stopped_holds_up_no_tick() {
    let home = long_used();
    for (line, time) in [("history", "01-13 11:00"), ("export --format json", "01-14 11:00")] {
        let script = format!(
            "{{ $0 {line}; echo $? >code; }} | {{ head -c 10 >start; until [ -e go ]; do sleep 0.01; done; }}
             cat code; rm start go code"
        );
        let reader = Running::start(home.program("sh").args(["-c", &script, NUDJ]));
        wait_for(|| home.read("start").len() == 10);
        assert_eq!(home.tick(time).len(), 6);
        assert!(!home.path("code").exists(), "`{line}` was not held up by its reader");
        home.write("go", "");
        assert_eq!(reader.finish().stdout, "0\n");
    }
}

#[test]
fn an_export_saves_all_around_a_damaged_page_and_fails() {
    let home = long_used();
    damage(&home, "history", false);
    let ran = home.run("export --format json").exits(1).says("doctor --repair");
    assert!((ROWS - 200..ROWS).contains(&ran.json()["history"].as_array().unwrap().len()));
    home.write("backup.json", ran.stdout);
    assert_eq!(home.json("--db new.db import backup.json")["added"], 6);
}

#[test]
fn a_tick_tells_of_damage_once_a_day_and_a_repair_ends_it() {
    let home = long_used();
    home.channel("echo \"$NUDJ_TITLE\" >>\"$HOME/told\"", "");
    assert_eq!(home.json("doctor --repair"), serde_json::Value::Null);
    damage(&home, "history", true);
    let damaged = std::fs::read(home.db()).unwrap();
    for time in ["01-13 11:00", "01-13 11:01", "01-14 10:59", "01-14 11:00"] {
        home.at(time).run("tick").exits(1).says("doctor --repair");
    }
    assert_eq!(home.read("told"), "nudj needs a repair\n".repeat(2));
    home.run("doctor").exits(1).says("doctor --repair");
    let repaired = home.json("doctor --repair");
    assert_eq!((&repaired["reminders"], &repaired["incomplete"][0]), (&6.into(), &"history".into()));
    assert_eq!(std::fs::read(repaired["set_aside"].as_str().unwrap()).unwrap(), damaged);
    assert_eq!(home.tick("01-14 11:01"), ["1", "2", "3", "4", "5", "6"].map(|id| format!("{id} due 1")));
    assert_eq!(home.json("add New tomorrow")["id"], 7);
}

#[test]
fn a_repair_keeps_the_reminders_around_a_damaged_page_or_before_a_lost_end() {
    for is_cut_short in [false, true] {
        let home = Home::new();
        home.add_many(600);
        if is_cut_short {
            let file = std::fs::OpenOptions::new().write(true).open(home.db()).unwrap();
            file.set_len(file.metadata().unwrap().len() - 5 * 4096).unwrap();
        } else {
            damage(&home, "reminders", false);
        }
        let is_readable = |db: &rusqlite::Connection, id: &u32| {
            db.query_row("SELECT message FROM reminders WHERE id = ?1", [id], |_| Ok(())).is_ok()
        };
        let db = home.sql();
        let readable = (1..=600).filter(|id| is_readable(&db, id)).count() as u64;
        drop(db);
        let kept = home.json("doctor --repair")["reminders"].as_u64().unwrap();
        assert!(is_cut_short || (1..=kept).contains(&readable), "{kept} of {readable}");
        assert!((450..600).contains(&kept), "{kept}");
        assert_eq!(home.tick("01-13 11:00").len() as u64, kept);
        assert_eq!(home.json("add New tomorrow")["id"], 601);
    }
}

#[test]
fn a_repair_keeps_what_was_removed_from_a_followed_source_from_coming_back() {
    let home = Home::new();
    home.add_many(600);
    home.ok("follow many.ics --name many");
    home.ok("rm 1-600");
    home.tick("01-13 10:00");
    damage(&home, "followed", false);
    assert_eq!(home.json("doctor --repair")["incomplete"], serde_json::json!(["followed"]));
    home.write("many.ics", home.read("many.ics").replace("T11", "T12"));
    home.ok("sync");
    assert_eq!(home.json("list"), serde_json::json!([]));
}

#[test]
fn a_repair_takes_what_it_cannot_read_from_the_newest_copy() {
    let home = Home::new();
    home.add_many(600);
    home.tick("01-13 10:00");
    home.at("01-13 11:00").ok("done --all");
    damage(&home, "reminders", false);
    let repaired = home.at("01-13 11:01").json("doctor --repair");
    assert_eq!((&repaired["reminders"], &repaired["copy"]), (&600.into(), &"2027-01-13".into()));
    assert_eq!(home.tick("01-13 11:02").len(), 0);
    assert_eq!(home.tick("01-14 11:00").len(), 600);
}

#[test]
fn a_tick_tells_when_its_database_has_lost_its_first_page() {
    let home = Home::with(&["Pill daily at 11am"]);
    home.channel("echo \"$NUDJ_TITLE\" >>\"$HOME/told\"", "");
    home.ok("tick");
    std::fs::OpenOptions::new().write(true).open(home.db()).unwrap().write_all_at(&[0xa5; 4096], 0).unwrap();
    home.run("tick").exits(1).says("restore a backup");
    assert_eq!(home.read("told"), "nudj needs a repair\n");
}
