//! Real notifications, on dunst.

use rustix::process::Signal;
use serde_json::Value;

use super::screen::twelve_over_twelve_ticks;
use super::session::{Bus, Daemon, display};
use crate::deadline::wait_for;
use crate::home::Home;
use crate::links::{opened, with_a_browser};

fn dunst(home: &Home) -> Daemon {
    dunst_whose_menu_chooses("Done", home)
}

fn dunst_whose_menu_chooses(label: &str, home: &Home) -> Daemon {
    let settings = "[global]\nmarkup=full\nhistory_length=0\nstack_duplicates=false";
    home.write("dunstrc", format!("{settings}\ndmenu=/usr/bin/grep {label}\n"));
    let dunst = Daemon::start(home, "dunst -config dunstrc");
    wait_for(|| home.shell("dunstctl count").code == 0);
    dunst
}

fn on_screen(home: &Home) -> usize {
    home.shell("dunstctl count displayed").exits(0).stdout.trim().parse().unwrap()
}

/// Closes what is on the screen, and gives all that was shown, newest first.
fn shown(home: &Home) -> Vec<Value> {
    home.shell("dunstctl close-all && dunstctl history").exits(0).json()["data"][0].as_array().unwrap().clone()
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn a_reminder_waits_for_the_server_and_is_then_shown_once_with_its_text_whole() {
    let home = Home::new();
    let _session = (Bus::start(&home), display(&home));
    home.ok("add 'mail <bob@example.org> & co' now --note 'cc <ann@example.org> & co\x07'");
    home.run("tick").exits(1).says("cannot reach a notification server: no desktop is running one");
    let _dunst = dunst(&home);
    home.ok("tick");
    home.ok("tick");
    let [popup] = &shown(&home)[..] else { panic!("not one notification") };
    assert_eq!(popup["summary"]["data"], "mail <bob@example.org> & co");
    assert_eq!(
        popup["body"]["data"],
        "cc &lt;ann@example.org&gt; &amp; co \n#1 due Wed 13 Jan 10:00\nnudj done 1 · nudj snooze 1"
    );
    assert_eq!(popup["timeout"]["data"], 0);
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn a_frozen_server_or_bus_fails_the_tick_and_the_reminders_are_shown_once_afterwards() {
    let home = Home::new();
    let (bus, _x) = (Bus::start(&home), display(&home));
    let dunst = dunst(&home);
    home.add_many(3);
    for (frozen, day, total) in [(&dunst, "01-13 11:00", 3), (bus.daemon.as_ref().unwrap(), "01-14 11:00", 6)] {
        frozen.signal(Signal::STOP);
        home.at(day).run("tick").exits(1).says("did not answer");
        frozen.signal(Signal::CONT);
        home.ok("tick");
        assert_eq!(shown(&home).len(), total);
    }
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn a_night_of_nags_leaves_one_popup_which_done_withdraws() {
    let home = Home::new();
    let (_session, _dunst) = ((Bus::start(&home), display(&home)), dunst(&home));
    home.ok("add Pill now --nag 10m");
    for nag in 0..50 {
        home.at(&format!("01-13 {}:{}0", 10 + nag / 6, nag % 6)).ok("tick");
    }
    assert_eq!(home.column("history", "id").len(), 50);
    wait_for(|| on_screen(&home) == 1 && home.processes("__popup") == 1);
    home.ok("done");
    wait_for(|| on_screen(&home) == 0 && home.processes("__popup") == 0);
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn the_configured_bus_is_used_only_when_the_environment_names_none() {
    let home = Home::new();
    let (_session, _dunst) = ((Bus::start(&home), display(&home)), dunst(&home));
    home.ok("add First now");
    home.config(&format!("bus_address = \"unix:path={}\"", home.path("elsewhere").display()));
    home.ok("tick");
    home.run("doctor").says("problem  desktop");
    home.config(&format!("bus_address = \"unix:path={}\"", home.path("bus").display()));
    home.ok("add Second now");
    home.shell("XDG_RUNTIME_DIR=$HOME/none env -u DBUS_SESSION_BUS_ADDRESS $0 tick").exits(0);
    home.run("doctor --notify").says("ok       desktop    dunst");
    assert_eq!(shown(&home).len(), 3);
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn done_in_dunsts_menu_is_recorded_and_closes_the_popup() {
    let home = Home::with(&["Pill now"]);
    let (_session, _dunst) = ((Bus::start(&home), display(&home)), dunst(&home));
    home.ok("tick");
    wait_for(|| on_screen(&home) == 1);
    home.shell("dunstctl context").exits(0);
    wait_for(|| home.column("history", "outcome") == ["done", "fired"] && on_screen(&home) == 0);
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn twelve_reminders_leave_three_popups_which_a_restarted_dunst_gets_back() {
    let home = Home::new();
    let (_session, first) = ((Bus::start(&home), display(&home)), dunst(&home));
    twelve_over_twelve_ticks(&home);
    wait_for(|| on_screen(&home) == 3);
    drop(first);
    let _second = dunst(&home);
    home.ok("tick");
    home.ok("tick");
    let [digest] = &shown(&home)[..] else { panic!("not one notification") };
    assert_eq!(digest["summary"]["data"], "12 reminders");
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn open_starts_the_browser_on_the_servers_display_and_is_no_answer() {
    let home = Home::with(&["Pay now --url https://bank.example/pay"]);
    let (_session, _dunst) = ((Bus::start(&home), display(&home)), dunst_whose_menu_chooses("Open", &home));
    with_a_browser(&home);
    home.shell("env -u DISPLAY $0 tick").exits(0);
    wait_for(|| on_screen(&home) == 1);
    home.shell("dunstctl context").exits(0);
    assert_eq!(opened(&home), format!("{}https://bank.example/pay\n", home.shell("echo $DISPLAY").stdout));
    wait_for(|| on_screen(&home) == 1);
    assert_eq!(home.column("history", "outcome"), ["fired"]);
}
