//! Sync as a scheduled job.

use std::time::{Duration, Instant};

use super::server::{Server, point_at};
use crate::deadline::wait_for;
use crate::home::Home;
use crate::relay::{Relay, reply};

#[test]
fn each_scheduler_gets_a_second_job_for_as_long_as_there_is_a_sync_table() {
    let (home, relay) = (Home::new(), Relay::to(0));
    relay.handle(|_, _| reply(401, "", ""));
    point_at(&home, &relay.url(), "every = \"15m\"");
    home.ok("install --scheduler cron").says("every 15 minutes");
    let crontab = home.read("crontab");
    assert!(
        crontab.lines().nth(1).is_some_and(|line| line.starts_with("*/15 * * * * ") && line.contains(" sync --quiet"))
    );
    home.run("doctor").exits(1).says("every 15 minutes; none has run yet").says("refused the user or the password");
    home.run("sync --quiet").exits(1).says("refused");
    assert_eq!(home.run("sync --quiet").exits(1).stderr, "");
    point_at(&home, &relay.url(), "every = \"2 hours\"");
    home.run("doctor").exits(1).says("not as `every` says");
    home.write("manager", "");
    home.write("unit-path", format!("{}.control", home.path("units").display()));
    home.ok("install --scheduler systemd");
    assert!(
        home.read("units/nudj-sync.timer").contains("OnCalendar=*-*-* 0/2:0:30 UTC") && home.read("crontab").is_empty()
    );
    home.config("");
    home.ok("install --scheduler systemd");
    assert!(!home.path("units/nudj-sync.service").exists() && home.path("units/nudj.service").exists());
}

#[test]
#[ignore = "needs a CalDAV server"]
fn once_it_is_installed_a_change_is_pushed_without_a_sync() {
    let server = Server::start();
    let a = server.machine(&[]);
    a.ok("install --scheduler cron");
    for (change, tasks) in [("add Call tomorrow", 1), ("rm 1", 0)] {
        a.ok(change);
        wait_for(|| server.names().len() == tasks && a.processes("--on-demand") == 0);
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn after_a_sleep_the_scheduled_tick_syncs_before_it_rings() {
    // The tick waits five seconds for the sync and then rings anyway. On a slow machine that proves nothing, so it is tried
    // again.
    wait_for(|| {
        let server = Server::start();
        let (desk, laptop) = (server.machine(&["Pill daily at 11am", "Call 11am"]), server.machine(&[]));
        super::sync(&[&desk, &laptop]);
        laptop.ok("install");
        laptop.ok("tick");
        desk.at("01-13 11:05").ok("done pill");
        desk.ok("sync");
        let began = Instant::now();
        let fired = laptop.at("01-13 12:00").json("tick --linger --via stdout")["fired"].take();
        let has_synced_first = fired[0]["message"] == "Call" && fired[1].is_null();
        assert!(has_synced_first || began.elapsed() >= Duration::from_secs(5), "{fired}");
        has_synced_first
    });
}
