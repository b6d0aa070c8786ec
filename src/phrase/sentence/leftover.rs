//! Pieces of a schedule that are left in a message, though they do not read as one by themselves.

use std::ops::Range;

use super::frame::UNITS;
use super::passage::Says;
use super::word::Word;
use crate::phrase::lex::words;

/// A message that ends in one of these has lost its end to the schedule.
const DANGLING: &str = "a an the my for about of before after until from since between no not but than except every next \
    this last other and or business bi semi half odd even";

/// A message that goes on with one of these has taken the end of the schedule.
const CONTINUING: &str = "and or but not except unless until till then than ish";

/// After a length of time, one of these counts it from something other than now.
const OFFSETS: &str = "before after prior ahead advance beforehand early earlier ago";

/// Times of day that only the user knows.
const HABITS: &str = "bed bedtime breakfast lunch dinner supper meals dawn dusk sunrise sunset";

/// These tell which half of the day a bare hour is in.
const OF_THE_MORNING: &str = "wake up morning breakfast alarm school";
pub const OF_THE_EVENING: &str =
    "dinner supper night evening drinks party movie film cinema concert gig pub bed bedtime";

/// Ordinary words and names that are one slip from a word of the grammar.
const NO_SLIPS: &str = "dairy daisy dally sundae sundry frida ever emery noun nook toady mourning meaning mooring \
    marc marco marcy match jane jude judy jury junk juno augusta weed weeds weak mouth moth house hose dads yeah";

/// The word of the grammar that one of a sentence's is a slip for. With a capital in the middle, it is a name.
pub fn slip(sentence: &[Word], index: usize) -> Option<&'static str> {
    let word = &sentence[index];
    let is_a_name = word.typed.starts_with(char::is_uppercase)
        && index > 0
        && sentence.get(index + 1).is_some_and(Word::is_a_preposition)
        && word.plain.len() < 6;
    let is_a_word = word.plain.chars().all(char::is_alphabetic) && !word.is_one_of(NO_SLIPS) && !is_a_name;
    words::meant_by(&word.plain).filter(|_| is_a_word && !words::is_known(&word.plain))
}

/// The words from a length of time to the one that counts it from something, like "2 days before".
pub fn offsets(message: &[Word]) -> Vec<Range<usize>> {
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

/// A word of the message that says a time or a repeat which the schedule lacks. `schedule` is what that says, if the
/// sentence has one.
pub fn fragment<'a>(message: &'a [Word<'a>], schedule: Option<Says>) -> Option<&'a Word<'a>> {
    let lacks_a_time = schedule.is_some_and(|says| !says.time);
    for (index, word) in message.iter().enumerate() {
        let follows = |list: &str| index > 0 && message[index - 1].is_one_of(list);
        let next = message.get(index + 1);
        let is_roughly_a_time =
            word.plain.ends_with("ish") && (word.starts_with_a_number() || word.plain.starts_with("noon"));
        let is_at_a_habit = word.is_one_of(HABITS) && follows("at before after")
            || word.is_one_of("work school class") && follows("after before");
        let is_a_habit = is_at_a_habit || word.is_one_of(HABITS) && follows("with");
        let is_late_in_the_day =
            word.is_one_of("evening afternoon") || word.is_one_of("night") && schedule.is_some_and(|says| says.repeat);
        let is_a_fragment = is_roughly_a_time
            || word.is_one_of("every evry 2day biweekly")
            || word.is_one_of("twice thrice times") && next.is_some_and(|next| next.is_one_of("a per"))
            || schedule.is_none() && is_at_a_habit
            || lacks_a_time && (is_a_habit || is_late_in_the_day && next.is_some_and(|next| !next.is_a_preposition()));
        if is_a_fragment {
            return Some(word);
        }
    }
    None
}

/// Whether the last word before a schedule goes with it: "2" with "business days", "other than" with "Sundays".
pub fn is_cut_short(before: &[Word], schedule: &[Word]) -> bool {
    let Some(last) = before.last().filter(|last| !last.is_set_off()) else { return false };
    let can_be_counted = ["business", "day", "week", "month", "weekday", "weekdays", "weekend", "weekends", "nights"];
    if last.starts_with_a_number() {
        let is_a_whole_day = schedule.len() > 2 && schedule[2].spelling() == "tomorrow";
        return last.tokens.len() == 1 && !is_a_whole_day && can_be_counted.contains(&schedule[0].spelling());
    }
    // "Do this tomorrow" is whole, and so is "call her back first".
    let is_an_object = last.is_one_of("this") && words::weekday(schedule[0].spelling()).is_none();
    last.is_one_of(DANGLING) && last.typed != "A" && !is_an_object
}

pub fn continues_a_schedule(after: &[Word]) -> bool {
    after.first().is_some_and(|next| next.is_one_of(CONTINUING))
}

/// Whether a bare hour that the calendar reads as the morning's may well be the evening's.
pub fn may_be_in_the_evening(hour: u32, message: &[Word]) -> bool {
    let has = |list: &str| message.iter().any(|word| word.is_one_of(list));
    has(OF_THE_EVENING) || hour == 7 && !has(OF_THE_MORNING)
}
