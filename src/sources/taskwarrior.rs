//! The output of Taskwarrior's `task export`.
//!
//! Its times are instants, and it adds fixed lengths to them, so that a task drifts by an hour in summer and by days
//! over some months. Here they have their calendar meaning in local time.

use std::collections::BTreeMap;

use chrono::{NaiveDateTime, NaiveTime, TimeDelta, Weekday};
use serde::Deserialize;

use crate::base::problem::{Problem, refuse};
use crate::base::text::shorten;
use crate::ical::{Budget, Incoming, ItemFamily, Nature, NoTimes, name};
use crate::reminder::Details;
use crate::schedule::{ByDay, Frequency, MAX_COUNT, Moment, Occurrence, Rule, Schedule, Setting, Until, in_range};
use crate::zone::{Instant, Zone};

pub const MAX_BYTES: usize = 32 << 20;

const NAMED_PERIODS: [(&str, Frequency, u32); 9] = [
    ("daily", Frequency::Daily, 1),
    ("weekly sennight", Frequency::Weekly, 1),
    ("biweekly fortnight", Frequency::Weekly, 2),
    ("monthly", Frequency::Monthly, 1),
    ("bimonthly", Frequency::Monthly, 2),
    ("quarterly", Frequency::Monthly, 3),
    ("semiannual", Frequency::Monthly, 6),
    ("annual yearly", Frequency::Yearly, 1),
    ("biannual biyearly", Frequency::Yearly, 2),
];

/// In a repeat, `m` is months.
const UNITS: [(&str, Frequency, u32); 7] = [
    ("min mins minute minutes", Frequency::Minutely, 1),
    ("h hr hrs hour hours", Frequency::Hourly, 1),
    ("d da day days", Frequency::Daily, 1),
    ("w wk wks week weeks", Frequency::Weekly, 1),
    ("m mo mos mth mths mnths month months", Frequency::Monthly, 1),
    ("q qtr qtrs qrtrs quarter quarters", Frequency::Monthly, 3),
    ("y yr yrs year years", Frequency::Yearly, 1),
];

#[derive(Deserialize)]
struct Task {
    uuid: String,
    status: Status,
    #[serde(default)]
    description: String,
    due: Option<String>,
    scheduled: Option<String>,
    until: Option<String>,
    recur: Option<String>,
    /// Of a template: a sign for each child so far, which is `-` or `W` while that is open.
    mask: Option<String>,
    parent: Option<String>,
    /// Of a child: its place in the mask. Some versions write it as a fraction, and some as text.
    imask: Option<serde_json::Value>,
    project: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    annotations: Vec<Annotation>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Pending,
    Waiting,
    Recurring,
    Completed,
    Deleted,
}

#[derive(Deserialize)]
struct Annotation {
    description: String,
}

/// An array, one task by itself, or with `json.array=off` one task a line.
pub fn is_export(start: &[u8]) -> bool {
    start.starts_with(b"[")
        || matches!(serde_json::Deserializer::from_slice(start).into_iter::<Task>().next(), Some(Ok(_)))
}

pub fn read(bytes: &[u8], setting: &Setting, budget: &mut Budget) -> Result<Vec<ItemFamily>, Problem> {
    if bytes.len() > MAX_BYTES {
        return Err(refuse("a Taskwarrior export can be at most 32 MiB")
            .hint("leave out the old tasks: task -COMPLETED -DELETED export"));
    }
    let tasks: serde_json::Result<Vec<Task>> = match bytes.trim_ascii_start() {
        [b'[', ..] => serde_json::from_slice(bytes),
        _ => serde_json::Deserializer::from_slice(bytes).into_iter().collect(),
    };
    let tasks = tasks.map_err(|error| {
        let cause = if error.is_eof() { "it is truncated" } else { "it is not a Taskwarrior export" };
        refuse(format!("{cause}: {error}")).hint("make one with: task export > tasks.json")
    })?;
    budget.take_items(tasks.len())?;
    let mut children: BTreeMap<&str, Vec<&Task>> = BTreeMap::new();
    for task in &tasks {
        children.entry(task.parent.as_deref().unwrap_or_default()).or_default().push(task);
    }
    let mut events = Vec::new();
    for task in children.remove("").unwrap_or_default() {
        let own = children.remove(task.uuid.as_str()).unwrap_or_default();
        events.push(event(&task.uuid, task, &own, setting));
        // What a deleted template has made is still to be done.
        let left_over = own.into_iter().filter(|child| child.is_open() && task.status != Status::Recurring);
        events.extend(left_over.map(|child| one_off(child, setting)));
    }
    // A filter like status:pending leaves the templates out, so the earliest open child stands for each.
    for (parent, own) in children {
        let first = own.iter().min_by_key(|child| (!child.is_open(), child.place(), &child.due));
        events.extend(first.map(|first| event(parent, first, &own, setting)));
    }
    Ok(events)
}

