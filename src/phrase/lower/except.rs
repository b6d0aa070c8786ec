//! What a repeat leaves out. An exception only ever takes away: the anchor and the end are settled without it.

use std::ops::RangeInclusive;

use chrono::{Months, NaiveDate, NaiveTime, TimeDelta};

use super::anchor::REACH_OF_A_MOVE;
use super::pattern::{Pattern, pattern, tidy};
use super::series::Placed;
use super::sets::{Dates, merged};
use super::{Lowered, Lowering};
use crate::base::english;
use crate::phrase::refusal::{Fault, Refusal, ambiguous, refusal};
use crate::phrase::tree::{self, Cadence, Day, Days, Form, HALF_DAY, Pick, Said, Time, WEEKEND, WHOLE_DAY, WORKDAYS};
use crate::schedule::{ByDay, Exception, Frequency, Moment, Move, Rule, Series, Times, Until, Walls};
use crate::zone::DAY;

/// The most days that dated exceptions can span, which is ten years.
const LONGEST: TimeDelta = TimeDelta::days(3660);

impl Lowering<'_> {
    pub(super) fn leave_out(&mut self, placed: &mut Vec<Placed>) -> Lowered<()> {
        let mut all: Vec<&Said<tree::Exception>> = placed.iter().flat_map(|each| &each.tree.except).collect();
        all.sort_by_key(|said| said.bytes.start);
        all.dedup_by_key(|said| said.bytes.start);
        let is_one_of_several = all.len() > 1;
        for said in all {
            let has_it = |each: &Placed| each.tree.except.iter().any(|own| own.bytes == said.bytes);
            let own: Vec<Series> = placed.iter().filter(|each| has_it(each)).map(|each| each.series.clone()).collect();
            let exceptions = self.exceptions(said, &own)?;
            if !exceptions.iter().any(|exception| own.iter().any(|series| self.can_take_from(series, exception))) {
                // "Weekdays, not weekends" only confirms, and a date may well fall on a day that is free anyway.
                let only_confirms = said.value.times.is_empty()
                    && (!is_one_of_several || said.value.days.as_ref().is_some_and(|days| days.value.is_dated()));
                let unmoved = |series: &Series| Series { rule: series.rule.unmoved(), ..series.clone() };
                let is_of_a_moved_day = |series: &Series| {
                    series.rule.moved.is_some_and(Move::is_if_need_be)
                        && exceptions.iter().any(|exception| self.can_take_from(&unmoved(series), exception))
                };
                if own.iter().any(is_of_a_moved_day) {
                    let moved = refusal("that day is moved, so there is nothing on it to leave out").at(&said.bytes);
                    return Err(moved.hint("name the day that it is moved to, or its month"));
                }
                if !only_confirms {
                    return Err(self.takes_nothing(said));
                }
                self.doubt();
            }
            for each in placed.iter_mut().filter(|each| has_it(each)) {
                // A date stays in the description even where it falls on a free day.
                for exception in &exceptions {
                    if exception.dates().is_some() || self.can_take_from(&each.series, exception) {
                        self.take_out(&mut each.series, exception);
                    }
                }
            }
        }
        Ok(())
    }

    /// "Except Sundays at 10am" is often meant as another time for those days.
    fn takes_nothing(&self, said: &Said<tree::Exception>) -> Refusal {
        let idle = refusal("there is nothing here to leave out").at(&said.bytes).because(Fault::Idle);
        let (start, hint) =
            (said.bytes.start, "an exception only takes away; another time on some days is a part of its own");
        match said.value.days.as_ref().filter(|_| !said.value.times.is_empty()) {
            Some(days) => {
                idle.did_you_mean(start..start, &format!("{}, and ", &self.text[days.bytes.clone()])).hint(hint)
            }
            None => idle.hint(hint),
        }
    }

    fn exceptions(&mut self, said: &Said<tree::Exception>, series: &[Series]) -> Lowered<Vec<Exception>> {
        let schedule = self.schedule_of(series.iter().cloned());
        let begins = schedule.anchor().wall(&self.zone).date();
        // One that several parts share is read as it was for the first of them.
        if !self.exception_starts.iter().any(|known| known.bytes == said.bytes) {
            self.exception_starts.push(Said { value: begins.max(self.today), bytes: said.bytes.clone() });
        }
        let from =
            self.exception_starts.iter().find(|known| known.bytes == said.bytes).map_or(begins, |known| known.value);
        let ends = schedule.end(&self.zone).map(|end| self.zone.wall(end).date());
        let tree::Exception { cadence, has_every, days, times } = &said.value;
        if let (Some(days), None) = (days, cadence) {
            self.check_picks(days, *has_every, series)?;
        }
        let patterns = match days {
            Some(days) => self.days_left_out(days, *cadence, from, ends)?,
            None => vec![Pattern { rule: Rule::new(Frequency::Daily, 1), shift: 0, within: None }],
        };
        let stretches = self.times_left_out(times, series)?;
        let mut exceptions = Vec::new();
        for Pattern { mut rule, shift, within } in patterns {
            tidy(&mut rule);
            let first = match &within {
                Some(dates) => *dates.start(),
                None if rule.interval > 1 => {
                    days_of(&Rule { interval: 1, ..rule.clone() }, shift, from).next().unwrap_or(from)
                }
                None => begins - DAY,
            };
            rule.until = within.map(|dates| Until::Day(*dates.end()));
            exceptions.extend(stretches.iter().map(|seconds| Exception {
                from: first,
                rule: rule.clone(),
                shift,
                seconds: seconds.clone(),
            }));
        }
        Ok(exceptions)
    }

    /// Refuses "Mondays except the second" and "except every second Friday".
    fn check_picks(&self, days: &Days, has_every: bool, series: &[Series]) -> Lowered<()> {
        let Day::Picks(picks) = &days.value else { return Ok(()) };
        let (typed, weekdays) = (&self.text[days.bytes.clone()], &series[0].rule.weekdays);
        let other = match (&picks[..], &weekdays[..]) {
            ([Pick::Weekday(2, day)], _) if has_every => format!("other {}", english::weekday(*day)),
            (_, [only]) if only.nth.is_none() && picks.iter().all(|pick| matches!(pick, Pick::Day(1..=5))) => {
                format!("{typed} {} of the month", english::weekday(only.day))
            }
            _ => return Ok(()),
        };
        Err(ambiguous(self.text, days.bytes.clone(), &[other, format!("{typed} of the month")]))
    }

    /// Patterns that come round, and plain runs of dates for the rest.
    fn days_left_out(
        &mut self,
        days: &Days,
        cadence: Option<Cadence>,
        from: NaiveDate,
        ends: Option<NaiveDate>,
    ) -> Lowered<Vec<Pattern>> {
        let dated = |dates| Pattern { rule: Rule::new(Frequency::Daily, 1), shift: 0, within: Some(dates) };
        // "Friday the 22nd" is one day if the coming 22nd is a Friday.
        let is_one_day = matches!(days.value, Day::On(..)) && self.clone().pinned(days, from).is_ok();
        let names_dates = matches!(days.value.core(), Day::Dates(_) | Day::Range(..))
            || is_one_day
            || days.value.is_dated() && matches!(days.value, Day::On(..) | Day::Weekdays(..) | Day::Period(..));
        if names_dates && cadence.is_none() {
            let mut all = Vec::new();
            let is_yearless =
                |day: &Day| day.month().is_some_and(|month| month.year.is_none()) || day.yearless_dates().is_some();
            let has_no_year = if let Day::Range(first, last) = &days.value {
                is_yearless(&first.value) && is_yearless(&last.value)
            } else {
                is_yearless(&days.value)
            };
            for dates in self.pinned(days, from)? {
                self.check_length(days, &dates)?;
                // A series that ends has a date without a year left out of each of its years.
                let years = (1..10).map_while(|years| {
                    Some(
                        dates.start().checked_add_months(Months::new(12 * years))?
                            ..=dates.end().checked_add_months(Months::new(12 * years))?,
                    )
                });
                let later: Vec<Dates> = years
                    .take_while(|later| has_no_year && !is_one_day && ends.is_some_and(|ends| *later.start() <= ends))
                    .collect();
                if has_no_year && ends.is_none() {
                    let left_out = english::dates(*dates.start(), *dates.end());
                    self.note(format!(
                        "{left_out} is left out in that year only; for all years, add \"every year\" after it"
                    ));
                }
                all.extend([dates].into_iter().chain(later).map(dated));
            }
            return Ok(all);
        }
        let mut all = Vec::new();
        for set in merged(self.day_sets(days, from)?) {
            let cadence = cadence.filter(|cadence| *cadence != Cadence::YEARLY || !set.picks.is_empty());
            match pattern(&set, cadence, &days.bytes)? {
                Pattern { rule, shift, within: Some(dates) } if rule.interval == 1 => {
                    self.check_length(days, &dates)?;
                    let each: Vec<NaiveDate> =
                        days_of(&rule, shift, *dates.start()).take_while(|day| day <= dates.end()).collect();
                    all.extend(each.chunk_by(|a, b| *a + DAY == *b).map(|run| dated(run[0]..=run[run.len() - 1])));
                }
                comes_round => all.push(comes_round),
            }
        }
        Ok(all)
    }

    fn check_length(&self, days: &Days, dates: &Dates) -> Lowered<()> {
        if *dates.end() - *dates.start() > LONGEST {
            return Err(refusal("at most ten years can be left out").at(&days.bytes).hint("check the dates"));
        }
        Ok(())
    }

    /// A bare hour is the one that the series has, if it has only one of the two.
    fn times_left_out(&mut self, times: &[Time], series: &[Series]) -> Lowered<Vec<RangeInclusive<u32>>> {
        let has = |offset: u32| {
            series.iter().filter_map(|series| series.times.as_ref()).any(|times| times.offsets().contains(&offset))
        };
        let mut stretches = Vec::new();
        for time in times {
            let only = |offset: u32| offset..=offset;
            stretches.push(match time {
                Time::Part(part) => part.stretch(),
                Time::Clock(clock, None)
                    if clock.is_open() && has(clock.offset()) != has(clock.offset() + HALF_DAY) =>
                {
                    only(clock.offset() + if has(clock.offset()) { 0 } else { HALF_DAY })
                }
                Time::Clock(..) => only(self.offsets(std::slice::from_ref(time))?[0]),
                Time::Window(from, to, part) => {
                    let is_afternoon = from.form == Form::Bare
                        && from.hour < 7
                        && !has(from.offset())
                        && has(from.offset() + HALF_DAY);
                    let part = part.or(is_afternoon.then_some(tree::DayPart::Afternoon));
                    let (from, to) = self.window(from, to, part)?;
                    let [first, last] = [from, to].map(super::time::seconds);
                    first..=last + if last < first { WHOLE_DAY } else { 0 }
                }
            });
        }
        Ok(if times.is_empty() { vec![Exception::ALL_DAY] } else { stretches })
    }

    /// Whether an exception meets a series at all, in its times, its weekdays and its dates.
    fn can_take_from(&self, series: &Series, exception: &Exception) -> bool {
        let covers = |offset: u32| {
            [offset % WHOLE_DAY, offset % WHOLE_DAY + WHOLE_DAY].iter().any(|offset| exception.seconds.contains(offset))
        };
        let (ours, theirs) = (&series.rule.weekdays, &exception.rule.weekdays);
        let is_moved = series.shift != 0
            || exception.shift != 0
            || *exception.seconds.end() >= WHOLE_DAY
            || series.rule.moved.is_some()
            || exception.rule.moved.is_some();
        let meets_in_time = series.times.as_ref().is_none_or(|times| times.offsets().into_iter().any(covers));
        let meets_in_week = is_moved
            || ours.is_empty()
            || theirs.is_empty()
            || ours.iter().any(|a| theirs.iter().any(|b| a.day == b.day));
        let meets_in_dates = exception.dates().is_none_or(|dates| {
            let bare = self.schedule_of([series.clone()]);
            let first = bare.after(self.zone.start_of(*dates.start()) - crate::zone::SECOND, &self.zone).next();
            first.is_some_and(|first| first.at <= self.zone.end_of(*dates.end() + DAY * i32::from(is_moved)))
        });
        meets_in_time && meets_in_week && meets_in_dates
    }

    fn take_out(&mut self, series: &mut Series, exception: &Exception) {
        if let Some(rule) = rule_without(series, exception) {
            series.rule = rule;
            let unmoved = Series { rule: series.rule.unmoved(), ..series.clone() };
            let first = unmoved.walls(&self.zone, series.anchor.wall(&self.zone)).next();
            series.anchor = first.map_or(series.anchor, Moment::Wall);
            return;
        }
        let is_of_days_off = exception.rule.frequency == Frequency::Weekly
            || exception.rule.among.is_some() && exception.rule.positions.is_empty();
        if is_of_days_off && series.rule.frequency >= Frequency::Monthly && series.rule.moved.is_none() {
            self.note("a month whose day is left out has none; to move it, say \"or the next working day\"".into());
        }
        series.except.push(exception.clone());
    }
}

