//! Laws of the grammar, on random phrases.

use std::sync::LazyLock;

use nudj::base::english::ClockFormat;
use nudj::phrase::{self, describe};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::meaning::{Meaning, words};
use crate::support::{Judged, holds, instants, setting};

pub fn one_of(choices: &'static str) -> impl Strategy<Value = String> {
    select(choices.split('|').map(|choice| choice.trim().to_owned()).collect::<Vec<_>>())
}

/// Mostly valid phrases: a repeat or a day, times, bounds and a zone, in any order.
fn phrases() -> impl Strategy<Value = String> {
    let days = one_of(
        "daily|every 3 days|every other day except sunday|weekdays|weekends|every mon, wed and fri|every tue-sat|weekly|
        every 2 weeks on thursday and monday|fortnightly|every day except friday|every friday night|monthly|
        monthly on the 1st and 15th|monthly on the 31st|every 2 months on the 30th or the last day|quarterly|
        monthly on the 10th and 31st or the last day|last day of every month|second to last day of every month|
        first and third tuesday of every month|first monday and last friday of every month|last weekday of every month|
        first weekend day of every month|every friday the 13th|first day of every quarter|last weekday of every quarter|
        monthly on the 5th except august and december|every 2 months on the 5th except july|yearly|every 29 february|
        every 2 years on 3 march|every 2 years on the 1st of january and july|fourth thursday of november every year|
        first weekday of march every year|every day in february|every monday in june to august|tomorrow|3 march|
        jan 20 and feb 3|in 3 days|3 days after done|2 months after done|90 minutes after done|every 45 minutes|hourly|
        every 36 hours|every 2 hours at quarter past|",
    );
    let times = one_of(
        "|at 8am|17:30|at noon|at 10:15|at 2:30am|at 8:15am and 6:40pm|at 6am, 2pm and 10pm|in the evening|at 23:59:30|
        every 45 minutes from 9am to 5pm|every 2 hours between 22:00 and 06:00|every 6 hours",
    );
    let start = one_of("|||starting tomorrow|from 10 march|starting 2020-02-29|starting next month");
    let end = one_of(
        "|||until 2029-12-31|for 400 days|7 times in all|until 1 June 2028 at noon|except 25 December 2027|except 20 jan to 2 feb",
    );
    let zone = one_of("|||Europe/Berlin|sydney time|UTC|UTC+5:30");
    (days, times, start, end, zone).prop_map(|parts| <[String; 5]>::from(parts).to_vec()).prop_shuffle().prop_map(
        |mut parts| {
            parts.retain(|part| !part.is_empty());
            parts.join(", ")
        },
    )
}

/// The same, and phrases with several series and exceptions.
pub fn all_phrases() -> impl Strategy<Value = String> {
    let composed = any::<u64>().prop_map(|seed| {
        let rng = &mut fastrand::Rng::with_seed(seed);
        words(&Meaning::draw(rng), rng)
    });
    prop_oneof![3 => phrases(), 1 => composed]
}

/// Every word of the phrase tables, and some that are hard on arithmetic.
static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let rows =
        include_str!("../cases/phrases.jsonl").lines().chain(include_str!("../cases/phrases-blind.jsonl").lines());
    let phrases =
        rows.map(|row| serde_json::from_str::<serde_json::Value>(row).unwrap()["phrase"].as_str().unwrap().to_owned());
    let hard = "0 0th 00:00 24:00 9999 9999-12-31 0000-01-01 0001-01-01 4294967295 99999999999 999 1/0 0.0 ½ - + : / before except \
        then later since after between week of other first last ; and or not 2028 weekend thereafter";
    phrases
        .chain(std::iter::repeat_n(hard.to_owned(), 8))
        .flat_map(|phrase| phrase.split(' ').map(String::from).collect::<Vec<_>>())
        .collect()
});

