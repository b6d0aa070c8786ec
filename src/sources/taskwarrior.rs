//! The output of Taskwarrior's `task export`.
//!
//! Taskwarrior's times are instants, and it adds fixed lengths to them, so that a task drifts by an hour in summer and
//! by days over some months. Here a repeat has its calendar meaning in local time.
//!
//! A repeating task is a *template*, from which Taskwarrior makes a *child* task for each occurrence as it comes near.

use std::collections::BTreeMap;

use chrono::{NaiveDateTime, NaiveTime, TimeDelta};
use serde::Deserialize;

use super::period;
use crate::base::problem::{Problem, refuse};
use crate::base::text::shorten;
use crate::ical::{Budget, Incoming, ItemFamily, Nature, NoTimes, name};
use crate::reminder::Details;
use crate::schedule::{Frequency, MAX_COUNT, Moment, Occurrence, Schedule, Setting, Until, in_range};
use crate::zone::{DAY, Instant, SECOND, Zone};

pub const MAX_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
struct ExportedTask {
    uuid: String,
    status: ExportedStatus,
    #[serde(default)]
    description: String,
    due: Option<String>,
    scheduled: Option<String>,
    until: Option<String>,
    recur: Option<String>,
    /// A template has a character here for each child so far, which is `-` or `W` while that child is open.
    mask: Option<String>,
    parent: Option<String>,
    /// A child's index in its template's mask. Some versions write it as a fraction, and some as text.
    imask: Option<serde_json::Value>,
    project: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    annotations: Vec<Annotation>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ExportedStatus {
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

/// Whether a file starts like an export: an array, one task by itself, or with `json.array=off` one task a line.
pub fn is_export(start: &[u8]) -> bool {
    start.starts_with(b"[")
        || matches!(serde_json::Deserializer::from_slice(start).into_iter::<ExportedTask>().next(), Some(Ok(_)))
}

pub fn read(bytes: &[u8], setting: &Setting, budget: &mut Budget) -> Result<Vec<ItemFamily>, Problem> {
    if bytes.len() > MAX_BYTES {
        return Err(refuse("a Taskwarrior export can be at most 32 MiB")
            .hint("leave out the old tasks: task -COMPLETED -DELETED export"));
    }
    let tasks: serde_json::Result<Vec<ExportedTask>> = match bytes.trim_ascii_start() {
        [b'[', ..] => serde_json::from_slice(bytes),
        _ => serde_json::Deserializer::from_slice(bytes).into_iter().collect(),
    };
    let tasks = tasks.map_err(|error| {
        let cause = if error.is_eof() { "it is truncated" } else { "it is not a Taskwarrior export" };
        refuse(format!("{cause}: {error}")).hint("make one with: task export > tasks.json")
    })?;
    budget.take_items(tasks.len())?;
    let mut children: BTreeMap<&str, Vec<&ExportedTask>> = BTreeMap::new();
    for task in &tasks {
        children.entry(task.parent.as_deref().unwrap_or_default()).or_default().push(task);
    }
    let mut families = Vec::new();
    for task in children.remove("").unwrap_or_default() {
        let own = children.remove(task.uuid.as_str()).unwrap_or_default();
        families.push(family(&task.uuid, task, task.recur.as_deref(), &own, setting));
        // The open children of a deleted template are still to be done, each as a one-off.
        for child in own {
            if child.is_open() && task.status != ExportedStatus::Recurring {
                families.push(family(&child.uuid, child, None, &[], setting));
            }
        }
    }
    // A filter like status:pending leaves the templates out, so the earliest open child stands for each.
    for (parent, own) in children {
        if let Some(first) = own.iter().min_by_key(|child| (!child.is_open(), child.index(), &child.due)) {
            families.push(family(parent, first, first.recur.as_deref(), &own, setting));
        }
    }
    Ok(families)
}

/// Makes the schedule of a template agree with its children, and returns the first occurrence that is open.
///
/// A child whose due date was changed moves its occurrence. A child that was done ahead of an open one has its
/// occurrence excluded. Those done before the first open one stay in the schedule, since the import starts after them.
/// Where a child is not in the export, its character in the mask says whether it is open.
fn follow_children(
    schedule: &mut Schedule,
    task: &ExportedTask,
    children: &[&ExportedTask],
    setting: &Setting,
) -> Option<Occurrence> {
    let zone = &setting.zone;
    // Two machines can each make a child for one occurrence, so an index may have several.
    let mut by_index: BTreeMap<usize, Vec<&ExportedTask>> = BTreeMap::new();
    if schedule.is_series() {
        // Where a child stands for the template, the schedule starts at that child.
        let first_index = task.index().unwrap_or(0);
        for child in children {
            if let Some(index) = child.index()
                && index >= first_index
            {
                by_index.entry(index - first_index).or_default().push(child);
            }
        }
    }
    let mask = task.mask.as_deref().unwrap_or_default().as_bytes();
    let known = by_index.last_key_value().map_or(0, |(last, _)| last + 1).max(mask.len()).min(MAX_COUNT as usize);
    let occurrences: Vec<Occurrence> = schedule.all(zone).take(known + 1).collect();
    let mut open = Vec::new();
    for (index, occurrence) in occurrences.into_iter().enumerate() {
        let open_due = match by_index.get(&index) {
            Some(twins) => {
                twins.iter().find(|child| child.is_open()).map(|child| child.own_due(task, occurrence, setting))
            }
            None if matches!(mask.get(index), None | Some(b'-' | b'W')) => Some(occurrence),
            None => None,
        };
        if let Some(due) = open_due {
            if due != occurrence {
                schedule.excluded.insert(occurrence.moment);
                schedule.extra.insert(due.moment);
            }
            open.push(due);
        } else if !open.is_empty() {
            schedule.excluded.insert(occurrence.moment);
        }
    }
    schedule.excluded.retain(|moment| !schedule.extra.contains(moment));
    open.into_iter().min_by_key(|due| due.at)
}

/// The draft of one task, which repeats by `recur` if that is given.
fn family(
    uid: &str,
    task: &ExportedTask,
    recur: Option<&str>,
    children: &[&ExportedTask],
    setting: &Setting,
) -> ItemFamily {
    let mut losses = Vec::new();
    let details = task.details(&mut losses);
    let mut family = ItemFamily { uid: uid.to_owned(), is_whole: true, keeps_warnings: true, ..ItemFamily::default() };
    let mut open = None;
    let timing = match task.timing(recur, setting) {
        Ok((mut schedule, zone)) => {
            open = follow_children(&mut schedule, task, children, setting);
            Ok((schedule, zone))
        }
        Err(NoSchedule::Ended(ended)) => Err(ended),
        Err(NoSchedule::Fault(fault)) => {
            family.problems.push(format!("{}: left out, as {fault}", name(&details)));
            Err(NoTimes::Unreadable)
        }
    };
    let losses = losses.iter().map(|loss| format!("{}: {loss}", name(&details))).collect();
    let nature = Nature::Task { open, alarm: None };
    let is_all_day = task.due().is_ok_and(|due| names_no_time(setting.zone.wall(due)));
    family.drafts.push(Incoming { uid: uid.to_owned(), nature, is_all_day, details, timing, replaces: None, losses });
    family
}

/// Why a task gives no schedule.
enum NoSchedule {
    Ended(NoTimes),
    Fault(String),
}

impl ExportedTask {
    fn is_open(&self) -> bool {
        matches!(self.status, ExportedStatus::Pending | ExportedStatus::Waiting | ExportedStatus::Recurring)
    }

    fn index(&self) -> Option<usize> {
        let imask = self.imask.as_ref()?;
        Some(imask.as_f64().or_else(|| imask.as_str()?.parse().ok())? as usize)
    }

    fn due(&self) -> Result<Instant, NoSchedule> {
        instant(self.due.as_ref().or(self.scheduled.as_ref()).ok_or(NoSchedule::Ended(NoTimes::Undated))?)
    }

    /// When a child is due. That is at its occurrence, unless the user has changed its date. The hour by which
    /// Taskwarrior drifts in summer is not such a change.
    fn own_due(&self, template: &Self, occurrence: Occurrence, setting: &Setting) -> Occurrence {
        let zone = &setting.zone;
        let Ok(own) = self.due() else { return occurrence };
        let Ok(first) = template.due() else { return occurrence };
        let mut wall = zone.wall(own);
        let mut expected = zone.wall(occurrence.at);
        // A template that names no time has its occurrences at the user's usual time, but its children do not.
        if names_no_time(zone.wall(first)) {
            expected = expected.date().and_time(zone.wall(first).time());
        }
        let has_drifted = own.time() == first.time() && (wall - expected).abs() <= TimeDelta::hours(1);
        if own == occurrence.at || wall == expected || has_drifted {
            return occurrence;
        }
        if names_no_time(wall) {
            wall = wall.date().and_time(setting.defaults.time);
        }
        Moment::Wall(wall).resolve(zone)
    }

    fn details(&self, losses: &mut Vec<String>) -> Details {
        let mut details = Details::default();
        let note: Vec<&str> = self.annotations.iter().map(|each| each.description.as_str()).collect();
        details.take_texts(&self.description, &note.join("\n"), losses);
        details.take_tags(self.project.iter().chain(&self.tags).map(String::as_str), losses);
        details
    }

    fn timing(&self, recur: Option<&str>, setting: &Setting) -> Result<(Schedule, Zone), NoSchedule> {
        match self.status {
            ExportedStatus::Completed => return Err(NoSchedule::Ended(NoTimes::Completed)),
            ExportedStatus::Deleted => return Err(NoSchedule::Ended(NoTimes::Cancelled)),
            _ => {}
        }
        let due = setting.zone.wall(self.due()?);
        let mut rule = None;
        if let Some(text) = recur {
            rule = period::rule(text);
            if rule.is_none() {
                return Err(NoSchedule::Fault(format!("its repeat \"{}\" is not known", shorten(text, 40))));
            }
        }
        let is_a_day = names_no_time(due) && rule.as_ref().is_none_or(|rule| rule.frequency >= Frequency::Daily);
        if let (Some(rule), Some(until)) = (&mut rule, &self.until) {
            let until = setting.zone.wall(instant(until)?);
            rule.until = Some(if is_a_day { Until::Day(until.date()) } else { Until::Moment(Moment::Wall(until)) });
        }
        Ok(super::timing(if is_a_day { due.date().and_time(setting.defaults.time) } else { due }, rule, setting))
    }
}

/// Whether the user gave only a day. Taskwarrior stores that as its midnight, and `eod` or `eom` as its last second.
fn names_no_time(due: NaiveDateTime) -> bool {
    [NaiveTime::MIN, NaiveTime::MIN - SECOND].contains(&due.time())
}

fn instant(text: &str) -> Result<Instant, NoSchedule> {
    match NaiveDateTime::parse_from_str(text, "%Y%m%dT%H%M%SZ") {
        Ok(time) if in_range(&(time + DAY)) => Ok(time.and_utc()),
        _ => Err(NoSchedule::Fault(format!("\"{}\" is not a time", shorten(text, 40)))),
    }
}
