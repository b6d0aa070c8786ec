//! The time that a phrase covers, for commands like `skip` and `done`. It is either to come, or the latest that has
//! passed.

use std::ops::RangeInclusive;

use chrono::{NaiveDate, TimeDelta};

use super::{Lowered, Lowering, at};
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::{Day, DayOrRange, Days, Pick, Point, Time, Which};
use crate::schedule::Span;
use crate::zone::{DAY, Instant};

/// How many days back a weekday, a day of the month, a date and a leap day are looked for.
const REACHES: [i64; 4] = [7, 62, 366, 8 * 366];

/// A time this little ahead is more likely a watch that is fast than the same time yesterday.
const FAST_WATCH: TimeDelta = TimeDelta::minutes(15);

impl Lowering<'_> {
    /// Returns the coming time that a phrase covers. A time of day is a range of one instant.
    pub(crate) fn stretch(mut self, DayOrRange { first, last }: &DayOrRange) -> Lowered<RangeInclusive<Instant>> {
        let dates = match (&first.days, &first.times[..], last) {
            (Some(days), [Time::Part(part)], _) if days.value.is_single() => {
                let day = *self.dates(days, self.today)?.start();
                let seconds = part.stretch();
                return Ok(self.zone.instant(at(day, *seconds.start()))..=self.zone.instant(at(day, *seconds.end())));
            }
            (Some(days), [], Some(last)) if days.value.is_single() => self.range(days, last, self.today)?,
            (Some(days), [], None) if !days.value.gives_the_time() => self.unbroken(days)?,
            _ => {
                let at = self.starting_moment(first)?.instant(&self.zone);
                return Ok(at..=at);
            }
        };
        Ok(self.zone.start_of(*dates.start())..=self.zone.end_of(*dates.end()))
    }

    /// Returns the start of a stretch. Here "tomorrow morning" is the morning's usual time, and not all of it from
    /// midnight.
    pub(crate) fn start_of(mut self, stretch: &DayOrRange) -> Lowered<Instant> {
        if stretch.first.times.is_empty() {
            return Ok(*self.stretch(stretch)?.start());
        }
        Ok(self.starting_moment(&stretch.first)?.instant(&self.zone))
    }

    /// One day or stretch, or days that follow each other, like "Monday to Friday".
    fn unbroken(&mut self, days: &Days) -> Lowered<RangeInclusive<NaiveDate>> {
        let first = *self.soonest_dates(days, self.today)?[0].start();
        let mut all = self.soonest_dates(days, first.max(self.today))?;
        all.sort_by_key(|dates| *dates.start());
        let is_a_plural = matches!(&days.value, Day::Weekdays(days, Which::Plural) if days.len() == 1);
        if is_a_plural || all.windows(2).any(|pair| *pair[0].end() + DAY != *pair[1].start()) {
            return Err(self
                .refuse_phrase("one day, time or range of days is needed here")
                .hint("like friday, or 24 Dec to 2 Jan"));
        }
        Ok(*all[0].start()..=*all[all.len() - 1].end())
    }

    /// Returns the latest day or time that fits a phrase and has begun.
    pub(crate) fn past_stretch(
        mut self,
        DayOrRange { first: Point { days, times }, last }: &DayOrRange,
    ) -> Lowered<RangeInclusive<Instant>> {
        if last.is_some()
            || days.as_ref().is_some_and(|days| !days.value.is_single())
            || times.iter().any(Time::is_window)
        {
            return Err(self
                .refuse_phrase("one day or time is needed here")
                .hint("like 8:10am, yesterday or 2 hours ago"));
        }
        let stretch = match days {
            Some(Days { value: Day::In(span), .. }) if *span == Span::default() => self.now..=self.now,
            None => {
                let at = self.latest_time(&times[0])?;
                at..=at
            }
            Some(days) if times.is_empty() => {
                let day = self.latest_day(days, |_| true)?;
                self.zone.start_of(day)..=self.zone.end_of(day)
            }
            Some(days) => {
                let offset = self.offsets(times)?[0];
                let zone = self.zone.clone();
                let now = self.now;
                let day = self.latest_day(days, |day| zone.instant(at(day, offset)) <= now)?;
                zone.instant(at(day, offset))..=zone.instant(at(day, offset))
            }
        };
        if *stretch.start() > self.now {
            return Err(self.still_to_come());
        }
        Ok(stretch)
    }

    /// The last time that a clock showed it.
    fn latest_time(&mut self, time: &Time) -> Lowered<Instant> {
        let mut times = Vec::new();
        for offset in self.readings_of(time)? {
            times.push(self.zone.instant(at(self.today - DAY, offset)));
            times.push(self.zone.instant(at(self.today, offset)));
        }
        if times.iter().any(|at| self.now < *at && *at - self.now <= FAST_WATCH) {
            return Err(self
                .refuse_phrase("that is a few minutes from now")
                .hint(format!("if you mean yesterday, type: yesterday {}", self.text)));
        }
        times.into_iter().filter(|at| *at <= self.now).max().ok_or_else(|| self.out_of_range())
    }

    /// Returns the latest day up to today that fits `days` and for which `has_come` holds. Dates can only be
    /// searched forward, so the search starts from further back each time until it finds one.
    pub(super) fn latest_day(&mut self, days: &Days, has_come: impl Fn(NaiveDate) -> bool) -> Lowered<NaiveDate> {
        let mut days = days.clone();
        let mut last = self.today;
        match days.value {
            // "Last Monday" is never today.
            Day::Picks(ref picks) if let [Pick::Weekday(-1, weekday)] = picks[..] => {
                days.value = Day::Weekdays(vec![weekday], Which::Bare);
                last = self.today - DAY;
            }
            Day::Weekdays(_, ref mut which @ Which::This) => *which = Which::Bare,
            _ => {}
        }
        for reach in REACHES {
            let from = self.today - TimeDelta::days(reach);
            let set = self.day_sets(&days, from)?.remove(0);
            let Ok(candidates) = self.candidates(&days, &set, from) else { continue };
            for dates in candidates.iter().rev() {
                let day = *dates.start();
                if day <= last && has_come(day) {
                    return Ok(day);
                }
            }
        }
        Err(self.still_to_come())
    }

    fn still_to_come(&self) -> Refusal {
        self.refuse_phrase("that is still to come")
            .hint("name a time that has passed, like 8:10am, yesterday or 2 hours ago")
    }
}
