//! One pass over the items that need it, within a transaction: it changes the reminders, and works out what to send.

use anyhow::Result;
use chrono::TimeDelta;

use super::erasure::Verdict;
use super::fetch::unreadable;
use super::link::Link;
use super::meaning::meaning;
use super::payload::Payload;
use super::reconcile::IfGone;
use super::report::{Kind, Moved, Report};
use super::send::Outgoing;
use super::{MOST_AT_ONCE, Options};
use crate::base::english::count;
use crate::base::problem::{Problem, fail};
use crate::base::text::fingerprint;
use crate::ical::{Task, TaskStatus};
use crate::reminder::{Reminder, ReminderId};
use crate::schedule::Setting;
use crate::store::{DAYS_KEPT, Mirrored, News, Store};
use crate::system::config::Sync;
use crate::system::context::Context;
use crate::zone::{Instant, Viewpoint};

/// An item with this time is examined by each sync.
pub(super) const ALWAYS: Option<Instant> = Some(Instant::UNIX_EPOCH);

pub struct Round<'a> {
    pub store: &'a Store,
    pub context: &'a Context,
    pub config: &'a Sync,
    pub options: Options,
    pub setting: Setting,
    pub view: Viewpoint,
    /// This store has not synced with the list before.
    pub is_first: bool,
    pub report: &'a mut Report,
    pub outgoing: Vec<Outgoing>,
    /// The items that are gone from the server, whose reminders would be stopped.
    pub to_stop: Vec<Mirrored>,
    /// The reminders that another machine has erased.
    pub to_erase: Vec<ReminderId>,
}

/// What a round leaves to be done outside its transaction.
pub struct Outcome {
    pub outgoing: Vec<Outgoing>,
    pub to_erase: Vec<ReminderId>,
    /// Reminders that are gone from the list were left running.
    pub is_held: bool,
}

