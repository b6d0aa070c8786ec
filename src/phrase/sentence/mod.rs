//! Finds the message and the schedule in one sentence: "call mum tomorrow at 5pm". The schedule is all of its start or
//! all of its end, and never a fragment of what was meant.

mod edge;
mod message;

use super::lex::token::{Kind, tokens};
use super::lex::words;
use super::refusal::{Fault, Refusal};
use super::syntax;
use super::{MAX_PHRASE_BYTES, only_meaning};
use crate::schedule::Setting;
use edge::{Edge, edge};
use message::{is_cut_short, left_over, slip};

/// The most words that are tried as a schedule at either end.
const MOST_WORDS: usize = 40;

const LEAD_INS: [&str; 8] = [
    "please",
    "remind me",
    "set a reminder",
    "add a reminder",
    "reminder to",
    "remember to",
    "don't forget to",
    "dont forget to",
];

/// What joins a message to a lead-in, or to a schedule before it.
const JOINING: [&str; 5] = ["to", "that", "about", "remind me", "-"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    pub message: String,
    pub schedule: String,
}

/// Why a sentence is not taken apart, and the ways in which it could be that would be accepted.
#[derive(Debug)]
pub struct Unsplit {
    pub cause: String,
    pub ways: Vec<Sentence>,
}

/// One way to take it apart.
struct Cut {
    sentence: Sentence,
    is_schedule_first: bool,
    edge: Edge,
    /// The schedule names a time of day.
    is_timed: bool,
}

/// A first argument and the rest are a message and its schedule, unless they only make sense as one sentence.
pub fn from_arguments(given: Sentence, setting: &Setting) -> Result<Sentence, Unsplit> {
    let Sentence { message, schedule } = &given;
    let was_quoted = message.trim().contains(' ') && !schedule.is_empty() && !is_schedule(message, setting);
    if was_quoted || schedule.len() > MAX_PHRASE_BYTES {
        return Ok(given);
    }
    let opens_a_phrase = ["every", "each", "in", "at", "on", "next", "this"].contains(&message.as_str());
    let is_own = !opens_a_phrase && !schedule.split(' ').next().is_some_and(is_a_name);
    let fault = match only_meaning(schedule, setting, None) {
        Ok(_) if is_own => return Ok(given),
        found => found.err().filter(|_| is_own),
    };
    // Where a sentence does no better, the fault in the schedule is the one to report.
    let is_nearly_right = |refusal: &Refusal| {
        refusal.fault != Fault::Stray || refusal.corrected(schedule).is_some_and(|mended| is_schedule(&mended, setting))
    };
    let opens_softly = || {
        syntax::items(schedule, Some(setting))
            .is_ok_and(|items| items.len() > 1 && edge(&items[0], schedule, false) == Edge::Soft)
    };
    match split(&format!("{message} {schedule}"), setting) {
        Err(_) if fault.as_ref().is_some_and(is_nearly_right) && !opens_softly() => Ok(given),
        found => found,
    }
}

/// Another way to take two arguments, where the first word of the schedule could as well end a message of one word.
pub fn rival(given: &Sentence, setting: &Setting) -> Option<Sentence> {
    let items = syntax::items(&given.schedule, Some(setting)).ok().filter(|items| items.len() > 1)?;
    let (word, schedule) = given.schedule.split_once(' ')?;
    let is_unclear =
        !given.message.contains(' ') && items[0].bytes == (0..word.len()) && edge(&items[0], word, false) != Edge::Firm;
    let rival = Sentence { message: format!("{} {word}", given.message), schedule: schedule.to_owned() };
    (is_unclear && only_meaning(schedule, setting, None).is_ok()).then_some(rival)
}

/// With a capital these are people, and not "tomorrow", "today" and "evening".
fn is_a_name(word: &str) -> bool {
    ["Tom", "Tod", "Eve"].contains(&word.trim_end_matches(','))
}

