//! What an edit of the schedule could not keep, so that the user can be warned of it.

use super::effects::Resolution;
use super::{Reminder, Stretch};
use crate::zone::{Instant, SECOND};

/// Something that an edit could not keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Snooze,
    /// It was to begin at this time, and now begins sooner.
    Start(Instant),
    /// This occurrence of today's is now at a time that has passed.
    Today(Instant),
    /// This occurrence was answered, skipped or moved ahead of its time, and its day now has none.
    Answer(Instant),
}

impl Reminder {
    /// What it had `before` an edit, and the edit could not keep.
    pub fn losses(&self, before: &Self, now: Instant) -> Vec<Loss> {
        let mut losses = Vec::new();
        if before.snoozed_until().is_some() && self.snoozed_until().is_none() {
            losses.push(Loss::Snooze);
        }
        if !self.schedule.is_series() || !before.schedule.is_series() {
            return losses;
        }
        if let Some(start) = before.start_ahead(now)
            && let Some(next) = self.next()
            && next < self.zone.start_of(self.day(start))
        {
            losses.push(Loss::Start(start));
        }
        if let Some(coming) = before.coming(now)
            && coming.due_moment == coming.scheduled
            && self.scheduled_at(&before.target_of(&coming, now).key) <= now
        {
            losses.push(Loss::Today(coming.due));
        }
        for answered in before.answered_ahead(now) {
            let loss = Loss::Answer(*answered.start());
            if !self.falls_on_the_days_of(&answered) && !losses.contains(&loss) {
                losses.push(loss);
            }
        }
        losses
    }

    /// The coming stretches that are skipped, and the coming occurrences that are done, moved or snoozed.
    fn answered_ahead(&self, now: Instant) -> Vec<Stretch> {
        let mut answered = self.skips_ahead(now);
        for (&scheduled, occurrence) in self.derived.effects.occurrences.range(now + SECOND..) {
            if occurrence.resolution == Resolution::Done || occurrence.is_moved() || occurrence.snooze.is_some() {
                answered.push(scheduled..=scheduled);
            }
        }
        answered
    }

    /// Whether the schedule has an occurrence on any day that a stretch touches.
    fn falls_on_the_days_of(&self, stretch: &Stretch) -> bool {
        let days = self.zone.start_of(self.day(*stretch.start()))..=self.zone.end_of(self.day(*stretch.end()));
        let first = self.schedule.after(*days.start() - SECOND, &self.zone).next();
        first.is_some_and(|first| days.contains(&first.at))
    }
}
