//! Reads a followed source: an address, a file, a folder or a command.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use url::Url;

use crate::app::import::files::{self, Document, Opened};
use crate::base::problem::{Problem, fail, refuse};
use crate::net::{self, Client, Login, Outage, Reply};
use crate::store::SourceVersion;
use crate::system::child::{self, ChildError, Limits};
use crate::system::config::{Follow, path_in};
use crate::system::context::Context;

const COMMAND_LIMITS: Limits = Limits { time: Duration::from_secs(60), bytes: files::MOST_BYTES + 1 };

pub(super) enum Source<'a> {
    Address(Url),
    Path(PathBuf),
    Command(&'a [String]),
}

pub(super) struct Content {
    pub documents: Vec<Document>,
    pub version: SourceVersion,
}

pub(super) fn is_an_address(source: &str) -> bool {
    source.contains("://")
}

impl<'a> Source<'a> {
    /// The source that a table of the config file names.
    pub(super) fn of(follow: &'a Follow, context: &Context) -> Result<Self, Problem> {
        let Some(source) = &follow.source else { return Ok(Self::Command(&follow.command)) };
        let Some((scheme, rest)) = source.trim().split_once("://") else {
            return Ok(Self::Path(path_in(&context.config_path, Path::new(source))));
        };
        let scheme = if scheme.to_lowercase().starts_with("webcal") { "https" } else { scheme };
        let checked = net::checked_url(&format!("{scheme}://{rest}"), "the address", "https://example.org/work.ics");
        checked.map(Self::Address).map_err(|problem| problem.hint("a login is given by --user and --password-command"))
    }

    /// How to name it to the user. The path of an address and the arguments of a command are left out, as they may be
    /// secret.
    pub(super) fn label(&self) -> String {
        match self {
            Self::Address(url) => format!("{}/…", net::server_of(url)),
            Self::Path(path) => path.display().to_string(),
            Self::Command(words) => format!("{} …", words[0]),
        }
    }

    /// Its content, or `None` if it is still at the `known` version.
    pub(super) fn read(
        &self,
        follow: &Follow,
        known: Option<&SourceVersion>,
        time_allowed: Option<Duration>,
        context: &Context,
    ) -> Result<Option<Content>, Outage> {
        let mut version = SourceVersion::default();
        let documents = match self {
            Self::Address(url) => {
                let reply = download(url, follow, known, time_allowed, context)?;
                if reply.status == 304 && known.is_some() {
                    return Ok(None);
                }
                version.etag = reply.header("etag").map(str::to_owned);
                version.last_modified = reply.header("last-modified").map(str::to_owned);
                documents_in(reply)?
            }
            Self::Path(path) if path.is_dir() => files::in_folder(path)?,
            // Only a regular file is opened, since a named pipe would hold up every sync.
            Self::Path(path) if !path.is_file() => {
                return Err(refuse("there is no such file or folder")
                    .hint("give a file, a folder, or an address that starts with https://")
                    .into());
            }
            Self::Path(path) => Opened::path(path)?.documents()?,
            Self::Command(words) => files::in_bytes(&output_of(words)?)?,
        };
        let mut hasher = DefaultHasher::new();
        for document in &documents {
            document.bytes.hash(&mut hasher);
        }
        version.digest = format!("{:x}", hasher.finish());
        let is_known = known.is_some_and(|known| known.digest == version.digest);
        Ok(if is_known { None } else { Some(Content { documents, version }) })
    }
}

fn download(
    url: &Url,
    follow: &Follow,
    known: Option<&SourceVersion>,
    time_allowed: Option<Duration>,
    context: &Context,
) -> Result<Reply, Outage> {
    let login = match &follow.user {
        Some(user) => {
            Login::Password { user: user.clone(), password: net::secret(&follow.password_command, "password")? }
        }
        None => Login::None,
    };
    let ca_file = follow.ca_file.as_ref().map(|path| path_in(&context.config_path, path));
    let mut headers = vec![("Accept", "text/calendar, text/vcard, */*;q=0.1")];
    match known {
        Some(SourceVersion { etag: Some(etag), .. }) => headers.push(("If-None-Match", etag)),
        Some(SourceVersion { last_modified: Some(time), .. }) => headers.push(("If-Modified-Since", time)),
        _ => {}
    }
    Client::new(login, ca_file.as_deref(), time_allowed, context.now())?.send("GET", url, &headers, "")
}

fn documents_in(reply: Reply) -> Result<Vec<Document>, Problem> {
    let server = net::server_of(&reply.url);
    match reply.status {
        200 => {}
        403 | 404 | 410 => {
            let cause = format!("{server} has no calendar for this address ({})", reply.status);
            return Err(fail(cause).hint("a private address stops working once it is reset; copy it again"));
        }
        status => return Err(fail(format!("{server} answered with an error ({status})"))),
    }
    let content_type = reply.header("content-type").unwrap_or_default().to_lowercase();
    let charset = charset_in(&content_type).unwrap_or(UTF_8);
    let mut bytes = reply.body?;
    // Servers declare their default charset even for a file in UTF-8, so it counts only for one that is not.
    if charset != UTF_8 && str::from_utf8(&bytes).is_err() {
        bytes = charset.decode(&bytes).0.into_owned().into_bytes();
    }
    files::in_bytes(&bytes)
}

fn charset_in(content_type: &str) -> Option<&'static Encoding> {
    let label = content_type.split(';').find_map(|parameter| parameter.trim().strip_prefix("charset="))?;
    Encoding::for_label(label.trim_matches('"').as_bytes())
}

/// Runs a command, and returns what it prints. Its stderr is dropped, since that may hold a private address.
fn output_of(words: &[String]) -> Result<Vec<u8>, Problem> {
    let program = &words[0];
    let mut command = Command::new(program);
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
    let cause = match child::run(&mut command, Vec::new(), &COMMAND_LIMITS) {
        Ok(ended) if ended.status.success() => match ended.stdout.bytes() {
            (bytes, true) => return Ok(bytes),
            (_, false) => format!("{program} ended before its output did"),
        },
        Ok(ended) => format!("{program} failed ({})", ended.status),
        Err(ChildError::CannotRun(error)) => format!("cannot run {program}: {error}"),
        Err(ChildError::TimedOut) => format!("{program} did not end in {} seconds", COMMAND_LIMITS.time.as_secs()),
    };
    Err(fail(cause).hint("to see why, run the command by hand"))
}
