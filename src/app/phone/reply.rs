//! What the buttons on the phone publish, and how a press is read back from a poll.
//!
//! Done publishes a line of text to the topic of the replies. Snooze publishes the whole message again to the main
//! topic, with a delay.

use chrono::{NaiveDateTime, TimeDelta};

use super::ids;
use crate::channel::ntfy::{Address, Event, Poll};
use crate::schedule::Moment;
use crate::zone::Instant;

/// A reply is published with this delay so that the server keeps it for 84 hours and not 12. A poll lists it at once
/// all the same.
pub(super) const DELAY_OF_REPLIES: TimeDelta = TimeDelta::hours(72);

/// One line of what Done publishes, like `done 1f0c5be27a9d3c44-20270113T080000 0 9b1e0a77c2d45f38`.
pub(super) struct DoneReply<'a> {
    /// The id of the occurrence.
    pub occurrence: &'a str,
    /// In a message that Snooze has published, this is the length of that snooze. Otherwise it is zero.
    snoozed_for: TimeDelta,
    /// A hash of the rest of the line and the uid, so that only a reply which nudj has offered counts.
    checksum: &'a str,
}

/// A press of a button, for one reminder.
pub(super) struct Press<'a> {
    pub event_id: &'a str,
    pub reply: DoneReply<'a>,
    pub at: Instant,
    /// The end of the snooze, if the button was Snooze.
    pub snoozed_until: Option<Instant>,
}

impl<'a> DoneReply<'a> {
    pub(super) fn write(occurrence: &str, snoozed_for: TimeDelta, uid: &str) -> String {
        let text = format!("done {occurrence} {}", snoozed_for.num_seconds());
        format!("{text} {}", ids::hash(&[uid, &text]))
    }

    fn read(line: &'a str) -> Option<Self> {
        let words: Vec<&str> = line.split(' ').collect();
        let ["done", occurrence, digits, checksum] = words[..] else { return None };
        let seconds: u32 = digits.parse().ok()?;
        // A number like `+0` or `00` parses, but is not what nudj has written.
        if seconds.to_string() != digits {
            return None;
        }
        Some(Self { occurrence, snoozed_for: TimeDelta::seconds(seconds.into()), checksum })
    }

    pub(super) fn was_offered_for(&self, uid: &str) -> bool {
        let offered = Self::write(self.occurrence, self.snoozed_for, uid);
        offered.rsplit(' ').next() == Some(self.checksum)
    }

    pub(super) fn due(&self) -> Option<Moment> {
        let (_, text) = self.occurrence.split_once('-')?;
        let time = NaiveDateTime::parse_from_str(text.trim_end_matches('Z'), "%Y%m%dT%H%M%S").ok()?;
        Some(if text.ends_with('Z') { Moment::Instant(time.and_utc()) } else { Moment::Wall(time) })
    }
}

/// Whether the Snooze button has published a message, and not a machine.
pub(super) fn is_a_snooze(event: &Event) -> bool {
    snooze_in(event).is_some()
}

/// If the Snooze button has published a message, this is the reply inside its Done button, which gives the occurrence
/// and the length of the snooze.
fn snooze_in(event: &Event) -> Option<DoneReply<'_>> {
    let done_button = event.actions.first()?;
    let (_, rest) = done_button.body.split_once(r#""message":""#)?;
    let reply = DoneReply::read(rest.split('"').next()?)?;
    if reply.snoozed_for.is_zero() { None } else { Some(reply) }
}

/// The presses that a poll shows, oldest first. Their checksums are not checked here.
///
/// The server gives only the time at which it delivers a message, so the time of a press is that less the delay.
pub(super) fn presses_in<'a>(poll: &'a Poll, address: &Address) -> Vec<Press<'a>> {
    let mut presses = Vec::new();
    for event in &poll.events {
        if !event.is_a_message() {
            continue;
        }
        if event.topic == address.topic {
            let Some(reply) = snooze_in(event) else { continue };
            let at = event.time - reply.snoozed_for;
            presses.push(Press { event_id: &event.id, reply, at, snoozed_until: Some(event.time) });
        } else {
            // The Done of a digest has a line for each reminder. If any line is not a reply, none counts.
            let replies: Option<Vec<DoneReply>> = event.message.lines().map(DoneReply::read).collect();
            let Some(replies) = replies else { continue };
            let at = event.time - DELAY_OF_REPLIES;
            for reply in replies {
                presses.push(Press { event_id: &event.id, reply, at, snoozed_until: None });
            }
        }
    }
    presses.sort_by_key(|press| press.at);
    presses
}
