//! Copies what is said once into each part that it is meant for, like the 5pm of "today and tomorrow at 5pm".
//!
//! A *run* is a list of parts with no "; and" in it, and nothing is shared between runs. Each step works from `said`, a
//! copy of the run from before that step, so that a part does not pass on what it has only just been given.

use super::clause::{Clause, Facet, Item, Joint};
use super::clauses::ClauseGroup;
use super::limits::{DoubtfulLimits, share_limits};
use crate::phrase::tree::{Day, DayPart, End, Time, Which};
use crate::schedule::Frequency;

/// The parts with all that they share. Where a limit could be for all parts or for one, there are two readings.
pub(super) fn share(groups: Vec<ClauseGroup>) -> Vec<Vec<ClauseGroup>> {
    let shared = reading(groups.clone(), DoubtfulLimits::Shared);
    let apart = reading(groups, DoubtfulLimits::Apart);
    let are_the_same = shared.iter().map(size).eq(apart.iter().map(size));
    if are_the_same { vec![shared] } else { vec![shared, apart] }
}

fn size(group: &ClauseGroup) -> usize {
    group.own.0.len() + group.except.len()
}

fn reading(mut groups: Vec<ClauseGroup>, doubtful: DoubtfulLimits) -> Vec<ClauseGroup> {
    for run in groups.chunk_by_mut(|_, next| next.joint() != Joint::Apart) {
        if run.len() > 1 {
            share_days(run);
            share_repeat(run);
            share_a_part_of_the_day(run);
            share_times(run);
            share_step(run);
            share_limits(run, doubtful);
        }
    }
    groups
}

/// The nearest part after `index` that passes a test.
fn later<'r, 'a>(
    run: &'r [ClauseGroup<'a>],
    index: usize,
    test: impl Fn(&ClauseGroup) -> bool,
) -> Option<&'r ClauseGroup<'a>> {
    run[index + 1..].iter().find(|group| test(group))
}

/// The nearest part before `index` that passes a test.
fn earlier<'r, 'a>(
    run: &'r [ClauseGroup<'a>],
    index: usize,
    test: impl Fn(&ClauseGroup) -> bool,
) -> Option<&'r ClauseGroup<'a>> {
    run[..index].iter().rfind(|group| test(group))
}

/// A part that names no days takes those of a neighbour: "weekdays at 8am until June and at 9am from July".
fn share_days(run: &mut [ClauseGroup]) {
    let said = run.to_vec();
    for (index, group) in run.iter_mut().enumerate() {
        let has_own_days = group.own.has(Facet::Days)
            || group.own.any(|clause| matches!(clause, Clause::Cadence(_) | Clause::AfterDone(_) | Clause::Cycle(_)));
        if has_own_days {
            continue;
        }
        let donor = match repeat_facet(group) {
            // "Every morning at 8 and every evening at 6 on weekdays" shares its days only as they stand outside both
            // parts.
            Some(facet) => later(&said, index, |other| closes_with_days(other, facet))
                .or_else(|| earlier(&said, index, |other| opens_with_days(other, facet))),
            None => earlier(&said, index, says_which_days).or_else(|| later(&said, index, says_which_days)),
        };
        if let Some(donor) = donor {
            take_days_from(donor, group);
        }
    }
}

/// The facet in which a part says that it repeats, if it does.
fn repeat_facet(group: &ClauseGroup) -> Option<Facet> {
    [Facet::Step, Facet::Repeat].into_iter().find(|facet| group.own.has(*facet))
}

fn says_which_days(group: &ClauseGroup) -> bool {
    group.own.has_pattern() || has_step(group)
}

fn has_repeat_days_and_times(group: &ClauseGroup, repeat: Facet) -> bool {
    group.own.has(repeat) && group.own.has(Facet::Days) && group.own.has(Facet::Times)
}

fn closes_with_days(group: &ClauseGroup, repeat: Facet) -> bool {
    has_repeat_days_and_times(group, repeat) && group.position(Facet::Days) > group.position(Facet::Times)
}

fn opens_with_days(group: &ClauseGroup, repeat: Facet) -> bool {
    has_repeat_days_and_times(group, repeat) && group.position(Facet::Days) < group.position(repeat)
}

/// Gives a part the days of another. A part that is only times or a stretch also takes the step and the limits that it
/// lacks.
fn take_days_from<'a>(donor: &ClauseGroup<'a>, group: &mut ClauseGroup<'a>) {
    let is_bare = repeat_facet(group).is_none();
    let has_stretch = group.own.has(Facet::Within) || group.own.has(Facet::Range);
    let takes_step = is_bare && !group.own.has(Facet::Times);
    let takes_limits = is_bare && !has_stretch && !group.own.has_bounds() && group.joint() != Joint::Then;
    for item in &donor.own.0 {
        let is_taken = match &item.clause {
            Clause::Days(days) => !(days.value.gives_the_time() || has_stretch && days.value.is_dated()),
            Clause::Cadence(_) | Clause::Every | Clause::Cycle(_) | Clause::Moved(_) | Clause::Offset(_) => true,
            Clause::Within(_) => !has_stretch,
            Clause::Step(_) | Clause::Minutes(_) => takes_step,
            Clause::Start(_) | Clause::End(_) | Clause::Range { .. } => takes_limits,
            _ => false,
        };
        if is_taken {
            group.own.0.push(item);
        }
    }
    if takes_limits && group.except.is_empty() {
        group.except.clone_from(&donor.except);
    }
}

