//! Commands as a new user types them.

use serde_json::json;

use crate::home::{Home, Ran, winter};

fn pills() -> Home {
    Home::with(&[
        "Prednisone daily at 11am",
        "'Pay rent' monthly on the 1st",
        "'Pay tax' jan 31",
        "Gym daily at 6pm --tag gym",
    ])
}

#[test]
fn a_part_of_a_message_names_a_reminder_when_exactly_one_has_it() {
    let home = pills();
    home.tick("01-13 11:00");
    assert_eq!(home.column("done PRED", "id"), [1]);
    home.refuses("rm pay").says("#2 Pay rent").says("#3 Pay tax");
    home.refuses("done dentist").says("no active reminder has");
    home.refuses("rm ''").says("an empty word names no reminder");
    assert_eq!(home.column("pause pay rent", "id"), [2]);
    assert_eq!(home.column("stop tax '#4'", "id"), [3, 4]);
    home.refuses("done pred 10").says("if 10 is an id, type '#10'");
    home.refuses("rm ax").says("no reminder has");
    home.refuses("skip friday").says("is a time, and no reminder is named");
    assert_eq!(home.column("skip pay rent next", "id"), [2]);
    assert_eq!(home.json("show pay")["id"], 2);
    assert_eq!(home.column("resume tax", "id"), [3]);
}

#[test]
fn a_time_can_follow_the_ids_of_a_snooze() {
    let home = pills();
    home.tick("01-13 11:00");
    for (line, until) in [
        ("snooze 1h", "01-13 12:00"),
        ("snooze 2 hours", "01-13 13:00"),
        ("snooze 1 45 minutes", "01-13 11:45"),
        ("snooze 1 tomorrow", "01-14 09:00"),
        ("snooze pred until 3pm", "01-13 15:00"),
        ("snooze 1 jan 20", "01-20 09:00"),
        ("snooze 4 pm", "01-13 16:00"),
        ("snooze --all 30m", "01-13 11:30"),
    ] {
        assert_eq!(home.column(line, "snoozed_until"), [winter(until)], "{line}");
        home.ok("undo");
    }
    assert_eq!(home.column("snooze 1 4 tomorrow", "id"), [1, 4]);
    home.ok("add Sunscreen daily");
    home.refuses("snooze sun").says("both a time and a part of a message");
}

#[test]
fn bare_numbers_are_ids_but_one_that_starts_a_date_is_not() {
    let home = pills();
    for (line, ids) in [
        ("skip 1 4", vec![1, 4]),
        ("skip 1 4 tomorrow", vec![1, 4]),
        ("skip 1 4 feb 14 to feb 28", vec![1, 4]),
        ("skip 1 4 feb 19", vec![1, 4]),
        ("skip 1 4 Feb", vec![1]),
        ("skip 1 4 Feb to 2 Mar", vec![1]),
        ("skip 1 11 am", vec![1]),
        ("skip 4 6 in the evening", vec![4]),
    ] {
        assert_eq!(home.column(line, "id"), ids, "{line}");
        home.ok("undo");
    }
    assert_eq!(home.column("edit 1 4 --tag y", "tags"), [json!(["y"]), json!(["gym", "y"])]);
    assert_eq!(home.json("edit 3 tomorrow 3pm")["next"], winter("01-14 15:00"));
    assert_eq!(home.json("edit 3 4 feb")["next"], winter("02-04 15:00"));
    home.refuses("edit 1 4 weekdays").says("4 could be an id, or a part of \"4 weekdays\"");
    assert_eq!(home.column("edit 1 '#4' weekdays", "id"), [1, 4]);
    home.refuses("edit 1 99 --tag z").says("no reminder #99");
}

#[test]
fn an_end_alone_keeps_the_rest_of_a_series() {
    let home = Home::with(&["Pill every 2 days at 11am and 8pm except jan 15"]);
    home.ok("edit 1 --when until jan 17");
    assert_eq!(
        home.column("agenda --to march", "due"),
        ["01-13 11:00", "01-13 20:00", "01-17 11:00", "01-17 20:00"].map(winter)
    );
    home.refuses("edit 1 until 2026-01-01").says("the series ended");
}

#[test]
fn groups_of_reminders_are_done_skipped_and_removed_together() {
    let home = pills();
    home.ok("add Call at 10:30am");
    home.ok("add Shoes jan 20 --tag gym");
    home.tick("01-13 10:30");
    assert_eq!(home.at("01-13 11:05").column("done --all", "id"), [1, 5]);
    home.ok("done --all").says("nothing is waiting");
    home.ok("skip --tag gym feb 14 to feb 28").says("#6 has no occurrence to skip then");
    assert_eq!(
        home.column("agenda --from feb 13 --to mar 1 --tag gym", "due"),
        ["02-13 18:00", "03-01 18:00"].map(winter)
    );
    home.ok("stop 3");
    assert_eq!(home.column("delete --finished", "id"), [5]);
}

#[test]
fn short_forms_and_aliases_give_what_the_long_ones_do() {
    let home = pills();
    assert_eq!(home.column("today", "due"), ["01-13 11:00", "01-13 18:00"].map(winter));
    assert_eq!(home.column("agenda --from monday --to thursday --tag gym", "id").len(), 4);
    assert_eq!(home.column("list -n 2", "id"), [1, 4]);
    assert_eq!(home.ok("list -n 2").stdout.lines().count(), 2);
    assert_eq!(home.ok("add -q Tea in 5 minutes").stdout, "5\n");
    assert_eq!(home.column("search tea", "id"), [5]);
    home.ok("done tea");
    assert_eq!(home.column("log", "outcome"), ["done"]);
}

#[test]
#[ignore = "needs script"]
fn a_list_takes_a_line_each_and_the_whole_width() {
    let home = pills();
    home.tick("01-13 11:00");
    let on_a_terminal = |columns: u32| {
        let line = format!("stty cols {columns} rows 40; {} list", crate::home::NUDJ);
        Ran::of(home.program("script").args(["-qec", &line, "/dev/null"])).exits(0).stdout
    };
    let lines = on_a_terminal(80);
    assert_eq!(lines.lines().count(), 5, "{lines}");
    assert!(lines.lines().nth(1).unwrap().contains("Wed 13 Jan 11:00  waiting"), "{lines}");
    for columns in 81..=92 {
        assert_eq!(on_a_terminal(columns).lines().count(), 5, "{columns}");
    }
    home.ok(&format!("add '{}' tomorrow", "a b ".repeat(25)));
    let widest = on_a_terminal(110).lines().map(|line| line.trim_end().len()).max();
    assert!(widest.is_some_and(|widest| (105..=110).contains(&widest)), "{widest:?}");
}
