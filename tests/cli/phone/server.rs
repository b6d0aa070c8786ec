//! A private ntfy server behind a relay, and a phone that reads it and presses its buttons.
//!
//! The server has no clock that a test could set. So the relay keeps each message's time by the test's clock: it has
//! the server hold what is delayed, publishes that when the test has reached its time, and rewrites the times in each
//! reply.

use std::collections::{BTreeMap, HashMap};
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use chrono::{DateTime, NaiveDate, Utc};
use serde_json::{Value, json};

use crate::deadline::{DEADLINE, Running, wait_for};
use crate::home::{Home, winter};
use crate::relay::{Relay, pass_on, reply};

pub const TOPIC: &str = "hush-hush-topic";

const EXPIRES_AFTER: i64 = 12 * 3600;

pub struct Ntfy {
    process: Option<Running>,
    home: Home,
    pub relay: Relay,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    socket: PathBuf,
    /// `None` leaves the server's own clock.
    now: Option<i64>,
    /// The id and the time that each of the server's events is shown with.
    shown_as: HashMap<String, (String, i64)>,
    /// How many messages the server has taken on each day.
    pub taken: BTreeMap<NaiveDate, usize>,
    /// What the phone has been sent, in order.
    delivered: Vec<Value>,
}

pub fn instant(time: &str) -> DateTime<Utc> {
    if time.contains('T') { time.to_owned() } else { winter(time) }.parse().unwrap()
}

impl State {
    /// `None` if the server is down or stuck.
    fn ask(&self, method_and_path: &str, headers: &str, body: &str) -> Option<(u16, String)> {
        let (mut stream, mut answer) = (UnixStream::connect(&self.socket).ok()?, String::new());
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        stream.set_write_timeout(Some(DEADLINE)).unwrap();
        write!(stream, "{method_and_path} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len()).ok()?;
        stream.read_to_string(&mut answer).ok()?;
        Some((answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned()))
    }

    fn shown(&self, mut event: Value) -> Value {
        if let Some((id, time)) = self.shown_as.get(event["id"].as_str().unwrap()) {
            (event["id"], event["time"], event["expires"]) = (json!(id), json!(time), json!(time + EXPIRES_AFTER));
        }
        event
    }

    /// The server writes to its cache just after it replies.
    fn held(&self, awaited: Option<&Value>) -> Vec<Value> {
        let mut events = Vec::new();
        wait_for(|| {
            let (_, lines) = self
                .ask(&format!("GET /{TOPIC},{TOPIC}-replies/json?poll=1&scheduled=1"), "", "")
                .expect("ntfy did not reply");
            events = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
            awaited.is_none_or(|awaited| events.iter().any(|event| event["id"] == *awaited))
        });
        events
    }

    pub fn serve(&mut self, request: &str) -> String {
        let (head, body) = request.split_once("\r\n\r\n").unwrap();
        let line = head.split(" HTTP/").next().unwrap();
        let login = head
            .lines()
            .find(|line| line.starts_with("authorization"))
            .map(|line| format!("{line}\r\n"))
            .unwrap_or_default();
        let Some(now) = self.now else {
            let Some((status, answer)) = self.ask(line, &login, body) else { return String::new() };
            return reply(status, &format!("Date: {}\r\n", Utc::now().to_rfc2822()), &answer);
        };
        let (mut body, mut time) = (body.to_owned(), now);
        if let Ok(mut message) = serde_json::from_str::<Value>(&body)
            && let Some(delay) = message["delay"].as_str()
        {
            let number: i64 = delay.trim_end_matches(['s', 'h']).parse().unwrap();
            time = if delay.ends_with('h') {
                now + number * 3600
            } else if delay.ends_with('s') {
                now + number
            } else {
                number
            };
            if !(10..=72 * 3600).contains(&(time - now)) {
                return reply(400, "", "");
            }
            message["delay"] = json!("71h");
            body = message.to_string();
        }
        let Some((status, answer)) = self.ask(line, &login, &body) else { return String::new() };
        let today = DateTime::from_timestamp(now, 0).unwrap();
        let mut lines = String::new();
        for line in answer.lines().filter(|_| status == 200) {
            let event: Value = serde_json::from_str(line).unwrap();
            if !request.starts_with("GET") {
                let id = event["id"].as_str().unwrap().to_owned();
                self.shown_as.insert(id.clone(), (id, time));
                *self.taken.entry(today.date_naive()).or_default() += 1;
                if time == now && event["topic"] == TOPIC {
                    self.delivered.push(self.shown(event.clone()));
                }
            }
            let event = self.shown(event);
            if event["expires"].as_i64().is_none_or(|expires| expires > now) {
                lines += &format!("{event}\n");
            }
        }
        reply(status, &format!("Date: {}\r\n", today.to_rfc2822()), &lines)
    }

    fn deliver_through(&mut self, now: i64) {
        let is_pending = |event: &Value| event["time"].as_i64().unwrap() > Utc::now().timestamp() + 60;
        let mut due: Vec<Value> =
            self.held(None).into_iter().filter(is_pending).map(|event| self.shown(event)).collect();
        due.retain(|event| event["time"].as_i64().unwrap() <= now && event["topic"] == TOPIC);
        due.sort_by_key(|event| event["time"].as_i64());
        for event in due {
            let (_, answer) = self.ask("POST /", "", &event.to_string()).unwrap();
            let new: Value = serde_json::from_str(&answer).unwrap();
            self.held(Some(&new["id"]));
            let shown_as = (event["id"].as_str().unwrap().to_owned(), event["time"].as_i64().unwrap());
            self.shown_as.insert(new["id"].as_str().unwrap().to_owned(), shown_as);
            self.delivered.push(event);
        }
        self.now = Some(now);
    }
}

impl Ntfy {
    /// It is 10:00 on 13 January, as in a new home.
    pub fn start() -> Self {
        let ntfy = Self::on_its_own_clock("");
        ntfy.at("01-13 10:00");
        ntfy
    }

