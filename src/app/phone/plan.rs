//! Compares what this machine wants with what the server holds, and lists the steps from one to the other.
//!
//! Two machines may disagree for a while, or for good if they are in different zones. They must not keep undoing each
//! other's work, so a machine replaces another's copy only when its own has changed, and calls off another's only once.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::copies::{COPY_DELAY, Wanted, WantedCopy};
use super::reply::is_a_snooze;
use super::server_state::{IMMINENT, MessageState, ServerState};
use crate::channel::ntfy::Event;
use crate::store::Published;
use crate::zone::Instant;

pub(super) enum PlanStep<'a> {
    /// Calls off a pending message.
    Delete(String),
    /// Takes a delivered message off the phone.
    Clear(String),
    /// Corrects a pending copy, however little is left of the quota.
    Replace(&'a WantedCopy),
    Schedule(&'a WantedCopy),
    /// Records a copy that the server has already, as when another machine has scheduled it.
    Adopt(&'a WantedCopy, &'a Event),
    /// Drops the record of a message that is neither pending nor on the phone.
    Forget(String),
}

pub(super) struct Plan<'a> {
    pub wanted: &'a Wanted,
    pub server: &'a ServerState,
    /// This machine's record of each message that it has published or adopted, by id.
    pub published: &'a BTreeMap<String, Published>,
    /// Whether this machine has just synced with the others, or has no others.
    pub is_up_to_date: bool,
}

impl<'a> Plan<'a> {
    /// The ids that are pending or on the phone, and that this machine has no record of and does not want.
    pub(super) fn unknown_ids(&self) -> Vec<&'a str> {
        let wanted_ids = self.wanted_ids();
        let mut unknown = Vec::new();
        for (id, state) in &self.server.by_id {
            let is_in_use = state.pending.is_some() || state.rang_at > state.dismissed_at;
            let is_known =
                self.published.contains_key(id) || wanted_ids.contains(id.as_str()) || self.wanted.current.contains(id);
            if is_in_use && !is_known {
                unknown.push(id.as_str());
            }
        }
        unknown
    }

    fn wanted_ids(&self) -> HashSet<&'a str> {
        self.wanted.copies.iter().map(WantedCopy::id).collect()
    }

    /// The steps, with those first that keep something from ringing. `own_unknown_ids` are those of
    /// [`unknown_ids`](Self::unknown_ids) that belong to this machine's reminders, and so may be withdrawn too.
    pub(super) fn steps(&self, own_unknown_ids: &[&'a str]) -> Vec<PlanStep<'a>> {
        let wanted_ids = self.wanted_ids();
        let mut ids: BTreeSet<&str> = self.published.keys().map(String::as_str).collect();
        ids.extend(own_unknown_ids);
        let mut steps = Vec::new();
        for id in ids {
            if let Some(step) = self.withdrawal(id, &wanted_ids) {
                steps.push(step);
            }
        }
        for copy in &self.wanted.copies {
            if let Some(step) = self.publication(copy) {
                steps.push(step);
            }
        }
        steps.sort_by_key(|step| match step {
            PlanStep::Delete(_) => 0,
            PlanStep::Clear(_) => 1,
            PlanStep::Replace(_) => 2,
            PlanStep::Schedule(_) | PlanStep::Adopt(..) | PlanStep::Forget(_) => 3,
        });
        steps
    }

    /// The step that takes a message away, if it is out of date.
    ///
    /// Say that the pills are due at 08:00, and their copy at 08:01. If they are marked done at 07:50, the copy is
    /// deleted. At 08:00:30 no copy is wanted any longer either, but while they are unanswered it is left to ring. If
    /// they are marked done at 08:30, the message is cleared from the phone. If Done was pressed on the phone, which
    /// takes the message down by itself, only the record is left to forget.
    fn withdrawal(&self, id: &str, wanted_ids: &HashSet<&str>) -> Option<PlanStep<'a>> {
        let now = self.server.now;
        let nothing_on_the_server = MessageState::default();
        let state = self.server.by_id.get(id).unwrap_or(&nothing_on_the_server);
        let record = self.published.get(id);
        let is_wanted = wanted_ids.contains(id);
        let is_current = self.is_current(id);
        if !is_wanted && let Some(pending) = &state.pending {
            if is_current && pending.time <= now + COPY_DELAY + IMMINENT {
                return None;
            }
            // Another machine's copy is left if it is back after a deletion, or is further ahead than this machine
            // looks.
            let may_delete =
                record.is_some() || is_a_snooze(pending) || (!state.was_deleted && pending.time < self.wanted.horizon);
            return may_delete.then(|| PlanStep::Delete(id.to_owned()));
        }
        if is_current {
            return None;
        }
        // The phone keeps a notification for longer than the server does, so the record stands in for an expired
        // message.
        let rang_at = state.rang_at.or(record.and_then(|record| rang_before_expiry(record, now)));
        if rang_at > state.dismissed_at {
            Some(PlanStep::Clear(id.to_owned()))
        } else if record.is_some() && !is_wanted {
            Some(PlanStep::Forget(id.to_owned()))
        } else {
            None
        }
    }

    /// Whether a message should stay on the phone. A digest stays for as long as any of its notices does.
    fn is_current(&self, id: &str) -> bool {
        let current = &self.wanted.current;
        if current.contains(id) {
            return true;
        }
        let Some(record) = self.published.get(id) else { return false };
        record.covers.iter().any(|member| current.contains(member))
    }

    /// The step that puts a copy on the server, if one is needed.
    fn publication(&self, copy: &'a WantedCopy) -> Option<PlanStep<'a>> {
        let record = self.published.get(copy.id());
        let is_unchanged = record.is_some_and(|record| record.expires_at.is_some() && record.content == copy.content());
        if let Some(pending) = self.server.pending(copy.id()) {
            return if is_unchanged {
                None
            } else if is_as_good_as(pending, copy) {
                Some(PlanStep::Adopt(copy, pending))
            } else {
                Some(PlanStep::Replace(copy))
            };
        }
        // Another machine may have deleted the copy for an answer, a move or a removal that has not been synced here
        // yet.
        if let Some(deleted_at) = self.server.deleted_at(copy.id()) {
            let may_be_out_of_date = !self.is_up_to_date && deleted_at > copy.edited_at;
            if is_unchanged || may_be_out_of_date {
                return None;
            }
        }
        Some(PlanStep::Schedule(copy))
    }
}

/// When a recorded message rang, if the server has dropped it since and so cannot say.
pub(super) fn rang_before_expiry(record: &Published, now: Instant) -> Option<Instant> {
    if record.expires_at? <= now { Some(record.rings_at) } else { None }
}

/// Whether a pending message says what a copy would, at the right time.
fn is_as_good_as(pending: &Event, copy: &WantedCopy) -> bool {
    let message = &copy.message;
    if pending.title != message.title {
        return false;
    }
    if is_a_snooze(pending) {
        // It rings right at the end of the snooze, and its first line is the status that it had when it first rang.
        let has_the_same_note = pending.message.lines().skip(1).eq(message.message.lines().skip(1));
        return pending.time == copy.at && has_the_same_note;
    }
    let pending_labels = pending.actions.iter().map(|action| &action.label);
    let wanted_labels = message.actions.iter().map(|action| &action.label);
    pending.time == copy.rings_at()
        && pending.message == message.message
        && pending.priority == Some(message.priority)
        && pending_labels.eq(wanted_labels)
}
