//! Merges another program's items into the store, matching on UID.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::TimeDelta;

use crate::app::backup::digest;
use crate::app::differences::differences;
use crate::app::import_report::ImportReport;
use crate::base::text::fingerprint;
use crate::ical::{Echo, FAMILY, Incoming, Instance, ItemFamily, Nature, NoTimes, PART, name};
use crate::reminder::{Details, Origin, Reminder, ReminderId, Start, State};
use crate::schedule::{Occurrence, Schedule};
use crate::store::{Store, Which};
use crate::zone::{Instant, SECOND, Viewpoint, Zone};

/// Starts the source of what was imported from a nudj export.
const FROM_NUDJ: &str = "nudj:";

/// A source that matches no item, so that the next import of that item updates it.
const OUTDATED: &str = "outdated";

/// Comes between the digest of an item and those of its link and its location, which release 0.2 did not read.
const AND_PLACE: char = '+';

/// An event is taken to last at least this long, which is more than the wait for a refresh.
const SHORTEST_EVENT: TimeDelta = TimeDelta::minutes(30);

/// Tags and warnings that the user has asked for.
#[derive(Clone, Copy)]
pub enum Extras<'a> {
    ForAll(&'a Details),
    /// An item that has not changed stays as the user has edited it.
    ForNews(&'a Details),
}

impl<'a> Extras<'a> {
    fn details(self) -> &'a Details {
        let (Self::ForAll(details) | Self::ForNews(details)) = self;
        details
    }
}

pub struct Merger<'a> {
    store: &'a Store,
    store_id: String,
    extras: Extras<'a>,
    view: Viewpoint,
    report: &'a mut ImportReport,
    /// The reminders that were live before the first was added, by their message and their time.
    earlier: Option<HashMap<(String, Option<Instant>), ReminderId>>,
}

impl<'a> Merger<'a> {
    pub fn new(store: &'a Store, extras: Extras<'a>, view: Viewpoint, report: &'a mut ImportReport) -> Result<Self> {
        Ok(Self { store, store_id: store.id()?, extras, view, report, earlier: None })
    }

    /// Says whether any reminder stands for the event afterwards.
    pub fn merge(&mut self, mut event: ItemFamily) -> Result<bool> {
        let stored = self.store.family(&event.uid, FAMILY, self.view.now)?;
        let mut family: BTreeMap<String, Reminder> =
            stored.into_iter().map(|each| (each.origin.uid.clone(), each)).collect();
        let head = family.get(&event.uid).cloned();
        if event.echo.as_ref().is_some_and(|echo| !echo.has_other_times && self.is_own(echo, family.values().next())) {
            self.merge_own_export(event, family)?;
            return Ok(true);
        }
        let (was_there, added_before) = (!family.is_empty(), self.report.added);
        self.report.problems.append(&mut event.problems);
        for draft in event.drafts {
            let source = source_of(&draft)?;
            match family.remove(&draft.uid) {
                Some(stored) => self.update(stored, draft, source, event.keeps_warnings)?,
                None => self.add(draft, source, head.as_ref())?,
            }
        }
        // What is left are instances that the calendar no longer sets apart, unless only some of it was given.
        // An export leaves out what is paused, so there only a missing part means anything.
        let is_gone = |stale: &Reminder| {
            event.is_whole && stale.pending().is_some() && (event.echo.is_none() || stale.origin.uid.contains(PART))
        };
        for stale in family.into_values().filter(is_gone) {
            self.end(&stale)?;
        }
        self.exclude(&event.uid, event.dropped_instances)?;
        Ok(was_there || self.report.added > added_before)
    }

    /// Finishes a reminder whose item is gone. It keeps its answers, and goes on if the item comes back.
    pub fn end(&mut self, before: &Reminder) -> Result<()> {
        let mut ended = self.store.with_whole_ledger(before.clone())?;
        ended.end(self.view.now);
        ended.origin.source = Some(OUTDATED.into());
        self.store_update(before, &ended)
    }

