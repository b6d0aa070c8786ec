//! An edit whose phrase gives only a start, an end or an exception, and keeps the rest of the schedule.

use super::describe::describe_without_suffixes;
use super::refusal::ambiguous;
use super::{Previous, Reading, explained, only_meaning, parse_stretch, syntax};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Repeat, Schedule, Setting, Until};
use crate::zone::{Instant, Zone};

/// A schedule's description is trusted to be complete if it reads back with this many of the same occurrences.
const COMPARED: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Amendment {
    Start,
    End,
    Exception,
}

/// Tells the kind of amendment from a text's first word, and returns it with the words that follow.
fn amendment_in(text: &str) -> Option<(Amendment, &str)> {
    let (first, rest) = text.trim().split_once(' ')?;
    let kind = match first.to_lowercase().as_str() {
        "starting" | "starts" | "start" | "beginning" | "from" => Amendment::Start,
        "until" | "till" | "through" | "ending" => Amendment::End,
        "except" | "excluding" | "not" | "but" => Amendment::Exception,
        _ => return None,
    };
    Some((kind, rest))
}

/// Whether a text begins like an amendment, as "until June" and "except Fridays" do.
pub fn is_an_amendment(text: &str) -> bool {
    amendment_in(text).is_some()
}

/// Reads a text as an amendment to the previous schedule. Returns `None` if it is a whole schedule instead.
pub(super) fn read(text: &str, setting: &Setting, previous: Previous) -> Option<Result<Reading, Problem>> {
    let (kind, rest) = amendment_in(text)?;
    let has_a_rule = previous.schedule.has_rule();
    // Read by itself, the "2030" of "until 2030" would be half past eight.
    let year = rest.trim().parse().ok().filter(|year| syntax::LIKELY_YEARS.contains(year));
    if kind == Amendment::End
        && previous.schedule.has_step()
        && let Some(readings) = year.and_then(syntax::time_and_year)
    {
        let refusal = ambiguous(text, text.trim_end().len() - 4..text.trim_end().len(), &readings);
        return Some(Err(refusal.explain(text, |_| Ok(None))));
    }
    let end_of_the_year = format!("31 Dec {rest}");
    let rest = if year.is_some() { &end_of_the_year } else { rest };
    let is_whole = || only_meaning(text, setting, Some(previous)).is_ok();
    let is_a_stretch = || syntax::stretch(rest, Some(setting)).is_ok();
    match kind {
        Amendment::End if has_a_rule && is_a_stretch() && !is_whole() => Some(explained(rest, |end| {
            let (lowering, last) = parse_stretch(end, setting)?;
            lowering.end_at(&last, previous)
        })),
        Amendment::Exception if has_a_rule && !is_whole() => Some(read_with_description(text, kind, setting, previous)),
        Amendment::Start
            if (has_a_rule || previous.schedule.after_done().is_some()) && names_no_repeat(text, setting) =>
        {
            Some(read_with_description(text, kind, setting, previous))
        }
        _ => None,
    }
}

/// Whether a text like "starting Monday, until June" has no repeat of its own. That is so if it reads as a one-off, or
/// if a trial repeat that is put before it comes through unchanged.
fn names_no_repeat(text: &str, setting: &Setting) -> bool {
    if only_meaning(text, setting, None).is_ok_and(|alone| alone.schedule.is_one_off()) {
        return true;
    }
    let Ok(fortnightly) = only_meaning(&format!("every 2 weeks, {text}"), setting, None) else { return false };
    fortnightly.schedule.series().iter().all(|series| series.rule.interval == 2)
}

/// Describes the previous schedule, adds the amendment to that description, and reads the result. "Except Fridays" on a
/// daily reminder is thus read as "every day at 09:00, except Fridays". This is refused if the description alone does
/// not give the schedule back, which can happen with an imported rule.
fn read_with_description(
    text: &str,
    kind: Amendment,
    setting: &Setting,
    previous: Previous,
) -> Result<Reading, Problem> {
    let Previous { schedule, zone, .. } = previous;
    let kept = with_remaining_count(schedule, kind, setting.now, zone);
    let words = describe_without_suffixes(&kept, zone, setting.now, setting.defaults.clock_format, None);
    let coming = |schedule: &Schedule| -> Vec<_> { schedule.after(setting.now, zone).take(COMPARED).collect() };
    let reads_back =
        only_meaning(&words, setting, Some(previous)).is_ok_and(|it| coming(&it.schedule) == coming(schedule));
    if schedule.has_rule() && !reads_back {
        return Err(refuse(format!("\"{text}\" is only a part of a schedule, and this one's rest cannot be kept"))
            .hint("give the whole schedule"));
    }
    let whole = match kind {
        Amendment::Start => {
            describe_without_suffixes(&kept, zone, setting.now, setting.defaults.clock_format, Some(text))
        }
        Amendment::End | Amendment::Exception => format!("{words}, {text}"),
    };
    explained(&whole, |whole| only_meaning(whole, setting, Some(previous)))
}

/// Adjusts each count, which would start over if it were read again. For a new start it becomes the number of
/// occurrences that are left. Otherwise it is replaced by the time at which it runs out.
fn with_remaining_count(schedule: &Schedule, kind: Amendment, now: Instant, zone: &Zone) -> Schedule {
    let mut kept = schedule.clone();
    for series in kept.series_mut() {
        if series.rule.count.is_none() {
            continue;
        }
        let alone = Schedule { dst_gap: schedule.dst_gap, ..Repeat::Series(vec![series.clone()]).into() };
        if kind == Amendment::Start {
            series.rule.count = Some(alone.after(now, zone).count() as u32);
        } else {
            series.rule.until = alone.end(zone).map(|end| Until::Moment(Moment::Wall(zone.wall(end))));
            series.rule.count = None;
        }
    }
    kept
}
