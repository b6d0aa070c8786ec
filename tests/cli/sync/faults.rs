//! Servers that differ, fail or misbehave.

use std::sync::mpsc;

use super::server::{Server, point_at};
use super::{agenda, sync};
use crate::deadline::DEADLINE;
use crate::home::{Home, NOTHING, Ran};
use crate::relay::{Relay, reply};

fn relayed(server: &Server, lines: &[&str]) -> (Home, Relay) {
    let (home, relay) = (Home::with(lines), Relay::to(server.port));
    server.point(&home, relay.port, &server.list, "");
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
    point_at(&home, &first.url(), "");
    assert_eq!(home.tick("01-13 11:00"), ["1 due 0"]);
    assert_eq!(first.requests(), NOTHING);
    home.run("sync").exits(1).says("not given the password");
    assert_eq!(second.requests(), NOTHING);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_servers_root_gives_its_lists_and_a_wrong_password_is_named_but_never_shown() {
    // Xandikos takes any password.
    let mut server = Server::radicale("");
    server.list = server.make_list();
    let home = Home::with(&["Call tomorrow"]);
    server.point(&home, server.port, "", "");
    home.run("sync").exits(2).says(&format!("url = \"http://127.0.0.1:{}{}\"  # Tasks", server.port, server.list));
    server.point(&home, server.port, &server.list, "");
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
    let server = Server::radicale(&format!("ssl = True\ncertificate = {}\nkey = {}", leaf.display(), key.display()));
    let url = format!("https://127.0.0.1:{}/", server.port);
    point_at(&home, &url, "");
    home.run("sync").exits(1).says("no secure connection").says("ca_file");
    point_at(&home, &url, "ca_file = \"~/ca.pem\"");
    home.run("sync").exits(1).says("the server names none");
}

/// A Radicale with the certificate that `openssl req -x509` makes, which is in the home's `own.pem`.
fn self_signed(home: &Home) -> Server {
    let request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
    home.shell(&format!("{request} -keyout key -out own.pem && {request} -keyout other.key -out other.pem")).exits(0);
    let (certificate, key) = (home.path("own.pem"), home.path("key"));
    Server::radicale(&format!("ssl = True\ncertificate = {}\nkey = {}", certificate.display(), key.display()))
}

#[test]
#[ignore = "needs radicale and openssl"]
fn a_self_signed_certificate_is_taken_only_if_it_is_itself_in_the_file() {
    let home = Home::new();
    let server = self_signed(&home);
    let url = format!("https://localhost:{}/", server.port);
    for (file, verdict) in [("other", "no secure connection"), ("own", "the server names none")] {
        point_at(&home, &url, &format!("ca_file = \"~/{file}.pem\""));
        home.run("sync").exits(1).says(verdict);
    }
}

#[test]
#[ignore = "needs radicale and openssl"]
fn a_proxy_is_used_or_refused_and_never_gone_around() {
    let (home, proxy) = (Home::new(), Relay::to(0));
    let server = self_signed(&home);
    proxy.handle(|_, _| reply(403, "", ""));
    point_at(&home, &format!("https://localhost:{}/", server.port), "ca_file = \"~/own.pem\"");
    let address = format!("127.0.0.1:{}", proxy.port);
    home.set("HTTP_PROXY", &address).run("sync").says("the server names none");
    home.set("ALL_PROXY", format!("socks5://me:hunter2@{address}"));
    assert!(!home.run("sync").exits(1).says("ALL_PROXY is not an http or https proxy").stderr.contains("hunter2"));
    assert_eq!(proxy.requests(), NOTHING);
    home.set("https_proxy", &address).set("no_proxy", "calhost").run("sync").exits(1).says("cannot reach");
    assert_eq!(proxy.requests(), ["CONNECT"]);
    home.set("no_proxy", "example.org, .localhost").run("sync").says("the server names none");
}

#[test]
fn a_digest_login_is_made_and_a_refused_one_rests_the_job_for_an_hour() {
    let (home, relay) = (Home::new(), Relay::to(0));
    home.shell("printf %s \"$(printf me:r:secret | md5sum | head -c32):n:$(printf PROPFIND:/tasks/ | md5sum | head -c32)\" | md5sum >sum");
    let right = format!("response=\"{}\"", &home.read("sum")[..32]);
    relay.handle(move |request, _| match request.contains(&right) {
        true => reply(500, "", ""),
        false => reply(401, "WWW-Authenticate: Digest realm=\"r\", nonce=\"n\"\r\n", ""),
    });
    point_at(&home, &relay.url(), "");
    home.run("sync").exits(1).says("the server had an error (500)");
    home.write("password", "wrong");
    home.run("sync --on-demand").exits(1);
    relay.requests();
    home.at("01-13 10:05").run("sync --quiet").exits(1).says("refused the user or the password");
    assert_eq!(home.at("01-13 10:55").run("sync --quiet").exits(1).stderr, "");
    assert_eq!(relay.requests(), NOTHING);
    assert_eq!(home.at("01-13 11:00").run("sync --quiet").exits(1).stderr, "");
    assert_eq!(relay.requests().len(), 2);
    home.run("sync").exits(1).says("password_command");
    assert_eq!(relay.requests().len(), 2);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_rejection_gives_its_cause_in_words_and_a_passing_error_changes_nothing_for_good() {
    let server = Server::start();
    let (a, relay) = relayed(&server, &["Call tomorrow"]);
    for (status, cause) in [(403, "the list is read-only"), (507, "over its quota")] {
        relay.handle(
            move |request, server| if request.starts_with("PUT") { reply(status, "", "") } else { server(request) },
        );
        a.run("sync").exits(1).says(cause).says("hint: ");
    }
    relay.pass_all();
    sync(&[&a, &a]);
    relay.requests();
    a.ok("sync");
    let usual = relay.requests();
    for method in ["REPORT", "PROPFIND", ""] {
        relay.handle(
            move |request, server| if request.starts_with(method) { reply(500, "", "") } else { server(request) },
        );
        a.run("sync");
    }
    relay.pass_all();
    assert_eq!(sync(&[a.at("01-14 10:00")]), [(0, 0)]);
    relay.requests();
    a.ok("sync");
    assert_eq!(relay.requests(), usual);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn weak_etags_odd_names_and_a_lone_instance_are_synced() {
    let server = Server::start();
    let (a, relay) = relayed(&server, &[]);
    relay.handle(|request, server| {
        // Not every server takes an instance without its series, or such a name.
        let swaps = [("RECURRENCE-ID", "X-CURRENCE-ID"), ("a%5B1%5D%7C%5E.ics", "not-so-odd-now.ics")];
        let request = swaps.iter().fold(request.to_owned(), |text, (odd, plain)| text.replace(odd, plain));
        let answer = swaps.iter().fold(server(&request), |text, (odd, plain)| text.replace(plain, odd));
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        if head[9..].starts_with("207") { reply(207, "", &body.replace("getetag>\"", "getetag>W/\"")) } else { answer }
    });
    let task = "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\nBEGIN:VTODO\nUID:odd\nDTSTAMP:20270101T000000Z\nSUMMARY:Odd\n\
        DTSTART:20270120T100000\nDUE:20270120T100000\nX-CURRENCE-ID:20270119T100000\nEND:VTODO\nEND:VCALENDAR\n";
    let name = "not-so-odd-now.ics";
    server.put(name, task);
    assert_eq!(sync(&[&a]), [(0, 1)]);
    a.ok("edit 1 --message Even");
    assert_eq!(sync(&[&a, &a]), [(1, 0), (0, 0)]);
    assert!(server.get(name).contains("SUMMARY:Even") && server.names().len() == 1);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_deletion_is_believed_only_after_a_get_and_never_of_a_missing_list() {
    let server = Server::start();
    let (a, relay) = relayed(&server, &["Call tomorrow"]);
    sync(&[&a, &a]);
    let gone = format!(
        "<response><href>{}{}</href><status>HTTP/1.1 404 X</status></response>",
        server.list,
        server.names()[0]
    );
    relay.handle(move |request, server| match request.contains("<getetag/></prop></") {
        true => reply(207, "", &format!("<multistatus xmlns='DAV:'>{gone}<sync-token>t</sync-token></multistatus>")),
        false => server(request),
    });
    assert_eq!(sync(&[&a]), [(0, 0)]);
    let list = server.list.clone();
    let missing = list.replace('-', "_");
    relay.handle(move |request, server| server(&request.replace(&list, &missing)).replace(&missing, &list));
    a.run("sync --force").exits(1).says("--setup");
    assert_eq!(a.column("list", "state"), ["active"]);
}

#[test]
#[ignore = "needs a CalDAV server"]
fn no_change_is_one_request_with_or_without_sync_collection_or_etags_on_put() {
    for has_tokens in [true, false] {
        let server = Server::start();
        let (a, relay) = relayed(&server, &["One tomorrow", "Two daily"]);
        relay.handle(move |request, server| match request.contains("sync-collection") && !has_tokens {
            true => reply(501, "", ""),
            false => server(request).replace("ETag:", "X-Was:"),
        });
        assert_eq!(sync(&[&a, &a]), [(2, 0), (0, 0)]);
        relay.requests();
        a.ok("sync");
        assert_eq!(relay.requests().len(), 1);
        a.ok("edit 1 --note x");
        assert_eq!(sync(&[&a]), [(1, 0)]);
        server.empty();
        assert_eq!(sync(&[&a]), [(0, 2)]);
    }
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_refused_token_a_truncated_listing_and_stray_hrefs_lose_nothing() {
    let mut server = Server::radicale("");
    server.list = "/me/tasks/".into();
    server.make_list_at(&server.list);
    let (a, relay) = relayed(&server, &["Own tomorrow"]);
    a.ok("sync");
    server.add_task("t", "SUMMARY:Theirs|DUE:20270120T100000");
    relay.handle(|request, server| {
        if request.contains("<sync-token></sync-token>") {
            let stray = |href| format!("<response><href>{href}</href><status>HTTP/1.1 200 OK</status></response>");
            let strays = ["/me/other/x.ics", "../y.ics", "/me/tasks/%2e%2e", "/me/tasks/a%2fb"].map(stray).concat();
            let more = "<response><href>/me/tasks/</href><status>HTTP/1.1 507 More</status></response>";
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
#[ignore = "needs a CalDAV server"]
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
            for mut command in meanwhile.drain(..) {
                Ran::of(&mut command).exits(0);
            }
        }
        server(request)
    });
    sync(&[&a, &b]);
    assert_eq!((b.json("show 1")["note"].as_str(), a.json("show 1")["message"].as_str()), (Some("ours"), Some("Ring")));
    assert_eq!(agenda(&a), agenda(&b));
}

#[test]
#[ignore = "needs a CalDAV server"]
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
#[ignore = "needs a CalDAV server"]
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
#[ignore = "needs a CalDAV server"]
fn a_kill_after_the_server_has_taken_a_write_doubles_nothing_and_keeps_a_later_undo() {
    let server = Server::start();
    let (a, relay) = relayed(&server, &["Call tomorrow"]);
    for (change, after) in [("list", "edit 1 --note x"), ("edit 1 --message Ring", "undo")] {
        let ((taken, is_taken), (killed, is_killed)) = (mpsc::channel(), mpsc::channel());
        relay.handle(move |request, server| {
            let answer = server(request);
            if request.starts_with("PUT") {
                taken.send(()).unwrap();
                is_killed.recv_timeout(DEADLINE).unwrap()
            }
            answer
        });
        a.ok(change);
        let running = a.start("sync");
        is_taken.recv_timeout(DEADLINE).expect("the write did not come");
        running.kill().exits(Ran::KILLED);
        killed.send(()).unwrap();
        relay.pass_all();
        a.ok(after);
        assert_eq!(sync(&[&a, &a]), [(1, 0), (0, 0)]);
        assert!(server.only().contains("SUMMARY:Call") && server.only().contains("DESCRIPTION:x"));
    }
}
