//! Brings the reminders of one source up to date with it.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;

use super::pairing::pair;
use super::source::{Content, Source};
use crate::app::change::{commit, take_back_if_ahead};
use crate::app::import::{Extras, Merger, Reader};
use crate::app::import_report::ImportReport;
use crate::app::options::extra_details;
use crate::base::problem::{Problem, refuse};
use crate::base::text::fingerprint;
use crate::ical::{FAMILY, ItemFamily, Nature, family_of};
use crate::net::Outage;
use crate::reminder::{CLOCK_TOLERANCE, Details, ReminderId};
use crate::schedule::Span;
use crate::store::{REFRESH, SourceState, SourceVersion, Store, uid_prefix};
use crate::system::config::Follow;
use crate::system::context::Context;
use crate::zone::{DAY, Instant};

/// How many faults of a source's items are kept, for `nudj follow` to show.
const MOST_FAULTS: usize = 10;

/// How long a source has to be empty before that is believed.
const EMPTY_FOR: TimeDelta = DAY;

/// A meeting that passed while the machine was off for longer than this does not ring.
const MEETINGS_EXPIRE_AFTER: Span = Span { months: 0, days: 1, seconds: 0 };

pub(super) struct Refresh<'a> {
    pub name: &'a str,
    pub follow: &'a Follow,
    pub context: &'a Context,
    pub is_dry_run: bool,
}

/// All that could be read of a source.
pub(super) struct Items {
    events: Vec<ItemFamily>,
    version: SourceVersion,
    /// What is wrong with one file of a folder. The other files are merged, but no item is taken to be gone.
    pub broken: Option<Problem>,
}

impl Refresh<'_> {
    /// A digest of all that decides, besides its content, what a source's reminders are.
    fn settings(&self) -> String {
        let Follow { source, command, tags, warn, .. } = self.follow;
        let zone = self.context.zones.machine().unwrap_or_default();
        fingerprint(format!("{source:?}{command:?}{tags:?}{warn:?}{}", zone.name()).as_bytes())
    }

    /// Reads the source, or gives `None` if it has not changed. Once a day it is read even so, since what an item means
    /// depends on the date.
    pub(super) fn read(&self, state: &SourceState, time_allowed: Option<Duration>) -> Result<Option<Items>, Outage> {
        let now = self.context.now();
        let is_recent = state.merged_at.is_some_and(|at| at <= now && now < at + DAY);
        let known = if is_recent && state.settings == self.settings() { state.merged.as_ref() } else { None };
        let source = Source::of(self.follow, self.context)?;
        let Some(Content { documents, version }) = source.read(self.follow, known, time_allowed, self.context)? else {
            return Ok(None);
        };
        let setting = self.context.setting()?;
        let mut reader = Reader::new(&setting);
        let is_the_only_file = documents.len() == 1;
        let mut broken = None;
        for document in documents {
            if let Err(problem) = reader.read(document, |_| {}) {
                // The hints are dropped, since they tell what to give to `import`.
                let problem = refuse(problem.cause);
                if is_the_only_file {
                    return Err(problem.into());
                }
                broken.get_or_insert(problem);
            }
        }
        let (events, _) = reader.finish()?;
        Ok(Some(Items { events, version, broken }))
    }

    /// Changes the reminders and the state in one transaction. Returns the report, and how many reminders have ended.
    pub(super) fn apply(&self, items: Items, state: &mut SourceState, store: &Store) -> Result<(ImportReport, usize)> {
        let now = self.context.now();
        let mut report = ImportReport::default();
        let work = || {
            let ended = self.merge(items, state, store, &mut report)?;
            store.set_source_state(self.name, state)?;
            Ok(ended)
        };
        // Ticks are held off, since one could not record what it had sent during a long write, and would send it again.
        let _lock = self.context.job_file().wait_for_lock(now)?;
        let ended = if self.is_dry_run { store.dry_run(work)? } else { commit(store, REFRESH, now, work)? };
        // The merger counts a reminder that has ended as updated.
        report.updated -= ended;
        Ok((report, ended))
    }

    /// Returns how many reminders have ended because their items are gone.
    fn merge(&self, items: Items, state: &mut SourceState, store: &Store, report: &mut ImportReport) -> Result<usize> {
        let now = self.context.now();
        // What a refresh added under a clock that ran ahead would be silent until the clock has caught up.
        if state.merged_at.is_some_and(|at| at > now + CLOCK_TOLERANCE) {
            for (id, ..) in store.reminders_of(self.name)? {
                take_back_if_ahead(store.get(id, now)?, store, now)?;
            }
        }
        let running = running_reminders(self.name, store)?;
        if items.events.is_empty() && !running.is_empty() && !has_been_empty_for_long(state, now) {
            // The next refresh has to look at it again, though it may not have changed.
            state.merged = None;
            return Ok(0);
        }
        let extras = extra_details(&self.follow.tags, &self.follow.warn, self.context.config())?;
        let old_extras = state.extras.replace(extras.clone());
        let is_new = old_extras.is_none();
        let extras = if old_extras.as_ref() == Some(&extras) {
            Extras::ForNews(&extras)
        } else {
            take_extras_back(&old_extras.unwrap_or_default(), &running, store, now)?;
            Extras::ForAll(&extras)
        };
        let mut merger = Merger::new(store, extras, self.context.view()?, report)?;
        let known = store.followed(self.name)?;
        let mut removed = HashSet::new();
        for item in &known {
            if item.is_removed {
                removed.insert(item.uid.as_str());
            }
        }
        let pairs = pair(&items.events, &known, &uid_prefix(self.name));
        state.faults = first_faults(&items.events);
        for (mut event, pair) in items.events.into_iter().zip(&pairs) {
            if is_new && pair.known.is_none() {
                take_over_an_import(&event.uid, &pair.uid, store, now)?;
            }
            let source_uid = adopt(&mut event, &pair.uid);
            leave_out_what_was_removed(&mut event, &removed, store)?;
            let is_as_known = pair.known.is_some_and(|known| {
                known.source_uid.as_ref() == Some(&source_uid) && known.likeness.as_ref() == Some(&pair.likeness)
            });
            let has_a_reminder = merger.merge(event)?;
            if !is_as_known && (has_a_reminder || pair.known.is_some()) {
                store.note_followed(&pair.uid, &source_uid, &pair.likeness)?;
            }
        }
        let mut ended = 0;
        state.merged = None;
        if items.broken.is_none() {
            let present: HashSet<&str> = pairs.iter().map(|pair| pair.uid.as_str()).collect();
            for (id, uid) in running {
                if !present.contains(family_of(&uid)) {
                    merger.end(&store.get(id, now)?)?;
                    ended += 1;
                }
            }
            state.merged = if merger.has_held_back { None } else { Some(items.version) };
        }
        state.merged_at = Some(now);
        state.settings = self.settings();
        state.empty_since = None;
        Ok(ended)
    }
}

