//! Where a series ends.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::series::{Placed, per_period};
use super::{Lowered, Lowering, at};
use crate::base::english;
use crate::phrase::refusal::{ambiguous, refusal};
use crate::phrase::tree::{self, Cadence, Counted, Day, DayPart, End, Form, Period, Point, Said, Time, WHOLE_DAY};
use crate::schedule::{Frequency, Moment, Rule, Series, Span, Times, Until};
use crate::zone::{DAY, Instant, SECOND};

/// Whether two series share one clause for their end, or both have none.
pub fn end_alike(a: &Placed, b: &Placed) -> bool {
    a.tree.end.as_ref().map(|end| &end.bytes) == b.tree.end.as_ref().map(|end| &end.bytes)
}

fn names_its_first_day(tree: &tree::Series) -> bool {
    let days = tree.start.as_ref().and_then(|start| start.point.days.as_ref());
    days.is_some_and(|days| !days.value.gives_the_time() && days.value != Day::Today(0))
}

impl Lowering<'_> {
    /// Sets every end but a count. Series that share a length count it from the earliest of them.
    pub(super) fn set_ends(&mut self, placed: &mut [Placed]) -> Lowered<()> {
        for index in 0..placed.len() {
            let Some(end) = &placed[index].tree.end else { continue };
            let sharing = placed.iter().filter(|other| end_alike(other, &placed[index]));
            let first = sharing.min_by_key(|other| other.series.start().instant(&self.zone)).unwrap_or(&placed[index]);
            let until = self.until(end, first)?;
            let rule = &mut placed[index].series.rule;
            rule.until = rule.until.into_iter().chain(until).min_by_key(|until| until.instant(&self.zone));
        }
        Ok(())
    }

    fn until(&mut self, end: &Said<End>, first: &Placed) -> Lowered<Option<Until>> {
        let (tree, begins) = (first.tree, first.series.start().wall(&self.zone));
        let until = match &end.value {
            End::Never | End::Count(..) => return Ok(None),
            End::Until(point) => Some(self.until_point(tree, point, first.from, begins.date())?),
            End::Before(days) => Some(Until::Day(*self.dates(days, first.from + DAY)?.start() - DAY)),
            End::ForWorkdays(count, kind) => self.nth_after(begins.date() - DAY, *count, *kind)?.map(Until::Day),
            End::ForCycles(count) => {
                let none =
                    refusal("there is no cycle here").at(&end.bytes).hint("like: 21 days on, 7 days off, for 6 cycles");
                let cycle = first.series.rule.cycle.ok_or(none)?;
                let days = count.checked_mul(cycle.length()).and_then(|days| days.checked_sub(cycle.off + 1));
                days.and_then(|days| Span::days(days).after_date(cycle.from)).map(Until::Day)
            }
            // A course of doses is as many as fit in the length, whatever the hour of the first. From a day that is
            // named, the length is in days of the calendar.
            End::For(span @ Span { seconds: 0, .. })
                if let Some(step) = first.series.rule.elapsed_step()
                    && !names_its_first_day(tree) =>
            {
                let length = span.after_date(begins.date()).ok_or_else(|| self.too_far())? - begins.date();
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
        until.map(Some).ok_or_else(|| self.too_far())
    }

    /// An end at an occurrence, by the clock unless that shows the time twice.
    fn until_the_last(&self, last: Instant) -> Until {
        let wall = Moment::Wall(self.zone.wall(last));
        Until::Moment(if wall.instant(&self.zone) == last { wall } else { Moment::Instant(last) })
    }

    fn until_point(
        &mut self,
        tree: &tree::Series,
        end: &Point,
        from: NaiveDate,
        first_day: NaiveDate,
    ) -> Lowered<Until> {
        let days = match &end.days {
            None if tree.step.is_none() => return Err(self.whole("the end needs a day").hint("like: until friday")),
            None => {
                let wall = self.next_time(&end.times[0])?;
                return Ok(Until::Moment(Moment::Wall(first_day.max(wall.date()).and_time(wall.time()))));
            }
            Some(days) if days.value.gives_the_time() => return Ok(Until::Moment(self.starting_moment(end)?)),
            Some(days) => days,
        };
        let first = tree.start.as_ref().and_then(|start| start.point.days.as_ref());
        let is_monthly = tree.cadence.as_ref().is_some_and(|cadence| cadence.value == Cadence::MONTHLY);
        if is_monthly
            && first.is_some_and(|first| matches!((&first.value, &days.value), (Day::Picks(_), Day::Picks(_))))
        {
            return Err(self
                .whole("is that a range of days, or the start and end?")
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

    /// "At 8am and 8pm for 5 days", typed in the afternoon, is nine times and not ten.
    fn note_a_short_first_day(&mut self, series: &Series, first: NaiveDateTime, span: Span) {
        let day = self.view().day(first.date());
        if let Some(step) = series.rule.elapsed_step().filter(|step| first.time() - NaiveTime::MIN >= *step) {
            let full = span.rough_seconds() / step.num_seconds();
            self.note(format!(
                "{day} counts as a whole first day; for all {full}, type \"{full} times\" in place of the length"
            ));
        }
        let offsets = series.times.as_ref().map(Times::offsets).unwrap_or_default();
        let (each_day, lost) =
            (offsets.len(), offsets.iter().filter(|offset| at(first.date(), **offset) < first).count());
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

    /// Ends series that share a count, once all their exceptions are known. Only one alone can keep it as a COUNT.
    pub(super) fn set_count(&mut self, tree: &tree::Series, all: &mut [Series]) -> Lowered<()> {
        let Some(Said { value: End::Count(count, counted), ref bytes }) = tree.end else { return Ok(()) };
        let has_cycles = tree.cycle.as_ref().is_some_and(|cycle| cycle.value.counts.is_none());
        if has_cycles && counted != Counted::InAll {
            let readings = [format!("for {count} cycles"), format!("{count} times in all")];
            return Err(ambiguous(self.text, bytes.clone(), &readings));
        }
        let (days, times) = per_period(tree, &all[0].rule, all[0].times.as_ref());
        match counted {
            Counted::AfterAdverb if count > 1 && days * times == count as usize => return Ok(()),
            Counted::AfterAdverb | Counted::Bare
                if count > 1 && matches!(&all[0].times, Some(Times::List(list)) if list.len() == count as usize) =>
            {
                let unclear = self.whole(format!("is that {count} times a day, or {count} in all?"));
                return Err(unclear.hint(format!("say \"{count} times a day\" or \"{count} times in all\"")));
            }
            Counted::AfterAdverb => self.note(format!(
                "this ends after {count} times in all; for {count} times in each period, name the days or times"
            )),
            Counted::Bare | Counted::InAll => {}
        }
        if let [only @ Series { rule: Rule { until: None, .. }, .. }] = all
            && only.except.is_empty()
        {
            only.rule.count = Some(count);
            return Ok(());
        }
        let schedule = self.schedule_of(all.iter().cloned());
        let last = schedule
            .after(schedule.anchor().instant(&self.zone) - DAY - SECOND, &self.zone)
            .take(count as usize)
            .last();
        let until = last.map(|last| self.until_the_last(last.at));
        for series in all {
            series.rule.until =
                series.rule.until.into_iter().chain(until).min_by_key(|until| until.instant(&self.zone));
        }
        Ok(())
    }
}
