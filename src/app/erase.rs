//! `rm --forever`: deletes every trace of reminders, from every file that nudj has made.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result};

use crate::reminder::{Reminder, ReminderId};
use crate::store::{Access, Copies, Store};
use crate::system::context::Context;

/// What follows the database's name in that of a file which nudj has left beside it, and cannot edit.
const LEFT_BESIDE: [&str; 3] = [".format-", ".damaged-", ".rebuilt"];

/// An id, with its reminder if that could be read.
pub type Removed = (ReminderId, Option<Reminder>);

/// It takes a reminder that was removed before, and is only in the journal, too.
pub fn erase(store: &Store, ids: &[ReminderId], context: &Context) -> Result<Vec<Removed>> {
    // A tick could be making a copy.
    let job_file = context.job_file();
    let _lock = job_file.wait_for_lock(context.now())?;
    let mut uids = Vec::new();
    let removed = store.write(|| {
        store.note_erasure(context.now())?;
        let mut removed = Vec::new();
        for id in ids {
            uids.extend(store.uid_of(*id)?);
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
    traces.extend(removed.iter().filter_map(|(_, reminder)| Some(reminder.as_ref()?.details.message.clone())));
    delete_what_is_left_beside(&context.db, &traces)?;
    // The last failure of a sync can name a reminder.
    job_file.of_sync().clear_failure();
    Ok(removed)
}

fn erase_one(store: &Store, id: ReminderId) -> Result<Removed> {
    let is_only_in_the_journal = store.forget(id)? && store.load(id)?.is_none();
    Ok((id, if is_only_in_the_journal { None } else { store.remove(id)?.ok() }))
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
    copy.write(|| ids.iter().try_for_each(|id| erase_one(&copy, *id).map(drop)))?;
    copy.vacuum()
}

/// Deletes the files of an earlier format, and the damaged ones, that have any of some texts.
fn delete_what_is_left_beside(db: &Path, traces: &[String]) -> Result<()> {
    let (Some(folder), Some(name)) = (db.parent(), db.file_name()) else { return Ok(()) };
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