impl Round<'_> {
    pub fn run(mut self) -> Result<Outcome> {
        let now = self.view.now;
        let names = self.store.mirrored_to_examine(now)?;
        names.iter().try_for_each(|name| self.identify(name))?;
        for name in &names {
            if let Some(item) = self.store.mirrored(name)? {
                self.contain(name, |round| round.examine(item, IfGone::Count))?;
            }
        }
        let is_held = !self.stop_what_is_gone()?;
        for id in self.store.unmirrored()? {
            self.contain(&format!("#{id}"), |round| round.offer(round.store.get(id, now)?))?;
        }
        self.spare_others_tasks()?;
        Ok(Outcome { outgoing: self.outgoing, to_erase: self.to_erase, is_held })
    }

    /// What is wrong with one item holds up no other, and leaves nothing half done.
    fn contain(&mut self, item: &str, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let store = self.store;
        match store.attempt(|| work(self)).map_err(anyhow::Error::downcast::<Problem>) {
            Ok(()) => {}
            Err(Ok(problem)) => self.report.problems.push(unreadable(item, &problem)),
            Err(Err(error)) => return Err(error),
        }
        Ok(())
    }

    /// Gives a new item its UID. If an item with that UID is gone, this is the same one under another name.
    fn identify(&mut self, name: &str) -> Result<()> {
        let Some(item) = self.store.mirrored(name)?.filter(|item| item.uid.is_none()) else { return Ok(()) };
        let Some(News::Body(body)) = &item.news else { return Ok(()) };
        let Ok(Some(task)) = Task::read(body, &self.setting) else { return Ok(()) };
        let payload = Payload::read(task.payload.as_deref().unwrap_or_default(), self.context).ok().flatten();
        let uid = match payload.map(|payload| payload.reminder.origin.uid) {
            Some(uid) if task.has_uid(&uid) => uid,
            _ => task.uid,
        };
        match self.store.mirrored_by_uid(&uid)? {
            None => self.store.set_mirrored(&Mirrored { uid: Some(uid), ..item }, true, ALWAYS),
            Some(old) if old.etag.is_none() => {
                self.store.drop_mirrored(&old.name)?;
                self.store.set_mirrored(
                    &Mirrored { name: item.name, etag: item.etag, news: item.news, ..old },
                    true,
                    ALWAYS,
                )
            }
            Some(_) => Ok(()),
        }
    }

    fn examine(&mut self, item: Mirrored, if_gone: IfGone) -> Result<()> {
        let task = match &item.news {
            Some(News::Body(body)) => Task::read(body, &self.setting)?,
            _ => None,
        };
        let reminder = item.uid.as_deref().map(|uid| self.store.by_uid(uid, self.view.now)).transpose()?.flatten();
        if task.as_ref().zip(item.uid.as_ref()).is_some_and(|(task, uid)| !task.has_uid(uid)) {
            return self.part(item);
        }
        let Verdict::Ordinary(item, task) = self.follow_erasure(item, task, reminder.as_ref())? else { return Ok(()) };
        let task = task.map(|task| *task);
        let mut link = item.link.as_deref().map(|text| Link::read(text, &self.setting, self.context)).transpose()?;
        // A key that is added again after its task was deleted makes a new reminder.
        link.take_if(|link| {
            let pair = link.their_reminder().zip(reminder.as_ref());
            link.copy.body.is_none()
                && pair.is_some_and(|(old, new)| {
                    new.origin.key().is_some() && old.origin.created_at < new.origin.created_at
                })
        });
        match (&item.news, task, reminder) {
            (Some(News::Body(_)), None, None) => self.store.set_mirrored(&Mirrored { news: None, ..item }, true, None),
            (Some(News::Body(_)), None, Some(_)) => Err(fail("it is no longer a task").into()),
            (_, Some(_), _) if item.uid.is_none() => Err(fail("another task has its UID").into()),
            (Some(News::Gone), _, None) => match link {
                Some(link) => self.store.note_deleted(&item.name, &link.text_once_deleted()?, self.forget_at()),
                None => self.store.drop_mirrored(&item.name),
            },
            (_, task, Some(reminder)) => {
                self.reconcile(item, link.unwrap_or_else(Link::unsent), task, reminder, if_gone)
            }
            (_, Some(task), None) => self.admit(item, link, &task),
            (_, None, None) => self.withdraw(item, link.as_ref()),
        }
    }

    /// Another task has taken the name of the one that was there.
    fn part(&mut self, item: Mirrored) -> Result<()> {
        let new = Mirrored {
            name: item.name.clone(),
            etag: item.etag.clone(),
            news: item.news.clone(),
            ..Mirrored::default()
        };
        let name = format!("{}.ics", uuid::Uuid::new_v4());
        self.store.set_mirrored(&Mirrored { name, etag: None, news: Some(News::Gone), ..item }, false, ALWAYS)?;
        self.store.set_mirrored(&new, true, ALWAYS)?;
        self.identify(&new.name)?;
        self.store.mirrored(&new.name)?.map_or(Ok(()), |new| self.examine(new, IfGone::Count))
    }

    /// A task that has no reminder here. If it had one, which was removed, only an edit brings it back.
    fn admit(&mut self, item: Mirrored, known: Option<Link>, task: &Task) -> Result<()> {
        let now = self.view.now;
        let Some(News::Body(body)) = &item.news else { return Ok(()) };
        let Some(mut link) = meaning(task, body, known.as_ref(), &self.setting, self.context)? else {
            return self.store.set_mirrored(&item, true, None);
        };
        let is_foreign = link.is_foreign();
        let Some(theirs) = link.theirs.as_mut().map(|payload| &mut payload.reminder) else { return Ok(()) };
        if let Some(known) = &known {
            if let Some(last_synced) = known.their_reminder().filter(|_| known.copy.is_released) {
                theirs.give_versions_since(last_synced, super::released::THEIR_CHANGES);
            }
            let mut known_edits = known.their_reminder().map(Reminder::edits).unwrap_or_default();
            known_edits.extend(&known.copy.known_edits);
            if link.has_gone_back || theirs.edits().iter().all(|edit| known_edits.contains(edit)) {
                self.report.has_met_an_older_copy |= link.has_gone_back;
                link.copy.known_edits = known_edits;
                return self.withdraw(item, Some(&link));
            }
        }
        let item = Mirrored { link: None, was_linked: false, ..item };
        if is_foreign && task.face.status != TaskStatus::Open {
            return self.store.set_mirrored(&item, true, None);
        }
        if self.config.excludes(&theirs.details) || is_foreign && self.is_successor(&item, task)? {
            return self.store.set_mirrored(&item, true, ALWAYS);
        }
        if is_foreign {
            theirs.keep_only_the_first_overdue(now);
        }
        let mut reminder = theirs.clone();
        reminder.settle(now);
        if is_foreign || self.is_first {
            reminder.wait_unannounced(task.alarm.filter(|_| is_foreign), now);
        }
        self.store.insert(&mut reminder)?;
        self.report.received.push(Moved::new(&reminder, Kind::Added));
        self.settle(item, link, &reminder)
    }

    /// What was known of a removed reminder is kept for as long as `undo` can bring it back. So long, a restored server or
    /// machine cannot.
    fn forget_at(&self) -> Instant {
        self.view.now + TimeDelta::days(DAYS_KEPT)
    }

    /// Deletes the task of a reminder that was removed here, or that is no longer to be synced.
    pub(super) fn withdraw(&mut self, item: Mirrored, link: Option<&Link>) -> Result<()> {
        let Some(link) = link else { return Ok(()) };
        let Some(etag) = item.etag.clone() else {
            return if link.copy.body.is_none() { self.store.drop_mirrored(&item.name) } else { Ok(()) };
        };
        let message = link.their_reminder().map(|it| it.details.message.clone()).unwrap_or_default();
        let moved = Moved { id: None, message, change: Kind::Removed };
        let is_removed = !self.store.has_uid(item.uid.as_deref().unwrap_or_default())?;
        let kept = if is_removed { Some((link.text_once_deleted()?, self.forget_at())) } else { None };
        self.outgoing.push(Outgoing::Delete { name: item.name, etag, is_foreign: link.is_foreign(), kept, moved });
        Ok(())
    }

    /// A reminder that has no item yet.
    fn offer(&mut self, reminder: Reminder) -> Result<()> {
        if self.config.excludes(&reminder.details) {
            return Ok(());
        }
        let uid = &reminder.origin.uid;
        let is_plain = uid.len() < 100 && uid.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let mut name = format!("{}.ics", if is_plain { uid.clone() } else { fingerprint(uid.as_bytes()) });
        if self.store.mirrored(&name)?.is_some() {
            name = format!("{}.ics", uuid::Uuid::new_v4());
        }
        let item = Mirrored { name, uid: Some(uid.clone()), ..Mirrored::default() };
        self.reconcile(item, Link::unsent(), None, reminder, IfGone::Count)
    }

    /// Says whether it did. That a different list lacks a reminder says nothing of what the user wants.
    fn stop_what_is_gone(&mut self) -> Result<bool> {
        let gone = std::mem::take(&mut self.to_stop);
        let most = if self.is_first { 0 } else { MOST_AT_ONCE };
        let if_gone =
            if self.report.has_met_an_older_copy && !self.options.force { IfGone::Send } else { IfGone::Stop };
        if gone.len() > most && !self.options.force && if_gone == IfGone::Stop {
            let cause = format!(
                "{} would be stopped, as the list no longer has them, so none was",
                count(gone.len(), "reminder")
            );
            let problem = fail(cause).hint("if they were deleted on purpose: nudj sync --force");
            self.report
                .problems
                .push(problem.hint("if the list is new or was emptied, to put them on it: nudj sync --resend"));
            return Ok(false);
        }
        for item in gone {
            self.contain(&item.name.clone(), |round| round.examine(item, if_gone))?;
        }
        Ok(true)
    }

    /// An `undo` of a first sync would otherwise empty a list that other programs have filled.
    fn spare_others_tasks(&mut self) -> Result<()> {
        let is_foreign = |outgoing: &Outgoing| matches!(outgoing, Outgoing::Delete { is_foreign: true, .. });
        let how_many = self.outgoing.iter().filter(|outgoing| is_foreign(outgoing)).count();
        if how_many <= MOST_AT_ONCE || self.options.force {
            return Ok(());
        }
        let spared: Vec<Outgoing> = self.outgoing.extract_if(.., |outgoing| is_foreign(outgoing)).collect();
        if self.options.resend {
            // With nothing known of it, the next sync reads it as a new task.
            let forgotten = |each: &Outgoing| Mirrored { name: each.parts().0.clone(), ..Mirrored::default() };
            return spared.iter().try_for_each(|each| self.store.set_mirrored(&forgotten(each), true, None));
        }
        let cause =
            format!("{how_many} tasks of other programs would be deleted, as they were removed here, so none was");
        let problem = fail(cause).hint("to delete them: nudj sync --force");
        self.report
            .problems
            .push(problem.hint("to keep them, and have the next sync bring them back: nudj sync --resend"));
        Ok(())
    }
}
