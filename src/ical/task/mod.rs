//! Reads one resource of a CalDAV task list. `patch` changes it to say what a reminder does.

mod alarms;
mod document;
mod fresh;
mod patch;

use std::collections::BTreeMap;

use chrono::{TimeDelta, Timelike};
use serde::{Deserialize, Serialize};

pub use fresh::marker;
pub use patch::{Patch, Patched};

use super::alarm::Alarm;
use super::frame::{Block, Method};
use super::item::CalendarItem;
use super::timing::ItemTiming;
use super::value::TimeValue;
use super::vtimezone::ZoneIds;
use super::{Budget, Nature, NoTimes, event, frame, unfold};
use crate::base::problem::{Problem, refuse};
use crate::base::text::{fingerprint, one_line};
use crate::reminder::Details;
use crate::schedule::{Moment, Rule, Schedule, Setting, Span};
use crate::zone::{Instant, SECOND, Zone};
use document::Component;

/// The property that holds the whole reminder, for nudj on other machines.
const PAYLOAD: &str = "X-NUDJ";

/// The snooze of Thunderbird and Tasks.org. For an instance of a series, Thunderbird adds a number to the name.
const SNOOZE: &str = "X-MOZ-SNOOZE-TIME";

pub struct Task {
    pub uid: String,
    pub details: Details,
    /// Its schedule as an import would read it, without its changed instances. It is `None` if the task has no date.
    pub timing: Option<(Schedule, Zone)>,
    /// The first alarm that is still to come, if it is overdue.
    pub alarm: Option<Instant>,
    pub snapshot: Snapshot,
    /// When it was completed, or else last modified, by its own account.
    pub changed_at: Option<Instant>,
    /// Each completed instance, with the time of its completion.
    pub completions: Vec<(Moment, Instant)>,
    pub payload: Option<String>,
    /// Why its times cannot be trusted.
    pub fault: Option<String>,
    is_all_day: bool,
    /// How long before it is due it starts, if it has a start.
    head_start: Option<TimeDelta>,
    /// How long before it is due each alarm goes off, if it is set by time.
    leads: Vec<Option<TimeDelta>>,
    /// For each VTODO that changes an instance, in order, the due time of that instance.
    replaced: Vec<Option<Moment>>,
    document: Component,
}

/// What other programs see of a task. They and the servers reformat its text freely, so a change is found by comparing
/// snapshots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// A digest of the message.
    pub message: String,
    /// A digest of the note.
    pub note: String,
    pub tags: Vec<String>,
    pub urgent: bool,
    pub warn: Vec<Span>,
    pub status: TaskStatus,
    pub due: Option<Moment>,
    pub rule: Option<Rule>,
    pub excluded: Vec<Moment>,
    pub instances: Vec<(Moment, TaskChange)>,
    /// The end of every snooze that it names. Each program writes one in its own way, and leaves the others as they
    /// were.
    #[serde(default)]
    pub snoozes: Vec<Instant>,
    pub stamped_at: Option<Instant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskStatus {
    Open,
    Completed,
    Cancelled,
}

/// What a VTODO with a RECURRENCE-ID does to its instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskChange {
    Completed,
    Cancelled,
    Moved(Moment),
    Snoozed(Instant),
}

/// What a task was like before another program rewrote it, as far as that decides how to read it.
#[derive(Default)]
pub struct Earlier<'a> {
    /// Its times had no zone. Tasks.org writes them back with the phone's, which pins nothing.
    pub was_floating: bool,
    /// nudj wrote it with a DUE. If that has been removed, the DTSTART that is left is not a due time.
    pub had_our_due: bool,
    /// An alarm at one of these times is no warning, even once DUE has been moved past it.
    pub snoozes: &'a [Instant],
}

impl Task {
    /// Reads a resource of which nothing was known before. It is `None` if the resource holds no task.
    pub fn read(body: &str, setting: &Setting) -> Result<Option<Self>, Problem> {
        Self::read_again(body, &Earlier::default(), setting)
    }

