//! An ntfy server: one topic that the phone reads, and one beside it for the phone's replies.

use std::path::Path;
use std::time::Duration;

use chrono::DateTime;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::problem::{Problem, fail, refuse};
use crate::net::{self, Client, Login, Outage, Reply};
use crate::system::config::{Ntfy, path_in};
use crate::system::retry::Retry;
use crate::zone::Instant;

const EXAMPLE: &str = "https://ntfy.example.org/a-long-random-topic";

/// The topic of the replies is named like the main one, with this added.
const REPLIES: &str = "-replies";
const MOST_TOPIC_CHARS: usize = 64;

/// A topic's address. Whoever knows it can read the topic, so it has no `Debug` and only its server is ever shown.
#[derive(Clone)]
pub(crate) struct Address {
    /// It ends in a slash.
    pub root: Url,
    pub topic: String,
}

/// A message to publish, in the JSON form that the server takes.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Message {
    pub topic: String,
    /// A later message with this id replaces it, on the server while it is pending and on the phone.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub sequence_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    pub message: String,
    /// From 1 to 5.
    pub priority: u8,
    /// When the server is to deliver it: Unix seconds or a length of time, from 10 seconds to 3 days ahead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
}

/// A button, which has the phone post a body to an address.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Action {
    pub action: String,
    pub label: String,
    pub url: String,
    pub body: String,
    /// The phone takes the notification down once the post has gone through.
    pub clear: bool,
}

/// One line of a poll: a message, or the deletion or clearing of one.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Event {
    pub id: String,
    /// Empty on a server before 2.16.
    pub sequence_id: String,
    /// `message`, `message_delete` or `message_clear`.
    pub event: String,
    pub topic: String,
    /// When it was delivered, or is to be.
    #[serde(with = "chrono::serde::ts_seconds")]
    pub time: Instant,
    #[serde(with = "chrono::serde::ts_seconds")]
    pub expires: Instant,
    pub title: String,
    pub message: String,
    pub priority: Option<u8>,
    pub actions: Vec<Action>,
}

/// All that the server holds for the topics, including the messages that it has yet to deliver.
pub(crate) struct Poll {
    pub events: Vec<Event>,
    /// The time of the poll, by the server's clock.
    pub at: Instant,
}

/// A client for one topic and its replies.
pub(crate) struct Topic {
    pub address: Address,
    client: Client,
    now: Instant,
}

impl Address {
    pub(crate) fn read(text: &str) -> Result<Self, Problem> {
        let mut root = net::checked_url(text, "the ntfy url", EXAMPLE)?;
        let path = root.path().trim_end_matches('/').to_owned();
        let (folder, topic) = path.rsplit_once('/').unwrap_or_default();
        let is_plain = topic.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        if !is_plain || !(1..=MOST_TOPIC_CHARS).contains(&topic.len()) || root.query().is_some() {
            return Err(refuse("the ntfy url must end in a topic of up to 64 letters, digits, - and _")
                .hint(format!("like: {EXAMPLE}")));
        }
        root.set_path(&format!("{folder}/"));
        Ok(Self { root, topic: topic.to_owned() })
    }

    pub(crate) fn server(&self) -> String {
        net::server_of(&self.root)
    }

    pub(crate) fn topic_of_replies(&self) -> String {
        format!("{}{REPLIES}", &self.topic[..self.topic.len().min(MOST_TOPIC_CHARS - REPLIES.len())])
    }

    pub(crate) fn url_of(&self, path: &str) -> Url {
        let mut url = self.root.clone();
        url.set_path(&format!("{}{path}", self.root.path()));
        url
    }
}

impl Topic {
    /// Asks for the token, and makes no request yet.
    pub(crate) fn connect(
        config: &Ntfy,
        config_path: &Path,
        time_allowed: Option<Duration>,
        now: Instant,
    ) -> Result<Self, Problem> {
        let address = Address::read(&config.url)?;
        let login = match &config.token_command {
            Some(command) => Login::Token(net::secret(command, "token")?),
            None => Login::None,
        };
        let ca_file = config.ca_file.as_ref().map(|path| path_in(config_path, path));
        let client = Client::new(login, ca_file.as_deref(), time_allowed, now)?;
        Ok(Self { address, client, now })
    }

