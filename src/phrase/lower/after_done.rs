//! A repeat that counts from each `done`.

use super::{Lowered, Lowering, at};
use crate::phrase::Previous;
use crate::phrase::tree::Point;
use crate::schedule::{Moment, Repeat, Schedule, Span};
use crate::zone::Instant;

impl Lowering<'_> {
    pub(super) fn after_done(&mut self, length: Span, first: &Point) -> Lowered<Schedule> {
        if first.times.len() > 1 || first.days.as_ref().is_some_and(|days| !days.value.is_single()) {
            return Err(self.whole("a repeat after done has one start and one time of day").hint("keep one"));
        }
        let from = self.previous.and_then(count_began).unwrap_or(self.now);
        let due = if first.days.is_some() || length.seconds > 0 && !first.times.is_empty() {
            let due = self.once(first, self.today)?[0];
            self.start.named = first.days.as_ref().map(|_| due.instant(&self.zone));
            Some(due)
        } else if length.seconds > 0 {
            length
                .after(from, &self.zone)
                .filter(|due| due.instant(&self.zone) > self.now)
                .or(length.after(self.now, &self.zone))
        } else {
            let offset = if first.times.is_empty() { self.usual_time() } else { self.offsets(&first.times)?[0] };
            // A count that an edit shortens to less than has passed is due at its next time of day.
            let days = length
                .after_date(self.zone.wall(from).date())
                .into_iter()
                .flat_map(|day| day.max(self.today).iter_days());
            days.map(|day| at(day, offset)).find(|wall| self.is_coming(*wall)).map(Moment::Wall)
        };
        Ok(Repeat::AfterDone(due.ok_or_else(|| self.too_far())?, length).into())
    }
}

/// When the count of a repeat after done last began.
fn count_began(Previous { schedule, zone, .. }: Previous) -> Option<Instant> {
    schedule.after_done()?.before(schedule.anchor().instant(zone), zone)
}
