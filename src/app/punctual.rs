//! Shows on the second what a change makes due before the next scheduled tick.

use anyhow::Result;
use chrono::TimeDelta;

use crate::store::Access;
use crate::system::context::Context;
use crate::system::job_file::Stamp;
use crate::system::relaunch::Relaunch;
use crate::zone::Instant;

/// Only a user whose scheduler lingers has asked for ticks.
const LINGERED_WITHIN: TimeDelta = TimeDelta::minutes(2);

/// How much a tick has to do now, and when it next has more.
type Outlook = (u32, Option<Instant>);

/// Runs what the user asked for, and then the tick and the sync that should not wait for the scheduler.
pub fn followed_up<T>(context: &Context, change: impl FnOnce() -> Result<T>) -> Result<T> {
    let result = around(context, change)?;
    super::sync_job::push_soon(context);
    Ok(result)
}

/// Runs a change, and then starts a lingering tick if no other would deliver it in time.
pub fn around<T>(context: &Context, change: impl FnOnce() -> Result<T>) -> Result<T> {
    let has_lingered = |at: Instant| (context.now() - at).abs() <= LINGERED_WITHIN;
    if context.is_clock_fixed() || !context.job_file().stamp(Stamp::Lingered).is_some_and(has_lingered) {
        return change();
    }
    let before = outlook(context);
    let result = change();
    if let (Ok((was_due, was_next)), Ok((due, next))) = (before, outlook(context)) {
        // A tick is already waiting for a time that was next before, and looks again after it.
        let is_sooner = next != was_next && next.is_some_and(|next| next < context.next_scheduled_tick());
        if due > was_due || is_sooner {
            // If it cannot start, the scheduled tick is at most a minute away.
            let start = |mut command: std::process::Command| command.args(["tick", "--linger", "--on-demand"]).spawn();
            let _ = Relaunch::new(context).command().and_then(start);
        }
    }
    result
}

fn outlook(context: &Context) -> Result<Outlook> {
    let store = super::open(context, Access::Existing)?;
    Ok((store.count_awake(context.now())?, store.next_wake(context.now())?))
}
