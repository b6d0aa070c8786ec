//! What stands around the message and the schedule: a lead-in like "can you remind me to", thanks, and tags.

use super::word::{UNITS, Word, starting};
use crate::phrase::lex::words::is_known;

/// These are dropped wherever a sentence starts with them.
const COURTESIES: &str = "please|pls|plz|can you|could you|will you|would you|can u|hey";

/// These are dropped only before a request, since "I want a pony" is a message.
const WISHES: &str = "i need|i want|i would like|i'd like|id like|you need|need|can i have|can i get|you|to|just|ok|\
    don't forget|dont forget";

const REQUESTS: &str = "remind me|remind us|notify me|alert me|ping me|nudge me|tell me to|wake me up|wake me|\
    be reminded|get reminded|be woken up|remember to|don't forget to|dont forget to|don't forget|dont forget|\
    do not forget to|don't let me forget|dont let me forget|note to self|remind to|remind about";

const MAKING: &str = "set up|set|add|create|make|schedule|put in|give me|send me|set me|make me";
const ARTICLES: &str = "a|an|another|the|my";
const CADENCES: &str = "hourly|daily|weekly|fortnightly|monthly|quarterly|yearly|annual";
const REMINDERS: &str = "reminder|reminders";

/// "Set alarm" and "set the timer" can be the thing to do, so these need "a", "for" or "to".
const ALARMS: &str = "alarm|alert|notification|timer";

/// What joins a message or a schedule to a request.
const JOINING: &str = "to|that|about|of|for|re|-";

const CLOSINGS: &str = "please|pls|plz|thanks|thx|thank you|remind me|can you remind me";

#[derive(Default)]
pub(super) struct LeadIn {
    /// It asks for a reminder in so many words, so it needs no message.
    pub is_a_request: bool,
    /// The "weekly" of "a weekly reminder", or the "repeating" of "a repeating reminder".
    pub repeat: Option<String>,
}

/// The words without their lead-in and their closing courtesies.
pub(super) fn unframed<'a>(mut words: &[Word<'a>]) -> (Vec<Word<'a>>, LeadIn) {
    let mut lead_in = LeadIn::default();
    // The program can be addressed by a name, as in "computer, can you remind me".
    if words.len() > 2 && starting(&words[1..], "can you|could you").is_some() {
        let (rest, lead_in) = unframed(&words[1..]);
        if lead_in.is_a_request && rest.len() > 2 {
            return (rest, lead_in);
        }
    }
    let mut follows_for = false;
    loop {
        skip(&mut words, COURTESIES);
        if !eat_a_request(&mut words, &mut lead_in) {
            eat(&mut words, "i need to");
            break;
        }
        lead_in.is_a_request = true;
        eat(&mut words, "for me");
        follows_for = starting(words, "for").is_some();
        eat(&mut words, JOINING);
    }
    while let Some(start) = (1..words.len()).find(|at| starting(&words[*at..], CLOSINGS) == Some(words.len() - at)) {
        if words[start - 1].is_one_of("say says") {
            break;
        }
        words = &words[..start];
    }
    let mut words = words.to_vec();
    if follows_for && starts_with_an_hour(&words) {
        words.insert(0, Word::new("at"));
    }
    (words, lead_in)
}

/// Whether the words after "an alarm for" start with an hour, as "8 tomorrow" does, and not a count, as "8 minutes"
/// does.
fn starts_with_an_hour(words: &[Word]) -> bool {
    let is_small = matches!(words.first().and_then(Word::number), Some(..=12));
    is_small && words.get(1).is_none_or(|next| is_known(&next.plain) && !next.is_one_of(UNITS))
}
/// The words after a schedule that opens the sentence, without what joins them on.
pub(super) fn after_a_schedule<'a>(mut words: &[Word<'a>], lead_in: &LeadIn) -> Vec<Word<'a>> {
    eat(&mut words, if lead_in.is_a_request { "to|that|about|of|for|as|-" } else { "to|that|about|-" });
    unframed(words).0
}

/// Drops the longest of the choices from the start of the words, and returns whether there was one.
fn eat(words: &mut &[Word], choices: &str) -> bool {
    let Some(length) = starting(words, choices) else { return false };
    *words = &words[length..];
    true
}

fn skip(words: &mut &[Word], choices: &str) {
    while eat(words, choices) {}
}

/// Drops a request like "remind me" or "I need a reminder" from the start of the words, and returns whether there was
/// one.
fn eat_a_request(words: &mut &[Word], lead_in: &mut LeadIn) -> bool {
    let mut rest = *words;
    loop {
        let is_a_label = rest.first().is_some_and(|word| word.plain == "todo" && word.is_set_off());
        let mut after_the_noun = rest;
        if eat_a_reminder(&mut after_the_noun, lead_in) {
            *words = after_the_noun;
            return true;
        }
        // "Don't forget to remind me" has two requests, and the caller comes back for the second.
        if eat(&mut rest, REQUESTS) || is_a_label && eat(&mut rest, "todo") {
            *words = rest;
            return true;
        }
        if !eat(&mut rest, WISHES) {
            return false;
        }
    }
}

/// Drops words like "set a weekly reminder", "an alarm set" or "new reminder", and returns whether they were there. If
/// not, it may still have dropped some. A word for a repeat among them goes into `lead_in`.
fn eat_a_reminder(words: &mut &[Word], lead_in: &mut LeadIn) -> bool {
    let has_a_verb = eat(words, MAKING);
    let is_a_new_one = starting(words, "a|an|another").is_some();
    eat(words, ARTICLES);
    skip(words, "new|quick");
    let mut repeat = None;
    if starting(words, CADENCES).is_some() || starting(words, "repeating|recurring").is_some() {
        repeat = Some(words[0].plain.clone());
        *words = &words[1..];
    }
    if !eat(words, REMINDERS) {
        let is_an_alarm = eat(words, ALARMS);
        let is_asked_for = is_a_new_one && has_a_verb || starting(words, "set for").is_some();
        if !is_an_alarm || !(is_asked_for || (has_a_verb || is_a_new_one) && starting(words, "for|to").is_some()) {
            return false;
        }
    }
    skip(words, ALARMS);
    if starting(words, "set for").is_some() {
        *words = &words[1..];
    }
    if lead_in.repeat.is_none() {
        lead_in.repeat = repeat;
    }
    true
}

/// Takes out `+work` anywhere, and `#work` at the end.
pub(super) fn take_tags(words: &mut Vec<Word>) -> Vec<String> {
    let closing =
        words.iter().rev().take_while(|word| tag_name(word, '#').is_some() || tag_name(word, '+').is_some()).count();
    let mut first_closing = words.len() - closing;
    // "Post it in #general" names a place.
    if first_closing > 0 && words[first_closing - 1].is_a_preposition() {
        first_closing += 1;
    }
    let mut tags = Vec::new();
    for (index, word) in std::mem::take(words).into_iter().enumerate() {
        match (tag_name(&word, '+'), tag_name(&word, '#')) {
            (Some(tag), _) => tags.push(tag),
            (None, Some(tag)) if index >= first_closing => tags.push(tag),
            _ => words.push(word),
        }
    }
    tags
}

fn tag_name(word: &Word, sign: char) -> Option<String> {
    let name = word.typed.strip_prefix(sign)?.trim_end_matches([',', '.', '!']);
    let is_a_name =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_/".contains(c));
    if is_a_name { Some(name.to_owned()) } else { None }
}
