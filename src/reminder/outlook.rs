//! What is waiting and what is to come. Both follow from the definition and the ledger; the delivery only says how far
//! along the timeline this machine has got.

use serde::Serialize;

use super::effects::{Answered, Effects, Place, Status};
use super::timeline::{Cause, Timeline, run};
use super::{CLOCK_TOLERANCE, Overdue, Reminder, Ring, Stretch};
use crate::schedule::{Moment, Repeat, Schedule};
use crate::zone::{DAY, Instant, SECOND};

#[derive(Clone, Debug, Default)]
pub(super) struct Outlook {
    pub derived_at: Instant,
    /// When it has to be derived again, though nothing happens.
    pub changes_at: Option<Instant>,
    pub effects: Effects,
    /// The schedule as it stands, where that is not as it was set.
    pub schedule: Option<Box<Schedule>>,
    /// The rings that have not been shown.
    pub timeline: Timeline,
    /// The same as if a pause that is not over were called off.
    unpaused: Option<Box<Timeline>>,
    /// The snoozes that have not ended, even if a later occurrence is going to replace them.
    pub snoozes: Vec<Ring>,
    waiting: Option<Waiting>,
    /// The unanswered occurrence of a rare series that came before the one that was shown last.
    pub replaced: Option<Ring>,
    first: Option<Ring>,
    is_finished: bool,
}

/// An occurrence that was shown and is not answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiting {
    /// Its latest ring.
    pub ring: Ring,
    pub due: Instant,
    pub told_at: Instant,
    pub nags: u32,
    pub snoozed_until: Option<Instant>,
}

/// What the user is told that a reminder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Paused,
    Stopped,
    Finished,
}

serde_plain::derive_display_from_serialize!(State);

impl Outlook {
    pub fn unpaused(&self) -> &Timeline {
        self.unpaused.as_deref().unwrap_or(&self.timeline)
    }
}

impl Reminder {
    pub(super) fn derive(&mut self, now: Instant) {
        // Under a clock that has been set back, all stays as it was until `take_back` has seen the whole ledger.
        let now = now.max(self.delivery.changed_at);
        let mut effects = self.replay(now);
        let mut timeline = self.lay_out(&mut effects, now);
        let mut snoozes: Vec<Ring> =
            timeline.apart.iter().copied().filter(|ring| ring.cause != Cause::Due && !ring.is_shown).collect();
        let mut unpaused = None;
        for pause in effects.pauses.clone() {
            if !pause.is_over(now) {
                unpaused.get_or_insert_with(|| Box::new(timeline.clone()));
                effects.change_at(pause.until.unwrap_or(Instant::MAX_UTC));
            }
            self.pass_over(&mut timeline, &pause, &effects);
            if pause.until.is_some() {
                let is_left = |ring: &Ring, snooze: &Ring| ring.scheduled == snooze.scheduled && !ring.is_shown;
                snoozes.retain(|snooze| timeline.apart.iter().any(|ring| is_left(ring, snooze)));
            }
        }
        self.drop_replaced_snoozes(&mut timeline);
        let shown = self.last_shown(&timeline, &effects).or_else(|| self.unanswered_heads_up(&timeline, &effects));
        let replaced = shown.and_then(|shown| self.rare_one_before(&shown, &timeline));
        let mut waiting = shown.map(|ring| self.waiting_for(ring, &snoozes));
        snoozes.retain(|snooze| waiting.is_none_or(|waiting| snooze.due >= waiting.due));
        if let Some(closes_at) = waiting.and_then(|waiting| self.closes_at(&waiting, &timeline)) {
            if closes_at <= now {
                waiting = None;
            } else {
                effects.change_at(closes_at);
            }
        }
        self.drop_what_is_shown(&mut timeline, &effects);
        if self.drop_what_has_expired(&mut timeline, &mut effects, now) {
            waiting = None;
            snoozes.retain(|snooze| snooze.due > now);
        }
        // Another machine's pause can pass over what was shown here, and may give it back when it ends.
        let mut is_held = false;
        if let Some(unpaused) = &mut unpaused {
            self.drop_replaced_snoozes(unpaused);
            is_held = self.last_shown(unpaused, &effects).is_some();
            self.drop_what_is_shown(unpaused, &effects);
            // What a pause holds for a rare reminder rings when that ends.
            if !self.schedule.is_rare() {
                self.drop_what_has_expired(unpaused, &mut effects, now);
            }
        }
        self.outlook = Outlook {
            derived_at: now,
            changes_at: effects.changes_at.filter(|at| *at < Instant::MAX_UTC),
            schedule: self.schedule_as_it_stands(&effects).map(Box::new),
            first: timeline.rings(self, Instant::MIN_UTC).next(),
            effects,
            timeline,
            unpaused,
            snoozes,
            waiting,
            replaced,
            is_finished: false,
        };
        self.outlook.is_finished = waiting.is_none() && !is_held && !self.has_more_to_come(now);
    }

