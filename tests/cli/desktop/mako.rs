//! Real notifications, on mako under a headless sway.

use std::os::unix::net::UnixStream;

use super::screen::twelve_over_twelve_ticks;
use super::session::{Bus, Daemon};
use crate::deadline::wait_for;
use crate::home::{Home, set_mode};

fn sway(home: &Home) -> Daemon {
    set_mode(home.write("run/sway.conf", "xwayland disable\n").parent().unwrap(), 0o700);
    home.set("XDG_RUNTIME_DIR", home.path("run").display()).set("WAYLAND_DISPLAY", "wayland-1");
    // Sway refuses to run as root, so it gets another id in a namespace of its own.
    let settings = "WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1";
    let sway = Daemon::start(home, &format!("env {settings} unshare --map-user=1 --map-group=1 sway -c run/sway.conf"));
    wait_for(|| UnixStream::connect(home.path("run/wayland-1")).is_ok());
    sway
}

fn mako(home: &Home) -> Daemon {
    let mako = Daemon::start(home, "mako");
    wait_for(|| home.shell(&format!("{CALL}.ListNotifications")).code == 0);
    mako
}

const CALL: &str = "dbus-send --print-reply --dest=org.freedesktop.Notifications /fr/emersion/Mako fr.emersion.Mako";

fn on_screen(home: &Home) -> usize {
    home.shell(&format!("{CALL}.ListNotifications")).stdout.matches("\"summary\"").count()
}

#[test]
#[ignore = "needs dbus-daemon, sway and mako"]
fn twelve_reminders_leave_three_popups_which_a_restarted_mako_gets_back() {
    let home = Home::new();
    let (_session, first) = ((Bus::start(&home), sway(&home)), mako(&home));
    twelve_over_twelve_ticks(&home);
    wait_for(|| on_screen(&home) == 3);
    drop(first);
    let _second = mako(&home);
    home.ok("tick");
    wait_for(|| on_screen(&home) == 1);
    home.config(&format!("bus_address = \"unix:path={}\"", home.path("bus").display()));
    home.run("doctor").says("on-button-middle");
}

#[test]
#[ignore = "needs dbus-daemon, sway and mako"]
fn the_recipes_action_answers_a_popup() {
    let home = Home::with(&["Pill now"]);
    let (_session, _mako) = ((Bus::start(&home), sway(&home)), mako(&home));
    home.ok("tick");
    wait_for(|| {
        home.shell(&format!("{CALL}.InvokeAction uint32:1 string:done"));
        home.column("history", "outcome") == ["done", "fired"]
    });
    wait_for(|| on_screen(&home) == 0);
}
