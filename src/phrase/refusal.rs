//! Why a phrase is refused, and what could be typed instead.

use super::tree::Bytes;
use crate::base::problem::{self, Problem, refuse};
use crate::zone::Instant;

const EXAMPLES: &str = "a schedule looks like: tomorrow 9am, in 20 minutes, every friday at 5pm";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A word belongs to no clause, so the text may be no schedule at all.
    Stray,
    /// Under this reading some words do nothing, so another reading is the better one.
    Idle,
    /// It is a schedule, but an unclear or impossible one.
    Meaning,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub fault: Fault,
    problem: Box<Problem>,
    bytes: Option<Bytes>,
    offer: Option<Box<Offer>>,
}

/// Other words for some bytes of the phrase.
#[derive(Clone, Debug)]
enum Offer {
    Readings(Bytes, Vec<String>),
    Correction(Bytes, String),
}

pub fn refusal(cause: impl Into<String>) -> Refusal {
    refuse(cause).into()
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { fault: Fault::Meaning, problem: Box::new(problem), bytes: None, offer: None }
    }
}

/// Refuses words that can be read in several ways, each of which is spelt as words to put in their place.
pub fn ambiguous(text: &str, bytes: Bytes, readings: &[String]) -> Refusal {
    let cause = format!("\"{}\" can be read in more than one way", &text[bytes.clone()]);
    refusal(cause).at(&bytes).readings(bytes, readings)
}

/// The phrase with some of its bytes replaced.
pub fn respell(text: &str, bytes: &Bytes, with: &str) -> String {
    format!("{}{with}{}", &text[..bytes.start], &text[bytes.end..]).trim().to_owned()
}

impl Refusal {
    pub fn at(self, bytes: &Bytes) -> Self {
        Self { bytes: Some(bytes.clone()), ..self }
    }

    pub fn because(self, fault: Fault) -> Self {
        Self { fault, ..self }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.problem.hints.push(hint.into());
        self
    }

    pub fn readings(self, bytes: Bytes, readings: &[String]) -> Self {
        Self { offer: Some(Box::new(Offer::Readings(bytes, readings.to_vec()))), ..self }
    }

    pub fn did_you_mean(self, bytes: Bytes, with: &str) -> Self {
        Self { offer: Some(Box::new(Offer::Correction(bytes, with.to_owned()))), ..self }
    }

    /// The phrase with its misspelt word put right, if that is the fault.
    pub fn corrected(&self, text: &str) -> Option<String> {
        match self.offer.as_deref() {
            Some(Offer::Correction(bytes, with)) => Some(respell(text, bytes, with)),
            _ => None,
        }
    }

    /// Where in the phrase the fault begins.
    pub fn start(&self) -> Option<usize> {
        self.bytes.as_ref().map(|bytes| bytes.start)
    }

    /// The phrase with each of the offers in it.
    pub fn respellings(&self, text: &str) -> Vec<String> {
        match self.offer.as_deref() {
            Some(Offer::Correction(bytes, with)) => vec![respell(text, bytes, with)],
            Some(Offer::Readings(bytes, readings)) => readings.iter().map(|with| respell(text, bytes, with)).collect(),
            None => Vec::new(),
        }
    }

    /// The error to show. It offers only the phrases that `read` accepts, each with the time that `read` gives.
    pub fn explain(self, text: &str, read: impl Fn(&str) -> Result<Option<Instant>, Self>) -> Problem {
        let (mut hints, mut offers) = (Vec::new(), Vec::new());
        for phrase in self.respellings(text) {
            let Ok(at) = read(&phrase) else { continue };
            let lead = match self.offer.as_deref() {
                Some(Offer::Correction(..)) => "did you mean",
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
        if let (Some(Offer::Readings(_, readings)), []) = (self.offer.as_deref(), &hints[..]) {
            hints.push(format!("it is {}; the rest has a fault too", readings.join(" or ")));
        }
        hints.extend(self.problem.hints.iter().cloned());
        if hints.is_empty() {
            hints.push(EXAMPLES.into());
        }
        let marked = self.bytes.filter(|_| !text.trim().is_empty()).map(|bytes| (text.to_owned(), bytes));
        Problem { hints, marked, offers: offers.into(), ..*self.problem }
    }
}
