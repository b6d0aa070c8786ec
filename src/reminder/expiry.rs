//! When an unanswered occurrence expires. It then neither rings nor waits, and the record has it as missed.
//!
//! An occurrence expires at the end of the time that `--expire` gives it. One of a frequent series also expires when
//! its successor would have rung but does not. Monday's pill would otherwise wait all through a week that is skipped.

use super::effects::Effects;
use super::timeline::{Cause, Timeline, rings_within};
use super::{Reminder, Ring, Waiting};
use crate::schedule::{Moment, Series};
use crate::zone::{DAY, Instant, SECOND};

impl Reminder {
    /// When the series would ring again after a ring, if it had no end and nothing of it were skipped or paused.
    pub(super) fn successor(&self, ring: &Ring) -> Option<Instant> {
        // An edit or an import can have kept the occurrence from before the calendar opens.
        let after = ring.rings.max(self.at(ring.scheduled)).max(self.at(self.timing.opens) - SECOND);
        let next = self.schedule.unbounded()?.after(after, &self.zone).next()?;
        Some(next.at)
    }

    /// The end of the time that `--expire` gives a ring. A snooze or a pause gives the occurrence a new ring, and with
    /// it that time again. A repeat after done never expires, since it could not go on.
    pub(super) fn expiry_by_setting(&self, ring: &Ring) -> Option<Instant> {
        let length = self.details.expire?;
        if self.schedule.after_done().is_some() {
            return None;
        }
        Some(self.at(length.after(ring.rings, &self.zone)?))
    }

    /// The time of a ring's successor, if that is not going to ring and replace it.
    fn expiry_by_silent_successor(&self, ring: &Ring, timeline: &Timeline) -> Option<Instant> {
        if !self.may_lack_a_successor(timeline) {
            return None;
        }
        let successor = self.successor(ring)?;
        match timeline.rings(self, successor).next() {
            Some(next) if next.rings == successor => None,
            _ => Some(successor),
        }
    }

    /// Whether it is a frequent series of which some occurrence may fail to ring. This cheap test spares most
    /// reminders the search for a successor.
    fn may_lack_a_successor(&self, timeline: &Timeline) -> bool {
        let has_an_end = self.schedule.series().iter().any(has_an_end);
        let has_exclusions = !self.schedule.excluded.is_empty() || !self.schedule.excluded_days.is_empty();
        !self.schedule.is_rare() && (has_an_end || has_exclusions || !timeline.holes.is_empty())
    }

    fn expires_at(&self, ring: &Ring, timeline: &Timeline) -> Option<Instant> {
        earlier_of(self.expiry_by_setting(ring), self.expiry_by_silent_successor(ring, timeline))
    }

    /// The due time of a one-off that has expired unanswered.
    pub fn expired_one_off(&self) -> Option<Moment> {
        if self.details.expire.is_none() || !self.schedule.is_one_off() || self.is_live() || self.timing.is_ended {
            return None;
        }
        let effects = &self.derived.effects;
        let only = effects.occurrences.get(&self.at(self.schedule.anchor()))?;
        if only.is_open() && !effects.is_stopped() { Some(only.due) } else { None }
    }

    /// The waiting occurrence, unless it has expired. If it is going to, the reminder is derived again then.
    pub(super) fn unless_expired(
        &self,
        waiting: Waiting,
        timeline: &Timeline,
        effects: &mut Effects,
        now: Instant,
    ) -> Option<Waiting> {
        if let Some(end) = self.stops_waiting_at(&waiting, timeline) {
            if end <= now {
                return None;
            }
            effects.change_at(end);
        }
        Some(waiting)
    }

    /// When the waiting occurrence stops waiting by itself. An imported event that does not nag stops after a day.
    fn stops_waiting_at(&self, waiting: &Waiting, timeline: &Timeline) -> Option<Instant> {
        let will_ring_again = waiting.snoozed_until.is_some()
            && timeline.off_calendar.iter().any(|ring| ring.cause == Cause::Again && !ring.is_shown);
        let is_a_heads_up = Some(waiting.ring.due_moment) == self.delivery.missing_day;
        if will_ring_again || is_a_heads_up {
            return None;
        }
        let expires_at = self.expires_at(&waiting.ring, timeline);
        if self.origin.is_event && self.details.nag.is_none() {
            return earlier_of(expires_at, Some(waiting.shown_at + DAY));
        }
        expires_at
    }

    /// Takes the overdue rings off a timeline if the latest of them has expired, and says whether it did.
    pub(super) fn drop_what_has_expired(&self, timeline: &mut Timeline, effects: &mut Effects, now: Instant) -> bool {
        if self.details.expire.is_none() && !self.may_lack_a_successor(timeline) {
            return false;
        }
        // When the next ring comes, it is the latest, and its expiry is the one that counts.
        if let Some(next) = timeline.rings(self, now + SECOND).next() {
            effects.change_at(next.rings);
        }
        let Some(overdue) = rings_within(Instant::MIN_UTC..=now, |from| timeline.rings(self, from)) else {
            return false;
        };
        let Some(expires_at) = self.expires_at(&overdue.last, timeline) else { return false };
        if expires_at > now {
            effects.change_at(expires_at);
            return false;
        }
        timeline.off_calendar.retain(|ring| ring.rings > now);
        if let Some(opens) = timeline.opens {
            timeline.opens = Some(opens.max(overdue.last.rings + SECOND));
        }
        true
    }
}

fn has_an_end(series: &Series) -> bool {
    series.rule.count.is_some() || series.rule.until.is_some()
}

/// The earlier of two ends, where `None` means never.
fn earlier_of(one: Option<Instant>, other: Option<Instant>) -> Option<Instant> {
    match (one, other) {
        (Some(one), Some(other)) => Some(one.min(other)),
        _ => one.or(other),
    }
}
