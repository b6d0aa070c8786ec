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

/// How long a sync that nobody watches may take. What is left is for the next.
const TIME_ALLOWED: Duration = Duration::from_secs(180);

/// Longer than such a sync can last, with its password and its last request.
const LONGEST_WAIT: Duration = Duration::from_secs(330);

/// How long a tick lets what is due wait for a sync.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(5);

/// Lets a burst of commands go as one push.
const GATHERING: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    User,
    Scheduler,
    /// A command has just changed something.
    Change,
}

impl Trigger {
    pub fn time_allowed(self) -> Option<Duration> {
        (self != Self::User).then_some(TIME_ALLOWED)
    }
}

/// Starts a sync in the background, if `nudj install` has scheduled one.
pub fn push_soon(context: &Context) {
    start(context, &[]);
}

/// Starts one that ends at once, unless a button has been pressed on the phone.
pub fn look_for_replies(context: &Context) {
    if !context.job_file().of_the_phone().was_login_just_refused(context.now()) {
        start(context, &["--if-replies"]);
    }
}

/// Runs one, and waits a little for it. After a sleep, that keeps a tick from ringing for what is answered elsewhere.
/// The network may take a moment to come back, so one that fails is run again.
pub fn catch_up(context: &Context) {
    let began = Stopwatch::now();
    while let Some(time_left) = LONGEST_CATCH_UP.checked_sub(began.elapsed()) {
        let Some(mut sync) = start(context, &[]) else { return };
        if !matches!(sync.wait_timeout(time_left), Ok(Some(status)) if !status.success()) {
            return;
        }
    }
}

/// If it cannot start, the scheduled sync does its work.
fn start(context: &Context, options: &[&str]) -> Option<Child> {
    context.job_file().of_sync().stamp(Stamp::Installed)?;
    context.config().sync_minutes()?;
    Relaunch::new(context).command().ok()?.args(["sync", "--on-demand"]).args(options).spawn().ok()
}

/// The failure of syncs, once it has lasted for a day.
pub fn lasting_failure(context: &Context) -> Option<Problem> {
    context.config().sync_minutes()?;
    let job_file = context.job_file().of_sync();
    let failure = job_file.failure()?;
    if job_file.stamp(Stamp::LastFailed)? - failure.since < DAY {
        return None;
    }
    Some(fail(format!("sync has been failing for over a day: {}", failure.cause)).hint("see why with: nudj sync"))
}

/// The lock of syncs, or `None` if another sync will do all that this one would.
pub fn take_turn(context: &Context, trigger: Trigger, on_waiting: impl Fn()) -> Result<Option<Lock>> {
    let (job_file, now) = (context.job_file().of_sync(), context.now());
    let _place_in_line = match trigger {
        Trigger::Scheduler => return job_file.try_lock(now),
        Trigger::User => None,
        Trigger::Change => {
            let Some(place) = job_file.of_the_next().try_lock(now)? else { return Ok(None) };
            std::thread::sleep(GATHERING);
            Some(place)
        }
    };
    let lock = job_file.lock_while(now, |waited| {
        on_waiting();
        Ok(waited < LONGEST_WAIT)
    })?;
    Ok(Some(lock.ok_or_else(|| fail("another sync has been running for minutes").hint("wait for it, or end it"))?))
}

/// Fails while a server is to be left alone. In the background that is with the failure which began the rest, so that
/// it is no new one.
pub fn refuse_during_a_rest(job_file: &JobFile, trigger: Trigger, context: &Context) -> Result<()> {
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

/// Notes how long a server is to be left alone after the outage that a sync has ended in, if it has.
pub fn rest_after(outage: Option<&Outage>, job_file: &JobFile, now: Instant) {
    match outage.map(|outage| outage.retry) {
        Some(retry @ (Retry::After(_) | Retry::Seldom)) => job_file.back_off(retry, now),
        Some(Retry::AnyTime | Retry::Later) | None => job_file.clear_stamps(&[Stamp::LoginRefused]),
    }
}

/// Keeps or clears the last failure, and says whether it is to be printed. Only the scheduled job has a journal, so that
/// prints each failure once, whichever sync met it first.
pub fn remember(problems: &[Problem], trigger: Trigger, context: &Context) -> bool {
    let (job_file, now) = (context.job_file().of_sync(), context.now());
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
