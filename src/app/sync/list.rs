//! The rounds of a sync with a CalDAV task list.
//!
//! A round reads what has changed on the server, merges it in one transaction, and then writes. No transaction is open
//! during a request, and each step leaves the store such that the next sync can go on from there.

use std::collections::BTreeSet;

use anyhow::Result;

use super::fetch::Downloads;
use super::round::{Round, RoundResult};
use super::{SyncReport, SyncRun, config, connect, send};
use crate::app::sync_job;
use crate::base::problem::fail;
use crate::dav::{Cursor, TaskList};
use crate::net::Outage;
use crate::reminder::CLOCK_TOLERANCE;
use crate::store::{MirroredList, Store};
use crate::zone::{DAY, Instant};

/// A sync gives up after this many rounds, if the list keeps changing under it.
const MOST_ROUNDS: usize = 5;

/// How much of the list a round asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Changes,
    /// This is asked for once a day, since several servers accept an old token after a restore, and then never report
    /// what the restore has changed.
    Everything,
}

impl SyncRun<'_> {
    /// Without a `list`, it connects to that of the config file.
    pub(super) fn sync_the_list(
        &self,
        list: Option<&dyn TaskList>,
        store: &Store,
        report: &mut SyncReport,
    ) -> Result<()> {
        let context = self.context;
        let job_file = context.job_file().of_sync();
        sync_job::refuse_during_back_off(&job_file, self.trigger, context)?;
        let list = match list {
            Some(list) => list,
            None => &connect(config(context)?, context, self.trigger.time_allowed())?,
        };
        // The clock has been set back. Tasks that were written while it ran ahead show too late an occurrence.
        if job_file.last_tick() > Some(context.now() + CLOCK_TOLERANCE) && !self.options.is_dry_run {
            store.write(|| store.doubt_all_mirrored())?;
        }
        let outage = self.rounds(list, store, report)?;
        sync_job::update_back_off(outage.as_ref(), &job_file, context.now());
        match outage {
            Some(outage) => Err(outage.problem.into()),
            None => Ok(()),
        }
    }

    /// Runs rounds until nothing is left to do, or until the outage that it returns.
    fn rounds(&self, list: &dyn TaskList, store: &Store, report: &mut SyncReport) -> Result<Option<Outage>> {
        let is_first = known_list(list, store)?.is_none();
        if is_first && let Err(outage) = list.check() {
            return Ok(Some(outage));
        }
        // The items of this list are about to replace those of the previous one. If the user goes back to that, all of
        // it has to be read again.
        if is_first
            && !self.options.is_dry_run
            && let Some(previous) = store.mirrored_list()?
        {
            store.write(|| store.set_mirrored_list(&MirroredList { listed_at: None, ..previous }))?;
        }
        let mut reach = self.first_reach(known_list(list, store)?.and_then(|known| known.listed_at));
        let mut outdated = BTreeSet::new();
        for _ in 0..MOST_ROUNDS {
            // Each round finds again what is still wrong.
            report.problems.clear();
            let cursor = match known_list(list, store)? {
                Some(known) if reach == Reach::Changes => known.token.map_or(Cursor::Unsupported, Cursor::Token),
                _ => Cursor::Start,
            };
            let mut downloads = Downloads::default();
            if let Err(outage) = downloads.fetch(list, &cursor, &store.mirrored_etags()?, outdated, self.progress) {
                // What was read before the outage is saved, so that a long first sync gets further each time.
                if !self.options.is_dry_run && !downloads.is_empty() {
                    store.write(|| downloads.save(store))?;
                }
                return Ok(Some(outage));
            }
            let RoundResult { writes, to_erase, .. } =
                self.merge(&mut downloads, list, store, reach, report, is_first)?;
            if self.options.is_dry_run {
                report.sent.extend(writes.into_iter().map(|write| write.moved));
                return Ok(None);
            }
            if !to_erase.is_empty() {
                crate::app::erase::erase(store, &to_erase, self.context)?;
            }
            let sent = send::send(&writes, list, store, report, self.progress)?;
            if sent.outage.is_some() {
                return Ok(sent.outage);
            }
            let may_have_missed_changes =
                !sent.outdated.is_empty() || (report.has_met_an_older_copy && reach == Reach::Changes);
            if may_have_missed_changes {
                reach = Reach::Everything;
            } else if !downloads.has_more && to_erase.is_empty() {
                if let Some(known) = known_list(list, store)?
                    && !report.sent.is_empty()
                {
                    self.read_past_own_writes(list, known, store)?;
                }
                return Ok(None);
            }
            outdated = sent.outdated;
        }
        Ok(Some(fail("the list kept changing; the next sync goes on from there").into()))
    }

    /// How much the first round asks for, given when the whole list was last read.
    fn first_reach(&self, listed_at: Option<Instant>) -> Reach {
        let now = self.context.now();
        let is_recent = listed_at.is_some_and(|at| now - DAY < at && at <= now + CLOCK_TOLERANCE);
        if is_recent && !self.options.force && !self.options.resend { Reach::Changes } else { Reach::Everything }
    }

    /// Gets a token that is later than what was just sent. With an earlier one, Xandikos says nothing of a new task
    /// that is deleted before the next sync. If this fails, the daily listing of everything finds such a deletion.
    fn read_past_own_writes(&self, list: &dyn TaskList, known: MirroredList, store: &Store) -> Result<()> {
        let Some(token) = known.token.clone() else { return Ok(()) };
        let mut downloads = Downloads::default();
        let etags = store.mirrored_etags()?;
        if downloads.fetch(list, &Cursor::Token(token), &etags, BTreeSet::new(), self.progress).is_err() {
            return Ok(());
        }
        let Some(Cursor::Token(token)) = downloads.cursor.take() else { return Ok(()) };
        store.write(|| {
            downloads.save(store)?;
            store.set_mirrored_list(&MirroredList { token: Some(token), ..known })
        })
    }

    /// Merges what was read, in one transaction. A dry run rolls that back.
    fn merge(
        &self,
        downloads: &mut Downloads,
        list: &dyn TaskList,
        store: &Store,
        reach: Reach,
        report: &mut SyncReport,
        is_first: bool,
    ) -> Result<RoundResult> {
        // The clock is read again, since a request can be slow, and what the user has done meanwhile must not seem to
        // be in the future.
        let context = &self.context.later()?;
        let setting = context.setting()?;
        let view = context.view()?;
        let config = config(self.context)?;
        report.problems.append(&mut downloads.problems);
        let round = Round {
            store,
            context,
            setting,
            view,
            config,
            options: self.options,
            is_first,
            report,
            writes: Vec::new(),
            to_stop: Vec::new(),
            to_erase: Vec::new(),
        };
        let work = || {
            downloads.save(store)?;
            let result = round.run()?;
            // A new list is not noted until the user has said what becomes of the reminders that it lacks. The next
            // sync is then a first one again, and stops none of them either.
            if let Some(cursor) = downloads.cursor.take()
                && !(is_first && result.awaits_a_decision)
            {
                save_cursor(cursor, reach, list, store, context.now())?;
            }
            Ok(result)
        };
        if self.options.is_dry_run {
            store.dry_run(work)
        } else {
            crate::app::change::commit(store, "sync", context.now(), work)
        }
    }
}

/// What the store knows of the list, unless it last synced with another.
fn known_list(list: &dyn TaskList, store: &Store) -> Result<Option<MirroredList>> {
    Ok(store.mirrored_list()?.filter(|known| known.url == list.address()))
}

/// Notes where the next listing starts. If that has not changed, nothing is written.
fn save_cursor(cursor: Cursor, reach: Reach, list: &dyn TaskList, store: &Store, now: Instant) -> Result<()> {
    let token = if let Cursor::Token(token) = cursor { Some(token) } else { None };
    let listed_at = match store.mirrored_list()? {
        Some(known) if reach == Reach::Changes && known.token == token => return Ok(()),
        Some(known) if reach == Reach::Changes => known.listed_at,
        _ => Some(now),
    };
    store.set_mirrored_list(&MirroredList { url: list.address().to_owned(), token, listed_at })
}
