//! Sync, against a real server.

mod clients;
mod faults;
mod job;
mod machines;
mod phones;
mod restored;
pub mod server;
mod setup;
mod upgrade;

use crate::home::Home;

/// Syncs each in turn, and gives how many reminders each sent and received.
#[track_caller]
fn sync(homes: &[&Home]) -> Vec<(usize, usize)> {
    let counts =
        |report: serde_json::Value| ["sent", "received"].map(|way| report[way].as_array().unwrap().len()).into();
    homes.iter().map(|home| counts(home.json("sync"))).collect()
}

/// The message and time of all that is to fire until the summer, in an order that does not depend on the ids.
fn agenda(home: &Home) -> Vec<String> {
    let all = home.json("agenda --to 2027-06-30");
    let mut lines: Vec<String> =
        all.as_array().unwrap().iter().map(|it| format!("{} {}", it["due"], it["message"])).collect();
    lines.sort();
    lines
}

fn outcomes(home: &Home) -> Vec<String> {
    home.column("history", "outcome").iter().map(|outcome| outcome.as_str().unwrap().to_owned()).collect()
}
