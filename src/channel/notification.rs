//! What a notification says.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::WordedNotice;
use crate::base::english::count;
use crate::base::text::{fingerprint, lines, one_line, shorten};
use crate::reminder::{NoticeKind, Reminder, ReminderId};
use crate::zone::{DAY, Instant};

/// How many reminders a digest lists by name.
const LISTED: usize = 10;

/// How much room a body may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    Ample,
    /// Three popups have to fit a laptop's screen.
    Popup,
    /// On a screen 900 pixels high, Plasma holds back a third popup behind a digest of eight lines.
    Cramped,
}

impl Room {
    /// How many reminders of a digest have a line of their own, and how many are named in all.
    fn of_a_digest(self, items: &[&WordedNotice]) -> (usize, usize) {
        match self {
            Self::Ample => (LISTED, LISTED),
            Self::Popup => (4, LISTED),
            // Its Done must not be for any that the user has never seen.
            Self::Cramped if items.iter().all(|item| item.kind == NoticeKind::Due) => (3, LISTED),
            Self::Cramped => (3, 4),
        }
    }
}

/// The occurrence that a notification is about, for its buttons.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub id: ReminderId,
    pub uid: String,
    pub kind: NoticeKind,
    pub due: Instant,
    /// A miss, or a heads-up that needs no answer, is not.
    pub is_answerable: bool,
}

/// How much attention a notification asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    #[default]
    Aloud,
    Silent,
    /// It says only what the user has seen, and takes the place of popups that say the same.
    Unannounced,
}

/// The title is one line, and neither it nor the body has other control characters.
#[derive(Debug, Default)]
pub struct Notification<'a> {
    pub title: String,
    pub body: String,
    pub urgent: bool,
    pub manner: Manner,
    /// It is the summary or the heads-up about the zone, which name reminders and are no occurrence of any.
    pub is_bulletin: bool,
    /// The number that its popup goes by in the store.
    pub popup: i64,
    pub at: Instant,
    pub items: Vec<&'a WordedNotice>,
    /// With the items of each.
    pub reminders: Vec<(&'a Reminder, &'a [WordedNotice])>,
}

impl<'a> Notification<'a> {
    /// One reminder's notification, or a digest of several. The reminders are as they will be once it is delivered.
    pub fn new(reminders: Vec<(&'a Reminder, &'a [WordedNotice])>, at: Instant) -> Self {
        let items: Vec<&WordedNotice> = reminders.iter().flat_map(|(_, items)| *items).collect();
        let (title, body) = match reminders[..] {
            [(only, items)] => (one_line(&only.details.message).into(), single_body(items, Room::Ample)),
            _ => (count(reminders.len(), "reminder"), digest_body(&items, Room::Ample)),
        };
        let (urgent, popup) = (items.iter().any(|item| item.urgent), uuid::Uuid::new_v4().as_u64_pair().1 as i64);
        Self { title, body, urgent, popup, at, items, reminders, ..Self::default() }
    }

    /// The same as a bulletin, which is never urgent.
    pub fn into_a_bulletin(self, title: &str, manner: Manner) -> Self {
        let body = digest_body(&self.items, Room::Ample);
        Self { title: title.to_owned(), body, urgent: false, manner, is_bulletin: true, ..self }
    }

    /// One about no reminder.
    pub fn plain(title: &str, body: &str, at: Instant) -> Self {
        Self { title: one_line(title).into(), body: lines(body), at, ..Self::default() }
    }

    pub(super) fn body_in(&self, room: Room) -> String {
        match self.reminders[..] {
            [] => self.body.clone(),
            [(_, items)] if !self.is_bulletin => single_body(items, room),
            _ => digest_body(&self.items, room),
        }
    }

    /// What its Open button opens. Only one about a single reminder has that.
    pub(super) fn link(&self) -> Option<&str> {
        match self.reminders[..] {
            [(only, _)] => only.details.link(),
            _ => None,
        }
    }

