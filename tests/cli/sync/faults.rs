//! Servers that differ, fail or misbehave.

use std::sync::mpsc;

use super::server::{LIST, Relay, Server, point, point_at, reply};
use super::{agenda, sync};
use crate::home::{Home, NOTHING};

fn relayed(server: &Server, lines: &[&str]) -> (Home, Relay) {
    let (home, relay) = (Home::with(lines), Relay::to(server.port));
    point(&home, relay.port, LIST, "");
    (home, relay)
}

#[test]
fn a_password_goes_only_over_https_or_to_this_machine() {
    let home = Home::with(&["Call tomorrow"]);
    home.refuses("sync").says("no [sync] table");
    for url in ["http://cloud.invalid/", "http://127.0.0.1.invalid/", "ftp://localhost/"] {
        point_at(&home, url, "");
        home.refuses("sync").says("must start with https://");
    }
    point_at(&home, "https://me:secret@cloud.invalid/", "");
    assert!(!home.refuses("sync").says("password_command").stderr.contains("secret"));
    home.ok("list");
}

#[test]
fn a_redirect_to_another_origin_is_not_followed_and_a_tick_asks_nothing() {
    let (home, first, second) = (Home::with(&["Call at 11am"]), Relay::to(0), Relay::to(0));
    let location = format!("Location: http://127.0.0.1:{}/\r\n", second.port);
    first.handle(move |_, _| reply(307, &location, ""));
    point(&home, first.port, LIST, "");
    assert_eq!(home.tick("01-13 11:00"), ["1 due 0"]);
    assert_eq!(first.requests(), NOTHING);
    home.run("sync").exits(1).says("not given the password");
    assert_eq!(second.requests(), NOTHING);
}

#[test]
#[ignore = "needs radicale"]
fn a_servers_root_gives_its_lists_and_a_wrong_password_is_named_but_never_shown() {
    let server = Server::start();
    let home = Home::with(&["Call tomorrow"]);
    point(&home, server.port, "", "");
    home.run("sync").exits(2).says(&format!("url = \"http://127.0.0.1:{}{LIST}\"  # Tasks", server.port));
    point(&home, server.port, LIST, "");
    home.write("password", "hunter2");
    assert!(!home.run("sync").exits(1).says("refused the user or the password").stderr.contains("hunter2"));
    home.write("password", "secret");
    home.ok("sync");
    assert!(!home.ok("list").stderr.contains("failing"));
    home.shell("grep -r -e secret -e bWU6c2VjcmV0 .local").exits(1);
}

#[test]
#[ignore = "needs radicale and openssl"]
fn a_certificate_is_verified() {
    let home = Home::new();
    let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -x509";
    let leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key";
    home.shell(&format!("openssl req {key} -subj /CN=ca -keyout ca.key -out ca.pem")).exits(0);
    home.shell(&format!("openssl req {key} -subj /CN=leaf {leaf} -keyout key -out leaf.pem")).exits(0);
    let (leaf, key) = (home.path("leaf.pem"), home.path("key"));
    let server = Server::with(&format!("ssl = True\ncertificate = {}\nkey = {}", leaf.display(), key.display()));
    let url = format!("https://127.0.0.1:{}/", server.port);
    point_at(&home, &url, "");
    home.run("sync").exits(1).says("no secure connection").says("ca_file");
    point_at(&home, &url, "ca_file = \"~/ca.pem\"");
    home.run("sync").exits(1).says("the server names none");
}

#[test]
#[ignore = "needs radicale"]
fn no_change_is_one_request_with_or_without_sync_collection_or_etags_on_put() {
    for (has_tokens, listing) in [(true, "REPORT"), (false, "PROPFIND")] {
        let server = Server::start();
        let (a, relay) = relayed(&server, &["One tomorrow", "Two daily"]);
        relay.handle(move |request, server| match request.contains("sync-collection") && !has_tokens {
            true => reply(501, "", ""),
            false => server(request).replace("ETag:", "X-Was:"),
        });
        assert_eq!(sync(&[&a, &a]), [(2, 0), (0, 0)]);
        relay.requests();
        a.ok("sync");
        assert_eq!(relay.requests(), [listing]);
        a.ok("edit 1 --note x");
        assert_eq!(sync(&[&a]), [(1, 0)]);
        server.empty();
        assert_eq!(sync(&[&a]), [(0, 2)]);
    }
}

