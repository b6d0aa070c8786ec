//! A schedule given as an RRULE, where the phrase is only the start.

use super::Resolver;
use crate::base::problem::Problem;
use crate::phrase::parts::Parts;
use crate::phrase::{Previous, Reading};
use crate::schedule::{Moment, Rule, Schedule, Skip, Span};
use crate::zone::DAY;

impl Resolver<'_> {
    pub fn rule(mut self, rule: Rule, start: Option<Parts>, previous: Option<Previous>) -> Result<Reading, Problem> {
        let Some(parts) = start else {
            let schedule = self.without_a_start(&rule, previous)?;
            return self.finish(schedule, false);
        };
        if parts.repeats() || parts.after_done.is_some() || parts.window.is_some() || !parts.earlier.is_empty() {
            return Err(self.whole("with --rrule, the schedule words give only the start").hint("keep one repeat"));
        }
        let point = self.single(&parts)?;
        let anchor = match self.starting_moment(point)? {
            // The rule's own hours may come before the default time.
            Moment::Wall(wall) if point.times.is_empty() && !rule.hours.is_empty() => Moment::Wall(wall.date().into()),
            moment => moment,
        };
        self.named_start = Some(anchor.instant(&self.zone));
        let schedule = self.anchored(anchor, rule);
        self.finish(schedule, point.days.offset == Some(Span::default()))
    }

    fn anchored(&self, anchor: Moment, rule: Rule) -> Schedule {
        let has_policy = rule.skip != Skip::Omit;
        let mut schedule = Schedule::series(anchor, rule, None, &self.zone);
        if !has_policy {
            schedule.set_short_month(self.defaults.short_month, &self.zone);
        }
        schedule
    }

    /// The series begins at its first coming time. After an edit, its interval is counted from the last occurrence.
    fn without_a_start(&self, rule: &Rule, previous: Option<Previous>) -> Result<Schedule, Problem> {
        let carried = previous.and_then(|previous| previous.last.or(previous.next));
        let base = carried.unwrap_or(match rule.elapsed_step() {
            Some(_) => Moment::Instant(self.now),
            None => Moment::Wall(self.today.and_time(self.defaults.time)),
        });
        let wall = base.wall(&self.zone);
        let rule = rule.with_days_of(wall.date()).into_owned();
        let search = match carried.is_some() || rule.elapsed_step().is_some() {
            true => self.anchored(base, rule.endless()),
            false => self.anchored(Moment::Wall(wall - DAY), Rule { interval: 1, ..rule.endless() }),
        };
        let first = search.after(self.now, &self.zone).next().ok_or_else(|| self.never())?;
        Ok(self.anchored(first.moment, rule))
    }
}