    pub fn read_again(body: &str, earlier: &Earlier, setting: &Setting) -> Result<Option<Self>, Problem> {
        let text = unfold(body.into())?;
        let calendars = frame::calendars(&text, &mut Budget::default())?;
        let Some(calendar) = calendars.first() else { return Err(refuse("it is not a calendar")) };
        let vtimezones = calendar.blocks.iter().filter(|block| block.is("VTIMEZONE"));
        let mut zones = ZoneIds::new(vtimezones.map(Block::parse), setting);
        let mut items = Vec::new();
        for block in &calendar.blocks {
            if block.is("VTODO") {
                let mut item =
                    CalendarItem::read(block, &block.parse(), Method::Publish, &mut zones, &mut BTreeMap::new());
                undo_side_effects(&mut item, earlier, setting);
                items.push(item);
            }
        }
        // An instance that has come without its series is read as the task.
        if let [only] = &mut items[..] {
            only.is_override = false;
            only.replaces = None;
        }
        let (instances, mut own): (Vec<CalendarItem>, Vec<CalendarItem>) =
            items.into_iter().partition(|item| item.is_override);
        let Some(item) = own.pop() else { return Ok(None) };
        if !own.is_empty() {
            return Err(refuse("it is not one task"));
        }
        Ok(Some(Self::of(item, &instances, Component::read(&text), earlier, setting)))
    }

    pub fn has_alarms(&self) -> bool {
        !self.leads.is_empty()
    }

    pub fn has_uid(&self, uid: &str) -> bool {
        one_line(uid).trim() == one_line(&self.uid).trim()
    }

    fn of(
        mut item: CalendarItem,
        instances: &[CalendarItem],
        document: Component,
        earlier: &Earlier,
        setting: &Setting,
    ) -> Self {
        let own = document.task();
        let payload = own.and_then(|own| own.value(PAYLOAD)).map(str::to_owned);
        let status = match item.ended.take() {
            Some(NoTimes::Completed) => TaskStatus::Completed,
            Some(NoTimes::Cancelled) => TaskStatus::Cancelled,
            _ => TaskStatus::Open,
        };
        let timing = ItemTiming::of(&item, setting);
        let due = timing.as_ref().map(due_of);
        let due_of_instance = |time: &TimeValue| timing.as_ref().map(|timing| written(timing, timing.moment(time)));
        let mut replaced = Vec::new();
        let mut changes = Vec::new();
        for instance in instances {
            let was = instance.replaces.as_ref().and_then(due_of_instance);
            if let Some(was) = was
                && let Some(change) = change(instance, was, setting)
            {
                changes.push((was, change));
            }
            replaced.push(was);
        }
        let leads = item.alarms.iter().map(|alarm| lead_of(alarm, &item, timing.as_ref()?)).collect();
        let head_start = match (&item.start, &item.end, &timing) {
            (Some(start), Some(end), Some(timing)) => Some(end.wall_in(&timing.zone) - start.wall_in(&timing.zone)),
            (Some(_), None, _) => Some(item.duration.unwrap_or_default()),
            _ => None,
        };
        let mut snapshot = Snapshot {
            message: fingerprint(item.details.message.as_bytes()),
            note: fingerprint(item.details.note.as_deref().unwrap_or_default().as_bytes()),
            tags: item.details.tags.clone(),
            urgent: item.details.urgent,
            warn: Vec::new(),
            status,
            due,
            rule: item.rules.first().cloned(),
            excluded: item.excluded.iter().filter_map(due_of_instance).collect(),
            instances: changes,
            snoozes: snoozes(&item, own, due, setting),
            stamped_at: item.modified.map(|at| at.and_utc()),
        };
        let completed_at = match own {
            Some(own) if status == TaskStatus::Completed => own.first_time("COMPLETED"),
            _ => None,
        };
        let changed_at = completed_at.or(snapshot.stamped_at);
        let mut completions = Vec::new();
        for (instance, was) in document.inner.iter().filter(|inner| inner.is_instance()).zip(&replaced) {
            if let Some(was) = was
                && let Some(at) = instance.first_time("COMPLETED")
            {
                completions.push((*was, at));
            }
        }
        let is_all_day = matches!(item.end, Some(TimeValue::Date(_)));
        let mut fault = item.fault.clone();
        if fault.is_none() && item.rules.len() > 1 {
            fault = Some("it has several RRULEs".into());
        }
        let uid = item.uid.clone();
        // The details and the schedule are read as an import would read another program's task.
        item.alarms.retain(|alarm| fixed_time(alarm, setting).is_none_or(|at| !earlier.snoozes.contains(&at)));
        item.is_from_nudj = false;
        let draft = event::read(vec![item], setting).drafts.swap_remove(0);
        snapshot.warn = draft.details.warn.clone();
        let alarm = if let Nature::Task { alarm, .. } = draft.nature { alarm } else { None };
        if fault.is_none() && matches!(draft.timing, Err(NoTimes::Unreadable)) {
            fault = Some("it has a date outside the years 1 to 9999".into());
        }
        Self {
            uid,
            details: draft.details,
            timing: draft.timing.ok(),
            alarm,
            snapshot,
            changed_at,
            completions,
            payload,
            fault,
            is_all_day,
            head_start,
            leads,
            replaced,
            document,
        }
    }
}

