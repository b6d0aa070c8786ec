//! Why a phrase is refused, and what could be typed instead.

use super::tree::Bytes;
use crate::base::problem::{self, Problem, refuse};
use crate::zone::Instant;

const EXAMPLES: &str = "a schedule looks like: tomorrow 9am, in 20 minutes, every friday at 5pm";

/// The kind of a refusal, which tells the caller whether to try something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RefusalKind {
    /// A word belongs to no clause, so the text may be no schedule at all.
    Stray,
    /// Under this reading some words do nothing, so another reading is the better one.
    Idle,
    /// It is a schedule, but an unclear or impossible one.
    Meaning,
}

/// A problem with a phrase, with the bytes that it is about and the words that could replace them.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub fault: RefusalKind,
    problem: Box<Problem>,
    bytes: Option<Bytes>,
    replacement: Option<Box<Replacement>>,
}

/// Other words for some bytes of the phrase.
#[derive(Clone, Debug)]
enum Replacement {
    /// The words are ambiguous, and these spell out each meaning.
    Readings(Bytes, Vec<String>),
    /// The words are probably a mistake for these.
    Correction(Bytes, String),
}

pub(crate) fn refusal(cause: impl Into<String>) -> Refusal {
    refuse(cause).into()
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { fault: RefusalKind::Meaning, problem: Box::new(problem), bytes: None, replacement: None }
    }
}

/// Refuses words that can be read in several ways, each of which is spelt as words to put in their place.
pub(crate) fn ambiguous(text: &str, bytes: Bytes, readings: &[String]) -> Refusal {
    let cause = format!("\"{}\" can be read in more than one way", &text[bytes.clone()]);
    refusal(cause).at(&bytes).readings(bytes, readings)
}

/// The phrase with some of its bytes replaced.
pub(crate) fn respell(text: &str, bytes: &Bytes, with: &str) -> String {
    format!("{}{with}{}", &text[..bytes.start], &text[bytes.end..]).trim().to_owned()
}

impl Refusal {
    pub(crate) fn at(self, bytes: &Bytes) -> Self {
        Self { bytes: Some(bytes.clone()), ..self }
    }

    pub(crate) fn because(self, fault: RefusalKind) -> Self {
        Self { fault, ..self }
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.problem.hints.push(hint.into());
        self
    }

    pub(crate) fn readings(self, bytes: Bytes, readings: &[String]) -> Self {
        Self { replacement: Some(Box::new(Replacement::Readings(bytes, readings.to_vec()))), ..self }
    }

    pub(crate) fn did_you_mean(self, bytes: Bytes, with: &str) -> Self {
        Self { replacement: Some(Box::new(Replacement::Correction(bytes, with.to_owned()))), ..self }
    }

    /// The phrase with its misspelt word put right, if that is the fault.
    pub(crate) fn corrected(&self, text: &str) -> Option<String> {
        match self.replacement.as_deref() {
            Some(Replacement::Correction(bytes, with)) => Some(respell(text, bytes, with)),
            _ => None,
        }
    }

    /// Where in the phrase the fault begins.
    pub(crate) fn start(&self) -> Option<usize> {
        self.bytes.as_ref().map(|bytes| bytes.start)
    }

    /// Returns the phrase once for each replacement, with that replacement made.
    pub(crate) fn respellings(&self, text: &str) -> Vec<String> {
        match self.replacement.as_deref() {
            Some(Replacement::Correction(bytes, with)) => vec![respell(text, bytes, with)],
            Some(Replacement::Readings(bytes, readings)) => {
                readings.iter().map(|with| respell(text, bytes, with)).collect()
            }
            None => Vec::new(),
        }
    }

    /// Builds the error to show. A respelt phrase is offered only if `read` accepts it, and is labelled with the first
    /// time that `read` returns for it.
    pub(crate) fn explain(self, text: &str, read: impl Fn(&str) -> Result<Option<Instant>, Self>) -> Problem {
        let mut hints = Vec::new();
        let mut offers = Vec::new();
        for phrase in self.respellings(text) {
            let Ok(at) = read(&phrase) else { continue };
            let lead = match self.replacement.as_deref() {
                Some(Replacement::Correction(..)) => "did you mean",
                _ if hints.is_empty() => "type",
                _ => "or",
            };
            hints.push(format!("{lead}: {phrase}"));
            offers.push(problem::Offer {
                label: phrase.clone(),
                at,
                typed: Some(text.to_owned()),
                arguments: vec![phrase],
            });
        }
        if hints.is_empty()
            && let Some(Replacement::Readings(_, readings)) = self.replacement.as_deref()
        {
            hints.push(format!("it is {}; the rest has a fault too", readings.join(" or ")));
        }
        hints.extend(self.problem.hints.iter().cloned());
        if hints.is_empty() {
            hints.push(EXAMPLES.into());
        }
        let marked = match self.bytes {
            Some(bytes) if !text.trim().is_empty() => Some((text.to_owned(), bytes)),
            _ => None,
        };
        Problem { hints, marked, offers: offers.into(), ..*self.problem }
    }
}
