//! Other programs on the same list.

use serde_json::json;

use super::server::Server;
use super::{agenda, outcomes, phones, sync};
use crate::home::{Home, NOTHING, Ran, winter};

fn completed(task: &str) -> String {
    task.replace("STATUS:NEEDS-ACTION", "STATUS:COMPLETED\nCOMPLETED:20270113T160500Z\nPERCENT-COMPLETE:100")
}

fn without(task: &str, names: &[&str]) -> String {
    task.split_inclusive('\n').filter(|line| !names.iter().any(|name| line.starts_with(name))).collect()
}

fn as_tasks_org(task: &str) -> String {
    phones::changed(task, "01-13 11:05", |phone, now| phone.tick(now))
}

/// jtx Board does the same.
fn as_thunderbird(task: &str) -> String {
    let uid = task.lines().find(|line| line.starts_with("UID:")).unwrap();
    let instance = format!(
        "BEGIN:VTODO\n{uid}\nDTSTAMP:20270113T160500Z\nRECURRENCE-ID:20270113T110000\nDUE:20270113T110000\nSTATUS:COMPLETED\nEND:VTODO"
    );
    task.replace("END:VCALENDAR", &format!("{instance}\nEND:VCALENDAR"))
}

fn as_one_that_strips(task: &str) -> String {
    completed(&without(task, &["X-NUDJ", "RRULE"]))
}

