//! Pausing, stopping and resuming, and what a pause does to the rings in it.

use super::effects::{Break, Effects};
use super::timeline::{Cause, Timeline, latest, run};
use super::{Act, Acted, Entry, Outcome, Overdue, PauseStart, Reminder, Ring, State, Stretch};
use crate::base::problem::refuse;
use crate::schedule::Moment;
use crate::zone::{Instant, SECOND};

/// What a pause does to the occurrences in it.
#[derive(Clone, Copy, Debug)]
pub struct PauseEffect {
    /// Those that it passes over. Of a pause with no end, only the first is known.
    pub passed_over: Overdue,
    /// Whether one of them is kept, to ring when the pause ends.
    pub keeps_last: bool,
    /// When that one was due and when it will ring, if the pause has an end.
    pub released: Option<(Instant, Instant)>,
}

impl Reminder {
    /// Takes the rings within a pause off a timeline, but for one that it holds until its end.
    pub(super) fn pass_over(&self, timeline: &mut Timeline, pause: &Break, effects: &Effects) {
        let paused = pause.covered();
        let has_no_start = pause.covers_from == Instant::MIN_UTC;
        let is_within = |ring: &mut Ring| paused.contains(&ring.rings) && !(has_no_start && ring.is_shown);
        let apart: Vec<Ring> = timeline.apart.extract_if(.., is_within).collect();
        let held = pause.until.and_then(|_| self.held(timeline, apart, &paused));
        timeline.holes.push(paused);
        let (Some(held), Some(end)) = (held, pause.until) else { return };
        let mut rings = self.released(held.due, end);
        if let Some(next) = timeline.rings(self, end).next() {
            rings = rings.min(next.rings);
        }
        let is_shown = self.is_before_the_cursor(self.moment_at(rings), effects);
        timeline.apart.push(Ring { rings, is_shown, ..held });
        timeline.sort();
    }

    /// The ring that a pause keeps: the latest of a rare reminder or of a rare series beside frequent ones, or a snooze
    /// that nothing has replaced. `apart` are the rings within it that are not the calendar's.
    fn held(&self, timeline: &Timeline, mut apart: Vec<Ring>, paused: &Stretch) -> Option<Ring> {
        if self.schedule.is_rare() {
            apart.extend(timeline.last_on_calendar(self, paused.clone()));
            return apart.into_iter().max_by_key(|ring| (ring.due, ring.rings));
        }
        let last_apart = apart.pop().filter(|ring| ring.cause != Cause::Due);
        let snoozed = last_apart.filter(|it| timeline.last_on_calendar(self, it.rings..=*paused.end()).is_none());
        snoozed.or_else(|| {
            let rare_part = self.schedule.rare_part()?;
            let ring_at = |at| timeline.rings(self, at).on_calendar().next().filter(|ring| ring.rings == at);
            let rare_rings = |from| {
                let times = rare_part.after(from - SECOND, &self.zone).map(|each| each.at);
                times.take_while(|at| paused.contains(at)).filter_map(ring_at)
            };
            latest(timeline.opens?.max(*paused.start())..=*paused.end(), rare_rings, |ring| ring.rings)
        })
    }

    /// The same time of day on the day that a pause ends, or its end if that is later.
    fn released(&self, at: Instant, end: Instant) -> Instant {
        let own_time = self.zone.wall(end).date().and_time(self.zone.wall(at).time());
        self.zone.instant(own_time).max(end)
    }

    pub(super) fn pause_at(&self, at: Instant) -> Option<&Break> {
        self.outlook.effects.pauses.iter().find(|pause| pause.begins <= at && !pause.is_over(at))
    }

    /// When a warning or a heads-up is given that falls at this time. A pause keeps back those of a rare reminder, and
    /// drops the others.
    pub(super) fn past_the_pause(&self, at: Instant) -> Option<Instant> {
        match self.pause_at(at) {
            None => Some(at),
            Some(pause) if self.schedule.is_rare() => Some(self.released(at, pause.until?)),
            Some(_) => None,
        }
    }

    pub(super) fn unfinished_pause(&self, now: Instant) -> Option<&Break> {
        self.outlook.effects.pauses.iter().find(|pause| !pause.is_over(now) && self.is_live())
    }

    /// The start and the end of a pause that is not over. A start that has passed is left out.
    pub fn pause_ahead(&self, now: Instant) -> Option<(Option<Instant>, Option<Instant>)> {
        let pause = self.unfinished_pause(now)?;
        Some((Some(pause.begins).filter(|begins| *begins > now), pause.until))
    }

