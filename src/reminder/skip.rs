//! Skipping occurrences.

use super::timeline::{Cause, Stretch, run};
use super::{Acted, Aim, Entry, Fate, Life, Outcome, Reminder, Run, Skipped, Turn};
use crate::base::problem::{Problem, refuse};
use crate::zone::Instant;

impl Reminder {
    /// Drops the waiting occurrence, or else all that are due, or else the coming one.
    pub fn skip(&mut self, aim: Aim, now: Instant) -> Acted {
        self.act(now, |this| {
            let mut missed = 0;
            let dropped = if let Some(fired) = this.aimed_waiting(aim) {
                this.answer_waiting(fired, Fate::Skipped, now);
                fired.due..=fired.due
            } else if let Aim::Warned(due) = aim {
                let Some(turn) = this.warned_turn(due) else { return Ok(None) };
                this.drop_coming(turn, now)?
            } else if aim != Aim::Current {
                return Ok(None);
            } else if let Some(Run { first, last, .. }) = this.unshown(now) {
                this.answer_turn(&last, Fate::Skipped, now);
                this.add_skip(first.due..=last.due);
                missed = first.missed;
                first.due..=last.due
            } else {
                let turn = this.coming(now).ok_or_else(|| this.unavailable("skip", now))?;
                this.drop_coming(turn, now)?
            };
            this.use_one();
            this.count_again(now);
            Ok(Some(Entry { missed, ..this.skipped(dropped, now) }))
        })
    }

    /// Drops the coming occurrence, and leaves what is waiting or overdue.
    pub fn skip_next(&mut self, now: Instant) -> Acted {
        self.act(now, |this| {
            this.refuse_after_done()?;
            let turn = this.coming(now).ok_or_else(|| this.nothing_to_skip(now))?;
            let dropped = this.drop_coming(turn, now)?;
            Ok(Some(this.skipped(dropped, now)))
        })
    }

    /// Drops every unanswered occurrence within a stretch of time.
    pub fn skip_within(&mut self, stretch: Stretch, now: Instant) -> Acted {
        self.act(now, |this| {
            this.refuse_after_done()?;
            let mut dropped = Vec::new();
            if let Some(fired) = this.waiting().filter(|fired| stretch.contains(&fired.due)) {
                this.answer_waiting(fired, Fate::Skipped, now);
                dropped.push(fired.due);
            }
            dropped.extend(this.skip_slots_within(&stretch, now));
            let unfired = |from| this.turns_outside(Vec::new(), from).filter(|turn| turn.cause != Cause::Again);
            if let Some(Run { first, last, .. }) = run(Some(*stretch.start()), *stretch.end(), unfired) {
                dropped.extend([first.due, last.due]);
            }
            let (Some(&first), Some(&last)) = (dropped.iter().min(), dropped.iter().max()) else {
                return Err(this.nothing_to_skip(now));
            };
            this.add_skip(stretch);
            Ok(Some(this.skipped(first..=last, now)))
        })
    }

    /// Drops the moved or postponed occurrences that are due or ring within a stretch, and returns their due times.
    fn skip_slots_within(&mut self, stretch: &Stretch, now: Instant) -> Vec<Instant> {
        let is_within = |turn: &Turn| stretch.contains(&turn.due) || stretch.contains(&turn.rings);
        let turns: Vec<Turn> = self.progress.open_slots().map(|slot| self.slot_turn(slot)).filter(is_within).collect();
        for turn in &turns {
            match turn.cause {
                // What its snooze has passed over by now stays so.
                Cause::Postponed => self.answer_turn(turn, Fate::Skipped, now),
                Cause::Due | Cause::Again => self.slot_mut(turn.key).fate = Fate::Skipped,
            }
        }
        turns.iter().map(|turn| turn.due).collect()
    }

    fn refuse_after_done(&self) -> Result<(), Problem> {
        let id = self.id;
        match self.schedule.after_done() {
            Some(_) => Err(refuse(format!("#{id} repeats after done, so it has no calendar to skip"))
                .hint(format!("to start its count again: nudj done {id}"))),
            None => Ok(()),
        }
    }

    fn nothing_to_skip(&self, now: Instant) -> Problem {
        let id = self.id;
        match self.progress.life {
            Life::Ended(_) => self.unavailable("skip", now),
            Life::Running { .. } => refuse(format!("#{id} has no occurrence to skip then"))
                .hint(format!("`nudj show {id}` lists the coming ones")),
        }
    }

    fn drop_coming(&mut self, turn: Turn, now: Instant) -> Result<Stretch, Problem> {
        self.refuse_after_done()?;
        if self.slot(turn.key).is_some() {
            self.answer_turn(&turn, Fate::Skipped, now);
        }
        self.add_skip(turn.due..=turn.due);
        Ok(turn.due..=turn.due)
    }

    fn add_skip(&mut self, stretch: Stretch) {
        let skip = Skipped { first: self.moment_at(*stretch.start()), last: self.moment_at(*stretch.end()) };
        self.progress.skips.push(skip);
    }

    fn skipped(&self, dropped: Stretch, now: Instant) -> Entry {
        let (first, last) = dropped.into_inner();
        Entry { until: (last != first).then_some(last), ..self.entry(Outcome::Skipped, Some(first), now) }
    }
}
