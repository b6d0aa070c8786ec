//! Keeps users' text as text wherever it is shown or passed on.

use std::borrow::Cow;
use std::hash::Hasher;
use std::ops::Range;

use linkify::{Link, LinkFinder, LinkKind};

/// Characters that a terminal, a header or a notification would act on instead of showing.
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

/// Where a text has http and https addresses.
pub fn links(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_of_the_web = |link: &Link| {
        let scheme = link.as_str().split("://").next().unwrap_or_default();
        scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
    };
    LinkFinder::new().kinds(&[LinkKind::Url]).links(text).filter(is_of_the_web).map(|link| link.start()..link.end())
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
    shlex::try_quote(&line).map_or_else(|_| line.to_string(), Cow::into_owned)
}

/// A short digest that is the same in every release, for noticing that something changed.
pub fn fingerprint(bytes: &[u8]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}
