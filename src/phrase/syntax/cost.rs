//! The conventions that choose between groupings, as costs. The cheapest grouping wins. Where words have two readings,
//! the one with fewer parts pays as much as the other's cut, so that both are found.

use super::clause::{Clause, Clauses, Facet, Item, Joint};
use super::group::Group;
use crate::phrase::tree::Cadence;
use crate::schedule::Frequency;

const LIKELY_CUT: u32 = 1;
const CUT: u32 = 2;
const UNLIKELY_CUT: u32 = 3;

/// As much as a cut, so that both readings are found.
const IN_DOUBT: u32 = CUT;

/// More than a cut, so that the cut wins wherever there can be one.
const LAST_RESORT: u32 = CUT + 1;

/// What it costs to begin a part after another, if it can begin there.
pub fn of_cut(before: &Group, group: &Group) -> Option<u32> {
    let (first, both) = (group.first?, |test: fn(&Clauses) -> bool| test(&before.own) && test(&group.own));
    match first.joint {
        Joint::None => both(has_days_and_times).then_some(UNLIKELY_CUT),
        Joint::Comma if is_an_afterthought(&before.own, &group.own) => None,
        Joint::Comma => (both(says_when) || both(is_limited)).then_some(CUT),
        Joint::Then => both(can_stand).then_some(LIKELY_CUT),
        Joint::CommaAnd | Joint::Plus if breaks_a_list(before, first) => can_stand(&group.own).then_some(LIKELY_CUT),
        _ => both(can_stand).then_some(CUT),
    }
}

fn has_days_and_times(part: &Clauses) -> bool {
    part.has(Facet::Days) && part.has(Facet::Times)
}

fn says_when(part: &Clauses) -> bool {
    part.has_pattern() || part.has(Facet::Step)
}

/// It may lean on a neighbour for the rest.
fn can_stand(part: &Clauses) -> bool {
    says_when(part) || part.has(Facet::Times) || part.has(Facet::Range) || part.has(Facet::Within)
}

/// As in "daily at 9am in June, at 10am in July", or "1 to 5 March, 8 to 12 April".
fn is_limited(part: &Clauses) -> bool {
    part.has(Facet::Range) || part.has(Facet::Times) && (part.has(Facet::Within) || part.has_bounds())
}

/// In "on the 7th at 9am, weekdays" the last word is no schedule of its own.
fn is_an_afterthought(before: &Clauses, part: &Clauses) -> bool {
    let says_more = [Facet::Times, Facet::Repeat, Facet::Step, Facet::Range].into_iter().any(|facet| part.has(facet));
    before.has(Facet::Times) && !says_more
}

/// In "at 8am and 4pm, and 8am on Fridays" the ", and" ends a list of times, where in "8am, 2pm, and 8pm" it does not.
fn breaks_a_list(before: &Group, next: &Item) -> bool {
    let last = before.own.0.last().filter(|last| last.facet() == Facet::Times && !before.is_excepting);
    next.facet() == Facet::Times && last.is_some_and(|last| last.joint != Joint::Comma)
}

/// In "except Fridays, and every Saturday" and "…, and Saturdays at 9am", the last may be a part and no exception.
pub fn of_excepting(exception: &Clauses, item: &Item) -> u32 {
    let first = exception.0.first().copied().unwrap_or(item);
    let completes_a_part = match (first.facet(), item.facet()) {
        (Facet::Repeat, _) => exception.0.is_empty(),
        (Facet::Times, Facet::Days) => !exception.has(Facet::Days),
        _ => item.has_clock() && exception.has(Facet::Days) && !exception.has_clock(),
    };
    if first.joint >= Joint::Comma && completes_a_part { IN_DOUBT } else { 0 }
}

/// A pattern after a list of times may be of the last time only, as in "every day at 7am, 9am on weekends".
pub fn of_narrowing(part: &Clauses, item: &Item) -> u32 {
    let mut latest = part.0.iter().rev().take_while(|item| matches!(item.facet(), Facet::Times | Facet::Step));
    let follows_a_list = latest.any(|item| item.facet() == Facet::Times && item.joint >= Joint::Comma);
    if !follows_a_list || item.joint != Joint::None || part.of(Facet::Times).count() < 2 {
        return 0;
    }
    // What was said before the list.
    let head = Clauses(part.0.iter().copied().take_while(|item| item.facet() != Facet::Times).collect());
    let head_days = head.days(Facet::Days).map(|days| days.value);
    let is_daily = head
        .any(|clause| matches!(clause, Clause::Cadence(Cadence::DAILY) | Clause::Every | Clause::Cycle(_)))
        && !part.has(Facet::Days);
    let skips_days =
        head.any(|clause| matches!(clause, Clause::Cadence(Cadence { frequency: Frequency::Daily, interval: 2.. })));
    let counts_times = head.any(|clause| matches!(clause, Clause::PerPeriod(_)));
    let has_then = part.of(Facet::Times).skip(1).any(|time| time.joint == Joint::Then);
    match &item.clause {
        Clause::Days(days) if is_daily && !counts_times && days.value.is_dated() => LAST_RESORT,
        Clause::Days(_) if is_daily && !counts_times => IN_DOUBT,
        Clause::Every if is_daily => IN_DOUBT,
        Clause::Days(_) | Clause::Every if head_days.is_some() => LAST_RESORT,
        Clause::Days(_) | Clause::Every if skips_days => IN_DOUBT,
        Clause::Cycle(_) if head_days.is_some() || skips_days => IN_DOUBT,
        Clause::Cadence(_) if has_then && head_days.is_some() => LAST_RESORT,
        Clause::Cadence(Cadence::YEARLY) if head.any(|clause| matches!(clause, Clause::Cadence(_))) => IN_DOUBT,
        Clause::Cadence(Cadence::YEARLY) => 0,
        Clause::Cadence(_) if head_days.is_some_and(|days| days.is_dated()) => IN_DOUBT,
        Clause::Cadence(Cadence::DAILY) if part.has(Facet::Days) => IN_DOUBT,
        Clause::Cadence(Cadence { frequency: Frequency::Daily, .. }) if part.has(Facet::Days) => LAST_RESORT,
        Clause::Cadence(_) if head.any(|clause| matches!(clause, Clause::Cadence(_))) => LAST_RESORT,
        _ => 0,
    }
}
