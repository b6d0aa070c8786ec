//! Tasks, alarms, and the faults that real files have.

use serde_json::json;

use super::{calendar, event, import, task, times_of};
use crate::home::{Home, NOTHING, winter};

fn alarm(trigger: &str) -> String {
    format!("BEGIN:VALARM|ACTION:DISPLAY|TRIGGER{trigger}|END:VALARM")
}

#[test]
fn an_overdue_task_comes_in_waiting_and_without_a_notification() {
    for (lines, waiting) in [
        ("DUE:20261201T170000", "2026-12-01T17:00:00-05:00".into()),
        ("DUE;VALUE=DATE:20270112", winter("01-12 09:00")),
        ("DUE:20270104T080000|RRULE:FREQ=WEEKLY", winter("01-04 08:00")),
        (
            "DUE:20270104T080000|RRULE:FREQ=WEEKLY|END:VTODO|BEGIN:VTODO|UID:a|RECURRENCE-ID:20270104T080000|STATUS:COMPLETED",
            winter("01-11 08:00"),
        ),
    ] {
        let home = Home::new();
        home.write("in", task(lines));
        home.ok("import in").says("Waiting: 1 overdue task");
        assert_eq!(home.waiting(1), waiting, "{lines}");
        assert_eq!(home.tick("01-13 10:01"), NOTHING);
        assert_eq!(home.json("import in")["unchanged"], 1);
        assert_eq!(home.json("done 1")[0]["waiting"], json!(null));
    }
}

#[test]
fn the_alarm_of_an_overdue_task_still_rings() {
    let home = Home::new();
    let report = import(&home, task(&format!("DUE:20270112T170000|{}", alarm(";VALUE=DATE-TIME:20270113T200000Z"))));
    assert_eq!((&report["waiting"], &report["problems"]), (&json!(1), &json!([])));
    assert_eq!(home.tick("01-13 14:59"), NOTHING);
    assert_eq!(home.tick("01-13 15:00"), ["1 snoozed 0"]);
}

#[test]
fn an_alarm_gives_the_time_that_an_item_lacks() {
    let at = |time: &str| alarm(&format!(";VALUE=DATE-TIME:{time}"));
    assert_eq!(times_of(task(&at("20270115T210000Z"))), [winter("01-15 16:00")]);
    assert_eq!(times_of(task(&format!("DUE;VALUE=DATE:20270120|{}", at("20270120T230000Z")))), [winter("01-20 18:00")]);
    assert_eq!(times_of(event(&format!("DTSTART;VALUE=DATE:20270120|{}", alarm(":PT14H")))), [winter("01-20 14:00")]);
    assert_eq!(times_of(event(&format!("DTSTART;VALUE=DATE:20270120|{}", alarm(":-PT15H")))), [winter("01-20 09:00")]);
    assert_eq!(import(&Home::new(), task(&at("19760401T005545Z")))["left_out"]["undated"], 1);
}

#[test]
fn a_rule_that_is_of_the_due_day_repeats_from_there() {
    let fridays = task("DTSTART;VALUE=DATE:20270114|DUE:20270115T170000|RRULE:FREQ=WEEKLY;BYDAY=FR;COUNT=2");
    assert_eq!(times_of(fridays), ["01-15 17:00", "01-22 17:00"].map(winter));
}

#[test]
fn a_zone_goes_by_the_files_own_definition_or_by_the_offset_that_it_spells() {
    let defined = |id: &str, offset: &str| {
        let zone = format!(
            "BEGIN:VTIMEZONE|TZID:{id}|BEGIN:STANDARD|DTSTART:19700101T000000|TZOFFSETFROM:{offset}|TZOFFSETTO:{offset}|END:STANDARD|END:VTIMEZONE"
        );
        times_of(calendar(&format!("{zone}|BEGIN:VEVENT|UID:a|DTSTART;TZID={id}:20270120T200000|END:VEVENT")))
    };
    assert_eq!(defined("Europe/berlin", "+0300"), [winter("01-20 12:00")]);
    assert_eq!(defined("W. Europe Standard Time", "+0300"), [winter("01-20 12:00")]);
    assert_eq!(defined("Europe/Berlin", "+0300"), [winter("01-20 14:00")]);
    for (id, time) in [("\"(GMT +01:00)\"", "01-20 14:00"), ("UTC+01", "01-20 14:00"), ("GMT-0330", "01-20 18:30")] {
        assert_eq!(times_of(event(&format!("DTSTART;TZID={id}:20270120T200000"))), [winter(time)], "{id}");
    }
}

#[test]
fn a_date_keeps_a_time_that_it_has_and_takes_none_from_its_rule() {
    assert_eq!(times_of(event("DTSTART;VALUE=DATE:20270122T073000")), [winter("01-22 07:30")]);
    assert_eq!(times_of(event("DTSTART;VALUE=DATE:20270122T000000Z")), [winter("01-22 09:00")]);
    let by_hour = event("DTSTART;VALUE=DATE:20270119|RRULE:FREQ=DAILY;COUNT=2;BYHOUR=10,15");
    assert_eq!(times_of(by_hour), ["01-19 09:00", "01-20 09:00"].map(winter));
}

