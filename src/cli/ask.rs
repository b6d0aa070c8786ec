//! Turns a refusal that has offers into a question, and the answer into the command line that was meant.

use std::ffi::OsString;

use anyhow::Result;

use crate::base::problem::{Offer, Problem};
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// The most offers that one digit chooses among.
const MOST_OFFERS: usize = 9;

pub enum Reply {
    /// The command line to run in place of the refused one.
    Meant(Vec<OsString>),
    /// The user has seen the refusal, and chosen none of its offers.
    Declined,
    /// There was nothing to ask.
    NotAsked,
}

pub fn instead(problem: &Problem, arguments: &[OsString], view: &Viewpoint, ui: &mut Ui) -> Result<Reply> {
    let lines: Option<Vec<_>> = problem.offers.iter().map(|offer| retyped(arguments, offer)).collect();
    let Some(mut lines) = lines.filter(|lines| (1..=MOST_OFFERS).contains(&lines.len())) else {
        return Ok(Reply::NotAsked);
    };
    Ok(match ui.choose(problem, view)? {
        Some(index) => Reply::Meant(lines.swap_remove(index)),
        None => Reply::Declined,
    })
}

/// `None` if the words that the offer replaces cannot be found.
fn retyped(arguments: &[OsString], offer: &Offer) -> Option<Vec<OsString>> {
    let mut line: Vec<String> = arguments.iter().map(|it| it.to_str().map(str::to_owned)).collect::<Option<_>>()?;
    let Some(typed) = offer.typed.as_ref().filter(|typed| !typed.is_empty()) else {
        return with_other_words(line, offer);
    };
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

/// Keeps the options, and puts the offer in place of the other arguments.
fn with_other_words(mut line: Vec<String>, offer: &Offer) -> Option<Vec<OsString>> {
    let definition = super::definition();
    let matches = definition.clone().try_get_matches_from(&line).ok()?;
    let (name, given) = matches.subcommand()?;
    let mut words = Vec::new();
    for argument in definition.find_subcommand(name)?.get_positionals() {
        words.extend(given.get_raw(argument.get_id().as_str()).into_iter().flatten());
    }
    let command = line.iter().skip(1).position(|word| word == name)? + 1;
    let mut from = command + 1;
    for word in words.into_iter().filter(|_| offer.typed.is_none()) {
        from += line[from..].iter().position(|each| word == each.as_str())?;
        line.remove(from);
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
