//! Skipping occurrences, and putting them back.

use chrono::{NaiveDate, NaiveTime, TimeDelta};

use super::effects::Resolution;
use super::timeline::{last_within, rings_within};
use super::{Act, Entry, Outcome, Overdue, Picked, Reminder, Ring, State, Stretch};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Exception, Key, Schedule};
use crate::zone::{Instant, SECOND, Zone};

impl Reminder {
    /// Drops an occurrence, and any that passed unshown before it.
    pub fn skip(&mut self, picked: Picked, now: Instant) -> Result<Entry, Problem> {
        let target = self.target_of(&picked.ring(), now);
        if !target.was_due {
            self.refuse_after_done()?;
        }
        match picked {
            Picked::Occurrence(Overdue { first, last, .. }) if first != last => {
                let from = self.schedule.key(first.due_moment, &self.zone);
                let through = self.schedule.key(last.due_moment, &self.zone);
                let entry = Entry { missed: first.missed, ..skipped(first.due, last.due) };
                self.add_user_answer(Act::SkipAll { from, through, current: Some(target) }, entry, now, now)
            }
            _ => self.add_user_answer(Act::Skip(target), skipped(picked.ring().due, picked.ring().due), now, now),
        }
    }

    /// Drops every unanswered occurrence within a stretch of time.
    pub fn skip_within(&mut self, stretch: Stretch, now: Instant) -> Result<Entry, Problem> {
        self.refuse_after_done()?;
        let dropped = self.dropped_by_skipping(&stretch);
        let (Some(first), Some(last)) = (dropped.first(), dropped.last()) else {
            return Err(self.nothing_to_skip(now));
        };
        // If the skip covers an occurrence that is due, the answer names it, so that those before it stay replaced.
        let mut current = None;
        for ring in [self.current_ring(now), self.waiting_ring()].into_iter().flatten() {
            if stretch.contains(&ring.due) || dropped.iter().any(|each| each.scheduled == ring.scheduled) {
                current = Some(self.target_of(&ring, now));
                break;
            }
        }
        // The skip ends any snooze in it. The occurrences that the snooze of a short repeat silenced must stay silent.
        let start =
            if self.schedule.repeats_within_the_hour() { first.due.min(*stretch.start()) } else { *stretch.start() };
        let from = self.end_of_a_skip(start, first);
        let through = self.end_of_a_skip(*stretch.end(), last);
        self.add_user_answer(Act::SkipAll { from, through, current }, skipped(first.due, last.due), now, now)
    }

    /// The rings that a skip of a stretch drops, by due time. Of those on the calendar it has only the first and last.
    fn dropped_by_skipping(&self, stretch: &Stretch) -> Vec<Ring> {
        let mut dropped = Vec::new();
        for ring in &self.derived.unpaused().off_calendar {
            if stretch.contains(&ring.due) || stretch.contains(&ring.rings) {
                dropped.push(*ring);
            }
        }
        for ring in self.derived.snoozes.iter().copied().chain(self.waiting_ring()) {
            if stretch.contains(&ring.due) {
                dropped.push(ring);
            }
        }
        if let Some(unshown) = rings_within(stretch.clone(), |from| self.unpaused_rings(from)) {
            dropped.extend([unshown.first, unshown.last]);
        }
        dropped.sort_by_key(|ring| ring.due);
        dropped
    }

