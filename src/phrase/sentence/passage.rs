//! Finds the passages of a sentence that say a day, a time or a repeat.

use std::ops::Range;

use super::closing::is_a_topic;
use super::edge::{Side, WordRun};
use super::says::Says;
use super::word::{Word, follows, has_at, joined, starting};
use crate::phrase::MAX_PHRASE_BYTES;
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::refusal::RefusalKind;
use crate::phrase::syntax::{self, Item};
use crate::schedule::Setting;

/// A sentence with more passages than this is refused whatever the others are.
const MOST_PASSAGES: usize = 4;

/// How often a run of words is shortened in the search for one that reads.
const MOST_TRIES: usize = 8;

/// After one of these, a day is what the message is about: "the slides for Monday".
const TOPICS: &str = "for about re regarding of to";

/// These make the weekday after them a name, as in "Good Friday".
const FEASTS: &str = "easter good black mothering palm shrove ash maundy whit pancake super cyber holy taco";

/// A passage keeps these at its end.
const AFTERTHOUGHTS: &str = "sharp exactly onwards inclusive";

/// What a passage does in its sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PassageRole {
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

/// Some words in a row that say a day, a time or a repeat. The ranges count words of the sentence.
#[derive(Clone, Debug)]
pub(super) struct Passage {
    pub words: Range<usize>,
    /// Its words together with those beside it that may belong either to it or to the message.
    pub widest: Range<usize>,
    pub role: PassageRole,
    pub says: Says,
}

impl Passage {
    /// The passage with the doubtful words before it, with those after it, and with both. Some may be no wider than it
    /// is.
    pub(super) fn wider(&self) -> [Range<usize>; 3] {
        [self.widest.start..self.words.end, self.words.start..self.widest.end, self.widest.clone()]
    }
}
/// The clauses that can be read from some word on.
struct FoundClauses {
    end: usize,
    /// The end of the closing words that are in doubt.
    widest_end: usize,
    /// This is empty if the grammar refuses the words.
    items: Vec<Item>,
}

/// Finds the passages from left to right, each as long as it can be.
///
/// After a passage that is in doubt the search goes on from its second word, since a sure passage may start inside it.
/// In "meet Sam 9 tomorrow", "9 tomorrow" is in doubt and "tomorrow" is sure. The sure one is kept, with the other as
/// its `widest`.
pub(super) fn passages(all: &[Word], setting: &Setting) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut start = 0;
    while start < all.len() && !are_too_many(&passages) {
        let Some(mut passage) = passage_at(all, start, setting) else {
            start += 1;
            continue;
        };
        if passage.role == PassageRole::InDoubt {
            start += 1;
            passages.push(passage);
            continue;
        }
        while let Some(doubt) =
            passages.pop_if(|it| it.role == PassageRole::InDoubt && it.words.end > passage.words.start)
        {
            passage.widest = doubt.words.start..passage.widest.end.max(doubt.words.end);
        }
        start = passage.words.end;
        match passages.last_mut() {
            // Two that touch were split by a mistake in the schedule. They are joined so that reading them reports it.
            Some(last)
                if last.role == PassageRole::Schedule
                    && passage.role == PassageRole::Schedule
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

pub(super) fn are_too_many(passages: &[Passage]) -> bool {
    passages.iter().filter(|each| each.role != PassageRole::InDoubt).count() > MOST_PASSAGES
}
fn is_of_the_grammar(word: &Word) -> bool {
    // A letter can be a unit or a weekday, as in "+20m" and "m-f".
    word.tokens.iter().all(|token| token.kind != Kind::Word || token.word.len() == 1 || words::is_known(&token.word))
}

/// Returns the day of "Friday's" or "tomorrows".
pub(super) fn possessor<'a>(word: &'a Word) -> Option<&'a str> {
    if let Some(day) = word.plain.strip_suffix("'s") {
        let is_a_day = is_today_or_tomorrow(day) || words::weekday(words::canonical(day)).is_some();
        return is_a_day.then_some(day);
    }
    let day = word.plain.strip_suffix('s')?;
    is_today_or_tomorrow(day).then_some(day)
}

/// Short forms do not count, because "Tom's" is a name.
fn is_today_or_tomorrow(word: &str) -> bool {
    ["today", "tomorrow", "this night"].contains(&words::canonical(word)) && word.len() > 3
}

fn is_a_day(word: &Word) -> bool {
    words::weekday(word.spelling()).is_some() || ["today", "tomorrow"].contains(&word.spelling())
}

