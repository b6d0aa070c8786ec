//! What is waiting and what is next, read in a time that does not grow with the number of reminders.

use anyhow::Result;

use crate::app;
use crate::reminder::{Reminder, State};
use crate::store::{self, Access, Store, Which};
use crate::system::context::Context;
use crate::system::job_file::Trouble;
use crate::zone::Instant;

#[derive(Default)]
pub struct Status {
    /// The latest first.
    pub waiting: Vec<Reminder>,
    /// Those that are due, and that no tick has shown yet.
    pub overdue: Vec<Reminder>,
    pub next: Option<Reminder>,
    /// What stops reminders, or keeps them from other machines.
    pub problem: Option<String>,
    /// The database could be read.
    pub is_whole: bool,
}

pub fn status(context: &Context) -> Status {
    let failure = context.job_file().failure();
    let mut status = match app::open(context, Access::Glance).and_then(|store| read(&store, context.now())) {
        Ok(status) => Status { is_whole: true, ..status },
        // A glance during another process's commit fails too, and so does one before the first tick of an upgrade.
        Err(_) if store::is_sound_at_a_glance(&context.db) => Status::default(),
        Err(_) => {
            let loss = app::repair::loss(context).map(|loss| loss.cause);
            return Status { problem: loss.or(Some("the database cannot be read".into())), ..Status::default() };
        }
    };
    let is_any_due = status.overdue.iter().chain(&status.next).any(|each| each.is_overdue(context.now()));
    let failure = failure.filter(|failure| failure.trouble == Trouble::Fatal || is_any_due);
    let problem = match failure {
        Some(failure) if failure.trouble == Trouble::Other && context.config_fault().is_some() => {
            Some("the config file has a fault".to_owned())
        }
        failure => failure.map(|failure| failure.cause),
    };
    status.problem = problem.or_else(|| Some(app::sync_job::lasting_failure(context)?.cause));
    status
}

/// The reminder that rings next, which may be overdue.
pub fn next(context: &Context) -> Result<Option<Reminder>> {
    let store = app::open(context, Access::Existing)?;
    let mut next: Option<Reminder> = None;
    store.in_order_of_waking(context.now(), |wakes_at, reminder| {
        let soonest = next.as_ref().and_then(Reminder::next);
        let is_held = reminder.next() < Some(context.now()) && reminder.state(context.now()) != State::Active;
        if !is_held && reminder.next().is_some_and(|own| soonest.is_none_or(|soonest| own < soonest)) {
            next = Some(reminder);
        }
        // Nothing rings before it wakes.
        soonest.is_none_or(|soonest| wakes_at < soonest)
    })?;
    Ok(next)
}

/// What is past its time and not answered, oldest first.
pub fn past_due(context: &Context) -> Result<Vec<Reminder>> {
    let Status { waiting: mut all, overdue, .. } = read(&app::open(context, Access::Existing)?, context.now())?;
    all.extend(overdue);
    all.sort_by_cached_key(|each| (each.waiting().map(|waiting| waiting.due).or(each.next()), each.id));
    all.dedup_by_key(|each| each.id);
    Ok(all)
}

fn read(store: &Store, now: Instant) -> Result<Status> {
    let mut status = Status::default();
    store
        .each_readable(Which::Waiting, now, |each| status.waiting.extend(each.wants_attention(now).then_some(each)))?;
    status.waiting.sort_by_key(|each| std::cmp::Reverse(each.waiting().map(|fired| fired.due)));
    store.in_order_of_waking(now, |wakes_at, reminder| {
        let soonest = status.next.as_ref().and_then(Reminder::next);
        // Nothing fires before it wakes.
        if soonest.is_some_and(|soonest| soonest <= wakes_at) {
            return false;
        }
        match reminder.next() {
            Some(next) if next < now => {
                status.overdue.extend((reminder.state(now) == State::Active).then_some(reminder))
            }
            Some(next) if soonest.is_none_or(|soonest| next < soonest) => status.next = Some(reminder),
            _ => {}
        }
        true
    })?;
    Ok(status)
}
