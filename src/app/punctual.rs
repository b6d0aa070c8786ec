//! Starts a tick after a change that makes something due before the next scheduled tick, so that it is shown on time.

use anyhow::Result;
use chrono::TimeDelta;

use crate::store::Access;
use crate::system::context::Context;
use crate::system::job_file::Stamp;
use crate::system::relaunch::Relaunch;
use crate::zone::Instant;

/// A tick is started only if a scheduled one has lingered this recently, which shows that the user wants such ticks.
const LINGERED_WITHIN: TimeDelta = TimeDelta::minutes(2);

/// The work that ticks have ahead of them.
struct Workload {
    /// How many reminders need a tick now.
    due: u32,
    /// When the next one will.
    next: Option<Instant>,
}

/// Runs what the user asked for, and then the tick and the sync that should not wait for the scheduler.
pub(crate) fn followed_up<T>(context: &Context, change: impl FnOnce() -> Result<T>) -> Result<T> {
    let result = around(context, change)?;
    super::sync_job::push_soon(context);
    Ok(result)
}

/// Runs a change, and then starts a lingering tick if no other would deliver it in time.
pub(crate) fn around<T>(context: &Context, change: impl FnOnce() -> Result<T>) -> Result<T> {
    if context.is_clock_fixed() || !has_lingered_lately(context) {
        return change();
    }
    let before = workload(context);
    let result = change();
    if let (Ok(before), Ok(after)) = (before, workload(context)) {
        // If the next time has not changed, a tick is already waiting for it.
        let is_sooner =
            after.next != before.next && after.next.is_some_and(|next| next < context.next_scheduled_tick());
        if after.due > before.due || is_sooner {
            start_a_tick(context);
        }
    }
    result
}

fn has_lingered_lately(context: &Context) -> bool {
    let Some(at) = context.job_file().stamp(Stamp::Lingered) else { return false };
    (context.now() - at).abs() <= LINGERED_WITHIN
}

/// A failure to start is ignored, because the scheduled tick is at most a minute away.
fn start_a_tick(context: &Context) {
    if let Ok(mut command) = Relaunch::new(context).command() {
        let _ = command.args(["tick", "--linger", "--on-demand"]).spawn();
    }
}

fn workload(context: &Context) -> Result<Workload> {
    let store = super::open(context, Access::Existing)?;
    Ok(Workload { due: store.count_awake(context.now())?, next: store.next_wake(context.now())? })
}