fn passage_at(all: &[Word], start: usize, setting: &Setting) -> Option<Passage> {
    let first = &all[start];
    if possessor(first).is_some() {
        let words = start..start + 1;
        let says = Says { day: true, ..Says::default() };
        return Some(Passage { widest: words.clone(), words, role: PassageRole::Possessive, says });
    }
    let may_open = !first.plain.is_empty()
        && (is_of_the_grammar(first) || first.starts_with_a_number() || first.spelling() == "utc");
    let is_a_place = has_at(all, start + 1, "time");
    if !may_open && !is_a_place && !first.is_one_of("boxing bi overmorrow gmt") {
        return None;
    }
    let is_a_feast = follows(&all[..start], FEASTS) && words::weekday(first.spelling()).is_some();
    let is_the_topic = is_a_feast || follows(&all[..start], TOPICS) && !first.is_a_preposition();
    // In "a cake for Saturday tomorrow" the second day is not a part of the first.
    let is_parted = is_the_topic
        && is_a_day(first)
        && all.get(start + 1).is_some_and(|next| is_a_day(next) || next.is_one_of("tonight this next on by"));
    let found = read_from(all, start, if is_parted { start + 1 } else { all.len() }, setting)?;
    let run =
        WordRun { before: &all[..start], words: &all[start..found.end], after: &all[found.end..], items: &found.items };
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
        Side::InDoubt => PassageRole::InDoubt,
        Side::Schedule if is_the_topic => PassageRole::Topic,
        Side::Schedule if describes_a_noun => PassageRole::Attribute,
        Side::Schedule => PassageRole::Schedule,
    };
    Some(Passage { words: start..found.end, widest: start..found.widest_end, role, says })
}

/// Returns the end of the most words from `start` to `end` that are worth giving to the grammar.
fn end_of_search(all: &[Word], start: usize, end: usize) -> usize {
    let mut bytes = 0;
    for index in start..end {
        bytes += all[index].typed.len() + 1;
        // The grammar passes over "date", as in "the 5th date", so it would read on into "date night".
        if bytes > MAX_PHRASE_BYTES + 1 || starting(&all[index..], "date night").is_some() {
            return index;
        }
    }
    end
}

/// Finds the longest run from `start` that reads as clauses and does not end in a word of the message.
///
/// It begins with all the words up to `end` and cuts them back: to where the grammar stopped, to before a clause that
/// is the message's topic, or to before a last clause that `closing` does not give to the schedule. In "at 6pm evening
/// walk" it drops "walk" because the grammar stops there, and then "evening", which is in doubt.
///
/// If nothing reads, but the words start like a schedule with a mistake in it, they are returned without clauses so
/// that the mistake is reported and not silently left in the message.
fn read_from(all: &[Word], start: usize, end: usize, setting: &Setting) -> Option<FoundClauses> {
    let mut end = end_of_search(all, start, end);
    let mut widest_end = None;
    let mut has_a_fault = false;
    for _ in 0..MOST_TRIES {
        if end == start {
            break;
        }
        let text = joined(&all[start..end]);
        let word_at = |byte: usize| start + text[..byte].matches(' ').count();
        let items = match syntax::items(&text, Some(setting)) {
            Ok(items) => items,
            Err(refusal) => {
                let stopped_at = refusal.start().map(word_at);
                has_a_fault |= refusal.fault != RefusalKind::Stray && stopped_at.is_some_and(|word| word <= start + 1);
                end = stopped_at.unwrap_or(end).min(end - 1);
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
        let opens = word_at(last.start);
        let closes = word_at(last.end) + 1;
        if closes < end && end < all.len() && !all[end - 1].is_one_of(AFTERTHOUGHTS) {
            end = closes;
            continue;
        }
        let run = WordRun { before: &all[..start], words: &all[start..end], after: &all[end..], items: &items };
        match run.closing(&all[opens..closes]) {
            Side::Schedule => return Some(FoundClauses { end, widest_end: widest_end.unwrap_or(end), items }),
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
    let mut end = start + 1 + known;
    if end < all.len() {
        // Words like "for the" at the end lead into the message.
        end = start + 1 + all[start..end].iter().rposition(|word| !is_a_link(word))?;
    }
    Some(FoundClauses { end, widest_end: end, items: Vec::new() })
}

fn is_a_link(word: &Word) -> bool {
    word.is_a_preposition() || word.is_a_determiner() || word.is_one_of("and remind me")
}
