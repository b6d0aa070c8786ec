//! Making a reminder what a merge says, without repeating or losing what has fired here.

use super::{Position, Shared, Standing, is_answer};
use crate::base::problem::Problem;
use crate::reminder::{Delay, Fate, Fired, Life, Origin, Outcome, Pause, Reminder, Slot, Start, State, Why};
use crate::schedule::Occurrence;
use crate::zone::{Instant, SECOND};

impl Reminder {
    /// One that this machine has not had. What is overdue fires.
    pub fn arrive(origin: Origin, shared: &Shared, now: Instant) -> Result<Self, Problem> {
        let mut new = Self { origin: origin.clone(), ..shared.bare(Origin { created_at: now, ..origin }) };
        new.progress.life = Life::Ended(Why::Stopped);
        new.progress.open_from = None;
        new.adopt(shared, now)?;
        Ok(new)
    }

    /// Has what is overdue wait without a notification: the first such occurrence, or the latest.
    pub fn wait_unannounced(&mut self, is_first: bool, alarm: Option<Instant>, now: Instant) {
        if let Some(run) = self.overdue(now) {
            let turn = if is_first { run.first } else { run.last };
            self.wait_for(Occurrence { moment: turn.key, at: turn.due }, alarm, now);
        }
    }

    pub fn adopt(&mut self, new: &Shared, now: Instant) -> Result<(), Problem> {
        new.details.check()?;
        let announced = self.announced(now);
        self.fold_ended_pause(now);
        let is_restarted = self.standing() != Standing::Running;
        let is_rescheduled = self.schedule != new.schedule;
        self.set_details(new.details.clone(), now);
        if is_rescheduled {
            // What the old schedule has made overdue may be from after the edit. The position says what is still owed.
            if new.schedule.is_series() && self.opens_at().is_some_and(|opens| opens <= now) {
                self.open_from(now + SECOND);
            }
            let named = (!new.schedule.is_series()).then(|| new.schedule.anchor().instant(&new.zone));
            self.reschedule(new.schedule.clone(), new.zone.clone(), Start { named, ..Start::default() }, now);
            self.schedule = new.schedule.clone();
        }
        self.revive();
        if is_restarted {
            self.progress.life = Life::Running { waiting: None, pause: None };
            self.close_through(now);
        }
        let is_resumed = self.take_pause(new.pause, now);
        let old = self.shared(&[], None, now);
        self.take_position(new.position, is_restarted || is_rescheduled || is_resumed, now);
        if is_restarted {
            self.wait_again(new.position, now);
        }
        self.take_skips(new, now);
        self.take_marks(&old, new, now);
        self.take_stops(new, now);
        self.progress.last_done = new.last_done.map(|at| at.min(now));
        let is_used_up = self.schedule.after_done().is_some_and(|repeat| repeat.left == Some(0));
        match new.standing {
            Standing::Stopped => self.progress.life = Life::Ended(Why::Stopped),
            Standing::Running if !is_used_up => {}
            Standing::Running | Standing::Ended => self.end(now),
        }
        self.keep_warnings_of(announced, now);
        self.settle(now);
        self.progress.check(&self.zone)
    }

    /// Says whether that ended a pause in force.
    fn take_pause(&mut self, new: Option<Pause>, now: Instant) -> bool {
        let goes_on = |old: &Pause| new.is_some_and(|new| new.from == old.from);
        let ended = self.progress.pause().filter(|old| self.state(now) == State::Paused && !goes_on(old));
        if let Some(pause) = ended {
            self.progress.set_pause(Some(Pause { until: Some(self.moment_at(now)), ..pause }));
            self.fold_ended_pause(now);
        }
        self.progress.set_pause(new);
        ended.is_some()
    }

    /// Opens what is open there. If it `begins_anew`, that includes what has fallen due since it did so there.
    fn take_position(&mut self, there: Position, begins_anew: bool, now: Instant) {
        let last = self.progress.last.map(|last| self.at(last));
        let spent = if begins_anew { last } else { Some(self.spent_through(now)) };
        if let Some(opens) = there.opens.map(|opens| opens.reached_at(&self.zone)) {
            let from = spent.map_or(opens, |spent| opens.max(spent + SECOND));
            if self.opens_at().is_none_or(|own| own > from) {
                self.open_from(from);
            }
        }
        if !begins_anew {
            return;
        }
        let has_not_fired = |at: Instant| Some(at) > last && at <= now && self.opens_at().is_none_or(|own| own > at);
        if let Some(key) = there.waiting.filter(|key| has_not_fired(self.at(*key))) {
            self.slot_mut(key).fate = Fate::Open;
        }
        let heads_up_through = there.heads_up_through.filter(|through| self.at(*through) > now);
        self.progress.heads_up_through = heads_up_through.unwrap_or(self.moment_at(now));
    }

    /// A stop that is undone brings back what was waiting.
    fn wait_again(&mut self, there: Position, now: Instant) {
        if let Some(key) = there.waiting.filter(|key| self.progress.last == Some(*key) && self.overdue(now).is_none()) {
            self.wait_for(key.resolve(&self.zone), None, now);
        }
    }

