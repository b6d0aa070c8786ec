//! How a command ends: the errors that it prints, and its exit status.

use std::fmt;

use anyhow::Result;

use crate::base::problem::{Fault, Problem};
use crate::store::{HOW_TO_REPAIR, is_damage};
use crate::ui::prompt::Declined;
use crate::ui::{ClosedPipe, Ui};

/// The work failed, and the command has already said all that it should.
#[derive(Debug)]
pub(super) struct Reported;

impl fmt::Display for Reported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the work failed")
    }
}

impl std::error::Error for Reported {}

/// Prints the problems that a command worked around, and fails if there were any.
pub(super) fn fail_with(problems: &[Problem], ui: &mut Ui) -> Result<()> {
    for problem in problems {
        ui.problem(problem);
    }
    if problems.is_empty() { Ok(()) } else { Err(Reported.into()) }
}

/// Prints any error, and returns the exit status: 1 if the work failed, and 2 if the input was refused.
pub(super) fn finish(result: Result<()>, ui: &mut Ui) -> u8 {
    match result.and(ui.flush()) {
        Ok(()) => 0,
        Err(error) if error.is::<ClosedPipe>() => 0,
        Err(error) if error.is::<Reported>() => 1,
        Err(error) if error.is::<Declined>() => 2,
        Err(error) => {
            let mut problem = Problem::from(&error);
            if is_damage(&error) {
                problem.hints.push(HOW_TO_REPAIR.into());
            }
            ui.problem(&problem);
            if problem.fault == Fault::Input { 2 } else { 1 }
        }
    }
}
