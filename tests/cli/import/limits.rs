//! Input that is large, or past a limit.

use std::fs::File;
use std::io::Read;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use super::{calendar, event, import};
use crate::deadline::wait_for;
use crate::faults::HOLD;
use crate::home::{Home, Ran};

/// Runs nudj with at most 1 GB of memory.
fn capped(home: &Home, line: &str) -> Ran {
    home.shell(&format!("ulimit -v 1000000; $0 {line}"))
}

#[test]
fn too_many_items_are_refused() {
    let home = Home::new();
    home.write("in", calendar(&"BEGIN:VEVENT\nEND:VEVENT\n".repeat(200_001)));
    capped(&home, "import in").exits(2).says("at most 200000 items");
}

#[test]
fn one_huge_item_is_left_out_by_name_unless_it_is_only_an_attachment() {
    let alarms = "BEGIN:VALARM\nTRIGGER:-PT1H\nREPEAT:100\nDURATION:PT1M\nEND:VALARM\n".repeat(40_000);
    for huge in [alarms, format!("CATEGORIES:{}", "a,".repeat(1_100_000))] {
        let home = Home::new();
        home.write("in", event(&format!("DTSTART:20270114T090000|{huge}")));
        capped(&home, "import in").exits(0).says("\"x\": left out, as it is over 2 MiB");
    }
    let attached =
        event(&format!("DTSTART:20270114T090000|ATTACH;ENCODING=BASE64;VALUE=BINARY:{}", "AAAA".repeat(600_000)));
    assert_eq!(import(&Home::new(), attached)["added"], 1);
}

#[test]
fn a_skip_of_decades_of_minutes_is_exported_as_the_times_around_it() {
    let home = Home::with(&["Blink every minute"]);
    capped(&home, "skip 1 2027-01-14 to 2099-12-31").exits(0);
    capped(&home, "export").exits(0).says("the next 1000 times are listed").says("RDATE:21000101T05");
}

#[test]
fn an_import_waits_for_a_tick_that_is_sending() {
    let home = Home::with(&["Tea in 5 minutes"]);
    home.channel(HOLD, "command_timeout = 120");
    home.write("in", event("DTSTART:20270114T090000"));
    let tick = home.at("01-13 10:05").start("tick");
    wait_for(|| home.path("sending").exists());
    // The import opens the lock's file for each try, so many openings show that it has reached the lock and is waiting.
    let mut openings = File::from(inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap());
    inotify::add_watch(&openings, home.path(".local/share/nudj/reminders.db.lock"), WatchFlags::OPEN).unwrap();
    let mut import = home.start("import in");
    for _ in 0..20 {
        wait_for(|| import.has_ended() || openings.read(&mut [0; 4096]).is_ok());
    }
    assert!(!import.has_ended());
    assert_eq!(home.column("list", "message"), ["Tea"]);
    home.write("go", "");
    tick.finish().exits(0);
    import.finish().exits(0);
    assert_eq!(home.column("history", "outcome"), ["fired"]);
}
