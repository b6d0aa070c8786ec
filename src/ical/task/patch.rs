//! Makes the server's copy of a task say what a reminder does, and changes nothing else in it.

use super::document::Component;
use super::fresh::fresh;
use super::{Change, Face, PAYLOAD, SNOOZE, Status, Task};
use crate::base::problem::{Problem, fail};
use crate::reminder::{Details, Reminder};
use crate::schedule::{Moment, Setting};
use crate::zone::Instant;

pub struct Patch<'a> {
    pub reminder: &'a Reminder,
    /// The server's copy, with the details that it stands for.
    pub over: Option<(&'a Task, &'a Details)>,
    pub setting: &'a Setting,
}

/// All but the payload, which holds the face.
pub struct Patched {
    pub face: Face,
    document: Component,
}

impl Patched {
    pub fn with_payload(mut self, payload: &str) -> String {
        self.document.task_mut().into_iter().for_each(|task| task.set(PAYLOAD, payload));
        let mut body = String::new();
        self.document.write(&mut body);
        body
    }
}

impl Patch<'_> {
    pub fn apply(&self) -> Result<Patched, Problem> {
        let read = |body: &str| Task::read(body, self.setting)?.ok_or_else(|| fail("it cannot be written as a task"));
        let new = read(&fresh(self.reminder, self.setting.now))?;
        let Some((old, details)) = self.over else { return Ok(Patched { face: new.face, document: new.document }) };
        let mut document = old.document.clone();
        if let Some((task, wanted)) = document.task_mut().zip(new.document.task()) {
            patch_texts(task, wanted, &old.face, &new.face);
            self.patch_alarms(task, wanted, old, &new.face, details);
        }
        if self.has_new_times(&old.face, &new.face) {
            self.patch_times(&mut document, old, &new);
        }
        self.drop_answered_instances(&mut document, old, &new.face);
        let mut body = String::new();
        document.write(&mut body);
        Ok(Patched { face: read(&body)?.face, document })
    }

    fn at(&self, moment: Option<Moment>) -> Option<Instant> {
        moment.map(|moment| moment.instant(self.reminder.zone()))
    }

    /// A series that has ended keeps the times that it last had.
    fn has_new_times(&self, old: &Face, new: &Face) -> bool {
        let has_ended = new.status != Status::Open && self.reminder.schedule().is_series();
        !has_ended && (self.at(old.due) != self.at(new.due) || old.rule != new.rule)
    }

    fn patch_times(&self, document: &mut Component, old: &Task, new: &Task) {
        for zone in new.document.inner.iter().filter(|inner| inner.name == "VTIMEZONE") {
            document.inner.retain(|own| own.name != zone.name || own.value("TZID") != zone.value("TZID"));
            document.inner.insert(0, zone.clone());
        }
        let Some((task, wanted)) = document.task_mut().zip(new.document.task()) else { return };
        task.take(&["DTSTART", "DUE", "DURATION", "RRULE", "RDATE", "EXDATE"], wanted);
        let [was, is] = [old, new].map(|task| task.face.due.map(|due| due.wall(self.reminder.zone())));
        // A task that was due on a whole day stays so while its time of day does.
        if let Some((_, is)) = was.zip(is).filter(|(was, is)| old.is_all_day && was.time() == is.time()) {
            task.remove(|name| ["DTSTART", "DUE"].contains(&name));
            task.lines.extend(["DTSTART", "DUE"].map(|name| format!("{name};VALUE=DATE:{}", is.format("%Y%m%d"))));
        }
    }

    /// `details` are those that the old copy stands for.
    fn patch_alarms(&self, task: &mut Component, wanted: &Component, old: &Task, new: &Face, details: &Details) {
        let (own, is_ours) = (&self.reminder.details, old.payload.is_some());
        let has_new_leads = (&own.warn, own.nag, own.nag_limit) != (&details.warn, details.nag, details.nag_limit)
            || is_ours && old.face.warn != new.warn
            || old.face.due.is_some() != new.due.is_some();
        let has_new_snooze = old.face.snoozed_until != new.snoozed_until;
        let fixed_time = |alarm: &Component| alarm.times_from("TRIGGER").next();
        let is_outdated = |alarm: &Component| match fixed_time(alarm) {
            Some(at) => has_new_snooze && Some(at) > self.at(old.face.due),
            None => has_new_leads && alarm.name == "VALARM",
        };
        task.inner.retain(|alarm| !is_outdated(alarm));
        let is_needed = |alarm: &&Component| if fixed_time(alarm).is_some() { has_new_snooze } else { has_new_leads };
        task.inner.extend(wanted.inner.iter().filter(is_needed).cloned());
        task.remove(|name| has_new_snooze && name.starts_with(SNOOZE));
    }

    /// Tasks.org cannot read a resource with several VTODOs, so only an instance that is open and still ahead stays.
    fn drop_answered_instances(&self, document: &mut Component, old: &Task, new: &Face) {
        let is_open = |was: Moment| {
            let is_answered = |(key, change): &(Moment, Change)| *key == was && !matches!(change, Change::Moved(_));
            new.rule.is_some() && self.at(Some(was)) >= self.at(new.due) && !old.face.instances.iter().any(is_answered)
        };
        let mut replaced = old.replaced.iter();
        document.inner.retain(|inner| !inner.is_instance() || replaced.next().copied().flatten().is_some_and(is_open));
    }
}

fn patch_texts(task: &mut Component, wanted: &Component, old: &Face, new: &Face) {
    let groups: [(bool, &[&str]); 6] = [
        (true, &["DTSTAMP", "LAST-MODIFIED", PAYLOAD]),
        (old.message != new.message, &["SUMMARY"]),
        (old.note != new.note, &["DESCRIPTION", "X-ALT-DESC"]),
        (old.tags != new.tags, &["CATEGORIES"]),
        (old.urgent != new.urgent, &["PRIORITY"]),
        (old.status != new.status, &["STATUS", "COMPLETED", "PERCENT-COMPLETE"]),
    ];
    groups.into_iter().filter(|(differs, _)| *differs).for_each(|(_, names)| task.take(names, wanted));
    let sequence = task.value("SEQUENCE").and_then(|number| number.parse().ok()).unwrap_or(0u32);
    task.set("SEQUENCE", &sequence.saturating_add(1).to_string());
}
