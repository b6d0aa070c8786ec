//! The step from one face of a task to the next, as answers and edits.

use chrono::TimeDelta;

use super::advance::{advanced_to, as_tasks_org_keeps, carried_to, minute_of};
use crate::ical::{Snapshot, Task, TaskChange, TaskStatus};
use crate::reminder::{Aim, CLOCK_TOLERANCE, NoTarget, Picked, Reminder, SnoozeEnd, State, Verb};
use crate::schedule::{Moment, Rule, Span};
use crate::zone::{Instant, SECOND};

/// How a task's change stands to the copy that it has replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    Newer,
    /// It was made before that copy was written, as on a phone that was offline, and so takes nothing of that back.
    Unaware,
    /// The whole task is an earlier copy, as on a restored server. Only a completion in it counts.
    Older,
}

/// The step from one face of a task to the one that it has now. A change that the reminder refuses, like a second
/// completion, is left out, and the next write puts the task right.
pub struct Step<'a> {
    pub reminder: &'a mut Reminder,
    pub before: &'a Snapshot,
    pub task: &'a Task,
    /// A nudj has written it, so its own properties may say only a part of its schedule.
    pub is_ours: bool,
    /// The time of a completion can say which occurrence it was for.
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
    let words = |text: &str| {
        let text = text.replace("\\N", "\n").replace("\\n", "\n").replace('\\', "");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    words(one) == words(other)
}

