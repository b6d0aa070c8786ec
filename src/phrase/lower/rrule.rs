//! A schedule given as an RRULE, where the phrase is only the start.

use super::{Lowered, Lowering};
use crate::phrase::Reading;
use crate::phrase::tree::Point;
use crate::schedule::{Moment, Rule, Schedule, Skip};
use crate::zone::DAY;

impl Lowering<'_> {
    pub(crate) fn rule(mut self, rule: Rule, start: Option<&Point>) -> Lowered<Reading> {
        let Some(point) = start else {
            let schedule = self.without_a_start(&rule)?;
            return self.finish(schedule);
        };
        // The start's time is the default one, not that of the schedule being replaced.
        self.previous = None;
        let anchor = match self.starting_moment(point)? {
            // The rule's own hours may come before the default time.
            Moment::Wall(wall) if point.times.is_empty() && !rule.hours.is_empty() => Moment::Wall(wall.date().into()),
            moment => moment,
        };
        self.start.named = Some(anchor.instant(&self.zone));
        let schedule = self.schedule_from(anchor, rule);
        self.finish(schedule)
    }

    /// Makes a schedule of a rule. The default for short months applies unless the rule has a SKIP of its own.
    fn schedule_from(&self, anchor: Moment, rule: Rule) -> Schedule {
        let has_policy = rule.skip != Skip::Omit;
        let mut schedule = Schedule::by_rule(anchor, rule, &self.zone);
        if !has_policy {
            schedule.set_short_month(self.defaults.short_month, &self.zone);
        }
        schedule
    }

    /// The series begins at its first coming time. After an edit, its interval is counted from the last occurrence.
    fn without_a_start(&self, rule: &Rule) -> Lowered<Schedule> {
        let carried = match self.previous {
            Some(previous) => previous.last.or(previous.next),
            None => None,
        };
        let base = carried.unwrap_or(match rule.elapsed_step() {
            Some(_) => Moment::Instant(self.now),
            None => Moment::Wall(self.today.and_time(self.defaults.time)),
        });
        let wall = base.wall(&self.zone);
        let rule = rule.with_days_of(wall.date()).into_owned();
        let search = if carried.is_some() || rule.elapsed_step().is_some() {
            self.schedule_from(base, rule.endless())
        } else {
            // The interval has nothing to count from yet, so the search looks at every period.
            self.schedule_from(Moment::Wall(wall - DAY), Rule { interval: 1, ..rule.endless() })
        };
        let first = search.after(self.now, &self.zone).next().ok_or_else(|| self.never())?;
        Ok(self.schedule_from(first.moment, rule))
    }
}