/// The id and the uid of each of a source's reminders that is active or paused.
pub(super) fn running_reminders(source: &str, store: &Store) -> Result<Vec<(ReminderId, String)>> {
    let mut running = Vec::new();
    for (id, uid, is_running) in store.reminders_of(source)? {
        if is_running {
            running.push((id, uid));
        }
    }
    Ok(running)
}

fn first_faults(events: &[ItemFamily]) -> Vec<String> {
    let all = events.iter().flat_map(|event| &event.problems);
    all.take(MOST_FAULTS).cloned().collect()
}

/// Notes when a source was first found empty, and says whether that is long enough ago to be believed.
fn has_been_empty_for_long(state: &mut SourceState, now: Instant) -> bool {
    // Under a clock that is behind, the last refresh is the better guess at the time.
    let latest = state.refreshed_at.unwrap_or(now).max(now);
    let since = *state.empty_since.get_or_insert(latest);
    now - since >= EMPTY_FOR
}

/// Removes the tags and warnings that the source's table in the config file used to give.
fn take_extras_back(old: &Details, reminders: &[(ReminderId, String)], store: &Store, now: Instant) -> Result<()> {
    if old.tags.is_empty() && old.warn.is_empty() {
        return Ok(());
    }
    for (id, _) in reminders {
        let mut reminder = store.get(*id, now)?;
        let mut details = reminder.details.clone();
        details.tags.retain(|tag| !old.has_tag(tag));
        details.warn.retain(|lead| !old.warn.contains(lead));
        reminder.set_details(details, now);
        store.update(&reminder)?;
    }
    Ok(())
}

/// Gives an event the uid of its reminder, and applies the rules in which following differs from an import. Returns the
/// UID that the event has in its source.
fn adopt(event: &mut ItemFamily, uid: &str) -> String {
    let source_uid = std::mem::replace(&mut event.uid, uid.to_owned());
    for draft in &mut event.drafts {
        draft.uid = draft.uid.replacen(&source_uid, uid, 1);
        if matches!(draft.nature, Nature::Event { .. }) && !draft.is_all_day {
            draft.details.expire = Some(MEETINGS_EXPIRE_AFTER);
        }
    }
    // A source has the whole of each series. Its items replace the reminders even if nudj exported them.
    event.is_whole = true;
    event.echo = None;
    event.dropped_instances.clear();
    event.keeps_warnings |= event.drafts.iter().all(|draft| draft.details.warn.is_empty());
    source_uid
}

/// Drops the drafts whose reminders the user has removed, and all those of a series that was removed. A reminder that
/// is in the store stays, since `undo` may have put it back.
fn leave_out_what_was_removed(event: &mut ItemFamily, removed: &HashSet<&str>, store: &Store) -> Result<()> {
    let is_the_series_removed = removed.contains(event.uid.as_str()) && !store.has_uid(&event.uid)?;
    for draft in std::mem::take(&mut event.drafts) {
        let was_removed = is_the_series_removed || removed.contains(draft.uid.as_str());
        let is_left_out = was_removed && !store.has_uid(&draft.uid)?;
        if !is_left_out {
            event.drafts.push(draft);
        }
    }
    Ok(())
}

/// Moves to the source the reminders that were imported from it before it was followed, which would otherwise ring
/// twice. Those on a task list are left, since other machines have them too.
fn take_over_an_import(source_uid: &str, uid: &str, store: &Store, now: Instant) -> Result<()> {
    for mut imported in store.family(source_uid, FAMILY, now)? {
        let new_uid = imported.origin.uid.replacen(source_uid, uid, 1);
        let is_on_a_list = store.mirrored_by_uid(&imported.origin.uid)?.is_some();
        if imported.origin.source.is_some() && !is_on_a_list && !store.has_uid(&new_uid)? {
            imported.origin.uid = new_uid;
            store.update(&imported)?;
        }
    }
    Ok(())
}
