//! The error that a user reads: a cause, and what to type instead.

use std::fmt;
use std::ops::Range;

use chrono::{DateTime, Utc};

/// Whose fault it was, which decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The input was refused and nothing changed: exit 2.
    Input,
    /// The work failed: exit 1.
    Work,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub fault: Fault,
    pub cause: String,
    /// The text at fault, and the bytes of it to underline.
    pub marked: Option<(String, Range<usize>)>,
    pub hints: Vec<String>,
    /// What could have been meant. The hints say the same, for a user who cannot be asked.
    pub offers: Box<[Offer]>,
}

/// One reading of a command that was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub label: String,
    /// When the reminder would be due under this reading.
    pub at: Option<DateTime<Utc>>,
    /// The typed words that `arguments` replace. `None` means all the arguments that are not options. An empty string
    /// replaces nothing, and `arguments` are put before those.
    pub typed: Option<String>,
    pub arguments: Vec<String>,
}

/// Input that is not accepted.
pub fn refuse(cause: impl Into<String>) -> Problem {
    Problem { fault: Fault::Input, cause: cause.into(), marked: None, hints: Vec::new(), offers: Box::default() }
}

/// Work that could not be done.
pub fn fail(cause: impl Into<String>) -> Problem {
    Problem { fault: Fault::Work, ..refuse(cause) }
}

impl Problem {
    /// Puts the name of a file or a source before the cause.
    pub fn about(self, name: impl fmt::Display) -> Self {
        Self { cause: format!("{name}: {}", self.cause), ..self }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn offer(mut self, offer: Offer) -> Self {
        self.offers = self.offers.into_iter().chain([offer]).collect();
        self
    }

    /// Has the error show a text, with some of its bytes underlined.
    pub fn mark(mut self, text: &str, bytes: Range<usize>) -> Self {
        self.marked = Some((text.to_owned(), bytes));
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Problem {}

impl From<&anyhow::Error> for Problem {
    /// An error with all its causes. SQLite's errors give their code again as a cause, which is left out.
    fn from(error: &anyhow::Error) -> Self {
        let mut causes = Vec::new();
        for cause in error.chain() {
            let cause = cause.to_string();
            if !cause.starts_with("Error code ") {
                causes.push(cause);
            }
        }
        let cause = causes.join(": ");
        match error.downcast_ref::<Self>() {
            Some(problem) => Self { cause, ..problem.clone() },
            None => fail(cause),
        }
    }
}
