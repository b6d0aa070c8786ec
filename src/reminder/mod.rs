//! Reminders, their occurrences and the answers to them. Pure: `now` is passed in.
//!
//! `timeline` works out what is to come from the schedule and the `Progress`. The other files each make one kind of
//! change to that progress, and end with `settle`.

mod answer;
mod brought_in;
mod details;
mod edit;
mod history;
mod holidays;
mod moving;
mod notice;
mod pause;
mod progress;
mod quiet;
mod shared;
mod skip;
mod snooze;
mod take_back;
mod timeline;
mod undo;
mod unskip;
mod via;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use answer::{Acted, Aim};
pub use details::{Details, MAX_WARNINGS};
pub use edit::{Loss, Start};
pub use history::{Entry, Outcome, unanswered};
pub use notice::{Kind, Notice, Telling};
pub use pause::PauseEffect;
pub use progress::{Delay, Fate, Fired, Life, Pause, Progress, Skipped, Slot, State, Warning, Why};
pub use quiet::Quiet;
pub use shared::{Conflict, Position, Shared, Showing, Standing, merge};
pub use snooze::SnoozeEnd;
pub use take_back::CLOCK_TOLERANCE;
pub use timeline::{MAX_MISSED, Run, Turn};
pub use via::Via;

use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Schedule, in_range};
use crate::zone::{DAY, Instant, SECOND, Zone};

/// How many answers and skips that are behind it a reminder remembers, for when its clock is set back.
const PAST_KEPT: usize = 10;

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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Identifies it across stores and calendar files.
    pub uid: String,
    /// A digest of the calendar item that it was imported from.
    pub source: Option<String>,
    /// It is another program's calendar event, which nobody is expected to tick off.
    pub is_event: bool,
    pub created_at: Instant,
}

impl Origin {
    /// That of a reminder added here.
    pub fn new(uid: String, created_at: Instant) -> Self {
        Self { uid, source: None, is_event: false, created_at }
    }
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
    progress: Progress,
}

impl Reminder {
    pub fn new(origin: Origin, details: Details, schedule: Schedule, zone: Zone, start: Start) -> Self {
        let now = origin.created_at;
        let progress = Progress {
            life: Life::Running { waiting: None, pause: None },
            open_from: None,
            last: None,
            skips: Vec::new(),
            slots: Vec::new(),
            warned_through: schedule.moment_at(now, &zone),
            warning: None,
            heads_up_through: schedule.moment_at(start.heads_up_through(now), &zone),
            last_done: None,
            changed_at: now,
        };
        let mut new = Self { id: ReminderId::default(), revision: 0, origin, details, schedule, zone, progress };
        new.open_from(start.earliest(now));
        new.settle(now);
        new
    }

