//! The command channel, and the recipes for it in the manual.

use serde_json::Value;

use crate::deadline::wait_for;
use crate::home::{Home, Ran};

const HOSTILE: &str = "@/etc/passwd $(touch owned) -X\r\nBcc: x@example.org";

fn add_hostile(home: &Home) {
    Ran::of(home.command("add --note '.\n@/etc/passwd'").args([HOSTILE, "now"])).exits(0);
}

/// The shell script in the manual that mentions a word.
fn recipe(word: &str) -> &'static str {
    let blocks = include_str!("../../docs/delivery.md").split("```sh\n#!/bin/sh\n").skip(1);
    blocks.filter_map(|block| block.split("```").next()).find(|script| script.contains(word)).unwrap()
}

#[test]
fn the_command_gets_text_as_text() {
    let home = Home::new();
    home.channel("printf %s \"$NUDJ_TITLE\" >title; printf %s \"$NUDJ_BODY\" >body; cat >input; echo noise", "");
    add_hostile(&home);
    assert_eq!(home.json("tick")["fired"][0]["id"], 1);
    assert_eq!(home.read("title"), HOSTILE.replace(['\r', '\n'], " "));
    assert!(home.read("body").ends_with("nudj done 1 · nudj snooze 1"));
    assert_eq!(serde_json::from_str::<Value>(&home.read("input")).unwrap()[0]["message"], HOSTILE);
    assert!(!home.path("owned").exists());
}

#[test]
fn only_exit_0_accepts_and_stdin_need_not_be_read() {
    let home = Home::new();
    home.add_many(900);
    home.channel("echo 'no route' >&2; exit 3", "");
    home.at("01-13 11:00").run("tick").exits(1).says("no route");
    home.channel("exit 0", "");
    assert_eq!(home.at("01-13 11:01").json("tick")["fired"].as_array().unwrap().len(), 900);
}

#[test]
fn a_command_that_hangs_is_killed_and_retried_with_a_growing_delay() {
    // On a slow machine the script may be killed before it has begun to hang, and then it is all tried again.
    wait_for(|| tries_of_a_command_that_hangs() > 0);
}

/// Checks the delays, and gives the number of times that the script got as far as its first line.
fn tries_of_a_command_that_hangs() -> usize {
    let home = Home::new();
    home.channel("echo tried >>tries; sleep 600", "command_timeout = 1");
    home.ok("add Pill now");
    let tries_by = |time: &str| {
        home.at(time).run("tick");
        home.sql().query_row("SELECT attempts FROM outbox", [], |row| row.get::<_, u32>(0)).unwrap()
    };
    assert_eq!(
        ["01-13 10:00", "01-13 10:00", "01-13 10:01", "01-13 10:02", "01-13 10:03"].map(tries_by),
        [1, 1, 2, 2, 3]
    );
    home.sql().execute("UPDATE outbox SET attempts = 40", []).unwrap();
    assert_eq!(tries_by("01-13 10:07"), 41);
    assert_eq!(["01-13 10:21", "01-13 10:22"].map(tries_by), [41, 42]);
    wait_for(|| home.processes("channel") == 0);
    let tries = home.read("tries").lines().count();
    assert!(tries <= 5, "it was run {tries} times");
    tries
}

/// At the limits of a message and a note, in characters of three bytes.
fn add_longest(home: &Home) {
    Ran::of(home.command("add --note").args(["語".repeat(21_845), "薬".repeat(1365), "now".into()])).exits(0);
}

#[test]
#[ignore = "needs python3"]
fn the_mail_recipe_lets_no_message_add_a_header_or_make_a_line_too_long() {
    for add in [add_hostile, add_longest] {
        let home = Home::new();
        let sendmail = home.script("sendmail", "echo \"$*\" >arguments; cat >mail");
        home.channel(&recipe("sendmail").replace("/usr/sbin/sendmail", sendmail.to_str().unwrap()), "");
        add(&home);
        home.ok("tick");
        let mail = home.read("mail");
        let headers = mail.split_once("\n\n").unwrap().0.lines().filter(|line| !line.starts_with(' '));
        let names: Vec<&str> = headers.map(|line| line.split(':').next().unwrap()).collect();
        assert_eq!(names, ["To", "Subject", "Content-Type", "Content-Transfer-Encoding", "MIME-Version"]);
        assert!(mail.is_ascii() && mail.lines().all(|line| line.len() <= 78), "{mail}");
        assert_eq!(home.read("arguments"), "-i -- you@example.org\n");
    }
}
