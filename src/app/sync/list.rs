//! The rounds of a sync with a CalDAV task list.
//!
//! A round reads what has changed on the server, merges it in one transaction, and then writes. No transaction is open
//! during a request, and each step leaves the store such that the next sync can go on from there.

use std::collections::BTreeSet;

use anyhow::Result;

use super::fetch::Incoming;
use super::round::{Outcome, Round};
use super::{Report, Run, config, connect, send};
use crate::app::sync_job;
use crate::base::problem::fail;
use crate::dav::{Cursor, TaskList};
use crate::net::Outage;
use crate::reminder::CLOCK_TOLERANCE;
use crate::store::{MirroredList, Store};
use crate::zone::DAY;

/// How often an item that keeps changing on the server is merged again.
const MOST_ROUNDS: usize = 5;

/// How much of the list a round asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Changes,
    /// Several servers take an old token after they were restored, and then hide changes for good.
    Everything,
}

impl Run<'_> {
    /// Without a `list`, it connects to that of the config file.
    pub(super) fn sync_the_list(&self, list: Option<&dyn TaskList>, store: &Store, report: &mut Report) -> Result<()> {
        let (context, job_file) = (self.context, self.context.job_file().of_sync());
        sync_job::refuse_during_a_rest(&job_file, self.trigger, context)?;
        let list = match list {
            Some(list) => list,
            None => &connect(config(context)?, context, self.trigger.time_allowed())?,
        };
        // What was written under a clock that ran ahead shows an occurrence that is too late.
        if job_file.last_tick() > Some(context.now() + CLOCK_TOLERANCE) && !self.options.is_dry_run {
            store.write(|| store.doubt_all_mirrored())?;
        }
        let outage = self.rounds(list, store, report)?;
        sync_job::rest_after(outage.as_ref(), &job_file, context.now());
        outage.map_or(Ok(()), |outage| Err(outage.problem.into()))
    }

    fn rounds(&self, list: &dyn TaskList, store: &Store, report: &mut Report) -> Result<Option<Outage>> {
        let known_list = || Ok::<_, anyhow::Error>(store.mirrored_list()?.filter(|known| known.url == list.address()));
        let (is_first, now) = (known_list()?.is_none(), self.context.now());
        if is_first && let Err(outage) = list.check() {
            return Ok(Some(outage));
        }
        // What is about to be noted of this list is wrong for the last one, should the user go back to that.
        if let Some(last) = store.mirrored_list()?.filter(|_| is_first && !self.options.is_dry_run) {
            store.write(|| store.set_mirrored_list(&MirroredList { listed_at: None, ..last }))?;
        }
        let listed_at = known_list()?.and_then(|known| known.listed_at);
        let is_fresh = listed_at.is_some_and(|at| now - DAY < at && at <= now + CLOCK_TOLERANCE);
        let mut reach =
            if is_fresh && !self.options.force && !self.options.resend { Reach::Changes } else { Reach::Everything };
        let mut outdated = BTreeSet::new();
        for _ in 0..MOST_ROUNDS {
            // Each round finds again what is still wrong.
            report.problems.clear();
            let cursor = match known_list()? {
                Some(known) if reach == Reach::Changes => known.token.map_or(Cursor::Unsupported, Cursor::Token),
                _ => Cursor::Start,
            };
            let mut incoming = Incoming::default();
            if let Err(outage) = incoming.fetch(list, &cursor, &store.mirrored_etags()?, outdated, self.progress) {
                self.keep(&mut incoming, store)?;
                return Ok(Some(outage));
            }
            let Outcome { outgoing, to_erase, .. } = self.merge(&mut incoming, list, store, is_first, reach, report)?;
            if self.options.is_dry_run {
                report.sent.extend(outgoing.iter().map(|each| each.parts().1.clone()));
                return Ok(None);
            }
            if !to_erase.is_empty() {
                crate::app::erase::erase(store, &to_erase, self.context)?;
            }
            let sending = send::send(&outgoing, list, store, report, self.progress)?;
            // The listing has not told of all that has changed.
            let is_in_doubt = !sending.outdated.is_empty() || report.has_met_an_older_copy && reach == Reach::Changes;
            if sending.outage.is_some() {
                return Ok(sending.outage);
            }
            if !is_in_doubt && !incoming.has_more && to_erase.is_empty() {
                if let Some(known) = known_list()?.filter(|_| !report.sent.is_empty()) {
                    self.read_past_own_writes(list, known, store)?;
                }
                return Ok(None);
            }
            if is_in_doubt {
                reach = Reach::Everything;
            }
            outdated = sending.outdated;
        }
        Ok(Some(fail("the list kept changing; the next sync goes on from there").into()))
    }

    /// Takes a token that is later than what was just sent. With an earlier one, Xandikos says nothing of a task that is
    /// deleted before the next sync. If this fails, the day's whole listing finds that.
    fn read_past_own_writes(&self, list: &dyn TaskList, known: MirroredList, store: &Store) -> Result<()> {
        let Some(token) = known.token.clone() else { return Ok(()) };
        let mut incoming = Incoming::default();
        let read =
            incoming.fetch(list, &Cursor::Token(token), &store.mirrored_etags()?, BTreeSet::new(), self.progress);
        let (Ok(()), Some(Cursor::Token(token))) = (read, incoming.cursor.take()) else { return Ok(()) };
        store.write(|| {
            incoming.lay_in(store)?;
            store.set_mirrored_list(&MirroredList { token: Some(token), ..known })
        })
    }

    /// Saves what was read before an outage, so that a long first sync gets further each time.
    fn keep(&self, incoming: &mut Incoming, store: &Store) -> Result<()> {
        if self.options.is_dry_run || incoming.is_empty() { Ok(()) } else { store.write(|| incoming.lay_in(store)) }
    }

    fn merge(
        &self,
        incoming: &mut Incoming,
        list: &dyn TaskList,
        store: &Store,
        is_first: bool,
        reach: Reach,
        report: &mut Report,
    ) -> Result<Outcome> {
        // A request can be slow, and what the user has done meanwhile must not look like the future.
        let context = &self.context.later()?;
        let (setting, view, config) = (context.setting()?, context.view()?, config(self.context)?);
        report.problems.append(&mut incoming.problems);
        let work = || {
            incoming.lay_in(store)?;
            let (outgoing, to_stop, to_erase) = Default::default();
            let options = self.options;
            let outcome =
                Round { store, context, config, options, setting, view, is_first, report, outgoing, to_stop, to_erase }
                    .run()?;
            // Another list stays the first time for as long as the user has not said what becomes of the reminders.
            if let Some(cursor) = incoming.cursor.take().filter(|_| !(is_first && outcome.is_held)) {
                let token = if let Cursor::Token(token) = cursor { Some(token) } else { None };
                let listed_at = match store.mirrored_list()? {
                    Some(known) if reach == Reach::Changes && known.token == token => return Ok(outcome),
                    Some(known) if reach == Reach::Changes => known.listed_at,
                    _ => Some(context.now()),
                };
                store.set_mirrored_list(&MirroredList { url: list.address().to_owned(), token, listed_at })?;
            }
            Ok(outcome)
        };
        if self.options.is_dry_run {
            store.try_out(work)
        } else {
            crate::app::change::commit(store, "sync", context.now(), work)
        }
    }
}
