//! A day or time that does not exist is skipped, and the user is told.

use crate::home::{Home, NOTHING, winter};

#[test]
fn a_short_month_gives_one_heads_up_on_its_last_day_which_waits_for_an_answer() {
    let home = Home::new();
    home.at("02-10 10:00").ok("add 'Pay rent' monthly on the 31st");
    for line in ["--short-month skip", "--short-month last-day", "starting march"] {
        home.ok(&format!("add Other monthly on the 31st {line}"));
    }
    home.ok("stop 3");
    assert_eq!(home.tick("02-28 08:59"), NOTHING);
    let shown = home.at("02-28 09:00").ok("tick --via stdout").stdout;
    assert_eq!(shown, "#1 Pay rent (February has no 31st; next 31 March)\n");
    assert_eq!(home.tick("02-28 09:01"), NOTHING);
    assert_eq!(home.column("history 1", "outcome"), ["heads-up"]);
    assert_eq!(home.next(1), "2027-03-31T09:00:00-04:00");
    home.ok("list --waiting").says("1\tPay rent").says("#1: February has no 31st");
    home.at("03-01 09:00").ok("tick --via stdout").says("waiting since Sun 28 Feb 09:00; February has no 31st");
    home.ok("snooze --for 1h");
    assert_eq!(home.tick("03-01 10:00"), ["1 snoozed 0"]);
    home.ok("done");
    assert!(home.waiting(1).is_null());
    assert_eq!(home.next(1), "2027-03-31T09:00:00-04:00");
}

#[test]
fn a_late_tick_folds_the_heads_up_into_the_next_occurrence() {
    let home = Home::with(&["Rent monthly on the 30th from february 1"]);
    let shown = home.at("2027-03-30T09:00:00-04:00").ok("tick --via stdout").says("February has no 30th");
    assert_eq!(shown.stdout.lines().count(), 1);
}

#[test]
fn a_gap_gives_a_heads_up_at_the_change_unless_the_series_fires_within_the_hour() {
    let home = Home::new();
    home.at("03-13 10:00");
    for line in ["daily at 2:30am", "daily at 2:30am and 3:30am", "daily at 2:30am --dst-gap skip", "daily at 2:30am"] {
        home.ok(&format!("add Pill {line}"));
    }
    home.ok("skip 4 mar 14 to mar 15");
    assert_eq!(home.tick("03-14 01:59"), NOTHING);
    assert_eq!(home.tick("2027-03-14T03:00:00-04:00"), ["1 heads-up 0"]);
}

#[test]
fn a_gap_met_after_a_flight_is_told_too() {
    let home = Home::new();
    home.at("2027-03-27T10:00:00-04:00").ok("add Pill daily at 2:30am");
    home.set("NUDJ_MACHINE_ZONE", "Europe/Berlin");
    home.at("2027-03-28T03:00:00+02:00").ok("tick --via stdout").says("the clocks jumped over Sun 28 Mar 02:30");
}

#[test]
fn an_imported_leap_day_birthday_is_told_in_a_common_year() {
    let home = Home::new();
    let event = "BEGIN:VEVENT\nUID:b\nSUMMARY:Birthday\nDTSTART;VALUE=DATE:20000229\nRRULE:FREQ=YEARLY\nEND:VEVENT\n";
    home.write("b.ics", format!("BEGIN:VCALENDAR\n{event}END:VCALENDAR\n"));
    home.ok("import b.ics");
    home.at("02-28 09:00").ok("tick --via stdout").says("February has no 29th; next 29 February 2028");
    assert_eq!(home.column("history", "due"), [winter("02-28 09:00")]);
}

#[test]
fn changing_the_policy_after_a_heads_up_gives_that_months_occurrence() {
    let home = Home::with(&["Rent monthly on the 31st from february 1"]);
    assert_eq!(home.tick("02-28 09:00"), ["1 heads-up 0"]);
    home.at("02-28 09:05").ok("edit 1 --short-month last-day");
    assert_eq!(home.tick("02-28 09:06"), ["1 due 0"]);
}

#[test]
fn last_day_reaches_the_short_month_in_which_the_reminder_was_added() {
    let home = Home::new();
    home.at("02-10 10:00").ok("add Rent monthly on the 31st");
    assert_eq!(home.json("edit 1 --short-month last-day")["next"], winter("02-28 09:00"));
}
