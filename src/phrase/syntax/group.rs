//! Finds the ways in which the clauses can be grouped into parts and their exceptions. Each part answers each question
//! once, and the groupings with the fewest cuts are kept.

use super::admit::admits;
use super::clause::{Clause, Clauses, Facet, Item, Joint};
use super::cost;
use super::place::{Place, places};
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::Bytes;

/// More groupings than this, all equally good, are not spelt out.
pub const MOST_READINGS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Group<'a> {
    pub own: Clauses<'a>,
    pub except: Vec<Clauses<'a>>,
    /// Where the exceptions begin, and how they are joined on.
    pub except_word: Option<&'a Item>,
    /// Its first clause.
    pub first: Option<&'a Item>,
    /// The latest clause went to an exception.
    pub is_excepting: bool,
    /// What a grouping pays so that the other reading of these words is found too.
    cost: u32,
}

pub fn groupings<'a>(items: &[&'a Item]) -> Result<Vec<Vec<Group<'a>>>, Refusal> {
    // For each number of clauses, the lowest cost of grouping them, and the groupings that have it.
    let mut best: Vec<Option<(u32, Vec<Vec<Group>>)>> = vec![None; items.len() + 1];
    best[0] = Some((0, vec![Vec::new()]));
    let mut reached = 0;
    for start in 0..items.len() {
        let Some((cost_before, groupings)) = best[start].take() else { continue };
        let mut open = vec![Group::default()];
        for (end, item) in items.iter().enumerate().skip(start) {
            open = open.iter().flat_map(|group| group.with(item)).take(MOST_READINGS + 1).collect();
            if open.is_empty() {
                break;
            }
            reached = reached.max(end + 1);
            if items.get(end + 1).is_some_and(|next| !may_begin_a_part(next)) {
                continue;
            }
            for (group, before) in open.iter().flat_map(|group| groupings.iter().map(move |before| (group, before))) {
                let Some(cut) = before.last().map_or(Some(0), |last| cost::of_cut(last, group)) else { continue };
                let cost = cost_before + cut + group.cost;
                let (lowest, found) = best[end + 1].get_or_insert((cost, Vec::new()));
                if cost < *lowest {
                    (*lowest, *found) = (cost, Vec::new());
                }
                if cost == *lowest && found.len() <= MOST_READINGS {
                    found.push(before.iter().chain([group]).cloned().collect());
                }
            }
        }
    }
    best.pop().flatten().map(|(_, groupings)| groupings).ok_or_else(|| misfit(items[reached.min(items.len() - 1)]))
}

fn may_begin_a_part(item: &Item) -> bool {
    match item.joint {
        Joint::Glued | Joint::Or => false,
        Joint::None => matches!(item.facet(), Facet::Days | Facet::Times | Facet::Repeat | Facet::Step),
        _ => true,
    }
}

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

impl<'a> Group<'a> {
    /// How it is joined to the one before.
    pub fn joint(&self) -> Joint {
        self.first.map_or(Joint::None, |first| first.joint)
    }

    /// From its first clause on, leaving aside what it shares with earlier parts.
    pub fn bytes(&self) -> Bytes {
        self.first.map_or(0..0, |first| first.bytes.start..self.own.bytes().end.max(first.bytes.end))
    }

    /// Where its first clause of a facet is.
    pub fn place(&self, facet: Facet) -> Option<usize> {
        self.own.of(facet).next().map(|item| item.bytes.start)
    }

    /// Each way of adding the next clause.
    fn with(&self, item: &'a Item) -> Vec<Self> {
        let first = self.first.or(Some(item));
        if matches!(item.clause, Clause::Except) {
            let mut group =
                Self { first, except_word: self.except_word.or(Some(item)), is_excepting: true, ..self.clone() };
            group.except.push(Clauses::default());
            return Vec::from_iter((item.joint < Joint::Plus || self.first.is_none()).then_some(group));
        }
        let placed = |place: &Place| self.placed(item, *place).map(|group| Self { first, ..group });
        match self.except.last().filter(|_| self.is_excepting) {
            Some(exception) => {
                let (wanted, failing_that) = places(&self.own, exception, item);
                let found: Vec<Self> = wanted.iter().filter_map(placed).collect();
                if found.is_empty() { failing_that.iter().filter_map(placed).collect() } else { found }
            }
            None => Vec::from_iter(placed(&Place::Part)),
        }
    }

    fn placed(&self, item: &'a Item, place: Place) -> Option<Self> {
        let mut group = self.clone();
        group.is_excepting = !matches!(place, Place::Part);
        let clauses = match place {
            Place::Part => {
                group.cost += cost::of_narrowing(&self.own, item);
                &mut group.own
            }
            Place::SameException => group.except.last_mut()?,
            Place::NextException => group.except.push_mut(Clauses::default()),
        };
        let is_adjacent = !self.is_excepting || !matches!(place, Place::Part);
        let can_be_left_out = matches!(item.facet(), Facet::Days | Facet::Within | Facet::Range | Facet::Times)
            || matches!(item.clause, Clause::Every | Clause::Cadence(_));
        let is_first = self.first.is_none() || group.is_excepting && clauses.0.is_empty();
        if !(is_first || admits(clauses, item, is_adjacent)) || group.is_excepting && !can_be_left_out {
            return None;
        }
        group.cost += if group.is_excepting { cost::of_excepting(clauses, item) } else { 0 };
        clauses.0.push(item);
        Some(group)
    }
}
