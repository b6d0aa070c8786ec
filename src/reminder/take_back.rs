//! Mending a reminder that was changed under a clock that ran ahead.

use chrono::TimeDelta;

use super::{Delay, Entry, Fate, Fired, Life, Outcome, Reminder, Warning};
use crate::schedule::Moment;
use crate::zone::{Instant, SECOND};

/// What was recorded further in the future than this happened under a wrong clock.
pub const CLOCK_TOLERANCE: TimeDelta = TimeDelta::minutes(5);

impl Reminder {
    /// Schedules again what was shown too early. The user's answers stand. `history` is all of it, oldest first.
    pub fn take_back(&mut self, history: &[Entry], now: Instant) {
        let is_future = |entry: &Entry| entry.at > now + CLOCK_TOLERANCE;
        let is_early = |entry: &Entry| {
            entry.outcome == Outcome::Fired && is_future(entry) && entry.until.or(entry.due) > Some(now)
        };
        let early = history.iter().filter(|entry| is_early(entry));
        // An early firing may also have stood for occurrences whose time has really come.
        let reopened = early.filter_map(|entry| entry.since).fold(now + SECOND, Instant::min);
        self.revive();
        self.progress.changed_at = now;
        self.reopen_from(reopened, now);
        if history.iter().any(is_early) {
            let sound: Vec<Entry> = history.iter().filter(|entry| !is_early(entry)).copied().collect();
            self.progress.set_waiting(self.waiting_after(&sound, now));
        }
        self.progress.set_waiting(self.waiting().map(|fired| Fired { told_at: fired.told_at.min(now), ..fired }));
        self.take_back_warnings(now);
        if self.progress.last_done > Some(now) {
            self.progress.last_done = Some(now);
            self.count_again(now);
        }
        if let Some(index) = history.iter().rposition(|entry| entry.outcome == Outcome::Snoozed) {
            let (snooze, later) = (&history[index], &history[index + 1..]);
            let has_ended =
                |entry: &Entry| entry.answers(snooze.due) || entry.outcome == Outcome::Fired && !is_early(entry);
            if !later.iter().any(has_ended) {
                self.snooze_again(snooze, now);
            }
        }
        self.settle(now);
    }

    fn reopen_from(&mut self, from: Instant, now: Instant) {
        let is_closed_too_far = self.opens_at().is_none_or(|opens| opens > from);
        let has_ended_for_good = self.progress.open_from.is_none() && self.schedule.has_rule();
        if is_closed_too_far && !has_ended_for_good {
            self.open_from(from);
        }
        let zone = &self.zone;
        self.progress.last.take_if(|last| last.instant(zone) > now);
        for slot in &mut self.progress.slots {
            if slot.fate == Fate::Passed && slot.rings().instant(zone) >= from {
                slot.fate = Fate::Open;
            }
        }
    }

    /// What is waiting at the end of some history.
    fn waiting_after(&self, history: &[Entry], now: Instant) -> Option<Fired> {
        let index = history.iter().rposition(|entry| entry.outcome == Outcome::Fired)?;
        let (latest, due) = (history[index], history[index].due?);
        let ends_it = |entry: &Entry| match entry.outcome {
            Outcome::Stopped => true,
            _ if entry.answers(Some(due)) => true,
            // An answer to one that was due and not yet shown.
            Outcome::Done | Outcome::Snoozed => entry.due > Some(due) && entry.due <= Some(entry.at.min(now)),
            _ => false,
        };
        let rang = self.moment_at(latest.until.unwrap_or(due));
        let fired = Fired { key: self.key_of(due), due, rang, told_at: latest.at, nags: 0, snoozed_until: None };
        (!history[index + 1..].iter().any(ends_it)).then_some(fired)
    }

    /// The key of the occurrence that is due at a time.
    pub(super) fn key_of(&self, due: Instant) -> Moment {
        let waiting = self.waiting().filter(|fired| fired.due == due).map(|fired| fired.key);
        let slot = self.progress.slots.iter().find(|slot| self.at(slot.due) == due).map(|slot| slot.key);
        waiting.or(slot).unwrap_or_else(|| self.moment_at(due))
    }

    fn take_back_warnings(&mut self, now: Instant) {
        if self.at(self.progress.warned_through) > now {
            self.forgo_warnings(now);
        }
        // A later start that the user named is no mark of a wrong clock.
        let told = self.at(self.progress.heads_up_through);
        if told > now && told >= self.at(self.schedule.anchor()) {
            self.progress.heads_up_through = self.moment_at(now);
        }
        let was_timely = |warning: &Warning| {
            self.details.warn.iter().any(|lead| lead.before(warning.due, &self.zone).is_some_and(|at| at <= now))
        };
        let warning = self.progress.warning.filter(was_timely);
        self.progress.warning = warning.map(|warning| Warning { told_at: warning.told_at.min(now), ..warning });
    }

    /// A snooze made under the wrong clock keeps its length, counted from now. One made before keeps its end.
    fn snooze_again(&mut self, snooze: &Entry, now: Instant) {
        let (Some(due), Some(end), Life::Running { .. }) = (snooze.due, snooze.until, self.progress.life) else {
            return;
        };
        let is_future = snooze.at > now + CLOCK_TOLERANCE;
        let until = Moment::Instant(if is_future { now + (end - snooze.at) } else { end });
        if let Some(fired) = self.waiting().filter(|fired| fired.due == due) {
            let kept = fired.snoozed_until.filter(|_| !is_future);
            self.progress.set_waiting(Some(Fired { snoozed_until: kept.or(Some(until)), ..fired }));
        } else if due > snooze.at {
            let is_ahead = self.at(until) > now;
            let warning = self.progress.warning.as_mut().filter(|warning| warning.due == due && is_ahead);
            warning.into_iter().for_each(|warning| warning.snoozed_until = Some(until));
        } else if is_future {
            let delay = (self.at(until) > due).then_some(Delay::Snoozed(until));
            let key = self.key_of(due);
            if delay.is_some() || self.slot(key).is_some() {
                self.slot_mut(key).delay = delay;
            }
        }
    }
}
