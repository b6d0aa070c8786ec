//! Turns a tree into a schedule by working out its dates from the present time. This is called lowering.
//!
//! `parts` walks the parts of a phrase. A one-off is lowered by `once`, and a repeat by the steps that `series` lists.
//! Nothing here sees tokens: the text is kept only to be quoted in notes and refusals.

mod after_done;
mod amend;
mod anchor;
mod cycle;
mod dates;
mod dropped;
mod end;
mod except;
mod join;
mod once;
mod overlap;
mod parts;
mod pattern;
mod retime;
mod rrule;
mod series;
mod sets;
mod start;
mod stretch;
mod time;
mod working;

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::refusal::{Refusal, refusal, respell};
use super::syntax::Tree;
use super::tree::{Bytes, Day, Part, Point, Said, Starting, What, When};
use super::{Note, Previous, Reading};
use crate::holidays::{Workdays, WorkdaysKey};
use crate::reminder::ScheduleStart;
use crate::schedule::{Defaults, LoadWorkdays, Moment, Schedule, Setting, ShortMonth, Span};
use crate::zone::{Instant, SECOND, Viewpoint, Zone};
use after_done::OldCount;

type Lowered<T> = Result<T, Refusal>;

/// What a phrase is lowered against, and the notes gathered on the way. It is cloned to try something without keeping
/// the notes of the attempt.
#[derive(Clone)]
pub(super) struct Lowering<'a> {
    text: &'a str,
    now: Instant,
    zone: Zone,
    /// The schedule stays in `zone` when the machine's zone changes.
    pinned: bool,
    defaults: Defaults,
    workdays_key: WorkdaysKey,
    load_workdays: LoadWorkdays,
    /// These are loaded only when a word needs them.
    workdays: Option<Workdays>,
    /// Today in the schedule's zone.
    today: NaiveDate,
    /// Today in the user's zone, which may be another date.
    users_today: NaiveDate,
    previous: Option<Previous<'a>>,
    start: ScheduleStart,
    notes: Vec<Note>,
    /// For each exception that has been met, the day that its dates roll forward from.
    exception_starts: Vec<Said<NaiveDate>>,
    /// How many times, parts and exceptions change nothing. It is `None` unless there are several readings to compare.
    idle_clauses: Option<u32>,
}

/// The wall-clock time some seconds after the start of a date. More than a day's seconds run into the next day.
fn at(date: NaiveDate, seconds: u32) -> NaiveDateTime {
    NaiveDateTime::from(date) + TimeDelta::seconds(seconds.into())
}

/// Whether a point is the word "now".
fn is_now(point: &Point) -> bool {
    matches!(&point.days, Some(days) if days.value == Day::In(Span::default()))
}

