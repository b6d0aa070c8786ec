//! What a poll says of each id: whether its message is pending, has rung, or has been taken off the phone.

use std::collections::HashMap;

use chrono::TimeDelta;

use super::reply::presses_in;
use crate::channel::ntfy::{Address, Event, Poll};
use crate::zone::Instant;

/// The text and the id of a message that is published among the replies to learn whether the server supports ids.
pub(super) const PROBE: &str = "nudj";

/// A message this near its time counts as delivered, since it may be on its way before another could replace it.
pub(super) const IMMINENT: TimeDelta = TimeDelta::seconds(15);

/// What has happened to the messages that have one id.
#[derive(Default)]
pub(super) struct MessageState {
    /// The message that the server has yet to deliver.
    pub pending: Option<Event>,
    /// When the last message was delivered.
    pub rang_at: Option<Instant>,
    /// When it was last taken off the phone: it was cleared or deleted, or a button was pressed.
    pub dismissed_at: Option<Instant>,
    pub was_deleted: bool,
}

pub(super) struct ServerState {
    pub by_id: HashMap<String, MessageState>,
    /// The time of the poll, by the server's clock.
    pub now: Instant,
    /// `None` if the server holds nothing that shows whether it supports ids.
    pub supports_ids: Option<bool>,
}

impl ServerState {
    pub(super) fn of(poll: &Poll, address: &Address) -> Self {
        let mut by_id: HashMap<String, MessageState> = HashMap::new();
        for event in &poll.events {
            if event.topic != address.topic || event.sequence_id.is_empty() {
                continue;
            }
            let state = by_id.entry(event.sequence_id.clone()).or_default();
            if !event.is_a_message() {
                state.dismissed_at = state.dismissed_at.max(Some(event.time));
                state.was_deleted |= event.is_a_deletion();
            } else if event.time > poll.at {
                state.pending = Some(event.clone());
            } else {
                state.rang_at = state.rang_at.max(Some(event.time));
            }
        }
        for press in presses_in(poll, address) {
            if let Some(state) = by_id.get_mut(press.reply.occurrence) {
                state.dismissed_at = state.dismissed_at.max(Some(press.at));
            }
        }
        Self { by_id, now: poll.at, supports_ids: supports_ids(poll) }
    }

    pub(super) fn pending(&self, id: &str) -> Option<&Event> {
        self.by_id.get(id)?.pending.as_ref()
    }

    /// If a message with this id has been deleted, the last time that one was taken off the phone.
    pub(super) fn deleted_at(&self, id: &str) -> Option<Instant> {
        let state = self.by_id.get(id)?;
        if state.was_deleted { state.dismissed_at } else { None }
    }
}

fn supports_ids(poll: &Poll) -> Option<bool> {
    if poll.events.iter().any(|event| !event.sequence_id.is_empty()) {
        Some(true)
    } else if poll.events.iter().any(|event| event.message == PROBE) {
        // The probe was published with an id, which the server has dropped.
        Some(false)
    } else {
        None
    }
}
