//! What a poll says of each id: whether it is pending, has rung, or has been taken off the phone.

use std::collections::HashMap;

use chrono::TimeDelta;

use super::names::Reply;
use crate::channel::ntfy::{Address, Event, Poll};
use crate::zone::Instant;

/// A reply is published with this delay. It is listed at once all the same, and so lasts 84 hours and not 12.
pub const DELAY_OF_REPLIES: TimeDelta = TimeDelta::hours(72);

/// What is published among the replies to learn whether the server knows ids.
pub const PROBE: &str = "nudj";

/// A message this near its time is as good as delivered: it may be on its way before another could replace it.
pub const IMMINENT: TimeDelta = TimeDelta::seconds(15);

#[derive(Default)]
pub struct Slot {
    pub pending: Option<Event>,
    /// The time of the last message that was delivered.
    pub rang_at: Option<Instant>,
    /// When it was last cleared or deleted, or Done was pressed.
    pub left_at: Option<Instant>,
    pub was_deleted: bool,
}

/// A press of a button, for one reminder.
pub struct Press<'a> {
    pub event: &'a str,
    pub reply: Reply<'a>,
    pub at: Instant,
    /// The end of the snooze, if that was the button.
    pub snoozed_until: Option<Instant>,
}

pub struct Board {
    pub slots: HashMap<String, Slot>,
    /// By the server's clock.
    pub now: Instant,
    /// `None` if the server holds nothing that shows whether it knows ids.
    pub knows_ids: Option<bool>,
}

/// The reply in the Done button of a message that Snooze has published.
pub fn snooze_in(event: &Event) -> Option<Reply<'_>> {
    let (_, rest) = event.actions.first()?.body.split_once(r#""message":""#)?;
    Reply::read(rest.split('"').next()?).filter(|reply| !reply.snoozed_for.is_zero())
}

/// The presses that a poll shows, oldest first. None is checked yet.
pub fn presses<'a>(poll: &'a Poll, address: &Address) -> Vec<Press<'a>> {
    let mut presses = Vec::new();
    for event in poll.events.iter().filter(|event| event.is_a_message()) {
        if event.topic == address.topic {
            let Some(reply) = snooze_in(event) else { continue };
            presses.push(Press {
                event: &event.id,
                at: event.time - reply.snoozed_for,
                reply,
                snoozed_until: Some(event.time),
            });
        } else if let Some(replies) = event.message.lines().map(Reply::read).collect::<Option<Vec<_>>>() {
            let at = event.time - DELAY_OF_REPLIES;
            presses.extend(replies.into_iter().map(|reply| Press { event: &event.id, reply, at, snoozed_until: None }));
        }
    }
    presses.sort_by_key(|press| press.at);
    presses
}

impl Board {
    pub fn of(poll: &Poll, address: &Address) -> Self {
        let mut board = Self { slots: HashMap::new(), now: poll.at, knows_ids: None };
        for event in &poll.events {
            if !event.sequence_id.is_empty() {
                board.knows_ids = Some(true);
            } else if event.message == PROBE {
                board.knows_ids.get_or_insert(false);
            }
            if event.topic != address.topic || event.sequence_id.is_empty() {
                continue;
            }
            let slot = board.slots.entry(event.sequence_id.clone()).or_default();
            if !event.is_a_message() {
                slot.left_at = slot.left_at.max(Some(event.time));
                slot.was_deleted |= event.event == "message_delete";
            } else if event.time > poll.at {
                slot.pending = Some(event.clone());
            } else {
                slot.rang_at = slot.rang_at.max(Some(event.time));
            }
        }
        for press in presses(poll, address) {
            if let Some(slot) = board.slots.get_mut(press.reply.occurrence) {
                slot.left_at = slot.left_at.max(Some(press.at));
            }
        }
        board
    }

    pub fn pending(&self, id: &str) -> Option<&Event> {
        self.slots.get(id)?.pending.as_ref()
    }
}
