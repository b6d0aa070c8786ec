//! Pieces of a schedule that are left in a message, though they do not read as one by themselves.

use std::ops::Range;

use super::says::Says;
use super::word::{UNITS, Word, has_any, has_at};
use crate::phrase::lex::words;

/// If a message ends in one of these, the schedule has probably taken its last words.
const DANGLING: &str = "a an the my for about of before after until from since between no not but than except every next \
    this last other and or business bi semi half odd even";

/// If one of these follows a schedule, the rest of the schedule has probably been left in the message.
const CONTINUING: &str = "and or but not except unless until till then than ish";

/// After a length of time, one of these counts it from something other than now.
const OFFSETS: &str = "before after prior ahead advance beforehand early earlier ago";

/// Times of day that only the user knows.
const HABITS: &str = "bed bedtime breakfast lunch dinner supper meals dawn dusk sunrise sunset";

/// These tell which half of the day a bare hour is in.
const OF_THE_MORNING: &str = "wake up morning breakfast alarm school";
pub(super) const OF_THE_EVENING: &str =
    "dinner supper night evening drinks party movie film cinema concert gig pub bed bedtime";

/// Ordinary words and names that are one typo away from a word of the grammar.
const NOT_TYPOS: &str = "dairy daisy dally sundae sundry frida ever emery noun nook toady mourning meaning mooring \
    marc marco marcy match jane jude judy jury junk juno augusta weed weeds weak mouth moth house hose dads yeah";

/// Returns the word of the grammar that the word at `index` may be a typo for. A short word with a capital in the
/// middle of the sentence, before a preposition, is taken to be a name.
pub(super) fn typo_for(sentence: &[Word], index: usize) -> Option<&'static str> {
    let word = &sentence[index];
    let is_a_name = word.typed.starts_with(char::is_uppercase)
        && index > 0
        && sentence.get(index + 1).is_some_and(Word::is_a_preposition)
        && word.plain.len() < 6;
    let is_a_word = word.plain.chars().all(char::is_alphabetic) && !word.is_one_of(NOT_TYPOS) && !is_a_name;
    if !is_a_word || words::is_known(&word.plain) {
        return None;
    }
    words::meant_by(&word.plain)
}

/// Finds each length of time that is counted from something, like "2 days before", and returns the range of its words.
pub(super) fn offsets(message: &[Word]) -> Vec<Range<usize>> {
    let mut offsets = Vec::new();
    for (index, word) in message.iter().enumerate() {
        let is_glued = word.starts_with_a_number()
            && word.tokens.len() == 2
            && UNITS.split(' ').any(|unit| unit == word.tokens[1].word);
        let is_counted =
            index > 0 && (message[index - 1].starts_with_a_number() || message[index - 1].is_one_of("a an the few"));
        if !(is_glued || is_counted && word.is_one_of(UNITS)) {
            continue;
        }
        if let Some(distance) = message[index + 1..].iter().take(2).position(|next| next.is_one_of(OFFSETS)) {
            offsets.push(index - usize::from(!is_glued)..index + distance + 2);
        }
    }
    offsets
}

/// Finds a word of the message that gives a time or a repeat which the schedule lacks, like the "dinner" of "after
/// dinner". `schedule` is what the sentence's schedule says, if it has one.
pub(super) fn fragment<'a>(message: &'a [Word<'a>], schedule: Option<Says>) -> Option<&'a Word<'a>> {
    let lacks_a_time = matches!(schedule, Some(Says { time: false, .. }));
    for (index, word) in message.iter().enumerate() {
        let follows = |list: &str| index > 0 && message[index - 1].is_one_of(list);
        let next = message.get(index + 1);
        let is_roughly_a_time =
            word.plain.ends_with("ish") && (word.starts_with_a_number() || word.plain.starts_with("noon"));
        let is_at_a_habit = word.is_one_of(HABITS) && follows("at before after")
            || word.is_one_of("work school class") && follows("after before");
        let is_a_habit = is_at_a_habit || word.is_one_of(HABITS) && follows("with");
        let is_late_in_the_day = word.is_one_of("evening afternoon")
            || word.is_one_of("night") && matches!(schedule, Some(Says { repeat: true, .. }));
        let is_a_fragment = is_roughly_a_time
            || word.is_one_of("every evry 2day biweekly")
            || word.is_one_of("twice thrice times") && has_at(message, index + 1, "a per")
            || schedule.is_none() && is_at_a_habit
            || lacks_a_time && (is_a_habit || is_late_in_the_day && next.is_some_and(|next| !next.is_a_preposition()));
        if is_a_fragment {
            return Some(word);
        }
    }
    None
}

/// Whether the last word before a schedule goes with it: "2" with "business days", "other than" with "Sundays".
pub(super) fn is_cut_short(before: &[Word], schedule: &[Word]) -> bool {
    let Some(last) = before.last() else { return false };
    if last.is_set_off() {
        return false;
    }
    let can_be_counted = ["business", "day", "week", "month", "weekday", "weekdays", "weekend", "weekends", "nights"];
    if last.starts_with_a_number() {
        let is_a_whole_day = schedule.len() > 2 && schedule[2].spelling() == "tomorrow";
        return last.tokens.len() == 1 && !is_a_whole_day && can_be_counted.contains(&schedule[0].spelling());
    }
    // The "this" of "do this tomorrow" is an object, but that of "do this Friday" may go with the day.
    let is_an_object = last.is_one_of("this") && words::weekday(schedule[0].spelling()).is_none();
    last.is_one_of(DANGLING) && last.typed != "A" && !is_an_object
}

pub(super) fn continues_a_schedule(after: &[Word]) -> bool {
    has_at(after, 0, CONTINUING)
}

/// Whether a bare hour that the calendar reads as the morning's may well be the evening's.
pub(super) fn may_be_in_the_evening(hour: u32, message: &[Word]) -> bool {
    has_any(message, OF_THE_EVENING) || hour == 7 && !has_any(message, OF_THE_MORNING)
}
