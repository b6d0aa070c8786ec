//! Deriving what is waiting and what is to come. Both follow from the definition and the ledger. The delivery only says
//! how far along the timeline this machine has got.

use super::effects::Effects;
use super::timeline::Timeline;
use super::{Overdue, Reminder, Ring};
use crate::schedule::{Repeat, Schedule};
use crate::zone::{Instant, SECOND};

/// All that `Reminder::derive` works out. None of it is stored.
#[derive(Clone, Debug, Default)]
pub(super) struct Derived {
    pub derived_at: Instant,
    pub effects: Effects,
    /// The schedule as it stands, where answers have made that differ from the one that was set.
    pub schedule: Option<Box<Schedule>>,
    /// The rings that have not been shown.
    pub timeline: Timeline,
    /// The timeline as it would be if the pause that is not over were called off. It is `None` without such a pause.
    unpaused: Option<Box<Timeline>>,
    /// The snoozes that have not rung, even those that a later occurrence is going to replace.
    pub snoozes: Vec<Ring>,
    pub waiting: Option<Waiting>,
    /// For a rare series, the unanswered occurrence before the one that was shown last.
    pub replaced: Option<Ring>,
    /// The first ring of `timeline`.
    pub first: Option<Ring>,
    pub is_finished: bool,
}

/// An occurrence that was shown and is not answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiting {
    /// Its latest ring.
    pub ring: Ring,
    pub due: Instant,
    /// When it was last shown.
    pub shown_at: Instant,
    pub nags: u32,
    pub snoozed_until: Option<Instant>,
}

impl Derived {
    /// The rings that have not been shown, as if no pause were in force or ahead.
    pub(super) fn unpaused(&self) -> &Timeline {
        self.unpaused.as_deref().unwrap_or(&self.timeline)
    }
}

impl Waiting {
    /// The occurrence alone. Its notification has already reported those that were missed before it.
    pub(super) fn alone(self) -> Overdue {
        Overdue { first: self.ring, last: self.ring, missed: 0 }
    }
}

