//! What a reminder says and how it insists, with the limits on each.

use serde::{Deserialize, Serialize};
use url::Url;

use super::Via;
use crate::base::problem::{Problem, refuse};
use crate::base::text;
use crate::schedule::Span;

const MAX_MESSAGE_BYTES: usize = 4 * 1024;
const MAX_NOTE_BYTES: usize = 64 * 1024;
const MAX_URL_BYTES: usize = 4 * 1024;
const MAX_LOCATION_BYTES: usize = 1024;
const MAX_TAG_BYTES: usize = 100;
const MAX_TAGS: usize = 100;
pub const MAX_WARNINGS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Details {
    pub message: String,
    pub note: Option<String>,
    /// An http or https address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Where an imported event is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    pub tags: Vec<String>,
    pub urgent: bool,
    /// How long before each occurrence to give notice, longest first.
    pub warn: Vec<Span>,
    pub nag: Option<Span>,
    /// How many times one occurrence nags at most.
    pub nag_limit: Option<u32>,
    /// How long after its time an occurrence neither rings nor waits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expire: Option<Span>,
    /// Its own channels, in place of the configured ones.
    pub via: Vec<Via>,
}

impl Details {
    /// What Open opens: its own address, or else the first in its message.
    pub fn link(&self) -> Option<&str> {
        self.url.as_deref().or_else(|| text::first_link(&self.message)).filter(|link| is_a_web_address(link))
    }

    /// What a notification shows under the message: the location and the note.
    pub fn small_print(&self) -> Option<String> {
        match (&self.location, &self.note) {
            (Some(location), Some(note)) => Some(format!("{location}\n{note}")),
            (location, note) => location.clone().or(note.clone()),
        }
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own.to_lowercase() == tag.trim().to_lowercase())
    }

    pub fn has_tags(&self, tags: &[String]) -> bool {
        tags.iter().all(|tag| self.has_tag(tag))
    }

    pub fn add_tags<'a>(&mut self, tags: impl IntoIterator<Item = &'a String>) {
        for tag in tags {
            if !self.has_tag(tag) {
                self.tags.push(tag.trim().to_owned());
            }
        }
    }

    /// Adds the tags and warnings of others to its own.
    pub fn add(&mut self, others: &Self) {
        self.add_tags(&others.tags);
        self.set_warnings([&self.warn[..], &others.warn].concat());
    }

    /// Takes what the user has set on the series that this is a changed instance of.
    pub fn inherit(&mut self, series: &Self) {
        self.add_tags(&series.tags);
        if self.warn.is_empty() {
            self.warn = series.warn.clone();
        }
        (self.nag, self.nag_limit, self.via) = (series.nag, series.nag_limit, series.via.clone());
        self.expire = series.expire;
    }

    /// Takes another program's texts, as far as they fit. The rest is named in `losses`.
    pub fn take_texts(&mut self, message: &str, note: &str, losses: &mut Vec<String>) {
        let message = if text::one_line(message).trim().is_empty() { "(no title)" } else { message.trim() };
        self.message = clipped(message, MAX_MESSAGE_BYTES, "summary", losses);
        self.note = Some(clipped(note.trim(), MAX_NOTE_BYTES, "description", losses)).filter(|note| !note.is_empty());
    }

    /// The same for its place. Its address is the first web address in any of `links`.
    pub fn take_place(&mut self, location: &str, links: &[&str], losses: &mut Vec<String>) {
        let location = location.lines().map(str::trim).collect::<Vec<_>>().join(", ");
        self.location = Some(clipped(&location, MAX_LOCATION_BYTES, "location", losses)).filter(|it| !it.is_empty());
        let found =
            links.iter().filter_map(|text| if is_a_web_address(text) { Some(*text) } else { text::first_link(text) });
        self.url = found.filter(|link| is_a_web_address(link)).map(str::to_owned).next();
    }

    /// The same for its tags.
    pub fn take_tags<'a>(&mut self, names: impl IntoIterator<Item = &'a str>, losses: &mut Vec<String>) {
        for name in names {
            if self.tags.len() == MAX_TAGS {
                return losses.push(format!("its categories beyond the first {MAX_TAGS}"));
            }
            let words = text::one_line(name).replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
            self.add_tags(Some(&clipped(&words, MAX_TAG_BYTES, "category", losses)).filter(|tag| !tag.is_empty()));
            losses.dedup();
        }
    }

    pub fn set_warnings(&mut self, mut leads: Vec<Span>) {
        leads.sort_by_key(|lead| std::cmp::Reverse(lead.rough_seconds()));
        leads.dedup();
        self.warn = leads;
    }

    /// Whether the message or the note holds some lower-case text, in any case.
    pub fn mentions(&self, lower_case: &str) -> bool {
        [&self.message].into_iter().chain(&self.note).any(|text| text.to_lowercase().contains(lower_case))
    }

    pub fn check(&self) -> Result<(), Problem> {
        let bad_tag = |tag: &String| {
            tag.is_empty() || tag.len() > MAX_TAG_BYTES || tag.contains(|c: char| c == ',' || c.is_control())
        };
        let (cause, hint) = if text::one_line(&self.message).trim().is_empty() {
            ("the message is empty".into(), "say what it is for, like: nudj add \"Call Sam\" tomorrow")
        } else if self.message.len() > MAX_MESSAGE_BYTES {
            (format!("the message is longer than {MAX_MESSAGE_BYTES} bytes"), "put the rest in --note")
        } else if self.note.as_ref().is_some_and(|note| note.len() > MAX_NOTE_BYTES) {
            (format!("the note is longer than {MAX_NOTE_BYTES} bytes"), "keep the text in a file, and name that")
        } else if self.url.as_ref().is_some_and(|url| !is_a_web_address(url)) {
            (
                format!("a url is an http or https address of up to {MAX_URL_BYTES} bytes"),
                "like: --url https://example.org/pay",
            )
        } else if self.tags.iter().any(bad_tag) {
            (format!("a tag is 1 to {MAX_TAG_BYTES} bytes, without commas or control characters"), "like: --tag health")
        } else if self.tags.len() > MAX_TAGS {
            (format!("there are more than {MAX_TAGS} tags"), "use fewer")
        } else if self.warn.len() > MAX_WARNINGS {
            (format!("there are more than {MAX_WARNINGS} warnings"), "use fewer")
        } else if self.warn.iter().any(|lead| lead.rough_seconds() < 60) {
            ("a warning comes at least a minute ahead".into(), "like: --warn 7d,1h")
        } else if self.nag.is_some_and(|nag| nag.rough_seconds() < 60) {
            ("a nag repeats at most once a minute".into(), "like: --nag 10m")
        } else if self.nag_limit.is_some_and(|limit| limit == 0 || self.nag.is_none()) {
            ("a limit on nags needs a nag, and is at least 1".into(), "like: --nag 10m --nag-limit 3")
        } else if self.expire.is_some_and(|expire| expire.rough_seconds() < 120) {
            ("a tick can be a minute away, so an occurrence lasts at least two".into(), "like: --expire 30m")
        } else {
            return Ok(());
        };
        Err(refuse(cause).hint(hint))
    }
}

fn is_a_web_address(text: &str) -> bool {
    let is_plain = text.len() <= MAX_URL_BYTES && !text.contains(|c: char| c.is_whitespace() || text::is_active(c));
    is_plain && text.contains("://") && Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

fn clipped(text: &str, bytes: usize, what: &str, losses: &mut Vec<String>) -> String {
    if text.len() > bytes {
        losses.push(format!("its {what} beyond {bytes} bytes"));
    }
    text[..text.floor_char_boundary(bytes)].to_owned()
}
