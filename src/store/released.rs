//! A reminder's progress as release 0.2 kept it, in its database, its backup and its tasks, and what that is today.
//!
//! That release kept a cursor, and no answers. Here its state becomes answers that have no row in the history, and its
//! history becomes answers that do nothing. The serials depend only on what is said, so two machines that upgrade the
//! same reminder get the same answers.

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
pub enum Order {
    MoveOutOfASkip = 1,
    Skip,
    Place,
    Snooze,
    Close,
    Pause,
    Stop,
    Record,
    /// Those of the retractions between one state and the next begin here.
    Retraction,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Progress {
    pub state: State,
    pub waiting: Option<Waiting>,
    pub pause: Option<Pause>,
    /// The calendar's occurrences before this had had their turn, and all of them if there is none.
    pub open_from: Option<Moment>,
    pub last: Option<Moment>,
    pub skips: Vec<Skipped>,
    pub slots: Vec<Slot>,
    pub warned_through: Moment,
    pub warning: Option<Warned>,
    pub heads_up_through: Moment,
    pub last_done: Option<Instant>,
    pub changed_at: Instant,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Running,
    Stopped,
    /// A task says "ended".
    #[serde(alias = "ended")]
    Finished,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiting {
    pub key: Moment,
    pub due: Instant,
    pub rang: Moment,
    pub told_at: Instant,
    pub nags: u32,
    pub snoozed_until: Option<Moment>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pause {
    pub from: Option<Moment>,
    pub until: Option<Moment>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skipped {
    first: Moment,
    last: Moment,
}

/// One occurrence that was set apart from the calendar.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub key: Moment,
    pub due: Moment,
    pub snoozed_until: Option<Moment>,
    pub held_until: Option<Moment>,
    pub missed: u32,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Open,
    /// It had had its turn, and was not answered.
    Passed,
    Done,
    Skipped,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warned {
    pub key: Moment,
    pub due: Instant,
    pub told_at: Instant,
    pub snoozed_until: Option<Moment>,
}

struct Conversion<'a> {
    old: &'a Progress,
    schedule: &'a Schedule,
    zone: &'a Zone,
    created_at: Instant,
    opens: Moment,
    answers: Vec<Answer>,
}

impl Progress {
    /// The reminder of a backup. A state that the release could not have written is refused.
    pub fn restore(
        &self,
        origin: Origin,
        details: Details,
        schedule: Schedule,
        zone: Zone,
    ) -> Result<Reminder, Problem> {
        let shown = self.waiting.iter().flat_map(|waiting| [waiting.due, waiting.told_at]);
        if !shown.chain([self.changed_at, origin.created_at]).all(|at| in_range(&at)) || !schedule.is_sound() {
            return Err(refuse("a time is out of range, or the schedule is an impossible one"));
        }
        self.check(&zone)?;
        Reminder::restore(self.convert(origin, details, schedule, &zone), zone)
    }

    fn check(&self, zone: &Zone) -> Result<(), Problem> {
        let is_early =
            |until: Option<Moment>, due: Instant| until.is_some_and(|it| it.instant(zone) + ZONE_SPREAD < due);
        let open = || self.slots.iter().filter(|slot| slot.fate == Fate::Open);
        if self.state != State::Running && (self.waiting.is_some() || self.pause.is_some()) {
            return Err(refuse("it has ended, but is also waiting or paused"));
        }
        if self.state == State::Running && self.open_from.is_none() && self.waiting.is_none() && open().count() == 0 {
            return Err(refuse("it is active, but nothing is waiting or to come"));
        }
        if self.waiting.is_some_and(|waiting| is_early(waiting.snoozed_until, waiting.due))
            || open().any(|slot| is_early(slot.snoozed_until.or(slot.held_until), slot.due.instant(zone)))
        {
            return Err(refuse("a snooze ends before its occurrence is due"));
        }
        Ok(())
    }

    pub fn convert(&self, origin: Origin, details: Details, schedule: Schedule, zone: &Zone) -> Parts {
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
        let is_answered = self.slots.iter().any(|slot| matches!(slot.fate, Fate::Done | Fate::Skipped));
        let is_cut_short = match schedule.is_series() {
            true => schedule.after(spent, zone).next().is_some(),
            false => schedule.is_one_off() && !is_answered,
        };
        let heads_up_through = self.heads_up_through.instant(zone);
        Timing {
            set_at: created_at,
            opens: self.open_from.or(schedule.due().filter(|_| !schedule.is_series())).unwrap_or(after(spent)),
            start: Some(heads_up_through).filter(|through| *through > self.changed_at).map(after),
            answers_after: 0,
            is_ended: self.state == State::Finished && self.open_from.is_none() && is_cut_short,
        }
    }

    fn delivery(&self, schedule: &Schedule, zone: &Zone) -> Delivery {
        let shown = self.waiting.map(|waiting| Shown {
            through: waiting.rang.instant(zone),
            through_wall: waiting.rang.wall(zone),
            due_moment: schedule.moment_at(waiting.due, zone),
            due: waiting.due,
            told_at: waiting.told_at,
            nags: waiting.nags,
        });
        Delivery {
            missing_day: None,
            shown,
            warned_through: self.warned_through,
            warning: self.warning.map(|warned| Warning { due: warned.due, told_at: warned.told_at }),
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

    fn add(&mut self, order: Order, act: Act) {
        self.answers.push(Answer::new(order as i64, self.created_at, act, None, String::new()));
    }

    fn convert(&mut self) {
        let old = self.old;
        for Skipped { first, last } in old.skips.iter().copied() {
            if first == last && self.schedule.has(self.at(first), self.zone) {
                self.add(Order::Skip, Act::Skip(self.target(first)));
            } else {
                let [from, through] = [first, last].map(|end| self.schedule.key(end, self.zone));
                self.add(Order::Skip, Act::SkipAll { from, through, current: None });
            }
        }
        for slot in &old.slots {
            self.convert_slot(slot);
        }
        if let Some(waiting) = old.waiting {
            self.convert_waiting(&waiting);
        }
        if let Some(Warned { key, snoozed_until: Some(until), .. }) = old.warning {
            self.add(Order::Snooze, Act::SnoozeWarning { key: self.key(key), until });
        }
        if let Some(Pause { from, until }) = old.pause {
            self.add(Order::Pause, Act::Pause { start: from.map_or(PauseStart::Unknown, PauseStart::At), until });
        }
        if old.state == State::Stopped {
            let act = Act::Stop { dropped: None, is_for_a_deleted_task: false };
            let stop = Answer::new(Order::Stop as i64, self.created_at, act, None, String::new());
            self.answers.push(Answer { at: old.changed_at, ..stop });
        }
        if let Some(at) = old.last_done {
            self.answers.push(Answer::new(Order::Record as i64, at, Act::WasDone, None, String::new()));
        }
    }

    fn convert_slot(&mut self, slot: &Slot) {
        let target = self.target(slot.key);
        let is_waiting = self.old.waiting.is_some_and(|waiting| self.at(waiting.key) == self.at(slot.key));
        let is_behind = self.at(slot.key) < self.at(self.opens);
        if slot.fate == Fate::Passed && !is_waiting {
            // It was moved earlier and has rung, so its place on the calendar stays empty.
            if !is_behind && self.schedule.is_series() {
                self.add(Order::Close, Act::Skip(target));
            }
            return;
        }
        if slot.due != slot.key {
            let is_in_a_skip = |skip: &Skipped| (self.at(skip.first)..=self.at(skip.last)).contains(&self.at(slot.key));
            let order = if self.old.skips.iter().any(is_in_a_skip) { Order::MoveOutOfASkip } else { Order::Place };
            self.add(order, Act::Move { target, to: slot.due });
        }
        match slot.fate {
            Fate::Passed => {}
            Fate::Open => {
                if is_behind && slot.due == slot.key {
                    self.add(
                        Order::Place,
                        Act::Keep { key: target.key, due: slot.due, missed: slot.missed.min(MAX_MISSED) },
                    );
                }
                if let Some(until) = slot.snoozed_until.or(slot.held_until) {
                    self.add(Order::Snooze, Act::Snooze { target, until, passes_over: slot.snoozed_until.is_some() });
                }
            }
            Fate::Done | Fate::Skipped => {
                let mut open = self.old.waiting.iter().map(|waiting| waiting.due).chain(self.open_slots());
                let target = Target { was_due: is_behind && open.all(|due| due > self.at(slot.due)), ..target };
                drop(open);
                self.add(Order::Close, if slot.fate == Fate::Done { Act::Done(target) } else { Act::Skip(target) });
            }
        }
    }

    fn open_slots(&self) -> impl Iterator<Item = Instant> {
        self.old.slots.iter().filter(|slot| slot.fate == Fate::Open).map(|slot| self.at(slot.due))
    }

    /// The user was told that its snooze passes over later occurrences, so it still does.
    fn convert_waiting(&mut self, waiting: &Waiting) {
        let target = Target { was_due: true, ..self.target(waiting.key) };
        let due = self.schedule.moment_at(waiting.due, self.zone);
        self.add(Order::Snooze, Act::Keep { key: target.key, due, missed: 0 });
        if let Some(until) = waiting.snoozed_until {
            self.add(Order::Close, Act::Snooze { target, until, passes_over: true });
        }
    }
}

/// Makes answers of the history rows that say what the user did.
#[derive(Default)]
pub struct Notes {
    taken: HashSet<Serial>,
    /// The last that was given to a row which is just like an earlier one.
    last_repeat: Option<(Serial, Serial)>,
}

impl Notes {
    pub fn answer(&mut self, at: Instant, entry: Entry, message: &str) -> Answer {
        let mut answer = Answer::new(at.timestamp().max(0), at, Act::Note, Some(entry), message.to_owned());
        let first = answer.serial;
        if let Some((_, last)) = self.last_repeat.filter(|(of, _)| *of == first) {
            answer.serial = last;
        }
        while !self.taken.insert(answer.serial) {
            answer.serial.digest = answer.serial.digest.wrapping_add(1);
        }
        self.last_repeat = Some((first, answer.serial));
        answer
    }
}

/// The answer that keeps the misses of a whole history, which is given oldest first with the time of each row.
pub fn misses_in(history: &[(Instant, Entry)], parts: &Parts, zone: &Zone) -> Option<Answer> {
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
    Some(Answer::new(Order::Record as i64, parts.origin.created_at, act, None, String::new()))
}

/// The cursor that a history gives, for a reminder with nothing waiting. An `undo` can open an occurrence before it.
pub fn last_shown_in(history: &[(Instant, Entry)], schedule: &Schedule, zone: &Zone) -> Option<Shown> {
    let (told_at, fired) = history.iter().rfind(|(_, entry)| entry.outcome == Outcome::Fired)?;
    let due = fired.due?;
    let through = fired.until.unwrap_or(due);
    let due_moment = schedule.moment_at(due, zone);
    Some(Shown { through, through_wall: zone.wall(through), due_moment, due, told_at: *told_at, nags: 0 })
}
