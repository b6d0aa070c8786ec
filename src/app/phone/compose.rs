//! Writes a notification as a message for the phone, with its buttons.

use chrono::TimeDelta;

use super::ids;
use super::reply::{DELAY_OF_REPLIES, DoneReply};
use crate::base::english::count;
use crate::base::text::{lines, one_line};
use crate::channel::ntfy::{Action, Address, Message};
use crate::channel::{MOST_LISTED, Manner, Notification, joined_status};
use crate::phrase;
use crate::reminder::{NoticeKind, Reminder, TimedNotice};
use crate::schedule::Span;
use crate::system::config::Config;

/// Firebase carries 4,000 bytes in all.
const MOST_BYTES: usize = 3800;
const MOST_TITLE_BYTES: usize = 200;
const MOST_BODY_BYTES: usize = 700;

/// How often a message can be snoozed in a row. Each Snooze button holds the whole message that it publishes.
const MOST_SNOOZES: usize = 3;

const USUAL_SNOOZE: Span = Span { months: 0, days: 0, seconds: 600 };

// These are ntfy's priorities.
const SILENT: u8 = 2;
const USUAL: u8 = 3;
const URGENT: u8 = 5;

/// One reminder's share of a message. A sync makes these for times that are still to come, which have no notification
/// yet.
pub(super) struct MessagePart<'a> {
    pub reminder: &'a Reminder,
    pub timed: TimedNotice,
    /// Like `due Fri 15 Jan 17:00`.
    pub status: String,
}

/// A part for each reminder of a notification that a tick is sending.
pub(super) fn parts_of<'a>(notification: &Notification<'a>) -> Vec<MessagePart<'a>> {
    let mut parts = Vec::with_capacity(notification.reminders.len());
    for (reminder, notices) in &notification.reminders {
        let timed = reminder.timed_notice(notices[0].kind, notices[0].due_or_added(reminder), notification.at);
        parts.push(MessagePart { reminder, timed, status: joined_status(notices) });
    }
    parts
}

pub(super) struct Composer<'a> {
    address: &'a Address,
    /// Whether the config file lets the messages, notes and links of reminders go to the server.
    may_send_text: bool,
    snooze: Span,
}

impl<'a> Composer<'a> {
    pub(super) fn new(address: &'a Address, config: &Config) -> Self {
        let may_send_text = config.ntfy.as_ref().is_some_and(|ntfy| ntfy.text);
        Self { address, may_send_text, snooze: snooze_length(config) }
    }

    /// One reminder's message, or a digest.
    pub(super) fn of_reminders(&self, parts: &[MessagePart]) -> Message {
        let priority = if parts.iter().any(|part| part.reminder.details.urgent) { URGENT } else { USUAL };
        match parts {
            [only] => self.single(only, priority),
            _ => self.digest(parts, priority),
        }
    }

    /// The summary, a heads-up about several reminders, or an alarm. Its id depends on `day`, so that machines can tell
    /// whether one of them has sent it today.
    pub(super) fn of_a_bulletin(&self, notification: &Notification, parts: &[MessagePart], day: &str) -> Message {
        let is_the_summary = notification.manner == Manner::Silent;
        let about = if is_the_summary {
            "summary".into()
        } else {
            notification.title.clone() + &ids::of_digest(&self.ids(parts))
        };
        let id = format!("{}{}", ids::NOTE_PREFIX, ids::hash(&[&about, day]));
        let priority = if is_the_summary { SILENT } else { USUAL };
        let mut message = self.plain(id, &notification.title, &notification.body, priority);
        if !parts.is_empty() {
            message.message = self.list(parts);
        } else if !self.may_send_text {
            message.message = "see: nudj doctor".into();
        }
        message
    }

    /// A message for the topic of the replies. It has no id, so that none replaces another.
    pub(super) fn reply(&self, text: String) -> Message {
        let delay = Some(format!("{}h", DELAY_OF_REPLIES.num_hours()));
        Message { topic: self.address.topic_of_replies(), message: text, priority: USUAL, delay, ..Message::default() }
    }

    /// The id that each part would have as a message by itself.
    pub(super) fn ids(&self, parts: &[MessagePart]) -> Vec<String> {
        parts.iter().map(|part| ids::of_notice(part.reminder, &part.timed, self.address)).collect()
    }

    fn single(&self, part: &MessagePart, priority: u8) -> Message {
        let MessagePart { reminder, timed, status } = part;
        let title = self.name(reminder);
        let mut body = status.clone();
        // A title that has to be cut is repeated in the body.
        if title.len() > MOST_TITLE_BYTES {
            body += &format!("\n{title}");
        }
        if let Some(small_print) = self.small_print(reminder) {
            body += &format!("\n{small_print}");
        }
        let plain = self.plain(ids::of_notice(reminder, timed, self.address), &title, &body, priority);
        let mut snoozes = match timed.kind {
            NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed => MOST_SNOOZES,
            NoticeKind::Warning | NoticeKind::HeadsUp | NoticeKind::Summary => 0,
        };
        // A message that is too long loses snoozes until it fits, but it always keeps one.
        loop {
            let mut message = self.with_buttons(&plain, part, TimeDelta::zero(), snoozes);
            if let Some(link) = reminder.details.link()
                && self.may_send_text
                && link.len() <= MOST_BODY_BYTES
            {
                message.actions.push(Action::opening(link));
            }
            if snoozes <= 1 || message.json().len() <= MOST_BYTES {
                return message;
            }
            snoozes -= 1;
        }
    }

