//! A private Radicale, and a relay in front of it that can count, change and drop what passes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};

use crate::home::{Home, wait_for};

/// "me:secret", as Basic authentication spells it.
const LOGIN: &str = "Authorization: Basic bWU6c2VjcmV0";

pub const LIST: &str = "/me/tasks/";

pub struct Server {
    home: Home,
    process: Child,
    pub port: u16,
}

impl Server {
    pub fn start() -> Self {
        let server = Self::with("");
        server.make_list(LIST);
        server
    }

    /// `settings` are more lines for its `[server]` section.
    pub fn with(settings: &str) -> Self {
        let home = Home::new();
        let (users, folder) = (home.write("users", "me:secret\n"), home.path("collections"));
        let auth =
            format!("type = htpasswd\nhtpasswd_filename = {}\nhtpasswd_encryption = plain\ndelay = 0", users.display());
        let storage = format!("filesystem_folder = {}", folder.display());
        let text = format!(
            "[server]\nhosts = 127.0.0.1:0\n{settings}\n[auth]\n{auth}\n[storage]\n{storage}\n[logging]\nlevel = info"
        );
        let log = std::fs::File::create(home.path("log")).unwrap();
        let mut command = home.program("radicale");
        let process = command.arg("--config").arg(home.write("config", text)).stdout(Stdio::null()).stderr(log).spawn();
        let mut server = Self { home, process: process.unwrap(), port: 0 };
        wait_for(|| server.home.read("log").contains("server ready") || server.process.try_wait().unwrap().is_some());
        let log = server.home.read("log");
        let address = log.split("Listening on").nth(1).expect(&log).split('\'').nth(1).unwrap();
        server.port = address.rsplit(':').next().unwrap().parse().unwrap();
        server
    }

    pub fn make_list(&self, path: &str) {
        let body = r#"<C:mkcalendar xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><set><prop>
            <displayname>Tasks</displayname></prop></set></C:mkcalendar>"#;
        assert_eq!(self.request("MKCALENDAR", path, body).0, 201);
    }

    fn request(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let request = format!("{method} {path} HTTP/1.1\r\n{LOGIN}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let reply = pass_on(self.port, &request);
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    pub fn names(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.home.path(&format!("collections/collection-root{LIST}"))).unwrap();
        files
            .map(|file| file.unwrap().file_name().into_string().unwrap())
            .filter(|name| !name.starts_with('.'))
            .collect()
    }

    /// Unfolded, with plain line ends.
    pub fn get(&self, name: &str) -> String {
        self.request("GET", &format!("{LIST}{name}"), "").1.replace("\r\n ", "").replace("\r\n", "\n")
    }

    #[track_caller]
    pub fn put(&self, name: &str, body: &str) {
        assert_eq!(self.request("PUT", &format!("{LIST}{name}"), body).0, 201, "{body}");
    }

    pub fn add_task(&self, uid: &str, lines: &str) {
        let task =
            format!("BEGIN:VCALENDAR|VERSION:2.0|PRODID:test|BEGIN:VTODO|UID:{uid}|{lines}|END:VTODO|END:VCALENDAR|");
        self.put(&format!("{uid}.ics"), &task.replace('|', "\r\n"));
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
        self.names().iter().for_each(|name| assert_eq!(self.request("DELETE", &format!("{LIST}{name}"), "").0, 200));
    }

    /// A home that syncs with it, with a reminder for each line of arguments to `add`.
    pub fn machine(&self, lines: &[&str]) -> Home {
        let home = Home::with(lines);
        point(&home, self.port, LIST, "");
        home
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

pub fn point(home: &Home, port: u16, path: &str, more: &str) {
    point_at(home, &format!("http://127.0.0.1:{port}{path}"), more);
}

pub fn point_at(home: &Home, url: &str, more: &str) {
    let password = home.write("password", "secret\nand a second line\n");
    home.config(&format!("[sync]\nurl = {url:?}\nuser = \"me\"\npassword_command = [\"cat\", {password:?}]\n{more}"));
}

/// Radicale closes the connection after each reply.
fn pass_on(port: u16, request: &str) -> String {
    let (mut stream, mut reply) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
    stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut reply)).unwrap();
    reply
}

/// Gives the reply to a request, and can ask the server for one. An empty reply drops the connection.
type Handler = Box<dyn FnMut(&str, &dyn Fn(&str) -> String) -> String + Send>;

pub struct Relay {
    pub port: u16,
    state: Arc<Mutex<(Handler, Vec<String>)>>,
}

impl Relay {
    pub fn to(server_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let handler: Handler = Box::new(|request, server| server(request));
        let relay =
            Self { port: listener.local_addr().unwrap().port(), state: Arc::new(Mutex::new((handler, Vec::new()))) };
        let state = Arc::downgrade(&relay.state);
        std::thread::spawn(move || {
            for (mut stream, state) in listener.incoming().map_while(|stream| stream.ok().zip(state.upgrade())) {
                let (request, mut state) = (read_request(&stream), state.lock().unwrap());
                state.1.push(request.split(' ').next().unwrap().to_owned());
                let _ = stream.write_all(state.0(&request, &|request| pass_on(server_port, request)).as_bytes());
            }
        });
        relay
    }

    pub fn handle(&self, handler: impl FnMut(&str, &dyn Fn(&str) -> String) -> String + Send + 'static) {
        self.state.lock().unwrap().0 = Box::new(handler);
    }

    pub fn pass_all(&self) {
        self.handle(|request, server| server(request));
    }

    /// The methods of the requests since this was last asked.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().1)
    }
}

fn read_request(stream: &TcpStream) -> String {
    let (mut reader, mut request) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut request).is_ok_and(|bytes| bytes > 2) {}
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let _ = reader.take(length.unwrap_or(0)).read_to_string(&mut request);
    request
}

/// `headers` each end in a line break.
pub fn reply(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.0 {status} X\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}
