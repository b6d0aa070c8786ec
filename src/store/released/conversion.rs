//! Turns the progress of release 0.2 into a timing, a ledger and a delivery.

use super::{FateV2, PauseV2, ProgressV2, Skipped, SlotV2, StateV2, WaitingV2, Warned};
use crate::reminder::{
    Act, Answer, Delivery, Details, Ledger, MAX_MISSED, Origin, Parts, PauseStart, Shown, Target, Timing, Versions,
    Warning,
};
use crate::schedule::{Key, Moment, Schedule};
use crate::zone::{Instant, SECOND, Zone};

/// The counters of the answers that stand for a state, in the order in which they have to be replayed.
#[derive(Clone, Copy)]
pub(crate) enum ReplayOrder {
    MoveOutOfASkip = 1,
    Skip,
    Place,
    Snooze,
    Close,
    Pause,
    Stop,
    Record,
    /// The counters of the retractions between one state and the next begin here.
    Retraction,
}

/// Works out the answers that stand for an old state.
struct Conversion<'a> {
    old: &'a ProgressV2,
    schedule: &'a Schedule,
    zone: &'a Zone,
    created_at: Instant,
    opens: Moment,
    answers: Vec<Answer>,
}

impl ProgressV2 {
    pub(crate) fn convert(&self, origin: Origin, details: Details, schedule: Schedule, zone: &Zone) -> Parts {
        let timing = self.timing(&schedule, zone, origin.created_at);
        let mut conversion = Conversion {
            old: self,
            schedule: &schedule,
            zone,
            created_at: origin.created_at,
            opens: timing.opens,
            answers: Vec::new(),
        };
        conversion.convert();
        let mut ledger = Ledger::default();
        for answer in conversion.answers {
            ledger.insert(answer);
        }
        let delivery = self.delivery(&schedule, zone);
        Parts { origin, details, schedule, timing, versions: Versions::default(), ledger, delivery }
    }

    fn timing(&self, schedule: &Schedule, zone: &Zone, created_at: Instant) -> Timing {
        let after = |at: Instant| schedule.moment_at(at + SECOND, zone);
        let spent = self.last.map_or(self.changed_at, |last| last.instant(zone).max(self.changed_at));
        let is_answered = self.slots.iter().any(|slot| matches!(slot.fate, FateV2::Done | FateV2::Skipped));
        // Whether the schedule had more to give. If the reminder has finished all the same, it was ended early.
        let is_cut_short = if schedule.is_series() {
            schedule.after(spent, zone).next().is_some()
        } else {
            schedule.is_one_off() && !is_answered
        };
        let opens = match (self.open_from, schedule.due()) {
            (Some(open_from), _) => open_from,
            (None, Some(due)) if !schedule.is_series() => due,
            (None, _) => after(spent),
        };
        let heads_up_through = self.heads_up_through.instant(zone);
        Timing {
            set_at: created_at,
            opens,
            start: if heads_up_through > self.changed_at { Some(after(heads_up_through)) } else { None },
            answers_after: 0,
            is_ended: self.state == StateV2::Finished && self.open_from.is_none() && is_cut_short,
        }
    }

    fn delivery(&self, schedule: &Schedule, zone: &Zone) -> Delivery {
        let shown = self.waiting.map(|waiting| Shown {
            through: waiting.rang.instant(zone),
            through_wall: waiting.rang.wall(zone),
            due_moment: schedule.moment_at(waiting.due, zone),
            due: waiting.due,
            shown_at: waiting.told_at,
            nags: waiting.nags,
        });
        Delivery {
            missing_day: None,
            shown,
            warned_through: self.warned_through,
            warning: self.warning.map(|warned| Warning { due: warned.due, shown_at: warned.told_at }),
            ..Delivery::new(
                schedule.moment_at(self.heads_up_through.instant(zone).min(self.changed_at), zone),
                self.changed_at,
            )
        }
    }
}

