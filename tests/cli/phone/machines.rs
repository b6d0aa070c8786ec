//! Two machines with one phone.

use super::server::{Ntfy, TOPIC};
use super::{answers, at};
use crate::home::Home;
use crate::sync::server::Server;

fn two_machines(ntfy: &Ntfy, server: &Server, line: &str) -> [Home; 2] {
    let machines = [server.machine(&[line]), server.machine(&[])];
    for home in &machines {
        let sync = home.read(".config/nudj/config.toml");
        home.config(&format!("via = [\"ntfy\"]\nsummary = false\n{sync}\n[ntfy]\nurl = \"{}/{TOPIC}\"", ntfy.root()));
        home.ok("sync");
    }
    machines
}

#[test]
#[ignore = "needs ntfy and a CalDAV server"]
fn the_phone_rings_once_whether_two_machines_are_on_or_one_or_none() {
    let (ntfy, server) = (Ntfy::start(), Server::start());
    let [a, b] = two_machines(&ntfy, &server, "Pill daily at 11am and 11pm --nag 10m --nag-limit 1");
    assert_eq!(ntfy.state().taken.values().sum::<usize>(), 5, "the probe, and each dose once");
    for time in ["01-13 11:00", "01-13 11:10"] {
        ntfy.at(time);
        for tick in [&a, &b].map(|home| home.at(time).start("tick")) {
            tick.finish().exits(0);
        }
    }
    at(&ntfy, &a, "01-13 23:00", "tick");
    at(&ntfy, &b, "01-13 23:05", "tick");
    ntfy.at("01-14 11:05").press_the_last("Done");
    ntfy.at("01-14 23:30");
    for (home, line) in [(&a, "sync"), (&b, "sync"), (&a, "sync"), (&a, "tick"), (&b, "tick")] {
        at(&ntfy, home, "01-14 23:30", line);
    }
    ntfy.at("01-14 23:31");
    assert_eq!(
        ntfy.rings(),
        ["01-13 11:00", "01-13 11:10", "01-13 23:00", "01-14 11:01", "01-14 23:01"].map(|at| format!("{at} Pill"))
    );
    assert_eq!([answers(&a), answers(&b)], [["done 01-14T11:00 at 01-14T11:05"]; 2]);
}

#[test]
#[ignore = "needs ntfy and a CalDAV server"]
fn machines_in_two_zones_do_not_take_turns_and_either_calls_off_what_the_other_scheduled() {
    let (ntfy, server) = (Ntfy::start(), Server::start());
    let [a, b] = two_machines(&ntfy, &server, "Call tomorrow 5pm");
    b.set("NUDJ_MACHINE_ZONE", "Europe/Berlin").ok("sync");
    let taken = ntfy.state().taken.clone();
    for home in [&a, &b, &a, &b] {
        home.ok("sync");
    }
    assert_eq!(ntfy.state().taken, taken);
    b.ok("rm 1");
    for home in [&b, &a] {
        home.ok("sync");
    }
    assert_eq!(ntfy.at("01-15 10:00").rings().len(), 0);
}

#[test]
#[ignore = "needs ntfy and a CalDAV server"]
fn a_machine_that_cannot_sync_does_not_schedule_again_what_the_other_has_called_off() {
    let (ntfy, server) = (Ntfy::start(), Server::start());
    let [a, b] = two_machines(&ntfy, &server, "Warfarin daily at 11am");
    at(&ntfy, &a, "01-13 10:05", "rm 1");
    a.ok("sync");
    b.config(&b.read(".config/nudj/config.toml").replace("password_command = [", "password_command = [\"false\", "));
    b.at("01-13 10:05").run("sync").exits(1);
    assert_eq!(ntfy.at("01-15 10:00").rings().len(), 0);
}

#[test]
#[ignore = "needs ntfy and a CalDAV server"]
fn a_press_for_a_time_that_the_other_machine_gave_counts_once_that_edit_has_come() {
    let (ntfy, server) = (Ntfy::start(), Server::start());
    let [a, b] = two_machines(&ntfy, &server, "Rent 11am");
    a.ok("edit 1 1pm");
    a.ok("sync");
    ntfy.at("01-13 13:05").press_the_last("Done");
    at(&ntfy, &b, "01-13 13:10", "sync");
    assert_eq!(answers(&b), ["done 01-13T13:00 at 01-13T13:05"]);
}
