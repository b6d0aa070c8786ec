//! A reminder's progress as release 0.2 kept it, in its database, its backup and its tasks, and its conversion to a
//! timing, a ledger and a delivery.
//!
//! That release kept a cursor, and no answers. Here its state becomes answers that have no row in the history, and its
//! history becomes answers that do nothing. The serials depend only on the content of the answers, so two machines that
//! upgrade the same reminder get the same ones.
//!
//! The field names are those of the released format, and must not change. Each `expecting` keeps the suffix of a
//! type's name out of the error that a user sees for a malformed backup.

use std::collections::HashSet;

use serde::Deserialize;

use crate::base::problem::{Problem, refuse};
use crate::reminder::{
    Act, Answer, Delivery, Details, Entry, Ledger, MAX_MISSED, Origin, Outcome, Parts, PauseStart, Reminder, Serial,
    Shown, Target, Timing, Versions, Warning,
};
use crate::schedule::{Key, Moment, Schedule, in_range};
use crate::zone::{Instant, SECOND, Zone};

/// How far a change of zone can move a wall-clock time against an instant.
const ZONE_SPREAD: chrono::TimeDelta = chrono::TimeDelta::hours(26);

/// How many history rows that release kept of a reminder.
const HISTORY_ROWS: usize = 1000;

