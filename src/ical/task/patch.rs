//! Makes the server's copy of a task say what a reminder does, and changes nothing else in it.

use chrono::{NaiveDateTime, TimeDelta};

use super::document::Component;
use super::fresh::fresh;
use super::{PAYLOAD, Snapshot, Task, TaskChange, TaskStatus, alarms};
use crate::base::problem::{Problem, fail};
use crate::reminder::{Details, Reminder};
use crate::schedule::{Moment, Setting};
use crate::zone::Instant;

/// Two RRULEs count as the same if this many of their times agree.
const COMPARED: usize = 50;

const TIME: &str = "%Y%m%dT%H%M%S";

pub struct Patch<'a> {
    pub reminder: &'a Reminder,
    /// The server's copy, with the details that it stands for.
    pub over: Option<(&'a Task, &'a Details)>,
    pub setting: &'a Setting,
}

/// The patched task, still without its payload. That is added last, because it holds the snapshot.
pub struct Patched {
    pub snapshot: Snapshot,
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
    /// Writes the reminder as a new task, and copies into the server's copy only those properties that differ from it.
    pub fn apply(&self) -> Result<Patched, Problem> {
        let new = self.read(&fresh(self.reminder, self.setting.now))?;
        let (old, details) = self.over.unwrap_or((&new, &self.reminder.details));
        let mut document = old.document.clone();
        if let Some((task, wanted)) = document.task_mut().zip(new.document.task()) {
            patch_texts(task, wanted, &old.snapshot, &new.snapshot);
            alarms::patch(task, old, &new, self.reminder, details);
        }
        if self.has_new_times(old, &new.snapshot) {
            self.patch_times(&mut document, old, &new)?;
        }
        self.drop_answered_instances(&mut document, old, &new.snapshot);
        Ok(Patched { snapshot: self.read(&document.text())?.snapshot, document })
    }

    fn read(&self, body: &str) -> Result<Task, Problem> {
        Task::read(body, self.setting)?.ok_or_else(|| fail("it cannot be written as a task"))
    }

    fn at(&self, moment: Option<Moment>) -> Option<Instant> {
        moment.map(|moment| moment.instant(self.reminder.zone()))
    }

    /// Whether the times of the task have to be rewritten. A series that has ended keeps those that it last had.
    fn has_new_times(&self, old: &Task, new: &Snapshot) -> bool {
        let has_ended = new.status != TaskStatus::Open && self.reminder.schedule().is_series();
        let has_a_due = old.document.task().is_some_and(|task| task.line("DUE").is_some());
        !has_ended && (old.snapshot.due != new.due || old.snapshot.rule != new.rule || has_a_due != new.due.is_some())
    }

    fn patch_times(&self, document: &mut Component, old: &Task, new: &Task) -> Result<(), Problem> {
        for zone in new.document.inner.iter().filter(|inner| inner.name == "VTIMEZONE") {
            document.inner.retain(|own| own.name != zone.name || own.value("TZID") != zone.value("TZID"));
            document.inner.insert(0, zone.clone());
        }
        let Some((task, wanted)) = document.task_mut().zip(new.document.task()) else { return Ok(()) };
        task.copy(&["DTSTART", "DUE", "DURATION", "RRULE", "RDATE", "EXDATE"], wanted);
        // The times are written again in the form of the old task. `form` is what stands between `DUE` and the colon.
        let Some((form, due)) = wanted.line("DUE").and_then(|line| line.strip_prefix("DUE")?.rsplit_once(':')) else {
            return Ok(());
        };
        let in_utc = if due.ends_with('Z') { "Z" } else { "" };
        let Ok(due) = NaiveDateTime::parse_from_str(due.trim_end_matches('Z'), TIME) else { return Ok(()) };
        // A task that was due on a whole day stays so while its time of day does.
        let is_all_day =
            old.is_all_day && old.snapshot.due.is_some_and(|was| was.wall(self.reminder.zone()).time() == due.time());
        let line = |name: &str, time: NaiveDateTime| {
            if is_all_day {
                format!("{name};VALUE=DATE:{}", time.format("%Y%m%d"))
            } else {
                format!("{name}{form}:{}{in_utc}", time.format(TIME))
            }
        };
        task.remove(&["DTSTART", "DUE"]);
        task.lines.push(line("DUE", due));
        // A rule needs a start, so a task that gains a rule gets one. A task that already has a rule and no start is
        // left so: Tasks.org writes such tasks, and would hide one until its start.
        let gains_a_rule = old.snapshot.rule.is_none() && new.snapshot.rule.is_some();
        if old.head_start.is_some() || gains_a_rule {
            let head_start = old.head_start.unwrap_or_default();
            task.lines.push(line("DTSTART", due - head_start.max(TimeDelta::zero())));
        }
        self.keep_its_own_rule(document, old, new)
    }

    /// Puts back the task's own RRULE if it still gives the right times. Another program's rule may name the days of
    /// the start, where ours names those of DUE.
    fn keep_its_own_rule(&self, document: &mut Component, old: &Task, new: &Task) -> Result<(), Problem> {
        let Some(mut own) = old.snapshot.rule.clone() else { return Ok(()) };
        let Some(wanted) = &new.snapshot.rule else { return Ok(()) };
        if own.count.is_some() {
            own.count = wanted.count;
        }
        if own == *wanted {
            return Ok(());
        }
        let mut trial = document.clone();
        if let Some(task) = trial.task_mut() {
            task.set("RRULE", &own.to_string());
        }
        if first_times(&self.read(&trial.text())?) == first_times(new) {
            *document = trial;
        }
        Ok(())
    }

    /// Removes the VTODOs of changed instances, except those that are open and still ahead. Tasks.org cannot read a
    /// resource with several VTODOs.
    fn drop_answered_instances(&self, document: &mut Component, old: &Task, new: &Snapshot) {
        let mut replaced = old.replaced.iter();
        document.inner.retain(|inner| {
            if !inner.is_instance() {
                return true;
            }
            match replaced.next() {
                Some(Some(was)) => self.is_open_and_ahead(*was, &old.snapshot, new),
                Some(None) => false,
                // This instance came without its series, and is the task itself.
                None => true,
            }
        });
    }

    fn is_open_and_ahead(&self, was: Moment, old: &Snapshot, new: &Snapshot) -> bool {
        let is_answered =
            old.instances.iter().any(|(key, change)| *key == was && !matches!(change, TaskChange::Moved(_)));
        new.rule.is_some() && self.at(Some(was)) >= self.at(new.due) && !is_answered
    }
}

fn first_times(task: &Task) -> Option<Vec<Instant>> {
    let (schedule, zone) = task.timing.as_ref()?;
    Some(schedule.all(zone).take(COMPARED).map(|next| next.at).collect())
}

/// Copies the texts and the status where they differ, and marks the task as changed.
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
            task.copy(names, wanted);
        }
    }
    let sequence = task.value("SEQUENCE").and_then(|number| number.parse().ok()).unwrap_or(0u32);
    task.set("SEQUENCE", &sequence.saturating_add(1).to_string());
}
