//! Warnings: the notices that come some time, the *lead*, before an occurrence.

use std::cell::LazyCell;

use chrono::TimeDelta;

use super::{Reminder, Ring, Stretch, Warning};
use crate::schedule::Span;
use crate::zone::{Instant, SECOND};

/// The longest that a lead of this rough length can really be, given long months and clock changes.
fn reach(seconds: i64) -> TimeDelta {
    TimeDelta::seconds(seconds + seconds / 25) + TimeDelta::hours(1)
}

impl Reminder {
    /// The warnings that are still to be given, as the earliest time for each occurrence, in the order of the
    /// occurrences. It has all those whose time has come, and at least the first of the others.
    pub(super) fn next_warnings(&self, now: Instant) -> Vec<(Instant, Ring)> {
        let mut warnings = Vec::new();
        let Some(longest) = self.longest_lead() else { return warnings };
        let usual_repeat = LazyCell::new(|| self.usual_repeat());
        // A tick looks again at the first warning or due time that is found. So the search can end at an occurrence
        // that is too far off for any of its warnings to come before that.
        let mut next_tick: Option<Instant> = None;
        for ring in self.rings_ahead(now) {
            if let Some(next_tick) = next_tick {
                let distance = ring.due - next_tick.max(now);
                if distance > reach(longest) || usual_repeat.is_some_and(|repeat| distance > reach(repeat)) {
                    break;
                }
            }
            let mut earliest = ring.due;
            if let Some(at) = self.warning_times(&ring, now).min() {
                warnings.push((at, ring));
                earliest = earliest.min(at);
            }
            next_tick = Some(next_tick.unwrap_or(earliest).min(earliest));
        }
        warnings
    }

    /// The warnings that are still to be given within a stretch of time, each with the due time that it announces.
    pub fn warnings_within(&self, within: Stretch, now: Instant) -> Vec<(Instant, Instant)> {
        let mut warnings = Vec::new();
        let Some(longest) = self.longest_lead() else { return warnings };
        for ring in self.rings_ahead(now) {
            if ring.due - *within.end() > reach(longest) {
                break;
            }
            for at in self.warning_times(&ring, now) {
                if within.contains(&at) {
                    warnings.push((at, ring.due));
                }
            }
        }
        warnings
    }

    /// The times that the leads give for a due time, whether or not a warning is still to be given at each.
    pub(super) fn lead_times(&self, due: Instant) -> impl Iterator<Item = Instant> {
        self.details.warn.iter().filter_map(move |lead| lead.before(due, &self.zone))
    }

    /// The longest lead, roughly, in seconds.
    pub fn longest_lead(&self) -> Option<i64> {
        self.details.warn.iter().map(|lead| lead.rough_seconds()).max()
    }

    /// The usual time between two occurrences, in seconds.
    fn usual_repeat(&self) -> Option<i64> {
        self.schedule.usual_repeat(&self.zone).map(|repeat| repeat.num_seconds())
    }

    /// Whether a warning would come more than one usual repeat ahead. It is then given only where no other occurrence
    /// lies in between, as before the first.
    pub fn is_longer_than_the_repeat(&self, lead: Span) -> bool {
        self.usual_repeat().is_some_and(|repeat| lead.rough_seconds() > repeat)
    }

    /// The times at which one occurrence is still to be announced.
    fn warning_times(&self, ring: &Ring, now: Instant) -> impl Iterator<Item = Instant> {
        let mut given_through = self.at(self.delivery.warned_through).max(self.schedule_counts_from());
        if let Some(answered_at) = self.derived.effects.counts_from {
            given_through = given_through.max(answered_at);
        }
        let mut times = Vec::new();
        for lead in &self.details.warn {
            if let Some(at) = lead.before(ring.due, &self.zone)
                && at > given_through
                && !(self.has_another_before(ring, at) && self.is_longer_than_the_repeat(*lead))
            {
                times.push(at);
            }
        }
        if let Some(until) = self.warning_snoozed_until(ring) {
            times.push(until);
        }
        times.into_iter().filter_map(move |at| self.notice_time(at, now)).filter(|at| *at < ring.due)
    }

    /// Whether the schedule has another occurrence between the time `from` and the one of this ring.
    fn has_another_before(&self, ring: &Ring, from: Instant) -> bool {
        let first = self.schedule.after(from - SECOND, &self.zone).next();
        first.is_some_and(|other| other.at < ring.due && other.moment != ring.scheduled)
    }

    /// The end of the last snooze of an occurrence's warning, even if that has passed.
    pub(super) fn warning_snooze(&self, ring: &Ring) -> Option<Instant> {
        self.derived.effects.warning_snoozes.get(&self.at(ring.scheduled)).copied()
    }

    /// The end of a snooze of an occurrence's warning, unless the warning has been given again.
    pub(super) fn warning_snoozed_until(&self, ring: &Ring) -> Option<Instant> {
        self.warning_snooze(ring).filter(|until| *until > self.at(self.delivery.warned_through))
    }

    /// The end of a snooze of the warning for the occurrence that is due at a time, while that snooze lasts.
    pub fn end_of_a_warnings_snooze(&self, due: Instant, now: Instant) -> Option<Instant> {
        self.warning_snoozed_until(&self.announced(due)?).filter(|until| now < *until && *until < due)
    }

    /// The due times of the occurrences whose warnings the next tick would give.
    pub(super) fn overdue_warnings(&self, now: Instant) -> Vec<Instant> {
        let mut overdue = Vec::new();
        for (at, ring) in self.next_warnings(now) {
            if at <= now {
                overdue.push(ring.due);
            }
        }
        overdue
    }

    /// Drops the warnings that a change has put in the past. `already_overdue` is what `overdue_warnings` gave before
    /// it.
    pub(super) fn drop_newly_overdue_warnings(&mut self, already_overdue: &[Instant], now: Instant) {
        if self.overdue_warnings(now).iter().any(|due| !already_overdue.contains(due)) {
            self.drop_past_warnings(now);
        }
    }

    /// Treats all the warnings up to now as given.
    pub(super) fn drop_past_warnings(&mut self, now: Instant) {
        self.delivery.warned_through = self.moment_at(now);
    }

    /// The occurrence that is due at this time, while it has been neither shown nor answered.
    pub(super) fn announced(&self, due: Instant) -> Option<Ring> {
        let timeline = self.derived.unpaused();
        for ring in timeline.off_calendar.iter().chain(&self.derived.snoozes) {
            if ring.is_first() && ring.due == due {
                return Some(*ring);
            }
        }
        timeline.on_calendar_at(self, due)
    }

    /// The latest warning, while its occurrence is still ahead.
    pub(super) fn standing_warning(&self, now: Instant) -> Option<Warning> {
        self.delivery.warning.filter(|warning| warning.due > now && self.announced(warning.due).is_some())
    }

    /// The occurrence of a standing warning, unless a waiting occurrence has been shown since.
    pub(super) fn warning_shown_last(&self, now: Instant) -> Option<Ring> {
        let warning = self.standing_warning(now)?;
        if self.waiting().is_some_and(|waiting| waiting.shown_at >= warning.shown_at) {
            return None;
        }
        self.announced(warning.due)
    }
}
