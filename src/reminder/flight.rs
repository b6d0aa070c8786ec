//! What a change of the machine's zone does to a reminder, beyond what a traveller expects.

use super::{Reminder, State};
use crate::schedule::Moment;
use crate::zone::{DAY, Instant, SECOND, Zone};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upset {
    /// A one-off keeps its time of day. It would have rung at this instant.
    Moved { from: Instant },
    /// The wait since the last occurrence, which was at this instant, has grown by half or more.
    LongGap { since: Instant },
}

impl Reminder {
    /// With the time at which it next rings. `left` is the zone that the machine had before.
    pub fn upset_by_leaving(&self, left: &Zone, now: Instant) -> Option<(Instant, Upset)> {
        if self.schedule.zone.is_some() {
            return None;
        }
        if let Some(due) = self.expired_one_off() {
            let from = left.instant(due.wall(&self.zone));
            let was_still_open = self.details.expire?.after(from, left)?.instant(left) > now;
            return Some((self.at(due), Upset::Moved { from })).filter(|_| was_still_open && from != self.at(due));
        }
        if self.state(now) != State::Active {
            return None;
        }
        let next = self.pending().filter(|next| next.rings > now)?;
        let Moment::Wall(wall) = next.due_moment else { return None };
        if self.schedule.is_one_off() {
            let from = left.instant(wall);
            return Some((next.rings, Upset::Moved { from })).filter(|_| from != next.due);
        }
        let last = self.last_turn(now.max(next.due - SECOND))?.wall(&self.zone);
        let (usual_gap, since) = (wall - last, left.instant(last));
        // No flight adds half to a longer wait than this.
        if usual_gap > DAY * 2 || (next.due - since) * 2 < usual_gap * 3 {
            return None;
        }
        Some((next.rings, Upset::LongGap { since }))
    }
}
