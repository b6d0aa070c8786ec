//! Puts the series and one-offs together, as few and as plain as they can be.

use std::collections::BTreeSet;

use super::end::end_alike;
use super::pattern::{sort, tidy};
use super::series::Placed;
use super::{Lowered, Lowering};
use crate::schedule::{Exception, Frequency, Moment, Rule, Schedule, Series, Times};

impl Lowering<'_> {
    /// Joins the series that share an end and differ in one thing, and then counts.
    pub(super) fn join(&mut self, mut placed: Vec<Placed>) -> Lowered<Vec<Series>> {
        let mut all = Vec::new();
        while !placed.is_empty() {
            let first = placed.remove(0);
            let alike: Vec<Placed> = placed.extract_if(.., |other| end_alike(other, &first)).collect();
            let tree = first.tree;
            let mut joined: Vec<Series> = Vec::new();
            for Placed { mut series, from, .. } in [first].into_iter().chain(alike) {
                self.loosen_anchor(&mut series, from);
                fold_shift(&mut series);
                match joined.iter_mut().find_map(|earlier| Some((self.both(earlier, &series)?, earlier))) {
                    Some((both, earlier)) => *earlier = both,
                    None => joined.push(series),
                }
            }
            self.set_count(tree, &mut joined)?;
            // A count may be used up before one of them begins.
            joined.retain(|series| self.schedule_of([series.clone()]).all(&self.zone).next().is_some());
            all.extend(joined);
        }
        Ok(all)
    }

    /// One series with just the times of two, if there is one.
    fn both(&self, a: &Series, b: &Series) -> Option<Series> {
        let anchor = [a.anchor, b.anchor].into_iter().min_by_key(|anchor| anchor.instant(&self.zone))?;
        let begins_as_before = |series: &Series| {
            let sooner = Series { anchor, ..series.clone() };
            sooner.walls(&self.zone, sooner.start().wall(&self.zone)).next() == Some(series.start().wall(&self.zone))
        };
        let (Some(ours), Some(theirs)) = (&a.times, &b.times) else { return (a == b).then(|| a.clone()) };
        let mut both = Series { anchor, ..a.clone() };
        match (ours, theirs) {
            (Times::List(ours), Times::List(theirs)) if a.rule == b.rule => {
                both.times = Some(Times::List(Vec::from_iter(BTreeSet::from_iter(ours.iter().chain(theirs).copied()))));
            }
            _ if ours == theirs => both.rule = with_the_days_of_both(&a.rule, &b.rule)?,
            _ => return None,
        }
        (a.shift == b.shift && a.except == b.except && begins_as_before(a) && begins_as_before(b)).then_some(both)
    }

    pub(super) fn assemble(&self, mut all: Vec<Series>, mut singles: Vec<Moment>) -> Lowered<Schedule> {
        singles.sort_by_key(|moment| moment.instant(&self.zone));
        singles.dedup();
        if all.is_empty() {
            let (first, rest) = singles.split_first().ok_or_else(|| self.never())?;
            return Ok(Schedule { extra: rest.iter().copied().collect(), ..Schedule::once(*first) });
        }
        for series in &mut all {
            // One time is the anchor's.
            series.times.take_if(|times| matches!(times, Times::List(list) if list.len() == 1));
        }
        let mut schedule = self.schedule_of(all);
        singles.retain(|single| !schedule.has(single.instant(&self.zone), &self.zone));
        // Whole dates that every series leaves out are the schedule's own, which an edit keeps.
        let is_of_all = |exception: &&Exception| {
            let has_no_single = |dates: std::ops::RangeInclusive<_>| {
                !singles.iter().any(|single| dates.contains(&single.wall(&self.zone).date()))
            };
            exception.seconds == Exception::ALL_DAY
                && exception.dates().is_some_and(has_no_single)
                && schedule.series().iter().all(|series| series.except.contains(exception))
        };
        let common: Vec<Exception> = schedule.series()[0].except.iter().filter(is_of_all).cloned().collect();
        schedule
            .series_mut()
            .iter_mut()
            .for_each(|series| series.except.retain(|exception| !common.contains(exception)));
        let days = common.iter().filter_map(Exception::dates);
        schedule.excluded_days =
            days.flat_map(|dates| dates.start().iter_days().take_while(move |day| day <= dates.end())).collect();
        schedule.extra = singles.into_iter().collect();
        Ok(schedule)
    }
}

/// The small hours of Friday night are Saturday's, where the rule can say that.
fn fold_shift(series: &mut Series) {
    let rule = &series.rule;
    if let Some(moved) = rule.shifted(series.shift.into()).filter(|_| rule.interval == 1 || rule.weekdays.len() <= 1) {
        series.rule = Rule { week_start: rule.week_start, ..moved };
        series.shift = 0;
    }
    if series.times.is_some() {
        tidy(&mut series.rule);
    }
}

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