    /// A stop that has ended since the last sync has still dropped what was waiting or due.
    fn take_stops(&mut self, new: &Shared, now: Instant) {
        let Some(stop) = new.log.iter().rposition(|row| row.outcome == Outcome::Stopped) else { return };
        let resumed = new.log[stop..].iter().find(|row| row.outcome == Outcome::Resumed);
        if let Some(resumed) = resumed.filter(|_| self.schedule.is_series()) {
            self.pass_before(resumed.at.min(now));
        }
    }

    fn take_skips(&mut self, new: &Shared, now: Instant) {
        for skip in new.skips.iter().filter(|skip| !self.progress.skips.contains(skip)).collect::<Vec<_>>() {
            let skipped = self.at(skip.first)..=self.at(skip.last);
            if let Some(fired) = self.waiting().filter(|fired| skipped.contains(&fired.due)) {
                self.answer_waiting(fired, Fate::Passed, now);
            }
            let zone = &self.zone;
            self.progress.slots.retain(|slot| slot.fate != Fate::Open || !skipped.contains(&slot.due.instant(zone)));
        }
        self.progress.skips = new.skips.clone();
    }

    fn take_marks(&mut self, old: &Shared, new: &Shared, now: Instant) {
        let answered = new.marks.values().filter(|mark| is_answer(mark)).map(|mark| self.at(mark.due));
        let answered_through = answered.filter(|due| *due <= now).max();
        for mark in old.marks.values().rev().filter(|mark| !new.marks.contains_key(&mark.key)) {
            self.unmark(mark, answered_through, now);
        }
        for mark in new.marks.values().filter(|mark| old.marks.get(&mark.key) != Some(mark)) {
            match is_answer(mark) {
                true => self.take_answer(mark, now),
                false => self.take_delay(mark, answered_through, now),
            }
        }
    }

    fn waiting_as(&self, mark: &Slot) -> Option<Fired> {
        self.waiting().filter(|fired| self.at(fired.key) == self.at(mark.key))
    }

    /// Whether a later occurrence has fired here, or been answered anywhere.
    fn is_replaced(&self, at: Instant, answered_through: Option<Instant>) -> bool {
        self.progress.last.map(|last| self.at(last)).max(answered_through) > Some(at)
    }

    /// Ends the turn of all before an occurrence that is due, as it has replaced them.
    fn pass_before(&mut self, due: Instant) {
        self.close_through(due - SECOND);
        self.progress.set_waiting(self.waiting().filter(|fired| fired.due >= due));
    }

    fn take_answer(&mut self, mark: &Slot, now: Instant) {
        if let Some(fired) = self.waiting_as(mark) {
            self.answer_waiting(fired, mark.fate, now);
        }
        let (key, due) = (self.at(mark.key), self.at(mark.due));
        if due <= now {
            self.pass_before(due);
            self.close_through(due);
        }
        if key <= now && due <= now && !self.is_replaced(key, None) {
            self.progress.last = Some(mark.key);
        }
        *self.slot_mut(mark.key) = *mark;
    }

    /// A snooze or a move.
    fn take_delay(&mut self, mark: &Slot, answered_through: Option<Instant>, now: Instant) {
        let (due, rings) = (self.at(mark.due), self.at(mark.rings()));
        if let Some(fired) = self.waiting_as(mark) {
            let is_moved = fired.due != due && mark.due != mark.key;
            let snoozed_until = mark.delay.map(Delay::until).filter(|_| rings > fired.told_at.max(fired.due));
            self.progress.set_waiting((!is_moved).then_some(Fired { snoozed_until, ..fired }));
            if !is_moved {
                return;
            }
        }
        // A snooze from a zone further east can end before the occurrence is due here.
        if rings < due {
            *self.slot_mut(mark.key) = Slot { delay: None, ..*mark };
            return;
        }
        let is_over = rings <= now && self.is_replaced(rings, answered_through);
        if due <= now && !is_over && matches!(mark.delay, Some(Delay::Snoozed(_))) {
            self.pass_before(due);
        }
        *self.slot_mut(mark.key) = Slot { fate: if is_over { Fate::Passed } else { Fate::Open }, ..*mark };
    }

    /// Takes back an answer, a snooze or a move, unless it is only too old to be shared.
    fn unmark(&mut self, mark: &Slot, answered_through: Option<Instant>, now: Instant) {
        let key = self.at(mark.key);
        if let Some(fired) = self.waiting_as(mark) {
            return self.progress.set_waiting(Some(Fired { snoozed_until: None, ..fired }));
        }
        let has_rung = self.slot(mark.key).is_some_and(|slot| slot.fate == Fate::Passed);
        if has_rung || matches!(mark.delay, Some(Delay::Held(_))) {
            return;
        }
        let is_current = !self.is_replaced(key, answered_through) && !self.is_skipped(key);
        let zone = &self.zone;
        self.progress.slots.retain(|slot| slot.key.instant(zone) != key);
        if key > now || !is_current || self.overdue(now).is_some() {
            return;
        }
        match is_answer(mark) {
            true => self.wait_for(mark.key.resolve(&self.zone), None, now),
            false => self.slot_mut(mark.key).fate = Fate::Open,
        }
    }
}
