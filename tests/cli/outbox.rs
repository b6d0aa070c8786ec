//! Each configured channel gets each notification once.

use crate::home::{Home, NOTHING};

/// Stdout always accepts, and the command fails while the file `down` exists.
fn with_a_phone_that_is_down(lines: &[&str]) -> Home {
    let home = Home::new();
    let phone = home.script("phone", "echo try >>tries; [ ! -e down ] && echo \"$NUDJ_TITLE\" >>received");
    home.config(&format!("via = [\"stdout\", \"command\"]\ncommand = [{phone:?}]"));
    home.write("down", "");
    for line in lines {
        home.ok(&format!("add {line}"));
    }
    home
}

fn mend(home: &Home) {
    std::fs::remove_file(home.path("down")).unwrap();
}

#[test]
fn a_failed_command_is_tried_again_with_a_growing_delay_while_the_other_channel_has_it_once() {
    let home = with_a_phone_that_is_down(&["Pill now"]);
    let (mut printed, mut tried) = (String::new(), Vec::new());
    for minute in 0..50 {
        printed += &home.at(&format!("01-13 10:{minute:02}")).ok("tick").stdout;
        tried.resize(home.read("tries").lines().count(), minute);
    }
    assert_eq!(tried, [0, 1, 3, 7, 15, 30, 45]);
    assert_eq!(printed.lines().count(), 1);
    home.ok("list").says("tick has been failing");
    mend(&home);
    for time in ["01-13 11:00", "01-13 11:30"] {
        assert_eq!(home.at(time).ok("tick").stdout, "");
    }
    assert_eq!(home.read("received"), "Pill\n");
    assert_eq!(home.column("history", "outcome"), ["fired"]);
    assert!(!home.ok("list").stderr.contains("failing"));
}

#[test]
fn a_backlog_comes_as_one_digest_without_what_was_answered_or_replaced() {
    let home = with_a_phone_that_is_down(&["A now", "B now", "C now", "D 10:30am", "Water every hour starting now"]);
    home.ok("tick");
    home.ok("done 1");
    home.ok("snooze 2 --for 1d");
    home.at("01-13 10:30").ok("tick");
    mend(&home);
    home.at("01-13 11:00").ok("tick");
    assert_eq!(home.read("received"), "Water\n2 reminders\n");
}

#[test]
fn a_channel_that_is_named_for_a_tick_is_tried_once() {
    let home = with_a_phone_that_is_down(&["Pill now"]);
    home.ok("tick --via stdout,command").says("warning: command");
    mend(&home);
    home.at("01-13 11:00").ok("tick");
    assert_eq!(home.read("received"), "");
}

#[test]
fn a_reminder_can_have_channels_of_its_own() {
    let home = with_a_phone_that_is_down(&["Phone now --via command", "Screen now --via stdout", "Both now"]);
    mend(&home);
    assert_eq!(home.json("tick")["fired"].as_array().unwrap().len(), 3);
    assert_eq!(home.read("received"), "Phone\nBoth\n");
    assert_eq!(home.json("show 1")["via"][0], "command");
    assert!(home.json("edit 1 --no-via")["via"].as_array().unwrap().is_empty());
    assert_eq!(home.tick("01-13 10:01"), NOTHING);
    home.config("");
    home.refuses("add Phone now --via command").says("has no command");
}

#[test]
fn a_late_copy_follows_the_channels_recovery_and_is_not_what_a_bare_done_means() {
    let home = with_a_phone_that_is_down(&["Rent now", "Pill 10:04am"]);
    for time in ["01-13 10:00", "01-13 10:01", "01-13 10:03"] {
        home.at(time).ok("tick");
    }
    mend(&home);
    for time in ["01-13 10:04", "01-13 10:05"] {
        home.at(time).ok("tick");
    }
    assert_eq!(home.read("received"), "Pill\nRent\n");
    home.ok("done").says("Done #2");
}

#[test]
fn two_channels_that_keep_failing_are_one_mail_from_cron() {
    let home = Home::with(&["Pill now"]);
    home.both_channels("exit 1");
    let mut mails = 0;
    for minute in 0..10 {
        let tick = home.at(&format!("01-13 10:0{minute}")).run("tick --quiet").exits(1);
        mails += usize::from(!tick.stderr.is_empty());
    }
    assert_eq!(mails, 1);
}

#[test]
fn naming_a_channel_tries_at_once_what_is_pending() {
    let home = with_a_phone_that_is_down(&["Pill now"]);
    home.ok("tick");
    mend(&home);
    home.ok("tick --via command");
    assert_eq!(home.read("received"), "Pill\n");
}