    /// `settings` are more lines for its config file.
    pub fn on_its_own_clock(settings: &str) -> Self {
        let (home, relay) = (Home::new(), Relay::to(0));
        let state = Arc::new(Mutex::new(State { socket: home.path("socket"), ..State::default() }));
        let mut ntfy = Self { home, process: None, relay, state };
        ntfy.restart(settings);
        ntfy.intercept(|request, server| server.serve(request));
        ntfy
    }

    pub fn restart(&mut self, settings: &str) {
        self.stop();
        let (socket, cache) = (self.home.path("socket"), self.home.path("cache.db"));
        let _ = std::fs::remove_file(&socket);
        let own = format!(
            "listen-http: \"-\"\nlisten-unix: {socket:?}\ncache-file: {cache:?}\nvisitor-request-limit-burst: 1000000"
        );
        let config = self.home.write("server.yml", format!("{own}\n{settings}"));
        let program = std::env::var("NUDJ_TEST_NTFY").unwrap_or("ntfy".into());
        let mut command = self.home.program(program);
        self.process = Some(Running::start(command.args(["serve", "--config"]).arg(config)));
        wait_for(|| UnixStream::connect(&socket).is_ok());
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn intercept(&self, mut handler: impl FnMut(&str, &mut State) -> String + Send + 'static) {
        let state = self.state.clone();
        self.relay.handle(move |request, _| handler(request, &mut state.lock().unwrap()));
    }

    pub fn at(&self, time: &str) -> &Self {
        self.state().deliver_through(instant(time).timestamp());
        self
    }

    pub fn root(&self) -> String {
        format!("http://127.0.0.1:{}", self.relay.port)
    }

    /// `top` and `more` are other lines for the top of the config file, and for its `[ntfy]` table.
    pub fn point(&self, home: &Home, top: &str, more: &str) {
        home.config(&format!(
            "via = [\"ntfy\"]\nsummary = false\n{top}\n[ntfy]\nurl = \"{}/{TOPIC}\"\n{more}",
            self.root()
        ));
    }

    pub fn machine(&self, lines: &[&str]) -> Home {
        let home = Home::new();
        self.point(&home, "", "");
        for line in lines {
            home.ok(&format!("add {line}"));
        }
        home
    }

    /// All that the server holds, by its own clock.
    pub fn held(&self) -> Vec<Value> {
        self.state().held(None)
    }

    /// The time and the title of each message that has rung the phone, like `01-13 11:01 Pill`.
    pub fn rings(&self) -> Vec<String> {
        let line = |event: &Value| {
            let time = DateTime::from_timestamp(event["time"].as_i64().unwrap(), 0).unwrap();
            format!(
                "{} {}",
                time.with_timezone(&chrono_tz::America::New_York).format("%m-%d %H:%M"),
                event["title"].as_str().unwrap()
            )
        };
        self.state().delivered.iter().filter(|event| event["event"] == "message").map(line).collect()
    }

    /// The notifications that the phone shows.
    pub fn screen(&self) -> Vec<Value> {
        let mut screen: Vec<Value> = Vec::new();
        for event in &self.state().delivered {
            screen.retain(|shown| shown["sequence_id"] != event["sequence_id"]);
            screen.extend((event["event"] == "message").then(|| event.clone()));
        }
        screen
    }

    pub fn post(&self, path: &str, body: &str) -> u16 {
        let request = format!("POST {path} HTTP/1.1\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        pass_on(self.relay.port, &request)[9..12].parse().unwrap()
    }

    /// As the app does: it posts the action's body to its address, and then takes the notification down.
    #[track_caller]
    pub fn press(&self, message: &Value, label: &str) {
        let is_it = |action: &&Value| action["label"].as_str().unwrap().starts_with(label);
        let action = message["actions"].as_array().unwrap().iter().find(is_it).unwrap();
        assert_eq!((&action["action"], &action["clear"]), (&json!("http"), &json!(true)));
        let path = action["url"].as_str().unwrap().strip_prefix(&self.root()).unwrap();
        assert_eq!(self.post(path, action["body"].as_str().unwrap()), 200);
        self.state().delivered.push(json!({ "event": "pressed", "sequence_id": message["sequence_id"] }));
    }

    #[track_caller]
    pub fn press_the_last(&self, label: &str) {
        self.press(&self.screen().pop().unwrap(), label);
    }
}