#[test]
fn no_input_panics_or_hangs() {
    let setting = setting();
    let word = || select(&WORDS[..]);
    let soup = (proptest::collection::vec(word(), 1..6), select(&[" ", " ", " ", ""][..]))
        .prop_map(|(words, gap)| words.join(gap));
    let spoilt = (all_phrases(), word(), any::<Index>()).prop_map(|(phrase, word, index)| {
        let mut words: Vec<&str> = phrase.split(' ').collect();
        *index.get_mut(&mut words) = &word;
        words.join(" ")
    });
    let (accepted, refused) = (Judged::default(), Judged::default());
    holds(2500, prop_oneof![4 => soup, 2 => spoilt, 1 => "\\PC{0,30}"], |text| {
        match phrase::read(&text, &setting, None) {
            Ok(reading) => {
                accepted.count();
                prop_assert!(reading.first.at >= setting.now);
                prop_assert!(!describe(&reading.schedule, &reading.zone, setting.now, ClockFormat::Twelve).is_empty());
            }
            Err(problem) => {
                refused.count();
                prop_assert!(problem.marked.is_none_or(|(text, bytes)| text.get(bytes).is_some()));
            }
        }
        prop_assert!(phrase::read_past(&text, &setting).ok().is_none_or(|past| *past.start() <= setting.now));
        prop_assert!(phrase::read_stretch(&text, &setting).ok().is_none_or(|stretch| !stretch.is_empty()));
        Ok(())
    });
    accepted.assert_at_least(350);
    refused.assert_at_least(1800);
}

#[test]
fn a_sentence_that_is_taken_apart_keeps_its_message() {
    let setting = setting();
    let judged = Judged::default();
    holds(300, (proptest::collection::vec(select(&WORDS[..]), 1..6), any::<bool>()), |(words, is_last)| {
        let words = words.join(" ");
        let text = if is_last { format!("{words} feed Rex") } else { format!("feed Rex {words}") };
        if let Ok(split) = phrase::split(&text, &setting) {
            judged.count();
            prop_assert!(split.message.contains("feed Rex"));
        }
        Ok(())
    });
    judged.assert_at_least(180);
}

#[test]
fn an_unknown_word_anywhere_is_refused() {
    let setting = setting();
    let unknown = one_of("banana|fridy|mum|zzz|lundi|💊|#4|never|if");
    holds(600, (phrases(), unknown, any::<Index>()), |(phrase, unknown, index)| {
        // A phrase that is refused anyway says nothing about the unknown word.
        prop_assume!(phrase::read(&phrase, &setting, None).is_ok());
        let mut words: Vec<&str> = phrase.split(' ').collect();
        words.insert(index.index(words.len() + 1), &unknown);
        prop_assert!(phrase::read(&words.join(" "), &setting, None).is_err(), "{}", words.join(" "));
        Ok(())
    });
}

#[test]
fn a_description_reads_back_as_the_same_repeat() {
    let setting = setting();
    holds(1000, (phrases(), select(&[ClockFormat::Twelve, ClockFormat::TwentyFour][..])), |(text, clock_format)| {
        let Ok(first) = phrase::read(&text, &setting, None) else {
            return Err(TestCaseError::reject("not a schedule"));
        };
        let words = describe(&first.schedule, &first.zone, setting.now, clock_format);
        let second = phrase::read(&words, &setting, None)
            .map_err(|problem| TestCaseError::fail(format!("{words}: {problem}")))?;
        let rules = |reading: &phrase::Reading| {
            let series = reading.schedule.series().iter().map(|series| (series.rule.clone(), series.times.clone()));
            (series.collect::<Vec<_>>(), reading.schedule.after_done())
        };
        prop_assert_eq!(rules(&second), rules(&first), "{}", words);
        prop_assert_eq!(&second.schedule.zone, &first.schedule.zone, "{}", words);
        if instants(&second, 12) != instants(&first, 12) {
            // A start that has passed is not described, and the first time of a repeat after done is not part of it. So
            // these must have the same times once that is added.
            prop_assert!(text.contains("2020") || text.contains("after done"), "{}", words);
            let words = with_its_start(&words, &first);
            let started = phrase::read(&words, &setting, None)
                .map_err(|problem| TestCaseError::fail(format!("{words}: {problem}")))?;
            prop_assert_eq!(instants(&started, 12), instants(&first, 12), "{}", words);
        }
        Ok(())
    });
}

/// Adds the first time that a schedule ever had to each part of its description.
fn with_its_start(description: &str, reading: &phrase::Reading) -> String {
    let start = reading.zone.wall(reading.schedule.all(&reading.zone).next().unwrap().at);
    let mut parts = Vec::new();
    for part in description.split("; and ") {
        // Minutes past the hour, like "at :15", are no time of day.
        let repeat = part.split(", until").next().unwrap();
        let has_its_own_times = repeat.contains(" at ") && !repeat.contains(" at :");
        parts.push(format!("{part}, starting {}", start.format(if has_its_own_times { "%F" } else { "%F %T" })));
    }
    parts.join("; and ")
}
