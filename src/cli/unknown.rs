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

/// `None` if clap's own error is the one to show.
pub fn refusal(error: &clap::Error, arguments: &[OsString]) -> Option<Problem> {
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
    let offer = |arguments: Vec<String>| Offer {
        label: format!("nudj {}", arguments.join(" ")),
        at: None,
        typed: Some(words.join(" ")),
        arguments,
    };
    let rest = words[1..].iter().map(|word| (*word).to_owned());
    if let Some(meant) = meant_by(&typed).filter(|_| !is_a_day) {
        let offer = offer([meant].into_iter().chain(rest.clone()).collect());
        problem = problem.hint(format!("did you mean: {}", offer.label)).offer(offer);
    }
    let is_a_sentence = words.iter().take_while(|word| !word.starts_with('-')).flat_map(|it| it.split(' ')).count() > 1;
    let names_ids = words.get(1).is_some_and(|second| crate::app::names::is_id(second)) && !problem.hints.is_empty();
    if is_a_sentence && !names_ids && !OTHER_NAMES.iter().any(|(other, name)| *other == typed && *name == "add") {
        let sentence: Vec<String> = [typed.clone()].into_iter().chain(rest).collect();
        problem = problem.hint(format!("to add it as a reminder: {}", sentence::command(&sentence)));
        problem = problem.offer(offer(["add".to_owned()].into_iter().chain(sentence).collect()));
    }
    if problem.hints.is_empty() {
        problem = problem.hint("`nudj --help` lists the commands");
    }
    Some(problem)
}

fn meant_by(typed: &str) -> Option<String> {
    if let Some((_, name)) = OTHER_NAMES.iter().find(|(other, _)| *other == typed) {
        return Some((*name).to_owned());
    }
    let definition = super::definition();
    let names = definition.get_subcommands().filter(|command| !command.is_hide_set()).map(|it| it.get_name());
    // "Call" and "text" are one letter from commands, and are far more often the start of a reminder.
    let alike = names.filter(|name| name.get(..1) == typed.get(..1) && !(typed == "call" && *name == "cal"));
    english::nearest(typed, alike).map(str::to_owned)
}
