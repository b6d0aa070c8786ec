//! Turns what another program has changed in a task into answers and edits. `docs/sync.md` has a table of the cases.
//!
//! Throughout, `was` and `is` are the DUE of the task before and after the change, and `listed` is the due time of an
//! occurrence as the task gave it.

use chrono::TimeDelta;

use super::advance::{advanced_to, as_tasks_org_keeps, carried_to, minute_of};
use crate::ical::{Snapshot, Task, TaskChange, TaskStatus};
use crate::reminder::{Aim, CLOCK_TOLERANCE, NoTarget, Picked, Reminder, SnoozeEnd, State, Verb};
use crate::schedule::{Moment, Rule};
use crate::zone::{Instant, SECOND};

/// Whether a change was made after the copy that it has replaced on the server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    Newer,
    /// It was made before that copy was written, as on a phone that was offline. So it takes back no answer.
    Unaware,
    /// The whole task is an earlier copy, as on a restored server. Only a completion in it counts.
    Older,
}

/// The difference between two snapshots of a task. What the reminder refuses, like a second completion, is left out,
/// and the next write puts the task right.
pub(super) struct OutsideChange<'a> {
    pub reminder: &'a mut Reminder,
    pub before: &'a Snapshot,
    pub task: &'a Task,
    /// A nudj has written it, so its own properties may say only a part of its schedule.
    pub is_ours: bool,
    /// The task says when it was changed, so the time of a completion can tell which occurrence that was for.
    pub is_timed: bool,
    pub age: Age,
    /// When the change was made.
    pub at: Instant,
    pub now: Instant,
    /// How much later a time of the task comes here than on the phone, which may be in another zone.
    pub lag: TimeDelta,
}

/// Whether two texts differ only as servers mangle them. Xandikos reads the `\N` of `\\srv\Notes` as a line break.
fn are_alike(one: &str, other: &str) -> bool {
    without_mangling(one) == without_mangling(other)
}

