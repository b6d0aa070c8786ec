//! Schedules in English, in both directions. Pure: the time, the zones and the defaults are passed in.

mod advice;
mod cursor;
mod describe;
mod grammar;
mod parts;
mod resolve;
mod token;
mod words;

use std::ops::RangeInclusive;

use chrono::NaiveTime;

pub use advice::advise;
pub use cursor::EXAMPLES;
pub use describe::describe;

use crate::base::problem::{Problem, refuse};
use crate::reminder::{Reminder, Start};
use crate::schedule::{DateOrder, Defaults, Moment, Occurrence, Rule, Schedule, Setting, Span};
use crate::zone::{Instant, Zone};
use resolve::Resolver;

pub const MAX_PHRASE_BYTES: usize = 1024;

/// The schedule that an edit replaces.
#[derive(Clone, Copy)]
pub struct Previous<'a> {
    pub schedule: &'a Schedule,
    pub zone: &'a Zone,
    pub last: Option<Moment>,
    pub next: Option<Moment>,
}

impl<'a> From<&'a Reminder> for Previous<'a> {
    fn from(reminder: &'a Reminder) -> Self {
        let (last, next) = (reminder.progress().last, reminder.pending().map(|turn| turn.key));
        Self { schedule: reminder.schedule(), zone: reminder.zone(), last, next }
    }
}

/// Something the user should know about how a schedule will behave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub text: String,
    /// What the other behaviour is, and the option that gives it.
    pub remedy: Option<(&'static str, &'static str)>,
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, remedy: None }
    }
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub schedule: Schedule,
    pub zone: Zone,
    /// Later than now, or now itself if the phrase says "now".
    pub first: Occurrence,
    pub start: Start,
    pub notes: Vec<Note>,
}

fn check_length(text: &str) -> Result<(), Problem> {
    if text.len() > MAX_PHRASE_BYTES {
        return Err(refuse(format!("the schedule is longer than {MAX_PHRASE_BYTES} bytes")).hint("shorten it"));
    }
    Ok(())
}

fn resolver<'a>(text: &'a str, setting: &'a Setting) -> Result<(Resolver<'a>, parts::Parts), Problem> {
    check_length(text)?;
    let parts = grammar::parse(text, setting.defaults.date_order)?;
    Ok((Resolver::new(text, setting, parts.zone.as_deref())?, parts))
}

/// The schedule that a phrase means.
pub fn read(text: &str, setting: &Setting, previous: Option<Previous>) -> Result<Reading, Problem> {
    let (resolver, parts) = resolver(text, setting)?;
    resolver.schedule(parts, previous)
}

/// The schedule of an RRULE, with a phrase for its start. The phrase may be empty.
pub fn read_rule(rule: &str, start: &str, setting: &Setting, previous: Option<Previous>) -> Result<Reading, Problem> {
    check_length(rule)?;
    let rule: Rule = rule.parse()?;
    if rule.count.is_some() && rule.until.is_some() {
        return Err(refuse("a rule cannot have both COUNT and UNTIL").hint("keep one of them"));
    }
    if start.trim().is_empty() {
        return Resolver::new(start, setting, None)?.rule(rule, None, previous);
    }
    let (resolver, parts) = resolver(start, setting)?;
    resolver.rule(rule, Some(parts), previous)
}

/// One coming time. A day given without a time gets `day_time`.
pub fn read_moment(text: &str, setting: &Setting, day_time: NaiveTime) -> Result<(Occurrence, Vec<Note>), Problem> {
    let setting = Setting { defaults: Defaults { time: day_time, ..setting.defaults }, ..setting.clone() };
    only_moment(text, read(text, &setting, None)?, &setting)
}

/// The new time of an occurrence. A time alone keeps its day, and a day alone keeps its time.
pub fn read_destination(text: &str, setting: &Setting, due: Instant) -> Result<(Occurrence, Vec<Note>), Problem> {
    let due = setting.zone.wall(due);
    let setting = Setting { defaults: Defaults { time: due.time(), ..setting.defaults }, ..setting.clone() };
    let (resolver, parts) = resolver(text, &setting)?;
    only_moment(text, resolver.on_the_day(parts, due.date())?, &setting)
}

fn only_moment(text: &str, reading: Reading, setting: &Setting) -> Result<(Occurrence, Vec<Note>), Problem> {
    if !reading.schedule.is_one_off() {
        return Err(refuse(format!("\"{text}\" is more than one time")).hint("name one, like tomorrow 9am"));
    }
    let at = reading.first.at;
    let moment = if reading.zone.same_rules(&setting.zone) { reading.first.moment } else { Moment::Instant(at) };
    Ok((Occurrence { moment, at }, reading.notes))
}

/// The time that a phrase covers: one moment, one day, a range of days, or a whole week, month or year. Today counts.
pub fn read_stretch(text: &str, setting: &Setting) -> Result<RangeInclusive<Instant>, Problem> {
    let (resolver, parts) = resolver(text, setting)?;
    resolver.stretch(parts)
}

/// The start of one time, day, week or month. Today counts.
pub fn read_start(text: &str, setting: &Setting) -> Result<Instant, Problem> {
    let (resolver, parts) = resolver(text, setting)?;
    if parts.end.is_some() || parts.repeats() {
        return Err(refuse(format!("\"{text}\" is more than a start"))
            .hint("give the end by itself, like: --from 20 Feb --until 28 Feb, or --from 20 Feb --for 1 week"));
    }
    Ok(*resolver.stretch(parts)?.start())
}

/// A time or a day that has come: the latest that fits. A length of time counts back from now, with or without "ago".
pub fn read_past(text: &str, setting: &Setting) -> Result<RangeInclusive<Instant>, Problem> {
    let lower_case = text.trim().to_lowercase();
    let text = if lower_case == "last night" { "yesterday night" } else { text };
    let length = match lower_case.strip_suffix(" ago") {
        Some(length) => Some(read_span(length)?),
        None => read_span(text).ok().filter(|_| read_time(text).is_none()),
    };
    let Some(length) = length else {
        let (resolver, parts) = resolver(text, setting)?;
        return resolver.past_stretch(parts);
    };
    let at = length.before(setting.now, &setting.zone).ok_or_else(|| refuse("that is too long ago"))?;
    Ok(at..=at)
}

pub fn read_span(text: &str) -> Result<Span, Problem> {
    check_length(text)?;
    grammar::parse_span(text)
}

/// The stored name of a zone given in any way that a phrase can give it.
pub fn read_zone(text: &str) -> Result<String, Problem> {
    check_length(text)?;
    match crate::zone::names::canonical(text) {
        Some(name) if name.contains('/') => Ok(name.to_owned()),
        name => grammar::parse_zone(text).or_else(|problem| name.map(str::to_owned).ok_or(problem)),
    }
}

/// A time of day alone, as in a config file, where `9:00` is on the 24-hour clock.
pub fn read_time(text: &str) -> Option<NaiveTime> {
    let parts = grammar::parse(text, None).ok().filter(|parts| !parts.repeats() && parts.main.days.is_empty())?;
    match parts.main.times.as_slice() {
        [parts::Time { clock: Some(clock), part: None }] => Some(crate::schedule::time_at(clock.offset())),
        _ => None,
    }
}

/// Whether the words are a schedule, leaving aside whether it is a possible one.
pub fn is_phrase(text: &str) -> bool {
    check_length(text).is_ok() && grammar::parse(text, Some(DateOrder::DayFirst)).is_ok()
}
