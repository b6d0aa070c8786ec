//! Real notifications, on a private session bus, X server and dunst.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::home::{Home, wait_for};

/// A process that ends with the test.
struct Daemon(Child);

impl Daemon {
    fn start(home: &Home, script: &str) -> Self {
        Self(
            home.program("sh")
                .args(["-c", &format!("exec {script}")])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.signal(Signal::CONT);
        self.signal(Signal::TERM);
        self.0.wait().unwrap();
    }
}

/// The bus and the X server. No service directory is named, so the bus never starts a server of the machine's.
fn session(home: &Home) -> [Daemon; 2] {
    let policy = r#"<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>"#;
    let listen = format!("<listen>unix:path={}</listen>", home.path("bus").display());
    home.write("bus.conf", format!("<busconfig><type>session</type>{listen}{policy}</busconfig>"));
    let daemons = ["dbus-daemon --config-file=bus.conf --nofork", "Xvfb -displayfd 3 -nolisten tcp -noreset 3>display"];
    let daemons = daemons.map(|script| Daemon::start(home, script));
    wait_for(|| home.path("bus").exists() && home.read("display").ends_with('\n'));
    home.set("DISPLAY", format!(":{}", home.read("display").trim()));
    daemons
}

fn dunst(home: &Home) -> Daemon {
    home.write("dunstrc", "[global]\nmarkup=full\nhistory_length=0\nstack_duplicates=false\n");
    let dunst = Daemon::start(home, "dunst -config dunstrc");
    wait_for(|| home.shell("dunstctl count").code == 0);
    dunst
}

/// Closes what is on the screen, and gives all that was shown, newest first.
fn shown(home: &Home) -> Vec<Value> {
    home.shell("dunstctl close-all && dunstctl history").exits(0).json()["data"][0].as_array().unwrap().clone()
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn a_reminder_waits_for_the_server_and_is_then_shown_once_with_its_text_whole() {
    let home = Home::new();
    let _session = session(&home);
    home.ok("add 'mail <bob@example.org> & co' now --note 'cc <ann@example.org> & co\x07'");
    home.run("tick").exits(1).says("cannot reach a notification server");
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
    let [bus, _x] = session(&home);
    let dunst = dunst(&home);
    home.add_many(5);
    for (frozen, day, total) in [(&dunst, "01-13 11:00", 5), (&bus, "01-14 11:00", 10)] {
        frozen.signal(Signal::STOP);
        home.at(day).shell("timeout 10 $0 tick").exits(1).says("did not answer");
        frozen.signal(Signal::CONT);
        home.ok("tick");
        assert_eq!(shown(&home).len(), total);
    }
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn a_night_of_nags_leaves_one_popup() {
    let home = Home::new();
    let (_session, _dunst) = (session(&home), dunst(&home));
    home.ok("add Pill now --nag 10m");
    for nag in 0..50 {
        home.at(&format!("01-13 {}:{}0", 10 + nag / 6, nag % 6)).ok("tick");
    }
    assert_eq!(home.column("history", "id").len(), 50);
    let [popup] = &shown(&home)[..] else { panic!("not one notification") };
    assert_eq!(popup["timeout"]["data"], 600_000_000, "servers that cannot replace it let it expire at the next nag");
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb and dunst"]
fn the_configured_bus_is_used_only_when_the_environment_names_none() {
    let home = Home::new();
    let (_session, _dunst) = (session(&home), dunst(&home));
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
