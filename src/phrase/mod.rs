//! Schedules in English, in both directions. Pure: the time, the zones and the defaults are passed in.

mod advice;
mod days_off;
mod describe;
mod lex;
mod lower;
mod refusal;
mod sentence;
mod syntax;
mod tree;

use std::ops::RangeInclusive;

use chrono::NaiveTime;

pub use advice::advise;
pub use days_off::read_days_off;
pub use describe::describe;
pub use sentence::{Sentence, Unsplit, from_arguments, split};

use crate::base::problem::{Problem, refuse};
use crate::holidays::{Whose, Workdays};
use crate::reminder::{Reminder, ScheduleStart};
use crate::schedule::{Defaults, Moment, Occurrence, Rule, Schedule, Setting, Span, time_at};
use crate::zone::{Instant, Zone, names};
use lower::Lowering;
use refusal::{Refusal, RefusalKind, refusal};
use syntax::Tree;
use tree::{DayOrRange, Point, Time};

pub const MAX_PHRASE_BYTES: usize = 1024;

/// The schedule that an edit replaces.
#[derive(Clone, Copy)]
pub struct Previous<'a> {
    pub schedule: &'a Schedule,
    pub zone: &'a Zone,
    /// The reminder's latest occurrence, from which a new interval is counted.
    pub last: Option<Moment>,
    /// Its next occurrence, which stands in if it has had none.
    pub next: Option<Moment>,
}

impl<'a> Previous<'a> {
    pub fn of(reminder: &'a Reminder, now: Instant) -> Self {
        let schedule = reminder.schedule();
        let next = match reminder.pending() {
            Some(ring) if schedule.is_one_off() => Some(schedule.due().unwrap_or(ring.scheduled)),
            Some(ring) => Some(ring.scheduled),
            None => None,
        };
        Self { schedule, zone: reminder.zone(), last: reminder.last_occurrence(now), next }
    }
}

/// Something the user should know about how a schedule will behave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub text: String,
    /// What the other behaviour is, and the option that gives it.
    pub remedy: Option<(&'static str, String)>,
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, remedy: None }
    }
}

/// The result of reading a phrase: its schedule, and what the user is to be told about it.
#[derive(Clone, Debug)]
pub struct Reading {
    pub schedule: Schedule,
    pub zone: Zone,
    /// The first occurrence. It is later than now, unless the phrase says "now".
    pub first: Occurrence,
    pub start: ScheduleStart,
    pub notes: Vec<Note>,
    /// The calendar that was used, if the phrase names working days or holidays.
    pub workdays: Option<Workdays>,
}

fn check_length(text: &str) -> Result<(), Problem> {
    if text.len() > MAX_PHRASE_BYTES {
        return Err(refuse(format!("the schedule is longer than {MAX_PHRASE_BYTES} bytes")).hint("shorten it"));
    }
    Ok(())
}

/// What a phrase can be read as.
trait Meaning {
    /// The time to show beside a phrase with this meaning when it is offered in place of a refused one.
    fn first(&self) -> Option<Instant> {
        None
    }
}

impl Meaning for Reading {
    fn first(&self) -> Option<Instant> {
        Some(self.first.at)
    }
}

impl Meaning for RangeInclusive<Instant> {
    fn first(&self) -> Option<Instant> {
        Some(*self.start())
    }
}

impl Meaning for Instant {
    fn first(&self) -> Option<Instant> {
        Some(*self)
    }
}

impl Meaning for Span {}

/// The name of a zone.
impl Meaning for String {}

/// Reads a phrase with `read`, and turns a refusal into an error that offers only phrases which `read` would accept.
fn explained<T: Meaning>(text: &str, read: impl Fn(&str) -> Result<T, Refusal>) -> Result<T, Problem> {
    check_length(text)?;
    let first_time = |other: &str| {
        check_length(other)?;
        Ok(read(other)?.first())
    };
    read(text).map_err(|refusal| refusal.explain(text, first_time))
}

/// The schedule that a phrase means.
pub fn read(text: &str, setting: &Setting, previous: Option<Previous>) -> Result<Reading, Problem> {
    explained(text, |text| only_meaning(text, setting, previous))
}

/// Whether a phrase has only a part of a schedule, like "until June", which an edit can apply to the previous one.
pub fn is_an_amendment(text: &str, setting: &Setting) -> bool {
    check_length(text).is_ok() && syntax::is_amendment(text, setting)
}

/// Reads a phrase that must have exactly one meaning.
///
/// The grammar may group a phrase's clauses in several ways. Each is lowered, and only those with the fewest idle
/// clauses are kept, since people seldom type words that change nothing. If these give different schedules, the phrase
/// is refused and each is offered in the words of `describe`.
fn only_meaning(text: &str, setting: &Setting, previous: Option<Previous>) -> Result<Reading, Refusal> {
    let amendment = match previous {
        Some(Previous { schedule, .. }) if schedule.has_rule() || schedule.after_done().is_some() => {
            syntax::amendment(text, setting, schedule)?
        }
        _ => None,
    };
    let tree = match amendment {
        Some(tree) => tree,
        None => syntax::schedule(text, Some(setting))?,
    };
    let lowering = Lowering::new(text, &tree, setting, previous)?;
    let lowering = if tree.root.len() > 1 { lowering.counting_idle_clauses() } else { lowering };
    let mut best: Vec<Reading> = Vec::new();
    let mut fewest_idle = u32::MAX;
    let mut idle_refusal = None;
    for when in &tree.root {
        match lowering.clone().schedule(when) {
            Ok((reading, idle)) if idle < fewest_idle => {
                fewest_idle = idle;
                best = vec![reading];
            }
            Ok((reading, idle)) if idle == fewest_idle => best.push(reading),
            Ok(_) => {}
            Err(refusal) if refusal.fault == RefusalKind::Idle => idle_refusal = idle_refusal.or(Some(refusal)),
            Err(refusal) => return Err(refusal),
        }
    }
    if best.iter().any(|reading| reading.schedule != best[0].schedule) {
        let mut readings = Vec::new();
        for reading in &best {
            readings.push(describe(&reading.schedule, &reading.zone, setting.now, setting.defaults.clock_format));
        }
        return Err(refusal("this can be read in more than one way")
            .at(&(0..text.len()))
            .readings(0..text.len(), &readings));
    }
    let Some(reading) = best.into_iter().next() else {
        return Err(idle_refusal.unwrap_or_else(|| refusal("no day or time is given")));
    };
    if tree.or_last_day && !reading.schedule.has_rule() {
        return Err(
            refusal("\"or the last day\" needs a monthly repeat").hint("like: monthly on the 30th or the last day")
        );
    }
    Ok(reading)
}

