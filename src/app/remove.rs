//! Removing reminders, in a way that `undo` reverses or for ever.

use anyhow::Result;

use super::change::commit;
use super::names::{Among, Names, Prefer};
use crate::reminder::{Reminder, ReminderId, State};
use crate::store::{Access, Store, Which};
use crate::system::context::Context;
use crate::zone::Instant;

/// An id, with its reminder if that could be read.
pub type Removed = (ReminderId, Option<Reminder>);

pub struct Remove<'a> {
    pub words: &'a [String],
    pub tag: Option<&'a str>,
    /// Only those that are finished.
    pub finished: bool,
    pub forever: bool,
}

impl Remove<'_> {
    /// It deletes even a reminder that cannot be read.
    pub fn run(&self, context: &Context) -> Result<Vec<Removed>> {
        let store = super::open(context, Access::Existing)?;
        let now = context.now();
        let names = Names { store: &store, among: Among::All, prefer: Prefer::None, now };
        let mut ids = match self.tag {
            Some(tag) => names.tagged(tag)?,
            None => names.read(self.words)?.ids,
        };
        if self.finished {
            ids.clear();
            store.each_readable(Which::All, now, |each| {
                if each.state(now) == State::Finished && self.tag.is_none_or(|tag| each.details.has_tag(tag)) {
                    ids.push(each.id);
                }
            })?;
        }
        if self.forever && !ids.is_empty() {
            return erase(&store, &ids, now);
        }
        commit(&store, "rm", now, || ids.iter().map(|id| Ok((*id, store.remove(*id)?.ok()))).collect())
    }
}

/// Deletes every trace of reminders, including one that was removed before and is only in the journal.
fn erase(store: &Store, ids: &[ReminderId], now: Instant) -> Result<Vec<Removed>> {
    let erase_one = |id: &ReminderId| -> Result<Removed> {
        let is_only_in_the_journal = store.forget(*id)? && store.load(*id)?.is_none();
        Ok((*id, if is_only_in_the_journal { None } else { store.remove(*id)?.ok() }))
    };
    let removed = store.write(|| {
        store.note_erasure(now)?;
        ids.iter().map(erase_one).collect()
    })?;
    store.vacuum()?;
    Ok(removed)
}
