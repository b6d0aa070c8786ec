//! Lists, reads and writes the items of a CalDAV task list. An item's name is the last part of its path.

mod discover;
mod xml;

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

pub use discover::Found;

use crate::base::problem::{Problem, fail};
use crate::base::text::markup;
use crate::net::{self, Client, Outage, Reply};
use xml::Multistatus;

const NAMESPACES: &str = r#"xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav""#;

/// The most parts of a truncated listing that are followed, and the most items in all.
const MOST_PAGES: usize = 2000;
const MOST_ITEMS: usize = 200_000;

/// What is escaped in an item's name. Cyrus refuses `[`, `]`, `|` and `^`, which an address may otherwise have.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'@');

/// What a sync needs of a server.
pub trait TaskList {
    fn address(&self) -> &str;

    /// Fails unless it is a list of tasks.
    fn check(&self) -> Result<(), Outage>;

    /// The items that have changed since the cursor, or all of them if the server cannot tell.
    fn list(&self, cursor: &Cursor) -> Result<Listing, Outage>;

    fn fetch(&self, names: &[String]) -> Result<Vec<(String, Fetched)>, Outage>;

    /// Replaces the item if it still has this ETag. With no ETag it creates the item, if there is none of that name.
    fn put(&self, name: &str, etag: Option<&str>, body: &str) -> Result<Written, Outage>;

    fn delete(&self, name: &str, etag: &str) -> Result<Written, Outage>;
}

/// A list on a CalDAV server.
pub struct List {
    pub client: Client,
    pub url: Url,
}

/// How far the listing has been read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cursor {
    Start,
    Token(String),
    /// The server has no sync-collection, so each listing is whole.
    Unsupported,
}

