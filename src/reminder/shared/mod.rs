//! What the machines that sync a reminder have in common: all that the user set or answered, and nothing that a tick
//! did. Each machine fires by itself.

mod adopt;
mod elsewhere;
mod merge;
mod shown;

use std::collections::BTreeMap;

pub use merge::{Conflict, merge};
pub use shown::Showing;

use super::{
    Delay, Details, Entry, Fate, Life, Origin, PAST_KEPT, Pause, Reminder, ReminderId, Skipped, Slot, Start, Why,
    keep_the_latest,
};
use crate::schedule::{Moment, Schedule};
use crate::zone::{Instant, Zone};

/// How many of a reminder's latest answers go with it.
const LOG_ROWS: usize = 30;

#[derive(Clone, Debug)]
pub struct Shared {
    pub details: Details,
    pub schedule: Schedule,
    pub zone: Zone,
    pub standing: Standing,
    pub pause: Option<Pause>,
    pub skips: Vec<Skipped>,
    /// By key, the occurrences that are answered, moved or put off. An unanswered one is `Open`, fired or not.
    pub marks: BTreeMap<Moment, Slot>,
    pub last_done: Option<Instant>,
    /// The latest history rows of what the user did, oldest first, and without an id.
    pub log: Vec<Entry>,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It goes on for as long as it has an unanswered occurrence.
    Running,
    Stopped,
    /// The calendar that it was imported from has ended it.
    Ended,
}

/// How far the machine that wrote it had come. Another starts from here, but a difference in it is no change.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub opens: Option<Moment>,
    pub waiting: Option<Moment>,
    pub heads_up_through: Option<Moment>,
}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        (&self.details, &self.schedule, self.standing) == (&other.details, &other.schedule, other.standing)
            && (self.pause, &self.skips, &self.marks) == (other.pause, &other.skips, &other.marks)
            && (self.last_done, &self.log) == (other.last_done, &other.log)
    }
}

fn is_answer(slot: &Slot) -> bool {
    matches!(slot.fate, Fate::Done | Fate::Skipped)
}

impl Shared {
    /// That of a task which nobody has answered.
    pub fn new(details: Details, schedule: Schedule, zone: Zone) -> Self {
        let position = Position { opens: schedule.all(&zone).next().map(|first| first.moment), ..Position::default() };
        let (pause, skips, marks, last_done, log) = Default::default();
        Self { details, schedule, zone, standing: Standing::Running, pause, skips, marks, last_done, log, position }
    }

    /// A reminder with its texts and schedule, and nothing else of it.
    fn bare(&self, origin: Origin) -> Reminder {
        Reminder::new(origin, self.details.clone(), self.schedule.clone(), self.zone.clone(), Start::default())
    }

    fn at(&self, moment: Moment) -> Instant {
        moment.instant(&self.zone)
    }

    /// The one spelling of a time, so that two marks of one occurrence meet.
    fn moment_at(&self, at: Instant) -> Moment {
        self.schedule.moment_at(at, &self.zone)
    }

    fn add_mark(&mut self, slot: Slot) {
        let (key, due) = (self.moment_at(self.at(slot.key)), self.moment_at(self.at(slot.due)));
        let (fate, delay) = if is_answer(&slot) { (slot.fate, None) } else { (Fate::Open, slot.delay) };
        if is_answer(&slot) || delay.is_some() || due != key {
            self.marks.insert(key, Slot { key, due, delay, missed: 0, fate });
        }
    }

    /// Whether it is an edit of another version, as opposed to the same with some answers.
    pub fn is_edit_of(&self, other: &Self) -> bool {
        let is_counted_again = self.schedule.after_done().is_some() && self.last_done > other.last_done;
        let is_resumed = self.standing == Standing::Running && other.standing != Standing::Running;
        self.details != other.details || self.schedule != other.schedule && !is_counted_again || is_resumed
    }

    pub fn forget_the_past(&mut self, now: Instant) {
        let zone = &self.zone;
        keep_the_latest(&mut self.skips, |skip| skip.last.instant(zone) < now);
        let is_past = |mark: &&Slot| mark.key.instant(zone) < now && mark.rings().instant(zone) < now;
        let too_old: Vec<Moment> = self.marks.values().rev().filter(is_past).skip(PAST_KEPT).map(|it| it.key).collect();
        self.marks.retain(|key, _| !too_old.contains(key));
        self.log.drain(..self.log.len().saturating_sub(LOG_ROWS));
    }

