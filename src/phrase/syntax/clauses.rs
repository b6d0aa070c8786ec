//! Clauses that are read together: those of one part, and those of each of its exceptions.

use super::clause::{Clause, Facet, Item, Joint};
use crate::phrase::tree::{Bytes, Cadence, Day, Days, Month, Point};

/// The clauses of one part, or of one exception.
#[derive(Clone, Debug, Default)]
pub(super) struct Clauses<'a>(pub Vec<&'a Item>);

/// One part of a phrase with its exceptions.
#[derive(Clone, Debug, Default)]
pub(super) struct ClauseGroup<'a> {
    /// The clauses that are not in an exception. After sharing, this has those taken from other parts as well.
    pub own: Clauses<'a>,
    pub except: Vec<Clauses<'a>>,
    /// The word that opens the first exception.
    pub except_word: Option<&'a Item>,
    /// The clause that the part begins with in the phrase.
    pub first: Option<&'a Item>,
    /// The latest clause went to an exception.
    pub is_excepting: bool,
    /// What it has been charged for clauses that could have begun another part. See `cost.rs`.
    pub cost: u32,
}

impl<'a> Clauses<'a> {
    pub(super) fn of(&self, facet: Facet) -> impl Iterator<Item = &'a Item> {
        self.0.iter().copied().filter(move |item| item.facet() == facet)
    }

    pub(super) fn remove(&mut self, facet: Facet) {
        self.0.retain(|item| item.facet() != facet);
    }

    pub(super) fn has(&self, facet: Facet) -> bool {
        self.of(facet).next().is_some()
    }

    pub(super) fn any(&self, test: impl Fn(&Clause) -> bool) -> bool {
        self.0.iter().any(|item| test(&item.clause))
    }

    pub(super) fn has_clock(&self) -> bool {
        self.0.iter().any(|item| item.has_clock())
    }

    pub(super) fn has_cadence(&self) -> bool {
        self.any(|clause| matches!(clause, Clause::Cadence(_)))
    }

    /// Whether it has a step like "every 2 hours". Minutes past the hour are of the same facet, but do not count.
    pub(super) fn has_step_length(&self) -> bool {
        self.any(|clause| matches!(clause, Clause::Step(_)))
    }

    pub(super) fn has_bounds(&self) -> bool {
        self.has(Facet::Start) || self.has(Facet::End) || self.has(Facet::Range)
    }

    /// Whether it says which days, or how often.
    pub(super) fn has_pattern(&self) -> bool {
        self.has(Facet::Days) || self.has(Facet::Repeat)
    }

    pub(super) fn has_dated_days(&self) -> bool {
        self.days(Facet::Days).is_some_and(|days| days.value.is_dated())
    }

    /// Whether it has a range like "March to May", which "every year" would make a season of.
    pub(super) fn has_a_range_without_years(&self) -> bool {
        self.any(
            |clause| matches!(clause, Clause::Range { first, last, .. } if lacks_a_year(first) && lacks_a_year(last)),
        )
    }

    /// The clause that says "every year".
    pub(super) fn yearly(&self) -> Option<&'a Item> {
        self.0.iter().copied().find(|item| matches!(item.clause, Clause::Cadence(Cadence::YEARLY)))
    }

    /// The days that all its clauses of one facet name together.
    pub(super) fn days(&self, facet: Facet) -> Option<Days> {
        let mut so_far: Option<Days> = None;
        for item in self.of(facet) {
            let (Clause::Days(days) | Clause::Within(days)) = &item.clause else { continue };
            so_far = match so_far {
                Some(earlier) => Some(earlier.refined(days)?),
                None => Some(days.clone()),
            };
        }
        so_far
    }

    /// The days of its `Days` clauses, without their place in the phrase.
    pub(super) fn day(&self) -> Option<Day> {
        Some(self.days(Facet::Days)?.value)
    }

    pub(super) fn bytes(&self) -> Bytes {
        let start = self.0.iter().map(|item| item.bytes.start).min();
        let end = self.0.iter().map(|item| item.bytes.end).max();
        start.unwrap_or(0)..end.unwrap_or(0)
    }
}

fn lacks_a_year(point: &Point) -> bool {
    let Some(days) = &point.days else { return false };
    matches!(days.value.month(), Some(Month { year: None, .. }))
}

impl ClauseGroup<'_> {
    /// How it is joined to the part before.
    pub(super) fn joint(&self) -> Joint {
        self.first.map_or(Joint::None, |first| first.joint)
    }

    /// Its bytes from its first clause on. Clauses that it has taken from earlier parts do not count.
    pub(super) fn bytes(&self) -> Bytes {
        let Some(first) = self.first else { return 0..0 };
        first.bytes.start..self.own.bytes().end.max(first.bytes.end)
    }

    /// The byte at which its first clause of a facet starts. When two of these are compared, `None` is the earlier.
    pub(super) fn position(&self, facet: Facet) -> Option<usize> {
        Some(self.own.of(facet).next()?.bytes.start)
    }
}
