//! Ticks that race, crash, or cannot write.

use crate::deadline::{Running, growing_delays, wait_for};
use crate::home::{Home, NOTHING, NUDJ, Ran, winter};

/// The end of a channel's script, which keeps the tick in its send until the file `go` exists.
pub const HOLD: &str = ": >sending; until [ -e go ]; do sleep 0.01; done";

/// The channel's script must end with [`HOLD`]. The tick that sends is held until another has come and gone, so that they
/// overlap however slowly they start.
pub fn sixteen_ticks_at_once(home: &Home) {
    let mut ticks: Vec<_> = (0..16).map(|_| home.start("tick")).collect();
    wait_for(|| home.path("sending").exists() && ticks.iter_mut().any(Running::has_ended));
    home.write("go", "");
    for tick in ticks {
        tick.finish().exits(0);
    }
    home.shell("rm sending go").exits(0);
}

#[test]
fn sixteen_ticks_at_once_show_each_reminder_once() {
    let home = Home::new();
    home.add_many(5);
    home.channel(&format!("echo \"$NUDJ_TITLE\" >>shown; {HOLD}"), "command_timeout = 120");
    sixteen_ticks_at_once(home.at("01-13 11:00"));
    assert_eq!(home.read("shown"), "r1\nr2\nr3\nr4\nr5\n");
}

#[test]
fn first_adds_at_once_all_succeed() {
    let home = Home::new();
    let adds: Vec<_> = (0..8).map(|_| home.start("add x 5pm")).collect();
    for add in adds {
        add.finish().exits(0);
    }
    assert_eq!(home.column("list", "id").len(), 8);
}

/// On a slow machine the adds above may run one after another. These are held until all have opened the empty database.
#[test]
fn first_adds_that_all_find_an_empty_database_all_succeed() {
    let home = Home::new();
    let db = home.write(".local/share/nudj/reminders.db", "").canonicalize().unwrap();
    let writer = home.sql();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut adds: Vec<_> = (0..8).map(|_| home.start("add x 5pm")).collect();
    for add in &mut adds {
        wait_for(|| add.has_ended() || add.has_open(&db));
    }
    drop(writer);
    for add in adds {
        add.finish().exits(0);
    }
    assert_eq!(home.column("list", "id").len(), 8);
}

/// Runs commands while the first of two due reminders is being sent.
fn during_a_send(lines: &[&str]) -> Home {
    let home = Home::new();
    home.add_many(2);
    home.channel(&format!("echo \"$NUDJ_TITLE\" >>shown; {HOLD}"), "command_timeout = 120");
    let tick = home.at("01-13 11:00").start("tick");
    wait_for(|| home.path("sending").exists());
    for line in lines {
        home.ok(line);
    }
    home.write("go", "");
    tick.finish().exits(0);
    assert_eq!(home.tick("01-13 11:00"), NOTHING);
    home
}

#[test]
fn a_stop_edit_or_rm_during_a_send_wins() {
    let stopped = during_a_send(&["stop 1 2", "add New tomorrow"]);
    assert_eq!(stopped.column("list --all", "state"), ["active", "stopped", "stopped"]);
    assert_eq!(stopped.read("shown"), "r1\n");
    assert_eq!(during_a_send(&["edit 1 --when friday 5pm"]).next(1), winter("01-15 17:00"));
    assert_eq!(during_a_send(&["rm 1"]).column("history", "id"), [2]);
}

#[test]
fn a_new_message_during_a_send_is_kept_and_not_sent_again() {
    let home = during_a_send(&["edit 1 --message First", "edit 2 --message Second"]);
    assert_eq!(home.read("shown"), "r1\nSecond\n");
    assert_eq!(home.column("list", "message"), ["First", "Second"]);
}

#[test]
fn kill_9_loses_nothing_and_repeats_at_most_one_notification_each() {
    wait_for(|| kill_ticks_until_one_finishes() > 0);
}

