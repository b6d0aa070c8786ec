//! Laying the effects of the answers over the schedule, which gives a timeline of rings.

use super::effects::{DueSource, Effects, OccurrenceState};
use super::timeline::{Cause, Timeline};
use super::{CLOCK_TOLERANCE, Reminder, Ring};
use crate::schedule::Moment;
use crate::zone::Instant;

impl Reminder {
    /// All the rings of the occurrences that are not over, whether shown or not, and without regard to pauses.
    ///
    /// A series can be endless, so its rings are not listed. The timeline says where the calendar opens, and lists only
    /// the differences from it. An occurrence that an answer has changed leaves a hole at its scheduled time. If it is
    /// still open, it gets rings of its own off the calendar. A one-off and a repeat after done have no calendar, so
    /// their one occurrence is always off it.
    ///
    /// For example, a pill is due daily at 9:00. Monday's is done, Wednesday's is moved to 14:00, and the weekend is
    /// skipped. The timeline is:
    ///
    /// ```text
    /// opens         Monday 9:00, since the done has replaced all before it
    /// holes         Monday 9:00, Wednesday 9:00, and all of Saturday and Sunday
    /// off_calendar  Wednesday 14:00
    /// ```
    ///
    /// It rings on Tuesday at 9:00, Wednesday at 14:00, Thursday and Friday at 9:00, and then from Monday on.
    pub(super) fn lay_out(&self, effects: &mut Effects, now: Instant) -> Timeline {
        let mut timeline = Timeline::default();
        if self.timing.is_ended || effects.is_stopped() {
            return timeline;
        }
        if self.schedule.after_done().is_some() {
            if let Some(due) = self.due_after_done(effects) {
                let occurrence = effects.occurrences.get(&self.at(due)).copied().unwrap_or(OccurrenceState::open(due));
                self.add_rings(&mut timeline, &occurrence, effects, now);
            }
            return timeline;
        }
        let opens = self.schedule_opens(effects, now);
        let is_series = self.schedule.is_series();
        for (&scheduled, occurrence) in &effects.occurrences {
            let is_as_scheduled = occurrence.is_on_calendar() && occurrence.snooze.is_none() && occurrence.is_open();
            if is_series && is_as_scheduled {
                continue;
            }
            timeline.holes.push(scheduled..=scheduled);
            let is_over = !occurrence.is_open() || self.is_replaced(occurrence, effects);
            if !is_over && self.still_exists(occurrence, scheduled, opens) {
                self.add_rings(&mut timeline, occurrence, effects, now);
            }
        }
        if is_series {
            self.add_the_calendar(&mut timeline, opens, effects);
        }
        timeline.sort();
        timeline
    }

    /// The time before which the schedule's occurrences were never due. A schedule that was set under a clock that ran
    /// ahead opens when that was noticed, so that it is not silent until the clock catches up.
    fn schedule_opens(&self, effects: &mut Effects, now: Instant) -> Instant {
        let opens = self.timing.opens.reached_at(&self.zone);
        let set_at = self.delivery.counts_from(self.timing.set_at, now);
        if set_at == self.timing.set_at {
            return opens;
        }
        effects.change_at(self.timing.set_at - CLOCK_TOLERANCE);
        opens.min(set_at)
    }

    /// Whether the answer to a later occurrence has ended one that would ring off the calendar.
    fn is_replaced(&self, occurrence: &OccurrenceState, effects: &Effects) -> bool {
        let limits = effects.replaced_before;
        let limit = if occurrence.is_moved() { limits.moved } else { limits.others };
        Some(self.at(occurrence.due)) < limit
    }

    /// Whether an occurrence that an answer names has survived the edits since that answer.
    fn still_exists(&self, occurrence: &OccurrenceState, scheduled: Instant, opens: Instant) -> bool {
        match occurrence.placement {
            // The heads-up for a missing day can be snoozed, though the schedule has no such time.
            DueSource::OnCalendar if self.delivery.missing_day == Some(occurrence.scheduled) => true,
            DueSource::OnCalendar => scheduled >= opens && self.schedule.has(scheduled, &self.zone),
            DueSource::Kept | DueSource::Moved => {
                self.schedule.is_series() || self.schedule.anchor() == occurrence.scheduled
            }
        }
    }

