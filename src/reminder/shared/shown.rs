//! The one occurrence that a task list shows of a reminder.

use crate::reminder::timeline::Cause;
use crate::reminder::{Reminder, State};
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
        let mut ahead = self.turns(Some(now + SECOND));
        let next = ahead.find(|turn| is_paused || turn.cause != Cause::Again && turn.due > now);
        let next = next.map(|turn| Showing {
            due: turn.rings,
            is_on_calendar: self.at(turn.key) == turn.rings,
            snoozed_until: None,
            lasts_until: Some(turn.rings),
        });
        let unshown = self.unshown(now).map(|run| (run.last.key, run.last.due));
        let current = unshown.or(self.waiting().map(|fired| (fired.key, fired.due)));
        let Some((key, due)) = current.filter(|_| !is_paused) else { return next };
        let snoozed_until = self.snoozed_until().filter(|until| *until > now);
        let since = snoozed_until.unwrap_or(due);
        let halfway = next.map(|next| since + (next.due - since) / 2);
        if halfway.is_some_and(|halfway| halfway <= now) {
            return next;
        }
        Some(Showing { due, is_on_calendar: self.at(key) == due, snoozed_until, lasts_until: halfway })
    }
}