#[test]
#[ignore = "needs radicale"]
fn a_refused_token_a_truncated_listing_and_stray_hrefs_lose_nothing() {
    let server = Server::start();
    let (a, relay) = relayed(&server, &["Own tomorrow"]);
    a.ok("sync");
    server.add_task("t", "SUMMARY:Theirs|DUE:20270120T100000");
    relay.handle(|request, server| {
        if request.contains("<sync-token></sync-token>") {
            let stray = |href| format!("<response><href>{href}</href><status>HTTP/1.1 200 OK</status></response>");
            let strays = ["/me/other/x.ics", "../y.ics", "/me/tasks/%2e%2e", "/me/tasks/a%2fb"].map(stray).concat();
            let more = format!("<response><href>{LIST}</href><status>HTTP/1.1 507 More</status></response>");
            return reply(
                207,
                "",
                &format!("<multistatus xmlns='DAV:'>{strays}{more}<sync-token>2</sync-token></multistatus>"),
            );
        }
        match request.contains("<sync-token>http") {
            true => reply(403, "", ""),
            false => server(&request.replace("<sync-token>2</sync-token>", "<sync-token></sync-token> ")),
        }
    });
    relay.requests();
    assert_eq!(sync(&[&a]), [(0, 1)]);
    assert_eq!(relay.requests(), ["REPORT"; 4]);
}

#[test]
#[ignore = "needs radicale"]
fn a_change_between_reading_and_writing_is_merged_again() {
    let server = Server::start();
    let ((a, relay), b) = (relayed(&server, &["Call tomorrow"]), server.machine(&[]));
    sync(&[&a, &b]);
    a.ok("edit 1 --note ours");
    b.ok("edit 1 --message Ring");
    // It could not be written while a transaction was open.
    let mut meanwhile = vec![b.command("sync"), a.command("add Meanwhile tomorrow")];
    relay.handle(move |request, server| {
        if request.starts_with("PUT") {
            meanwhile.drain(..).for_each(|mut command| assert!(command.output().unwrap().status.success()));
        }
        server(request)
    });
    sync(&[&a, &b]);
    assert_eq!((b.json("show 1")["note"].as_str(), a.json("show 1")["message"].as_str()), (Some("ours"), Some("Ring")));
    assert_eq!(agenda(&a), agenda(&b));
}

#[test]
#[ignore = "needs radicale"]
fn one_item_that_is_rejected_or_unreadable_holds_up_no_other() {
    let server = Server::start();
    let (a, relay) = relayed(&server, &["Bad tomorrow", "Good tomorrow"]);
    server.add_task("odd", "SUMMARY:Odd|DTSTART:20270120T100000|EXRULE:FREQ=DAILY");
    server.add_task("fine", "SUMMARY:Fine|DUE:20270120T100000");
    relay.handle(|request, server| if request.contains("SUMMARY:Bad") { reply(415, "", "") } else { server(request) });
    a.run("sync").exits(1).says("1 sent, 1 received").says("rejected #1 \"Bad\"").says("odd.ics is left alone");
    relay.pass_all();
    a.run("sync").exits(1).says("1 sent, 0 received").says("EXRULE");
}

#[test]
#[ignore = "needs radicale"]
fn retry_after_is_honoured_and_a_huge_reply_is_refused() {
    let server = Server::start();
    let (a, relay) = relayed(&server, &["Call tomorrow"]);
    let mut is_busy = true;
    relay.handle(
        move |it, server| if std::mem::take(&mut is_busy) { reply(429, "Retry-After: 1\r\n", "") } else { server(it) },
    );
    a.ok("sync");
    relay.handle(|_, _| reply(503, "Retry-After: Wed, 13 Jan 2027 16:00:00 GMT\r\n", ""));
    a.run("sync").exits(1).says("busy");
    relay.handle(|_, _| reply(207, "", &" ".repeat(33 << 20)));
    relay.requests();
    a.at("01-13 10:59").run("sync").exits(1).says("left alone until");
    assert_eq!(relay.requests(), NOTHING);
    a.at("01-13 11:01").run("sync").exits(1).says("over 32 MiB");
}

#[test]
#[ignore = "needs radicale"]
fn a_kill_after_the_server_has_taken_a_write_doubles_nothing_and_keeps_a_later_undo() {
    let server = Server::start();
    let (a, relay) = relayed(&server, &["Call tomorrow"]);
    for (change, after) in [("list", "edit 1 --note x"), ("edit 1 --message Ring", "undo")] {
        let ((taken, is_taken), (killed, is_killed)) = (mpsc::channel(), mpsc::channel());
        relay.handle(move |request, server| {
            let answer = server(request);
            if request.starts_with("PUT") {
                taken.send(()).unwrap();
                is_killed.recv().unwrap()
            }
            answer
        });
        a.ok(change);
        let mut running = a.command("sync").spawn().unwrap();
        is_taken.recv().unwrap();
        running.kill().and_then(|()| running.wait()).unwrap();
        killed.send(()).unwrap();
        relay.pass_all();
        a.ok(after);
        assert_eq!(sync(&[&a, &a]), [(1, 0), (0, 0)]);
        assert!(server.only().contains("SUMMARY:Call") && server.only().contains("DESCRIPTION:x"));
    }
}