    /// All the rings of the occurrences that are not over, shown or not, and without regard to pauses.
    fn lay_out(&self, effects: &mut Effects, now: Instant) -> Timeline {
        let mut timeline = Timeline::default();
        if self.timing.is_ended || effects.is_stopped() {
            return timeline;
        }
        if self.schedule.after_done().is_some() {
            if let Some(due) = self.due_after_done(effects) {
                let occurrence = effects.occurrences.get(&self.at(due)).copied().unwrap_or(Answered::open(due));
                self.add_rings(&mut timeline, &occurrence, effects, now);
            }
            return timeline;
        }
        let mut opens = self.timing.opens.reached_at(&self.zone);
        let set_at = self.delivery.counts_from(self.timing.set_at, now);
        if set_at != self.timing.set_at {
            opens = opens.min(set_at);
            effects.change_at(self.timing.set_at - CLOCK_TOLERANCE);
        }
        let is_series = self.schedule.is_series();
        for (scheduled, occurrence) in &effects.occurrences {
            let is_untouched = occurrence.place == Place::OnTheCalendar && occurrence.snooze.is_none();
            if is_series && is_untouched && occurrence.status == Status::Open {
                continue;
            }
            timeline.holes.push(*scheduled..=*scheduled);
            let replaced_before =
                if occurrence.place == Place::Moved { effects.replaced.moved } else { effects.replaced.others };
            if occurrence.status != Status::Open || Some(self.at(occurrence.due)) < replaced_before {
                continue;
            }
            let exists = match occurrence.place {
                Place::OnTheCalendar if self.delivery.missing_day == Some(occurrence.scheduled) => true,
                Place::OnTheCalendar => *scheduled >= opens && self.schedule.has(*scheduled, &self.zone),
                Place::Kept | Place::Moved => is_series || self.schedule.anchor() == occurrence.scheduled,
            };
            if exists {
                self.add_rings(&mut timeline, occurrence, effects, now);
            }
        }
        if is_series {
            let settled = self.ledger.settled.map(|settled| settled.reached_at(&self.zone));
            let after_the_gaps = self.delivery.gaps.iter().map(|gap| gap.to).max();
            timeline.opens = Some(opens).max(effects.replaced.calendar).max(settled).max(after_the_gaps);
            timeline.holes.extend(effects.skips.iter().map(|(skipped, _)| skipped.clone()));
            timeline.holes.extend(effects.snoozed_over.iter().cloned());
            timeline.holes.retain(|hole| Some(*hole.end()) >= timeline.opens);
        }
        timeline.sort();
        timeline
    }

