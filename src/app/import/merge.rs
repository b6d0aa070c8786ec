//! Merges another program's items into the store, matching on UID.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::TimeDelta;

use super::source_digest::{DigestParts, FROM_NUDJ, OUTDATED, source_of};
use crate::app::differences::differences;
use crate::app::import_report::ImportReport;
use crate::ical::{Echo, FAMILY, Incoming, Instance, ItemFamily, Nature, NoTimes, PART, name};
use crate::reminder::{Details, Origin, Reminder, ReminderId, ScheduleStart, State};
use crate::schedule::Occurrence;
use crate::store::{Selection, Store};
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
            if event.is_whole && would_be_listed && left.pending().is_some() {
                self.end(&left)?;
            } else if event.is_whole && would_be_listed && left.origin.uid != event.uid {
                self.take_back_instance(&event.uid, &left)?;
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

    fn take_back_instance(&mut self, uid: &str, instance: &Reminder) -> Result<()> {
        let Some(mut series) = self.store.by_uid(uid, self.view.now)? else { return Ok(()) };
        let counter = series.ledger().counter;
        series.take_back_instance(instance, self.view.now);
        if series.ledger().counter != counter {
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

    /// Adds a reminder for a new item, unless that is over.
    ///
    /// If the item is a changed instance, `series` is the reminder of its series as it was before this import. The new
    /// reminder then takes over what the user has done to that: its details, and its answers.
    fn add(&mut self, mut draft: Incoming, source: String, series: Option<&Reminder>) -> Result<()> {
        let now = self.view.now;
        let under_way = under_way(&draft, now);
        let (schedule, zone) = match draft.timing {
            Ok(timing) => timing,
            Err(ended) => {
                let instance = draft.replaces.map(|at| format!(" of {}", self.view.instant(at))).unwrap_or_default();
                self.report.leave_out(&(name(&draft.details) + &instance), ended);
                return Ok(());
            }
        };
        let due = schedule.anchor().resolve(&zone);
        let replaced = series.zip(draft.replaces);
        if replaced.is_some_and(|(series, at)| series.has_done_instance(at, due.at)) {
            self.report.left_out.past += 1;
            return Ok(());
        }
        // An event that is under way rings at once. A changed instance whose time has passed is added only if its
        // occurrence is unanswered.
        let overdue = match replaced {
            Some((series, at)) if due.at <= now && (series.is_open_at(at) || series.holds(due.at)) => Some(due),
            Some(_) => None,
            None => under_way,
        };
        if let Some((series, _)) = replaced {
            draft.details.inherit(&series.details);
        }
        draft.details.add(self.extras.details());
        draft.details.check()?;
        let is_event = matches!(draft.nature, Nature::Event { .. });
        let origin = Origin { source: Some(source), is_event, ..Origin::new(draft.uid, now) };
        // A source is read again, so its instance can be added once the user has resumed the series or lifted the skip.
        if origin.followed_source().is_some()
            && due.at > now
            && replaced.is_some_and(|(series, at)| series.silences_instance(at, due.at, now))
        {
            self.has_held_back = true;
            return Ok(());
        }
        let mut reminder = Reminder::new(
            origin,
            draft.details,
            schedule,
            zone,
            ScheduleStart { named: Some(due.at), ..ScheduleStart::default() },
        );
        match (overdue, draft.nature) {
            (Some(overdue), _) => reminder.fall_due(overdue, now),
            (None, Nature::Task { open: Some(open), alarm }) if open.at <= now => {
                reminder.fall_due(open, now);
                reminder.wait_unannounced(alarm, now);
                self.report.waiting += 1;
            }
            (None, Nature::Task { open: Some(open), .. }) => reminder.open_at(open, now),
            _ => {}
        }
        if reminder.state(now) == State::Finished {
            self.report.left_out.past += 1;
            if !is_event {
                self.report.problems.push(format!("{}: left out, as it is over", name(&reminder.details)));
            }
            return Ok(());
        }
        if let Some((series, at)) = replaced {
            reminder.take_over_from(series, at, now)?;
        } else if series.is_some_and(|series| series.state(now) == State::Stopped) {
            reminder.stop(now)?;
        }
        self.report.problems.append(&mut draft.losses);
        self.report_if_a_double(&reminder)?;
        self.report.count_as_added(&reminder, &self.view);
        self.store.insert(&mut reminder)
    }

    /// Reports a new reminder that has the message and the time of one from before this import, since both will ring.
    fn report_if_a_double(&mut self, new: &Reminder) -> Result<()> {
        if self.earlier.is_none() {
            let earlier = self.earlier.insert(HashMap::new());
            self.store.each_readable(Selection::Live, self.view.now, |each| {
                earlier.insert(message_and_time(&each), each.id);
            })?;
        }
        if let Some(earlier) = &self.earlier
            && !earlier.is_empty()
            && let Some(id) = earlier.get(&message_and_time(new))
        {
            self.report.doubles.push(format!("{} has the message and the time of #{id}", name(&new.details)));
        }
        Ok(())
    }

    /// Updates the reminder of an item that was imported before. If the item has not changed, the user's edits stay. If
    /// it has, its texts, warnings and schedule replace those of the reminder.
    fn update(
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
            if old.open.is_some_and(|was_open| open.at < was_open) {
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

fn message_and_time(reminder: &Reminder) -> (String, Option<Instant>) {
    let waiting_since = reminder.waiting().map(|waiting| waiting.due);
    (reminder.details.message.to_lowercase(), reminder.next().or(waiting_since))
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