impl Reminder {
    /// Works out the state of the reminder at `now` from its definition, its ledger and its delivery.
    ///
    /// 1. `replay` adds up the answers, and `lay_out` turns them into a timeline of all the rings that are not over.
    /// 2. Pauses take rings off the timeline, and so do later occurrences that replace a snooze.
    /// 3. The delivery's cursor cuts the timeline in two. The last ring before the cut is the waiting occurrence, and
    ///    the rings after it are those that ticks still have to show.
    /// 4. What has expired is dropped from both sides.
    ///
    /// For example, a pill is due daily at 9:00 and Sunday's is done. Ticks have shown Monday's and Tuesday's, and the
    /// user has snoozed Tuesday's until 9:30. On Tuesday at 9:10:
    ///
    /// ```text
    /// laid out   Tue 9:00 (shown) | Tue 9:30 (again), Wed 9:00, Thu 9:00, ...
    /// waiting    Tue 9:00, snoozed until 9:30
    /// timeline   Tue 9:30, Wed 9:00, Thu 9:00, ...
    /// ```
    ///
    /// The bar is the cursor. Monday's is gone, because the snooze answered a later occurrence. The record has it as
    /// missed.
    ///
    /// Each step that depends on `now` notes in `changes_at` when it would come out differently. The result holds until
    /// then, and the store wakes the reminder at that time.
    pub(super) fn derive(&mut self, now: Instant) {
        // Under a clock that has been set back, all stays as it was until `take_back` has seen the whole ledger.
        let now = now.max(self.delivery.changed_at);
        let mut effects = self.replay(now);
        let mut timeline = self.lay_out(&mut effects, now);
        let mut snoozes = timeline.unshown_snoozes();

        let mut unpaused = self.apply_pauses(&mut timeline, &mut snoozes, &mut effects, now);
        self.drop_replaced_snoozes(&mut timeline);

        let mut waiting = None;
        let mut replaced = None;
        let shown = self.last_shown(&timeline, &effects).or_else(|| self.unanswered_heads_up(&timeline, &effects));
        if let Some(ring) = shown {
            replaced = self.rare_one_before(&ring, &timeline);
            waiting = self.unless_expired(self.waiting_for(ring, &snoozes), &timeline, &mut effects, now);
            snoozes.retain(|snooze| snooze.due >= ring.due);
        }
        self.drop_what_is_shown(&mut timeline, &effects);

        // An overdue occurrence that has expired unshown has still replaced the one that was waiting.
        if self.drop_what_has_expired(&mut timeline, &mut effects, now) {
            waiting = None;
            snoozes.retain(|snooze| snooze.due > now);
        }
        let may_wait_again = match &mut unpaused {
            Some(unpaused) => self.trim_unpaused(unpaused, &mut effects, now),
            None => false,
        };
        self.derived = Derived {
            derived_at: now,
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
        // This comes last, because `has_more_to_come` reads the fields above.
        self.derived.is_finished = waiting.is_none() && !may_wait_again && !self.has_more_to_come(now);
    }

    /// Takes the paused rings off the timeline. Returns the timeline as it was before the first pause that is not
    /// over, if there is such a pause.
    fn apply_pauses(
        &self,
        timeline: &mut Timeline,
        snoozes: &mut Vec<Ring>,
        effects: &mut Effects,
        now: Instant,
    ) -> Option<Box<Timeline>> {
        let mut unpaused = None;
        for pause in effects.pauses.clone() {
            if !pause.is_over(now) {
                if unpaused.is_none() {
                    unpaused = Some(Box::new(timeline.clone()));
                }
                if let Some(until) = pause.until {
                    effects.change_at(until);
                }
            }
            self.pass_over(timeline, &pause, effects);
            // Until a pause has an end, it is not known which of its snoozes it drops.
            if pause.until.is_some() {
                snoozes.retain(|snooze| timeline.has_unshown_ring_of(snooze.scheduled));
            }
        }
        unpaused
    }

    /// Takes off the unpaused timeline what `derive` takes off the real one, and says whether it had a shown ring.
    ///
    /// Another machine's pause can cover an occurrence that was shown here. That may wait again when the pause ends,
    /// so the reminder is not finished.
    fn trim_unpaused(&self, unpaused: &mut Timeline, effects: &mut Effects, now: Instant) -> bool {
        self.drop_replaced_snoozes(unpaused);
        let has_a_shown_ring = self.last_shown(unpaused, effects).is_some();
        self.drop_what_is_shown(unpaused, effects);
        // What a pause holds for a rare reminder rings when the pause ends, so it does not expire meanwhile.
        if !self.schedule.is_rare() {
            self.drop_what_has_expired(unpaused, effects, now);
        }
        has_a_shown_ring
    }

    /// Drops each snooze that would end at or after the ring of a later occurrence, which then takes its place.
    fn drop_replaced_snoozes(&self, timeline: &mut Timeline) {
        let mut index = 0;
        while let Some(ring) = timeline.off_calendar.get(index) {
            if ring.is_snooze() && self.is_overtaken(ring, timeline) {
                timeline.off_calendar.remove(index);
            } else {
                index += 1;
            }
        }
    }

    fn is_overtaken(&self, snooze: &Ring, timeline: &Timeline) -> bool {
        let mut meanwhile = timeline.rings(self, snooze.due + SECOND).take_while(|ring| ring.rings <= snooze.rings);
        meanwhile.any(|ring| ring.due > snooze.due && ring.scheduled != snooze.scheduled)
    }

    /// The instant up to which the calendar counts as shown on this machine.
    fn cursor(&self, effects: &Effects) -> Option<Instant> {
        let own = match self.delivery.shown {
            Some(shown) if self.schedule.goes_by_the_clock() => Some(self.zone.instant(shown.through_wall)),
            Some(shown) => Some(shown.through),
            None => None,
        };
        own.max(effects.shown_before.map(|before| before - SECOND))
    }

    /// The latest ring of a timeline that has been shown, on the calendar or off it.
    fn last_shown(&self, timeline: &Timeline, effects: &Effects) -> Option<Ring> {
        let off_calendar = timeline.off_calendar.iter().copied().rfind(|ring| ring.is_shown);
        let on_calendar = self.last_shown_on_calendar(timeline, effects);
        off_calendar.into_iter().chain(on_calendar).max_by_key(Ring::order)
    }

    fn last_shown_on_calendar(&self, timeline: &Timeline, effects: &Effects) -> Option<Ring> {
        let mut ring = timeline.last_on_calendar(self, Instant::MIN_UTC..=self.cursor(effects)?)?;
        ring.is_shown = true;
        if let Some(shown) = self.delivery.shown_for(ring.due_moment) {
            ring.due = shown.due;
        }
        Some(ring)
    }

    fn waiting_for(&self, ring: Ring, snoozes: &[Ring]) -> Waiting {
        let snooze = snoozes.iter().find(|snooze| snooze.scheduled == ring.scheduled);
        let (shown_at, nags) = match self.delivery.shown {
            Some(shown) if shown.due_moment == ring.due_moment => (shown.shown_at, shown.nags),
            Some(other) => (other.shown_at.max(ring.rings), 0),
            None => (ring.rings, 0),
        };
        Waiting { ring, due: ring.due, shown_at, nags, snoozed_until: snooze.map(|snooze| snooze.rings) }
    }

    /// For a series that is monthly or rarer, the latest unanswered occurrence before `later` on a timeline. It is
    /// worth a mention, since last month's rent is still to be paid when this month's falls due.
    pub(super) fn rare_one_before(&self, later: &Ring, timeline: &Timeline) -> Option<Ring> {
        if !self.schedule.is_series() || !self.schedule.is_rare() || self.origin.is_event {
            return None;
        }
        let off_calendar =
            timeline.off_calendar.iter().filter(|ring| ring.due < later.due && ring.rings <= later.rings);
        let on_calendar = timeline.last_on_calendar(self, Instant::MIN_UTC..=later.due - SECOND);
        let earlier = off_calendar.copied().chain(on_calendar);
        earlier.filter(|ring| ring.scheduled != later.scheduled).max_by_key(|ring| ring.due)
    }

    fn drop_what_is_shown(&self, timeline: &mut Timeline, effects: &Effects) {
        timeline.off_calendar.retain(|ring| !ring.is_shown);
        if let Some(opens) = timeline.opens
            && let Some(cursor) = self.cursor(effects)
        {
            timeline.opens = Some(opens.max(cursor + SECOND));
        }
    }

    /// The schedule of an answered repeat after done, or of a moved one-off. Any other stands as it was set.
    fn schedule_as_it_stands(&self, effects: &Effects) -> Option<Schedule> {
        let repeat = match self.schedule.repeat {
            Repeat::AfterDone(first, mut repeat) if effects.counts_from.is_some() => {
                repeat.left = repeat.left.map(|left| left.saturating_sub(effects.used.len() as u32));
                let last_answered = effects.used.last().map(|at| self.moment_at(*at));
                let due = self.due_after_done(effects).or(last_answered).unwrap_or(first);
                Repeat::AfterDone(due, repeat)
            }
            Repeat::Never(_) | Repeat::NoDate if self.schedule.is_one_off() => {
                let only = effects.occurrences.get(&self.at(self.schedule.anchor()))?;
                if !only.is_moved() {
                    return None;
                }
                Repeat::Never(only.due)
            }
            _ => return None,
        };
        Some(Schedule { repeat, ..self.schedule.clone() })
    }

    fn has_more_to_come(&self, now: Instant) -> bool {
        self.derived.first.is_some()
            || self.undated_ring().is_some()
            // `resume` can still bring back what a pause is about to pass over.
            || (self.derived.unpaused.is_some() && self.pending().is_some())
            || self.heads_up_at(now).is_some()
    }
}
