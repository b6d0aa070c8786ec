//! What a task on the server means as a reminder, with all that other programs have done to it.

use super::link::{Link, Payload, Version};
use crate::base::problem::{Problem, fail};
use crate::ical::{Change, Face, Status, Task};
use crate::reminder::{Origin, Pause, Shared, Standing};
use crate::schedule::{Moment, Rule, Setting, Span};
use crate::system::context::Context;
use crate::zone::Instant;

pub struct Meaning {
    pub origin: Origin,
    pub version: Version,
    /// The payload that it has, or had, does not say all of that.
    pub is_stale: bool,
}

/// `None` for another program's task that has no date.
pub fn meaning(
    task: &Task,
    link: Option<&Link>,
    setting: &Setting,
    context: &Context,
) -> Result<Option<Meaning>, Problem> {
    let payload = task.payload.as_deref().map(|text| Payload::read(text, context)).transpose()?.flatten();
    // A task that was copied in another program has the payload of its original.
    let payload = payload.filter(|payload| task.has_uid(&payload.origin.uid));
    let known = link.and_then(|link| Some((&link.theirs, Task::read(link.body.as_ref()?, setting).ok()??.face)));
    let origin = payload.as_ref().map_or_else(|| Origin::new(task.uid.clone(), setting.now), |it| it.origin.clone());
    let (mut version, before) = match (&payload, known) {
        (Some(payload), Some((known, face))) if known.writes == payload.version.writes => (known.clone(), face),
        // Some programs write over the server's copy with a changed one of their own, however old that is.
        (Some(payload), Some((known, _))) if known.follows(&payload.version) => (known.clone(), payload.face.clone()),
        (Some(payload), _) => (payload.version.clone(), payload.face.clone()),
        (None, Some((known, face))) => (known.clone(), face),
        (None, None) => match (&task.timing, &task.fault) {
            (_, Some(fault)) if task.face.status == Status::Open => return Err(fail(fault)),
            (None, _) => return Ok(None),
            (Some((schedule, zone)), _) => {
                let shared = Shared::new(task.details.clone(), schedule.clone(), zone.clone());
                let untouched = Face {
                    status: Status::Open,
                    instances: Vec::new(),
                    snoozed_until: None,
                    stamped_at: None,
                    ..task.face.clone()
                };
                (Version { shared, writes: Vec::new() }, untouched)
            }
        },
    };
    if let Some(fault) = task.fault.as_ref().filter(|_| task.face.status == Status::Open) {
        return Err(fail(fault));
    }
    let is_ours = !version.writes.is_empty();
    // A program that does not stamp its change leaves the stamp of the last write.
    let is_possible = |at: &Instant| *at <= setting.now && (!is_ours || *at >= origin.created_at);
    let stamp = task.changed_at.filter(|at| is_possible(at) && Some(*at) != before.stamped_at);
    let (at, since) = (stamp.unwrap_or(setting.now), Some(origin.created_at).filter(|_| is_ours && stamp.is_some()));
    Edit { shared: &mut version.shared, before: &before, task, is_ours, at, since, now: setting.now }.apply();
    let is_stale =
        is_ours && payload.is_none_or(|it| it.version.shared != version.shared || it.version.writes != version.writes);
    Ok(Some(Meaning { origin, version, is_stale }))
}

/// The step from one face of a task to the one that it has now.
struct Edit<'a> {
    shared: &'a mut Shared,
    before: &'a Face,
    task: &'a Task,
    /// A nudj has written it, so its own properties may say only a part of its schedule.
    is_ours: bool,
    at: Instant,
    /// When the reminder was added, if the time of a completion can say which occurrence it was for.
    since: Option<Instant>,
    now: Instant,
}

impl Edit<'_> {
    fn instant(&self, moment: Moment) -> Instant {
        moment.instant(&self.shared.zone)
    }

    fn complete(&mut self, shown: Instant) {
        let meant = self.since.map_or(shown, |since| self.shared.meant_by(shown, self.at, since));
        self.shared.complete(meant, self.at);
    }

    fn apply(&mut self) {
        let (before, after) = (self.before, &self.task.face);
        let (was, is) = (before.due.map(|due| self.instant(due)), after.due.map(|due| self.instant(due)));
        self.take_details();
        match (before.status, after.status, was) {
            (Status::Completed, Status::Open, Some(was))
                if !self.shared.schedule.is_series() || was == is.unwrap_or(was) =>
            {
                self.shared.reopen(was)
            }
            (Status::Cancelled, Status::Open, _) => self.shared.resume(self.at),
            _ => {}
        }
        self.take_times(was, is);
        self.take_instances();
        let shown = is.or(was).or(self.shared.schedule.due().map(|due| self.instant(due)));
        let is_news = before.status != after.status || was != is;
        match (after.status, shown) {
            (Status::Cancelled, _) if is_news => self.shared.stop(self.at),
            (Status::Completed, Some(shown)) if is_news => self.complete(shown),
            (Status::Open, Some(shown)) if after.snoozed_until != before.snoozed_until => {
                if let Some(until) = after.snoozed_until.filter(|until| *until > self.now) {
                    self.shared.snooze(shown, until, self.at);
                }
            }
            _ => {}
        }
    }

    fn take_details(&mut self) {
        let (before, after, theirs) = (self.before, &self.task.face, &self.task.details);
        let details = &mut self.shared.details;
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
    }

    fn take_times(&mut self, was: Option<Instant>, is: Option<Instant>) {
        let (shared, has_rule) = (&*self.shared, self.before.rule.is_some());
        let is_advanced =
            was.zip(is).is_some_and(|(was, is)| has_rule && is > was && shared.schedule.has(is, &shared.zone));
        let is_all_there_is = !self.is_ours && was != is && !is_advanced && shared.schedule.is_series();
        if let Some((schedule, zone)) =
            self.task.timing.as_ref().filter(|_| is_all_there_is || self.has_new_rule(was, is))
        {
            return self.shared.reschedule(schedule.clone(), zone.clone());
        }
        match (was, is) {
            (Some(was), Some(is)) if is_advanced => {
                self.complete(was);
                self.shared.advance(was, is, self.at);
            }
            (Some(was), Some(is)) if was != is => self.shared.move_one(was, is, self.at),
            (Some(_), None) if self.task.face.status == Status::Open && self.shared.standing == Standing::Running => {
                self.shared.pause = Some(Pause { from: None, until: None })
            }
            (None, Some(is)) => {
                self.shared.resume(self.at);
                let next = self.shared.schedule.after(self.at, &self.shared.zone).next().map(|next| next.at);
                if next != Some(is) {
                    self.shared.move_one(next.unwrap_or(is), is, self.at);
                }
            }
            _ => {}
        }
    }

    /// Completing an occurrence can lower the count, and can drop the rule along with the last or the completed one.
    fn has_new_rule(&self, was: Option<Instant>, is: Option<Instant>) -> bool {
        let (schedule, zone) = (&self.shared.schedule, &self.shared.zone);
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
        let excluded =
            after.excluded.iter().filter(|it| !before.excluded.contains(it)).map(|it| (*it, Change::Cancelled));
        let changed = after.instances.iter().filter(|it| !before.instances.contains(it)).copied();
        for (instance, change) in excluded.chain(changed) {
            let shown = self.instant(instance);
            match change {
                Change::Completed => self.complete(shown),
                Change::Cancelled => self.shared.skip(shown, self.at),
                Change::Moved(to) => self.shared.move_one(shown, self.instant(to), self.at),
            }
        }
    }
}
