//! The only reader of the clock, the environment and the user's folders.

use std::cell::{Cell, OnceCell};
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context as _, Result};
use chrono::{DateTime, Datelike, SubsecRound, TimeDelta, Timelike, Utc};
use directories::BaseDirs;

use crate::base::problem::{Problem, refuse};
use crate::schedule::Setting;
use crate::system::config::Config;
use crate::system::holidays::Holidays;
use crate::system::job_file::JobFile;
use crate::system::zones::Zones;
use crate::zone::{Instant, Viewpoint, Zone};

pub struct Context {
    /// This and `config_path` are absolute.
    pub db: PathBuf,
    /// Whether the user named the database, in which case a missing one is a mistake.
    pub db_is_explicit: bool,
    pub config_path: PathBuf,
    pub zones: Rc<Zones>,
    pub holidays: Rc<Holidays>,
    now: Cell<Instant>,
    environment: Environment,
    config: OnceCell<(Config, Option<Problem>)>,
}

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn text_variable(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().into_owned())
}

pub fn folders() -> Result<BaseDirs> {
    BaseDirs::new().context("cannot find the home folder; set HOME")
}

/// What the environment says, beyond the user's folders.
#[derive(Clone, Default)]
pub struct Environment {
    /// A time that stands in for the clock.
    pub now: Option<Instant>,
    pub db: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub zone_folder: Option<PathBuf>,
    pub machine_zone: Option<String>,
    /// The value of `TZ`, which means UTC if it is empty.
    pub display_zone: Option<String>,
}

impl Environment {
    pub fn of_the_process() -> Result<Self, Problem> {
        Ok(Self {
            now: text_variable("NUDJ_NOW").map(|text| fixed_time(&text)).transpose()?,
            db: variable("NUDJ_DB").map(PathBuf::from),
            config: variable("NUDJ_CONFIG").map(PathBuf::from),
            zone_folder: variable("TZDIR").map(PathBuf::from),
            machine_zone: text_variable("NUDJ_MACHINE_ZONE"),
            display_zone: env::var_os("TZ").map(|value| value.to_string_lossy().into_owned()),
        })
    }
}

impl Context {
    /// The paths that are given win over those of the environment.
    pub fn new(db: Option<PathBuf>, config: Option<PathBuf>, environment: Environment) -> Result<Self> {
        let config_path = match config.or(environment.config.clone()) {
            Some(path) => path,
            None => folders()?.config_dir().join("nudj/config.toml"),
        };
        let config_path = std::path::absolute(config_path)?;
        let named_db = db.or(environment.db.clone());
        let db_is_explicit = named_db.is_some();
        let db = match named_db {
            Some(path) => path,
            None => folders()?.data_dir().join("nudj/reminders.db"),
        };
        let zones = Rc::new(Zones::new(environment.zone_folder.clone(), environment.machine_zone.clone()));
        Ok(Self {
            db: std::path::absolute(db)?,
            db_is_explicit,
            holidays: Rc::new(Holidays::new(config_path.clone(), zones.clone())),
            config_path,
            zones,
            now: Cell::new(environment.now.unwrap_or_else(Utc::now).trunc_subsecs(0)),
            environment,
            config: OnceCell::new(),
        })
    }

    /// The time at which the command started, or last woke, in whole seconds.
    pub fn now(&self) -> Instant {
        self.now.get()
    }

    /// The same paths, with the clock and the zones read again.
    pub fn later(&self) -> Result<Self> {
        let later = Self::new(Some(self.db.clone()), Some(self.config_path.clone()), self.environment.clone())?;
        Ok(Self { db_is_explicit: self.db_is_explicit, ..later })
    }

    /// Like [`later`](Self::later), for a process that outlives ticks. Such a process never sees a new value of
    /// `NUDJ_NOW`, so under that variable it takes the time of the last tick.
    pub fn afresh(&self) -> Result<Self> {
        let fresh = self.later()?;
        if self.is_clock_fixed()
            && let Some(last_tick) = self.job_file().last_tick()
        {
            fresh.now.set(last_tick);
        }
        Ok(fresh)
    }

    /// Whether `NUDJ_NOW` stands in for the clock.
    pub fn is_clock_fixed(&self) -> bool {
        self.environment.now.is_some()
    }

    /// When a scheduler's next tick will be running. That is the next whole minute, and on a real clock two seconds
    /// more, which cron and systemd take to start it.
    pub fn next_scheduled_tick(&self) -> Instant {
        if self.is_clock_fixed() {
            next_whole_minute(self.now())
        } else {
            next_whole_minute(Utc::now().trunc_subsecs(0)) + TimeDelta::seconds(2)
        }
    }

