//! Input that is large, or past a limit.

use super::{calendar, event, import};
use crate::deadline::wait_for;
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
    home.channel(": >\"$HOME/sending\"; until [ -e \"$HOME/go\" ]; do sleep 0.02; done", "");
    home.write("in", event("DTSTART:20270114T090000"));
    let tick = home.at("01-13 10:05").start("tick");
    wait_for(|| home.path("sending").exists());
    let mut import = home.start("import in");
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(!import.has_ended());
    home.write("go", "");
    tick.finish().exits(0);
    import.finish().exits(0);
    assert_eq!(home.column("history", "outcome"), ["fired"]);
}
