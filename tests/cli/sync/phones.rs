//! What the phone apps really write, and whether they ring when nudj does.

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::America::New_York;
use serde_json::json;

use super::server::Server;
use super::{agenda, outcomes, sync};
use crate::home::{Home, NOTHING, winter};
use crate::tasks_org::Phone;

fn instant(time: &str) -> DateTime<Utc> {
    if time.contains('T') { time.to_owned() } else { winter(time) }.parse().unwrap()
}

/// What Tasks.org in New York makes of a task.
pub fn changed(task: &str, time: &str, change: impl Fn(&mut Phone, DateTime<Utc>)) -> String {
    let mut phone = Phone::read(task, New_York);
    change(&mut phone, instant(time));
    phone.write(instant(time))
}

fn tick(server: &Server, time: &str) {
    server.edit(|task| changed(task, time, |phone, now| phone.tick(now)));
}

fn rings(server: &Server, time: &str) -> Vec<DateTime<Utc>> {
    Phone::read(&server.only(), New_York).rings(instant(time))
}

fn record(home: &Home) -> Vec<String> {
    let report = home.json("report --since 2027-01-01");
    let rows = report[0]["occurrences"].as_array().unwrap().iter();
    rows.map(|row| format!("{} {}", &row["due"].as_str().unwrap()[5..16], row["outcome"].as_str().unwrap())).collect()
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_tick_is_a_done_and_a_new_title_only_that_whatever_the_arithmetic_of_the_app() {
    let server = Server::start();
    for (added, schedule, ticked, next) in [
        ("01-13 10:00", "daily at 11am", "01-13 11:05", "2027-01-14T11:00:00-05:00"),
        ("02-13 10:00", "monthly on the 28th", "02-28 09:05", "2027-03-28T09:00:00-04:00"),
        ("01-13 10:00", "monthly on the 31st", "01-31 09:05", "2027-03-31T09:00:00-04:00"),
        (
            "01-13 10:00",
            "every year on the third monday of january, 5 times",
            "01-18 09:05",
            "2028-01-17T09:00:00-05:00",
        ),
        ("03-12 10:00", "saturdays at 3pm Europe/Berlin", "03-13 09:05", "2027-03-20T10:00:00-04:00"),
        ("01-13 10:00", "mondays at 1am Europe/Berlin", "01-17 19:05", "2027-01-24T19:00:00-05:00"),
        ("2027-01-13T10:00:37-05:00", "3 hours after done", "01-13 13:05", "2027-01-13T16:05:00-05:00"),
    ] {
        server.empty();
        let home = server.machine(&[]);
        home.at(added).ok(&format!("add Pill {schedule} --warn 1h"));
        home.ok("sync");
        let before = home.json("show 1");
        server.edit(|task| changed(task, added, |phone, _| phone.set("SUMMARY", "Pills")));
        home.ok("sync");
        assert_eq!((home.next(1), outcomes(&home).len()), (before["next"].clone(), 0), "{schedule}");
        tick(&server, ticked);
        assert_eq!(sync(&[home.at(ticked), &home]), [(1, 1), (0, 0)], "{schedule}");
        let after = home.json("show 1");
        assert_eq!((&after["message"], &after["next"]), (&json!("Pills"), &json!(next)), "{schedule}");
        assert_eq!((outcomes(&home), &after["rrule"]), (vec!["done".into()], &before["rrule"]), "{schedule}");
        assert_eq!(rings(&server, ticked), [instant(next) - TimeDelta::hours(1), instant(next)], "{schedule}");
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn ticks_while_the_laptop_is_off_are_each_a_done_and_one_at_night_leaves_the_morning_dose() {
    let server = Server::start();
    let (home, abroad) = (server.machine(&["Pill daily at 11am"]), server.machine(&[]));
    abroad.set("NUDJ_MACHINE_ZONE", "Europe/Berlin");
    home.ok("sync");
    for time in ["01-13 11:05", "01-14 11:30", "01-15 10:55"] {
        tick(&server, time);
    }
    sync(&[abroad.at("01-15 12:00"), home.at("01-16 23:30")]);
    tick(&server, "01-16 23:40");
    home.at("01-17 08:00").ok("sync");
    assert_eq!(record(&home), ["13", "14", "15", "16"].map(|day| format!("01-{day}T11:00 done")));
    assert_eq!(rings(&server, "01-17 08:00"), [instant("01-17 11:00")]);
    assert_eq!(home.tick("01-17 11:00"), ["1 due 0"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_phone_that_was_offline_reopens_no_dose_and_takes_none_that_is_still_to_come() {
    let server = Server::start();
    for schedule in ["daily at 11am", "daily at 11am and 11pm"] {
        server.empty();
        let home = server.machine(&[&format!("Pill {schedule}")]);
        home.ok("sync");
        for time in ["01-13 11:05", "01-14 11:05"] {
            home.at(time).ok("done 1");
        }
        home.ok("sync");
        let (before, next) = (record(&home), home.next(1));
        // It merges its tick of the 13th into the newer copy.
        server.edit(|task| {
            let task = if task.contains("RRULE") { task.replace(":20270115T", ":20270113T") } else { task.to_owned() };
            changed(&task, "01-13 11:06", |phone, now| phone.tick(now))
        });
        home.at("01-14 12:00").ok("sync");
        assert_eq!((record(&home), home.next(1)), (before, next.clone()), "{schedule}");
        assert_eq!(rings(&server, "01-14 12:00"), [instant(next.as_str().unwrap())]);
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_snooze_keeps_the_rule_is_written_for_each_app_and_does_not_follow_the_task() {
    let server = Server::start();
    let home = server.machine(&["Pill daily at 11am --nag 10m"]);
    home.tick("01-13 11:00");
    home.ok("snooze 1 --for 1h");
    home.ok("sync");
    let task = server.only();
    assert!(task.contains("RRULE:FREQ=DAILY") && task.contains("X-MOZ-SNOOZE-TIME-1799838000000000"), "{task}");
    assert_eq!(rings(&server, "01-13 11:01"), [instant("01-13 12:00")]);
    server.edit(|task| changed(task, "01-13 11:10", |phone, now| phone.snooze(instant("01-13 11:30"), now)));
    home.at("01-13 11:11").ok("sync");
    assert_eq!(home.json("show 1")["snoozed_until"], winter("01-13 11:30"));
    tick(&server, "01-13 11:20");
    home.at("01-13 11:21").ok("sync");
    assert_eq!(
        (home.next(1), rings(&server, "01-13 11:21")),
        (json!(winter("01-14 11:00")), vec![instant("01-14 11:00")])
    );
    // DAVx5 makes the alarm of a snooze a relative one, and drops REPEAT.
    home.tick("01-14 11:00");
    home.ok("snooze 1 --for 1h");
    home.ok("sync");
    server.edit(|task| {
        let fixed = task.lines().find(|line| line.starts_with("TRIGGER") && line.ends_with('Z')).unwrap();
        task.replace(fixed, "TRIGGER;RELATED=END:PT1H").replace("REPEAT:20\n", "").replace("DURATION:PT10M\n", "")
    });
    home.at("01-14 11:30").ok("done 1");
    home.ok("sync");
    assert_eq!(
        (rings(&server, "01-14 11:30"), &home.json("show 1")["nag"]),
        (vec![instant("01-15 11:00")], &json!("10m"))
    );
}

#[test]
#[ignore = "needs a CalDAV server"]
fn jtx_board_snoozes_with_an_alarm_on_the_instance() {
    let server = Server::start();
    let home = server.machine(&["Pill daily at 11am"]);
    home.ok("sync");
    home.tick("01-13 11:00");
    server.edit(|task| {
        let uid = task.lines().find(|line| line.starts_with("UID:")).unwrap();
        let times = ["RECURRENCE-ID", "DTSTART", "DUE"].map(|name| format!("{name}:20270113T110000\n")).concat();
        let alarm = "BEGIN:VALARM\nACTION:DISPLAY\nDESCRIPTION:x\nTRIGGER;VALUE=DATE-TIME:20270113T170000Z\nEND:VALARM";
        task.replace(
            "END:VCALENDAR",
            &format!("BEGIN:VTODO\n{uid}\nDTSTAMP:20270113T160100Z\n{times}{alarm}\nEND:VTODO\nEND:VCALENDAR"),
        )
    });
    home.at("01-13 11:05").ok("sync");
    assert_eq!(rings(&server, "01-13 11:05"), [instant("01-13 12:00")]);
    assert_eq!(home.tick("01-13 12:00"), ["1 snoozed 0"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn what_is_stopped_finished_or_paused_has_no_alarm_and_dropped_alarms_come_back() {
    let server = Server::start();
    let home = server.machine(&["Rent monthly on the 15th --warn 2d"]);
    home.ok("sync");
    server.edit(|task| {
        changed(task, "01-15 09:05", |phone, now| {
            phone.tick(now);
            phone.drop_alarms();
        })
    });
    home.at("01-15 09:10").ok("sync");
    let expected = ["02-13 09:00", "02-15 09:00"].map(instant);
    assert_eq!(rings(&server, "01-15 09:10"), expected);
    for silence in ["stop 1", "pause 1"] {
        home.ok(silence);
        home.ok("sync");
        assert!(!server.only().contains("VALARM"), "{silence}");
        home.ok("resume 1");
        home.ok("sync");
        assert_eq!(rings(&server, "01-15 09:10"), expected);
    }
    server.edit(|task| task.split_inclusive('\n').filter(|line| !line.starts_with("DUE")).collect());
    home.ok("sync");
    assert_eq!(
        (home.column("list", "state"), home.column("list", "warn")),
        (vec![json!("paused")], vec![json!(["2d"])])
    );
    home.ok("resume 1");
    home.ok("edit 1 --when once tomorrow");
    home.ok("done 1");
    home.ok("sync");
    assert!(!server.only().contains("VALARM"));
}

#[test]
#[ignore = "needs a CalDAV server"]
fn another_programs_start_and_fixed_alarms_move_with_due() {
    let server = Server::start();
    let alarms = ["20270115T120000Z", "20270115T140000Z"]
        .map(|time| format!("BEGIN:VALARM|ACTION:DISPLAY|DESCRIPTION:x|TRIGGER;VALUE=DATE-TIME:{time}|END:VALARM"));
    let times = "DTSTART:20270108T090000|DUE:20270115T090000|RRULE:FREQ=MONTHLY";
    server.add_task("t", &format!("SUMMARY:Meter|{times}|{}", alarms.join("|")));
    let (home, other) = (server.machine(&[]), server.machine(&[]));
    home.ok("sync");
    for (time, month) in [("01-15 09:05", "02"), ("02-15 09:05", "03")] {
        home.at(time).ok("done 1");
        home.ok("sync");
        let task = server.only();
        assert!(
            task.contains(&format!("DTSTART:2027{month}08T090000")) && task.contains("RRULE:FREQ=MONTHLY\n"),
            "{task}"
        );
        let due = instant(home.next(1).as_str().unwrap());
        assert_eq!(rings(&server, time), [due - TimeDelta::hours(2), due]);
    }
    other.at("02-15 09:05").ok("sync");
    assert_eq!((agenda(&other), other.column("list", "warn")), (agenda(&home), vec![json!(["2h"])]));
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_task_made_in_tasks_org_rings_on_the_minute_and_its_ticks_are_dones() {
    let server = Server::start();
    server.add_task(
        "t",
        "SUMMARY:Pill|DUE;TZID=America/New_York:20270113T110001|RRULE:FREQ=DAILY|LAST-MODIFIED:20270113T140000Z",
    );
    let home = server.machine(&[]);
    home.ok("sync");
    assert_eq!(home.tick("01-13 11:00"), ["1 due 0"]);
    tick(&server, "01-13 11:05");
    assert_eq!(sync(&[home.at("01-13 11:06")]), [(0, 1)]);
    assert_eq!(home.tick("01-13 12:00"), NOTHING);
    home.at("01-14 11:05").ok("done 1");
    home.ok("sync");
    assert_eq!(record(&home), ["01-13T11:00 done", "01-14T11:00 done"]);
    assert!(!server.only().contains("DTSTART;"), "a start would hide it until then");
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_tick_after_a_postponement_or_a_slip_in_the_date_doubles_and_silences_no_dose() {
    let server = Server::start();
    for (due, is_ticked) in [("20270113T150000", true), ("20270213T110000", false)] {
        server.empty();
        let home = server.machine(&["Pill daily at 11am"]);
        home.ok("sync");
        server.edit(|task| changed(task, "01-13 11:05", |phone, _| phone.set("DUE", due)));
        if is_ticked {
            tick(&server, "01-13 15:05");
        }
        home.at("01-13 16:00").ok("sync");
        assert_eq!(record(&home), ["01-13T11:00 done"]);
        assert_eq!(home.column("agenda --to jan 15", "due"), ["01-14 11:00", "01-15 11:00"].map(winter));
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn each_completed_instance_is_done_at_its_own_time_and_no_other() {
    let server = Server::start();
    let home = server.machine(&["Pill daily at 11am"]);
    home.ok("sync");
    for (day, completed) in [("13", "20270113T161000Z"), ("14", "20270115T170000Z")] {
        server.edit(|task| {
            let uid = task.lines().find(|line| line.starts_with("UID:")).unwrap();
            let times = ["RECURRENCE-ID", "DTSTART", "DUE"].map(|name| format!("{name}:202701{day}T110000\n")).concat();
            let instance = format!("{uid}\nDTSTAMP:{completed}\n{times}STATUS:COMPLETED\nCOMPLETED:{completed}");
            task.replace("END:VCALENDAR", &format!("BEGIN:VTODO\n{instance}\nEND:VTODO\nEND:VCALENDAR"))
        });
    }
    home.at("01-15 13:00").ok("sync");
    assert_eq!(home.column("history", "at"), ["01-15 12:00", "01-13 11:10"].map(winter));
    assert_eq!(home.tick("01-15 13:00"), ["1 due 0"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_machine_in_another_zone_gives_a_tick_to_the_dose_that_the_phone_showed() {
    let server = Server::start();
    let (home, abroad) = (server.machine(&["Pill daily at 8am and 8pm"]), server.machine(&[]));
    abroad.set("NUDJ_MACHINE_ZONE", "Europe/Berlin");
    home.at("01-14 07:00").ok("sync");
    tick(&server, "01-14 13:50");
    sync(&[abroad.at("01-14 14:30"), home.at("01-14 14:30")]);
    assert_eq!(record(&home), ["01-13T20:00 missed", "01-14T08:00 done"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn the_snooze_of_a_warning_goes_both_ways_and_nags_end_with_the_expiry() {
    let server = Server::start();
    let home = server.machine(&["Train 3pm --warn 4h --nag 10m --expire 30m"]);
    assert_eq!(home.tick("01-13 11:00"), ["1 warning 0"]);
    home.ok("snooze 1 --for 1h");
    home.ok("sync");
    assert!(server.only().contains("REPEAT:2\n"));
    assert_eq!(rings(&server, "01-13 11:01"), [instant("01-13 12:00")]);
    server.edit(|task| changed(task, "01-13 11:10", |phone, now| phone.snooze(instant("01-13 13:00"), now)));
    home.at("01-13 11:11").ok("sync");
    assert_eq!((home.tick("01-13 12:00"), home.tick("01-13 13:00")), (vec![], vec!["1 warning 0".into()]));
}

/// Each dose is taken on the phone, on one of two machines, on several of them, or not at all.
fn live_a_month(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let server = Server::start();
    let machines = [server.machine(&[]), server.machine(&[])];
    machines[0].at("01-01 07:00").ok("add Pill daily at 8am and 8pm --nag 30m");
    sync(&[&machines[0], machines[1].at("01-01 07:00")]);
    let (mut truth, mut on_the_phone) = (Vec::new(), 0);
    for dose in 0..60 {
        let due = instant("01-01 08:00") + TimeDelta::hours(12 * dose);
        let time = |minutes: i64| (due + TimeDelta::minutes(minutes)).to_rfc3339();
        let mut is_taken = false;
        let awake: Vec<&Home> = machines.iter().filter(|_| rng.u8(..5) < 2).collect();
        for machine in &awake {
            machine.at(&time(-rng.i64(1..30))).ok("sync");
            machine.tick(&time(0));
        }
        if rng.bool() && Phone::read(&server.only(), New_York).is_open() {
            tick(&server, &time(rng.i64(1..60)));
            is_taken = true;
            on_the_phone += 1;
        }
        for machine in &awake {
            if rng.u8(..3) == 0 {
                machine.at(&time(90)).ok("done 1");
                is_taken = true;
            }
        }
        for machine in awake.iter().filter(|_| rng.u8(..4) > 0) {
            machine.at(&time(100 + 400 * (dose % 3 / 2))).ok("sync");
        }
        let outcome = if is_taken { "done" } else { "missed" };
        truth.push(format!("{} {outcome}", due.with_timezone(&New_York).format("%m-%dT%H:%M")));
    }
    let [one, other] = machines.each_ref().map(|machine| machine.at("01-31 08:30"));
    sync(&[one, other, one]);
    assert!(on_the_phone >= 10);
    assert_eq!((&record(one)[..60], &record(other)[..60]), (&truth[..], &truth[..]), "seed {seed}");
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_month_of_two_doses_a_day_ends_with_the_true_report_on_both_machines() {
    for seed in 0..2 {
        live_a_month(seed);
    }
}
