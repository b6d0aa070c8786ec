//! Where a series starts and ends.

use std::mem::take;

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta};

use super::Resolver;
use super::once::at;
use super::series::per_period;
use crate::base::english;
use crate::base::problem::Problem;
use crate::phrase::parts::{Clock, Counted, DayPart, Days, End, Form, Parts, Period, Point, Time, WHOLE_DAY};
use crate::schedule::{Frequency, Moment, Rule, Span, Times, Until};
use crate::zone::DAY;

impl Resolver<'_> {
    /// In "daily next week" or "Jan 20, then every 3 days", the named days bound the series.
    pub(super) fn move_named_days_to_bounds(&self, parts: &mut Parts) -> Result<(), Problem> {
        let days = &mut parts.main.days;
        let frequency = parts.cadence.map(|(frequency, _)| frequency);
        let yearly = frequency == Some(Frequency::Yearly)
            || frequency.is_none() && parts.step.is_none() && days.weekdays.is_empty() && !days.plural;
        let mut named = Days {
            relative: days.relative.take(),
            offset: days.offset.take(),
            workdays: days.workdays.take(),
            period: days.period.take(),
            year: days.year.take(),
            bytes: days.bytes.clone(),
            ..Days::default()
        };
        if !yearly {
            named.dates = take(&mut days.dates);
        } else if days.dates.iter().any(|date| date.year.is_some()) || !days.weekdays.is_empty() {
            named.dates = days.dates.iter().copied().take(1).collect();
        }
        let one_weekday = days.weekdays.len() == 1 && !days.plural && !parts.every;
        if one_weekday && (days.next || days.this || !named.dates.is_empty() || named.relative.is_some()) {
            (named.next, named.this) = (take(&mut days.next), take(&mut days.this));
            named.weekdays =
                if frequency == Some(Frequency::Weekly) { days.weekdays.clone() } else { take(&mut days.weekdays) };
        }
        if named.year.is_some() && days.months.len() == 1 && days.picks.is_empty() {
            named.months = take(&mut days.months);
        }
        if named.is_empty() {
            return Ok(());
        }
        if parts.start.is_some() || named.dates.len() > 1 {
            return Err(self.wrong(&named, "a series has one start").hint("keep one, and put \"starting\" before it"));
        }
        let is_stretch = named.period.is_some() || named.year.is_some();
        let within_a_day =
            parts.step.is_some() && frequency.is_none() && parts.main.times.is_empty() && named.offset.is_none();
        let start = Point { days: named, times: Vec::new() };
        if parts.end.is_none() && (is_stretch || within_a_day) {
            parts.end = Some(End::Until(Box::new(start.clone())));
        }
        parts.start = Some(start);
        Ok(())
    }

    /// The wall-clock time before which a series with this start has nothing.
    pub(super) fn earliest(&mut self, start: &Point, times: &Times) -> Result<NaiveDateTime, Problem> {
        let offsets = times.offsets();
        let exact = start.days.gives_the_time();
        if exact || start.days.is_empty() {
            return Ok(self.starting_moment(start)?.wall(&self.zone));
        }
        let mut date = self.first_day(&start.days)?;
        let is_weekday_alone = Days { weekdays: Vec::new(), this: false, ..start.days.clone() }.is_empty();
        if is_weekday_alone && offsets.iter().all(|offset| self.zone.instant(at(date, *offset)) <= self.now) {
            date += TimeDelta::weeks(1);
        }
        self.note_a_start_just_passed(&start.days, date);
        let offset = match &start.times[..] {
            [] => offsets[0],
            [Time { clock: None, part: Some(DayPart::Morning) }] => 0,
            [Time { clock: None, part: Some(part) }] => (part.hour().min(19) - 2) * 3600,
            times => self.offsets(times)?[0],
        };
        Ok(at(date, offset))
    }

    /// The same date a year earlier, if it was given without a year and passed in the last four months.
    fn just_passed(&self, days: &Days, date: NaiveDate) -> Option<NaiveDate> {
        let rolled = matches!(days.dates[..], [date] if date.year.is_none());
        let last_year = Span { months: 12, days: 0, seconds: 0 }.before_date(date);
        last_year.filter(|passed| rolled && self.today - *passed < TimeDelta::days(120))
    }

    /// "From 10 January to 20 January", typed on the 13th, is the stretch that has begun.
    pub(super) fn keep_a_stretch_that_has_begun(&mut self, parts: &mut Parts) -> Result<(), Problem> {
        if let (Some(start), Some(End::Until(end))) = (&mut parts.start, &parts.end)
            && !start.days.dates.is_empty()
            && !end.days.dates.is_empty()
        {
            let begins = self.first_day(&Days { weekdays: Vec::new(), ..start.days.clone() })?;
            let ends = self.first_day(&Days { weekdays: Vec::new(), ..end.days.clone() })?;
            if let Some(passed) = self.just_passed(&start.days, begins).filter(|_| ends < begins) {
                start.days.dates[0].year = Some(passed.year());
            }
        }
        Ok(())
    }

    fn note_a_start_just_passed(&mut self, days: &Days, date: NaiveDate) {
        if let Some(passed) = self.just_passed(days, date) {
            let (taken, other) = (english::date(date), english::date(passed));
            self.note_reading(days.bytes.clone(), &taken, "the one just passed", &other);
        }
    }

    /// "From June to August 2028", typed in 2027, starts in the coming June.
    fn note_a_year_that_may_be_of_both(&mut self, start: &Days, date: NaiveDate, end: &Days) {
        let mut shared = start.clone();
        shared.share_year_of(end);
        if let Some((_, Some(year))) = shared.month_and_year()
            && year == date.year() + 1
            && let Some(later) = date.with_year(year).map(english::date)
        {
            self.note_reading(start.bytes.clone(), &english::date(date), &later, &later);
        }
    }

    pub(super) fn set_end(
        &mut self,
        parts: &Parts,
        anchor: Moment,
        rule: &mut Rule,
        times: Option<&Times>,
    ) -> Result<(), Problem> {
        let first_day = anchor.wall(&self.zone).date();
        match &parts.end {
            None => {}
            Some(End::Count(count, Counted::AfterAdverb))
                if *count > 1 && per_period(parts, rule, times).0 == *count as usize => {}
            Some(End::Count(count, counted)) => {
                if *counted != Counted::InAll
                    && matches!(times, Some(Times::List(list)) if list.len() == *count as usize)
                {
                    let problem = self.whole(format!("is that {count} times a day, or {count} in all?"));
                    return Err(problem.hint(format!("say \"{count} times a day\" or \"{count} times in all\"")));
                }
                if *counted == Counted::AfterAdverb {
                    self.note(format!(
                        "this ends after {count} times in all; for {count} times in each period, name the days or times"
                    ));
                }
                rule.count = Some(*count);
            }
            Some(End::For(span)) if span.seconds == 0 => {
                rule.until = Some(Until::Day(span.after_date(first_day).ok_or_else(|| self.too_far())? - DAY));
                if rule.elapsed_step().is_some() {
                    let first = self.view().day(first_day);
                    self.note(format!("{first} counts as a whole first day; for an exact number of times, end with one like \"21 times\""));
                }
                self.note_a_short_first_day(anchor, rule, times, *span);
            }
            Some(End::For(_)) if parts.step.is_none() => {
                return Err(self.whole("a reminder has no length").hint("leave it out, or use days, like for 10 days"));
            }
            Some(End::For(span)) => {
                let is_given = parts.start.is_some() || !parts.main.times.is_empty();
                let from = if is_given { anchor.instant(&self.zone) } else { self.now };
                rule.until = Some(Until::Moment(span.after(from, &self.zone).ok_or_else(|| self.too_far())?));
            }
            Some(End::Until(end)) => rule.until = Some(self.until(parts, end, first_day)?),
        }
        Ok(())
    }

    /// "At 8am and 8pm for 5 days", typed in the afternoon, is nine times and not ten.
    fn note_a_short_first_day(&mut self, anchor: Moment, rule: &Rule, times: Option<&Times>, span: Span) {
        let (first, offsets) = (anchor.wall(&self.zone), times.map(Times::offsets).unwrap_or_default());
        let lost = offsets.iter().filter(|offset| at(first.date(), **offset) < first).count();
        if lost == 0 {
            return;
        }
        let (day, each_day) = (self.view().day(first.date()), offsets.len());
        let mut text = format!("{day} counts as the first day, with only {} of its {each_day} times", each_day - lost);
        let is_daily = *rule == Rule { until: rule.until, ..Rule::new(Frequency::Daily, 1) };
        if is_daily && span.months == 0 {
            let full = each_day * span.days as usize;
            text += &format!(", so this is {} in all; for {full}, end it with \"{full} times in all\"", full - lost);
        }
        self.note(text);
    }

    fn until(&mut self, parts: &Parts, end: &Point, first_day: NaiveDate) -> Result<Until, Problem> {
        let only_picks =
            |point: &Point| !point.days.picks.is_empty() && Days { picks: Vec::new(), ..point.days.clone() }.is_empty();
        if parts.start.as_ref().is_some_and(only_picks)
            && only_picks(end)
            && parts.cadence.is_some_and(|(f, _)| f == Frequency::Monthly)
        {
            return Err(self
                .whole("is that a range of days, or the start and end?")
                .hint("like: 1st to 5th of every month"));
        }
        let from = match &parts.start {
            Some(start) if !start.days.is_empty() => self.first_day(&start.days)?.min(first_day),
            _ => self.today,
        };
        if end.days.is_empty() {
            if parts.step.is_none() {
                return Err(self.whole("the end needs a day").hint("like: until friday"));
            }
            let wall = self.next_time(&end.times[0])?;
            return Ok(Until::Moment(Moment::Wall(first_day.max(wall.date()).and_time(wall.time()))));
        }
        if end.days.gives_the_time() {
            return Ok(Until::Moment(self.starting_moment(end)?));
        }
        let day = self.last_day(&end.days, from)?;
        if let Some(start) = &parts.start {
            self.note_a_year_that_may_be_of_both(&start.days, from, &end.days);
        }
        let names_a_stretch = super::day::is_whole_month(&end.days)
            || end.days.period.is_some_and(|(period, count)| count > 0 && period != Period::Weekend)
                && end.days.picks.is_empty()
                && end.days.weekdays.is_empty();
        if names_a_stretch && parts.start.as_ref().is_none_or(|start| start.days != end.days) {
            self.note(format!("the end is included, so this runs through {}", english::date(day)));
        }
        Ok(match &end.times[..] {
            [] | [Time { clock: None, part: Some(DayPart::Night | DayPart::Evening) }] => Until::Day(day),
            [Time { clock: Some(Clock { form: Form::Midnight, .. }), .. }] => {
                Until::Moment(Moment::Wall(at(day, WHOLE_DAY)))
            }
            times => Until::Moment(Moment::Wall(at(day, self.offsets(times)?[0]))),
        })
    }
}

