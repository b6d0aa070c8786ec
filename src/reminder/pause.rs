//! Pausing, stopping and resuming, and what a pause does to the rings in it.

use super::effects::{Effects, Suspension};
use super::timeline::{Timeline, last_within, rings_within};
use super::{Act, Acted, Entry, Outcome, Overdue, PauseStart, Reminder, Ring, State, Stretch, Target};
use crate::base::problem::refuse;
use crate::schedule::Moment;
use crate::zone::{Instant, SECOND};

/// What a pause does to the occurrences in it.
#[derive(Clone, Copy, Debug)]
pub struct PauseEffect {
    /// The rings that it passes over. Of a pause with no end, only the first is known.
    pub passed_over: Overdue,
    /// Whether one of them is kept, to ring when the pause ends.
    pub keeps_last: bool,
    /// When that one was due and when it will ring, if the pause has an end.
    pub released: Option<(Instant, Instant)>,
}

impl Reminder {
    /// Takes the rings within a pause off a timeline. If the pause has an end, it may hold one of them until then.
    ///
    /// For example, a pause from 25 May until 3 June drops those days of a daily pill. It holds the rent that is due on
    /// 1 June at 9:00, which then rings on 3 June at 9:00.
    pub(super) fn pass_over(&self, timeline: &mut Timeline, pause: &Suspension, effects: &Effects) {
        let paused = pause.covered();
        // A pause with no known start covers all the past, but what was shown must have come before it.
        let is_paused = |ring: &mut Ring| paused.contains(&ring.rings) && (pause.has_known_start() || !ring.is_shown);
        let taken: Vec<Ring> = timeline.off_calendar.extract_if(.., is_paused).collect();
        let Some(end) = pause.until else {
            timeline.holes.push(paused);
            return;
        };
        let held = self.held(timeline, taken, &paused);
        timeline.holes.push(paused);
        let Some(held) = held else { return };
        let mut rings = self.released(held.due, end);
        // It must not ring after a later occurrence.
        if let Some(next) = timeline.rings(self, end).next() {
            rings = rings.min(next.rings);
        }
        let is_shown = self.is_before_the_cursor(self.moment_at(rings), effects);
        timeline.off_calendar.push(Ring { rings, is_shown, ..held });
        timeline.sort();
    }

    /// The ring that a pause holds until its end. `off_calendar` are the rings within it that are not the calendar's.
    ///
    /// For a rare reminder it is the latest. For a frequent one it is a snooze that no later occurrence has replaced,
    /// or else the latest ring of any rare series that the schedule also has.
    fn held(&self, timeline: &Timeline, mut off_calendar: Vec<Ring>, paused: &Stretch) -> Option<Ring> {
        if self.schedule.is_rare() {
            if let Some(last) = timeline.last_on_calendar(self, paused.clone()) {
                off_calendar.push(last);
            }
            return off_calendar.into_iter().max_by_key(|ring| (ring.due, ring.rings));
        }
        if let Some(last) = off_calendar.pop()
            && last.is_snooze()
            && timeline.last_on_calendar(self, last.rings..=*paused.end()).is_none()
        {
            return Some(last);
        }
        self.last_of_the_rare_part(timeline, paused)
    }

    fn last_of_the_rare_part(&self, timeline: &Timeline, paused: &Stretch) -> Option<Ring> {
        let rare_part = self.schedule.rare_part()?;
        let rings_from = |from| {
            let times = rare_part.after(from - SECOND, &self.zone).take_while(|next| paused.contains(&next.at));
            times.filter_map(|next| timeline.on_calendar_at(self, next.at))
        };
        last_within(timeline.opens?.max(*paused.start())..=*paused.end(), rings_from, |ring| ring.rings)
    }

    /// When something that a pause held is shown: at its own time of day on the day that the pause ends, or at the end
    /// of the pause if that is later.
    fn released(&self, at: Instant, end: Instant) -> Instant {
        let own_time = self.zone.wall(end).date().and_time(self.zone.wall(at).time());
        self.zone.instant(own_time).max(end)
    }

