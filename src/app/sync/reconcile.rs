//! Brings one reminder and its task to agree.

use anyhow::Result;

use super::advance::minute_of;
use super::link::{Link, ServerCopy};
use super::meaning::meaning;
use super::report::{Kind, Moved};
use super::round::{ALWAYS, Round};
use super::send::Outgoing;
use super::{payload, released};
use crate::app::differences::field_in_words;
use crate::base::text::{fingerprint, shorten};
use crate::ical::{Patch, Task, TaskStatus, name};
use crate::reminder::{CLOCK_TOLERANCE, Field, Reminder, State};
use crate::store::{Mirrored, News};

/// What becomes of a reminder whose task is gone from the server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfGone {
    /// It is counted, since too many at once stop none.
    Count,
    Stop,
    /// The server has lost it, so it is sent again.
    Send,
}

impl Round<'_> {
    /// `task` is the server's copy, if that has changed.
    pub(super) fn reconcile(
        &mut self,
        item: Mirrored,
        known: Link,
        task: Option<Task>,
        reminder: Reminder,
        if_gone: IfGone,
    ) -> Result<()> {
        let now = self.view.now;
        if self.config.excludes(&reminder.details) {
            if known.their_reminder().is_some_and(|theirs| !self.config.excludes(&theirs.details)) {
                return self.withdraw(item, Some(&known));
            }
            if task.as_ref().is_none_or(|task| self.config.excludes(&task.details)) {
                return self.store.set_mirrored(&item, item.etag.is_some(), ALWAYS);
            }
        }
        let mut reminder = self.store.with_whole_ledger(reminder)?;
        let before = reminder.clone();
        let mut link = known.clone();
        if let (Some(News::Body(body)), Some(task)) = (&item.news, &task) {
            let Some(new) = meaning(task, body, Some(&known), &self.setting, self.context)? else { return Ok(()) };
            link = new;
            self.report.has_met_an_older_copy |= link.has_gone_back;
        }
        let mut has_changed = self.merge(&mut reminder, &known, &mut link)?;
        let their_edits = link.their_reminder().map(Reminder::edits).unwrap_or_default();
        let is_edited = reminder.edits().iter().any(|edit| !their_edits.contains(edit));
        let is_gone = matches!(item.news, Some(News::Gone)) && link.copy.body.take().is_some();
        if is_gone && reminder.is_live() && !is_edited && !self.options.resend {
            match if_gone {
                IfGone::Count => {
                    self.to_stop.push(item);
                    return Ok(());
                }
                IfGone::Stop => has_changed |= reminder.stop_for_a_deleted_task(now)?.is_some(),
                IfGone::Send => {}
            }
        }
        if reminder.has_news_for(&before) {
            self.report.received.push(Moved::new(&reminder, Kind::of_step(&before, &reminder, now)));
        }
        // The machine that removed it takes it back only for an edit, since a restored server brings back tasks too.
        let is_put_back =
            link.theirs.is_some() && link.copy.body.is_none() && reminder.is_live() && if_gone != IfGone::Send;
        if is_put_back && !is_edited {
            reminder.give_a_version(&Field::PutBack, now);
            has_changed = true;
        }
        if has_changed {
            reminder.details.check()?;
            self.store.update(&reminder)?;
        }
        if reminder.state(now) == State::Stopped
            && before.is_live()
            && (before.next().is_some() || before.awaits_a_date(now))
        {
            self.store.note_untold_stop(reminder.id, before.forecast(now).next().or(before.next()))?;
        }
        self.settle(item, link, &reminder)
    }

    /// Merges the server's copy into the reminder, and says whether that changed it. `known` is the link of the last sync.
    fn merge(&mut self, reminder: &mut Reminder, known: &Link, link: &mut Link) -> Result<bool> {
        let now = self.view.now;
        let Some(theirs) = link.theirs.as_mut().map(|payload| &mut payload.reminder) else { return Ok(false) };
        let before = reminder.clone();
        let mut taken_back = Vec::new();
        if let Some(last_synced) = &known.released {
            reminder.give_versions_since(last_synced, released::OUR_CHANGES);
            taken_back.extend(released::left_out(last_synced, reminder));
        }
        if let Some(last_synced) = known.their_reminder().filter(|_| known.copy.is_released) {
            let versions = theirs.versions().clone();
            theirs.give_versions_since(last_synced, released::THEIR_CHANGES);
            link.copy.is_stale |= link.copy.digest.is_some() && versions != *theirs.versions();
            taken_back.extend(released::left_out(last_synced, theirs));
        }
        if known.theirs.is_none() {
            reminder.defer_to_an_earlier_copy(theirs);
        }
        let merged = reminder.merge(theirs, now);
        reminder.retract(&taken_back, now);
        if known.copy.body.is_none() && link.copy.body.is_some() {
            reminder.find_its_task_again(now);
        }
        self.note_overruled(reminder, &merged.ours_overruled, &before)?;
        if known.their_reminder().is_none_or(|known| known.versions() != theirs.versions()) {
            self.note_overruled(reminder, &merged.theirs_overruled, theirs)?;
        }
        let is_counted_on = reminder.ledger().added().next().is_some() || reminder.versions() != before.versions();
        Ok(merged.has_changed || is_counted_on)
    }

    fn note_overruled(&mut self, reminder: &Reminder, fields: &[Field], loser_side: &Reminder) -> Result<()> {
        for field in fields {
            let lost = field_in_words(field, loser_side, &self.view);
            if lost == field_in_words(field, reminder, &self.view) {
                continue;
            }
            self.store.log_overruled(reminder, &lost, self.view.now)?;
            self.report.overruled.push(format!(
                "#{} {} had {}",
                reminder.id,
                name(&reminder.details),
                shorten(&lost, 200)
            ));
        }
        Ok(())
    }

    /// Saves the link, with a write for the server if it needs one.
    pub(super) fn settle(&mut self, item: Mirrored, mut link: Link, reminder: &Reminder) -> Result<()> {
        let now = self.view.now;
        let copy = link.copy.body.as_deref().map(|body| Task::read(body, &self.setting)).transpose()?.flatten();
        let is_there = link.copy.body.is_some();
        let lasts_until = reminder.showing(now).and_then(|showing| showing.lasts_until);
        let mut look_at = if is_there && !link.is_foreign() { lasts_until } else { None };
        link.copy.known_edits = reminder.edits();
        if self.needs_writing(&link, copy.as_ref(), reminder) {
            let over = copy.as_ref().zip(link.their_reminder().map(|theirs| &theirs.details));
            let patched = Patch { reminder, over, setting: &self.setting }.apply()?;
            let payload = payload::text_of(reminder, &patched.face)?;
            let body = patched.with_payload(&payload);
            let sent = ServerCopy {
                body: Some(body.clone()),
                digest: Some(fingerprint(payload.as_bytes())),
                known_edits: link.copy.known_edits.clone(),
                ..ServerCopy::default()
            };
            let change = match link.their_reminder() {
                Some(theirs) if is_there => Kind::of_step(theirs, reminder, now),
                _ => Kind::Added,
            };
            // Without an ETag it could be written over another's change, so it waits until it has been read again.
            if item.etag.is_some() || !is_there {
                self.outgoing.push(Outgoing::Put {
                    name: item.name.clone(),
                    etag: item.etag.clone(),
                    body,
                    link: Link::text_once_sent(payload, sent)?,
                    look_at: lasts_until,
                    moved: Moved::new(reminder, change),
                });
            }
            look_at = ALWAYS;
        }
        let item = Mirrored { news: None, link: Some(link.text()?), was_linked: true, ..item };
        self.store.set_mirrored(&item, is_there, look_at)
    }

    fn needs_writing(&self, link: &Link, copy: Option<&Task>, reminder: &Reminder) -> bool {
        let now = self.view.now;
        let is_open = TaskStatus::of(reminder, now) == TaskStatus::Open;
        let (Some(copy), Some(theirs)) = (copy, link.their_reminder()) else { return link.theirs.is_none() || is_open };
        // It goes only forwards, so that machines in different zones never take turns at it. The exception is a copy that
        // was written under a clock that ran ahead.
        let listed = copy.face.due.map(|due| minute_of(due.instant(reminder.zone())));
        let is_from_the_future = copy.face.stamped_at > Some(now + CLOCK_TOLERANCE);
        let is_behind = reminder.showing(now).is_some_and(|showing| {
            let due = Some(minute_of(showing.due));
            due > listed || due < listed && is_from_the_future
        });
        let is_over = !is_open && copy.face.status == TaskStatus::Open && reminder.origin.is_event;
        reminder.has_news_for(theirs)
            || link.copy.is_stale
            || is_open && copy.face.status == TaskStatus::Completed && reminder.schedule().is_series()
            || !link.is_foreign() && (is_behind || is_over)
    }
}
