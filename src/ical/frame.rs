//! Cuts a file into its components and checks that they are whole, which calcard does not.
//!
//! Each component is then parsed alone, so that a large file never has to be held as a tree.

use std::borrow::Cow;

use calcard::icalendar::ICalendarComponent;
use calcard::{Entry, Parser};

use super::budget::Budget;
use crate::base::problem::{Problem, refuse};
use crate::base::text;

/// The most of one component that is parsed. calcard takes some fifty times that in memory.
pub(super) const MOST_BLOCK_BYTES: usize = 2 << 20;

const MOST_DEPTH: usize = 10;

/// One VCALENDAR.
#[derive(Default)]
pub(super) struct Calendar<'a> {
    pub blocks: Vec<Block<'a>>,
    pub method: Method,
}

/// What a calendar's METHOD says of its items.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Method {
    /// Any method but CANCEL, or none.
    #[default]
    Publish,
    Cancel,
}

/// A component directly inside a calendar.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub name: &'a str,
    text: &'a str,
    /// Its RRULEs as they are written, because calcard would drop the parts that it does not know.
    pub rules: Vec<&'a str>,
    /// It has a line that is not a property.
    pub has_stray_lines: bool,
    /// Some of its lines are left out by `parse`.
    pub is_too_large: bool,
}

impl Block<'_> {
    pub(super) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The component, and then those inside it.
    pub(super) fn parse(&self) -> Vec<ICalendarComponent> {
        let mut text = String::new();
        for line in self.text.split_inclusive('\n') {
            let line = mended(line);
            if text.len() + line.len() <= MOST_BLOCK_BYTES {
                text.push_str(&line);
            }
        }
        match Parser::new(&text).entry() {
            Entry::ICalendar(parsed) => parsed.components,
            _ => Vec::new(),
        }
    }
}

/// Rewrites a line where calcard would waste memory on it or lose a part of it.
fn mended(line: &str) -> Cow<'_, str> {
    // An attachment can be large, and only the fact that there is one is reported.
    if line.get(..6).is_some_and(|name| name.eq_ignore_ascii_case("ATTACH")) {
        return "ATTACH;VALUE=TEXT:given\n".into();
    }
    // calcard would drop a whole text that has a control character.
    let is_stray = |c: char| c.is_ascii_control() && c != '\n' && c != '\t';
    if line.contains(is_stray) {
        return mended(&line.replace(is_stray, " ")).into_owned().into();
    }
    // calcard would drop the time of `DTSTART;VALUE=DATE:20270115T170000`, so the parameter is taken out.
    if let Some((head, value)) = line.rsplit_once(':')
        && head.len() < 200
        && head.split(';').any(says_date)
        && let Some((_, time)) = value.split_once('T')
        && !time.starts_with("000000")
    {
        let rest: Vec<&str> = head.split(';').filter(|parameter| !says_date(parameter)).collect();
        return format!("{}:{value}", rest.join(";")).into();
    }
    line.into()
}

fn says_date(parameter: &str) -> bool {
    parameter.eq_ignore_ascii_case("VALUE=DATE")
}

/// Whether the first line is `BEGIN:VCALENDAR`, or the start of that in a file that was cut short.
pub fn is_calendar(start: &[u8]) -> bool {
    let first = start.split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
    !first.is_empty() && b"BEGIN:VCALENDAR".starts_with(&first.trim_ascii().to_ascii_uppercase())
}

/// Cuts unfolded text into its calendars, leaving out the empty ones. It is refused unless each BEGIN has its END.
pub(super) fn calendars<'a>(text: &'a str, budget: &mut Budget) -> Result<Vec<Calendar<'a>>, Problem> {
    let mut calendars = Vec::new();
    let mut calendar = Calendar::default();
    let mut block = Block::default();
    // The names of the components that are open: first the calendar, then the block, then those inside it.
    let mut open: Vec<&str> = Vec::new();
    let mut block_start = 0;
    let mut block_size = 0;
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        // A long line may be an attachment, which does not count.
        block_size += if line.len() > 1000 { mended(line).len() } else { line.len() };
        let Some((head, value)) = line.split_once(':') else {
            block.has_stray_lines |= open.len() >= 2 && !line.trim().is_empty();
            continue;
        };
        let value = value.trim();
        let name = head.split(';').next().unwrap_or_default().trim();
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
        match open.len() {
            // A calendar can begin only at the top, and any other component only inside one.
            depth if is("BEGIN") && (depth == 0) == value.eq_ignore_ascii_case("VCALENDAR") => {
                if depth == 1 {
                    budget.take_items(1)?;
                    block.name = value;
                    block_start = start;
                    block_size = 0;
                }
                if depth > MOST_DEPTH {
                    return Err(broken(format!("it is damaged: components are nested more than {MOST_DEPTH} deep")));
                }
                open.push(value);
            }
            0 if is("BEGIN") || is("END") => {
                return Err(broken(format!("\"{}\" is outside any calendar", text::shorten(line.trim(), 60))));
            }
            depth if is("BEGIN") || is("END") => {
                let inner = open.pop().unwrap_or_default();
                if is("BEGIN") || !inner.eq_ignore_ascii_case(value) {
                    let line = line.trim();
                    return Err(broken(format!("it is truncated or damaged: {inner} is not closed before {line}")));
                }
                if depth == 2 {
                    block.text = &text[block_start..end];
                    block.is_too_large = block_size > MOST_BLOCK_BYTES;
                    calendar.blocks.push(std::mem::take(&mut block));
                } else if depth == 1 {
                    let closed = std::mem::take(&mut calendar);
                    if !closed.blocks.is_empty() {
                        calendars.push(closed);
                    }
                }
            }
            1 if is("METHOD") => {
                calendar.method = if value.eq_ignore_ascii_case("CANCEL") { Method::Cancel } else { Method::Publish };
            }
            2 if is("RRULE") && !value.is_empty() && block_size <= MOST_BLOCK_BYTES => block.rules.push(value),
            2.. if !head.starts_with(|c: char| c.is_ascii_alphabetic()) => block.has_stray_lines = true,
            _ => {}
        }
    }
    match open.last() {
        Some(name) => Err(broken(format!("it is truncated: {name} is never closed"))),
        None => Ok(calendars),
    }
}

fn broken(cause: String) -> Problem {
    refuse(cause).hint("export it again from the calendar program")
}
