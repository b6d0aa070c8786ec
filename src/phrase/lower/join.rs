//! Puts series and one-offs together into a schedule, with as few series as will give the same times.

use std::collections::BTreeSet;

use super::end::end_alike;
use super::pattern::{sort, tidy};
use super::series::AnchoredSeries;
use super::{Lowered, Lowering};
use crate::schedule::{Exception, Frequency, Moment, Rule, Schedule, Series, Times};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

impl Lowering<'_> {
    /// Merges series that share an end and differ only in their days or only in their times, and then applies any
    /// count.
    pub(super) fn join(&mut self, mut anchored: Vec<AnchoredSeries>) -> Lowered<Vec<Series>> {
        let mut all = Vec::new();
        while !anchored.is_empty() {
            let first = anchored.remove(0);
            let alike: Vec<AnchoredSeries> = anchored.extract_if(.., |other| end_alike(other, &first)).collect();
            let tree = first.tree;
            let mut joined: Vec<Series> = Vec::new();
            for AnchoredSeries { mut series, from, .. } in [first].into_iter().chain(alike) {
                self.loosen_anchor(&mut series, from);
                absorb_shift(&mut series);
                self.merge_or_push(&mut joined, series);
            }
            self.set_count(tree, &mut joined)?;
            // A count may be used up before one of them begins.
            joined.retain(|series| self.schedule_of([series.clone()]).all(&self.zone).next().is_some());
            all.extend(joined);
        }
        Ok(all)
    }

    /// Merges a series into the first of `joined` that can take it, or else adds it.
    fn merge_or_push(&self, joined: &mut Vec<Series>, series: Series) {
        for earlier in joined.iter_mut() {
            if let Some(both) = self.union(earlier, &series) {
                *earlier = both;
                return;
            }
        }
        joined.push(series);
    }

    /// Returns one series that has exactly the occurrences of two, if there is one.
    fn union(&self, a: &Series, b: &Series) -> Option<Series> {
        let (Some(ours), Some(theirs)) = (&a.times, &b.times) else {
            return if a == b { Some(a.clone()) } else { None };
        };
        let anchor = if b.anchor.instant(&self.zone) < a.anchor.instant(&self.zone) { b.anchor } else { a.anchor };
        let mut both = Series { anchor, ..a.clone() };
        match (ours, theirs) {
            (Times::List(ours), Times::List(theirs)) if a.rule == b.rule => {
                let mut times: BTreeSet<&NaiveTime> = BTreeSet::new();
                times.extend(ours);
                times.extend(theirs);
                both.times = Some(Times::List(times.into_iter().copied().collect()));
            }
            _ if ours == theirs => both.rule = with_the_days_of_both(&a.rule, &b.rule)?,
            _ => return None,
        }
        let is_exact = a.shift == b.shift
            && a.except == b.except
            && self.keeps_its_start(a, anchor)
            && self.keeps_its_start(b, anchor);
        is_exact.then_some(both)
    }

    /// Whether a series would still begin when it does if it had this earlier anchor.
    fn keeps_its_start(&self, series: &Series, anchor: Moment) -> bool {
        let sooner = Series { anchor, ..series.clone() };
        self.first_wall(&sooner) == Some(series.start().wall(&self.zone))
    }

    fn first_wall(&self, series: &Series) -> Option<NaiveDateTime> {
        series.walls(&self.zone, series.start().wall(&self.zone)).next()
    }

    /// Moves the anchor of a series of working days back to `from` or the day after, if that adds no occurrence now.
    ///
    /// "Every working day", typed on a holiday, is anchored on the day after. If the holidays then change and that day
    /// is a working day after all, the later anchor would hide it.
    fn loosen_anchor(&self, series: &mut Series, from: NaiveDate) {
        let Moment::Wall(anchor) = series.anchor else { return };
        let picks_by_kind =
            series.rule.among.is_some() || series.rule.cycle.is_some_and(|cycle| cycle.counts.is_some());
        if !picks_by_kind || series.rule.interval != 1 {
            return;
        }
        for day in from.iter_days().take(2) {
            let sooner = day.and_time(anchor.time());
            if sooner >= anchor {
                return;
            }
            let loose = Series { anchor: Moment::Wall(sooner), ..series.clone() };
            if self.first_wall(&loose) == self.first_wall(series) {
                *series = loose;
                return;
            }
        }
    }

    /// Makes one schedule of some series and some one-offs. A one-off that a series already has is dropped.
    pub(super) fn assemble(&self, mut all: Vec<Series>, mut singles: Vec<Moment>) -> Lowered<Schedule> {
        singles.sort_by_key(|moment| moment.instant(&self.zone));
        singles.dedup();
        if all.is_empty() {
            let (first, rest) = singles.split_first().ok_or_else(|| self.never())?;
            return Ok(Schedule { extra: rest.iter().copied().collect(), ..Schedule::once(*first) });
        }
        for series in &mut all {
            // A single time of day is stored in the anchor, and needs no list.
            if matches!(&series.times, Some(Times::List(list)) if list.len() == 1) {
                series.times = None;
            }
        }
        let mut schedule = self.schedule_of(all);
        singles.retain(|single| !schedule.has(single.instant(&self.zone), &self.zone));
        schedule.extra = singles.into_iter().collect();
        self.lift_excluded_days(&mut schedule);
        Ok(schedule)
    }

    /// Moves the whole dates that every series leaves out into the schedule's own `excluded_days`, which an edit keeps.
    /// Dates that hold a one-off stay with the series, so that the one-off is not left out too.
    fn lift_excluded_days(&self, schedule: &mut Schedule) {
        for exception in schedule.series()[0].except.clone() {
            let Some(dates) = exception.dates() else { continue };
            let has_a_one_off = schedule.extra.iter().any(|extra| dates.contains(&extra.wall(&self.zone).date()));
            let is_of_all = schedule.series().iter().all(|series| series.except.contains(&exception));
            if exception.seconds != Exception::ALL_DAY || has_a_one_off || !is_of_all {
                continue;
            }
            schedule.excluded_days.extend(dates.start().iter_days().take_while(|day| day <= dates.end()));
            for series in schedule.series_mut() {
                series.except.retain(|other| *other != exception);
            }
        }
    }
}

/// Replaces a shift by other days where the rule can name them: 1am on Friday night becomes 1am on Saturday.
fn absorb_shift(series: &mut Series) {
    let rule = &series.rule;
    if (rule.interval == 1 || rule.weekdays.len() <= 1)
        && let Some(moved) = rule.shifted(series.shift.into())
    {
        series.rule = Rule { week_start: rule.week_start, ..moved };
        series.shift = 0;
    }
    if series.times.is_some() {
        tidy(&mut series.rule);
    }
}

/// Merges two rules that differ only in their weekdays, or only in their days of the month.
fn with_the_days_of_both(a: &Rule, b: &Rule) -> Option<Rule> {
    let mut both = a.clone();
    let is_like_b = |rule: Rule| rule == *b && a.positions.is_empty();
    if is_like_b(Rule { weekdays: b.weekdays.clone(), ..a.clone() }) && !a.weekdays.is_empty() && !b.weekdays.is_empty()
    {
        both.weekdays.extend(&b.weekdays);
    } else if is_like_b(Rule { month_days: b.month_days.clone(), ..a.clone() })
        && a.frequency >= Frequency::Monthly
        && !a.month_days.is_empty()
        && !b.month_days.is_empty()
    {
        both.month_days.extend(&b.month_days);
    } else {
        return None;
    }
    sort(&mut both);
    tidy(&mut both);
    Some(both)
}
