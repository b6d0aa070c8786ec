//! One resource of a CalDAV task list: what it says, and how it is patched to say what a reminder does.

mod document;
mod fresh;
mod patch;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use patch::{Patch, Patched};

use super::alarm::last_fixed;
use super::item::{Item, Stamp};
use super::timing::Timing;
use super::vtimezone::ZoneIds;
use super::{Budget, Ended, Nature, event, frame, unfold};
use crate::base::problem::{Problem, refuse};
use crate::base::text::{fingerprint, one_line};
use crate::reminder::Details;
use crate::schedule::{Moment, Rule, Schedule, Setting, Span};
use crate::zone::{Instant, Zone};
use document::Component;

/// Holds the whole reminder.
const PAYLOAD: &str = "X-NUDJ";

/// Thunderbird's snooze. For one instance of a series, a number follows the name.
const SNOOZE: &str = "X-MOZ-SNOOZE-TIME";

pub struct Task {
    pub uid: String,
    pub details: Details,
    /// By the rules of an import, without its changed instances. `None` if it has no date.
    pub timing: Option<(Schedule, Zone)>,
    /// The first alarm that is still to come, if it is overdue.
    pub alarm: Option<Instant>,
    pub face: Face,
    /// When it says that it was completed, or else changed.
    pub changed_at: Option<Instant>,
    pub payload: Option<String>,
    /// Why its times cannot be trusted.
    pub fault: Option<String>,
    is_all_day: bool,
    /// The instances that its later VTODOs replace, in order.
    replaced: Vec<Option<Moment>>,
    document: Component,
}

/// What other programs see of a task. They and the servers rewrite its text, so a change is looked for in this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Face {
    /// Digests of the texts.
    pub message: String,
    pub note: String,
    pub tags: Vec<String>,
    pub urgent: bool,
    pub warn: Vec<Span>,
    pub status: Status,
    pub due: Option<Moment>,
    pub rule: Option<Rule>,
    pub excluded: Vec<Moment>,
    pub instances: Vec<(Moment, Change)>,
    pub snoozed_until: Option<Instant>,
    pub stamped_at: Option<Instant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Completed,
    Cancelled,
}

/// What a VTODO with a RECURRENCE-ID does to its instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Completed,
    Cancelled,
    Moved(Moment),
}

impl Task {
    /// `None` if it holds no task.
    pub fn read(body: &str, setting: &Setting) -> Result<Option<Self>, Problem> {
        let text = unfold(body.into())?;
        let calendars = frame::calendars(&text, &mut Budget::default())?;
        let Some(calendar) = calendars.first() else { return Err(refuse("it is not a calendar")) };
        let named = |name| calendar.blocks.iter().filter(move |block| block.is(name));
        let mut zones = ZoneIds::new(named("VTIMEZONE").map(frame::Block::parse), setting);
        let read = |block: &frame::Block| Item::read(block, &block.parse(), false, &mut zones, &mut BTreeMap::new());
        let (instances, mut own): (Vec<Item>, Vec<Item>) = named("VTODO").map(read).partition(|item| item.is_override);
        match (own.pop(), own.is_empty()) {
            (Some(item), true) => Ok(Some(Self::of(item, &instances, Component::read(&text), setting))),
            (None, _) if instances.is_empty() => Ok(None),
            _ => Err(refuse("it is not one task")),
        }
    }

    pub fn has_uid(&self, uid: &str) -> bool {
        one_line(uid).trim() == one_line(&self.uid).trim()
    }

    fn of(mut item: Item, instances: &[Item], document: Component, setting: &Setting) -> Self {
        let own = document.task();
        let payload = own.and_then(|own| own.value(PAYLOAD)).map(str::to_owned);
        let status = match item.ended.take() {
            Some(Ended::Completed) => Status::Completed,
            Some(Ended::Cancelled) => Status::Cancelled,
            _ => Status::Open,
        };
        let timing = Timing::of(&item, setting);
        let due = timing.as_ref().map(due_of);
        let instance = |stamp: &Stamp| timing.as_ref().map(|timing| written(timing, timing.moment(stamp)));
        let replaced: Vec<_> = instances.iter().map(|each| instance(each.replaces.as_ref()?)).collect();
        let changes = instances.iter().zip(&replaced).filter_map(|(each, was)| change(each, (*was)?, setting));
        let alarm = last_fixed(&item).map(|at| setting.zone.instant(at.wall_in(&setting.zone)));
        let snoozes = own.into_iter().flat_map(|own| own.times_from(SNOOZE)).chain(alarm);
        let is_a_snooze = |until: &Instant| due.is_some_and(|due| *until > due.instant(&setting.zone));
        let mut face = Face {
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
            snoozed_until: snoozes.max().filter(is_a_snooze),
            stamped_at: item.modified.map(|at| at.and_utc()),
        };
        let completed = own.and_then(|own| own.times_from("COMPLETED").next()).filter(|_| status == Status::Completed);
        let changed_at = completed.or(face.stamped_at);
        let is_all_day = matches!(item.end, Some(Stamp::Date(_)));
        // In a task of ours, an alarm at a fixed time is a snooze, even once the due time has been moved past it.
        item.alarms.retain(|alarm| payload.is_none() || item.end.is_none() || !alarm.is_fixed());
        let fault = item.fault.clone().or((item.rules.len() > 1).then(|| "it has several RRULEs".into()));
        let uid = item.uid.clone();
        item.is_from_nudj = false;
        let draft = event::read(vec![item], setting).drafts.swap_remove(0);
        face.warn = draft.details.warn.clone();
        let alarm = if let Nature::Task { alarm, .. } = draft.nature { alarm } else { None };
        let is_unsound = matches!(draft.timing, Err(Ended::Unreadable));
        let fault = fault.or(is_unsound.then(|| "it has a date outside the years 1 to 9999".into()));
        let (details, timing) = (draft.details, draft.timing.ok());
        Self { uid, details, timing, alarm, face, changed_at, payload, fault, is_all_day, replaced, document }
    }
}

/// A floating time stays one, so that it is the same on machines in different zones.
fn written(timing: &Timing, moment: Moment) -> Moment {
    if timing.pinned { Moment::Instant(moment.instant(&timing.zone)) } else { moment }
}

fn due_of(timing: &Timing) -> Moment {
    written(timing, Moment::Wall(timing.due()))
}

fn change(instance: &Item, was: Moment, setting: &Setting) -> Option<(Moment, Change)> {
    let change = match instance.ended {
        Some(Ended::Completed) => Change::Completed,
        Some(Ended::Cancelled) => Change::Cancelled,
        _ => Change::Moved(due_of(&Timing::of(instance, setting)?)),
    };
    Some((was, change)).filter(|_| change != Change::Moved(was))
}
