//! `rm --forever` across machines. A marker with nothing of the reminder takes the place of its task, and a machine that
//! reads the marker erases its own copy.

use anyhow::Result;

use super::payload::Payload;
use super::report::{Kind, Moved};
use super::round::{ALWAYS, Round};
use super::send::Outgoing;
use crate::ical::{Task, marker};
use crate::reminder::{Origin, Reminder};
use crate::store::{Erasure, Mirrored, News};
use crate::zone::Instant;

/// A marker's payload is this, and then the second at which the reminder was added.
const ERASED: &str = "erased.";

fn marked_in(task: &Task) -> Option<Instant> {
    Instant::from_timestamp_secs(task.payload.as_ref()?.strip_prefix(ERASED)?.parse().ok()?)
}

/// A key or an import can give a later reminder the UID of an erased one.
fn is_a_later_one(origin: &Origin, erased_one_was_added: Instant) -> bool {
    (origin.key().is_some() || origin.source.is_some()) && origin.created_at > erased_one_was_added
}

/// What is left to do with an item.
pub enum Verdict {
    Erased,
    /// It is examined as any other, with this task.
    Ordinary(Mirrored, Option<Box<Task>>),
}

impl Round<'_> {
    pub(super) fn follow_erasure(
        &mut self,
        item: Mirrored,
        task: Option<Task>,
        reminder: Option<&Reminder>,
    ) -> Result<Verdict> {
        let marked = task.as_ref().and_then(marked_in);
        let (Some(added), Some(uid)) = (marked.max(item.erasure.map(|erasure| erasure.added)), item.uid.clone()) else {
            return Ok(Verdict::Ordinary(item, task.map(Box::new)));
        };
        let payload = task.as_ref().and_then(|task| task.payload.as_deref()).unwrap_or_default();
        let is_new_there =
            Payload::read(payload, self.context)?.is_some_and(|it| is_a_later_one(&it.reminder.origin, added));
        let is_new_here = reminder.is_some_and(|reminder| is_a_later_one(&reminder.origin, added));
        let is_marked = marked.is_some() || task.is_none() && item.erasure.is_some_and(|erasure| erasure.is_marked);
        let is_there = item.etag.is_some() || matches!(item.news, Some(News::Body(_)));
        let erased = Mirrored { erasure: Some(Erasure { added, is_marked }), link: None, was_linked: false, ..item };
        let moved = Moved { id: None, message: "(erased)".into(), change: Kind::Removed };
        let copies_here = if is_new_here { Vec::new() } else { self.store.ids_of(&uid)? };
        if !copies_here.is_empty() {
            // That cannot be done within a transaction, so the item is examined again afterwards.
            self.to_erase.extend(copies_here);
            self.report.received.push(moved);
            self.store.set_mirrored(&erased, is_there, ALWAYS)?;
            return Ok(Verdict::Erased);
        }
        if is_new_there {
            return Ok(Verdict::Ordinary(Mirrored { erasure: None, ..erased }, task.map(Box::new)));
        }
        if is_new_here {
            return Ok(Verdict::Ordinary(Mirrored { erasure: None, news: None, ..erased }, None));
        }
        if !is_marked {
            let body = marker(&uid, &format!("{ERASED}{}", added.timestamp()), self.view.now);
            self.outgoing.push(Outgoing::Mark { name: erased.name.clone(), etag: erased.etag.clone(), body, moved });
        }
        self.store.set_mirrored(&Mirrored { news: None, ..erased }, is_there, if is_marked { None } else { ALWAYS })?;
        Ok(Verdict::Erased)
    }
}
