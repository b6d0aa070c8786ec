//! When a sync runs, and what is remembered of how it went.

use std::process::Child;
use std::time::{Duration, Instant as Stopwatch};

use anyhow::Result;
use wait_timeout::ChildExt;

use crate::base::problem::{Problem, fail};
use crate::system::context::Context;
use crate::system::heartbeat::{Lock, Stamp, Trouble};
use crate::system::relaunch::Relaunch;
use crate::zone::DAY;

/// How long a sync that nobody watches may take. What is left is for the next.
const TIME_ALLOWED: Duration = Duration::from_secs(180);

/// Longer than such a sync can last, with its password and its last request.
const LONGEST_WAIT: Duration = Duration::from_secs(330);

/// How long a tick lets what is due wait for a sync.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(10);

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
    start(context);
}

/// Runs one, and waits a little for it. After a sleep, that keeps a tick from ringing for what is answered elsewhere.
pub fn catch_up(context: &Context) {
    if let Some(mut sync) = start(context) {
        let _ = sync.wait_timeout(LONGEST_CATCH_UP);
    }
}

/// If it cannot start, the scheduled sync does its work.
fn start(context: &Context) -> Option<Child> {
    context.heartbeat().of_sync().stamp(Stamp::Installed)?;
    context.config().sync.as_ref()?;
    Relaunch::new(context).command().ok()?.args(["sync", "--on-demand"]).spawn().ok()
}

/// The failure of syncs, once it has lasted for a day.
pub fn lasting_failure(context: &Context) -> Option<Problem> {
    context.config().sync.as_ref()?;
    let heartbeat = context.heartbeat().of_sync();
    let failure = heartbeat.failure()?;
    if heartbeat.stamp(Stamp::LastFailed)? - failure.since < DAY {
        return None;
    }
    Some(fail(format!("sync has been failing for over a day: {}", failure.cause)).hint("see why with: nudj sync"))
}

/// The lock of syncs, or `None` if another sync will do all that this one would.
pub fn take_turn(context: &Context, trigger: Trigger, on_waiting: impl Fn()) -> Result<Option<Lock>> {
    let (heartbeat, now) = (context.heartbeat().of_sync(), context.now());
    let _place_in_line = match trigger {
        Trigger::Scheduler => return heartbeat.try_lock(now),
        Trigger::User => None,
        Trigger::Change => {
            let Some(place) = heartbeat.of_the_next().try_lock(now)? else { return Ok(None) };
            std::thread::sleep(GATHERING);
            Some(place)
        }
    };
    let began = Stopwatch::now();
    while began.elapsed() < LONGEST_WAIT {
        if let Some(lock) = heartbeat.try_lock(now)? {
            return Ok(Some(lock));
        }
        on_waiting();
        std::thread::sleep(Duration::from_millis(50));
    }
    Err(fail("another sync has been running for minutes").hint("wait for it, or end it").into())
}

/// Keeps or clears the last failure, and says whether there is a new one.
pub fn remember(problems: &[Problem], context: &Context) -> bool {
    let heartbeat = context.heartbeat().of_sync();
    let Some(first) = problems.first() else {
        heartbeat.beat(context.now());
        heartbeat.clear_failure();
        return false;
    };
    heartbeat.set_stamp(Stamp::LastFailed, context.now());
    heartbeat.record_failure(&first.cause, Trouble::Other, context.now())
}
