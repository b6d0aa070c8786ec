//! Brings the reminders of one source up to date with it.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;

use super::pairing::pair;
use super::source::{Content, Source};
use crate::app::change::commit;
use crate::app::import::{Extras, Merger, Reader};
use crate::app::import_report::ImportReport;
use crate::app::options::extra_details;
use crate::base::problem::{Problem, refuse};
use crate::base::text::fingerprint;
use crate::ical::{FAMILY, ItemFamily, Nature};
use crate::net::Outage;
use crate::reminder::{Details, ReminderId};
use crate::schedule::Span;
use crate::store::{REFRESH, SourceState, Store, Version, uid_prefix};
use crate::system::config::Follow;
use crate::system::context::Context;
use crate::zone::{DAY, Instant};

/// How many faults of a source's items are kept, for `nudj follow` to show.
const MOST_FAULTS: usize = 10;

/// How long a source has to be empty before that is believed.
const EMPTY_FOR: TimeDelta = DAY;

/// A meeting that passed while the machine was off for longer than this does not ring.
const MEETINGS_EXPIRE_AFTER: Span = Span { months: 0, days: 1, seconds: 0 };

pub struct Refresh<'a> {
    pub name: &'a str,
    pub follow: &'a Follow,
    pub context: &'a Context,
    pub is_dry_run: bool,
}

/// All that could be read of a source.
pub struct Items {
    events: Vec<ItemFamily>,
    version: Version,
    /// What is wrong with one file of a folder. The others count, but nothing is taken to be gone.
    pub broken: Option<Problem>,
}

impl Refresh<'_> {
    fn settings(&self) -> String {
        let Follow { source, command, tags, warn, .. } = self.follow;
        let zone = self.context.zones.machine().unwrap_or_default();
        fingerprint(format!("{source:?}{command:?}{tags:?}{warn:?}{}", zone.name()).as_bytes())
    }

    /// `None` if nothing has changed. Once a day it is read all the same, since what an item means depends on the date.
    pub fn read(&self, state: &SourceState, time_allowed: Option<Duration>) -> Result<Option<Items>, Outage> {
        let now = self.context.now();
        let is_recent = state.merged_at.is_some_and(|at| at <= now && now < at + DAY);
        let known = state.merged.as_ref().filter(|_| is_recent && state.settings == self.settings());
        let source = Source::of(self.follow, self.context)?;
        let Some(Content { documents, version }) = source.read(self.follow, known, time_allowed, self.context)? else {
            return Ok(None);
        };
        let setting = self.context.setting()?;
        let mut reader = Reader::new(&setting);
        let is_the_only_file = documents.len() == 1;
        let mut broken = None;
        for document in documents {
            // The hints are those of an import.
            match reader.read(document, |_| {}).map_err(|problem| refuse(problem.cause)) {
                Err(problem) if is_the_only_file => return Err(problem.into()),
                Err(problem) => broken = broken.or(Some(problem)),
                Ok(()) => {}
            }
        }
        Ok(Some(Items { events: reader.finish()?.0, version, broken }))
    }

    /// Changes the reminders and the state in one transaction. Returns the report, and how many reminders have ended.
    pub fn apply(&self, items: Items, state: &mut SourceState, store: &Store) -> Result<(ImportReport, usize)> {
        let now = self.context.now();
        let mut report = ImportReport::default();
        let work = || {
            let ended = self.merge(items, state, store, &mut report)?;
            store.set_source_state(self.name, state)?;
            Ok(ended)
        };
        // A tick that had sent something could not record it during a long write, and would send it again.
        let _lock = self.context.job_file().wait_for_lock(now)?;
        let ended = if self.is_dry_run { store.try_out(work)? } else { commit(store, REFRESH, now, work)? };
        report.updated -= ended;
        Ok((report, ended))
    }

    fn merge(&self, items: Items, state: &mut SourceState, store: &Store, report: &mut ImportReport) -> Result<usize> {
        let now = self.context.now();
        let mut running = store.reminders_of(self.name)?;
        running.retain(|(.., is_running)| *is_running);
        if items.events.is_empty() && !running.is_empty() && !has_been_empty_for_long(state, now) {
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
        let removed: HashSet<&str> =
            known.iter().filter(|item| item.is_removed).map(|item| item.uid.as_str()).collect();
        let pairs = pair(&items.events, &known, &uid_prefix(self.name));
        state.faults = items.events.iter().flat_map(|event| &event.problems).take(MOST_FAULTS).cloned().collect();
        for (mut event, pair) in items.events.into_iter().zip(&pairs) {
            if is_new && pair.known.is_none() {
                take_over_an_import(&event.uid, &pair.uid, store, now)?;
            }
            let source_uid = rename(&mut event, &pair.uid);
            leave_out_what_was_removed(&mut event, &removed, store)?;
            let is_as_known = pair.known.is_some_and(|known| {
                known.source_uid.as_ref() == Some(&source_uid) && known.likeness.as_ref() == Some(&pair.likeness)
            });
            let has_a_reminder = merger.merge(event)?;
            if !is_as_known && (has_a_reminder || pair.known.is_some()) {
                store.note_followed(&pair.uid, &source_uid, &pair.likeness)?;
            }
        }
        let present: HashSet<&str> = pairs.iter().map(|pair| pair.uid.as_str()).collect();
        let mut ended = 0;
        for (id, uid, _) in running {
            if items.broken.is_none() && !present.contains(uid.split(FAMILY).next().unwrap_or_default()) {
                merger.end(&store.get(id, now)?)?;
                ended += 1;
            }
        }
        state.merged = items.broken.is_none().then_some(items.version);
        state.merged_at = Some(now);
        state.settings = self.settings();
        state.empty_since = None;
        Ok(ended)
    }
}

