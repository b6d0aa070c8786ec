//! What a repeat leaves out. An exception only ever takes away: the anchor and the end are settled without it.

use std::ops::RangeInclusive;

use chrono::{Months, NaiveDate, NaiveTime, TimeDelta};

use super::anchor::REACH_OF_A_MOVE;
use super::pattern::{Pattern, pattern, tidy};
use super::series::AnchoredSeries;
use super::sets::{DateRange, merged};
use super::time::seconds;
use super::{Lowered, Lowering};
use crate::base::english;
use crate::phrase::refusal::{Refusal, RefusalKind, ambiguous, refusal};
use crate::phrase::tree::{
    self, Bytes, Cadence, Clock, Day, DayPart, Days, Form, HALF_DAY, Pick, Said, Time, WEEKEND, WHOLE_DAY, WORKDAYS,
};
use crate::schedule::{ByDay, Exception, Frequency, Moment, Move, Rule, Series, Times, Until, Walls};
use crate::zone::{DAY, SECOND};

/// The most days that dated exceptions can span, which is ten years.
const LONGEST: TimeDelta = TimeDelta::days(3660);

impl Lowering<'_> {
    /// Applies each exception of the phrase to the series that have it.
    pub(super) fn leave_out(&mut self, anchored: &mut [AnchoredSeries]) -> Lowered<()> {
        let mut all: Vec<&Said<tree::ExceptClause>> = anchored.iter().flat_map(|each| &each.tree.except).collect();
        all.sort_by_key(|said| said.bytes.start);
        all.dedup_by_key(|said| said.bytes.start);
        for said in &all {
            let mut own = Vec::new();
            for each in anchored.iter_mut() {
                if each.tree.except.iter().any(|other| other.bytes == said.bytes) {
                    own.push(&mut each.series);
                }
            }
            let before: Vec<Series> = own.iter().map(|series| (**series).clone()).collect();
            let exceptions = self.exceptions(said, &before)?;
            if !before.iter().any(|series| self.any_can_take_from(series, &exceptions)) {
                self.check_idle_exception(said, all.len(), &before, &exceptions)?;
                self.count_idle_clause();
            }
            for series in own {
                for exception in &exceptions {
                    // A date is kept even if the series has nothing on it, so that the description still shows it.
                    if exception.dates().is_some() || self.can_take_from(series, exception) {
                        self.take_out(series, exception);
                    }
                }
            }
        }
        Ok(())
    }

    /// Refuses an exception that takes nothing away, unless it is harmless. "Weekdays, not weekends" only confirms the
    /// repeat, and a date may well fall on a day that is free anyway. `clause_count` is the number of exceptions typed.
    fn check_idle_exception(
        &self,
        said: &Said<tree::ExceptClause>,
        clause_count: usize,
        own: &[Series],
        exceptions: &[Exception],
    ) -> Lowered<()> {
        for series in own {
            if !series.rule.moved.is_some_and(Move::is_if_need_be) {
                continue;
            }
            let unmoved = Series { rule: series.rule.unmoved(), ..series.clone() };
            if self.any_can_take_from(&unmoved, exceptions) {
                let moved = refusal("that day is moved, so there is nothing on it to leave out").at(&said.bytes);
                return Err(moved.hint("name the day that it is moved to, or its month"));
            }
        }
        let is_dated = matches!(&said.value.days, Some(days) if days.value.is_dated());
        let is_harmless = said.value.times.is_empty() && (clause_count == 1 || is_dated);
        if is_harmless { Ok(()) } else { Err(self.takes_nothing(said)) }
    }

    /// Refuses an idle exception. "Except Sundays at 10am" is often meant as another time for those days, so that is
    /// offered.
    fn takes_nothing(&self, said: &Said<tree::ExceptClause>) -> Refusal {
        let idle = refusal("there is nothing here to leave out")
            .at(&said.bytes)
            .because(RefusalKind::Idle)
            .hint("an exception only takes away; another time on some days is a part of its own");
        let start = said.bytes.start;
        match &said.value.days {
            Some(days) if !said.value.times.is_empty() => {
                idle.did_you_mean(start..start, &format!("{}, and ", &self.text[days.bytes.clone()]))
            }
            _ => idle,
        }
    }

    /// Returns the day that an exception's dates roll forward from. If parts before and after a "then" share the
    /// exception, it keeps the day that it had for the first of them, and so means the same dates for all.
    fn exception_start(&mut self, bytes: &Bytes, begins: NaiveDate) -> NaiveDate {
        if let Some(known) = self.exception_starts.iter().find(|known| known.bytes == *bytes) {
            return known.value;
        }
        let start = begins.max(self.today);
        self.exception_starts.push(Said { value: start, bytes: bytes.clone() });
        start
    }

    /// Lowers one exception clause of some series, giving an exception for each pair of its days and its times.
    fn exceptions(&mut self, said: &Said<tree::ExceptClause>, series: &[Series]) -> Lowered<Vec<Exception>> {
        let schedule = self.schedule_of(series.iter().cloned());
        let begins = schedule.anchor().wall(&self.zone).date();
        let from = self.exception_start(&said.bytes, begins);
        let ends = schedule.end(&self.zone).map(|end| self.zone.wall(end).date());
        let tree::ExceptClause { cadence, days, times, .. } = &said.value;
        if cadence.is_none() {
            self.check_picks(&said.value, series)?;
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
            for seconds in &stretches {
                exceptions.push(Exception { from: first, rule: rule.clone(), shift, seconds: seconds.clone() });
            }
        }
        Ok(exceptions)
    }

    /// Refuses ordinals that have two meanings. In "Mondays except the second" it may be the second Monday or the 2nd
    /// of the month, and "except every second Friday" may be every other Friday.
    fn check_picks(&self, exception: &tree::ExceptClause, series: &[Series]) -> Lowered<()> {
        let Some(days @ Days { value: Day::Picks(picks), .. }) = &exception.days else { return Ok(()) };
        let typed = &self.text[days.bytes.clone()];
        let weekdays = &series[0].rule.weekdays;
        let other = match (&picks[..], &weekdays[..]) {
            ([Pick::Weekday(2, day)], _) if exception.has_every => format!("other {}", english::weekday(*day)),
            (_, [only]) if only.nth.is_none() && picks.iter().all(|pick| matches!(pick, Pick::Day(1..=5))) => {
                format!("{typed} {} of the month", english::weekday(only.day))
            }
            _ => return Ok(()),
        };
        Err(ambiguous(self.text, days.bytes.clone(), &[other, format!("{typed} of the month")]))
    }

    /// Returns the days of an exception as patterns. Days that do not repeat become plain ranges of dates. `ends` is
    /// the last day of the series, if it has one.
    fn days_left_out(
        &mut self,
        days: &Days,
        cadence: Option<Cadence>,
        from: NaiveDate,
        ends: Option<NaiveDate>,
    ) -> Lowered<Vec<Pattern>> {
        // "Friday the 22nd" is one day if the coming 22nd is a Friday.
        let is_one_day = matches!(days.value, Day::On(..)) && self.clone().soonest_dates(days, from).is_ok();
        let names_dates = matches!(days.value.core(), Day::Dates(_) | Day::Range(..))
            || is_one_day
            || days.value.is_dated() && matches!(days.value, Day::On(..) | Day::Weekdays(..) | Day::Period(..));
        if !names_dates || cadence.is_some() {
            return self.patterns_left_out(days, cadence, from);
        }
        let has_no_year = match &days.value {
            Day::Range(first, last) => is_yearless(&first.value) && is_yearless(&last.value),
            day => is_yearless(day),
        };
        let mut all = Vec::new();
        for dates in self.soonest_dates(days, from)? {
            check_length(days, &dates)?;
            all.push(every_day_of(dates.clone()));
            match ends {
                // A series that ends has a date without a year left out of each of its years.
                Some(ends) if has_no_year && !is_one_day => all.extend(in_later_years(&dates, ends)),
                None if has_no_year => {
                    let left_out = english::dates(*dates.start(), *dates.end());
                    self.note(format!(
                        "{left_out} is left out in that year only; for all years, add \"every year\" after it"
                    ));
                }
                _ => {}
            }
        }
        Ok(all)
    }

    /// Lowers days like "Fridays". If they keep to some dates, as "Fridays in March 2027" do, each day is listed
    /// instead.
    fn patterns_left_out(&mut self, days: &Days, cadence: Option<Cadence>, from: NaiveDate) -> Lowered<Vec<Pattern>> {
        let mut all = Vec::new();
        for set in merged(self.day_sets(days, from)?) {
            // "In August every year" is all of August, and not one day of each year.
            let is_whole_months = cadence == Some(Cadence::YEARLY) && set.picks.is_empty();
            let cadence = if is_whole_months { None } else { cadence };
            match pattern(&set, cadence, &days.bytes)? {
                Pattern { rule, shift, within: Some(dates) } if rule.interval == 1 => {
                    check_length(days, &dates)?;
                    let each: Vec<NaiveDate> =
                        days_of(&rule, shift, *dates.start()).take_while(|day| day <= dates.end()).collect();
                    for run in each.chunk_by(|a, b| *a + DAY == *b) {
                        all.push(every_day_of(run[0]..=run[run.len() - 1]));
                    }
                }
                repeating => all.push(repeating),
            }
        }
        Ok(all)
    }

    /// Returns the ranges of seconds in the day that an exception covers. A bare hour is in the half of the day in
    /// which the series has it, so "every hour from 9am to 5pm except at 1" leaves out 1pm.
    fn times_left_out(&mut self, times: &[Time], series: &[Series]) -> Lowered<Vec<RangeInclusive<u32>>> {
        if times.is_empty() {
            return Ok(vec![Exception::ALL_DAY]);
        }
        let mut stretches = Vec::new();
        for time in times {
            stretches.push(match time {
                Time::Part(part) => part.stretch(),
                Time::Clock(clock, None)
                    if clock.is_open()
                        && let Some(offset) = only_half_in(series, clock) =>
                {
                    offset..=offset
                }
                Time::Clock(..) => {
                    let offset = self.offsets(std::slice::from_ref(time))?[0];
                    offset..=offset
                }
                Time::Window(from, to, part) => {
                    let is_afternoon = from.form == Form::Bare
                        && from.hour < 7
                        && only_half_in(series, from) == Some(from.offset() + HALF_DAY);
                    let part = if part.is_none() && is_afternoon { Some(DayPart::Afternoon) } else { *part };
                    let (from, to) = self.window(from, to, part)?;
                    let first = seconds(from);
                    let last = seconds(to);
                    if last < first { first..=last + WHOLE_DAY } else { first..=last }
                }
            });
        }
        Ok(stretches)
    }

    fn any_can_take_from(&self, series: &Series, exceptions: &[Exception]) -> bool {
        exceptions.iter().any(|exception| self.can_take_from(series, exception))
    }

    /// Whether an exception may remove an occurrence of a series, judging by their times, weekdays and dates.
    fn can_take_from(&self, series: &Series, exception: &Exception) -> bool {
        if let Some(times) = &series.times
            && !times.offsets().into_iter().any(|offset| covers(exception, offset))
        {
            return false;
        }
        // If either has its days moved, or runs past midnight, their weekdays cannot be compared.
        let is_moved = series.shift != 0
            || exception.shift != 0
            || *exception.seconds.end() >= WHOLE_DAY
            || series.rule.moved.is_some()
            || exception.rule.moved.is_some();
        let ours = &series.rule.weekdays;
        let theirs = &exception.rule.weekdays;
        let shares_a_weekday =
            ours.is_empty() || theirs.is_empty() || ours.iter().any(|a| theirs.iter().any(|b| a.day == b.day));
        if !is_moved && !shares_a_weekday {
            return false;
        }
        let Some(dates) = exception.dates() else { return true };
        let alone = self.schedule_of([series.clone()]);
        let Some(first) = alone.after(self.zone.start_of(*dates.start()) - SECOND, &self.zone).next() else {
            return false;
        };
        let last_day = if is_moved { *dates.end() + DAY } else { *dates.end() };
        first.at <= self.zone.end_of(last_day)
    }

    /// Applies an exception to a series: by narrowing its rule where that is possible, and otherwise by storing it.
    fn take_out(&mut self, series: &mut Series, exception: &Exception) {
        if let Some(rule) = rule_without(series, exception) {
            series.rule = rule;
            let unmoved = Series { rule: series.rule.unmoved(), ..series.clone() };
            if let Some(first) = unmoved.walls(&self.zone, series.anchor.wall(&self.zone)).next() {
                series.anchor = Moment::Wall(first);
            }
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

fn check_length(days: &Days, dates: &DateRange) -> Lowered<()> {
    if *dates.end() - *dates.start() > LONGEST {
        return Err(refusal("at most ten years can be left out").at(&days.bytes).hint("check the dates"));
    }
    Ok(())
}

fn every_day_of(dates: DateRange) -> Pattern {
    Pattern { rule: Rule::new(Frequency::Daily, 1), shift: 0, within: Some(dates) }
}

fn is_yearless(day: &Day) -> bool {
    day.month().is_some_and(|month| month.year.is_none()) || day.yearless_dates().is_some()
}

/// Returns the same dates in each of the next nine years, as far as the day `ends`.
fn in_later_years(dates: &DateRange, ends: NaiveDate) -> Vec<Pattern> {
    let mut later = Vec::new();
    for years in 1..10 {
        let months = Months::new(12 * years);
        match (dates.start().checked_add_months(months), dates.end().checked_add_months(months)) {
            (Some(first), Some(last)) if first <= ends => later.push(every_day_of(first..=last)),
            _ => break,
        }
    }
    later
}

/// Returns a bare hour's time in the morning or in the afternoon, if the series have exactly one of the two.
fn only_half_in(series: &[Series], clock: &Clock) -> Option<u32> {
    let mut offsets = Vec::new();
    for each in series {
        if let Some(times) = &each.times {
            offsets.extend(times.offsets());
        }
    }
    let am = clock.offset();
    let pm = am + HALF_DAY;
    match (offsets.contains(&am), offsets.contains(&pm)) {
        (true, false) => Some(am),
        (false, true) => Some(pm),
        _ => None,
    }
}

/// Whether an exception covers a time of day, either on its own day or after midnight.
fn covers(exception: &Exception, offset: u32) -> bool {
    let offset = offset % WHOLE_DAY;
    exception.seconds.contains(&offset) || exception.seconds.contains(&(offset + WHOLE_DAY))
}

/// Returns a series' rule without the whole weekdays or months of an exception, so that "daily except Sundays" becomes
/// Monday to Saturday. Returns `None` if no rule can say that, or if nothing would be left.
fn rule_without(series: &Series, exception: &Exception) -> Option<Rule> {
    let mut rule = series.rule.clone();
    let left_out = &exception.rule;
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
        if rule.weekdays.is_empty() { None } else { Some(rule) }
    } else if is_months
        && !left_out.months.is_empty()
        && series.shift == 0
        && rule.moved.is_none_or(Move::is_if_need_be)
    {
        if rule.months.is_empty() {
            rule.months = (1..=12).collect();
        }
        rule.months.retain(|month| !left_out.months.contains(month));
        if rule.months.is_empty() { None } else { Some(rule) }
    } else {
        None
    }
}

fn days_of(rule: &Rule, shift: i32, from: NaiveDate) -> impl Iterator<Item = NaiveDate> {
    let midnight = Times::List(vec![NaiveTime::MIN]);
    let anchor = if rule.moved.is_some() { from - DAY * REACH_OF_A_MOVE } else { from };
    Walls::shifted(rule, Some(&midnight), anchor.into(), from.into(), shift).map(|wall| wall.date())
}