fn fixed_time(alarm: &Alarm, setting: &Setting) -> Option<Instant> {
    Some(setting.zone.instant(alarm.fixed_time()?.wall_in(&setting.zone)))
}

fn lead_of(alarm: &Alarm, item: &CalendarItem, timing: &ItemTiming) -> Option<TimeDelta> {
    Some(alarm.lead(item, timing.due(), &timing.zone)?.total)
}

/// The ends of a task's snoozes, in order. An alarm at a fixed time is a snooze only if it is after the due time, since
/// an earlier one is a warning. The snooze property counts at any time, since a warning can be snoozed too.
fn snoozes(item: &CalendarItem, own: Option<&Component>, due: Option<Moment>, setting: &Setting) -> Vec<Instant> {
    let mut snoozes = Vec::new();
    for alarm in &item.alarms {
        if let Some(due) = due
            && let Some(until) = fixed_time(alarm, setting)
            && until > due.instant(&setting.zone)
        {
            snoozes.push(until);
        }
    }
    if let Some(own) = own {
        snoozes.extend(own.times_from(SNOOZE));
    }
    snoozes.sort();
    snoozes.dedup();
    snoozes
}

/// Takes back the changes that another program makes to a task without the user's meaning them.
fn undo_side_effects(item: &mut CalendarItem, earlier: &Earlier, setting: &Setting) {
    // Tasks.org sets the seconds of DUE to 01 to show that it has a time of day, and does not do that to the start.
    let is_marked = |time: &Option<TimeValue>| time.as_ref().is_some_and(|time| time.written().second() == 1);
    if is_marked(&item.end) && !is_marked(&item.start) {
        match &mut item.end {
            Some(TimeValue::Floating(wall) | TimeValue::Zoned(wall, _)) => *wall -= SECOND,
            Some(TimeValue::Utc(at)) => *at -= SECOND,
            _ => {}
        }
    }
    if earlier.was_floating {
        let times = [&mut item.start, &mut item.end, &mut item.replaces].into_iter().flatten();
        for time in times.chain(&mut item.excluded).chain(&mut item.extra) {
            match time {
                TimeValue::Zoned(wall, _) => *time = TimeValue::Floating(*wall),
                TimeValue::Utc(at) => *time = TimeValue::Floating(setting.zone.wall(*at)),
                TimeValue::Date(_) | TimeValue::Floating(_) => {}
            }
        }
    }
    if earlier.had_our_due && !item.is_override && item.end.is_none() && item.duration.is_none() {
        item.start = None;
        item.alarms.retain(|alarm| alarm.fixed_time().is_none());
    }
}

/// A time as a snapshot holds it. A pinned one becomes an instant. A floating one stays as it is, so that it is the
/// same on machines in different zones.
fn written(timing: &ItemTiming, moment: Moment) -> Moment {
    if timing.pinned { Moment::Instant(moment.instant(&timing.zone)) } else { moment }
}

fn due_of(timing: &ItemTiming) -> Moment {
    written(timing, Moment::Wall(timing.due()))
}

/// What a VTODO does to the instance that was due at `was`, if anything.
fn change(instance: &CalendarItem, was: Moment, setting: &Setting) -> Option<TaskChange> {
    match instance.ended {
        Some(NoTimes::Completed) => return Some(TaskChange::Completed),
        Some(NoTimes::Cancelled) => return Some(TaskChange::Cancelled),
        _ => {}
    }
    let due = due_of(&ItemTiming::of(instance, setting)?);
    if due != was {
        return Some(TaskChange::Moved(due));
    }
    // jtx Board snoozes with an alarm on the instance.
    let until = instance.alarms.iter().filter_map(|alarm| fixed_time(alarm, setting)).max()?;
    (until > due.instant(&setting.zone)).then_some(TaskChange::Snoozed(until))
}
