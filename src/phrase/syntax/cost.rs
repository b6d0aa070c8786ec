//! The conventions that choose between groupings, as costs. The cheapest grouping wins.
//!
//! A *cut* is the start of another part, and each cut has a cost. Where words have two readings, the reading without
//! the cut is charged as much as the cut would be. The two then tie, so both are kept and the user can be asked.

use super::clause::{Clause, Facet, Item, Joint};
use super::clauses::{ClauseGroup, Clauses};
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
pub(super) fn of_cut(before: &ClauseGroup, group: &ClauseGroup) -> Option<u32> {
    let first = group.first?;
    let both = |test: fn(&Clauses) -> bool| test(&before.own) && test(&group.own);
    let (is_possible, cost) = match first.joint {
        Joint::None => (both(has_days_and_times), UNLIKELY_CUT),
        Joint::Comma if is_an_afterthought(&before.own, &group.own) => return None,
        Joint::Comma => (both(says_when) || both(is_limited), CUT),
        Joint::Then => (both(can_stand), LIKELY_CUT),
        Joint::CommaAnd | Joint::Plus if breaks_a_list(before, first) => (can_stand(&group.own), LIKELY_CUT),
        _ => (both(can_stand), CUT),
    };
    is_possible.then_some(cost)
}

fn has_days_and_times(part: &Clauses) -> bool {
    part.has(Facet::Days) && part.has(Facet::Times)
}

fn says_when(part: &Clauses) -> bool {
    part.has_pattern() || part.has(Facet::Step)
}

/// Whether it says enough to be a part. It can take what it lacks from a neighbour.
fn can_stand(part: &Clauses) -> bool {
    says_when(part) || part.has(Facet::Times) || part.has(Facet::Range) || part.has(Facet::Within)
}

/// Whether it has its own stretch of the calendar, as in "daily at 9am in June, at 10am in July", or "1 to 5 March, 8
/// to 12 April".
fn is_limited(part: &Clauses) -> bool {
    part.has(Facet::Range) || part.has(Facet::Times) && (part.has(Facet::Within) || part.has_bounds())
}

/// In "on the 7th at 9am, weekdays" the last word is no schedule of its own.
fn is_an_afterthought(before: &Clauses, part: &Clauses) -> bool {
    let says_more =
        part.has(Facet::Times) || part.has(Facet::Repeat) || part.has(Facet::Step) || part.has(Facet::Range);
    before.has(Facet::Times) && !says_more
}

/// In "at 8am and 4pm, and 8am on Fridays" the ", and" ends a list of times, where in "8am, 2pm, and 8pm" it does not.
fn breaks_a_list(before: &ClauseGroup, next: &Item) -> bool {
    let Some(last) = before.own.0.last() else { return false };
    let is_between_times = !before.is_excepting && last.facet() == Facet::Times && next.facet() == Facet::Times;
    is_between_times && last.joint != Joint::Comma
}

/// What it costs to add a clause to an exception. In "except Fridays, and every Saturday" and "except Fridays, and
/// Saturdays at 9am", the Saturdays could as well be another part.
pub(super) fn of_excepting(exception: &Clauses, item: &Item) -> u32 {
    let first = exception.0.first().copied().unwrap_or(item);
    let completes_a_part = match (first.facet(), item.facet()) {
        (Facet::Repeat, _) => exception.0.is_empty(),
        (Facet::Times, Facet::Days) => !exception.has(Facet::Days),
        _ => item.has_clock() && exception.has(Facet::Days) && !exception.has_clock(),
    };
    if first.joint >= Joint::Comma && completes_a_part { IN_DOUBT } else { 0 }
}

/// What it costs to add days or a repeat to a part that ends with a list of times.
///
/// They may be meant for the last time only. In "every day at 7am, 9am on weekends" one reading has both times on
/// weekends, and the other has a second part. The more the words before the list have already said about the days, the
/// likelier the second part is, and so the more it costs to go without it.
pub(super) fn of_narrowing(part: &Clauses, item: &Item) -> u32 {
    if item.joint != Joint::None || !ends_with_a_list_of_times(part) {
        return 0;
    }
    // The head is what was said before the list.
    let head = Clauses(part.0.iter().copied().take_while(|item| item.facet() != Facet::Times).collect());
    let head_days = head.day();
    let is_daily = head
        .any(|clause| matches!(clause, Clause::Cadence(Cadence::DAILY) | Clause::Every | Clause::Cycle(_)))
        && !part.has(Facet::Days);
    let skips_days =
        head.any(|clause| matches!(clause, Clause::Cadence(Cadence { frequency: Frequency::Daily, interval: 2.. })));
    let counts_times = head.any(|clause| matches!(clause, Clause::PerPeriod(_)));
    let has_cadence = head.has_cadence();
    let has_then = part.of(Facet::Times).skip(1).any(|time| time.joint == Joint::Then);
    match &item.clause {
        Clause::Days(days) if is_daily && !counts_times && days.value.is_dated() => LAST_RESORT,
        Clause::Days(_) if is_daily && !counts_times => IN_DOUBT,
        Clause::Every if is_daily => IN_DOUBT,
        Clause::Days(_) | Clause::Every if head_days.is_some() => LAST_RESORT,
        Clause::Days(_) | Clause::Every if skips_days => IN_DOUBT,
        Clause::Cycle(_) if head_days.is_some() || skips_days => IN_DOUBT,
        Clause::Cadence(_) if has_then && head_days.is_some() => LAST_RESORT,
        Clause::Cadence(Cadence::YEARLY) if has_cadence => IN_DOUBT,
        Clause::Cadence(Cadence::YEARLY) => 0,
        Clause::Cadence(_) if head_days.is_some_and(|days| days.is_dated()) => IN_DOUBT,
        Clause::Cadence(Cadence::DAILY) if part.has(Facet::Days) => IN_DOUBT,
        Clause::Cadence(Cadence { frequency: Frequency::Daily, .. }) if part.has(Facet::Days) => LAST_RESORT,
        Clause::Cadence(_) if has_cadence => LAST_RESORT,
        _ => 0,
    }
}

fn ends_with_a_list_of_times(part: &Clauses) -> bool {
    for item in part.0.iter().rev() {
        match item.facet() {
            Facet::Times if item.joint >= Joint::Comma => return part.of(Facet::Times).count() >= 2,
            Facet::Times | Facet::Step => {}
            _ => break,
        }
    }
    false
}
