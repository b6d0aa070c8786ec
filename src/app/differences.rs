//! Names what one version of a reminder has, and another has not.

use crate::base::english::list;
use crate::base::text::{one_line, shorten};
use crate::phrase::describe;
use crate::reminder::{Field, Reminder};
use crate::zone::Viewpoint;

/// Each is like `the message "Pay rent"`, and is as `this` has it.
pub fn differences(this: &Reminder, other: &Reminder, view: &Viewpoint) -> Vec<String> {
    let mut all = Vec::new();
    for (ours, theirs) in facts(this, view).into_iter().zip(facts(other, view)) {
        if ours != theirs {
            all.push(shorten(&one_line(&ours), 200).into_owned());
        }
    }
    all
}

fn facts(reminder: &Reminder, view: &Viewpoint) -> Vec<String> {
    let fields = Field::PLAIN.into_iter().chain([Field::Tag(String::new())]);
    let mut facts: Vec<String> = fields.map(|field| field_in_words(&field, reminder, view)).collect();
    facts.push(named("state", reminder.state(view.now).to_string()));
    let waiting = reminder.waiting().map(|waiting| view.instant(waiting.due));
    facts.push(named("waiting occurrence", waiting.unwrap_or_default()));
    facts
}

/// In full, like `the message "Pay rent"` or `no note`. Any tag stands for all of them.
pub fn field_in_words(field: &Field, reminder: &Reminder, view: &Viewpoint) -> String {
    let details = &reminder.details;
    match field {
        Field::Message => named("message", quoted(&details.message)),
        Field::Note => named("note", details.note.as_deref().map(quoted).unwrap_or_default()),
        Field::Url => named("url", details.url.clone().unwrap_or_default()),
        Field::Location => named("location", details.location.as_deref().map(quoted).unwrap_or_default()),
        Field::Urgent if details.urgent => "the mark urgent".into(),
        Field::Urgent => "no mark as urgent".into(),
        Field::Warnings => named("warnings", list(details.warn.iter().map(|lead| lead.english()), "and")),
        Field::Nag => {
            let limit = details.nag_limit.map(|limit| format!(", at most {limit} times")).unwrap_or_default();
            named("nag", details.nag.map(|nag| format!("every {}{limit}", nag.english())).unwrap_or_default())
        }
        Field::Expiry => {
            named("expiry", details.expire.map(|it| format!("after {}", it.english())).unwrap_or_default())
        }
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
