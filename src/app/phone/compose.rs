//! A notification as a message for the phone, with its buttons.

use chrono::TimeDelta;

use super::board::DELAY_OF_REPLIES;
use super::names::{self, Reply};
use crate::base::english::count;
use crate::base::text::{lines, one_line};
use crate::channel::ntfy::{Action, Address, Message};
use crate::channel::{Manner, Notification, WordedNotice};
use crate::phrase;
use crate::reminder::{Call, NoticeKind, Reminder};
use crate::schedule::Span;
use crate::system::config::Config;

/// Firebase carries 4,000 bytes in all.
const MOST_BYTES: usize = 3800;
const MOST_TITLE_BYTES: usize = 200;
const MOST_BODY_BYTES: usize = 700;

/// How many reminders a digest names.
const LISTED: usize = 10;

/// How often a message can be snoozed in a row. Each Snooze holds the whole message that it publishes.
const MOST_SNOOZES: usize = 3;

const USUAL_SNOOZE: Span = Span { months: 0, days: 0, seconds: 600 };

const SILENT: u8 = 2;
const USUAL: u8 = 3;
const URGENT: u8 = 5;

/// One reminder's part in a message.
pub struct Part<'a> {
    pub reminder: &'a Reminder,
    pub call: Call,
    /// Like `due Fri 15 Jan 17:00`.
    pub status: String,
}

pub struct Composer<'a> {
    address: &'a Address,
    has_text: bool,
    snooze: Span,
}

fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(bytes - 3)]) }
}

fn length_of(span: Span) -> TimeDelta {
    TimeDelta::seconds(span.rough_seconds())
}

impl<'a> Composer<'a> {
    pub fn new(address: &'a Address, config: &Config) -> Self {
        // The phone can only count a length from the press, so "tomorrow" is of no use.
        let mut lengths = config.snoozes().into_iter().filter_map(|text| phrase::read_span(&text).ok());
        let snooze = lengths.find(|span| (TimeDelta::seconds(10)..DELAY_OF_REPLIES).contains(&length_of(*span)));
        let has_text = config.ntfy.as_ref().is_some_and(|ntfy| ntfy.text);
        Self { address, has_text, snooze: snooze.unwrap_or(USUAL_SNOOZE) }
    }

    fn message(&self, id: String, title: &str, body: &str, priority: u8) -> Message {
        let (title, message) = (cut(&one_line(title), MOST_TITLE_BYTES), cut(&lines(body), MOST_BODY_BYTES));
        Message { topic: self.address.topic.clone(), sequence_id: id, title, message, priority, ..Message::default() }
    }

    fn name(&self, reminder: &Reminder) -> String {
        if self.has_text { one_line(&reminder.details.message).into() } else { format!("Reminder #{}", reminder.id) }
    }

    /// One reminder's message, or a digest.
    pub fn of_reminders(&self, parts: &[Part]) -> Message {
        let priority = if parts.iter().any(|part| part.reminder.details.urgent) { URGENT } else { USUAL };
        let [Part { reminder, call, status }] = parts else {
            let mut digest =
                self.message(names::of_digest(&self.ids(parts)), &count(parts.len(), "reminder"), "", priority);
            digest.message = self.list(parts);
            // Its Done must not be for any that the user has not seen.
            let is_alike = |part: &Part| part.call.due == parts[0].call.due && part.call.kind != NoticeKind::Warning;
            if parts.len() <= LISTED && parts.iter().all(is_alike) {
                digest.actions.extend(self.done(parts, TimeDelta::zero()));
            }
            return digest;
        };
        let name = self.name(reminder);
        let mut body = vec![status.as_str()];
        body.extend((name.len() > MOST_TITLE_BYTES).then_some(name.as_str()));
        let small_print = reminder.details.small_print().filter(|_| self.has_text);
        body.extend(small_print.as_deref());
        let link = reminder.details.link().filter(|link| self.has_text && link.len() <= MOST_BODY_BYTES);
        let plain = self.message(names::of_call(reminder, call, self.address), &name, &body.join("\n"), priority);
        let mut snoozes =
            if matches!(call.kind, NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed) { MOST_SNOOZES } else { 0 };
        loop {
            let mut message = self.with_buttons(&plain, parts, TimeDelta::zero(), snoozes);
            if let Some(link) = link {
                message.actions.push(Action::opening(link));
            }
            if snoozes <= 1 || message.json().len() <= MOST_BYTES {
                return message;
            }
            snoozes -= 1;
        }
    }

