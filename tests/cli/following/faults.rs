//! Sources that fail, and the requests that a refresh makes.

use super::{coming, feed, following, refresh};
use crate::home::{Home, NOTHING};
use crate::relay::{Relay, reply};

const PRIVATE: &str = "private-0123abcd";

fn following_a_server() -> (Home, Relay) {
    let (home, relay) = (Home::new(), Relay::to(0));
    relay.handle(|request, _| {
        let is_known = request.contains("if-none-match: \"1\"");
        if is_known { reply(304, "", "") } else { reply(200, "ETag: \"1\"\r\n", &feed(&["a Standup 20T1000"])) }
    });
    home.ok(&format!("follow http://127.0.0.1:{}/{PRIVATE}.ics --name work", relay.port));
    (home, relay)
}

#[test]
fn an_unchanged_source_is_one_conditional_request_and_writes_no_reminder() {
    let (home, relay) = following_a_server();
    let revision = || home.sql().query_row("SELECT revision FROM reminders", [], |row| row.get::<_, i64>(0)).unwrap();
    let before = revision();
    home.at("01-14 12:00").ok("sync");
    relay.requests();
    relay.handle(|request, _| reply(if request.contains("if-none-match: \"1\"") { 304 } else { 500 }, "", ""));
    home.ok("sync");
    assert_eq!((relay.requests(), revision()), (vec!["GET".to_owned()], before));
}

#[test]
fn a_source_that_fails_removes_nothing_shows_no_private_address_and_is_told_after_a_day() {
    let (home, relay) = following_a_server();
    let whole = feed(&["b Other 21T1000"]);
    for (answer, cause) in [
        (reply(404, "", PRIVATE), "no calendar for this address"),
        (reply(200, "", ""), "it is empty"),
        (reply(200, "", &whole[..whole.len() - 20]), "truncated"),
        (reply(200, "", &whole).replace("END:VCALENDAR", ""), "cannot reach"),
        (reply(302, &format!("Location: http://127.0.0.2:9/{PRIVATE}\r\n"), ""), "points to another"),
        (reply(200, "", "<!DOCTYPE html><title>Sign in</title>"), "login"),
    ] {
        relay.handle(move |_, _| answer.clone());
        let said = [home.run("sync").exits(1).says(cause), home.ok("follow").says(cause), home.run("doctor")];
        assert!(!format!("{said:?}").contains(PRIVATE));
        assert_eq!(coming(&home), ["1 Standup 20T10:00"]);
    }
    home.channel("echo \"$NUDJ_BODY\" >>\"$HOME/told\"", &home.read(".config/nudj/config.toml"));
    for time in ["01-13 22:00", "01-14 10:30"] {
        assert!(!home.path("told").exists());
        home.at(time).run("sync --quiet").exits(1);
        home.run("tick");
    }
    assert!(home.read("told").contains("failing for over a day: work: it is a web page"));
}

#[test]
fn a_refusal_rests_the_job_and_an_address_has_to_be_https() {
    let (home, relay) = following_a_server();
    relay.handle(|_, _| reply(401, "", ""));
    home.at("01-13 10:15").run("sync --quiet").exits(1);
    relay.requests();
    home.at("01-13 10:45").run("sync --quiet").exits(1);
    assert_eq!(relay.requests(), NOTHING);
    for address in ["http://calendar.invalid", "https://me:secret@calendar.invalid", "ftp://calendar.invalid"] {
        assert!(!home.refuses(&format!("follow {address}/{PRIVATE} --name other")).stderr.contains(PRIVATE));
    }
}

#[test]
fn a_source_that_is_suddenly_empty_is_believed_after_a_day() {
    let home = following(&["a Standup 20T1000"]);
    for (time, events, left) in [
        ("01-13 11:00", &[][..], 1),
        ("01-13 12:00", &["a Standup 20T1000"], 1),
        ("01-14 11:30", &[], 1),
        ("01-15 11:00", &[], 1),
        ("01-15 11:30", &[], 0),
        ("01-15 12:00", &["a Standup 20T1000"], 1),
    ] {
        refresh(home.at(time), events);
        assert_eq!(coming(&home).len(), left, "{time}");
    }
}

#[test]
fn a_broken_file_in_a_folder_holds_up_only_removals_and_a_failing_command_everything() {
    let home = Home::new();
    home.write("folder/a.ics", feed(&["a Standup 20T1000"]));
    home.ok("follow folder --name home");
    home.write("folder/a.ics", "BEGIN:VCALENDAR\n");
    home.write("folder/b.ics", feed(&["b Review 21T1000"]));
    home.run("sync").exits(1).says("home: a.ics: it is truncated");
    assert_eq!(coming(&home), ["1 Standup 20T10:00", "2 Review 21T10:00"]);
    home.ok("unfollow home");
    home.script("bin/source", "cat \"$HOME/folder/b.ics\"; test -e \"$HOME/folder/a.ics\"");
    home.ok("follow --command source --name command");
    home.write("folder/b.ics", feed(&["c Other 22T1000"]));
    std::fs::remove_file(home.path("folder/a.ics")).unwrap();
    home.run("sync").exits(1).says("failed");
    assert_eq!(coming(&home), ["3 Review 21T10:00"]);
}
