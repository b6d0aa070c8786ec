//! Reminders, their occurrences and the answers to them. Pure: `now` is passed in.
//!
//! A reminder has three parts, each with its own writer:
//!
//! - The definition, which is the details and the timing, is written by edits. Each field has a version.
//! - The ledger is a set of answers, which only grows.
//! - The delivery is what ticks have shown on this machine.
//!
//! All else is derived from those. `replay` adds up the ledger into `effects`, `layout` lays those over the schedule as
//! a `timeline`, and `derived` finds on that what is waiting and what is to come.
//!
//! Some words recur:
//!
//! - An *occurrence* is one due time of a reminder. It is *overdue* until it is shown, and then *waiting* until it is
//!   answered or a later one replaces it.
//! - A *ring* is one time at which an occurrence is to be shown. A snooze gives it another.
//! - The *calendar* is the occurrences that the schedule of a series gives, before any answer changes them.
//! - The *cursor* is the time up to which this machine has shown the rings.
//! - A *rare* reminder has no rule that repeats more often than every four weeks. Any other is *frequent*.

mod actions;
mod answer;
mod delivery;
mod derived;
mod details;
mod edit;
mod effects;
mod expiry;
mod flight;
mod forecast;
mod gaps;
mod heads_up;
mod history;
mod holidays;
mod identity;
mod imported;
mod instance;
mod instant_text;
mod layout;
mod ledger;
mod listed_occurrence;
mod losses;
mod merge;
mod misses;
mod notice;
mod pause;
mod quiet;
mod record;
mod replay;
mod short_ledger;
mod skip;
mod state;
mod target;
mod timed_notices;
mod timeline;
mod versions;
mod via;
mod warning;

use chrono::NaiveDate;

pub use actions::{Acted, SnoozeEnd};
pub use answer::{Act, Answer, PauseStart, Serial, Target};
pub use delivery::{CLOCK_TOLERANCE, Delivery, Gap, Shown, Warning};
pub use derived::Waiting;
pub use details::{Details, MAX_WARNINGS};
pub use edit::{ScheduleStart, Timing};
pub use flight::ZoneSurprise;
pub use history::{Entry, Outcome};
pub use identity::{FOLLOWED, Origin, ReminderId};
pub use ledger::Ledger;
pub use listed_occurrence::ListedOccurrence;
pub use losses::Loss;
pub use merge::Merged;
pub use notice::{Notice, NoticeKind};
pub use pause::PauseEffect;
pub use quiet::Quiet;
pub use record::{Fate, Recorded};
pub use state::State;
pub use target::{Aim, NoTarget, Picked, Verb};
pub use timed_notices::TimedNotice;
pub use timeline::{MAX_MISSED, Overdue, Ring, Stretch};
pub use versions::{Field, Versions};
pub use via::Via;

use crate::base::problem::{Problem, refuse};
use crate::schedule::{Key, Moment, Schedule, in_range};
use crate::zone::{Instant, Zone};
use derived::Derived;

/// All that is stored of a reminder. `Reminder::restore` checks it and makes a reminder of it.
#[derive(Clone, Debug)]
pub struct Parts {
    pub origin: Origin,
    pub details: Details,
    /// The schedule as it was last set. A move of a one-off, and the answers to a repeat after done, are not in it.
    pub schedule: Schedule,
    pub timing: Timing,
    pub versions: Versions,
    pub ledger: Ledger,
    pub delivery: Delivery,
}

#[derive(Clone, Debug)]
pub struct Reminder {
    pub id: ReminderId,
    /// Counts the writes to the store, so that a tick can tell that the reminder was changed during a send.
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
    derived: Derived,
}

impl Reminder {
    pub fn new(origin: Origin, details: Details, schedule: Schedule, zone: Zone, start: ScheduleStart) -> Self {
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

    fn assemble(parts: Parts, zone: Zone) -> Self {
        let Parts { origin, details, schedule, timing, versions, ledger, delivery } = parts;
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
            derived: Derived::default(),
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
        self.derived.schedule.as_deref().unwrap_or(&self.schedule)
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

    /// Derives the reminder again if the passing of time has changed it. Nothing that is stored changes.
    pub fn catch_up(&mut self, now: Instant) {
        if self.derived.effects.changes_at.is_some_and(|at| at <= now) {
            self.derive(now);
        }
    }

    /// Notes the time of a change, and derives the reminder again. Every change ends with this.
    pub fn settle(&mut self, now: Instant) {
        self.delivery.changed_at = self.delivery.changed_at.max(now);
        self.note_future_times();
        self.derive(now);
    }

    fn at(&self, moment: Moment) -> Instant {
        moment.instant(&self.zone)
    }

    fn moment_at(&self, at: Instant) -> Moment {
        self.schedule.moment_at(at, &self.zone)
    }

    fn day(&self, at: Instant) -> NaiveDate {
        self.zone.wall(at).date()
    }

    /// The day on which a time falls, from its first second to its last.
    fn whole_day(&self, time: Moment) -> Stretch {
        let day = time.wall(&self.zone).date();
        self.zone.start_of(day)..=self.zone.end_of(day)
    }

    /// The time that the present schedule gives to the occurrence with this key.
    fn counterpart(&self, key: &Key) -> Moment {
        self.schedule.counterpart(key, &self.zone)
    }

    /// The same as `counterpart`, as an instant.
    fn scheduled_at(&self, key: &Key) -> Instant {
        self.at(self.counterpart(key))
    }
}
