//! Real programs, each through an addition, a move, a cancellation and an outage.

use super::{coming, feed};
use crate::home::{Home, NOTHING};
use crate::relay::{Relay, reply};
use crate::sync::server::Server;

/// What is to ring after a refresh, without the ids.
fn after_a_refresh(home: &Home) -> Vec<String> {
    home.ok("sync");
    let agenda = home.json("agenda --to dec 2040");
    let line = |row: &serde_json::Value| {
        format!("{} {}", row["message"].as_str().unwrap(), &row["due"].as_str().unwrap()[..16])
    };
    agenda.as_array().unwrap().iter().map(line).collect()
}

#[test]
#[ignore = "needs khal"]
fn khals_folder() {
    let home = Home::new();
    let formats = "timeformat = %H:%M\ndateformat = %F\nlongdateformat = %F\ndatetimeformat = %F %H:%M\nlongdatetimeformat = %F %H:%M";
    let zones = "local_timezone = UTC\ndefault_timezone = UTC";
    let config = format!(
        "[default]\ndefault_calendar = home\n[calendars]\n[[home]]\npath = ~/calendars/home\n[locale]\n{}\n{zones}",
        formats.replace("%F", "%Y-%m-%d")
    );
    home.write(".config/khal/config", config);
    home.write("calendars/home/displayname", "Home");
    home.shell("khal new 2035-01-20 15:00 Dentist").exits(0);
    home.ok("follow calendars --name khal");
    home.shell("khal new 2035-01-21 15:00 Choir --location Hall").exits(0);
    assert_eq!(after_a_refresh(&home), ["Dentist 2035-01-20T10:00", "Choir 2035-01-21T10:00"]);
    home.shell("printf 't\\n2035-01-22 16:00 2035-01-22 17:00\\nn\\n' | khal edit Dentist").exits(0);
    home.shell("printf 'D\\ny\\n' | khal edit Choir").exits(0);
    // Under UTC, an edit in khal leaves a floating time.
    assert_eq!(after_a_refresh(&home), ["Dentist 2035-01-22T16:00"]);
    home.shell("mv calendars unmounted; $0 sync").exits(1);
    assert_eq!(home.column("list", "message"), ["Dentist"]);
}

#[test]
#[ignore = "needs Taskwarrior"]
fn taskwarriors_export() {
    let home = Home::new();
    home.write(".taskrc", "data.location=~/.task\nconfirmation=off\nnews.version=2.6.0\n");
    let task = |line: &str| drop(home.shell(&format!("task {line}")).exits(0));
    task("add Visa due:2035-01-20T15:00:00Z");
    home.ok("follow --command 'task export' --name tasks");
    task("add Tax due:2035-01-21T15:00:00Z");
    assert_eq!(after_a_refresh(&home), ["Visa 2035-01-20T10:00", "Tax 2035-01-21T10:00"]);
    task("1 modify due:2035-01-22T16:00:00Z");
    task("2 delete");
    assert_eq!(after_a_refresh(&home), ["Visa 2035-01-22T11:00"]);
    home.shell("mv .taskrc gone; $0 sync; status=$?; mv gone .taskrc; exit $status").exits(1);
    assert_eq!(home.column("list", "message"), ["Visa"]);
    task("1 done");
    assert_eq!(after_a_refresh(&home), NOTHING);
}

#[test]
#[ignore = "needs Radicale"]
fn radicales_export_address_whose_items_are_not_sent_to_the_task_list() {
    let (mut calendar, tasks) = (Server::radicale(""), Server::start());
    calendar.list = "/me/events/".into();
    calendar.request("MKCALENDAR", &calendar.list, "");
    let (home, relay) = (tasks.machine(&["Own 30 jan"]), Relay::to(calendar.port));
    calendar.put("a.ics", &feed(&["a Standup 20T1000"]));
    let (user, password) = calendar.login();
    let address = format!("http://127.0.0.1:{}{}", relay.port, calendar.list);
    home.ok(&format!("follow {address} --name work --user {user} --password-command 'echo {password}'"));
    calendar.put("b.ics", &feed(&["b Review 21T1000"]));
    home.ok("sync");
    assert_eq!(coming(&home)[..2], ["2 Standup 20T10:00", "3 Review 21T10:00"]);
    calendar.put("a.ics", &feed(&["a Standup 22T1100"]));
    calendar.request("DELETE", &format!("{}b.ics", calendar.list), "");
    home.ok("sync");
    relay.handle(|_, _| reply(503, "", ""));
    home.run("sync").exits(1).says("work: ");
    assert_eq!(coming(&home), ["2 Standup 22T11:00", "1 Own 30T09:00"]);
    assert_eq!(tasks.names().len(), 1);
}
