//! When an unanswered occurrence goes stale. It then neither rings nor waits, and the record has it as missed.

use super::effects::{Effects, Status};
use super::timeline::{Cause, Timeline, run};
use super::{Reminder, Ring, Waiting};
use crate::schedule::Moment;
use crate::zone::{DAY, Instant, SECOND};

impl Reminder {
    /// When the series would ring again after a ring, were it endless and nothing of it skipped or paused.
    pub(super) fn successor(&self, ring: &Ring) -> Option<Instant> {
        // An edit or an import can have kept it from before the calendar opens.
        let after = ring.rings.max(self.at(ring.scheduled)).max(self.at(self.timing.opens) - SECOND);
        self.schedule.unbounded()?.after(after, &self.zone).next().map(|next| next.at)
    }

    /// The end of the time that `--expire` gives it. A snooze or a pause that puts it off gives it that time again.
    pub(super) fn end_of_its_time(&self, ring: &Ring) -> Option<Instant> {
        let length = self.details.expire.filter(|_| self.schedule.after_done().is_none())?;
        Some(self.at(length.after(ring.rings, &self.zone)?))
    }

    /// The due time of a one-off that has expired unanswered.
    pub fn expired_one_off(&self) -> Option<Moment> {
        if self.details.expire.is_none() || !self.schedule.is_one_off() || self.is_live() || self.timing.is_ended {
            return None;
        }
        let only = self.outlook.effects.occurrences.get(&self.at(self.schedule.anchor()))?;
        Some(only.due).filter(|_| only.status == Status::Open && !self.outlook.effects.is_stopped())
    }

    /// Whether a successor can fail to ring, and so to replace what came before it.
    fn may_lack_a_successor(&self, timeline: &Timeline) -> bool {
        let has_an_end = self.schedule.series().iter().any(|it| it.rule.count.is_some() || it.rule.until.is_some());
        let has_exclusions = !self.schedule.excluded.is_empty() || !self.schedule.excluded_days.is_empty();
        !self.schedule.is_rare() && (has_an_end || has_exclusions || !timeline.holes.is_empty())
    }

    fn expires_at(&self, ring: &Ring, timeline: &Timeline) -> Option<Instant> {
        let mut ends = Vec::from_iter(self.end_of_its_time(ring));
        if self.may_lack_a_successor(timeline)
            && let Some(successor) = self.successor(ring)
            && timeline.rings(self, successor).next().is_none_or(|next| next.rings != successor)
        {
            ends.push(successor);
        }
        ends.into_iter().min()
    }

    /// When the waiting occurrence stops waiting by itself. An imported event does so after a day.
    pub(super) fn closes_at(&self, waiting: &Waiting, timeline: &Timeline) -> Option<Instant> {
        if waiting.snoozed_until.is_some()
            && timeline.apart.iter().any(|ring| ring.cause == Cause::Again && !ring.is_shown)
        {
            return None;
        }
        if Some(waiting.ring.due_moment) == self.delivery.missing_day {
            return None;
        }
        let mut ends = Vec::from_iter(self.expires_at(&waiting.ring, timeline));
        if self.origin.is_event && self.details.nag.is_none() {
            ends.push(waiting.told_at + DAY);
        }
        ends.into_iter().min()
    }

    /// Takes what has not been shown off a timeline, once the latest of it has expired. Says whether it did.
    pub(super) fn drop_what_has_expired(&self, timeline: &mut Timeline, effects: &mut Effects, now: Instant) -> bool {
        if self.details.expire.is_none() && !self.may_lack_a_successor(timeline) {
            return false;
        }
        if let Some(next) = timeline.rings(self, now + SECOND).next() {
            effects.change_at(next.rings);
        }
        let Some(overdue) = run(Instant::MIN_UTC..=now, |from| timeline.rings(self, from)) else { return false };
        let Some(expires_at) = self.expires_at(&overdue.last, timeline) else { return false };
        if expires_at > now {
            effects.change_at(expires_at);
            return false;
        }
        timeline.apart.retain(|ring| ring.rings > now);
        timeline.opens = timeline.opens.map(|opens| opens.max(overdue.last.rings + SECOND));
        true
    }
}
