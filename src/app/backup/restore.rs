//! Puts a backup into a store.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::Backup;
use crate::app::differences::differences;
use crate::app::import_report::ImportReport;
use crate::ical::name;
use crate::reminder::{Details, Entry, NoticeKind, Outcome, Reminder, ReminderId};
use crate::store::{LastShown, Selection, Store};
use crate::zone::{Instant, Viewpoint};

/// The new id and the message of each reminder that was added, by its id in the backup.
type AddedReminders = BTreeMap<ReminderId, (ReminderId, String)>;

impl Backup {
    /// Adds the reminders that the store lacks, with their history. Those that it has are only compared. An empty store
    /// gets the ids of the backup, and any other gives new ones.
    pub(crate) fn restore(
        self,
        store: &Store,
        extras: &Details,
        view: &Viewpoint,
        report: &mut ImportReport,
        progress: &dyn Fn(&str, usize),
    ) -> Result<()> {
        let is_empty = !store.any(Selection::All)?;
        if is_empty && store.last_shown()?.is_empty() {
            self.restore_last_shown(store)?;
        }
        let mut restored = AddedReminders::new();
        for mut reminder in self.reminders {
            if store.has_uid(&reminder.origin.uid)? {
                // The error is dropped, since every other command reports a reminder that cannot be read.
                let stored = store.by_uid(&reminder.origin.uid, Instant::MIN_UTC).ok().flatten();
                compare(&reminder, stored, view, report);
                continue;
            }
            let old_id = reminder.id;
            if !is_empty {
                // The store gives a new id to a reminder that has none.
                reminder.id = ReminderId::default();
            }
            reminder.details.add(extras);
            reminder.details.check()?;
            store.insert(&mut reminder)?;
            report.count_as_added(&reminder, view);
            restored.insert(old_id, (reminder.id, reminder.details.message));
        }
        for (done, row) in self.history.into_rows()?.enumerate() {
            if restored.is_empty() {
                break;
            }
            progress("stored", done);
            let mut row = row?;
            let Some((id, message)) = restored.get(&row.id) else { continue };
            row.id = *id;
            // The rows of earlier versions have no message.
            if self.is_from_before_0_3 {
                row.message = message.clone();
            }
            store.add_row(&row)?;
        }
        if self.is_from_before_0_3 {
            for (id, _) in restored.values() {
                store.upgrade_restored(*id)?;
            }
        }
        if is_empty {
            store.reserve_ids(self.last_id)?;
        }
        Ok(())
    }

    /// Notes what the last notification showed, so that a bare `done` means the same after a restore.
    fn restore_last_shown(&self, store: &Store) -> Result<()> {
        let uids: HashMap<_, _> = self.reminders.iter().map(|each| (each.id, &each.origin.uid)).collect();
        for row in &self.history.last_shown {
            let Some(Entry { outcome, due: Some(due), .. }) = row.entry else { continue };
            let Some(uid) = uids.get(&row.id) else { continue };
            let kind = match outcome {
                Outcome::Warned => NoticeKind::Warning,
                Outcome::HeadsUp => NoticeKind::HeadsUp,
                _ => NoticeKind::Due,
            };
            store.note_shown(&LastShown { id: row.id, uid: uid.to_string(), kind, due })?;
        }
        Ok(())
    }
}

/// Reports whether a reminder of the backup differs from the store's own, which is `None` if it cannot be read.
fn compare(saved: &Reminder, stored: Option<Reminder>, view: &Viewpoint, report: &mut ImportReport) {
    let Some(stored) = stored else {
        report.different += 1;
        let name = name(&saved.details);
        report.problems.push(format!("{name}: the store's own cannot be read; remove that, and import again"));
        return;
    };
    if are_alike(saved, &stored, view.now) {
        report.unchanged += 1;
        return;
    }
    let mut found = differences(saved, &stored, view);
    if saved.next() != stored.next() {
        found.push(match saved.next() {
            Some(next) => format!("the next time {}", view.instant(next)),
            None => "no next time".into(),
        });
    }
    let found = if found.is_empty() { "other skips, moves or answers".into() } else { found.join("; ") };
    report.different += 1;
    report.problems.push(format!("#{} {}: the backup has {found}", stored.id, name(&stored.details)));
}

/// Whether two copies of a reminder agree in all that the user can see.
fn are_alike(one: &Reminder, other: &Reminder, now: Instant) -> bool {
    one.details == other.details
        && one.schedule() == other.schedule()
        && one.state(now) == other.state(now)
        && one.next() == other.next()
        && one.waiting().map(|waiting| waiting.due) == other.waiting().map(|waiting| waiting.due)
        && recent_answers(one) == recent_answers(other)
}

fn recent_answers(reminder: &Reminder) -> Vec<Entry> {
    reminder.short_ledger().in_force().filter_map(|answer| answer.entry).collect()
}
