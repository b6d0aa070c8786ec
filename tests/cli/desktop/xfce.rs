//! Real notifications, on xfce4-notifyd.

use super::screen::twelve_over_twelve_ticks;
use super::session::{Bus, Daemon, display};
use crate::deadline::wait_for;
use crate::home::Home;

const WINDOWS: &str = "xdotool search --onlyvisible --class xfce4-notifyd";

fn xfce(home: &Home) -> [Daemon; 2] {
    home.set("NO_AT_BRIDGE", 1).set("GSETTINGS_BACKEND", "memory");
    [("xfconf/xfconfd", "org.xfce.Xfconf"), ("notifyd/xfce4-notifyd", "org.freedesktop.Notifications")].map(
        |(program, name)| {
            let daemon = Daemon::start(home, &format!("/usr/lib/*/xfce4/{program}"));
            let owner = format!(
                "dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner string:{name}"
            );
            wait_for(|| home.shell(&owner).code == 0);
            daemon
        },
    )
}

fn on_screen(home: &Home) -> usize {
    home.shell(WINDOWS).stdout.lines().count()
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb, xfce4-notifyd and xdotool"]
fn a_reminder_due_in_do_not_disturb_is_shown_afterwards_and_its_nags_leave_one_popup() {
    let home = Home::with(&["Pill now --nag 10m"]);
    let (_session, _xfce) = ((Bus::start(&home), display(&home)), xfce(&home));
    let do_not_disturb = |on: bool| {
        home.shell(&format!("xfconf-query -c xfce4-notifyd -p /do-not-disturb -n -t bool -s {on}")).exits(0);
    };
    do_not_disturb(true);
    home.ok("tick");
    assert_eq!(home.column("history", "id").len(), 0);
    do_not_disturb(false);
    for nag in 1..=5 {
        home.at(&format!("01-13 10:{nag}0")).ok("tick");
    }
    assert_eq!(home.column("history", "id").len(), 5);
    wait_for(|| home.processes("__popup") == 1 && on_screen(&home) == 1);
    home.ok("done");
    wait_for(|| on_screen(&home) == 0);
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb, xfce4-notifyd and xdotool"]
fn a_click_on_the_last_button_snoozes() {
    let home = Home::with(&["Pill now"]);
    let (_session, _xfce) = ((Bus::start(&home), display(&home)), xfce(&home));
    home.ok("tick");
    let click = format!(
        "eval $({WINDOWS} getwindowgeometry --shell) && xdotool mousemove $((X + WIDTH - 50)) $((Y + HEIGHT - 28)) click 1"
    );
    wait_for(|| {
        home.shell(&click);
        home.column("history", "outcome") == ["snoozed", "fired"]
    });
}

#[test]
#[ignore = "needs dbus-daemon, Xvfb, xfce4-notifyd and xdotool"]
fn twelve_reminders_leave_three_popups_which_a_restarted_server_gets_back() {
    let home = Home::new();
    let (_session, first) = ((Bus::start(&home), display(&home)), xfce(&home));
    twelve_over_twelve_ticks(&home);
    wait_for(|| on_screen(&home) == 3);
    drop(first);
    let _second = xfce(&home);
    home.ok("tick");
    wait_for(|| on_screen(&home) == 1);
}
