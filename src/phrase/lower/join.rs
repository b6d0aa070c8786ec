//! Puts the series and one-offs together, as few and as plain as they can be.

use std::collections::BTreeSet;

use super::end::end_alike;
use super::pattern::{sort, tidy};
use super::series::Placed;
use super::{Lowered, Lowering};
use crate::holidays::DayKind;
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Link, Part, What};
use crate::schedule::{Exception, Frequency, Moment, Rule, Schedule, Series, Times};
use crate::zone::SECOND;

/// How many of a part's first times are looked for among the others', to see whether it adds any.
const COMPARED: usize = 12;

impl Lowering<'_> {
    /// Refuses a part that never occurs or may be meant in place of another, and drops the series that never occur.
    pub(super) fn check_parts(&mut self, parts: &[Part], placed: &mut Vec<Placed>) -> Lowered<()> {
        let after = self.now - SECOND;
        let is_of = |each: &Placed, part: &Part| std::ptr::eq(each.part, part);
        let alone: Vec<Schedule> = placed.iter().map(|each| self.schedule_of([each.series.clone()])).collect();
        for part in parts.iter().filter(|part| matches!(part.what, What::Series(_))) {
            let own = self.schedule_of(placed.iter().filter(|each| is_of(each, part)).map(|each| each.series.clone()));
            if own.after(after, &self.zone).next().is_none() {
                let never = if own.has_rule() { self.why_never(&own) } else { self.never() };
                return Err(if parts.len() > 1 { never.at(&part.bytes) } else { never });
            }
            let others: Vec<&Schedule> =
                alone.iter().zip(&*placed).filter(|(_, each)| !is_of(each, part)).map(|(other, _)| other).collect();
            let is_among_others = |at| others.iter().any(|other| other.has(at, &self.zone));
            if self.doubts.is_some() && own.after(after, &self.zone).take(COMPARED).all(|each| is_among_others(each.at))
            {
                self.doubt();
            }
            self.check_for_override(part, own.series(), &others)?;
        }
        let mut occurs = alone.iter().map(|each| each.after(after, &self.zone).next().is_some());
        placed.retain(|_| occurs.next() == Some(true));
        Ok(())
    }

    /// In "daily at 7am, weekends at 9am" the 9am could be as well as the 7am, or in its place.
    fn check_for_override(&self, part: &Part, own: &[Series], others: &[&Schedule]) -> Lowered<()> {
        let (What::Series(tree), Link::Comma) = (&part.what, part.link) else { return Ok(()) };
        let is_weekly = |series: &&Series| {
            series.rule.frequency <= Frequency::Weekly && series.rule.interval == 1 && series.rule.month_days.is_empty()
        };
        let covers = |wider: &Series, own: &Series| {
            let (all, some) = (&wider.rule.weekdays, &own.rule.weekdays);
            let is_by_weekday =
                is_weekly(&own) || own.shift == 0 && some.iter().all(|by| by.nth.is_some()) && !all.is_empty();
            let is_fewer = all.len() > some.len() || !is_weekly(&own);
            let is_among = some.iter().all(|by| all.iter().any(|wide| wide.day == by.day));
            let is_fewer_weekdays = is_by_weekday && !some.is_empty() && (all.is_empty() || is_fewer && is_among);
            let takes_some_days = match (wider.rule.among, own.rule.among) {
                (None, None) => is_fewer_weekdays,
                (Some(DayKind::Working), None) => {
                    is_fewer_weekdays && some.iter().any(|by| !wider.rule.workdays.weekend().contains(by.day))
                }
                (None, Some(kind)) => is_weekly(&own) && (all.is_empty() || kind != DayKind::Working && all.len() > 2),
                (Some(_), _) => false,
            };
            takes_some_days
                && wider.times != own.times
                && wider.rule.until == own.rule.until
                && wider.rule.months == own.rule.months
        };
        let wider = || others.iter().flat_map(|other| other.series()).filter(is_weekly);
        let overlaps = own.iter().any(|own| wider().any(|wider| covers(wider, own)));
        match tree.days.as_ref().filter(|_| overlaps) {
            Some(days) => {
                let readings = [format!("except {}, and ", &self.text[days.bytes.clone()]), "and ".to_owned()];
                let unclear = refusal("is this in place of the other time on those days, or as well?").at(&part.bytes);
                Err(unclear.readings(part.bytes.start..part.bytes.start, &readings))
            }
            None => Ok(()),
        }
    }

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
        let (Some(ours), Some(theirs)) = (&a.times, &b.times) else { return Some(a.clone()).filter(|_| a == b) };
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