    /// Whether it came from this store, or from one whose backup this store was restored from.
    fn is_own(&self, echo: &Echo, head: Option<&Reminder>) -> bool {
        let is_a_copy =
            |head: &Reminder| head.origin.source.as_ref().is_some_and(|source| source.starts_with(FROM_NUDJ));
        echo.store.as_ref() == Some(&self.store_id) || head.is_some_and(|head| !is_a_copy(head))
    }

    /// An export says less than the reminders do, and may be old. Only a text that was changed in it is news.
    fn merge_own_export(&mut self, event: ItemFamily, mut family: BTreeMap<String, Reminder>) -> Result<()> {
        let has_other_texts = event.echo.is_some_and(|echo| echo.has_other_texts);
        for draft in event.drafts.into_iter().filter(|draft| !draft.uid.contains(PART)) {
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
        let head = (!instances.is_empty()).then(|| self.store.by_uid(uid, self.view.now)).transpose()?.flatten();
        let Some(before) = head else { return Ok(()) };
        let mut schedule = before.schedule().clone();
        instances.into_iter().for_each(|instance| instance.exclude_from(&mut schedule));
        if schedule == *before.schedule() {
            return Ok(());
        }
        let mut head = self.store.with_whole_ledger(before.clone())?;
        head.reschedule(schedule, before.zone().clone(), Start::default(), self.view.now);
        head.origin.source = Some(OUTDATED.into());
        self.store_update(&before, &head)
    }

    /// `series` is the stored reminder that it is a changed instance of, as that was before this import.
    fn add(&mut self, mut draft: Incoming, source: String, series: Option<&Reminder>) -> Result<()> {
        let now = self.view.now;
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
        let under_way = under_way(&draft.nature, draft.is_all_day, &schedule, &zone, now);
        let is_owed = due.at <= now && replaced.is_some_and(|(series, at)| series.is_to_ring(at));
        let day = |at: Instant| zone.wall(at).date();
        let is_skipped = replaced.is_some_and(|(series, at)| series.is_skipped(at) && day(at) == day(due.at));
        if let Some((series, _)) = replaced {
            draft.details.inherit(&series.details);
        }
        draft.details.add(self.extras.details());
        draft.details.check()?;
        let is_event = matches!(draft.nature, Nature::Event { .. });
        let origin = Origin { source: Some(source), is_event, ..Origin::new(draft.uid, now) };
        let mut reminder =
            Reminder::new(origin, draft.details, schedule, zone, Start { named: Some(due.at), ..Start::default() });
        // The series of a changed instance has rung for it already, unless it owes that.
        let overdue = if is_owed { Some(due) } else { under_way.filter(|_| replaced.is_none()) };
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
            self.report
                .problems
                .extend((!is_event).then(|| format!("{}: left out, as it is over", name(&reminder.details))));
            return Ok(());
        }
        if series.is_some_and(|series| series.state(now) == State::Stopped) {
            reminder.stop(now)?;
        } else if is_skipped && due.at > now {
            reminder.skip_next(now)?;
        } else if let Some((series, _)) = replaced {
            reminder.follow_pause_of(series, now)?;
        }
        self.report.problems.append(&mut draft.losses);
        self.name_if_a_double(&reminder)?;
        self.report.count_as_added(&reminder, &self.view);
        self.store.insert(&mut reminder)
    }

    fn name_if_a_double(&mut self, new: &Reminder) -> Result<()> {
        let key = |it: &Reminder| (it.details.message.to_lowercase(), it.next().or(it.waiting().map(|it| it.due)));
        if self.earlier.is_none() {
            let earlier = self.earlier.insert(HashMap::new());
            self.store.each_readable(Which::Live, self.view.now, |each| {
                earlier.insert(key(&each), each.id);
            })?;
        }
        if let Some(id) = self.earlier.as_ref().filter(|it| !it.is_empty()).and_then(|it| it.get(&key(new))) {
            self.report.doubles.push(format!("{} has the message and the time of #{id}", name(&new.details)));
        }
        Ok(())
    }

