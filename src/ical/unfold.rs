//! Turns the bytes of a calendar or of contacts into text with one property on each line.

use std::borrow::Cow;

use encoding_rs::Encoding;

use crate::base::problem::{Problem, refuse};
use crate::base::text;

/// The text of a calendar or of contacts, with its folded lines joined.
pub fn unfold(bytes: Vec<u8>) -> Result<String, Problem> {
    let bytes = if str::from_utf8(&bytes).is_ok() { bytes } else { in_declared_charsets(&bytes)? };
    String::from_utf8(join_folds(bytes)).map_err(|_| refuse("it is not UTF-8"))
}

/// Decodes each line that is not UTF-8 by its CHARSET parameter, which vCard 2.1 has.
fn in_declared_charsets(bytes: &[u8]) -> Result<Vec<u8>, Problem> {
    let mut decoded = Vec::with_capacity(bytes.len());
    let mut lines = (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')).peekable();
    while let Some((number, first)) = lines.next() {
        let mut folded = first.to_vec();
        while let Some((_, rest)) = lines.next_if(|(_, line)| matches!(line, [b' ' | b'\t', ..])) {
            folded.extend(rest);
        }
        let line = join_folds(folded);
        let Some(text) = decode(&line) else {
            let start = String::from_utf8_lossy(&line);
            return Err(refuse(format!("line {number} is not UTF-8: {}", text::shorten(&start, 60)))
                .hint("save it again as UTF-8"));
        };
        decoded.extend(text.as_bytes());
        decoded.push(b'\n');
    }
    Ok(decoded)
}

fn decode(line: &[u8]) -> Option<Cow<'_, str>> {
    match str::from_utf8(line) {
        Ok(text) => Some(text.into()),
        Err(_) => declared_charset(line)?.decode_without_bom_handling_and_without_replacement(line),
    }
}

fn declared_charset(line: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(line.split(|byte| *byte == b':').next()?).to_ascii_uppercase();
    let label = head.split(';').find_map(|parameter| parameter.strip_prefix("CHARSET="))?;
    Encoding::for_label(label.trim_matches('"').as_bytes())
}

/// Joins each line that starts with a space or a tab to the one before, drops empty lines, and ends the rest with `\n`.
///
/// This works on bytes, since a fold may lie inside a character. It works in place, so that a large file is held only
/// once: `written` is the length of the result so far, and never passes `read`.
fn join_folds(mut bytes: Vec<u8>) -> Vec<u8> {
    let mut read = 0;
    let mut written = 0;
    while read < bytes.len() {
        let end =
            bytes[read..].iter().position(|byte| matches!(byte, b'\n' | b'\r')).map_or(bytes.len(), |at| read + at);
        let line = &bytes[read..end];
        let start = match line {
            [] => end,
            [b' ' | b'\t', ..] => read + 1,
            _ => {
                let start = end - text::without_bom(line).len();
                written = bytes[..written].trim_ascii_end().len();
                if written > 0 {
                    bytes[written] = b'\n';
                    written += 1;
                }
                start
            }
        };
        bytes.copy_within(start..end, written);
        written += end - start;
        read = end + 1;
    }
    bytes.truncate(bytes[..written].trim_ascii_end().len());
    bytes
}