fn year_after_since(part: &Part) -> Option<i32> {
    let What::Series(series) = &part.what else { return None };
    let start = series.start.as_ref()?;
    if start.how != Starting::Since {
        return None;
    }
    match &start.point.days.as_ref()?.value {
        Day::Years(years) => Some(years[0]),
        day => day.month()?.year,
    }
}
impl<'a> Lowering<'a> {
    pub(super) fn new<T>(
        text: &'a str,
        tree: &Tree<T>,
        setting: &Setting,
        previous: Option<Previous<'a>>,
    ) -> Lowered<Self> {
        let zone = match tree.zone.as_deref() {
            Some(name) if name != setting.zone.name() => (setting.load_zone)(name)?,
            _ => setting.zone.clone(),
        };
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
            start: ScheduleStart::default(),
            notes: Vec::new(),
            exception_starts: Vec::new(),
            idle_clauses: None,
            zone,
        };
        if let Some(bytes) = &tree.holidays {
            lowering.check_holidays_are_known(bytes)?;
        }
        Ok(lowering)
    }

    /// Has `schedule` count the clauses that change nothing, so that several readings of a phrase can be compared.
    pub(super) fn counting_idle_clauses(self) -> Self {
        Self { idle_clauses: Some(0), ..self }
    }

    /// Lowers one reading of a phrase. Also returns the number of its idle clauses, or 0 if they are not counted.
    pub(super) fn schedule(mut self, when: &When) -> Lowered<(Reading, u32)> {
        let mut schedule = match when {
            When::AfterDone { repeat, first, is_endless } => {
                let count = if *is_endless { OldCount::Drop } else { OldCount::Keep };
                self.after_done(*repeat, first, count)?
            }
            When::Parts(parts) => match (&parts[..], self.previous) {
                ([Part { what: What::Once(Point { days: None, times }), .. }], Some(previous)) => {
                    self.retime(times, previous)?
                }
                ([part @ Part { what: What::Series(tree), .. }], Some(previous)) if tree.is_amendment() => {
                    self.amend(part, tree, previous)?
                }
                ([Part { what: What::Once(point), .. }], Some(previous)) => {
                    self.check_is_meant_once(point, previous.schedule)?;
                    self.parts(parts)?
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
        let idle_clauses = self.idle_clauses.unwrap_or(0);
        Ok((self.finish(schedule)?, idle_clauses))
    }

    /// Returns the year of "every year on 3 March since 1961". An edit that names no year keeps the old one.
    fn anniversary_of(&self, when: &When, schedule: &Schedule) -> Option<i32> {
        let When::Parts(parts) = when else { return None };
        if !schedule.is_yearly() {
            return None;
        }
        match parts.iter().find_map(year_after_since) {
            Some(year) => Some(year),
            None => self.previous?.schedule.since,
        }
    }

    /// Like `schedule`, but a time alone is on this day, if the day is still to come.
    pub(super) fn on_the_day(mut self, mut when: When, day: NaiveDate) -> Lowered<Reading> {
        if let When::Parts(parts) = &mut when
            && let [Part { what: What::Once(Point { days: days @ None, .. }), .. }] = &mut parts[..]
            && day > self.today
        {
            *days = Some(Said { value: Day::Today((day - self.today).num_days()), bytes: 0..0 });
            self.users_today = self.today;
        }
        Ok(self.schedule(&when)?.0)
    }

    /// Applies the options that hold for a whole schedule, and refuses one that has no occurrence to come.
    fn finish(mut self, mut schedule: Schedule) -> Lowered<Reading> {
        schedule.zone = if self.pinned { Some(self.zone.name().to_owned()) } else { None };
        schedule.dst_gap = self.defaults.dst_gap;
        schedule.tells_short_months = self.defaults.short_month != ShortMonth::Skip;
        if !schedule.is_sound() {
            return Err(self.out_of_range());
        }
        let after = if self.start.includes_now { self.now - SECOND } else { self.now };
        let first = schedule.after(after, &self.zone).next().ok_or_else(|| self.why_never(&schedule))?;
        self.note_the_region(&schedule, first.moment.wall(&self.zone).date());
        Ok(Reading { schedule, first, start: self.start, zone: self.zone, notes: self.notes, workdays: self.workdays })
    }

    fn why_never(&self, schedule: &Schedule) -> Refusal {
        match schedule.end(&self.zone) {
            Some(end) if end <= self.now => {
                self.refuse_phrase(format!("the series ended on {}", self.view().instant(end))).hint("give a later end")
            }
            Some(end) if end < schedule.anchor().instant(&self.zone) => {
                self.refuse_phrase("the series ends before it starts").hint("check the dates and their years")
            }
            _ => self.never(),
        }
    }

    /// Returns the time, in seconds, for a day that is given without one. An edit keeps the time that the reminder had.
    fn usual_time(&self) -> u32 {
        if let Some(Previous { schedule, zone, .. }) = self.previous
            && matches!(schedule.anchor(), Moment::Wall(_))
        {
            return time::seconds(schedule.times_of_day(zone)[0]);
        }
        time::seconds(self.defaults.time)
    }

    fn is_coming(&self, wall: NaiveDateTime) -> bool {
        self.zone.instant(wall) > self.now
    }

    fn view(&self) -> Viewpoint {
        Viewpoint { now: self.now, zone: self.zone.clone(), clock_format: self.defaults.clock_format }
    }

    fn count_idle_clause(&mut self) {
        if let Some(count) = &mut self.idle_clauses {
            *count += 1;
        }
    }

    fn note(&mut self, text: String) {
        if !self.notes.iter().any(|note| note.text == text) {
            self.notes.push(text.into());
        }
    }

    /// Notes which of two readings was taken, and how to type the other.
    fn note_reading(&mut self, bytes: &Bytes, taken: &str, other: &str, spelling: &str) {
        let typed = &self.text[bytes.clone()];
        let phrase = respell(self.text, bytes, spelling);
        self.note(format!("\"{typed}\" is read as {taken}; for {other}, type: {phrase}"));
    }

    /// A refusal that marks the whole phrase.
    fn refuse_phrase(&self, cause: impl Into<String>) -> Refusal {
        refusal(cause).at(&(0..self.text.len()))
    }

    fn never(&self) -> Refusal {
        refusal("this schedule never occurs").hint("check that its days exist in its months, and before its end")
    }

    fn out_of_range(&self) -> Refusal {
        self.refuse_phrase("that is out of range").hint("dates run from the year 1 to 9999")
    }
}
