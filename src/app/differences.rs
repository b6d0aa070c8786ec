//! Names what one version of a reminder has, and another has not.

use crate::base::english::list;
use crate::base::text::{one_line, shorten};
use crate::phrase::describe;
use crate::reminder::{Details, Reminder};
use crate::schedule::Schedule;
use crate::zone::{Viewpoint, Zone};

/// Each is like `the message "Pay rent"`, and is as `this` has it.
pub fn differences(this: &Reminder, other: &Reminder, view: &Viewpoint) -> Vec<String> {
    let (ours, theirs) = (facts(this, view), facts(other, view));
    let mut all: Vec<String> =
        ours.into_iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).map(|(ours, _)| ours).collect();
    all.iter_mut().for_each(|fact| *fact = shorten(&one_line(fact), 200).into_owned());
    all
}

fn facts(reminder: &Reminder, view: &Viewpoint) -> [String; 11] {
    let DetailsInWords { message, note, tags, warnings, nag, expiry, channels, urgent } =
        DetailsInWords::of(&reminder.details);
    let schedule = schedule_in_words(reminder.schedule(), reminder.zone(), view);
    let state = named("state", reminder.state(view.now).to_string());
    let waiting = reminder.waiting().map(|fired| view.instant(fired.due)).unwrap_or_default();
    [
        message,
        note,
        schedule,
        tags,
        warnings,
        nag,
        expiry,
        channels,
        urgent,
        state,
        named("waiting occurrence", waiting),
    ]
}

/// Each in full, like `the message "Pay rent"` or `no note`.
pub struct DetailsInWords {
    pub message: String,
    pub note: String,
    pub tags: String,
    pub warnings: String,
    pub nag: String,
    pub expiry: String,
    pub channels: String,
    pub urgent: String,
}

impl DetailsInWords {
    pub fn of(details: &Details) -> Self {
        let limit = details.nag_limit.map(|limit| format!(", at most {limit} times")).unwrap_or_default();
        Self {
            message: named("message", quoted(&details.message)),
            note: named("note", details.note.as_deref().map(quoted).unwrap_or_default()),
            tags: named("tags", details.tags.join(", ")),
            warnings: named("warnings", list(details.warn.iter().map(|lead| lead.english()), "and")),
            nag: named("nag", details.nag.map(|nag| format!("every {}{limit}", nag.english())).unwrap_or_default()),
            expiry: named("expiry", details.expire.map(|it| format!("after {}", it.english())).unwrap_or_default()),
            channels: named("channels", list(&details.via, "and")),
            urgent: if details.urgent { "the mark urgent" } else { "no mark as urgent" }.into(),
        }
    }
}

pub fn schedule_in_words(schedule: &Schedule, zone: &Zone, view: &Viewpoint) -> String {
    named("schedule", quoted(&describe(schedule, zone, view.now, view.dial)))
}

fn named(what: &str, value: String) -> String {
    if value.is_empty() { format!("no {what}") } else { format!("the {what} {value}") }
}

fn quoted(text: &str) -> String {
    format!("\"{text}\"")
}
