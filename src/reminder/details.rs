//! All of a reminder's definition but its schedule: what it says and how it notifies, with the limits on each.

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

/// Backups and synced tasks hold this type as JSON, so a new field needs a default.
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
    /// How long after its time an occurrence expires, so that it neither rings nor waits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expire: Option<Span>,
    /// Its own channels, in place of the configured ones.
    pub via: Vec<Via>,
}

impl Details {
    /// The address for the Open button: its own, or else the first in its message.
    pub fn link(&self) -> Option<&str> {
        let link = match &self.url {
            Some(url) => url,
            None => text::first_link(&self.message)?,
        };
        is_a_web_address(link).then_some(link)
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

    /// Adds the tags and warnings of `others` to its own.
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
        self.urgent |= series.urgent;
        self.nag = series.nag;
        self.nag_limit = series.nag_limit;
        self.via = series.via.clone();
        self.expire = series.expire;
    }

    /// Takes another program's texts, as far as they fit. The rest is named in `losses`.
    pub fn take_texts(&mut self, message: &str, note: &str, losses: &mut Vec<String>) {
        let message = if text::one_line(message).trim().is_empty() { "(no title)" } else { message.trim() };
        self.message = clipped(message, MAX_MESSAGE_BYTES, "summary", losses);
        self.note = unless_empty(clipped(note.trim(), MAX_NOTE_BYTES, "description", losses));
    }

    /// Takes another program's location, as far as it fits. The url is the first web address in any of `links`.
    pub fn take_place(&mut self, location: &str, links: &[&str], losses: &mut Vec<String>) {
        let lines: Vec<_> = location.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let location = lines.join(", ");
        self.location = unless_empty(clipped(&location, MAX_LOCATION_BYTES, "location", losses));
        self.url = first_web_address(links).map(str::to_owned);
    }

    /// Takes another program's categories as tags, as far as they fit.
    pub fn take_tags<'a>(&mut self, names: impl IntoIterator<Item = &'a str>, losses: &mut Vec<String>) {
        for name in names {
            if self.tags.len() == MAX_TAGS {
                losses.push(format!("its categories beyond the first {MAX_TAGS}"));
                return;
            }
            let words = text::one_line(name).replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
            let tag = clipped(&words, MAX_TAG_BYTES, "category", losses);
            if !tag.is_empty() {
                self.add_tags([&tag]);
            }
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
        self.message.to_lowercase().contains(lower_case)
            || self.note.as_ref().is_some_and(|note| note.to_lowercase().contains(lower_case))
    }

    /// Refuses details that break a limit.
    pub fn check(&self) -> Result<(), Problem> {
        self.check_texts()?;
        self.check_tags()?;
        self.check_times()
    }

    fn check_texts(&self) -> Result<(), Problem> {
        if text::one_line(&self.message).trim().is_empty() {
            return Err(refuse("the message is empty").hint("say what it is for, like: nudj add \"Call Sam\" tomorrow"));
        }
        if self.message.len() > MAX_MESSAGE_BYTES {
            return Err(
                refuse(format!("the message is longer than {MAX_MESSAGE_BYTES} bytes")).hint("put the rest in --note")
            );
        }
        if self.note.as_ref().is_some_and(|note| note.len() > MAX_NOTE_BYTES) {
            return Err(refuse(format!("the note is longer than {MAX_NOTE_BYTES} bytes"))
                .hint("keep the text in a file, and name that"));
        }
        if self.url.as_ref().is_some_and(|url| !is_a_web_address(url)) {
            return Err(refuse(format!("a url is an http or https address of up to {MAX_URL_BYTES} bytes"))
                .hint("like: --url https://example.org/pay"));
        }
        Ok(())
    }

    fn check_tags(&self) -> Result<(), Problem> {
        for tag in &self.tags {
            if tag.is_empty() || tag.len() > MAX_TAG_BYTES || tag.contains(',') || tag.contains(char::is_control) {
                let cause = format!("a tag is 1 to {MAX_TAG_BYTES} bytes, without commas or control characters");
                return Err(refuse(cause).hint("like: --tag health"));
            }
        }
        if self.tags.len() > MAX_TAGS {
            return Err(refuse(format!("there are more than {MAX_TAGS} tags")).hint("use fewer"));
        }
        Ok(())
    }

    fn check_times(&self) -> Result<(), Problem> {
        if self.warn.len() > MAX_WARNINGS {
            return Err(refuse(format!("there are more than {MAX_WARNINGS} warnings")).hint("use fewer"));
        }
        if self.warn.iter().any(|lead| lead.rough_seconds() < 60) {
            return Err(refuse("a warning comes at least a minute ahead").hint("like: --warn 7d,1h"));
        }
        if self.nag.is_some_and(|nag| nag.rough_seconds() < 60) {
            return Err(refuse("a nag repeats at most once a minute").hint("like: --nag 10m"));
        }
        if self.nag_limit.is_some_and(|limit| limit == 0 || self.nag.is_none()) {
            return Err(refuse("a limit on nags needs a nag, and is at least 1").hint("like: --nag 10m --nag-limit 3"));
        }
        if self.expire.is_some_and(|expire| expire.rough_seconds() < 120) {
            return Err(
                refuse("a tick can be a minute away, so an occurrence lasts at least two").hint("like: --expire 30m")
            );
        }
        Ok(())
    }
}

fn unless_empty(text: String) -> Option<String> {
    if text.is_empty() { None } else { Some(text) }
}

/// The first web address that one of these texts is, or has as its first link.
fn first_web_address<'a>(texts: &[&'a str]) -> Option<&'a str> {
    for text in texts {
        if is_a_web_address(text) {
            return Some(text);
        }
        if let Some(link) = text::first_link(text)
            && is_a_web_address(link)
        {
            return Some(link);
        }
    }
    None
}

fn is_a_web_address(text: &str) -> bool {
    let is_plain = text.len() <= MAX_URL_BYTES && !text.contains(|c: char| c.is_whitespace() || text::is_active(c));
    is_plain && text.contains("://") && Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

/// Cuts a text to so many bytes, and notes in `losses` if any of it is lost.
fn clipped(text: &str, bytes: usize, what: &str, losses: &mut Vec<String>) -> String {
    if text.len() > bytes {
        losses.push(format!("its {what} beyond {bytes} bytes"));
    }
    text[..text.floor_char_boundary(bytes)].to_owned()
}
