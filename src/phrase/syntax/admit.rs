//! Whether a part, or an exception, can take one more clause.

use super::clause::{Clause, Clauses, Facet, Item, Joint};
use crate::phrase::tree::{Clock, Day, Days};

/// `is_adjacent` says that the clause comes straight after the last of these.
pub fn admits(clauses: &Clauses, item: &Item, is_adjacent: bool) -> bool {
    let previous = clauses.0.last().copied().filter(|_| is_adjacent);
    if let Some(previous) = previous.filter(|previous| previous.facet() == Facet::Times && item.facet() == Facet::Times)
    {
        return continues_times(previous, item);
    }
    if !is_joined_on(clauses, item) {
        return false;
    }
    // A range beside a repeat may be a season, and then there can be bounds as well.
    let may_be_a_season = clauses.has(Facet::Repeat);
    match &item.clause {
        // "7" and "morning" can stand apart.
        Clause::Times { .. } => clauses.of(Facet::Times).all(|other| other.has_clock() != item.has_clock()),
        Clause::Days(days) => narrows_days(clauses, days, item.joint, previous),
        Clause::Within(stretch) => clauses.days(Facet::Within).is_none_or(|so_far| so_far.refined(stretch).is_some()),
        Clause::Start(_) | Clause::End(_) => {
            !clauses.has(item.facet()) && (!clauses.has(Facet::Range) || may_be_a_season)
        }
        Clause::Range { .. } => !clauses.has(Facet::Range) && (!clauses.has_bounds() || may_be_a_season),
        Clause::Step(_) => !clauses.any(|other| matches!(other, Clause::Step(_))),
        Clause::Offset(_) => !clauses.has_pattern(),
        _ => true,
    }
}

fn continues_times(previous: &Item, item: &Item) -> bool {
    // "08:00 14:00" is a list, where the 23 of "9am and 23 at 10am" is no time.
    let is_marked = |clock: &Clock| !clock.is_open() && clock.bytes.len() > 2;
    let is_plain = |item: &Item| item.times().iter().all(|time| time.clock().is_some_and(is_marked));
    match item.joint {
        Joint::Apart => false,
        Joint::Glued | Joint::None => previous.has_clock() != item.has_clock() || is_plain(previous) && is_plain(item),
        _ => true,
    }
}

/// "And" begins another part, unless it joins a bound on, or there is no part yet to speak of.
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

/// "Every Friday the 13th" is one pattern, and "every Monday, monthly on the 15th" is two.
fn narrows_days(clauses: &Clauses, days: &Days, joint: Joint, previous: Option<&Item>) -> bool {
    let Some(so_far) = clauses.days(Facet::Days) else { return true };
    let adds_to_a_repeat = clauses.has(Facet::Repeat) && so_far.value != days.value;
    let is_apart = if joint == Joint::Comma {
        adds_to_a_repeat || matches!(days.value, Day::Run(..)) || matches!(so_far.value, Day::Run(..))
    } else {
        let is_together = joint <= Joint::None && previous.is_some_and(|previous| previous.facet() == Facet::Days);
        let comes_round = matches!(days.value, Day::Picks(_) | Day::Run(..)) || days.value.is_plural();
        adds_to_a_repeat && comes_round && !is_together
    };
    !is_apart && so_far.refined(days).is_some()
}
