//! Runs the tables in `tests/cases`.

use nudj::phrase;
use nudj::schedule::Setting;
use nudj::zone::DAY;
use serde_json::Value;

use crate::support::{Judged, instant, instants, notes, setting_at};

fn fault(case: &Value, judged: &Judged) -> Option<String> {
    let text = |key: &str| case[key].as_str();
    let (setting, reading);
    if let Some(words) = text("phrase") {
        let region = case["flags"][1].as_str().map(str::to_owned);
        setting = Setting { region, ..setting_at(text("now").unwrap(), text("tz").unwrap()) };
        reading = phrase::read(words, &setting, None);
    } else {
        let day_before = (instant(&format!("{}Z", text("dtstart").unwrap())) - DAY).to_rfc3339();
        let mut own = setting_at(text("now").unwrap_or(&day_before), text("zone").unwrap());
        own.defaults.dst_gap = text("dst_gap").unwrap_or("skip").parse().unwrap();
        setting = own;
        reading = phrase::read_rule(text("rrule").unwrap(), text("dtstart").unwrap(), &setting, None);
    }
    if reading.is_err() && text("refuse").is_none() && case["may_refuse"] == true {
        return None;
    }
    judged.count();
    let reading = match (reading, text("refuse")) {
        (Err(problem), Some(_)) if text("cause").is_some_and(|cause| !problem.cause.contains(cause)) => {
            return Some(format!("refused for another cause: {problem}"));
        }
        (Err(problem), Some(_)) => return problem.hints.is_empty().then(|| format!("no hint with: {problem}")),
        (Err(problem), None) => return Some(format!("refused: {problem}")),
        (Ok(_), Some(why)) => return Some(format!("accepted, but {why}")),
        (Ok(reading), None) => reading,
    };
    let wanted: Vec<_> =
        case["expect"].as_array().unwrap().iter().map(|time| instant(time.as_str().unwrap())).collect();
    let got = instants(&reading, wanted.len() + usize::from(case["ends"] == true));
    let said = notes(&reading, setting.now);
    if text("note").is_some_and(|wanted| !said.iter().any(|note| note.contains(wanted))) {
        return Some(format!("the notes are {said:?}"));
    }
    (got != wanted).then(|| format!("got {got:?}"))
}

/// The floor is on the cases that are left when those that may be refused, and are, have been set aside.
#[track_caller]
fn check(table: &str, floor: usize) {
    let cases: Vec<Value> = table.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let judged = Judged::default();
    let mut faults = Vec::new();
    for case in &cases {
        if let Some(fault) = fault(case, &judged) {
            faults.push(format!("{} {}: {fault}", case["id"], case["phrase"]));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    judged.assert_at_least(floor);
}

#[test]
fn the_examples_of_rfc_5545_expand_as_printed() {
    check(include_str!("../cases/rfc5545.jsonl"), 42);
}

#[test]
fn month_ends_clock_changes_and_bad_rules_are_handled() {
    check(include_str!("../cases/edges.jsonl"), 26);
}

#[test]
fn phrases_are_right_or_refused() {
    check(include_str!("../cases/phrases.jsonl"), 186);
}

#[test]
fn phrases_written_without_seeing_the_grammar_are_right_or_refused() {
    check(include_str!("../cases/phrases-blind.jsonl"), 676);
    check(include_str!("../cases/phrases-long.jsonl"), 292);
}

#[test]
fn working_days_offsets_and_cycles_fall_where_the_holidays_put_them() {
    check(include_str!("../cases/workdays.jsonl"), 35);
}

#[test]
fn sentences_written_without_seeing_the_grammar_are_right_or_refused() {
    let mut right = 0;
    for line in include_str!("../cases/sentences-blind.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let setting = setting_at(case["now"].as_str().unwrap(), case["tz"].as_str().unwrap());
        let words: Vec<String> = case["sentence"].as_str().unwrap().split(' ').map(String::from).collect();
        let Ok(sentence) = phrase::from_arguments(&words[0], &words[1..], &setting) else { continue };
        let Ok(reading) = sentence.schedule.map(|words| phrase::read(&words, &setting, None)).transpose() else {
            continue;
        };
        let wanted: Vec<_> =
            case["expect"].as_array().into_iter().flatten().map(|it| instant(it.as_str().unwrap())).collect();
        let got = reading.map(|reading| instants(&reading, wanted.len().max(1))).unwrap_or_default();
        assert_eq!((sentence.message.as_str(), got), (case["message"].as_str().unwrap(), wanted), "{line}");
        right += 1;
    }
    assert!(right >= 270, "only {right} of 300 were accepted");
}
