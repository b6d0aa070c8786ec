//! Finds the message and the schedule in one sentence: "call mum tomorrow at 5pm".
//!
//! `frame` drops the lead-in and the tags. `passage` finds the runs of words that say when, and `edge` decides where
//! each begins and ends. One passage is then the schedule, if nothing that is left in the message could change its
//! meaning. Otherwise the sentence is refused, and `ways` spells each thing that it could mean.

mod edge;
mod frame;
mod leftover;
mod passage;
mod ways;
mod word;

use std::ops::Range;

use chrono::Timelike;

use super::refusal::Fault;
use super::{MAX_PHRASE_BYTES, only_meaning, syntax};
use crate::schedule::Setting;
use frame::LeadIn;
use passage::{MOST_PASSAGES, Passage, Role, Says, passages};
use word::{Word, joined, words_of};

/// The message of a request that has none, like "wake me at 7".
const NO_MESSAGE: &str = "Reminder";

/// A longer sentence is over the limits of a message and a schedule together, so it is not searched.
const MOST_BYTES: usize = 8 * 1024;

/// How many misspelt words are tried.
const MOST_SLIPS: usize = 3;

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
struct Parts<'a> {
    words: Vec<Word<'a>>,
    passages: Vec<Passage>,
    lead_in: LeadIn,
    tags: Vec<String>,
    setting: &'a Setting,
}

/// The arguments of `add`. A message in quotes before a schedule is never searched, and anything else is one sentence.
pub fn from_arguments(first: &str, rest: &[String], setting: &Setting) -> Result<Sentence, Unsplit> {
    let rest_as_typed = rest.join(" ");
    let whole = format!("{first} {rest_as_typed}");
    let mut schedule = words_of(&rest_as_typed);
    let tags = frame::take_tags(&mut schedule);
    if rest.is_empty() || schedule.is_empty() && !tags.is_empty() {
        return split(&whole, setting);
    }
    let text = if tags.is_empty() { rest_as_typed.clone() } else { joined(&schedule) };
    let given = Sentence { message: first.to_owned(), schedule: Some(text.clone()), tags };
    let is_quoted = first.trim().contains(' ') && !is_schedule(first, setting);
    let is_the_schedule_quoted = rest.len() == 1 && text.contains(' ') && is_schedule(&text, setting);
    if is_quoted
        || is_the_schedule_quoted
        || first.trim().is_empty()
        || schedule.is_empty()
        || text.len() > MAX_PHRASE_BYTES
    {
        return Ok(given);
    }
    let opens_a_phrase = ["every", "each", "in", "at", "on", "next", "this", "today", "tomorrow"].contains(&first);
    match split(&whole, setting) {
        Err(unsplit) if !opens_a_phrase && !first.contains(' ') => {
            let has_offers = !unsplit.ways.is_empty();
            if is_after_one_word(&Word::new(first), &schedule, has_offers, setting) { Ok(given) } else { Err(unsplit) }
        }
        // "Tea for 5 minutes" is a timer, and "walk for 30 minutes" a message.
        Ok(undated) if undated.schedule.is_none() && schedule[0].is_one_of("for") && is_schedule(&text, setting) => {
            let cause = format!("\"{text}\" may be a part of the message or of the schedule");
            Err(Unsplit { cause, ways: vec![given, undated] })
        }
        sentence => sentence,
    }
}

