//! Where an exception ends: the words after it may narrow it, add another, or belong to the part again.

use super::clause::{Clause, Clauses, Facet, Item, Joint};
use crate::phrase::tree::{Cadence, Day, Point};
use crate::schedule::Frequency;

#[derive(Clone, Copy)]
pub enum Place {
    Part,
    SameException,
    NextException,
}

/// Where the clause after an exception goes: each of the first places that can take it, or else the second.
pub fn places(own: &Clauses, exception: &Clauses, item: &Item) -> (&'static [Place], &'static [Place]) {
    use Place::{NextException as Next, Part, SameException as Same};
    let days = exception.days(Facet::Days).map(|days| days.value);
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
        // After a range it may make a season of that. A month that is left out comes round by itself.
        (Joint::Comma, Clause::Cadence(Cadence::YEARLY)) if has_a_range_without_years(own) => {
            if exception.has(Facet::Within) && days.is_none() { (&[Part], &[]) } else { (&[Part, Same], &[]) }
        }
        (Joint::Comma, Clause::Cadence(Cadence::YEARLY)) => (&[Same], &[]),
        (Joint::Comma, Clause::Cadence(_)) => (&[Part], &[Next]),
        (Joint::Comma, _) => (&[Next], &[Part]),
        (_, Clause::Range { .. }) => (&[Part], &[Same]),
        (_, Clause::Within(stretch)) => {
            let is_one_week = matches!(stretch.value, Day::Period(..)) && days.as_ref().is_some_and(Day::is_single);
            match is_one_week || exception.has(Facet::Repeat) || own.has_bounds() || exception.has(Facet::Within) {
                true => (&[Same], &[Part]),
                false => (&[Part, Same], &[]),
            }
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

pub fn has_a_range_without_years(part: &Clauses) -> bool {
    let has_no_year = |point: &Point| {
        point.days.as_ref().and_then(|days| days.value.month()).is_some_and(|month| month.year.is_none())
    };
    part.any(|clause| matches!(clause, Clause::Range { first, last, .. } if has_no_year(first) && has_no_year(last)))
}
