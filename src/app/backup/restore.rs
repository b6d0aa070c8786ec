//! Puts a backup into a store.

use std::collections::HashMap;

use anyhow::Result;

use super::Backup;
use crate::app::differences::differences;
use crate::app::import::Report;
use crate::ical::name;
use crate::reminder::{Details, Entry, Kind, Outcome, Progress, Reminder};
use crate::store::{Shown, Store, Which};
use crate::zone::{Instant, Viewpoint};

impl Backup {
    /// Keeps the ids in an empty store. In a used one, it adds under new ids the reminders that are not there.
    pub fn restore(
        self,
        store: &Store,
        extras: &Details,
        view: &Viewpoint,
        report: &mut Report,
        progress: &dyn Fn(&str, usize),
    ) -> Result<()> {
        let is_empty = !store.any(Which::All)?;
        if is_empty && store.last_shown()?.is_empty() {
            self.last_shown().try_for_each(|shown| store.note_shown(&shown))?;
        }
        let mut new_ids = HashMap::new();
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
            new_ids.insert(old_id, reminder.id);
            report.added += 1;
        }
        for (done, entry) in self.history.into_entries()?.take_while(|_| !new_ids.is_empty()).enumerate() {
            progress("stored", done);
            let entry = entry?;
            new_ids.get(&entry.id).map(|id| store.record(&Entry { id: *id, ..entry })).transpose()?;
        }
        if is_empty { store.reserve_ids(self.last_id) } else { Ok(()) }
    }

    /// The last notifications in its history, so that a bare `done` means the same after a restore.
    fn last_shown(&self) -> impl Iterator<Item = Shown> {
        let uids: HashMap<_, _> = self.reminders.iter().map(|each| (each.id, &each.origin.uid)).collect();
        self.history.last_told.iter().filter_map(move |entry| {
            let kind = match entry.outcome {
                Outcome::Warned => Kind::Warning,
                Outcome::HeadsUp => Kind::HeadsUp,
                _ => Kind::Due,
            };
            Some(Shown { id: entry.id, uid: uids.get(&entry.id)?.to_string(), kind, due: entry.due? })
        })
    }
}

fn compare(saved: &Reminder, stored: Option<Reminder>, view: &Viewpoint, report: &mut Report) {
    let Some(stored) = stored else {
        report.different += 1;
        return report
            .problems
            .push(format!("{}: the store's own cannot be read; remove that, and import again", name(&saved.details)));
    };
    let progress = |reminder: &Reminder| Progress { changed_at: view.now, ..reminder.progress().clone() };
    if (&saved.details, saved.schedule(), progress(saved)) == (&stored.details, stored.schedule(), progress(&stored)) {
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
