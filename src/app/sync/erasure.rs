//! `rm --forever` across machines. The task is replaced by a marker that holds nothing of the reminder but its UID, and
//! each machine that reads the marker erases its own copy.

use anyhow::Result;

use super::EVERY_SYNC;
use super::payload::Payload;
use super::report::Transfer;
use super::round::Round;
use super::send::{ServerWrite, WriteKind};
use crate::ical::{Task, marker};
use crate::reminder::{Origin, Reminder};
use crate::store::{Erasure, Mirrored, News, Presence};
use crate::zone::Instant;

/// A marker's payload is this, and then the second at which the reminder was added.
const ERASED: &str = "erased.";

/// When the erased reminder was added, if the task is a marker.
fn read_marker(task: &Task) -> Option<Instant> {
    let seconds = task.payload.as_ref()?.strip_prefix(ERASED)?;
    Instant::from_timestamp_secs(seconds.parse().ok()?)
}

/// A key or an import can give a later reminder the UID of an erased one.
fn is_a_later_one(origin: &Origin, erased_one_was_added: Instant) -> bool {
    (origin.key().is_some() || origin.source.is_some()) && origin.created_at > erased_one_was_added
}

impl Round<'_> {
    /// Passes on an erasure that was made here or on another machine, and then returns `None`.
    ///
    /// If nothing was erased, or a later reminder has taken the UID, it returns the item and the task to go on with.
    pub(super) fn follow_erasure(
        &mut self,
        item: Mirrored,
        task: Option<Task>,
        reminder: Option<&Reminder>,
    ) -> Result<Option<(Mirrored, Option<Task>)>> {
        let erased_there = task.as_ref().and_then(read_marker);
        let erased_here = item.erasure.map(|erasure| erasure.added);
        let (Some(added), Some(uid)) = (erased_there.max(erased_here), item.uid.clone()) else {
            return Ok(Some((item, task)));
        };
        let payload_text = task.as_ref().and_then(|task| task.payload.as_deref()).unwrap_or_default();
        let payload = Payload::read(payload_text, self.context)?;
        let is_new_there = payload.is_some_and(|payload| is_a_later_one(&payload.reminder.origin, added));
        let is_new_here = reminder.is_some_and(|reminder| is_a_later_one(&reminder.origin, added));
        let is_marked = match task {
            Some(_) => erased_there.is_some(),
            None => item.erasure.is_some_and(|erasure| erasure.is_marked),
        };
        let is_there = item.etag.is_some() || matches!(item.news, Some(News::Body(_)));
        let presence = if is_there { Presence::OnServer } else { Presence::Absent };
        let erased = Mirrored { erasure: Some(Erasure { added, is_marked }), link: None, was_linked: false, ..item };
        let moved = Transfer::removed("(erased)".into());
        let copies_here = if is_new_here { Vec::new() } else { self.store.ids_of(&uid)? };
        if !copies_here.is_empty() {
            // Erasing cannot be done within a transaction, so it follows this round, and the next examines the item
            // again.
            self.to_erase.extend(copies_here);
            self.report.received.push(moved);
            self.store.set_mirrored(&erased, presence, EVERY_SYNC)?;
            return Ok(None);
        }
        if is_new_there {
            return Ok(Some((Mirrored { erasure: None, ..erased }, task)));
        }
        if is_new_here {
            return Ok(Some((Mirrored { erasure: None, news: None, ..erased }, None)));
        }
        if !is_marked {
            let body = marker(&uid, &format!("{ERASED}{}", added.timestamp()), self.view.now);
            let kind = WriteKind::Mark { etag: erased.etag.clone(), body };
            self.writes.push(ServerWrite { name: erased.name.clone(), kind, moved });
        }
        let look_at = if is_marked { None } else { EVERY_SYNC };
        self.store.set_mirrored(&Mirrored { news: None, ..erased }, presence, look_at)?;
        Ok(None)
    }
}
