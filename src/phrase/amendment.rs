//! An edit whose phrase is only a start, an end or an exception, and keeps the rest (calendar rule 10).

use super::describe::describe_without_suffixes;
use super::{Previous, Reading, explained, only_meaning, stretch, syntax};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Repeat, Schedule, Setting, Until};

/// How many coming times have to be the same before a schedule's own words are trusted to say all of it.
const COMPARED: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Start,
    End,
    Exception,
}

/// The part that a text's first word announces, and the words after that.
fn part_in(text: &str) -> Option<(Part, &str)> {
    let (first, rest) = text.trim().split_once(' ')?;
    let part = match first.to_lowercase().as_str() {
        "starting" | "starts" | "start" | "beginning" | "from" => Part::Start,
        "until" | "till" | "through" | "ending" => Part::End,
        "except" | "excluding" | "not" | "but" => Part::Exception,
        _ => return None,
    };
    Some((part, rest))
}

pub fn is_an_amendment(text: &str) -> bool {
    part_in(text).is_some()
}

/// `None` if the text is a schedule of its own.
pub(super) fn read(text: &str, setting: &Setting, previous: Previous) -> Option<Result<Reading, Problem>> {
    let (part, rest) = part_in(text)?;
    let has_a_rule = previous.schedule.has_rule();
    // By itself, the end of "until 2030" would be half past eight.
    let is_a_year = rest.trim().parse().is_ok_and(|year: i32| (2021..2100).contains(&year));
    let end_of_the_year = format!("31 Dec {rest}");
    let rest = if is_a_year && !previous.schedule.repeats_within_the_hour() { &end_of_the_year } else { rest };
    let is_whole = || only_meaning(text, setting, Some(previous)).is_ok();
    let is_a_stretch = syntax::stretch(rest, Some(setting)).is_ok();
    match part {
        Part::End if has_a_rule && is_a_stretch && !is_whole() => Some(explained(rest, |end| {
            stretch(end, setting).and_then(|(lowering, last)| lowering.end_at(&last, previous))
        })),
        Part::Exception if has_a_rule && !is_whole() => Some(with_its_own_words(text, part, setting, previous)),
        Part::Start if (has_a_rule || previous.schedule.after_done().is_some()) && names_no_repeat(text, setting) => {
            Some(with_its_own_words(text, part, setting, previous))
        }
        _ => None,
    }
}

/// Whether a text that starts like a start is no more than limits, which any repeat would take.
fn names_no_repeat(text: &str, setting: &Setting) -> bool {
    let fortnightly = only_meaning(&format!("every 2 weeks, {text}"), setting, None);
    let is_fortnightly = |reading: Reading| reading.schedule.series().iter().all(|series| series.rule.interval == 2);
    only_meaning(text, setting, None).is_ok_and(|alone| alone.schedule.is_one_off())
        || fortnightly.is_ok_and(is_fortnightly)
}

/// Reads the text after the words of the schedule that it amends.
fn with_its_own_words(text: &str, part: Part, setting: &Setting, previous: Previous) -> Result<Reading, Problem> {
    let Previous { schedule, zone, .. } = previous;
    let kept = with_what_is_left(schedule, part, setting, previous);
    let words = describe_without_suffixes(&kept, zone, setting.now, setting.defaults.clock_format, None);
    let coming = |schedule: &Schedule| -> Vec<_> { schedule.after(setting.now, zone).take(COMPARED).collect() };
    let is_said_whole =
        only_meaning(&words, setting, Some(previous)).is_ok_and(|it| coming(&it.schedule) == coming(schedule));
    if schedule.has_rule() && !is_said_whole {
        return Err(refuse(format!("\"{text}\" is only a part of a schedule, and this one's rest cannot be kept"))
            .hint("give the whole schedule"));
    }
    let whole = match part {
        Part::Start => describe_without_suffixes(&kept, zone, setting.now, setting.defaults.clock_format, Some(text)),
        Part::End | Part::Exception => format!("{words}, {text}"),
    };
    explained(&whole, |whole| only_meaning(whole, setting, Some(previous)))
}

/// A count would begin again. Under a new start it becomes the number that is left, and under an exception the end
/// that it had.
fn with_what_is_left(schedule: &Schedule, part: Part, setting: &Setting, Previous { zone, .. }: Previous) -> Schedule {
    let mut kept = schedule.clone();
    for series in kept.series_mut().iter_mut().filter(|series| series.rule.count.is_some()) {
        let alone = Schedule { dst_gap: schedule.dst_gap, ..Repeat::Series(vec![series.clone()]).into() };
        if part == Part::Start {
            series.rule.count = Some(alone.after(setting.now, zone).count() as u32);
        } else {
            series.rule.until = alone.end(zone).map(|end| Until::Moment(Moment::Wall(zone.wall(end))));
            series.rule.count = None;
        }
    }
    kept
}
