//! Sets what a phrase says against the present time, giving a schedule.

mod amend;
mod bounds;
mod day;
mod except;
mod once;
mod past;
mod pattern;
mod rrule;
mod series;
mod time;

use std::ops::{Range, RangeInclusive};

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

use super::cursor::respell;
use super::parts::{Days, End, Parts, Point};
use super::{Note, Previous, Reading};
use crate::base::problem::{Problem, refuse};
use crate::reminder::Start;
use crate::schedule::{Defaults, Moment, Repeat, Rule, Schedule, Setting, ShortMonth, Span, Walls};
use crate::zone::{Instant, SECOND, Viewpoint, Zone};

pub struct Resolver<'a> {
    text: &'a str,
    now: Instant,
    zone: Zone,
    pinned: bool,
    defaults: Defaults,
    /// Today on the schedule's calendar, and on the user's.
    today: NaiveDate,
    users_today: NaiveDate,
    named_start: Option<Instant>,
    notes: Vec<Note>,
}

impl<'a> Resolver<'a> {
    pub fn new(text: &'a str, setting: &Setting, named_zone: Option<&str>) -> Result<Self, Problem> {
        let zone = named_zone.map_or_else(|| Ok(setting.zone.clone()), &*setting.load_zone)?;
        Ok(Self {
            text,
            now: setting.now,
            pinned: setting.pinned || named_zone.is_some(),
            defaults: setting.defaults,
            today: zone.wall(setting.now).date(),
            users_today: setting.zone.wall(setting.now).date(),
            named_start: None,
            notes: Vec::new(),
            zone,
        })
    }

    pub fn schedule(mut self, mut parts: Parts, previous: Option<Previous>) -> Result<Reading, Problem> {
        let is_now = |point: &Point| point.days.offset == Some(Span::default());
        let from_now = is_now(&parts.main) || parts.start.as_ref().is_some_and(is_now);
        self.use_start_of_window(&mut parts)?;
        if parts.or_last_day {
            self.defaults.short_month = ShortMonth::LastDay;
        }
        let schedule = if let Some(span) = parts.after_done {
            self.after_done(span, parts, previous)?
        } else if parts.repeats() {
            self.series(parts, previous)?
        } else {
            let point = self.single(&parts)?;
            self.keep_time_of_day(previous);
            match previous.filter(|_| point.days.is_empty()) {
                Some(previous) => self.retime(point, previous)?,
                None => self.once(parts.earlier.iter().chain([point]))?,
            }
        };
        let has_end = |schedule: &Schedule| schedule.rule().map(|rule| rule.count.is_some() || rule.until.is_some());
        if previous.and_then(|previous| has_end(previous.schedule)) == Some(true) && has_end(&schedule) == Some(false) {
            self.note("the old schedule had an end, and the new one has none".into());
        }
        self.finish(schedule, from_now)
    }

    /// Like `schedule`, but a time alone is on this day, if the day is still to come.
    pub fn on_the_day(mut self, mut parts: Parts, day: NaiveDate) -> Result<Reading, Problem> {
        if parts.main.days.is_empty() && parts.start.is_none() && day > self.today {
            parts.main.days.relative = Some((day - self.today).num_days());
            self.users_today = self.today;
        }
        self.schedule(parts, None)
    }

    pub fn stretch(mut self, mut parts: Parts) -> Result<RangeInclusive<Instant>, Problem> {
        self.keep_a_stretch_that_has_begun(&mut parts)?;
        let end = parts.end.take_if(|end| matches!(end, End::Until(end) if end.times.is_empty()));
        let point = self.single(&parts)?;
        if parts.repeats()
            || !point.days.is_single()
            || !parts.earlier.is_empty()
            || parts.window.is_some()
            || parts.after_done.is_some()
            || end.is_some() && !point.times.is_empty()
        {
            return Err(self
                .whole("one day, time or range of days is needed here")
                .hint("like friday, or 24 Dec to 2 Jan"));
        }
        if !point.times.is_empty() {
            let at = self.starting_moment(point)?.instant(&self.zone);
            return Ok(at..=at);
        }
        let first = self.first_day(&point.days)?;
        let last = self.last_day(if let Some(End::Until(end)) = &end { &end.days } else { &point.days }, first)?;
        if last < first {
            return Err(self.whole("this ends before it starts").hint("check the dates and their years"));
        }
        Ok(self.zone.start_of(first)..=self.zone.end_of(last))
    }

