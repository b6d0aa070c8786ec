//! Laws of the grammar, checked against meanings that are worked out day by day.

use chrono::NaiveDateTime;
use fastrand::Rng;
use nudj::base::english::ClockFormat;
use nudj::phrase::{self, Reading, describe};
use nudj::schedule::Setting;

use crate::laws::Watchdog;
use crate::meaning::{Except, Meaning, Part, exception_words, horizon, said_once, words, words_to_join};
use crate::rivals::{MEANINGLESS, rival};
use crate::support::{Judged, NEW_YORK, NOW};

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
    let judged = Judged::default();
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
        judged.count();
        right_or_refused(&format!("{a}{joint} {b}"), &union, &mut refused)
    });
    // "Mondays at 8am and at 9am and 5pm daily" has two readings.
    assert_few(&refused, 10, cases);
    judged.assert_at_least(360);
}

#[test]
fn a_except_b_is_a_subset_of_a() {
    let judged = Judged::default();
    for_seeds(400, |rng| {
        // A count is of the times that are left, so it reaches further than it would without the exception.
        let meaning = std::iter::repeat_with(|| Meaning::draw(rng))
            .find(|meaning| !matches!(meaning.end, Some(crate::meaning::End::Count(_))));
        let (meaning, except) = (meaning.unwrap(), [Except::draw(rng)]);
        let text = format!("{}, {}", words(&meaning, rng), exception_words(&except, rng));
        let (Some(reading), all) = (read(&text), meaning.times()) else { return Ok(()) };
        judged.count();
        match times(&reading).into_iter().find(|wall| all.binary_search(wall).is_err()) {
            Some(added) => Err(format!("{text}\n    adds {added}")),
            None => Ok(()),
        }
    });
    judged.assert_at_least(330);
}

/// A word may be spared only if it means nothing, or if it says what would be taken anyway. In that case it must still be
/// read: "at 2 pm" may be the same as "at 2", but then not as "at 2 am".
#[test]
fn every_word_that_carries_meaning_changes_the_result_when_it_is_deleted_or_contradicted() {
    let (deleted, contradicted) = (Judged::default(), Judged::default());
    for_seeds(300, |rng| {
        let mut meaning = Meaning::draw(rng);
        // A date that the end cuts off could be any other. Without the end, its words have to count.
        if meaning.has_a_date_that_never_comes() {
            meaning.end = None;
        }
        let text = words(&meaning, rng);
        let whole = on_two_days(&text);
        if whole[0].is_none() {
            return Ok(());
        }
        let all: Vec<&str> = text.split_whitespace().collect();
        for (index, typed) in all.iter().enumerate() {
            let word = typed.trim_end_matches(',');
            if MEANINGLESS.contains(&word) {
                continue;
            }
            deleted.count();
            if on_two_days(&replaced(&all, index, "")) != whole {
                continue;
            }
            let Some(rival) = rival(&all, index, &meaning) else {
                return Err(format!("{text}\n    is the same without \"{word}\", word {index}"));
            };
            contradicted.count();
            if on_two_days(&replaced(&all, index, &typed.replace(word, &rival))) == whole {
                return Err(format!("{text}\n    is the same with \"{rival}\" for \"{word}\", word {index}"));
            }
        }
        Ok(())
    });
    deleted.assert_at_least(5400);
    contradicted.assert_at_least(1600);
}

/// On one day alone, "Wednesday" or "January" may only say what would be taken anyway.
fn on_two_days(text: &str) -> [Option<impl PartialEq + use<>>; 2] {
    [setting(), setting_at("2026-11-05T10:00:00-05:00", NEW_YORK)]
        .map(|setting| phrase::read(text, &setting, None).ok().map(|reading| (reading.schedule, reading.start)))
}

fn replaced(words: &[&str], index: usize, new: &str) -> String {
    [&words[..index], &[new], &words[index + 1..]].concat().join(" ")
}

#[test]
fn a_description_reads_back_as_the_meaning() {
    let judged = Judged::default();
    for_seeds(600, |rng| {
        let meaning = Meaning::draw(rng);
        let Some(reading) = read(&words(&meaning, rng)).filter(|reading| times(reading) == meaning.times()) else {
            return Ok(());
        };
        let text = described(&reading, if rng.bool() { ClockFormat::Twelve } else { ClockFormat::TwentyFour });
        let mut refused = Vec::new();
        judged.count();
        right_or_refused(&text, &meaning.times(), &mut refused)?;
        refused.pop().map_or(Ok(()), Err)
    });
    judged.assert_at_least(560);
}