impl Step<'_> {
    fn instant(&self, moment: Moment) -> Instant {
        moment.instant(self.reminder.zone())
    }

    fn moment(&self, at: Instant) -> Moment {
        self.reminder.schedule().moment_at(at, self.reminder.zone())
    }

    fn is_scheduled(&self, at: Instant) -> bool {
        self.reminder.schedule().has(at, self.reminder.zone())
    }

    fn pick(&self, listed: Instant, verb: Verb) -> Option<Picked> {
        let aim = match self.is_timed {
            _ if self.reminder.schedule().has_no_date() => Aim::Current,
            true => Aim::Listed(listed),
            false => Aim::Within(listed, listed),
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

    fn complete(&mut self, listed: Instant) {
        let here = self.at + self.lag;
        // If the phone showed another occurrence than the task has, or a wrong clock wrote that, only the time says which.
        let is_misleading = self.age != Age::Newer || self.before.stamped_at > Some(self.now + CLOCK_TOLERANCE);
        let picked = match self.is_timed && self.reminder.schedule().is_series() {
            true if is_misleading && listed > here => {
                self.reminder.target(Aim::Current, Verb::Done(here), self.now.max(here)).ok()
            }
            true => self.reminder.target(Aim::Listed(listed), Verb::Done(here), here).ok(),
            false => self.pick(listed, Verb::Done(self.at)),
        };
        if let Some(picked) = picked {
            let _ = self.reminder.done(picked, self.at, self.at);
        }
    }

    fn complete_exactly(&mut self, due: Instant, at: Instant) {
        if let Ok(picked) = self.reminder.target(Aim::Within(due, due), Verb::Done(at), self.at.max(at)) {
            let _ = self.reminder.done(picked, at, at);
        }
    }

    /// Each step of DUE is done for the occurrence that it left. But the task shows the next from halfway to it, so a
    /// step from one that was still ahead may be a late answer to the one before.
    fn advance(&mut self, was: Instant, to: Instant) {
        let here = self.at + self.lag;
        if was > here {
            self.complete(was);
        } else {
            self.complete_exactly(was, self.at);
        }
        // One dose may be taken early. A step over more that are still to come is a slip in the date, and takes none of them.
        let ahead =
            self.reminder.schedule().after(here, self.reminder.zone()).take_while(|next| next.at < to).take(2).count();
        let end = if ahead > 1 { here + SECOND } else { to };
        let _ = self.reminder.complete_between(was, end, self.at, self.at);
    }

    fn skip(&mut self, listed: Instant) {
        if let Some(picked) = self.pick(listed, Verb::Skip) {
            let _ = self.reminder.skip(picked, self.at);
        }
    }

    fn snooze(&mut self, listed: Instant, until: Instant) {
        let of_a_warning = || self.reminder.target(Aim::Warned(listed), Verb::Snooze, self.at).ok();
        if let Some(picked) = if until > listed { self.pick(listed, Verb::Snooze) } else { of_a_warning() } {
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

    pub fn apply(&mut self) {
        let (before, after) = (self.before, &self.task.face);
        // A reminder with no date goes by a time that stands for its one occurrence.
        let no_date = Some(self.reminder.schedule()).filter(|it| it.has_no_date()).map(|it| it.anchor());
        let was = before.due.or(no_date).map(|due| self.exact(self.instant(due)));
        let mut is = after.due.or(no_date).map(|due| self.instant(due));
        if is.map(minute_of) == was.map(minute_of) {
            is = was;
        }
        let advanced = match (&before.rule, &self.task.timing, was.zip(is)) {
            (Some(rule), Some((_, zone)), Some((was, is))) => {
                let carried = || carried_to(self.reminder, rule, was, is).filter(|_| self.is_ours && is > was);
                advanced_to(self.reminder, rule, zone, was, is).or_else(carried)
            }
            _ => None,
        };
        let is_completed = after.status == TaskStatus::Completed && (before.status != after.status || was != is);
        if self.age == Age::Older {
            match (was, advanced) {
                (Some(was), Some(to)) => self.advance(was, to),
                (Some(was), None) if is_completed && is == Some(was) => self.complete(was),
                _ => {}
            }
            return;
        }
        self.take_details(
            is_completed || advanced.is_some() || before.status != after.status || before.instances != after.instances,
        );
        match (before.status, after.status, was) {
            _ if self.age != Age::Newer => {}
            (TaskStatus::Completed, TaskStatus::Open, Some(was))
                if !self.reminder.schedule().is_series() || is == Some(was) =>
            {
                self.reminder.reopen(was, self.at)
            }
            (TaskStatus::Cancelled, TaskStatus::Open, _) => drop(self.reminder.resume(self.at)),
            _ => {}
        }
        self.take_times(was, is, advanced);
        self.take_instances();
        let listed = advanced.or(is).or(was).or(self.reminder.schedule().due().map(|due| self.instant(due)));
        match (after.status, listed) {
            (TaskStatus::Cancelled, _) if before.status != after.status || was != is => {
                drop(self.reminder.stop(self.at))
            }
            (TaskStatus::Completed, Some(listed)) if is_completed => self.complete(listed),
            (TaskStatus::Open, Some(listed)) => {
                if let Some(until) = self.new_snooze(was.zip(is)) {
                    self.snooze(listed, until);
                }
            }
            _ => {}
        }
    }

    /// Tasks.org takes an alarm at a fixed time along when it advances DUE, and that is no new snooze.
    fn new_snooze(&self, dues: Option<(Instant, Instant)>) -> Option<Instant> {
        let shift = dues.map(|(was, is)| is - was).unwrap_or_default();
        let is_known = |until: Instant| {
            let is_the_same =
                |old: &Instant| *old == until || !shift.is_zero() && (*old + shift - until).num_minutes() == 0;
            self.before.snoozes.iter().any(is_the_same) || self.reminder.snoozed_until() == Some(until)
        };
        self.task.face.snoozes.iter().copied().filter(|until| !is_known(*until)).max()
    }

    /// A program may drop all the alarms when it completes a task, and with no DUE they say nothing.
    fn take_details(&mut self, is_answered: bool) {
        let (before, after, theirs) = (self.before, &self.task.face, &self.task.details);
        let mut details = self.reminder.details.clone();
        if after.message != before.message && !are_alike(&theirs.message, &details.message) {
            details.message = theirs.message.clone();
        }
        let [their_note, note] = [theirs, &details].map(|details| details.note.as_deref().unwrap_or_default());
        if after.note != before.note && !are_alike(their_note, note) {
            details.note = theirs.note.clone();
        }
        if after.urgent != before.urgent {
            details.urgent = theirs.urgent;
        }
        if after.warn != before.warn && after.due.is_some() && (self.task.has_alarms() || !is_answered) {
            // An alarm cannot say "a month", so a warning that is still there keeps its own words.
            let own = |lead: &Span| details.warn.iter().find(|own| own.rough_seconds() == lead.rough_seconds());
            details.set_warnings(theirs.warn.iter().map(|lead| *own(lead).unwrap_or(lead)).collect());
        }
        details.tags.retain(|tag| after.tags.contains(tag) || !before.tags.contains(tag));
        details.add_tags(after.tags.iter().filter(|tag| !before.tags.contains(tag)));
        self.reminder.set_details(details, self.at);
    }

    fn take_times(&mut self, was: Option<Instant>, is: Option<Instant>, advanced: Option<Instant>) {
        let has_new_rule = self.has_new_rule(was, is);
        if let Some((was, to)) = was.zip(advanced).filter(|_| !has_new_rule) {
            self.advance(was, to);
        }
        // A task that no nudj has written is all that there is of its schedule.
        let is_moved_whole = !self.is_ours && was != is && advanced != is && self.reminder.schedule().is_series();
        if let Some((schedule, zone)) = self.task.timing.clone()
            && (is_moved_whole || has_new_rule)
        {
            return self.reminder.reschedule_unseen(schedule, zone, self.at);
        }
        match (was, is) {
            _ if advanced.is_some() => {}
            (Some(was), Some(is)) if was != is => self.move_one(was, is),
            (Some(_), None)
                if self.task.face.status == TaskStatus::Open && self.reminder.state(self.at) == State::Active =>
            {
                let _ = self.reminder.pause(None, None, self.at);
            }
            (None, Some(is)) => {
                let _ = self.reminder.resume(self.at);
                if let Some(next) = self.reminder.next().filter(|next| *next != is) {
                    self.move_one(next, is);
                }
            }
            _ => {}
        }
    }

    /// Completing an occurrence can lower the count, and can drop the rule along with the last or the completed one.
    fn has_new_rule(&self, was: Option<Instant>, is: Option<Instant>) -> bool {
        let (schedule, zone) = (self.reminder.schedule(), self.reminder.zone());
        let pattern = |rule: &Rule| was.map(|was| rule.endless().with_days_of(zone.wall(was).date()).into_owned());
        let until = |rule: &Rule| rule.until.map(|until| until.instant(zone));
        match (&self.before.rule, &self.task.face.rule) {
            _ if self.task.face.status != TaskStatus::Open => false,
            (Some(old), Some(new)) => {
                let is_recounted = old.count != new.count && (was == is || old.count.is_none() || new.count.is_none());
                let is_kept =
                    pattern(old) == pattern(new) || was != is && pattern(&as_tasks_org_keeps(old)) == pattern(new);
                !is_kept || until(old) != until(new) || is_recounted
            }
            (Some(_), None) => is.is_some_and(|is| Some(is) == was || schedule.after(is, zone).next().is_some()),
            (None, new) => new.is_some(),
        }
    }

    fn take_instances(&mut self) {
        let (before, after) = (self.before, &self.task.face);
        for excluded in after.excluded.iter().filter(|it| !before.excluded.contains(it)) {
            self.skip(self.instant(*excluded));
        }
        for (instance, change) in after.instances.iter().filter(|it| !before.instances.contains(it)) {
            let listed = self.exact(self.instant(*instance));
            match change {
                TaskChange::Completed => {
                    let at = self.task.completions.iter().find(|(own, _)| own == instance).map(|(_, at)| *at);
                    self.complete_exactly(listed, at.filter(|at| *at <= self.now).unwrap_or(self.at));
                }
                TaskChange::Cancelled => self.skip(listed),
                TaskChange::Moved(to) => self.move_one(listed, self.instant(*to)),
                TaskChange::Snoozed(until) => self.snooze(listed, *until),
            }
        }
    }
}
