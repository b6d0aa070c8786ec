//! A sync's work with the ntfy server: one poll, the presses in it, and then only what differs.

use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;
use serde::Serialize;

use super::board::{Board, IMMINENT, PROBE};
use super::compose::Composer;
use super::names::alias_in;
use super::plan::{Plan, Step};
use super::presses::{self, Unmatched, uids_by_alias};
use super::wishes::{Quota, is_for_the_phone, wishes};
use crate::base::problem::{Problem, fail};
use crate::channel::ntfy::{Event, Message, Poll, Topic};
use crate::net::Outage;
use crate::reminder::{CLOCK_TOLERANCE, Reminder};
use crate::store::{Access, Store};
use crate::system::context::Context;
use crate::system::job_file::{Stamp, Trouble};

/// A server lets a burst of 60 requests through, and then one in five seconds. The next sync goes on from there.
const MOST_REQUESTS: usize = 40;

const TIME_FOR_REPLIES: Duration = Duration::from_secs(30);

/// What a sync has done on the server.
#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub scheduled: usize,
    pub withdrawn: usize,
}

pub struct Visit<'a> {
    context: &'a Context,
    topic: Topic,
    poll: Poll,
    clock_fault: Option<Problem>,
}

/// Whether Done has been pressed since the last sync. It asks only for the replies, which is little enough for each minute.
pub fn has_new_replies(context: &Context) -> Result<bool> {
    let topic = super::connect(context, Some(TIME_FOR_REPLIES))?;
    let poll = topic.poll_replies().map_err(|outage| note_the_rest(outage, context))?;
    let store = crate::app::open(context, Access::Existing)?;
    Ok(!presses::new_presses(&poll, &topic.address, &store)?.is_empty())
}

fn note_the_rest(Outage { problem, retry }: Outage, context: &Context) -> Problem {
    let (job_file, now) = (context.job_file().of_the_phone(), context.now());
    job_file.back_off(retry, now);
    let problem = Problem { hints: problem.hints.clone(), ..fail(format!("ntfy: {problem}")) };
    job_file.record_failure(&problem.cause, Trouble::Other, now);
    problem
}

/// The last failure, for as long as the rest that it began lasts.
fn rest_of_the_writes(context: &Context) -> Option<Problem> {
    let (job_file, now) = (context.job_file().of_the_phone(), context.now());
    job_file.retry_at(now)?;
    Some(fail(job_file.failure()?.cause).hint("the next syncs go on from there"))
}

impl<'a> Visit<'a> {
    pub fn begin(context: &'a Context, time_allowed: Option<Duration>) -> Result<Self, Problem> {
        let topic = super::connect(context, time_allowed).map_err(|problem| note_the_rest(problem.into(), context))?;
        let poll = topic.poll().map_err(|outage| note_the_rest(outage, context))?;
        context.job_file().of_the_phone().clear_stamps(&[Stamp::LoginRefused]);
        Ok(Self { context, topic, clock_fault: clock_fault(&poll, context), poll })
    }

    /// Gives each reminder that a press has changed, before and after.
    pub fn take_presses(&self, store: &Store, unmatched: Unmatched) -> Result<Vec<(Reminder, Reminder)>> {
        presses::take(&self.poll, &self.topic.address, store, unmatched, self.context.later()?.now())
    }

