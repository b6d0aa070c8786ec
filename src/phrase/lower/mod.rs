//! Sets a tree against the present time, giving a schedule. Nothing here sees tokens: the text is only quoted.

mod after_done;
mod amend;
mod anchor;
mod dates;
mod dropped;
mod end;
mod except;
mod join;
mod once;
mod overlap;
mod parts;
mod pattern;
mod rrule;
mod series;
mod sets;
mod start;
mod stretch;
mod time;
mod turns;
mod working;

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::refusal::{Refusal, refusal, respell};
use super::syntax::Tree;
use super::tree::{Bytes, Day, Part, Point, Said, Starting, What, When};
use super::{Note, Previous, Reading};
use crate::holidays::{Workdays, WorkdaysKey};
use crate::reminder::Start;
use crate::schedule::{Defaults, LoadWorkdays, Moment, Schedule, Setting, ShortMonth, Span};
use crate::zone::{Instant, SECOND, Viewpoint, Zone};

type Lowered<T> = Result<T, Refusal>;

#[derive(Clone)]
pub struct Lowering<'a> {
    text: &'a str,
    now: Instant,
    zone: Zone,
    pinned: bool,
    defaults: Defaults,
    workdays_key: WorkdaysKey,
    load_workdays: LoadWorkdays,
    /// Loaded once a word needs them.
    workdays: Option<Workdays>,
    /// Today on the schedule's calendar, and on the user's.
    today: NaiveDate,
    users_today: NaiveDate,
    previous: Option<Previous<'a>>,
    start: Start,
    notes: Vec<Note>,
    /// For each exception that has been met, the day that its dates roll forward from.
    exception_starts: Vec<Said<NaiveDate>>,
    /// How many parts and exceptions change nothing. It is counted only where there are other readings to prefer.
    doubts: Option<u32>,
}

fn at(date: NaiveDate, seconds: u32) -> NaiveDateTime {
    NaiveDateTime::from(date) + TimeDelta::seconds(seconds.into())
}

impl<'a> Lowering<'a> {
    pub fn new<T>(text: &'a str, tree: &Tree<T>, setting: &Setting, previous: Option<Previous<'a>>) -> Lowered<Self> {
        let named = tree.zone.as_deref().filter(|name| *name != setting.zone.name());
        let zone = named.map_or_else(|| Ok(setting.zone.clone()), &*setting.load_zone)?;
        let short_month = if tree.or_last_day { ShortMonth::LastDay } else { setting.defaults.short_month };
        let lowering = Self {
            text,
            now: setting.now,
            pinned: setting.pinned || tree.zone.is_some(),
            defaults: Defaults { short_month, ..setting.defaults },
            workdays_key: WorkdaysKey { region: tree.region.clone().or(setting.region.clone()), whose: tree.whose },
            load_workdays: setting.load_workdays.clone(),
            workdays: None,
            today: zone.wall(setting.now).date(),
            users_today: setting.zone.wall(setting.now).date(),
            previous,
            start: Start::default(),
            notes: Vec::new(),
            exception_starts: Vec::new(),
            doubts: None,
            zone,
        };
        if let Some(bytes) = &tree.holidays {
            lowering.check_holidays_are_known(bytes)?;
        }
        Ok(lowering)
    }

    /// One reading, and how many of its words change nothing if it is one of several.
    pub fn schedule(mut self, when: &When, has_rivals: bool) -> Lowered<(Reading, u32)> {
        self.doubts = has_rivals.then_some(0);
        let mut schedule = match when {
            When::AfterDone { repeat, first, is_endless } => self.after_done(*repeat, first, *is_endless)?,
            When::Parts(parts) => match (&parts[..], self.previous) {
                ([Part { what: What::Once(Point { days: None, times }), .. }], Some(previous)) => {
                    self.retime(times, previous)?
                }
                _ => self.parts(parts)?,
            },
        };
        let had_an_end = self.previous.is_some_and(|previous| previous.schedule.end(previous.zone).is_some());
        if had_an_end && schedule.has_rule() && schedule.end(&self.zone).is_none() {
            self.note("the old schedule had an end, and the new one has none".into());
        }
        schedule.since = self.anniversary_of(when, &schedule);
        self.note_what_is_dropped(&schedule);
        let doubts = self.doubts.unwrap_or(0);
        Ok((self.finish(schedule)?, doubts))
    }

