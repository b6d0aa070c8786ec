//! Skipping occurrences, and putting them back.

use chrono::{NaiveDate, NaiveTime, TimeDelta};

use super::effects::{Place, Status};
use super::timeline::{latest, run};
use super::{Act, Entry, Outcome, Picked, Reminder, Ring, State, Stretch};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Exception, Key, Schedule};
use crate::zone::{Instant, SECOND};

impl Reminder {
    /// Drops an occurrence, and any that passed unshown before it.
    pub fn skip(&mut self, picked: Picked, now: Instant) -> Result<Entry, Problem> {
        let target = self.target_of(&picked.ring(), now);
        if !target.was_due {
            self.refuse_after_done()?;
        }
        match picked {
            Picked::Occurrence(run) if run.first != run.last => {
                let [from, through] = [run.first, run.last].map(|ring| self.schedule.key(ring.due_moment, &self.zone));
                let entry = Entry { missed: run.first.missed, ..skipped(run.first.due, run.last.due) };
                self.answer(Act::SkipAll { from, through, current: Some(target) }, entry, now, now)
            }
            _ => self.answer(Act::Skip(target), skipped(picked.ring().due, picked.ring().due), now, now),
        }
    }

    /// Drops every unanswered occurrence within a stretch of time.
    pub fn skip_within(&mut self, stretch: Stretch, now: Instant) -> Result<Entry, Problem> {
        self.refuse_after_done()?;
        let is_within = |ring: &Ring| stretch.contains(&ring.due) || stretch.contains(&ring.rings);
        let mut dropped: Vec<Ring> = self.outlook.unpaused().apart.iter().copied().filter(is_within).collect();
        let put_off = self.outlook.snoozes.iter().copied().chain(self.waiting().map(|waiting| waiting.ring));
        dropped.extend(put_off.filter(|ring| stretch.contains(&ring.due)));
        if let Some(run) = run(stretch.clone(), |from| self.unpaused_rings(from)) {
            dropped.extend([run.first, run.last]);
        }
        dropped.sort_by_key(|ring| ring.due);
        let (Some(first), Some(last)) = (dropped.first(), dropped.last()) else {
            return Err(self.nothing_to_skip(now));
        };
        // Whatever was shown before the latest of these that the user has seen stays replaced.
        let waiting = self.waiting().map(|waiting| waiting.ring);
        let mut seen = self.current(now).map(|current| current.last).into_iter().chain(waiting);
        let current =
            seen.find(|ring| dropped.iter().any(|it| it.scheduled == ring.scheduled) || stretch.contains(&ring.due));
        // What a short repeat's snooze was to pass over stays silent, though the skip ends that snooze.
        let start =
            if self.schedule.repeats_within_the_hour() { first.due.min(*stretch.start()) } else { *stretch.start() };
        let act = Act::SkipAll {
            from: self.end_of_a_skip(start, first),
            through: self.end_of_a_skip(*stretch.end(), last),
            current: current.map(|ring| self.target_of(&ring, now)),
        };
        self.answer(act, skipped(first.due, last.due), now, now)
    }

    /// An end at midnight stays there through edits, and any other follows the `nearest` occurrence within.
    fn end_of_a_skip(&self, end: Instant, nearest: &Ring) -> Key {
        let day = self.zone.wall(end).date();
        let is_midnight = end == self.zone.start_of(day) || end == self.zone.end_of(day);
        if is_midnight || nearest.due_moment != nearest.scheduled || nearest.rings != nearest.due {
            return Key::exact(self.moment_at(end));
        }
        self.schedule.key(nearest.scheduled, &self.zone)
    }

    fn refuse_after_done(&self) -> Result<(), Problem> {
        let id = self.id;
        match self.schedule.after_done() {
            Some(_) => Err(refuse(format!("#{id} repeats after done, so it has no calendar to skip"))
                .hint(format!("to start its count again: nudj done {id}"))),
            None => Ok(()),
        }
    }

    pub fn nothing_to_skip(&self, now: Instant) -> Problem {
        let id = self.id;
        if let Err(problem) = self.refuse_after_done() {
            return problem;
        }
        if !self.is_live() {
            return self.unavailable("skip", now);
        }
        refuse(format!("#{id} has no occurrence to skip then")).hint(format!("`nudj show {id}` lists the coming ones"))
    }

    pub fn is_skipped(&self, at: Instant) -> bool {
        let effects = &self.outlook.effects;
        effects.is_skipped(at) || effects.occurrences.get(&at).is_some_and(|it| it.status == Status::Skipped)
    }