#[test]
fn a_lead_in_hours_is_elapsed_time_and_the_first_priority_is_urgent() {
    let home = Home::new();
    import(&home, event(&format!("DTSTART:20270314T120000|PRIORITY:1|{}|{}", alarm(":-PT24H"), alarm(":-P2D"))));
    let shown = home.json("show 1");
    assert_eq!((&shown["warn"], &shown["urgent"]), (&json!(["2d", "24h"]), &json!(true)));
    assert_eq!(home.tick("03-12 12:00"), ["1 warning 0"]);
    assert_eq!(home.tick("03-13 11:00"), ["1 warning 0"]);
}

#[test]
fn an_empty_export_has_a_component_and_can_be_imported() {
    let home = Home::with(&["Gone now"]);
    home.ok("rm 1");
    let exported = home.ok("export").says("BEGIN:VTIMEZONE").stdout;
    assert_eq!(import(&home, exported)["added"], 0);
}

#[test]
fn a_bad_override_or_a_comment_after_the_end_costs_nothing_else() {
    let series = "DTSTART;VALUE=DATE:20270119|RRULE:FREQ=WEEKLY;COUNT=2|END:VEVENT|BEGIN:VEVENT|UID:a|SUMMARY:Odd";
    let file = event(&format!("{series}|RECURRENCE-ID;TZID=Custom:20270126T000000|DTSTART;VALUE=DATE:20270127"))
        + "<!-- cached -->";
    assert!(import(&Home::new(), &file)["problems"][0].as_str().unwrap().contains("\"Odd\": a change to one instance"));
    assert_eq!(times_of(file), ["01-19 09:00", "01-26 09:00"].map(winter));
}

#[test]
fn events_under_one_uid_are_all_kept_unless_something_orders_them() {
    let two = |first: &str, second: &str| {
        event(&format!(
            "DTSTART:20270115T090000|{first}|END:VEVENT|BEGIN:VEVENT|UID:a|SUMMARY:y|DTSTART:20270122T090000|{second}"
        ))
    };
    let (home, unordered) = (Home::new(), two("DTSTAMP:20270101T000000Z", "DTSTAMP:20270101T000001Z"));
    assert_eq!(import(&home, &unordered)["added"], 2);
    assert_eq!(import(&home, &unordered)["unchanged"], 2);
    for (newer, older) in [
        ("SEQUENCE:2", "SEQUENCE:1"),
        ("LAST-MODIFIED:20270102T000000Z", "LAST-MODIFIED:20270101T000000Z"),
        ("DTSTAMP:20270102T000000Z", "DTSTAMP:20270101T000000Z"),
    ] {
        assert_eq!(times_of(two(newer, older)), [winter("01-15 09:00")], "{newer}");
    }
}

#[test]
fn the_report_names_all_that_is_left_out_but_past_events() {
    let home = Home::new();
    home.write(
        "in",
        calendar(
            "BEGIN:VTODO|UID:1|SUMMARY:Paid|DUE:20270120T090000|STATUS:COMPLETED|END:VTODO|BEGIN:VTODO|UID:2|SUMMARY:Someday|END:VTODO|
             BEGIN:VEVENT|UID:3|SUMMARY:Off|DTSTART:20270120T090000|STATUS:CANCELLED|END:VEVENT|
             BEGIN:VEVENT|UID:4|SUMMARY:Bygone|DTSTART:20260120T090000|END:VEVENT",
        ),
    );
    let ran = home
        .ok("import in")
        .says("\"Paid\": left out, as it is completed")
        .says("\"Someday\": left out, as it has no date");
    assert!(!ran.says("\"Off\": left out, as it is cancelled").says("1 past").stdout.contains("Bygone"));
}

#[test]
fn no_control_character_from_a_file_reaches_the_terminal() {
    let home = Home::new();
    let odd = "\u{1b}[2J\u{9b}31m\u{7}\u{7f}\u{202e}";
    let lines = format!(
        "BEGIN:VEVENT|UID:u{odd}|SUMMARY:s{odd}|DESCRIPTION:d{odd}|CATEGORIES:c{odd}|DTSTART:20270113T110000|END:VEVENT"
    );
    home.write("in", calendar(&format!("{lines}|BEGIN:VEVENT|UID:b|SUMMARY:{odd}z|DTSTART;TZID=z{odd}:20270113T110000|END:VEVENT|BEGIN:X{odd}|END:X{odd}")));
    let lines = [
        "import in",
        "--json import in",
        "export",
        "export --format json",
        "--json show 1",
        "show 1",
        "list",
        "agenda",
    ];
    let mut outputs: Vec<_> = lines.into_iter().map(|line| home.ok(line)).collect();
    outputs
        .extend(["--json tick --via stdout", "history", "--json history"].map(|line| home.at("01-13 11:00").ok(line)));
    for ran in outputs {
        assert!(
            !(ran.stdout.clone() + &ran.stderr).contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{7f}', '\u{202e}']),
            "{ran:?}"
        );
    }
}