    /// The last instant before a pause with no end.
    pub fn falls_silent_at(&self) -> Option<Instant> {
        let pause = self.outlook.effects.pauses.iter().find(|pause| pause.until.is_none())?;
        pause.begins.checked_sub_signed(SECOND)
    }

    pub fn pause_effect(&self, now: Instant) -> Option<PauseEffect> {
        let pause = self.unfinished_pause(now)?;
        let rings = |from| self.outlook.unpaused().rings(self, from);
        let through = match pause.until {
            Some(until) => until - SECOND,
            None => rings(pause.covers_from).next()?.rings,
        };
        let passed_over = run(pause.covers_from..=through, rings)?;
        let was_within = |ring: &&Ring| {
            let is_as_it_was = self.outlook.unpaused().apart.contains(ring);
            ring.due <= through && ring.rings > through && !is_as_it_was
        };
        let released = self.outlook.timeline.apart.iter().find(was_within).map(|held| (held.due, held.rings));
        Some(PauseEffect { passed_over, keeps_last: released.is_some() || self.schedule.is_rare(), released })
    }

    /// With no `from` it begins now, and with no `until` it lasts until `resume`.
    pub fn pause(&mut self, from: Option<Moment>, until: Option<Moment>, now: Instant) -> Acted {
        let id = self.id;
        match self.state(now) {
            State::Stopped | State::Finished => return Err(self.unavailable("pause", now)),
            State::Paused if from.is_some() => {
                return Err(refuse(format!("#{id} is paused now, and a reminder has one pause at a time"))
                    .hint(format!("to end this one first: nudj resume {id}")));
            }
            State::Paused | State::Active => {}
        }
        let end = until.map(|until| self.at(until));
        if self.pause_ahead(now) == Some((from.map(|from| self.at(from)), end)) {
            return Ok(None);
        }
        let start = match (from, self.overdue(now)) {
            (Some(from), _) => PauseStart::At(from),
            (None, Some(overdue)) => PauseStart::Now { passes_over_from: overdue.first.rings },
            (None, None) => {
                // After a flight west, what is waiting can be due later than now.
                let shown_through = self.waiting().map_or(now, |waiting| now.max(waiting.ring.rings));
                PauseStart::Now { passes_over_from: shown_through + SECOND }
            }
        };
        let entry = Entry { until: end, ..Entry::new(Outcome::Paused, None) };
        self.answer(Act::Pause { start, until }, entry, now, now).map(Some)
    }

    pub fn stop(&mut self, now: Instant) -> Acted {
        self.stop_with(|dropped| Act::Stop { dropped, is_for_a_deleted_task: false }, now)
    }

    /// Stops it for as long as its task is gone from the server.
    pub fn stop_for_a_deleted_task(&mut self, now: Instant) -> Acted {
        self.stop_with(|dropped| Act::Stop { dropped, is_for_a_deleted_task: true }, now)
    }

    fn stop_with(&mut self, act: impl Fn(Option<super::Target>) -> Act, now: Instant) -> Acted {
        if self.state(now) == State::Stopped {
            return Ok(None);
        }
        let dropped = self.current(now).map(|current| self.target_of(&current.last, now));
        self.answer(act(dropped), Entry::new(Outcome::Stopped, None), now, now).map(Some)
    }

    /// Takes back the stops for a deleted task, but for those that the user has ended with `resume`.
    pub fn find_its_task_again(&mut self, now: Instant) {
        let mut stops = Vec::new();
        for answer in self.ledger.in_force() {
            match answer.act {
                Act::Stop { is_for_a_deleted_task: true, .. } => stops.push(answer.serial),
                Act::Resume => stops.clear(),
                _ => {}
            }
        }
        self.retract(&stops, now);
    }

    /// Ends a pause, calls off one that has not begun, or starts an ended reminder from now.
    pub fn resume(&mut self, now: Instant) -> Acted {
        let was_live = self.is_live();
        if was_live && self.unfinished_pause(now).is_none() {
            return Ok(None);
        }
        let mut resumed = self.clone();
        if resumed.timing.is_ended {
            resumed.open_again(now);
        }
        let entry = resumed.answer(Act::Resume, Entry::new(Outcome::Resumed, None), now, now)?;
        if !was_live && resumed.next().is_none() && resumed.undated_ring().is_none() {
            let id = self.id;
            return Err(refuse(format!("#{id} has no occurrence left"))
                .hint(format!("to give it a new time: nudj edit {id} --when tomorrow")));
        }
        *self = resumed;
        Ok(Some(entry))
    }
}
