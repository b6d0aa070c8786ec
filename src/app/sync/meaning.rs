//! What a task on the server means as a reminder. What another program has done to it becomes answers and edits here,
//! so that the merge need not know who made them.

use super::link::{Link, ServerCopy};
use super::payload::Payload;
use crate::base::problem::{Problem, fail};
use crate::base::text::fingerprint;
use crate::ical::{Change, Face, Status, Task};
use crate::reminder::{Aim, Origin, Picked, Reminder, SnoozeEnd, Start, State, Verb};
use crate::schedule::{Moment, Rule, Setting, Span};
use crate::system::context::Context;
use crate::zone::Instant;

/// The link that a new copy of a task gives. `None` for another program's task that has no date.
pub fn meaning(
    task: &Task,
    body: &str,
    known: Option<&Link>,
    setting: &Setting,
    context: &Context,
) -> Result<Option<Link>, Problem> {
    if let Some(fault) = task.fault.as_ref().filter(|_| task.face.status == Status::Open) {
        return Err(fail(fault));
    }
    let text = task.payload.as_deref().unwrap_or_default();
    // A task that was copied in another program has the payload of its original.
    let payload = Payload::read(text, context)?.filter(|payload| task.has_uid(&payload.reminder.origin.uid));
    let has_a_payload = payload.is_some();
    let digest = fingerprint(text.as_bytes());
    let mut copy = known.map(|link| link.copy.clone()).unwrap_or_default();
    let Payload { mut reminder, face: before } = match (payload, known.and_then(|link| link.theirs.clone())) {
        // It may be an old one that a phone has written back, and then the merge keeps what is newer.
        (Some(payload), known) if known.is_none() || copy.digest.as_ref() != Some(&digest) => {
            let is_released = Payload::is_of_a_released_version(text);
            copy = ServerCopy { digest: Some(digest), is_released, is_stale: false, ..copy };
            payload
        }
        (_, Some(known)) => known,
        (_, None) => match untouched(task, setting) {
            Some(payload) => payload,
            None => return Ok(None),
        },
    };
    let is_ours = copy.digest.is_some();
    // A program that does not stamp its change leaves the stamp of the last write.
    let is_possible = |at: &Instant| *at <= setting.now && (!is_ours || *at >= reminder.origin.created_at);
    let stamp = task.changed_at.filter(|at| is_possible(at) && Some(*at) != before.stamped_at);
    let counter = reminder.ledger().counter;
    let at = stamp.unwrap_or(setting.now);
    Edit { reminder: &mut reminder, before: &before, task, is_ours, is_timed: is_ours && stamp.is_some(), at }.apply();
    copy.is_stale |= is_ours && (!has_a_payload || reminder.ledger().counter != counter);
    copy.body = Some(body.to_owned());
    Ok(Some(Link { theirs: Some(Payload { reminder, face: task.face.clone() }), copy, released: None }))
}

/// Another program's task, as it was before anyone answered it.
fn untouched(task: &Task, setting: &Setting) -> Option<Payload> {
    let (schedule, zone) = task.timing.clone()?;
    let first = schedule.all(&zone).next();
    let origin = Origin::new(task.uid.clone(), setting.now);
    let mut reminder = Reminder::new(origin, task.details.clone(), schedule, zone, Start::default());
    if let Some(first) = first {
        reminder.open_at(first, setting.now);
    }
    let face = Face {
        status: Status::Open,
        instances: Vec::new(),
        snoozed_until: None,
        stamped_at: None,
        ..task.face.clone()
    };
    Some(Payload { reminder, face })
}

/// The step from one face of a task to the one that it has now. A change that the reminder refuses, like a second
/// completion, is left out, and the next write puts the task right.
struct Edit<'a> {
    reminder: &'a mut Reminder,
    before: &'a Face,
    task: &'a Task,
    /// A nudj has written it, so its own properties may say only a part of its schedule.
    is_ours: bool,
    /// The time of a completion can say which occurrence it was for.
    is_timed: bool,
    at: Instant,
}