/// A message of one word needs no quotes, even if it is "Weekly" or "Lunch". This says whether the words after it are
/// surely its schedule, or are so nearly one that their own fault is the one to report.
fn is_after_one_word(message: &Word, schedule: &[Word], has_offers: bool, setting: &Setting) -> bool {
    let text = joined(schedule);
    if let Err(fault) = only_meaning(&text, setting, None) {
        let is_misspelt =
            fault.fault == Fault::Stray && fault.corrected(&text).is_some_and(|it| is_schedule(&it, setting));
        let opens_firmly = schedule[0].is_one_of("every each daily weekly monthly yearly in at on tomorrow today next");
        return is_misspelt || opens_firmly && !has_offers;
    }
    let found = passages(schedule, setting);
    let may_be_the_message = schedule[0].is_one_of(edge::NAMES)
        || schedule[0].is_one_of("the")
            && schedule.get(1).is_some_and(|next| next.is_one_of("week weekend month year"))
        || schedule[0].is_one_of("work") && schedule.get(1).is_some_and(|next| next.is_one_of("day"))
        || schedule[0].is_one_of("from") && found.first().is_some_and(|it| it.says.time && it.widest != it.words)
        || schedule[0].is_one_of("for about to") && !found.iter().any(|it| it.says.repeat)
        || schedule[0].starts_with_a_number()
            && schedule[0].number() < Some(1000)
            && !schedule.get(1).is_some_and(|next| next.is_one_of("times"))
            && found.first().is_none_or(|it| it.widest != it.words || it.role == Role::InDoubt)
        || schedule[0].is_one_of("morning afternoon evening night")
            && !schedule.get(1).is_some_and(|next| next.is_one_of("and of on"))
        || message.is_one_of(edge::BEFORE_A_TITLE) && found.first().is_some_and(|it| !it.says.time)
        || edge::is_a_name_after(message, &schedule[0]) && !message.typed.starts_with(char::is_uppercase);
    let ends_in_a_doubt = found.last().is_some_and(|last| last.widest.end > last.words.end);
    let may_be_in_the_evening = found.iter().any(|it| it.says.open_hour) && message.is_one_of(leftover::OF_THE_EVENING);
    !may_be_the_message && !ends_in_a_doubt && !may_be_in_the_evening
}

fn is_schedule(text: &str, setting: &Setting) -> bool {
    text.len() <= MAX_PHRASE_BYTES && syntax::schedule(text, Some(setting)).is_ok()
}

pub fn split(text: &str, setting: &Setting) -> Result<Sentence, Unsplit> {
    if text.len() > MOST_BYTES {
        return Ok(Sentence { message: text.to_owned(), ..Sentence::default() });
    }
    let words = words_of(text);
    let sentence = Parts::of(&words, setting).resolve();
    // A word is a slip only if putting it right would give another schedule.
    let slips = (0..words.len()).filter_map(|index| Some((index, leftover::slip(&words, index)?)));
    let mut mended = words.clone();
    for (index, meant) in slips.take(MOST_SLIPS) {
        mended[index] = Word::new(meant);
        let mut ways = match (Parts::of(&mended, setting).resolve(), &sentence) {
            (Ok(other), Ok(own)) if other.schedule == own.schedule => continue,
            (Ok(other), _) => vec![other],
            (Err(other), _) => other.ways,
        };
        ways.retain(|way| way.schedule.as_ref().is_some_and(|it| only_meaning(it, setting, None).is_ok()));
        ways.extend(sentence.ok());
        return Err(Unsplit { cause: format!("\"{}\" may be a slip for \"{meant}\"", words[index].typed), ways });
    }
    sentence
}

