//! What is waiting and what is next, read in a time that does not grow with the number of reminders.

use anyhow::Result;

use crate::app;
use crate::reminder::{Reminder, State};
use crate::store::{self, Access, Selection, Store};
use crate::system::context::Context;
use crate::system::job_file::Trouble;
use crate::zone::Instant;

#[derive(Default)]
pub(crate) struct Status {
    /// Those that are waiting and want attention, the latest first.
    pub waiting: Vec<Reminder>,
    /// Those that are due, and that no tick has shown yet.
    pub overdue: Vec<Reminder>,
    pub next: Option<Reminder>,
    /// What stops reminders, or keeps them from other machines.
    pub problem: Option<String>,
    /// Whether the database could be read.
    pub is_whole: bool,
}

/// Reads the status without writing or waiting for a lock. It never fails: what goes wrong becomes its `problem`.
pub(crate) fn status(context: &Context) -> Status {
    let failure = context.job_file().failure();
    let mut status = match app::open(context, Access::Glance).and_then(|store| read(&store, context.now())) {
        Ok(status) => Status { is_whole: true, ..status },
        // A glance during another process's commit fails too, and so does one before the first tick of an upgrade.
        Err(_) if store::is_sound_at_a_glance(&context.db) => Status::default(),
        Err(_) => {
            let cause = match app::repair::loss(context) {
                Some(loss) => loss.cause,
                None => "the database cannot be read".into(),
            };
            return Status { problem: Some(cause), ..Status::default() };
        }
    };
    let is_any_due = status.overdue.iter().chain(&status.next).any(|each| each.is_overdue(context.now()));
    // A tick's failure is mentioned only if it stops every reminder, or if one is being held up now.
    if let Some(failure) = failure
        && (failure.trouble == Trouble::Fatal || is_any_due)
    {
        let is_from_the_config = failure.trouble == Trouble::Other && context.config_fault().is_some();
        status.problem =
            Some(if is_from_the_config { "the config file has a fault".to_owned() } else { failure.cause });
    } else if let Some(failure) = app::sync_job::lasting_failure(context) {
        status.problem = Some(failure.cause);
    }
    status
}

/// The reminder that rings next, which may be overdue.
pub(crate) fn next(context: &Context) -> Result<Option<Reminder>> {
    let store = app::open(context, Access::Existing)?;
    let mut next: Option<Reminder> = None;
    store.in_order_of_waking(context.now(), |wakes_at, reminder| {
        let soonest = next.as_ref().and_then(Reminder::next);
        if let Some(rings_at) = reminder.next() {
            // A paused reminder can have a time in the past, which will not ring while the pause lasts.
            let is_held = rings_at < context.now() && reminder.state(context.now()) != State::Active;
            if !is_held && soonest.is_none_or(|soonest| rings_at < soonest) {
                next = Some(reminder);
            }
        }
        // A reminder never rings before it wakes, so the search ends at the first that wakes too late.
        soonest.is_none_or(|soonest| wakes_at < soonest)
    })?;
    Ok(next)
}

/// What is past its time and not answered, oldest first.
pub(crate) fn past_due(context: &Context) -> Result<Vec<Reminder>> {
    let Status { waiting: mut all, overdue, .. } = read(&app::open(context, Access::Existing)?, context.now())?;
    all.extend(overdue);
    all.sort_by_cached_key(|each| (each.waiting().map(|waiting| waiting.due).or(each.next()), each.id));
    all.dedup_by_key(|each| each.id);
    Ok(all)
}

fn read(store: &Store, now: Instant) -> Result<Status> {
    let mut status = Status::default();
    store.each_readable(Selection::Waiting, now, |reminder| {
        if reminder.wants_attention(now) {
            status.waiting.push(reminder);
        }
    })?;
    status.waiting.sort_by_key(|each| std::cmp::Reverse(each.waiting().map(|waiting| waiting.due)));
    store.in_order_of_waking(now, |wakes_at, reminder| {
        let soonest = status.next.as_ref().and_then(Reminder::next);
        // A reminder never rings before it wakes, so the search ends at the first that wakes too late.
        if soonest.is_some_and(|soonest| soonest <= wakes_at) {
            return false;
        }
        let Some(next) = reminder.next() else { return true };
        if next < now {
            if reminder.state(now) == State::Active {
                status.overdue.push(reminder);
            }
        } else if soonest.is_none_or(|soonest| next < soonest) {
            status.next = Some(reminder);
        }
        true
    })?;
    Ok(status)
}