#[test]
#[ignore = "needs a CalDAV server"]
fn each_way_of_completing_is_done_for_one_occurrence_and_ends_no_series() {
    let server = Server::start();
    for is_ours in [true, false] {
        for complete in [as_tasks_org, as_thunderbird, completed, as_one_that_strips] {
            server.empty();
            let (a, b) = (server.machine(&[]), server.machine(&[]));
            if is_ours {
                a.ok("add Pill daily at 11am, 4 times --nag 10m");
            } else {
                let times = "DTSTART:20270113T110000|DUE:20270113T110000|RRULE:FREQ=DAILY;COUNT=4";
                server.add_task("t", &format!("SUMMARY:Pill|STATUS:NEEDS-ACTION|{times}"));
            }
            sync(&[&a, &b]);
            assert_eq!(a.tick("01-13 11:00"), ["1 due 0"]);
            server.edit(complete);
            let theirs = server.only();
            sync(&[a.at("01-13 11:06"), b.at("01-13 11:07")]);
            for home in [&a, &b] {
                assert_eq!(home.tick("01-13 11:30"), NOTHING, "{theirs}");
                assert_eq!(home.waiting(1), json!(null), "{theirs}");
                assert_eq!(home.column("agenda", "due"), ["01-14 11:00", "01-15 11:00", "01-16 11:00"].map(winter));
                assert_eq!(outcomes(home).iter().filter(|it| *it == "done").count(), 1, "{theirs}");
            }
            let task = server.only();
            let goes_on = task.contains("20270114T110000") && task.contains("COUNT=3") && !task.contains("COMPLETED");
            assert!(goes_on || !is_ours && task == theirs && task.contains("RECURRENCE-ID"), "{task}");
            assert_eq!(sync(&[&a, &b]), [(0, 0); 2]);
        }
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_repeat_after_done_counts_from_the_time_that_a_phone_completed_it() {
    let server = Server::start();
    let a = server.machine(&["Dose 3 hours after done"]);
    a.ok("sync");
    server.edit(completed);
    a.at("01-13 12:00").ok("sync");
    assert_eq!(a.next(1), winter("01-13 14:05"));
    assert!(server.only().contains("STATUS:NEEDS-ACTION"));
}

#[test]
#[ignore = "needs a CalDAV server"]
fn another_due_time_moves_one_occurrence_and_a_snooze_is_one_but_a_dismissal_is_nothing() {
    let server = Server::start();
    let a = server.machine(&["Pill daily at 11am"]);
    a.ok("sync");
    server.edit(|task| task.replace("20270113T110000", "20270113T150000"));
    a.ok("sync");
    assert_eq!(a.column("agenda --to tomorrow", "due"), ["01-13 15:00", "01-14 11:00"].map(winter));
    assert_eq!(a.tick("01-13 15:00"), ["1 due 0"]);
    server.edit(|task| task.replace("END:VTODO", "X-MOZ-LASTACK:20270113T200100Z\nEND:VTODO"));
    assert_eq!(sync(&[&a]), [(0, 0)]);
    let alarm = "BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER;VALUE=DATE-TIME:20270113T220000Z\nEND:VALARM";
    for (snooze, until) in [("X-MOZ-SNOOZE-TIME:20270113T210000Z", "01-13 16:00"), (alarm, "01-13 17:00")] {
        server.edit(|task| task.replace("END:VTODO", &format!("{snooze}\nEND:VTODO")));
        a.ok("sync");
        assert_eq!(a.tick(until), ["1 snoozed 0"]);
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_phone_that_writes_over_the_server_with_an_old_copy_undoes_nothing() {
    let server = Server::start();
    let a = server.machine(&["Pill daily at 11am"]);
    a.ok("sync");
    let old = server.only();
    a.ok("edit 1 --message Vitamin");
    a.ok("sync");
    server.edit(|_| as_tasks_org(&old));
    a.at("01-13 11:06").ok("sync");
    assert_eq!((&a.json("show 1")["message"], a.next(1)), (&json!("Vitamin"), json!(winter("01-14 11:00"))));
    assert!(server.only().contains("SUMMARY:Vitamin"));
}

#[test]
#[ignore = "needs a CalDAV server"]
fn others_tasks_come_in_unwritten_and_keep_their_own_properties_through_our_edit() {
    let server = Server::start();
    let own = "LOCATION:Town hall|PRIORITY:5|X-APPLE-SORT-ORDER:7|BEGIN:VALARM|ACTION:AUDIO|TRIGGER;RELATED=END:-P1D|END:VALARM";
    server.add_task("tax", &format!("SUMMARY:Tax|DUE;VALUE=DATE:20270120|{own}"));
    server.add_task("late", "SUMMARY:Late|DUE:20270110T100000");
    server.add_task("some", "SUMMARY:Some day");
    server.add_task("over", "SUMMARY:Over|DUE:20270120T100000|STATUS:COMPLETED");
    let a = server.machine(&[]);
    assert_eq!(sync(&[&a, &a]), [(0, 2), (0, 0)]);
    assert_eq!(a.column("list --waiting", "message"), ["Late"]);
    assert_eq!(a.tick("01-13 10:01"), NOTHING);
    a.ok("edit 2 --message Taxes --when jan 22");
    a.ok("done 1");
    assert_eq!(sync(&[&a]), [(2, 0)]);
    let tax = server.get("tax.ics");
    assert!(own.split('|').chain(["SUMMARY:Taxes", "DUE;VALUE=DATE:20270122"]).all(|line| tax.contains(line)), "{tax}");
    assert!(server.get("late.ics").contains("STATUS:COMPLETED"));
    server.put(
        "late.ics",
        &without(&server.get("late.ics"), &["COMPLETED", "PERCENT"]).replace(":COMPLETED", ":NEEDS-ACTION"),
    );
    server.add_task("some", "SUMMARY:Some day|DUE:20270201T100000");
    a.ok("sync");
    assert_eq!(a.column("list", "message"), ["Late", "Taxes", "Some day"]);
}

#[test]
#[ignore = "needs a CalDAV server, vdirsyncer and todoman"]
fn todoman_sees_our_reminders_and_its_changes_arrive() {
    let server = Server::start();
    let a = server.machine(&["Pill daily at 11am --nag 10m", "Call tomorrow 5pm"]);
    a.ok("sync");
    let (other, url) = (Home::new(), format!("http://127.0.0.1:{}{}", server.port, server.list));
    let pair = "[general]\nstatus_path = \"~/status\"\n[pair p]\na = \"here\"\nb = \"there\"\ncollections = null";
    let here = "[storage here]\ntype = \"filesystem\"\npath = \"~/lists/tasks\"\nfileext = \".ics\"";
    let (user, password) = server.login();
    let there =
        format!("[storage there]\ntype = \"caldav\"\nurl = {url:?}\nusername = {user:?}\npassword = {password:?}");
    other.write(".config/vdirsyncer/config", format!("{pair}\n{here}\n{there}\n"));
    other.write(
        ".config/todoman/config.py",
        "path = '~/lists/*'\ndefault_list = 'tasks'\ndate_format = '%Y-%m-%d'\ntime_format = '%H:%M'\n",
    );
    std::fs::create_dir_all(other.path("lists/tasks")).unwrap();
    let shell = |script: &str| {
        let mut command = other.program("sh");
        Ran::of(
            command.env_remove("TZDIR").env("TZ", "America/New_York").env("LC_ALL", "C.UTF-8").args(["-ec", script]),
        )
        .exits(0)
    };
    let listed = shell("vdirsyncer discover >&2; vdirsyncer sync >&2; todoman --porcelain list").json();
    let id = |summary: &str| &listed.as_array().unwrap().iter().find(|task| task["summary"] == summary).unwrap()["id"];
    assert_eq!(a.tick("01-13 11:00"), ["1 due 0"]);
    let (pill, call) = (id("Pill"), id("Call"));
    shell(&format!("todoman edit {call} --due '2027-01-15 18:00' --location Home; todoman done {pill}"));
    shell("todoman new --due '2027-01-16 08:00' Milk; vdirsyncer sync");
    a.at("01-13 11:05").ok("sync");
    assert_eq!(a.tick("01-13 11:30"), NOTHING);
    let expected = [("01-14 11:00", "Pill"), ("01-15 11:00", "Pill"), ("01-15 18:00", "Call"), ("01-16 08:00", "Milk")];
    assert_eq!(agenda(&a)[..4], expected.map(|(time, message)| format!("\"{}\" \"{message}\"", winter(time))));
    let listed = shell("vdirsyncer sync >&2; todoman --porcelain list").json();
    assert_eq!((listed.as_array().unwrap().len(), server.names().len()), (3, 3));
    assert_eq!(sync(&[&a]), [(0, 0)]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn the_time_of_a_completion_says_which_dose_it_was() {
    let server = Server::start();
    for (synced, completed_at, now, next) in [
        ("01-14 14:30", "20270114T193500Z", "01-14 15:00", "01-14 20:00"),
        ("01-14 14:30", "20270115T003000Z", "01-14 19:40", "01-15 08:00"),
        ("01-13 10:00", "20270116T130500Z", "01-16 09:00", "01-16 20:00"),
    ] {
        server.empty();
        let a = server.machine(&["Pills daily at 8am and 8pm"]);
        a.tick(synced);
        a.ok("sync");
        server.edit(|task| completed(task).replace("20270113T160500Z", completed_at));
        a.at(now).ok("sync");
        assert_eq!(a.next(1), winter(next), "{completed_at}");
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn moving_the_date_back_opens_that_occurrence_again_and_a_deleted_series_is_mentioned() {
    let server = Server::start();
    let a = server.machine(&["Rent monthly on the 1st"]);
    a.ok("sync");
    server.edit(completed);
    a.at("01-13 12:00").ok("sync");
    server.edit(|task| task.replace(":20270301T", ":20270201T"));
    a.ok("sync");
    assert_eq!(a.column("agenda --to march", "due"), ["02-01 09:00", "03-01 09:00"].map(winter));
    server.empty();
    a.ok("sync");
    a.ok("list").says("nudj resume 1");
}

#[test]
#[ignore = "needs a CalDAV server"]
fn undoing_a_first_sync_does_not_empty_the_list() {
    let server = Server::start();
    for number in 0..11 {
        server.add_task(&format!("t{number}"), "SUMMARY:Theirs|DUE:20270120T100000");
    }
    let a = server.machine(&[]);
    a.ok("sync");
    a.ok("undo").says("nothing to undo");
    a.ok("undo 1");
    a.run("sync").exits(1).says("11 tasks of other programs would be deleted");
    a.ok("sync --resend");
    assert_eq!((sync(&[&a]), server.names().len()), (vec![(0, 11)], 11));
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_reminder_with_no_date_is_a_task_with_no_due_that_a_phone_can_complete_or_date() {
    let server = Server::start();
    let (home, other) = (server.machine(&["buy milk"]), server.machine(&[]));
    sync(&[&home, &other]);
    assert!(!server.only().contains("DUE") && !server.only().contains("VALARM"), "{}", server.only());
    assert_eq!(other.column("list", "schedule"), ["no date"]);
    server.edit(completed);
    sync(&[&home, &other]);
    assert_eq!(other.column("list --all", "state"), ["finished"]);
    server.edit(|task| without(task, &["STATUS", "COMPLETED", "PERCENT-COMPLETE"]));
    sync(&[&home]);
    assert_eq!(home.column("list", "state"), ["active"]);
    server.edit(|task| task.replace("END:VTODO", "DUE:20270115T170000\r\nEND:VTODO"));
    sync(&[&home, &other]);
    assert_eq!(other.next(1), winter("01-15 17:00"));
}