pub fn split(text: &str, setting: &Setting) -> Result<Sentence, Unsplit> {
    let all = without(text.split_whitespace().collect(), &LEAD_INS);
    let has_lead_in = all.len() < text.split_whitespace().count();
    let all = if has_lead_in { without(all, &JOINING[..3]) } else { all };
    let unsplit = |cause: String, ways: Vec<Sentence>| {
        let is_accepted =
            |way: &Sentence| !way.message.is_empty() && only_meaning(&way.schedule, setting, None).is_ok();
        Unsplit { cause, ways: ways.into_iter().filter(is_accepted).collect() }
    };
    if is_schedule(&all.join(" "), setting) {
        return Err(unsplit("there is a schedule, but no message".into(), Vec::new()));
    }
    if let Some(faulty) = faulty_end(&all, setting) {
        return Ok(faulty);
    }
    let ends = [cuts(&all, false, setting), cuts(&all, true, setting)];
    let firm: Vec<&Cut> = ends.iter().filter_map(|cuts| cuts.iter().find(|cut| cut.edge == Edge::Firm)).collect();
    let Some(cut) = firm.iter().max_by_key(|cut| cut.sentence.schedule.len()) else {
        let ways = ends.iter().filter_map(|cuts| Some(cuts.first()?.sentence.clone())).collect();
        return Err(unsplit("no schedule is found at its start or its end".into(), ways));
    };
    let ways = || ends.iter().flatten().filter(|cut| is_clean(cut)).map(|cut| cut.sentence.clone());
    let longest = &ends[usize::from(cut.is_schedule_first)][0];
    let meaning = |cut: &Cut| only_meaning(&cut.sentence.schedule, setting, None).map(|reading| reading.schedule).ok();
    let is_rival = || meaning(longest).is_some_and(|other| Some(other) != meaning(cut));
    if longest.edge == Edge::Number || longest.edge == Edge::Soft && is_rival() {
        let cause = "it is not clear where the message ends and the schedule begins".into();
        return Err(unsplit(cause, ways().chain((!is_cut_short(longest)).then(|| longest.sentence.clone())).collect()));
    }
    if let Some((typed, meant)) = slip(cut) {
        let mended = split(
            &all.iter().map(|word| if *word == typed { meant } else { word }).collect::<Vec<_>>().join(" "),
            setting,
        );
        return Err(unsplit(
            format!("\"{typed}\" may be a slip for \"{meant}\""),
            mended.into_iter().chain(ways()).collect(),
        ));
    }
    match left_over(cut).or(firm.get(1).map(|_| cut.sentence.message.clone())) {
        Some(word) => {
            Err(unsplit(format!("\"{word}\" may be a part of the message or of the schedule"), ways().collect()))
        }
        None => Ok(cut.sentence.clone()),
    }
}

/// The words without any of these runs of words at their start.
fn without<'a>(mut words: Vec<&'a str>, runs: &[&str]) -> Vec<&'a str> {
    let is_at_start = |words: &[&str], run: &str| {
        let mut words = words.iter().map(|word| word.trim_end_matches([',', ':']).replace('’', "'"));
        run.split(' ').all(|wanted| words.next().is_some_and(|word| word.eq_ignore_ascii_case(wanted)))
    };
    while let Some(run) = runs.iter().find(|run| is_at_start(&words, run)) {
        words.drain(..run.split(' ').count());
    }
    words
}

fn is_clean(cut: &Cut) -> bool {
    cut.edge == Edge::Firm && !is_cut_short(cut)
}

fn is_schedule(text: &str, setting: &Setting) -> bool {
    text.len() <= MAX_PHRASE_BYTES && syntax::schedule(text, Some(setting)).is_ok()
}

/// The cuts that leave a schedule at one end, longest first, up to the first clean one.
fn cuts(words: &[&str], is_schedule_first: bool, setting: &Setting) -> Vec<Cut> {
    let cut = |length: usize| {
        let (head, tail) = words.split_at(if is_schedule_first { length } else { words.len() - length });
        let (schedule, message) = if is_schedule_first {
            (head.join(" "), without(tail.to_vec(), &JOINING))
        } else {
            (tail.join(" "), head.to_vec())
        };
        let items = is_schedule(&schedule, setting).then(|| syntax::items(&schedule, Some(setting)).ok())??;
        let edge = edge(if is_schedule_first { items.last()? } else { items.first()? }, &schedule, items.len() == 1);
        let is_timed = items.iter().any(|item| !item.times().is_empty());
        let message = message.join(" ").trim_end_matches([',', ':', ';', '-', ' ']).to_owned();
        let schedule = schedule.trim_end_matches([',', ':']).to_owned();
        (!message.is_empty()).then_some(Cut {
            sentence: Sentence { message, schedule },
            is_schedule_first,
            edge,
            is_timed,
        })
    };
    let ends_in_a_name =
        |length: &usize| is_a_name(words[if is_schedule_first { length - 1 } else { words.len() - length }]);
    let mut found: Vec<Cut> = Vec::new();
    for length in (1..words.len().min(MOST_WORDS + 1)).rev().filter(|length| !ends_in_a_name(length)) {
        found.extend(cut(length));
        if found.last().is_some_and(is_clean) {
            break;
        }
    }
    found
}

/// The longest end that is a schedule with a fault in a clause, like "31 feb at 9am". Reading it says what that is.
fn faulty_end(words: &[&str], setting: &Setting) -> Option<Sentence> {
    let is_known =
        |word: &&&str| tokens(word).iter().all(|token| token.kind != Kind::Word || words::is_known(&token.word));
    let longest = words.iter().skip(1).rev().take(MOST_WORDS).take_while(is_known).count();
    let ends = (1..=longest).rev().map(|length| words.split_at(words.len() - length));
    let ends = ends.filter(|(_, schedule)| schedule[0] != "to");
    let mut ends =
        ends.map(|(message, schedule)| Sentence { message: message.join(" "), schedule: schedule.join(" ") });
    let (end, fault) = ends.find_map(|end| {
        if end.schedule.len() > MAX_PHRASE_BYTES {
            return None;
        }
        let fault = syntax::items(&end.schedule, Some(setting)).err();
        let fault = fault.map(|refusal| refusal.fault);
        (fault != Some(Fault::Stray)).then_some((end, fault))
    })?;
    fault.map(|_| end)
}
