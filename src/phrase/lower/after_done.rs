//! A repeat that counts from each `done`.

use super::{Lowered, Lowering, at};
use crate::base::english;
use crate::phrase::Previous;
use crate::phrase::tree::{Day, Days, Point, Which};
use crate::schedule::{AfterDone, Moment, Repeat, Schedule};
use crate::zone::Instant;

impl Lowering<'_> {
    pub(super) fn after_done(&mut self, mut repeat: AfterDone, first: &Point, is_endless: bool) -> Lowered<Schedule> {
        if let Some(old) = self.previous.and_then(|previous| previous.schedule.after_done()) {
            repeat.left = repeat.left.or(old.left.filter(|left| *left > 0 && !is_endless));
            if repeat.weekdays.is_empty() && !old.weekdays.is_empty() {
                self.note("the old schedule waited for a weekday, and the new one does not".into());
            }
        }
        let length = repeat.length;
        if length.seconds > 0 && !repeat.weekdays.is_empty() {
            return Err(self.whole("a repeat in hours does not keep to weekdays").hint("use days or weeks"));
        }
        if first.times.len() > 1 || first.days.as_ref().is_some_and(|days| !days.value.is_single()) {
            return Err(self.whole("a repeat after done has one start and one time of day").hint("keep one"));
        }
        let from = self.previous.and_then(count_began).unwrap_or(self.now);
        let due = if first.days.is_some() || length.seconds > 0 && !first.times.is_empty() {
            let due = self.once(first, self.today)?[0];
            if let Some(days @ Days { value: Day::Weekdays(weekdays, Which::Bare), .. }) = &first.days {
                let any = format!("a {}", english::weekday(weekdays[0]));
                self.note_reading(&days.bytes, "the first time only", "each time", &any);
            }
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
            let soonest = length.before_date(self.today).unwrap_or(self.today).max(self.zone.wall(from).date());
            let days = repeat.days_after(soonest);
            days.map(|day| at(day, offset)).find(|wall| self.is_coming(*wall)).map(Moment::Wall)
        };
        Ok(Repeat::AfterDone(due.ok_or_else(|| self.too_far())?, repeat).into())
    }
}

/// When the count of a repeat after done last began.
fn count_began(Previous { schedule, zone, .. }: Previous) -> Option<Instant> {
    schedule.after_done()?.length.before(schedule.anchor().instant(zone), zone)
}
