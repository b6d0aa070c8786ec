//! A new end for an old schedule, and what becomes of its count. Throughout, `past` is the time after which
//! occurrences are still to come.

use crate::phrase::lower::series::AnchoredSeries;
use crate::phrase::lower::{Lowered, Lowering};
use crate::phrase::tree::{End, Part, Said, SeriesClauses};
use crate::schedule::{Occurrence, Repeat, Schedule, Series};
use crate::zone::{DAY, Instant, SECOND};

impl Lowering<'_> {
    /// Takes each COUNT out, since it would start over with a new anchor and be used up by new exceptions. For a lone
    /// series this returns how many times it has left. Several series get the times at which they end instead.
    pub(super) fn take_counts(&self, schedule: &mut Schedule, past: Instant) -> Option<u32> {
        if let [only] = schedule.series()
            && only.rule.count.is_some()
        {
            let left = without_singles(schedule).after(past, &self.zone).count();
            schedule.series_mut()[0].rule.count = None;
            return Some(left as u32);
        }
        for series in schedule.series_mut() {
            self.replace_count_by_end(series);
        }
        None
    }

    pub(super) fn replace_count_by_end(&self, series: &mut Series) {
        if series.rule.count.is_some() {
            series.rule.until = self.last_time(series).map(|last| self.until_the_last(last));
            series.rule.count = None;
        }
    }

    pub(super) fn last_time(&self, series: &Series) -> Option<Instant> {
        series.end(self.defaults.dst_gap, &self.zone)
    }

    fn nth_coming(&self, schedule: &Schedule, nth: u32, past: Instant) -> Option<Occurrence> {
        let after = if self.start.includes_now { past - SECOND } else { past };
        without_singles(schedule).after(after, &self.zone).take(nth as usize).last()
    }

    /// Ends a schedule after so many more occurrences, if a number is given.
    pub(super) fn end_after(&self, schedule: &mut Schedule, left: Option<u32>, past: Instant) {
        let Some(left) = left else { return };
        let last = self.nth_coming(schedule, left, past).map_or(past, |last| last.at);
        // A COUNT goes on holding when the start is changed again, so it is used where it gives the same end. It does
        // not go with exceptions.
        if let [only] = schedule.series_mut()
            && only.except.is_empty()
        {
            only.rule.count = Some(left);
            if only.rule.until.is_none() && self.last_time(only) == Some(last) {
                return;
            }
            only.rule.count = None;
        }
        for series in schedule.series_mut() {
            self.end_no_later_than(&mut series.rule, self.until_the_last(last));
        }
    }

    /// Gives the new end to the series that end last. One that ends sooner, like the first week of a taper, can only be
    /// cut shorter. If the end is a count, this returns it, to be applied after the exceptions.
    pub(super) fn end_anew(
        &mut self,
        schedule: &mut Schedule,
        part: &Part,
        tree: &SeriesClauses,
        past: Instant,
    ) -> Lowered<Option<u32>> {
        let ends = |series: &Series| self.last_time(series).unwrap_or(Instant::MAX_UTC);
        let latest = schedule.series().iter().map(ends).max();
        for series in schedule.series_mut() {
            if Some(ends(series)) == latest {
                series.rule.until = None;
            }
        }
        // A length counts from the next occurrence, and a number of cycles from the one that holds it.
        let next = self.nth_coming(schedule, 1, past).ok_or_else(|| self.never())?;
        let day = next.moment.wall(&self.zone).date();
        let first = &schedule.series()[0];
        let mut rest = Series { anchor: next.moment, rule: first.rule.unmoved().endless(), ..first.clone() };
        if let Some(cycle) = &mut rest.rule.cycle {
            cycle.from = day - DAY * cycle.days_into(day) as i32;
        }
        let count = self.count_of(tree, &rest)?;
        let from = if tree.start.is_some() { day } else { self.today };
        let mut anchored = [AnchoredSeries { part, tree, series: rest, from }];
        let notes_before = self.notes.len();
        self.set_ends(&mut anchored)?;
        // A note on the number of times would go by the first series alone.
        if schedule.series().len() > 1 && matches!(&tree.end, Some(Said { value: End::For(_), .. })) {
            self.notes.truncate(notes_before);
        }
        if let Some(until) = anchored[0].series.rule.until {
            for series in schedule.series_mut() {
                self.end_no_later_than(&mut series.rule, until);
            }
        }
        Ok(count)
    }

    /// Drops the single times after a new end, and the series that would start after theirs. If all the series would,
    /// they stay, so that `finish` can say why it refuses.
    pub(super) fn drop_what_is_after_the_end(&self, schedule: &mut Schedule, tree: &SeriesClauses) {
        if tree.end.is_some()
            && let Some(end) = without_singles(schedule).end(&self.zone)
        {
            schedule.extra.retain(|extra| extra.instant(&self.zone) <= end);
        }
        let starts_in_time =
            |series: &Series| self.last_time(series).is_none_or(|last| series.start().instant(&self.zone) <= last);
        if let Repeat::Series(all) = &mut schedule.repeat
            && all.iter().any(starts_in_time)
        {
            all.retain(starts_in_time);
        }
    }
}

fn without_singles(schedule: &Schedule) -> Schedule {
    Schedule { extra: Default::default(), ..schedule.clone() }
}