impl<'a> Parts<'a> {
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
        let is_kept = |index: &usize| !taken.iter().any(|words| words.contains(index));
        let mut kept: Vec<Word> =
            (0..self.words.len()).filter(is_kept).map(|index| self.words[index].clone()).collect();
        if !is_kept(&0) {
            kept = frame::after_a_schedule(&kept, &self.lead_in);
        }
        let mut message = joined(&kept).trim_end_matches([',', ':', ';', '-', '–', '—', ' ']).to_owned();
        let cadence = self.lead_in.repeat.iter().filter(|word| !word.ends_with("ing"));
        let texts: Vec<&str> = cadence.chain(texts).map(|text| text.trim_end_matches([',', ':', ';'])).collect();
        let schedule = if texts.is_empty() { None } else { Some(texts.join(" ")) };
        if message.is_empty() && self.lead_in.is_a_request && schedule.is_some() {
            message = NO_MESSAGE.to_owned();
        }
        Sentence { message, schedule, tags: self.tags.clone() }
    }

    fn resolve(&self) -> Result<Sentence, Unsplit> {
        let schedule: Vec<&Passage> = self.passages.iter().filter(|passage| passage.role == Role::Schedule).collect();
        let taken: Vec<Range<usize>> = schedule.iter().map(|passage| passage.words.clone()).collect();
        let texts: Vec<String> = taken.iter().map(|words| self.text(words)).collect();
        let sentence = self.sentence(&taken, &texts);
        if sentence.message.is_empty() {
            return Err(self.without_a_message(sentence));
        }
        let message = words_of(&sentence.message);
        // In "3 days before the 1st" the schedule goes on to say what that is counted from.
        let is_explained = |offset: &Range<usize>| {
            taken.iter().any(|words| {
                words.start < offset.end && offset.end < words.end
                    || words.end == self.words.len() && words.start <= offset.start
            })
        };
        if let Some(offset) = leftover::offsets(&self.words).iter().find(|offset| !is_explained(offset)) {
            let cause = format!(
                "nudj does not know what \"{}\" is counted from; give the day or the time itself",
                self.text(offset)
            );
            return Err(Unsplit { cause, ways: Vec::new() });
        }
        if let Some(cause) = self.doubt(&schedule, &sentence, &message) {
            return Err(Unsplit { cause, ways: self.ways() });
        }
        self.with_its_half_of_the_day(sentence.clone(), &message)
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
        let items = syntax::items(sentence.schedule.as_ref()?, Some(self.setting));
        // One that has a fault is refused for that, so it is taken to say everything.
        Some(items.map_or(Says { day: true, time: true, repeat: true, open_hour: false }, |items| Says::of(&items)))
    }

    /// Why the sentence may mean something else.
    fn doubt(&self, schedule: &[&Passage], sentence: &Sentence, message: &[Word]) -> Option<String> {
        let unclear = |text: &str| Some(format!("\"{text}\" may be a part of the message or of the schedule"));
        let says = self.says(sentence);
        if self.passages.iter().filter(|it| it.role != Role::InDoubt).count() > MOST_PASSAGES
            || !self.go_together(schedule)
        {
            return unclear(&self.text(&schedule.first().copied().unwrap_or(&self.passages[0]).words));
        }
        for Passage { words, widest, says, .. } in schedule {
            let (before, after) = (&self.words[..words.start], &self.words[words.end..]);
            // After a repeat, "if" may limit its days.
            let is_a_condition = |next: &Word| next.is_one_of("if");
            let goes_on = |next: &Word| next.is_a_preposition() || is_a_condition(next);
            if after
                .first()
                .is_some_and(|next| !before.is_empty() && !goes_on(next) || says.repeat && is_a_condition(next))
            {
                return unclear(&self.text(words));
            }
            if leftover::is_cut_short(before, &self.words[words.clone()]) {
                return unclear(before[before.len() - 1].typed);
            }
            if leftover::continues_a_schedule(after) {
                return unclear(after[0].typed);
            }
            if self.changes_the_meaning(words, widest) {
                return Some("it is not clear where the message ends and the schedule begins".into());
            }
        }
        let mut others = self.passages.iter().filter(|passage| passage.role != Role::Schedule);
        if let Some(other) = others.find(|passage| !self.is_harmless(passage, says)) {
            return unclear(&self.text(&other.words));
        }
        if self.lead_in.repeat.is_some() && !says.is_some_and(|says| says.repeat) {
            return Some("it asks for a repeat, and does not say how often".into());
        }
        leftover::fragment(message, says).and_then(|word| unclear(word.typed))
    }

    /// Two passages are one schedule if one has the day and the other the time: "tomorrow call mum at 5pm".
    fn go_together(&self, schedule: &[&Passage]) -> bool {
        let [first, second] = schedule else { return schedule.len() < 2 };
        let is_only_a_time = |passage: &Passage| passage.says.time && !passage.says.day && !passage.says.repeat;
        let has_no_time = |passage: &Passage| !passage.says.time && (passage.says.day || passage.says.repeat);
        // "Sunday roast at 1pm" may be today's.
        let is_a_lone_weekday =
            first.words.len() == 1 && super::lex::words::weekday(self.words[first.words.start].spelling()).is_some();
        let is_around_the_message =
            first.words.start == 0 && !is_a_lone_weekday || self.words[first.words.end].is_one_of("with");
        let are_halves = is_only_a_time(first) && has_no_time(second) || has_no_time(first) && is_only_a_time(second);
        are_halves && is_around_the_message && second.words.end == self.words.len()
    }

    /// Whether the words in doubt beside a schedule would give it another meaning.
    fn changes_the_meaning(&self, words: &Range<usize>, widest: &Range<usize>) -> bool {
        let meaning =
            |words: &Range<usize>| only_meaning(&self.text(words), self.setting, None).map(|it| it.schedule).ok();
        let wider = [widest.start..words.end, words.start..widest.end, widest.clone()];
        // Even where "tom" or "9" would change nothing in the schedule, the message is not known.
        let first = &self.words[widest.start];
        let has_a_name = widest.start + 1 == words.start && (first.is_one_of(edge::NAMES) || first.number().is_some())
            || widest.start < words.start && first.is_one_of("for");
        wider.iter().any(|wider| {
            wider != words
                && is_schedule(&self.text(wider), self.setting)
                && (has_a_name || meaning(wider) != meaning(words))
        })
    }

    /// A word in doubt can be a schedule only where one could stand.
    fn matters(&self, passage: &Passage) -> bool {
        let is_at_the_end = self.words.get(passage.words.end).is_none_or(Word::is_a_preposition);
        let is_at_an_edge = (passage.words.start == 0 || is_at_the_end) && self.words.len() > 1;
        passage.role != Role::InDoubt || is_at_an_edge && is_schedule(&self.text(&passage.words), self.setting)
    }

    /// Whether a passage can stay in the message, because the schedule already answers all that it could.
    fn is_harmless(&self, passage: &Passage, schedule: Option<Says>) -> bool {
        let Passage { words, says, role, .. } = passage;
        let is_described = words.start > 0 && self.words[words.start - 1].is_a_determiner();
        let starts_with_a_count = self.words[words.start].starts_with_a_number() && words.end < self.words.len();
        let Some(schedule) = schedule else {
            return match role {
                Role::InDoubt => {
                    let is_a_verb = self.words[words.start].is_one_of("may march") && words.end < self.words.len();
                    !self.matters(passage) || starts_with_a_count && words.start > 0 || is_a_verb
                }
                Role::Possessive => true,
                _ => *role == Role::Attribute && says.repeat && is_described,
            };
        };
        let has_a_day = schedule.day || schedule.repeat;
        match role {
            Role::InDoubt => !self.matters(passage) || !says.day || has_a_day || starts_with_a_count,
            Role::Possessive if self.words[words.start].is_one_of("today's todays tonight's tonights") => true,
            // A one-off on a named day can be about a weekly report, but "weekly timesheet" sounds like a repeat.
            _ if says.repeat => schedule.repeat || *role == Role::Attribute && words.start > 0 && schedule.day,
            _ => *says != Says::default() && has_a_day && (schedule.time || !says.time),
        }
    }

    /// "Dinner on Friday at 7" is not at 07:00, as the calendar's rule for a bare hour would have it.
    fn with_its_half_of_the_day(&self, sentence: Sentence, message: &[Word]) -> Result<Sentence, Unsplit> {
        let has_an_open_hour = self.says(&sentence).is_some_and(|says| says.open_hour);
        let Some(schedule) = sentence.schedule.as_ref().filter(|_| has_an_open_hour) else {
            return Ok(sentence);
        };
        let Ok(reading) = only_meaning(schedule, self.setting, None) else { return Ok(sentence) };
        let items = syntax::items(schedule, Some(self.setting)).unwrap_or_default();
        let clock = items.iter().flat_map(|item| item.times()).filter_map(|time| time.clock()).find(|it| it.is_open());
        let hour = reading.first.moment.wall(&reading.zone).hour();
        let Some(clock) = clock.filter(|_| hour < 12 && leftover::may_be_in_the_evening(hour, message)) else {
            return Ok(sentence);
        };
        let typed = &schedule[clock.bytes.clone()];
        let way = |half: &str| {
            let schedule = super::refusal::respell(schedule, &clock.bytes, &format!("{typed}{half}"));
            Sentence { schedule: Some(schedule), ..sentence.clone() }
        };
        Err(Unsplit {
            cause: format!("\"{typed}\" may be in the morning or in the evening"),
            ways: vec![way("pm"), way("am")],
        })
    }
}
