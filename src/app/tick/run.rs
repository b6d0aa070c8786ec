//! A whole run of `tick`: its passes and its lingering.

use std::time::Duration;

use anyhow::Result;
use chrono::{NaiveDate, TimeDelta};

use super::{Console, Report, Routes, Tick, has_work};
use crate::app;
use crate::base::problem::{Problem, fail};
use crate::channel::Channels;
use crate::store::{Access, Copies, HOW_TO_REPAIR, Store, Which, has_content, is_damage, is_foreign};
use crate::system::context::Context;
use crate::system::job_file::{Lock, Stamp, Trouble};
use crate::system::retry::Chore;
use crate::zone::Viewpoint;

/// How often, and for how long each time, a lingering tick waits for the lock. The holder may be waiting for ntfy.
const LONGEST_LOCK_WAIT: Duration = Duration::from_millis(10000);

/// With no tick for this long, the machine was asleep or off.
const ASLEEP_AFTER: TimeDelta = TimeDelta::minutes(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Preview,
    Once,
    Linger,
    /// Lingers for a command that has just changed something, and so says nothing about the scheduler.
    OnDemand,
}

pub struct Run<'a> {
    pub context: &'a Context,
    pub routes: Routes,
    pub mode: Mode,
    pub report: &'a mut Report,
    pub console: &'a mut dyn Console,
}

impl Run<'_> {
    pub fn run(&mut self) -> Result<()> {
        let (context, job_file) = (self.context, self.context.job_file());
        let Err(error) = self.passes() else {
            if let Some((bad_row, _)) = self.report.problems.iter().find(|(_, trouble)| *trouble == Trouble::Other) {
                self.raise_the_alarm("nudj needs a repair", bad_row, &job_file);
            }
            if let Some(problem) = app::sync_job::lasting_failure(context).filter(|_| !context.is_quiet()) {
                self.raise_the_alarm("nudj cannot sync", &problem, &job_file.of_sync());
            }
            return Ok(());
        };
        let mut problem = Problem::from(&error);
        if is_damage(&error) {
            problem = fail(format!("the database is damaged, so reminders are not being shown: {problem}"))
                .hint(HOW_TO_REPAIR);
        }
        let needs_a_repair = is_damage(&error) || is_foreign(&context.db) || !has_content(&context.db);
        // A path that was mistyped at a terminal has never been ticked.
        if job_file.last_tick().is_some() || self.mode == Mode::Linger {
            self.raise_the_alarm(
                if needs_a_repair { "nudj needs a repair" } else { "nudj is stuck" },
                &problem,
                &job_file,
            );
        }
        Err(problem.into())
    }

    fn passes(&mut self) -> Result<()> {
        let context = self.context;
        let store = app::open(context, Access::Existing)?;
        let last_tick = context.job_file().last_tick();
        if !has_content(&context.db) {
            let missing = fail(format!("there is no database at {}", context.db.display()));
            let is_expected = last_tick.is_some() || context.db_is_explicit && !context.db.exists();
            return if is_expected { Err(missing.hint("`nudj add` creates it").into()) } else { Ok(()) };
        }
        if self.mode == Mode::Preview {
            return self.pass(&store, |tick| tick.preview());
        }
        if self.mode != Mode::OnDemand {
            context.job_file().beat(context.now());
        }
        if self.mode == Mode::Linger {
            context.job_file().set_stamp(Stamp::Lingered, context.now());
            if last_tick.is_some_and(|last| context.now() - last > ASLEEP_AFTER) {
                app::sync_job::catch_up(context);
            } else if context.config().ntfy.is_some() && store.any(Which::Waiting)? {
                app::sync_job::look_for_replies(context);
            }
        }
        let mut channels = app::channels(context);
        let horizon = if self.mode == Mode::Once { context.now() } else { context.next_scheduled_tick() };
        // Each pass wakes at least a second later than the last, and the horizon is about a minute away.
        loop {
            self.deliver(&store, &mut channels)?;
            let coming = (context.now() < horizon).then(|| store.next_wake(context.now())).transpose()?.flatten();
            let Some(wake) = coming.filter(|wake| *wake < horizon) else { return Ok(()) };
            self.console.trace(format_args!("waiting {} seconds", (wake - context.now()).num_seconds()));
            if !context.sleep_until(wake) {
                self.console.trace(format_args!("the clock was set back"));
                return Ok(());
            }
        }
    }

    fn deliver(&mut self, store: &Store, channels: &mut Channels) -> Result<()> {
        channels.forget_server();
        self.report.has_shown = false;
        let has_work =
            has_work(store, self.context.now())? || self.pass(store, |tick| tick.is_screen_out_of_date(channels))?;
        if !has_work
            && self.day_to_copy().is_none()
            && self.pass(store, |tick| Ok(tick.owed_a_summary(channels).is_empty()))?
        {
            self.console.trace(format_args!("nothing is due"));
            return Ok(());
        }
        if let Some(lock) = self.lock()? {
            if has_work {
                self.pass(store, |tick| tick.deliver(&lock, channels))?;
            } else {
                self.console.trace(format_args!("nothing is due"));
            }
            self.pass(store, |tick| tick.send_the_summary(&lock, channels))?;
            return self.copy(store);
        }
        if let Some(problem) = self.context.job_file().stuck_holder(self.context.now()) {
            return Err(problem.into());
        }
        self.console.trace(format_args!("another tick is running"));
        self.report.gave_way = true;
        Ok(())
    }

    /// Today, if the database is to have its copy made.
    fn day_to_copy(&self) -> Option<NaiveDate> {
        let (context, now) = (self.context, self.context.now());
        let today = context.zones.machine().unwrap_or_default().wall(now).date();
        let is_wanted = self.mode != Mode::OnDemand && Copies::of(&context.db).is_one_wanted(today);
        let is_resting = || context.job_file().was_just_tried(Chore::DailyCopy, now);
        if is_wanted && !is_resting() { Some(today) } else { None }
    }

    /// A copy that cannot be made stops no reminder, and must not fill the disk.
    fn copy(&mut self, store: &Store) -> Result<()> {
        let Some(today) = self.day_to_copy() else { return Ok(()) };
        self.context.job_file().set_stamp(Stamp::CopyTried, self.context.now());
        if !store.has_ample_room() {
            self.console.trace(format_args!("the disk has no room for today's copy"));
            return Ok(());
        }
        match store.copy_into(&Copies::of(&self.context.db), today) {
            Err(error) if is_damage(&error) => return Err(error),
            Err(error) => self.console.trace(format_args!("today's copy was not made: {error:#}")),
            Ok(()) => {}
        }
        Ok(())
    }

    fn lock(&self) -> Result<Option<Lock>> {
        let longest = if self.mode == Mode::Once { Duration::ZERO } else { LONGEST_LOCK_WAIT };
        self.context.job_file().lock_while(self.context.now(), |waited| Ok(waited < longest))
    }

    fn pass<T>(&mut self, store: &Store, work: impl FnOnce(&mut Tick) -> Result<T>) -> Result<T> {
        let Self { context, routes, report, console, .. } = self;
        // Cron does not see TZ, so a bad one must not fail only the ticks that do.
        let zone = context.display_zone().or_else(|_| context.zones.machine()).unwrap_or_default();
        let view = Viewpoint { now: context.now(), zone, clock_format: context.config().defaults().clock_format };
        work(&mut Tick { context, store, view: &view, routes, is_quiet: context.is_quiet(), report, console: *console })
    }
}
