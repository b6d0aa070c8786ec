//! Puts into words how two versions of a reminder differ.

use crate::base::english::list;
use crate::base::text::{one_line, shorten};
use crate::phrase::describe;
use crate::reminder::{Field, Reminder};
use crate::zone::Viewpoint;

/// What `this` has and `other` has not, each like `the message "Pay rent"`.
pub(super) fn differences(this: &Reminder, other: &Reminder, view: &Viewpoint) -> Vec<String> {
    let mut all = Vec::new();
    for (ours, theirs) in facts(this, view).into_iter().zip(facts(other, view)) {
        if ours != theirs {
            all.push(shorten(&one_line(&ours), 200).into_owned());
        }
    }
    all
}

/// Everything that is compared, always in the same order.
fn facts(reminder: &Reminder, view: &Viewpoint) -> Vec<String> {
    let mut facts = Vec::new();
    for field in &Field::COMMON {
        facts.push(field_in_words(field, reminder, view));
    }
    facts.push(field_in_words(&Field::Tag(String::new()), reminder, view));
    facts.push(named("state", reminder.state(view.now).to_string()));
    let waiting = reminder.waiting().map(|waiting| view.instant(waiting.due));
    facts.push(named("waiting occurrence", waiting.unwrap_or_default()));
    facts
}

/// A field with its value, like `the message "Pay rent"` or `no note`. For any one tag, it lists all the tags.
pub(super) fn field_in_words(field: &Field, reminder: &Reminder, view: &Viewpoint) -> String {
    let details = &reminder.details;
    match field {
        Field::Message => named("message", quoted(&details.message)),
        Field::Note => named("note", details.note.as_deref().map(quoted).unwrap_or_default()),
        Field::Url => named("url", details.url.clone().unwrap_or_default()),
        Field::Location => named("location", details.location.as_deref().map(quoted).unwrap_or_default()),
        Field::Urgent if details.urgent => "the mark urgent".into(),
        Field::Urgent => "no mark as urgent".into(),
        Field::Warnings => named("warnings", list(details.warn.iter().map(|lead| lead.english()), "and")),
        Field::Nag => match (details.nag, details.nag_limit) {
            (Some(nag), Some(limit)) => format!("the nag every {}, at most {limit} times", nag.english()),
            (Some(nag), None) => format!("the nag every {}", nag.english()),
            (None, _) => "no nag".into(),
        },
        Field::Expiry => match details.expire {
            Some(expiry) => format!("the expiry after {}", expiry.english()),
            None => "no expiry".into(),
        },
        Field::Channels => named("channels", list(&details.via, "and")),
        Field::Schedule => {
            named("schedule", quoted(&describe(reminder.schedule(), reminder.zone(), view.now, view.clock_format)))
        }
        Field::Tag(_) => named("tags", details.tags.join(", ")),
        Field::PutBack => String::new(),
    }
}

fn named(what: &str, value: String) -> String {
    if value.is_empty() { format!("no {what}") } else { format!("the {what} {value}") }
}

fn quoted(text: &str) -> String {
    format!("\"{text}\"")
}
