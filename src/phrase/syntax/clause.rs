//! The clauses of a phrase, and how each is joined to the one before.

use crate::phrase::tree::{Bytes, Cadence, Days, End, Moving, Point, Shift, Start, Time, Turns};
use crate::schedule::Span;

#[derive(Clone, Debug)]
pub(crate) enum Clause {
    /// "Daily", "every 2 weeks".
    Cadence(Cadence),
    /// The "every" of "every Monday", or "always".
    Every,
    Once,
    /// The "twice" of "twice a day".
    PerPeriod(u32),
    AfterDone(Span),
    Cycle(Turns),
    /// The second half of a cycle, until it is joined with the first.
    TimeOff(Span),
    /// "Or the next working day".
    Moved(Moving),
    /// The "2 days before" of "2 days before every other Friday".
    Offset(Shift),
    /// "After that".
    Thereafter,
    /// The minutes between times within a day: "every 2 hours".
    Step(u32),
    /// Minutes past the hour: "at :15 and :45".
    Minutes(Vec<u32>),
    Days(Days),
    /// Weeks, months or years that the days lie in.
    Within(Days),
    Times {
        times: Vec<Time>,
        /// It is like "mornings", which is a repeat by itself.
        is_plural: bool,
    },
    Start(Start),
    End(End),
    Range {
        first: Point,
        last: Point,
        /// It begins with "from" or "between".
        is_announced: bool,
    },
    /// The word that opens a list of exceptions.
    Except,
    Zone(String),
    OrLastDay,
}

/// The question that a clause answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Facet {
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

/// The words between two clauses. The order matters: the later a joint is listed, the further apart it sets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Joint {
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

/// A clause, the joint before it, and where the phrase says it.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub clause: Clause,
    pub joint: Joint,
    pub bytes: Bytes,
}

impl Clause {
    pub(crate) fn times(times: Vec<Time>) -> Self {
        Self::Times { times, is_plural: false }
    }
}

impl Facet {
    /// Whether it says when the occurrences are, as opposed to limiting or moving them.
    pub(super) fn says_when(self) -> bool {
        matches!(self, Self::Days | Self::Times | Self::Repeat | Self::Step)
    }
}

impl Item {
    pub(crate) fn facet(&self) -> Facet {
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

    pub(crate) fn times(&self) -> &[Time] {
        match &self.clause {
            Clause::Times { times, .. } => times,
            _ => &[],
        }
    }

    /// Whether it has a clock time, and not only a part of the day.
    pub(crate) fn has_clock(&self) -> bool {
        self.times().iter().any(|time| time.clock().is_some())
    }
}