/// The series' rule less some whole weekdays or months, if a rule can say that. None can say that nothing is left.
fn rule_without(series: &Series, exception: &Exception) -> Option<Rule> {
    let (mut rule, left_out) = (series.rule.clone(), &exception.rule);
    if exception.seconds != Exception::ALL_DAY || exception.shift != 0 || series.times.is_none() {
        return None;
    }
    let is_weekdays = *left_out == Rule { weekdays: left_out.weekdays.clone(), ..Rule::new(Frequency::Weekly, 1) };
    let is_months = *left_out == Rule { months: left_out.months.clone(), ..Rule::new(Frequency::Daily, 1) };
    let goes_by_weekdays =
        rule.frequency == Frequency::Weekly || rule.frequency == Frequency::Daily && rule.interval == 1;
    if is_weekdays && goes_by_weekdays && rule.is_standard() {
        if rule.weekdays.is_empty() {
            rule.weekdays = WORKDAYS.into_iter().chain(WEEKEND).map(ByDay::from).collect();
        }
        rule.weekdays.retain(|day| !left_out.weekdays.contains(day));
        (!rule.weekdays.is_empty()).then_some(rule)
    } else if is_months
        && !left_out.months.is_empty()
        && series.shift == 0
        && rule.moved.is_none_or(Move::is_if_need_be)
    {
        if rule.months.is_empty() {
            rule.months = (1..=12).collect();
        }
        rule.months.retain(|month| !left_out.months.contains(month));
        (!rule.months.is_empty()).then_some(rule)
    } else {
        None
    }
}

fn days_of(rule: &Rule, shift: i32, from: NaiveDate) -> impl Iterator<Item = NaiveDate> {
    let midnight = Times::List(vec![NaiveTime::MIN]);
    let anchor = if rule.moved.is_some() { from - DAY * REACH_OF_A_MOVE } else { from };
    Walls::shifted(rule, Some(&midnight), anchor.into(), from.into(), shift).map(|wall| wall.date())
}