impl Edit<'_> {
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

    fn complete(&mut self, listed: Instant) {
        if let Some(picked) = self.pick(listed, Verb::Done(self.at)) {
            let _ = self.reminder.done(picked, self.at, self.at);
        }
    }

    fn skip(&mut self, listed: Instant) {
        if let Some(picked) = self.pick(listed, Verb::Skip) {
            let _ = self.reminder.skip(picked, self.at);
        }
    }

    fn snooze(&mut self, listed: Instant, until: Instant) {
        if let Some(picked) = self.pick(listed, Verb::Snooze) {
            let _ = self.reminder.snooze(picked, SnoozeEnd::At(self.moment(until)), self.at);
        }
    }

    /// An occurrence that is moved onto a later one rings once, as that one. A move back onto an earlier one takes back
    /// the answer to it.
    fn move_one(&mut self, listed: Instant, to: Instant) {
        let picked = self.pick(listed, Verb::Move);
        let is_its_own = picked.is_some_and(|picked| self.instant(picked.ring().scheduled) == to);
        if self.reminder.schedule().is_series() && self.is_scheduled(to) && !is_its_own {
            return if to < listed { self.reminder.reopen(to, self.at) } else { self.skip(listed) };
        }
        if let Some(picked) = picked {
            let _ = self.reminder.move_to(picked, self.moment(to).resolve(self.reminder.zone()), self.at);
        }
    }

    fn apply(&mut self) {
        let (before, after) = (self.before, &self.task.face);
        // A reminder with no date goes by a time that stands for its one occurrence.
        let no_date = Some(self.reminder.schedule()).filter(|it| it.has_no_date()).map(|it| it.anchor());
        let was = before.due.or(no_date).map(|due| self.instant(due));
        let is = after.due.or(no_date).map(|due| self.instant(due));
        self.take_details();
        match (before.status, after.status, was) {
            (Status::Completed, Status::Open, Some(was))
                if !self.reminder.schedule().is_series() || is == Some(was) =>
            {
                self.reminder.reopen(was, self.at)
            }
            (Status::Cancelled, Status::Open, _) => drop(self.reminder.resume(self.at)),
            _ => {}
        }
        self.take_times(was, is);
        self.take_instances();
        let listed = is.or(was).or(self.reminder.schedule().due().map(|due| self.instant(due)));
        let is_news = before.status != after.status || was != is;
        match (after.status, listed, after.snoozed_until) {
            (Status::Cancelled, ..) if is_news => drop(self.reminder.stop(self.at)),
            (Status::Completed, Some(listed), _) if is_news => self.complete(listed),
            (Status::Open, Some(listed), Some(until)) if before.snoozed_until != Some(until) => {
                self.snooze(listed, until)
            }
            _ => {}
        }
    }

    fn take_details(&mut self) {
        let (before, after, theirs) = (self.before, &self.task.face, &self.task.details);
        let mut details = self.reminder.details.clone();
        if after.message != before.message {
            details.message = theirs.message.clone();
        }
        if after.note != before.note {
            details.note = theirs.note.clone();
        }
        if after.urgent != before.urgent {
            details.urgent = theirs.urgent;
        }
        if after.warn != before.warn {
            // An alarm cannot say "a month", so a warning that is still there keeps its own words.
            let own = |lead: &Span| details.warn.iter().find(|own| own.rough_seconds() == lead.rough_seconds());
            details.set_warnings(theirs.warn.iter().map(|lead| *own(lead).unwrap_or(lead)).collect());
        }
        details.tags.retain(|tag| after.tags.contains(tag) || !before.tags.contains(tag));
        details.add_tags(after.tags.iter().filter(|tag| !before.tags.contains(tag)));
        self.reminder.set_details(details, self.at);
    }

    fn take_times(&mut self, was: Option<Instant>, is: Option<Instant>) {
        let is_advanced =
            self.before.rule.is_some() && was.is_some() && is > was && is.is_some_and(|is| self.is_scheduled(is));
        let is_all_there_is = !self.is_ours && was != is && !is_advanced && self.reminder.schedule().is_series();
        if let Some((schedule, zone)) = self.task.timing.clone()
            && (is_all_there_is || self.has_new_rule(was, is))
        {
            return self.reminder.reschedule_unseen(schedule, zone, self.at);
        }
        match (was, is) {
            (Some(was), Some(is)) if is_advanced => {
                self.complete(was);
                let _ = self.reminder.complete_between(was, is, self.at, self.at);
            }
            (Some(was), Some(is)) if was != is => self.move_one(was, is),
            (Some(_), None)
                if self.task.face.status == Status::Open && self.reminder.state(self.at) == State::Active =>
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
            _ if self.task.face.status != Status::Open => false,
            (Some(old), Some(new)) => {
                let is_recounted = old.count != new.count && (was == is || old.count.is_none() || new.count.is_none());
                pattern(old) != pattern(new) || until(old) != until(new) || is_recounted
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
            let listed = self.instant(*instance);
            match change {
                Change::Completed => self.complete(listed),
                Change::Cancelled => self.skip(listed),
                Change::Moved(to) => self.move_one(listed, self.instant(*to)),
            }
        }
    }
}
