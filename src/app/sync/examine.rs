//! Decides what one item needs, from what the server has and what this machine has.

use anyhow::Result;

use super::EVERY_SYNC;
use super::interpret::interpret;
use super::link::TaskLink;
use super::payload::Payload;
use super::released::THEIR_CHANGES;
use super::report::{SyncChange, Transfer};
use super::round::{IfGone, Round};
use super::send::{ServerWrite, WriteKind};
use crate::base::problem::fail;
use crate::base::text::fingerprint;
use crate::ical::{Task, TaskStatus};
use crate::reminder::Reminder;
use crate::store::{Mirrored, News, Presence};

impl Round<'_> {
    /// Gives a new item the UID of its task. If the item that had this UID is gone, the task has only been renamed, and
    /// keeps what was known of it. If that item is still there, the new one gets no UID, and `examine` reports it.
    pub(super) fn identify(&mut self, name: &str) -> Result<()> {
        let Some(item) = self.store.mirrored(name)? else { return Ok(()) };
        let (None, Some(News::Body(body))) = (&item.uid, &item.news) else { return Ok(()) };
        let Ok(Some(task)) = Task::read(body, &self.setting) else { return Ok(()) };
        let uid = match Payload::read(task.payload.as_deref().unwrap_or_default(), self.context) {
            Ok(Some(payload)) if task.has_uid(&payload.reminder.origin.uid) => payload.reminder.origin.uid,
            _ => task.uid,
        };
        match self.store.mirrored_by_uid(&uid)? {
            None => self.store.set_mirrored(&Mirrored { uid: Some(uid), ..item }, Presence::OnServer, EVERY_SYNC),
            Some(old) if old.etag.is_none() => {
                self.store.drop_mirrored(&old.name)?;
                let renamed = Mirrored { name: item.name, etag: item.etag, news: item.news, ..old };
                self.store.set_mirrored(&renamed, Presence::OnServer, EVERY_SYNC)
            }
            Some(_) => Ok(()),
        }
    }

    /// Merges, adds or deletes whatever it takes for an item and its reminder to agree.
    pub(super) fn examine(&mut self, item: Mirrored, if_gone: IfGone) -> Result<()> {
        // There is a task only if the server's copy has changed since the last merge.
        let task = match &item.news {
            Some(News::Body(body)) => Task::read(body, &self.setting)?,
            _ => None,
        };
        let reminder = match &item.uid {
            Some(uid) => self.store.by_uid(uid, self.view.now)?,
            None => None,
        };
        if let (Some(task), Some(uid)) = (&task, &item.uid)
            && !task.has_uid(uid)
        {
            return self.split_reused_name(item);
        }
        let Some((item, task)) = self.follow_erasure(item, task, reminder.as_ref())? else { return Ok(()) };
        let link = self.link_of(&item, reminder.as_ref())?;
        match (&item.news, task, reminder) {
            (Some(News::Body(_)), None, None) => {
                self.store.set_mirrored(&Mirrored { news: None, ..item }, Presence::OnServer, None)
            }
            (Some(News::Body(_)), None, Some(_)) => Err(fail("it is no longer a task").into()),
            (_, Some(_), _) if item.uid.is_none() => Err(fail("another task has its UID").into()),
            (Some(News::Gone), _, None) => match link {
                Some(link) => self.store.note_deleted(&item.name, &link.text_once_deleted()?, self.forget_at()),
                None => self.store.drop_mirrored(&item.name),
            },
            (_, task, Some(reminder)) => {
                self.reconcile(item, link.unwrap_or_else(TaskLink::unsent), task, reminder, if_gone)
            }
            (_, Some(task), None) => self.receive(item, link, &task),
            (_, None, None) => match link {
                Some(link) => self.delete_task(item, &link),
                None => Ok(()),
            },
        }
    }

    /// Reads the link of an item. A key that is added again after its task was deleted makes a new reminder with the
    /// old UID, and the link of the old reminder does not count for that one.
    fn link_of(&self, item: &Mirrored, reminder: Option<&Reminder>) -> Result<Option<TaskLink>> {
        let Some(text) = &item.link else { return Ok(None) };
        let link = TaskLink::read(text, &self.setting, self.context)?;
        if let (Some(old), Some(new)) = (link.their_reminder(), reminder)
            && link.copy.body.is_none()
            && new.origin.key().is_some()
            && old.origin.created_at < new.origin.created_at
        {
            return Ok(None);
        }
        Ok(Some(link))
    }

    /// Makes two items of one whose name another task has taken. The old task counts as gone, under a fresh name, and
    /// the new one is examined at once.
    fn split_reused_name(&mut self, item: Mirrored) -> Result<()> {
        let new = Mirrored {
            name: item.name.clone(),
            etag: item.etag.clone(),
            news: item.news.clone(),
            ..Mirrored::default()
        };
        let old = Mirrored { name: random_name(), etag: None, news: Some(News::Gone), ..item };
        self.store.set_mirrored(&old, Presence::Absent, EVERY_SYNC)?;
        self.store.set_mirrored(&new, Presence::OnServer, EVERY_SYNC)?;
        self.identify(&new.name)?;
        match self.store.mirrored(&new.name)? {
            Some(identified) => self.examine(identified, IfGone::Count),
            None => Ok(()),
        }
    }

    /// Adds a reminder for a task that has none here.
    ///
    /// If there is a `known` link, the task had a reminder that the user has removed. Only an edit that this machine
    /// has not seen brings that back, and otherwise the task is deleted.
    fn receive(&mut self, item: Mirrored, known: Option<TaskLink>, task: &Task) -> Result<()> {
        let now = self.view.now;
        let Some(News::Body(body)) = &item.news else { return Ok(()) };
        let Some(mut link) = interpret(task, body, known.as_ref(), &self.setting, self.context)? else {
            return self.store.set_mirrored(&item, Presence::OnServer, None);
        };
        let is_foreign = link.is_foreign();
        let Some(Payload { reminder: theirs, .. }) = &mut link.theirs else { return Ok(()) };
        if let Some(known) = &known {
            if let Some(last_synced) = known.their_released_reminder() {
                theirs.give_versions_since(last_synced, THEIR_CHANGES);
            }
            let mut known_edits = known.their_edits();
            known_edits.extend(&known.copy.known_edits);
            if link.has_gone_back || theirs.edits().iter().all(|edit| known_edits.contains(edit)) {
                self.report.has_met_an_older_copy |= link.has_gone_back;
                link.copy.known_edits = known_edits;
                return self.delete_task(item, &link);
            }
        }
        let item = Mirrored { link: None, was_linked: false, ..item };
        if is_foreign && task.snapshot.status != TaskStatus::Open {
            return self.store.set_mirrored(&item, Presence::OnServer, None);
        }
        if self.config.excludes(&theirs.details) || (is_foreign && self.absorb_successor(&item, task)?) {
            return self.store.set_mirrored(&item, Presence::OnServer, EVERY_SYNC);
        }
        if is_foreign {
            theirs.keep_only_the_first_overdue(now);
        }
        let mut reminder = theirs.clone();
        reminder.settle(now);
        if is_foreign {
            reminder.wait_unannounced(task.alarm, now);
        } else if self.is_first {
            reminder.wait_unannounced(None, now);
        }
        self.store.insert(&mut reminder)?;
        self.report.received.push(Transfer::new(&reminder, SyncChange::Added));
        self.save_and_send(item, link, &reminder)
    }

    /// Deletes the task of a reminder that was removed here, or that is no longer to be synced.
    pub(super) fn delete_task(&mut self, item: Mirrored, link: &TaskLink) -> Result<()> {
        let Some(etag) = item.etag else {
            // Either the task is gone already, or it has to be read again before it can be deleted safely.
            if link.copy.body.is_none() {
                self.store.drop_mirrored(&item.name)?;
            }
            return Ok(());
        };
        let message = match link.their_reminder() {
            Some(theirs) => theirs.details.message.clone(),
            None => String::new(),
        };
        let is_removed = !self.store.has_uid(item.uid.as_deref().unwrap_or_default())?;
        let kept_link = if is_removed { Some((link.text_once_deleted()?, self.forget_at())) } else { None };
        let kind = WriteKind::Delete { etag, is_foreign: link.is_foreign(), kept_link };
        self.writes.push(ServerWrite { name: item.name, kind, moved: Transfer::removed(message) });
        Ok(())
    }

    /// Makes an item for a reminder that has none yet, and sends it.
    pub(super) fn offer(&mut self, reminder: Reminder) -> Result<()> {
        if self.config.excludes(&reminder.details) {
            return Ok(());
        }
        let uid = &reminder.origin.uid;
        let mut name = name_for(uid);
        if self.store.mirrored(&name)?.is_some() {
            name = random_name();
        }
        let item = Mirrored { name, uid: Some(uid.clone()), ..Mirrored::default() };
        self.reconcile(item, TaskLink::unsent(), None, reminder, IfGone::Count)
    }
}

/// The name of a new item is its UID, or a digest of a UID that is long or would need escaping in an address.
fn name_for(uid: &str) -> String {
    let is_plain = uid.len() < 100 && uid.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if is_plain { format!("{uid}.ics") } else { format!("{}.ics", fingerprint(uid.as_bytes())) }
}

fn random_name() -> String {
    format!("{}.ics", uuid::Uuid::new_v4())
}
