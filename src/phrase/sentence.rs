//! Finds the message and the schedule in one sentence: "call mum tomorrow at 5pm". The schedule is all of its start or
//! all of its end, and never a fragment of what was meant.

use super::lex::token::{Kind, Token, tokens};
use super::lex::words;
use super::refusal::{Fault, Refusal};
use super::syntax::{self, Clause, Item};
use super::tree::{Day, DayPart, Form, Time};
use super::{MAX_PHRASE_BYTES, only_meaning};
use crate::schedule::Setting;

/// The most words that are tried as a schedule at either end.
const MOST_WORDS: usize = 60;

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

/// A message that ends in one of these has lost its end to the schedule.
const DANGLING: &str =
    "for about of before after until from by since between not except every next this last other and or";

/// Names and common words that the grammar also knows.
const NAME_LIKE: &str = "tom tod eve jan april may march mar june august sun sat wed bar halloween christmas xmas";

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
    /// The clause beside the message could as well be a part of it.
    edge: Edge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    Firm,
    Soft,
    Number,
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
    let ways = || firm.iter().map(|cut| cut.sentence.clone());
    let longest = &ends[usize::from(cut.is_schedule_first)][0];
    let meaning = |cut: &Cut| only_meaning(&cut.sentence.schedule, setting, None).map(|reading| reading.schedule).ok();
    let is_rival = || meaning(longest).is_some_and(|other| Some(other) != meaning(cut));
    if longest.edge == Edge::Number || longest.edge == Edge::Soft && is_rival() {
        let cause = "it is not clear where the message ends and the schedule begins".into();
        return Err(unsplit(cause, ways().chain([longest.sentence.clone()]).collect()));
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

fn is_schedule(text: &str, setting: &Setting) -> bool {
    text.len() <= MAX_PHRASE_BYTES && syntax::schedule(text, Some(setting)).is_ok()
}

/// The cuts that leave a schedule at one end, longest first.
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
        let message = message.join(" ").trim_end_matches([',', ':', ';', '-', ' ']).to_owned();
        let schedule = schedule.trim_end_matches([',', ':']).to_owned();
        (!message.is_empty()).then_some(Cut { sentence: Sentence { message, schedule }, is_schedule_first, edge })
    };
    let ends_in_a_name =
        |length: &usize| is_a_name(words[if is_schedule_first { length - 1 } else { words.len() - length }]);
    (1..words.len().min(MOST_WORDS + 1)).rev().filter(|length| !ends_in_a_name(length)).filter_map(cut).collect()
}

fn edge(item: &Item, schedule: &str, is_alone: bool) -> Edge {
    let typed = schedule[item.bytes.clone()].to_lowercase();
    let first = typed.split(' ').next().unwrap_or_default();
    let is_led = ["at", "@", "on", "in", "the", "by", "after", "due"].contains(&first) || typed.starts_with(['+', '@']);
    let is_firm = match &item.clause {
        Clause::Times { times, .. } => match &times[0] {
            Time::Clock(clock, None)
                if !is_led
                    && !typed.contains([':', '.'])
                    && !matches!(clock.form, Form::Am | Form::Pm | Form::Midnight) =>
            {
                return Edge::Number;
            }
            time => {
                is_led && first != "the"
                    || !matches!(time.part(), Some(DayPart::Lunch)) && !["eve", "am", "pm"].contains(&first)
            }
        },
        Clause::Days(days) | Clause::Within(days) => match days.value {
            _ if ["for", "about", "of"].contains(&first) || typed == "on today" || typed == "on tomorrow" => false,
            Day::In(_) => is_led || is_alone || typed.contains("now"),
            Day::Picks(_) | Day::Years(_) => is_led || typed.contains(' '),
            Day::Months(..) if first == "the" => false,
            Day::Months(..) | Day::Dates(_) => is_led || !NAME_LIKE.split(' ').any(|name| name == typed),
            _ => true,
        },
        Clause::Zone(_) => typed.len() <= 4 || typed.contains('/') || typed.ends_with("time"),
        Clause::End(_) | Clause::Except => item.bytes.start > 0,
        Clause::Once | Clause::Thereafter | Clause::OrLastDay => false,
        _ => true,
    };
    if is_firm { Edge::Firm } else { Edge::Soft }
}

