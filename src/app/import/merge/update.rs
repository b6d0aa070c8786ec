//! The reminder of an item that was imported before.

use anyhow::Result;

use super::{Extras, Merger, OldWarnings, under_way};
use crate::app::import::source_digest::{DigestParts, OUTDATED};
use crate::ical::{Incoming, Nature, NoTimes};
use crate::reminder::{Details, Reminder};
use crate::zone::Instant;

impl Merger<'_> {
    /// Updates the reminder of an item that was imported before. If the item has not changed, the user's edits stay. If
    /// it has, its texts, warnings and schedule replace those of the reminder.
    pub(super) fn update(
        &mut self,
        before: Reminder,
        mut draft: Incoming,
        source: String,
        old_warnings: OldWarnings,
    ) -> Result<()> {
        if matches!(draft.timing, Err(NoTimes::Unreadable)) {
            self.report.left_out.unreadable += 1;
            return Ok(());
        }
        let now = self.view.now;
        let mut stored = before.clone();
        let mut details = before.details.clone();
        stored.origin.is_event = matches!(draft.nature, Nature::Event { .. });
        let old_source = stored.origin.source.replace(source.clone()).unwrap_or_default();
        let old = DigestParts::of(&old_source);
        let new = DigestParts::of(&source);
        if new.url != old.url {
            details.url = draft.details.url.take();
        }
        if new.location != old.location || old.item == OUTDATED {
            details.location = draft.details.location.take();
        }
        let is_changed = new.item != old.item;
        if is_changed {
            let unfinished = match draft.nature {
                Nature::Task { open: Some(open), .. } if old.item == OUTDATED && open.at <= now => Some(open),
                Nature::Task { .. } => None,
                _ => under_way(&draft, now),
            };
            details.add_tags(&draft.details.tags);
            let Details { message, note, warn, urgent, .. } = draft.details;
            let warn = match old_warnings {
                OldWarnings::Keep => details.warn,
                OldWarnings::Replace => warn,
            };
            details = Details { message, note, warn, urgent: urgent || details.urgent, ..details };
            stored = self.store.with_whole_ledger(stored)?;
            match draft.timing {
                Ok((schedule, zone)) => stored.reschedule_unseen(schedule, zone, now),
                Err(_) => stored.end(now),
            }
            if let Some(unfinished) = unfinished
                && (stored.schedule().is_series() || stored.origin.is_event)
            {
                stored.fall_due_again(unfinished, &before, now);
            }
            self.report.problems.append(&mut draft.losses);
        }
        // A repeating task that has moved on to a later occurrence has completed those before it. One that has gone
        // back has had a completion undone.
        if let Nature::Task { open: Some(open), .. } = draft.nature
            && stored.schedule().is_series()
            && stored.schedule().has(open.at, stored.zone())
        {
            if old.open.is_some_and(|was_open| open.at < was_open && stored.schedule().has(was_open, stored.zone())) {
                stored = self.store.with_whole_ledger(stored)?;
                stored.reopen(open.at, now);
            }
            stored.complete_between(Instant::UNIX_EPOCH, open.at, now, now)?;
        }
        if is_changed || matches!(self.extras, Extras::ForAll(_)) {
            details.add(self.extras.details());
        }
        details.check()?;
        if !is_changed && details == before.details && stored.ledger().counter == before.ledger().counter {
            self.report.unchanged += 1;
            if stored.origin != before.origin {
                self.store.update(&stored)?;
            }
            return Ok(());
        }
        stored.set_details(details, now);
        stored.settle(now);
        self.store_update(&before, &stored)
    }
}
