//! A sync's work with the ntfy server: it polls once, records the presses, and then sends only what differs.

use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;
use serde::Serialize;

use super::compose::Composer;
use super::copies::{Wanted, is_for_the_phone};
use super::ids::alias_in;
use super::plan::{Plan, PlanStep};
use super::presses::{self, Unmatched, uids_by_alias};
use super::quota::Quota;
use super::server_state::{IMMINENT, PROBE, ServerState};
use crate::base::problem::{Problem, fail};
use crate::channel::ntfy::{Event, Message, Poll, Topic};
use crate::net::Outage;
use crate::reminder::{CLOCK_TOLERANCE, Reminder};
use crate::store::{Access, PhoneEvent, Published, Store};
use crate::system::context::Context;
use crate::system::job_file::{Stamp, Trouble};

/// A server lets a burst of 60 requests through, and then one in five seconds. The next sync sends what is left.
const MOST_REQUESTS: usize = 40;

const TIME_FOR_REPLIES: Duration = Duration::from_secs(30);

/// What a sync has done on the server.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Tally {
    pub scheduled: usize,
    pub withdrawn: usize,
}

/// Whether this machine's reminders have just been synced with those of all the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Freshness {
    UpToDate,
    Behind,
}

/// The phone's part of a sync. It is begun before the reminders are synced with other machines, and finished after.
pub(crate) struct PhoneSync<'a> {
    context: &'a Context,
    topic: Topic,
    poll: Poll,
    clock_check: Result<(), Problem>,
}

/// Whether Done has been pressed since the last sync. It polls only the replies, which is cheap enough to do each
/// minute.
pub(crate) fn has_new_replies(context: &Context) -> Result<bool> {
    let topic = super::connect(context, Some(TIME_FOR_REPLIES))?;
    let poll = topic.poll_replies().map_err(|outage| back_off(outage, context))?;
    let store = crate::app::open(context, Access::Existing)?;
    Ok(!presses::new_presses(&poll, &topic.address, &store.phone_events()?, &store)?.is_empty())
}

impl<'a> PhoneSync<'a> {
    pub(crate) fn begin(context: &'a Context, time_allowed: Option<Duration>) -> Result<Self, Problem> {
        let topic = super::connect(context, time_allowed).map_err(|problem| back_off(problem.into(), context))?;
        let poll = topic.poll().map_err(|outage| back_off(outage, context))?;
        context.job_file().of_the_phone().clear_stamps(&[Stamp::LoginRefused]);
        Ok(Self { context, topic, clock_check: check_clocks(&poll, context), poll })
    }

    /// Records the presses as answers. Returns each reminder that one has changed, as it was before and after.
    pub(crate) fn take_presses(&self, store: &Store, unmatched: Unmatched) -> Result<Vec<(Reminder, Reminder)>> {
        presses::record(&self.poll, &self.topic.address, store, unmatched, self.context.later()?.now())
    }

    /// Brings the server up to date with the reminders.
    pub(crate) fn finish(
        &self,
        store: &Store,
        freshness: Freshness,
        is_dry_run: bool,
        tally: &mut Tally,
    ) -> Result<()> {
        let is_up_to_date = freshness == Freshness::UpToDate;
        let context = &self.context.later()?;
        self.clock_check.clone()?;
        let server = ServerState::of(&self.poll, &self.topic.address);
        let wanted = Wanted::read(store, &self.topic.address, context)?;
        let published = store.published()?;
        let plan = Plan { wanted: &wanted, server: &server, published: &published, is_up_to_date };
        // On a machine that is behind, an unknown id may be for an edit that has not been synced here yet.
        let own_unknown_ids = if is_up_to_date { self.own_among(plan.unknown_ids(), store)? } else { Vec::new() };
        let steps = plan.steps(&own_unknown_ids);
        if steps.is_empty() {
            return Ok(());
        }
        if let Some(problem) = failure_being_backed_off(context) {
            return Err(problem.into());
        }
        if !is_dry_run && !self.supports_ids(&server, store)? {
            return Ok(());
        }
        let mut quota = Quota::of(store, &published, server.now)?;
        for step in steps {
            let counter = match &step {
                // These two make no request.
                PlanStep::Adopt(..) | PlanStep::Forget(_) => None,
                _ if tally.scheduled + tally.withdrawn == MOST_REQUESTS => continue,
                PlanStep::Schedule(copy) if !quota.allows(copy.importance, copy.at) => continue,
                // A tick is about to publish it, and a copy that reached the server after that would ring too.
                PlanStep::Schedule(copy) | PlanStep::Replace(copy) if copy.at < context.now() + IMMINENT => continue,
                PlanStep::Schedule(_) | PlanStep::Replace(_) => Some(&mut tally.scheduled),
                PlanStep::Delete(_) | PlanStep::Clear(_) => Some(&mut tally.withdrawn),
            };
            if !is_dry_run {
                self.carry_out(&step, store)?;
            }
            if let Some(counter) = counter {
                *counter += 1;
                quota.spent += 1;
            }
        }
        Ok(())
    }

