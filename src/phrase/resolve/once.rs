//! One-offs, and the single moments that start and end a series.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta, Timelike};

use super::Resolver;
use super::day::is_whole_month;
use super::time::spell;
use crate::base::english;
use crate::base::problem::Problem;
use crate::phrase::cursor::respell;
use crate::phrase::parts::{Clock, Days, Form, HALF_DAY, Period, Point, Shift, Time, WHOLE_DAY};
use crate::schedule::{Moment, Schedule, Span};
use crate::zone::{DAY, Resolved};

pub fn at(date: NaiveDate, seconds: u32) -> NaiveDateTime {
    NaiveDateTime::from(date) + TimeDelta::seconds(seconds.into())
}

impl Resolver<'_> {
    /// A one-off, or a few of them when several days or times are listed.
    pub(super) fn once<'p>(&mut self, points: impl IntoIterator<Item = &'p Point>) -> Result<Schedule, Problem> {
        let mut moments = Vec::new();
        for point in points {
            for days in point.days.each() {
                self.refuse_vague(&days)?;
                let is_now = days.offset == Some(Span::default());
                let own = self.moments(&Point { days, times: point.times.clone() })?;
                if let Some(past) = own.iter().find(|moment| moment.instant(&self.zone) <= self.now && !is_now) {
                    return Err(self.past(point, *past));
                }
                moments.extend(own);
            }
        }
        moments.sort_by_key(|moment| moment.instant(&self.zone));
        moments.dedup();
        moments.iter().for_each(|moment| self.note_clock_change(*moment));
        let (first, rest) = moments.split_first().ok_or_else(|| self.never())?;
        Ok(Schedule { extra: rest.iter().copied().collect(), ..Schedule::once(*first) })
    }

    /// One moment, which may be past.
    pub(super) fn starting_moment(&mut self, point: &Point) -> Result<Moment, Problem> {
        match self.moments(point)?[..] {
            [only] if point.days.is_single() => Ok(only),
            _ => Err(self.whole("a series has one start").hint("name one day and one time")),
        }
    }

    /// The times on one day, in order. A day that can roll forward does so until they are to come.
    fn moments(&mut self, point: &Point) -> Result<Vec<Moment>, Problem> {
        let Point { days, times } = point;
        let only_offset = Days { offset: None, ..days.clone() }.is_empty();
        match days.offset {
            Some(span) if only_offset && times.is_empty() => {
                let whole_days = span.seconds == 0 && span != Span::default();
                let from = if whole_days { self.now - TimeDelta::seconds(self.now.second().into()) } else { self.now };
                return Ok(vec![span.after(from, &self.zone).ok_or_else(|| self.too_far())?]);
            }
            _ if days.gives_the_time() => {
                return Err(self
                    .wrong(days, "this already gives the time, and so does the rest")
                    .hint("keep one of them"));
            }
            _ => {}
        }
        let shift = match days.shift {
            Some(Shift::After(span)) => TimeDelta::seconds(span.seconds.into()),
            Some(Shift::Before(span)) => -TimeDelta::seconds(span.seconds.into()),
            None => TimeDelta::zero(),
        };
        let walls = if (Days { shift: None, ..days.clone() }).is_empty() {
            if times.is_empty() || shift.is_zero() && days.shift.is_some() {
                return Err(self.wrong(days, "from or before what?").hint("name the day, like a week from friday"));
            }
            times.iter().map(|time| self.next_time(time)).collect::<Result<_, _>>()?
        } else {
            self.on_named_day(days, times)?
        };
        let shifted = |wall| if shift.is_zero() { wall } else { self.zone.wall(self.zone.instant(wall) + shift) };
        Ok(walls.into_iter().map(|wall| Moment::Wall(shifted(wall))).collect())
    }

    /// The next time that a clock shows it.
    pub(super) fn next_time(&mut self, time: &Time) -> Result<NaiveDateTime, Problem> {
        let bare = time.clock.as_ref().filter(|clock| clock.form == Form::Bare && time.part.is_none());
        let offsets = match bare.filter(|clock| clock.is_open()) {
            Some(clock) => vec![clock.offset(), clock.offset() + HALF_DAY],
            None => vec![self.offsets(std::slice::from_ref(time))?[0] % WHOLE_DAY],
        };
        let mut walls = self.today.iter_days().flat_map(|day| offsets.iter().map(move |offset| at(day, *offset)));
        let wall = walls.find(|wall| self.zone.instant(*wall) > self.now).ok_or_else(|| self.too_far())?;
        if let Some(clock) = bare.filter(|clock| clock.is_open() || wall.date() > self.today) {
            let taken = wall.time().num_seconds_from_midnight();
            self.note_half(clock, taken, (taken + HALF_DAY) % WHOLE_DAY);
        }
        Ok(wall)
    }

    fn on_named_day(&mut self, days: &Days, times: &[Time]) -> Result<Vec<NaiveDateTime>, Problem> {
        let keeps_time = days.offset.is_some() && days.weekdays.is_empty() && days.picks.is_empty();
        let mut offsets = match times {
            [] if keeps_time || days.workdays.is_some() => vec![self.time_now().num_seconds_from_midnight()],
            [] => vec![self.defaults.time.num_seconds_from_midnight()],
            _ => self.offsets(times)?,
        };
        let midnight =
            times.iter().find_map(|time| time.clock.as_ref().filter(|c| c.form == Form::Midnight && c.seconds == 0));
        if midnight.is_some() && offsets == [0] && days.relative == Some(0) {
            offsets = vec![WHOLE_DAY];
        }
        // "30 days after 10 October" may count from a date that has passed.
        let reach = match days.shift {
            Some(Shift::After(span)) if !days.dates.is_empty() => span.before_date(self.today),
            _ => None,
        };
        let mut dates = self.candidates(days, reach.unwrap_or(self.today))?;
        let hour = self.zone.wall(self.now).hour();
        if days.relative == Some(0) && offsets[0] > WHOLE_DAY && hour < 5 {
            // In the small hours, "tonight at 2" is still the night that began yesterday.
            dates.insert(0, dates[0] - DAY);
        }
        let across_the_date_line = days.relative.is_some() && self.users_today != self.today;
        if across_the_date_line {
            dates.push(dates[0] + (self.users_today - self.today));
            dates.sort();
        }
        let is_coming = |date: &NaiveDate| self.zone.instant(at(*date, offsets[0])) > self.now;
        let date = dates.iter().copied().find(is_coming).unwrap_or(dates[0]);
        let view = self.view();
        if let (Some(clock), [0]) = (midnight, &offsets[..]) {
            let taken = format!("the start of {}", view.day(date));
            self.note_reading(clock.bytes.clone(), &taken, "the end of that day", "24:00");
        }
        if let [Time { clock: Some(clock), part: None }] = times
            && days.relative.is_none()
            && days.dates.is_empty()
        {
            self.note_dotted_date(clock);
        }
        let other = match days.relative {
            Some(_) if across_the_date_line => dates.iter().copied().find(|other| *other > date),
            Some(1) if hour < 5 && days.shift.is_none() => Some(self.today),
            _ => None,
        };
        if let Some(other) = other {
            self.note_reading(days.bytes.clone(), &view.day(date), &view.day(other), &english::date(other));
        } else if date != dates[0] && (times.is_empty() || !days.dates.is_empty()) {
            self.note(format!("that has just passed, so this is {}", english::date(date)));
        } else if is_whole_month(days) {
            self.note(format!("no day is given, so this is {}", english::date(date)));
        }
        Ok(offsets.into_iter().map(|offset| at(date, offset)).collect())
    }

    /// After a weekday, `12.03` could also be a date.
    fn note_dotted_date(&mut self, clock: &Clock) {
        let numbers = self.text[clock.bytes.clone()]
            .split_once('.')
            .and_then(|(day, month)| Some((day.parse().ok()?, month.parse().ok()?)));
        if let Some((day @ 1..=31u32, month @ 1..=12)) = numbers
            && !self.text[..clock.bytes.start].trim_end().ends_with("at")
        {
            self.note_reading(clock.bytes.clone(), "a time", "a date", &format!("{day} {}", english::month(month)));
        }
    }

    fn refuse_vague(&self, days: &Days) -> Result<(), Problem> {
        let whole_period = Days { period: None, year: None, ..days.clone() }.is_empty();
        if whole_period
            && (days.year.is_some()
                || days.period.is_some_and(|(period, count)| count == 0 && period != Period::Weekend))
        {
            return Err(self.wrong(days, "which day?").hint("name a weekday or a date"));
        }
        Ok(())
    }

    fn past(&self, point: &Point, moment: Moment) -> Problem {
        let wall = moment.wall(&self.zone);
        let problem = self.whole(format!("{} is in the past", self.view().wall(wall)));
        let later_today = self.zone.instant(wall + TimeDelta::hours(12)) > self.now;
        match &point.times[..] {
            [Time { clock: Some(clock), part: None }] if clock.is_open() && later_today => {
                let evening = spell(clock.offset() + HALF_DAY);
                problem.hint(format!("did you mean: {}", respell(self.text, clock.bytes.clone(), &evening)))
            }
            _ if wall.date() == self.today => problem.hint("give a later time, like in 1 hour, or say tomorrow"),
            _ => problem.hint(format!("today is {}; check the day and the year", english::date(self.today))),
        }
    }

    fn note_clock_change(&mut self, moment: Moment) {
        let Moment::Wall(wall) = moment else { return };
        let view = self.view();
        match self.zone.resolve(wall) {
            Resolved::Gap(at) => {
                let shifted = view.dial.time(self.zone.wall(at).time());
                self.note(format!("the clocks jump over {}, so this is at {shifted}", view.wall(wall)));
            }
            Resolved::Twice(_) => {
                self.note(format!("{} happens twice as the clocks go back; this is the first", view.wall(wall)))
            }
            Resolved::Once(_) => {}
        }
    }
}
