//! What a notification says.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, TimeDelta};
use serde::Serialize;

use crate::base::english::{count, month, ordinal};
use crate::base::text::{lines, one_line, shorten};
use crate::reminder::{Kind, MAX_MISSED, Notice, Reminder, ReminderId};
use crate::schedule::Lacking;
use crate::zone::{DAY, Viewpoint};

/// How many reminders a digest lists by name.
const LISTED: usize = 10;

/// One occurrence, as stdout and a command's input carry it.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub id: ReminderId,
    pub message: String,
    pub due: Option<DateTime<FixedOffset>>,
    pub missed: u32,
    pub kind: Kind,
    pub note: Option<String>,
    pub urgent: bool,
    /// Like `due Fri 15 Jan 17:00, 3 missed`.
    #[serde(skip)]
    pub status: String,
}

impl Item {
    /// The reminder is as it will be once the notice is delivered.
    pub fn new(reminder: &Reminder, notice: &Notice, view: &Viewpoint) -> Self {
        let due = view.instant(notice.due);
        let lacking = notice.lacking.map(|lacking| heads_up(lacking, reminder, view));
        let mut status = match notice.kind {
            Kind::Due => format!("due {due}"),
            Kind::Warning => format!("due {}, {due}", view.relative(notice.due)),
            Kind::Nag => format!("still waiting, due {due}"),
            Kind::Snoozed => format!("snoozed, due {due}"),
            Kind::HeadsUp => String::new(),
        };
        match notice.missed() {
            0 => {}
            MAX_MISSED => status += &format!(", {MAX_MISSED} or more missed before"),
            missed => status += &format!(", {missed} missed before"),
        }
        if let Some(lacking) = lacking {
            status = if status.is_empty() { lacking } else { format!("{status}; {lacking}") };
        }
        Self {
            id: reminder.id,
            message: reminder.details.message.clone(),
            due: Some(view.zone.local(notice.due)),
            missed: notice.missed(),
            kind: notice.kind,
            note: reminder.details.note.clone(),
            urgent: reminder.details.urgent,
            status,
        }
    }
}

/// Like `February has no 31st; next 31 March`.
fn heads_up(lacking: Lacking, reminder: &Reminder, view: &Viewpoint) -> String {
    let next = reminder.forecast(view.now).next().map(|at| view.zone.wall(at));
    let (cause, next) = match lacking {
        Lacking::Day { day, stand_in } => {
            let spell = |date: NaiveDate| {
                let year = if date.year() == view.today().year() { String::new() } else { format!(" {}", date.year()) };
                format!("{} {}{year}", date.day(), month(date.month()))
            };
            (format!("{} has no {}", month(stand_in.month()), ordinal(day)), next.map(|next| spell(next.date())))
        }
        Lacking::Time(wall) => {
            (format!("the clocks jumped over {}", view.wall(wall)), next.map(|next| view.wall(next)))
        }
    };
    next.map_or_else(|| cause.clone(), |next| format!("{cause}; next {next}"))
}

/// The title is one line, and neither it nor the body has other control characters.
#[derive(Debug, Default)]
pub struct Notification {
    pub title: String,
    pub body: String,
    pub urgent: bool,
    /// Without this it stays until dismissed.
    pub expires: Option<TimeDelta>,
    /// A server that can will replace an earlier notification with the same tag.
    pub tag: Option<String>,
    pub items: Vec<Item>,
}

impl Notification {
    /// One reminder's notification, or a digest of several. The reminders are as they will be once it is delivered.
    pub fn new<'a>(batch: impl Iterator<Item = (&'a Reminder, &'a [Notice])> + Clone, view: &Viewpoint) -> Self {
        let items: Vec<Item> = batch
            .clone()
            .flat_map(|(reminder, notices)| notices.iter().map(|notice| Item::new(reminder, notice, view)))
            .collect();
        let mut reminders = batch.map(|(reminder, _)| reminder);
        // Sticky notifications pile up, so one goes when its reminder's next comes, if that is within a day.
        let superseded =
            |reminder: &Reminder| reminder.next_notice(view.now).map(|at| at - view.now).filter(|wait| *wait <= DAY);
        let expires =
            reminders.clone().try_fold(TimeDelta::zero(), |longest, each| Some(longest.max(superseded(each)?)));
        let all_nag = reminders.clone().all(|reminder| reminder.details.nag.is_some());
        let (title, body, tag) = match (reminders.next(), reminders.count()) {
            (Some(only), 0) => (one_line(&only.details.message).into(), single_body(&items), only.origin.uid.as_str()),
            (_, others) => (count(others + 1, "reminder"), digest_body(&items), "digest"),
        };
        let tag = all_nag.then(|| format!("nudj-{}", crate::base::text::fingerprint(tag.as_bytes())));
        Self { title, body, urgent: items.iter().any(|item| item.urgent), expires, tag, items }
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

fn digest_body(items: &[Item]) -> String {
    let line = |item: &Item| format!("#{} {} ({})\n", item.id, shorten(&one_line(&item.message), 80), item.status);
    let mut body: String = items.iter().take(LISTED).map(line).collect();
    if items.len() > LISTED {
        body += &format!("and {} more: see nudj history\n", items.len() - LISTED);
    }
    body + "nudj done ID · nudj snooze ID"
}