/// The counters of the answers that stand for a state, in the order in which they have to be replayed.
#[derive(Clone, Copy)]
pub(super) enum ReplayOrder {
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

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Progress")]
pub(crate) struct ProgressV2 {
    pub state: StateV2,
    pub waiting: Option<WaitingV2>,
    pub pause: Option<PauseV2>,
    /// The calendar's occurrences before this were in the past of the cursor. With `None`, all of them were.
    pub open_from: Option<Moment>,
    pub last: Option<Moment>,
    pub skips: Vec<Skipped>,
    /// The occurrences that were set apart from the calendar, by a move, a snooze or an early answer.
    pub slots: Vec<SlotV2>,
    pub warned_through: Moment,
    pub warning: Option<Warned>,
    pub heads_up_through: Moment,
    pub last_done: Option<Instant>,
    pub changed_at: Instant,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StateV2 {
    Running,
    Stopped,
    /// A task says "ended".
    #[serde(alias = "ended")]
    Finished,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Waiting")]
pub(crate) struct WaitingV2 {
    pub key: Moment,
    pub due: Instant,
    pub rang: Moment,
    pub told_at: Instant,
    pub nags: u32,
    pub snoozed_until: Option<Moment>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Pause")]
pub(crate) struct PauseV2 {
    pub from: Option<Moment>,
    pub until: Option<Moment>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Skipped {
    first: Moment,
    last: Moment,
}

/// One occurrence that was set apart from the calendar.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Slot")]
pub(crate) struct SlotV2 {
    pub key: Moment,
    pub due: Moment,
    pub snoozed_until: Option<Moment>,
    pub held_until: Option<Moment>,
    pub missed: u32,
    pub fate: FateV2,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FateV2 {
    Open,
    /// It had rung, and was not answered.
    Passed,
    Done,
    Skipped,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Warned {
    pub key: Moment,
    pub due: Instant,
    pub told_at: Instant,
    pub snoozed_until: Option<Moment>,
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
    /// Makes the reminder of a backup. A state that the release could not have written is refused.
    pub(crate) fn restore(
        &self,
        origin: Origin,
        details: Details,
        schedule: Schedule,
        zone: Zone,
    ) -> Result<Reminder, Problem> {
        let mut times = vec![self.changed_at, origin.created_at];
        if let Some(waiting) = self.waiting {
            times.extend([waiting.due, waiting.told_at]);
        }
        if !times.iter().all(in_range) || !schedule.is_sound() {
            return Err(refuse("a time is out of range, or the schedule is an impossible one"));
        }
        self.check(&zone)?;
        Reminder::restore(self.convert(origin, details, schedule, &zone), zone)
    }

    fn check(&self, zone: &Zone) -> Result<(), Problem> {
        if self.state != StateV2::Running && (self.waiting.is_some() || self.pause.is_some()) {
            return Err(refuse("it has ended, but is also waiting or paused"));
        }
        if self.state == StateV2::Running
            && self.open_from.is_none()
            && self.waiting.is_none()
            && self.open_slots().count() == 0
        {
            return Err(refuse("it is active, but nothing is waiting or to come"));
        }
        if self.has_an_early_snooze(zone) {
            return Err(refuse("a snooze ends before its occurrence is due"));
        }
        Ok(())
    }

    /// Whether a snooze ends before its occurrence is due, by more than a change of zone can explain.
    fn has_an_early_snooze(&self, zone: &Zone) -> bool {
        if let Some(waiting) = self.waiting
            && let Some(until) = waiting.snoozed_until
            && until.instant(zone) + ZONE_SPREAD < waiting.due
        {
            return true;
        }
        for slot in self.open_slots() {
            if let Some(until) = slot.snoozed_until.or(slot.held_until)
                && until.instant(zone) + ZONE_SPREAD < slot.due.instant(zone)
            {
                return true;
            }
        }
        false
    }

    fn open_slots(&self) -> impl Iterator<Item = &SlotV2> {
        self.slots.iter().filter(|slot| slot.fate == FateV2::Open)
    }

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

/// Makes answers of the history rows that say what the user did.
#[derive(Default)]
pub(crate) struct Notes {
    taken: HashSet<Serial>,
    /// The serial that the last row's content gave, and the one that it got. A run of identical rows goes on from
    /// there, and so need not search through the taken serials again.
    last_repeat: Option<(Serial, Serial)>,
}

impl Notes {
    /// Makes the answer for a row. Identical rows would get the same serial, so each later one takes the next free
    /// digest.
    pub(crate) fn answer(&mut self, at: Instant, entry: Entry, message: &str) -> Answer {
        let mut answer = Answer::new(at.timestamp().max(0), at, Act::Note, Some(entry), message.to_owned());
        let first = answer.serial;
        if let Some((repeated, last)) = self.last_repeat
            && repeated == first
        {
            answer.serial = last;
        }
        while !self.taken.insert(answer.serial) {
            answer.serial.digest = answer.serial.digest.wrapping_add(1);
        }
        self.last_repeat = Some((first, answer.serial));
        answer
    }
}

/// Returns the answer that records which occurrences of a series were shown, so that those without an answer still
/// count as missed. `history` is the reminder's whole history, oldest first, with the time of each row.
pub(super) fn misses_in(history: &[(Instant, Entry)], parts: &Parts, zone: &Zone) -> Option<Answer> {
    if !parts.schedule.is_series() || parts.origin.is_event {
        return None;
    }
    let mut shown: Vec<Instant> = Vec::new();
    // The record is whole after the last occurrence that was only counted, and within what the history had room for.
    let mut from = if history.len() < HISTORY_ROWS { parts.origin.created_at } else { history[0].0 };
    for (_, entry) in history {
        let Some(due) = entry.due else {
            if entry.outcome == Outcome::Stopped {
                shown.pop();
            }
            continue;
        };
        match entry.outcome {
            Outcome::Fired | Outcome::Missed if !shown.contains(&due) => shown.push(due),
            Outcome::Skipped => shown.retain(|each| !(due..=entry.until.unwrap_or(due)).contains(each)),
            _ => {}
        }
        if entry.missed > 0 && entry.outcome != Outcome::TakenBack {
            from = from.max(due);
        }
    }
    let times = shown.into_iter().map(|due| Key::exact(parts.schedule.moment_at(due, zone))).collect();
    let through = parts.timing.opens.instant(zone) - SECOND;
    let act = Act::Passed { times, from: from.min(through), through };
    Some(Answer::new(ReplayOrder::Record as i64, parts.origin.created_at, act, None, String::new()))
}

/// Finds in the history what was last shown, for a reminder with nothing waiting. It is needed because an `undo` can
/// open an earlier occurrence, which must not be shown again.
pub(super) fn last_shown_in(history: &[(Instant, Entry)], schedule: &Schedule, zone: &Zone) -> Option<Shown> {
    let (shown_at, fired) = history.iter().rfind(|(_, entry)| entry.outcome == Outcome::Fired)?;
    let due = fired.due?;
    let through = fired.until.unwrap_or(due);
    let due_moment = schedule.moment_at(due, zone);
    Some(Shown { through, through_wall: zone.wall(through), due_moment, due, shown_at: *shown_at, nags: 0 })
}
