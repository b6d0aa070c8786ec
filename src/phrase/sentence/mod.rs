//! Finds the message and the schedule in one sentence: "call mum tomorrow at 5pm".
//!
//! `frame` drops the lead-in and the tags. `passage` finds the runs of words that say when, and `opening` and `closing`
//! decide where each begins and ends. One passage is then the schedule, unless `doubt` finds that something left in the
//! message could change its meaning. In that case the sentence is refused, and `ways` lists what it could mean.

mod arguments;
mod closing;
mod doubt;
mod edge;
mod frame;
mod leftover;
mod opening;
mod passage;
mod says;
mod ways;
mod word;

use std::ops::Range;

use chrono::Timelike;

pub use arguments::from_arguments;

use super::refusal::respell;
use super::syntax::Item;
use super::tree::Clock;
use super::{MAX_PHRASE_BYTES, only_meaning, syntax};
use crate::schedule::Setting;
use frame::LeadIn;
use passage::{Passage, PassageRole, passages};
use says::Says;
use word::{Word, joined, words_of};

/// The message of a request that has none, like "wake me at 7".
const NO_MESSAGE: &str = "Reminder";

/// A longer sentence is over the limits of a message and a schedule together, so it is not searched.
const MOST_BYTES: usize = 8 * 1024;

/// How many misspelt words are tried.
const MOST_TYPOS: usize = 3;

/// A sentence that has been taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentence {
    pub message: String,
    /// `None` if it has no date.
    pub schedule: Option<String>,
    pub tags: Vec<String>,
}

/// Why a sentence is not taken apart, and the ways in which it could be that would be accepted.
#[derive(Debug)]
pub struct Unsplit {
    pub cause: String,
    pub ways: Vec<Sentence>,
}

/// A sentence without its frame, and what was found in it.
struct Analysis<'a> {
    words: Vec<Word<'a>>,
    passages: Vec<Passage>,
    lead_in: LeadIn,
    tags: Vec<String>,
    setting: &'a Setting,
}

/// The reason to refuse a sentence in which some words could go either way.
fn unclear(text: &str) -> String {
    format!("\"{text}\" may be a part of the message or of the schedule")
}

/// Finds the first hour that could be in either half of the day.
fn first_open_clock(items: &[Item]) -> Option<&Clock> {
    for item in items {
        for time in item.times() {
            if let Some(clock) = time.clock()
                && clock.is_open()
            {
                return Some(clock);
            }
        }
    }
    None
}
fn is_schedule(text: &str, setting: &Setting) -> bool {
    text.len() <= MAX_PHRASE_BYTES && syntax::schedule(text, Some(setting)).is_ok()
}

/// Splits a sentence into its message, its schedule and its tags. One that could be split in more than one way, or that
/// seems to have a typo in its schedule, is refused.
pub fn split(text: &str, setting: &Setting) -> Result<Sentence, Unsplit> {
    if text.len() > MOST_BYTES {
        return Ok(Sentence { message: text.to_owned(), ..Sentence::default() });
    }
    let words = words_of(text);
    let sentence = Analysis::of(&words, setting).resolve();
    let mut typos = Vec::new();
    for index in 0..words.len() {
        if typos.len() < MOST_TYPOS
            && let Some(meant) = leftover::typo_for(&words, index)
        {
            typos.push((index, meant));
        }
    }
    // A word counts as a typo only if correcting it would give another schedule.
    let mut mended = words.clone();
    for (index, meant) in typos {
        mended[index] = Word::new(meant);
        let mut ways = match (Analysis::of(&mended, setting).resolve(), &sentence) {
            (Ok(other), Ok(own)) if other.schedule == own.schedule => continue,
            (Ok(other), _) => vec![other],
            (Err(other), _) => other.ways,
        };
        ways.retain(|way| way.schedule.as_ref().is_some_and(|it| only_meaning(it, setting, None).is_ok()));
        if let Ok(as_typed) = sentence {
            ways.push(as_typed);
        }
        return Err(Unsplit { cause: format!("\"{}\" may be a slip for \"{meant}\"", words[index].typed), ways });
    }
    sentence
}

