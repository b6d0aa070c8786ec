//! The differences between what this machine wishes and what the server holds.
//!
//! Two machines may disagree for a while, or for good if they are in different zones. So that they never take turns, each
//! overrules the other only when its own wish has changed, and calls off another's message only once.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::board::{Board, IMMINENT, Slot, snooze_in};
use super::wishes::{LAG, Wish, Wishes};
use crate::channel::ntfy::Event;
use crate::store::Published;

pub enum Step<'a> {
    /// Calls off a pending message.
    Delete(String),
    /// Takes a delivered one off the phone.
    Clear(String),
    /// Puts right a pending one, whatever is left of the quota.
    Replace(&'a Wish),
    Schedule(&'a Wish),
    /// The server has it already, and only this machine did not know.
    Adopt(&'a Wish, &'a Event),
    Forget(String),
}

pub struct Plan<'a> {
    pub wishes: &'a Wishes,
    pub board: &'a Board,
    pub published: &'a BTreeMap<String, Published>,
    /// This machine has just heard all that the others have to say, or has no others.
    pub is_up_to_date: bool,
}

/// Whether a pending message rings for a wish. One that Snooze has published is as good as our own.
fn fulfils(pending: &Event, wish: &Wish) -> bool {
    let message = &wish.message;
    if snooze_in(pending).is_some() {
        // The first line of its text is the status that it had when it first rang.
        let has_the_note = pending.message.lines().skip(1).eq(message.message.lines().skip(1));
        return pending.time == wish.at && pending.title == message.title && has_the_note;
    }
    (&pending.title, &pending.message, pending.priority) == (&message.title, &message.message, Some(message.priority))
        && pending.time == wish.rings_at()
        && pending.actions.iter().map(|action| &action.label).eq(message.actions.iter().map(|action| &action.label))
}

impl<'a> Plan<'a> {
    /// The ids on the server that this machine has neither a record of nor a wish for.
    pub fn strangers(&self) -> Vec<&'a str> {
        let wished = self.wished();
        let is_a_stranger = |id: &&String| !self.published.contains_key(*id) && !wished.contains(id.as_str());
        let is_in_use = |slot: &Slot| slot.pending.is_some() || slot.rang_at > slot.left_at;
        let in_use = self.board.slots.iter().filter(|(_, slot)| is_in_use(slot)).map(|(id, _)| id);
        in_use.filter(is_a_stranger).filter(|id| !self.wishes.standing.contains(*id)).map(String::as_str).collect()
    }

    fn wished(&self) -> HashSet<&'a str> {
        self.wishes.coming.iter().map(|wish| wish.message.sequence_id.as_str()).collect()
    }

    /// `own_strangers` are those of the strangers that are of this machine's reminders. What must not ring comes first.
    pub fn steps(&self, own_strangers: &[&'a str]) -> Vec<Step<'a>> {
        let wished = self.wished();
        let ids: BTreeSet<&str> =
            self.published.keys().map(String::as_str).chain(own_strangers.iter().copied()).collect();
        let mut steps: Vec<Step> = ids.into_iter().filter_map(|id| self.withdrawal(id, wished.contains(id))).collect();
        steps.extend(self.wishes.coming.iter().filter_map(|wish| self.publication(wish)));
        steps.sort_by_key(|step| match step {
            Step::Delete(_) => 0,
            Step::Clear(_) => 1,
            Step::Replace(_) => 2,
            _ => 3,
        });
        steps
    }

    fn withdrawal(&self, id: &str, is_wished: bool) -> Option<Step<'a>> {
        let (record, now, none) = (self.published.get(id), self.board.now, Slot::default());
        let slot = self.board.slots.get(id).unwrap_or(&none);
        let standing = &self.wishes.standing;
        let stands = standing.contains(id) || record.is_some_and(|it| it.covers.iter().any(|id| standing.contains(id)));
        if let Some(pending) = slot.pending.as_ref().filter(|_| !is_wished) {
            let is_its_copy = stands && pending.time <= now + LAG + IMMINENT;
            let is_ours_to_judge = record.is_some()
                || snooze_in(pending).is_some()
                || !slot.was_deleted && pending.time < self.wishes.horizon;
            return (is_ours_to_judge && !is_its_copy).then(|| Step::Delete(id.to_owned()));
        }
        // The phone keeps a notification for longer than the server does.
        let on_record = record.filter(|it| it.expires_at.is_some_and(|at| at <= now)).map(|it| it.rings_at);
        let is_on_the_phone = slot.rang_at.or(on_record) > slot.left_at;
        match (stands, is_on_the_phone) {
            (true, _) => None,
            (false, true) => Some(Step::Clear(id.to_owned())),
            (false, false) => (record.is_some() && !is_wished).then(|| Step::Forget(id.to_owned())),
        }
    }

    fn publication(&self, wish: &'a Wish) -> Option<Step<'a>> {
        let id = &wish.message.sequence_id;
        let record = self.published.get(id).filter(|record| record.expires_at.is_some());
        let is_as_before = record.is_some_and(|record| record.content == wish.record(None).content);
        let deleted_at = self.board.slots.get(id).filter(|slot| slot.was_deleted).and_then(|slot| slot.left_at);
        let may_be_stale = !self.is_up_to_date && deleted_at > Some(wish.edited_at);
        match self.board.pending(id) {
            Some(_) if is_as_before => None,
            Some(pending) if fulfils(pending, wish) => Some(Step::Adopt(wish, pending)),
            Some(_) => Some(Step::Replace(wish)),
            // It was answered, moved or removed on a machine whose news has not come here.
            None if is_as_before && deleted_at.is_some() || may_be_stale => None,
            None => Some(Step::Schedule(wish)),
        }
    }
}
