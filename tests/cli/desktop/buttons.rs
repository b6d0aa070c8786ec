//! Buttons, withdrawal and do-not-disturb, against a stand-in server.

use std::collections::HashSet;

use super::session::Bus;
use super::stand_in::Server;
use crate::deadline::wait_for;
use crate::home::{Home, winter};

fn waits_for_history(home: &Home, id: u32, outcomes: &[&str]) {
    wait_for(|| home.column(&format!("history {id}"), "outcome") == outcomes);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn each_popup_has_its_own_sender_and_a_press_answers_only_its_occurrence_once() {
    let home = Home::with(&["A now", "B now", "C now"]);
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.config("snooze = \"1h\"");
    // Reading to the end of its output shows that no waiting process holds the tick's pipes.
    home.ok("tick");
    let popups = server.popups();
    assert_eq!(popups.iter().map(|popup| &popup.sender).collect::<HashSet<_>>().len(), 3);
    assert_eq!(popups[0].actions, ["default", "Keep", "done", "Done", "snooze", "Snooze 1h"]);
    assert_eq!(
        (popups[0].hints["sound-name"].as_str(), popups[0].hints.get("desktop-entry")),
        ("message-new-instant", None)
    );
    server.close(2, 2, &home);
    server.press(1, "snooze");
    waits_for_history(&home, 2, &["snoozed", "fired"]);
    assert_eq!(home.next(2), winter("01-13 11:00"));
    server.press(0, "done");
    waits_for_history(&home, 1, &["done", "fired"]);
    // Only once its process has ended is it certain that a popup has not taken the second press too.
    wait_for(|| home.processes("__popup") == 0);
    assert_eq!(home.column("history 1", "outcome"), ["done", "fired"]);
    assert_eq!(home.column("history 2", "outcome"), ["snoozed", "fired"]);
    assert_eq!(home.column("list --waiting", "id"), [3, 2]);
    home.ok("undo").says("Undid `done`").says("Restored #1");
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_popup_is_withdrawn_when_it_is_answered_elsewhere_or_replaced() {
    let home = Home::with(&["A now", "B now", "Water every hour starting now"]);
    let (_bus, server) = (Bus::start(&home), Server::start(&home, ("dunst", "knopwob"), &["actions"]));
    home.ok("tick");
    home.ok("edit 1 --message Renamed");
    home.ok("snooze 2 --for 1d");
    server.shows(&["A", "Water"]);
    for line in ["rm c", "pause d"] {
        home.ok(&format!("add {} now", line.split(' ').nth(1).unwrap()));
        home.ok("tick");
        home.ok(line);
        server.shows(&["A", "Water"]);
    }
    home.at("01-13 11:00").ok("tick");
    server.shows(&["A", "Water"]);
    assert_eq!(server.popups().len(), 6);
    wait_for(|| home.processes("__popup") == 2);
    drop(server);
    wait_for(|| home.processes("__popup") == 0);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn done_on_a_warning_completes_early_and_snooze_keeps_the_deadline() {
    let home = Home::with(&["Rent monthly on the 20th --warn 3d"]);
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.at("01-17 09:00").ok("tick");
    assert_eq!(server.popups()[0].actions[2..4], ["done", "Complete it now"]);
    server.press(0, "snooze");
    waits_for_history(&home, 1, &["snoozed", "warned"]);
    assert_eq!(home.next(1), winter("01-20 09:00"));
    home.at("01-17 09:10").ok("tick");
    server.press(1, "done");
    wait_for(|| home.next(1) == winter("02-20 09:00"));
}

#[test]
#[ignore = "needs dbus-daemon"]
fn the_snooze_button_never_passes_over_the_next_dose() {
    let home = Home::with(&["Pill daily at 11am and 8pm"]);
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.at("01-13 19:55").ok("tick");
    server.press(0, "snooze");
    server.shows(&["Snoozed until the next time"]);
    assert_eq!(home.tick("01-13 20:00"), ["1 due 0"]);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_digest_starts_with_its_names_and_its_buttons_are_for_what_is_unanswered() {
    let home = Home::new();
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.add_many(6);
    home.at("01-13 11:00").ok("tick");
    let [digest] = &server.popups()[..] else { panic!("not one notification") };
    assert!(digest.body.starts_with("r1 · r2 · r3 · r4 · r5 · r6\n"));
    assert_eq!(digest.actions, ["default", "Keep", "done", "Done", "snooze", "Snooze 10m"]);
    home.ok("done 1");
    server.press(0, "snooze");
    waits_for_history(&home, 6, &["snoozed", "fired"]);
    assert_eq!(home.column("history 1", "outcome"), ["done", "fired"]);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn without_actions_a_popup_has_no_buttons_and_a_long_title_is_repeated() {
    let long = "a message that is too long for the title of a notification";
    let home = Home::with(&[&format!("'{long}' now")]);
    let (_bus, server) = (Bus::start(&home), Server::start(&home, ("SwayNotificationCenter", "ErikReider"), &["body"]));
    home.config("sound = false");
    home.ok("tick");
    let popup = &server.popups()[0];
    assert!(popup.actions.is_empty() && popup.timeout > 86_400_000 && popup.hints.contains_key("suppress-sound"));
    assert!(popup.body.starts_with(long));
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_popup_has_its_buttons_though_an_upgrade_has_deleted_the_program() {
    let home = Home::with(&["Pill now"]);
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.shell("cp $0 gone && exec 3<gone && rm gone && /proc/self/fd/3 tick").exits(0);
    assert_eq!(server.popups()[0].actions.len(), 6);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn in_do_not_disturb_a_reminder_waits_without_a_failure_and_an_urgent_one_passes() {
    let home = Home::with(&["Tea now", "Insulin now --urgent"]);
    let (_bus, server) = (Bus::start(&home), Server::start(&home, ("Plasma", "KDE"), &["actions"]));
    server.inhibit(true);
    assert_eq!(home.ok("tick").stderr, "");
    server.shows(&["Insulin"]);
    assert_eq!(home.column("history 1", "id").len(), 0);
    server.inhibit(false);
    home.at("01-13 10:01").ok("tick");
    server.shows(&["Insulin", "Tea"]);
    assert_eq!(server.popups()[0].hints["desktop-entry"], "org.nudj.Reminders");
}

#[test]
#[ignore = "needs dbus-daemon"]
fn on_mate_even_an_urgent_one_waits_and_the_phone_gets_its_copy_at_once() {
    let home = Home::with(&["Insulin now --urgent"]);
    let (_bus, server) = (Bus::start(&home), Server::start(&home, ("Notification Daemon", "MATE"), &["actions"]));
    home.both_channels("echo \"$NUDJ_TITLE\" >>phone");
    home.script("bin/gsettings", "echo true");
    home.ok("tick");
    assert_eq!((server.popups().len(), home.read("phone")), (0, "Insulin\n".into()));
    home.script("bin/gsettings", "echo false");
    for _ in 0..2 {
        home.ok("tick");
    }
    assert_eq!((server.popups().len(), home.read("phone")), (1, "Insulin\n".into()));
}

#[test]
#[ignore = "needs dbus-daemon"]
fn in_the_systemd_job_the_configured_bus_wins() {
    let home = Home::with(&["Pill now"]);
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.config(&format!("bus_address = \"unix:path={}\"", home.path("bus").display()));
    home.set("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", home.path("managers").display()));
    home.run("tick").exits(1).says("cannot reach a notification server");
    home.ok("tick --own-bus");
    server.shows(&["Pill"]);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_heads_up_for_a_missing_day_has_buttons_and_goes_when_it_is_no_longer_true() {
    let home = Home::with(&["Rent monthly on the 31st from february 1"]);
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.at("02-28 09:00").ok("tick");
    assert_eq!(server.popups()[0].actions.len(), 6);
    home.ok("edit 1 --short-month last-day");
    server.shows(&[]);
}
