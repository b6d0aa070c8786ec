//! What release 0.1.0 stored opens whole. `tests/fixtures/0.1.0/make` says how the files were made.

use std::fs;

use serde_json::{Value, json};

use crate::deadline::{growing_delays, wait_for};
use crate::home::{Home, NOTHING, winter};

const DATABASE: &[u8] = include_bytes!("../../fixtures/0.1.0/reminders.db");
const BACKUP: &str = include_str!("../../fixtures/0.1.0/backup.json");
/// Where the header of a database has the number of its format.
const FORMAT: std::ops::Range<usize> = 60..64;
const COPY: &str = ".local/share/nudj/reminders.db.format-1";

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn with_the_database() -> Home {
    let home = Home::new();
    home.at("01-15 10:00").write(".local/share/nudj/reminders.db", DATABASE);
    home
}

fn with_the_backup() -> Home {
    let home = Home::new();
    home.at("01-15 10:00").write("backup.json", BACKUP);
    home.ok("import backup.json");
    home
}

fn format_of(home: &Home) -> u32 {
    home.sql().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

#[test]
fn the_database_and_the_backup_say_what_that_release_said_of_them() {
    for home in [with_the_database(), with_the_backup()] {
        for mut said in parsed(include_str!("../../fixtures/0.1.0/list.json")).as_array().unwrap().clone() {
            // The changes that the changelog names. The pause has passed over the successor of #6.
            if said["id"] == 6 {
                said["waiting"] = Value::Null;
            }
            if said["state"] == "finished" && !said["waiting"].is_null() {
                said["state"] = json!("active");
            }
            for policy in ["dst_gap", "short_month"] {
                said[policy] = json!(said[policy].as_str().unwrap().replace("skip", "tell"));
            }
            let now = home.json(&format!("show {}", said["id"]));
            for (field, value) in said.as_object().unwrap() {
                assert_eq!(&now[field], value, "{said}");
            }
        }
        assert_eq!(home.json("agenda --to feb 12"), parsed(include_str!("../../fixtures/0.1.0/agenda.json")));
        let mut history = parsed(include_str!("../../fixtures/0.1.0/history.json"));
        for row in history.as_array_mut().unwrap() {
            row["remark"] = Value::Null;
        }
        assert_eq!(home.json("history"), history);
        assert_eq!(home.json("show 4")["last_done"], winter("01-14 20:00"));
        assert_eq!(home.column("snooze --for 1d", "next"), [winter("01-31 09:00")]);
        assert_eq!(home.tick("01-15 11:00"), ["1 snoozed 0"]);
        assert_eq!(home.json("add New now")["id"], 16);
    }
    assert_eq!(with_the_database().json("export")["reminders"], with_the_backup().json("export")["reminders"]);
}

#[test]
fn a_calendar_imported_by_that_release_gains_only_its_location_and_keeps_its_local_edit() {
    let home = with_the_database();
    home.write("week.ics", include_str!("../../fixtures/week.ics"));
    let report = home.json("import week.ics");
    assert!(report["updated"] == 1 && report["replaced"][0].as_str().unwrap().ends_with("had no location"), "{report}");
    assert_eq!(home.json("show 11")["message"], "Edited here");
}

#[test]
fn an_idle_tick_migrates_and_leaves_a_private_copy_of_the_old_file() {
    use std::os::unix::fs::PermissionsExt;
    let home = with_the_database();
    assert_eq!(home.tick("01-15 10:00"), NOTHING);
    assert_eq!(format_of(&home), 3);
    assert!(fs::read(home.path(COPY)).unwrap() == DATABASE);
    assert_eq!(fs::metadata(home.path(COPY)).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_migration_that_is_killed_at_any_moment_loses_nothing() {
    let padded = with_the_database();
    let pad = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
               INSERT INTO history (reminder, outcome, at, missed) SELECT 1 + i % 10, 'resumed', 1700000000, 0 FROM n";
    padded.sql().execute(pad, []).unwrap();
    let original = fs::read(padded.db()).unwrap();
    let count = "SELECT count(*) FROM history WHERE outcome NOTNULL";
    let rows = |home: &Home| home.sql().query_row(count, [], |row| row.get::<_, u32>(0));
    let (wanted_rows, wanted) = (rows(&padded), padded.json("list --all"));
    // The sweep is repeated until a kill has come in the middle of the migration, and so left a journal and the old format.
    wait_for(|| {
        let mut was_killed_midway = false;
        for delay in growing_delays(1.25) {
            let home = with_the_database();
            fs::write(home.db(), &original).unwrap();
            let tick = home.start("tick");
            std::thread::sleep(delay);
            let has_finished = tick.kill().code == 0;
            let has_a_journal = home.path(".local/share/nudj/reminders.db-journal").exists();
            was_killed_midway |= has_a_journal && fs::read(home.db()).unwrap()[FORMAT] == original[FORMAT];
            assert_eq!((home.json("list --all"), rows(&home)), (wanted.clone(), Ok(*wanted_rows.as_ref().unwrap())));
            assert!(fs::read(home.path(COPY)).unwrap() == original);
            if has_finished {
                break;
            }
        }
        was_killed_midway
    });
}

#[test]
fn a_backup_of_that_release_with_an_impossible_state_is_refused() {
    let home = Home::new();
    for (pointer, value, cause) in [
        ("/reminders/1/progress/next", json!(null), "#2 in the backup: it is active, but nothing"),
        ("/reminders/4/progress/snoozed_until", json!("2027-01-01T00:00:00"), "#5 in the backup: a snooze ends before"),
        (
            "/reminders/7/progress/retry",
            json!({ "at": "2027-01-15T00:00:00Z", "attempts": 1 }),
            "#8 in the backup: it is stopped",
        ),
        ("/reminders/2/progress/state", json!("stopped"), "#3 in the backup: it is stopped"),
    ] {
        let mut backup = parsed(BACKUP);
        *backup.pointer_mut(pointer).unwrap() = value;
        home.write("bad.json", backup.to_string());
        home.refuses("import bad.json").says(cause);
    }
}