/// Parses one day or time, or a range of days, and returns it with the `Lowering` that will find its dates.
fn parse_stretch<'a>(text: &'a str, setting: &Setting) -> Result<(Lowering<'a>, DayOrRange), Refusal> {
    let tree = syntax::stretch(text, Some(setting))?;
    Ok((Lowering::new(text, &tree, setting, None)?, tree.root))
}

/// The schedule of an RRULE, with a phrase for its start. The phrase may be empty.
pub fn read_rule(rule: &str, start: &str, setting: &Setting, previous: Option<Previous>) -> Result<Reading, Problem> {
    check_length(rule)?;
    let rule = Rule::from_rrule(rule)?;
    if rule.count.is_some() && rule.until.is_some() {
        return Err(refuse("a rule cannot have both COUNT and UNTIL").hint("keep one of them"));
    }
    explained(start, |start| {
        if start.trim().is_empty() {
            let nothing =
                Tree { root: (), zone: None, region: None, holidays: None, whose: Whose::Own, or_last_day: false };
            return Lowering::new(start, &nothing, setting, previous)?.rule(rule.clone(), None);
        }
        let only_a_start = refusal("with --rrule, the schedule words give only the start").at(&(0..start.len()));
        match parse_stretch(start, setting) {
            Ok((lowering, DayOrRange { first, last: None }))
                if first.days.as_ref().is_none_or(|days| days.value.is_single()) =>
            {
                lowering.rule(rule.clone(), Some(&first))
            }
            Err(refusal) if syntax::items(start, Some(setting)).is_err() => Err(refusal),
            _ => Err(only_a_start.hint("keep one repeat")),
        }
    })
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
    let reading = explained(text, |text| {
        let mut tree = syntax::schedule(text, Some(&setting))?;
        Lowering::new(text, &tree, &setting, None)?.on_the_day(tree.root.remove(0), due.date())
    });
    only_moment(text, reading?, &setting)
}

/// Refuses a reading that is more than one time. A time in another zone is returned as an instant.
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
    explained(text, |text| {
        let (lowering, stretch) = parse_stretch(text, setting)?;
        lowering.stretch(&stretch)
    })
}

/// The start of one time, day, week or month. Today counts.
pub fn read_start(text: &str, setting: &Setting) -> Result<Instant, Problem> {
    explained(text, |text| match parse_stretch(text, setting)? {
        (lowering, stretch @ DayOrRange { last: None, .. }) => lowering.start_of(&stretch),
        _ => Err(refusal(format!("\"{text}\" is more than a start"))
            .hint("give the end by itself, like: --from 20 Feb --until 28 Feb, or --from 20 Feb --for 1 week")),
    })
}

/// Reads a time or a day in the past, taking the latest that fits. A length of time counts back from now, with or
/// without "ago".
pub fn read_past(text: &str, setting: &Setting) -> Result<RangeInclusive<Instant>, Problem> {
    let lower_case = text.trim().to_lowercase();
    let text = if lower_case == "last night" { "yesterday night" } else { text };
    let length = match lower_case.strip_suffix(" ago") {
        Some(length) => Some(read_span(length)?),
        // A text that is also a time of day is taken as the time.
        None if read_time(text).is_some() => None,
        None => read_span(text).ok(),
    };
    let Some(length) = length else {
        return explained(text, |text| {
            let (lowering, stretch) = parse_stretch(text, setting)?;
            lowering.past_stretch(&stretch)
        });
    };
    let at = length.before(setting.now, &setting.zone).ok_or_else(|| refuse("that is too long ago"))?;
    Ok(at..=at)
}

/// Reads a length of time, like `10m` or `2 days`.
pub fn read_span(text: &str) -> Result<Span, Problem> {
    explained(text, syntax::span)
}

/// The stored name of a zone given in any way that a phrase can give it.
pub fn read_zone(text: &str, setting: &Setting) -> Result<String, Problem> {
    explained(text, |text| match names::canonical(text) {
        Some(name) if name.contains('/') => Ok(name.to_owned()),
        name => syntax::zone(text, setting).or_else(|refusal| name.map(str::to_owned).ok_or(refusal)),
    })
}

/// A time of day alone, as in a config file, where `9:00` is on the 24-hour clock.
pub fn read_time(text: &str) -> Option<NaiveTime> {
    check_length(text).ok()?;
    match syntax::stretch(text, None).ok()? {
        Tree { root: DayOrRange { first: Point { days: None, times }, last: None }, zone: None, .. } => {
            match &times[..] {
                [Time::Clock(clock, None)] => Some(time_at(clock.offset())),
                _ => None,
            }
        }
        _ => None,
    }
}
