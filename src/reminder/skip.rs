//! Skipping occurrences, and putting them back.

use super::timeline::{Cause, Stretch, run};
use super::{Acted, Aim, Entry, Fate, Life, Outcome, Reminder, Run, Skipped, Turn, Why};
use crate::base::problem::{Problem, refuse};
use crate::zone::{Instant, SECOND};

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
            let is_new = |turn: &Turn| turn.cause != Cause::Again;
            let waiting = this.waiting().filter(|fired| stretch.contains(&fired.due));
            waiting.inspect(|fired| this.answer_waiting(*fired, Fate::Skipped, now));
            let mut dropped = Vec::from_iter(waiting.map(|fired| fired.due));
            let apart: Vec<_> = (this.progress.open_slots())
                .filter(|slot| stretch.contains(&this.at(slot.due)) || stretch.contains(&this.at(slot.rings())))
                .map(|slot| (slot.key, this.at(slot.due)))
                .collect();
            for (key, due) in apart {
                let turn = this.turns_ignoring_pause(None).filter(is_new).take_while(|turn| turn.due <= now).last();
                match turn.filter(|turn| turn.key == key) {
                    Some(turn) => this.answer_turn(&turn, Fate::Skipped, now),
                    None => this.slot_mut(key).fate = Fate::Skipped,
                }
                dropped.push(due);
            }
            let scheduled =
                run(Some(*stretch.start()), *stretch.end(), |from| this.turns_outside(Vec::new(), from).filter(is_new));
            dropped.extend(scheduled.iter().flat_map(|run| [run.first.due, run.last.due]));
            let (Some(&first), Some(&last)) = (dropped.iter().min(), dropped.iter().max()) else {
                return Err(this.nothing_to_skip(now));
            };
            this.add_skip(stretch);
            Ok(Some(this.skipped(first..=last, now)))
        })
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

    /// The skipped occurrences that are still ahead, as the first and last of each skip.
    pub fn skips_ahead(&self, now: Instant) -> Vec<Stretch> {
        let mut ahead: Vec<Stretch> = Vec::new();
        for skip in &self.progress.skips {
            let (from, through) = (self.at(skip.first).max(now + SECOND), self.at(skip.last));
            let scheduled = |from: Instant| self.schedule.after(from - SECOND, &self.zone).map(|next| next.at);
            let moved = self.progress.slots.iter().filter(|slot| slot.fate == Fate::Skipped);
            let mut times: Vec<Instant> = moved.map(|slot| self.at(slot.due)).chain(scheduled(from).next()).collect();
            times.extend(
                (from <= through).then(|| super::timeline::latest(from..=through, scheduled, |at| *at)).flatten(),
            );
            times.retain(|at| (from..=through).contains(at));
            ahead.extend(times.iter().min().zip(times.iter().max()).map(|(first, last)| *first..=*last));
        }
        ahead.sort_by_key(|stretch| *stretch.start());
        ahead
    }

    /// Puts back the latest skip that is still ahead, or what is skipped or excepted within a stretch of time.
    pub fn unskip(&mut self, stretch: Option<Stretch>, now: Instant) -> Acted {
        let id = self.id;
        let nothing = || {
            refuse(format!("#{id} has no coming skip to undo"))
                .hint(format!("`nudj show {id}` lists its skips; to take back the last change: nudj undo"))
        };
        self.act(now, |this| {
            let spent = this.spent_through(now);
            let skips = this.progress.skips.iter().map(|skip| this.at(skip.first)..=this.at(skip.last));
            let is_named = stretch.is_some();
            let wanted = stretch.or_else(|| skips.rev().find(|skip| *skip.end() > spent));
            let wanted = wanted.filter(|_| this.progress.life != Life::Ended(Why::Stopped)).ok_or_else(nothing)?;
            let wanted = (spent + SECOND).max(*wanted.start())..=*wanted.end();
            this.revive();
            let before = this.clone();
            this.put_back(&wanted, is_named);
            let turns = |of: &Self| -> Vec<Instant> {
                let all = of.turns_outside(Vec::new(), Some(*wanted.start())).map(|turn| turn.due);
                all.take_while(|due| due <= wanted.end()).take(MOST_COMPARED).collect()
            };
            let known = turns(&before);
            let first = turns(this).into_iter().find(|due| !known.contains(due)).ok_or_else(nothing)?;
            Ok(Some(this.entry(Outcome::Unskipped, Some(first), now)))
        })
    }

    fn put_back(&mut self, wanted: &Stretch, with_exceptions: bool) {
        let (from, through) = (*wanted.start(), *wanted.end());
        let outside = |skip: &Skipped| {
            let (start, end) = (self.at(skip.first), self.at(skip.last));
            let cut_end = if end < from { skip.last } else { self.moment_at(from - SECOND) };
            let cut_start = if start > through { skip.first } else { self.moment_at(through + SECOND) };
            let before = (start < from).then_some(Skipped { last: cut_end, ..*skip });
            before.into_iter().chain((end > through).then_some(Skipped { first: cut_start, ..*skip }))
        };
        self.progress.skips = self.progress.skips.iter().flat_map(outside).collect();
        let zone = &self.zone;
        for slot in &mut self.progress.slots {
            if slot.fate == Fate::Skipped && wanted.contains(&slot.due.instant(zone)) {
                slot.fate = Fate::Open;
            }
        }
        if with_exceptions {
            let is_whole = |day| zone.end_of(day) >= from && zone.end_of(day) <= through;
            self.schedule.excluded_days.retain(|day| !is_whole(*day));
            self.schedule.excluded.retain(|moment| !wanted.contains(&moment.instant(zone)));
        }
        if self.opens_at().is_none_or(|opens| opens > from) {
            self.open_from(from);
        }
    }
}

/// How far into a stretch the first occurrence that was put back is looked for.
const MOST_COMPARED: usize = 2000;
