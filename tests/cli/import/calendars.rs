//! Calendar files in and out.

use serde_json::{Value, json};

use super::{calendar, import, times_of};
use crate::home::{Home, NOTHING, winter};

const WEEK: &str = include_str!("../../fixtures/week.ics");

/// The times through February of a calendar whose lines are separated by `|`.
fn times(body: &str) -> Vec<Value> {
    times_of(calendar(body))
}

#[test]
fn events_tasks_and_changed_instances_are_carried_over_and_the_rest_is_counted() {
    let home = Home::new();
    home.write("in.ics", WEEK);
    home.ok("import --dry-run in.ics").says("Would import: 4 added");
    assert!(!home.db().exists());
    let ran = home.shell("$0 import --tag mine - <in.ics").exits(0).says("4 added, 0 updated");
    ran.says("Left out: 1 past, 1 completed, 1 cancelled, 1 undated");
    let due = ["01-16 09:00", "01-20 11:00", "01-21 17:30", "01-22 10:00", "01-26 09:00"];
    assert_eq!(home.column("agenda --to february", "due"), due.map(winter));
    let standup = &home.json("list köln")[0];
    let fields = json!(["message", "note", "tags", "warn", "zone"].map(|field| &standup[field]));
    assert_eq!(
        fields,
        json!([
            "Stand-up in Köln, room 薬",
            "First line\nSecond line",
            ["work", "team", "mine"],
            ["15m"],
            "Europe/Berlin"
        ])
    );
    assert_eq!(home.tick("01-13 10:00"), NOTHING);
}

#[test]
fn files_as_programs_save_them_give_the_same_result() {
    let outcome = |content: &[u8]| {
        let home = Home::new();
        (import(&home, content), home.json("list"))
    };
    let folded = WEEK.lines().map(|line| line.as_bytes().chunks(7).collect::<Vec<_>>().join(&b"\r\n\t"[..]));
    let lower_names = WEEK
        .lines()
        .map(|line| line.find([':', ';']).map(|end| line[..end].to_lowercase() + &line[end..] + "\n").unwrap());
    let variants = [
        format!("\u{feff}{}", WEEK.replace('\n', "\r\n")).into_bytes(),
        folded.collect::<Vec<_>>().join(&b"\r\n"[..]),
        lower_names.collect::<String>().replace("VEVENT", "vevent").into_bytes(),
        WEEK.replace('\n', " \t\n").into_bytes(),
        format!("\n{}", WEEK.replace('\n', "\n\n")).into_bytes(),
        WEEK.replacen("BEGIN:VTODO", "END:VCALENDAR\n\u{feff}BEGIN:VCALENDAR\nBEGIN:VTODO", 1).into_bytes(),
        WEEK.replace("MO,TU", "MO, TU").replace("RRULE:FREQ=YEARLY\n", &"RRULE:FREQ=YEARLY\n".repeat(2)).into_bytes(),
    ];
    let clean = outcome(WEEK.as_bytes());
    for variant in &variants {
        assert_eq!(outcome(variant), clean, "{}", String::from_utf8_lossy(variant));
    }
}

#[test]
fn a_truncated_foreign_or_huge_file_is_refused_with_the_good_ones_beside_it() {
    let home = Home::new();
    home.write("good.ics", WEEK);
    let bad: [(&[u8], &str); 6] = [
        (&WEEK.as_bytes()[..600], "truncated"),
        (WEEK.trim_end().strip_suffix("END:VCALENDAR").unwrap().as_bytes(), "truncated"),
        (b"Subject,Date\n", "neither"),
        (b"", "empty"),
        (b"{\"tasks\": []}", "not a nudj backup"),
        (b"BEGIN:VCALENDAR\nX:caf\xe9\nEND:VCALENDAR\n", "not UTF-8"),
    ];
    for (content, cause) in bad {
        home.write("bad", content);
        home.refuses("import good.ics bad").says(cause);
    }
    std::fs::File::create(home.path("huge")).unwrap().set_len((256 << 20) + 1).unwrap();
    home.refuses("import huge").says("256 MiB");
}