pub struct Listing {
    pub items: BTreeMap<String, Listed>,
    /// It has every item, so that one which it lacks is gone.
    pub is_whole: bool,
    pub cursor: Cursor,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Listed {
    /// It is on the list, with this ETag if the server gave one.
    Present(Option<String>),
    Gone,
}

pub enum Fetched {
    Item { etag: Option<String>, body: String },
    Gone,
    Unreadable(Problem),
}

pub enum Written {
    /// It holds the new ETag, unless the server has rewritten the item and so gives none.
    Accepted(Option<String>),
    /// The item is not as it was last read.
    Outdated,
    /// The problem has the cause, and what to do about it.
    Rejected(Problem),
}

/// Which resources a request is about.
#[derive(Clone, Copy)]
enum Depth {
    Itself,
    /// The folder and what is directly in it.
    Members,
}

/// Reads the address of a folder, and refuses it unless a password can safely be sent there.
pub fn checked_url(text: &str) -> Result<Url, Problem> {
    let mut url = net::checked_url(text, "the sync url", "https://cloud.example.org/")
        .map_err(|problem| problem.hint("the login goes in user and password_command"))?;
    if !url.path().ends_with('/') {
        url.set_path(&format!("{}/", url.path()));
    }
    Ok(url)
}

/// An ETag without the `W/` of a weak one. A proxy that compresses makes ETags weak, and `If-Match` never matches
/// those.
fn strong(etag: &str) -> String {
    etag.trim_start_matches("W/").to_owned()
}

/// Why a server has not taken a write. The body of a 403 names the condition that failed, if it is not the user's
/// rights.
fn rejection(reply: &Reply) -> Problem {
    let says = |word: &str| reply.text().is_ok_and(|text| text.contains(word));
    let (cause, hint) = match reply.status {
        _ if reply.status == 507 || says("quota") => ("the account is over its quota", "free some space on the server"),
        _ if reply.status == 413 || says("max-resource-size") => ("it is too large", "shorten its note"),
        _ if says("no-uid-conflict") => ("another task has its UID", "delete that task on the server"),
        403 | 405 if !says("calendar-data") && !says("valid-calendar") => {
            ("the list is read-only", "get the right to write to it, or choose another with: nudj sync --setup URL")
        }
        404 | 409 => ("the list is not there", "choose or make one with: nudj sync --setup URL"),
        500.. => ("the server had an error", "if it lasts, see the server's log"),
        _ => ("the server finds it invalid", "edit it, or keep it off the list with exclude_tags"),
    };
    fail(format!("{cause} ({})", reply.status)).hint(hint)
}

impl List {
    fn ask(&self, method: &str, url: &Url, depth: Depth, xml: &str) -> Result<Reply, Outage> {
        let depth = match depth {
            Depth::Itself => "0",
            Depth::Members => "1",
        };
        let headers = [("Depth", depth), ("Content-Type", "application/xml; charset=utf-8")];
        self.client.send(method, url, &headers, &format!(r#"<?xml version="1.0" encoding="utf-8"?>{xml}"#))
    }

    fn properties(&self, url: &Url, depth: Depth, names: &str) -> Result<Reply, Outage> {
        self.ask("PROPFIND", url, depth, &format!("<propfind {NAMESPACES}><prop>{names}</prop></propfind>"))
    }

    fn url_of(&self, name: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{}", self.url.path(), utf8_percent_encode(name, ESCAPED)));
        url
    }

    /// The changes since a sync token (RFC 6578), or every item for an empty token. It is `None` if the server refuses
    /// the token or the request, or never comes to the end of its pages.
    fn changes_since(&self, token: &str) -> Result<Option<Listing>, Outage> {
        let mut listing = Listing { items: BTreeMap::new(), is_whole: token.is_empty(), cursor: Cursor::Start };
        let mut token = token.to_owned();
        for _ in 0..MOST_PAGES {
            let wanted = format!("<sync-token>{}</sync-token><sync-level>1</sync-level>", markup(&token));
            let xml = format!("<sync-collection {NAMESPACES}>{wanted}<prop><getetag/></prop></sync-collection>");
            let reply = self.ask("REPORT", &self.url, Depth::Itself, &xml)?;
            if reply.status != 207 {
                return Ok(None);
            }
            let page = Multistatus::read(&reply)?;
            let Some(next) = page.token.clone() else { return Ok(None) };
            match listing.add(&reply.url, page)? {
                Page::Last => return Ok(Some(Listing { cursor: Cursor::Token(next), ..listing })),
                Page::Truncated if next == token => break,
                Page::Truncated => token = next,
            }
        }
        Ok(None)
    }

    fn get(&self, name: &str) -> Result<Fetched, Outage> {
        let reply = self.client.send("GET", &self.url_of(name), &[], "")?;
        Ok(match (reply.status, reply.text()) {
            (200, Ok(body)) => Fetched::Item { etag: reply.header("etag").map(strong), body: body.to_owned() },
            (200, Err(problem)) => Fetched::Unreadable(problem),
            (404 | 410, _) => Fetched::Gone,
            (403, _) => Fetched::Unreadable(fail("the server does not let this user read it (403)")),
            (status, _) => Fetched::Unreadable(fail(format!("the server had an error ({status})"))),
        })
    }
}

impl TaskList for List {
    fn address(&self) -> &str {
        self.url.as_str()
    }

    fn check(&self) -> Result<(), Outage> {
        self.check_that_it_takes_tasks()
    }

    fn list(&self, cursor: &Cursor) -> Result<Listing, Outage> {
        // The server may have forgotten the token, so the empty one is tried next, and then a plain listing.
        let tokens = match cursor {
            Cursor::Start => vec![""],
            Cursor::Token(token) => vec![token, ""],
            Cursor::Unsupported => vec![],
        };
        for token in tokens {
            if let Some(listing) = self.changes_since(token)? {
                return Ok(listing);
            }
        }
        let reply = self.properties(&self.url, Depth::Members, "<getetag/>")?;
        if reply.status == 404 {
            return Err(missing(&self.url).into());
        }
        let mut listing = Listing { items: BTreeMap::new(), is_whole: true, cursor: Cursor::Unsupported };
        match listing.add(&reply.url, Multistatus::read(&reply)?)? {
            Page::Last => Ok(listing),
            Page::Truncated => Err(fail("the server lists only a part of the tasks").into()),
        }
    }

    /// Asks for all the items in one request. Any that the reply lacks are then asked for one by one, so that a bad
    /// item holds up no other.
    fn fetch(&self, names: &[String]) -> Result<Vec<(String, Fetched)>, Outage> {
        let mut wanted = String::from("<prop><getetag/><C:calendar-data/></prop>");
        for name in names {
            wanted += &format!("<href>{}</href>", markup(self.url_of(name).path()));
        }
        let xml = format!("<C:calendar-multiget {NAMESPACES}>{wanted}</C:calendar-multiget>");
        let reply = self.ask("REPORT", &self.url, Depth::Members, &xml)?;
        let mut found = BTreeMap::new();
        if let Ok(all) = Multistatus::read(&reply) {
            for response in all.responses {
                if let Some(name) = name_in(&reply.url, &response.href)
                    && let Some(body) = response.data
                {
                    found.insert(name, Fetched::Item { etag: response.etag, body });
                }
            }
        }
        let mut items = Vec::new();
        for name in names {
            let item = match found.remove(name) {
                Some(item) => item,
                None => self.get(name)?,
            };
            items.push((name.clone(), item));
        }
        Ok(items)
    }

    fn put(&self, name: &str, etag: Option<&str>, body: &str) -> Result<Written, Outage> {
        let condition = match etag {
            Some(etag) => ("If-Match", etag),
            None => ("If-None-Match", "*"),
        };
        let headers = [condition, ("Content-Type", "text/calendar; charset=utf-8")];
        let reply = self.client.send("PUT", &self.url_of(name), &headers, body)?;
        Ok(match reply.status {
            200..300 => Written::Accepted(reply.header("etag").filter(|etag| !etag.starts_with("W/")).map(strong)),
            412 => Written::Outdated,
            404 if etag.is_some() => Written::Outdated,
            _ => Written::Rejected(rejection(&reply)),
        })
    }

    fn delete(&self, name: &str, etag: &str) -> Result<Written, Outage> {
        let reply = self.client.send("DELETE", &self.url_of(name), &[("If-Match", etag)], "")?;
        Ok(match reply.status {
            200..300 | 404 | 410 => Written::Accepted(None),
            412 => Written::Outdated,
            _ => Written::Rejected(rejection(&reply)),
        })
    }
}

enum Page {
    Last,
    Truncated,
}

impl Listing {
    /// Adds the items of one reply, and says whether more are to come.
    fn add(&mut self, list: &Url, page: Multistatus) -> Result<Page, Problem> {
        let is_truncated = page.responses.iter().any(|response| response.status == Some(507));
        for response in page.responses {
            // Xandikos reports a list that is gone as a 404 inside a 207.
            let is_the_list = list.join(&response.href).is_ok_and(|url| path_of(&url) == path_of(list));
            if is_the_list && response.status == Some(404) {
                return Err(missing(list));
            }
            if response.href.ends_with('/') {
                continue;
            }
            let Some(name) = name_in(list, &response.href) else { continue };
            let listed = if response.status == Some(404) { Listed::Gone } else { Listed::Present(response.etag) };
            self.items.insert(name, listed);
        }
        if self.items.len() > MOST_ITEMS {
            return Err(fail(format!("the list has over {MOST_ITEMS} items")));
        }
        Ok(if is_truncated { Page::Truncated } else { Page::Last })
    }
}

/// The name of the item that an href leads to, if that is directly in the list. Its host is never used, as a server
/// behind a proxy may not know its own.
fn name_in(list: &Url, href: &str) -> Option<String> {
    let folder = path_of(list)?;
    let path = path_of(&list.join(href).ok()?)?;
    let name = path.strip_prefix(&folder)?.strip_prefix('/')?;
    if ["", ".", ".."].contains(&name) || name.contains('/') {
        return None;
    }
    Some(name.to_owned())
}

/// The decoded path of an address, with no slash at its end.
fn path_of(url: &Url) -> Option<String> {
    Some(percent_decode_str(url.path().trim_end_matches('/')).decode_utf8().ok()?.into_owned())
}

fn missing(list: &Url) -> Problem {
    fail(format!("the list {list} is no longer on the server, so nothing was changed"))
        .hint("choose or make one with: nudj sync --setup URL")
        .hint("and then put the reminders on it: nudj sync --resend")
}
