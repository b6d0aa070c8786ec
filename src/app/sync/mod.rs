//! Two-way sync with a CalDAV task list. `docs/sync.md` has the rules.
//!
//! A round reads what has changed on the server, merges it in one transaction, and then writes. No transaction is open
//! during a request, and each step leaves the store such that the next sync can go on from there.

mod fetch;
mod job;
mod link;
mod meaning;
mod payload;
mod reconcile;
mod released;
mod report;
mod round;
mod send;
mod successor;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;

pub use job::{Trigger, catch_up, lasting_failure, push_soon, remember, take_turn};
pub use report::{Moved, Report};

use crate::base::problem::{Problem, fail, refuse};
use crate::dav::{self, Client, Cursor, List, Login, Outage, TaskList};
use crate::store::{Access, Store};
use crate::system::config::Sync;
use crate::system::context::Context;
use crate::system::heartbeat::Stamp;
use fetch::Incoming;
use round::Round;
use send::Outgoing;

/// A sync stops or deletes no more than this unless it is forced.
const MOST_AT_ONCE: usize = 10;

/// How often an item that keeps changing on the server is merged again.
const MOST_ROUNDS: usize = 5;

/// The longest Retry-After that is honoured.
const LONGEST_REST: TimeDelta = TimeDelta::hours(24);

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub is_dry_run: bool,
    pub force: bool,
    /// What is gone from the server is put there again.
    pub resend: bool,
}

pub fn config(context: &Context) -> Result<&Sync, Problem> {
    context.config().sync.as_ref().ok_or_else(|| {
        context.config_fault().unwrap_or_else(|| {
            refuse(format!("there is no [sync] table in {}", context.config_path.display()))
                .hint("it needs url, user and password_command; see: nudj sync --help")
        })
    })
}

/// Asks for the password, and makes no request yet.
pub fn connect(context: &Context, time_allowed: Option<Duration>) -> Result<List, Problem> {
    let config = config(context)?;
    let (url, ca_file) = (dav::checked_url(&config.url)?, config.ca_file(&context.config_path));
    let password = dav::password(&config.password_command)?;
    let login = Login { url: &url, user: &config.user, password: &password, ca_file: ca_file.as_deref() };
    Ok(List { client: Client::new(&login, time_allowed, context.now())?, url })
}

pub struct Run<'a> {
    pub context: &'a Context,
    pub options: Options,
    pub time_allowed: Option<Duration>,
    /// Is told the stage, how many items it has done, and of how many.
    pub progress: &'a dyn Fn(&str, usize, usize),
}

impl Run<'_> {
    /// Without a `list`, it connects to that of the config file. What was done before a failure is in the report too.
    pub fn run(&self, list: Option<&dyn TaskList>, report: &mut Report) -> Result<()> {
        let (context, heartbeat) = (self.context, self.context.heartbeat().of_sync());
        let is_ahead = |until: &_| (context.now()..=context.now() + LONGEST_REST).contains(until);
        if let Some(until) = heartbeat.stamp(Stamp::RestsUntil).filter(is_ahead) {
            return Err(fail(format!(
                "the server has asked to be left alone until {}",
                context.view()?.instant(until)
            ))
            .into());
        }
        let list = match list {
            Some(list) => list,
            None => &connect(context, self.time_allowed)?,
        };
        let store = super::open(context, if self.options.is_dry_run { Access::Existing } else { Access::Create })?;
        let Some(Outage { problem, retry_after }) = self.rounds(list, &store, report)? else { return Ok(()) };
        if let Some(rest) = retry_after {
            let rest = TimeDelta::from_std(rest).unwrap_or(LONGEST_REST).min(LONGEST_REST);
            heartbeat.set_stamp(Stamp::RestsUntil, context.now() + rest);
        }
        Err(problem.into())
    }

    fn rounds(&self, list: &dyn TaskList, store: &Store, report: &mut Report) -> Result<Option<Outage>> {
        let is_first = store.mirrored_list()?.is_none_or(|(url, _)| url != list.address());
        if let Some(outage) = is_first.then(|| list.check().err()).flatten() {
            return Ok(Some(outage));
        }
        let mut outdated = BTreeSet::new();
        for _ in 0..MOST_ROUNDS {
            // Each round finds again what is still wrong.
            report.problems.clear();
            let mut incoming = Incoming::default();
            let known = store.mirrored_etags()?;
            if let Err(outage) = incoming.fetch(list, &cursor(list, store)?, &known, outdated, self.progress) {
                self.keep(&mut incoming, store)?;
                return Ok(Some(outage));
            }
            let outgoing = self.merge(&mut incoming, list, store, is_first, report)?;
            if self.options.is_dry_run {
                report.sent.extend(outgoing.iter().map(|each| each.parts().1.clone()));
                return Ok(None);
            }
            let sending = send::send(&outgoing, list, store, report, self.progress)?;
            if sending.outage.is_some() || sending.outdated.is_empty() && !incoming.has_more {
                return Ok(sending.outage);
            }
            outdated = sending.outdated;
        }
        Ok(Some(fail("the list kept changing; the next sync goes on from there").into()))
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
        report: &mut Report,
    ) -> Result<Vec<Outgoing>> {
        // A request can be slow, and what the user has done meanwhile must not look like the future.
        let context = &self.context.later()?;
        let (setting, view, config) = (context.setting()?, context.view()?, config(self.context)?);
        report.problems.append(&mut incoming.problems);
        let work = || {
            incoming.lay_in(store)?;
            let (options, outgoing, to_stop) = (self.options, Vec::new(), Vec::new());
            let round = Round { store, context, config, options, setting, view, is_first, report, outgoing, to_stop };
            let (outgoing, is_held) = round.run()?;
            // Another list stays the first time for as long as the user has not said what becomes of the reminders.
            if let Some(next) = incoming.cursor.as_ref().filter(|_| !(is_first && is_held))
                && (is_first || *next != cursor(list, store)?)
            {
                store.set_mirrored_list(list.address(), token(next))?;
            }
            Ok(outgoing)
        };
        if self.options.is_dry_run {
            store.try_out(work)
        } else {
            super::change::commit(store, "sync", context.now(), work)
        }
    }
}

fn cursor(list: &dyn TaskList, store: &Store) -> Result<Cursor> {
    Ok(match store.mirrored_list()?.filter(|(url, _)| url == list.address()) {
        None => Cursor::Start,
        Some((_, Some(token))) => Cursor::Token(token),
        Some((_, None)) => Cursor::Unsupported,
    })
}

fn token(cursor: &Cursor) -> Option<&str> {
    if let Cursor::Token(token) = cursor { Some(token) } else { None }
}
