//! From words to trees: reads clauses, groups them into parts, shares what is said once for several, and builds each
//! reading.

mod admit;
mod build;
mod clause;
mod cost;
mod group;
mod limits;
mod place;
mod read;
mod settle;
mod share;
mod take;

pub use clause::{Clause, Item};

use super::lex::cursor::{Cursor, need};
use super::refusal::{Refusal, refusal};
use super::tree::{Bytes, Said, Stretch, When};
use crate::holidays::Whose;
use crate::schedule::{Setting, Span};
use group::{Group, MOST_READINGS};

/// What a phrase says, and what it says once for all its parts.
pub struct Tree<T> {
    pub root: T,
    pub zone: Option<String>,
    /// The code of the region whose holidays it names.
    pub region: Option<String>,
    /// Where it names holidays, which need a region.
    pub holidays: Option<Bytes>,
    /// Whether its working days are business days.
    pub whose: Whose,
    /// "Or the last day": for months without the day named.
    pub or_last_day: bool,
}

/// Each reading of a schedule. There is at least one.
pub fn schedule(text: &str, setting: Option<&Setting>) -> Result<Tree<Vec<When>>, Refusal> {
    parse(text, setting, |groupings| {
        let readings: Vec<_> = groupings.into_iter().flat_map(share::share).collect();
        if readings.len() > MOST_READINGS {
            let unclear = refusal("this can be read in too many ways").at(&(0..text.len()));
            return Err(unclear.hint("give each part its own days and times, with \"; and\" between the parts"));
        }
        // Words that one grouping cannot use count against that grouping only.
        let (built, refused): (Vec<_>, Vec<_>) = readings.into_iter().map(build::when).partition(Result::is_ok);
        if built.is_empty() { refused } else { built }.into_iter().collect()
    })
}

pub fn stretch(text: &str, setting: Option<&Setting>) -> Result<Tree<Stretch>, Refusal> {
    let tree = parse(text, setting, |mut groupings| build::stretch(groupings.remove(0)))?;
    match tree.or_last_day {
        true => Err(refusal("\"or the last day\" needs a monthly repeat").hint("name one day")),
        false => Ok(tree),
    }
}

pub fn items(text: &str, setting: Option<&Setting>) -> Result<Vec<Item>, Refusal> {
    read::items(&mut Cursor::new(text, setting))
}

fn parse<T>(
    text: &str,
    setting: Option<&Setting>,
    build: impl FnOnce(Vec<Vec<Group>>) -> Result<T, Refusal>,
) -> Result<Tree<T>, Refusal> {
    let mut c = Cursor::new(text, setting);
    let items = read::items(&mut c)?;
    let holidays = c.tokens().iter().find(|token| token.word.starts_with("holiday")).map(|token| token.bytes.clone());
    let whose = read::whose_days(&c)?;
    let (mut zones, mut or_last_day, mut rest) = (c.offsets, false, Vec::new());
    for item in &items {
        match &item.clause {
            Clause::Zone(name) => zones.push(Said { value: name.clone(), bytes: item.bytes.clone() }),
            Clause::OrLastDay => or_last_day = true,
            _ => rest.push(item),
        }
    }
    if let Some(other) = zones.iter().find(|zone| zone.value != zones[0].value) {
        return Err(refusal("a reminder has one zone").at(&other.bytes).hint("keep one of them, or add two reminders"));
    }
    if let Some(other) = c.regions.iter().find(|region| region.value != c.regions[0].value) {
        return Err(refusal("a reminder has one region").at(&other.bytes).hint("keep one of them"));
    }
    if rest.is_empty() {
        return Err(refusal("no day or time is given").at(&(0..text.len())).hint("add one, like tomorrow 9am"));
    }
    let [zone, region] = [zones.pop(), c.regions.pop()].map(|said| said.map(|said| said.value));
    Ok(Tree { root: build(group::groupings(&rest)?)?, zone, region, holidays, whose, or_last_day })
}

/// A phrase that is only a length of time, like `1h30m` or `2 days`.
pub fn span(text: &str) -> Result<Span, Refusal> {
    let whole = Cursor::new(text, None).attempt(|c| {
        let (span, _) = need!(read::length(c)?);
        Ok(c.at_end().then_some(span))
    })?;
    whole.filter(|span| *span != Span::default()).ok_or_else(|| {
        refusal(format!("\"{text}\" is not a length of time")).hint("give an amount and a unit, like 10m, 1h30m or 7d")
    })
}

/// A phrase that is only a zone.
pub fn zone(text: &str, setting: &Setting) -> Result<String, Refusal> {
    let mut c = Cursor::new(text, Some(setting));
    let name = read::zone(&mut c, true)?;
    name.filter(|_| c.at_end()).ok_or_else(|| crate::zone::names::unknown(text).into())
}
