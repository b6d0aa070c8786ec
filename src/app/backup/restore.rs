//! Puts a backup into a store.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::Backup;
use crate::app::differences::differences;
use crate::app::import_report::ImportReport;
use crate::ical::name;
use crate::reminder::{Details, NoticeKind, Outcome, Reminder};
use crate::store::{LastShown, Store, Which};
use crate::zone::{Instant, Viewpoint};

impl Backup {
    /// Keeps the ids in an empty store. In a used one, it adds under new ids the reminders that are not there.
    pub fn restore(
        self,
        store: &Store,
        extras: &Details,
        view: &Viewpoint,
        report: &mut ImportReport,
        progress: &dyn Fn(&str, usize),
    ) -> Result<()> {
        let is_empty = !store.any(Which::All)?;
        if is_empty && store.last_shown()?.is_empty() {
            self.last_shown().try_for_each(|shown| store.note_shown(&shown))?;
        }
        let mut restored = BTreeMap::new();
        for mut reminder in self.reminders {
            if store.has_uid(&reminder.origin.uid)? {
                // One that cannot be read is reported by every other command.
                compare(&reminder, store.by_uid(&reminder.origin.uid, Instant::MIN_UTC).ok().flatten(), view, report);
                continue;
            }
            let old_id = if is_empty { reminder.id } else { std::mem::take(&mut reminder.id) };
            reminder.details.add(extras);
            reminder.details.check()?;
            store.insert(&mut reminder)?;
            report.count_as_added(&reminder, view);
            restored.insert(old_id, (reminder.id, reminder.details.message));
        }
        for (done, row) in self.history.into_rows()?.take_while(|_| !restored.is_empty()).enumerate() {
            progress("stored", done);
            let mut row = row?;
            let Some((id, message)) = restored.get(&row.id) else { continue };
            row.id = *id;
            if self.is_released {
                row.message = message.clone();
            }
            store.add_row(&row)?;
        }
        if self.is_released {
            for (id, _) in restored.values() {
                store.upgrade_restored(*id)?;
            }
        }
        if is_empty { store.reserve_ids(self.last_id) } else { Ok(()) }
    }

    /// The last notifications in its history, so that a bare `done` means the same after a restore.
    fn last_shown(&self) -> impl Iterator<Item = LastShown> {
        let uids: HashMap<_, _> = self.reminders.iter().map(|each| (each.id, &each.origin.uid)).collect();
        self.history.last_told.iter().filter_map(move |row| {
            let entry = row.entry?;
            let kind = match entry.outcome {
                Outcome::Warned => NoticeKind::Warning,
                Outcome::HeadsUp => NoticeKind::HeadsUp,
                _ => NoticeKind::Due,
            };
            Some(LastShown { id: row.id, uid: uids.get(&row.id)?.to_string(), kind, due: entry.due? })
        })
    }
}

fn compare(saved: &Reminder, stored: Option<Reminder>, view: &Viewpoint, report: &mut ImportReport) {
    let Some(stored) = stored else {
        report.different += 1;
        return report
            .problems
            .push(format!("{}: the store's own cannot be read; remove that, and import again", name(&saved.details)));
    };
    let standing = |reminder: &Reminder| {
        let answers: Vec<_> = reminder.short_ledger().in_force().filter_map(|answer| answer.entry).collect();
        let waiting = reminder.waiting().map(|waiting| waiting.due);
        (
            reminder.details.clone(),
            reminder.schedule().clone(),
            reminder.state(view.now),
            reminder.next(),
            waiting,
            answers,
        )
    };
    if standing(saved) == standing(&stored) {
        report.unchanged += 1;
        return;
    }
    let mut found = differences(saved, &stored, view);
    if saved.next() != stored.next() {
        found.push(saved.next().map_or("no next time".into(), |next| format!("the next time {}", view.instant(next))));
    }
    let found = if found.is_empty() { "other skips, moves or answers".into() } else { found.join("; ") };
    report.different += 1;
    report.problems.push(format!("#{} {}: the backup has {found}", stored.id, name(&stored.details)));
}
