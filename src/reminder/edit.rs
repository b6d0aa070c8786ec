//! Changing a reminder, while keeping what the change does not mention (calendar rule 10).

use chrono::{NaiveDate, TimeDelta};

use super::timeline::Cause;
use super::{Delay, Details, Entry, Fate, Fired, Outcome, Reminder, Skipped, Slot, Turn, Warning};
use crate::schedule::{Counterparts, DstGap, Exception, Repeat, Schedule, ShortMonth};
use crate::zone::{DAY, Instant, SECOND, Zone};

/// How a new schedule begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Start {
    /// It fires at this very second, as "now" does.
    pub includes_now: bool,
    /// The start that was named, if one was.
    pub named: Option<Instant>,
}

/// Something that an edit could not keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Snooze,
    /// It was to begin at this time, and now begins sooner.
    Start(Instant),
    /// This occurrence of today's is now at a time that has passed.
    Today(Instant),
    /// This occurrence was answered, skipped or moved ahead of its time, and its day now has none.
    Mark(Instant),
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
            if details.warn.is_empty() {
                self.progress.warning = None;
            }
        }
        self.details = details;
        self.settle(now);
    }

    /// Gives a new schedule the coming exceptions of this one, unless it names its own. Returns the days that it
    /// thereby loses.
    pub fn pass_on_exceptions(&self, schedule: &mut Schedule, zone: &Zone, now: Instant) -> Vec<NaiveDate> {
        let today = self.zone.wall(now).date();
        let days = self.schedule.excluded_days.range(today..).copied();
        if !schedule.has_rule() {
            return Vec::new();
        }
        // One that comes round, like "except the 13th", is part of the pattern that the edit replaces.
        let is_coming = |exception: &&Exception| exception.last_day().is_some_and(|last| last >= today);
        let own = self.schedule.series().iter().flat_map(|series| &series.except);
        for exception in own.filter(is_coming) {
            schedule.leave_out(exception, zone);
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
        } else if self.schedule.due() == old.schedule.due() && !old.schedule.is_series() {
            // Only its zone, a policy or the length of its count has changed.
        } else if keeps_count && old.waiting().is_some() {
            self.progress.open_from = None;
        } else {
            self.progress.set_waiting(None);
            (self.progress.last, self.progress.slots, self.progress.skips) = (None, Vec::new(), Vec::new());
            self.progress.open_from = self.schedule.due();
        }
        if start.named.is_some() || self.at(self.progress.heads_up_through) < now {
            self.progress.heads_up_through = self.moment_at(start.heads_up_through(now));
        }
        self.keep_warnings_of(announced, now);
        self.settle(now);
        let moved = old.waiting().filter(|_| self.waiting().is_none() && !old.schedule.is_series());
        moved.map(|fired| Entry { until: self.next(), ..self.entry(Outcome::Moved, Some(fired.due), now) })
    }

    /// What it had `before` an edit, and the edit could not keep.
    pub fn losses(&self, before: &Self, now: Instant) -> Vec<Loss> {
        let mut losses = Vec::new();
        losses.extend((before.snoozed_until().is_some() && self.snoozed_until().is_none()).then_some(Loss::Snooze));
        if !self.schedule.is_series() || !before.schedule.is_series() {
            return losses;
        }
        // Only a start that was named puts this in the future.
        let start = Some(before.at(before.progress.heads_up_through) + SECOND).filter(|start| *start > now + SECOND);
        let begins_sooner =
            |start: &Instant| self.next().is_some_and(|next| next < self.zone.start_of(self.day(*start)));
        losses.extend(start.filter(begins_sooner).map(Loss::Start));
        let counterparts = Counterparts::new((&before.schedule, &before.zone), (&self.schedule, &self.zone));
        let coming = before.coming(now).filter(|turn| turn.due == before.at(turn.key));
        let is_past = |turn: &Turn| counterparts.of(turn.key).is_some_and(|key| self.at(key) <= now);
        losses.extend(coming.filter(is_past).map(|turn| Loss::Today(turn.due)));
        let apart = before.progress.slots.iter().map(|slot| before.at(slot.key)).map(|key| key..=key);
        for marked in apart.chain(before.skips_ahead(now)).filter(|marked| *marked.start() > now) {
            let days = self.zone.start_of(self.day(*marked.start()))..=self.zone.end_of(self.day(*marked.end()));
            let first = self.schedule.after(*days.start() - SECOND, &self.zone).next();
            let loss = Loss::Mark(*marked.start());
            if first.is_none_or(|first| !days.contains(&first.at)) && !losses.contains(&loss) {
                losses.push(loss);
            }
        }
        losses
    }

    fn day(&self, at: Instant) -> NaiveDate {
        self.zone.wall(at).date()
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
        self.reach_back_to_a_short_month(old, now);
        // A policy that is changed because of a heads-up gives the occurrence that it was about.
        for absence in old.schedule.absences(now - DAY, now, &old.zone) {
            let stand_in = self.schedule.after(absence.at - SECOND, &self.zone).next();
            let is_owed =
                |at: Instant| at <= now && at - absence.at <= TimeDelta::hours(1) && absence.at > old.origin.created_at;
            if let Some(owed) = stand_in.filter(|stand_in| is_owed(stand_in.at)) {
                self.slot_mut(owed.moment);
            }
        }
        let spent = self.spent_through(now);
        self.open_from(if spent > now { spent + SECOND } else { start.earliest(now) });
    }

    /// "Monthly on the 31st" added in February is anchored in March. Under `last-day` it begins in February after all.
    fn reach_back_to_a_short_month(&mut self, old: &Self, now: Instant) {
        if self.schedule.short_month() != ShortMonth::LastDay {
            return;
        }
        let named_start = Some(old.at(old.progress.heads_up_through)).filter(|start| *start > now);
        let from = named_start.unwrap_or((now - DAY).max(old.origin.created_at));
        let pairs = self.schedule.series_mut().iter_mut().zip(old.schedule.series());
        for (series, before) in pairs.filter(|(series, before)| series.anchor == before.anchor) {
            let told = Schedule { dst_gap: DstGap::Skip, ..Repeat::Series(vec![before.clone()]).into() };
            if let Some(absence) = told.absences(from, old.at(before.anchor), &old.zone).first() {
                series.anchor = old.moment_at(absence.at);
            }
        }
    }

    fn map_onto_new_times(&mut self, old: &Self, now: Instant) {
        let counterparts = Counterparts::new((&old.schedule, &old.zone), (&self.schedule, &self.zone));
        let mapped = |key| counterparts.of(key).unwrap_or(key);
        let (schedule, zone, progress) = (&self.schedule, &self.zone, &mut self.progress);
        let carried = |slot: &Slot| {
            let key = mapped(slot.key);
            let is_its_own = slot.due != slot.key || slot.due.instant(&old.zone) <= now;
            if is_its_own {
                return Some(Slot { key, ..*slot });
            }
            let delay = slot.delay.filter(|delay: &Delay| delay.until().instant(zone) > key.instant(zone));
            let stands = slot.fate != Fate::Open || delay.is_some() && schedule.has(key.instant(zone), zone);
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
