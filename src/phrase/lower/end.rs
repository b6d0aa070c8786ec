//! Where a series ends.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::series::{AnchoredSeries, per_period};
use super::{Lowered, Lowering, at};
use crate::base::english;
use crate::phrase::refusal::{ambiguous, refusal};
use crate::phrase::tree::{self, Cadence, Counted, Day, DayPart, End, Form, Period, Point, Said, Time, WHOLE_DAY};
use crate::schedule::{Cycle, Frequency, Moment, Rule, Series, Span, Times, Until};
use crate::zone::{DAY, Instant, SECOND};

/// Whether two series share one clause for their end, or both have none.
pub(super) fn end_alike(a: &AnchoredSeries, b: &AnchoredSeries) -> bool {
    match (&a.tree.end, &b.tree.end) {
        (Some(a), Some(b)) => a.bytes == b.bytes,
        (a, b) => a.is_none() && b.is_none(),
    }
}

/// Returns the days of a series' start, if it names any.
fn start_days(tree: &tree::SeriesClauses) -> Option<&Day> {
    Some(&tree.start.as_ref()?.point.days.as_ref()?.value)
}

fn names_its_first_day(tree: &tree::SeriesClauses) -> bool {
    start_days(tree).is_some_and(|day| !day.gives_the_time() && *day != Day::Today(0))
}