    /// A reminder as it was stored. An impossible one is refused.
    pub fn restore(
        origin: Origin,
        details: Details,
        schedule: Schedule,
        zone: Zone,
        progress: Progress,
    ) -> Result<Self, Problem> {
        if !in_range(&origin.created_at) || !schedule.is_sound() {
            return Err(refuse("a time is out of range, or the schedule is an impossible one"));
        }
        progress.check(&zone)?;
        Ok(Self { id: ReminderId::default(), revision: 0, origin, details, schedule, zone, progress })
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn waiting(&self) -> Option<Fired> {
        self.progress.waiting()
    }

    pub fn state(&self, now: Instant) -> State {
        match self.progress.life {
            Life::Ended(Why::Stopped) => State::Stopped,
            Life::Ended(Why::Finished) => State::Finished,
            Life::Running { .. } if self.paused_time().is_some_and(|time| time.contains(&now)) => State::Paused,
            Life::Running { .. } => State::Active,
        }
    }

    /// Whether an occurrence has fired and is neither answered nor put off.
    pub fn wants_attention(&self, now: Instant) -> bool {
        self.waiting().is_some() && self.state(now) == State::Active && self.snoozed_until().is_none()
    }

    /// Whether it wants attention, and the user was told so in the last day or is held up by it.
    pub fn is_pressing(&self, now: Instant) -> bool {
        let is_fresh = self.waiting().is_some_and(|fired| now - fired.told_at < DAY);
        self.wants_attention(now) && (is_fresh || self.is_nagging(now) || self.schedule.after_done().is_some())
    }

    /// When an imported event stops waiting by itself.
    fn closes_at(&self) -> Option<Instant> {
        let fired = self.waiting().filter(|fired| fired.snoozed_until.is_none())?;
        (self.origin.is_event && self.details.nag.is_none()).then_some(fired.told_at + DAY)
    }

    /// Makes the one change that needs neither a notification nor the user: an imported event closes.
    pub fn catch_up(&mut self, now: Instant) {
        if self.closes_at().is_some_and(|at| at <= now) {
            self.progress.set_waiting(None);
            self.settle(now);
        }
    }

    fn at(&self, moment: Moment) -> Instant {
        moment.instant(&self.zone)
    }

    fn moment_at(&self, at: Instant) -> Moment {
        self.schedule.moment_at(at, &self.zone)
    }

    /// Leaves open the calendar's occurrences from this instant on, and no others.
    fn open_from(&mut self, at: Instant) {
        self.progress.open_from = if self.schedule.has_rule() && in_range(&(at + DAY)) {
            Some(self.moment_at(at))
        } else {
            self.schedule.after(at - SECOND, &self.zone).next().map(|next| next.moment)
        };
    }

    /// Ends the turn of everything that would fire up to an instant, but for what is waiting.
    fn close_through(&mut self, through: Instant) {
        for slot in &mut self.progress.slots {
            if slot.fate == Fate::Open && slot.rings().instant(&self.zone) <= through {
                slot.fate = Fate::Passed;
            }
        }
        if self.opens_at().is_some_and(|opens| opens <= through) {
            self.open_from(through + SECOND);
        }
    }

    /// Ends the turn of one occurrence whose time has come, and of all before it.
    fn close_turn(&mut self, turn: &Turn) {
        self.close_through(turn.unheld);
        let key = self.at(turn.key);
        if key <= turn.unheld && self.progress.last.is_none_or(|last| self.at(last) < key) {
            self.progress.last = Some(turn.key);
        }
    }

    /// The instant after which the calendar can be opened again without bringing anything back.
    fn spent_through(&self, now: Instant) -> Instant {
        self.progress.last.map_or(now, |last| self.at(last).max(now))
    }

    fn slot(&self, key: Moment) -> Option<&Slot> {
        self.progress.slots.iter().find(|slot| self.at(slot.key) == self.at(key))
    }

    /// Sets an occurrence apart from the calendar, if it is not already.
    fn slot_mut(&mut self, key: Moment) -> &mut Slot {
        let known = self.progress.slots.iter().position(|slot| self.at(slot.key) == self.at(key));
        let slots = &mut self.progress.slots;
        let index = known.unwrap_or(slots.len());
        slots.extend(known.is_none().then(|| Slot::new(key)));
        &mut slots[index]
    }

    /// Lets a finished reminder be changed. `settle` finishes it again if nothing came of that.
    fn revive(&mut self) {
        if self.progress.life == Life::Ended(Why::Finished) {
            self.progress.life = Life::Running { waiting: None, pause: None };
        }
    }

    /// Ends every change: a reminder is finished exactly when nothing is waiting or to come.
    pub fn settle(&mut self, now: Instant) {
        self.progress.changed_at = self.progress.changed_at.max(now);
        let is_running = matches!(self.progress.life, Life::Running { .. });
        if is_running && self.waiting().is_none() && !self.has_more_to_come(now) {
            self.fold_ended_pause(now);
            self.progress.life = Life::Ended(Why::Finished);
        }
        self.forget_the_past(now);
    }

    fn has_more_to_come(&self, now: Instant) -> bool {
        // `resume` can still bring back what a pause is about to pass over.
        let is_paused_over = self.pause_ahead(now).is_some() && self.pending().is_some();
        is_paused_over || self.first_turn().is_some() || self.heads_up_at(now).is_some()
    }

    fn forget_the_past(&mut self, now: Instant) {
        let behind = self.opens_at().map_or(now, |opens| opens.min(now));
        let (progress, zone) = (&mut self.progress, &self.zone);
        keep_the_latest(&mut progress.skips, |skip| skip.last.instant(zone) < behind);
        keep_the_latest(&mut progress.slots, |slot| {
            slot.fate != Fate::Open && slot.key.instant(zone) < behind && slot.due.instant(zone) < now
        });
    }
}

/// Drops the items that are past, but for the last few.
fn keep_the_latest<T>(items: &mut Vec<T>, is_past: impl Fn(&T) -> bool) {
    if items.len() <= PAST_KEPT {
        return;
    }
    let mut excess = items.iter().filter(|item| is_past(item)).count().saturating_sub(PAST_KEPT);
    items.retain(|item| {
        let is_dropped = excess > 0 && is_past(item);
        excess -= usize::from(is_dropped);
        !is_dropped
    });
}