    /// The days and times of a phrase with no repeat, which can then have no bounds either.
    fn single<'p>(&self, parts: &'p Parts) -> Result<&'p Point, Problem> {
        let point = match &parts.start {
            Some(start) if parts.main.days.is_empty() && parts.main.times.is_empty() => start,
            Some(_) => return Err(self.whole("there is a start, but no repeat").hint("say how often, like daily")),
            None => &parts.main,
        };
        let once = matches!(parts.end, None | Some(End::Count(1, _)));
        if !once || parts.or_last_day || !parts.except.is_empty() || !parts.past_the_hour.is_empty() {
            return Err(self.whole("this needs a repeat").hint(format!("say how often, like: daily {}", self.text)));
        }
        if point.days.is_empty() && point.times.is_empty() {
            return Err(self.whole("no day or time is given").hint("add one, like tomorrow 9am"));
        }
        Ok(point)
    }

    fn after_done(&mut self, span: Span, mut parts: Parts, previous: Option<Previous>) -> Result<Schedule, Problem> {
        if parts.repeats() || parts.end.is_some() || !parts.except.is_empty() || !parts.past_the_hour.is_empty() {
            return Err(self
                .whole("a repeat after done takes only a time and a start")
                .hint("like: 3 days after done at 6pm"));
        }
        let mut point = parts.start.take().unwrap_or_default();
        point.days = point.days.merged(&parts.main.days).ok_or_else(|| self.whole("the start is given twice"))?;
        point.times.append(&mut parts.main.times);
        if point.times.len() > 1 || !point.days.is_single() {
            return Err(self.whole("a repeat after done has one start and one time of day").hint("keep one"));
        }
        self.keep_time_of_day(previous);
        let repeat = Repeat::AfterDone(span);
        if !point.days.is_empty() {
            let schedule = self.once([&point])?;
            self.named_start = Some(schedule.anchor.instant(&self.zone));
            return Ok(Schedule { repeat, ..schedule });
        }
        let from = previous.and_then(|previous| self.count_began(previous)).unwrap_or(self.now);
        if span.seconds > 0 {
            let due = span.after(from, &self.zone).filter(|due| due.instant(&self.zone) > self.now);
            if let Some(due) = due.filter(|_| point.times.is_empty()) {
                return Ok(Schedule { repeat, ..Schedule::once(due) });
            }
            point.days.offset = point.times.is_empty().then_some(span);
            return Ok(Schedule { repeat, ..self.once([&point])? });
        }
        let day = span.after_date(self.zone.wall(from).date()).ok_or_else(|| self.too_far())?;
        let offset = match &point.times[..] {
            [] => self.defaults.time.num_seconds_from_midnight(),
            times => self.offsets(times)?[0],
        };
        // A count that an edit shortens to less than has passed is due at its next time of day.
        let mut walls = day.max(self.today).iter_days().map(|day| once::at(day, offset));
        let due = walls.find(|wall| self.zone.instant(*wall) > self.now).ok_or_else(|| self.too_far())?;
        Ok(Schedule { repeat, ..Schedule::once(Moment::Wall(due)) })
    }

    /// After an edit, a day without a time has the one that the reminder had.
    fn keep_time_of_day(&mut self, previous: Option<Previous>) {
        if let Some(Previous { schedule, zone, .. }) = previous
            && let Moment::Wall(_) = schedule.anchor
        {
            self.defaults.time = schedule.times_of_day(zone)[0];
        }
    }

    /// When the count of a repeat after done last began.
    fn count_began(&self, previous: Previous) -> Option<Instant> {
        let Previous { schedule, zone, .. } = previous;
        schedule.after_done()?.before(schedule.anchor.instant(zone), zone)
    }

    fn finish(self, mut schedule: Schedule, from_now: bool) -> Result<Reading, Problem> {
        schedule.zone = self.pinned.then(|| self.zone.name().to_owned());
        schedule.dst_gap = self.defaults.dst_gap;
        schedule.tells_short_months = self.defaults.short_month != ShortMonth::Skip;
        let after = if from_now { self.now - SECOND } else { self.now };
        let Some(first) = schedule.after(after, &self.zone).next() else {
            return Err(match schedule.end(&self.zone) {
                Some(end) if end < schedule.anchor.instant(&self.zone) => {
                    self.whole("the series ends before it starts").hint("check the dates and their years")
                }
                Some(end) if end <= self.now => {
                    self.whole(format!("the series ended on {}", self.view().instant(end))).hint("give a later end")
                }
                _ => self.never(),
            });
        };
        let start = Start { includes_now: from_now, named: self.named_start };
        Ok(Reading { schedule, first, start, zone: self.zone, notes: self.notes })
    }

    /// The first time from `from` on that a rule would match if it ran every period, so that the interval is counted
    /// from there. With `coming`, it is also later than now.
    fn first_match(
        &self,
        rule: &Rule,
        times: Option<&crate::schedule::Times>,
        from: NaiveDateTime,
        coming: bool,
    ) -> Result<NaiveDateTime, Problem> {
        let every_period = Rule { interval: 1, ..rule.clone() };
        let earliest = if coming { self.zone.wall(self.now) } else { from };
        Walls::new(&every_period, times, from, earliest)
            .find(|wall| !coming || self.zone.instant(*wall) > self.now)
            .ok_or_else(|| self.never())
    }

    fn view(&self) -> Viewpoint {
        Viewpoint { now: self.now, zone: self.zone.clone(), dial: self.defaults.dial }
    }

    /// The present time of day, to the minute.
    fn time_now(&self) -> NaiveTime {
        let now = self.zone.wall(self.now).time();
        now - TimeDelta::seconds(now.second().into())
    }

    fn note(&mut self, text: String) {
        if !self.notes.iter().any(|note| note.text == text) {
            self.notes.push(text.into());
        }
    }

    /// Notes which of two readings was taken, and how to type the other.
    fn note_reading(&mut self, bytes: Range<usize>, taken: &str, other: &str, spelling: &str) {
        let (typed, phrase) = (&self.text[bytes.clone()], respell(self.text, bytes, spelling));
        self.note(format!("\"{typed}\" is read as {taken}; for {other}, type: {phrase}"));
    }

    fn wrong(&self, days: &Days, cause: impl Into<String>) -> Problem {
        refuse(cause).mark(self.text, days.bytes.clone())
    }

    fn whole(&self, cause: impl Into<String>) -> Problem {
        let problem = refuse(cause);
        if self.text.trim().is_empty() { problem } else { problem.mark(self.text, 0..self.text.len()) }
    }

    fn never(&self) -> Problem {
        refuse("this schedule never occurs").hint("check that its days exist in its months, and before its end")
    }

    fn too_far(&self) -> Problem {
        self.whole("that is out of range").hint("dates run from the year 1 to 9999")
    }
}