#[test]
fn importing_again_updates_without_undoing_a_stop_or_losing_history() {
    let home = Home::new();
    import(&home, WEEK);
    assert_eq!(home.tick("01-16 09:00"), ["3 due 0"]);
    home.ok("stop 1");
    home.ok("edit 4 --message Mine");
    assert_eq!(import(&home, WEEK)["unchanged"], 4);
    let changed = WEEK.replace("SUMMARY:Birthday", "SUMMARY:Cake").replace("T150000\nRRULE", "T153000\nRRULE");
    let changed = changed.replace("(moved)", "(moved)\nSTATUS:CANCELLED");
    assert_eq!(import(&home, changed)["updated"], 3);
    assert_eq!(home.column("list --all", "state"), ["active", "active", "stopped", "finished"]);
    assert_eq!(home.column("list", "message"), ["Cake", "Mine"]);
    assert_eq!(home.column("history 3", "outcome"), ["fired"]);
}

#[test]
fn an_instance_that_comes_alone_changes_the_series_and_goes_when_the_series_comes_without_it() {
    let home = Home::new();
    let series = calendar("BEGIN:VEVENT|UID:a|DTSTART:20270114T140000Z|RRULE:FREQ=DAILY;COUNT=2|END:VEVENT");
    import(&home, &series);
    import(&home, calendar("BEGIN:VEVENT|UID:a|RECURRENCE-ID:20270114T140000Z|DTSTART:20270114T200000Z|END:VEVENT"));
    assert_eq!(home.column("agenda", "due"), ["01-14 15:00", "01-15 09:00"].map(winter));
    import(&home, &series);
    assert_eq!(home.column("agenda", "due"), ["01-14 09:00", "01-15 09:00"].map(winter));
}

#[test]
fn calendar_conventions_hold() {
    let event = |lines: &str| times(&format!("BEGIN:VEVENT|UID:a|{lines}|END:VEVENT"));
    let off_the_rule = event("DTSTART:20270114T100000|RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=2");
    assert_eq!(off_the_rule, ["01-14 10:00", "01-18 10:00"].map(winter));
    let all_day = event(
        "DTSTART;VALUE=DATE:20270114|RRULE:FREQ=DAILY;UNTIL=20270116T000000Z|EXDATE;TZID=Asia/Tokyo:20270115T000000",
    );
    assert_eq!(all_day, ["01-14 09:00", "01-16 09:00"].map(winter));
    let two_rules = event("DTSTART:20270114T100000|RRULE:FREQ=WEEKLY;COUNT=2|RRULE:FREQ=MONTHLY;COUNT=2");
    assert_eq!(two_rules, ["01-14 10:00", "01-21 10:00", "02-14 10:00"].map(winter));
    let from_then_on = event(
        "DTSTART:20270114T100000|RRULE:FREQ=WEEKLY;COUNT=3|END:VEVENT|BEGIN:VEVENT|UID:a|
         RECURRENCE-ID;RANGE=THISANDFUTURE:20270121T100000|DTSTART:20270122T110000",
    );
    assert_eq!(from_then_on, ["01-14 10:00", "01-22 11:00", "01-29 11:00"].map(winter));
    let task = |lines: &str| times(&format!("BEGIN:VTODO|UID:a|{lines}|END:VTODO"));
    let due_later =
        task("DTSTART:20270118T090000|DUE:20270120T170000|RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=3|EXDATE:20270125T090000");
    assert_eq!(due_later, ["01-20 17:00", "02-03 17:00"].map(winter));
    assert_eq!(task("DTSTART:20270125T090000|DUE:20270131T090000|RRULE:FREQ=MONTHLY;COUNT=2"), [winter("01-31 09:00")]);
    let home = Home::new();
    import(&home, calendar("BEGIN:VEVENT|UID:a|DTSTART:20270313T023000|RRULE:FREQ=DAILY|END:VEVENT"));
    assert_eq!(home.json("show 1")["occurrences"][1], "2027-03-14T03:30:00-04:00");
}

