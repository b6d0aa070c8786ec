//! Merges a task into the reminder that it belongs to.

use anyhow::Result;

use super::interpret::interpret;
use super::link::TaskLink;
use super::payload::Payload;
use super::report::{SyncChange, Transfer};
use super::round::{IfGone, Round};
use super::{EVERY_SYNC, released};
use crate::app::differences::field_in_words;
use crate::base::text::shorten;
use crate::ical::{Task, name};
use crate::reminder::{Field, Reminder, State};
use crate::store::{Mirrored, News, Presence};

impl Round<'_> {
    /// Brings a reminder and its task to agree. `known` is the link of the last sync, and `task` is the server's copy
    /// if that has changed since.
    ///
    /// If the task has been deleted, `if_gone` says what becomes of the reminder. But an edit that the server has not
    /// seen beats a deletion, so a reminder that has one is sent again.
    pub(super) fn reconcile(
        &mut self,
        item: Mirrored,
        known: TaskLink,
        task: Option<Task>,
        reminder: Reminder,
        if_gone: IfGone,
    ) -> Result<()> {
        let now = self.view.now;
        if self.config.excludes(&reminder.details) {
            // The excluded tag was given here since the last sync.
            if known.their_reminder().is_some_and(|theirs| !self.config.excludes(&theirs.details)) {
                return self.delete_task(item, &known);
            }
            // Only a task that has lost the tag on the server is merged.
            if task.as_ref().is_none_or(|task| self.config.excludes(&task.details)) {
                let presence = if item.etag.is_some() { Presence::OnServer } else { Presence::Absent };
                return self.store.set_mirrored(&item, presence, EVERY_SYNC);
            }
        }
        let mut reminder = self.store.with_whole_ledger(reminder)?;
        let before = reminder.clone();
        let mut link = if let (Some(News::Body(body)), Some(task)) = (&item.news, &task) {
            let Some(new) = interpret(task, body, Some(&known), &self.setting, self.context)? else { return Ok(()) };
            self.report.has_met_an_older_copy |= new.has_gone_back;
            new
        } else {
            known.clone()
        };
        let mut has_changed = self.merge(&mut reminder, &before, &known, &mut link)?;
        let their_edits = link.their_edits();
        let is_edited = reminder.edits().iter().any(|edit| !their_edits.contains(edit));
        let is_gone = matches!(item.news, Some(News::Gone)) && link.copy.body.is_some();
        if is_gone {
            link.copy.body = None;
        }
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
            self.report.received.push(Transfer::new(&reminder, SyncChange::between(&before, &reminder, now)));
        }
        // A machine that has removed the reminder takes it back only for an edit, since a restored server brings back
        // tasks too. So putting a deleted task back is recorded as an edit.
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
        // The next tick says that the sync has stopped something that was still to come.
        let was_to_come = before.is_live() && (before.next().is_some() || before.awaits_a_date(now));
        if was_to_come && reminder.state(now) == State::Stopped {
            self.store.note_unshown_stop(reminder.id, before.forecast(now).next().or(before.next()))?;
        }
        self.save_and_send(item, link, &reminder)
    }

    /// Merges the server's copy into the reminder, and says whether that changed it from `before`. `known` is the link
    /// of the last sync.
    fn merge(
        &mut self,
        reminder: &mut Reminder,
        before: &Reminder,
        known: &TaskLink,
        link: &mut TaskLink,
    ) -> Result<bool> {
        let now = self.view.now;
        let Some(Payload { reminder: theirs, .. }) = &mut link.theirs else { return Ok(false) };
        // If the last sync was under release 0.2, what each side has changed since then gets its versions first.
        let mut taken_back = Vec::new();
        if let Some(last_synced) = &known.released {
            reminder.give_versions_since(last_synced, released::OUR_CHANGES);
            taken_back.extend(released::left_out(last_synced, reminder));
        }
        if let Some(last_synced) = known.their_released_reminder() {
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
        self.note_overruled(reminder, &merged.ours_overruled, before)?;
        // If the server's versions are those of the last sync, its values were merely edited here, with no conflict.
        if known.their_reminder().is_none_or(|known| known.versions() != theirs.versions()) {
            self.note_overruled(reminder, &merged.theirs_overruled, theirs)?;
        }
        let has_new_serials = reminder.ledger().added().next().is_some() || reminder.versions() != before.versions();
        Ok(merged.has_changed || has_new_serials)
    }

    /// Puts in the history and the report each value of `loser_side` that the merge has replaced by a different one.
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
}
