//! Whether a part, or an exception, can take one more clause.

use super::clause::{Clause, Facet, Item, Joint};
use super::clauses::Clauses;
use crate::phrase::tree::{Day, Days, Time};

/// `previous` is the last of these clauses, or `None` if an exception stands between that and the new one.
pub(super) fn admits(clauses: &Clauses, item: &Item, previous: Option<&Item>) -> bool {
    if let Some(previous) = previous
        && previous.facet() == Facet::Times
        && item.facet() == Facet::Times
    {
        return continues_times(previous, item);
    }
    if !is_joined_on(clauses, item) {
        return false;
    }
    // A range beside a repeat may be a season, and then there can be bounds as well.
    let may_be_a_season = clauses.has(Facet::Repeat);
    match &item.clause {
        // A clock time and a part of the day may stand apart, as in "at 7 tomorrow morning".
        Clause::Times { .. } => clauses.of(Facet::Times).all(|other| other.has_clock() != item.has_clock()),
        Clause::Days(days) => narrows_days(clauses, days, item.joint, previous),
        Clause::Within(stretch) => clauses.days(Facet::Within).is_none_or(|so_far| so_far.refined(stretch).is_some()),
        Clause::Start(_) | Clause::End(_) => {
            !clauses.has(item.facet()) && (!clauses.has(Facet::Range) || may_be_a_season)
        }
        Clause::Range { .. } => !clauses.has(Facet::Range) && (!clauses.has_bounds() || may_be_a_season),
        Clause::Step(_) => !clauses.has_step_length(),
        Clause::Offset(_) => !clauses.has_pattern(),
        _ => true,
    }
}

/// Whether a time straight after another goes on with the same list, or completes that time.
fn continues_times(previous: &Item, item: &Item) -> bool {
    match item.joint {
        Joint::Apart => false,
        Joint::Glued | Joint::None => {
            let completes_it = previous.has_clock() != item.has_clock();
            completes_it || previous.times().iter().chain(item.times()).all(is_unmistakable)
        }
        _ => true,
    }
}

/// Only times like "08:00 14:00" make a list with no word between them. The 23 of "9am and 23 at 10am" may be a day.
fn is_unmistakable(time: &Time) -> bool {
    time.clock().is_some_and(|clock| !clock.is_open() && clock.bytes.len() > 2)
}

/// Whether the clause's joint lets it stay in this part. "And" begins another part, unless it adds a start or an end,
/// or this part has not yet said when it is.
fn is_joined_on(clauses: &Clauses, item: &Item) -> bool {
    let is_only_begun = !clauses.has_pattern()
        && !clauses.has(Facet::Step)
        && clauses.0.first().is_none_or(|first| first.joint < Joint::And)
        && (item.joint == Joint::Then || !clauses.has(Facet::Times));
    match (item.joint, item.facet()) {
        (Joint::Or | Joint::Apart, _) => false,
        (Joint::Glued | Joint::None | Joint::Comma, _) | (_, Facet::End | Facet::Other) => true,
        (Joint::And, Facet::Start) if !clauses.has(Facet::End) => true,
        _ => is_only_begun,
    }
}

/// Whether more days narrow the days so far, and do not begin another part.
/// "Every Friday the 13th" is one pattern, and "every Monday, monthly on the 15th" is two.
fn narrows_days(clauses: &Clauses, days: &Days, joint: Joint, previous: Option<&Item>) -> bool {
    let Some(so_far) = clauses.days(Facet::Days) else { return true };
    let adds_to_a_repeat = clauses.has(Facet::Repeat) && so_far.value != days.value;
    let is_apart = if joint == Joint::Comma {
        adds_to_a_repeat || matches!(days.value, Day::Run(..)) || matches!(so_far.value, Day::Run(..))
    } else {
        let is_together = joint <= Joint::None && previous.is_some_and(|previous| previous.facet() == Facet::Days);
        let recurs = matches!(days.value, Day::Picks(_) | Day::Run(..)) || days.value.is_plural();
        adds_to_a_repeat && recurs && !is_together
    };
    !is_apart && so_far.refined(days).is_some()
}
