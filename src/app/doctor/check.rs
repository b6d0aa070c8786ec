//! One line of the doctor's report.

use serde::{Deserialize, Serialize};

use crate::base::problem::Problem;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    pub fix: Option<String>,
}

/// What a check has found: a description if all is well, or else the problem.
pub(super) type Finding = Result<String, Problem>;

impl Check {
    /// The fix for a problem is its first hint, or `usual_fix` if it has none.
    pub(super) fn new(name: impl ToString, finding: Finding, usual_fix: &str) -> Self {
        let name = name.to_string();
        match finding {
            Ok(detail) => Self { name, ok: true, detail, fix: None },
            Err(problem) => {
                let fix = problem.hints.first().map_or(usual_fix, String::as_str).to_owned();
                Self { name, ok: false, detail: problem.cause, fix: Some(fix) }
            }
        }
    }
}

pub(super) fn finding_of(result: anyhow::Result<String>) -> Finding {
    result.map_err(|error| Problem::from(&error))
}