    /// Sleeps, and reads the clock again. Under `NUDJ_NOW` the time slept is added to it. Returns false, at once, if
    /// the clock is set back meanwhile.
    pub fn sleep_until(&self, target: Instant) -> bool {
        if self.is_clock_fixed() {
            let before = self.now.replace(target);
            std::thread::sleep((target - before).to_std().unwrap_or_default());
            return true;
        }
        loop {
            let now = Utc::now();
            let before = self.now.replace(now.trunc_subsecs(0));
            if now < before {
                return false;
            }
            // It sleeps in short naps, so that it notices a step of the clock or a suspend.
            match (target - now).min(TimeDelta::milliseconds(200)).to_std() {
                Ok(nap) => std::thread::sleep(nap),
                Err(_) => return true,
            }
        }
    }

    /// Whether it is within the quiet hours. Those go by the machine's zone, which is the one that a scheduler sees.
    pub fn is_quiet(&self) -> bool {
        let Some(quiet) = self.config().quiet else { return false };
        let Ok(zone) = self.zones.machine() else { return false };
        quiet.contains(zone.wall(self.now()).time())
    }

    /// The config file, with the default for each key that has a fault.
    pub fn config(&self) -> &Config {
        &self.loaded_config().0
    }

    pub fn config_fault(&self) -> Option<Problem> {
        self.loaded_config().1.clone()
    }

    fn loaded_config(&self) -> &(Config, Option<Problem>) {
        self.config.get_or_init(|| Config::load(&self.config_path))
    }

    pub fn job_file(&self) -> JobFile {
        JobFile::new(&self.db, &env::temp_dir())
    }

    /// The zone in which times are shown: `TZ`, or else the machine's.
    pub fn display_zone(&self) -> Result<Zone, Problem> {
        match &self.environment.display_zone {
            Some(value) => self.zones.of_variable(value),
            None => self.zones.machine(),
        }
    }

    pub fn view(&self) -> Result<Viewpoint, Problem> {
        Ok(Viewpoint {
            now: self.now(),
            zone: self.display_zone()?,
            clock_format: self.config().defaults().clock_format,
        })
    }

    /// What a phrase is read against. If `TZ` differs from the machine's zone, a new schedule is pinned to `TZ`,
    /// because a tick from cron does not see that variable.
    pub fn setting(&self) -> Result<Setting, Problem> {
        let shown = self.display_zone()?;
        let machine = self.zones.machine().ok().filter(|machine| machine.same_rules(&shown));
        let zones = self.zones.clone();
        let holidays = self.holidays.clone();
        Ok(Setting {
            now: self.now(),
            pinned: machine.is_none(),
            zone: machine.unwrap_or(shown),
            defaults: self.config().defaults(),
            load_zone: Rc::new(move |name| zones.get(name)),
            region: self.config().holidays.as_ref().map(|region| region.code.to_owned()),
            load_workdays: Rc::new(move |key| holidays.whole(key)),
        })
    }

    /// Today in the machine's zone, which is the one that a scheduler sees.
    pub fn machine_today(&self) -> chrono::NaiveDate {
        self.zones.machine().unwrap_or_default().wall(self.now()).date()
    }

    /// Makes the config file's `bus_address` the session bus. A bus that the environment names is kept, unless
    /// `overrides` is true. Call this before any thread is started.
    pub fn choose_bus(&self, overrides: bool) {
        const NAME: &str = "DBUS_SESSION_BUS_ADDRESS";
        let Some(address) = &self.config().bus_address else { return };
        // `set_var` panics on a NUL.
        if !address.contains('\0') && (overrides || variable(NAME).is_none()) {
            // SAFETY: the process has one thread here. notify-rust takes the address in no other way.
            unsafe { env::set_var(NAME, address) };
        }
    }
}

fn next_whole_minute(now: Instant) -> Instant {
    now + TimeDelta::seconds(60 - i64::from(now.second()))
}

/// Reads the value of `NUDJ_NOW`.
fn fixed_time(text: &str) -> Result<Instant, Problem> {
    match DateTime::parse_from_rfc3339(text) {
        Ok(time) if (1000..9000).contains(&time.year()) => Ok(time.to_utc()),
        _ => Err(refuse(format!("NUDJ_NOW is not a time: \"{text}\""))
            .hint("use RFC 3339, like 2027-01-15T17:00:00+01:00, or unset it")),
    }
}
