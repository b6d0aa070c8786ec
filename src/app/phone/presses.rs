//! Takes each press as an answer to its own occurrence, at the time of the press.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use chrono::TimeDelta;

use super::board::{Press, presses};
use super::names::{alias, alias_in};
use crate::app::change::commit;
use crate::channel::ntfy::{Address, Poll};
use crate::reminder::{Aim, Answer, Reminder, SnoozeEnd, Verb};
use crate::store::Store;
use crate::zone::{DAY, Instant};

/// The uid that each alias stands for.
pub fn uids_by_alias(store: &Store, address: &Address) -> Result<HashMap<String, String>> {
    Ok(store.all_uids()?.into_iter().map(|uid| (alias(&uid, address), uid)).collect())
}

/// The presses that this machine has not taken, each with the uid of its reminder. One for a reminder that is not here
/// is left for when it is.
pub fn new_presses<'a>(poll: &'a Poll, address: &Address, store: &Store) -> Result<Vec<(Press<'a>, String)>> {
    let known = store.phone_events()?;
    let mut new = presses(poll, address);
    new.retain(|press| known.get(press.event) != Some(&true) && press.at <= poll.at);
    if new.is_empty() {
        return Ok(Vec::new());
    }
    let uids = uids_by_alias(store, address)?;
    let mut offered = Vec::new();
    for press in new {
        let uid = alias_in(press.reply.occurrence).and_then(|alias| uids.get(alias));
        if let Some(uid) = uid.filter(|uid| press.reply.was_offered_for(uid)) {
            offered.push((press, uid.clone()));
        }
    }
    Ok(offered)
}

/// What becomes of a press that answers nothing here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unmatched {
    /// It may be for an edit that another machine has made, and that this one is about to hear of.
    TryAgain,
    Drop,
}

/// Notes all that a poll shows, and gives each reminder that a press has changed, before and after.
pub fn take(
    poll: &Poll,
    address: &Address,
    store: &Store,
    unmatched: Unmatched,
    now: Instant,
) -> Result<Vec<(Reminder, Reminder)>> {
    let (known, presses) = (store.phone_events()?, new_presses(poll, address, store)?);
    if presses.is_empty() && poll.events.iter().all(|event| known.contains_key(&event.id)) {
        return Ok(Vec::new());
    }
    commit(store, "sync", now, || {
        let mut changed = Vec::new();
        let mut taken: HashSet<&str> = presses.iter().map(|(press, _)| press.event).collect();
        for (press, uid) in &presses {
            let Some(before) = store.by_uid(uid, now)? else { continue };
            let mut reminder = store.with_whole_ledger(before.clone())?;
            if answer(&mut reminder, press, now).is_some() {
                store.update(&reminder)?;
                changed.push((before, reminder));
            } else if unmatched == Unmatched::TryAgain {
                taken.remove(press.event);
            }
        }
        store.drop_old_phone_events(poll.at)?;
        for event in &poll.events {
            store.note_phone_event(&event.id, taken.contains(event.id.as_str()), poll.at)?;
        }
        Ok(changed)
    })
}

/// `None` if the occurrence no longer takes that answer. The answer is made as of the press, so that two machines which
/// both read it make the same one.
fn answer(reminder: &mut Reminder, press: &Press, now: Instant) -> Option<()> {
    let (due, at) = (press.reply.due()?.instant(reminder.zone()), press.at);
    // A reply that was published without its delay seems to be from days before its message was.
    let lead = reminder.details.warn.iter().map(|lead| lead.rough_seconds()).max().unwrap_or(0);
    if at < due - TimeDelta::seconds(lead) - DAY * 2 {
        return None;
    }
    let Some(until) = press.snoozed_until else {
        // An edit since the press has given a repeat after done another time, and it is still the same dose.
        let is_retimed = reminder.schedule().after_done().is_some()
            && reminder.timing().set_at > at
            && reminder.last_done() < Some(due.min(at));
        let aim = if is_retimed { Aim::Next } else { Aim::Within(due, due) };
        let picked = reminder.target(aim, Verb::Done(at), now).ok()?;
        reminder.done(picked, at, at).ok()?;
        reminder.settle(now);
        return Some(());
    };
    let is_over = reminder.waiting().is_some_and(|waiting| waiting.told_at >= until);
    let is_a_later_answer =
        |answer: &Answer| answer.at > at && answer.entry.is_some_and(|entry| entry.due == Some(due));
    if is_over || reminder.snoozed_until() == Some(until) || reminder.ledger().in_force().any(is_a_later_answer) {
        return None;
    }
    // It may have expired since the press.
    reminder.settle(at);
    let picked = reminder.target(Aim::Within(due, due), Verb::Snooze, at).ok()?;
    let until = reminder.schedule().moment_at(until, reminder.zone());
    reminder.snooze(picked, SnoozeEnd::At(until), at).ok()?;
    reminder.settle(now);
    Some(())
}