/// The word beside the schedule and what it is one slip from, as "dialy" is from "daily".
fn slip(cut: &Cut) -> Option<(&str, &'static str)> {
    let mut message = cut.sentence.message.split(' ');
    let beside = if cut.is_schedule_first { message.next()? } else { message.next_back()? };
    let meant = words::slip_of(beside).filter(|_| !words::is_known(&beside.to_lowercase()))?;
    Some((beside, meant))
}

/// A word of the message that says a day, a time or a repeat.
fn left_over(cut: &Cut) -> Option<String> {
    let message = &cut.sentence.message;
    let all = tokens(message);
    let is_dangling = |last: &&Token| !cut.is_schedule_first && DANGLING.split(' ').any(|word| word == last.word);
    let found = (0..all.len())
        .find(|index| tells(&all, *index, message))
        .map(|index| &all[index])
        .or(all.last().filter(is_dangling))?;
    let start = message[..found.bytes.start].rfind(' ').map_or(0, |space| space + 1);
    message[start..].split(' ').next().map(str::to_owned)
}

fn tells(all: &[Token], index: usize, text: &str) -> bool {
    let (token, typed) = (&all[index], text[all[index].bytes.clone()].to_lowercase());
    let word_at = |index: Option<usize>| index.and_then(|index| all.get(index));
    let (before, after) = (word_at(index.checked_sub(1)), word_at(Some(index + 1)));
    let is_a_number =
        |token: Option<&Token>| token.is_some_and(|token| matches!(token.kind, Kind::Number { .. } | Kind::Ordinal(_)));
    let is_one_of =
        |token: Option<&Token>, words: &str| token.is_some_and(|token| words.split(' ').any(|word| word == token.word));
    let is_a_name = words::weekday(&token.word).is_some() || words::month(&token.word).is_some();
    match token.word.as_str() {
        _ if NAME_LIKE.split(' ').any(|name| name == typed) => {
            is_a_name
                && (is_a_number(before)
                    || is_a_number(after)
                    || is_one_of(before, "on in every next this last until from and or"))
        }
        "am" | "pm" | "oclock" | "times" => is_a_number(before),
        ":" | "/" => is_a_number(before) && is_a_number(after),
        // A letter that stands for a unit, as in "vitamin D", counts only after a number.
        _ if typed.len() <= 2 => words::is_telling(&token.word) && is_a_number(before),
        _ if matches!(token.kind, Kind::Ordinal(_)) => {
            is_one_of(before, "the") && token.word.is_empty() && after.is_none_or(|after| after.word == "of")
        }
        _ if is_a_number(Some(token)) => is_one_of(before, "at") && after.is_none(),
        // "Tomorrow's" has lost its apostrophe.
        word => is_a_name || words::is_telling(word) || word.strip_suffix('s').is_some_and(words::is_telling),
    }
}

/// The longest end that is a schedule with a fault in a clause, like "31 feb at 9am". Reading it says what that is.
fn faulty_end(words: &[&str], setting: &Setting) -> Option<Sentence> {
    let is_known =
        |word: &&&str| tokens(word).iter().all(|token| token.kind != Kind::Word || words::is_known(&token.word));
    let longest = words.iter().skip(1).rev().take(MOST_WORDS).take_while(is_known).count();
    let ends = (1..=longest).rev().map(|length| words.split_at(words.len() - length));
    ends.map(|(message, schedule)| Sentence { message: message.join(" "), schedule: schedule.join(" ") }).find(|end| {
        end.schedule.len() <= MAX_PHRASE_BYTES
            && syntax::items(&end.schedule, Some(setting)).is_err_and(|refusal| refusal.fault != Fault::Stray)
    })
}
