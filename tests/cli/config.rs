//! The config file.

use crate::home::{Home, winter};

#[test]
fn each_key_changes_its_default() {
    let home = Home::new();
    home.config("\u{feff}default_time = \"7:30am\"\r\ndate_order = \"dmy\"\r\nclock = 12\r\ndst_gap = \"shift\"\r\nshort_month = \"last-day\"\r\n");
    assert_eq!(home.json("when 03/02")["schedule"], "once on 3 Feb 2027 at 7:30am");
    assert_eq!(home.json("when monthly on the 31st")["occurrences"][1], winter("02-28 07:30"));
    assert_eq!(home.json("when daily 02:30 from 14 march")["occurrences"][0], "2027-03-14T03:30:00-04:00");
    assert_eq!(home.json("when monthly on the 31st --short-month skip")["occurrences"][1], "2027-03-31T07:30:00-04:00");
}

#[test]
fn an_unknown_key_or_bad_value_is_an_error_with_its_line() {
    let home = Home::new();
    for (bad, cause) in [
        ("defualt_time = \"9am\"", "unknown key"),
        ("clock = 13", "must be 12 or 24"),
        ("default_time = \"soon\"", "not a time of day"),
        ("via = [\"command\"]", "needs command"),
        ("via = []", "at least one channel"),
        ("clock 12", "expected `=`"),
        ("snooze = 10", "must be a length of time"),
        ("quiet = \"11-7\"", "quiet must be a range"),
        ("quiet = \"23:00\"", "quiet must be a range"),
        ("quiet = \"10:00-7:00\"", "quiet must be a range"),
        ("sound = \"~/bell.oga\"", "sound must be"),
    ] {
        home.config(&format!("# mine\n\n{bad}\n"));
        home.refuses("add x tomorrow").says("config.toml, line 3").says(bad).says(cause);
    }
}

#[test]
fn a_broken_file_does_not_silence_reminders() {
    let home = Home::new();
    home.ok("add Pill now");
    home.config("clock = 13");
    home.run("tick --via stdout").exits(1).says("#1 Pill").says("line 1");
    home.config("");
    assert_eq!(home.ok("tick --via stdout").stdout, "");
    assert!(!home.ok("list").stderr.contains("failing"));
}

#[test]
fn a_fault_in_another_key_leaves_the_channels_in_force() {
    let home = Home::with(&["Pill now"]);
    home.channel("echo \"$NUDJ_TITLE\" >shown", "snooze = 15");
    home.run("tick").exits(1).says("line 3");
    assert_eq!(home.read("shown"), "Pill\n");
}

#[test]
fn a_key_that_is_added_after_a_table_counts_for_the_whole_file_and_outlasts_that_table() {
    let home = Home::new();
    home.add_many(1);
    home.ok("follow many.ics --name work");
    let path = ".config/nudj/config.toml";
    home.write(path, home.read(path) + "default_time = \"7am\" # Early.\ncommand = [\"true\"]\n");
    assert_eq!(home.ok("when tomorrow").says("07:00").stderr, "");
    home.ok("sync");
    home.ok("unfollow work");
    assert!(home.read(path).contains("# Early."));
    home.ok("add Pill tomorrow --via command").says("07:00");
}

#[test]
fn a_fault_that_stops_a_sync_gives_a_notification_each_day() {
    let home = Home::with(&["Pill 1 June"]);
    home.channel("echo \"$NUDJ_TITLE\" >>shown", "[follow.work]\nsource = \"work.ics\"\ntag = [\"job\"]");
    for time in ["01-13 10:00", "01-13 10:01", "01-14 10:01"] {
        home.at(time).run("tick").exits(1).says("unknown key `tag`");
    }
    assert_eq!(home.read("shown"), "nudj cannot sync\n".repeat(2));
}

#[test]
fn a_fault_is_named_once_and_does_not_stop_the_list_of_sources() {
    let home = Home::new();
    home.add_many(1);
    home.ok("follow many.ics --name work");
    let path = ".config/nudj/config.toml";
    home.write(path, format!("clock = 13\n{}", home.read(path)));
    for ran in [home.ok("follow").says("1 reminder"), home.refuses("phone --server http://127.0.0.1:1")] {
        assert_eq!(ran.stderr.matches("must be 12 or 24").count(), 1, "{ran:#?}");
    }
}