    /// The body of an error can name the topic, so it is never shown.
    fn send(&self, method: &str, url: &Url, body: &str) -> Result<Reply, Outage> {
        let reply = self.client.send(method, url, &[], body)?;
        let server = self.address.server();
        match reply.status {
            200 => Ok(reply),
            403 => {
                let problem = fail(format!("{server} does not let nudj use the topic (403)"));
                let hint = format!(
                    "set token_command in [ntfy], for a user who can read and write the topic and the one ending in {REPLIES}"
                );
                Err(Outage { problem: problem.hint(hint), retry: Retry::Seldom })
            }
            status => {
                Err(fail(format!("{server} did not take the request ({status})")).hint("check url in [ntfy]").into())
            }
        }
    }

    fn not_an_ntfy_server(&self) -> Problem {
        fail(format!("{} does not answer as an ntfy server does", self.address.server())).hint("check url in [ntfy]")
    }

    /// Polls the topic and its replies in one request.
    pub(crate) fn poll(&self) -> Result<Poll, Outage> {
        self.poll_of(&format!("{},{}", self.address.topic, self.address.topic_of_replies()))
    }

    pub(crate) fn poll_replies(&self) -> Result<Poll, Outage> {
        self.poll_of(&self.address.topic_of_replies())
    }

    fn poll_of(&self, topics: &str) -> Result<Poll, Outage> {
        let mut url = self.address.url_of(&format!("{topics}/json"));
        url.set_query(Some("poll=1&scheduled=1&since=all"));
        let reply = self.send("GET", &url, "")?;
        let mut events = Vec::new();
        for line in reply.text()?.lines() {
            let Ok(event) = serde_json::from_str(line) else { return Err(self.not_an_ntfy_server().into()) };
            events.push(event);
        }
        let at = match reply.header("date").map(DateTime::parse_from_rfc2822) {
            Some(Ok(date)) => date.to_utc(),
            _ => self.now,
        };
        Ok(Poll { events, at })
    }

    fn write(&self, method: &str, path: &str, body: &str) -> Result<Event, Outage> {
        let reply = self.send(method, &self.address.url_of(path), body)?;
        match serde_json::from_str::<Event>(reply.text()?) {
            Ok(event) if !event.id.is_empty() => Ok(event),
            _ => Err(self.not_an_ntfy_server().into()),
        }
    }

    pub(crate) fn publish(&self, message: &Message) -> Result<Event, Outage> {
        self.write("POST", "", &message.json())
    }

    /// Calls off what is pending under an id, and takes its notification off the phone.
    pub(crate) fn delete(&self, id: &str) -> Result<Event, Outage> {
        self.write("DELETE", &format!("{}/{id}", self.address.topic), "")
    }

    /// Takes a notification off the phone, and calls nothing off.
    pub(crate) fn clear(&self, id: &str) -> Result<Event, Outage> {
        self.write("PUT", &format!("{}/{id}/clear", self.address.topic), "")
    }
}

impl Message {
    pub(crate) fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl Action {
    /// A button that opens a link.
    pub(crate) fn opening(link: &str) -> Self {
        Self { action: "view".into(), label: "Open".into(), url: link.into(), ..Self::default() }
    }

    /// A button that publishes a message.
    pub(crate) fn publishing(label: String, message: &Message, address: &Address) -> Self {
        Self { action: "http".into(), label, url: address.root.to_string(), body: message.json(), clear: true }
    }
}

impl Event {
    pub(crate) fn is_a_message(&self) -> bool {
        self.event == "message"
    }

    pub(crate) fn is_a_deletion(&self) -> bool {
        self.event == "message_delete"
    }
}
