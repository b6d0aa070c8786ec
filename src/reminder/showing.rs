//! The one occurrence that a task list shows of a reminder.

use super::{Reminder, State};
use crate::zone::{Instant, SECOND};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Showing {
    pub due: Instant,
    /// It is at its scheduled time, so a rule can go on from it.
    pub is_on_calendar: bool,
    pub snoozed_until: Option<Instant>,
    /// When another may be shown, though nobody does anything.
    pub lasts_until: Option<Instant>,
}

impl Reminder {
    /// An occurrence that is due is shown until it is answered, or until halfway to the next.
    pub fn showing(&self, now: Instant) -> Option<Showing> {
        let is_paused = self.state(now) == State::Paused;
        let next = if is_paused { self.rings(now + SECOND).next() } else { self.rings_ahead(now).next() };
        let next = next.map(|ring| Showing {
            due: ring.rings,
            is_on_calendar: self.at(ring.scheduled) == ring.rings,
            snoozed_until: None,
            lasts_until: Some(ring.rings),
        });
        let current = match self.current(now) {
            Some(current) if !is_paused => current.last,
            _ => return next,
        };
        // A snooze that the next occurrence is going to replace must not hide that one from a phone.
        let snoozed_until = self.snoozed_until().filter(|until| *until > now);
        if next.is_some_and(|next| Some(next.due) <= snoozed_until) {
            return next;
        }
        let since = snoozed_until.unwrap_or(current.due);
        let halfway = next.map(|next| since + (next.due - since) / 2);
        if halfway.is_some_and(|halfway| halfway <= now) {
            return next;
        }
        let due = self.at(current.due_moment);
        Some(Showing { due, is_on_calendar: self.at(current.scheduled) == due, snoozed_until, lasts_until: halfway })
    }
}
