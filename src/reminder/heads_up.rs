//! The days and times that a series passes over because they do not exist, and telling the user of them.

use super::effects::Effects;
use super::timeline::Timeline;
use super::{Reminder, Ring};
use crate::schedule::{Absence, Lacking};
use crate::zone::{DAY, Instant, SECOND};

/// After a longer time switched off, an older heads-up is no news.
const OLDEST_HEADS_UP_DAYS: i32 = 366;

impl Reminder {
    /// The missing days and times up to an instant that the user has not been told of, and has not answered.
    pub(super) fn absences(&self, through: Instant, now: Instant) -> Vec<Absence> {
        let effects = &self.outlook.effects;
        if self.outlook.timeline.opens.is_none() || !self.schedule.has_rule() {
            return Vec::new();
        }
        let told = self.at(self.delivery.heads_up_through).max(now - DAY * OLDEST_HEADS_UP_DAYS);
        let set_at = self.delivery.counts_from(self.timing.set_at, self.outlook.derived_at);
        let named_start = self.timing.start.map(|start| self.at(start) - SECOND);
        let resumed = effects.stops.last().and_then(|stop| stop.until);
        let after = told.max(set_at).max(named_start.max(resumed).unwrap_or(told));
        let mut absences = self.schedule.absences(after, through, &self.zone);
        absences.retain(|absence| !is_answered(absence.at, effects));
        absences
    }

    /// Only the time up to the next ring is searched, since every delivery searches again.
    pub(super) fn heads_up_at(&self, now: Instant) -> Option<Instant> {
        let end = || self.schedule.series().iter().filter_map(|series| series.until(&self.zone)).max();
        let through = self.next().or_else(end)?.min(now + DAY * (OLDEST_HEADS_UP_DAYS * 30));
        self.absences(through, now).into_iter().find_map(|absence| self.told_at(absence.at, now))
    }

    pub(super) fn lacking_at(&self, at: Instant) -> Option<Lacking> {
        self.schedule.absences(at - SECOND, at, &self.zone).first().map(|absence| absence.lacking)
    }

    /// The heads-up for a missing day waits like an occurrence, until it is answered or a later one has had its turn.
    pub(super) fn unanswered_heads_up(&self, timeline: &Timeline, effects: &Effects) -> Option<Ring> {
        let told = self.delivery.missing_day?.resolve(&self.zone);
        let is_replaced = timeline.opens? > told.at || self.delivery.shown.is_some_and(|it| it.due > told.at);
        if is_replaced || is_answered(told.at, effects) || self.lacking_at(told.at).is_none() {
            return None;
        }
        Some(Ring { is_shown: true, ..Ring::on_time(told) })
    }

    /// The missing day, if what is waiting is the heads-up for one.
    pub fn waiting_heads_up(&self) -> Option<Lacking> {
        let waiting = self.waiting().filter(|waiting| Some(waiting.ring.due_moment) == self.delivery.missing_day)?;
        self.lacking_at(self.at(waiting.ring.due_moment))
    }
}

fn is_answered(at: Instant, effects: &Effects) -> bool {
    effects.is_skipped(at) || effects.occurrences.contains_key(&at)
}
