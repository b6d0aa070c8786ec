//! Records each press as an answer to its own occurrence, at the time of the press.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use chrono::TimeDelta;

use super::ids::{alias, alias_in};
use super::reply::{Press, presses_in};
use crate::app::change::commit;
use crate::channel::ntfy::{Address, Poll};
use crate::reminder::{Aim, Reminder, SnoozeEnd, Verb};
use crate::store::{PhoneEvent, Store};
use crate::zone::{DAY, Instant};

/// What becomes of a press that answers nothing on this machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unmatched {
    /// It is kept, because it may be for an edit that another machine has made and that is about to be synced here.
    TryAgain,
    Drop,
}

/// The uid that each alias stands for.
pub(super) fn uids_by_alias(store: &Store, address: &Address) -> Result<HashMap<String, String>> {
    Ok(store.all_uids()?.into_iter().map(|uid| (alias(&uid, address), uid)).collect())
}

/// The genuine presses that this machine has not handled yet, each with the uid of its reminder. A press for a reminder
/// that this machine does not have is left until it has.
pub(super) fn new_presses<'a>(
    poll: &'a Poll,
    address: &Address,
    is_handled: &HashMap<String, bool>,
    store: &Store,
) -> Result<Vec<(Press<'a>, String)>> {
    let mut presses = presses_in(poll, address);
    presses.retain(|press| is_handled.get(press.event_id) != Some(&true) && press.at <= poll.at);
    if presses.is_empty() {
        return Ok(Vec::new());
    }
    let uids = uids_by_alias(store, address)?;
    let mut genuine = Vec::new();
    for press in presses {
        if let Some(alias) = alias_in(press.reply.occurrence)
            && let Some(uid) = uids.get(alias)
            && press.reply.was_offered_for(uid)
        {
            genuine.push((press, uid.clone()));
        }
    }
    Ok(genuine)
}

/// Records the events of a poll, and the answers among them. Returns each reminder that a press has changed, as it was
/// before and after.
pub(super) fn record(
    poll: &Poll,
    address: &Address,
    store: &Store,
    unmatched: Unmatched,
    now: Instant,
) -> Result<Vec<(Reminder, Reminder)>> {
    let known_events = store.phone_events()?;
    let presses = new_presses(poll, address, &known_events, store)?;
    if presses.is_empty() && poll.events.iter().all(|event| known_events.contains_key(&event.id)) {
        return Ok(Vec::new());
    }
    commit(store, "sync", now, || {
        let mut changed = Vec::new();
        let mut handled: HashSet<&str> = presses.iter().map(|(press, _)| press.event_id).collect();
        for (press, uid) in &presses {
            let Some(before) = store.by_uid(uid, now)? else { continue };
            let mut reminder = store.with_whole_ledger(before.clone())?;
            if answer(&mut reminder, press, now).is_some() {
                store.update(&reminder)?;
                changed.push((before, reminder));
            } else if unmatched == Unmatched::TryAgain {
                handled.remove(press.event_id);
            }
        }
        store.drop_old_phone_events(poll.at)?;
        for event in &poll.events {
            let fate = if handled.contains(event.id.as_str()) { PhoneEvent::Taken } else { PhoneEvent::Seen };
            store.note_phone_event(&event.id, fate, poll.at)?;
        }
        Ok(changed)
    })
}

/// Gives a reminder the answer that a press stands for, or returns `None` if the occurrence no longer takes it. The
/// answer is dated at the press, so that two machines which both read the press make the same answer.
fn answer(reminder: &mut Reminder, press: &Press, now: Instant) -> Option<()> {
    let due = press.reply.due()?.instant(reminder.zone());
    // A reply that was published without its delay seems to be from three days earlier, before its message was even
    // sent.
    let longest_warning = reminder.longest_lead().unwrap_or(0);
    if press.at < due - TimeDelta::seconds(longest_warning) - DAY * 2 {
        return None;
    }
    match press.snoozed_until {
        None => mark_done(reminder, due, press.at, now)?,
        Some(until) => snooze(reminder, due, press.at, until)?,
    }
    reminder.settle(now);
    Some(())
}

fn mark_done(reminder: &mut Reminder, due: Instant, pressed_at: Instant, now: Instant) -> Option<()> {
    // A repeat after done has only one occurrence at a time. If an edit since the press has moved that, it is still the
    // one that was done.
    let was_moved_since = reminder.schedule().after_done().is_some()
        && reminder.timing().set_at > pressed_at
        && reminder.last_done() < Some(due.min(pressed_at));
    let aim = if was_moved_since { Aim::Next } else { Aim::Within(due, due) };
    let picked = reminder.target(aim, Verb::Done(pressed_at), now).ok()?;
    reminder.done(picked, pressed_at, pressed_at).ok()?;
    Some(())
}

fn snooze(reminder: &mut Reminder, due: Instant, pressed_at: Instant, until: Instant) -> Option<()> {
    let was_shown_since = reminder.waiting().is_some_and(|waiting| waiting.shown_at >= until);
    if was_shown_since || reminder.snoozed_until() == Some(until) {
        return None;
    }
    for answer in reminder.ledger().in_force() {
        // A later answer to the same occurrence wins.
        if answer.at > pressed_at && answer.entry.is_some_and(|entry| entry.due == Some(due)) {
            return None;
        }
    }
    // The reminder may have expired since the press, so it is put back in the state that it had then.
    reminder.settle(pressed_at);
    let picked = reminder.target(Aim::Within(due, due), Verb::Snooze, pressed_at).ok()?;
    let until = reminder.schedule().moment_at(until, reminder.zone());
    reminder.snooze(picked, SnoozeEnd::At(until), pressed_at).ok()?;
    Some(())
}