    /// An occurrence rings once, or twice if it was snoozed after it had been seen.
    fn add_rings(&self, timeline: &mut Timeline, occurrence: &Answered, effects: &Effects, now: Instant) {
        let due = self.at(occurrence.due);
        let shown = self.delivery.shown.filter(|shown| shown.due_moment == occurrence.due);
        let ring = Ring {
            scheduled: occurrence.scheduled,
            due_moment: occurrence.due,
            due: shown.map_or(due, |shown| shown.due),
            rings: due,
            cause: Cause::Due,
            missed: occurrence.missed,
            is_shown: shown.is_some() || self.is_before_the_cursor(occurrence.due, effects),
        };
        // A snooze from a zone further east can end before the occurrence is due here.
        let snooze = occurrence.snooze.filter(|snooze| ring.is_shown && snooze.was_due || self.at(snooze.until) > due);
        let Some(snooze) = snooze else { return timeline.apart.push(ring) };
        let until = self.at(snooze.until);
        let was_told_since = shown.is_some_and(|shown| shown.told_at >= until);
        let is_shown = was_told_since || self.is_before_the_cursor(snooze.until, effects);
        if snooze.was_due && (ring.is_shown || due <= now) {
            timeline.apart.push(Ring { rings: ring.due, is_shown: true, ..ring });
            timeline.apart.push(Ring { rings: until, cause: Cause::Again, missed: 0, is_shown, ..ring });
        } else {
            timeline.apart.push(Ring { rings: until, cause: Cause::Postponed, is_shown, ..ring });
        }
        if snooze.passes_over {
            timeline.holes.push(due..=until);
        }
    }

    /// Whether a ring that is not the calendar's has had its turn on this machine.
    pub(super) fn is_before_the_cursor(&self, time: Moment, effects: &Effects) -> bool {
        let at = self.at(time);
        if Some(at) < effects.shown_before {
            return true;
        }
        let Some(shown) = self.delivery.shown else { return false };
        // A `done` that is entered late can give a next time that is before the cursor, and has never been shown.
        if effects.counted_by.is_some_and(|serial| serial.counter >= shown.told_at.timestamp()) {
            return false;
        }
        match time {
            Moment::Instant(_) => at <= shown.through,
            // The time of a one-off may have been set after a flight west.
            Moment::Wall(wall) => wall <= shown.through_wall && (self.schedule.is_series() || at <= shown.through),
        }
    }

    /// The last instant of the calendar that has had its turn on this machine.
    fn cursor(&self, effects: &Effects) -> Option<Instant> {
        let own = self.delivery.shown.map(|shown| {
            if self.schedule.goes_by_the_clock() { self.zone.instant(shown.through_wall) } else { shown.through }
        });
        own.max(effects.shown_before.map(|before| before - SECOND))
    }

    /// A snooze never cancels a later occurrence. If one rings before the snooze ends, it takes its place.
    fn drop_replaced_snoozes(&self, timeline: &mut Timeline) {
        let mut index = 0;
        while let Some(ring) = timeline.apart.get(index).copied() {
            let is_replaced = ring.cause != Cause::Due && {
                let mut meanwhile = timeline.rings(self, ring.due + SECOND).take_while(|next| next.rings <= ring.rings);
                meanwhile.any(|next| next.due > ring.due && next.scheduled != ring.scheduled)
            };
            if is_replaced {
                timeline.apart.remove(index);
            } else {
                index += 1;
            }
        }
    }

    fn last_shown(&self, timeline: &Timeline, effects: &Effects) -> Option<Ring> {
        let apart = timeline.apart.iter().copied().rfind(|ring| ring.is_shown);
        let on_calendar = self.cursor(effects).and_then(|end| timeline.last_on_calendar(self, Instant::MIN_UTC..=end));
        let on_calendar = on_calendar.map(|ring| match self.delivery.shown {
            Some(shown) if shown.due_moment == ring.due_moment => Ring { due: shown.due, is_shown: true, ..ring },
            _ => Ring { is_shown: true, ..ring },
        });
        apart.into_iter().chain(on_calendar).max_by_key(|ring| (ring.rings, ring.due))
    }