    /// The skipped occurrences that are still ahead, as the first and last of each skip.
    pub fn skips_ahead(&self, now: Instant) -> Vec<Stretch> {
        let effects = &self.outlook.effects;
        let scheduled = |from: Instant| self.schedule.after(from - SECOND, &self.zone).map(|next| next.at);
        let mut ahead = Vec::new();
        for (skipped, _) in &effects.skips {
            let within = (now + SECOND).max(*skipped.start())..=*skipped.end();
            if let Some(first) = scheduled(*within.start()).next()
                && let Some(last) = latest(within, scheduled, |at| *at)
            {
                ahead.push(first..=last);
            }
        }
        for single in effects.occurrences.values().filter(|it| it.status == Status::Skipped) {
            let due = self.at(single.due);
            let exists = single.place != Place::OnTheCalendar || self.schedule.has(due, &self.zone);
            if due > now && exists && !ahead.iter().any(|stretch| stretch.contains(&due)) {
                ahead.push(due..=due);
            }
        }
        ahead.sort_by_key(|stretch| *stretch.start());
        ahead
    }

    /// Puts back the latest skip that is still ahead, or what is skipped or excepted within a stretch of time.
    pub fn unskip(&mut self, named: Option<Stretch>, now: Instant) -> Result<Entry, Problem> {
        let id = self.id;
        let nothing = || {
            refuse(format!("#{id} has no coming skip to undo"))
                .hint(format!("`nudj show {id}` lists its skips; to take back the last change: nudj undo"))
        };
        if self.state(now) == State::Stopped {
            return Err(nothing());
        }
        let wanted = named.clone().or_else(|| self.latest_skip(now)).ok_or_else(nothing)?;
        let wanted = (now + SECOND).max(*wanted.start())..=*wanted.end();
        let act = Act::Unskip { from: self.moment_at(*wanted.start()), through: self.moment_at(*wanted.end()) };
        let mut changed = self.clone();
        if named.is_some() {
            changed.amend_schedule(self.without_exceptions(&wanted), now);
        }
        // The history names the first occurrence that comes back, which only a trial shows.
        let mut trial = changed.clone();
        trial.answer(act.clone(), Entry::new(Outcome::Unskipped, None), now, now)?;
        let mut known = self.unpaused_rings(*wanted.start());
        let mut gained = trial.unpaused_rings(*wanted.start()).take_while(|ring| wanted.contains(&ring.rings));
        let first = gained.find(|ring| known.next() != Some(*ring)).ok_or_else(nothing)?;
        drop(known);
        let entry = changed.answer(act, Entry::new(Outcome::Unskipped, Some(first.due)), now, now)?;
        *self = changed;
        Ok(entry)
    }

    /// What the latest skip covers, of those that still keep something from ringing.
    fn latest_skip(&self, now: Instant) -> Option<Stretch> {
        let ahead = self.skips_ahead(now);
        let mut found = None;
        for answer in self.ledger.in_force() {
            let covered = match &answer.act {
                Act::SkipAll { from, through, .. } => {
                    self.at(self.counterpart(from))..=self.at(self.counterpart(through))
                }
                Act::Skip(target) => {
                    let scheduled = self.at(self.counterpart(&target.key));
                    let Some(single) = self.outlook.effects.occurrences.get(&scheduled) else { continue };
                    let day = single.due.wall(&self.zone).date();
                    if target.key.was_alone_on_its_day() && single.place == Place::OnTheCalendar {
                        self.zone.start_of(day)..=self.zone.end_of(day)
                    } else {
                        self.at(single.due)..=self.at(single.due)
                    }
                }
                _ => continue,
            };
            if ahead.iter().any(|skip| skip.start() <= covered.end() && skip.end() >= covered.start()) {
                found = Some(covered);
            }
        }
        found
    }

    /// Its schedule, without the exceptions that lie within a stretch.
    fn without_exceptions(&self, wanted: &Stretch) -> Schedule {
        let zone = &self.zone;
        let mut schedule = self.schedule.clone();
        schedule.excluded_days.retain(|day| !wanted.contains(&zone.end_of(*day)));
        schedule.excluded.retain(|moment| !wanted.contains(&moment.instant(zone)));
        let is_within = |exception: &Exception| {
            let on = |day: NaiveDate, seconds: &u32| {
                zone.instant(day.and_time(NaiveTime::MIN) + TimeDelta::seconds((*seconds).min(86_399).into()))
            };
            let Some(last_day) = exception.last_day() else { return false };
            wanted.contains(&on(exception.from, exception.seconds.start()))
                && wanted.contains(&on(last_day, exception.seconds.end()))
        };
        for series in schedule.series_mut() {
            series.except.retain(|exception| !is_within(exception));
        }
        schedule
    }
}

fn skipped(first: Instant, last: Instant) -> Entry {
    Entry { until: Some(last).filter(|last| *last != first), ..Entry::new(Outcome::Skipped, Some(first)) }
}
