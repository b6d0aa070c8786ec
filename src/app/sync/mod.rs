//! `nudj sync`, which is all of nudj's work on the network but a tick's own. `docs/sync.md` has the rules of CalDAV.

mod advance;
mod erasure;
mod fetch;
mod link;
mod list;
mod meaning;
mod payload;
mod reconcile;
mod released;
mod report;
mod round;
mod send;
mod setup;
mod step;
mod successor;

use std::time::Duration;

use anyhow::Result;

pub use report::{Moved, Report};
pub use setup::Setup;

use super::follow;
use super::phone::{Tally, Unmatched, Visit};
use super::sync_job::Trigger;
use crate::base::problem::{Problem, fail, refuse};
use crate::dav::{self, List, TaskList};
use crate::net::{self, Client, Login};
use crate::store::{Access, Store};
use crate::system::config::{Sync, path_in};
use crate::system::context::Context;
use report::Kind;

/// A sync stops or deletes no more than this unless it is forced.
const MOST_AT_ONCE: usize = 10;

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
                .hint("to write one: nudj sync --setup URL")
                .hint("or, for a phone alone: nudj phone")
                .hint("or, to follow a calendar: nudj follow SOURCE --name NAME")
        })
    })
}

/// Asks for the password, and makes no request yet.
pub fn connect(config: &Sync, context: &Context, time_allowed: Option<Duration>) -> Result<List, Problem> {
    let (url, ca_file) =
        (dav::checked_url(&config.url)?, config.ca_file.as_ref().map(|path| path_in(&context.config_path, path)));
    let login =
        Login::Password { user: config.user.clone(), password: net::secret(&config.password_command, "password")? };
    Ok(List { client: Client::new(login, ca_file.as_deref(), time_allowed, context.now())?, url })
}

pub struct Run<'a> {
    pub context: &'a Context,
    pub options: Options,
    pub trigger: Trigger,
    /// Is told the stage, how many items it has done, and of how many.
    pub progress: &'a dyn Fn(&str, usize, usize),
}

impl Run<'_> {
    /// What was done before a failure is in the report too. `list` stands in for that of the config file.
    pub fn run(&self, list: Option<&dyn TaskList>, report: &mut Report) -> Result<()> {
        let context = self.context;
        let store = super::open(context, if self.options.is_dry_run { Access::Existing } else { Access::Create })?;
        // The presses come first, so that the list gets them, and the phone's schedule last, so that it has the list's news.
        let visit = context.config().ntfy.as_ref().map(|_| self.visit_the_phone());
        let mut synced = Ok(());
        if context.config().sync.is_some() {
            if let Some(Ok(visit)) = &visit {
                self.take_presses(visit, Unmatched::TryAgain, &store, report)?;
            }
            synced = self.sync_the_list(list, &store, report);
        }
        if let Some(Ok(visit)) = &visit {
            self.take_presses(visit, Unmatched::Drop, &store, report)?;
        }
        if !context.config().follow.is_empty() {
            let (refreshed, problems) = follow::refresh_all(self.trigger, self.options.is_dry_run, &store, context)?;
            report.followed = refreshed;
            report.problems.extend(problems);
        }
        if let Some(visit) = visit {
            let tally = report.phone.insert(Tally::default());
            let finished = visit.and_then(|visit| visit.finish(&store, synced.is_ok(), self.options.is_dry_run, tally));
            report.problems.extend(finished.err().map(|error| Problem::from(&error)));
        }
        synced
    }

    fn visit_the_phone(&self) -> Result<Visit<'_>> {
        let (job_file, now) = (self.context.job_file().of_the_phone(), self.context.now());
        if let Some(failure) =
            job_file.failure().filter(|_| self.trigger != Trigger::User && job_file.was_login_just_refused(now))
        {
            return Err(fail(failure.cause).hint("see what to do with: nudj sync").into());
        }
        Ok(Visit::begin(self.context, self.trigger.time_allowed())?)
    }

    fn take_presses(&self, visit: &Visit, unmatched: Unmatched, store: &Store, report: &mut Report) -> Result<()> {
        if !self.options.is_dry_run {
            for (before, after) in visit.take_presses(store, unmatched)? {
                report.received.push(Moved::new(&after, Kind::of_step(&before, &after, self.context.now())));
            }
        }
        Ok(())
    }
}
