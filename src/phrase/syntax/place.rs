//! Where an exception ends: the words after it may narrow it, add another, or belong to the part again.

use super::clause::{Clause, Facet, Item, Joint};
use super::clauses::Clauses;
use crate::phrase::tree::{Cadence, Day};
use crate::schedule::Frequency;

/// Where a clause can go: into the part itself, into its latest exception, or into a new one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Placement {
    Part,
    SameException,
    NextException,
}

/// Where the clause after an exception goes, as preferred placements and fallbacks. `own` has the part's own clauses.
///
/// Each preferred placement that can take the clause makes a reading, so two of them mean that the words are in doubt.
/// The fallbacks are tried only if none can. In "daily except Fridays at 9am" the part has no time yet, so 9am goes to
/// the part. In "daily at 8am and 9am except Fridays at 9am" it has, so 9am narrows the exception.
pub(super) fn placements(
    own: &Clauses,
    exception: &Clauses,
    item: &Item,
) -> (&'static [Placement], &'static [Placement]) {
    use Placement::{NextException as Next, Part, SameException as Same};
    let days = exception.day();
    let is_dated = days.as_ref().is_some_and(Day::is_dated);
    let lists_times =
        item.facet() == Facet::Times && exception.0.last().is_some_and(|last| last.facet() == Facet::Times);
    match (item.joint, &item.clause) {
        _ if exception.0.is_empty() => (&[Same], &[]),
        (Joint::None, Clause::Days(_)) if exception.has(Facet::Repeat) && days.is_none() => (&[Same], &[]),
        (Joint::Glued, _) => (&[Same], &[Part]),
        (Joint::Plus | Joint::Then | Joint::Apart, _) => (&[Part], &[]),
        (Joint::Comma, _) if lists_times && !own.has_clock() && !own.has(Facet::Step) => (&[Part], &[]),
        (joint, _) if joint >= Joint::Comma && lists_times => (&[Same, Next], &[]),
        (Joint::And | Joint::Or | Joint::CommaAnd, _) => (&[Next], &[Part]),
        (_, Clause::Range { is_announced: true, .. }) if item.joint == Joint::Comma => (&[Part], &[Next]),
        (Joint::Comma, Clause::Range { .. }) => (&[Part, Next], &[]),
        (Joint::Comma, Clause::Within(_)) if days.is_some() && !is_dated && !own.has_bounds() => (&[Part, Next], &[]),
        // "Except January, for 2028" may limit the part to that year.
        (Joint::Comma, Clause::Within(stretch)) if matches!(stretch.value, Day::Years(_) | Day::Period(..)) => {
            (&[Part, Next], &[])
        }
        (Joint::Comma, Clause::Times { .. }) if !own.has_clock() => (&[Part], &[Next]),
        (Joint::Comma, _) if !own.has_pattern() && item.facet() != Facet::Within => (&[Part], &[Next]),
        // "Every year" may make a season of the part's range. An excepted month recurs anyway, so it has no need of it.
        (Joint::Comma, Clause::Cadence(Cadence::YEARLY)) if own.has_a_range_without_years() => {
            if exception.has(Facet::Within) && days.is_none() { (&[Part], &[]) } else { (&[Part, Same], &[]) }
        }
        (Joint::Comma, Clause::Cadence(Cadence::YEARLY)) => (&[Same], &[]),
        (Joint::Comma, Clause::Cadence(_)) => (&[Part], &[Next]),
        (Joint::Comma, _) => (&[Next], &[Part]),
        (_, Clause::Range { .. }) => (&[Part], &[Same]),
        (_, Clause::Within(stretch)) => {
            let is_one_week = matches!(stretch.value, Day::Period(..)) && days.as_ref().is_some_and(Day::is_single);
            let narrows_it =
                is_one_week || exception.has(Facet::Repeat) || own.has_bounds() || exception.has(Facet::Within);
            if narrows_it { (&[Same], &[Part]) } else { (&[Part, Same], &[]) }
        }
        // A time after the days left out is the part's own, if it has none.
        (_, Clause::Times { .. }) => {
            let takes_a_stretch = own.has(Facet::Step) && (is_dated || exception.has(Facet::Repeat));
            let has_its_time = own.has_clock() || !item.has_clock() && own.has(Facet::Times);
            if has_its_time || takes_a_stretch { (&[Same], &[]) } else { (&[Part], &[Same]) }
        }
        (_, Clause::Cadence(cadence))
            if cadence.frequency >= Frequency::Monthly && (own.has_pattern() || own.has(Facet::Step) && is_dated) =>
        {
            (&[Same], &[])
        }
        (_, Clause::Days(_) | Clause::Every) if own.has_pattern() || days.is_some() => (&[Same], &[Part]),
        _ => (&[Part], &[Same]),
    }
}
