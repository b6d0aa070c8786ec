//! Taskwarrior's `task export`.

use serde_json::json;

use super::import;
use crate::home::{Home, NOTHING, Ran, winter};

const TASKS: &str = include_str!("../../fixtures/taskwarrior.json");

fn schedule_of(recur: &str) -> String {
    let home = Home::new();
    let task =
        json!({ "uuid": "a", "status": "recurring", "description": "x", "due": "20270114T130000Z", "recur": recur });
    match import(&home, task.to_string())["added"] == 1 {
        true => home.json("show 1")["schedule"].as_str().unwrap().split(" at ").next().unwrap().to_owned(),
        false => "left out".into(),
    }
}

#[test]
fn templates_and_dated_tasks_come_in_once_by_their_calendar_meaning() {
    let home = Home::new();
    let report = import(&home, TASKS);
    assert_eq!(
        [&report["added"], &report["waiting"], &report["left_out"]["undated"], &report["left_out"]["cancelled"]],
        [5, 1, 1, 1]
    );
    let rent = home.json("show 1");
    assert_eq!(rent["tags"], json!(["home.bills", "money"]));
    let month_ends = [winter("01-31 09:00"), winter("02-28 09:00"), "2027-03-31T09:00:00-04:00".into()];
    assert_eq!(rent["occurrences"].as_array().unwrap()[..3], month_ends);
    assert_eq!(home.waiting(2), winter("01-12 09:30"));
    assert_eq!(home.json("show 2")["occurrences"], json!(["01-15 09:30", "01-18 09:30"].map(winter)));
    assert_eq!(home.json("show 3")["note"], "bring photos\nand the old one");
    assert_eq!(home.json("show 4")["occurrences"][1], "2029-02-03T08:00:00-05:00");
    assert_eq!(home.tick("01-13 10:01"), NOTHING);
    let one_a_line = TASKS.replace("},\n", "}\n").replace("[\n", "").replace("\n]", "");
    assert_eq!(import(&home, one_a_line)["unchanged"], 5);
    import(
        &home,
        TASKS.replace("+--+", "++++").replace(r#""pending","uuid":"stand-up-1""#, r#""completed","uuid":"stand-up-1""#),
    );
    assert_eq!(home.waiting(2), json!(null));
}

#[test]
fn children_without_their_template_are_one_series() {
    let children: Vec<&str> = TASKS.lines().filter(|line| line.contains("\"parent\":\"rent\"")).collect();
    let home = Home::new();
    assert_eq!(import(&home, format!("[{}]", children.concat().trim_end_matches(',')))["added"], 1);
    assert_eq!(import(&home, TASKS)["added"], 4);
}

#[test]
fn each_way_of_writing_a_period_is_read() {
    for (recur, schedule) in [
        ("3d", "every 3 days"),
        ("fortnight", "every 2 weeks on Thursday"),
        ("2m", "every 2 months on the 14th"),
        ("2qtrs", "every 6 months on the 14th"),
        ("year", "every year on 14 January"),
        ("P1Y6M", "every 18 months on the 14th"),
        ("P1DT12H", "every 36 hours, starting 14 Jan 2027"),
        ("PT30M", "every 30 minutes, starting 14 Jan 2027"),
        ("P1M2D", "left out"),
        ("often", "left out"),
    ] {
        assert_eq!(schedule_of(recur), schedule, "{recur}");
    }
}

#[test]
#[ignore = "needs taskwarrior"]
fn a_real_export_is_read() {
    let home = Home::new();
    home.write(".taskrc", "confirmation=no\nverbose=nothing\nrecurrence.limit=3\n");
    for line in [
        "add Rent due:2037-01-31 recur:monthly +home",
        "add Call due:2037-02-03T14:00 project:work",
        "add Undated",
        "list",
    ] {
        Ran::of(home.program("task").env("TZ", "EST5").args(line.split(' '))).exits(0);
    }
    home.shell("task export | $0 import -").exits(0).says("2 added");
    assert_eq!(home.column("list", "next"), ["2037-01-31T09:00:00-05:00", "2037-02-03T14:00:00-05:00"]);
}
