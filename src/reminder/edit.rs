//! Changing a reminder, while keeping what the change does not mention (calendar rule 10).

use chrono::{NaiveDate, NaiveDateTime};

use super::timeline::Cause;
use super::{Delay, Details, Entry, Fate, Fired, Outcome, Reminder, Skipped, Slot, Warning};
use crate::schedule::{Counterparts, Schedule};
use crate::zone::{Instant, SECOND, Zone};

/// How a new schedule begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Start {
    /// It fires at this very second, as "now" does.
    pub includes_now: bool,
    /// The start that was named, if one was.
    pub named: Option<Instant>,
}

impl Start {
    pub(super) fn earliest(self, now: Instant) -> Instant {
        if self.includes_now { now } else { now + SECOND }
    }

    pub(super) fn heads_up_through(self, now: Instant) -> Instant {
        self.named.map_or(now, |named| now.max(named - SECOND))
    }
}

impl Reminder {
    /// Changes everything but the schedule, and leaves the next occurrence as it is, even overdue.
    pub fn set_details(&mut self, details: Details, now: Instant) {
        if details.warn != self.details.warn {
            self.forgo_warnings(now);
            self.progress.warning.take_if(|_| details.warn.is_empty());
        }
        self.details = details;
        self.settle(now);
    }

    /// Gives a new schedule the coming exceptions of this one, unless it names its own. Returns the days that it
    /// thereby loses.
    pub fn pass_on_exceptions(&self, schedule: &mut Schedule, zone: &Zone, now: Instant) -> Vec<NaiveDate> {
        let today = self.zone.wall(now).date();
        let days = self.schedule.excluded_days.range(today..).copied();
        if schedule.rule().is_none() {
            return Vec::new();
        }
        if schedule.excluded.is_empty() {
            let counterparts = Counterparts::new((&self.schedule, &self.zone), (schedule, zone));
            let coming = self.schedule.excluded.iter().filter(|moment| self.at(**moment) > now);
            schedule.excluded = coming.map(|moment| counterparts.of(*moment).unwrap_or(*moment)).collect();
        }
        if schedule.excluded_days.is_empty() {
            schedule.excluded_days.extend(days);
            return Vec::new();
        }
        days.filter(|day| !schedule.excluded_days.contains(day)).collect()
    }

    /// Takes a new schedule. A stop or a pause stays in force. Returns the history row of a waiting occurrence that
    /// this gives a new time.
    pub fn reschedule(&mut self, schedule: Schedule, zone: Zone, start: Start, now: Instant) -> Option<Entry> {
        self.fold_ended_pause(now);
        self.revive();
        let old = self.clone();
        let announced = self.announced(now);
        (self.schedule, self.zone) = (schedule, zone);
        let keeps_count = old.schedule.after_done().and(self.schedule.after_done()).is_some() && start.named.is_none();
        if self.schedule.is_series() {
            self.carry_over(&old, start, now);
        } else if self.schedule.anchor == old.schedule.anchor && !old.schedule.is_series() {
            // Only its zone, a policy or the length of its count has changed.
        } else if keeps_count && old.waiting().is_some() {
            self.progress.open_from = None;
        } else {
            self.progress.set_waiting(None);
            (self.progress.last, self.progress.slots, self.progress.skips) = (None, Vec::new(), Vec::new());
            self.progress.open_from = Some(self.schedule.anchor);
        }
        if start.named.is_some() || self.at(self.progress.heads_up_through) < now {
            self.progress.heads_up_through = self.moment_at(start.heads_up_through(now));
        }
        self.keep_warnings_of(announced, now);
        self.settle(now);
        let moved = old.waiting().filter(|_| self.waiting().is_none() && !old.schedule.is_series());
        moved.map(|fired| Entry { until: self.next(), ..self.entry(Outcome::Moved, Some(fired.due), now) })
    }

    /// The time at which it was still to fire today `before` an edit, if the edit has put that in the past.
    pub fn lost_today(&self, before: &Self, now: Instant) -> Option<NaiveDateTime> {
        let coming = before.coming(now).filter(|turn| turn.due == before.at(turn.key) && self.schedule.is_series())?;
        let counterparts = Counterparts::new((&before.schedule, &before.zone), (&self.schedule, &self.zone));
        (self.at(counterparts.of(coming.key)?) <= now).then(|| before.zone.wall(coming.due))
    }

    /// Puts what was answered, skipped, moved or overdue under the old schedule on the new one's times of the same day.
    fn carry_over(&mut self, old: &Self, start: Start, now: Instant) {
        if let Some(overdue) = old.overdue(now).filter(|run| run.last.cause != Cause::Again) {
            self.close_through(overdue.last.unheld);
            self.keep_open(&overdue);
        } else if let Some(kept) = old.unshown(now).filter(|_| old.schedule.is_rare()) {
            self.keep_open(&kept);
        }
        if old.schedule.is_series() {
            self.map_onto_new_times(old, now);
        } else {
            self.progress.slots.retain(|slot| slot.fate == Fate::Open && slot.due.instant(&old.zone) <= now);
            (self.progress.last, self.progress.skips) = (None, Vec::new());
        }
        let spent = self.spent_through(now);
        self.open_from(if spent > now { spent + SECOND } else { start.earliest(now) });
    }

    fn map_onto_new_times(&mut self, old: &Self, now: Instant) {
        let counterparts = Counterparts::new((&old.schedule, &old.zone), (&self.schedule, &self.zone));
        let mapped = |key| counterparts.of(key).unwrap_or(key);
        let (schedule, zone, progress) = (&self.schedule, &self.zone, &mut self.progress);
        let is_scheduled = |at: Instant| schedule.after(at - SECOND, zone).next().is_some_and(|next| next.at == at);
        let carried = |slot: &Slot| {
            let key = mapped(slot.key);
            let is_its_own = slot.due != slot.key || slot.due.instant(&old.zone) <= now;
            if is_its_own {
                return Some(Slot { key, ..*slot });
            }
            let delay = slot.delay.filter(|delay: &Delay| delay.until().instant(zone) > key.instant(zone));
            let stands = slot.fate != Fate::Open || delay.is_some() && is_scheduled(key.instant(zone));
            stands.then_some(Slot { key, due: key, delay, ..*slot })
        };
        progress.slots = progress.slots.iter().filter_map(carried).collect();
        for Skipped { first, last } in &mut progress.skips {
            (*first, *last) = counterparts.of_stretch(*first, *last);
        }
        progress.last = progress.last.map(mapped);
        progress.set_waiting(progress.waiting().map(|fired| Fired { key: mapped(fired.key), ..fired }));
        progress.warning = progress.warning.map(|warning| Warning { key: mapped(warning.key), ..warning });
    }
}