impl Lowering<'_> {
    /// Sets every end but a count. Series that share a length count it from the earliest of them.
    pub(super) fn set_ends(&mut self, anchored: &mut [AnchoredSeries]) -> Lowered<()> {
        for index in 0..anchored.len() {
            let Some(end) = &anchored[index].tree.end else { continue };
            let sharing = anchored.iter().filter(|other| end_alike(other, &anchored[index]));
            let first =
                sharing.min_by_key(|other| other.series.start().instant(&self.zone)).unwrap_or(&anchored[index]);
            if let Some(until) = self.until(end, first)? {
                self.end_no_later_than(&mut anchored[index].series.rule, until);
            }
        }
        Ok(())
    }

    /// Gives a rule an end, unless it already has one that is as soon.
    pub(super) fn end_no_later_than(&self, rule: &mut Rule, until: Until) {
        if rule.until.is_none_or(|old| until.instant(&self.zone) < old.instant(&self.zone)) {
            rule.until = Some(until);
        }
    }

    /// Works out an end clause, counting any length from the series `first`. Returns `None` for a count or "forever".
    fn until(&mut self, end: &Said<End>, first: &AnchoredSeries) -> Lowered<Option<Until>> {
        let tree = first.tree;
        let begins = first.series.start().wall(&self.zone);
        let until = match &end.value {
            End::Never | End::Count(..) => return Ok(None),
            End::Until(point) => Some(self.until_point(tree, point, first.from, begins.date())?),
            End::Before(days) => Some(Until::Day(*self.dates(days, first.from + DAY)?.start() - DAY)),
            End::ForWorkdays(count, kind) => self.nth_after(begins.date() - DAY, *count, *kind)?.map(Until::Day),
            End::ForCycles(count) => {
                let Some(cycle) = first.series.rule.cycle else {
                    return Err(refusal("there is no cycle here")
                        .at(&end.bytes)
                        .hint("like: 21 days on, 7 days off, for 6 cycles"));
                };
                last_day_on(cycle, *count).map(Until::Day)
            }
            // "Every 8 hours for 5 days" is 15 doses, whatever the hour of the first. If the first day is named, the
            // next arm counts the length in calendar days instead.
            End::For(span @ Span { seconds: 0, .. })
                if let Some(step) = first.series.rule.elapsed_step()
                    && !names_its_first_day(tree) =>
            {
                let length = span.after_date(begins.date()).ok_or_else(|| self.out_of_range())? - begins.date();
                let last = TimeDelta::seconds((length.num_seconds() - 1) / step.num_seconds() * step.num_seconds());
                Some(self.until_the_last(first.series.anchor.instant(&self.zone) + last))
            }
            End::For(span) if span.seconds == 0 => {
                self.note_a_short_first_day(&first.series, begins, *span);
                span.after_date(begins.date()).map(|after| Until::Day(after - DAY))
            }
            End::For(_) if tree.step.is_none() => {
                return Err(refusal("a reminder has no length")
                    .at(&end.bytes)
                    .hint("leave it out, or use days, like for 10 days"));
            }
            End::For(span) => {
                let is_given = tree.start.is_some()
                    || !tree.times.is_empty()
                    || tree.days.is_some()
                    || matches!(first.part.link, tree::Link::Then | tree::Link::Later);
                span.after(if is_given { first.series.anchor.instant(&self.zone) } else { self.now }, &self.zone)
                    .map(Until::Moment)
            }
        };
        until.map(Some).ok_or_else(|| self.out_of_range())
    }

    /// Returns an end at an occurrence. It is a wall-clock time, unless the clocks go back and would make that
    /// ambiguous.
    pub(super) fn until_the_last(&self, last: Instant) -> Until {
        let wall = Moment::Wall(self.zone.wall(last));
        Until::Moment(if wall.instant(&self.zone) == last { wall } else { Moment::Instant(last) })
    }

    /// Works out the end of "until Friday" or "until 5pm". A day rolls forward from `from`, and a time alone is no
    /// earlier than the series' `first_day`.
    fn until_point(
        &mut self,
        tree: &tree::SeriesClauses,
        end: &Point,
        from: NaiveDate,
        first_day: NaiveDate,
    ) -> Lowered<Until> {
        let days = match &end.days {
            None if tree.step.is_none() => {
                return Err(self.refuse_phrase("the end needs a day").hint("like: until friday"));
            }
            None => {
                let wall = self.next_time(&end.times[0])?;
                return Ok(Until::Moment(Moment::Wall(first_day.max(wall.date()).and_time(wall.time()))));
            }
            Some(days) if days.value.gives_the_time() => return Ok(Until::Moment(self.starting_moment(end)?)),
            Some(days) => days,
        };
        let is_monthly = matches!(&tree.cadence, Some(cadence) if cadence.value == Cadence::MONTHLY);
        if is_monthly && matches!((start_days(tree), &days.value), (Some(Day::Picks(_)), Day::Picks(_))) {
            return Err(self
                .refuse_phrase("is that a range of days, or the start and end?")
                .hint("like: 1st to 5th of every month"));
        }
        let day = *self.dates(days, from)?.end();
        if matches!(
            days.value,
            Day::Months(..) | Day::Period(Period::Week | Period::Month | Period::Quarter | Period::Year, 1..)
        ) {
            self.note(format!("the end is included, so this runs through {}", english::date(day)));
        }
        let seconds = match &end.times[..] {
            [] | [Time::Part(DayPart::Night | DayPart::Evening)] => return Ok(Until::Day(day)),
            [Time::Part(part)] if tree.step.is_none() => part.stretch().end() - 59,
            [Time::Clock(clock, _)] if clock.form == Form::Midnight && clock.seconds == 0 => WHOLE_DAY,
            times => self.offsets(times)?[0],
        };
        Ok(Until::Moment(Moment::Wall(at(day, seconds))))
    }

    /// Notes when a length loses times on its first day. "At 8am and 8pm for 5 days", typed in the afternoon, is nine
    /// times and not ten.
    fn note_a_short_first_day(&mut self, series: &Series, first: NaiveDateTime, span: Span) {
        let day = self.view().day(first.date());
        if let Some(step) = series.rule.elapsed_step()
            && first.time() - NaiveTime::MIN >= step
        {
            let full = span.rough_seconds() / step.num_seconds();
            self.note(format!(
                "{day} counts as a whole first day; for all {full}, type \"{full} times\" in place of the length"
            ));
        }
        let offsets = series.times.as_ref().map(Times::offsets).unwrap_or_default();
        let each_day = offsets.len();
        let lost = offsets.iter().filter(|offset| at(first.date(), **offset) < first).count();
        if lost == 0 {
            return;
        }
        let mut text = format!("{day} counts as the first day, with only {} of its {each_day} times", each_day - lost);
        if series.rule.endless() == Rule::new(Frequency::Daily, 1) && span.months == 0 {
            let full = each_day * span.days as usize;
            text += &format!(
                ", so this is {} in all; for {full}, type \"{full} times in all\" in place of the length",
                full - lost
            );
        }
        self.note(text);
    }

    /// The number of times in all that a phrase gives, if its end is that. `first` is the first series that it is for.
    pub(super) fn count_of(&mut self, tree: &tree::SeriesClauses, first: &Series) -> Lowered<Option<u32>> {
        let Some(Said { value: End::Count(count, counted), ref bytes }) = tree.end else { return Ok(None) };
        let has_cycles = tree.cycle.as_ref().is_some_and(|cycle| cycle.value.counts.is_none());
        if has_cycles && counted != Counted::InAll {
            let readings = [format!("for {count} cycles"), format!("{count} times in all")];
            return Err(ambiguous(self.text, bytes.clone(), &readings));
        }
        let (days, times) = per_period(tree, &first.rule, first.times.as_ref());
        match counted {
            // In "daily 2 times at 8am and 8pm" the count only says again how many times each day has.
            Counted::AfterAdverb if count > 1 && days * times == count as usize => return Ok(None),
            Counted::AfterAdverb | Counted::Bare
                if count > 1 && matches!(&first.times, Some(Times::List(list)) if list.len() == count as usize) =>
            {
                let unclear = self.refuse_phrase(format!("is that {count} times a day, or {count} in all?"));
                return Err(unclear.hint(format!("say \"{count} times a day\" or \"{count} times in all\"")));
            }
            Counted::AfterAdverb => self.note(format!(
                "this ends after {count} times in all; for {count} times in each period, name the days or times"
            )),
            Counted::Bare | Counted::InAll => {}
        }
        Ok(Some(count))
    }

    /// Ends the series that share a count. It must run after their exceptions are known, since those do not use it up.
    ///
    /// A lone series with no exception and no other end keeps the count as an RRULE's COUNT. Otherwise the occurrences
    /// are counted here, and each series ends at the last of them.
    pub(super) fn set_count(&mut self, tree: &tree::SeriesClauses, all: &mut [Series]) -> Lowered<()> {
        let Some(count) = self.count_of(tree, &all[0])? else { return Ok(()) };
        if let [only @ Series { rule: Rule { until: None, .. }, .. }] = all
            && only.except.is_empty()
        {
            only.rule.count = Some(count);
            return Ok(());
        }
        let schedule = self.schedule_of(all.iter().cloned());
        let before_the_first = schedule.anchor().instant(&self.zone) - DAY - SECOND;
        if let Some(last) = schedule.after(before_the_first, &self.zone).take(count as usize).last() {
            let until = self.until_the_last(last.at);
            for series in all {
                self.end_no_later_than(&mut series.rule, until);
            }
        }
        Ok(())
    }
}

/// Returns the last "on" day of `count` cycles, or `None` if that is out of range.
fn last_day_on(cycle: Cycle, count: u32) -> Option<NaiveDate> {
    let days = count.checked_mul(cycle.length())?.checked_sub(cycle.off + 1)?;
    Span::days(days).after_date(cycle.from)
}
