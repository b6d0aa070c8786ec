//! The one occurrence that a task list shows of a reminder.

use super::{Reminder, Ring, State};
use crate::zone::{Instant, SECOND};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedOccurrence {
    pub due: Instant,
    /// It is at its scheduled time, so a rule can go on from it.
    pub is_on_calendar: bool,
    pub snoozed_until: Option<Instant>,
    /// When the list may have to show another occurrence, even if nobody does anything.
    pub lasts_until: Option<Instant>,
}

impl Reminder {
    /// The occurrence for a task list. One that is due stays there until it is answered, or until halfway to the next.
    pub fn listed_occurrence(&self, now: Instant) -> Option<ListedOccurrence> {
        if self.state(now) == State::Paused {
            return Some(self.listed_ahead(self.rings(now + SECOND).next()?));
        }
        let next = self.rings_ahead(now).next().map(|ring| self.listed_ahead(ring));
        let Some(current) = self.current_ring(now) else { return next };
        let snoozed_until = self.snoozed_until().filter(|until| *until > now);
        let mut lasts_until = None;
        if let Some(next) = next {
            // A snooze that the next occurrence is going to replace must not hide that one from a phone.
            let replaces_the_snooze = Some(next.due) <= snoozed_until;
            let since = snoozed_until.unwrap_or(current.due);
            let halfway = since + (next.due - since) / 2;
            if replaces_the_snooze || halfway <= now {
                return Some(next);
            }
            lasts_until = Some(halfway);
        }
        let due = self.at(current.due_moment);
        Some(ListedOccurrence { due, is_on_calendar: self.at(current.scheduled) == due, snoozed_until, lasts_until })
    }

    fn listed_ahead(&self, ring: Ring) -> ListedOccurrence {
        ListedOccurrence {
            due: ring.rings,
            is_on_calendar: self.at(ring.scheduled) == ring.rings,
            snoozed_until: None,
            lasts_until: Some(ring.rings),
        }
    }
}
