//! The one HTTP client. It speaks https, or plain http to this machine, and a login goes to its own server alone.
//!
//! An address can itself be a secret, so no error has more of one than its server.

mod proxy;
mod secret;
mod tls;

use std::cell::RefCell;
use std::path::Path;
use std::time::{Duration, Instant as Stopwatch};

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::DateTime;
use http_auth::{PasswordClient, PasswordParams};
use ureq::Agent;
use ureq::http::{HeaderMap, Request};
use url::{Host, Position, Url};

pub use secret::secret;

use crate::base::problem::{Problem, fail, refuse};
use crate::system::retry::Retry;
use crate::zone::Instant;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// For the start of a reply. The whole of it may take four times as long.
const REPLY_TIMEOUT: Duration = Duration::from_secs(20);
const MOST_REPLY_BYTES: u64 = 32 << 20;

/// Redirects and retries, together.
const MOST_TRIES: usize = 6;

/// A longer Retry-After ends this sync, and holds back the next.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub enum Login {
    None,
    Token(String),
    /// Basic, or Digest if the server asks for that.
    Password {
        user: String,
        password: String,
    },
}

pub struct Client {
    agent: Agent,
    login: Login,
    /// The Digest challenge that the server last gave.
    challenge: RefCell<Option<PasswordClient>>,
    deadline: Option<Stopwatch>,
    now: Instant,
}

pub struct Reply {
    /// After any redirects.
    pub url: Url,
    pub status: u16,
    headers: HeaderMap,
    /// Or why it cannot be used.
    pub body: Result<Vec<u8>, Problem>,
}

/// What ends the work with a server, as opposed to what is wrong with one item.
#[derive(Debug)]
pub struct Outage {
    pub problem: Problem,
    pub retry: Retry,
}

impl From<Problem> for Outage {
    fn from(problem: Problem) -> Self {
        Self { problem, retry: Retry::AnyTime }
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn text(&self) -> Result<&str, Problem> {
        str::from_utf8(self.body.as_ref().map_err(Problem::clone)?).map_err(|_| fail("the reply is not UTF-8"))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Like `https://cloud.example.org`.
pub fn server_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// An address that can be trusted with a secret. `name` is what the user knows it as, and `like` is an example.
pub fn checked_url(text: &str, name: &str, like: &str) -> Result<Url, Problem> {
    let like = format!("like: {like}");
    let mut url = Url::parse(text.trim()).map_err(|error| refuse(format!("{name} is not one: {error}")).hint(&like))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse(format!("{name} holds a user or a password")));
    }
    if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
        return Err(
            refuse(format!("{name} must start with https://, so that nobody on the way can read along")).hint(like)
        );
    }
    url.set_fragment(None);
    Ok(url)
}

/// Where a redirect or an href leads, unless that is to another server.
pub fn within_origin(from: &Url, reference: &str) -> Result<Url, Problem> {
    let to = from.join(reference.trim()).map_err(|_| fail("the server points to an address that is not one"))?;
    if to.origin() != from.origin() || !to.username().is_empty() {
        let cause = format!("the server points to another, which is not given the password: {}", server_of(&to));
        return Err(fail(cause).hint("if you trust that one, make it the url"));
    }
    Ok(to)
}