    pub fn ids(&self, parts: &[Part]) -> Vec<String> {
        parts.iter().map(|part| names::of_call(part.reminder, &part.call, self.address)).collect()
    }

    fn list(&self, parts: &[Part]) -> String {
        let mut lines = Vec::new();
        for Part { reminder, status, .. } in parts.iter().take(LISTED) {
            let note = reminder.details.small_print().filter(|_| self.has_text);
            let note = note.map(|note| format!(": {}", cut(&one_line(&note), 50))).unwrap_or_default();
            lines.push(format!("• {}{note} ({})", cut(&self.name(reminder), 80), cut(status, 120)));
        }
        if parts.len() > LISTED {
            lines.push(format!("• and {} more", parts.len() - LISTED));
        }
        lines.join("\n")
    }

    /// Snooze publishes the message again with a delay, so it needs no machine.
    fn with_buttons(&self, plain: &Message, parts: &[Part], snoozed_for: TimeDelta, snoozes: usize) -> Message {
        let mut message = plain.clone();
        message.actions.extend(self.done(parts, snoozed_for));
        if snoozes > 0 {
            let length = length_of(self.snooze);
            let mut again = self.with_buttons(plain, parts, length, snoozes - 1);
            again.delay = Some(format!("{}s", length.num_seconds()));
            message.actions.push(Action::publishing(format!("Snooze {}", self.snooze), &again, self.address));
        }
        message
    }

    fn done(&self, parts: &[Part], snoozed_for: TimeDelta) -> Option<Action> {
        let label = match parts[0].call.kind {
            NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed => "Done",
            NoticeKind::Warning => "Complete it now",
            NoticeKind::HeadsUp | NoticeKind::Summary => return None,
        };
        let mut replies = Vec::new();
        for Part { reminder, call, .. } in parts {
            replies.push(Reply::write(
                &names::of_occurrence(reminder, call, self.address),
                snoozed_for,
                &reminder.origin.uid,
            ));
        }
        Some(Action::publishing(label.into(), &self.reply(replies.join("\n")), self.address))
    }

    /// A message for the topic of the replies. It has no id, so that none replaces another.
    pub fn reply(&self, text: String) -> Message {
        let delay = Some(format!("{}h", DELAY_OF_REPLIES.num_hours()));
        Message { topic: self.address.topic_of_replies(), message: text, priority: USUAL, delay, ..Message::default() }
    }

    /// The summary, a heads-up about several reminders, or an alarm. Each is sent once a day at most, by any machine.
    pub fn of_a_bulletin(&self, notification: &Notification, parts: &[Part], day: &str) -> Message {
        let is_the_summary = notification.manner == Manner::Silent;
        let about = if is_the_summary {
            "summary".into()
        } else {
            notification.title.clone() + &names::of_digest(&self.ids(parts))
        };
        let id = format!("{}{}", names::NOTE, names::digest(&[&about, day]));
        let mut message =
            self.message(id, &notification.title, &notification.body, if is_the_summary { SILENT } else { USUAL });
        if !parts.is_empty() {
            message.message = self.list(parts);
        } else if !self.has_text {
            message.message = "see: nudj doctor".into();
        }
        message
    }
}

impl<'a> Part<'a> {
    /// Of a notification that a tick is sending.
    pub fn told(reminder: &'a Reminder, items: &[WordedNotice], notification: &Notification) -> Self {
        let due = items[0].due.map_or(reminder.origin.created_at, |due| due.to_utc());
        let status: Vec<&str> = items.iter().map(|item| item.status.as_str()).collect();
        Self {
            reminder,
            call: reminder.latest_call(items[0].kind, due, notification.at),
            status: status.join("; next is "),
        }
    }
}