    /// Opens the calendar of a series, after all that is replaced, settled or possibly answered elsewhere. The skipped
    /// stretches, and those that snoozes have silenced, become holes.
    fn add_the_calendar(&self, timeline: &mut Timeline, opens: Instant, effects: &Effects) {
        let settled = self.ledger.settled.map(|settled| settled.reached_at(&self.zone));
        timeline.opens = Some(opens).max(effects.replaced_before.calendar).max(settled).max(self.complete_since());
        timeline.holes.extend(effects.skips.iter().map(|skip| skip.stretch.clone()));
        timeline.holes.extend_from_slice(&effects.snoozed_over);
        timeline.holes.retain(|hole| Some(*hole.end()) >= timeline.opens);
    }

    /// Adds the one or two rings of an open occurrence that is off the calendar.
    ///
    /// For example, for an occurrence that is due at 9:00:
    ///
    /// ```text
    /// not snoozed                  9:00 Due
    /// snoozed at 8:00 until 9:30   9:30 Postponed
    /// snoozed at 9:05 until 9:30   9:00 Due, marked as shown, and 9:30 Again
    /// ```
    ///
    /// In the last case the first ring counts as shown even if this machine never showed it, because the user has
    /// evidently seen it somewhere. That is what makes the occurrence wait on every machine while the snooze lasts.
    fn add_rings(&self, timeline: &mut Timeline, occurrence: &OccurrenceState, effects: &Effects, now: Instant) {
        let due = self.at(occurrence.due);
        let shown = self.delivery.shown_for(occurrence.due);
        let ring = Ring {
            scheduled: occurrence.scheduled,
            due_moment: occurrence.due,
            // Once shown, it keeps the due time that its notification gave, even in another zone.
            due: shown.map_or(due, |shown| shown.due),
            rings: due,
            cause: Cause::Due,
            missed: occurrence.missed,
            is_shown: shown.is_some() || self.is_before_the_cursor(occurrence.due, effects),
        };
        // A snooze from a zone further east can end before the occurrence is due here. It then has no effect.
        let snooze = match occurrence.snooze {
            Some(snooze) if (ring.is_shown && snooze.was_due) || self.at(snooze.until) > due => snooze,
            _ => {
                timeline.off_calendar.push(ring);
                return;
            }
        };
        let until = self.at(snooze.until);
        let was_shown_since = shown.is_some_and(|shown| shown.shown_at >= until);
        let is_shown = was_shown_since || self.is_before_the_cursor(snooze.until, effects);
        if snooze.was_due && (ring.is_shown || due <= now) {
            timeline.off_calendar.push(Ring { rings: ring.due, is_shown: true, ..ring });
            timeline.off_calendar.push(Ring { rings: until, cause: Cause::Again, missed: 0, is_shown, ..ring });
        } else {
            timeline.off_calendar.push(Ring { rings: until, cause: Cause::Postponed, is_shown, ..ring });
        }
        if snooze.passes_over {
            timeline.holes.push(due..=until);
        }
    }

    /// Whether a ring at this time, off the calendar, counts as shown on this machine.
    pub(super) fn is_before_the_cursor(&self, time: Moment, effects: &Effects) -> bool {
        let at = self.at(time);
        if Some(at) < effects.shown_before {
            return true;
        }
        let Some(shown) = self.delivery.shown else { return false };
        // A `done` that is entered late can give a next time that is before the cursor, and has never been shown.
        if effects.counted_by.is_some_and(|serial| serial.counter >= shown.shown_at.timestamp()) {
            return false;
        }
        match time {
            Moment::Instant(_) => at <= shown.through,
            // A one-off that was set after a flight west can be behind the cursor by the wall clock and still be ahead.
            Moment::Wall(wall) => wall <= shown.through_wall && (self.schedule.is_series() || at <= shown.through),
        }
    }
}