    /// The key for one end of a skip. An end at midnight stays there through edits. Any other follows the `nearest`
    /// occurrence within the skip, provided that this rings at its scheduled time.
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
        let effects = &self.derived.effects;
        effects.is_skipped(at) || effects.resolution_at(at) == Some(Resolution::Skipped)
    }

    /// The skipped occurrences that are still ahead, as the first and last of each skip.
    pub fn skips_ahead(&self, now: Instant) -> Vec<Stretch> {
        let effects = &self.derived.effects;
        let times_from = |from: Instant| self.schedule.after(from - SECOND, &self.zone).map(|next| next.at);
        let mut ahead = Vec::new();
        for skip in &effects.skips {
            let within = part_ahead(&skip.stretch, now);
            if let Some(first) = times_from(*within.start()).next()
                && let Some(last) = last_within(within, times_from, |at| *at)
            {
                ahead.push(first..=last);
            }
        }
        for single in effects.occurrences.values() {
            if single.resolution != Resolution::Skipped {
                continue;
            }
            let due = self.at(single.due);
            let exists = !single.is_on_calendar() || self.schedule.has(due, &self.zone);
            if due > now && exists && !ahead.iter().any(|stretch| stretch.contains(&due)) {
                ahead.push(due..=due);
            }
        }
        ahead.sort_by_key(|stretch| *stretch.start());
        ahead
    }

    /// Puts back the latest skip that is still ahead, or what is skipped or excepted within a stretch of time.
    pub fn unskip(&mut self, named: Option<Stretch>, now: Instant) -> Result<Entry, Problem> {
        if self.state(now) == State::Stopped {
            return Err(self.nothing_to_unskip());
        }
        let Some(wanted) = named.clone().or_else(|| self.latest_skip(now)) else {
            return Err(self.nothing_to_unskip());
        };
        let wanted = part_ahead(&wanted, now);
        let act = Act::Unskip { from: self.moment_at(*wanted.start()), through: self.moment_at(*wanted.end()) };
        let mut changed = self.clone();
        let moved_away = self.skipped_and_moved_by_its_source(&wanted);
        if named.is_some() && moved_away.is_none() {
            changed.amend_schedule(self.without_exceptions(&wanted), now);
        }
        // The history names the first occurrence that comes back, which only a trial shows.
        let mut trial = changed.clone();
        trial.add_user_answer(act.clone(), Entry::new(Outcome::Unskipped, None), now, now)?;
        let gained = trial.first_ring_gained(self, &wanted).map(|ring| ring.due);
        let Some(first) = gained.or(moved_away) else { return Err(self.nothing_to_unskip()) };
        let entry = changed.add_user_answer(act, Entry::new(Outcome::Unskipped, Some(first)), now, now)?;
        *self = changed;
        Ok(entry)
    }

    /// A skipped time within a stretch that a followed calendar has since taken out of the series. Lifting that
    /// exception would ring at a time that the calendar no longer has. The next refresh adds the instance instead.
    fn skipped_and_moved_by_its_source(&self, within: &Stretch) -> Option<Instant> {
        self.origin.followed_source()?;
        let mut excluded = self.schedule.excluded.iter().map(|moment| self.at(*moment));
        excluded.find(|at| within.contains(at) && self.is_skipped(*at))
    }

    fn nothing_to_unskip(&self) -> Problem {
        let id = self.id;
        refuse(format!("#{id} has no coming skip to undo"))
            .hint(format!("`nudj show {id}` lists its skips; to take back the last change: nudj undo"))
    }

    /// The first ring within a stretch that the reminder did not have `before`.
    fn first_ring_gained(&self, before: &Self, within: &Stretch) -> Option<Ring> {
        let mut known = before.unpaused_rings(*within.start());
        let mut rings = self.unpaused_rings(*within.start()).take_while(|ring| within.contains(&ring.rings));
        rings.find(|ring| known.next() != Some(*ring))
    }

    /// What the latest skip covers, of those that still keep something from ringing.
    fn latest_skip(&self, now: Instant) -> Option<Stretch> {
        let ahead = self.skips_ahead(now);
        let mut latest = None;
        for answer in self.ledger.in_force() {
            if let Some(covered) = self.skipped_by(&answer.act)
                && ahead.iter().any(|skip| skip.start() <= covered.end() && skip.end() >= covered.start())
            {
                latest = Some(covered);
            }
        }
        latest
    }

    /// The stretch that an answer skips under the present schedule, if it is a skip.
    fn skipped_by(&self, act: &Act) -> Option<Stretch> {
        match act {
            Act::SkipAll { from, through, .. } => Some(self.scheduled_at(from)..=self.scheduled_at(through)),
            Act::Skip(target) => {
                let single = self.derived.effects.occurrences.get(&self.scheduled_at(&target.key))?;
                if target.key.was_alone_on_its_day() && single.is_on_calendar() {
                    Some(self.whole_day(single.due))
                } else {
                    Some(self.at(single.due)..=self.at(single.due))
                }
            }
            _ => None,
        }
    }

    /// Its schedule, without the exceptions that lie within a stretch.
    fn without_exceptions(&self, wanted: &Stretch) -> Schedule {
        let zone = &self.zone;
        let mut schedule = self.schedule.clone();
        schedule.excluded_days.retain(|day| !wanted.contains(&zone.end_of(*day)));
        schedule.excluded.retain(|moment| !wanted.contains(&moment.instant(zone)));
        for series in schedule.series_mut() {
            series.except.retain(|exception| !lies_within(exception, wanted, zone));
        }
        schedule
    }
}

fn lies_within(exception: &Exception, stretch: &Stretch, zone: &Zone) -> bool {
    let Some(last_day) = exception.last_day() else { return false };
    stretch.contains(&second_of_day(exception.from, *exception.seconds.start(), zone))
        && stretch.contains(&second_of_day(last_day, *exception.seconds.end(), zone))
}

/// The instant at which the clock is so many seconds into a day, or at that day's last second.
fn second_of_day(day: NaiveDate, seconds: u32, zone: &Zone) -> Instant {
    zone.instant(day.and_time(NaiveTime::MIN) + TimeDelta::seconds(seconds.min(86_399).into()))
}

/// The part of a stretch that is after now.
fn part_ahead(stretch: &Stretch, now: Instant) -> Stretch {
    (now + SECOND).max(*stretch.start())..=*stretch.end()
}

/// The history row of a skip, given the due times of its first and last occurrence.
fn skipped(first: Instant, last: Instant) -> Entry {
    let until = if last == first { None } else { Some(last) };
    Entry { until, ..Entry::new(Outcome::Skipped, Some(first)) }
}
