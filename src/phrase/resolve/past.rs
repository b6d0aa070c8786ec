//! Times that have passed, where a bare time, weekday or date means the latest one.

use std::ops::RangeInclusive;

use chrono::{NaiveDate, TimeDelta};

use super::Resolver;
use super::once::at;
use crate::base::problem::Problem;
use crate::phrase::parts::{Days, HALF_DAY, Parts, Pick, Time, WHOLE_DAY};
use crate::schedule::Span;
use crate::zone::{DAY, Instant};

/// How many days back a weekday, a day of the month, a date and a leap day are looked for.
const REACHES: [i64; 4] = [7, 62, 366, 8 * 366];

/// A time this little ahead is more likely a watch that is fast than the same time yesterday.
const A_SLIP: TimeDelta = TimeDelta::minutes(15);

impl Resolver<'_> {
    pub fn past_stretch(mut self, parts: Parts) -> Result<RangeInclusive<Instant>, Problem> {
        let point = self.single(&parts)?;
        let is_one = point.days.is_single() && point.times.len() <= 1 && parts.earlier.is_empty();
        if parts.repeats() || !is_one || parts.window.is_some() || parts.after_done.is_some() {
            return Err(self.whole("one day or time is needed here").hint("like 8:10am, yesterday or 2 hours ago"));
        }
        let stretch = match &point.times[..] {
            _ if point.days.offset == Some(Span::default()) => self.now..=self.now,
            [time] if point.days.is_empty() => {
                let at = self.latest_time(time)?;
                at..=at
            }
            [] => {
                let day = self.latest_day(&point.days, |_| true)?;
                self.zone.start_of(day)..=self.zone.end_of(day)
            }
            times => {
                let (offset, zone, now) = (self.offsets(times)?[0], self.zone.clone(), self.now);
                let day = self.latest_day(&point.days, |day| zone.instant(at(day, offset)) <= now)?;
                zone.instant(at(day, offset))..=zone.instant(at(day, offset))
            }
        };
        if *stretch.start() > self.now {
            return Err(self.still_to_come());
        }
        Ok(stretch)
    }

    /// The last time that a clock showed it.
    fn latest_time(&mut self, time: &Time) -> Result<Instant, Problem> {
        let offsets = match time.clock.as_ref().filter(|clock| clock.is_open() && time.part.is_none()) {
            Some(clock) => vec![clock.offset(), clock.offset() + HALF_DAY],
            None => vec![self.offsets(std::slice::from_ref(time))?[0] % WHOLE_DAY],
        };
        let walls = offsets.into_iter().flat_map(|offset| [at(self.today - DAY, offset), at(self.today, offset)]);
        let times: Vec<Instant> = walls.map(|wall| self.zone.instant(wall)).collect();
        if times.iter().any(|at| self.now < *at && *at - self.now <= A_SLIP) {
            return Err(self
                .whole("that is a few minutes from now")
                .hint(format!("if you mean yesterday, type: yesterday {}", self.text)));
        }
        times.into_iter().filter(|at| *at <= self.now).max().ok_or_else(|| self.too_far())
    }

    fn latest_day(&mut self, days: &Days, has_come: impl Fn(NaiveDate) -> bool) -> Result<NaiveDate, Problem> {
        let (mut days, mut last) = (days.clone(), self.today);
        if let [Pick::Weekday(-1, weekday)] = days.picks[..]
            && days.months.is_empty()
            && days.period.is_none()
        {
            // "Last monday" is never today.
            (days.picks, days.weekdays, last) = (Vec::new(), vec![weekday], self.today - DAY);
        }
        for reach in REACHES {
            let candidates = self.candidates(&days, self.today - TimeDelta::days(reach))?;
            if let Some(day) = candidates.into_iter().rfind(|day| *day <= last && has_come(*day)) {
                return Ok(day);
            }
        }
        Err(self.still_to_come())
    }

    fn still_to_come(&self) -> Problem {
        self.whole("that is still to come").hint("name a time that has passed, like 8:10am, yesterday or 2 hours ago")
    }
}
