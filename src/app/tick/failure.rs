//! Keeps the last failure of `tick` in the job file, for `list`, `doctor` and `--quiet`.

use super::report::TickReport;
use crate::system::context::Context;
use crate::system::job_file::{Failure, Trouble};

/// Stores the failure of a run, or clears the last one if the run shows that it is over. Returns whether there is a new
/// one.
pub(crate) fn remember(report: &TickReport, context: &Context) -> bool {
    let job_file = context.job_file();
    if let Some(worst) = report.problems.iter().map(|(_, trouble)| *trouble).max() {
        let causes: Vec<&str> = report.problems.iter().map(|(problem, _)| problem.cause.as_str()).collect();
        // A channel that is left for later gives no cause in this run, but it has not recovered.
        let is_known = |known: Failure| causes.iter().all(|cause| known.includes(cause));
        if report.has_deferred && job_file.failure().is_some_and(is_known) {
            return false;
        }
        return job_file.record_failure(&causes.join("; "), worst, context.now());
    }
    let Some(failure) = job_file.failure() else { return false };
    let is_over = match failure.trouble {
        // A run that has tried no channel, or has left one for later, does not show that the channels work.
        Trouble::NoDesktop | Trouble::Channel => report.has_delivered && !report.has_deferred,
        Trouble::Other | Trouble::Fatal => true,
    };
    if is_over {
        job_file.clear_failure();
    }
    false
}
