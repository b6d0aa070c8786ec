//! What ticks have shown on this machine, and what it has noticed of wrong clocks. None of it is synced.

use chrono::{NaiveDateTime, TimeDelta};
use serde::{Deserialize, Serialize};

use super::{Entry, Outcome, Reminder, Ring};
use crate::schedule::{Moment, in_range};
use crate::zone::Instant;

/// How far clocks may differ. A recorded time that is further in the future means that some clock is or was wrong.
pub const CLOCK_TOLERANCE: TimeDelta = TimeDelta::minutes(5);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delivery {
    pub shown: Option<Shown>,
    /// The warnings up to this time have been given or dropped.
    pub warned_through: Moment,
    pub warning: Option<Warning>,
    /// The heads-ups up to this time have been given or dropped.
    pub heads_up_through: Moment,
    /// The time of the latest heads-up for a day that its month does not have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_day: Option<Moment>,
    /// The recorded times that are ahead of the clock, each with the moment at which that was noticed.
    pub noticed: Vec<(Instant, Instant)>,
    pub gaps: Vec<Gap>,
    /// The latest clock reading under which the reminder changed.
    #[serde(with = "super::instant_text")]
    pub changed_at: Instant,
}

/// The occurrence that was last shown, and the cursor. Every ring up to the cursor counts as shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shown {
    /// The cursor. It is kept both as an instant and as a wall-clock time, so that a change of zone neither repeats nor
    /// loses a ring, whichever of the two its schedule goes by.
    #[serde(with = "super::instant_text")]
    pub through: Instant,
    pub through_wall: NaiveDateTime,
    pub due_moment: Moment,
    /// The due time that the notification gave, which a change of zone does not move.
    #[serde(with = "super::instant_text")]
    pub due: Instant,
    /// When it was last shown.
    #[serde(with = "super::instant_text")]
    pub shown_at: Instant,
    /// How many times it has nagged since it rang.
    pub nags: u32,
}

/// The latest warning that was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warning {
    /// The due time that it named.
    #[serde(with = "super::instant_text")]
    pub due: Instant,
    #[serde(with = "super::instant_text")]
    pub shown_at: Instant,
}

/// A stretch of time for which this machine may lack answers, because the server no longer had them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gap {
    pub from: Instant,
    pub to: Instant,
}

impl Delivery {
    /// The delivery of a reminder of which nothing has been shown. `start` is `now` as a moment of its schedule.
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
        if let Some(shown) = self.shown
            && ![shown.through, shown.through_wall.and_utc(), shown.due, shown.shown_at].iter().all(in_range)
        {
            return false;
        }
        self.warning.is_none_or(|warning| in_range(&warning.due) && in_range(&warning.shown_at))
            && self.noticed.iter().all(|(_, noticed_at)| in_range(noticed_at))
            && self.gaps.iter().all(|gap| in_range(&gap.from) && in_range(&gap.to))
            && in_range(&self.changed_at)
    }

    /// What was last shown, if that was the occurrence with this due time.
    pub(super) fn shown_for(&self, due: Moment) -> Option<Shown> {
        self.shown.filter(|shown| shown.due_moment == due)
    }

    /// The time from which an answer or an edit counts, given the time that was recorded for it.
    ///
    /// That is normally the recorded time. If it is in the future, either this clock or the one that recorded it is
    /// wrong, and it counts from when that was first noticed. Whichever was wrong, a snooze or a new schedule is then
    /// not silent for longer than it should be.
    pub(super) fn counts_from(&self, recorded: Instant, now: Instant) -> Instant {
        if recorded <= now + CLOCK_TOLERANCE {
            return recorded;
        }
        match self.noticed.iter().find(|(each, _)| *each == recorded) {
            Some((_, noticed_at)) => now.min(*noticed_at),
            None => now,
        }
    }
}

impl Reminder {
    /// Remembers when each recorded time that is in the future was first noticed, for `Delivery::counts_from`.
    pub(super) fn note_future_times(&mut self) {
        let now = self.delivery.changed_at;
        let mut noticed = Vec::new();
        for recorded in self.ledger.in_force().map(|answer| answer.at).chain([self.timing.set_at]) {
            let noticed_at = self.delivery.counts_from(recorded, now);
            if noticed_at != recorded && !noticed.contains(&(recorded, noticed_at)) {
                noticed.push((recorded, noticed_at));
            }
        }
        self.delivery.noticed = noticed;
    }

    /// The time from which the present schedule counts. Nothing is warned of before it.
    pub(super) fn schedule_counts_from(&self) -> Instant {
        self.delivery.counts_from(self.timing.set_at, self.derived.derived_at)
    }

    /// Moves the cursor on to a ring that has just been shown. The cursor never goes back.
    pub(super) fn note_shown(&mut self, ring: &Ring, nags: u32, now: Instant) {
        let mut shown = Shown {
            through: ring.rings.min(now),
            through_wall: self.zone.wall(ring.rings),
            due_moment: ring.due_moment,
            due: ring.due,
            shown_at: now,
            nags,
        };
        if let Some(earlier) = self.delivery.shown {
            shown.through = shown.through.max(earlier.through);
            shown.through_wall = shown.through_wall.max(earlier.through_wall);
        }
        self.delivery.shown = Some(shown);
    }

    /// A new time for a ring, in a form that does not count as shown already. After a flight west, a coming wall-clock
    /// time can be behind the cursor, so it is given as an instant.
    pub(super) fn past_the_cursor(&self, time: Moment) -> Moment {
        match (time, self.delivery.shown) {
            (Moment::Wall(wall), Some(shown)) if wall <= shown.through_wall => Moment::Instant(self.at(time)),
            _ => time,
        }
    }

    /// Moves the delivery back after a clock that ran ahead has been set right, so that what was shown too soon is
    /// shown again at its real time. No answer is touched.
    ///
    /// For example, a pill is due daily at 9:00. On 1 March at noon the clock jumps to 1 April, and a tick shows that
    /// day's pill, which moves the cursor there. Once the clock is right again, nothing would ring for a month. So the
    /// cursor goes back to the last firing in the log that really happened, on 1 March, and 2 March rings as usual.
    /// The times up to which warnings and heads-ups were given go back in the same way.
    ///
    /// The whole ledger has to be loaded, since the short one lacks the answers that the wrong clock made look old.
    /// `log` has the reminder's notifications with their times, oldest first.
    pub fn take_back(&mut self, log: &[(Instant, Entry)], now: Instant) {
        self.delivery.changed_at = now;
        if let Some(shown) = &mut self.delivery.shown {
            shown.shown_at = shown.shown_at.min(now);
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
        // The last warning stands only if one of its occurrence's warnings is really due by now.
        if let Some(warning) = self.delivery.warning.take()
            && self.lead_times(warning.due).any(|at| at <= now)
        {
            self.delivery.warning = Some(Warning { shown_at: warning.shown_at.min(now), ..warning });
        }
        self.settle(now);
    }

    /// The cursor as it was after the latest firing in a log whose time has really come.
    fn last_shown_in_time(&self, log: &[(Instant, Entry)], now: Instant) -> Option<Shown> {
        for (at, entry) in log.iter().rev() {
            let (Outcome::Fired, Some(due)) = (entry.outcome, entry.due) else { continue };
            let through = entry.until.unwrap_or(due);
            if through <= now || *at <= now + CLOCK_TOLERANCE {
                let through_wall = self.zone.wall(through);
                let shown_at = now.min(*at);
                return Some(Shown { through, through_wall, due_moment: self.moment_at(due), due, shown_at, nags: 0 });
            }
        }
        None
    }
}