#[test]
fn a_zone_known_only_by_its_vtimezone_is_followed_exactly_or_named() {
    let zone = |autumn: &str| {
        format!(
            "BEGIN:VTIMEZONE|TZID:(UTC+01:00) Ours|BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0200|TZOFFSETTO:+0100|
             RRULE:FREQ=YEARLY;{autumn}|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:+0100|TZOFFSETTO:+0200|
             RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU|END:DAYLIGHT|END:VTIMEZONE|
             BEGIN:VEVENT|UID:a|SUMMARY:Series|DTSTART;TZID=\"(UTC+01:00) Ours\":20270201T120000|RRULE:FREQ=MONTHLY;INTERVAL=6|END:VEVENT|
             BEGIN:VEVENT|UID:b|SUMMARY:Single|DTSTART;TZID=\"(UTC+01:00) Ours\":20270701T120000|END:VEVENT|
             BEGIN:VEVENT|UID:c|SUMMARY:Lost|DTSTART;TZID=Nowhere:20270701T120000|END:VEVENT|
             BEGIN:VEVENT|UID:d|SUMMARY:Typo|DTSTART:20270701T120000|RRULE:FREQ=DAILY;UNTL=20270702|END:VEVENT"
        )
    };
    let (february, july, august) = (winter("02-01 06:00"), "2027-07-01T06:00:00-04:00", "2027-08-01T06:00:00-04:00");
    for (autumn, due, named) in
        [("BYMONTH=10;BYDAY=-1SU", vec![february.as_str(), july, august], 2), ("BYYEARDAY=300", vec![july], 3)]
    {
        let home = Home::new();
        let report = import(&home, calendar(&zone(autumn)));
        assert_eq!(home.column("agenda --to august", "due"), due);
        assert_eq!(report["problems"].as_array().unwrap().len(), named);
        assert!(report.to_string().contains("Nowhere") && report.to_string().contains("UNTL"), "{report}");
    }
}

fn varied(home: &Home) {
    let schedules = [
        "daily at 8:15am and 6:40pm --warn 1d,90m --tag a,b --note 'one, two; three'",
        "every 45 minutes between 9 and 17 on weekdays Europe/Berlin",
        "every 2 hours from 10pm to 4am on fridays",
        "daily 02:30",
        "daily 02:30 Australia/Sydney --dst-gap shift",
        "monthly on the 10th and 30th --short-month last-day",
        "last weekday of every month at 9am and 5pm",
        "every 7 hours",
        "every other tuesday 5 times UTC+5:30",
        "mondays until 1 june Asia/Jerusalem",
        "3 days after done --nag 1h",
        "in 36 hours",
        "daily at noon UTC",
    ];
    for schedule in schedules {
        home.ok(&format!("add 'Köln, 薬; \\ 💊' {schedule}"));
    }
    for line in ["skip 1 friday", "snooze 8 --for 10h", "pause 2 --until 1 feb", "done 13 --early"] {
        home.ok(line);
    }
}

#[test]
fn an_export_says_what_it_cannot_hold_and_changes_nothing_when_imported_back() {
    let home = Home::new();
    varied(&home);
    let exported =
        home.ok("export").says("#11: iCalendar cannot repeat after done").says("#11: iCalendar cannot nag").stdout;
    assert!(exported.split_inclusive('\n').all(|line| line.len() <= 77 && line.ends_with("\r\n")));
    let before = home.json("export");
    assert_eq!(import(&home, &exported)["unchanged"], 13);
    assert_eq!(home.json("export"), before);
    let other = Home::new();
    import(&other, &exported);
    assert_eq!(other.column("agenda --to 2028-01-01", "due"), home.column("agenda --to 2028-01-01", "due"));
    assert_eq!(import(&other, &exported)["added"], 0);
}

#[test]
#[ignore = "needs a Python with recurring-ical-events, named by NUDJ_TEST_PYTHON"]
fn another_program_expands_an_export_to_the_times_of_the_agenda() {
    let home = Home::new();
    varied(&home);
    home.write("out.ics", home.ok("export").stdout);
    let mut python = home.program(std::env::var("NUDJ_TEST_PYTHON").unwrap_or("python3".into()));
    python.env("PYTHONTZPATH", home.path("zones")).args(["-c", include_str!("../../fixtures/expand.py"), "out.ics"]);
    let theirs = crate::home::Ran::of(&mut python).exits(0).json();
    assert_eq!(json!(home.column("agenda --to 2028-06-30", "due")), theirs);
}
