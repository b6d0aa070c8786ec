//! Servers that fail, are old or are full, a wrong clock, and replies that nudj did not offer.

use std::sync::mpsc;

use serde_json::{Value, json};

use super::server::{Ntfy, TOPIC};
use super::{answers, at};
use crate::deadline::DEADLINE;
use crate::home::{Home, NOTHING, Ran};
use crate::relay::{Relay, reply};

#[test]
#[ignore = "needs ntfy"]
fn a_reply_that_is_not_exactly_one_that_was_offered_changes_nothing() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&["Pill daily at 11am"]);
    at(&ntfy, &home, "01-13 11:00", "tick");
    let message = ntfy.screen().remove(0);
    let (done, snooze) =
        (message["actions"][0]["body"].as_str().unwrap(), message["actions"][1]["body"].as_str().unwrap());
    let spoilt = [
        ("20270113", "20270114"),
        (" 0 ", " 00 "),
        ("done ", "skip "),
        ("done ", "Done "),
        ("done ", "rm 1\\ndone "),
        ("72h", "10s"),
    ];
    for body in spoilt.map(|(right, wrong)| done.replace(right, wrong)).iter().chain([&snooze.replace(" 600 ", " 60 ")])
    {
        assert_eq!(ntfy.post("/", body), 200);
    }
    assert_eq!(ntfy.post(&format!("/{TOPIC}-replies"), "done 1"), 200);
    at(&ntfy, &home, "01-13 11:05", "sync");
    assert_eq!(answers(&home), NOTHING);
    ntfy.press(&message, "Done");
    ntfy.press(&message, "Done");
    home.ok("sync");
    assert_eq!(answers(&home).len(), 1);
}

#[test]
#[ignore = "needs ntfy"]
fn an_outage_and_a_restart_lose_and_double_nothing() {
    let mut ntfy = Ntfy::start();
    let home = ntfy.machine(&["Early 11am", "Later 1pm"]);
    home.ok("sync");
    home.ok("add Unscheduled 11am");
    ntfy.stop();
    for line in ["sync", "tick", "doctor"] {
        let ran = home.at("01-13 11:00").run(line).exits(1).says("cannot reach");
        assert!(!ran.stdout.contains(TOPIC) && !ran.stderr.contains(TOPIC));
    }
    ntfy.restart("");
    for time in ["01-13 11:02", "01-13 11:03"] {
        at(&ntfy, &home, time, "tick");
        home.ok("sync");
    }
    assert_eq!(ntfy.at("01-13 14:00").rings(), ["01-13 11:01 Early", "01-13 11:02 Unscheduled", "01-13 13:01 Later"]);
}

#[test]
#[ignore = "needs ntfy"]
fn a_kill_before_or_after_any_request_loses_and_doubles_nothing() {
    for (line, requests) in [("sync", 4), ("tick", 2)] {
        for (victim, is_served) in (0..requests).flat_map(|victim| [(victim, false), (victim, true)]) {
            let ntfy = Ntfy::start();
            let home = ntfy.machine(&["Kept 11am", "Removed noon"]);
            if line == "tick" {
                at(&ntfy, &home, "01-13 10:00", "sync");
                ntfy.at("01-13 11:00");
                home.at("01-13 11:00");
            }
            let ((reached, is_reached), (killed, is_killed), mut count) = (mpsc::channel(), mpsc::channel(), 0);
            ntfy.intercept(move |request, server| {
                let answer = if count != victim || is_served { server.serve(request) } else { String::new() };
                if count == victim {
                    reached.send(()).unwrap();
                    is_killed.recv_timeout(DEADLINE).unwrap()
                }
                count += 1;
                answer
            });
            let running = home.start(line);
            is_reached.recv_timeout(DEADLINE).expect("the request did not come");
            running.kill().exits(Ran::KILLED);
            killed.send(()).unwrap();
            home.ok("rm 2 --forever");
            home.ok("sync");
            at(&ntfy, &home, "01-13 11:00", "tick");
            assert_eq!(ntfy.at("01-13 13:00").rings(), ["01-13 11:00 Kept"], "{line} at request {victim}");
        }
    }
}

#[test]
#[ignore = "needs ntfy"]
fn a_spent_quota_has_the_soonest_scheduled_and_the_rest_sent_when_it_is_renewed() {
    let mut ntfy = Ntfy::start();
    ntfy.restart("visitor-message-daily-limit: 3");
    let home = ntfy.machine(&["Water every 30 minutes", "Third 3pm", "First 1pm", "Second 2pm"]);
    home.run("sync").exits(1).says("quota");
    ntfy.relay.requests();
    ntfy.at("01-13 10:10");
    home.at("01-13 10:10").run("sync --quiet").exits(1);
    assert_eq!(ntfy.relay.requests(), ["GET"]);
    home.ok("doctor --as-job Channels").says("covered until Wed 13 Jan 10:30");
    home.ok("rm 1");
    // The relay delivers by publishing, which needs quota too. A restart renews it.
    ntfy.restart("");
    ntfy.at("01-13 15:00");
    ntfy.restart("visitor-message-daily-limit: 1");
    assert_eq!(ntfy.post("/another-topic", "the last of the day"), 200);
    home.at("01-13 15:00").run("tick").exits(1);
    ntfy.restart("");
    at(&ntfy, &home, "01-13 15:05", "tick");
    assert_eq!(ntfy.rings(), ["01-13 13:01 First", "01-13 14:01 Second", "01-13 15:05 Third"]);
}

