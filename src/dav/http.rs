//! Requests to one origin, which is the only one that ever sees the password.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant as Stopwatch};

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::DateTime;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use url::{Host, Url};

use crate::base::problem::{Problem, fail, refuse};
use crate::base::text::shorten;
use crate::zone::Instant;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// For the start of a reply. The whole of it may take four times as long.
const REPLY_TIMEOUT: Duration = Duration::from_secs(20);
const MOST_REPLY_BYTES: u64 = 32 << 20;

/// Redirects and retries, together.
const MOST_TRIES: usize = 6;

/// A longer Retry-After ends this sync, and holds back the next.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Client {
    agent: Agent,
    authorization: String,
    deadline: Option<Stopwatch>,
    now: Instant,
}

pub struct Reply {
    /// After any redirects.
    pub url: Url,
    pub status: u16,
    pub etag: Option<String>,
    /// Or why it cannot be used.
    pub body: Result<String, Problem>,
}

/// What ends a sync, as opposed to what is wrong with one item.
#[derive(Debug)]
pub struct Outage {
    pub problem: Problem,
    /// How long the server has asked to be left alone.
    pub retry_after: Option<Duration>,
}

impl From<Problem> for Outage {
    fn from(problem: Problem) -> Self {
        Self { problem, retry_after: None }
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

/// The address of a folder on a server that can be trusted with a password.
pub fn checked_url(text: &str) -> Result<Url, Problem> {
    let like = "like: url = \"https://cloud.example.org/\"";
    let mut url =
        Url::parse(text.trim()).map_err(|error| refuse(format!("the sync url is not one: {error}")).hint(like))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse("the sync url holds a user or a password").hint("give them as user and password_command"));
    }
    if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
        return Err(refuse("the sync url must start with https://, as the password is sent to it").hint(like));
    }
    if !url.path().ends_with('/') {
        url.set_path(&format!("{}/", url.path()));
    }
    url.set_fragment(None);
    Ok(url)
}

fn roots(ca_file: Option<&Path>) -> Result<RootCerts, Problem> {
    let Some(path) = ca_file else { return Ok(RootCerts::PlatformVerifier) };
    let pem = std::fs::read(path).map_err(|error| refuse(format!("cannot read {}: {error}", path.display())))?;
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    let certificates: Vec<_> = ureq::tls::parse_pem(&pem).filter_map(certificate).collect();
    if certificates.is_empty() {
        return Err(refuse(format!("{} holds no certificate", path.display())).hint("ca_file is in PEM format"));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

pub struct Login<'a> {
    pub url: &'a Url,
    pub user: &'a str,
    pub password: &'a str,
    pub ca_file: Option<&'a Path>,
}

impl Client {
    /// No request outlasts `time_allowed` from now.
    pub fn new(login: &Login, time_allowed: Option<Duration>, now: Instant) -> Result<Self, Problem> {
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds with no more than a C compiler"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(provider))
            .root_certs(roots(login.ca_file)?);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(login.url)))
            .user_agent(concat!("nudj/", env!("CARGO_PKG_VERSION")))
            .allow_non_standard_methods(true)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(REPLY_TIMEOUT))
            .timeout_global(Some(REPLY_TIMEOUT * 4));
        let authorization = format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", login.user, login.password)));
        let deadline = time_allowed.map(|time| Stopwatch::now() + time);
        Ok(Self { agent: config.build().new_agent(), authorization, deadline, now })
    }

    pub fn send(&self, method: &str, url: &Url, headers: &[(&str, &str)], body: &str) -> Result<Reply, Outage> {
        let (mut url, server) = (url.clone(), url.origin().ascii_serialization());
        for _ in 0..MOST_TRIES {
            if self.deadline.is_some_and(|deadline| Stopwatch::now() > deadline) {
                return Err(fail("it ran out of time; the next sync goes on from there").into());
            }
            let (reply, replied) =
                self.once(method, &url, headers, body).map_err(|error| unreachable(&server, &error))?;
            let header = |name| replied.get(name).and_then(|value| value.to_str().ok());
            match (reply.status, header("location"), header("retry-after").and_then(|text| self.wait(text))) {
                (301 | 302 | 307 | 308, Some(location), _) => url = within_origin(&url, location)?,
                (401, ..) => {
                    let cause = format!("{server} refused the user or the password (401)");
                    return Err(fail(cause)
                        .hint("check user and password_command; you may need an app password")
                        .into());
                }
                (429 | 503, _, Some(wait)) if wait <= LONGEST_WAIT => std::thread::sleep(wait),
                (status @ (429 | 502..=504), _, retry_after) => {
                    return Err(Outage { problem: fail(format!("{server} is busy or down ({status})")), retry_after });
                }
                _ => return Ok(reply),
            }
        }
        Err(fail(format!("{server} keeps redirecting, or asking to try again")).into())
    }

    fn once(
        &self,
        method: &str,
        url: &Url,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<(Reply, HeaderMap), ureq::Error> {
        let request = Request::builder().method(method).uri(url.as_str()).header("Authorization", &self.authorization);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response =
            if body.is_empty() { self.agent.run(request.body(())?) } else { self.agent.run(request.body(body)?) };
        let (head, content) = response?.into_parts();
        let body = match content.into_with_config().limit(MOST_REPLY_BYTES).read_to_vec() {
            Err(ureq::Error::BodyExceedsLimit(_)) => {
                Err(fail(format!("the reply is over {} MiB", MOST_REPLY_BYTES >> 20)))
            }
            bytes => String::from_utf8(bytes?).map_err(|_| fail("the reply is not UTF-8")),
        };
        let etag = head.headers.get("etag").and_then(|value| value.to_str().ok()).map(str::to_owned);
        Ok((Reply { url: url.clone(), status: head.status.as_u16(), etag, body }, head.headers))
    }

    /// Retry-After is a number of seconds, or a date.
    fn wait(&self, text: &str) -> Option<Duration> {
        let until =
            || Some((DateTime::parse_from_rfc2822(text).ok()?.to_utc() - self.now).to_std().unwrap_or_default());
        text.trim().parse().ok().map(Duration::from_secs).or_else(until)
    }
}

/// Where a redirect or an href leads, unless that is to another server.
pub fn within_origin(from: &Url, reference: &str) -> Result<Url, Problem> {
    let to = from.join(reference.trim()).ok().filter(|to| to.origin() == from.origin() && to.username().is_empty());
    to.ok_or_else(|| {
        fail(format!("the server points to another, which is not given the password: {}", shorten(reference, 200)))
            .hint("if you trust that one, make it the sync url")
    })
}

fn unreachable(server: &str, error: &ureq::Error) -> Problem {
    let is_tls = match error {
        ureq::Error::Io(error) => error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()),
        error => matches!(error, ureq::Error::Rustls(_)),
    };
    match error {
        ureq::Error::Timeout(_) => fail(format!("{server} did not answer in time")),
        _ if is_tls => fail(format!("no secure connection to {server}: {error}"))
            .hint("for a server with a certificate authority of its own, set ca_file"),
        _ => fail(format!("cannot reach {server}: {error}")),
    }
}
