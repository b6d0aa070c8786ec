//! Pausing, stopping and resuming.

use super::timeline::{Cause, Stretch, latest, run};
use super::{Acted, Delay, Entry, Fate, Fired, Life, Outcome, Pause, Reminder, Run, State, Turn, Why};
use crate::base::problem::refuse;
use crate::schedule::Moment;
use crate::zone::{Instant, SECOND};

/// What a pause does to the occurrences in it.
#[derive(Clone, Copy, Debug)]
pub struct PauseEffect {
    /// Those that it passes over. Of a pause with no end, only the first is known.
    pub passed_over: Run,
    /// Whether one of them is kept, to fire when the pause ends.
    pub keeps_last: bool,
    /// When that one was due and when it will fire, if the pause has an end.
    pub released: Option<(Instant, Instant)>,
}

impl Reminder {
    /// The time in which nothing is shown. It may be past or still to come.
    pub(super) fn paused_time(&self) -> Option<Stretch> {
        let Pause { from, until } = self.progress.pause()?;
        let from = from.map_or(Instant::MIN_UTC, |from| self.at(from));
        Some(from..=until.map_or(Instant::MAX_UTC, |until| self.at(until) - SECOND))
    }

    /// The start and the end of a pause that is not over. A start that has passed is left out.
    pub fn pause_ahead(&self, now: Instant) -> Option<(Option<Instant>, Option<Instant>)> {
        let Pause { from, until } = self.progress.pause()?;
        let (from, until) = (from.map(|from| self.at(from)), until.map(|until| self.at(until)));
        until.is_none_or(|until| until > now).then_some((from.filter(|from| *from > now), until))
    }

    /// The same time of day on the day that the pause ends, or its end if that is later.
    fn released(&self, at: Instant) -> Option<Instant> {
        let end = self.at(self.progress.pause()?.until?);
        let own_time = self.zone.wall(end).date().and_time(self.zone.wall(at).time());
        Some(self.zone.instant(own_time).max(end))
    }

    /// When a warning or a heads-up is given that falls at this time. A pause keeps back those of a rare reminder.
    pub(super) fn past_the_pause(&self, at: Instant) -> Option<Instant> {
        match self.paused_time() {
            Some(paused) if paused.contains(&at) => self.released(at).filter(|_| self.schedule.is_rare()),
            _ => Some(at),
        }
    }

    /// The turn that fires when the pause ends: the latest in it, if the reminder is rare or that turn is a snooze, or
    /// else the latest of a rare series beside the frequent ones.
    pub(super) fn held(&self) -> Option<Turn> {
        let paused = self.paused_time().filter(|paused| *paused.end() < Instant::MAX_UTC)?;
        let (is_rare, rare_part) = (self.schedule.is_rare(), self.schedule.rare_part());
        if !is_rare && rare_part.is_none() && self.snoozed_time().is_empty() {
            return None;
        }
        let first = self.turns_ignoring_pause(self.progress.pause()?.from.map(|from| self.at(from))).next()?;
        let within = Some(first.rings..=*paused.end()).filter(|within| !within.is_empty())?;
        let mut last = latest(within.clone(), |from| self.turns_ignoring_pause(Some(from)), |turn| turn.rings)?;
        if !is_rare && last.cause == Cause::Due {
            let rare_part = rare_part?;
            let turn_at = |at| self.turns_ignoring_pause(Some(at)).next().filter(|turn| turn.rings == at);
            let rare_turns = |from| rare_part.after(from - SECOND, &self.zone).map(|each| each.at);
            let in_the_pause = |from| rare_turns(from).take_while(|at| paused.contains(at)).filter_map(turn_at);
            last = latest(within, in_the_pause, |turn| turn.rings)?;
        }
        let next = self.turns_ignoring_pause(Some(*paused.end() + SECOND)).next();
        let rings = self.released(last.due)?.min(next.map_or(Instant::MAX_UTC, |next| next.rings));
        Some(Turn { rings, ..last })
    }

    pub fn pause_effect(&self) -> Option<PauseEffect> {
        let Pause { from, until } = self.progress.pause()?;
        let from = from.map(|from| self.at(from));
        let turns = |from| self.turns_ignoring_pause(from);
        let through = match until {
            Some(until) => self.at(until) - SECOND,
            None => turns(from).next()?.rings,
        };
        let released = self.held().map(|held| (held.due, held.rings));
        let keeps_last = released.is_some() || self.schedule.is_rare();
        Some(PauseEffect { passed_over: run(from, through, turns)?, keeps_last, released })
    }

