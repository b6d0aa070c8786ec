//! What is said of a sentence that is refused: each thing that it could mean, as a command.

use crate::base::problem::{Offer, Problem, refuse};
use crate::base::text::{one_line, shell_word};
use crate::phrase::{self, Sentence, Unsplit};
use crate::schedule::Setting;
use crate::system::context::Context;

pub fn refusal(Unsplit { cause, ways }: Unsplit, setting: &Setting) -> Problem {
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

/// A fault in a schedule that was found in a sentence may be that it is a part of the message. Its offers have to keep
/// that message.
pub fn explain(error: anyhow::Error, sentence: &Sentence, context: &Context) -> anyhow::Error {
    let (mut problem, setting) = match (error.downcast::<Problem>(), context.setting()) {
        (Ok(problem), Ok(setting)) if problem.marked.is_some() => (problem, setting),
        (Ok(problem), _) => return problem.into(),
        (Err(other), _) => return other,
    };
    for each in &mut problem.offers {
        *each = offer(&Sentence { schedule: Some(each.arguments.join(" ")), ..sentence.clone() }, &setting);
    }
    problem.hint("if that is a part of the message, give the message first, in quotes, to `nudj add`").into()
}

pub fn command(arguments: &[String]) -> String {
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

/// The arguments of `add` that give just this sentence.
fn arguments(way: &Sentence, setting: &Setting) -> Vec<String> {
    let mut words: Vec<String> = way.schedule.iter().flat_map(|words| words.split(' ')).map(str::to_owned).collect();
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