    /// The first messages of a digest, on one line.
    pub(super) fn names(&self) -> Option<String> {
        let name = |(reminder, _): &(&Reminder, _)| shorten(&one_line(&reminder.details.message), 30).into_owned();
        (self.reminders.len() > 1).then(|| self.reminders.iter().take(LISTED).map(name).collect::<Vec<_>>().join(" · "))
    }

    /// Which nag of its occurrence this is, for one that is nothing else.
    pub(super) fn nag_number(&self) -> Option<u32> {
        let nags = |(reminder, items): &(&Reminder, &[WordedNotice])| {
            reminder.waiting().filter(|_| items[0].kind == NoticeKind::Nag)
        };
        Some(nags(self.reminders.first()?)?.nags).filter(|nags| *nags > 0)
    }

    pub(super) fn subjects(&self) -> Vec<Subject> {
        let subject = |(reminder, items): &(&Reminder, &[WordedNotice])| {
            let WordedNotice { id, kind, due, .. } = items[0];
            let due = due.map_or(reminder.origin.created_at, |due| due.to_utc());
            let is_answerable = match kind {
                NoticeKind::HeadsUp | NoticeKind::Summary => reminder.awaits(kind.aim(due), self.at),
                _ => true,
            };
            Some(Subject { id, uid: reminder.origin.uid.clone(), kind, due, is_answerable })
        };
        self.reminders.iter().filter_map(subject).collect()
    }

    /// How long until each of its reminders has another notification, if that is within a day.
    pub(super) fn superseded_in(&self) -> Option<TimeDelta> {
        // What is about no reminder is said again each day for as long as it is true.
        if self.reminders.is_empty() || self.is_bulletin {
            return Some(DAY);
        }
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
fn single_body(items: &[WordedNotice], room: Room) -> String {
    let WordedNotice { id, kind, small_print: note, .. } = &items[0];
    let note = note.as_deref().map(|note| lines(note) + "\n").unwrap_or_default();
    let status: Vec<&str> = items.iter().map(|item| item.status.as_str()).collect();
    let commands = match kind {
        _ if room == Room::Cramped => String::new(),
        NoticeKind::HeadsUp | NoticeKind::Summary => String::new(),
        NoticeKind::Warning => format!("\nnudj done {id} --early · nudj snooze {id}"),
        NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed => format!("\nnudj done {id} · nudj snooze {id}"),
    };
    let status = status.join("; next is ");
    if items[0].is_late {
        format!("{status}\n{note}#{id}{}", commands.replace('\n', " · "))
    } else {
        format!("{note}#{id} {status}{commands}")
    }
}

/// Each line starts with a mark, because GNOME runs them together.
fn digest_body(items: &[&WordedNotice], room: Room) -> String {
    let (in_full, named) = room.of_a_digest(items);
    let mut lines = Vec::new();
    for WordedNotice { id, message, small_print: note, status, kind, .. } in items.iter().take(in_full) {
        let note = note.as_deref().map(|note| format!(": {}", shorten(&one_line(note), 80))).unwrap_or_default();
        let status =
            if room == Room::Cramped && *kind == NoticeKind::Nag { String::new() } else { format!(" ({status})") };
        lines.push(format!("• #{id} {}{note}{status}", shorten(&one_line(message), 80)));
    }
    let name = |item: &&WordedNotice| format!("#{} {}", item.id, shorten(&one_line(&item.message), 30));
    let mut rest: Vec<String> = items.iter().take(named).skip(in_full).map(name).collect();
    if items.len() > named {
        rest.push(format!("and {} more: see nudj list", items.len() - named));
    }
    if !rest.is_empty() {
        lines.push(format!("• {}", rest.join(" · ")));
    }
    match items.iter().filter(|item| item.kind == NoticeKind::Summary && item.missed > 0).count() {
        0 if room == Room::Cramped => {}
        0 => lines.push("nudj done ID · nudj snooze ID".into()),
        misses if misses == items.len() => lines.push("if one was done: nudj done ID DATE".into()),
        _ => lines.push("nudj done ID · for a missed one: nudj done ID DATE".into()),
    }
    lines.join("\n")
}
