//! Words the refusal of a sentence, with each thing that it could mean as a command to type.

use crate::base::problem::{Offer, Problem, refuse};
use crate::base::text::{one_line, shell_word};
use crate::phrase::{self, Sentence, Unsplit};
use crate::schedule::Setting;
use crate::system::context::Context;

/// Refuses a sentence that cannot be split in just one way, with a hint and an offer for each way.
pub(super) fn refusal(Unsplit { cause, ways }: Unsplit, setting: &Setting) -> Problem {
    let mut problem = refuse(cause);
    for way in ways {
        let offer = offer(&way, setting);
        let lead = if problem.hints.is_empty() { "type" } else { "or" };
        problem = problem.hint(format!("{lead}: {}", command(&offer.arguments))).offer(offer);
    }
    if problem.hints.is_empty() {
        problem.hint("give the message in quotes and then the schedule, like: nudj add \"Call mum\" tomorrow at 5pm")
    } else {
        problem
    }
}

/// Adds to the refusal of a schedule that was found in a sentence.
///
/// The words at fault may really belong to the message, so a hint says how to give that. The offers name only a
/// schedule, so each is made into the arguments for the whole sentence, message included.
pub(super) fn explain(error: anyhow::Error, sentence: &Sentence, context: &Context) -> anyhow::Error {
    let mut problem = match error.downcast::<Problem>() {
        Ok(problem) => problem,
        Err(other) => return other,
    };
    let Ok(setting) = context.setting() else { return problem.into() };
    if problem.marked.is_none() {
        return problem.into();
    }
    for each in &mut problem.offers {
        *each = offer(&Sentence { schedule: Some(each.arguments.join(" ")), ..sentence.clone() }, &setting);
    }
    problem.hint("if that is a part of the message, give the message first, in quotes, to `nudj add`").into()
}

/// Returns the `nudj add` command with these arguments, quoted for a shell.
pub(super) fn command(arguments: &[String]) -> String {
    format!("nudj add {}", arguments.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "))
}

fn offer(way: &Sentence, setting: &Setting) -> Offer {
    let reading = way.schedule.as_ref().and_then(|words| phrase::read(words, setting, None).ok());
    Offer {
        label: format!("\"{}\" {}", one_line(&way.message), way.schedule.as_deref().unwrap_or("with no date")),
        at: reading.map(|reading| reading.first.at),
        typed: None,
        arguments: arguments(way, setting),
    }
}

/// Returns the arguments of `add` that give just this sentence. It adds `--when` or `--no-date` only if the plain words
/// would be read in another way.
fn arguments(way: &Sentence, setting: &Setting) -> Vec<String> {
    let mut words: Vec<String> = match &way.schedule {
        Some(schedule) => schedule.split(' ').map(str::to_owned).collect(),
        None => Vec::new(),
    };
    let read_back = phrase::from_arguments(&way.message, &words, setting);
    if !read_back.is_ok_and(|it| it.message == way.message && it.schedule == way.schedule) {
        words.insert(0, if way.schedule.is_some() { "--when" } else { "--no-date" }.to_owned());
    }
    words.insert(0, way.message.clone());
    for tag in &way.tags {
        words.extend(["--tag".to_owned(), tag.clone()]);
    }
    words
}
