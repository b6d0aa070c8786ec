//! When a sync runs, and what is remembered of how it went.

use std::process::Child;
use std::time::{Duration, Instant as Stopwatch};

use anyhow::Result;
use wait_timeout::ChildExt;

use crate::base::problem::{Problem, fail};
use crate::net::Outage;
use crate::system::context::Context;
use crate::system::job_file::{JobFile, Lock, Stamp, Trouble};
use crate::system::relaunch::Relaunch;
use crate::system::retry::Retry;
use crate::zone::{DAY, Instant};

/// How long a sync in the background may take. It leaves the rest of its work to the next one.
const TIME_ALLOWED: Duration = Duration::from_secs(180);

/// How long a sync waits for another. A background sync, with its password command and its last request, ends sooner.
const LONGEST_WAIT: Duration = Duration::from_secs(330);

/// How long a tick holds back its notifications to wait for a sync.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(5);

/// A sync after a change waits this long first, so that a burst of commands is sent together.
const BURST_WAIT: Duration = Duration::from_millis(500);

/// What has started a sync.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    User,
    Scheduler,
    /// A command has just changed something.
    Change,
}

impl Trigger {
    pub(crate) fn time_allowed(self) -> Option<Duration> {
        match self {
            Self::User => None,
            Self::Scheduler | Self::Change => Some(TIME_ALLOWED),
        }
    }
}

/// Starts a sync in the background, if `nudj install` has scheduled one.
pub(crate) fn push_soon(context: &Context) {
    start(context, &[]);
}

/// Starts a sync that ends at once unless a button has been pressed on the phone.
pub(crate) fn look_for_replies(context: &Context) {
    if !context.job_file().of_the_phone().was_login_just_refused(context.now()) {
        start(context, &["--if-replies"]);
    }
}

/// Runs a sync and waits briefly for it, so that after a sleep a tick does not ring for what was answered elsewhere.
/// The network may take a moment to come back, so a sync that fails is run again.
pub(crate) fn catch_up(context: &Context) {
    let began = Stopwatch::now();
    while let Some(time_left) = LONGEST_CATCH_UP.checked_sub(began.elapsed()) {
        let Some(mut sync) = start(context, &[]) else { return };
        let Ok(Some(status)) = sync.wait_timeout(time_left) else { return };
        if status.success() {
            return;
        }
    }
}

/// Starts a sync in the background, if one is installed. If it cannot start, the scheduled sync does its work.
fn start(context: &Context, options: &[&str]) -> Option<Child> {
    let is_installed = context.job_file().of_sync().stamp(Stamp::Installed).is_some();
    if !is_installed || context.config().sync_minutes().is_none() {
        return None;
    }
    let mut command = Relaunch::new(context).command().ok()?;
    command.args(["sync", "--on-demand"]).args(options).spawn().ok()
}

/// The failure of syncs, once it has lasted for a day. A fault in the config file will not pass, so it counts at once.
pub(crate) fn lasting_failure(context: &Context) -> Option<Problem> {
    if context.config().has_lost_a_table {
        return context.config_fault();
    }
    context.config().sync_minutes()?;
    let job_file = context.job_file().of_sync();
    let failure = job_file.failure()?;
    if job_file.stamp(Stamp::LastFailed)? - failure.since < DAY {
        return None;
    }
    Some(fail(format!("sync has been failing for over a day: {}", failure.cause)).hint("see why with: nudj sync"))
}

/// Takes the lock that lets one sync run at a time. Returns `None` if another sync will do all that this one would.
///
/// The scheduled sync never waits. The user's always does. Of the syncs that changes start, only one waits, because it
/// will send the later changes too.
pub(crate) fn wait_for_the_lock(context: &Context, trigger: Trigger, on_waiting: impl Fn()) -> Result<Option<Lock>> {
    let job_file = context.job_file().of_sync();
    let now = context.now();
    let _place_in_line = match trigger {
        Trigger::Scheduler => return job_file.try_lock(now),
        Trigger::User => None,
        Trigger::Change => {
            let Some(place) = job_file.of_the_next().try_lock(now)? else { return Ok(None) };
            std::thread::sleep(BURST_WAIT);
            Some(place)
        }
    };
    let lock = job_file.lock_while(now, |waited| {
        on_waiting();
        Ok(waited < LONGEST_WAIT)
    })?;
    if lock.is_none() {
        return Err(fail("another sync has been running for minutes").hint("wait for it, or end it").into());
    }
    Ok(lock)
}

/// Fails while nudj is backing off from the server. A background sync repeats the failure that began the back-off, so
/// that it is not logged as a new one. The user's own sync may try a refused login again at once.
pub(crate) fn refuse_during_back_off(job_file: &JobFile, trigger: Trigger, context: &Context) -> Result<()> {
    let now = context.now();
    let retry_at = job_file.retry_at(now);
    let was_refused = job_file.was_login_just_refused(now);
    match (job_file.failure(), retry_at) {
        (Some(failure), _) if trigger != Trigger::User && (was_refused || retry_at.is_some()) => {
            Err(fail(failure.cause).hint("see what to do with: nudj sync").into())
        }
        (_, Some(until)) => {
            Err(fail(format!("the server has asked to be left alone until {}", context.view()?.instant(until))).into())
        }
        _ => Ok(()),
    }
}

/// Records how long to back off after a sync that ended in this outage, or in none.
pub(crate) fn update_back_off(outage: Option<&Outage>, job_file: &JobFile, now: Instant) {
    match outage.map(|outage| outage.retry) {
        Some(retry @ (Retry::After(_) | Retry::Seldom)) => job_file.back_off(retry, now),
        Some(Retry::AnyTime | Retry::Later) | None => job_file.clear_stamps(&[Stamp::LoginRefused]),
    }
}

/// Records or clears the last failure, and returns whether to print it.
///
/// Only the output of the scheduled job reaches a log. So that job prints each failure once, whichever sync met it
/// first.
pub(crate) fn remember(problems: &[Problem], trigger: Trigger, context: &Context) -> bool {
    let job_file = context.job_file().of_sync();
    let now = context.now();
    let Some(first) = problems.first() else {
        job_file.beat(now);
        job_file.clear_failure();
        return false;
    };
    job_file.set_stamp(Stamp::LastFailed, now);
    if job_file.record_failure(&first.cause, Trouble::Other, now) {
        job_file.clear_stamps(&[Stamp::FailureLogged]);
    }
    match trigger {
        Trigger::Scheduler => {
            job_file.stamp(Stamp::FailureLogged).is_none() && job_file.try_stamp(Stamp::FailureLogged, now)
        }
        Trigger::User | Trigger::Change => true,
    }
}
