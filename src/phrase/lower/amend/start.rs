//! A new start for an old schedule.

use std::mem::take;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::goes_round_the_clock;
use crate::phrase::Previous;
use crate::phrase::lower::anchor::REACH_OF_A_MOVE;
use crate::phrase::lower::pattern::Pattern;
use crate::phrase::lower::series::SeriesDraft;
use crate::phrase::lower::time::seconds;
use crate::phrase::lower::{Lowered, Lowering};
use crate::phrase::tree::{Part, SeriesClauses, Start, Time};
use crate::schedule::{Moment, Repeat, Schedule, Series, Until, time_at};
use crate::zone::{DAY, Instant, SECOND};

impl Lowering<'_> {
    /// In "starting Monday at 8pm" the time picks the first dose, unless the reminder has one time of day and that is
    /// another. It is then its new time.
    pub(super) fn take_a_new_time_from_the_start(&mut self, tree: &mut SeriesClauses, old: &Schedule) -> Lowered<()> {
        let Some(start) = &mut tree.start else { return Ok(()) };
        if tree.step.is_some() || !tree.times.is_empty() || !matches!(start.point.times[..], [Time::Clock(..)]) {
            return Ok(());
        }
        let time = time_at(self.offsets(&start.point.times)?[0]);
        let mut own: Vec<NaiveTime> = old.series().iter().flat_map(|series| series.times_of_day(&self.zone)).collect();
        own.dedup();
        if own.len() > 1 || own.contains(&time) {
            return Ok(());
        }
        tree.times = take(&mut start.point.times);
        tree.start.take_if(|start| start.point.days.is_none());
        Ok(())
    }

    /// Has every series begin at the new start, from which its interval or cycle is then counted.
    pub(super) fn start_anew(&mut self, schedule: &mut Schedule, part: &Part, tree: &SeriesClauses) -> Lowered<()> {
        let first_end = schedule.series().iter().filter_map(|series| self.last_time(series)).min();
        let last_start = schedule.series().iter().map(|series| series.start().instant(&self.zone)).max();
        if first_end.is_some() && first_end < last_start {
            return Err(self.needs_the_whole("this reminder has parts that follow each other"));
        }
        let has_one_cadence =
            |a: &Series, b: &Series| (a.rule.frequency, a.rule.interval) == (b.rule.frequency, b.rule.interval);
        for alike in schedule.series_mut().chunk_by_mut(has_one_cadence) {
            let mut drafts = Vec::new();
            for series in alike.iter_mut() {
                if series.rule.has_days_that_depend_on_times() && !goes_round_the_clock(series) {
                    return Err(self.needs_the_whole("this rule's days depend on its times"));
                }
                self.spell_out(series);
                let pattern = Pattern { rule: series.rule.endless(), shift: series.shift, within: None };
                drafts.push(SeriesDraft { part, tree, pattern, times: series.times.clone() });
            }
            let anchored = self.anchor(drafts, None)?;
            if anchored.len() != alike.len() {
                return Err(self.never());
            }
            for (series, new) in alike.iter_mut().zip(anchored) {
                series.anchor = new.series.anchor;
                series.rule.cycle = new.series.rule.cycle;
            }
        }
        Ok(())
    }

    /// Keeps the previous times up to the start, and the new ones of `schedule` from there. "9am from Monday" thus loses no
    /// dose before Monday, and does not restart a cycle. Returns the instant at which that day begins.
    pub(super) fn change_over(
        &mut self,
        schedule: &mut Schedule,
        part: &Part,
        tree: &SeriesClauses,
        start: &Start,
        previous: Previous,
    ) -> Lowered<Instant> {
        let old = previous.schedule;
        let first_time = seconds(schedule.times_of_day(&self.zone)[0]);
        let day = self.earliest(tree, start, &[first_time])?.date();
        if day <= old.anchor().wall(&self.zone).date() {
            self.start_anew(schedule, part, tree)?;
            return Ok(self.zone.start_of(day));
        }
        if !self.zone.same_rules(previous.zone) || old.since.is_some() {
            return Err(self.refuse_phrase("that cannot change from a day on").hint("leave out the start"));
        }
        let is_before = |moment: &Moment| moment.wall(&self.zone).date() < day;
        let mut all = Vec::new();
        for series in old.series() {
            let mut before = series.clone();
            self.replace_count_by_end(&mut before);
            // An end that is a day would itself be moved from a day off.
            let last_minute = Until::Moment(Moment::Wall(NaiveDateTime::from(day) - SECOND * 60));
            let until = if series.rule.moved.is_some() { last_minute } else { Until::Day(day - DAY) };
            self.end_no_later_than(&mut before.rule, until);
            if self.schedule_of([before.clone()]).after(self.now, &self.zone).next().is_some() {
                all.push(before);
            }
        }
        if all.is_empty() {
            self.start.named = Some(self.zone.start_of(day));
        }
        for series in schedule.series() {
            all.extend(self.rest_from(series, day));
        }
        if all.is_empty() {
            return Err(self.never());
        }
        schedule.repeat = Repeat::Series(all);
        schedule.extra.retain(|extra| !is_before(extra));
        schedule.extra.extend(old.extra.iter().filter(|extra| is_before(extra)));
        schedule.excluded.retain(|excluded| !is_before(excluded));
        schedule.excluded.extend(old.excluded.iter().filter(|excluded| is_before(excluded)));
        Ok(self.zone.start_of(day))
    }

    /// The same series without its occurrences before a day, or `None` if it has no others.
    fn rest_from(&self, series: &Series, day: NaiveDate) -> Option<Series> {
        let mut later = Series { rule: series.full_rule(&self.zone).into_owned(), ..series.clone() };
        self.replace_count_by_end(&mut later);
        let unmoved = Series { rule: later.rule.unmoved(), ..later.clone() };
        let from = if later.rule.moved.is_some() { day - DAY * REACH_OF_A_MOVE } else { day };
        let first = unmoved.walls(&self.zone, from.into()).find(|wall| later.rule.place(wall.date()) >= day)?;
        later.anchor = Moment::Wall(first);
        self.last_time(&later).is_none_or(|last| last >= later.start().instant(&self.zone)).then_some(later)
    }
}
