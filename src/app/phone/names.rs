//! The ids of messages, and the replies that buttons send. Every machine that has a reminder gives it the same ones.

use chrono::{NaiveDateTime, TimeDelta};
use sha2::{Digest, Sha256};

use crate::channel::ntfy::Address;
use crate::reminder::{Call, NoticeKind, Reminder};
use crate::schedule::{Moment, ical_time};

/// The start of the id of what needs no answer, and so is never taken off the phone.
pub const NOTE: &str = "note-";

/// Sixteen hex digits.
pub fn digest(parts: &[&str]) -> String {
    let hash = Sha256::digest(parts.join("\n"));
    hash[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Stands for a reminder on the server, which never learns its uid.
pub fn alias(uid: &str, address: &Address) -> String {
    digest(&[uid, &address.topic])
}

/// Like `1f0c5be27a9d3c44-20270113T080000`. An occurrence keeps it through its nags and snoozes, so that each takes the
/// place of the last on the phone.
pub fn of_occurrence(reminder: &Reminder, call: &Call, address: &Address) -> String {
    let due = reminder.schedule().moment_at(call.due, reminder.zone());
    format!("{}-{}", alias(&reminder.origin.uid, address), ical_time(due))
}

/// A warning has an id of its own, since it is pending beside its occurrence.
pub fn of_call(reminder: &Reminder, call: &Call, address: &Address) -> String {
    let occurrence = of_occurrence(reminder, call, address);
    match call.kind {
        NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed => occurrence,
        NoticeKind::Warning => format!("{occurrence}-w{}", (call.due - call.at).num_minutes()),
        NoticeKind::HeadsUp | NoticeKind::Summary => format!("{NOTE}{occurrence}"),
    }
}

pub fn of_digest(members: &[String]) -> String {
    let mut members: Vec<&str> = members.iter().map(String::as_str).collect();
    members.sort_unstable();
    format!("digest-{}", digest(&members))
}

/// The alias in the id of an occurrence or a warning.
pub fn alias_in(id: &str) -> Option<&str> {
    id.split_once('-').map(|(alias, _)| alias).filter(|alias| alias.len() == 16)
}

/// One line of what Done sends, like `done 1f0c5be27a9d3c44-20270113T080000 0 9b1e0a77c2d45f38`.
pub struct Reply<'a> {
    pub occurrence: &'a str,
    /// In a message that Snooze has published, how long that put it off. Otherwise zero.
    pub snoozed_for: TimeDelta,
    /// A digest of the rest and the uid, so that only what nudj has offered counts.
    seal: &'a str,
}

impl<'a> Reply<'a> {
    pub fn write(occurrence: &str, snoozed_for: TimeDelta, uid: &str) -> String {
        let text = format!("done {occurrence} {}", snoozed_for.num_seconds());
        format!("{text} {}", digest(&[uid, &text]))
    }

    pub fn read(line: &'a str) -> Option<Self> {
        let ["done", occurrence, seconds, seal] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        let snoozed_for =
            TimeDelta::seconds(seconds.parse::<u32>().ok().filter(|it| it.to_string() == seconds)?.into());
        Some(Self { occurrence, snoozed_for, seal })
    }

    pub fn was_offered_for(&self, uid: &str) -> bool {
        Self::write(self.occurrence, self.snoozed_for, uid).rsplit(' ').next() == Some(self.seal)
    }

    pub fn due(&self) -> Option<Moment> {
        let (_, text) = self.occurrence.split_once('-')?;
        let time = NaiveDateTime::parse_from_str(text.trim_end_matches('Z'), "%Y%m%dT%H%M%S").ok()?;
        Some(if text.ends_with('Z') { Moment::Instant(time.and_utc()) } else { Moment::Wall(time) })
    }
}
