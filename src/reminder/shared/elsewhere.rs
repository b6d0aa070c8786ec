//! What another program can do to a reminder. It names an occurrence by the time that it was shown as due.

use super::{Position, Shared, Standing, is_answer};
use crate::reminder::timeline::latest;
use crate::reminder::{Delay, Entry, Fate, Origin, Outcome, ReminderId, Skipped, Slot};
use crate::schedule::Schedule;
use crate::zone::{Instant, SECOND, Zone};

/// How many occurrences one step of a due time can complete. Any before those are skipped.
const MOST_COMPLETED: usize = 20;

impl Shared {
    fn mark_of(&self, shown: Instant) -> Slot {
        let is_it = |mark: &&Slot| self.at(mark.due) == shown || self.at(mark.rings()) == shown;
        let by_key = || self.marks.get(&self.moment_at(shown));
        self.marks.values().find(is_it).or_else(by_key).copied().unwrap_or(Slot::new(self.moment_at(shown)))
    }

    fn note(&mut self, outcome: Outcome, due: Option<Instant>, until: Option<Instant>, at: Instant) {
        self.log.push(Entry { id: ReminderId::default(), outcome, due, at, missed: 0, since: None, until });
    }

    /// Whether the occurrence shown as due then is still this reminder's. That of a repeat after done may have moved on.
    fn has(&self, mark: &Slot) -> bool {
        self.schedule.is_series() || self.schedule.due().is_some_and(|due| self.at(due) == self.at(mark.key))
    }

    pub fn complete(&mut self, shown: Instant, at: Instant) {
        let mark = self.mark_of(shown);
        if mark.fate == Fate::Done || !self.has(&mark) {
            return;
        }
        self.note(Outcome::Done, Some(self.at(mark.due)), None, at);
        self.last_done = self.last_done.max(Some(at));
        if self.schedule.after_done().is_none() {
            return self.add_mark(Slot { fate: Fate::Done, ..mark });
        }
        let mut counted = self.bare(Origin::new(String::new(), at));
        counted.use_one();
        counted.count_again(at);
        self.position = counted.position();
        self.schedule = counted.schedule;
        self.marks.clear();
    }

    /// The occurrence that a completion at some time was for, by the rule of `done --at`. A task list may have been
    /// showing an older one, or already the next. Those before `since` were never due.
    pub fn meant_by(&self, shown: Instant, at: Instant, since: Instant) -> Instant {
        let after = |from: Instant| self.schedule.after(from - SECOND, &self.zone).map(|next| next.at);
        let can_be_another =
            self.schedule.is_series() && since <= at && self.mark_of(shown) == Slot::new(self.moment_at(shown));
        let Some(latest) = can_be_another.then(|| latest(since..=at, after, |due| *due)).flatten() else {
            return shown;
        };
        let is_skipped = self.skips.iter().any(|skip| (self.at(skip.first)..=self.at(skip.last)).contains(&latest));
        let is_paused = self.pause.is_some_and(|pause| pause.from.is_none_or(|from| self.at(from) <= latest));
        let mark = self.mark_of(latest);
        let is_open = !is_answer(&mark) && self.at(mark.due) <= at && !is_skipped && !is_paused;
        let is_nearly_due = shown > at && shown - at <= (shown - latest) / 4;
        if is_open && !is_nearly_due { latest } else { shown }
    }

    /// Completes the occurrences between the one that was shown and the one that now is.
    pub fn advance(&mut self, from: Instant, to: Instant, at: Instant) {
        let between = self.schedule.after(from, &self.zone).map(|next| next.at).take_while(|next| *next < to);
        let between: Vec<Instant> = between.take(MOST_COMPLETED + 1).collect();
        if between.len() > MOST_COMPLETED {
            self.skips.push(Skipped { first: self.moment_at(from + SECOND), last: self.moment_at(to - SECOND) });
        } else {
            between.into_iter().for_each(|due| self.complete(due, at));
        }
    }

    /// The due time of the latest occurrence that is done, of those before an instant.
    pub fn done_before(&self, before: Instant) -> Option<Instant> {
        let done = self.marks.values().filter(|mark| mark.fate == Fate::Done).map(|mark| self.at(mark.due));
        done.filter(|due| *due < before).max()
    }

    /// Takes back the answer to an occurrence.
    pub fn reopen(&mut self, shown: Instant) {
        let mark = self.mark_of(shown);
        self.marks.remove(&mark.key);
        self.skips.retain(|skip| !(skip.first.instant(&self.zone)..=skip.last.instant(&self.zone)).contains(&shown));
        self.log.retain(|row| !row.answers(Some(shown)));
        self.last_done = self.log.iter().filter(|row| row.outcome == Outcome::Done).map(|row| row.at).max();
        self.standing = Standing::Running;
        self.position.opens = Some(mark.key);
    }

    pub fn skip(&mut self, shown: Instant, at: Instant) {
        let mark = self.mark_of(shown);
        if !is_answer(&mark) {
            self.note(Outcome::Skipped, Some(shown), None, at);
            self.add_mark(Slot { fate: Fate::Skipped, ..mark });
            self.skips.push(Skipped { first: mark.due, last: mark.due });
        }
    }

    pub fn snooze(&mut self, shown: Instant, until: Instant, at: Instant) {
        let mark = self.mark_of(shown);
        if !is_answer(&mark) && self.has(&mark) && until > self.at(mark.due) {
            self.note(Outcome::Snoozed, Some(self.at(mark.due)), Some(until), at);
            self.add_mark(Slot { delay: Some(Delay::Snoozed(self.moment_at(until))), ..mark });
        }
    }

    /// An occurrence that is moved onto a later one fires once, as that one. A move back onto an earlier one takes back
    /// the answer to it.
    pub fn move_one(&mut self, shown: Instant, to: Instant, at: Instant) {
        let (mark, due) = (self.mark_of(shown), self.moment_at(to));
        if self.schedule.is_series() && self.at(mark.key) != to && self.schedule.has(to, &self.zone) {
            return if to < shown { self.reopen(to) } else { self.skip(shown, at) };
        }
        self.note(Outcome::Moved, Some(shown), Some(to), at);
        if self.schedule.is_series() {
            self.marks.remove(&mark.key);
            return self.add_mark(Slot { due, ..Slot::new(mark.key) });
        }
        let mut schedule = self.schedule.clone();
        schedule.set_due(due);
        self.reschedule(schedule, self.zone.clone());
    }

    pub fn reschedule(&mut self, schedule: Schedule, zone: Zone) {
        let mut new = Self::new(self.details.clone(), schedule, zone);
        (new.skips, new.marks) = (self.skips_on(&new), self.marks_on(&new));
        let Self { standing, pause, last_done, .. } = *self;
        *self = Self { standing, pause, last_done, log: std::mem::take(&mut self.log), ..new };
    }

    pub fn stop(&mut self, at: Instant) {
        if self.standing != Standing::Stopped {
            self.note(Outcome::Stopped, None, None, at);
            (self.standing, self.pause) = (Standing::Stopped, None);
        }
    }

    /// Ends a stop or a pause.
    pub fn resume(&mut self, at: Instant) {
        self.note(Outcome::Resumed, None, None, at);
        (self.standing, self.pause) = (Standing::Running, None);
        self.position = Position { opens: Some(self.moment_at(at)), ..Position::default() };
    }
}
