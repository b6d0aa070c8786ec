//! Brings one reminder and its item to agree.

use anyhow::Result;

use super::link::{Link, Payload, Version};
use super::meaning::meaning;
use super::report::{Kind, Moved, loser};
use super::round::{ALWAYS, Round};
use super::send::Outgoing;
use crate::base::text::shorten;
use crate::ical::{Patch, Status, Task};
use crate::reminder::{Conflict, Entry, Reminder, Shared, Standing, State, merge};
use crate::store::{Mirrored, News};

impl Round<'_> {
    /// `task` is the server's copy, if that has changed.
    pub(super) fn reconcile(
        &mut self,
        item: Mirrored,
        link: Option<Link>,
        task: Option<Task>,
        mut reminder: Reminder,
        may_stop: bool,
    ) -> Result<()> {
        let now = self.view.now;
        let local = reminder.shared(&self.store.history_of(reminder.id)?, link.as_ref().map(|link| &link.seen), now);
        let ours = link.as_ref().map_or(local.clone(), |link| merge(Some(&link.seen), &link.agreed, &local).0);
        let mut base = link.as_ref().map(|link| link.theirs.shared.clone());
        let mut new = link.clone().unwrap_or_else(|| Link::unsent(&ours));
        if self.config.excludes(&ours.details)
            && link.as_ref().is_some_and(|it| !self.config.excludes(&it.theirs.shared.details))
        {
            return self.withdraw(item, link.as_ref());
        }
        if self.config.excludes(&ours.details) && task.as_ref().is_none_or(|task| self.config.excludes(&task.details)) {
            return self.store.set_mirrored(&item, item.etag.is_some(), ALWAYS);
        }
        match (&item.news, task) {
            (Some(News::Body(body)), Some(task)) => {
                let Some(theirs) = meaning(&task, link.as_ref(), &self.setting, self.context)? else { return Ok(()) };
                base = new.sending.take().filter(|sent| theirs.version.follows(sent)).map(|sent| sent.shared).or(base);
                (new.body, new.theirs, new.is_stale) = (Some(body.clone()), theirs.version, theirs.is_stale);
            }
            (Some(News::Gone), _) => {
                let is_edited = base.as_ref().is_none_or(|base| ours.is_edit_of(base));
                let is_live = matches!(reminder.state(now), State::Active | State::Paused);
                if is_live && !is_edited && !self.options.resend && new.body.is_some() {
                    if !may_stop {
                        self.to_stop.push(item);
                        return Ok(());
                    }
                    new.theirs.shared.stop(now);
                }
                (new.body, new.sending) = (None, None);
            }
            _ => {}
        }
        let (mut merged, conflicts) = merge(base.as_ref(), &ours, &new.theirs.shared);
        if merged != ours {
            reminder.adopt(&merged, now)?;
            self.store.update(&reminder)?;
            self.take_log(&reminder, &merged, Some(&ours))?;
            self.note_conflicts(&reminder, &conflicts, &ours)?;
            self.report.received.push(Moved::new(&reminder, Kind::of_step(&ours, &merged)));
        }
        if merged != new.theirs.shared {
            merged.forget_the_past(now);
        }
        new.seen = reminder.shared(&self.store.history_of(reminder.id)?, Some(&merged), now);
        new.agreed = merged;
        self.settle(item, new, &reminder)
    }

    /// Gives the history the rows of what the user did elsewhere.
    pub(super) fn take_log(&self, reminder: &Reminder, new: &Shared, old: Option<&Shared>) -> Result<()> {
        let own = |row: &Entry| Entry { id: reminder.id, ..*row };
        for row in old.into_iter().flat_map(|old| new.withdrawn(old)) {
            self.store.withdraw(&own(row))?;
        }
        let known = self.store.history_of(reminder.id)?;
        let rows = new.log.iter().filter(|row| row.outcome.is_the_users()).map(own);
        rows.filter(|row| !known.contains(row)).try_for_each(|row| self.store.record(&row))
    }

    fn note_conflicts(&mut self, reminder: &Reminder, conflicts: &[Conflict], ours: &Shared) -> Result<()> {
        for lost in conflicts.iter().map(|conflict| loser(*conflict, ours, &self.view)) {
            self.store.record_overruled(reminder.id, &lost, self.view.now)?;
            self.report.overruled.push(format!("{} had {}", Self::label(reminder), shorten(&lost, 200)));
        }
        Ok(())
    }

    /// Saves the merge, with a write for the server if it needs one.
    pub(super) fn settle(&mut self, item: Mirrored, mut link: Link, reminder: &Reminder) -> Result<()> {
        let copy = link.body.as_deref().map(|body| Task::read(body, &self.setting)).transpose()?.flatten();
        let is_there = link.body.is_some();
        let has_a_payload = !link.theirs.writes.is_empty();
        let lasts_until = reminder.showing(self.view.now).and_then(|showing| showing.lasts_until);
        let mut look_at = lasts_until.filter(|_| has_a_payload && is_there);
        if self.needs_writing(&item, &link, copy.as_ref(), reminder) {
            let over = copy.as_ref().map(|task| (task, &link.theirs.shared.details));
            let patched = Patch { reminder, over, setting: &self.setting }.apply()?;
            let version = link.theirs.next(Shared { position: link.seen.position, ..link.agreed.clone() });
            let payload = Payload { origin: reminder.origin.clone(), version, face: patched.face.clone() };
            let body = patched.with_payload(&payload.text()?);
            let change = if is_there { Kind::of_step(&link.theirs.shared, &link.agreed) } else { Kind::Added };
            let theirs = payload.version.clone();
            let sent = Link { body: Some(body.clone()), theirs, sending: None, is_stale: false, ..link.clone() };
            let (name, etag, moved) = (item.name.clone(), item.etag.clone(), Moved::new(reminder, change));
            // Without an ETag it could be written over another's change, so it waits until it has been read again.
            if etag.is_some() || !is_there {
                self.outgoing.push(Outgoing::Put { name, etag, body, link: sent.text()?, look_at: lasts_until, moved });
            }
            (link.sending, look_at) = (Some(payload.version), ALWAYS);
        }
        let item = Mirrored { news: None, link: Some(link.text()?), was_linked: true, ..item };
        self.store.set_mirrored(&item, is_there, look_at)
    }

    fn needs_writing(&self, item: &Mirrored, link: &Link, copy: Option<&Task>, reminder: &Reminder) -> bool {
        let now = self.view.now;
        let is_open = Status::of(reminder, now) == Status::Open;
        let Some(copy) = copy else {
            let is_new = !item.was_linked || link.sending.is_some();
            return is_new || is_open && link.agreed.standing == Standing::Running;
        };
        let has_a_payload = !link.theirs.writes.is_empty();
        // Only ever forwards, so that two machines never take turns at it.
        let shown = copy.face.due.map(|due| due.instant(reminder.zone()));
        let is_behind = reminder.showing(now).is_some_and(|showing| Some(showing.due) > shown);
        let is_over = !is_open && copy.face.status == Status::Open && reminder.origin.is_event;
        link.agreed != link.theirs.shared
            || link.is_stale
            || is_open && copy.face.status == Status::Completed && reminder.schedule().is_series()
            || has_a_payload && (is_behind || is_over)
    }
}

impl Link {
    /// Of a reminder that the server has never had.
    fn unsent(shared: &Shared) -> Self {
        let theirs = Version { shared: shared.clone(), writes: Vec::new() };
        Self { body: None, theirs, agreed: shared.clone(), seen: shared.clone(), sending: None, is_stale: false }
    }
}