    /// Brings the server up to date with the reminders. `is_up_to_date` is whether those have just had all that other
    /// machines have to say.
    pub fn finish(&self, store: &Store, is_up_to_date: bool, is_dry_run: bool, tally: &mut Tally) -> Result<()> {
        let (context, address) = (&self.context.later()?, &self.topic.address);
        let board = Board::of(&self.poll, address);
        if let Some(problem) = self.clock_fault.clone() {
            return Err(problem.into());
        }
        let (wishes, published) = (wishes(store, address, context)?, store.published()?);
        let plan = Plan { wishes: &wishes, board: &board, published: &published, is_up_to_date };
        let steps = plan.steps(&if is_up_to_date { self.own_among(plan.strangers(), store)? } else { Vec::new() });
        if steps.is_empty() {
            return Ok(());
        }
        if let Some(problem) = rest_of_the_writes(context) {
            return Err(problem.into());
        }
        if !is_dry_run && !self.knows_ids(&board, store)? {
            return Ok(());
        }
        let mut quota = Quota::of(store, &published, board.now)?;
        for step in steps {
            let count = match &step {
                Step::Adopt(..) | Step::Forget(_) => None,
                _ if tally.scheduled + tally.withdrawn == MOST_REQUESTS => continue,
                Step::Schedule(wish) if !quota.allows(wish.rank, wish.at) => continue,
                // A tick is about to publish it, and a copy that came after that would ring too.
                Step::Schedule(wish) | Step::Replace(wish) if wish.at < context.now() + IMMINENT => continue,
                Step::Schedule(_) | Step::Replace(_) => Some(&mut tally.scheduled),
                Step::Delete(_) | Step::Clear(_) => Some(&mut tally.withdrawn),
            };
            if !is_dry_run {
                self.take(&step, store)?;
            }
            if let Some(count) = count {
                *count += 1;
                quota.spent += 1;
            }
        }
        Ok(())
    }

    /// The ids that are of a reminder which this machine sends to the phone, or has removed.
    fn own_among<'b>(&self, ids: Vec<&'b str>, store: &Store) -> Result<Vec<&'b str>> {
        let mut own = Vec::new();
        if ids.iter().all(|id| alias_in(id).is_none()) {
            return Ok(own);
        }
        let uids = uids_by_alias(store, &self.topic.address)?;
        for id in ids {
            let Some(uid) = alias_in(id).and_then(|alias| uids.get(alias)) else { continue };
            if store.by_uid(uid, self.context.now())?.is_none_or(|reminder| is_for_the_phone(&reminder, self.context)) {
                own.push(id);
            }
        }
        Ok(own)
    }

    /// What is scheduled on a server that ignores ids can never be called off, so it is asked first.
    fn knows_ids(&self, board: &Board, store: &Store) -> Result<bool> {
        if let Some(known) = board.knows_ids {
            return Ok(known);
        }
        let probe = Composer::new(&self.topic.address, self.context.config()).reply(PROBE.into());
        let event = self.sent(self.topic.publish(&Message { sequence_id: PROBE.into(), ..probe }))?;
        store.write(|| store.note_phone_event(&event.id, false, self.poll.at))?;
        Ok(!event.sequence_id.is_empty())
    }

    fn sent(&self, result: Result<Event, Outage>) -> Result<Event, Problem> {
        result.map_err(|outage| note_the_rest(outage, self.context))
    }

    fn take(&self, step: &Step, store: &Store) -> Result<()> {
        let (id, event, record) = match step {
            Step::Forget(id) => return store.write(|| store.forget_published(id)),
            Step::Adopt(wish, event) => {
                (&wish.message.sequence_id, (*event).clone(), Some(wish.record(Some(event.expires))))
            }
            Step::Delete(id) => (id, self.sent(self.topic.delete(id))?, None),
            Step::Clear(id) => (id, self.sent(self.topic.clear(id))?, None),
            Step::Schedule(wish) | Step::Replace(wish) => {
                // If this process is killed, the next has to know that there may be something to call off.
                let id = &wish.message.sequence_id;
                store.write(|| store.note_published(id, &wish.record(None)))?;
                let event = self.sent(self.topic.publish(&wish.message))?;
                let record = wish.record(Some(event.expires));
                (id, event, Some(record))
            }
        };
        store.write(|| {
            store.note_phone_event(&event.id, false, self.poll.at)?;
            record.map_or_else(|| store.forget_published(id), |record| store.note_published(id, &record))
        })
    }
}

/// What is scheduled is left as it is while the clocks disagree, since it may well be this machine's that is wrong.
pub fn clock_fault(poll: &Poll, context: &Context) -> Option<Problem> {
    let difference = context.now() - poll.at;
    if difference.abs() <= CLOCK_TOLERANCE {
        return None;
    }
    let way = if difference > TimeDelta::zero() { "ahead of" } else { "behind" };
    Some(
        fail(format!("ntfy: this machine's clock is {way} the server's, so nothing was scheduled"))
            .hint("set the one that is wrong"),
    )
}
