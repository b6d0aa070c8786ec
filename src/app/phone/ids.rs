//! The ids of messages. Every machine that has a reminder gives its messages the same ids, so they replace each other.

use sha2::{Digest, Sha256};

use crate::channel::ntfy::Address;
use crate::reminder::{NoticeKind, Reminder, TimedNotice};
use crate::schedule::ical_time;

/// The id of a message that needs no answer starts with this. Such a message is never taken off the phone.
pub(super) const NOTE_PREFIX: &str = "note-";

/// A hash of some texts, as sixteen hex digits.
pub(super) fn hash(texts: &[&str]) -> String {
    let hash = Sha256::digest(texts.join("\n"));
    hash[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The name of a reminder on the server, which never learns its uid.
pub(super) fn alias(uid: &str, address: &Address) -> String {
    hash(&[uid, &address.topic])
}

/// The alias and the due time, like `1f0c5be27a9d3c44-20270113T080000`. An occurrence keeps this id through its nags
/// and snoozes, so that each takes the place of the last on the phone.
pub(super) fn of_occurrence(reminder: &Reminder, timed: &TimedNotice, address: &Address) -> String {
    let due = reminder.schedule().moment_at(timed.due, reminder.zone());
    format!("{}-{}", alias(&reminder.origin.uid, address), ical_time(due))
}

/// The id of one reminder's message. A warning has an id of its own, since it is scheduled while its occurrence is too.
pub(super) fn of_notice(reminder: &Reminder, timed: &TimedNotice, address: &Address) -> String {
    let occurrence = of_occurrence(reminder, timed, address);
    match timed.kind {
        NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed => occurrence,
        NoticeKind::Warning => format!("{occurrence}-w{}", (timed.due - timed.at).num_minutes()),
        NoticeKind::HeadsUp | NoticeKind::Summary => format!("{NOTE_PREFIX}{occurrence}"),
    }
}

/// The id of a digest, made from the ids that its notices would have by themselves, in any order.
pub(super) fn of_digest(members: &[String]) -> String {
    let mut members: Vec<&str> = members.iter().map(String::as_str).collect();
    members.sort_unstable();
    format!("digest-{}", hash(&members))
}

/// The alias in the id of an occurrence or a warning. Other ids have none.
pub(super) fn alias_in(id: &str) -> Option<&str> {
    let (alias, _) = id.split_once('-')?;
    if alias.len() == 16 { Some(alias) } else { None }
}
