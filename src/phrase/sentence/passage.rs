//! Finds the passages of a sentence that say a day, a time or a repeat.

use std::ops::Range;

use super::edge::{Run, Side, is_a_topic};
use super::word::{Word, joined, starting};
use crate::phrase::MAX_PHRASE_BYTES;
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::refusal::Fault;
use crate::phrase::syntax::{self, Clause, Item};
use crate::phrase::tree::{Day, Time, Which};
use crate::schedule::Setting;

/// A sentence with more passages than this is refused whatever the others are.
pub const MOST_PASSAGES: usize = 4;

/// How often a run of words is shortened in the search for one that reads.
const MOST_TRIES: usize = 8;

/// After one of these, a day is what the message is about: "the slides for Monday".
const TOPICS: &str = "for about re regarding of to";

/// These make another day of the weekday after them.
const FEASTS: &str = "easter good black mothering palm shrove ash maundy whit pancake super cyber holy taco";

/// A passage keeps these at its end.
const AFTERTHOUGHTS: &str = "sharp exactly onwards inclusive";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It can only be a schedule.
    Schedule,
    /// One word that describes the next: "the weekly report", "the 5:40 train".
    Attribute,
    /// "Friday's party".
    Possessive,
    /// "For Friday", "Good Friday".
    Topic,
    /// It could as well be a name, a noun or a number.
    InDoubt,
}

#[derive(Clone, Debug)]
pub struct Passage {
    pub words: Range<usize>,
    /// The same with the words beside it that are in doubt.
    pub widest: Range<usize>,
    pub role: Role,
    pub says: Says,
}

/// The questions that some words answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Says {
    pub day: bool,
    pub time: bool,
    pub repeat: bool,
    /// An hour with nothing to say which half of the day it is in.
    pub open_hour: bool,
}

impl Says {
    pub fn of(items: &[Item]) -> Self {
        let mut says = Self::default();
        for item in items {
            match &item.clause {
                Clause::Times { times, is_plural } => {
                    says.time = true;
                    says.repeat |= is_plural;
                    says.open_hour |= matches!(&times[..], [Time::Clock(clock, None)] if clock.is_open());
                }
                Clause::Days(days) | Clause::Within(days) => {
                    says.day = true;
                    says.time |= days.value.gives_the_time();
                    says.repeat |= match &days.value {
                        Day::Weekdays(all, _) if all.len() > 1 => true,
                        Day::Within(_, each) => matches!(each.value, Day::Each(_, Which::Plural)),
                        days => days.is_plural(),
                    };
                }
                Clause::Step(_) | Clause::AfterDone(_) => {
                    says.repeat = true;
                    says.time = true;
                }
                Clause::Cadence(_) | Clause::Every | Clause::PerPeriod(_) | Clause::Cycle(_) => says.repeat = true,
                Clause::Start(_) | Clause::Range { .. } => says.day = true,
                _ => {}
            }
        }
        says
    }
}

/// What reads from some word on.
struct Found {
    end: usize,
    /// The end of the closing words that are in doubt.
    widest_end: usize,
    /// Empty if it has a fault.
    items: Vec<Item>,
}

/// From left to right, each as long as it can be.
pub fn passages(all: &[Word], setting: &Setting) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut start = 0;
    while start < all.len() && passages.iter().filter(|each| each.role != Role::InDoubt).count() <= MOST_PASSAGES {
        let Some(mut passage) = passage_at(all, start, setting) else {
            start += 1;
            continue;
        };
        if passage.role == Role::InDoubt {
            start += 1;
            passages.push(passage);
            continue;
        }
        while let Some(doubt) = passages.pop_if(|it| it.role == Role::InDoubt && it.words.end > passage.words.start) {
            passage.widest = doubt.words.start..passage.widest.end.max(doubt.words.end);
        }
        start = passage.words.end;
        match passages.last_mut() {
            // Two that touch were parted by a fault, which reading them together reports.
            Some(last)
                if last.role == Role::Schedule
                    && passage.role == Role::Schedule
                    && last.words.end == passage.words.start =>
            {
                last.words.end = passage.words.end;
                last.widest.end = passage.widest.end;
            }
            _ => passages.push(passage),
        }
    }
    passages
}

fn is_of_the_grammar(word: &Word) -> bool {
    // A letter can be a unit or a weekday, as in "+20m" and "m-f".
    word.tokens.iter().all(|token| token.kind != Kind::Word || token.word.len() == 1 || words::is_known(&token.word))
}

/// The day of "Friday's" or "tomorrows".
pub fn possessor<'a>(word: &'a Word) -> Option<&'a str> {
    let is_near = |day: &&str| ["today", "tomorrow", "this night"].contains(&words::canonical(day)) && day.len() > 3;
    match word.plain.strip_suffix("'s") {
        Some(day) => Some(day).filter(|day| is_near(day) || words::weekday(words::canonical(day)).is_some()),
        None => word.plain.strip_suffix('s').filter(is_near),
    }
}

