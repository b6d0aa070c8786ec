//! Makes a user's text safe to show or pass on, so that no terminal, shell or markup acts on it.

use std::borrow::Cow;
use std::hash::Hasher;
use std::ops::Range;

use linkify::{Link, LinkFinder, LinkKind};

/// Whether a terminal, a header or a notification would act on a character instead of showing it. Besides control
/// characters, these are Unicode's line separators and its controls of writing direction.
pub fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with every control character turned into a space.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if text.contains(is_active) { text.replace(is_active, " ").into() } else { text.into() }
}

/// Like [`one_line`], but keeps line breaks.
pub fn lines(text: &str) -> String {
    text.lines().map(one_line).collect::<Vec<_>>().join("\n")
}

/// The text as XML or Pango markup that shows just that.
pub fn markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The first web address in a text.
pub fn first_link(text: &str) -> Option<&str> {
    // This is asked of every message in a list, and few have one.
    if !text.contains("://") {
        return None;
    }
    links(text).next().map(|place| &text[place])
}

/// The byte ranges of the http and https addresses in a text.
pub fn links(text: &str) -> impl Iterator<Item = Range<usize>> {
    LinkFinder::new().kinds(&[LinkKind::Url]).links(text).filter(is_web_link).map(|link| link.start()..link.end())
}

fn is_web_link(link: &Link) -> bool {
    let scheme = link.as_str().split("://").next().unwrap_or_default();
    scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// At most `chars` characters, ending in an ellipsis if some were cut.
pub fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()).into(),
        None => text.into(),
    }
}

/// One shell word, for a command that a hint suggests.
pub fn shell_word(text: &str) -> String {
    let line = one_line(text);
    if line.contains(' ') && !line.contains(['"', '$', '`', '\\', '!']) {
        return format!("\"{line}\"");
    }
    match shlex::try_quote(&line) {
        Ok(quoted) => quoted.into_owned(),
        Err(_) => line.to_string(),
    }
}

/// A short digest that is the same in every release, for noticing that something changed.
pub fn fingerprint(bytes: &[u8]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}