/// A time beside a bound is the series' own if it has no other, and two times around a step are a window.
pub(super) fn move_times_to_their_place(parts: &mut Parts) {
    let end = match &mut parts.end {
        Some(End::Until(end)) => Some(&mut **end),
        _ => None,
    };
    if parts.step.is_some() {
        let time_only = |point: &Point| match &point.times[..] {
            [Time { clock: Some(clock), part }] if point.days.is_empty() => {
                Some(part.map_or(clock.clone(), |part| part.settle(clock.clone())))
            }
            _ => None,
        };
        let opens = parts.start.as_ref().and_then(time_only);
        if let (None, Some(from), Some(to)) = (&parts.window, opens, end.and_then(|end| time_only(end))) {
            (parts.window, parts.start, parts.end) = (Some((from, to)), None, None);
        }
    } else if let [Time { clock: own @ None, part: Some(part) }] = &mut parts.main.times[..] {
        // "Every morning until friday at 7am".
        let is_in_part = |bound: &&mut Point| matches!(&bound.times[..], [Time { clock: Some(clock), .. }] if part.offset_of(clock).is_some() && !bound.days.is_empty());
        let beside = parts.start.as_mut().into_iter().chain(end).find(is_in_part);
        *own = beside.and_then(|bound| bound.times.pop()?.clock);
    } else if parts.main.times.is_empty() {
        let end = end.filter(|end| !end.days.is_empty());
        let beside = parts.start.as_mut().filter(|start| !start.times.is_empty()).or(end);
        parts.main.times = beside.map(|bound| take(&mut bound.times)).unwrap_or_default();
        parts.start.take_if(|start| start.days.is_empty());
    }
}