fn one_off(task: &Task, setting: &Setting) -> ItemFamily {
    drafted(&task.uuid, task, &[], task.timing(None, setting), setting)
}

fn event(uid: &str, task: &Task, children: &[&Task], setting: &Setting) -> ItemFamily {
    drafted(uid, task, children, task.timing(task.recur.as_deref(), setting), setting)
}

/// Leaves out the later occurrences that are done, gives each open child its own due date, and returns the first that
/// is open. A child that is there says more than its sign in the mask does.
fn follow_children(schedule: &mut Schedule, task: &Task, children: &[&Task], setting: &Setting) -> Option<Occurrence> {
    let zone = &setting.zone;
    let mut by_place: BTreeMap<usize, Vec<&Task>> = BTreeMap::new();
    for child in children.iter().filter(|_| schedule.is_series()) {
        if let Some(place) = child.place().and_then(|place| place.checked_sub(task.place().unwrap_or(0))) {
            by_place.entry(place).or_default().push(child);
        }
    }
    let mask = task.mask.as_deref().unwrap_or_default().as_bytes();
    let known = by_place.last_key_value().map_or(0, |(last, _)| last + 1).max(mask.len()).min(MAX_COUNT as usize);
    let occurrences: Vec<Occurrence> = schedule.all(zone).take(known + 1).collect();
    let mut open = Vec::new();
    for (place, occurrence) in occurrences.into_iter().enumerate() {
        let due = match by_place.get(&place) {
            Some(twins) => twins.iter().find(|child| child.is_open()).map(|child| {
                child.own_due(task, occurrence, setting).map_or(occurrence, |due| Moment::Wall(due).resolve(zone))
            }),
            None => Some(occurrence).filter(|_| matches!(mask.get(place), None | Some(b'-' | b'W'))),
        };
        if due != Some(occurrence) && (due.is_some() || !open.is_empty()) {
            schedule.excluded.insert(occurrence.moment);
            schedule.extra.extend(due.map(|due| due.moment));
        }
        open.extend(due);
    }
    schedule.excluded.retain(|moment| !schedule.extra.contains(moment));
    open.into_iter().min_by_key(|due| due.at)
}

fn drafted(
    uid: &str,
    task: &Task,
    children: &[&Task],
    timing: Result<(Schedule, Zone), Unfit>,
    setting: &Setting,
) -> ItemFamily {
    let mut losses = Vec::new();
    let details = task.details(&mut losses);
    let mut event = ItemFamily { uid: uid.to_owned(), is_whole: true, keeps_warnings: true, ..ItemFamily::default() };
    let mut timing = timing.map_err(|unfit| match unfit {
        Unfit::Ended(ended) => ended,
        Unfit::Fault(fault) => {
            event.problems.push(format!("{}: left out, as {fault}", name(&details)));
            NoTimes::Unreadable
        }
    });
    let open = timing.as_mut().ok().and_then(|(schedule, _)| follow_children(schedule, task, children, setting));
    let losses = losses.iter().map(|loss| format!("{}: {loss}", name(&details))).collect();
    let nature = Nature::Task { open, alarm: None };
    let is_all_day = task.due().is_ok_and(|due| names_no_time(setting.zone.wall(due)));
    event.drafts.push(Incoming { uid: uid.to_owned(), nature, is_all_day, details, timing, replaces: None, losses });
    event
}

enum Unfit {
    Ended(NoTimes),
    Fault(String),
}