fn without_mangling(text: &str) -> String {
    let text = text.replace("\\N", "\n").replace("\\n", "\n").replace('\\', "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl OutsideChange<'_> {
    fn instant(&self, moment: Moment) -> Instant {
        moment.instant(self.reminder.zone())
    }

    fn moment(&self, at: Instant) -> Moment {
        self.reminder.schedule().moment_at(at, self.reminder.zone())
    }

    fn is_scheduled(&self, at: Instant) -> bool {
        self.reminder.schedule().has(at, self.reminder.zone())
    }

    /// The occurrence that an answer to the `listed` one is for.
    fn pick(&self, listed: Instant, verb: Verb) -> Option<Picked> {
        let aim = if self.reminder.schedule().has_no_date() {
            Aim::Current
        } else if self.is_timed {
            Aim::Listed(listed)
        } else {
            Aim::Within(listed, listed)
        };
        self.reminder.target(aim, verb, self.at).ok()
    }

    /// The due time of the occurrence in the same minute, since a program may have dropped its seconds.
    fn exact(&self, listed: Instant) -> Instant {
        let minute = minute_of(listed);
        let found = match self.reminder.target(Aim::Within(minute, minute + SECOND * 59), Verb::Skip, self.now) {
            Ok(picked) => picked.ring().due,
            Err(NoTarget::Answered(due)) => due,
            Err(_) => listed,
        };
        if minute_of(found) == minute { found } else { listed }
    }

    /// Answers `done` for a completion of the task while it showed the `listed` occurrence.
    fn complete(&mut self, listed: Instant) {
        let here = self.at + self.lag;
        // The phone may have shown an earlier occurrence than the task had, or a clock that ran ahead may have written
        // the task. Then only the time of the completion says which occurrence it was for.
        let is_misleading = self.age != Age::Newer || self.before.stamped_at > Some(self.now + CLOCK_TOLERANCE);
        let picked = if !self.is_timed || !self.reminder.schedule().is_series() {
            self.pick(listed, Verb::Done(self.at))
        } else if is_misleading && listed > here {
            self.reminder.target(Aim::Current, Verb::Done(here), self.now.max(here)).ok()
        } else {
            self.reminder.target(Aim::Listed(listed), Verb::Done(here), here).ok()
        };
        if let Some(picked) = picked {
            let _ = self.reminder.done(picked, self.at, self.at);
        }
    }

    /// Answers `done` for the occurrence that is `due` then, and for no other.
    fn complete_exactly(&mut self, due: Instant, at: Instant) {
        if let Ok(picked) = self.reminder.target(Aim::Within(due, due), Verb::Done(at), self.at.max(at)) {
            let _ = self.reminder.done(picked, at, at);
        }
    }

    /// Answers `done` for the occurrences that DUE has passed on its way from `was` to `to`.
    ///
    /// A task shows the next occurrence from halfway to it. With a dose daily at 8:00, it shows Tuesday's from 20:00 on
    /// Monday, so a tick at 21:00 may be a late answer for Monday. If `was` is still ahead, the time of the change
    /// therefore picks the occurrence.
    fn advance(&mut self, was: Instant, to: Instant) {
        let here = self.at + self.lag;
        if was > here {
            self.complete(was);
        } else {
            self.complete_exactly(was, self.at);
        }
        // One dose may be taken early. A step over more that are still to come is a slip in the date, and takes none of
        // them.
        let second_ahead = self.reminder.schedule().after(here, self.reminder.zone()).nth(1);
        let end = if second_ahead.is_some_and(|second| second.at < to) { here + SECOND } else { to };
        let _ = self.reminder.complete_between(was, end, self.at, self.at);
    }

    fn skip(&mut self, listed: Instant) {
        if let Some(picked) = self.pick(listed, Verb::Skip) {
            let _ = self.reminder.skip(picked, self.at);
        }
    }

    /// A snooze that ends by the due time is one of the warning.
    fn snooze(&mut self, listed: Instant, until: Instant) {
        let picked = if until > listed {
            self.pick(listed, Verb::Snooze)
        } else {
            self.reminder.target(Aim::Warned(listed), Verb::Snooze, self.at).ok()
        };
        if let Some(picked) = picked {
            let _ = self.reminder.snooze(picked, SnoozeEnd::At(self.moment(until)), self.at);
        }
    }

    /// An occurrence that is moved onto a later one rings once, as that one. A move back onto an earlier one takes back
    /// the answer to it.
    fn move_one(&mut self, listed: Instant, to: Instant) {
        let picked = self.pick(listed, Verb::Move);
        let is_its_own = picked.is_some_and(|picked| self.instant(picked.ring().scheduled) == to);
        if self.reminder.schedule().is_series() && self.is_scheduled(to) && !is_its_own {
            if to > listed {
                self.skip(listed);
            } else if self.age == Age::Newer {
                self.reminder.reopen(to, self.at);
            }
            return;
        }
        if let Some(picked) = picked {
            let _ = self.reminder.move_to(picked, self.moment(to).resolve(self.reminder.zone()), self.at);
        }
    }

    /// Gives the reminder the answers and edits that the change stands for.
    pub(super) fn apply(&mut self) {
        let before = self.before;
        let after = &self.task.snapshot;
        let (was, is) = self.due_times();
        let advanced = self.advanced_occurrence(was, is);
        let has_new_status_or_due = before.status != after.status || was != is;
        let is_completed = after.status == TaskStatus::Completed && has_new_status_or_due;
        if self.age == Age::Older {
            match (was, advanced) {
                (Some(was), Some(to)) => self.advance(was, to),
                (Some(was), None) if is_completed && is == Some(was) => self.complete(was),
                _ => {}
            }
            return;
        }
        let is_answered =
            is_completed || advanced.is_some() || before.status != after.status || before.instances != after.instances;
        self.take_details(is_answered);
        if self.age == Age::Newer && after.status == TaskStatus::Open {
            self.take_reopening(was, is);
        }
        self.take_times(was, is, advanced);
        self.take_instances();
        let own_due = self.reminder.schedule().due().map(|due| self.instant(due));
        let listed = advanced.or(is).or(was).or(own_due);
        match (after.status, listed) {
            (TaskStatus::Cancelled, _) if has_new_status_or_due => {
                let _ = self.reminder.stop(self.at);
            }
            (TaskStatus::Completed, Some(listed)) if is_completed => self.complete(listed),
            (TaskStatus::Open, Some(listed)) => {
                if let Some(until) = self.new_snooze(was, is) {
                    self.snooze(listed, until);
                }
            }
            _ => {}
        }
    }

    /// DUE before and after the change. The two are equal unless it has moved to another minute.
    fn due_times(&self) -> (Option<Instant>, Option<Instant>) {
        // A reminder with no date goes by a time that stands for its one occurrence.
        let schedule = self.reminder.schedule();
        let stand_in = if schedule.has_no_date() { Some(schedule.anchor()) } else { None };
        let was = self.before.due.or(stand_in).map(|due| self.exact(self.instant(due)));
        let is = self.task.snapshot.due.or(stand_in).map(|due| self.instant(due));
        if is.map(minute_of) == was.map(minute_of) { (was, was) } else { (was, is) }
    }

    /// The occurrence that DUE has reached, if its step stands for a completion and not for a move.
    fn advanced_occurrence(&self, was: Option<Instant>, is: Option<Instant>) -> Option<Instant> {
        let rule = self.before.rule.as_ref()?;
        let (_, zone) = self.task.timing.as_ref()?;
        let was = was?;
        let is = is?;
        match advanced_to(self.reminder, rule, zone, was, is) {
            None if self.is_ours && is > was => carried_to(self.reminder, rule, was, is),
            advanced => advanced,
        }
    }

    /// Takes back the completion or the stop of a task that is open again. A series that is open at another DUE has
    /// only gone on to its next occurrence.
    fn take_reopening(&mut self, was: Option<Instant>, is: Option<Instant>) {
        match (self.before.status, was) {
            (TaskStatus::Completed, Some(was)) if !self.reminder.schedule().is_series() || is == Some(was) => {
                self.reminder.reopen(was, self.at);
            }
            (TaskStatus::Cancelled, _) => {
                let _ = self.reminder.resume(self.at);
            }
            _ => {}
        }
    }

    /// The end of the latest snooze that the change has added. Tasks.org shifts an alarm at a fixed time along with
    /// DUE, and that is no new snooze.
    fn new_snooze(&self, was: Option<Instant>, is: Option<Instant>) -> Option<Instant> {
        let shift = match (was, is) {
            (Some(was), Some(is)) => is - was,
            _ => TimeDelta::zero(),
        };
        let mut latest = None;
        for &until in &self.task.snapshot.snoozes {
            let is_known = self.before.snoozes.contains(&until) || self.reminder.snoozed_until() == Some(until);
            let is_shifted =
                !shift.is_zero() && self.before.snoozes.iter().any(|&old| (old + shift - until).num_minutes() == 0);
            if !is_known && !is_shifted {
                latest = latest.max(Some(until));
            }
        }
        latest
    }

    /// Takes the edits of the message, the note, the urgency, the warnings and the tags.
    fn take_details(&mut self, is_answered: bool) {
        let before = self.before;
        let after = &self.task.snapshot;
        let theirs = &self.task.details;
        let mut details = self.reminder.details.clone();
        if after.message != before.message && !are_alike(&theirs.message, &details.message) {
            details.message = theirs.message.clone();
        }
        let their_note = theirs.note.as_deref().unwrap_or_default();
        let note = details.note.as_deref().unwrap_or_default();
        if after.note != before.note && !are_alike(their_note, note) {
            details.note = theirs.note.clone();
        }
        if after.urgent != before.urgent {
            details.urgent = theirs.urgent;
        }
        // A program may drop all the alarms when it completes a task, and without a DUE they are no warnings.
        if after.warn != before.warn && after.due.is_some() && (self.task.has_alarms() || !is_answered) {
            // An alarm cannot say "a month", so a warning that is still there keeps its own words.
            let mut warnings = Vec::new();
            for lead in &theirs.warn {
                let own = details.warn.iter().find(|own| own.rough_seconds() == lead.rough_seconds());
                warnings.push(*own.unwrap_or(lead));
            }
            details.set_warnings(warnings);
        }
        details.tags.retain(|tag| after.tags.contains(tag) || !before.tags.contains(tag));
        details.add_tags(after.tags.iter().filter(|tag| !before.tags.contains(tag)));
        self.reminder.set_details(details, self.at);
    }

    /// Takes a change of DUE or of the rule, as completions, a new schedule, a move, a pause or the end of a pause.
    fn take_times(&mut self, was: Option<Instant>, is: Option<Instant>, advanced: Option<Instant>) {
        let has_new_rule = self.has_new_rule(was, is);
        if !has_new_rule && let (Some(was), Some(to)) = (was, advanced) {
            self.advance(was, to);
        }
        // The DUE of a foreign task is the start of its series, so to move it moves the whole series.
        let is_moved_whole = !self.is_ours && was != is && advanced != is && self.reminder.schedule().is_series();
        if let Some((schedule, zone)) = self.task.timing.clone()
            && (is_moved_whole || has_new_rule)
        {
            self.reminder.reschedule_unseen(schedule, zone, self.at);
            return;
        }
        if advanced.is_some() {
            return;
        }
        match (was, is) {
            (Some(was), Some(is)) if was != is => self.move_one(was, is),
            (Some(_), None)
                if self.task.snapshot.status == TaskStatus::Open && self.reminder.state(self.at) == State::Active =>
            {
                let _ = self.reminder.pause(None, None, self.at);
            }
            (None, Some(is)) => {
                let _ = self.reminder.resume(self.at);
                if let Some(next) = self.reminder.next()
                    && next != is
                {
                    self.move_one(next, is);
                }
            }
            _ => {}
        }
    }

    /// Whether the user has changed the RRULE. A program changes it too when it completes an occurrence: it may lower
    /// the count, or drop the rule from a completed task or from one that has reached its last occurrence.
    fn has_new_rule(&self, was: Option<Instant>, is: Option<Instant>) -> bool {
        if self.task.snapshot.status != TaskStatus::Open {
            return false;
        }
        match (&self.before.rule, &self.task.snapshot.rule) {
            (Some(old), Some(new)) => {
                let has_new_count = old.count != new.count && (was == is || old.count.is_none() || new.count.is_none());
                let has_same_pattern = self.have_same_pattern(old, new, was)
                    || (was != is && self.have_same_pattern(&as_tasks_org_keeps(old), new, was));
                !has_same_pattern || self.end_of(old) != self.end_of(new) || has_new_count
            }
            (Some(_), None) => {
                let Some(is) = is else { return false };
                was == Some(is) || self.reminder.schedule().after(is, self.reminder.zone()).next().is_some()
            }
            (None, new) => new.is_some(),
        }
    }

    /// Whether two rules repeat alike from a `start`, wherever they end. A program may spell out the days that a rule
    /// takes from its start, or leave them out. With no start there is nothing to compare, and they count as alike.
    fn have_same_pattern(&self, one: &Rule, other: &Rule, start: Option<Instant>) -> bool {
        let Some(start) = start else { return true };
        let day = self.reminder.zone().wall(start).date();
        one.endless().with_days_of(day) == other.endless().with_days_of(day)
    }

    fn end_of(&self, rule: &Rule) -> Option<Instant> {
        Some(rule.until?.instant(self.reminder.zone()))
    }

    /// Takes the new EXDATEs as skips, and each newly changed instance as an answer to its occurrence.
    fn take_instances(&mut self) {
        let before = self.before;
        let after = &self.task.snapshot;
        for excluded in &after.excluded {
            if !before.excluded.contains(excluded) {
                self.skip(self.instant(*excluded));
            }
        }
        for &(instance, change) in &after.instances {
            if before.instances.contains(&(instance, change)) {
                continue;
            }
            let listed = self.exact(self.instant(instance));
            match change {
                TaskChange::Completed => self.complete_exactly(listed, self.completion_time(instance)),
                TaskChange::Cancelled => self.skip(listed),
                TaskChange::Moved(to) => self.move_one(listed, self.instant(to)),
                TaskChange::Snoozed(until) => self.snooze(listed, until),
            }
        }
    }

    /// When an instance was completed. If the task gives no time, or one in the future, it is the time of the change.
    fn completion_time(&self, instance: Moment) -> Instant {
        match self.task.completions.iter().find(|(completed, _)| *completed == instance) {
            Some(&(_, at)) if at <= self.now => at,
            _ => self.at,
        }
    }
}
