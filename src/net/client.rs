//! Sends a request, and follows it through redirects, login challenges and short waits.

use std::cell::RefCell;
use std::path::Path;
use std::time::{Duration, Instant as Stopwatch};

use chrono::DateTime;
use http_auth::PasswordClient;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};
use url::Url;

use super::address::{is_loopback, server_of, within_origin};
use super::login::Login;
use super::{proxy, tls};
use crate::base::problem::{Problem, fail};
use crate::system::retry::Retry;
use crate::zone::Instant;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the start of a reply may take. The whole of it may take four times as long.
const REPLY_TIMEOUT: Duration = Duration::from_secs(20);
const MOST_REPLY_BYTES: u64 = 32 << 20;

/// How often one request may be sent, counting redirects and retries.
const MOST_TRIES: usize = 6;

/// The longest Retry-After that is waited out. A longer one ends this sync, and holds back the next.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Client {
    agent: Agent,
    login: Login,
    /// The Digest challenge that the server last gave.
    challenge: RefCell<Option<PasswordClient>>,
    deadline: Option<Stopwatch>,
    now: Instant,
}

pub struct Reply {
    /// The address that answered, after any redirects.
    pub url: Url,
    pub status: u16,
    headers: HeaderMap,
    /// This is an error if the body is too large. The status and the headers can then still be used.
    pub body: Result<Vec<u8>, Problem>,
}

/// A failure that ends all work with a server, as opposed to a fault in one item.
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
        let bytes = self.body.as_ref().map_err(Problem::clone)?;
        str::from_utf8(bytes).map_err(|_| fail("the reply is not UTF-8"))
    }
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
        match self.deadline {
            Some(deadline) => deadline.saturating_duration_since(Stopwatch::now()),
            None => Duration::MAX,
        }
    }

    /// Returns the server's final reply, whatever its status, unless that is a refused login or says that the server is
    /// busy.
    pub fn send(&self, method: &str, url: &Url, headers: &[(&str, &str)], body: &str) -> Result<Reply, Outage> {
        let mut url = url.clone();
        let mut has_met_a_challenge = false;
        for _ in 0..MOST_TRIES {
            if self.time_left().is_zero() {
                return Err(fail("it ran out of time; the next sync goes on from there").into());
            }
            let reply = self.send_once(method, &url, headers, body)?;
            let server = server_of(&url);
            let retry_after = self.retry_after(&reply);
            let only_reads = ["GET", "PROPFIND", "REPORT"].contains(&method);
            match (reply.status, reply.header("location"), retry_after) {
                (301 | 302 | 307 | 308, Some(location), _) => url = self.redirected(method, &url, location)?,
                (303, Some(location), _) if only_reads => url = self.redirected(method, &url, location)?,
                // A nonce expires, so each request may meet one new challenge.
                (401, ..) if !has_met_a_challenge && self.take_challenge(&reply) => has_met_a_challenge = true,
                (401, ..) => return Err(Outage { problem: self.login.refusal(&server), retry: Retry::Seldom }),
                (429 | 503, _, Some(wait)) if wait <= LONGEST_WAIT.min(self.time_left()) => std::thread::sleep(wait),
                (status @ (429 | 502..=504), ..) => return Err(busy(&server, status, retry_after)),
                _ => return Ok(reply),
            }
        }
        Err(fail(format!("{} keeps redirecting, or asking to try again", server_of(&url))).into())
    }

    /// Where a redirect leads. It has to stay on the same server, except for a download with no login. That gives
    /// nothing away, so it may go on to another https server, as published calendars often do.
    fn redirected(&self, method: &str, from: &Url, location: &str) -> Result<Url, Problem> {
        let is_public = method == "GET" && matches!(self.login, Login::None);
        match from.join(location.trim()) {
            Ok(to) if is_public && to.scheme() == "https" && to.username().is_empty() && !is_loopback(&to) => Ok(to),
            _ => within_origin(from, location),
        }
    }

    /// Keeps the Digest challenge of a reply for the next requests. Returns whether there is one.
    fn take_challenge(&self, reply: &Reply) -> bool {
        let mut challenges = PasswordClient::builder();
        for value in reply.headers.get_all("www-authenticate") {
            challenges = challenges.challenges(value.to_str().unwrap_or_default());
        }
        self.challenge.replace(challenges.build().ok());
        self.challenge.borrow().is_some()
    }

    fn send_once(&self, method: &str, url: &Url, headers: &[(&str, &str)], body: &str) -> Result<Reply, Problem> {
        let mut request = Request::builder().method(method).uri(url.as_str());
        if let Some(authorization) =
            self.login.authorization(self.challenge.borrow_mut().as_mut(), method, url, body)?
        {
            request = request.header("Authorization", authorization);
        }
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let request = request.body(body).map_err(|error| unreachable(url, &error.into()))?;
        let timeout = self.time_left().min(REPLY_TIMEOUT * 4);
        let request =
            self.agent.configure_request(request).proxy(proxy::for_url(url)?).timeout_global(Some(timeout)).build();
        let response = if body.is_empty() && method != "POST" && method != "PUT" {
            self.agent.run(request.map(|_| ()))
        } else {
            self.agent.run(request)
        };
        let (head, content) = response.map_err(|error| unreachable(url, &error))?.into_parts();
        let body = match content.into_with_config().limit(MOST_REPLY_BYTES).read_to_vec() {
            Err(ureq::Error::BodyExceedsLimit(_)) => {
                Err(fail(format!("the reply is over {} MiB", MOST_REPLY_BYTES >> 20)))
            }
            Err(error) => return Err(unreachable(url, &error)),
            Ok(bytes) => Ok(bytes),
        };
        Ok(Reply { url: url.clone(), status: head.status.as_u16(), headers: head.headers, body })
    }

    /// The wait that a reply asks for. Retry-After is a number of seconds, or a date.
    fn retry_after(&self, reply: &Reply) -> Option<Duration> {
        let text = reply.header("retry-after")?;
        if let Ok(seconds) = text.trim().parse() {
            return Some(Duration::from_secs(seconds));
        }
        let date = DateTime::parse_from_rfc2822(text).ok()?.to_utc();
        Some((date - self.now).to_std().unwrap_or_default())
    }
}

/// The outage for a status of 429, 502, 503 or 504.
fn busy(server: &str, status: u16, retry_after: Option<Duration>) -> Outage {
    let cause = if status == 429 { "has had too many requests, or its quota is spent" } else { "is busy or down" };
    let retry = match retry_after {
        Some(wait) => Retry::After(wait.as_secs().try_into().unwrap_or(u32::MAX)),
        None if status == 429 => Retry::Later,
        None => Retry::AnyTime,
    };
    Outage { problem: fail(format!("{server} {cause} ({status})")), retry }
}

/// The problem for a request that got no reply.
fn unreachable(url: &Url, error: &ureq::Error) -> Problem {
    let server = server_of(url);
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
