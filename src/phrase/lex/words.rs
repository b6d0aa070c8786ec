//! The vocabulary: every word of the grammar, and the spellings that mean the same.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use chrono::Weekday;

use crate::base::english;

/// Each row has a word of the grammar, or several, and then the spellings that are read as it.
const SYNONYMS: &[(&str, &str)] = &[
    ("monday", "mon"),
    ("tuesday", "tue tues tu"),
    ("wednesday", "wed weds"),
    ("thursday", "thu thur thurs th"),
    ("friday", "fri"),
    ("saturday", "sat"),
    ("sunday", "sun"),
    ("mondays", "mons"),
    ("fridays", "fris"),
    ("saturdays", "sats"),
    ("sundays", "suns"),
    ("monday wednesday fridays", "mwf"),
    ("tuesday thursdays", "tth tuth"),
    ("january", "jan"),
    ("february", "feb"),
    ("march", "mar"),
    ("april", "apr"),
    ("june", "jun"),
    ("july", "jul"),
    ("august", "aug"),
    ("september", "sep sept"),
    ("october", "oct"),
    ("november", "nov"),
    ("december", "dec"),
    ("seconds", "sec secs s"),
    ("minute", "minutes min mins mn"),
    ("hour", "hours hr hrs"),
    ("day", "days d"),
    ("week", "weeks wk wks w"),
    ("fortnight", "fortnights"),
    ("month", "months mo mos mth mths"),
    ("quarter", "quarters qtr"),
    ("year", "years yr yrs y"),
    ("weekday", "wkday"),
    ("weekdays", "wkdays"),
    ("business day", "workday workdays"),
    ("weekend", "wknd"),
    ("weekdays night", "weeknights"),
    ("weekday night", "weeknight"),
    ("business", "working work"),
    ("tomorrow", "tmrw tmr tmw tom tomo tomoz tmrow tmro tmrrw tomm"),
    ("today", "tod tdy"),
    ("this night", "tonight tonite"),
    ("now", "immediately asap"),
    ("noon", "midday"),
    ("morning", "morn forenoon"),
    ("lunch", "lunchtime"),
    ("afternoon", "arvo"),
    ("night", "nite"),
    ("end of day", "eod cob eob"),
    ("end of week", "eow"),
    ("end of month", "eom"),
    ("end of quarter", "eoq"),
    ("end of year", "eoy"),
    ("every", "each ev q"),
    ("every day", "everyday"),
    ("every night", "nightly"),
    ("yearly", "annually annual"),
    ("semiannually", "semiannual"),
    ("other", "alternate alternating alt"),
    ("next", "nxt following"),
    ("coming", "upcoming"),
    ("last", "final"),
    ("second last", "penultimate"),
    ("starting", "starts commencing effective"),
    ("since", "started began born"),
    ("beginning", "begin begins"),
    ("until", "till til untill upto"),
    ("through", "thru"),
    ("ending", "ends stopping stop stops finishing"),
    ("except", "excluding exclude excl excepting skipping skip bar barring omitting omit minus without"),
    ("times", "occurrences occurrence occurences doses repeats repetitions reminders sessions"),
    ("repeat", "repeating repeated recurring recurs occurs"),
    ("done", "completion completed complete completing finished finish finishing"),
    ("christmas", "xmas"),
    ("about", "around like approx approximately roughly"),
    ("please", "pls plz kindly"),
    ("onwards", "onward"),
    ("inclusive", "included incl inclusively"),
    ("during", "throughout"),
    ("weekends", "wknds"),
];

/// The words that have no other spelling.
const OTHERS: &str = "a after afternoons again ago all also always am an and apart as at basis before between biannually \
    bimonthly biweekly both but by close couple daily daylight due end evening evenings eve exactly few first for forever \
    fortnightly from half halloween hence hourly in including indefinitely it just later leaving leap may me mid middle midnight \
    minutely monthly mornings new nights not oclock of ok okay on once only or over past per plus pm quarterly remind rest \
    right same second semi semimonthly sharp single standard start summer than that the then thereafter thing this thrice \
    thursdays time timezone to total tuesdays twice uh um up valentines wednesdays weekly well whole within yesterday zone";

