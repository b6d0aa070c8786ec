//! Older copies, from a server or a machine that was restored or had a wrong clock, and what is erased for good.

use serde_json::json;

use super::server::Server;
use super::{agenda, outcomes, sync};
use crate::home::{Home, NOTHING, winter};
use crate::relay::{Relay, reply};

fn holds(home: &Home, text: &str) -> bool {
    home.shell(&format!("grep -r -l {text} .local")).stdout.contains("nudj")
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_restored_server_takes_back_no_edit_answer_addition_or_removal() {
    let server = Server::start();
    let (a, b) = (server.machine(&["'Warfarin 5mg' daily at 11am", "'Old pill' daily at noon"]), server.machine(&[]));
    let theirs = "DTSTART:20270120T100000|DUE:20270120T100000|RRULE:FREQ=WEEKLY";
    server.add_task("t", &format!("SUMMARY:Insulin 10|{theirs}|LAST-MODIFIED:20270112T100000Z"));
    sync(&[&a, &b]);
    let last_week = server.backup();
    server.add_task("t", &format!("SUMMARY:Insulin 6|{theirs}|LAST-MODIFIED:20270113T160000Z"));
    for change in ["done 1", "edit 1 --message 'Warfarin 2mg'", "rm 2", "add New tomorrow"] {
        a.at("01-13 11:05").ok(change);
    }
    sync(&[&a, b.at("01-13 11:05")]);
    let before = agenda(&a);
    for order in [[&a, &b, &a, &b], [&b, &a, &b, &a]] {
        server.restore(&last_week);
        order[0].ok("sync").says("older copies");
        sync(&order);
        assert_eq!((agenda(&a), agenda(&b)), (before.clone(), before.clone()));
        assert_eq!(outcomes(&a), ["done"]);
        let tasks = format!("{:?}", server.backup());
        assert!(
            ["Warfarin 2mg", "Insulin 6", "New"].iter().all(|it| tasks.contains(&format!("SUMMARY:{it}"))),
            "{tasks}"
        );
        assert_eq!((server.names().len(), sync(&[&a, &b])), (3, vec![(0, 0); 2]));
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_token_that_hides_changes_does_so_for_a_day_at_most() {
    let server = Server::start();
    let (home, relay) = (Home::with(&["Call friday"]), Relay::to(server.port));
    server.point(&home, relay.port, &server.list, "");
    sync(&[&home, &home]);
    relay.handle(|request, server| match request.contains("sync-collection") && !request.contains("<sync-token></") {
        true => reply(207, "", "<multistatus xmlns='DAV:'><sync-token>stale</sync-token></multistatus>"),
        false => server(request),
    });
    for (uid, time, line) in [("one", "01-14 10:00", "sync"), ("two", "01-14 10:05", "sync --resend")] {
        server.add_task(uid, "SUMMARY:Theirs|DUE:20270120T100000");
        assert_eq!(home.at(time).json(line)["received"].as_array().unwrap().len(), 1);
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_machine_with_an_old_backup_or_an_old_copy_of_the_database_takes_nothing_back() {
    let server = Server::start();
    let a = server.machine(&["'Warfarin 5mg' daily at 11am", "'Old pill' daily at noon"]);
    a.ok("sync");
    let (imported, copied) = (server.machine(&[]), server.machine(&[]));
    imported.write("backup.json", a.ok("export --format json").stdout);
    imported.ok("import backup.json");
    copied.write(".local/share/nudj/reminders.db", std::fs::read(a.db()).unwrap());
    for change in ["done 1", "edit 1 --message 'Warfarin 2mg'", "rm 2", "sync"] {
        a.at("01-13 11:05").ok(change);
    }
    let before = agenda(&a);
    copied.at("01-13 11:05").ok("edit 1 --note 'with water'");
    sync(&[imported.at("01-13 11:05"), &copied, &a, &imported, &copied]);
    for home in [&a, &imported, &copied] {
        assert_eq!((agenda(home), &home.json("show 1")["note"]), (before.clone(), &json!("with water")));
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_sync_under_a_clock_that_ran_ahead_does_not_leave_the_phone_silent() {
    let server = Server::start();
    let (a, b) = (server.machine(&["Pill daily at 11am"]), server.machine(&[]));
    sync(&[&a, &b]);
    for mender in [&a, &b] {
        a.at("2028-01-13T10:00:00-05:00").ok("sync");
        assert!(server.only().contains("DUE:20280113T110000"));
        mender.at("01-13 10:05").ok("sync");
        assert!(server.only().contains("DUE:20270113T110000"));
        assert_eq!(mender.next(1), winter("01-13 11:00"));
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn text_that_the_server_mangles_stays_as_it_was_typed() {
    let server = Server::start();
    let text = r"Back up \\srv\Notes, C:\new;  x";
    let (a, b) = (server.machine(&[&format!("'{text}' tomorrow --note '{text}'")]), server.machine(&[]));
    sync(&[&a, &b]);
    server.edit(|task| task.replace(r"\\Notes", r"\notes").replace("END:VTODO", "X-SEEN:1\nEND:VTODO"));
    sync(&[&a, &b]);
    for home in [&a, &b] {
        assert_eq!(
            (home.column("list", "message"), home.column("list", "note")),
            (vec![json!(text)], vec![json!(text)])
        );
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn what_a_sync_stops_is_told_once_with_how_to_go_on() {
    let server = Server::start();
    let home = server.machine(&["Passport friday 5pm", "Rang at 10:30"]);
    home.ok("sync");
    home.tick("01-13 10:30");
    server.empty();
    home.ok("sync");
    home.at("01-13 10:31").ok("tick --via stdout").says("Passport").says("nudj resume 1");
    assert_eq!(home.whole_tick("01-13 10:32"), NOTHING);
    home.ok("resume 1");
    assert_eq!((sync(&[&home]), home.tick("01-15 17:00")), (vec![(1, 0)], vec!["1 due 0".into()]));
}

#[test]
#[ignore = "needs a CalDAV server"]
fn an_erasure_reaches_the_other_machines_and_outlasts_their_edits_and_a_restored_server() {
    let server = Server::start();
    for was_removed_first in [false, true] {
        server.empty();
        let (a, b) = (server.machine(&["Hushhush daily at 11am"]), server.machine(&[]));
        sync(&[&a, &b]);
        b.tick("01-13 11:00");
        let backup = server.backup();
        if was_removed_first {
            a.ok("rm 1");
            sync(&[&a, &b]);
        } else {
            b.ok("edit 1 --note 'Hushhush too'");
            b.ok("sync");
        }
        a.ok("rm 1 --forever");
        sync(&[&a, &b]);
        server.restore(&backup);
        sync(&[&b, &a]);
        assert!(!holds(&a, "Hushhush") && !holds(&b, "Hushhush") && !server.only().contains("Hushhush"));
        assert_eq!(sync(&[&a, &b, &server.machine(&[])]), [(0, 0); 3]);
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_key_makes_one_reminder_on_two_machines_and_a_new_one_after_its_removal() {
    let server = Server::start();
    let line = "add Bins every other friday --key bins";
    let (a, b) = (server.machine(&[]), server.machine(&[]));
    a.ok(line);
    a.ok("sync");
    b.at("01-20 10:00").ok(line);
    sync(&[&b, a.at("01-20 10:00")]);
    assert_eq!(a.tick("01-20 10:00"), ["1 due 0"]);
    assert_eq!((a.next(1), agenda(&b)), (json!(winter("01-29 09:00")), agenda(&a)));
    for (time, removal) in [("01-21 10:00", "rm bins"), ("01-22 10:00", "rm bins --forever")] {
        for change in ["done bins", removal] {
            a.ok(change);
            sync(&[&a, &b]);
        }
        a.at(time).ok("add Bins in 2 hours --key bins");
        sync(&[&a, b.at(time), &a]);
        assert_eq!((agenda(&a).len(), agenda(&b)), (1, agenda(&a)), "{removal}");
    }
}