impl Client {
    /// No request outlasts `time_allowed` from now.
    pub fn new(
        login: Login,
        ca_file: Option<&Path>,
        time_allowed: Option<Duration>,
        now: Instant,
    ) -> Result<Self, Problem> {
        let config = Agent::config_builder()
            .user_agent(concat!("nudj/", env!("CARGO_PKG_VERSION")))
            .allow_non_standard_methods(true)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(REPLY_TIMEOUT));
        let deadline = time_allowed.map(|time| Stopwatch::now() + time);
        Ok(Self { agent: tls::agent(config, ca_file)?, login, challenge: RefCell::default(), deadline, now })
    }

    fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Stopwatch::now()))
    }

    pub fn send(&self, method: &str, url: &Url, headers: &[(&str, &str)], body: &str) -> Result<Reply, Outage> {
        let mut url = url.clone();
        let mut has_met_a_challenge = false;
        for _ in 0..MOST_TRIES {
            if self.time_left().is_zero() {
                return Err(fail("it ran out of time; the next sync goes on from there").into());
            }
            let (reply, server) = (self.once(method, &url, headers, body)?, server_of(&url));
            let retry_after = reply.header("retry-after").and_then(|text| self.wait(text));
            let only_reads = ["GET", "PROPFIND", "REPORT"].contains(&method);
            match (reply.status, reply.header("location"), retry_after) {
                (301 | 302 | 307 | 308, Some(location), _) => url = self.redirected(method, &url, location)?,
                (303, Some(location), _) if only_reads => url = self.redirected(method, &url, location)?,
                // A nonce expires, so each request may meet one new challenge.
                (401, ..) if !has_met_a_challenge && self.take_challenge(&reply) => has_met_a_challenge = true,
                (401, ..) => return Err(Outage { problem: self.login.refusal(&server), retry: Retry::Seldom }),
                (429 | 503, _, Some(wait)) if wait <= LONGEST_WAIT.min(self.time_left()) => std::thread::sleep(wait),
                (status @ (429 | 502..=504), ..) => {
                    let cause = if status == 429 {
                        "has had too many requests, or its quota is spent"
                    } else {
                        "is busy or down"
                    };
                    let problem = fail(format!("{server} {cause} ({status})"));
                    let seconds = retry_after.map(|wait| wait.as_secs().try_into().unwrap_or(u32::MAX));
                    let unsaid = if status == 429 { Retry::Later } else { Retry::AnyTime };
                    return Err(Outage { problem, retry: seconds.map_or(unsaid, Retry::After) });
                }
                _ => return Ok(reply),
            }
        }
        Err(fail(format!("{} keeps redirecting, or asking to try again", server_of(&url))).into())
    }

    /// A download with no login gives nothing away, so it may go on to another https server. Published calendars do that.
    fn redirected(&self, method: &str, from: &Url, location: &str) -> Result<Url, Problem> {
        let is_public = method == "GET" && matches!(self.login, Login::None);
        match from.join(location.trim()) {
            Ok(to) if is_public && to.scheme() == "https" && to.username().is_empty() && !is_loopback(&to) => Ok(to),
            _ => within_origin(from, location),
        }
    }

    /// Says whether the server has asked for a Digest login.
    fn take_challenge(&self, reply: &Reply) -> bool {
        let mut challenges = PasswordClient::builder();
        for value in reply.headers.get_all("www-authenticate") {
            challenges = challenges.challenges(value.to_str().unwrap_or_default());
        }
        self.challenge.replace(challenges.build().ok());
        self.challenge.borrow().is_some()
    }

    fn authorization(&self, method: &str, url: &Url, body: &str) -> Result<Option<String>, Problem> {
        let (user, password) = match &self.login {
            Login::None => return Ok(None),
            Login::Token(token) => return Ok(Some(format!("Bearer {token}"))),
            Login::Password { user, password } => (user, password),
        };
        let mut challenge = self.challenge.borrow_mut();
        let Some(challenge) = challenge.as_mut() else {
            return Ok(Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))));
        };
        let uri = &url[Position::BeforePath..];
        let request = PasswordParams { username: user, password, uri, method, body: Some(body.as_bytes()) };
        challenge.respond(&request).map(Some).map_err(|cause| fail(format!("the Digest login cannot be made: {cause}")))
    }

    fn once(&self, method: &str, url: &Url, headers: &[(&str, &str)], body: &str) -> Result<Reply, Problem> {
        let unreachable = |error: ureq::Error| unreachable(&server_of(url), &error);
        let mut request = Request::builder().method(method).uri(url.as_str());
        if let Some(authorization) = self.authorization(method, url, body)? {
            request = request.header("Authorization", authorization);
        }
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let request = request.body(body).map_err(|error| unreachable(error.into()))?;
        let timeout = self.time_left().min(REPLY_TIMEOUT * 4);
        let request =
            self.agent.configure_request(request).proxy(proxy::for_url(url)?).timeout_global(Some(timeout)).build();
        let response = if body.is_empty() && method != "POST" && method != "PUT" {
            self.agent.run(request.map(|_| ()))
        } else {
            self.agent.run(request)
        };
        let (head, content) = response.map_err(unreachable)?.into_parts();
        let body = match content.into_with_config().limit(MOST_REPLY_BYTES).read_to_vec() {
            Err(ureq::Error::BodyExceedsLimit(_)) => {
                Err(fail(format!("the reply is over {} MiB", MOST_REPLY_BYTES >> 20)))
            }
            bytes => Ok(bytes.map_err(unreachable)?),
        };
        Ok(Reply { url: url.clone(), status: head.status.as_u16(), headers: head.headers, body })
    }

    /// Retry-After is a number of seconds, or a date.
    fn wait(&self, text: &str) -> Option<Duration> {
        if let Ok(seconds) = text.trim().parse() {
            return Some(Duration::from_secs(seconds));
        }
        Some((DateTime::parse_from_rfc2822(text).ok()?.to_utc() - self.now).to_std().unwrap_or_default())
    }
}

impl Login {
    fn refusal(&self, server: &str) -> Problem {
        match self {
            Self::None => fail(format!("{server} needs a login (401)")),
            Self::Token(_) => {
                fail(format!("{server} refused the token (401)")).hint("check token_command, and then: nudj sync")
            }
            Self::Password { .. } => fail(format!("{server} refused the user or the password (401)"))
                .hint("check user and password_command, as you may need an app password, and try again"),
        }
    }
}

fn unreachable(server: &str, error: &ureq::Error) -> Problem {
    let is_tls = match error {
        ureq::Error::Io(error) => error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()),
        error => matches!(error, ureq::Error::Rustls(_)),
    };
    match error {
        ureq::Error::Timeout(_) => fail(format!("{server} did not answer in time")),
        ureq::Error::BadUri(_) => fail(format!("cannot reach {server}: the address is not a valid one")),
        _ if is_tls => fail(format!("no secure connection to {server}: {error}"))
            .hint("for a server with a certificate of its own making, put that in a file and set ca_file"),
        _ => fail(format!("cannot reach {server}: {error}")),
    }
}
