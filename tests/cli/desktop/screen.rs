//! The screen as a view of what is waiting, against a stand-in server.

use super::session::Bus;
use super::stand_in::Server;
use crate::deadline::wait_for;
use crate::home::{Home, winter};

fn plasma(home: &Home) -> Server {
    Server::start(home, ("Plasma", "KDE"), &["actions", "body", "body-markup", "body-hyperlinks"])
}

/// `Task 1` to `Task 12`, one a minute from 10:01.
pub fn twelve_over_twelve_ticks(home: &Home) {
    for number in 1..=12 {
        home.at(&format!("01-13 10:{number:02}")).ok(&format!("add 'Task {number}' now --note 'with food'"));
        home.ok("tick");
    }
}

#[test]
#[ignore = "needs dbus-daemon"]
fn at_most_three_are_open_and_they_are_the_urgent_the_newest_and_a_digest() {
    let home = Home::with(&["Insulin now --urgent"]);
    let (_bus, server) = (Bus::start(&home), plasma(&home));
    home.ok("tick");
    twelve_over_twelve_ticks(&home);
    server.shows(&["Insulin", "11 reminders", "Task 12"]);
    let digest = server.popups().into_iter().rfind(|popup| popup.title == "11 reminders").unwrap();
    assert!(digest.body.starts_with("• #12 Task 11: with food\n• #11 Task 10"));
    assert!(digest.hints.contains_key("suppress-sound") && digest.icon.is_empty());
    assert_eq!(digest.actions, ["default", "Keep", "snooze", "Snooze 10m"]);
    assert_eq!(home.column("done", "message"), ["Task 12"]);
    wait_for(|| home.processes("__popup") == 2);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_restarted_server_and_a_new_login_get_what_is_waiting_once() {
    let home = Home::with(&["A now", "B now", "C now"]);
    let (bus, server) = (Bus::start(&home), plasma(&home));
    home.ok("tick");
    home.ok("done 3");
    drop(server);
    home.ok("tick");
    let server = plasma(&home);
    home.ok("tick");
    home.ok("tick");
    server.shows(&["A", "B"]);
    assert_eq!(server.popups().len(), 2);
    drop((server, bus));
    let (_bus, server) = (Bus::start(&home), plasma(&home));
    assert_eq!(home.json("tick")["fired"], serde_json::json!([]));
    server.press(0, "done");
    wait_for(|| home.column("list", "message") == ["B"]);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn what_the_desktop_took_down_comes_again_twice_and_at_the_next_unlock() {
    for is_gnome in [true, false] {
        let home = Home::with(&["Pill now"]);
        let _bus = Bus::start(&home);
        let server = if is_gnome { Server::gnome(&home) } else { plasma(&home) };
        let times = ["10:00", "10:04", "10:05", "10:29", "10:30", "12:00", "12:01", "12:02", "12:03", "12:04"];
        let mut shown_at = Vec::new();
        for time in times {
            server.lock(["12:01", "12:03"].contains(&time));
            home.at(&format!("01-13 {time}")).ok("tick");
            if server.popups().len() > shown_at.len() {
                server.shows(&["Pill"]);
                if !is_gnome {
                    server.close(shown_at.len(), 1, &home);
                }
                shown_at.push(time);
            }
        }
        assert_eq!(shown_at, ["10:00", "10:05", "10:30", "12:02"]);
    }
}

#[test]
#[ignore = "needs dbus-daemon"]
fn what_the_user_closed_waits_for_the_summary_and_a_click_removes_nothing() {
    let home = Home::with(&["Rent now"]);
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.ok("tick");
    server.press(0, "default");
    server.shows(&["Rent"]);
    server.close(1, 2, &home);
    for time in ["01-13 10:05", "01-13 10:30", "01-14 08:59"] {
        home.at(time).ok("tick");
    }
    assert_eq!(server.popups().len(), 2);
    home.at("01-14 09:00").ok("tick");
    home.at("01-15 09:00").ok("tick");
    server.shows(&["Still waiting"]);
    let summary = server.popups().remove(3);
    assert!(summary.hints.contains_key("suppress-sound") && summary.icon == "appointment-soon");
    server.press(3, "done");
    wait_for(|| home.column("list", "id").is_empty());
}

#[test]
#[ignore = "needs dbus-daemon"]
fn only_what_is_urgent_goes_to_a_locked_screen() {
    let home = Home::with(&["A now", "B now", "C now", "Private 11am", "Insulin 11am --urgent"]);
    let (_bus, server) = (Bus::start(&home), plasma(&home));
    home.ok("tick");
    server.lock(true);
    home.at("01-13 11:00").ok("tick");
    server.shows(&["Insulin"]);
    assert_eq!(server.popups().len(), 4);
    server.lock(false);
    home.at("01-13 11:30").ok("tick");
    server.shows(&["Insulin", "3 reminders", "Private"]);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn each_snooze_of_the_config_file_is_a_button_and_an_address_is_a_link() {
    let home = Home::with(&["Pay now --note 'at <https://example.org/?a=1&b=2>.'"]);
    let (_bus, server) = (Bus::start(&home), plasma(&home));
    home.config("snooze = [\"10m\", \"tomorrow\"]");
    home.ok("tick");
    let popup = server.popups().remove(0);
    assert_eq!(popup.actions[4..], ["snooze", "Snooze 10m", "snooze2", "Until tomorrow"]);
    let address = "https://example.org/?a=1&amp;b=2";
    assert!(popup.body.starts_with(&format!("at &lt;<a href=\"{address}\">{address}</a>&gt;.\n")), "{}", popup.body);
    server.press(0, "snooze2");
    wait_for(|| home.next(1) == winter("01-14 09:00"));
}

#[test]
#[ignore = "needs dbus-daemon"]
fn done_on_a_digest_of_one_time_answers_all_of_it() {
    let home = Home::with(&["A now", "B now", "C now", "D now"]);
    let (_bus, server) = (Bus::start(&home), plasma(&home));
    home.ok("tick");
    server.shows(&["4 reminders"]);
    server.press(0, "done");
    wait_for(|| home.column("list", "id").is_empty());
}
