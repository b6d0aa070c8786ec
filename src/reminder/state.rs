//! Questions about a reminder as it is now: its state, and which occurrence is waiting or overdue.

use serde::Serialize;

use super::effects::Resolution;
use super::timeline::rings_within;
use super::{Overdue, Reminder, Ring, Waiting};
use crate::schedule::Moment;
use crate::zone::{DAY, Instant};

/// The state of a reminder, as the user sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Paused,
    Stopped,
    Finished,
}

serde_plain::derive_display_from_serialize!(State);

impl Reminder {
    pub fn state(&self, now: Instant) -> State {
        if self.derived.effects.is_stopped() {
            State::Stopped
        } else if self.derived.is_finished {
            State::Finished
        } else if self.pause_at(now).is_some() {
            State::Paused
        } else {
            State::Active
        }
    }

    /// Whether it is active or paused.
    pub fn is_live(&self) -> bool {
        !self.derived.is_finished && !self.derived.effects.is_stopped()
    }

    pub fn waiting(&self) -> Option<Waiting> {
        self.derived.waiting
    }

    /// The latest ring of the waiting occurrence.
    pub(super) fn waiting_ring(&self) -> Option<Ring> {
        Some(self.waiting()?.ring)
    }

    pub fn last_done(&self) -> Option<Instant> {
        let (at, _) = self.derived.effects.last_done?;
        Some(at)
    }

    /// The end of the first snooze.
    pub fn snoozed_until(&self) -> Option<Instant> {
        Some(self.derived.snoozes.first()?.rings)
    }

    /// Whether an occurrence has been shown and is neither answered nor snoozed.
    pub fn wants_attention(&self, now: Instant) -> bool {
        self.waiting().is_some() && self.state(now) == State::Active && self.snoozed_until().is_none()
    }

    /// The due time of what is waiting, if that wants attention.
    pub fn wants_attention_since(&self, now: Instant) -> Option<Instant> {
        if self.wants_attention(now) { Some(self.waiting()?.due) } else { None }
    }

    /// Whether it wants attention, and also was shown in the last day, is nagging, or cannot go on until it is done.
    pub fn is_pressing(&self, now: Instant) -> bool {
        let is_fresh = self.waiting().is_some_and(|waiting| now - waiting.shown_at < DAY);
        self.wants_attention(now) && (is_fresh || self.is_nagging(now) || self.schedule.after_done().is_some())
    }

    /// Whether it is active, and the next tick would show it.
    pub fn is_overdue(&self, now: Instant) -> bool {
        self.state(now) == State::Active && self.next().is_some_and(|next| next <= now)
    }

    /// Whether it is active, and has no date.
    pub fn awaits_a_date(&self, now: Instant) -> bool {
        self.undated_ring().is_some() && self.state(now) == State::Active
    }

    /// A stand-in for the one occurrence of a reminder that has no date, so that it can be answered. It never rings.
    pub(super) fn undated_ring(&self) -> Option<Ring> {
        let effects = &self.derived.effects;
        if !self.schedule().has_no_date() || self.timing.is_ended || effects.is_stopped() {
            return None;
        }
        let only = self.schedule.anchor().resolve(&self.zone);
        match effects.resolution_at(only.at) {
            None | Some(Resolution::Open) => Some(Ring::on_time(only)),
            Some(_) => None,
        }
    }

    /// The rings whose time has come and that have not been shown.
    pub(super) fn overdue(&self, now: Instant) -> Option<Overdue> {
        let first = self.next()?;
        if first > now {
            return None;
        }
        rings_within(first..=now, |from| self.rings(from))
    }

    /// The occurrences that are due and have never been shown: overdue, or kept back by a snooze or a pause.
    pub(super) fn unshown(&self, now: Instant) -> Option<Overdue> {
        // A pause holds the occurrences of a rare reminder, so they can be answered. It drops those of a frequent one.
        let timeline = if self.schedule.is_rare() { self.derived.unpaused() } else { &self.derived.timeline };
        let overdue = rings_within(Instant::MIN_UTC..=now, |from| timeline.rings(self, from).filter(Ring::is_first));
        if overdue.is_some() {
            return overdue;
        }
        let mut off_calendar = self.derived.unpaused().off_calendar.iter().chain(&self.derived.snoozes);
        let kept_back = off_calendar.rfind(|ring| ring.is_first() && ring.due <= now && ring.rings > now)?;
        Some(Overdue::from(*kept_back))
    }

    /// The latest occurrence that is due and unanswered, shown or not.
    pub(super) fn current(&self, now: Instant) -> Option<Overdue> {
        self.unshown(now).or(self.waiting().map(Waiting::alone))
    }

    /// The same as `current`, without the unshown occurrences before it.
    pub(super) fn current_ring(&self, now: Instant) -> Option<Ring> {
        Some(self.current(now)?.last)
    }

    /// The due time of the unanswered occurrence that the waiting one has replaced, if the series is monthly or rarer.
    pub fn earlier_unanswered(&self) -> Option<Instant> {
        let replaced = self.waiting().and(self.derived.replaced)?;
        Some(replaced.due)
    }

    /// The same as `earlier_unanswered`, for any occurrence that is due, shown or not.
    pub fn unanswered_before(&self, ring: &Ring) -> Option<Instant> {
        let earlier = match self.waiting_ring() {
            Some(waiting) if waiting.scheduled != ring.scheduled => {
                let mut with_the_waiting_one = self.derived.timeline.clone();
                with_the_waiting_one.off_calendar.insert(0, waiting);
                self.rare_one_before(ring, &with_the_waiting_one)
            }
            _ if self.earlier_unanswered().is_some() => self.derived.replaced,
            _ => self.rare_one_before(ring, &self.derived.timeline),
        };
        Some(earlier?.due)
    }

    /// The scheduled time of the latest occurrence that has been shown, or has come and is answered.
    pub fn last_occurrence(&self, now: Instant) -> Option<Moment> {
        let answered = self.last_answered(now);
        let waiting = self.waiting_ring().map(|ring| ring.scheduled);
        let shown = match self.delivery.shown {
            Some(shown) if self.schedule.has(self.at(shown.due_moment), &self.zone) => Some(shown.due_moment),
            _ => None,
        };
        [answered, waiting, shown].into_iter().flatten().max_by_key(|time| self.at(*time))
    }

    fn last_answered(&self, now: Instant) -> Option<Moment> {
        for (_, occurrence) in self.derived.effects.occurrences.range(..=now).rev() {
            if !occurrence.is_open() && self.at(occurrence.due) <= now {
                return Some(occurrence.scheduled);
            }
        }
        None
    }

    /// Which anniversary is waiting, or else is next.
    pub fn anniversary(&self) -> Option<i32> {
        self.schedule.since?;
        let due = match self.waiting() {
            Some(waiting) => waiting.due,
            None => self.pending()?.due,
        };
        self.schedule.years_at(due, &self.zone)
    }
}