impl Task {
    fn is_open(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Waiting | Status::Recurring)
    }

    fn place(&self) -> Option<usize> {
        let imask = self.imask.as_ref()?;
        Some(imask.as_f64().or_else(|| imask.as_str()?.parse().ok())? as usize)
    }

    fn due(&self) -> Result<Instant, Unfit> {
        instant(self.due.as_ref().or(self.scheduled.as_ref()).ok_or(Unfit::Ended(NoTimes::Undated))?)
    }

    /// When a child is due, unless that is at its occurrence but for the hour by which Taskwarrior drifts in summer.
    fn own_due(&self, template: &Self, occurrence: Occurrence, setting: &Setting) -> Option<NaiveDateTime> {
        let (own, first) = (self.due().ok()?, template.due().ok()?);
        let (wall, first_wall) = (setting.zone.wall(own), setting.zone.wall(first));
        let mut expected = setting.zone.wall(occurrence.at);
        if own == occurrence.at {
            return None;
        }
        if names_no_time(first_wall) {
            expected = expected.date().and_time(first_wall.time());
        }
        let has_drifted = own.time() == first.time() && (wall - expected).abs() <= TimeDelta::hours(1);
        if wall == expected || has_drifted {
            return None;
        }
        Some(if names_no_time(wall) { wall.date().and_time(setting.defaults.time) } else { wall })
    }

    fn details(&self, losses: &mut Vec<String>) -> Details {
        let mut details = Details::default();
        let note: Vec<&str> = self.annotations.iter().map(|each| each.description.as_str()).collect();
        details.take_texts(&self.description, &note.join("\n"), losses);
        details.take_tags(self.project.iter().chain(&self.tags).map(String::as_str), losses);
        details
    }

    fn timing(&self, recur: Option<&str>, setting: &Setting) -> Result<(Schedule, Zone), Unfit> {
        match self.status {
            Status::Completed => return Err(Unfit::Ended(NoTimes::Completed)),
            Status::Deleted => return Err(Unfit::Ended(NoTimes::Cancelled)),
            _ => {}
        }
        let due = setting.zone.wall(self.due()?);
        let unknown = |text: &str| Unfit::Fault(format!("its repeat \"{}\" is not known", shorten(text, 40)));
        let mut rule = recur.map(|text| rule(text).ok_or_else(|| unknown(text))).transpose()?;
        let is_a_day = names_no_time(due) && rule.as_ref().is_none_or(|rule| rule.frequency >= Frequency::Daily);
        if let (Some(rule), Some(until)) = (&mut rule, &self.until) {
            let until = setting.zone.wall(instant(until)?);
            rule.until = Some(if is_a_day { Until::Day(until.date()) } else { Until::Moment(Moment::Wall(until)) });
        }
        Ok(super::timing(if is_a_day { due.date().and_time(setting.defaults.time) } else { due }, rule, setting))
    }
}

/// A day without a time is its midnight, and `eod` or `eom` its last second.
fn names_no_time(due: NaiveDateTime) -> bool {
    [NaiveTime::MIN, NaiveTime::MIN - crate::zone::SECOND].contains(&due.time())
}

fn instant(text: &str) -> Result<Instant, Unfit> {
    let time =
        NaiveDateTime::parse_from_str(text, "%Y%m%dT%H%M%SZ").ok().filter(|time| in_range(&(*time + crate::zone::DAY)));
    time.map(|time| time.and_utc()).ok_or_else(|| Unfit::Fault(format!("\"{}\" is not a time", shorten(text, 40))))
}

fn rule(text: &str) -> Option<Rule> {
    if text == "weekdays" {
        let weekdays = [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri].map(ByDay::from).to_vec();
        return Some(Rule { weekdays, ..Rule::new(Frequency::Weekly, 1) });
    }
    let (frequency, interval) = match text.strip_prefix('P') {
        Some(iso) => iso_period(iso)?,
        None => find(&NAMED_PERIODS, text).or_else(|| period(text))?,
    };
    (1..=1_000_000).contains(&interval).then(|| Rule::new(frequency, interval))
}

fn find(table: &[(&str, Frequency, u32)], word: &str) -> Option<(Frequency, u32)> {
    table
        .iter()
        .find(|(words, ..)| words.split(' ').any(|each| each == word))
        .map(|(_, frequency, size)| (*frequency, *size))
}

/// `3d`, `2 weeks`, `month`.
fn period(text: &str) -> Option<(Frequency, u32)> {
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (frequency, size) = find(&UNITS, unit)?;
    Some((frequency, if amount.is_empty() { size } else { amount.trim().parse::<u32>().ok()?.checked_mul(size)? }))
}

/// The rest of `P1Y6M` or `P1DT12H`, in its smallest unit. Months do not mix with days.
fn iso_period(text: &str) -> Option<(Frequency, u32)> {
    let (date, time) = text.split_once('T').unwrap_or((text, ""));
    let terms =
        |part: &str| part.to_lowercase().split_inclusive(char::is_alphabetic).map(str::to_owned).collect::<Vec<_>>();
    let mut terms = terms(date)
        .into_iter()
        .chain(terms(time).into_iter().map(|term| term.replace('m', "min")))
        .map(|term| period(&term));
    let minutes = |unit| {
        [(Frequency::Weekly, 10_080), (Frequency::Daily, 1440), (Frequency::Hourly, 60), (Frequency::Minutely, 1)]
            .into_iter()
            .find(|(each, _)| *each == unit)
            .map(|(_, size)| size)
    };
    let first = terms.next()??;
    terms.try_fold(first, |(larger, sum): (Frequency, u32), term| {
        let (unit, amount) = term.filter(|(unit, _)| *unit < larger)?;
        let size = if (larger, unit) == (Frequency::Yearly, Frequency::Monthly) {
            12
        } else {
            minutes(larger)? / minutes(unit)?
        };
        Some((unit, sum.checked_mul(size)?.checked_add(amount)?))
    })
}
