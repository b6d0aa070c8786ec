//! Reminders, their occurrences and the answers to them. Pure: `now` is passed in.
//!
//! A reminder has three parts, each with its own writer:
//!
//! - The definition, which is the details and the timing, is written by edits. Each field has a version.
//! - The ledger is a set of answers, which only grows.
//! - The delivery is what ticks have shown on this machine.
//!
//! All else is derived from those. `effects` replays the ledger, and `timeline` lays the result over the calendar.

mod actions;
mod answer;
mod calls;
mod delivery;
mod details;
mod edit;
mod effects;
mod expiry;
mod flight;
mod heads_up;
mod history;
mod holidays;
mod imported;
mod ledger;
mod merge;
mod notice;
mod outlook;
mod pause;
mod quiet;
mod record;
mod showing;
mod skip;
mod target;
mod timeline;
mod via;
mod warning;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use actions::{Acted, SnoozeEnd};
pub use answer::{Act, Answer, PauseStart, Serial, Target};
pub use calls::Call;
pub use delivery::{CLOCK_TOLERANCE, Delivery, Gap, Shown, Warning};
pub use details::{Details, MAX_WARNINGS};
pub use edit::{Loss, Start, Timing};
pub use flight::Upset;
pub use history::{Entry, Outcome};
pub use ledger::Ledger;
pub use merge::{Field, Merged, Versions};
pub use notice::{Notice, NoticeKind};
pub use outlook::{State, Waiting};
pub use pause::PauseEffect;
pub use quiet::Quiet;
pub use record::{Fate, Recorded};
pub use showing::Showing;
pub use target::{Aim, NoTarget, Picked, Verb};
pub use timeline::{MAX_MISSED, Overdue, Ring, Stretch};
pub use via::Via;

use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Schedule, in_range};
use crate::zone::{Instant, Zone};
use outlook::Outlook;

/// Small, permanent and never reused. The store gives it; until then it is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ReminderId(pub i64);

impl fmt::Display for ReminderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for ReminderId {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let id = text.strip_prefix('#').unwrap_or(text).parse().map(Self);
        id.map_err(|_| refuse("an id is a number; `nudj list` shows them"))
    }
}

/// Where a reminder came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// Identifies it across stores and calendar files.
    pub uid: String,
    /// A digest of the calendar item that it was imported from.
    pub source: Option<String>,
    /// It is another program's calendar event, which nobody is expected to tick off.
    pub is_event: bool,
    pub created_at: Instant,
}

/// The uid of a reminder that was added with a key is this and the key, so it is the same on every machine.
const KEYED: &str = "nudj-key-";

/// The uid of a followed item is this, the name of its source, a slash and a name within the source.
pub const FOLLOWED: &str = "nudj-follow-";

impl Origin {
    /// The name of the source that it follows.
    pub fn followed_source(&self) -> Option<&str> {
        Some(self.uid.strip_prefix(FOLLOWED)?.split_once('/')?.0)
    }

    pub fn with_key(key: &str, created_at: Instant) -> Self {
        Self::new(format!("{KEYED}{key}"), created_at)
    }

    pub fn key(&self) -> Option<&str> {
        self.uid.strip_prefix(KEYED)
    }

    /// That of a reminder added here.
    pub fn new(uid: String, created_at: Instant) -> Self {
        Self { uid, source: None, is_event: false, created_at }
    }
}

/// All that is stored of a reminder. Only `Reminder::restore` makes a reminder of it, and checks it.
#[derive(Clone, Debug)]
pub struct Parts {
    pub origin: Origin,
    pub details: Details,
    /// As it was last set. A move of a one-off, and the answers to a repeat after done, are not in it.
    pub schedule: Schedule,
    pub timing: Timing,
    pub versions: Versions,
    pub ledger: Ledger,
    pub delivery: Delivery,
}

#[derive(Clone, Debug)]
pub struct Reminder {
    pub id: ReminderId,
    /// Counts the writes, so that a tick can tell that it was changed during a send.
    pub revision: i64,
    pub origin: Origin,
    pub details: Details,
    schedule: Schedule,
    /// The schedule's zone as it is now.
    zone: Zone,
    timing: Timing,
    versions: Versions,
    ledger: Ledger,
    delivery: Delivery,
    outlook: Outlook,
}

impl Reminder {
    pub fn new(origin: Origin, details: Details, schedule: Schedule, zone: Zone, start: Start) -> Self {
        let now = origin.created_at;
        let timing = Timing::new(&schedule, &zone, start, now);
        let delivery = Delivery::new(schedule.moment_at(now, &zone), now);
        let parts = Parts {
            origin,
            details,
            schedule,
            timing,
            versions: Versions::default(),
            ledger: Ledger::default(),
            delivery,
        };
        Self::assemble(parts, zone)
    }

    /// A reminder as it stood when it was stored. An impossible one is refused.
    pub fn restore(parts: Parts, zone: Zone) -> Result<Self, Problem> {
        let are_times_sound = in_range(&parts.origin.created_at)
            && in_range(&parts.timing.set_at)
            && parts.delivery.is_in_range()
            && parts.ledger.answers().iter().all(Answer::is_in_range);
        if !are_times_sound || !parts.schedule.is_sound() {
            return Err(refuse("a time is out of range, or the schedule is an impossible one"));
        }
        Ok(Self::assemble(parts, zone))
    }

    fn assemble(Parts { origin, details, schedule, timing, versions, ledger, delivery }: Parts, zone: Zone) -> Self {
        let mut reminder = Self {
            id: ReminderId::default(),
            revision: 0,
            origin,
            details,
            schedule,
            zone,
            timing,
            versions,
            ledger,
            delivery,
            outlook: Outlook::default(),
        };
        reminder.derive(reminder.delivery.changed_at);
        reminder
    }

    pub fn into_parts(self) -> Parts {
        let Self { origin, details, schedule, timing, versions, ledger, delivery, .. } = self;
        Parts { origin, details, schedule, timing, versions, ledger, delivery }
    }

    /// The schedule as it stands: a one-off has the time that it was moved to, and a repeat after done has its next
    /// time and what is left of its count.
    pub fn schedule(&self) -> &Schedule {
        self.outlook.schedule.as_deref().unwrap_or(&self.schedule)
    }

    /// The schedule as it was last set, which is what is stored.
    pub fn schedule_as_set(&self) -> &Schedule {
        &self.schedule
    }

    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    pub fn timing(&self) -> &Timing {
        &self.timing
    }

    pub fn versions(&self) -> &Versions {
        &self.versions
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn delivery(&self) -> &Delivery {
        &self.delivery
    }

    /// Brings what is derived up to a later time, for reading.
    pub fn catch_up(&mut self, now: Instant) {
        if self.outlook.changes_at.is_some_and(|at| at <= now) {
            self.derive(now);
        }
    }

    /// Ends every change, by deriving the rest from the three parts.
    pub fn settle(&mut self, now: Instant) {
        self.delivery.changed_at = self.delivery.changed_at.max(now);
        self.notice_the_future();
        self.derive(now);
    }

    fn at(&self, moment: Moment) -> Instant {
        moment.instant(&self.zone)
    }

    fn moment_at(&self, at: Instant) -> Moment {
        self.schedule.moment_at(at, &self.zone)
    }
}
