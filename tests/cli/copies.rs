//! The daily copies, the loss of the database, and the alarm for whatever stops reminders.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use chrono::{DateTime, TimeDelta};

use crate::home::{Home, winter};

const FOLDER: &str = ".local/share/nudj";

fn copies(home: &Home) -> Vec<String> {
    let entries = fs::read_dir(home.path(FOLDER).join("reminders.db.copies")).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn with_an_alarm(lines: &[&str]) -> Home {
    let home = Home::with(lines);
    home.channel("echo \"$NUDJ_TITLE\" >>told; echo \"$NUDJ_BODY\" >body", "summary = false");
    home.ok("tick");
    home
}

fn files_under(folder: PathBuf) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(path) } else { vec![path] }).collect()
}

#[test]
fn a_day_with_a_change_gets_a_private_copy_and_seven_days_and_four_weeks_are_kept() {
    let home = Home::with(&["Pill daily at 11am starting jan 16"]);
    for time in ["01-13 10:00", "01-14 10:00", "01-15 10:00"] {
        home.tick(time);
    }
    assert_eq!(copies(&home), ["2027-01-13.db"]);
    let copy = home.path(FOLDER).join("reminders.db.copies/2027-01-13.db");
    assert_eq!(fs::metadata(&copy).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(home.column(&format!("--db {copy:?} list"), "message"), ["Pill"]);
    let start = DateTime::parse_from_rfc3339(&winter("01-16 11:00")).unwrap();
    for day in 0..51 {
        home.tick(&(start + TimeDelta::days(day)).to_rfc3339());
    }
    let days = ["02-01", "02-08", "02-15", "02-22", "03-01", "03-02", "03-03", "03-04", "03-05", "03-06", "03-07"];
    assert_eq!(copies(&home), days.map(|day| format!("2027-{day}.db")));
}

#[test]
fn a_database_that_is_deleted_emptied_or_overwritten_is_told_of_each_day_and_comes_back() {
    for content in [None, Some(""), Some("something else")] {
        let home = with_an_alarm(&["Pill daily at 11am"]);
        content.map_or_else(|| fs::remove_file(home.db()), |content| fs::write(home.db(), content)).unwrap();
        for time in ["01-14 10:00", "01-14 10:01", "01-15 09:59", "01-15 10:00"] {
            home.at(time).run("tick").exits(1).says("doctor --repair");
        }
        assert_eq!(home.read("told"), "nudj needs a repair\n".repeat(2));
        home.run("status").exits(1).says("nudj has a problem: the database");
        for line in ["export --format json", "list", "add New now", "doctor"] {
            home.run(line).exits(1).says("doctor --repair");
        }
        home.ok("doctor --repair").says("from the copy of 13 Jan 2027 (2 days ago)");
        assert_eq!(home.tick("01-15 10:00"), ["1 due 0"]);
        home.ok("report").says("0 missed").says("gap     from Wed 13 Jan 10:00 to Thu 14 Jan 11:00");
        home.run("doctor").says("ok       copies");
        assert_eq!(home.ok("status").stdout, "1 waiting: Pill · next: Pill, 11:00\n");
    }
}

#[test]
fn the_scheduled_tick_tells_once_a_day_that_the_whole_folder_is_gone() {
    let home = with_an_alarm(&["Pill daily at 11am"]);
    fs::remove_dir_all(home.path(FOLDER)).unwrap();
    for time in ["01-13 10:01", "01-13 10:02", "01-14 10:01"] {
        home.at(time).run(&format!("--db {:?} tick --linger", home.db())).exits(1);
    }
    assert_eq!(home.read("told"), "nudj needs a repair\n".repeat(2));
    home.ok("status").says("nudj has a problem: there is no database");
}

#[test]
fn the_alarm_stays_at_one_a_day_when_the_folder_comes_back_without_the_database() {
    let home = with_an_alarm(&["Pill daily at 11am"]);
    let tick = format!("--db {:?} tick --linger", home.db());
    fs::remove_dir_all(home.path(FOLDER)).unwrap();
    home.at("01-13 10:01").run(&tick).exits(1);
    fs::create_dir(home.path(FOLDER)).unwrap();
    for time in ["01-13 10:02", "01-14 10:01", "01-14 10:02", "01-14 10:03"] {
        home.at(time).run(&tick).exits(1);
    }
    assert_eq!(home.read("told"), "nudj needs a repair\n".repeat(2));
}

#[test]
#[ignore = "needs a mount namespace"]
fn a_read_only_folder_is_told_of_once_with_what_is_due() {
    let home = with_an_alarm(&["Insulin 11am"]);
    let folder = home.path(FOLDER).display().to_string();
    let script = format!("mount --bind -o ro {folder} {folder} || exit 9; $0 tick; $0 tick; $0 status");
    let mut unshare = home.at("01-13 11:00").program("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", &script, crate::home::NUDJ]);
    crate::home::Ran::of(&mut unshare).exits(0).says("nudj has a problem: cannot write to the database");
    assert_eq!(home.read("told"), "nudj is stuck\n");
    assert!(home.read("body").starts_with("Due: #1 Insulin\n"));
}

#[test]
fn a_sync_that_has_failed_for_a_day_is_told_of_each_day() {
    let home = Home::with(&["Pill march"]);
    let sync = "[sync]\nurl = \"http://127.0.0.1/\"\nuser = \"me\"\npassword_command = [\"false\"]";
    home.channel("echo \"$NUDJ_TITLE\" >>told", sync);
    for (time, told) in
        [("01-13 10:00", 0), ("01-14 09:55", 0), ("01-14 10:00", 1), ("01-14 10:05", 1), ("01-15 10:00", 2)]
    {
        home.at(time).run("sync --quiet").exits(1);
        home.ok("tick");
        assert_eq!(home.read("told"), "nudj cannot sync\n".repeat(told), "{time}");
    }
    home.ok("status").says("nudj has a problem: sync has been failing");
}

#[test]
fn rm_forever_erases_from_every_file_and_old_text_leaves_the_free_pages() {
    let home = Home::new();
    home.write(&format!("{FOLDER}/reminders.db"), crate::upgrade::from_0_2::DATABASE);
    home.tick("01-15 10:00");
    home.tick("01-16 10:00");
    let has_it = |text: &str| {
        let files = files_under(home.path(FOLDER));
        files.iter().filter(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text)).count()
    };
    assert_eq!(has_it("Dentist"), 4);
    home.ok("rm dentist --forever");
    assert_eq!((has_it("Dentist"), has_it("Standup")), (0, 3));
    home.ok(&format!("add Secret now --note {}", "Hidden".repeat(2000)));
    home.ok("rm secret");
    for change in 0..45 {
        home.at("04-01 10:00").ok(&format!("edit 1 --note {change}"));
    }
    assert_eq!(has_it("Hidden"), 0);
}

#[test]
fn install_and_doctor_say_when_nothing_could_reach_the_user() {
    let home = Home::new();
    home.config(&format!("bus_address = \"unix:path={}\"", home.path("bus").display()));
    home.ok("install").says("no reminder could reach you now (desktop: cannot reach");
    home.config("via = [\"stdout\"]");
    home.run("doctor").exits(1).says("no reminder could reach you now (stdout only");
    home.channel("true", "");
    assert!(!home.ok("install").stderr.contains("could reach"));
}
