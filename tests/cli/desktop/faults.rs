//! Races, crashes and a full disk, with waiting processes and two channels.

use rustix::process::Signal;

use super::session::Bus;
use super::stand_in::Server;
use crate::deadline::{Running, growing_delays, wait_for};
use crate::faults::{HOLD, sixteen_ticks_at_once};
use crate::home::{Home, NUDJ, Ran, winter};

const ALL: [&str; 3] = ["r1", "r2", "r3"];

const LOG_MESSAGES: &str = "grep -o '\"r[0-9]\"' | tr -d '\"' >>phone";

/// Three reminders that are due, for the desktop and for a command that logs their messages.
fn three_for_two_channels() -> Home {
    let home = Home::new();
    home.add_many(3);
    home.both_channels(LOG_MESSAGES);
    home.at("01-13 11:00");
    home
}

#[test]
#[ignore = "needs dbus-daemon"]
fn sixteen_ticks_at_once_reach_each_channel_once() {
    let home = three_for_two_channels();
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.both_channels(&format!("{LOG_MESSAGES}; {HOLD}"));
    for day in ["01-13 11:00", "01-14 11:00"] {
        sixteen_ticks_at_once(home.at(day));
        server.shows(&ALL);
    }
    assert_eq!((server.popups().len(), home.read("phone")), (6, "r1\nr2\nr3\n".repeat(2)));
}

#[test]
#[ignore = "needs dbus-daemon"]
fn kill_9_loses_nothing_on_either_channel() {
    wait_for(|| kill_ticks_until_one_finishes() > 0);
}

/// Checks what was shown, and gives the number of kills that came after the first notification and before the last. The
/// others prove little.
fn kill_ticks_until_one_finishes() -> usize {
    let home = three_for_two_channels();
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    let mut kills = 0;
    let mut killed_midway = 0;
    for delay in growing_delays(1.06) {
        let tick = home.start("tick");
        std::thread::sleep(delay);
        let code = tick.kill().code;
        if code == 0 && home.sql().query_row("SELECT 1 FROM outbox", [], |_| Ok(())).is_err() {
            break;
        }
        kills += 1;
        let sent = server.popups().len() + home.read("phone").lines().count();
        if code == Ran::KILLED && (1..2 * ALL.len()).contains(&sent) {
            killed_midway += 1;
        }
    }
    let (phone, popups) = (home.read("phone"), server.popups());
    assert!(ALL.iter().all(|title| phone.contains(title) && popups.iter().any(|it| it.is_open && it.title == *title)));
    assert!(popups.len() <= ALL.len() + kills, "{} shown after {kills} kills", popups.len());
    assert_eq!(home.column("history", "id").len(), ALL.len());
    killed_midway
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_frozen_bus_holds_up_neither_the_other_channel_nor_an_answer() {
    let home = three_for_two_channels();
    let (bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.ok("tick");
    bus.daemon.as_ref().unwrap().signal(Signal::STOP);
    home.ok("done 1");
    home.at("01-14 11:00").run("tick").exits(0).says("did not answer");
    assert_eq!(home.read("phone").lines().count(), 6);
    bus.daemon.as_ref().unwrap().signal(Signal::CONT);
    home.ok("tick");
    server.shows(&["3 reminders"]);
}

#[test]
#[ignore = "needs dbus-daemon and a mount namespace"]
fn on_a_full_disk_only_the_alarm_is_sent_and_a_press_that_cannot_be_recorded_says_so() {
    let home = Home::new();
    let (_bus, server) = (Bus::start(&home), Server::gnome(&home));
    home.both_channels("echo \"$NUDJ_TITLE\" >>phone");
    home.set("NUDJ_DB", "disk/reminders.db");
    let script = format!(
        "mkdir disk && mount -t tmpfs -o size=1m none disk && $0 add Tea now && $0 add Pill 11am && $0 tick || exit 9
         export NUDJ_NOW={}; cat /dev/zero >disk/filler
         $0 tick 2>&1 | grep -q 'disk is full' || exit 8
         : >full; until [ -e pressed ]; do sleep 0.01; done
         rm disk/filler; $0 tick && $0 list --waiting",
        winter("01-13 11:00")
    );
    let mut unshare = home.program("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", &script, NUDJ]);
    let running = Running::start(&mut unshare);
    wait_for(|| home.path("full").exists());
    assert_eq!(home.read("phone"), "Tea\nnudj is stuck\n");
    server.press(0, "done");
    server.shows(&["nudj is stuck", "nudj could not record your answer"]);
    home.write("pressed", "");
    running.finish().exits(0).says("1\tTea").says("2\tPill");
    assert_eq!((server.popups().len(), home.read("phone")), (5, "Tea\nnudj is stuck\nPill\n".into()));
}
