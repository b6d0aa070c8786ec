//! `rm --forever`: deletes every trace of reminders, from every file that nudj has made.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result};

use crate::reminder::{Reminder, ReminderId};
use crate::store::{Access, Copies, Store};
use crate::system::context::Context;

/// The files that nudj leaves beside the database and cannot edit have its name followed by one of these.
const LEFT_BESIDE: [&str; 3] = [".format-", ".damaged-", ".rebuilt"];

/// An id, with its reminder if that could be read.
pub(crate) type RemovedReminder = (ReminderId, Option<Reminder>);

/// Erases reminders from the database, its daily copies and the files beside it. An id may be that of a reminder which
/// was removed earlier and is now only in the journal.
pub(super) fn erase(store: &Store, ids: &[ReminderId], context: &Context) -> Result<Vec<RemovedReminder>> {
    // The lock keeps a tick from making a daily copy meanwhile.
    let job_file = context.job_file();
    let _lock = job_file.wait_for_lock(context.now())?;
    let mut uids = Vec::new();
    let removed = store.write(|| {
        store.note_erasure(context.now())?;
        let mut removed = Vec::new();
        for id in ids {
            if let Some(uid) = store.uid_of(*id)? {
                uids.push(uid);
            }
            removed.push(erase_one(store, *id)?);
        }
        Ok(removed)
    })?;
    store.vacuum()?;
    let copies = Copies::of(&context.db);
    for copy in copies.all(context.now().date_naive()) {
        if erase_from_a_copy(&copy.path, &uids, context).is_err() {
            delete(&copy.path)?;
        }
    }
    let _ = fs::remove_file(copies.folder.join("partial"));
    let mut traces = uids;
    for (_, reminder) in &removed {
        if let Some(reminder) = reminder {
            traces.push(reminder.details.message.clone());
        }
    }
    delete_what_is_left_beside(&context.db, &traces)?;
    // The last failure of a sync can name a reminder.
    job_file.of_sync().clear_failure();
    Ok(removed)
}

fn erase_one(store: &Store, id: ReminderId) -> Result<RemovedReminder> {
    let is_only_in_the_journal = store.forget(id)? && store.load(id)?.is_none();
    if is_only_in_the_journal {
        return Ok((id, None));
    }
    Ok((id, store.remove(id)?.ok()))
}

fn erase_from_a_copy(path: &Path, uids: &[String], context: &Context) -> Result<()> {
    let copy = Store::open(path, Access::Existing, context.zones.clone(), context.holidays.clone())?;
    let mut ids = Vec::new();
    for uid in uids {
        ids.extend(copy.ids_of(uid)?);
    }
    if ids.is_empty() {
        return Ok(());
    }
    copy.write(|| {
        for id in ids {
            erase_one(&copy, id)?;
        }
        Ok(())
    })?;
    copy.vacuum()
}

/// Deletes each old or damaged database beside `db` that contains one of the `traces`.
fn delete_what_is_left_beside(db: &Path, traces: &[String]) -> Result<()> {
    let Some(folder) = db.parent() else { return Ok(()) };
    let Some(name) = db.file_name() else { return Ok(()) };
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let file_name = entry.file_name();
        let ending = file_name.as_encoded_bytes().strip_prefix(name.as_encoded_bytes()).unwrap_or_default();
        if LEFT_BESIDE.iter().any(|start| ending.starts_with(start.as_bytes())) {
            let bytes = fs::read(entry.path())?;
            let text = String::from_utf8_lossy(&bytes);
            if traces.iter().any(|trace| text.contains(trace)) {
                delete(&entry.path())?;
            }
        }
    }
    Ok(())
}

fn delete(path: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("it is erased, but for what {} has of it", path.display()))
}
