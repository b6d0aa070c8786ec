//! One-offs, and the single moments that start and end a series.

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta, Timelike};

use super::sets::DaySet;
use super::time::{has_24_hour_clock, seconds, spell, with_24_hour_clock};
use super::{Lowered, Lowering, at, is_now};
use crate::base::english;
use crate::phrase::refusal::{Refusal, ambiguous, refusal};
use crate::phrase::tree::{Clock, Day, Days, Form, HALF_DAY, Period, Pick, Point, Shift, Time, WHOLE_DAY, Which};
use crate::schedule::{Moment, Span, time_at};
use crate::zone::{DAY, Resolved};

impl Lowering<'_> {
    /// Returns the times of a one-off in order, and refuses any that has passed. Its days roll forward from `from`.
    pub(super) fn once(&mut self, point: &Point, from: NaiveDate) -> Lowered<Vec<Moment>> {
        if let Some(
            days @ Days {
                value: Day::Years(_) | Day::Period(Period::Week | Period::Month | Period::Quarter | Period::Year, 0),
                ..
            },
        ) = &point.days
        {
            return Err(refusal("which day?").at(&days.bytes).hint("name a weekday or a date"));
        }
        // "The third Thursday of January, April and July" is as likely to be meant for every year.
        if let Some(days @ Days { value: Day::Within(_, months), .. }) = &point.days
            && matches!(&months.value, Day::Months(all, _) if all.len() > 2 && !months.value.is_dated())
        {
            let typed = &self.text[days.bytes.clone()];
            let readings = [format!("{typed} every year"), format!("{typed} {}", self.today.year())];
            return Err(ambiguous(self.text, days.bytes.clone(), &readings));
        }
        if point.days.as_ref().is_some_and(|days| sounds_like_a_repeat(&days.value)) {
            self.note("this is once; for a repeat, say \"every\", like: the end of every month".into());
        }
        let mut moments = self.moments(point, from)?;
        if !is_now(point)
            && let Some(past) = moments.iter().find(|moment| moment.instant(&self.zone) <= self.now)
        {
            return Err(self.past(point, *past));
        }
        moments.sort_by_key(|moment| moment.instant(&self.zone));
        for moment in &moments {
            self.note_clock_change(*moment);
        }
        Ok(moments)
    }

    /// One moment, which may be past.
    pub(super) fn starting_moment(&mut self, point: &Point) -> Lowered<Moment> {
        match self.moments(point, self.today)?[..] {
            [only] => Ok(only),
            _ => Err(self.refuse_phrase("a series has one start").hint("name one day and one time")),
        }
    }

    fn moments(&mut self, point: &Point, from: NaiveDate) -> Lowered<Vec<Moment>> {
        self.start.includes_now |= is_now(point);
        let times = with_24_hour_clock(&point.times);
        let Some(days) = &point.days else {
            return Ok(self.next_times(&times)?.into_iter().map(Moment::Wall).collect());
        };
        match days.value {
            Day::In(span) if times.is_empty() => {
                let whole_days = span.seconds == 0 && span != Span::default();
                let from = if whole_days { self.now - TimeDelta::seconds(self.now.second().into()) } else { self.now };
                return Ok(vec![span.after(from, &self.zone).ok_or_else(|| self.out_of_range())?]);
            }
            _ if days.value.gives_the_time() => {
                return Err(refusal("this already gives the time, and so does the rest")
                    .at(&days.bytes)
                    .hint("keep one of them"));
            }
            _ => {}
        }
        let mut moments = Vec::new();
        for set in self.day_sets(days, from)? {
            let by = match set.shift {
                Some(Shift::After(span)) => TimeDelta::seconds(span.seconds.into()),
                Some(Shift::Before(span)) => -TimeDelta::seconds(span.seconds.into()),
                None | Some(Shift::Moved(_)) => TimeDelta::zero(),
            };
            for wall in self.on_named_day(days, set, &times, from)? {
                let shifted = if by.is_zero() { wall } else { self.zone.wall(self.zone.instant(wall) + by) };
                moments.push(Moment::Wall(shifted));
            }
        }
        Ok(moments)
    }

    /// Returns the next time that a clock shows each of these times.
    fn next_times(&mut self, times: &[Time]) -> Lowered<Vec<NaiveDateTime>> {
        let mut walls = Vec::new();
        // Whoever types "at 8 and 20" does not mean 8pm by the 8, so the list is read as it would be with a day.
        if times.len() > 1 && has_24_hour_clock(times) {
            for offset in self.offsets(times)? {
                walls.push(self.first_coming(&[offset % WHOLE_DAY]).ok_or_else(|| self.out_of_range())?);
            }
        } else {
            for time in times {
                walls.push(self.next_time(time)?);
            }
        }
        Ok(walls)
    }

    /// Returns the next time that a clock shows this time. A bare hour is the sooner of its morning and its afternoon.
    pub(super) fn next_time(&mut self, time: &Time) -> Lowered<NaiveDateTime> {
        let offsets = self.readings_of(time)?;
        let wall = self.first_coming(&offsets).ok_or_else(|| self.out_of_range())?;
        let Time::Clock(clock @ Clock { form: Form::Bare, .. }, None) = time else { return Ok(wall) };
        let taken = seconds(wall.time());
        // "At 2", typed just after two in the afternoon, is more likely a mistake than the middle of the night.
        if clock.is_open() && wall.hour() < 6 {
            return Err(ambiguous(self.text, clock.bytes.clone(), &[spell(taken + HALF_DAY), spell(taken)]));
        }
        if clock.is_open() || wall.date() > self.today {
            self.note_half(clock, taken, (taken + HALF_DAY) % WHOLE_DAY);
        }
        Ok(wall)
    }

    fn first_coming(&self, offsets: &[u32]) -> Option<NaiveDateTime> {
        for day in self.today.iter_days() {
            for offset in offsets {
                let wall = at(day, *offset);
                if self.is_coming(wall) {
                    return Some(wall);
                }
            }
        }
        None
    }

    /// Returns the times on one day, in order. A day that can roll forward, like "Friday", does so until its first time
    /// is still to come. Where the words could mean another day, a note says which was taken.
    fn on_named_day(
        &mut self,
        days: &Days,
        mut set: DaySet,
        times: &[Time],
        from: NaiveDate,
    ) -> Lowered<Vec<NaiveDateTime>> {
        let clock_now = self.zone.wall(self.now).time();
        let is_today = days.value == Day::Today(0);
        let keeps_the_time = matches!(days.value, Day::InWorkdays(..));
        let mut offsets = match times {
            [] if keeps_the_time => vec![seconds(clock_now) - clock_now.second()],
            [] if is_today && !self.is_coming(at(self.today, self.usual_time())) => vec![self.later_today()],
            [] => vec![self.usual_time()],
            _ => self.offsets(times)?,
        };
        let midnight =
            times.iter().filter_map(Time::clock).find(|clock| clock.form == Form::Midnight && clock.seconds == 0);
        // "Today at midnight" is the end of today, since its start has passed.
        if midnight.is_some() && offsets == [0] && is_today {
            offsets = vec![WHOLE_DAY];
        }
        // "This Friday" rolls forward as "Friday" does.
        if matches!(days.value, Day::Weekdays(_, Which::This)) {
            set.dates = None;
        }
        let mut dates: Vec<NaiveDate> = self.candidates(days, &set, from)?.iter().map(|dates| *dates.start()).collect();
        let is_small_hours = clock_now.hour() < 5;
        let across_the_date_line = matches!(days.value, Day::Today(_)) && self.users_today != self.today;
        if let Day::Period(Period::Weekend, _) = days.value {
            // If the time has passed on Saturday, it is on Sunday, or else on the next Saturday.
            dates.extend([dates[0] + DAY, dates[0] + DAY * 7]);
        } else if across_the_date_line {
            // "Tomorrow" may be the user's, or that of the zone in the phrase.
            dates.push(dates[0] + (self.users_today - self.today));
        } else if is_today && offsets[0] > WHOLE_DAY && is_small_hours {
            // In the small hours, "tonight at 2" is still the night that began yesterday.
            dates.push(dates[0] - DAY);
        }
        dates.sort_unstable();
        let date = dates.iter().copied().find(|date| self.is_coming(at(*date, offsets[0]))).unwrap_or(dates[0]);
        let view = self.view();
        if let (Some(clock), [0]) = (midnight, &offsets[..]) {
            self.note_reading(
                &clock.bytes,
                &format!("the start of {}", view.day(date)),
                "the end of that day",
                "24:00",
            );
        }
        if let ([Time::Clock(clock, None)], Day::Weekdays(..)) = (times, &days.value) {
            self.note_dotted_date(clock);
        }
        let other = match days.value {
            _ if across_the_date_line => dates.iter().copied().find(|other| *other > date),
            Day::Today(1) if is_small_hours => Some(self.today),
            _ => None,
        };
        if let Some(other) = other {
            self.note_reading(&days.bytes, &view.day(date), &view.day(other), &english::date(other));
        } else if date != dates[0] && (times.is_empty() || matches!(days.value, Day::Dates(_))) {
            self.note(format!("that has just passed, so this is {}", english::date(date)));
        } else if matches!(days.value, Day::Months(..)) {
            self.note(format!("no day is given, so this is {}", english::date(date)));
        }
        Ok(offsets.into_iter().map(|offset| at(date, offset)).collect())
    }

    /// The time of a bare "today" once its usual time has passed: the first whole hour that is half an hour away.
    fn later_today(&mut self) -> u32 {
        let now = seconds(self.zone.wall(self.now).time());
        let time = (now + 1800).next_multiple_of(3600).min(WHOLE_DAY - 60).max(now + 1);
        self.note(format!("no time is given, so this is at {}", self.defaults.clock_format.time(time_at(time))));
        time
    }

    /// After a weekday, `12.03` could also be a date.
    fn note_dotted_date(&mut self, clock: &Clock) {
        let Some((day, month)) = self.text[clock.bytes.clone()].split_once('.') else { return };
        if let Ok(day @ 1..=31) = day.parse::<u32>()
            && let Ok(month @ 1..=12) = month.parse()
            && !self.text[..clock.bytes.start].trim_end().ends_with("at")
        {
            self.note_reading(&clock.bytes, "a time", "a date", &format!("{day} {}", english::month(month)));
        }
    }

    /// Refuses a time that has passed. For a bare hour it offers the afternoon, if that is still to come.
    fn past(&self, point: &Point, moment: Moment) -> Refusal {
        let wall = moment.wall(&self.zone);
        let past = self.refuse_phrase(format!("{} is in the past", self.view().wall(wall)));
        match &point.times[..] {
            [Time::Clock(clock, None)] if clock.is_open() && self.is_coming(wall + TimeDelta::hours(12)) => {
                past.did_you_mean(clock.bytes.clone(), &spell(clock.offset() + HALF_DAY))
            }
            _ if wall.date() == self.today => past.hint("give a later time, like in 1 hour, or say tomorrow"),
            _ => past.hint(format!("today is {}; check the day and the year", english::date(self.today))),
        }
    }

    fn note_clock_change(&mut self, moment: Moment) {
        let Moment::Wall(wall) = moment else { return };
        let view = self.view();
        match self.zone.resolve(wall) {
            Resolved::Gap(at) => {
                let shifted = view.clock_format.time(self.zone.wall(at).time());
                self.note(format!("the clocks jump over {}, so this is at {shifted}", view.wall(wall)));
            }
            Resolved::Twice(_) => {
                self.note(format!("{} happens twice as the clocks go back; this is the first", view.wall(wall)))
            }
            Resolved::Once(_) => {}
        }
    }
}

/// Whether a one-off's days are often meant as a repeat, like "3 days before the end of the month" or "the last working
/// day of the year".
fn sounds_like_a_repeat(day: &Day) -> bool {
    let is_of_any = |day: &Day| matches!(day, Day::Within(_, period) if matches!(period.value, Day::Each(..)));
    match day {
        Day::Shifted(days, _) => is_of_any(&days.value) || days.value == Day::Picks(vec![Pick::Day(-1)]),
        _ => is_of_any(day) && matches!(day.core(), Day::Picks(picks) if !matches!(picks[0], Pick::Day(_))),
    }
}
