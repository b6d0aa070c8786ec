//! Names what one version of a reminder has, and another has not.

use crate::base::english::list;
use crate::base::text::{one_line, shorten};
use crate::phrase::describe;
use crate::reminder::Reminder;
use crate::zone::Viewpoint;

/// Each is like `the message "Pay rent"`, and is as `this` has it.
pub fn differences(this: &Reminder, other: &Reminder, view: &Viewpoint) -> Vec<String> {
    let (ours, theirs) = (facts(this, view), facts(other, view));
    let mut all: Vec<String> =
        ours.into_iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).map(|(ours, _)| ours).collect();
    all.iter_mut().for_each(|fact| *fact = shorten(&one_line(fact), 200).into_owned());
    all
}

fn facts(reminder: &Reminder, view: &Viewpoint) -> [String; 10] {
    let details = &reminder.details;
    let named =
        |what: &str, value: String| if value.is_empty() { format!("no {what}") } else { format!("the {what} {value}") };
    let quoted = |text: &String| format!("\"{text}\"");
    let limit = details.nag_limit.map(|limit| format!(", at most {limit} times")).unwrap_or_default();
    let waiting = reminder.waiting().map(|fired| view.instant(fired.due));
    [
        named("message", quoted(&details.message)),
        named("note", details.note.iter().map(quoted).collect()),
        named("schedule", quoted(&describe(reminder.schedule(), reminder.zone(), view.now, view.dial))),
        named("tags", details.tags.join(", ")),
        named("warnings", list(details.warn.iter().map(|lead| lead.english()), "and")),
        named("nag", details.nag.map(|nag| format!("every {}{limit}", nag.english())).unwrap_or_default()),
        named("channels", list(&details.via, "and")),
        if details.urgent { "the mark urgent" } else { "no mark as urgent" }.into(),
        named("state", reminder.state(view.now).to_string()),
        named("waiting occurrence", waiting.unwrap_or_default()),
    ]
}
