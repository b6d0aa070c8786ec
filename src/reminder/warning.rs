//! When notice is given of the coming occurrences.

use std::cell::LazyCell;

use chrono::TimeDelta;

use super::{Reminder, Ring, Stretch, Warning};
use crate::schedule::Span;
use crate::zone::{Instant, SECOND};

/// Months and clock changes make a lead a little longer than its rough length.
fn reach(seconds: i64) -> TimeDelta {
    TimeDelta::seconds(seconds + seconds / 25) + TimeDelta::hours(1)
}

impl Reminder {
    /// The warnings that are still to be given, as the earliest time for each occurrence, in the order of the
    /// occurrences. It has all whose time has come, and the first of the others.
    pub(super) fn next_warnings(&self, now: Instant) -> Vec<(Instant, Ring)> {
        let mut warnings: Vec<(Instant, Ring)> = Vec::new();
        let Some(longest) = self.details.warn.iter().map(|lead| lead.rough_seconds()).max() else { return warnings };
        let usual_repeat = LazyCell::new(|| self.usual_repeat());
        let mut horizon: Option<Instant> = None;
        for ring in self.rings_ahead(now) {
            if let Some(horizon) = horizon {
                let is_beyond = |lead: i64| ring.due - horizon.max(now) > reach(lead);
                if is_beyond(longest) || usual_repeat.is_some_and(is_beyond) {
                    break;
                }
            }
            let first = self.warning_times(&ring, now).min();
            if let Some(at) = first {
                warnings.push((at, ring));
            }
            // A tick looks again at the first of these times.
            horizon = horizon.into_iter().chain(first).chain([ring.due]).min();
        }
        warnings
    }

    /// The warnings that are still to be given within a stretch of time, each with the due time that it announces.
    pub fn warnings_within(&self, within: Stretch, now: Instant) -> Vec<(Instant, Instant)> {
        let Some(longest) = self.details.warn.iter().map(|lead| lead.rough_seconds()).max() else { return Vec::new() };
        let mut warnings = Vec::new();
        for ring in self.rings_ahead(now).take_while(|ring| ring.due - *within.end() <= reach(longest)) {
            warnings.extend(self.warning_times(&ring, now).filter(|at| within.contains(at)).map(|at| (at, ring.due)));
        }
        warnings
    }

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
        let effects = &self.outlook.effects;
        let set_at = self.delivery.counts_from(self.timing.set_at, self.outlook.derived_at);
        let given = self.at(self.delivery.warned_through).max(set_at).max(effects.counts_from.unwrap_or(set_at));
        let mut times = Vec::new();
        for lead in &self.details.warn {
            let Some(at) = lead.before(ring.due, &self.zone).filter(|at| *at > given) else { continue };
            let in_between = self.schedule.after(at - SECOND, &self.zone).next();
            let overlaps = in_between.is_some_and(|other| other.at < ring.due && other.moment != ring.scheduled);
            if !(overlaps && self.is_longer_than_the_repeat(*lead)) {
                times.push(at);
            }
        }
        times.extend(self.warning_snoozed_until(ring));
        times.into_iter().filter_map(move |at| self.told_at(at, now)).filter(|at| *at < ring.due)
    }

    /// The end of a snooze of an occurrence's warning, unless that has been given again.
    pub(super) fn warning_snoozed_until(&self, ring: &Ring) -> Option<Instant> {
        let until = *self.outlook.effects.warning_snoozes.get(&self.at(ring.scheduled))?;
        Some(until).filter(|until| *until > self.at(self.delivery.warned_through))
    }

    /// The same for the occurrence that is due at a time, while that snooze lasts.
    pub fn end_of_a_warnings_snooze(&self, due: Instant, now: Instant) -> Option<Instant> {
        self.warning_snoozed_until(&self.announced(due)?).filter(|until| now < *until && *until < due)
    }

    /// The due times of the occurrences whose warnings the next tick would give.
    pub(super) fn warnings_owed(&self, now: Instant) -> Vec<Instant> {
        self.next_warnings(now).into_iter().filter(|(at, _)| *at <= now).map(|(_, ring)| ring.due).collect()
    }

    /// A change that puts a warning in the past does not give it. `owed` are those from before the change.
    pub(super) fn forgo_new_warnings(&mut self, owed: &[Instant], now: Instant) {
        if self.warnings_owed(now).iter().any(|due| !owed.contains(due)) {
            self.forgo_warnings(now);
        }
    }

    pub(super) fn forgo_warnings(&mut self, now: Instant) {
        self.delivery.warned_through = self.moment_at(now);
    }

    /// The occurrence that is due at this time, while it has been neither shown nor answered.
    pub(super) fn announced(&self, due: Instant) -> Option<Ring> {
        let timeline = self.outlook.unpaused();
        let mut apart = timeline.apart.iter().chain(&self.outlook.snoozes).copied().filter(Ring::is_first);
        let on_calendar = || timeline.rings(self, due).on_calendar().next().filter(|ring| ring.due == due);
        apart.find(|ring| ring.due == due).or_else(on_calendar)
    }

    /// The latest warning, while its occurrence is still ahead.
    pub fn standing_warning(&self, now: Instant) -> Option<Warning> {
        self.delivery.warning.filter(|warning| warning.due > now && self.announced(warning.due).is_some())
    }

    /// The occurrence of a standing warning, unless the user has been told of a waiting one since.
    pub(super) fn warning_told_last(&self, now: Instant) -> Option<Ring> {
        let warning = self.standing_warning(now)?;
        if self.waiting().is_some_and(|waiting| waiting.told_at >= warning.told_at) {
            return None;
        }
        self.announced(warning.due)
    }
}