    fn waiting_for(&self, ring: Ring, snoozes: &[Ring]) -> Waiting {
        let snoozed_until = snoozes.iter().find(|snooze| snooze.scheduled == ring.scheduled).map(|snooze| snooze.rings);
        let (told_at, nags) = match self.delivery.shown {
            Some(shown) if shown.due_moment == ring.due_moment => (shown.told_at, shown.nags),
            Some(other) => (other.told_at.max(ring.rings), 0),
            None => (ring.rings, 0),
        };
        Waiting { ring, due: ring.due, told_at, nags, snoozed_until }
    }

    /// The latest ring on a timeline that is of an earlier occurrence, if the series is monthly or rarer.
    fn rare_one_before(&self, later: &Ring, timeline: &Timeline) -> Option<Ring> {
        if !self.schedule.is_series() || !self.schedule.is_rare() || self.origin.is_event {
            return None;
        }
        let apart = timeline.apart.iter().copied().filter(|ring| ring.due < later.due && ring.rings < later.rings);
        let on_calendar = timeline.last_on_calendar(self, Instant::MIN_UTC..=later.due - SECOND);
        apart.chain(on_calendar).filter(|ring| ring.scheduled != later.scheduled).max_by_key(|ring| ring.due)
    }

    /// The due time of the unanswered occurrence that the waiting one has replaced, if the series is monthly or rarer.
    pub fn earlier_unanswered(&self) -> Option<Instant> {
        self.waiting().and(self.outlook.replaced).map(|ring| ring.due)
    }

    /// The same for any occurrence that is due, shown or not.
    pub fn unanswered_before(&self, ring: &Ring) -> Option<Instant> {
        let Some(waiting) = self.waiting().filter(|waiting| waiting.ring.scheduled != ring.scheduled) else {
            return self.earlier_unanswered().or(self.rare_one_before(ring, &self.outlook.timeline).map(|it| it.due));
        };
        let mut with_the_waiting_one = self.outlook.timeline.clone();
        with_the_waiting_one.apart.insert(0, waiting.ring);
        self.rare_one_before(ring, &with_the_waiting_one).map(|earlier| earlier.due)
    }

    fn drop_what_is_shown(&self, timeline: &mut Timeline, effects: &Effects) {
        timeline.apart.retain(|ring| !ring.is_shown);
        if timeline.opens.is_some() {
            timeline.opens = timeline.opens.max(self.cursor(effects).map(|cursor| cursor + SECOND));
        }
    }

    fn schedule_as_it_stands(&self, effects: &Effects) -> Option<Schedule> {
        let repeat = match self.schedule.repeat {
            Repeat::AfterDone(first, mut repeat) if effects.counts_from.is_some() => {
                repeat.left = repeat.left.map(|left| left.saturating_sub(effects.used.len() as u32));
                let last_answered = effects.used.last().map(|at| self.moment_at(*at));
                Repeat::AfterDone(self.due_after_done(effects).or(last_answered).unwrap_or(first), repeat)
            }
            Repeat::Never(_) | Repeat::NoDate if self.schedule.is_one_off() => {
                let only = effects.occurrences.get(&self.at(self.schedule.anchor()))?;
                Repeat::Never(Some(only.due).filter(|_| only.place == Place::Moved)?)
            }
            _ => return None,
        };
        Some(Schedule { repeat, ..self.schedule.clone() })
    }

    fn has_more_to_come(&self, now: Instant) -> bool {
        // `resume` can still bring back what a pause is about to pass over.
        self.outlook.first.is_some()
            || self.undated_ring().is_some()
            || self.outlook.unpaused.is_some() && self.pending().is_some()
            || self.heads_up_at(now).is_some()
    }

    /// What stands for the one occurrence of a reminder that has no date, until that is answered. It never rings.
    pub(super) fn undated_ring(&self) -> Option<Ring> {
        if !self.schedule().has_no_date() || self.timing.is_ended || self.outlook.effects.is_stopped() {
            return None;
        }
        let only = self.schedule.anchor().resolve(&self.zone);
        let is_open = self.outlook.effects.occurrences.get(&only.at).is_none_or(|it| it.status == Status::Open);
        Some(Ring::on_time(only)).filter(|_| is_open)
    }

