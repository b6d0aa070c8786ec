//! Whether what is left as the message holds a piece of the schedule.

use super::Cut;
use super::edge::is_name_like;
use crate::phrase::lex::token::{Kind, Token, tokens};
use crate::phrase::lex::words;

/// A message that ends in one of these has lost its end to the schedule.
const DANGLING: &str = "a an the for about of before after until from by since between no not but than except every next \
    this last other and or business bi semi half odd even";

/// These make another day of the weekday after them.
const FEASTS: &str = "easter good black mothering palm shrove ash maundy whit pancake super cyber holy holiday";

/// Times of day that only the user knows.
const HABITS: &str = "bed bedtime breakfast lunch dinner supper meals dawn dusk sunrise sunset";

fn is_among(words: &str, token: &Token) -> bool {
    words.split(' ').any(|word| word == token.word)
}

/// The word beside the schedule and what it is one slip from, as "dialy" is from "daily".
pub fn slip(cut: &Cut) -> Option<(&str, &'static str)> {
    let mut message = cut.sentence.message.split(' ');
    let beside = if cut.is_schedule_first { message.next()? } else { message.next_back()? };
    let meant = words::slip_of(beside).filter(|_| !words::is_known(&beside.to_lowercase()))?;
    Some((beside, meant))
}

/// Whether the last word of the message goes with the first of the schedule: "2" with "business days", "Good" with "Friday".
pub fn is_cut_short(cut: &Cut) -> bool {
    let (message, schedule) = (tokens(&cut.sentence.message), tokens(&cut.sentence.schedule));
    let (false, Some(last), Some(first)) = (cut.is_schedule_first, message.last(), schedule.first()) else {
        return false;
    };
    // A capital letter is a name, as in "vitamin A".
    let is_a_letter = &cut.sentence.message[last.bytes.clone()] == "A";
    let can_be_counted = is_among("business day week month weekday weekdays weekend weekends nights", first);
    match last.kind {
        Kind::Number { .. } | Kind::Ordinal(_) => can_be_counted,
        _ => {
            is_among(DANGLING, last) && !is_a_letter || is_among(FEASTS, last) && words::weekday(&first.word).is_some()
        }
    }
}

/// A word of the message that says a day, a time or a repeat, or that is cut off from the schedule.
pub fn left_over(cut: &Cut) -> Option<String> {
    let message = &cut.sentence.message;
    let all = tokens(message);
    let habit = all
        .windows(2)
        .find(|pair| !cut.is_timed && is_among("at before after with", &pair[0]) && is_among(HABITS, &pair[1]));
    let telling = (0..all.len()).find(|index| tells(&all, *index, message)).map(|index| &all[index]);
    let found = telling.or(habit.map(|pair| &pair[1])).or(all.last().filter(|_| is_cut_short(cut)))?;
    let start = message[..found.bytes.start].rfind(' ').map_or(0, |space| space + 1);
    message[start..].split(' ').next().map(str::to_owned)
}

fn tells(all: &[Token], index: usize, text: &str) -> bool {
    let (token, typed) = (&all[index], text[all[index].bytes.clone()].to_lowercase());
    let word_at = |index: Option<usize>| index.and_then(|index| all.get(index));
    let (before, after) = (word_at(index.checked_sub(1)), word_at(Some(index + 1)));
    let is_a_number =
        |token: Option<&Token>| token.is_some_and(|token| matches!(token.kind, Kind::Number { .. } | Kind::Ordinal(_)));
    let is_one_of = |token: Option<&Token>, words: &str| token.is_some_and(|token| is_among(words, token));
    let is_a_name = words::weekday(&token.word).is_some() || words::month(&token.word).is_some();
    match token.word.as_str() {
        _ if is_name_like(&typed) => {
            is_a_name
                && (is_a_number(before)
                    || is_a_number(after)
                    || is_one_of(before, "on in every next this last until from and or"))
        }
        "am" | "pm" | "oclock" | "times" => is_a_number(before),
        "holiday" | "holidays" => is_one_of(before, "except on and bank public"),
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
