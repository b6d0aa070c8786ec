//! A whole run of `tick`: its passes and its lingering.

use std::time::Duration;

use anyhow::Result;

use super::{Console, Report, Routes, Tick, has_work};
use crate::app;
use crate::base::problem::{Problem, fail};
use crate::channel::Channels;
use crate::store::{Access, HOW_TO_REPAIR, Store, is_damage, is_foreign};
use crate::system::config::Config;
use crate::system::context::Context;
use crate::system::heartbeat::{Lock, Stamp};
use crate::zone::Viewpoint;

/// How often, and for how long each time, a lingering tick waits for the lock. The holder may be about to exit.
const LOCK_WAITS: (u32, Duration) = (100, Duration::from_millis(20));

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
    pub config: &'a Config,
    pub routes: Routes,
    pub mode: Mode,
    pub report: &'a mut Report,
    pub console: &'a mut dyn Console,
}

impl Run<'_> {
    pub fn run(&mut self) -> Result<()> {
        self.passes().map_err(|error| {
            let has_ticked_before = self.context.heartbeat().last_tick().is_some();
            if has_ticked_before && is_foreign(&self.context.db) {
                self.tell_of_damage(&Problem::from(&error));
            }
            if !is_damage(&error) {
                return error;
            }
            let cause = format!("the database is damaged, so reminders are not being shown: {}", Problem::from(&error));
            let problem = fail(cause).hint(HOW_TO_REPAIR);
            self.tell_of_damage(&problem);
            problem.into()
        })
    }

    fn passes(&mut self) -> Result<()> {
        let context = self.context;
        if !context.db.try_exists()? {
            let missing = fail(format!("there is no database at {}", context.db.display()));
            return if context.db_is_explicit { Err(missing.hint("`nudj add` creates it").into()) } else { Ok(()) };
        }
        let store = app::open(context, Access::Existing)?;
        if self.mode == Mode::Preview {
            return self.pass(&store, |tick| tick.preview());
        }
        if self.mode != Mode::OnDemand {
            context.heartbeat().beat(context.now());
        }
        if self.mode == Mode::Linger {
            context.heartbeat().set_stamp(Stamp::Lingered, context.now());
        }
        let mut channels = app::channels(context, self.config);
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
        if !has_work(store, self.context.now())? {
            self.console.trace(format_args!("nothing is due"));
            return Ok(());
        }
        if let Some(lock) = self.lock()? {
            return self.pass(store, |tick| tick.deliver(&lock, channels));
        }
        if let Some(problem) = self.context.heartbeat().stuck_holder(self.context.now()) {
            self.raise_the_alarm(&problem, channels);
            return Err(problem.into());
        }
        self.console.trace(format_args!("another tick is running"));
        self.report.gave_way = true;
        Ok(())
    }

    fn lock(&self) -> Result<Option<Lock>> {
        let (tries, wait) = if self.mode == Mode::Once { (0, Duration::ZERO) } else { LOCK_WAITS };
        let try_lock = || self.context.heartbeat().try_lock(self.context.now());
        for _ in 0..tries {
            if let Some(lock) = try_lock()? {
                return Ok(Some(lock));
            }
            std::thread::sleep(wait);
        }
        try_lock()
    }

    fn pass(&mut self, store: &Store, work: impl FnOnce(&mut Tick) -> Result<()>) -> Result<()> {
        let Self { context, config, routes, report, console, .. } = self;
        // Cron does not see TZ, so a bad one must not fail only the ticks that do.
        let zone = context.display_zone().or_else(|_| context.zones.machine()).unwrap_or_default();
        let view = Viewpoint { now: context.now(), zone, dial: config.defaults().dial };
        work(&mut Tick { store, view: &view, routes, is_quiet: context.is_quiet(config), report, console: *console })
    }
}
