//! What a notification says.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::Item;
use crate::base::english::count;
use crate::base::text::{fingerprint, lines, one_line, shorten};
use crate::reminder::{Aim, Kind, Reminder, ReminderId};
use crate::zone::{DAY, Instant};

/// How many reminders a digest lists by name.
const LISTED: usize = 10;

/// The occurrence that a notification is about, for its buttons.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub id: ReminderId,
    pub uid: String,
    pub kind: Kind,
    pub due: Instant,
}

impl Subject {
    pub fn aim(&self) -> Option<Aim> {
        self.kind.aim(self.due)
    }
}

/// The title is one line, and neither it nor the body has other control characters.
#[derive(Debug, Default)]
pub struct Notification<'a> {
    pub title: String,
    pub body: String,
    pub urgent: bool,
    pub at: Instant,
    pub items: Vec<&'a Item>,
    /// With the items of each.
    reminders: Vec<(&'a Reminder, &'a [Item])>,
}

impl<'a> Notification<'a> {
    /// One reminder's notification, or a digest of several. The reminders are as they will be once it is delivered.
    pub fn new(reminders: Vec<(&'a Reminder, &'a [Item])>, at: Instant) -> Self {
        let items: Vec<&Item> = reminders.iter().flat_map(|(_, items)| *items).collect();
        let (title, body) = match reminders[..] {
            [(only, items)] => (one_line(&only.details.message).into(), single_body(items)),
            _ => (count(reminders.len(), "reminder"), digest_body(&items)),
        };
        Self { title, body, urgent: items.iter().any(|item| item.urgent), at, items, reminders }
    }

    /// One about no reminder.
    pub fn plain(title: &str, body: &str, at: Instant) -> Self {
        Self { title: one_line(title).into(), body: lines(body), at, ..Self::default() }
    }

    /// The first messages of a digest, on one line.
    pub(super) fn names(&self) -> Option<String> {
        let name = |(reminder, _): &(&Reminder, _)| shorten(&one_line(&reminder.details.message), 30).into_owned();
        (self.reminders.len() > 1).then(|| self.reminders.iter().take(LISTED).map(name).collect::<Vec<_>>().join(", "))
    }

    /// Which nag of its occurrence this is, for one that is nothing else.
    pub(super) fn nag_number(&self) -> Option<u32> {
        let nags = |(reminder, items): &(&Reminder, &[Item])| reminder.waiting().filter(|_| items[0].kind == Kind::Nag);
        Some(nags(self.reminders.first()?)?.nags)
    }

    pub(super) fn subjects(&self) -> Vec<Subject> {
        let subject = |(reminder, items): &(&Reminder, &[Item])| {
            let Item { id, kind, due, .. } = items[0];
            Some(Subject { id, uid: reminder.origin.uid.clone(), kind, due: due?.to_utc() })
        };
        self.reminders.iter().filter_map(subject).collect()
    }

    /// How long until each of its reminders has another notification, if that is within a day.
    pub(super) fn superseded_in(&self) -> Option<TimeDelta> {
        let wait =
            |reminder: &Reminder| reminder.next_notice(self.at).map(|at| at - self.at).filter(|wait| *wait <= DAY);
        self.reminders.iter().try_fold(None, |longest, (each, _)| Some(longest.max(Some(wait(each)?))))?
    }

    /// A name that the nags of one reminder share, and so do all digests of nags.
    pub(super) fn nag_tag(&self) -> Option<String> {
        let name = match self.reminders[..] {
            [] => return None,
            [(only, _)] => &only.origin.uid,
            _ => "digest",
        };
        let all_nag = self.reminders.iter().all(|(reminder, _)| reminder.details.nag.is_some());
        all_nag.then(|| format!("nudj-{}", fingerprint(name.as_bytes())))
    }
}

/// The id is in the body because KDE drops a notification whose text equals one sent within a second.
fn single_body(items: &[Item]) -> String {
    let Item { id, kind, note, .. } = &items[0];
    let note = note.as_deref().map(|note| lines(note) + "\n").unwrap_or_default();
    let status: Vec<&str> = items.iter().map(|item| item.status.as_str()).collect();
    let commands = match kind {
        Kind::HeadsUp => String::new(),
        Kind::Warning => format!("\nnudj done {id} --early · nudj snooze {id}"),
        Kind::Due | Kind::Nag | Kind::Snoozed => format!("\nnudj done {id} · nudj snooze {id}"),
    };
    format!("{note}#{id} {}{commands}", status.join("; next is "))
}

fn digest_body(items: &[&Item]) -> String {
    let line = |item: &&Item| format!("#{} {} ({})\n", item.id, shorten(&one_line(&item.message), 80), item.status);
    let mut body: String = items.iter().take(LISTED).map(line).collect();
    if items.len() > LISTED {
        body += &format!("and {} more: see nudj history\n", items.len() - LISTED);
    }
    body + "nudj done ID · nudj snooze ID"
}
