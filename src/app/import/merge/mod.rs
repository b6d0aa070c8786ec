//! Merges another program's items into the store, matching on UID.

mod add;
mod update;

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::TimeDelta;

use super::source_digest::{FROM_NUDJ, OUTDATED, source_of};
use crate::app::differences::differences;
use crate::app::import_report::ImportReport;
use crate::ical::{Echo, FAMILY, Incoming, Instance, ItemFamily, Nature, PART, name};
use crate::reminder::{Details, Reminder, ReminderId, ScheduleStart};
use crate::schedule::Occurrence;
use crate::store::Store;
use crate::zone::{Instant, SECOND, Viewpoint};

/// An event is taken to last at least this long, which is more than the wait for a refresh.
const SHORTEST_EVENT: TimeDelta = TimeDelta::minutes(30);

/// Tags and warnings that the user has asked for.
#[derive(Clone, Copy)]
pub(crate) enum Extras<'a> {
    ForAll(&'a Details),
    /// They go only to items that are new or have changed. The others stay as the user has edited them.
    ForNews(&'a Details),
}

impl<'a> Extras<'a> {
    fn details(self) -> &'a Details {
        let (Self::ForAll(details) | Self::ForNews(details)) = self;
        details
    }
}

/// What becomes of a reminder's warnings when its item has changed.
#[derive(Clone, Copy)]
enum OldWarnings {
    Keep,
    Replace,
}

pub(crate) struct Merger<'a> {
    store: &'a Store,
    store_id: String,
    extras: Extras<'a>,
    view: Viewpoint,
    report: &'a mut ImportReport,
    /// The reminders that were live before the first was added, by their message and their time.
    earlier: Option<HashMap<(String, Option<Instant>), ReminderId>>,
    /// An instance of a followed series was left out for now, so the source has to be merged again though unchanged.
    pub has_held_back: bool,
}

impl<'a> Merger<'a> {
    pub(crate) fn new(
        store: &'a Store,
        extras: Extras<'a>,
        view: Viewpoint,
        report: &'a mut ImportReport,
    ) -> Result<Self> {
        Ok(Self { store, store_id: store.id()?, extras, view, report, earlier: None, has_held_back: false })
    }

    /// Adds, updates or ends the reminders of one event. Returns whether any reminder stands for it afterwards.
    pub(crate) fn merge(&mut self, mut event: ItemFamily) -> Result<bool> {
        let stored = self.store.family(&event.uid, FAMILY, self.view.now)?;
        let mut family: BTreeMap<String, Reminder> =
            stored.into_iter().map(|each| (each.origin.uid.clone(), each)).collect();
        let head = family.get(&event.uid).cloned();
        if let Some(echo) = &event.echo
            && !echo.has_other_times
            && self.is_own(echo, family.values().next())
        {
            self.merge_own_export(event, family)?;
            return Ok(true);
        }
        let was_there = !family.is_empty();
        let added_before = self.report.added;
        let old_warnings = if event.keeps_warnings { OldWarnings::Keep } else { OldWarnings::Replace };
        self.report.problems.append(&mut event.problems);
        for draft in event.drafts {
            let source = source_of(&draft)?;
            match family.remove(&draft.uid) {
                Some(stored) => self.update(stored, draft, source, old_warnings)?,
                None => self.add(draft, source, head.as_ref())?,
            }
        }
        // The reminders that are left in `family` have no item any more, unless the file has only some of the
        // instances.
        for left in family.into_values() {
            // An export by nudj leaves out what is paused, so there only a missing part means that something is gone.
            let would_be_listed = event.echo.is_none() || left.origin.uid.contains(PART);
            if !event.is_whole || !would_be_listed {
                continue;
            }
            if left.pending().is_some() {
                self.end(&left)?;
            } else if left.origin.uid != event.uid && left.schedule().is_one_off() && !left.timing().is_ended {
                // The instance is back in its series, and has rung or been answered already.
                self.leave_to_its_instance(&event.uid, left.schedule_as_set().anchor().instant(left.zone()))?;
            }
        }
        self.exclude(&event.uid, event.dropped_instances)?;
        Ok(was_there || self.report.added > added_before)
    }