    /// Those of the ids that belong to a reminder which this machine sends to the phone, or has removed.
    fn own_among<'b>(&self, ids: Vec<&'b str>, store: &Store) -> Result<Vec<&'b str>> {
        let mut own = Vec::new();
        if ids.iter().all(|id| alias_in(id).is_none()) {
            return Ok(own);
        }
        let uids = uids_by_alias(store, &self.topic.address)?;
        for id in ids {
            let Some(alias) = alias_in(id) else { continue };
            let Some(uid) = uids.get(alias) else { continue };
            let reminder = store.by_uid(uid, self.context.now())?;
            if reminder.is_none_or(|reminder| is_for_the_phone(&reminder, self.context)) {
                own.push(id);
            }
        }
        Ok(own)
    }

    /// What is scheduled on a server that ignores ids can never be called off. If the poll does not show whether this
    /// one does, a probe is published to find out.
    fn supports_ids(&self, server: &ServerState, store: &Store) -> Result<bool> {
        if let Some(supports_ids) = server.supports_ids {
            return Ok(supports_ids);
        }
        let probe = Composer::new(&self.topic.address, self.context.config()).reply(PROBE.into());
        let event = self.or_back_off(self.topic.publish(&Message { sequence_id: PROBE.into(), ..probe }))?;
        store.write(|| store.note_phone_event(&event.id, PhoneEvent::Seen, self.poll.at))?;
        Ok(!event.sequence_id.is_empty())
    }

    fn carry_out(&self, step: &PlanStep, store: &Store) -> Result<()> {
        match step {
            PlanStep::Forget(id) => store.write(|| store.forget_published(id)),
            PlanStep::Adopt(copy, event) => {
                self.record(copy.id(), event, Some(copy.record(Some(event.expires))), store)
            }
            PlanStep::Delete(id) => {
                let event = self.or_back_off(self.topic.delete(id))?;
                self.record(id, &event, None, store)
            }
            PlanStep::Clear(id) => {
                let event = self.or_back_off(self.topic.clear(id))?;
                self.record(id, &event, None, store)
            }
            PlanStep::Schedule(copy) | PlanStep::Replace(copy) => {
                // If this process is killed, the next has to know that there may be something to call off.
                store.write(|| store.note_published(copy.id(), &copy.record(None)))?;
                let event = self.or_back_off(self.topic.publish(&copy.message))?;
                self.record(copy.id(), &event, Some(copy.record(Some(event.expires))), store)
            }
        }
    }

    /// Counts an event against the quota, and stores what the server now has under an id, which may be nothing.
    fn record(&self, id: &str, event: &Event, published: Option<Published>, store: &Store) -> Result<()> {
        store.write(|| {
            store.note_phone_event(&event.id, PhoneEvent::Seen, self.poll.at)?;
            match published {
                Some(published) => store.note_published(id, &published),
                None => store.forget_published(id),
            }
        })
    }

    fn or_back_off(&self, result: Result<Event, Outage>) -> Result<Event, Problem> {
        result.map_err(|outage| back_off(outage, self.context))
    }
}

/// Stores a failure of the server with the back-off that it calls for, and returns it as the user is to read it.
fn back_off(Outage { problem, retry }: Outage, context: &Context) -> Problem {
    let job_file = context.job_file().of_the_phone();
    job_file.back_off(retry, context.now());
    let problem = Problem { hints: problem.hints.clone(), ..fail(format!("ntfy: {problem}")) };
    job_file.record_failure(&problem.cause, Trouble::Other, context.now());
    problem
}

/// The last failure, for as long as its back-off lasts. Nothing is written to the server in that time.
fn failure_being_backed_off(context: &Context) -> Option<Problem> {
    let job_file = context.job_file().of_the_phone();
    job_file.retry_at(context.now())?;
    Some(fail(job_file.failure()?.cause).hint("the next syncs go on from there"))
}

/// Fails if the clocks disagree. What is scheduled is then left as it is, since this machine's may be the wrong one.
pub(super) fn check_clocks(poll: &Poll, context: &Context) -> Result<(), Problem> {
    let difference = context.now() - poll.at;
    if difference.abs() <= CLOCK_TOLERANCE {
        return Ok(());
    }
    let way = if difference > TimeDelta::zero() { "ahead of" } else { "behind" };
    let cause = format!("ntfy: this machine's clock is {way} the server's, so nothing was scheduled");
    Err(fail(cause).hint("set the one that is wrong"))
}
