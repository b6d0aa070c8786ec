//! A command that nudj does not have. It may be a slip, or a reminder that lacks its `add`.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};

use super::sentence;
use crate::base::english;
use crate::base::problem::{Offer, Problem, refuse};
use crate::base::text::shorten;

/// Commands that a reminder can begin with, as in `nudj tomorrow call mum`.
const DAYS: [&str; 3] = ["today", "tomorrow", "next"];

/// What other programs call a command.
const OTHER_NAMES: [(&str, &str); 9] = [
    ("new", "add"),
    ("create", "add"),
    ("remove", "rm"),
    ("del", "rm"),
    ("complete", "done"),
    ("modify", "edit"),
    ("postpone", "snooze"),
    ("find", "list"),
    ("info", "show"),
];

/// Words the refusal of an unknown command, with what it may have meant. Returns `None` if clap's own error is the one
/// to show.
pub(super) fn refusal(error: &clap::Error, arguments: &[OsString]) -> Option<Problem> {
    let line: Vec<&str> = arguments.iter().skip(1).map(|it| it.to_str()).collect::<Option<_>>()?;
    let typed = match error.kind() {
        ErrorKind::InvalidSubcommand => error.get(ContextKind::InvalidSubcommand)?.to_string(),
        ErrorKind::UnknownArgument if DAYS.contains(line.first()?) && !line.get(1)?.starts_with('-') => {
            line[0].to_owned()
        }
        _ => return None,
    };
    let words = &line[line.iter().position(|word| *word == typed)?..];
    if words.len() < line.len() && line[0] == "help" {
        return None;
    }
    let is_a_day = DAYS.contains(&typed.as_str());
    let cause = if is_a_day {
        format!("`{typed}` takes no words")
    } else {
        format!("there is no command \"{}\"", shorten(&typed, 60))
    };
    let mut problem = refuse(cause);
    if !is_a_day && let Some(meant) = meant_by(&typed) {
        let offer = offer_of(&meant, &words[1..], words);
        problem = problem.hint(format!("did you mean: {}", offer.label)).offer(offer);
    }
    // A mistyped command before an id, as in `nudj dnoe 4`, is not a reminder. Nor is `nudj new ...`, which has its
    // offer.
    let names_ids = words.get(1).is_some_and(|second| crate::app::names::is_id(second)) && !problem.hints.is_empty();
    let means_add = OTHER_NAMES.contains(&(typed.as_str(), "add"));
    if is_a_sentence(words) && !names_ids && !means_add {
        let offer = offer_of("add", words, words);
        let command = sentence::command(&offer.arguments[1..]);
        problem = problem.hint(format!("to add it as a reminder: {command}")).offer(offer);
    }
    if problem.hints.is_empty() {
        problem = problem.hint("`nudj --help` lists the commands");
    }
    Some(problem)
}

/// Offers a command with some arguments, in place of the words that were typed.
fn offer_of(command: &str, arguments: &[&str], typed: &[&str]) -> Offer {
    let mut line = vec![command.to_owned()];
    for argument in arguments {
        line.push((*argument).to_owned());
    }
    Offer { label: format!("nudj {}", line.join(" ")), at: None, typed: Some(typed.join(" ")), arguments: line }
}

/// Whether more than one word comes before the first option. An argument in quotes may have several.
fn is_a_sentence(arguments: &[&str]) -> bool {
    let mut words = 0;
    for argument in arguments {
        if argument.starts_with('-') {
            break;
        }
        words += argument.split(' ').count();
    }
    words > 1
}

/// Returns the command that a word is another name for, or a slip of.
fn meant_by(typed: &str) -> Option<String> {
    if let Some((_, name)) = OTHER_NAMES.iter().find(|(other, _)| *other == typed) {
        return Some((*name).to_owned());
    }
    let definition = super::definition();
    let mut alike = Vec::new();
    for command in definition.get_subcommands() {
        let name = command.get_name();
        // "Call" and "text" are one letter from `cal` and `next`, but are far more often the start of a reminder.
        let is_alike = name.get(..1) == typed.get(..1) && !(typed == "call" && name == "cal");
        if is_alike && !command.is_hide_set() {
            alike.push(name);
        }
    }
    english::nearest(typed, alike).map(str::to_owned)
}
