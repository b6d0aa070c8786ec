//! One resource of a CalDAV task list: what it says, and how it is patched to say what a reminder does.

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
use super::item::{Item, Stamp};
use super::timing::Timing;
use super::vtimezone::ZoneIds;
use super::{Budget, Nature, NoTimes, event, frame, unfold};
use crate::base::problem::{Problem, refuse};
use crate::base::text::{fingerprint, one_line};
use crate::reminder::Details;
use crate::schedule::{Moment, Rule, Schedule, Setting, Span};
use crate::zone::{Instant, SECOND, Zone};
use document::Component;

/// Holds the whole reminder.
const PAYLOAD: &str = "X-NUDJ";

/// The snooze of Thunderbird and Tasks.org. For an instance of a series, Thunderbird adds a number to the name.
const SNOOZE: &str = "X-MOZ-SNOOZE-TIME";

pub struct Task {
    pub uid: String,
    pub details: Details,
    /// By the rules of an import, without its changed instances. `None` if it has no date.
    pub timing: Option<(Schedule, Zone)>,
    /// The first alarm that is still to come, if it is overdue.
    pub alarm: Option<Instant>,
    pub face: Snapshot,
    /// When it says that it was completed, or else changed.
    pub changed_at: Option<Instant>,
    /// When each completed instance says that it was.
    pub completions: Vec<(Moment, Instant)>,
    pub payload: Option<String>,
    /// Why its times cannot be trusted.
    pub fault: Option<String>,
    is_all_day: bool,
    /// How long before it is due it starts, if it has a start.
    head_start: Option<TimeDelta>,
    /// How long before it is due each alarm goes off, if it is set by time.
    leads: Vec<Option<TimeDelta>>,
    /// The instances that its later VTODOs replace, in order.
    replaced: Vec<Option<Moment>>,
    document: Component,
}

/// What other programs see of a task. They and the servers rewrite its text, so a change is looked for in this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Digests of the texts.
    pub message: String,
    pub note: String,
    pub tags: Vec<String>,
    pub urgent: bool,
    pub warn: Vec<Span>,
    pub status: TaskStatus,
    pub due: Option<Moment>,
    pub rule: Option<Rule>,
    pub excluded: Vec<Moment>,
    pub instances: Vec<(Moment, TaskChange)>,
    /// Programs each write a snooze in their own way, and leave those of the others as they were.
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
    /// A nudj wrote it with a DUE, so a DTSTART that is left alone is no due time.
    pub had_our_due: bool,
    /// An alarm at one of these times is no warning, even once DUE has been moved past it.
    pub snoozes: &'a [Instant],
}

impl Task {
    /// `None` if it holds no task.
    pub fn read(body: &str, setting: &Setting) -> Result<Option<Self>, Problem> {
        Self::read_again(body, &Earlier::default(), setting)
    }

    pub fn read_again(body: &str, earlier: &Earlier, setting: &Setting) -> Result<Option<Self>, Problem> {
        let text = unfold(body.into())?;
        let calendars = frame::calendars(&text, &mut Budget::default())?;
        let Some(calendar) = calendars.first() else { return Err(refuse("it is not a calendar")) };
        let named = |name| calendar.blocks.iter().filter(move |block| block.is(name));
        let mut zones = ZoneIds::new(named("VTIMEZONE").map(frame::Block::parse), setting);
        let read = |block: &frame::Block| Item::read(block, &block.parse(), false, &mut zones, &mut BTreeMap::new());
        let mut items: Vec<Item> = named("VTODO").map(read).collect();
        for item in &mut items {
            undo_what_was_not_meant(item, earlier, setting);
        }
        if let [only] = &mut items[..] {
            only.is_override = false;
            only.replaces = None;
        }
        let (instances, mut own): (Vec<Item>, Vec<Item>) = items.into_iter().partition(|item| item.is_override);
        match (own.pop(), own.is_empty()) {
            (Some(item), true) => Ok(Some(Self::of(item, &instances, Component::read(&text), earlier, setting))),
            (None, _) => Ok(None),
            _ => Err(refuse("it is not one task")),
        }
    }

    pub fn has_alarms(&self) -> bool {
        !self.leads.is_empty()
    }

    pub fn has_uid(&self, uid: &str) -> bool {
        one_line(uid).trim() == one_line(&self.uid).trim()
    }