    /// Whether it is active, and has no date.
    pub fn awaits_a_date(&self, now: Instant) -> bool {
        self.undated_ring().is_some() && self.state(now) == State::Active
    }

    pub fn state(&self, now: Instant) -> State {
        if self.outlook.effects.is_stopped() {
            State::Stopped
        } else if self.outlook.is_finished {
            State::Finished
        } else if self.outlook.effects.pauses.iter().any(|pause| pause.begins <= now && !pause.is_over(now)) {
            State::Paused
        } else {
            State::Active
        }
    }

    /// Whether it is active or paused.
    pub fn is_live(&self) -> bool {
        !self.outlook.is_finished && !self.outlook.effects.is_stopped()
    }

    pub fn waiting(&self) -> Option<Waiting> {
        self.outlook.waiting
    }

    pub fn last_done(&self) -> Option<Instant> {
        self.outlook.effects.last_done.map(|(at, _)| at)
    }

    /// Whether an occurrence has been shown and is neither answered nor put off.
    pub fn wants_attention(&self, now: Instant) -> bool {
        self.waiting().is_some() && self.state(now) == State::Active && self.snoozed_until().is_none()
    }

    /// Whether it wants attention, and the user was told so in the last day or is held up by it.
    pub fn is_pressing(&self, now: Instant) -> bool {
        let is_fresh = self.waiting().is_some_and(|waiting| now - waiting.told_at < DAY);
        self.wants_attention(now) && (is_fresh || self.is_nagging(now) || self.schedule.after_done().is_some())
    }

    /// Whether it is active, and the next tick would show it.
    pub fn is_overdue(&self, now: Instant) -> bool {
        self.state(now) == State::Active && self.next().is_some_and(|next| next <= now)
    }

    /// The rings that have not been shown, from an instant on.
    pub(super) fn rings(&self, from: Instant) -> impl Iterator<Item = Ring> {
        self.outlook.timeline.rings(self, from)
    }

    /// The first ring of each occurrence that has not been shown, as if no pause were ahead.
    pub(super) fn unpaused_rings(&self, from: Instant) -> impl Iterator<Item = Ring> {
        self.outlook.unpaused().rings(self, from).filter(Ring::is_first)
    }

    /// The rings of the occurrences that are not due yet.
    pub(super) fn rings_ahead(&self, now: Instant) -> impl Iterator<Item = Ring> {
        self.rings(now + SECOND).filter(move |ring| ring.is_first() && ring.due > now)
    }

    /// When it will next ring, which is in the past if it is overdue.
    pub fn next(&self) -> Option<Instant> {
        self.outlook.first.map(|ring| ring.rings)
    }

    /// The first occurrence that has not been shown, overdue or not.
    pub fn pending(&self) -> Option<Ring> {
        self.unpaused_rings(Instant::MIN_UTC).next()
    }

    /// The first occurrence that is not due yet. Under a pause with no end, it is the one that would come if the pause
    /// ended now.
    pub(super) fn coming(&self, now: Instant) -> Option<Ring> {
        self.rings_ahead(now).next().or_else(|| self.unpaused_rings(now + SECOND).find(|ring| ring.due > now))
    }

    /// The rings whose time has come.
    pub(super) fn overdue(&self, now: Instant) -> Option<Overdue> {
        let first = self.outlook.first.filter(|first| first.rings <= now)?;
        run(first.rings..=now, |from| self.rings(from))
    }