    /// The rows of an earlier log that `undo` has taken out of this one, as opposed to those that have grown too old.
    pub fn withdrawn<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = &'a Entry> {
        let oldest = self.log.first().filter(|_| self.log.len() >= LOG_ROWS / 2).map(|row| row.at);
        earlier.log.iter().filter(move |row| Some(row.at) > oldest && !self.log.contains(row))
    }
}

impl Reminder {
    /// `history` is its own, oldest first. What it has merely outgrown since an `earlier` version is kept as it was
    /// there, so that the passing of time changes nothing.
    pub fn shared(&self, history: &[Entry], earlier: Option<&Shared>, now: Instant) -> Shared {
        let progress = &self.progress;
        let mut shared = Shared {
            details: self.details.clone(),
            schedule: self.schedule.clone(),
            zone: self.zone.clone(),
            standing: self.standing(),
            pause: progress.pause(),
            skips: progress.skips.clone(),
            marks: BTreeMap::new(),
            last_done: progress.last_done,
            log: Vec::new(),
            position: self.position(),
        };
        progress.slots.iter().for_each(|slot| shared.add_mark(*slot));
        if let Some((fired, until)) = self.waiting().and_then(|fired| Some((fired, fired.snoozed_until?))) {
            let delay = Some(Delay::Snoozed(until));
            shared.add_mark(Slot { due: self.moment_at(fired.due), delay, ..Slot::new(fired.key) });
        }
        let acts = history.iter().rev().filter(|row| row.outcome.is_the_users()).take(LOG_ROWS);
        shared.log = acts.map(|row| Entry { id: ReminderId::default(), ..*row }).collect();
        shared.log.reverse();
        if let Some(earlier) = earlier.filter(|earlier| earlier.schedule == self.schedule) {
            self.keep_what_is_outgrown(&mut shared, earlier, now);
        }
        shared
    }

    fn keep_what_is_outgrown(&self, shared: &mut Shared, earlier: &Shared, now: Instant) {
        let is_open = |at: Instant| self.waiting().is_some_and(|it| self.at(it.key) == at) || self.is_to_fire(at);
        for old in earlier.marks.values() {
            let has_rung = self.at(old.rings()) <= now;
            let is_outgrown = match shared.marks.get(&old.key) {
                None if is_answer(old) => has_rung && !is_open(self.at(old.key)),
                None => has_rung,
                Some(new) if is_answer(old) || is_answer(new) => false,
                Some(new) => has_rung && new.due == old.due && self.at(new.rings()) < self.at(old.rings()),
            };
            if is_outgrown {
                shared.marks.insert(old.key, *old);
            }
        }
        let is_over = |pause: &Pause| pause.until.is_some_and(|until| self.at(until) <= now);
        shared.pause = shared.pause.or(earlier.pause.filter(is_over));
    }

    fn position(&self) -> Position {
        let unmarked = |slot: &&Slot| slot.due == slot.key && slot.delay.is_none();
        let overdue = self.progress.open_slots().filter(unmarked).map(|slot| slot.key).max();
        Position {
            opens: self.progress.open_from,
            waiting: overdue.or(self.waiting().map(|fired| fired.key)),
            heads_up_through: Some(self.progress.heads_up_through),
        }
    }

    fn standing(&self) -> Standing {
        let is_cut_short = || match self.schedule.due().filter(|_| self.schedule.is_one_off() && !self.origin.is_event)
        {
            Some(only) => !self.is_answered(only.resolve(&self.zone)),
            None => {
                let next = self.schedule.after(self.progress.changed_at, &self.zone).next();
                next.is_some_and(|next| !self.is_answered(next))
            }
        };
        match self.progress.life {
            Life::Ended(Why::Stopped) => Standing::Stopped,
            Life::Ended(Why::Finished) if self.progress.open_from.is_none() && is_cut_short() => Standing::Ended,
            _ => Standing::Running,
        }
    }
}
