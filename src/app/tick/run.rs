//! A whole run of `tick`: its passes, and the waits between them when it lingers.

use std::time::Duration;

use anyhow::Result;
use chrono::{NaiveDate, TimeDelta};

use super::{Console, Routes, Tick, TickReport, alarm};
use crate::app;
use crate::base::problem::{Problem, fail};
use crate::channel::Channels;
use crate::store::{Access, Copies, HOW_TO_REPAIR, Selection, Store, has_content, is_damage, is_foreign};
use crate::system::context::Context;
use crate::system::job_file::{JobFile, Lock, Stamp, Trouble};
use crate::system::retry::Chore;
use crate::zone::{Instant, Viewpoint};

/// How long a lingering tick waits for the lock. The holder may be waiting for ntfy.
const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(10);

/// With no tick for this long, the machine was asleep or off.
const ASLEEP_AFTER: TimeDelta = TimeDelta::minutes(5);

const NEEDS_A_REPAIR: &str = "nudj needs a repair";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Reports what is due, and changes nothing.
    Preview,
    Once,
    /// Also waits for what falls due before the next scheduled tick.
    Linger,
    /// Lingers because a command has just changed something. Such a run is no sign that the scheduler works.
    OnDemand,
}

pub(crate) struct TickRun<'a> {
    pub context: &'a Context,
    pub routes: Routes,
    pub mode: Mode,
    pub report: &'a mut TickReport,
    pub console: &'a mut dyn Console,
}