    /// An item that has not changed leaves local edits alone. One that has is an edit of its texts, warnings and schedule.
    fn update(&mut self, before: Reminder, mut draft: Incoming, source: String, keeps_warnings: bool) -> Result<()> {
        if matches!(draft.timing, Err(NoTimes::Unreadable)) {
            self.report.left_out.unreadable += 1;
            return Ok(());
        }
        let now = self.view.now;
        let mut stored = before.clone();
        let mut details = before.details.clone();
        stored.origin.is_event = matches!(draft.nature, Nature::Event { .. });
        let old_source = stored.origin.source.replace(source.clone()).unwrap_or_default();
        let [old_item, old_url, old_location] = parts_of(&old_source);
        let [item, url, location] = parts_of(&source);
        if url != old_url {
            details.url = draft.details.url.take();
        }
        if location != old_location || old_item == OUTDATED {
            details.location = draft.details.location.take();
        }
        let is_changed = item != old_item;
        if is_changed {
            details.add_tags(&draft.details.tags);
            let Details { message, note, warn, urgent, .. } = draft.details;
            let warn = if keeps_warnings { details.warn } else { warn };
            details = Details { message, note, warn, urgent: urgent || details.urgent, ..details };
            stored = self.store.with_whole_ledger(stored)?;
            match draft.timing {
                Ok((schedule, zone)) => stored.reschedule_unseen(schedule, zone, now),
                Err(_) => stored.end(now),
            }
            self.report.problems.append(&mut draft.losses);
        }
        if let Nature::Task { open: Some(open), .. } = draft.nature
            && stored.schedule().is_series()
            && stored.schedule().has(open.at, stored.zone())
        {
            stored.complete_between(Instant::UNIX_EPOCH, open.at, now, now)?;
        }
        if is_changed || matches!(self.extras, Extras::ForAll(_)) {
            details.add(self.extras.details());
        }
        details.check()?;
        if !is_changed && details == before.details && stored.ledger().counter == before.ledger().counter {
            self.report.unchanged += 1;
            return if stored.origin == before.origin { Ok(()) } else { self.store.update(&stored) };
        }
        stored.set_details(details, now);
        stored.settle(now);
        self.store_update(&before, &stored)
    }

    fn store_update(&mut self, before: &Reminder, after: &Reminder) -> Result<()> {
        self.report.updated += 1;
        // Nobody reads the report of a refresh.
        let is_read = matches!(self.extras, Extras::ForAll(_));
        let replaced = if is_read { differences(before, after, &self.view) } else { Vec::new() };
        if !replaced.is_empty() {
            self.report.replaced.push(format!("#{} {} had {}", after.id, name(&after.details), replaced.join("; ")));
        }
        self.store.update(after)
    }
}

/// A digest of all that an item says.
fn source_of(draft: &Incoming) -> Result<String> {
    let timing = draft.timing.as_ref().map(|(schedule, _)| schedule);
    let prefix = if draft.nature == Nature::Exported { FROM_NUDJ } else { "" };
    let since = timing.ok().and_then(|schedule| schedule.since).map(|year| format!("-{year}")).unwrap_or_default();
    let mut source = format!("{prefix}{}{since}", digest(&draft.details, timing)?);
    for text in [&draft.details.url, &draft.details.location] {
        source.push(AND_PLACE);
        source.extend(text.as_ref().map(|text| fingerprint(text.as_bytes())));
    }
    Ok(source.trim_end_matches(AND_PLACE).to_owned())
}

/// The digests of the item, its link and its location. One that it lacks is empty.
fn parts_of(source: &str) -> [&str; 3] {
    let mut parts = source.split(AND_PLACE);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// The occurrence whose time has passed, but which is of today and not over: a birthday, a task, or a meeting that has begun.
fn under_way(nature: &Nature, is_all_day: bool, schedule: &Schedule, zone: &Zone, now: Instant) -> Option<Occurrence> {
    let midnight = zone.start_of(zone.wall(now).date());
    let of_today = |occurrence: &Occurrence| (midnight..=now).contains(&occurrence.at);
    match *nature {
        Nature::Task { open, alarm: None } => open.filter(of_today),
        Nature::Event { length } => {
            let since = if is_all_day { midnight } else { midnight.max(now - length.max(SHORTEST_EVENT) + SECOND) };
            schedule.after(since - SECOND, zone).take_while(of_today).last()
        }
        Nature::Task { .. } | Nature::Exported => None,
    }
}