    fn digest(&self, parts: &[MessagePart], priority: u8) -> Message {
        let mut digest = self.plain(ids::of_digest(&self.ids(parts)), &count(parts.len(), "reminder"), "", priority);
        digest.message = self.list(parts);
        // Done must not answer a reminder that the digest does not name.
        let are_all_named = parts.len() <= MOST_LISTED;
        let are_due_together =
            parts.iter().all(|part| part.timed.due == parts[0].timed.due && part.timed.kind != NoticeKind::Warning);
        if are_all_named
            && are_due_together
            && let Some(done) = self.done_button(parts, TimeDelta::zero())
        {
            digest.actions.push(done);
        }
        digest
    }

    /// A message with no buttons.
    fn plain(&self, id: String, title: &str, body: &str, priority: u8) -> Message {
        Message {
            topic: self.address.topic.clone(),
            sequence_id: id,
            title: cut(&one_line(title), MOST_TITLE_BYTES),
            message: cut(&lines(body), MOST_BODY_BYTES),
            priority,
            ..Message::default()
        }
    }

    fn name(&self, reminder: &Reminder) -> String {
        if self.may_send_text {
            one_line(&reminder.details.message).into()
        } else {
            format!("Reminder #{}", reminder.id)
        }
    }

    fn small_print(&self, reminder: &Reminder) -> Option<String> {
        if self.may_send_text { reminder.details.small_print() } else { None }
    }

    /// The body of a digest, with a line for each reminder.
    fn list(&self, parts: &[MessagePart]) -> String {
        let mut lines = Vec::new();
        for MessagePart { reminder, status, .. } in parts.iter().take(MOST_LISTED) {
            let note = match self.small_print(reminder) {
                Some(text) => format!(": {}", cut(&one_line(&text), 50)),
                None => String::new(),
            };
            lines.push(format!("• {}{note} ({})", cut(&self.name(reminder), 80), cut(status, 120)));
        }
        if parts.len() > MOST_LISTED {
            lines.push(format!("• and {} more", parts.len() - MOST_LISTED));
        }
        lines.join("\n")
    }

    /// Adds Done and Snooze to a message, so that it can be snoozed `snoozes` times in a row.
    ///
    /// Snooze needs no machine, because the button itself publishes the message again with a delay. It therefore holds
    /// that next message whole, whose own Snooze holds the one after, and so on. `snoozed_for` is the delay that a
    /// message is published with, and is zero for the outermost.
    fn with_buttons(&self, plain: &Message, part: &MessagePart, snoozed_for: TimeDelta, snoozes: usize) -> Message {
        let mut message = plain.clone();
        if let Some(done) = self.done_button(std::slice::from_ref(part), snoozed_for) {
            message.actions.push(done);
        }
        if snoozes > 0 {
            let length = length_of(self.snooze);
            let mut again = self.with_buttons(plain, part, length, snoozes - 1);
            again.delay = Some(format!("{}s", length.num_seconds()));
            message.actions.push(Action::publishing(format!("Snooze {}", self.snooze), &again, self.address));
        }
        message
    }

    fn done_button(&self, parts: &[MessagePart], snoozed_for: TimeDelta) -> Option<Action> {
        let label = match parts[0].timed.kind {
            NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed => "Done",
            NoticeKind::Warning => "Complete it now",
            NoticeKind::HeadsUp | NoticeKind::Summary => return None,
        };
        let mut replies = Vec::new();
        for MessagePart { reminder, timed, .. } in parts {
            let occurrence = ids::of_occurrence(reminder, timed, self.address);
            replies.push(DoneReply::write(&occurrence, snoozed_for, &reminder.origin.uid));
        }
        Some(Action::publishing(label.into(), &self.reply(replies.join("\n")), self.address))
    }
}

/// The first of the config file's snoozes that the server takes as a delay. The phone can only count a length from the
/// press, so a time like "tomorrow" is of no use.
fn snooze_length(config: &Config) -> Span {
    for text in config.snoozes() {
        if let Ok(span) = phrase::read_span(&text)
            && (TimeDelta::seconds(10)..DELAY_OF_REPLIES).contains(&length_of(span))
        {
            return span;
        }
    }
    USUAL_SNOOZE
}

fn length_of(span: Span) -> TimeDelta {
    TimeDelta::seconds(span.rough_seconds())
}

/// Shortens a text to a number of bytes, of which the ellipsis takes three.
fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(bytes - 3)]) }
}