fn has_been_empty_for_long(state: &mut SourceState, now: Instant) -> bool {
    // Under a clock that is behind, the last refresh is the better guess at the time.
    let since = *state.empty_since.get_or_insert(state.refreshed_at.map_or(now, |last| last.max(now)));
    now - since >= EMPTY_FOR
}

fn take_extras_back(
    old: &Details,
    reminders: &[(ReminderId, String, bool)],
    store: &Store,
    now: Instant,
) -> Result<()> {
    if old.tags.is_empty() && old.warn.is_empty() {
        return Ok(());
    }
    for (id, ..) in reminders {
        let mut reminder = store.get(*id, now)?;
        let mut details = reminder.details.clone();
        details.tags.retain(|tag| !old.has_tag(tag));
        details.warn.retain(|lead| !old.warn.contains(lead));
        reminder.set_details(details, now);
        store.update(&reminder)?;
    }
    Ok(())
}

/// Makes an event that of a followed source, with the uid of its reminder, and returns the one that it has in its source.
fn rename(event: &mut ItemFamily, uid: &str) -> String {
    let source_uid = std::mem::replace(&mut event.uid, uid.to_owned());
    for draft in &mut event.drafts {
        draft.uid = draft.uid.replacen(&source_uid, uid, 1);
        if matches!(draft.nature, Nature::Event { .. }) && !draft.is_all_day {
            draft.details.expire = Some(MEETINGS_EXPIRE_AFTER);
        }
    }
    // A source has the whole of each series, and the last word even if nudj exported it.
    event.is_whole = true;
    event.echo = None;
    event.dropped_instances.clear();
    event.keeps_warnings |= event.drafts.iter().all(|draft| draft.details.warn.is_empty());
    source_uid
}

/// The changed instances of a series that was removed are left out too. What `undo` has put back is there to stay.
fn leave_out_what_was_removed(event: &mut ItemFamily, removed: &HashSet<&str>, store: &Store) -> Result<()> {
    let is_removed = |uid: &str| -> Result<bool> { Ok(removed.contains(uid) && !store.has_uid(uid)?) };
    let is_the_series_removed = is_removed(&event.uid)?;
    for draft in std::mem::take(&mut event.drafts) {
        let is_left_out = if is_the_series_removed { !store.has_uid(&draft.uid)? } else { is_removed(&draft.uid)? };
        if !is_left_out {
            event.drafts.push(draft);
        }
    }
    Ok(())
}

/// What was imported from a source before it was followed would otherwise ring twice. What other machines have through
/// a task list is not this one's to take.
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
