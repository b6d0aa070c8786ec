//! Bringing a reminder back as it was before a change, without undoing the ticks since.

use super::timeline::{Cause, run};
use super::{Entry, Fate, Fired, Life, Outcome, Reminder, Run, Turn, Warning};
use crate::schedule::Counterparts;
use crate::zone::Instant;

impl Reminder {
    /// Takes over, from the reminder as it is `current`ly, what the user has been `told` since the change.
    ///
    /// What fell due meanwhile and was not shown is left overdue. If a later occurrence has been shown, that would be
    /// out of order, so the returned row counts it as missed.
    pub fn take_over(&mut self, current: &Self, told: &[Entry], now: Instant) -> Option<Entry> {
        let latest = told.last().filter(|_| matches!(self.progress.life, Life::Running { .. }))?;
        let mut missed: Option<Entry> = None;
        for fired in told.iter().filter(|entry| entry.outcome == Outcome::Fired) {
            if let Some(untold) = self.take_over_firing(current, fired, now) {
                let count = missed.map_or(0, |earlier| earlier.missed + 1) + untold.missed;
                missed = Some(Entry { missed: count, ..untold });
            }
        }
        if let Some((own, theirs)) = self.waiting().zip(current.waiting()).filter(|(own, theirs)| own.due == theirs.due)
        {
            self.progress.set_waiting(Some(Fired { told_at: theirs.told_at, nags: theirs.nags, ..own }));
        }
        if told.iter().any(|entry| entry.outcome == Outcome::Warned) {
            let key = |warning: &Warning| self.counterpart(current, warning.due).map_or(warning.key, |turn| turn.key);
            self.progress.warning = current.progress.warning.map(|warning| Warning { key: key(&warning), ..warning });
            self.progress.warned_through = current.progress.warned_through;
        }
        if current.at(current.progress.heads_up_through) <= latest.at {
            self.progress.heads_up_through = self.progress.heads_up_through.max(current.progress.heads_up_through);
        }
        self.settle(now.max(latest.at));
        missed
    }

    /// The turn here of the occurrence that is due at a time in the current reminder.
    fn counterpart(&self, current: &Self, due: Instant) -> Option<Turn> {
        if !self.schedule.is_series() && !current.schedule.is_series() {
            return self.turns_ignoring_pause(None).next();
        }
        let theirs = current.key_of(due);
        let counterparts = Counterparts::new((&current.schedule, &current.zone), (&self.schedule, &self.zone));
        let key = counterparts.of(theirs).unwrap_or(theirs);
        let rings = match self.waiting().filter(|fired| fired.due == due) {
            Some(fired) => fired.snoozed_until?,
            None => self.slot(key).map_or(key, |slot| slot.rings()),
        };
        let mut turns = self.turns_outside(Vec::new(), Some(self.at(rings))).take(2);
        turns.find(|turn| self.at(turn.key) == self.at(key))
    }

    fn take_over_firing(&mut self, current: &Self, fired: &Entry, now: Instant) -> Option<Entry> {
        let due = fired.due?;
        let own = self.counterpart(current, due);
        let mut untold = None;
        match own {
            Some(turn) if turn.rings <= now => {
                let was_counted = |earlier: &Turn| {
                    fired.since.is_some_and(|since| earlier.rings >= since)
                        && !current.silences().any(|silence| silence.contains(&earlier.rings))
                };
                let is_untold =
                    |earlier: &Turn| earlier.cause != Cause::Again && earlier.key != turn.key && !was_counted(earlier);
                let earlier = run(None, turn.rings, |from| {
                    self.turns(from).take_while(|earlier| earlier.rings <= turn.rings).filter(is_untold)
                });
                let row =
                    |run: Run| Entry { missed: run.missed, ..self.entry(Outcome::Missed, Some(run.last.due), now) };
                untold = earlier.map(row);
                self.close_turn(&turn);
                self.forgo_warnings(fired.at);
            }
            // A snooze or a one-off goes back to its own later time.
            Some(turn) if turn.cause != Cause::Due || !self.schedule.is_series() => return None,
            Some(turn) => self.slot_mut(turn.key).fate = Fate::Passed,
            None if !self.schedule.is_series() || self.waiting().is_some_and(|own| own.due == due) => return None,
            None => {}
        }
        let waiting = current.waiting().filter(|waiting| waiting.due == due);
        self.progress.set_waiting(waiting.map(|fired| Fired { key: own.map_or(fired.key, |turn| turn.key), ..fired }));
        untold
    }
}
