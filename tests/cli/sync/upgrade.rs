//! The tasks of release 0.2.0, and a database that last synced under it.

use serde_json::Value;

use super::server::Server;
use super::{agenda, sync};
use crate::upgrade::from_0_2::{DATABASE, TASKS, said};

fn server_with_the_tasks() -> Server {
    let server = Server::start();
    for task in TASKS.split_inclusive("END:VCALENDAR") {
        let Some(uid) = task.lines().find_map(|line| line.strip_prefix("UID:")) else { continue };
        server.put(&format!("{}.ics", uid.trim()), task.trim_start());
    }
    server
}

/// Without the ids, which each machine gives for itself.
fn times(agenda: &Value) -> Vec<String> {
    let mut times: Vec<String> =
        agenda.as_array().unwrap().iter().map(|it| format!("{} {}", it["due"], it["message"])).collect();
    times.sort();
    times
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_new_machine_receives_what_that_release_did_and_then_the_changes_that_it_had_not_sent() {
    let server = server_with_the_tasks();
    let (old, new) = (server.machine(&[]), server.machine(&[]));
    old.at("01-15 10:00").write(".local/share/nudj/reminders.db", DATABASE);
    let url = format!("http://127.0.0.1:{}{}", server.port, server.list);
    old.sql().execute("UPDATE mirror_list SET url = ?1, token = NULL", [url]).unwrap();
    new.at("01-15 10:00").ok("sync");
    assert_eq!(times(&new.json("agenda --to feb 12")), times(&said("received")));
    sync(&[&old, &new]);
    assert_eq!(old.json("agenda --to feb 12"), said("agenda"));
    assert_eq!(agenda(&new), agenda(&old));
    assert_eq!(sync(&[&old, &new]), [(0, 0); 2]);
}
