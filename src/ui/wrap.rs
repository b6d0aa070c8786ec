//! Wraps text that follows a heading.

use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

/// Puts text after a heading, with its later lines indented by the heading's width. With no `width`, it is not wrapped.
pub(super) fn hang(heading: &str, text: &str, width: Option<usize>) -> String {
    let indent = " ".repeat(display_width(heading));
    let wrapped = match width {
        Some(width) => {
            let room = width.saturating_sub(indent.len()).max(10);
            textwrap::fill(text, Options::new(room).word_splitter(WordSplitter::NoHyphenation))
        }
        None => text.to_owned(),
    };
    format!("{heading}{}", wrapped.replace('\n', &format!("\n{indent}")))
}

/// Does what `hang` does, but never breaks what follows the last colon. That is often a command to be copied, as in
/// "see why with: nudj doctor".
pub(super) fn hang_whole_end(heading: &str, text: &str, width: usize) -> String {
    let Some((start, end)) = text.rsplit_once(": ") else { return hang(heading, text, Some(width)) };
    let wrapped = hang(heading, &format!("{start}:"), Some(width));
    let used = wrapped.lines().last().map_or(0, display_width);
    if used + 1 + display_width(end) <= width {
        format!("{wrapped} {end}")
    } else {
        format!("{wrapped}\n{:indent$}{end}", "", indent = display_width(heading))
    }
}
