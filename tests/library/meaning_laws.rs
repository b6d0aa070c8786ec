//! Laws of the grammar, checked against meanings that are worked out day by day.

use chrono::NaiveDateTime;
use fastrand::Rng;
use nudj::base::english::ClockFormat;
use nudj::phrase::{self, Reading, describe};
use nudj::schedule::Setting;

use crate::laws::Watchdog;
use crate::meaning::{Except, Meaning, Part, exception_words, horizon, said_once, words, words_to_join};
use crate::support::{NEW_YORK, NOW};

/// Words that join others or only confirm them, so that a phrase can mean the same without one.
const FILLERS: &str = "at @ on the of in during and again & from starting beginning for a total all but not apart \
    every each day days daily weekly monthly annually month weeks times 1st 31st Jan January 2027 am pm public bank it falls or weekend \
    holiday first last then";

/// Tries a law on seeded cases, and fails with all that break it. `PROPTEST_RNG_SEED` tries others.
fn for_seeds(cases: u64, mut law: impl FnMut(&mut Rng) -> Result<(), String>) -> u64 {
    let first = std::env::var("PROPTEST_RNG_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap() * cases);
    let watchdog = Watchdog::start();
    let mut faults = Vec::new();
    for seed in first..first + cases {
        watchdog.begin(&seed);
        if let Err(fault) = law(&mut Rng::with_seed(seed)) {
            faults.push(fault);
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(25)].join("\n"));
    cases
}

fn setting_at(now: &str, zone: &str) -> Setting {
    Setting { region: Some("GB-ENG".into()), ..crate::support::setting_at(now, zone) }
}

fn setting() -> Setting {
    setting_at(NOW, NEW_YORK)
}

fn read(text: &str) -> Option<Reading> {
    phrase::read(text, &setting(), None).ok()
}

fn times(reading: &Reading) -> Vec<NaiveDateTime> {
    let walls = reading.schedule.after(setting().now, &reading.zone).map(|each| reading.zone.wall(each.at));
    walls.take_while(|wall| wall.date() <= horizon()).collect()
}

fn described(reading: &Reading, clock_format: ClockFormat) -> String {
    describe(&reading.schedule, &reading.zone, setting().now, clock_format)
}

/// A phrase is right or refused, and the refused ones are collected.
fn right_or_refused(text: &str, wanted: &[NaiveDateTime], refused: &mut Vec<String>) -> Result<(), String> {
    match phrase::read(text, &setting(), None) {
        Ok(reading) if times(&reading) != wanted => {
            Err(format!("{text}\n    was read as {}", described(&reading, ClockFormat::TwentyFour)))
        }
        Ok(_) => Ok(()),
        Err(problem) => {
            refused.push(format!("{text}\n    {problem}"));
            Ok(())
        }
    }
}

fn assert_few(refused: &[String], percent: u64, cases: u64) {
    assert!(
        (refused.len() as u64) * 100 < cases * percent,
        "{} of {cases}:\n{}",
        refused.len(),
        refused[..refused.len().min(40)].join("\n")
    );
}

#[test]
fn a_meaning_in_any_wording_reads_back_as_itself_or_is_seldom_refused() {
    let mut refused = Vec::new();
    let cases = for_seeds(600, |rng| {
        let meaning = Meaning::draw(rng);
        right_or_refused(&words(&meaning, rng), &meaning.times(), &mut refused)
    });
    assert_few(&refused, 5, cases);
}

#[test]
fn what_is_said_once_holds_for_all_that_it_is_meant_for() {
    let mut refused = Vec::new();
    let cases = for_seeds(200, |rng| {
        let (meaning, text) = said_once(rng);
        right_or_refused(&text, &meaning.times(), &mut refused)
    });
    assert_few(&refused, 5, cases);
}

#[test]
fn a_and_b_is_the_union() {
    let mut refused = Vec::new();
    let cases = for_seeds(400, |rng| {
        // With limits of their own, two schedules are kept apart by "; and".
        let (pair, joint) = match rng.bool() {
            true => ([Meaning::draw(rng), Meaning::draw(rng)], "; and"),
            false => ([true, true].map(|may_be_once| Meaning::of(vec![Part::draw(rng, may_be_once)])), " and"),
        };
        let mut union = [pair[0].times(), pair[1].times()].concat();
        union.sort_unstable();
        union.dedup();
        let [a, b] = pair.map(|meaning| words_to_join(&meaning, rng));
        if read(&a).is_none() || read(&b).is_none() {
            return Ok(());
        }
        right_or_refused(&format!("{a}{joint} {b}"), &union, &mut refused)
    });
    // "Mondays at 8am and at 9am and 5pm daily" has two readings.
    assert_few(&refused, 10, cases);
}

#[test]
fn a_except_b_is_a_subset_of_a() {
    let mut accepted = 0;
    let cases = for_seeds(400, |rng| {
        // A count is of the times that are left, so it reaches further than it would without the exception.
        let meaning = std::iter::repeat_with(|| Meaning::draw(rng))
            .find(|meaning| !matches!(meaning.end, Some(crate::meaning::End::Count(_))));
        let (meaning, except) = (meaning.unwrap(), [Except::draw(rng)]);
        let text = format!("{}, {}", words(&meaning, rng), exception_words(&except, rng));
        let (Some(reading), all) = (read(&text), meaning.times()) else { return Ok(()) };
        accepted += 1;
        match times(&reading).into_iter().find(|wall| all.binary_search(wall).is_err()) {
            Some(added) => Err(format!("{text}\n    adds {added}")),
            None => Ok(()),
        }
    });
    assert!(accepted * 2 > cases, "only {accepted} were accepted");
}

#[test]
fn deleting_a_word_changes_the_result_or_refuses() {
    for_seeds(150, |rng| {
        let meaning = Meaning::draw(rng);
        let text = words(&meaning, rng);
        // On one day alone, "Wednesday" or "January" may only say what would be taken anyway.
        let on_two_days = |text: &str| {
            [setting(), setting_at("2026-11-05T10:00:00-05:00", NEW_YORK)]
                .map(|setting| phrase::read(text, &setting, None).ok().map(|reading| (reading.schedule, reading.start)))
        };
        let whole = on_two_days(&text);
        let is_the_same = |rest: &str| whole[0].is_some() && on_two_days(rest) == whole;
        let all: Vec<&str> = text.split(' ').collect();
        for (index, word) in all.iter().enumerate() {
            let rest = [&all[..index], &all[index + 1..]].concat().join(" ");
            let is_filler = FILLERS.split(' ').any(|filler| filler == word.trim_end_matches(','));
            // What is said twice can be said once for both.
            let is_repeated = meaning.says_twice() || rest.contains(word.trim_end_matches(','));
            // In "29 June to 14 July" and "7 July to 21 July", one month only confirms what the other gives.
            let is_in_a_range = all[index.saturating_sub(3)..all.len().min(index + 2)]
                .iter()
                .any(|word| ["to", "-", "through", "and", "&"].contains(word));
            let only_confirms = is_filler || is_repeated || is_in_a_range && word.starts_with(char::is_uppercase);
            if !only_confirms && is_the_same(&rest) {
                return Err(format!("{text}\n    is the same without \"{word}\""));
            }
        }
        Ok(())
    });
}

#[test]
fn a_description_reads_back_as_the_meaning() {
    for_seeds(600, |rng| {
        let meaning = Meaning::draw(rng);
        let Some(reading) = read(&words(&meaning, rng)).filter(|reading| times(reading) == meaning.times()) else {
            return Ok(());
        };
        let text = described(&reading, if rng.bool() { ClockFormat::Twelve } else { ClockFormat::TwentyFour });
        let mut refused = Vec::new();
        right_or_refused(&text, &meaning.times(), &mut refused)?;
        refused.pop().map_or(Ok(()), Err)
    });
}
