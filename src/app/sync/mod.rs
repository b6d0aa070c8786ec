//! `nudj sync`: the CalDAV list, the phone and the followed sources. Only a tick's own notifications use the network
//! besides. `docs/sync.md` has the rules for CalDAV.
//!
//! An *item* is one resource of the list, as the store mirrors it, and a *task* is the VTODO in it. A task that no nudj
//! has written is *foreign*. One that nudj has written holds the whole reminder in a *payload*, and the *link* is what
//! the last sync remembers of a task.
//!
//! `list.rs` runs the rounds. In each, `fetch.rs` reads what has changed, `round.rs` merges it item by item, and
//! `send.rs` writes the result.

mod advance;
mod erasure;
mod examine;
mod fetch;
mod interpret;
mod link;
mod list;
mod outside_change;
mod payload;
mod reconcile;
mod released;
mod report;
mod round;
mod send;
mod setup;
mod successor;
mod write_back;

use std::time::Duration;

use anyhow::Result;

pub(crate) use report::{SyncReport, Transfer};
pub(crate) use setup::Setup;

use super::follow;
use super::phone::{Freshness, PhoneSync, Tally, Unmatched};
use super::sync_job::Trigger;
use crate::base::problem::{Problem, fail, refuse};
use crate::dav::{self, List, TaskList};
use crate::net::{self, Client, Login};
use crate::store::{Access, Store};
use crate::system::config::{Sync, path_in};
use crate::system::context::Context;
use crate::zone::Instant;
use report::SyncChange;

/// An item is examined again once its time has come, so one with this time is examined by every sync.
const EVERY_SYNC: Option<Instant> = Some(Instant::UNIX_EPOCH);

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub is_dry_run: bool,
    /// Reminders are stopped and tasks are deleted, however many there are.
    pub force: bool,
    /// What is gone from the server is put there again.
    pub resend: bool,
}

/// The `[sync]` table of the config file.
pub(crate) fn config(context: &Context) -> Result<&Sync, Problem> {
    if let Some(sync) = &context.config().sync {
        return Ok(sync);
    }
    if let Some(fault) = context.config_fault() {
        return Err(fault);
    }
    Err(refuse(format!("there is no [sync] table in {}", context.config_path.display()))
        .hint("to write one: nudj sync --setup URL")
        .hint("or, for a phone alone: nudj phone")
        .hint("or, to follow a calendar: nudj follow SOURCE --name NAME"))
}

/// Asks for the password, and makes no request yet.
pub(crate) fn connect(config: &Sync, context: &Context, time_allowed: Option<Duration>) -> Result<List, Problem> {
    let url = dav::checked_url(&config.url)?;
    let ca_file = config.ca_file.as_ref().map(|path| path_in(&context.config_path, path));
    let login =
        Login::Password { user: config.user.clone(), password: net::secret(&config.password_command, "password")? };
    Ok(List { client: Client::new(login, ca_file.as_deref(), time_allowed, context.now())?, url })
}

pub(crate) struct SyncRun<'a> {
    pub context: &'a Context,
    pub options: Options,
    pub trigger: Trigger,
    /// Is called with the stage, the number of items done and the total.
    pub progress: &'a dyn Fn(&str, usize, usize),
}

impl SyncRun<'_> {
    /// Syncs all that is set up. The report also has what was done before a failure. If a `list` is given, it is used
    /// in place of the one in the config file.
    pub(crate) fn run(&self, list: Option<&dyn TaskList>, report: &mut SyncReport) -> Result<()> {
        let context = self.context;
        let store = super::open(context, if self.options.is_dry_run { Access::Existing } else { Access::Create })?;
        // The phone's button presses are taken first, so that the list gets them. The phone's schedule is written last,
        // so that it has what the list and the sources have brought.
        let phone = if context.config().ntfy.is_some() { Some(self.begin_with_the_phone()) } else { None };
        let mut synced = Ok(());
        if context.config().sync.is_some() {
            if let Some(Ok(phone)) = &phone {
                self.take_presses(phone, Unmatched::TryAgain, &store, report)?;
            }
            synced = self.sync_the_list(list, &store, report);
        }
        if let Some(Ok(phone)) = &phone {
            self.take_presses(phone, Unmatched::Drop, &store, report)?;
        }
        if !context.config().follow.is_empty() {
            let (refreshed, problems) = follow::refresh_all(self.trigger, self.options.is_dry_run, &store, context)?;
            report.followed = refreshed;
            report.problems.extend(problems);
        }
        if let Some(phone) = phone {
            let tally = report.phone.insert(Tally::default());
            let freshness = if synced.is_ok() { Freshness::UpToDate } else { Freshness::Behind };
            let finished = phone.and_then(|phone| phone.finish(&store, freshness, self.options.is_dry_run, tally));
            if let Err(error) = finished {
                report.problems.push(Problem::from(&error));
            }
        }
        synced
    }

    /// Just after a refused login, only a sync that the user has started tries again.
    fn begin_with_the_phone(&self) -> Result<PhoneSync<'_>> {
        let job_file = self.context.job_file().of_the_phone();
        if let Some(failure) = job_file.failure()
            && self.trigger != Trigger::User
            && job_file.was_login_just_refused(self.context.now())
        {
            return Err(fail(failure.cause).hint("see what to do with: nudj sync").into());
        }
        Ok(PhoneSync::begin(self.context, self.trigger.time_allowed())?)
    }

    fn take_presses(
        &self,
        phone: &PhoneSync,
        unmatched: Unmatched,
        store: &Store,
        report: &mut SyncReport,
    ) -> Result<()> {
        if !self.options.is_dry_run {
            for (before, after) in phone.take_presses(store, unmatched)? {
                report.received.push(Transfer::new(&after, SyncChange::between(&before, &after, self.context.now())));
            }
        }
        Ok(())
    }
}