    fn of(mut item: Item, instances: &[Item], document: Component, earlier: &Earlier, setting: &Setting) -> Self {
        let own = document.task();
        let payload = own.and_then(|own| own.value(PAYLOAD)).map(str::to_owned);
        let status = match item.ended.take() {
            Some(NoTimes::Completed) => TaskStatus::Completed,
            Some(NoTimes::Cancelled) => TaskStatus::Cancelled,
            _ => TaskStatus::Open,
        };
        let timing = Timing::of(&item, setting);
        let due = timing.as_ref().map(due_of);
        let instance = |stamp: &Stamp| timing.as_ref().map(|timing| written(timing, timing.moment(stamp)));
        let replaced: Vec<_> = instances.iter().map(|each| instance(each.replaces.as_ref()?)).collect();
        let changes = instances.iter().zip(&replaced).filter_map(|(each, was)| change(each, (*was)?, setting));
        // An alarm before the due time is a warning, but the property can be the snooze of one.
        let mut snoozes: Vec<Instant> = item.alarms.iter().filter_map(|alarm| fixed_time(alarm, setting)).collect();
        snoozes.retain(|until| due.is_some_and(|due| *until > due.instant(&setting.zone)));
        snoozes.extend(own.into_iter().flat_map(|own| own.times_from(SNOOZE)));
        snoozes.sort();
        snoozes.dedup();
        let lead = |alarm: &Alarm| Some(alarm.lead(&item, timing.as_ref()?.due(), &timing.as_ref()?.zone)?.1);
        let leads = item.alarms.iter().map(lead).collect();
        let head_start = match (&item.start, &item.end, &timing) {
            (Some(start), Some(end), Some(timing)) => Some(end.wall_in(&timing.zone) - start.wall_in(&timing.zone)),
            (Some(_), None, _) => Some(item.duration.unwrap_or_default()),
            _ => None,
        };
        let mut face = Snapshot {
            message: fingerprint(item.details.message.as_bytes()),
            note: fingerprint(item.details.note.as_deref().unwrap_or_default().as_bytes()),
            tags: item.details.tags.clone(),
            urgent: item.details.urgent,
            warn: Vec::new(),
            status,
            due,
            rule: item.rules.first().cloned(),
            excluded: item.excluded.iter().filter_map(instance).collect(),
            instances: changes.collect(),
            snoozes,
            stamped_at: item.modified.map(|at| at.and_utc()),
        };
        let completed =
            own.and_then(|own| own.times_from("COMPLETED").next()).filter(|_| status == TaskStatus::Completed);
        let changed_at = completed.or(face.stamped_at);
        let mut completions = Vec::new();
        for (written, was) in document.inner.iter().filter(|inner| inner.is_instance()).zip(&replaced) {
            completions.extend(was.zip(written.times_from("COMPLETED").next()));
        }
        let is_all_day = matches!(item.end, Some(Stamp::Date(_)));
        item.alarms.retain(|alarm| fixed_time(alarm, setting).is_none_or(|at| !earlier.snoozes.contains(&at)));
        let fault = item.fault.clone().or((item.rules.len() > 1).then(|| "it has several RRULEs".into()));
        let uid = item.uid.clone();
        item.is_from_nudj = false;
        let draft = event::read(vec![item], setting).drafts.swap_remove(0);
        face.warn = draft.details.warn.clone();
        let alarm = if let Nature::Task { alarm, .. } = draft.nature { alarm } else { None };
        let is_unsound = matches!(draft.timing, Err(NoTimes::Unreadable));
        let fault = fault.or(is_unsound.then(|| "it has a date outside the years 1 to 9999".into()));
        let (details, timing) = (draft.details, draft.timing.ok());
        Self {
            uid,
            details,
            timing,
            alarm,
            face,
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

fn undo_what_was_not_meant(item: &mut Item, earlier: &Earlier, setting: &Setting) {
    // Tasks.org tells a due time from a due day by the second 01, which it does not give to the start.
    let is_marked = |stamp: &Option<Stamp>| stamp.as_ref().is_some_and(|stamp| stamp.written().second() == 1);
    if is_marked(&item.end) && !is_marked(&item.start) {
        match &mut item.end {
            Some(Stamp::Floating(wall) | Stamp::Zoned(wall, _)) => *wall -= SECOND,
            Some(Stamp::Utc(at)) => *at -= SECOND,
            _ => {}
        }
    }
    if earlier.was_floating {
        let stamps = [&mut item.start, &mut item.end, &mut item.replaces].into_iter().flatten();
        for stamp in stamps.chain(&mut item.excluded).chain(&mut item.extra) {
            match stamp {
                Stamp::Zoned(wall, _) => *stamp = Stamp::Floating(*wall),
                Stamp::Utc(at) => *stamp = Stamp::Floating(setting.zone.wall(*at)),
                Stamp::Date(_) | Stamp::Floating(_) => {}
            }
        }
    }
    if earlier.had_our_due && !item.is_override && item.end.is_none() && item.duration.is_none() {
        item.start = None;
        item.alarms.retain(|alarm| alarm.fixed_time().is_none());
    }
}

/// A floating time stays one, so that it is the same on machines in different zones.
fn written(timing: &Timing, moment: Moment) -> Moment {
    if timing.pinned { Moment::Instant(moment.instant(&timing.zone)) } else { moment }
}

fn due_of(timing: &Timing) -> Moment {
    written(timing, Moment::Wall(timing.due()))
}

fn change(instance: &Item, was: Moment, setting: &Setting) -> Option<(Moment, TaskChange)> {
    let change = match instance.ended {
        Some(NoTimes::Completed) => TaskChange::Completed,
        Some(NoTimes::Cancelled) => TaskChange::Cancelled,
        _ => match due_of(&Timing::of(instance, setting)?) {
            due if due != was => TaskChange::Moved(due),
            // jtx Board snoozes with an alarm on the instance.
            due => {
                let alarm = instance.alarms.iter().filter_map(|alarm| fixed_time(alarm, setting)).max();
                TaskChange::Snoozed(alarm.filter(|until| *until > due.instant(&setting.zone))?)
            }
        },
    };
    Some((was, change))
}
