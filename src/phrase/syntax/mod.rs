//! Turns the words of a phrase into trees, in four steps:
//!
//! 1. `read/` finds the *clauses*, like "every Monday" or "at 9am", and the *joints* between them, like "and".
//! 2. `group.rs` groups the clauses into *parts*, each of which will be one series or one one-off.
//! 3. `share.rs` and `limits.rs` copy what is said once into each part that it is meant for.
//! 4. `build.rs` makes a tree of each reading that is left.

mod admit;
mod amendment;
mod build;
mod clause;
mod clauses;
mod cost;
mod group;
mod limits;
mod moves;
mod place;
mod read;
mod settle;
mod share;
mod take;

pub(crate) use amendment::{amendment, is_amendment};
pub(crate) use clause::{Clause, Item};

use super::lex::cursor::TokenCursor;
use super::refusal::{Refusal, refusal};
use super::tree::{Bytes, DayOrRange, Said, When};
use crate::holidays::Whose;
use crate::schedule::{Setting, Span};
use crate::zone::names;
use clauses::ClauseGroup;
use group::MOST_READINGS;
use read::Cue;

/// What a phrase says, and what it says once for all its parts.
pub(crate) struct Tree<T> {
    pub root: T,
    pub zone: Option<String>,
    /// The code of the region whose holidays it names.
    pub region: Option<String>,
    /// Where it names holidays, which need a region.
    pub holidays: Option<Bytes>,
    /// Whether its working days are business days.
    pub whose: Whose,
    /// The phrase says "or the last day", which stands in for a day that a short month lacks.
    pub or_last_day: bool,
}

/// Each reading of a schedule. There is at least one.
pub(crate) fn schedule(text: &str, setting: Option<&Setting>) -> Result<Tree<Vec<When>>, Refusal> {
    parse(text, setting, |groupings| build_readings(text, groupings))
}

fn build_readings(text: &str, groupings: Vec<Vec<ClauseGroup>>) -> Result<Vec<When>, Refusal> {
    let readings: Vec<_> = groupings.into_iter().flat_map(share::share).collect();
    if readings.len() > MOST_READINGS {
        let unclear = refusal("this can be read in too many ways").at(&(0..text.len()));
        return Err(unclear.hint("give each part its own days and times, with \"; and\" between the parts"));
    }
    // A reading that cannot use some words is dropped. The phrase is refused only if no reading is left.
    let mut built = Vec::new();
    let mut first_refusal = None;
    for reading in readings {
        match build::when(reading) {
            Ok(when) => built.push(when),
            Err(refused) => first_refusal = first_refusal.or(Some(refused)),
        }
    }
    match first_refusal {
        Some(refused) if built.is_empty() => Err(refused),
        _ => Ok(built),
    }
}

/// A phrase that is one day or time, or runs from one day to another.
pub(crate) fn stretch(text: &str, setting: Option<&Setting>) -> Result<Tree<DayOrRange>, Refusal> {
    let tree = parse(text, setting, |mut groupings| build::stretch(groupings.remove(0)))?;
    if tree.or_last_day {
        return Err(refusal("\"or the last day\" needs a monthly repeat").hint("name one day"));
    }
    Ok(tree)
}

/// The clauses of a phrase, not yet grouped.
pub(crate) fn items(text: &str, setting: Option<&Setting>) -> Result<Vec<Item>, Refusal> {
    read::items(&mut TokenCursor::new(text, setting))
}

fn parse<T>(
    text: &str,
    setting: Option<&Setting>,
    build: impl FnOnce(Vec<Vec<ClauseGroup>>) -> Result<T, Refusal>,
) -> Result<Tree<T>, Refusal> {
    let mut c = TokenCursor::new(text, setting);
    let items = read::items(&mut c)?;
    parse_items(c, &items, build)
}

/// Sets aside the clauses that apply to the whole phrase, and has `build` make a root of the groupings of the rest.
fn parse_items<T>(
    mut c: TokenCursor,
    items: &[Item],
    build: impl FnOnce(Vec<Vec<ClauseGroup>>) -> Result<T, Refusal>,
) -> Result<Tree<T>, Refusal> {
    let text = c.text;
    let holiday_word = c.tokens().iter().find(|token| token.word.starts_with("holiday"));
    let holidays = holiday_word.map(|token| token.bytes.clone());
    let whose = read::whose_days(&c)?;
    let mut zones = c.offsets;
    let mut or_last_day = false;
    let mut rest = Vec::new();
    for item in items {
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
    let zone = zones.pop().map(|said| said.value);
    let region = c.regions.pop().map(|said| said.value);
    let root = build(group::groupings(&rest)?)?;
    Ok(Tree { root, zone, region, holidays, whose, or_last_day })
}

/// A phrase that is only a length of time, like `1h30m` or `2 days`.
pub(crate) fn span(text: &str) -> Result<Span, Refusal> {
    let mut c = TokenCursor::new(text, None);
    match read::length(&mut c)? {
        Some((span, _)) if c.at_end() && span != Span::default() => Ok(span),
        _ => Err(refusal(format!("\"{text}\" is not a length of time"))
            .hint("give an amount and a unit, like 10m, 1h30m or 7d")),
    }
}

/// A phrase that is only a zone.
pub(crate) fn zone(text: &str, setting: &Setting) -> Result<String, Refusal> {
    let mut c = TokenCursor::new(text, Some(setting));
    match read::zone(&mut c, Cue::Announced)? {
        Some(name) if c.at_end() => Ok(name),
        _ => Err(names::unknown(text).into()),
    }
}