/// Checks what was shown, and gives the number of kills that came after one reminder was shown and before the last was
/// recorded. The others prove little.
fn kill_ticks_until_one_finishes() -> usize {
    const REMINDERS: usize = 5;
    let home = Home::new();
    home.add_many(REMINDERS);
    home.at("01-13 11:00");
    let (mut shown, mut kills) = (Vec::new(), 0);
    let mut killed_midway = 0;
    for delay in growing_delays(1.06) {
        let tick = home.start("tick --via stdout");
        std::thread::sleep(delay);
        let ran = tick.kill();
        shown.extend(ran.stdout.lines().map(String::from));
        if ran.code != Ran::KILLED {
            ran.exits(0);
            break;
        }
        kills += 1;
        if !ran.stdout.is_empty() && home.column("history", "id").len() < REMINDERS {
            killed_midway += 1;
        }
    }
    assert!(shown.len() <= REMINDERS + kills, "{} shown after {kills} kills", shown.len());
    shown.dedup();
    assert_eq!(shown.len(), REMINDERS);
    assert_eq!(home.column("history", "id").len(), REMINDERS);
    assert_eq!(home.sql().query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    killed_midway
}

#[test]
fn nothing_is_sent_when_the_file_has_no_room_for_the_history() {
    let home = Home::new();
    home.add_many(300);
    home.sql().execute("VACUUM", []).unwrap();
    let blocks = std::fs::metadata(home.db()).unwrap().len() / 512;
    let full = home.at("01-13 11:00").shell(&format!("trap '' XFSZ; ulimit -f {blocks}; exec $0 tick --via stdout"));
    assert_eq!(full.exits(1).says("nothing was sent").stdout, "");
    assert_eq!(home.tick("01-13 11:00").len(), 300);
}

#[test]
#[ignore = "needs a mount namespace"]
fn a_full_or_read_only_disk_is_one_clear_error_and_all_is_delivered_once_mended() {
    let faults = [
        ("cat /dev/zero >disk/filler 2>/dev/null", "rm disk/filler", "disk is full"),
        ("mount -o remount,ro disk", "mount -o remount,rw disk", "readonly database"),
    ];
    for (fault, mend, cause) in faults {
        let home = Home::new();
        home.set("NUDJ_DB", "disk/reminders.db");
        let script = format!(
            "mkdir disk && mount -t tmpfs -o size=1m none disk && $0 add Pill 11am >/dev/null 2>&1 && $0 tick || exit 9
             export NUDJ_NOW={}; {fault}
             for i in 1 2 3; do $0 tick --quiet --via stdout; echo \"exit $?\"; done
             $0 list >/dev/null 2>listed; {mend}; $0 tick --via stdout",
            winter("01-13 11:00")
        );
        let ran =
            Ran::of(home.program("unshare").args(["--map-root-user", "--mount", "sh", "-c", &script, NUDJ])).exits(0);
        assert_eq!(ran.stdout, "exit 1\nexit 1\nexit 1\n#1 Pill (due Wed 13 Jan 11:00)\n");
        assert_eq!(ran.stderr.matches(cause).count(), 1, "{ran:#?}");
        assert!(home.read("listed").contains(cause));
    }
}

#[test]
fn a_tick_that_is_stopped_with_the_lock_is_reported_by_later_ones_and_by_doctor() {
    let home = Home::with(&["Pill now"]);
    home.channel("echo \"$NUDJ_TITLE\" >>shown; [ \"$NUDJ_TITLE\" != Pill ] || { kill -STOP $PPID; : >stopped; }", "");
    let stopped = home.start("tick");
    wait_for(|| home.path("stopped").exists());
    home.at("01-13 10:02").ok("tick");
    for _ in 0..2 {
        home.at("01-13 10:03").run("tick").exits(1).says(&format!("kill -KILL {}", stopped.id()));
    }
    home.run("doctor").exits(1).says("problem  lock");
    stopped.kill();
    assert_eq!(home.read("shown"), "Pill\nnudj is stuck\n");
    assert_eq!(home.tick("01-13 10:04"), ["1 due 0"]);
}

#[test]
fn a_fifo_in_the_locks_place_is_an_error_and_no_hang() {
    let home = Home::with(&["Pill now"]);
    home.shell("mkfifo .local/share/nudj/reminders.db.lock").exits(0);
    home.run("tick --via stdout").exits(1).says("not a regular file");
    home.run("list").exits(0).says("not a regular file");
}