#[test]
#[ignore = "needs ntfy"]
fn a_server_that_ignores_ids_gets_nothing_scheduled_and_doctor_says_why() {
    let ntfy = Ntfy::start();
    ntfy.intercept(|request, server| {
        let (head, body) = request.split_once("\r\n\r\n").unwrap();
        let mut message: Value = serde_json::from_str(body).unwrap_or_default();
        let body = message.as_object_mut().map(|fields| {
            fields.remove("sequence_id");
            json!(fields).to_string()
        });
        server.serve(&format!("{head}\r\n\r\n{}", body.unwrap_or_default()))
    });
    let home = ntfy.machine(&["Pill 11am"]);
    home.ok("sync");
    home.ok("sync");
    assert_eq!(ntfy.held().len(), 1);
    home.run("doctor").exits(1).says("too old").says("2.16");
    at(&ntfy, &home, "01-13 11:00", "tick");
    ntfy.press_the_last("Done");
    home.ok("sync");
    assert_eq!((ntfy.at("01-13 12:00").rings().len(), answers(&home).len()), (1, 1));
}

#[test]
#[ignore = "needs ntfy"]
fn a_sync_under_a_wrong_clock_leaves_what_is_scheduled() {
    let ntfy = Ntfy::start();
    let home = ntfy.machine(&["Pill daily at 11am"]);
    home.ok("sync");
    home.at("01-20 10:00").run("sync").exits(1).says("clock is ahead of the server's");
    home.at("01-13 11:00").ok("tick");
    assert_eq!(ntfy.at("01-14 12:00").rings(), ["01-13 11:01 Pill", "01-14 11:01 Pill"]);
}

#[test]
fn a_frozen_server_delays_no_other_channel_and_is_owed_what_it_missed() {
    let (home, relay) = (Home::with(&["Pill 11am"]), Relay::to(0));
    let (thaw, is_thawed) = mpsc::channel::<()>();
    let (reached, is_reached) = mpsc::channel();
    let shown = home.path("shown");
    relay.handle(move |_, _| {
        let _ = reached.send(shown.exists());
        let _ = is_thawed.recv_timeout(DEADLINE);
        String::new()
    });
    home.script("channel", "touch \"$HOME/shown\"");
    let command = home.path("channel");
    home.config(&format!("via = [\"ntfy\", \"command\"]\ncommand = [{command:?}]\n[ntfy]\nurl = \"{}\"", relay.url()));
    let tick = home.at("01-13 11:00").start("tick");
    let was_shown_first = is_reached.recv_timeout(DEADLINE).expect("the server was not asked");
    assert!(was_shown_first, "the other channel had to wait for the server");
    drop(thaw);
    tick.finish();
    let owed: String = home.sql().query_row("SELECT channel FROM outbox", [], |row| row.get(0)).unwrap();
    assert_eq!(owed, "ntfy");
}

#[test]
fn the_token_goes_to_its_server_alone_is_never_shown_and_a_refusal_rests_the_job() {
    let (home, relay, other) = (Home::with(&["Pill 11am"]), Relay::to(0), Relay::to(0));
    let config = |url: &str| {
        home.config(&format!("[ntfy]\nurl = \"{url}/{TOPIC}\"\ntoken_command = [\"echo\", \"tk_hunter2\"]"))
    };
    let fails = |line: &str, cause: &str| {
        let ran = home.run(line).says(cause);
        assert!(
            ran.code != 0 && !format!("{ran:?}").contains(TOPIC) && !format!("{ran:?}").contains("hunter2"),
            "{ran:?}"
        );
    };
    config("http://ntfy.invalid");
    fails("sync", "https://");
    config("https://ntfy.invalid\"");
    fails("add Call noon", "line 2");
    config(&format!("http://127.0.0.1:{}", relay.port));
    let location = format!("Location: http://127.0.0.1:{}/{TOPIC}\r\n", other.port);
    relay.handle(move |_, _| reply(307, &location, ""));
    fails("sync", "points to another");
    assert_eq!(other.requests(), NOTHING);
    relay.handle(|request, _| reply(if request.contains("Bearer tk_hunter2") { 401 } else { 500 }, "", TOPIC));
    fails("sync --quiet", "refused the token");
    relay.requests();
    assert_eq!(home.at("01-13 10:30").run("sync --quiet").exits(1).stderr, "");
    assert_eq!(relay.requests(), NOTHING);
}
