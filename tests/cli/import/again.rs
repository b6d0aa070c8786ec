//! Importing what has been imported or exported before.

use fastrand::Rng;
use serde_json::json;

use super::{event, import, task};
use crate::home::{Home, NOTHING, winter};

const SCHEDULES: [&str; 10] = [
    "daily at 8:15am and 6:40pm --nag 10m",
    "3 days after done",
    "3 hours after done, 4 times",
    "tomorrow 5pm --warn 1h",
    "mondays 7am and wednesdays 6pm",
    "every 45 minutes from 9am to noon on weekdays Europe/Berlin",
    "monthly on the 15th or the next working day --holidays US --note 'a, b; c'",
    "21 days on, 7 days off",
    "every year on 15 January since 1961 --urgent",
    "jan 14 and jan 20",
];

const COMMANDS: [&str; 14] = [
    "done #",
    "done # --early",
    "skip #",
    "skip # next",
    "snooze # --for 2h",
    "move # --to tomorrow 11pm",
    "pause # --for 2d",
    "resume #",
    "stop #",
    "rm #",
    "edit # --message Changed --no-note",
    "edit # --when every 2 days at 7pm",
    "undo",
    "tick --via stdout",
];

#[test]
fn ones_own_export_changes_nothing_whatever_has_happened_since() {
    for seed in 0..12 {
        let (mut rng, home) = (Rng::with_seed(seed), Home::new());
        for schedule in rng.choose_multiple(SCHEDULES, 4) {
            home.ok(&format!("add 'Köln 薬' {schedule}"));
        }
        import(&home, task("DUE:20270112T090000|RRULE:FREQ=DAILY"));
        let (mut now, mut log) = (chrono::DateTime::parse_from_rfc3339(&winter("01-13 10:00")).unwrap(), Vec::new());
        for step in 0..14 {
            if step == 4 {
                home.write("own.ics", home.ok("export").stdout);
            }
            now += chrono::TimeDelta::minutes(rng.i64(0..900));
            let line = rng.choice(COMMANDS).unwrap().replace('#', &rng.u8(1..=5).to_string());
            let ran = home.at(&now.to_rfc3339()).run(&line);
            assert!(matches!(ran.code, 0 | 2), "{line}: {ran:?}");
            log.push(line);
        }
        let before = home.json("export");
        let report = home.json("import own.ics");
        assert_eq!((&report["added"], &report["updated"]), (&json!(0), &json!(0)), "seed {seed}: {log:?}");
        assert_eq!(home.json("export"), before, "seed {seed}: {log:?}");
    }
}

#[test]
fn what_another_program_has_changed_in_an_export_is_taken() {
    let home = Home::with(&["Plants 3 days after done", "Call tomorrow 5pm"]);
    let changed = home.ok("export").stdout.replace("SUMMARY:Plants", "SUMMARY:Ferns").replace("T170000", "T180000");
    assert_eq!(import(&home, changed)["updated"], 2);
    assert_eq!(home.column("list", "message"), ["Call", "Ferns"]);
    assert_eq!(home.column("list", "schedule"), ["once on 14 Jan 2027 at 18:00", "3 days after done at 09:00"]);
}

#[test]
fn another_stores_newer_export_is_an_update() {
    let (home, other) = (Home::with(&["Call tomorrow 5pm"]), Home::new());
    import(&other, home.ok("export").stdout);
    home.ok("edit 1 --when friday 5pm");
    assert_eq!(import(&other, home.ok("export").stdout)["updated"], 1);
    assert_eq!(other.next(1), winter("01-15 17:00"));
}

#[test]
fn an_update_names_what_it_replaced_and_keeps_skips_by_their_day() {
    let home = Home::new();
    import(&home, event("DTSTART:20270114T090000|RRULE:FREQ=DAILY;COUNT=3|DESCRIPTION:Room 1"));
    home.ok("skip 1 friday");
    home.write("in", event("DTSTART:20270114T150000|RRULE:FREQ=DAILY;COUNT=3"));
    home.ok("import in").says("#1 \"x\" had the note \"Room 1\"; the schedule \"every day at 09:00, 3 times in all\"");
    assert_eq!(home.column("agenda", "due"), ["01-14 15:00", "01-16 15:00"].map(winter));
    let own =
        "DTSTART:20270114T150000|RRULE:FREQ=DAILY;COUNT=3|END:VEVENT|BEGIN:VEVENT|UID:a|RECURRENCE-ID:20270115T150000";
    import(&home, event(&format!("{own}|DTSTART:20270115T160000")));
    assert_eq!(home.column("agenda", "due"), ["01-14 15:00", "01-16 15:00"].map(winter));
}