    /// Finishes a reminder whose item is gone. It keeps its answers, and goes on if the item comes back.
    pub(crate) fn end(&mut self, before: &Reminder) -> Result<()> {
        let mut ended = self.store.with_whole_ledger(before.clone())?;
        ended.end(self.view.now);
        ended.origin.source = Some(OUTDATED.into());
        self.store_update(before, &ended)
    }

    /// Has a series drop its occurrence at a time, so that it does not ring beside the reminder of that instance.
    fn leave_to_its_instance(&mut self, series_uid: &str, at: Instant) -> Result<()> {
        if let Some(mut series) = self.store.by_uid(series_uid, self.view.now)?
            && series.leave_to_its_instance(at, self.view.now)
        {
            self.store.update(&series)?;
        }
        Ok(())
    }

    /// Whether an export came from this store, or from one whose backup this store was restored from. In the second
    /// case the reminder is here, and was not itself imported from an export.
    fn is_own(&self, echo: &Echo, stored: Option<&Reminder>) -> bool {
        if echo.store.as_ref() == Some(&self.store_id) {
            return true;
        }
        let Some(stored) = stored else { return false };
        !stored.origin.source.as_deref().unwrap_or_default().starts_with(FROM_NUDJ)
    }

    /// An export says less than the reminders do, and may be old. So only a text that was changed in it is taken.
    fn merge_own_export(&mut self, event: ItemFamily, mut family: BTreeMap<String, Reminder>) -> Result<()> {
        let has_other_texts = event.echo.is_some_and(|echo| echo.has_other_texts);
        for draft in event.drafts {
            if draft.uid.contains(PART) {
                continue;
            }
            let Some(before) = family.remove(&draft.uid) else {
                self.report.left_out.removed += 1;
                self.report
                    .problems
                    .push(format!("{}: left out, as it was removed after this export", name(&draft.details)));
                continue;
            };
            let details =
                Details { message: draft.details.message, note: draft.details.note, ..before.details.clone() };
            if has_other_texts && details != before.details {
                let mut changed = before.clone();
                changed.set_details(details, self.view.now);
                self.store_update(&before, &changed)?;
            } else {
                self.report.unchanged += 1;
            }
        }
        Ok(())
    }

    /// Takes instances out of a series that was imported earlier, for a file that holds only those instances.
    fn exclude(&mut self, uid: &str, instances: Vec<Instance>) -> Result<()> {
        if instances.is_empty() {
            return Ok(());
        }
        let Some(before) = self.store.by_uid(uid, self.view.now)? else { return Ok(()) };
        let mut schedule = before.schedule().clone();
        for instance in instances {
            instance.exclude_from(&mut schedule);
        }
        if schedule == *before.schedule() {
            return Ok(());
        }
        let mut head = self.store.with_whole_ledger(before.clone())?;
        head.reschedule(schedule, before.zone().clone(), ScheduleStart::default(), self.view.now);
        head.origin.source = Some(OUTDATED.into());
        self.store_update(&before, &head)
    }

    fn store_update(&mut self, before: &Reminder, after: &Reminder) -> Result<()> {
        self.report.updated += 1;
        // `ForNews` is for a routine refresh, whose report nobody reads, so the differences are not put into words.
        if matches!(self.extras, Extras::ForAll(_)) {
            let replaced = differences(before, after, &self.view);
            if !replaced.is_empty() {
                self.report.replaced.push(format!(
                    "#{} {} had {}",
                    after.id,
                    name(&after.details),
                    replaced.join("; ")
                ));
            }
        }
        self.store.update(after)
    }
}

/// The occurrence of today whose time has passed, but which is not over: a birthday, a task, or a meeting that has
/// begun.
fn under_way(draft: &Incoming, now: Instant) -> Option<Occurrence> {
    let (schedule, zone) = draft.timing.as_ref().ok()?;
    let midnight = zone.start_of(zone.wall(now).date());
    let today_so_far = midnight..=now;
    match draft.nature {
        Nature::Task { open: Some(open), alarm: None } if today_so_far.contains(&open.at) => Some(open),
        Nature::Event { length } => {
            let since =
                if draft.is_all_day { midnight } else { midnight.max(now - length.max(SHORTEST_EVENT) + SECOND) };
            schedule.after(since - SECOND, zone).take_while(|next| today_so_far.contains(&next.at)).last()
        }
        Nature::Task { .. } | Nature::Exported => None,
    }
}
