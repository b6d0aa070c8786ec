//! A task list of its own for each test. It is on a private Radicale, unless the tests run under a script of
//! `tests/servers`, which gives the address of another server on this machine.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use crate::deadline::{Running, wait_for};
use crate::home::Home;
use crate::relay::pass_on;

pub struct Server {
    /// The process and its files, which go when this is dropped.
    _radicale: Option<(Running, Home)>,
    pub port: u16,
    login: (String, String),
    /// The paths of the user's folder, and of the list in it.
    folder: String,
    pub list: String,
}

impl Server {
    pub fn start() -> Self {
        let mut server = match std::env::var("CALDAV_HOME") {
            Ok(address) => {
                let (port, folder) = address.strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
                let login = ["CALDAV_USER", "CALDAV_PASSWORD"].map(|name| std::env::var(name).unwrap()).into();
                let (port, folder) = (port.parse().unwrap(), format!("/{folder}"));
                Self { _radicale: None, port, login, folder, list: String::new() }
            }
            Err(_) => Self::radicale(""),
        };
        server.list = server.make_list();
        server
    }

    /// `settings` are more lines for its `[server]` section.
    pub fn radicale(settings: &str) -> Self {
        let home = Home::new();
        let (users, folder) = (home.write("users", "me:secret\n"), home.path("collections"));
        let auth =
            format!("type = htpasswd\nhtpasswd_filename = {}\nhtpasswd_encryption = plain\ndelay = 0", users.display());
        let storage = format!("filesystem_folder = {}", folder.display());
        let text = format!(
            "[server]\nhosts = 127.0.0.1:0\n{settings}\n[auth]\n{auth}\n[storage]\n{storage}\n[logging]\nlevel = info"
        );
        let mut radicale = Running::start(home.program("radicale").arg("--config").arg(home.write("config", text)));
        wait_for(|| radicale.stderr_so_far().contains("server ready") || radicale.has_ended());
        let log = radicale.stderr_so_far();
        let address = log.split("Listening on").nth(1).expect(&log).split('\'').nth(1).unwrap();
        let port = address.rsplit(':').next().unwrap().parse().unwrap();
        let login = ("me".into(), "secret".into());
        Self { _radicale: Some((radicale, home)), port, login, folder: "/me/".into(), list: String::new() }
    }

    /// Gives its path.
    pub fn make_list(&self) -> String {
        let path = format!("{}{}/", self.folder, uuid::Uuid::new_v4());
        self.make_list_at(&path);
        path
    }

    pub fn make_list_at(&self, path: &str) {
        let body = r#"<C:mkcalendar xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><set><prop><displayname>Tasks</displayname>
            <C:supported-calendar-component-set><C:comp name="VTODO"/></C:supported-calendar-component-set></prop></set></C:mkcalendar>"#;
        self.request("MKCALENDAR", path, body);
    }

    /// Gives the body of a reply that says that it went well.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: &str) -> String {
        let login = BASE64_STANDARD.encode(format!("{}:{}", self.login.0, self.login.1));
        let kind = if method == "PUT" { "text/calendar; charset=utf-8" } else { "application/xml" };
        let depth = if method == "PROPFIND" { "Depth: 1\r\n" } else { "" };
        let headers = format!(
            "Host: 127.0.0.1:{}\r\nAuthorization: Basic {login}\r\n{depth}Content-Type: {kind}\r\nContent-Length: {}",
            self.port,
            body.len()
        );
        let reply = pass_on(self.port, &format!("{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}"));
        assert!(reply[9..].starts_with('2'), "{method} {path}\n{body}\n{reply}");
        reply.split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    pub fn names(&self) -> Vec<String> {
        let listing =
            self.request("PROPFIND", &self.list, r#"<propfind xmlns="DAV:"><prop><getetag/></prop></propfind>"#);
        let document = roxmltree::Document::parse(&listing).unwrap();
        let hrefs = document.descendants().filter(|node| node.has_tag_name("href")).filter_map(|node| node.text());
        let names =
            hrefs.map(|href| percent_decode_str(href.rsplit('/').next().unwrap()).decode_utf8_lossy().into_owned());
        names.filter(|name| name.ends_with(".ics")).collect()
    }

    /// Each task by its name, as a backup of the server has it.
    pub fn backup(&self) -> Vec<(String, String)> {
        self.names().into_iter().map(|name| (name.clone(), self.get(&name))).collect()
    }

    pub fn restore(&self, backup: &[(String, String)]) {
        self.empty();
        for (name, body) in backup {
            self.put(name, body);
        }
    }

    /// Unfolded, with plain line ends.
    pub fn get(&self, name: &str) -> String {
        self.request("GET", &format!("{}{name}", self.list), "").replace("\r\n", "\n").replace("\n ", "")
    }

    #[track_caller]
    pub fn put(&self, name: &str, body: &str) {
        self.request("PUT", &format!("{}{name}", self.list), &body.replace("\r\n", "\n").replace('\n', "\r\n"));
    }

    pub fn add_task(&self, name: &str, lines: &str) {
        // Cyrus takes a UID only once in all of a user's lists.
        let uid = format!("{name}-{}", self.list.rsplit('/').nth(1).unwrap());
        let task = format!(
            "BEGIN:VCALENDAR|VERSION:2.0|PRODID:test|BEGIN:VTODO|UID:{uid}|DTSTAMP:20270101T000000Z|{lines}|END:VTODO|END:VCALENDAR|"
        );
        self.put(&format!("{name}.ics"), &task.replace('|', "\r\n"));
    }

    /// The text of the list's one item.
    #[track_caller]
    pub fn only(&self) -> String {
        let [name] = &self.names()[..] else { panic!("{:?}", self.names()) };
        self.get(name)
    }

    /// Changes the list's one item, as another program would.
    #[track_caller]
    pub fn edit(&self, change: impl Fn(&str) -> String) {
        let (old, name) = (self.only(), self.names().remove(0));
        assert_ne!(change(&old), old);
        self.put(&name, &change(&old));
    }

    pub fn empty(&self) {
        for name in self.names() {
            self.request("DELETE", &format!("{}{name}", self.list), "");
        }
    }

    /// A home that syncs with it, with a reminder for each line of arguments to `add`.
    pub fn machine(&self, lines: &[&str]) -> Home {
        let home = Home::with(lines);
        self.point(&home, self.port, &self.list, "");
        home
    }

    /// `port` may be that of a relay, and `more` has other lines for the `[sync]` table.
    pub fn point(&self, home: &Home, port: u16, path: &str, more: &str) {
        write_config(home, &format!("http://127.0.0.1:{port}{path}"), (&self.login.0, &self.login.1), more);
    }

    pub fn login(&self) -> (&str, &str) {
        (&self.login.0, &self.login.1)
    }
}

/// With the login of a private Radicale.
pub fn point_at(home: &Home, url: &str, more: &str) {
    write_config(home, url, ("me", "secret"), more);
}

fn write_config(home: &Home, url: &str, (user, password): (&str, &str), more: &str) {
    let password = home.write("password", format!("{password}\nand a second line\n"));
    home.config(&format!("[sync]\nurl = {url:?}\nuser = {user:?}\npassword_command = [\"cat\", {password:?}]\n{more}"));
}
