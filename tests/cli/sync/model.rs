//! Three machines under random commands, ticks, syncs and interruptions.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta};
use fastrand::Rng;
use serde_json::Value;

use super::machines::KINDS;
use super::server::{LIST, Relay, Server, point};
use super::sync;
use crate::home::{Home, winter};

const COMMANDS: [&str; 17] = [
    "done #",
    "done #",
    "done # --early",
    "skip #",
    "skip # next",
    "snooze # --for 2h",
    "move # --to tomorrow 11pm",
    "pause # --for 2d",
    "resume #",
    "stop #",
    "rm #",
    "edit # --note @",
    "edit # --note @",
    "edit # --tag @",
    "edit # --when every 2 days at 7pm",
    "edit # --when in 5 hours",
    "undo",
];

/// What must be the same on every machine, by message. One that is removed on one is stopped on the others.
/// A pause holds an occurrence only where that has not fired, so a paused one is compared once the pause is over.
/// Today is left out, since a time that has fired on one machine does not come back there after an edit.
fn state(home: &Home) -> BTreeMap<String, Vec<Value>> {
    let agenda = home.json("agenda --from tomorrow --to 2027-03-31");
    let one = |it: &Value| {
        let times =
            agenda.as_array().unwrap().iter().filter(|time| time["id"] == it["id"]).map(|time| time["due"].clone());
        let facts = ["note", "tags", "schedule"].map(|field| it[field].clone());
        (it["message"].to_string(), facts.into_iter().chain(times).collect())
    };
    home.json("list")
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| !it["next"].is_null() && it["state"] != "paused")
        .map(one)
        .collect()
}

fn id_of(home: &Home, message: &str) -> Option<Value> {
    home.column(&format!("list --all {message}"), "id").pop()
}

/// A change that has to be on every machine in the end, or in the history of the one that made it.
struct Claim {
    machine: usize,
    message: String,
    text: String,
}

fn run(seed: u64) {
    let (mut rng, server) = (Rng::with_seed(seed), Server::start());
    let (relay, homes) = (Relay::to(server.port), [Home::new(), Home::new(), Home::new()]);
    homes.iter().for_each(|home| point(home, relay.port, LIST, ""));
    for (number, kind) in rng.choose_multiple(KINDS, 3).into_iter().enumerate() {
        homes[number].ok(&format!("add R{number} {kind}"));
    }
    let all = Vec::from_iter(&homes);
    sync(&all.repeat(2));
    let (mut now, mut log) = (DateTime::parse_from_rfc3339(&winter("01-13 10:00")).unwrap(), Vec::new());
    let (mut claims, mut done) = (Vec::<Claim>::new(), Vec::new());
    let may_take_back = seed % 2 == 1;
    for step in 0..50 {
        now += TimeDelta::minutes(rng.i64(1..240));
        let (machine, message) = (rng.usize(0..3), format!("R{}", rng.usize(0..3)));
        let home = homes[machine].at(&now.to_rfc3339());
        let command = *rng.choice(&COMMANDS).unwrap();
        let (line, may_fail) = match rng.u8(0..10) {
            0..2 => ("tick --via stdout".into(), false),
            2..4 => ("sync".into(), false),
            4 => {
                let (mut left, is_taken) = (rng.usize(0..4), rng.bool());
                relay.handle(move |request, server| {
                    let answer = (left > 0 || is_taken).then(|| server(request)).filter(|_| left > 0);
                    left = left.saturating_sub(1);
                    answer.unwrap_or_default()
                });
                ("sync".into(), true)
            }
            _ if !may_take_back && ["undo", "rm #"].contains(&command) => continue,
            _ => {
                let Some(id) = id_of(home, &message) else { continue };
                (command.replace('#', &id.to_string()).replace('@', &format!("v{step}x")), false)
            }
        };
        let old_note = id_of(home, &message).map(|id| home.json(&format!("show {id}"))["note"].clone());
        let ran = home.run(&line);
        relay.pass_all();
        log.push(format!(
            "{} {machine} {message}: {line}: {} {}",
            now.format("%d %H:%M"),
            ran.code,
            ran.stdout.replace('\n', " ")
        ));
        assert!(matches!(ran.code, 0 | 2) || ran.code == 1 && may_fail, "seed {seed}: {ran:?} {log:#?}");
        if ran.code == 0 && line.contains(&format!("v{step}x")) {
            let is_replaced = |claim: &Claim| line.contains("--note") && old_note == Some(claim.text.clone().into());
            claims.retain(|claim| !is_replaced(claim));
            claims.push(Claim { machine, message, text: format!("v{step}x") });
        } else if line.starts_with("done") {
            done.extend(
                home.json("history").as_array().unwrap().iter().filter(|row| row["outcome"] == "done").cloned(),
            );
        }
    }
    for now in [now, now + TimeDelta::days(3)] {
        for home in all.repeat(3) {
            home.at(&now.to_rfc3339()).ok("sync");
            home.ok("tick --via stdout");
        }
        let states = homes.each_ref().map(state);
        assert!(states[0] == states[1] && states[1] == states[2], "seed {seed}: {log:#?}\n{states:?}");
        assert_eq!(sync(&all), [(0, 0); 3], "seed {seed}: {log:#?}");
    }
    for Claim { machine, message, text } in claims.iter().filter(|_| !may_take_back) {
        let is_kept = homes.iter().all(|home| home.json(&format!("list --all {message}")).to_string().contains(text));
        assert!(
            is_kept || homes[*machine].ok("history").stdout.contains(text),
            "seed {seed}: {text} is lost: {log:#?}"
        );
    }
    for history in homes.iter().filter(|_| !may_take_back).map(|home| home.json("history")) {
        let has = |row: &Value| {
            history
                .as_array()
                .unwrap()
                .iter()
                .any(|own| ["message", "outcome", "at"].iter().all(|field| own[field] == row[field]))
        };
        assert!(done.iter().all(has), "seed {seed}: a done is lost: {log:#?}");
    }
}

#[test]
#[ignore = "needs radicale"]
fn three_machines_converge_and_lose_nothing() {
    let seeds = std::env::var("NUDJ_TEST_SEEDS").unwrap_or("10..16".into());
    let (first, end) = seeds.split_once("..").unwrap();
    (first.parse().unwrap()..end.parse().unwrap()).for_each(run);
}