/// The words for working days, moves and cycles.
const WORKING: &str = "bank banking break closest cycle cycles else falls federal holiday holidays if is its lands moved \
    national nearest non off otherwise preceding previous prior public";

/// The words, besides the names of weekdays and months, that say a day, a time or a repeat by themselves.
const TIME_WORDS: &str = "today tomorrow tonight yesterday noon midday midnight morning mornings afternoon afternoons evening \
    evenings night nights weekday weekdays weekend weekends minute minutes hour hours day days week weeks fortnight month \
    months year years every everyday hourly daily nightly weekly fortnightly monthly quarterly yearly annually biweekly \
    bimonthly twice workday workdays";

/// Other long words that a misspelling is likely to be of.
const JOINING: &str = "except until starting between through other after before times second third fourth quarter \
    holidays working business";

const CARDINALS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth \
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";

/// The grammar's word or words for a lower-case spelling.
pub(crate) fn canonical(spelling: &str) -> &str {
    static WORDS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let mut words = HashMap::new();
        for (word, spellings) in SYNONYMS {
            for spelling in spellings.split(' ') {
                // If two rows have the same spelling, the first one counts.
                words.entry(spelling).or_insert(*word);
            }
        }
        words
    });
    WORDS.get(spelling).unwrap_or(&spelling)
}

pub(crate) fn is_known(word: &str) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let mut known = HashSet::new();
        for (word, spellings) in SYNONYMS {
            known.extend(word.split_whitespace());
            known.extend(spellings.split_whitespace());
        }
        for list in [OTHERS, WORKING, CARDINALS, TENS, ORDINALS] {
            known.extend(list.split_whitespace());
        }
        known
    });
    KNOWN.contains(word)
}

fn time_words() -> impl Iterator<Item = &'static str> {
    const NAMES: &str = "monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays \
        fridays saturdays sundays january february march april june july august september october november december";
    NAMES.split_whitespace().chain(TIME_WORDS.split_whitespace())
}

/// Whether a word of the grammar says a day, a time or a repeat by itself.
pub(crate) fn says_when(word: &str) -> bool {
    time_words().any(|each| each == word)
}

/// The word that a misspelling is likely to be of. A short word, or one that begins differently, is more often another
/// word than a slip: "when" is not "then".
pub(crate) fn meant_by(typed: &str) -> Option<&'static str> {
    let typed = typed.to_lowercase();
    if typed.len() < 4 {
        return None;
    }
    let most_slips = if typed.len() > 6 { 2 } else { 1 };
    let mut candidates = Vec::new();
    for word in time_words().chain(JOINING.split_whitespace()) {
        if !typed.starts_with(&word[..1]) {
            continue;
        }
        let slips = strsim::osa_distance(&typed, word);
        if slips <= most_slips {
            candidates.push((slips, word));
        }
    }
    // An adverb wins a tie: "houry" is as near to "hour" as to "hourly", but only "hourly" is a schedule.
    let (_, word) = candidates.into_iter().min_by_key(|(slips, word)| (*slips, !word.ends_with("ly")))?;
    Some(word)
}

fn position(list: &str, word: &str) -> Option<u32> {
    let index = list.split_whitespace().position(|each| each == word)?;
    Some(index as u32)
}

pub(crate) fn cardinal(word: &str) -> Option<u32> {
    match position(CARDINALS, word) {
        Some(number) => Some(number),
        None => Some(position(TENS, word)? * 10 + 20),
    }
}

pub(crate) fn ordinal(word: &str) -> Option<u32> {
    if word == "thirtieth" { Some(30) } else { Some(position(ORDINALS, word)? + 1) }
}

/// `first` to `fifth`.
pub(crate) fn ordinal_word(number: i32) -> Option<&'static str> {
    ORDINALS.split_whitespace().take(5).nth(usize::try_from(number - 1).ok()?)
}

/// A weekday, and whether it is in the plural.
pub(crate) fn weekday(word: &str) -> Option<(Weekday, bool)> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    if !singular.ends_with("day") {
        return None;
    }
    Some((singular.parse().ok()?, singular.len() < word.len()))
}

/// The number of a month, from 1.
pub(crate) fn month(word: &str) -> Option<u32> {
    let index = english::MONTHS.iter().position(|name| name.eq_ignore_ascii_case(word))?;
    Some(index as u32 + 1)
}
