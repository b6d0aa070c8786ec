//! What ticks have shown on this machine, and what it has noticed of wrong clocks. None of it is synced.

use chrono::{NaiveDateTime, TimeDelta};
use serde::{Deserialize, Serialize};

use super::{Entry, Outcome, Reminder, Ring};
use crate::schedule::{Moment, in_range};
use crate::zone::Instant;

/// What was recorded further in the future than this happened under a wrong clock, or is being read under one.
pub const CLOCK_TOLERANCE: TimeDelta = TimeDelta::minutes(5);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delivery {
    pub shown: Option<Shown>,
    /// Warnings up to this time are not given.
    pub warned_through: Moment,
    pub warning: Option<Warning>,
    /// Heads-ups up to this time are not given.
    pub heads_up_through: Moment,
    /// The time of the latest heads-up for a day that its month does not have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_day: Option<Moment>,
    /// The recorded times that are ahead of the clock, each with the moment at which that was noticed.
    pub noticed: Vec<(Instant, Instant)>,
    pub gaps: Vec<Gap>,
    /// The latest clock reading under which the reminder changed.
    pub changed_at: Instant,
}

/// The occurrence that was last shown, and with it the cursor: all that rings up to then has had its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shown {
    /// The cursor is both an instant and a wall-clock time, so that a flight neither repeats nor loses either kind.
    pub through: Instant,
    pub through_wall: NaiveDateTime,
    pub due_moment: Moment,
    /// The due time that the notification gave, which a flight does not change.
    pub due: Instant,
    /// When the user was last told of it.
    pub told_at: Instant,
    /// How many times it has nagged since it rang.
    pub nags: u32,
}

/// The latest warning that was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warning {
    /// The due time that it named.
    pub due: Instant,
    pub told_at: Instant,
}

/// A stretch of time for which this machine may lack answers, because the server no longer had them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gap {
    pub from: Instant,
    pub to: Instant,
}

impl Delivery {
    /// That of a reminder of which nothing has been shown. `start` is `now` as a moment of its schedule.
    pub fn new(start: Moment, now: Instant) -> Self {
        Self {
            shown: None,
            warned_through: start,
            warning: None,
            heads_up_through: start,
            missing_day: None,
            noticed: Vec::new(),
            gaps: Vec::new(),
            changed_at: now,
        }
    }

    pub(super) fn is_in_range(&self) -> bool {
        let shown = self.shown.iter().flat_map(|it| [it.through, it.through_wall.and_utc(), it.due, it.told_at]);
        let warning = self.warning.iter().flat_map(|it| [it.due, it.told_at]);
        let noticed = self.noticed.iter().map(|(_, noticed)| *noticed);
        let gaps = self.gaps.iter().flat_map(|gap| [gap.from, gap.to]);
        shown.chain(warning).chain(noticed).chain(gaps).chain([self.changed_at]).all(|at| in_range(&at))
    }

    /// The time from which a recorded time counts. While the clock reads earlier, that is the moment at which this was
    /// noticed. Whichever of the two was wrong, nothing is then silent for longer than it should be.
    pub(super) fn counts_from(&self, recorded: Instant, now: Instant) -> Instant {
        if recorded <= now + CLOCK_TOLERANCE {
            return recorded;
        }
        match self.noticed.iter().find(|(each, _)| *each == recorded) {
            Some((_, noticed)) => now.min(*noticed),
            None => now,
        }
    }
}

impl Reminder {
    pub(super) fn notice_the_future(&mut self) {
        let now = self.delivery.changed_at;
        let mut noticed = Vec::new();
        for recorded in self.ledger.in_force().map(|answer| answer.at).chain([self.timing.set_at]) {
            let pair = (recorded, self.delivery.counts_from(recorded, now));
            if pair.0 != pair.1 && !noticed.contains(&pair) {
                noticed.push(pair);
            }
        }
        self.delivery.noticed = noticed;
    }

    /// Moves the cursor on to a ring, of which the user has just been told.
    pub(super) fn note_shown(&mut self, ring: &Ring, nags: u32, now: Instant) {
        let mut shown = Shown {
            through: ring.rings.min(now),
            through_wall: self.zone.wall(ring.rings),
            due_moment: ring.due_moment,
            due: ring.due,
            told_at: now,
            nags,
        };
        if let Some(earlier) = self.delivery.shown {
            shown.through = shown.through.max(earlier.through);
            shown.through_wall = shown.through_wall.max(earlier.through_wall);
        }
        self.delivery.shown = Some(shown);
    }

    /// A new time for a ring, in a form that is past the cursor. After a flight west, a wall-clock time may not be.
    pub(super) fn past_the_cursor(&self, time: Moment) -> Moment {
        match (time, self.delivery.shown) {
            (Moment::Wall(wall), Some(shown)) if wall <= shown.through_wall => Moment::Instant(self.at(time)),
            _ => time,
        }
    }

    /// Schedules again what was shown under a clock that ran ahead. No answer is touched.
    ///
    /// The whole ledger has to be loaded. `log` has the reminder's notifications with their times, oldest first.
    pub fn take_back(&mut self, log: &[(Instant, Entry)], now: Instant) {
        self.delivery.changed_at = now;
        if let Some(shown) = &mut self.delivery.shown {
            shown.told_at = shown.told_at.min(now);
            if shown.through > now {
                self.delivery.shown = self.last_shown_in_time(log, now);
            }
        }
        let start = self.moment_at(now);
        if self.at(self.delivery.warned_through) > now {
            self.delivery.warned_through = start;
        }
        if self.at(self.delivery.heads_up_through) > now {
            self.delivery.heads_up_through = start;
        }
        if self.delivery.missing_day.is_some_and(|day| self.at(day) > now) {
            self.delivery.missing_day = None;
        }
        if let Some(warning) = self.delivery.warning.take() {
            let mut times = self.details.warn.iter().filter_map(|lead| lead.before(warning.due, &self.zone));
            if times.any(|at| at <= now) {
                self.delivery.warning = Some(Warning { told_at: warning.told_at.min(now), ..warning });
            }
        }
        self.settle(now);
    }

    /// The latest firing in a log whose time has really come.
    fn last_shown_in_time(&self, log: &[(Instant, Entry)], now: Instant) -> Option<Shown> {
        for (at, entry) in log.iter().rev() {
            let (Outcome::Fired, Some(due)) = (entry.outcome, entry.due) else { continue };
            let through = entry.until.unwrap_or(due);
            if through <= now || *at <= now + CLOCK_TOLERANCE {
                let through_wall = self.zone.wall(through);
                let told_at = now.min(*at);
                return Some(Shown { through, through_wall, due_moment: self.moment_at(due), due, told_at, nags: 0 });
            }
        }
        None
    }
}