#[test]
fn an_event_that_is_moved_later_fires_though_its_old_time_was_done() {
    let home = Home::new();
    import(&home, event("DTSTART:20270113T110000"));
    assert_eq!(home.tick("01-13 11:00"), ["1 due 0"]);
    home.ok("done");
    import(&home, event("DTSTART:20270113T103000"));
    assert_eq!(home.tick("01-13 11:01"), NOTHING);
    import(&home, event("DTSTART:20270113T160000"));
    assert_eq!(home.tick("01-13 16:00"), ["1 due 0"]);
}

#[test]
fn what_is_moved_into_the_past_before_it_fired_still_fires() {
    let series = "DTSTART:20270112T150000|RRULE:FREQ=DAILY";
    let instance =
        format!("{series}|END:VEVENT|BEGIN:VEVENT|UID:a|RECURRENCE-ID:20270113T150000|DTSTART:20270113T080000");
    for (before, after) in [
        ("DTSTART:20270113T150000", "DTSTART:20270113T080000"),
        (series, "DTSTART:20270112T080000|RRULE:FREQ=DAILY"),
        (series, &instance),
    ] {
        let home = Home::new();
        import(&home, event(before));
        import(&home, event(after));
        assert_eq!(home.tick("01-13 10:01").len(), 1, "{after}");
        assert_eq!(home.tick("01-13 15:00"), NOTHING);
    }
}

#[test]
fn a_task_that_was_completed_in_its_own_program_stops_waiting() {
    for (before, after) in [
        ("DUE:20270111T090000|RRULE:FREQ=WEEKLY", "DUE:20270118T090000|RRULE:FREQ=WEEKLY"),
        ("DUE:20270111T090000", "DUE:20270111T090000|STATUS:COMPLETED"),
    ] {
        let home = Home::new();
        import(&home, task(before));
        import(&home, task(after));
        assert_eq!(home.waiting(1), json!(null), "{after}");
    }
}

#[test]
fn a_backup_that_differs_from_the_store_says_how() {
    let home = Home::with(&["Rent monthly on the 1st", "Tea daily", "Same daily"]);
    home.write("backup.json", home.ok("export --format json").stdout);
    home.ok("edit 1 --message Lease --when monthly on the 2nd");
    home.ok("skip 2 friday");
    let ran =
        home.ok("import backup.json").says("1 unchanged, 2 different").says("#2 \"Tea\": the backup has other skips");
    ran.says("#1 \"Lease\": the backup has the message \"Rent\"; the schedule \"every month on the 1st at 09:00\"");
}

#[test]
fn what_its_source_ends_and_opens_again_fires_unless_it_was_answered() {
    let home = Home::new();
    let open = task("DUE:20270114T120000");
    for content in [&open, &task("DUE:20270114T120000|STATUS:COMPLETED"), &open] {
        import(&home, content);
    }
    assert_eq!(home.tick("01-14 12:00"), ["1 due 0"]);
    home.ok("done");
    import(&home, open.replace("SUMMARY:x", "SUMMARY:y"));
    assert_eq!(home.json("show 1")["state"], "finished");
}

#[test]
fn a_changed_instance_keeps_the_tags_and_the_pause_of_its_series() {
    let (home, series) = (Home::new(), "DTSTART:20270114T120000|RRULE:FREQ=WEEKLY;COUNT=3");
    import(&home, event(series));
    home.ok("edit 1 --tag work");
    home.ok("pause 1 --until jan 20");
    let moved =
        |day| format!("END:VEVENT|BEGIN:VEVENT|UID:a|RECURRENCE-ID:202701{day}T120000|DTSTART:202701{day}T130000");
    import(&home, event(&format!("{series}|{}|{}", moved(14), moved(21))));
    assert_eq!(home.column("agenda --to february", "due"), ["01-21 13:00", "01-28 12:00"].map(winter));
    assert_eq!(home.column("list --tag work", "id").len(), 2);
}

#[test]
fn an_export_is_still_ones_own_after_a_restore() {
    let (home, restored) = (Home::new(), Home::new());
    import(&home, "BEGIN:VCARD\nFN:Sam\nBDAY:1980-03-15\nEND:VCARD\n");
    import(&restored, home.ok("export --format json").stdout);
    assert_eq!(import(&restored, home.ok("export").stdout)["unchanged"], 1);
}

#[test]
fn outlooks_all_day_event_is_due_at_the_default_time() {
    let home = Home::new();
    import(&home, event("DTSTART;TZID=Europe/Berlin:20270120T000000|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"));
    assert_eq!(home.next(1), winter("01-20 09:00"));
}