    /// The occurrences that are due and have not been shown: overdue, or kept back by a snooze or a pause.
    pub(super) fn unshown(&self, now: Instant) -> Option<Overdue> {
        // Of what a pause passes over, only what it would keep can still be answered.
        let timeline = if self.schedule.is_rare() { self.outlook.unpaused() } else { &self.outlook.timeline };
        let overdue = run(Instant::MIN_UTC..=now, |from| timeline.rings(self, from).filter(Ring::is_first));
        let mut kept_back = self.outlook.unpaused().apart.iter().chain(&self.outlook.snoozes);
        overdue
            .or(kept_back.rfind(|ring| ring.is_first() && ring.due <= now && ring.rings > now).map(|it| (*it).into()))
    }

    /// The latest occurrence that is due and unanswered, shown or not.
    pub(super) fn current(&self, now: Instant) -> Option<Overdue> {
        self.unshown(now).or(self.waiting().map(|waiting| Overdue { missed: 0, ..waiting.ring.into() }))
    }

    /// The scheduled time of the latest occurrence that has had its turn.
    pub fn last_turn(&self, now: Instant) -> Option<Moment> {
        let effects = &self.outlook.effects;
        let answered = effects.occurrences.range(..=now).rev().map(|(_, occurrence)| occurrence);
        let answered = answered.filter(|it| it.status != Status::Open && self.at(it.due) <= now).map(|it| it.scheduled);
        let waiting = self.waiting().map(|waiting| waiting.ring.scheduled);
        let shown = self.delivery.shown.map(|shown| shown.due_moment);
        let shown = shown.filter(|due| self.schedule.has(self.at(*due), &self.zone));
        answered.take(1).chain(waiting).chain(shown).max_by_key(|time| self.at(*time))
    }

    /// Which anniversary is waiting, or else is next.
    pub fn anniversary(&self) -> Option<i32> {
        self.schedule.since?;
        let due = self.waiting().map(|waiting| waiting.due).or_else(|| Some(self.pending()?.due))?;
        self.schedule.years_at(due, &self.zone)
    }

    /// The times at which it will really ring from an instant on.
    pub fn forecast(&self, from: Instant) -> impl Iterator<Item = Instant> {
        // A held occurrence can ring with the next one, as one notification.
        let mut previous = None;
        self.rings(from).map(|ring| ring.rings).filter(move |at| previous.replace(*at) != Some(*at))
    }

    /// The forecast, after the latest occurrence that is overdue.
    pub fn upcoming(&self, now: Instant) -> impl Iterator<Item = Instant> {
        self.overdue(now).map(|overdue| overdue.last.rings).into_iter().chain(self.forecast(now + SECOND))
    }

    /// Every stretch with an end in which the calendar's own occurrences do not ring.
    pub fn silences(&self) -> impl Iterator<Item = Stretch> {
        self.outlook.timeline.holes.iter().filter(|hole| *hole.end() < Instant::MAX_UTC).cloned()
    }

    /// The first coming time at which the calendar itself rings.
    pub fn goes_on_at(&self, now: Instant) -> Option<Instant> {
        self.outlook.timeline.rings(self, now + SECOND).on_calendar().next().map(|ring| ring.rings)
    }

    /// The coming times at which it rings that are not the calendar's own.
    pub fn rings_apart(&self, now: Instant) -> impl Iterator<Item = Instant> {
        self.outlook.timeline.apart.iter().map(|ring| ring.rings).filter(move |at| *at > now)
    }

    /// The end of the first snooze.
    pub fn snoozed_until(&self) -> Option<Instant> {
        self.outlook.snoozes.first().map(|snooze| snooze.rings)
    }

    /// The occurrences of a repeat that are still to ring at another time than their scheduled one, as (from, to).
    pub fn moves(&self) -> Vec<(Instant, Instant)> {
        let mut moves = Vec::new();
        for ring in self.outlook.unpaused().apart.iter().filter(|ring| ring.is_first()) {
            let scheduled = self.at(ring.scheduled);
            let is_moved = self.outlook.effects.occurrences.get(&scheduled).is_some_and(|it| it.place == Place::Moved);
            if is_moved && scheduled != ring.due && !self.schedule.is_one_off() {
                moves.push((scheduled, ring.due));
            }
        }
        moves
    }
}