impl Conversion<'_> {
    fn at(&self, moment: Moment) -> Instant {
        moment.instant(self.zone)
    }

    fn key(&self, time: Moment) -> Key {
        match self.schedule.due() {
            Some(only) if !self.schedule.is_series() => Key::exact(only),
            _ => self.schedule.key(self.schedule.moment_at(self.at(time), self.zone), self.zone),
        }
    }

    fn target(&self, time: Moment) -> Target {
        Target { key: self.key(time), was_due: false }
    }

    fn add(&mut self, order: ReplayOrder, act: Act) {
        self.answers.push(Answer::new(order as i64, self.created_at, act, None, String::new()));
    }

    fn convert(&mut self) {
        let old = self.old;
        for Skipped { first, last } in old.skips.iter().copied() {
            if first == last && self.schedule.has(self.at(first), self.zone) {
                self.add(ReplayOrder::Skip, Act::Skip(self.target(first)));
            } else {
                let from = self.schedule.key(first, self.zone);
                let through = self.schedule.key(last, self.zone);
                self.add(ReplayOrder::Skip, Act::SkipAll { from, through, current: None });
            }
        }
        for slot in &old.slots {
            self.convert_slot(slot);
        }
        if let Some(waiting) = old.waiting {
            self.convert_waiting(&waiting);
        }
        if let Some(Warned { key, snoozed_until: Some(until), .. }) = old.warning {
            self.add(ReplayOrder::Snooze, Act::SnoozeWarning { key: self.key(key), until });
        }
        if let Some(PauseV2 { from, until }) = old.pause {
            self.add(ReplayOrder::Pause, Act::Pause { start: from.map_or(PauseStart::Unknown, PauseStart::At), until });
        }
        if old.state == StateV2::Stopped {
            let act = Act::Stop { dropped: None, is_for_a_deleted_task: false };
            let stop = Answer::new(ReplayOrder::Stop as i64, self.created_at, act, None, String::new());
            self.answers.push(Answer { at: old.changed_at, ..stop });
        }
        if let Some(at) = old.last_done {
            self.answers.push(Answer::new(ReplayOrder::Record as i64, at, Act::WasDone, None, String::new()));
        }
    }

    /// Adds the answers for one occurrence that was set apart: a move if its time differs from its key, and then a
    /// snooze, a done or a skip according to its fate. For example, Monday's occurrence that was moved to Tuesday and
    /// done there becomes a `Move` and a `Done`. One that is still open behind the cursor needs a `Keep`, or it would
    /// be lost.
    fn convert_slot(&mut self, slot: &SlotV2) {
        let target = self.target(slot.key);
        let is_waiting = self.old.waiting.is_some_and(|waiting| self.at(waiting.key) == self.at(slot.key));
        let is_behind = self.at(slot.key) < self.at(self.opens);
        if slot.fate == FateV2::Passed && !is_waiting {
            // It was moved earlier and has rung, so its place on the calendar stays empty.
            if !is_behind && self.schedule.is_series() {
                self.add(ReplayOrder::Close, Act::Skip(target));
            }
            return;
        }
        if slot.due != slot.key {
            let is_in_a_skip = |skip: &Skipped| (self.at(skip.first)..=self.at(skip.last)).contains(&self.at(slot.key));
            let order =
                if self.old.skips.iter().any(is_in_a_skip) { ReplayOrder::MoveOutOfASkip } else { ReplayOrder::Place };
            self.add(order, Act::Move { target, to: slot.due });
        }
        match slot.fate {
            FateV2::Passed => {}
            FateV2::Open => {
                if is_behind && slot.due == slot.key {
                    self.add(
                        ReplayOrder::Place,
                        Act::Keep { key: target.key, due: slot.due, missed: slot.missed.min(MAX_MISSED) },
                    );
                }
                if let Some(until) = slot.snoozed_until.or(slot.held_until) {
                    self.add(
                        ReplayOrder::Snooze,
                        Act::Snooze { target, until, passes_over: slot.snoozed_until.is_some() },
                    );
                }
            }
            FateV2::Done | FateV2::Skipped => {
                let was_due = is_behind && self.is_before_all_unanswered(self.at(slot.due));
                let target = Target { was_due, ..target };
                self.add(
                    ReplayOrder::Close,
                    if slot.fate == FateV2::Done { Act::Done(target) } else { Act::Skip(target) },
                );
            }
        }
    }

    /// Whether a time is before the waiting occurrence, and before each open one that was set apart.
    fn is_before_all_unanswered(&self, time: Instant) -> bool {
        self.old.waiting.is_none_or(|waiting| waiting.due > time)
            && self.old.open_slots().all(|slot| self.at(slot.due) > time)
    }

    /// Keeps the waiting occurrence. In that release a snooze passed over later occurrences, and the user was told so,
    /// so the converted one does too.
    fn convert_waiting(&mut self, waiting: &WaitingV2) {
        let target = Target { was_due: true, ..self.target(waiting.key) };
        let due = self.schedule.moment_at(waiting.due, self.zone);
        self.add(ReplayOrder::Snooze, Act::Keep { key: target.key, due, missed: 0 });
        if let Some(until) = waiting.snoozed_until {
            self.add(ReplayOrder::Close, Act::Snooze { target, until, passes_over: true });
        }
    }
}
