//! Cuts a file into its components and checks that they are whole, which calcard does not.
//!
//! Each component is then parsed alone, so that a large file never has to be held as a tree.

use calcard::icalendar::ICalendarComponent;
use calcard::{Entry, Parser};

use crate::base::problem::{Problem, refuse};

const EXPORT_AGAIN: &str = "export it again from the calendar program";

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
}

impl Block<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The component, and then those inside it.
    pub fn parse(&self) -> Vec<ICalendarComponent> {
        match Parser::new(self.text).entry() {
            Entry::ICalendar(parsed) => parsed.components,
            _ => Vec::new(),
        }
    }
}

/// Joins folded lines while they are still bytes, since a fold may lie inside a character.
pub fn unfold(bytes: &[u8]) -> Result<String, Problem> {
    const OPENING: &[u8] = b"BEGIN:VCALENDAR";
    let mut lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty());
    let first = lines.next().ok_or_else(|| refuse("it is empty").hint(EXPORT_AGAIN))?;
    if first.is_empty() || !OPENING.starts_with(&first.trim_ascii().to_ascii_uppercase()) {
        return Err(refuse("it is neither an iCalendar file, which starts with BEGIN:VCALENDAR, nor a nudj backup")
            .hint("export an .ics file, saved as UTF-8; if this is an archive, unpack it first"));
    }
    let mut joined = Vec::with_capacity(bytes.len() + 1);
    let end_line = |joined: &mut Vec<u8>| {
        joined.truncate(joined.trim_ascii_end().len());
        joined.push(b'\n');
    };
    joined.extend(first);
    for line in lines {
        match line {
            [b' ' | b'\t', rest @ ..] => joined.extend(rest),
            _ => {
                end_line(&mut joined);
                joined.extend(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line));
            }
        }
    }
    end_line(&mut joined);
    String::from_utf8(joined).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = String::from_utf8_lossy(valid.rsplit(|byte| *byte == b'\n').next().unwrap_or_default());
        refuse(format!("it is not UTF-8 after \"{}\"", crate::base::text::shorten(&line, 60)))
            .hint("save it again as UTF-8")
    })
}

pub fn calendars(text: &str) -> Result<Vec<Calendar<'_>>, Problem> {
    let broken = |cause: String| refuse(cause).hint(EXPORT_AGAIN);
    let (mut calendars, mut calendar, mut block) = (Vec::new(), Calendar::default(), Block::default());
    let mut open: Vec<&str> = Vec::new();
    let (mut block_start, mut end) = (0, 0);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let (head, value) = line.split_once(':').map_or((line, None), |(head, value)| (head, Some(value.trim())));
        let is = |name: &str| head.split(';').next().is_some_and(|own| own.trim().eq_ignore_ascii_case(name));
        match (value, open.len()) {
            (Some(name), depth) if is("BEGIN") && (depth == 0) == name.eq_ignore_ascii_case("VCALENDAR") => {
                if depth == 1 {
                    (block.name, block_start) = (name, start);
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
                    0 => calendars.push(std::mem::take(&mut calendar)),
                    1 => calendar.blocks.push(Block { text: &text[block_start..end], ..std::mem::take(&mut block) }),
                    _ => {}
                }
            }
            _ if line.trim().is_empty() => {}
            (_, 0) => {
                return Err(broken(format!(
                    "\"{}\" is outside any calendar",
                    crate::base::text::shorten(line.trim(), 60)
                )));
            }
            (Some(method), 1) if is("METHOD") => calendar.cancels = method.eq_ignore_ascii_case("CANCEL"),
            (Some(rule), 2) if is("RRULE") && !rule.is_empty() => block.rules.push(rule),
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