impl<'a> Analysis<'a> {
    fn of(words: &[Word<'a>], setting: &'a Setting) -> Self {
        let mut words = words.to_vec();
        let tags = frame::take_tags(&mut words);
        let (words, lead_in) = frame::unframed(&words);
        Self { passages: passages(&words, setting), words, lead_in, tags, setting }
    }

    fn text(&self, words: &Range<usize>) -> String {
        joined(&self.words[words.clone()])
    }

    /// The sentence without the words that are `taken`, and with `texts` as its schedule.
    fn sentence(&self, taken: &[Range<usize>], texts: &[String]) -> Sentence {
        let mut kept = Vec::new();
        for (index, word) in self.words.iter().enumerate() {
            if !taken.iter().any(|words| words.contains(&index)) {
                kept.push(word.clone());
            }
        }
        if taken.iter().any(|words| words.contains(&0)) {
            kept = frame::after_a_schedule(&kept, &self.lead_in);
        }
        let mut message = joined(&kept).trim_end_matches([',', ':', ';', '-', '–', '—', ' ']).to_owned();
        let mut pieces = Vec::new();
        // "Weekly" is a part of the schedule, but "repeating" and "recurring" do not say how often.
        if let Some(repeat) = &self.lead_in.repeat
            && !repeat.ends_with("ing")
        {
            pieces.push(repeat.as_str());
        }
        for text in texts {
            pieces.push(text.trim_end_matches([',', ':', ';']));
        }
        let schedule = if pieces.is_empty() { None } else { Some(pieces.join(" ")) };
        if message.is_empty() && self.lead_in.is_a_request && schedule.is_some() {
            message = NO_MESSAGE.to_owned();
        }
        Sentence { message, schedule, tags: self.tags.clone() }
    }

    /// Takes the passages that can only be a schedule out of the sentence, and refuses the result if it is in doubt.
    fn resolve(&self) -> Result<Sentence, Unsplit> {
        let schedule: Vec<&Passage> =
            self.passages.iter().filter(|passage| passage.role == PassageRole::Schedule).collect();
        let taken: Vec<Range<usize>> = schedule.iter().map(|passage| passage.words.clone()).collect();
        let texts: Vec<String> = taken.iter().map(|words| self.text(words)).collect();
        let sentence = self.sentence(&taken, &texts);
        if sentence.message.is_empty() {
            return Err(self.without_a_message(sentence));
        }
        let message = words_of(&sentence.message);
        if let Some(offset) = leftover::offsets(&self.words).iter().find(|offset| !self.is_explained(offset, &taken)) {
            let cause = format!(
                "nudj does not know what \"{}\" is counted from; give the day or the time itself",
                self.text(offset)
            );
            return Err(Unsplit { cause, ways: Vec::new() });
        }
        if let Some(cause) = self.doubt(&schedule, &sentence, &message) {
            return Err(Unsplit { cause, ways: self.ways() });
        }
        self.check_half_of_the_day(&sentence, &message)?;
        Ok(sentence)
    }

    /// Whether an offset like "3 days before" is inside a schedule that says what it is counted from, or that runs to
    /// the end of the sentence. `taken` are the words of the schedule.
    fn is_explained(&self, offset: &Range<usize>, taken: &[Range<usize>]) -> bool {
        taken.iter().any(|words| {
            words.start < offset.end && offset.end < words.end
                || words.end == self.words.len() && words.start <= offset.start
        })
    }
    fn without_a_message(&self, sentence: Sentence) -> Unsplit {
        let Some(schedule) = &sentence.schedule else {
            return Unsplit { cause: "there is no message".into(), ways: Vec::new() };
        };
        let mut ways = Vec::new();
        if only_meaning(schedule, self.setting, None).is_ok() {
            ways.push(Sentence { message: NO_MESSAGE.into(), ..sentence });
        }
        Unsplit { cause: "there is a schedule, but no message".into(), ways }
    }

    /// What the schedule of a sentence says, if it has one.
    fn says(&self, sentence: &Sentence) -> Option<Says> {
        match syntax::items(sentence.schedule.as_ref()?, Some(self.setting)) {
            Ok(items) => Some(Says::of(&items)),
            // A schedule with a mistake will be refused for that, so it is taken to say everything and raises no other
            // doubt.
            Err(_) => Some(Says { day: true, time: true, repeat: true, open_hour: false }),
        }
    }

    /// Refuses a bare hour that would be read as the morning's, if the message suggests the evening. "Dinner on Friday
    /// at 7" is not at 07:00.
    fn check_half_of_the_day(&self, sentence: &Sentence, message: &[Word]) -> Result<(), Unsplit> {
        let Some(schedule) = &sentence.schedule else { return Ok(()) };
        let Ok(items) = syntax::items(schedule, Some(self.setting)) else { return Ok(()) };
        if !Says::of(&items).open_hour {
            return Ok(());
        }
        let Some(clock) = first_open_clock(&items) else { return Ok(()) };
        let Ok(reading) = only_meaning(schedule, self.setting, None) else { return Ok(()) };
        let hour = reading.first.moment.wall(&reading.zone).hour();
        if hour >= 12 || !leftover::may_be_in_the_evening(hour, message) {
            return Ok(());
        }
        let typed = &schedule[clock.bytes.clone()];
        let mut ways = Vec::new();
        for half in ["pm", "am"] {
            let schedule = respell(schedule, &clock.bytes, &format!("{typed}{half}"));
            ways.push(Sentence { schedule: Some(schedule), ..sentence.clone() });
        }
        Err(Unsplit { cause: format!("\"{typed}\" may be in the morning or in the evening"), ways })
    }
}
