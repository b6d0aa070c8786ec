//! An edit whose phrase has a start, an end or an exception but no days and no repeat, like "until June" or "9am from
//! Monday". It is applied to the previous schedule, whose days are kept.

mod end;
mod start;

use std::mem::take;

use super::after_done::OldCount;
use super::pattern::tidy;
use super::series::AnchoredSeries;
use super::{Lowered, Lowering};
use crate::phrase::Previous;
use crate::phrase::describe::describe;
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::{End, Part, Point, Said, SeriesClauses, Turns};
use crate::schedule::{AfterDone, Frequency, Moment, Schedule, Series, Times};
use crate::zone::{Instant, SECOND};

impl Lowering<'_> {
    /// Applies the clauses in the order that they have in a whole phrase: the times, the start, the end, the exceptions
    /// and the count.
    pub(super) fn amend(&mut self, part: &Part, given: &SeriesClauses, previous: Previous) -> Lowered<Schedule> {
        if let Some(repeat) = previous.schedule.after_done() {
            return self.amend_after_done(given, repeat);
        }
        if let Some(workdays) = previous.schedule.workdays() {
            self.workdays_key.whose = workdays.whose();
        }
        // A part that is over is dropped only where it is in the way, since it may seem over under a wrong clock.
        let mut old = previous.schedule.clone();
        if given.start.is_some() {
            old = old.without_ended_series(self.now, previous.zone);
        }
        let previous = Previous { schedule: &old, ..previous };
        let mut tree = in_the_light_of(given, &old);
        self.take_a_new_time_from_the_start(&mut tree, &old)?;
        let has_new_times = !tree.times.is_empty();
        let mut schedule = if has_new_times { self.retime(&take(&mut tree.times), previous)? } else { old.clone() };
        let mut past = if has_new_times { self.new_time_of_the_last(&schedule, previous) } else { self.now };

        let mut left = self.take_counts(&mut schedule, past);
        if let Some(start) = &tree.start
            && has_new_times
        {
            self.end_after(&mut schedule, left.take(), past);
            // A length or a count beside the start is counted from there.
            past = past.max(self.change_over(&mut schedule, part, &tree, start, previous)? - SECOND);
        } else if tree.start.is_some() {
            self.start_anew(&mut schedule, part, &tree)?;
        }
        if tree.end.is_some() {
            left = self.end_anew(&mut schedule, part, &tree, past)?;
        }
        self.leave_more_out(&mut schedule, part, &tree)?;
        let joined = self.assemble(schedule.series().to_vec(), Vec::new())?;
        schedule.repeat = joined.repeat;
        schedule.excluded_days.extend(joined.excluded_days);
        self.end_after(&mut schedule, left, past);
        self.drop_what_is_after_the_end(&mut schedule, &tree);
        Ok(schedule)
    }

    /// The time up to which the occurrences of a retimed schedule are not to come. That is now, unless a dose that has
    /// been today is now later in the day, since it does not ring again.
    fn new_time_of_the_last(&self, retimed: &Schedule, previous: Previous) -> Instant {
        let Some(last) = previous.last else { return self.now };
        let key = previous.schedule.key(last, previous.zone);
        retimed.counterpart(&key, &self.zone).instant(&self.zone).max(self.now)
    }

    fn amend_after_done(&mut self, tree: &SeriesClauses, old: AfterDone) -> Lowered<Schedule> {
        if tree.start.is_some() && !tree.times.is_empty() {
            let unclear = self.refuse_phrase("is that a new time of day, or the next time?");
            return Err(unclear.hint("give the time alone, like 7am, or the start alone, like starting monday"));
        }
        let (left, count) = match tree.end.as_ref().map(|end| &end.value) {
            None if old.left == Some(0) => return Err(self.needs_the_whole("it has no times left")),
            None if tree.except.is_empty() => (None, OldCount::Keep),
            Some(End::Count(left, _)) if tree.except.is_empty() => (Some(*left), OldCount::Drop),
            Some(End::Never) if tree.except.is_empty() => (None, OldCount::Drop),
            _ => return Err(self.needs_the_whole("a repeat after done takes only a time, a start and a count")),
        };
        let mut first = tree.start.as_ref().map_or_else(Point::default, |start| start.point.clone());
        first.times.extend(tree.times.iter().cloned());
        self.after_done(AfterDone { left, ..old }, &first, count)
    }

    /// Refuses a part of a schedule. The hint has the old one in words, which the user can change and type.
    pub(super) fn needs_the_whole(&self, cause: &str) -> Refusal {
        let mut hint = "give the whole schedule".to_owned();
        if let Some(Previous { schedule, zone, .. }) = self.previous {
            hint += &format!("; it is now: {}", describe(schedule, zone, self.now, self.defaults.clock_format));
        }
        self.refuse_phrase(cause).hint(hint)
    }

    /// Gives a series the form that it has while a phrase is lowered, with its days and its times written out.
    fn spell_out(&self, series: &mut Series) {
        series.rule = series.full_rule(&self.zone).into_owned();
        if series.times.is_some() || goes_round_the_clock(series) || series.rule.has_days_that_depend_on_times() {
            return;
        }
        let times = series.times_of_day(&self.zone);
        if series.rule.names_times() {
            let first = series.walls(&self.zone, series.anchor.wall(&self.zone)).next();
            series.anchor = first.map_or(series.anchor, Moment::Wall);
            series.rule.forget_times();
        }
        series.times = Some(Times::List(times));
    }

    /// Applies the exceptions to every series, and to the single times.
    fn leave_more_out(&mut self, schedule: &mut Schedule, part: &Part, tree: &SeriesClauses) -> Lowered<()> {
        if tree.except.is_empty() {
            return Ok(());
        }
        let mut anchored = Vec::new();
        for series in schedule.series() {
            let mut series = series.clone();
            self.spell_out(&mut series);
            anchored.push(AnchoredSeries { part, tree, series, from: self.today });
        }
        let before = anchored[0].series.clone();
        self.leave_out(&mut anchored)?;
        schedule.extra.retain(|extra| {
            let wall = extra.wall(&self.zone);
            before.excepts(wall) || !anchored[0].series.excepts(wall)
        });
        for (series, mut new) in schedule.series_mut().iter_mut().zip(anchored) {
            if new.series.rule != *series.full_rule(&self.zone) {
                tidy(&mut new.series.rule);
            }
            *series = new.series;
        }
        Ok(())
    }
}

/// The clauses with the step and the cycle of the old schedule, on which the meaning of "until 5pm" or "3 times" depends.
fn in_the_light_of(given: &SeriesClauses, old: &Schedule) -> SeriesClauses {
    let cycle = old.series()[0].rule.cycle;
    let turns = cycle.map(|cycle| Turns { on: cycle.on, off: cycle.off, counts: cycle.counts });
    SeriesClauses { step: old.step_minutes(), cycle: turns.map(|value| Said { value, bytes: 0..0 }), ..given.clone() }
}

fn goes_round_the_clock(series: &Series) -> bool {
    series.rule.frequency < Frequency::Daily
}
