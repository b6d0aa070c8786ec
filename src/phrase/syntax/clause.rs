//! The clauses of a phrase, and how each is joined to the one before.

use crate::phrase::tree::{Bytes, Cadence, Days, End, Moving, Point, Shift, Start, Time, Turns};
use crate::schedule::Span;

#[derive(Clone, Debug)]
pub enum Clause {
    Cadence(Cadence),
    /// The "every" of "every Monday", or "always".
    Every,
    Once,
    PerPeriod(u32),
    AfterDone(Span),
    Cycle(Turns),
    /// The second half of a cycle, until it is joined with the first.
    TimeOff(Span),
    Moved(Moving),
    /// The "2 days before" of "2 days before every other Friday".
    Offset(Shift),
    /// "After that".
    Thereafter,
    Step(u32),
    Minutes(Vec<u32>),
    Days(Days),
    /// Weeks, months or years that the days lie in.
    Within(Days),
    /// "Mornings" is plural.
    Times {
        times: Vec<Time>,
        is_plural: bool,
    },
    Start(Start),
    End(End),
    /// Announced by "from" or "between", or not.
    Range {
        first: Point,
        last: Point,
        is_announced: bool,
    },
    /// The word that opens a list of exceptions.
    Except,
    Zone(String),
    OrLastDay,
}

/// The question that a clause answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facet {
    Repeat,
    Step,
    Days,
    Within,
    Times,
    Start,
    End,
    Range,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    /// The two belong together: "every" and its "Monday".
    Glued,
    None,
    Comma,
    And,
    Or,
    /// ", and".
    CommaAnd,
    /// "Plus", "also", "as well as".
    Plus,
    Then,
    /// "; and": what is on one side says nothing of the other.
    Apart,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub clause: Clause,
    pub joint: Joint,
    pub bytes: Bytes,
}

impl Clause {
    pub fn times(times: Vec<Time>) -> Self {
        Self::Times { times, is_plural: false }
    }
}

impl Item {
    pub fn facet(&self) -> Facet {
        match self.clause {
            Clause::Cadence(_) | Clause::Every | Clause::PerPeriod(_) | Clause::AfterDone(_) => Facet::Repeat,
            Clause::Cycle(_) => Facet::Repeat,
            Clause::TimeOff(_) | Clause::Moved(_) | Clause::Offset(_) => Facet::Other,
            Clause::Step(_) | Clause::Minutes(_) => Facet::Step,
            Clause::Days(_) => Facet::Days,
            Clause::Within(_) => Facet::Within,
            Clause::Times { .. } => Facet::Times,
            Clause::Start(_) => Facet::Start,
            Clause::End(_) => Facet::End,
            Clause::Range { .. } => Facet::Range,
            Clause::Once | Clause::Thereafter | Clause::Except | Clause::Zone(_) | Clause::OrLastDay => Facet::Other,
        }
    }

    pub fn times(&self) -> &[Time] {
        match &self.clause {
            Clause::Times { times, .. } => times,
            _ => &[],
        }
    }

    pub fn has_clock(&self) -> bool {
        self.times().iter().any(|time| time.clock().is_some())
    }
}

/// Clauses that are read together: those of one part, or of one exception.
#[derive(Clone, Debug, Default)]
pub struct Clauses<'a>(pub Vec<&'a Item>);

impl<'a> Clauses<'a> {
    pub fn of(&self, facet: Facet) -> impl Iterator<Item = &'a Item> {
        self.0.iter().copied().filter(move |item| item.facet() == facet)
    }

    pub fn has(&self, facet: Facet) -> bool {
        self.of(facet).next().is_some()
    }

    pub fn any(&self, test: impl Fn(&Clause) -> bool) -> bool {
        self.0.iter().any(|item| test(&item.clause))
    }

    pub fn has_clock(&self) -> bool {
        self.0.iter().any(|item| item.has_clock())
    }

    pub fn has_bounds(&self) -> bool {
        [Facet::Start, Facet::End, Facet::Range].into_iter().any(|facet| self.has(facet))
    }

    /// Whether it says which days, or how often.
    pub fn has_pattern(&self) -> bool {
        self.has(Facet::Days) || self.has(Facet::Repeat)
    }

    /// The days of all its clauses of one facet, which are known to go together.
    pub fn days(&self, facet: Facet) -> Option<Days> {
        let mut all = self.of(facet).filter_map(|item| match &item.clause {
            Clause::Days(days) | Clause::Within(days) => Some(days),
            _ => None,
        });
        let first = all.next()?.clone();
        all.try_fold(first, |days, more| days.refined(more))
    }

    pub fn bytes(&self) -> Bytes {
        let (starts, ends) = (self.0.iter().map(|item| item.bytes.start), self.0.iter().map(|item| item.bytes.end));
        starts.min().unwrap_or(0)..ends.max().unwrap_or(0)
    }
}
