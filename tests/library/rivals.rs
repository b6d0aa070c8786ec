//! The words that a phrase can do without, each with a rival: a word that says something else in its place.

use chrono::{Datelike, Month, Weekday};

use crate::meaning::{Except, Meaning};

/// The only words that say nothing about when. "Again" is that of "and again at", and the last two are those of "if it
/// falls on".
pub const MEANINGLESS: [&str; 5] = ["the", "a", "again", "it", "falls"];

/// Words that the rest of a phrase can imply, as "monthly" is implied in "monthly on the last weekday". Each row has some
/// of them and their rival.
const IMPLIED: [(&str, &str); 17] = [
    ("at @ on of in during for", "before"),
    ("and & or all then", "except"),
    ("from starting beginning", "until"),
    // "But" and "not" each make an exception alone.
    ("but not", "until"),
    ("every each", "next"),
    ("this", "every"),
    ("day", "week"),
    ("days times", "weeks"),
    ("weeks", "days"),
    ("month", "year"),
    ("daily monthly annually", "weekly"),
    ("weekly", "fortnightly"),
    ("am", "pm"),
    ("pm", "am"),
    ("first last", "second"),
    ("public bank", "school"),
    ("2027", "2028"),
];

/// The rival of one word of a phrase, or `None` if nothing else in the phrase can stand for that word.
pub fn rival(words: &[&str], index: usize, meaning: &Meaning) -> Option<String> {
    let word = words[index].trim_end_matches(',');
    for (implied, rival) in IMPLIED {
        if implied.split(' ').any(|it| it == word) {
            return Some(rival.to_owned());
        }
    }
    if !is_given_anyway(words, index, meaning) {
        return None;
    }
    if let Ok(month) = word.parse::<Month>() {
        return Some(month.succ().name().to_owned());
    }
    if let Ok(weekday) = word.parse::<Weekday>() {
        return Some(weekday.succ().to_string());
    }
    let other = match word {
        "hour" => "20 minutes",
        "hourly" => "every 20 minutes",
        "fortnightly" => "every 5 weeks",
        _ if day_of_the_month(word) == Some(27) => "26th",
        _ if day_of_the_month(word).is_some() => "27th",
        _ if word == "noon" || word.starts_with(|it: char| it.is_ascii_digit()) => "11:27am",
        _ => return None,
    };
    Some(other.to_owned())
}

/// Whether a month, a day or a time is the one that is taken when none is named, or is given by another part of the phrase.
fn is_given_anyway(words: &[&str], index: usize, meaning: &Meaning) -> bool {
    let word = words[index].trim_end_matches(',');
    // It is January, and a month alone begins on its first day and ends on its last.
    let is_the_default = word.parse() == Ok(Month::January) || matches!(day_of_the_month(word), Some(1 | 30 | 31));
    // A repeat with no day of its own takes that of its start.
    let is_of_the_start = meaning
        .start
        .is_some_and(|start| word.parse() == Ok(start.weekday()) || day_of_the_month(word) == Some(start.day()));
    // In "29 June to 14 July" and "July 7 to July 21", one month only confirms what the other gives.
    let nearby = &words[index.saturating_sub(3)..words.len().min(index + 3)];
    let is_in_a_range =
        word.parse::<Month>().is_ok() && nearby.iter().any(|it| ["to", "-", "through", "and", "&"].contains(it));
    // What is said twice can be said once for both.
    let is_repeated = meaning.says_twice() || words.iter().filter(|it| it.trim_end_matches(',') == word).count() > 1;
    // The Tuesday of "Monday and Tuesday, except Tuesdays" adds nothing.
    let is_excepted = word.parse().is_ok_and(|weekday| meaning.except.contains(&Except::Weekday(weekday)));
    is_excepted || is_the_default || is_of_the_start || is_in_a_range || is_repeated
}

fn day_of_the_month(word: &str) -> Option<u32> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    digits.unwrap_or(word).parse().ok()
}
