//! A sync's work with the followed sources: which are due, and what is remembered of a failure.

use anyhow::Result;
use chrono::TimeDelta;
use serde::Serialize;

use super::refresh::Refresh;
use crate::app::sync_job::Trigger;
use crate::base::problem::{Fault, Problem, fail};
use crate::store::{SourceState, Store};
use crate::system::config::REFRESH_MINUTES;
use crate::system::context::Context;
use crate::system::retry;
use crate::zone::Instant;

/// The scheduled job starts at slightly different times, so a source counts as due this much early.
const LEEWAY: TimeDelta = TimeDelta::minutes(2);

/// What a refresh has done to the reminders of one source.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Refreshed {
    pub name: String,
    pub added: usize,
    pub updated: usize,
    pub removed: usize,
}

/// Refreshes each source that is due. One that fails does not hold up the others.
pub(crate) fn refresh_all(
    trigger: Trigger,
    is_dry_run: bool,
    store: &Store,
    context: &Context,
) -> Result<(Vec<Refreshed>, Vec<Problem>)> {
    // A source may have been unfollowed while this sync waited for its turn.
    let context = &context.later()?;
    let mut refreshed = Vec::new();
    let mut problems = Vec::new();
    for (name, follow) in &context.config().follow {
        let state = store.source_state(name)?;
        let outcome = if trigger == Trigger::User || is_due(&state, context.now()) {
            Refresh { name, follow, context, is_dry_run }.run(trigger, state, store)?
        } else if let Some(cause) = state.failure {
            Err(fail(cause).hint("see what to do with: nudj sync"))
        } else {
            continue;
        };
        match outcome {
            Ok(counts) => refreshed.push(counts),
            Err(problem) => problems.push(Problem { fault: Fault::Work, ..problem.about(name) }),
        }
    }
    Ok((refreshed, problems))
}

/// A source that has failed is due again as soon as its back-off is over.
fn is_due(state: &SourceState, now: Instant) -> bool {
    if state.retry_at.is_some_and(|until| retry::is_still_to_come(until, now)) {
        return false;
    }
    let wait = TimeDelta::minutes(REFRESH_MINUTES.into()) - LEEWAY;
    state.failure.is_some() || state.refreshed_at.is_none_or(|last| last > now || now - last >= wait)
}

impl Refresh<'_> {
    /// Refreshes the source, and notes how that went. The outer error is the store's, and the inner one the source's.
    fn run(&self, trigger: Trigger, mut state: SourceState, store: &Store) -> Result<Result<Refreshed, Problem>> {
        let now = self.context.now();
        let mut counts = Refreshed { name: self.name.to_owned(), ..Refreshed::default() };
        let mut failure = None;
        state.retry_at = None;
        match self.read(&state, trigger.time_allowed()) {
            Ok(None) => {}
            Ok(Some(items)) => {
                failure = items.broken.clone();
                match self.apply(items, &mut state, store) {
                    Ok((report, removed)) => {
                        counts = Refreshed { added: report.added, updated: report.updated, removed, ..counts }
                    }
                    Err(error) => {
                        // The transaction was rolled back, so what it changed in the state is taken back too.
                        state = store.source_state(self.name)?;
                        failure = Some(Problem::from(&error));
                    }
                }
            }
            Err(outage) => {
                state.retry_at = outage.retry.not_before(now);
                failure = Some(outage.problem);
            }
        }
        state.failure = failure.as_ref().map(|problem| problem.cause.clone());
        if failure.is_none() {
            state.refreshed_at = Some(now);
        }
        if !self.is_dry_run {
            store.write(|| store.set_source_state(self.name, &state))?;
        }
        match failure {
            Some(problem) => Ok(Err(problem)),
            None => Ok(Ok(counts)),
        }
    }
}
