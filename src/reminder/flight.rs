//! What a change of the machine's zone does to a reminder, beyond what a traveller expects.

use super::{Reminder, State};
use crate::schedule::Moment;
use crate::zone::{DAY, Instant, SECOND, Zone};

/// A result of a change of zone that the user should hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZoneSurprise {
    /// A one-off keeps its time of day. It would have rung at this instant.
    Moved { from: Instant },
    /// The wait since the last occurrence, which was at this instant, has grown by half or more.
    LongGap { since: Instant },
}

impl Reminder {
    /// What is surprising about leaving the zone `left`, with the time at which the reminder now rings.
    pub fn surprise_on_leaving(&self, left: &Zone, now: Instant) -> Option<(Instant, ZoneSurprise)> {
        // A followed task gets its time in the new zone from its source.
        let is_a_followed_task = self.origin.followed_source().is_some() && !self.origin.is_event;
        if self.schedule.zone.is_some() || is_a_followed_task && self.schedule.is_one_off() {
            return None;
        }
        if let Some(due) = self.expired_one_off() {
            // A flight east can carry a one-off past its time, and past its expiry too.
            let from = left.instant(due.wall(&self.zone));
            let was_still_open = self.details.expire?.after(from, left)?.instant(left) > now;
            if !was_still_open || from == self.at(due) {
                return None;
            }
            return Some((self.at(due), ZoneSurprise::Moved { from }));
        }
        if self.state(now) != State::Active {
            return None;
        }
        let next = self.pending().filter(|next| next.rings > now)?;
        let Moment::Wall(wall) = next.due_moment else { return None };
        if self.schedule.is_one_off() {
            let from = left.instant(wall);
            if from == next.due {
                return None;
            }
            return Some((next.rings, ZoneSurprise::Moved { from }));
        }
        let last = self.last_occurrence(now.max(next.due - SECOND))?.wall(&self.zone);
        let since = left.instant(last);
        let usual_gap = wall - last;
        let real_gap = next.due - since;
        // No flight adds half to a wait of more than two days.
        if usual_gap > DAY * 2 || real_gap * 2 < usual_gap * 3 {
            return None;
        }
        Some((next.rings, ZoneSurprise::LongGap { since }))
    }
}
