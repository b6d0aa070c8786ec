//! Makes the server's copy of a task say what a reminder does, and changes nothing else in it.

use chrono::{NaiveDateTime, TimeDelta};

use super::document::Component;
use super::fresh::fresh;
use super::{PAYLOAD, Snapshot, Task, TaskChange, TaskStatus, alarms};
use crate::base::problem::{Problem, fail};
use crate::reminder::{Details, Reminder};
use crate::schedule::{Moment, Rule, Setting};
use crate::zone::Instant;

/// How many of its coming times show that a task's own RRULE is still right.
const COMPARED: usize = 50;

const TIME: &str = "%Y%m%dT%H%M%S";

pub struct Patch<'a> {
    pub reminder: &'a Reminder,
    /// The server's copy, with the details that it stands for.
    pub over: Option<(&'a Task, &'a Details)>,
    pub setting: &'a Setting,
}

/// All but the payload, which holds the face.
pub struct Patched {
    pub face: Snapshot,
    document: Component,
}

impl Patched {
    pub fn with_payload(mut self, payload: &str) -> String {
        if let Some(task) = self.document.task_mut() {
            task.set(PAYLOAD, payload);
        }
        self.document.text()
    }
}

impl Patch<'_> {
    pub fn apply(&self) -> Result<Patched, Problem> {
        let new = self.read(&fresh(self.reminder, self.setting.now))?;
        let (old, details) = self.over.unwrap_or((&new, &self.reminder.details));
        let mut document = old.document.clone();
        if let Some((task, wanted)) = document.task_mut().zip(new.document.task()) {
            patch_texts(task, wanted, &old.face, &new.face);
            alarms::patch(task, old, &new, self.reminder, details);
        }
        if self.has_new_times(old, &new.face) {
            self.patch_times(&mut document, old, &new)?;
        }
        self.drop_answered_instances(&mut document, old, &new.face);
        Ok(Patched { face: self.read(&document.text())?.face, document })
    }

    fn read(&self, body: &str) -> Result<Task, Problem> {
        Task::read(body, self.setting)?.ok_or_else(|| fail("it cannot be written as a task"))
    }

    fn at(&self, moment: Option<Moment>) -> Option<Instant> {
        moment.map(|moment| moment.instant(self.reminder.zone()))
    }

    /// A series that has ended keeps the times that it last had.
    fn has_new_times(&self, old: &Task, new: &Snapshot) -> bool {
        let has_ended = new.status != TaskStatus::Open && self.reminder.schedule().is_series();
        let has_a_due = old.document.task().is_some_and(|task| task.line("DUE").is_some());
        !has_ended && (old.face.due != new.due || old.face.rule != new.rule || has_a_due != new.due.is_some())
    }

    fn patch_times(&self, document: &mut Component, old: &Task, new: &Task) -> Result<(), Problem> {
        for zone in new.document.inner.iter().filter(|inner| inner.name == "VTIMEZONE") {
            document.inner.retain(|own| own.name != zone.name || own.value("TZID") != zone.value("TZID"));
            document.inner.insert(0, zone.clone());
        }
        let Some((task, wanted)) = document.task_mut().zip(new.document.task()) else { return Ok(()) };
        task.take(&["DTSTART", "DUE", "DURATION", "RRULE", "RDATE", "EXDATE"], wanted);
        let Some((form, due)) = wanted.line("DUE").and_then(|line| line.strip_prefix("DUE")?.rsplit_once(':')) else {
            return Ok(());
        };
        let in_utc = if due.ends_with('Z') { "Z" } else { "" };
        let Ok(due) = NaiveDateTime::parse_from_str(due.trim_end_matches('Z'), TIME) else { return Ok(()) };
        // A task that was due on a whole day stays so while its time of day does.
        let is_all_day =
            old.is_all_day && old.face.due.is_some_and(|was| was.wall(self.reminder.zone()).time() == due.time());
        let line = |name: &str, time: NaiveDateTime| {
            if is_all_day {
                format!("{name};VALUE=DATE:{}", time.format("%Y%m%d"))
            } else {
                format!("{name}{form}:{}{in_utc}", time.format(TIME))
            }
        };
        task.remove(|name| name == "DTSTART" || name == "DUE");
        task.lines.push(line("DUE", due));
        // A rule needs a start, though Tasks.org writes one without and would hide the task until a start.
        let is_given_a_rule = old.face.rule.is_none() && new.face.rule.is_some();
        if let Some(head_start) = old.head_start.or(is_given_a_rule.then(TimeDelta::zero)) {
            task.lines.push(line("DTSTART", due - head_start.max(TimeDelta::zero())));
        }
        self.keep_its_own_rule(document, old, new)
    }

    /// Another program's RRULE may be of the days of the start, where ours is of those of DUE.
    fn keep_its_own_rule(&self, document: &mut Component, old: &Task, new: &Task) -> Result<(), Problem> {
        let (Some(own), Some(wanted)) = (&old.face.rule, &new.face.rule) else { return Ok(()) };
        let own = if own.count.is_some() { Rule { count: wanted.count, ..own.clone() } } else { own.clone() };
        let mut trial = document.clone();
        if let Some(task) = trial.task_mut() {
            task.set("RRULE", &own.to_string());
        }
        let times = |task: &Task| {
            let (schedule, zone) = task.timing.as_ref()?;
            Some(schedule.all(zone).take(COMPARED).map(|next| next.at).collect::<Vec<_>>())
        };
        if own != *wanted && times(&self.read(&trial.text())?) == times(new) {
            *document = trial;
        }
        Ok(())
    }

    /// Tasks.org cannot read a resource with several VTODOs, so only an instance that is open and still ahead stays.
    fn drop_answered_instances(&self, document: &mut Component, old: &Task, new: &Snapshot) {
        let is_open = |was: Moment| {
            let is_answered =
                |(key, change): &(Moment, TaskChange)| *key == was && !matches!(change, TaskChange::Moved(_));
            new.rule.is_some() && self.at(Some(was)) >= self.at(new.due) && !old.face.instances.iter().any(is_answered)
        };
        let mut replaced = old.replaced.iter();
        document
            .inner
            .retain(|inner| !inner.is_instance() || replaced.next().is_none_or(|was| was.is_some_and(is_open)));
    }
}

fn patch_texts(task: &mut Component, wanted: &Component, old: &Snapshot, new: &Snapshot) {
    let groups: [(bool, &[&str]); 6] = [
        (true, &["DTSTAMP", "LAST-MODIFIED", PAYLOAD]),
        (old.message != new.message, &["SUMMARY"]),
        (old.note != new.note, &["DESCRIPTION", "X-ALT-DESC"]),
        (old.tags != new.tags, &["CATEGORIES"]),
        (old.urgent != new.urgent, &["PRIORITY"]),
        (old.status != new.status, &["STATUS", "COMPLETED", "PERCENT-COMPLETE"]),
    ];
    for (differs, names) in groups {
        if differs {
            task.take(names, wanted);
        }
    }
    let sequence = task.value("SEQUENCE").and_then(|number| number.parse().ok()).unwrap_or(0u32);
    task.set("SEQUENCE", &sequence.saturating_add(1).to_string());
}