fn passage_at(all: &[Word], start: usize, setting: &Setting) -> Option<Passage> {
    let first = &all[start];
    if possessor(first).is_some() {
        let words = start..start + 1;
        let says = Says { day: true, ..Says::default() };
        return Some(Passage { widest: words.clone(), words, role: Role::Possessive, says });
    }
    let may_open = !first.plain.is_empty()
        && (is_of_the_grammar(first) || first.starts_with_a_number() || first.spelling() == "utc");
    let is_a_place = all.get(start + 1).is_some_and(|next| next.is_one_of("time"));
    if !may_open && !is_a_place && !first.is_one_of("boxing bi overmorrow gmt") {
        return None;
    }
    let previous = all[..start].last().filter(|word| !word.is_set_off());
    let is_a_feast = previous.is_some_and(|word| word.is_one_of(FEASTS)) && words::weekday(first.spelling()).is_some();
    let is_the_topic = is_a_feast || previous.is_some_and(|word| word.is_one_of(TOPICS)) && !first.is_a_preposition();
    // In "a cake for Saturday tomorrow" the second day is not a part of the first.
    let is_a_day =
        |word: &Word| words::weekday(word.spelling()).is_some() || ["today", "tomorrow"].contains(&word.spelling());
    let is_parted = is_the_topic
        && is_a_day(first)
        && all.get(start + 1).is_some_and(|next| is_a_day(next) || next.is_one_of("tonight this next on by"));
    let found = read_from(all, start, if is_parted { start + 1 } else { all.len() }, setting)?;
    let run =
        Run { before: &all[..start], words: &all[start..found.end], after: &all[found.end..], items: &found.items };
    let says = Says::of(&found.items);
    let is_before_a_noun = run.after.first().is_some_and(|next| !next.is_a_preposition() && !next.is_set_off());
    let is_an_adverb = first.plain.ends_with("ly") || first.is_one_of("annual");
    let describes_a_noun = run.words.len() == 1
        && is_before_a_noun
        && !first.is_set_off()
        && !found.items.is_empty()
        && (start > 0 || is_an_adverb);
    let role = match run.opening() {
        Side::Message => return None,
        Side::InDoubt => Role::InDoubt,
        Side::Schedule if is_the_topic => Role::Topic,
        Side::Schedule if describes_a_noun => Role::Attribute,
        Side::Schedule => Role::Schedule,
    };
    Some(Passage { words: start..found.end, widest: start..found.widest_end, role, says })
}

/// The longest run from `start` that reads as clauses and does not end in a word of the message.
fn read_from(all: &[Word], start: usize, mut end: usize, setting: &Setting) -> Option<Found> {
    let mut bytes = 0;
    let fits = all[start..end].iter().take_while(|word| {
        bytes += word.typed.len() + 1;
        bytes <= MAX_PHRASE_BYTES + 1
    });
    end = start + fits.count();
    // The grammar passes over "date", as in "the 5th date", so it would read on into this noun.
    end = (start..end).find(|index| starting(&all[*index..], "date night").is_some()).unwrap_or(end);
    let (mut widest_end, mut has_a_fault) = (None, false);
    for _ in 0..MOST_TRIES {
        if end == start {
            break;
        }
        let text = joined(&all[start..end]);
        let word_at = |byte: usize| start + text[..byte].matches(' ').count();
        let items = match syntax::items(&text, Some(setting)) {
            Ok(items) => items,
            Err(refusal) => {
                has_a_fault |=
                    refusal.fault != Fault::Stray && refusal.start().is_some_and(|byte| word_at(byte) <= start + 1);
                end = refusal.start().map_or(end, word_at).min(end - 1);
                continue;
            }
        };
        let topic = (1..items.len()).find(|index| {
            let Range { start: first, end: last } = items[*index].bytes;
            first > 0 && is_a_topic(&items[*index], &all[word_at(first)..=word_at(last)], &items[..*index])
        });
        if let Some(topic) = topic {
            end = word_at(items[topic].bytes.start).min(end - 1);
            continue;
        }
        let last = items.last()?.bytes.clone();
        let (opens, closes) = (word_at(last.start), word_at(last.end) + 1);
        if closes < end && end < all.len() && !all[end - 1].is_one_of(AFTERTHOUGHTS) {
            end = closes;
            continue;
        }
        let run = Run { before: &all[..start], words: &all[start..end], after: &all[end..], items: &items };
        match run.closing(&all[opens..closes]) {
            Side::Schedule => return Some(Found { end, widest_end: widest_end.unwrap_or(end), items }),
            Side::InDoubt => widest_end = widest_end.or(Some(end)),
            Side::Message => {}
        }
        end = if opens == start || all[end - 1].number().is_some() || all[end - 1].is_one_of("sun sat") {
            end - 1
        } else {
            opens
        };
    }
    if !has_a_fault {
        return None;
    }
    let known = all[start + 1..].iter().take_while(|word| is_of_the_grammar(word)).count();
    let end = start + 1 + known;
    let end = if end == all.len() { end } else { (start + 1..=end).rfind(|end| !is_a_link(&all[end - 1]))? };
    Some(Found { end, widest_end: end, items: Vec::new() })
}

fn is_a_link(word: &Word) -> bool {
    word.is_a_preposition() || word.is_a_determiner() || word.is_one_of("and remind me")
}
