//! Never a flood: digests, shared nags, limits and quiet hours.

use crate::home::{Home, NOTHING};

/// The titles that a command gets at each of some minutes past ten.
fn titles(home: &Home, minutes: impl Iterator<Item = u32>) -> Vec<String> {
    home.channel("printf '%s;' \"$NUDJ_TITLE\" >>titles", "");
    let at = |minute| {
        home.write("titles", "");
        home.at(&format!("01-13 10:{minute:02}")).ok("tick");
        Some(home.read("titles")).filter(|titles| !titles.is_empty()).map(|titles| format!("{minute} {titles}"))
    };
    minutes.filter_map(at).collect()
}

#[test]
fn more_than_five_urgent_reminders_are_one_digest() {
    let home = Home::with(&["Urgent now --urgent"; 6]);
    home.ok("add Calm now");
    assert_eq!(titles(&home, 0..1), ["0 6 reminders;Calm;"]);
}

#[test]
fn nags_share_one_notification_in_five_minutes() {
    let home = Home::with(&["A now --nag 5m", "B 10:01am --nag 5m", "C 10:02am --nag 5m"]);
    assert_eq!(titles(&home, 0..16), ["0 A;", "1 B;", "2 C;", "5 A;", "10 3 reminders;", "15 3 reminders;"]);
}

#[test]
fn a_shorter_nag_keeps_its_pace_until_its_limit() {
    let home = Home::with(&["A now --nag 2m --nag-limit 3"]);
    assert_eq!(titles(&home, 0..12), ["0 A;", "2 A;", "4 A;", "6 A;"]);
    home.ok("list").says("waiting");
    home.refuses("add B now --nag-limit 3").says("needs a nag");
}

#[test]
fn quiet_hours_hold_what_the_user_did_not_time_until_they_end() {
    let home = Home::new();
    home.config("quiet = \"23:00-07:00\"");
    home.at("01-13 22:00");
    for line in [
        "Nag now --nag 2h",
        "Warning tomorrow noon --warn 11h",
        "Water every 2 hours",
        "Named daily at 2am",
        "Feed every 3 hours from 1am to 4am",
        "Urgent every 4 hours --urgent",
    ] {
        home.ok(&format!("add {line}"));
    }
    assert_eq!(home.tick("01-13 22:00"), ["1 due 0"]);
    assert_eq!(home.tick("01-14 00:30"), NOTHING);
    assert_eq!(home.tick("01-14 02:00"), ["6 due 0", "5 due 0", "4 due 0"]);
    home.ok("stop 5 6");
    assert_eq!(home.tick("01-14 06:59"), NOTHING);
    assert_eq!(home.tick("01-14 07:00"), ["3 due 3", "2 warning 0", "1 nag 0"]);
}

#[test]
fn add_says_what_quiet_hours_will_hold() {
    let home = Home::new();
    home.config("quiet = \"11pm to 7am\"");
    home.ok("add Antibiotic every 8 hours from 11am").says("Thu 14 Jan 03:00 are in quiet hours").says("--urgent");
    home.ok("add Flight tomorrow 6am --warn 2h").says("the warning of Thu 14 Jan 04:00");
    assert!(!home.ok("add Pill daily at 2am").stderr.contains("quiet"));
}