    /// The pause that is in force at a time.
    pub(super) fn pause_at(&self, at: Instant) -> Option<&Suspension> {
        self.derived.effects.pauses.iter().find(|pause| pause.begins <= at && !pause.is_over(at))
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

    /// The first pause that is in force or ahead.
    fn unfinished_pause(&self, now: Instant) -> Option<&Suspension> {
        if !self.is_live() {
            return None;
        }
        self.derived.effects.pauses.iter().find(|pause| !pause.is_over(now))
    }

    /// The start and the end of a pause that is not over. A start that has passed is left out.
    pub fn pause_ahead(&self, now: Instant) -> Option<(Option<Instant>, Option<Instant>)> {
        let pause = self.unfinished_pause(now)?;
        let start = if pause.begins > now { Some(pause.begins) } else { None };
        Some((start, pause.until))
    }

    /// The last instant before a pause with no end.
    pub fn falls_silent_at(&self) -> Option<Instant> {
        let pause = self.derived.effects.pauses.iter().find(|pause| pause.until.is_none())?;
        pause.begins.checked_sub_signed(SECOND)
    }

    /// What the pause that is in force or ahead does, if any ring falls within it.
    pub fn pause_effect(&self, now: Instant) -> Option<PauseEffect> {
        let pause = self.unfinished_pause(now)?;
        let unpaused = self.derived.unpaused();
        let through = match pause.until {
            Some(until) => until - SECOND,
            None => unpaused.rings(self, pause.covers_from).next()?.rings,
        };
        let passed_over = rings_within(pause.covers_from..=through, |from| unpaused.rings(self, from))?;
        // The held ring is the one that only the pause has put after its end.
        let mut rings = self.derived.timeline.off_calendar.iter();
        let held =
            rings.find(|ring| ring.due <= through && ring.rings > through && !unpaused.off_calendar.contains(ring));
        let released = held.map(|held| (held.due, held.rings));
        Some(PauseEffect { passed_over, keeps_last: released.is_some() || self.schedule.is_rare(), released })
    }

    /// Pauses it. With no `from` the pause begins now, and with no `until` it lasts until `resume`.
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
        let start = match from {
            Some(from) => PauseStart::At(from),
            None => PauseStart::Now { passes_over_from: self.unshown_from(now) },
        };
        let entry = Entry { until: end, ..Entry::new(Outcome::Paused, None) };
        self.add_user_answer(Act::Pause { start, until }, entry, now, now).map(Some)
    }

    /// The time before which this machine has shown every ring.
    fn unshown_from(&self, now: Instant) -> Instant {
        if let Some(overdue) = self.overdue(now) {
            return overdue.first.rings;
        }
        match self.waiting_ring() {
            // After a flight west, what is waiting can be due later than now.
            Some(waiting) => now.max(waiting.rings) + SECOND,
            None => now + SECOND,
        }
    }

    pub fn stop(&mut self, now: Instant) -> Acted {
        self.add_stop(Act::Stop { dropped: self.current_target(now), is_for_a_deleted_task: false }, now)
    }

    /// Stops it for as long as its task is gone from the server.
    pub fn stop_for_a_deleted_task(&mut self, now: Instant) -> Acted {
        self.add_stop(Act::Stop { dropped: self.current_target(now), is_for_a_deleted_task: true }, now)
    }

    fn current_target(&self, now: Instant) -> Option<Target> {
        Some(self.target_of(&self.current_ring(now)?, now))
    }

    fn add_stop(&mut self, stop: Act, now: Instant) -> Acted {
        if self.state(now) == State::Stopped {
            return Ok(None);
        }
        self.add_user_answer(stop, Entry::new(Outcome::Stopped, None), now, now).map(Some)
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
        // This works on a copy, because it is refused if nothing turns out to be left.
        let mut resumed = self.clone();
        if resumed.timing.is_ended {
            resumed.open_again(now);
        }
        let entry = resumed.add_user_answer(Act::Resume, Entry::new(Outcome::Resumed, None), now, now)?;
        if !was_live && resumed.next().is_none() && resumed.undated_ring().is_none() {
            let id = self.id;
            return Err(refuse(format!("#{id} has no occurrence left"))
                .hint(format!("to give it a new time: nudj edit {id} --when tomorrow")));
        }
        *self = resumed;
        Ok(Some(entry))
    }
}