impl TickRun<'_> {
    pub(crate) fn run(&mut self) -> Result<()> {
        match self.make_passes() {
            Ok(()) => {
                self.raise_lesser_alarms();
                Ok(())
            }
            Err(error) => Err(self.raise_fatal_alarm(&error).into()),
        }
    }

    /// Raises the alarms for what has not stopped the run: a reminder that cannot be read, and a sync that keeps
    /// failing.
    fn raise_lesser_alarms(&self) {
        let job_file = self.context.job_file();
        if let Some((bad_row, _)) = self.report.problems.iter().find(|(_, trouble)| *trouble == Trouble::Other) {
            self.raise_alarm(NEEDS_A_REPAIR, bad_row, &job_file);
        }
        if let Some(problem) = app::sync_job::lasting_failure(self.context)
            && !self.context.is_quiet()
        {
            self.raise_alarm("nudj cannot sync", &problem, &job_file.of_sync());
        }
    }

    /// Raises the alarm for an error that has stopped the run, and returns that error as the user is to read it.
    fn raise_fatal_alarm(&self, error: &anyhow::Error) -> Problem {
        let db = &self.context.db;
        let job_file = self.context.job_file();
        let mut problem = Problem::from(error);
        if is_damage(error) {
            problem = fail(format!("the database is damaged, so reminders are not being shown: {problem}"))
                .hint(HOW_TO_REPAIR);
        }
        let needs_a_repair = is_damage(error) || is_foreign(db) || !has_content(db);
        let title = if needs_a_repair { NEEDS_A_REPAIR } else { "nudj is stuck" };
        // A path that has never had a tick was probably mistyped at a terminal, where the error is seen anyway.
        if job_file.last_tick().is_some() || self.mode == Mode::Linger {
            self.raise_alarm(title, &problem, &job_file);
        }
        problem
    }

    fn raise_alarm(&self, title: &str, problem: &Problem, job_file: &JobFile) {
        if self.mode != Mode::Preview {
            alarm::raise(title, problem, job_file, &self.routes, self.context);
        }
    }

    fn make_passes(&mut self) -> Result<()> {
        let context = self.context;
        let store = app::open(context, Access::Existing)?;
        let last_tick = context.job_file().last_tick();
        if !has_content(&context.db) {
            let should_exist = last_tick.is_some() || (context.db_is_explicit && !context.db.exists());
            if !should_exist {
                return Ok(());
            }
            let missing = fail(format!("there is no database at {}", context.db.display()));
            return Err(missing.hint("`nudj add` creates it").into());
        }
        let mut channels = app::channels(context);
        if self.mode == Mode::Preview {
            return self.tick(&store, &mut channels).preview();
        }
        if self.mode != Mode::OnDemand {
            context.job_file().beat(context.now());
        }
        if self.mode == Mode::Linger {
            context.job_file().set_stamp(Stamp::Lingered, context.now());
            self.fetch_answers(&store, last_tick)?;
        }
        let horizon = if self.mode == Mode::Once { context.now() } else { context.next_scheduled_tick() };
        // The loop ends, because each pass wakes at least a second later than the last, and the horizon is about a
        // minute away.
        loop {
            self.make_a_pass(&store, &mut channels)?;
            if context.now() >= horizon {
                return Ok(());
            }
            let wake = match store.next_wake(context.now())? {
                Some(wake) if wake < horizon => wake,
                _ => return Ok(()),
            };
            self.console.trace(format_args!("waiting {} seconds", (wake - context.now()).num_seconds()));
            if !context.sleep_until(wake) {
                self.console.trace(format_args!("the clock was set back"));
                return Ok(());
            }
        }
    }

    /// Looks for answers that were given elsewhere: all of them after a sleep, and otherwise the phone's if anything is
    /// waiting.
    fn fetch_answers(&self, store: &Store, last_tick: Option<Instant>) -> Result<()> {
        let context = self.context;
        if last_tick.is_some_and(|last| context.now() - last > ASLEEP_AFTER) {
            app::sync_job::catch_up(context);
        } else if context.config().ntfy.is_some() && store.any(Selection::Waiting)? {
            app::sync_job::look_for_replies(context);
        }
        Ok(())
    }

    /// Sends what is due and the summary, and makes the daily copy. If none of those is needed, it does not take the
    /// lock.
    fn make_a_pass(&mut self, store: &Store, channels: &mut Channels) -> Result<()> {
        channels.forget_server();
        self.report.has_replaced_last_shown = false;
        let has_work = has_work(store, self.context.now())? || self.tick(store, channels).is_screen_out_of_date()?;
        if !has_work && self.day_to_copy().is_none() && self.tick(store, channels).pending_summaries().is_empty() {
            self.console.trace(format_args!("nothing is due"));
            return Ok(());
        }
        let Some(lock) = self.lock()? else { return self.give_way() };
        if has_work {
            self.tick(store, channels).deliver(&lock)?;
        } else {
            self.console.trace(format_args!("nothing is due"));
        }
        self.tick(store, channels).send_the_summary(&lock)?;
        self.make_daily_copy(store)
    }

    fn lock(&self) -> Result<Option<Lock>> {
        let longest = if self.mode == Mode::Once { Duration::ZERO } else { LONGEST_LOCK_WAIT };
        self.context.job_file().lock_while(self.context.now(), |waited| Ok(waited < longest))
    }

    /// Leaves the work to the tick that has the lock. It is an error if that one is stuck.
    fn give_way(&mut self) -> Result<()> {
        if let Some(problem) = self.context.job_file().stuck_holder(self.context.now()) {
            return Err(problem.into());
        }
        self.console.trace(format_args!("another tick is running"));
        self.report.gave_way = true;
        Ok(())
    }

    /// Today's date, if the daily copy of the database is to be made now.
    fn day_to_copy(&self) -> Option<NaiveDate> {
        let context = self.context;
        let today = context.machine_today();
        let is_wanted = self.mode != Mode::OnDemand && Copies::of(&context.db).is_one_wanted(today);
        if !is_wanted || context.job_file().was_just_tried(Chore::DailyCopy, context.now()) {
            return None;
        }
        Some(today)
    }

    /// A copy must not fill the disk, and one that cannot be made is no failure, unless it shows that the database is
    /// damaged.
    fn make_daily_copy(&self, store: &Store) -> Result<()> {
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

    fn tick<'a>(&'a mut self, store: &'a Store, channels: &'a mut Channels) -> Tick<'a> {
        let context = self.context;
        // A bad `TZ` is passed over. Cron does not see it, so it would fail only the ticks that are run by hand.
        let zone = context.display_zone().or_else(|_| context.zones.machine()).unwrap_or_default();
        Tick {
            context,
            store,
            view: Viewpoint { now: context.now(), zone, clock_format: context.config().defaults().clock_format },
            routes: &self.routes,
            channels,
            is_quiet: context.is_quiet(),
            report: self.report,
            console: self.console,
        }
    }
}

/// Whether the database has any work for a tick. It reads a few indexes and writes nothing.
fn has_work(store: &Store, now: Instant) -> Result<bool> {
    store.read(|| {
        Ok(store.any(Selection::Awake(now))?
            || store.any(Selection::FromTheFuture(now))?
            || store.has_pending()?
            || !store.changed_calendars()?.is_empty()
            || store.left_zone()?.is_some()
            || !store.unshown_stops()?.is_empty())
    })
}