    /// Replaces a pause that is over with what it did.
    pub(super) fn fold_ended_pause(&mut self, now: Instant) {
        let Some(paused) = self.paused_time().filter(|paused| *paused.end() < now) else { return };
        let end = *paused.end();
        let held = self.held();
        let earlier = self.overdue(now).filter(|run| run.first.rings < *paused.start());
        let earlier = earlier.and_then(|_| run(None, *paused.start() - SECOND, |from| self.turns(from)));
        self.close_through(end);
        if let Some(fired) = self.waiting().filter(|fired| fired.snoozed_until.is_some_and(|at| self.at(at) <= end)) {
            let again = held.filter(|held| held.cause == Cause::Again).map(|held| self.moment_at(held.rings));
            self.progress.set_waiting(Some(Fired { snoozed_until: again, ..fired }));
        }
        if let Some(earlier) = earlier.filter(|run| run.last.cause != Cause::Again) {
            self.keep_open(&earlier);
        }
        if let Some(held) = held.filter(|held| held.cause != Cause::Again) {
            let delay = Delay::Held(self.moment_at(held.rings));
            let slot = self.slot_mut(held.key);
            (slot.fate, slot.delay) = (Fate::Open, Some(delay));
        }
        if !self.schedule.is_rare() {
            let through = |moment: Moment| self.moment_at(self.at(moment).max(end));
            let Self { progress, .. } = &*self;
            (self.progress.warned_through, self.progress.heads_up_through) =
                (through(progress.warned_through), through(progress.heads_up_through));
        }
        self.progress.set_pause(None);
    }

    /// Sets the last of some overdue turns apart, so that it fires whatever becomes of the calendar.
    pub(super) fn keep_open(&mut self, overdue: &Run) {
        let slot = self.slot_mut(overdue.last.key);
        (slot.fate, slot.missed) = (Fate::Open, overdue.missed);
    }

    pub fn pause(&mut self, wanted: Pause, now: Instant) -> Acted {
        let id = self.id;
        self.act(now, |this| {
            this.fold_ended_pause(now);
            let current = this.progress.pause();
            let pause = match (this.state(now), current) {
                (State::Stopped | State::Finished, _) => return Err(this.unavailable("pause", now)),
                (State::Paused, _) if wanted.from.is_some() => {
                    return Err(refuse(format!("#{id} is paused now, and a reminder has one pause at a time"))
                        .hint(format!("to end this one first: nudj resume {id}")));
                }
                (State::Paused, Some(current)) => Pause { from: current.from, ..wanted },
                _ => wanted,
            };
            if current == Some(pause) {
                return Ok(None);
            }
            this.progress.set_pause(Some(pause));
            Ok(Some(Entry { until: pause.until.map(|until| this.at(until)), ..this.entry(Outcome::Paused, None, now) }))
        })
    }

    pub fn stop(&mut self, now: Instant) -> Acted {
        self.act(now, |this| {
            if this.progress.life == Life::Ended(Why::Stopped) {
                return Ok(None);
            }
            this.progress.life = Life::Ended(Why::Stopped);
            Ok(Some(this.entry(Outcome::Stopped, None, now)))
        })
    }

    /// Ends a pause, calls off one that has not begun, or starts an ended reminder from now.
    pub fn resume(&mut self, now: Instant) -> Acted {
        self.act(now, |this| {
            this.fold_ended_pause(now);
            match (this.state(now), this.progress.pause()) {
                (State::Active, None) => return Ok(None),
                (State::Active, Some(_)) => this.progress.set_pause(None),
                (State::Paused, pause) => {
                    // A frequent series goes on after now, and what was held can fire at once.
                    let end = if this.schedule.is_rare() { now } else { now + SECOND };
                    let until = Some(this.moment_at(end));
                    this.progress.set_pause(pause.map(|pause| Pause { until, ..pause }));
                    this.fold_ended_pause(end);
                }
                (State::Stopped | State::Finished, _) => {
                    this.restart(now);
                    if this.first_turn().is_none() {
                        let id = this.id;
                        return Err(refuse(format!("#{id} has no occurrence left"))
                            .hint(format!("to give it a new time: nudj edit {id} --when tomorrow")));
                    }
                }
            }
            Ok(Some(this.entry(Outcome::Resumed, None, now)))
        })
    }

    fn restart(&mut self, now: Instant) {
        self.progress.life = Life::Running { waiting: None, pause: None };
        self.close_through(now);
        self.open_from(self.spent_through(now) + SECOND);
        if self.at(self.progress.heads_up_through) < now {
            self.progress.heads_up_through = self.moment_at(now);
        }
        if self.first_turn().is_none() {
            self.count_again(now);
        }
    }

    /// Finishes it, as when the calendar that it came from says that it is over.
    pub fn end(&mut self, now: Instant) {
        if self.progress.life != Life::Ended(Why::Stopped) {
            self.progress.life = Life::Ended(Why::Finished);
        }
        self.progress.open_from = None;
        self.progress.slots.retain(|slot| slot.fate != Fate::Open);
        self.settle(now);
    }
}
