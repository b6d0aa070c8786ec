//! `nudj phone`.

use super::server::Ntfy;
use crate::deadline::wait_for;
use crate::home::Home;
use crate::relay::reply;

#[test]
#[ignore = "needs ntfy"]
fn it_makes_a_topic_once_sends_a_test_and_gives_an_installed_scheduler_the_job() {
    let ntfy = Ntfy::start();
    let home = Home::with(&["Pill 11am"]);
    home.config("# Mine.\nclock = 12\n");
    home.refuses("add Call noon --via ntfy").says("nudj phone");
    home.ok("install --scheduler cron");
    let first = home.ok(&format!("phone --server {}", ntfy.root())).says("▀").says("can read your reminders");
    let url = first.stdout.lines().last().unwrap();
    assert!(url.len() > ntfy.root().len() + 32 && home.read("crontab").contains("sync --quiet"));
    let config = home.read(".config/nudj/config.toml");
    assert!(
        config.starts_with("# Mine.\nclock = 12\nvia = [\"desktop\", \"ntfy\"]") && config.contains(url),
        "{config}"
    );
    assert_eq!(home.json("phone")["url"], url);
    wait_for(|| home.processes("--on-demand") == 0);
    let doctor = home.ok("doctor --as-job Channels").says("the phone is covered until Fri 15 Jan 10:00am");
    assert!(!doctor.stdout.contains(url.rsplit('/').next().unwrap()));
    assert_eq!(ntfy.state().taken.values().sum::<usize>(), 3, "two tests and the pill");
}

#[test]
#[ignore = "needs ntfy"]
fn a_server_that_needs_a_token_is_not_written_down_without_one_and_no_message_has_it() {
    let (ntfy, home) = (Ntfy::start(), Home::with(&["Pill 11am"]));
    ntfy.intercept(|request, server| {
        assert!(!request.split_once("\r\n\r\n").unwrap().1.contains("tk_hunter2"));
        match request.split_once("authorization: Bearer tk_hunter2\r\n") {
            Some((before, after)) => server.serve(&format!("{before}{after}")),
            None => reply(403, "", ""),
        }
    });
    let line = format!("phone --server {}", ntfy.root());
    home.run(&line).exits(1).says("--token-command");
    assert!(!home.path(".config/nudj/config.toml").exists());
    home.ok(&format!("{line} --token-command 'echo tk_hunter2'"))
        .says("the buttons will not work")
        .says("nudj install");
    home.ok("sync").says("1 scheduled");
}
