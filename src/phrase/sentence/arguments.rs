//! The arguments of `add`, where quotes may already show which words are the message.

use super::passage::{Passage, PassageRole, passages};
use super::word::{Word, has_at, joined, words_of};
use super::{Sentence, Unsplit, edge, frame, is_schedule, leftover, split, unclear};
use crate::phrase::refusal::RefusalKind;
use crate::phrase::{MAX_PHRASE_BYTES, only_meaning};
use crate::schedule::Setting;

/// Splits the arguments of `add`. A message in quotes before a schedule is taken as it is and never searched for a
/// time. Anything else is read as one sentence.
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
            if is_after_one_word(&Word::new(first), &schedule, &unsplit, setting) { Ok(given) } else { Err(unsplit) }
        }
        // "Tea for 5 minutes" is a timer, and "walk for 30 minutes" a message.
        Ok(undated) if undated.schedule.is_none() && schedule[0].is_one_of("for") && is_schedule(&text, setting) => {
            Err(Unsplit { cause: unclear(&text), ways: vec![given, undated] })
        }
        sentence => sentence,
    }
}

/// Whether a sentence that was refused as `unsplit` should be taken as a one-word message and a schedule after all.
/// Such a message needs no quotes, even if it is "Weekly" or "Lunch". The rest must surely be its schedule, or be so
/// nearly one that its own mistake is the one to report.
fn is_after_one_word(message: &Word, schedule: &[Word], unsplit: &Unsplit, setting: &Setting) -> bool {
    let text = joined(schedule);
    if let Err(refusal) = only_meaning(&text, setting, None) {
        let is_misspelt =
            refusal.fault == RefusalKind::Stray && refusal.corrected(&text).is_some_and(|it| is_schedule(&it, setting));
        let opens_firmly = schedule[0].is_one_of("every each daily weekly monthly yearly in at on tomorrow today next");
        return is_misspelt || opens_firmly && unsplit.ways.is_empty();
    }
    let found = passages(schedule, setting);
    let ends_in_a_doubt = found.last().is_some_and(|last| last.widest.end > last.words.end);
    let may_be_in_the_evening = found.iter().any(|it| it.says.open_hour) && message.is_one_of(leftover::OF_THE_EVENING);
    !may_continue(message, schedule, &found) && !ends_in_a_doubt && !may_be_in_the_evening
}

/// Whether the first word of a schedule may instead go on with the one-word message before it, as in "call Tom at 5pm"
/// or "movie night Friday". `found` are the passages of the schedule.
fn may_continue(message: &Word, schedule: &[Word], found: &[Passage]) -> bool {
    let first = &schedule[0];
    let may_be_a_title = message.is_one_of(edge::BEFORE_A_TITLE) && found.first().is_some_and(|it| !it.says.time);
    let may_be_a_name = first.is_one_of(edge::NAMES)
        || edge::is_a_name_after(message, first) && !message.typed.starts_with(char::is_uppercase);
    let may_be_a_count = first.starts_with_a_number()
        && first.number() < Some(1000)
        && !has_at(schedule, 1, "times")
        && found.first().is_none_or(|it| it.widest != it.words || it.role == PassageRole::InDoubt);
    if may_be_a_title || may_be_a_name || may_be_a_count {
        return true;
    }
    match first.plain.as_str() {
        "the" => has_at(schedule, 1, "week weekend month year"),
        "work" => has_at(schedule, 1, "day"),
        "from" => found.first().is_some_and(|it| it.says.time && it.widest != it.words),
        "for" | "about" | "to" => !found.iter().any(|it| it.says.repeat),
        "morning" | "afternoon" | "evening" | "night" => !has_at(schedule, 1, "and of on"),
        _ => false,
    }
}