/// Days with no repeat take one that suits them: "every other week on Monday at 9 and Friday at 5".
fn share_repeat(run: &mut [ClauseGroup]) {
    let said = run.to_vec();
    for (index, group) in run.iter_mut().enumerate() {
        if has_repeat(group) {
            continue;
        }
        let Some(days) = group.own.day() else { continue };
        // Only the nearest repeat on each side is looked at, and a later one only if it comes after its own days.
        let donor = match later(&said, index, has_repeat) {
            Some(next) if closes_with_a_repeat_for(next, &days) => Some(next),
            _ => earlier(&said, index, has_repeat),
        };
        let Some(donor) = donor else { continue };
        for item in &donor.own.0 {
            if suits(donor, item, &days) {
                group.own.0.push(item);
            }
        }
    }
}

fn closes_with_a_repeat_for(donor: &ClauseGroup, days: &Day) -> bool {
    donor.own.has(Facet::Days)
        && donor.position(Facet::Repeat) > donor.position(Facet::Days)
        && donor.own.0.iter().any(|item| suits(donor, item, days))
}

/// Whether a clause of `donor` is a repeat that can apply to these days of another part.
fn suits(donor: &ClauseGroup, item: &Item, days: &Day) -> bool {
    let frequency = match &item.clause {
        Clause::Cadence(cadence) => cadence.frequency,
        Clause::Every => return !days.is_dated() && donor.own.day().is_some(),
        _ => return false,
    };
    match days.core() {
        Day::Weekdays(_, which) if !days.is_dated() => {
            // In "every other Monday and Fridays" the Fridays are a repeat of their own.
            let is_unlike =
                *which == Which::Plural && !matches!(donor.own.day(), Some(Day::Weekdays(_, Which::Plural)));
            frequency == Frequency::Weekly && !is_unlike
        }
        Day::Picks(_) if !days.is_dated() => match days {
            Day::Within(..) => frequency == Frequency::Yearly,
            _ => frequency == Frequency::Monthly,
        },
        _ => frequency == Frequency::Yearly && days.yearless_dates().is_some(),
    }
}

/// A part with no time takes the next one that follows its own days, as in "Monday and Friday at 5pm". Failing that it
/// takes the nearest time before it, and then the nearest after it.
fn share_times(run: &mut [ClauseGroup]) {
    let said = run.to_vec();
    for (index, group) in run.iter_mut().enumerate() {
        if has_own_time(group) {
            continue;
        }
        let needs_a_window = has_step(group);
        let gives = |other: &ClauseGroup| other.own.has(Facet::Times) && (!needs_a_window || has_window(other));
        let before = earlier(&said, index, gives);
        // A part that has its days from an earlier one has its times from there too.
        let has_earlier_days = group.position(Facet::Days).is_some_and(|days| days < group.bytes().start);
        let donor = if has_earlier_days && before.is_some() {
            before
        } else {
            let closing = later(&said, index, |other| gives(other) && closes_with_times(other));
            closing.or(before).or(later(&said, index, gives))
        };
        if let Some(donor) = donor {
            group.own.0.extend(donor.own.of(Facet::Times));
        }
    }
}

fn has_own_time(group: &ClauseGroup) -> bool {
    group.own.any(|clause| match clause {
        Clause::Times { .. } => true,
        Clause::Days(days) => days.value.gives_the_time(),
        Clause::Start(start) => !start.point.times.is_empty(),
        Clause::End(End::Until(last)) | Clause::Range { last, .. } => !last.times.is_empty() && !has_step(group),
        _ => false,
    })
}

fn closes_with_times(group: &ClauseGroup) -> bool {
    group.position(Facet::Times) > group.position(Facet::Days).or(group.position(Facet::Repeat))
}

/// In "at 7 tonight and tomorrow night" the second night is at 7 too.
fn share_a_part_of_the_day(run: &mut [ClauseGroup]) {
    let said = run.to_vec();
    for (index, group) in run.iter_mut().enumerate() {
        if !group.own.has(Facet::Times) || group.own.has_clock() {
            continue;
        }
        let wanted = day_parts(group);
        let gives = |other: &ClauseGroup| other.own.has_clock() && day_parts(other) == wanted;
        if let Some(donor) = later(&said, index, gives).or(earlier(&said, index, gives)) {
            group.own.remove(Facet::Times);
            group.own.0.extend(donor.own.of(Facet::Times));
        }
    }
}

fn day_parts(group: &ClauseGroup) -> Vec<DayPart> {
    group.own.0.iter().flat_map(|item| item.times()).filter_map(Time::part).collect()
}

/// A window with no step takes the one before it, or else the one after. So do the other days of "every hour today and
/// tomorrow".
fn share_step(run: &mut [ClauseGroup]) {
    let said = run.to_vec();
    for (index, group) in run.iter_mut().enumerate() {
        if has_step(group) {
            continue;
        }
        let is_a_window = has_window(group);
        let is_only_days = !group.own.has(Facet::Times) && !has_repeat(group);
        let gives =
            |other: &ClauseGroup| has_step(other) && (is_a_window || is_only_days && other.own.has(Facet::Days));
        if let Some(donor) = earlier(&said, index, gives).or(later(&said, index, gives)) {
            group.own.0.extend(donor.own.of(Facet::Step));
        }
    }
}

fn has_window(group: &ClauseGroup) -> bool {
    group.own.0.iter().any(|item| item.times().iter().any(Time::is_window))
}

fn has_step(group: &ClauseGroup) -> bool {
    group.own.has(Facet::Step)
}

fn has_repeat(group: &ClauseGroup) -> bool {
    group.own.has(Facet::Repeat)
}
