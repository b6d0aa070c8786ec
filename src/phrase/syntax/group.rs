//! Finds the ways in which the clauses can be grouped into parts and their exceptions. A part says each thing once: its
//! days, its times, its start and so on. Of the groupings that allow this, the cheapest by `cost.rs` are kept.

use super::admit::admits;
use super::clause::{Clause, Facet, Item, Joint};
use super::clauses::{ClauseGroup, Clauses};
use super::cost;
use super::place::{Placement, placements};
use crate::phrase::refusal::{Refusal, refusal};

/// A phrase with more equally good readings than this is refused without spelling them out.
pub(super) const MOST_READINGS: usize = 8;

/// The cheapest groupings found so far for the first so many clauses.
#[derive(Clone)]
struct Cheapest<'a> {
    cost: u32,
    /// At most one more than `MOST_READINGS`, which is enough to tell that there are too many.
    groupings: Vec<Vec<ClauseGroup<'a>>>,
}

/// Each cheapest way to group the clauses.
///
/// `best[n]` holds the cheapest groupings of the first `n` clauses. From each `start` that has some, one more part is
/// grown a clause at a time until it can take no more. Wherever that part could end, it is added to the groupings
/// before `start`, and the results compete for that place in `best`.
///
/// In "Mondays at 9am and Fridays at 5pm", the part that starts at "Mondays" cannot take "and Fridays". So the only way
/// to the end is through `best[2]`, with a second part from there.
pub(super) fn groupings<'a>(items: &[&'a Item]) -> Result<Vec<Vec<ClauseGroup<'a>>>, Refusal> {
    let mut best: Vec<Option<Cheapest>> = vec![None; items.len() + 1];
    best[0] = Some(Cheapest { cost: 0, groupings: vec![Vec::new()] });
    // The first clause that no part has taken. It is the one to blame if there is no grouping.
    let mut reached = 0;
    for start in 0..items.len() {
        let Some(before) = best[start].take() else { continue };
        let mut open = vec![ClauseGroup::default()];
        for end in start..items.len() {
            open = extend_each(&open, items[end]);
            if open.is_empty() {
                break;
            }
            reached = reached.max(end + 1);
            let can_end_here = end + 1 == items.len() || may_begin_a_part(items[end + 1]);
            if can_end_here {
                for group in &open {
                    keep_if_cheapest(&mut best[end + 1], &before, group);
                }
            }
        }
    }
    match best.pop().flatten() {
        Some(cheapest) => Ok(cheapest.groupings),
        None => Err(misfit(items[reached.min(items.len() - 1)])),
    }
}

/// Adds a part to each of the groupings before it, and keeps the results that cost no more than the best so far.
fn keep_if_cheapest<'a>(best: &mut Option<Cheapest<'a>>, before: &Cheapest<'a>, group: &ClauseGroup<'a>) {
    for earlier in &before.groupings {
        let cut = match earlier.last() {
            Some(last) => cost::of_cut(last, group),
            None => Some(0),
        };
        let Some(cut) = cut else { continue };
        let cost = before.cost + cut + group.cost;
        let cheapest = best.get_or_insert(Cheapest { cost, groupings: Vec::new() });
        if cost < cheapest.cost {
            *cheapest = Cheapest { cost, groupings: Vec::new() };
        }
        if cost == cheapest.cost && cheapest.groupings.len() <= MOST_READINGS {
            cheapest.groupings.push(earlier.iter().chain([group]).cloned().collect());
        }
    }
}

fn may_begin_a_part(item: &Item) -> bool {
    match item.joint {
        Joint::Glued | Joint::Or => false,
        Joint::None => item.facet().says_when(),
        _ => true,
    }
}

/// The refusal for a clause that no part can take.
fn misfit(item: &Item) -> Refusal {
    let cause = match item.facet() {
        _ if item.joint == Joint::Or => "\"or\" leaves open which is meant",
        Facet::Days | Facet::Within => "the day is given twice",
        Facet::Times => "the time is given twice",
        Facet::Start => "the start is given twice",
        Facet::End | Facet::Range => "the end is given twice",
        Facet::Repeat | Facet::Step | Facet::Other => "this does not go with what comes before it",
    };
    refusal(cause).at(&item.bytes).hint("keep one, or join two whole schedules with \"and\"")
}

/// Each way of adding the next clause to each form of the part, up to one more than `MOST_READINGS`.
fn extend_each<'a>(open: &[ClauseGroup<'a>], item: &'a Item) -> Vec<ClauseGroup<'a>> {
    open.iter().flat_map(|group| extend(group, item)).take(MOST_READINGS + 1).collect()
}

/// Each way of adding the next clause to a part.
fn extend<'a>(group: &ClauseGroup<'a>, item: &'a Item) -> Vec<ClauseGroup<'a>> {
    if matches!(item.clause, Clause::Except) {
        if item.joint >= Joint::Plus && group.first.is_some() {
            return Vec::new();
        }
        let mut extended = group.clone();
        extended.first.get_or_insert(item);
        extended.except_word.get_or_insert(item);
        extended.is_excepting = true;
        extended.except.push(Clauses::default());
        return vec![extended];
    }
    let (preferred, fallbacks) = match group.except.last() {
        Some(exception) if group.is_excepting => placements(&group.own, exception, item),
        _ => (&[Placement::Part][..], &[][..]),
    };
    let found = place_each(group, item, preferred);
    if found.is_empty() { place_each(group, item, fallbacks) } else { found }
}

fn place_each<'a>(group: &ClauseGroup<'a>, item: &'a Item, placements: &[Placement]) -> Vec<ClauseGroup<'a>> {
    placements.iter().filter_map(|placement| place(group, item, *placement)).collect()
}

/// The part with a clause added in one place, if the clause can go there.
fn place<'a>(group: &ClauseGroup<'a>, item: &'a Item, placement: Placement) -> Option<ClauseGroup<'a>> {
    let is_excepted = placement != Placement::Part;
    if is_excepted && !can_be_left_out(item) {
        return None;
    }
    let mut extended = group.clone();
    extended.first.get_or_insert(item);
    extended.is_excepting = is_excepted;
    let clauses = match placement {
        Placement::Part => &mut extended.own,
        Placement::SameException => extended.except.last_mut()?,
        Placement::NextException => extended.except.push_mut(Clauses::default()),
    };
    let is_first = group.first.is_none() || is_excepted && clauses.0.is_empty();
    let returns_to_the_part = group.is_excepting && !is_excepted;
    let previous = if returns_to_the_part { None } else { clauses.0.last().copied() };
    if !is_first && !admits(clauses, item, previous) {
        return None;
    }
    extended.cost += if is_excepted { cost::of_excepting(clauses, item) } else { cost::of_narrowing(clauses, item) };
    clauses.0.push(item);
    Some(extended)
}

fn can_be_left_out(item: &Item) -> bool {
    matches!(item.facet(), Facet::Days | Facet::Within | Facet::Range | Facet::Times)
        || matches!(item.clause, Clause::Every | Clause::Cadence(_))
}
