//! A repeat that counts from each `done`.

use super::{Lowered, Lowering, at};
use crate::base::english;
use crate::phrase::Previous;
use crate::phrase::tree::{Day, Days, Point, Which};
use crate::schedule::{AfterDone, Moment, Repeat, Schedule};
use crate::zone::Instant;

/// What an edit does with the number of times that the old schedule had left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OldCount {
    Keep,
    Drop,
}
impl Lowering<'_> {
    /// Lowers a repeat after done. An edit keeps the number of times that are left, unless it gives another or
    /// "forever".
    pub(super) fn after_done(&mut self, mut repeat: AfterDone, first: &Point, count: OldCount) -> Lowered<Schedule> {
        if let Some(previous) = self.previous
            && let Some(old) = previous.schedule.after_done()
        {
            if count == OldCount::Keep && repeat.left.is_none() && old.left != Some(0) {
                repeat.left = old.left;
            }
            if repeat.weekdays.is_empty() && !old.weekdays.is_empty() {
                self.note("the old schedule waited for a weekday, and the new one does not".into());
            }
        }
        let length = repeat.length;
        if length.seconds > 0 && !repeat.weekdays.is_empty() {
            return Err(self.refuse_phrase("a repeat in hours does not keep to weekdays").hint("use days or weeks"));
        }
        if first.times.len() > 1 || first.days.as_ref().is_some_and(|days| !days.value.is_single()) {
            return Err(self.refuse_phrase("a repeat after done has one start and one time of day").hint("keep one"));
        }
        let due = self.first_due_after_done(repeat, first)?.ok_or_else(|| self.out_of_range())?;
        Ok(Repeat::AfterDone(due, repeat).into())
    }

    /// Returns the first due time: the one that the phrase names, or else one length after the wait began. The wait
    /// begins now for a new reminder, and an edit carries on with the old one. Returns `None` if the time is out of
    /// range.
    fn first_due_after_done(&mut self, repeat: AfterDone, first: &Point) -> Lowered<Option<Moment>> {
        let length = repeat.length;
        if first.days.is_some() || length.seconds > 0 && !first.times.is_empty() {
            let due = self.once(first, self.today)?[0];
            if let Some(days @ Days { value: Day::Weekdays(weekdays, Which::Bare), .. }) = &first.days
                && !["starting", "from"].iter().any(|word| self.text[..days.bytes.start].trim_end().ends_with(word))
            {
                let any = format!("a {}", english::weekday(weekdays[0]));
                self.note_reading(&days.bytes, "the first time only", "each time", &any);
            }
            self.start.named = if first.days.is_some() { Some(due.instant(&self.zone)) } else { None };
            return Ok(Some(due));
        }
        let from = self.previous.and_then(wait_began).unwrap_or(self.now);
        if length.seconds > 0 {
            return Ok(match length.after(from, &self.zone) {
                Some(due) if due.instant(&self.zone) > self.now => Some(due),
                _ => length.after(self.now, &self.zone),
            });
        }
        let offset = if first.times.is_empty() { self.usual_time() } else { self.offsets(&first.times)?[0] };
        // If an edit makes the wait shorter than the time that has passed, it is due at its next time of day.
        let soonest = length.before_date(self.today).unwrap_or(self.today).max(self.zone.wall(from).date());
        for day in repeat.days_after(soonest) {
            let wall = at(day, offset);
            if self.is_coming(wall) {
                return Ok(Some(Moment::Wall(wall)));
            }
        }
        Ok(None)
    }
}

/// When the present wait of a repeat after done began, which is one length before it is due.
fn wait_began(Previous { schedule, zone, .. }: Previous) -> Option<Instant> {
    schedule.after_done()?.length.before(schedule.anchor().instant(zone), zone)
}
