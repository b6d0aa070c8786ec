//! Cuts a file into its components and checks that they are whole, which calcard does not.
//!
//! Each component is then parsed alone, so that a large file never has to be held as a tree.

use std::borrow::Cow;

use calcard::icalendar::ICalendarComponent;
use calcard::{Entry, Parser};
use encoding_rs::Encoding;

use super::Budget;
use crate::base::problem::{Problem, refuse};
use crate::base::text;

const EXPORT_AGAIN: &str = "export it again from the calendar program";

/// The most of one component that is parsed. calcard takes some fifty times that in memory.
pub const MOST_BLOCK_BYTES: usize = 2 << 20;

const MOST_DEPTH: usize = 10;

#[derive(Default)]
pub struct Calendar<'a> {
    pub blocks: Vec<Block<'a>>,
    /// It has METHOD:CANCEL, so its items are cancellations.
    pub cancels: bool,
}

/// A component directly inside a calendar.
#[derive(Default)]
pub struct Block<'a> {
    pub name: &'a str,
    text: &'a str,
    /// As written: calcard would pass over the parts that it does not know.
    pub rules: Vec<&'a str>,
    pub has_stray_lines: bool,
    /// Some of its lines are left out by `parse`.
    pub is_too_large: bool,
}

impl Block<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The component, and then those inside it.
    pub fn parse(&self) -> Vec<ICalendarComponent> {
        let mut room = MOST_BLOCK_BYTES;
        let fits = |line: &Cow<str>| room.checked_sub(line.len()).inspect(|left| room = *left).is_some();
        let text: String = self.text.split_inclusive('\n').map(mended).filter(fits).collect();
        match Parser::new(&text).entry() {
            Entry::ICalendar(parsed) => parsed.components,
            _ => Vec::new(),
        }
    }
}

/// A line as calcard should see it: without an attachment's content, and with a time that it would drop as a date.
fn mended(line: &str) -> Cow<'_, str> {
    let starts_with = |name: &str| line.get(..name.len()).is_some_and(|own| own.eq_ignore_ascii_case(name));
    if starts_with("ATTACH") {
        return "ATTACH;VALUE=TEXT:given\n".into();
    }
    // calcard would drop the whole text for one of these.
    let is_stray = |c: char| c.is_ascii_control() && c != '\n' && c != '\t';
    if line.contains(is_stray) {
        return mended(&line.replace(is_stray, " ")).into_owned().into();
    }
    let Some((head, value)) = line.rsplit_once(':').filter(|(head, _)| head.len() < 200) else { return line.into() };
    let is_date = |parameter: &&str| parameter.eq_ignore_ascii_case("VALUE=DATE");
    let has_a_time = || value.split_once('T').is_some_and(|(_, time)| !time.starts_with("000000"));
    if head.split(';').any(|parameter| is_date(&parameter)) && has_a_time() {
        let rest: Vec<&str> = head.split(';').filter(|parameter| !is_date(parameter)).collect();
        return format!("{}:{value}", rest.join(";")).into();
    }
    line.into()
}

pub fn is_calendar(start: &[u8]) -> bool {
    let first = start.split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
    !first.is_empty() && b"BEGIN:VCALENDAR".starts_with(&first.trim_ascii().to_ascii_uppercase())
}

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
        let text = match str::from_utf8(&line) {
            Ok(text) => Some(text.into()),
            Err(_) => {
                declared_charset(&line).and_then(|it| it.decode_without_bom_handling_and_without_replacement(&line))
            }
        };
        let Some(text) = text else {
            let start = String::from_utf8_lossy(&line);
            return Err(refuse(format!("line {number} is not UTF-8: {}", text::shorten(&start, 60)))
                .hint("save it again as UTF-8"));
        };
        decoded.extend(text.as_bytes());
        decoded.push(b'\n');
    }
    Ok(decoded)
}

fn declared_charset(line: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(line.split(|byte| *byte == b':').next()?).to_ascii_uppercase();
    let label = head.split(';').find_map(|parameter| parameter.strip_prefix("CHARSET="))?;
    Encoding::for_label(label.trim_matches('"').as_bytes())
}

/// The lines are joined while they are still bytes, since a fold may lie inside a character. It is done in place, so that
/// a large file is held only once.
fn join_folds(mut bytes: Vec<u8>) -> Vec<u8> {
    let (mut read, mut written) = (0, 0);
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
        (read, written) = (end + 1, written + end - start);
    }
    bytes.truncate(bytes[..written].trim_ascii_end().len());
    bytes
}

pub fn calendars<'a>(text: &'a str, budget: &mut Budget) -> Result<Vec<Calendar<'a>>, Problem> {
    let broken = |cause: String| refuse(cause).hint(EXPORT_AGAIN);
    let (mut calendars, mut calendar, mut block) = (Vec::new(), Calendar::default(), Block::default());
    let mut open: Vec<&str> = Vec::new();
    let (mut block_start, mut end, mut size) = (0, 0, 0);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        size += if line.len() > 1000 { mended(line).len() } else { line.len() };
        let (head, value) = line.split_once(':').map_or((line, None), |(head, value)| (head, Some(value.trim())));
        let is = |name: &str| head.split(';').next().is_some_and(|own| own.trim().eq_ignore_ascii_case(name));
        match (value, open.len()) {
            (Some(name), depth) if is("BEGIN") && (depth == 0) == name.eq_ignore_ascii_case("VCALENDAR") => {
                if depth == 1 {
                    budget.take_items(1)?;
                    (block.name, block_start, size) = (name, start, 0);
                }
                if depth > MOST_DEPTH {
                    return Err(broken(format!("it is damaged: components are nested more than {MOST_DEPTH} deep")));
                }
                open.push(name);
            }
            (Some(name), 1..) if is("END") || is("BEGIN") => {
                let inner = open.pop().unwrap_or_default();
                if is("BEGIN") || !inner.eq_ignore_ascii_case(name) {
                    return Err(broken(format!(
                        "it is truncated or damaged: {inner} is not closed before {}",
                        line.trim()
                    )));
                }
                match open.len() {
                    0 => {
                        calendars.extend(Some(std::mem::take(&mut calendar)).filter(|closed| !closed.blocks.is_empty()))
                    }
                    1 => calendar.blocks.push(Block {
                        text: &text[block_start..end],
                        is_too_large: size > MOST_BLOCK_BYTES,
                        ..std::mem::take(&mut block)
                    }),
                    _ => {}
                }
            }
            _ if line.trim().is_empty() => {}
            (Some(_), 0) if is("BEGIN") || is("END") => {
                return Err(broken(format!("\"{}\" is outside any calendar", text::shorten(line.trim(), 60))));
            }
            (Some(method), 1) if is("METHOD") => calendar.cancels = method.eq_ignore_ascii_case("CANCEL"),
            (Some(rule), 2) if is("RRULE") && !rule.is_empty() && size <= MOST_BLOCK_BYTES => block.rules.push(rule),
            (_, 2..) if value.is_none() || !head.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                block.has_stray_lines = true
            }
            _ => {}
        }
    }
    match open.last() {
        Some(name) => Err(broken(format!("it is truncated: {name} is never closed"))),
        None => Ok(calendars),
    }
}