    /// The year of "every year on 3 March since 1961". An edit that names none keeps it.
    fn anniversary_of(&self, when: &When, schedule: &Schedule) -> Option<i32> {
        let When::Parts(parts) = when else { return None };
        let named = parts.iter().find_map(|part| {
            let What::Series(series) = &part.what else { return None };
            match &series.start.as_ref().filter(|start| start.how == Starting::Since)?.point.days.as_ref()?.value {
                Day::Years(years) => Some(years[0]),
                day => day.month()?.year,
            }
        });
        named.or_else(|| self.previous?.schedule.since).filter(|_| schedule.is_yearly())
    }

    /// Like `schedule`, but a time alone is on this day, if the day is still to come.
    pub fn on_the_day(mut self, mut when: When, day: NaiveDate) -> Lowered<Reading> {
        if let When::Parts(parts) = &mut when
            && let [Part { what: What::Once(Point { days: days @ None, .. }), .. }] = &mut parts[..]
            && day > self.today
        {
            *days = Some(Said { value: Day::Today((day - self.today).num_days()), bytes: 0..0 });
            self.users_today = self.today;
        }
        Ok(self.schedule(&when, false)?.0)
    }

    fn finish(mut self, mut schedule: Schedule) -> Lowered<Reading> {
        schedule.zone = self.pinned.then(|| self.zone.name().to_owned());
        schedule.dst_gap = self.defaults.dst_gap;
        schedule.tells_short_months = self.defaults.short_month != ShortMonth::Skip;
        if !schedule.is_sound() {
            return Err(self.too_far());
        }
        let after = if self.start.includes_now { self.now - SECOND } else { self.now };
        let first = schedule.after(after, &self.zone).next().ok_or_else(|| self.why_never(&schedule))?;
        self.note_the_region(&schedule, first.moment.wall(&self.zone).date());
        Ok(Reading { schedule, first, start: self.start, zone: self.zone, notes: self.notes, workdays: self.workdays })
    }

    fn why_never(&self, schedule: &Schedule) -> Refusal {
        match schedule.end(&self.zone) {
            Some(end) if end <= self.now => {
                self.whole(format!("the series ended on {}", self.view().instant(end))).hint("give a later end")
            }
            Some(end) if end < schedule.anchor().instant(&self.zone) => {
                self.whole("the series ends before it starts").hint("check the dates and their years")
            }
            _ => self.never(),
        }
    }

    /// "Now" fires at this very second.
    fn mind_now(&mut self, point: &Point) {
        self.start.includes_now |= point.days.as_ref().is_some_and(|days| days.value == Day::In(Span::default()));
    }

    /// After an edit, a day without a time has the one that the reminder had.
    fn usual_time(&self) -> u32 {
        let kept = self.previous.filter(|previous| matches!(previous.schedule.anchor(), Moment::Wall(_)));
        time::seconds(kept.map_or(self.defaults.time, |kept| kept.schedule.times_of_day(kept.zone)[0]))
    }

    fn is_coming(&self, wall: NaiveDateTime) -> bool {
        self.zone.instant(wall) > self.now
    }

    fn view(&self) -> Viewpoint {
        Viewpoint { now: self.now, zone: self.zone.clone(), clock_format: self.defaults.clock_format }
    }

    fn doubt(&mut self) {
        self.doubts = self.doubts.map(|doubts| doubts + 1);
    }

    fn note(&mut self, text: String) {
        if !self.notes.iter().any(|note| note.text == text) {
            self.notes.push(text.into());
        }
    }

    /// Notes which of two readings was taken, and how to type the other.
    fn note_reading(&mut self, bytes: &Bytes, taken: &str, other: &str, spelling: &str) {
        let (typed, phrase) = (&self.text[bytes.clone()], respell(self.text, bytes, spelling));
        self.note(format!("\"{typed}\" is read as {taken}; for {other}, type: {phrase}"));
    }

    fn whole(&self, cause: impl Into<String>) -> Refusal {
        refusal(cause).at(&(0..self.text.len()))
    }

    fn never(&self) -> Refusal {
        refusal("this schedule never occurs").hint("check that its days exist in its months, and before its end")
    }

    fn too_far(&self) -> Refusal {
        self.whole("that is out of range").hint("dates run from the year 1 to 9999")
    }
}
