//! The command channel, and the recipes for it in the manual.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::Value;

use crate::home::{Home, NOTHING, Ran};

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
    assert_eq!(home.json("tick")["fired"].as_array().unwrap().len(), 900);
}

#[test]
fn a_command_that_hangs_is_killed_and_retried_with_a_growing_delay() {
    let home = Home::new();
    home.channel("echo tried >>tries; sleep 600", "command_timeout = 1");
    home.ok("add Pill now");
    let tries_by = |time: &str| {
        home.at(time).run("tick");
        home.read("tries").lines().count()
    };
    assert_eq!(
        ["01-13 10:00", "01-13 10:00", "01-13 10:01", "01-13 10:02", "01-13 10:03"].map(tries_by),
        [1, 1, 2, 2, 3]
    );
    home.sql().execute("UPDATE outbox SET attempts = 40", []).unwrap();
    assert_eq!(tries_by("01-13 10:07"), 4);
    assert_eq!(home.tick("01-13 10:21"), NOTHING);
    assert_eq!(home.tick("01-13 10:22"), ["1 due 0"]);
}

#[test]
fn the_mail_recipe_lets_no_message_add_a_header_or_an_option() {
    let home = Home::new();
    let sendmail = home.script("sendmail", "echo \"$*\" >arguments; cat >mail");
    home.channel(&recipe("sendmail").replace("/usr/sbin/sendmail", sendmail.to_str().unwrap()), "");
    add_hostile(&home);
    home.ok("tick");
    let mail = home.read("mail");
    let (headers, body) = mail.split_once("\n\n").unwrap();
    let names: Vec<&str> = headers.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(names, ["To", "Subject", "MIME-Version", "Content-Type", "Content-Transfer-Encoding"]);
    assert!(body.contains("Bcc: x@example.org\n.\n@/etc/passwd"));
    assert_eq!(home.read("arguments"), "-i -- you@example.org\n");
}

#[test]
#[ignore = "needs curl"]
fn the_phone_recipe_lets_no_message_add_a_header_or_an_option() {
    let (home, server) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    home.channel(&recipe("curl").replace("https://ntfy.sh", &format!("http://{}", server.local_addr().unwrap())), "");
    add_hostile(&home);
    let mut tick = home.command("tick").spawn().unwrap();
    let mut request = BufReader::new(server.accept().unwrap().0);
    let head: Vec<String> = request.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let mut body =
        vec![0; head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap().parse().unwrap()];
    request.read_exact(&mut body).unwrap();
    request.get_mut().write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n").unwrap();
    assert!(tick.wait().unwrap().success());
    assert!(
        head[0].starts_with("POST /")
            && head[0].contains("?title=%40%2")
            && !head.iter().any(|line| line.starts_with("Bcc")),
        "{head:?}"
    );
    assert!(body.starts_with(b".\n@/etc/passwd\n#1 due"));
}
