//! Turns a refusal that has offers into a question, and the answer into the command line that was meant.

use std::ffi::OsString;

use anyhow::Result;

use crate::base::problem::{Offer, Problem};
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// The most offers that one digit chooses among.
const MOST_OFFERS: usize = 9;

/// What came of asking.
pub(super) enum AskOutcome {
    /// The command line to run in place of the refused one.
    Meant(Vec<OsString>),
    /// The user has seen the refusal, and chosen none of its offers.
    Declined,
    /// There was nothing to ask.
    NotAsked,
}

/// Asks which of a refusal's offers was meant. It asks only if every offer can be made into a command line.
pub(super) fn instead(problem: &Problem, arguments: &[OsString], view: &Viewpoint, ui: &mut Ui) -> Result<AskOutcome> {
    if !(1..=MOST_OFFERS).contains(&problem.offers.len()) {
        return Ok(AskOutcome::NotAsked);
    }
    let mut lines = Vec::new();
    for offer in &problem.offers {
        let Some(line) = retyped(arguments, offer) else { return Ok(AskOutcome::NotAsked) };
        lines.push(line);
    }
    Ok(match ui.choose(problem, view)? {
        Some(index) => AskOutcome::Meant(lines.swap_remove(index)),
        None => AskOutcome::Declined,
    })
}

/// Returns the command line with an offer in place of the words that it replaces, or `None` if those are not found.
fn retyped(arguments: &[OsString], offer: &Offer) -> Option<Vec<OsString>> {
    let mut line = Vec::new();
    for argument in arguments {
        line.push(argument.to_str()?.to_owned());
    }
    let typed = offer.typed.as_deref().unwrap_or_default();
    if typed.is_empty() {
        return with_other_words(line, offer);
    }
    // The words may be several arguments, and they are looked for from the end since a name comes before its time.
    for start in (1..line.len()).rev() {
        let end = (start + 1..=line.len()).find(|end| line[start..*end].join(" ").trim() == typed.trim());
        if let Some(end) = end {
            line.splice(start..end, offer.arguments.clone());
            return Some(line.into_iter().map(OsString::from).collect());
        }
    }
    None
}

/// Puts an offer that names no words to replace just after the command, and keeps the options.
///
/// If `offer.typed` is `None`, the offer takes the place of all the positional arguments: `nudj remind me to call may
/// --urgent` can become `nudj add "call may" --urgent`. If it is empty, those arguments stay and the offer is added.
fn with_other_words(mut line: Vec<String>, offer: &Offer) -> Option<Vec<OsString>> {
    let definition = super::definition();
    let matches = definition.clone().try_get_matches_from(&line).ok()?;
    let (name, given) = matches.subcommand()?;
    let mut words = Vec::new();
    for argument in definition.find_subcommand(name)?.get_positionals() {
        words.extend(given.get_raw(argument.get_id().as_str()).into_iter().flatten());
    }
    let command = line.iter().skip(1).position(|word| word == name)? + 1;
    if offer.typed.is_none() {
        let mut from = command + 1;
        for word in words {
            from += line[from..].iter().position(|each| word == each.as_str())?;
            line.remove(from);
        }
    }
    line.retain(|word| word != "--");
    if name == "remind" {
        line[command] = "add".into();
    }
    // An option that is there already is not given twice.
    let mut new = offer.arguments.clone();
    new.retain(|word| word != "--early" || !line.contains(word));
    line.splice(command + 1..command + 1, new);
    Some(line.into_iter().map(OsString::from).collect())
}
